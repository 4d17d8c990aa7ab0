//! Objects of a scene file that stand for a node of their parent's model or prefab.
//!
//! Such nodes are not saved. One that was changed, or that something else refers to, gets an
//! entry with `node`, which holds only how it differs from the model or prefab.

use std::path::Path;

use orogen_core::json::Node;
use orogen_core::links::Links;
use orogen_core::{Error, GameObject, Object, ObjectRef, Result, World, suggest};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::WrittenObject;
use super::save::about;
use crate::ModelInstance;
use crate::model::{Edits, ModelPart, check_whole, parts_of};
use crate::prefab::{Instance, Overrides, Prefab, PrefabInstance, PrefabPart};

/// Marks a new object, which its parent's model or prefab then takes in place of making one.
pub(super) fn want(object: &mut Object, key: String, entry: &Node) {
    let has = |field| entry.field(field).is_some_and(|field| field.text() != "null");
    let (name, active, position, scale) = (has("name"), has("active"), has("position"), has("scale"));
    object.add(ModelPart::Wanted(
        key,
        Edits { name, active, position, rotation: has("rotation") || has("look_at"), scale },
    ));
}

/// Reports an entry that no model or prefab took.
pub(super) fn check_taken(object: ObjectRef, entry: &Node, list: &Node) {
    let Some(ModelPart::Wanted(key, _)) = object.get() else { return };
    let (world, parent) = (object.world, object.parent().unwrap_or_default());
    let parts = parts_of(world, parent);
    let instance = Instance::on(world, parent);
    let keys = || {
        let of_prefab = instance.iter().flat_map(Instance::keyed_parts).map(|(key, _)| key);
        parts.iter().filter_map(|part| world.get(*part)).map(ModelPart::key).chain(of_prefab)
    };
    if world.get::<ModelInstance>(parent).is_none() && instance.is_none() {
        // If that failed to load, that is the fault.
        if !list.has_problems() {
            let path = world.get::<PrefabPart>(parent).map(|part| format!("{}/{key:.80}", part.key()));
            let hint = path.map(|path| format!("; in a prefab inside another it is `{path}` of the outer one"));
            let hint = hint.unwrap_or_default();
            entry.report_at("node", format!("its `parent` must be an object with a `model` or a `prefab`{hint}"));
        }
    } else if keys().any(|known| known == key) || instance.as_ref().is_some_and(|it| it.part(key).is_some()) {
        entry.report_at("node", format!("another object already stands for node `{key:.80}`"));
    } else {
        let source = if instance.is_some() { "prefab" } else { "model" };
        entry.report_at("node", format!("the {source} has no node `{key:.80}`{}", suggest(key, keys())));
    }
}

/// An object that a model or a prefab made.
#[derive(Default)]
pub(super) struct Made {
    /// The object that has the prefab, or else the model.
    pub owner: GameObject,
    pub by_model: bool,
    pub by_prefab: Option<Overrides>,
}

/// The parts of models and prefabs among `objects`, which are to be saved as `file` with the names of `names`.
pub(super) fn made(
    world: &World,
    objects: &[ObjectRef],
    (file, names): (&Path, &dyn Links),
) -> Result<FxHashMap<GameObject, Made>> {
    let mut made = FxHashMap::<_, Made>::default();
    for root in objects {
        let parts = parts_of(world, root.id());
        check_whole(world, root.id(), &parts).map_err(about(|| root.describe()))?;
        for part in parts {
            made.entry(part).or_insert(Made { owner: root.id(), ..Made::default() }).by_model = true;
        }
        let Some(instance) = Instance::on(world, root.id()) else { continue };
        let prefab = root.get::<PrefabInstance>().map(|instance| instance.file().get());
        let overrides = if prefab.is_some_and(|prefab| Prefab::holds(&prefab, file)) {
            Err(Error::new("its prefab is this very file, or holds it, which would be a cycle; save to another file"))
        } else {
            instance.check_whole(*root).and_then(|()| instance.overrides(world, names))
        };
        for (part, overrides) in overrides.map_err(about(|| root.describe()))? {
            let made = made.entry(part).or_default();
            (made.owner, made.by_prefab) = (root.id(), Some(overrides));
        }
    }
    Ok(made)
}

/// A part's entry, from how it would be written as an ordinary object. `None` if there is nothing
/// to say of it.
pub(super) fn entry(
    object: ObjectRef,
    (made, whole): (&Made, WrittenObject),
    has_components: bool,
    owner: impl FnOnce() -> Result<Option<String>>,
) -> Result<Option<Value>> {
    let (key, edits, has_layer) = match (object.get::<PrefabPart>(), object.get::<ModelPart>()) {
        (Some(part), _) if made.by_prefab.is_some() => (part.key(), part.edits(object), part.has_own_layer(object)),
        (_, Some(part)) => (part.key(), part.edits(object), whole.layer.is_some()),
        _ => return Ok(None),
    };
    if edits == Edits::default() && whole.id.is_none() && !has_layer && !has_components {
        return Ok(None);
    }
    let whole = WrittenObject { parent: owner()?, layer: whole.layer.filter(|_| has_layer), ..whole };
    let mut written = super::OBJECT_SHAPE.write(&whole)?;
    let aim = if whole.look_at.is_some() { "look_at" } else { "rotation" };
    // Each with its default, which is left out of an ordinary object but is a change to a node.
    let fields = [
        ("id", whole.id.is_some(), Value::Null),
        ("name", edits.name, object.name().into()),
        ("parent", true, Value::Null),
        ("node", true, key.into()),
        ("active", edits.active, true.into()),
        ("layer", has_layer, Value::Null),
        ("position", edits.position, json!([0.0, 0.0, 0.0])),
        (aim, edits.rotation, json!([0.0, 0.0, 0.0])),
        ("scale", edits.scale, json!([1.0, 1.0, 1.0])),
    ];
    let own = fields.into_iter().filter(|(_, is_own, _)| *is_own);
    Ok(Some(own.map(|(field, _, default)| (field, written.get_mut(field).map_or(default, Value::take))).collect()))
}
