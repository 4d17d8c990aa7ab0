//! Entries of a scene file that override a node of their parent's model or prefab.
//!
//! The nodes of a model or prefab are not saved. A node that was changed, or that something refers to, gets an entry
//! with a `node` field. That entry holds only the differences from the model or prefab.
//!
//! An entry whose node does not exist is an *orphan*. It stays below its parent as a separate object, and is saved as
//! it was written. If the node comes back, the orphan becomes that node again.

use std::path::Path;

use orogen_core::json::Node;
use orogen_core::{Error, GameObject, Object, ObjectRef, Result, World, suggest};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::save::about;
use super::{AsWritten, WrittenObject};
use crate::edit_mode::is_editing;
use crate::model::{Edits, ModelPart, check_whole, parts_of};
use crate::prefab::{Instance, Overrides, Prefab, PrefabInstance, PrefabPart};
use crate::salvage::{Part, UnreadParts};
use crate::{FileId, ModelInstance};

/// Marks a newly spawned object as the node `key`. Its parent's model or prefab then adopts it instead of creating that
/// node.
pub(super) fn mark_as_node(object: &mut Object, key: String, entry: &Node) {
    let has = |field| entry.field(field).is_some_and(|field| field.text() != "null");
    let (name, active, position, scale) = (has("name"), has("active"), has("position"), has("scale"));
    object.add(ModelPart::Wanted(
        key,
        Edits { name, active, position, rotation: has("rotation") || has("look_at"), scale },
    ));
}

pub(crate) fn is_orphan(object: ObjectRef) -> bool {
    matches!(object.get(), Some(ModelPart::Wanted(..))) && !object.has::<PrefabPart>()
}

/// Restores an orphan's `node` and `parent` from its entry. The search for the node may have changed them.
pub(super) fn keep_orphan(object: &mut Object, entry: &Node, parent: Option<GameObject>) {
    let Some(key) = entry.field("node").and_then(|key| key.read::<String>(&Default::default())) else { return };
    if object.name().is_empty() && entry.field("name").is_none() {
        object.set_name(&key);
    }
    mark_as_node(object, key, entry);
    if object.parent().is_some() && object.parent() != parent {
        object.set_parent_keep_local(parent).unwrap_or_else(|error| object.world.fail(error));
    }
}

/// The reason why an orphan matches no node.
pub(crate) struct MissingTarget {
    pub message: String,
    /// Whether the scene file is wrong whatever its models and prefabs hold. Otherwise it is only a warning.
    pub is_error: bool,
}

/// Explains why the object is an orphan. Returns `None` if it is not one, or if its parent's model or prefab did not
/// load.
pub(crate) fn missing_target(object: ObjectRef) -> Option<MissingTarget> {
    let key = object.get::<ModelPart>().filter(|_| is_orphan(object))?.key();
    let (world, parent) = (object.world, object.parent().unwrap_or_default());
    let parts = parts_of(world, parent);
    let instance = Instance::on(world, parent);
    let keys = || {
        let of_prefab = instance.iter().flat_map(Instance::keyed_parts).map(|(key, _)| key);
        parts.iter().filter_map(|part| world.get(*part)).map(ModelPart::key).chain(of_prefab)
    };
    let (message, is_error) = if world.get::<ModelInstance>(parent).is_none() && instance.is_none() {
        let is_unread = |name: &str| world.get::<UnreadParts>(parent)?.get(&Part::Component(name.to_owned()));
        if is_unread("model").or(is_unread("prefab")).is_some() {
            return None;
        }
        let path = world.get::<PrefabPart>(parent).map(|part| format!("{}/{key:.80}", part.key()));
        let hint = path.map(|path| format!("; in a prefab inside another it is `{path}` of the outer one"));
        let message =
            format!("its `parent` must be an object with a `model` or a `prefab`{}", hint.unwrap_or_default());
        // A parent that is itself a node may have had a model in an earlier version of its prefab.
        (message, !world.object(parent).is_some_and(crate::prefab::part::looks_made))
    } else if keys().any(|known| known == key) || instance.as_ref().is_some_and(|it| it.part(key).is_some()) {
        (format!("another object already stands for node `{key:.80}`"), true)
    } else {
        let source = if instance.is_some() { "prefab" } else { "model" };
        (format!("the {source} has no node `{key:.80}`{}", suggest(key, keys())), false)
    };
    Some(MissingTarget { message, is_error })
}

