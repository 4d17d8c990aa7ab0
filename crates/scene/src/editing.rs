//! What a tool that edits a scene needs to know of it, beyond its objects and components.

use std::collections::BTreeMap;

use orogen_core::{AnyHandle, GameObject, ObjectRef, World};
use serde_json::Value;

pub use crate::file::position::{position_from_decimals, position_to_decimals};
use crate::manager::{loaded, loaded_mut};
use crate::model::{ModelPart, parts_of};
use crate::prefab::{Instance, PrefabPart};

/// The first loaded scene's materials, meshes and other definitions, under the names that it is saved with.
pub fn definitions(world: &World) -> &[(String, AnyHandle)] {
    loaded(world).first().map_or(&[], |scene| &scene.definitions)
}

/// The same, to change. `None` if no scene is loaded.
pub fn definitions_mut(world: &mut World) -> Option<&mut Vec<(String, AnyHandle)>> {
    loaded_mut(world).first_mut().map(|scene| &mut scene.definitions)
}

/// The components that a file gave the object and whose types are not registered. Saving keeps them.
pub fn unknown_components(object: ObjectRef) -> BTreeMap<String, Value> {
    crate::file::unknown_components(object, true)
}

/// Whether a model or a prefab made it at some time. Unlike [`maker_of`], this takes no search.
pub fn looks_made(object: ObjectRef) -> bool {
    object.has::<ModelPart>() || object.has::<PrefabPart>()
}

/// The outermost object whose `model` or `prefab` this one is a node of. A scene file can change such
/// a node, but cannot remove it or give it another parent.
pub fn maker_of(object: ObjectRef) -> Option<GameObject> {
    let (world, id) = (object.world, object.id());
    let makes = |&root: &GameObject| {
        parts_of(world, root).contains(&id)
            || Instance::on(world, root).is_some_and(|instance| instance.keyed_parts().any(|(_, part)| part == id))
    };
    let above = |&below: &GameObject| world.object(below).filter(|below| looks_made(*below))?.parent();
    std::iter::successors(above(&id), above).filter(makes).last()
}

/// The component that a model gave this node and that it has lost, which a scene file cannot say.
pub fn lost_component(object: ObjectRef) -> Option<&'static str> {
    object.get::<ModelPart>()?.unchanged_components(object).err()
}

/// Has saving work out anew each path that climbs out of the scene's folder, for a scene that was loaded from a copy
/// somewhere else.
pub fn forget_outside_paths(world: &mut World) {
    loaded_mut(world).iter_mut().for_each(|scene| scene.spellings.retain(|_, path| !path.starts_with("..")));
}
