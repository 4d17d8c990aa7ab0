//! Creating a model instance's objects, and updating them when the instance or its model changes.

use std::sync::Arc;

use orogen_core::{Component, GameObject, Object, Problem, Transform, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::driven::Stated;
use super::part::{Built, PartState, Recipe, make_orphan};
use super::{Edits, ModelInstance, ModelPart, PoseFields, parts_of, plan_of};
use crate::FileId;
use crate::edit_mode::is_editing;

/// Makes the objects below `root` match its `ModelInstance`, or removes them if it has none. A part whose key still
/// exists stays the same object, and keeps whatever was changed on it or added to it.
pub(super) fn update(world: &mut World, root: GameObject) {
    let old = world.get::<Built>(root).map(|built| built.0.clone());
    let new = match world.get::<ModelInstance>(root).cloned().filter(|_| world.exists(root)) {
        Some(instance) => match plan_of(world, &instance) {
            Ok(plan) => Some(Arc::new(Recipe { plan, instance })),
            Err(message) => return world.fail(instance.file.error(message)),
        },
        None if old.is_some() && world.exists(root) => None,
        None => return,
    };
    let both = old.as_ref().zip(new.as_ref());
    if both.is_some_and(|(old, new)| Arc::ptr_eq(&old.plan, &new.plan) && old.instance == new.instance) {
        return;
    }

    let old_parts = parts_of(world, root);
    let old_keys = old.iter().flat_map(|old| &old.plan.pieces).map(|piece| piece.key.clone());
    let mut known: FxHashMap<_, _> = old_keys.zip(old_parts.iter().copied()).collect();
    for child in children(world, root) {
        if let Some(ModelPart::Wanted(key, _)) = world.get(child) {
            known.entry(key.clone()).or_insert(child);
        }
    }
    let parts = new.as_ref().map_or_else(Vec::new, |recipe| place_parts(world, root, recipe, &known));

    let kept: FxHashSet<_> = parts.iter().copied().collect();
    let gone: Vec<_> = old_parts.into_iter().filter(|part| !kept.contains(part) && world.exists(*part)).collect();
    gone.into_iter().rev().for_each(|part| retire(world, root, part));
    // Parts come before other children, as they do in a scene that was just loaded.
    for parent in parts.into_iter().chain([root]) {
        for guest in children(world, parent).into_iter().filter(|child| !kept.contains(child)) {
            world.object_mut(guest).map(|guest| guest.child_of(parent));
        }
    }
    let Some(mut object) = world.object_mut(root) else { return };
    match new {
        Some(recipe) => {
            // A scene is checked on loading. This catches instances made in code, and model files that changed later.
            if let Err(message) = recipe.instance.check() {
                let warning = Problem { place: object.describe(), ..Problem::new(message) };
                object.world.warn(warning);
            }
            object.add(Built(recipe));
        }
        None => drop(object.remove::<Built>()),
    }
}

fn children(world: &World, parent: GameObject) -> Vec<GameObject> {
    world.object(parent).map_or_else(Vec::new, |parent| parent.children().collect())
}

/// Finds or spawns the object for each piece of the plan. An object that the game destroyed or reparented is not
/// recreated.
fn place_parts(
    world: &mut World,
    root: GameObject,
    recipe: &Arc<Recipe>,
    known: &FxHashMap<String, GameObject>,
) -> Vec<GameObject> {
    let mut parts: Vec<GameObject> = Vec::with_capacity(recipe.plan.pieces.len());
    for (index, piece) in recipe.plan.pieces.iter().enumerate() {
        let parent = piece.parent.map_or(root, |parent| parts[parent]);
        let object = match known.get(&piece.key) {
            _ if parent == GameObject::NONE => None,
            Some(&part) => world.object_mut(part),
            None => Some(world.spawn("")),
        };
        parts.push(object.map_or(GameObject::NONE, |object| {
            let mut object = object.child_of(parent);
            refresh(&mut object, recipe.fresh(index));
            object.with(ModelPart::Made(recipe.clone(), index)).id()
        }));
    }
    parts
}

/// Applies `new` to an object, except for the fields and components that have been edited.
fn refresh(object: &mut Object, new: PartState) {
    fn replace<T: Component + PartialEq>(object: &mut Object, old: Option<T>, new: Option<T>) {
        if old != new && object.get::<T>() == old.as_ref() {
            match new {
                Some(new) => object.add(new),
                None => drop(object.remove::<T>()),
            }
        }
    }

    let part = object.get::<ModelPart>().cloned();
    let edits = part.as_ref().zip(object.world.object(object.id())).map(|(part, object)| part.edits(object));
    let (Edits { name, active, position, rotation, scale }, local) = (edits.unwrap_or_default(), object.local());
    if let Some(ModelPart::Wanted(..)) = part {
        object.add(Stated(PoseFields { position, rotation, scale }));
    }
    if !name {
        object.set_name(new.name);
    }
    if !active {
        object.set_active(new.active);
    }
    object.set_local(Transform {
        position: if position { local.position } else { new.transform.position },
        rotation: if rotation { local.rotation } else { new.transform.rotation },
        scale: if scale { local.scale } else { new.transform.scale },
    });
    let old = part.as_ref().map(ModelPart::fresh).unwrap_or_default();
    replace(object, old.renderer, new.renderer);
    replace(object, old.light, new.light);
    replace(object, old.camera, new.camera);
}

/// Removes a part that the model no longer has. Call it on descendants first. A part that a scene file mentions, or
/// that has children, stays as an empty orphan below `root`. It becomes the node again if the node comes back.
fn retire(world: &mut World, root: GameObject, part: GameObject) {
    let Some((view, node)) = world.object(part).zip(world.get::<ModelPart>(part)) else { return };
    let (key, own) = (node.key().to_owned(), node.edits(view));
    let is_changed = is_editing(world) && own != Edits::default();
    let is_needed = is_changed || view.children().next().is_some() || view.has::<FileId>();
    let Some(mut object) = world.object_mut(part) else { return };
    if !is_needed {
        return object.destroy();
    }
    let (name, active, transform) = (object.name().to_owned(), object.is_active_self(), object.local());
    refresh(&mut object, PartState { name: &name, active, transform, ..PartState::default() });
    make_orphan(&mut object, root, key, own).unwrap_or_else(|error| world.fail(error));
    world.warn(Problem::new(format!("node `{name}` is no longer in its model; what was changed on it is kept")));
}