/// The fields that an orphan's entry gave, and those that have been changed since.
fn orphan_edits(object: ObjectRef, part: &ModelPart) -> Edits {
    let (given, local) = (part.edits(object), object.precise_true_local());
    let written = object.get::<AsWritten>().map(|written| written.transform).unwrap_or_default();
    let plain_names = [Some(part.key()), object.get::<FileId>().and_then(FileId::id)];
    Edits {
        name: given.name || !plain_names.contains(&Some(object.name())),
        active: given.active || !object.is_active_self(),
        position: given.position || local.position != written.position,
        rotation: given.rotation || !local.rotation.abs_diff_eq(written.rotation, 1e-6),
        scale: given.scale || local.scale != written.scale,
    }
}

/// An object that a model or a prefab made.
#[derive(Default)]
pub(super) struct Made {
    /// The object that has the prefab, or else the model.
    pub owner: GameObject,
    pub by_model: bool,
    pub by_prefab: Option<Overrides>,
    /// Whether the object's entry names a node, but no model or prefab created it.
    pub is_orphan: bool,
}

/// Finds the objects that belong to a model or a prefab. `file` is where `objects` are being saved.
pub(super) fn made(world: &World, objects: &[ObjectRef], file: &Path) -> Result<FxHashMap<GameObject, Made>> {
    let mut made = FxHashMap::<_, Made>::default();
    for root in objects {
        // An editor shows the problem, so it saves even an orphan that a game would fail to load.
        if is_orphan(*root) && (is_editing(world) || missing_target(*root).is_none_or(|fault| !fault.is_error)) {
            made.insert(
                root.id(),
                Made { owner: root.parent().unwrap_or_default(), is_orphan: true, ..Made::default() },
            );
        }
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
            instance.check_whole(*root).and_then(|()| instance.overrides(world, |_| true))
        };
        for (part, overrides) in overrides.map_err(about(|| root.describe()))? {
            let made = made.entry(part).or_default();
            (made.owner, made.by_prefab) = (root.id(), Some(overrides));
        }
    }
    Ok(made)
}

/// Builds a node's entry from `whole`, which is its entry as an ordinary object. Returns `None` if the node needs no
/// entry.
pub(super) fn entry(
    object: ObjectRef,
    (made, whole): (&Made, WrittenObject),
    has_components: bool,
    owner: impl FnOnce() -> Result<Option<String>>,
) -> Result<Option<Value>> {
    let (key, edits, has_layer) = match (object.get::<PrefabPart>(), object.get::<ModelPart>()) {
        (Some(part), _) if made.by_prefab.is_some() => (part.key(), part.edits(object), part.has_own_layer(object)),
        (_, Some(part)) if made.is_orphan => {
            let has_layer = whole.layer.is_some() || object.get::<AsWritten>().is_some_and(|it| it.has_layer);
            (part.key(), orphan_edits(object, part), has_layer)
        }
        (_, Some(part)) => (part.key(), part.edits(object), whole.layer.is_some()),
        _ => return Ok(None),
    };
    if edits == Edits::default() && whole.id.is_none() && !has_layer && !has_components && !made.is_orphan {
        return Ok(None);
    }
    let whole = WrittenObject { parent: owner()?, layer: whole.layer.filter(|_| has_layer), ..whole };
    let mut written = super::OBJECT_SHAPE.write(&whole)?;
    let aim = if whole.look_at.is_some() { "look_at" } else { "rotation" };
    // Each field comes with its default. An ordinary object omits a default value, but for a node it can be an
    // override.
    let fields = [
        ("id", whole.id.is_some(), Value::Null),
        ("name", edits.name, object.name().into()),
        ("parent", whole.parent.is_some(), Value::Null),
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
