//! Listing, retrying and discarding the parts of a scene that did not load.

use std::collections::BTreeMap;
use std::rc::Rc;

use orogen_core::json::Shape;
use orogen_core::{GameObject, ObjectRef, Problem, World};
use serde_json::Value;

use super::definitions;
use crate::file::{AsWritten, ENVIRONMENT_SHAPE, INPUT_SHAPE, LiveNames, is_orphan, missing_target, read_input};
use crate::loaded::set_scene_actions;
use crate::model::ModelPart;
use crate::prefab::{PrefabPart, Prefabs};
use crate::salvage::{Part, Salvager, Unread, UnreadParts};

/// Something in the scene's file that has no effect as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The object that it belongs to. `None` for the scene as a whole.
    pub object: Option<GameObject>,
    /// The part of the object or scene that has the fault.
    pub part: Part,
    /// What is wrong. Its `place` is relative to the object or the scene.
    pub problem: Problem,
    /// Whether the fault stops a game from loading the scene. Otherwise the game only warns.
    pub is_error: bool,
    /// Whether there is anything to [`discard`].
    pub can_discard: bool,
}

/// Returns the JSON that did not load for a part of `object`, or of the scene if `object` is `None`.
pub fn unread<'a>(world: &'a World, object: Option<GameObject>, part: &Part) -> Option<&'a Unread> {
    match object {
        Some(object) => UnreadParts::of(world.object(object)?).find(|(own, _)| *own == part).map(|(_, unread)| unread),
        None => world.global::<UnreadParts>()?.get(part),
    }
}

/// Returns the shape of a part's JSON, for the parts that can name assets.
pub fn shape_of<'a>(world: &'a World, part: &Part) -> Option<&'a Shape> {
    match part {
        Part::Component(name) | Part::Override(name) => Some(world.registry().component(name)?.shape()),
        Part::Definition(id) => {
            let (_, asset) = definitions(world).iter().find(|(_, asset)| asset.id() == *id)?;
            Some(world.registry().sections().find(|section| section.asset_type() == asset.asset_type().id)?.shape())
        }
        Part::Environment => Some(&ENVIRONMENT_SHAPE),
        Part::Input => Some(&INPUT_SHAPE),
        Part::Field(_) | Part::Node | Part::Item(..) => None,
    }
}

/// Whether any part of the object did not load. This is cheap, as it looks only at the object.
pub fn is_faulty(object: ObjectRef) -> bool {
    is_orphan(object) || UnreadParts::of(object).next().is_some()
}

/// Returns the part's name for use in a problem's `place`, or `None` for a definition that has been removed.
fn label(world: &World, part: &Part) -> Option<String> {
    Some(match part {
        Part::Field(name) | Part::Component(name) => name.clone(),
        Part::Override(name) => format!("overrides.{name}"),
        Part::Node => "node".into(),
        Part::Definition(id) => {
            let (name, asset) = definitions(world).iter().find(|(_, asset)| asset.id() == *id)?;
            format!("{} `{name}`", asset.asset_type().kind)
        }
        Part::Environment => "environment".into(),
        Part::Input => "input".into(),
        Part::Item(list, index) => format!("{list}[{index}]"),
    })
}

/// Lists everything that did not load, first for the scene and then for its objects. Each unknown component type is
/// listed once.
pub fn faults(world: &World) -> Vec<Fault> {
    let mut all = Vec::new();
    let mut list = |object, part: &Part, problems: &[Problem], is_error, can_discard| {
        let Some(label) = label(world, part) else { return };
        all.extend(problems.iter().map(|problem| {
            let place = if problem.place.is_empty() { label.clone() } else { format!("{label}.{}", problem.place) };
            Fault { object, part: part.clone(), problem: Problem { place, ..problem.clone() }, is_error, can_discard }
        }));
    };
    for (part, unread) in world.global::<UnreadParts>().into_iter().flat_map(|parts| &parts.0) {
        // Discarding this would make the placeholder permanently replace the definition.
        let is_stand_in = unread.is_whole() && matches!(part, Part::Definition(_));
        list(None, part, unread.problems(), true, unread.holds_values() && !is_stand_in);
    }
    let mut faulty: Vec<_> = world.each::<UnreadParts>().map(|(object, _)| object).collect();
    faulty.extend(world.each::<ModelPart>().filter(|(_, it)| matches!(it, ModelPart::Wanted(..))).map(|(it, _)| it));
    faulty.sort();
    faulty.dedup();
    for object in faulty.into_iter().filter_map(|object| world.object(object)) {
        if let Some(fault) = missing_target(object) {
            list(Some(object.id()), &Part::Node, &[Problem::new(fault.message)], fault.is_error, true);
        }
        for (part, unread) in UnreadParts::of(object) {
            let is_error = match part {
                Part::Override(_) if is_orphan(object) => continue,
                Part::Override(name) => crate::prefab::missing_component(object.get::<PrefabPart>(), name).is_none(),
                _ => true,
            };
            list(Some(object.id()), part, unread.problems(), is_error, unread.holds_values());
        }
    }
    let mut unknown = BTreeMap::new();
    for (object, written) in world.each::<AsWritten>() {
        written.unknown.iter().for_each(|(name, _)| _ = unknown.entry(name).or_insert(object));
    }
    for (name, object) in unknown {
        let problem = Problem::new("this program has no such component; it is saved as it is");
        list(Some(object), &Part::Component(name.clone()), &[problem], false, true);
    }
    all
}

/// Tries again to read the overrides and the `input` that did not load.
pub fn retry(world: &mut World) {
    world.update_prefabs();
    let names = Rc::new(LiveNames::of(world));
    let Some(old) = unread(world, None, &Part::Input).filter(|it| it.is_whole()) else { return };
    let (written, mut actions) = (old.restore(Value::Null, &INPUT_SHAPE, world, names.folder()), None);
    let (_, rest) = Salvager::new(names.folder()).read(&written, names, |node| actions = read_input(node));
    if let (Some(actions), None) = (actions, rest) {
        set_scene_actions(world, actions);
        world.global_mut::<UnreadParts>().set(Part::Input, None);
    }
}

/// Discards whatever did not load in a part. An entry whose `node` does not exist becomes an ordinary object.
pub fn discard(world: &mut World, object: Option<GameObject>, part: &Part) {
    let Some(object) = object else { return world.global_mut::<UnreadParts>().set(part.clone(), None) };
    let Some(mut object) = world.object_mut(object) else { return };
    UnreadParts::set_on(&mut object, part.clone(), None);
    if let (Part::Component(name), Some(written)) = (part, object.get_mut::<AsWritten>()) {
        written.unknown.retain(|(own, _)| own != name);
    }
    if *part == Part::Node {
        object.remove::<ModelPart>();
        let parts = object.get::<UnreadParts>().cloned().unwrap_or_default().0.into_keys();
        parts.filter(|it| matches!(it, Part::Override(_))).for_each(|it| UnreadParts::set_on(&mut object, it, None));
    }
}
