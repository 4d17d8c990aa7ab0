//! Reading a scene file's `prefab` components, and the `overrides` of their nodes.

use std::rc::Rc;
use std::sync::LazyLock;

use orogen_core::json::{Node, Shape};
use orogen_core::progress::Task;
use orogen_core::{GameObject, Registry, World};
use rustc_hash::FxHashSet;

use super::AsWritten;
use super::resolver::Resolver;
use crate::Models;
use crate::model::ModelPart;
use crate::prefab::{self, PrefabInstance, PrefabPart};

/// The entries of `list` that may have a field of this name, with their objects. Most have not, and need
/// not be parsed to tell.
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

/// Makes the objects of every instance in `list`, unless those would be more than `limit`. They take
/// the place of the file's objects that stand for them.
pub(super) fn instantiate(world: &mut World, list: &Node, objects: &[GameObject], limit: usize, task: &Task) {
    static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<PrefabInstance>);

    let (mut instances, mut count, mut failed) = (Vec::new(), 0, FxHashSet::default());
    for (node, object) in mentioning("prefab", list, objects) {
        let components = node.field("components");
        let Some(component) = components.as_ref().and_then(|components| components.field("prefab")) else { continue };
        if failed.contains(component.text()) {
            continue;
        }
        let Some(instance) = task.part(1, || component.read::<PrefabInstance>(&SHAPE)) else {
            failed.insert(component.text().to_owned());
            continue;
        };
        count += instance.file().get().object_count();
        if count > limit {
            return component
                .report(format!("with this one the file's prefabs have more than the limit of {limit} objects"));
        }
        instances.push((object, instance, node.clone()));
    }
    for (object, instance, node) in instances {
        if let Some(Err(error)) = world.object_mut(object).map(|mut root| prefab::instantiate(&mut root, instance)) {
            node.report_at("components", error);
        }
    }
}

/// Applies an object's `overrides`, and shows `unknown` each one of a type that is not registered.
pub(super) fn read_overrides(
    world: &mut World,
    (entry, object): (&Node, GameObject),
    (resolver, registry): (&Rc<Resolver>, &Registry),
    mut unknown: impl FnMut(&Node),
) {
    let overrides = entry.field("overrides").filter(|overrides| overrides.text() != "null");
    let Some((overrides, mut object)) = overrides.zip(world.object_mut(object)) else { return };
    if !object.has::<PrefabPart>() {
        // If no instance took it, that is the fault.
        if !matches!(object.get(), Some(ModelPart::Wanted(..))) {
            overrides.report("no prefab gives this object components to override; put whole ones under `components`");
        }
        return;
    }
    for component in overrides.fields() {
        if let Some(kind) = registry.component(component.key()) {
            prefab::read_override(kind, &component, &mut object, resolver.clone());
        } else if let Some((value, written)) = component.read(&Shape::default()).zip(object.get_mut::<AsWritten>()) {
            written.unknown_overrides.push((component.key().to_owned(), value));
            unknown(&component);
        }
    }
    if overrides.field("model").is_some_and(|model| model.text() == "null") {
        world.update_models();
    }
}
