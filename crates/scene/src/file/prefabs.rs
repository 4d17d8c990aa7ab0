//! Reading a scene file's `prefab` components, and the `overrides` of their nodes.

use std::rc::Rc;
use std::sync::LazyLock;

use orogen_core::json::{Node, Shape};
use orogen_core::progress::Task;
use orogen_core::{GameObject, Registry, World};
use rustc_hash::FxHashSet;

use super::objects::NewObjects;
use super::reader::SceneReader;
use super::{AsWritten, LiveNames, nodes};
use crate::Models;
use crate::model::ModelPart;
use crate::prefab::{self, PrefabInstance, PrefabPart};
use crate::salvage::{Part, Salvager, UnreadParts};

/// Returns the entries of `list` that may have a field called `name`, with their objects. A text search rules out most
/// entries without parsing them.
pub(super) fn mentioning<'a>(
    name: &'a str,
    list: &'a Node<'a>,
    objects: &'a [GameObject],
) -> impl Iterator<Item = (Node<'a>, GameObject)> {
    let entries = may_have(name, list).then(|| list.items()).into_iter().flatten();
    entries.zip(objects.iter().copied()).filter(move |(entry, _)| may_have(name, entry))
}

fn may_have(name: &str, node: &Node) -> bool {
    node.text().contains(name) || node.text().contains(r"\u00")
}

/// Instantiates every prefab in `list`, unless that would create more than `limit` objects. Each instance adopts the
/// file's objects that override its nodes.
pub(super) fn instantiate(
    world: &mut World,
    (list, objects): (&Node, &[GameObject]),
    reader: &SceneReader,
    limit: usize,
    task: &Task,
) {
    static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<PrefabInstance>);

    let keep = |world: &mut World, object, unread| {
        if let Some(mut object) = world.object_mut(object) {
            UnreadParts::set_on(&mut object, Part::Component("prefab".into()), unread);
        }
    };
    let (mut instances, mut count, mut failed) = (Vec::new(), 0, FxHashSet::default());
    for (node, object) in mentioning("prefab", list, objects) {
        let components = node.field("components");
        let Some(component) = components.as_ref().and_then(|components| components.field("prefab")) else { continue };
        // A strict load reports a faulty prefab once.
        if failed.contains(component.text()) && reader.lenient.is_none() {
            continue;
        }
        let mut instance = None;
        let unread = task.part(1, || reader.read_part(&component, |it| instance = it.read::<PrefabInstance>(&SHAPE)));
        keep(world, object, unread);
        let Some(instance) = instance else {
            failed.insert(component.text().to_owned());
            continue;
        };
        count += instance.file().get().object_count();
        if count <= limit {
            instances.push((object, instance, node.clone()));
            continue;
        }
        let message = format!("with this one the file's prefabs have more than the limit of {limit} objects");
        let Some(unread) = reader.refuse(&component, message) else { return };
        keep(world, object, Some(unread));
    }
    for (object, instance, node) in instances {
        if let Some(Err(error)) = world.object_mut(object).map(|mut root| prefab::instantiate(&mut root, instance)) {
            let components = node.field("components");
            let component = components.as_ref().and_then(|components| components.field("prefab"));
            keep(world, object, component.and_then(|component| reader.refuse(&component, error)));
        }
    }
}

/// Applies an object's `overrides`. Those that have no target, or an unknown type, are kept and noted in `warnings`.
pub(super) fn read_overrides(
    world: &mut World,
    (entry, id): (&Node, GameObject),
    (reader, registry): (&SceneReader, &Registry),
    warnings: &mut NewObjects,
) {
    let overrides = entry.field("overrides").filter(|overrides| overrides.text() != "null");
    let is_orphan = world.object(id).is_some_and(nodes::is_orphan);
    let Some((overrides, mut object)) = overrides.zip(world.object_mut(id)) else { return };
    if !object.has::<PrefabPart>() && !object.has::<ModelPart>() {
        return overrides
            .report("no prefab gives this object components to override; put whole ones under `components`");
    }
    for component in overrides.fields() {
        let (name, kind) = (component.key(), registry.component(component.key()));
        let unread = if kind.is_none() && object.has::<PrefabPart>() {
            if let Some((value, written)) = component.read(&Shape::default()).zip(object.get_mut::<AsWritten>()) {
                written.unknown_overrides.push((name.to_owned(), value));
                warnings.note_unknown(&component, registry);
            }
            None
        } else if let Some(reason) = prefab::missing_component(object.get(), name) {
            // An orphan has one warning for all of its entry.
            if !is_orphan {
                warnings.note_untargeted(&component, &reason);
            }
            Some(reader.keep(&component, reason))
        } else {
            let read = |kind| {
                reader.read_part(&component, |it| prefab::read_override(kind, it, &mut object, reader.resolver.clone()))
            };
            kind.and_then(read)
        };
        UnreadParts::set_on(&mut object, Part::Override(name.to_owned()), unread);
    }
    if overrides.field("model").is_some_and(|model| model.text() == "null") {
        world.update_models();
    }
}

/// Applies the kept overrides whose target, or whose missing file, has come back.
pub(crate) fn apply_unread_overrides(world: &mut World) {
    let mut waiting = Vec::new();
    for (object, parts) in world.each::<UnreadParts>() {
        for (part, unread) in &parts.0 {
            if let Part::Override(name) = part
                && let Some(kind) = world.registry().component(name)
                && prefab::missing_component(world.get(object), name).is_none()
            {
                waiting.push((object, part.clone(), kind.clone(), unread.clone()));
            }
        }
    }
    if waiting.is_empty() {
        return;
    }
    let names = Rc::new(LiveNames::of(world));
    let salvager = Salvager::new(names.folder());
    for (object, part, kind, old) in waiting {
        let fields = old.unapplied(kind.shape(), world, names.folder());
        let Some(mut object) = world.object_mut(object) else { continue };
        // With no fields there is nothing to apply, and the object must not count as changed.
        let is_idle = |node: &Node| node.text() == "{}";
        let (_, new) = salvager.read(&fields, names.clone(), |node| {
            if !is_idle(node) {
                prefab::read_override(&kind, node, &mut object, names.clone());
            }
        });
        if new.as_ref().is_none_or(|new| new.problems() != old.problems()) {
            UnreadParts::set_on(&mut object, part, new);
        }
    }
}
