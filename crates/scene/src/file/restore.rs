//! Putting what did not load back into a file that is being saved.

use std::collections::BTreeMap;
use std::path::Path;

use orogen_core::json::Shape;
use orogen_core::{ComponentType, ObjectRef, World};
use serde_json::{Map, Value, json};

use super::INPUT_SHAPE;
use crate::UniqueNames;
use crate::salvage::{Part, Unread, UnreadParts};

pub(super) fn of_scene<'a>(world: &'a World, part: &Part) -> Option<&'a Unread> {
    world.global::<UnreadParts>()?.get(part)
}

/// Returns `live` merged with whatever did not load in this part of the scene.
pub(super) fn scene_part(world: &World, part: &Part, live: Value, shape: &Shape, folder: &Path) -> Value {
    match of_scene(world, part) {
        Some(unread) => unread.restore(live, shape, world, folder),
        None => live,
    }
}

/// Whether the file gave a node a faulty component of its own, which is then saved whole and not as an override.
pub(super) fn has_own_component(object: ObjectRef, name: &str) -> bool {
    UnreadParts::of(object)
        .any(|(part, unread)| matches!(part, Part::Component(own) if own == name) && unread.holds_values())
}

pub(super) fn components(
    object: ObjectRef,
    mut live: BTreeMap<String, Value>,
    folder: &Path,
) -> BTreeMap<String, Value> {
    for (part, unread) in UnreadParts::of(object).filter(|(_, unread)| unread.holds_values()) {
        if let Part::Component(name) = part
            && let Some(kind) = object.world.registry().component(name)
        {
            let own = live.remove(name).unwrap_or_default();
            live.insert(name.clone(), unread.restore(own, kind.shape(), object.world, folder));
        }
    }
    live
}

pub(super) fn overrides(
    object: ObjectRef,
    mut live: BTreeMap<String, Value>,
    folder: &Path,
) -> BTreeMap<String, Value> {
    let any = Shape::default();
    for (part, unread) in UnreadParts::of(object) {
        let Part::Override(name) = part else { continue };
        let shape = object.world.registry().component(name).map_or(&any, ComponentType::shape);
        match (live.get_mut(name), unread.unapplied(shape, object.world, folder)) {
            (Some(Value::Object(fields)), Value::Object(kept)) => {
                kept.into_iter().for_each(|(key, value)| _ = fields.entry(key).or_insert(value));
            }
            (Some(_), _) => {}
            (None, kept) => drop(live.insert(name.clone(), kept)),
        }
    }
    live
}

/// Adds the fields that did not load to an object's entry.
pub(super) fn entry(object: ObjectRef, mut entry: Value) -> Value {
    for (part, unread) in UnreadParts::of(object) {
        if let (Part::Field(key), Value::Object(fields)) = (part, &mut entry) {
            put_field(fields, key, unread.written().clone());
        }
    }
    entry
}

/// Adds the scene's `input`, and the fields and list items that were not loaded, to a finished file.
pub(super) fn top_level(world: &World, file: &mut Map<String, Value>, folder: &Path) {
    for (part, unread) in world.global::<UnreadParts>().into_iter().flat_map(|parts| &parts.0) {
        match part {
            Part::Field(key) if key == "version" => file[key] = unread.written().clone(),
            Part::Field(key) => put_field(file, key, unread.written().clone()),
            Part::Input => {
                let input = file.entry("input").or_insert(Value::Null);
                *input = unread.restore(input.take(), &INPUT_SHAPE, world, folder);
            }
            Part::Item(list, _) => {
                let items = file.entry(*list).or_insert(json!([])).as_array_mut();
                items.into_iter().for_each(|items| items.push(unread.written().clone()));
            }
            _ => {}
        }
    }
}

/// Inserts a field that did not load, with a number after its key if the key is taken. This happens when an object had
/// a faulty `components` field and has since been given components.
fn put_field(fields: &mut Map<String, Value>, key: &str, value: Value) {
    let mut keys = UniqueNames::default();
    fields.iter().filter(|(_, value)| **value != json!([])).for_each(|(key, _)| _ = keys.claim(key));
    fields.insert(keys.claim_like(key), value);
}
