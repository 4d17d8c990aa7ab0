//! Objects of a scene file that stand for a node of their parent's model.
//!
//! A model's nodes are not saved. One that was changed, or that something else refers to, gets an
//! entry with `node`, which holds only how it differs from the model.

use orogen_core::json::Node;
use orogen_core::{GameObject, Object, ObjectRef, Result, World, suggest};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::WrittenObject;
use super::save::about;
use crate::ModelInstance;
use crate::model::{Edits, ModelPart, check_whole, parts_of};

/// Marks a new object, which its parent's model then takes in place of making one.
pub(super) fn want(object: &mut Object, key: String, entry: &Node) {
    let has = |field| entry.field(field).is_some_and(|field| field.text() != "null");
    let (name, active, position, scale) = (has("name"), has("active"), has("position"), has("scale"));
    object.add(ModelPart::Wanted(
        key,
        Edits { name, active, position, rotation: has("rotation") || has("look_at"), scale },
    ));
}

/// Reports an entry that no model took.
pub(super) fn check_taken(object: ObjectRef, entry: &Node, list: &Node) {
    let Some(ModelPart::Wanted(key, _)) = object.get() else { return };
    let (world, parent) = (object.world, object.parent().unwrap_or_default());
    let parts = parts_of(world, parent);
    let keys = || parts.iter().filter_map(|part| world.get(*part)).map(ModelPart::key);
    if world.get::<ModelInstance>(parent).is_none() {
        // If the model failed to load, that is the fault.
        if !list.has_problems() {
            entry.report_at("node", "its `parent` must be an object with a `model`");
        }
    } else if keys().any(|known| known == key) {
        entry.report_at("node", format!("another object already stands for node `{key:.80}`"));
    } else {
        entry.report_at("node", format!("the model has no node `{key:.80}`{}", suggest(key, keys())));
    }
}

/// For each of the parts of models among `objects`, the object that has the model.
pub(super) fn owners(world: &World, objects: &[ObjectRef]) -> Result<FxHashMap<GameObject, GameObject>> {
    let mut owners = FxHashMap::default();
    for root in objects {
        let parts = parts_of(world, root.id());
        check_whole(world, root.id(), &parts).map_err(about(|| root.describe()))?;
        owners.extend(parts.into_iter().map(|part| (part, root.id())));
    }
    Ok(owners)
}

/// A part's entry, from how it would be written as an ordinary object. `None` if there is nothing
/// to say of it.
pub(super) fn entry(
    object: ObjectRef,
    whole: WrittenObject,
    has_components: bool,
    owner: impl FnOnce() -> Result<Option<String>>,
) -> Result<Option<Value>> {
    let Some(part) = object.get::<ModelPart>() else { return Ok(None) };
    let edits = part.edits(object);
    if edits == Edits::default() && whole.id.is_none() && whole.layer.is_none() && !has_components {
        return Ok(None);
    }
    let whole = WrittenObject { parent: owner()?, ..whole };
    let mut written = super::OBJECT_SHAPE.write(&whole)?;
    let aim = if whole.look_at.is_some() { "look_at" } else { "rotation" };
    // Each with its default, which is left out of an ordinary object but is a change to a node.
    let fields = [
        ("id", whole.id.is_some(), Value::Null),
        ("name", edits.name, object.name().into()),
        ("parent", true, Value::Null),
        ("node", true, part.key().into()),
        ("active", edits.active, true.into()),
        ("layer", whole.layer.is_some(), Value::Null),
        ("position", edits.position, json!([0.0, 0.0, 0.0])),
        (aim, edits.rotation, json!([0.0, 0.0, 0.0])),
        ("scale", edits.scale, json!([1.0, 1.0, 1.0])),
    ];
    let own = fields.into_iter().filter(|(_, is_own, _)| *is_own);
    Ok(Some(own.map(|(field, _, default)| (field, written.get_mut(field).map_or(default, Value::take))).collect()))
}
