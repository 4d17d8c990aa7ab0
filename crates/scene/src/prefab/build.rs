//! Creating a prefab instance's objects, and updating them when the prefab changes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use orogen_core::links;
use orogen_core::reflect::Value;
use orogen_core::{
    ComponentType, Error, GameObject, Handle, Object, ObjectRef, PreciseTransform, Problem, Result, World,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::part::{Built, edits, flags};
use super::plan::{Components, Piece};
use super::{Difference, Instance, Overrides, Plan, Prefab, PrefabInstance, PrefabPart, fields};
use crate::edit_mode::is_editing;
use crate::file::{AsWritten, LiveNames};
use crate::model::{Edits, ModelPart, make_orphan, parts_of};
use crate::salvage::{Part, Unread, UnreadParts};
use crate::{FileId, ModelInstance, Models};

/// Adds the component as [`Object::add`] does, but returns any error instead of reporting it to the world.
pub(crate) fn instantiate(root: &mut Object, instance: PrefabInstance) -> Result {
    let id = root.id();
    build(root.world, id, &instance.file).map(|()| root.add(instance))
}

/// Makes the objects below `root` match its `PrefabInstance`.
pub(super) fn update(world: &mut World, root: GameObject) {
    let Some(PrefabInstance { file }) = world.get(root).cloned().filter(|_| world.exists(root)) else { return };
    build(world, root, &file).unwrap_or_else(|error| world.fail(error));
}

/// Builds or rebuilds the instance on `root`. A part whose key still exists stays the same object, and keeps whatever
/// was changed on it or added to it.
fn build(world: &mut World, root: GameObject, prefab: &Handle<Prefab>) -> Result {
    let plan = prefab.get().0.clone();
    if world.get::<Built>(root).is_some_and(|built| built.0 == *prefab && Arc::ptr_eq(&built.1, &plan)) {
        return Ok(());
    }
    for (_, layer) in plan.layers.iter() {
        world.layers.define_for_scene(layer).map_err(|error| prefab.error(error))?;
    }
    let old = Instance::on(world, root);
    let known = known_parts(world, root, &plan, old.as_ref());
    let mut leaving = old.as_ref().map(|old| overrides_of_leaving(world, old, &plan)).unwrap_or_default();
    let new = Instance { parts: place_parts(world, root, &plan, &known), plan };
    pass_on_to_models(world, root, &new);

    let mut outcome = Ok(());
    for (index, (piece, &part)) in new.plan.pieces.iter().zip(&new.parts).enumerate() {
        let Some(mut object) = world.object_mut(part) else { continue };
        let before = object.remove::<PrefabPart>().filter(|_| known[index].is_some());
        let given = old.as_ref().zip(before).map(|(old, before)| old.components(object.world, before.piece()));
        let components = new.components(object.world, piece);
        let refreshed = old.as_ref().unwrap_or(&new).plan.refresh(&mut object, &given.unwrap_or_default(), &components);
        outcome = outcome.and(refreshed.map_err(|error| prefab.error(format!("node `{}`: {error}", piece.key))));
        object.add(PrefabPart(new.plan.clone(), index));
    }
    if let Some(old) = old {
        let kept: FxHashSet<_> = new.parts.iter().collect();
        for &part in old.parts.iter().rev().filter(|part| !kept.contains(part)) {
            outcome = outcome.and(retire(world, root, part, &old, leaving.remove(&part)));
        }
    }
    // Parts come before other children, as they do in a scene that was just loaded.
    for &parent in new.parts.iter().chain([&root]) {
        let is_guest = |child: &GameObject| world.object(*child).is_some_and(|child| !is_made(child));
        let guests: Vec<_> = world.object(parent).iter().flat_map(ObjectRef::children).filter(is_guest).collect();
        for guest in guests {
            world.object_mut(guest).map(|guest| guest.child_of(parent));
        }
    }
    world.object_mut(root).into_iter().for_each(|mut root| root.add(Built(prefab.clone(), new.plan.clone())));
    outcome
}

fn is_made(object: ObjectRef) -> bool {
    object.has::<PrefabPart>() || matches!(object.get(), Some(ModelPart::Made(..)))
}

/// Finds the existing object for each piece: its part in the `old` instance, or a scene file's entry for that node.
fn known_parts(world: &World, root: GameObject, plan: &Plan, old: Option<&Instance>) -> Vec<Option<GameObject>> {
    let mut known = vec![None; plan.pieces.len()];
    let is_node = |piece: &Piece| piece.node.as_ref().map(|(key, _)| key.clone());
    for (before, &part) in old.iter().flat_map(|old| old.plan.pieces.iter().zip(&old.parts)) {
        if let Some(&index) = plan.keys.get(&before.key).filter(|&&at| is_node(&plan.pieces[at]) == is_node(before)) {
            known[index].get_or_insert(part);
        }
    }
    for child in world.object(root).iter().flat_map(ObjectRef::children) {
        if let Some(ModelPart::Wanted(key, _)) = world.get(child)
            && let Some(&index) = plan.keys.get(key)
        {
            known[index].get_or_insert(child);
        }
    }
    known
}

/// Finds or spawns the object for each piece, and sets its parent and transform. An object that the game destroyed or
/// reparented is not recreated.
fn place_parts(world: &mut World, root: GameObject, plan: &Plan, known: &[Option<GameObject>]) -> Vec<GameObject> {
    let mut parts: Vec<GameObject> = Vec::with_capacity(known.len());
    for (piece, known) in plan.pieces.iter().zip(known) {
        let parent = piece.parent.map_or(root, |parent| parts[parent]);
        parts.push(place_part(world, parent, piece, *known));
    }
    parts
}

/// Places the object for one piece. It uses `known` if there is one, and otherwise spawns an object.
pub(super) fn place_part(
    world: &mut World,
    parent: GameObject,
    piece: &Piece,
    known: Option<GameObject>,
) -> GameObject {
    // Its model may have made it already, or a scene file may have an object for that node of the model.
    let of_model = |(key, _): &(String, Edits)| {
        let has_key = |node: &GameObject| world.get::<ModelPart>(*node).is_some_and(|node| node.key() == key);
        parts_of(world, parent).into_iter().find(has_key).or_else(|| world.object(parent)?.children().find(has_key))
    };
    let part = match known.or_else(|| piece.node.as_ref().and_then(of_model)) {
        _ if parent == GameObject::NONE => GameObject::NONE,
        Some(part) => part,
        None => world.spawn("").id(),
    };
    let Some(object) = world.object(part) else { return part };
    let (own, has_own_layer) = own_fields(object);
    let is_placed = piece.node.is_some() && matches!(object.get(), Some(ModelPart::Made(..)));
    let Some(mut object) = world.object_mut(part) else { return part };
    set_fields(&mut object, own, (&piece.name, piece.active, piece.transform));
    if !has_own_layer {
        object.set_layer(piece.layer.as_ref().and_then(|name| object.world.layers.get(name).ok()));
    }
    if !is_placed {
        object.remove::<ModelPart>();
        if let Some((key, set)) = &piece.node {
            let own = std::array::from_fn(|field| flags(own)[field] || flags(*set)[field]);
            object.add(ModelPart::Wanted(key.clone(), edits(own)));
        }
        object.child_of(parent);
    }
    part
}

/// Moves entries for the nodes of nested models to those models. For example, the entry for `mill/sails` becomes a
/// child of the part `mill`, if that part has a model.
fn pass_on_to_models(world: &mut World, root: GameObject, instance: &Instance) {
    let children: Vec<_> = world.object(root).iter().flat_map(ObjectRef::children).collect();
    for child in children {
        let Some(ModelPart::Wanted(path, own)) = world.get(child).cloned() else { continue };
        let found = path.rmatch_indices('/').filter(|_| instance.part(&path).is_none()).find_map(|(at, _)| {
            let index = *instance.plan.keys.get(&path[..at])?;
            instance.plan.pieces[index]
                .components
                .contains_key("model")
                .then(|| (instance.parts[index], &path[at + 1..]))
        });
        if let Some(((owner, key), object)) = found.zip(world.object_mut(child)) {
            object.child_of(owner).add(ModelPart::Wanted(key.to_owned(), own));
        }
    }
}

/// Returns the fields that the object overrides, and whether it overrides its layer. A rebuild must keep these.
fn own_fields(object: ObjectRef) -> (Edits, bool) {
    if let Some(part) = object.get::<PrefabPart>() {
        return (part.edits(object), part.has_own_layer(object));
    }
    let has_layer = object.own_layer().is_some() || object.get::<AsWritten>().is_some_and(|written| written.has_layer);
    (object.get::<ModelPart>().map(|node| node.edits(object)).unwrap_or_default(), has_layer)
}

fn set_fields(object: &mut Object, own: Edits, (name, active, mut transform): (&str, bool, PreciseTransform)) {
    let now = object.precise_true_local();
    transform.position = if own.position { now.position } else { transform.position };
    transform.rotation = if own.rotation { now.rotation } else { transform.rotation };
    transform.scale = if own.scale { now.scale } else { transform.scale };
    object.set_precise_local(transform);
    if !own.name && object.name() != name {
        object.set_name(name);
    }
    if !own.active && object.is_active_self() != active {
        object.set_active(active);
    }
}

impl Plan {
    /// Updates an object's components from `old`, which this plan gave it, to `new`. Overridden fields are kept.
    pub(super) fn refresh(&self, object: &mut Object, old: &Components, new: &Components) -> Result {
        let names: BTreeSet<_> = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
        for name in names {
            if let Some(kind) = object.world.registry().component(name).cloned() {
                self.refresh_one(&kind, object, old.get(name), new.get(name))?;
            }
        }
        Ok(())
    }

    fn refresh_one(
        &self,
        kind: &ComponentType,
        object: &mut Object,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Result {
        let Some(view) = object.world.object(object.id()) else { return Ok(()) };
        let now = kind.value(view.world, view.id())?;
        let is_unchanged = old.zip(now.as_ref()).is_some_and(|(old, now)| self.is_unchanged(old, now));
        let from_model = |object: ObjectRef| object.get::<ModelPart>().map(|node| node.unchanged_components(object));
        let is_models =
            old.is_none() && from_model(view).is_some_and(|given| given.is_ok_and(|it| it.contains(&kind.name())));
        let name = kind.name();
        let trouble = match (old, now, new) {
            (None, None, Some(new)) => return kind.attach_copy(object, new),
            (_, _, Some(new)) if is_unchanged || is_models => return kind.attach_copy(object, new),
            (Some(old), Some(now), Some(new)) => {
                let store = Rc::new(object.world.assets.clone());
                let attach = |own| links::scope(store, || fields::attach(kind, object, new, own));
                let outcome = self.differing(old, &now).map(attach);
                let Some(Err(error)) = outcome else { return Ok(()) };
                let cause = &error.problems()[0].message;
                format!(
                    "the overrides of its `{name}` do not fit its prefab's new one ({cause}), so it stays as it was"
                )
            }
            (_, Some(now), None) if is_unchanged => {
                kind.remove(object);
                if object.world.object(object.id()).and_then(from_model) != Some(Err(name)) {
                    return Ok(());
                }
                kind.attach_copy(object, &now)?;
                format!("its `{name}` becomes its model's again when the scene is next loaded")
            }
            (Some(_), Some(_), None) => {
                format!("its `{name}` is no longer in its prefab; it had overrides, so it is kept")
            }
            // The instance removed this component, or added one of its own.
            _ => return Ok(()),
        };
        object.world.warn(Problem { place: object.describe(), ..Problem::new(trouble) });
        Ok(())
    }
}

/// The overrides of one part as a scene file would write them, and the folder that their paths start from.
type WrittenOverrides = (Overrides, PathBuf);

/// Returns the overrides of each part that `plan` no longer has. The result is empty if an override refers to something
/// that has no name in a file.
fn overrides_of_leaving(world: &World, old: &Instance, plan: &Plan) -> FxHashMap<GameObject, WrittenOverrides> {
    let leaving: FxHashSet<_> =
        old.keyed_parts().filter(|(key, _)| !plan.keys.contains_key(*key)).map(|(_, part)| part).collect();
    // An instance that was spawned by code has no file to keep overrides for.
    if !leaving.iter().any(|&part| is_editing(world) || world.get::<FileId>(part).is_some()) {
        return FxHashMap::default();
    }
    let names = Rc::new(LiveNames::of(world));
    let all = links::scope(names.clone(), || old.overrides(world, |part| leaving.contains(&part))).unwrap_or_default();
    all.into_iter().map(|(part, overrides)| (part, (overrides, names.folder().clone()))).collect()
}

/// Removes a part that the prefab no longer has. Call it on descendants first. A part that a scene file mentions
/// becomes an orphan with the same `overrides`. A part with other children or components stays as an ordinary child of
/// `root`.
fn retire(
    world: &mut World,
    root: GameObject,
    id: GameObject,
    old: &Instance,
    overrides: Option<WrittenOverrides>,
) -> Result {
    let Some((object, part)) = world.object(id).filter(|_| world.exists(id)).zip(world.get::<PrefabPart>(id).cloned())
    else {
        return Ok(());
    };
    let (piece, own) = (part.piece(), part.edits(object));
    // The prefab's other parts have been moved out of this one by now, but the nodes of its model have not.
    let (nodes, is_written) = (FxHashSet::from_iter(parts_of(world, id)), |id| world.get::<FileId>(id).is_some());
    let is_needed = is_written(id) || object.descendants().any(|below| is_written(below) || !nodes.contains(&below));
    let as_modelled = piece.node.as_ref().and_then(|_| as_modelled(object));

    let gone = || Error::new("a part of a prefab is gone");
    let mut object = world.object_mut(id).ok_or_else(gone)?;
    let differs = |overrides: &Overrides| overrides.values().any(|it| !matches!(it, Difference::None));
    let has_entry = |overrides: &Overrides| object.has::<FileId>() || own != Edits::default() || differs(overrides);
    if let Some((overrides, folder)) = overrides.filter(|(it, _)| as_modelled.is_none() && has_entry(it)) {
        let message = format!("node `{}` is no longer in the prefab", piece.key);
        for (name, difference) in overrides.into_iter().filter(|(_, it)| !matches!(it, Difference::Whole)) {
            object.world.registry().component(&name).cloned().inspect(|kind| kind.remove(&mut object));
            if let Difference::Fields(fields) = difference {
                UnreadParts::set_on(&mut object, Part::Override(name), Some(Unread::whole(fields, &folder, &message)));
            }
        }
        if !part.has_own_layer(object.world.object(id).ok_or_else(gone)?) {
            object.set_layer(None);
        }
        object.remove::<PrefabPart>();
        make_orphan(&mut object, root, piece.key.clone(), own)?;
        let message = format!("{message}; its overrides are kept");
        world.warn(Problem { file: Some(part.0.file.clone()), ..Problem::new(message) });
        return Ok(());
    }
    let given = old.components(object.world, piece);
    old.plan.refresh(&mut object, &given, &Components::new())?;
    object.remove::<PrefabPart>();
    if let Some((name, active, transform)) = as_modelled {
        // The prefab no longer overrides this node, but the model still has it.
        set_fields(&mut object, own, (name.as_deref().unwrap_or(&piece.name), active, transform));
        return Ok(());
    }
    let view = object.world.object(id);
    let has_components = view.is_some_and(|view| view.world.registry().components().any(|kind| kind.is_on(view)));
    let fate = if is_needed || has_components {
        object.set_parent(root)?;
        "it is kept as an ordinary object"
    } else {
        object.destroy();
        if own == Edits::default() {
            return Ok(());
        }
        "what was changed on it went with it"
    };
    let message = format!("node `{}` is no longer in the prefab; {fate}", piece.key);
    world.warn(Problem { file: Some(part.0.file.clone()), ..Problem::new(message) });
    Ok(())
}

/// Returns the name, active state and transform that a node has in its model.
fn as_modelled(object: ObjectRef) -> Option<(Option<String>, bool, PreciseTransform)> {
    let world = object.world;
    std::iter::successors(object.parent(), |&above| world.object(above)?.parent()).find_map(|owner| {
        let model = world.get::<ModelInstance>(owner)?.file.get();
        let node = model.nodes.get(world.model_nodes(owner).iter().position(|&node| node == object.id())?)?;
        Some((Some(node.name.clone()).filter(|name| !name.is_empty()), !node.hidden, node.transform.into()))
    })
}
