//! Support for tools that edit scenes.
//!
//! An editor calls [`open`], which loads even a faulty file, and then shows what [`faults`] lists. The other functions
//! give the scene's definitions, and tell which objects belong to a model or a prefab.

mod faults;

use std::collections::BTreeMap;
use std::path::Path;

use orogen_core::{AnyHandle, Error, GameObject, ObjectRef, Problem, Result, Section, World, reflect};
use rustc_hash::FxHashMap;
use serde_json::Value;

pub use faults::{Fault, discard, faults, is_faulty, retry, shape_of, unread};

use crate::edit_mode::Editing;
pub use crate::edit_mode::is_editing;
pub use crate::file::position::{position_from_decimals, position_to_decimals};
pub use crate::loaded::definitions;
use crate::loaded::{loaded, loaded_mut};
use crate::manager::add_leniently;
use crate::model::{ModelPart, parts_of};
pub use crate::prefab::overrides::{Overridden, Override, overrides};
pub use crate::prefab::part::looks_made;
use crate::prefab::{Instance, keys_of};
pub use crate::salvage::{Part, Salvager, Unread, UnreadParts};
use crate::{FileId, Material, Scenes};

/// Declares that the world is being edited. Saving it then keeps faults that would stop a game from loading the file.
pub fn begin(world: &mut World) {
    world.global_mut::<Editing>();
}

/// Loads a scene into an empty world, even if it has faults. [`faults`] lists what did not load, and saving preserves
/// those parts. Returns the repairs that the file needed, such as replacing a duplicate id.
///
/// It fails only if the file cannot be read, is not JSON, or is plainly no scene.
pub fn open(world: &mut World, path: &Path) -> Result<Vec<Problem>> {
    begin(world);
    match world.switch_scene(path) {
        Ok(_) => Ok(Vec::new()),
        Err(_) => {
            // The second attempt reports these again.
            drop((world.take_failures(), world.take_warnings()));
            add_leniently(world, path)
        }
    }
}

/// Saves the scene to an absolute path, with these ids for objects that have none.
pub fn save_with_ids(world: &World, path: &Path, ids: &FxHashMap<GameObject, String>) -> Result {
    crate::file::save(world, loaded(world), path, ids).map(drop)
}

/// Returns the `node` name of each of the scene's own objects that has no id. An override would use that name if the
/// scene were [saved with `ids`](save_with_ids) and used as a prefab.
pub fn node_names(world: &World, ids: &FxHashMap<GameObject, String>) -> FxHashMap<GameObject, String> {
    let needs_one = |object: ObjectRef| !looks_made(object) && object.get::<FileId>().and_then(FileId::id).is_none();
    keys_of(world, ids).into_iter().filter(|(object, _)| world.object(*object).is_some_and(needs_one)).collect()
}

/// Mutable access to the [`definitions`]. `None` if no scene is loaded.
pub fn definitions_mut(world: &mut World) -> Option<&mut Vec<(String, AnyHandle)>> {
    loaded_mut(world).first_mut().map(|scene| &mut scene.definitions)
}

/// The components that a file gave the object and whose types are not registered. Saving keeps them.
pub fn unknown_components(object: ObjectRef) -> BTreeMap<String, Value> {
    crate::file::unknown_components(object, true)
}

/// Returns the object itself if it is saved with the scene, and otherwise its nearest saved ancestor. A road's paving
/// is an example of an unsaved object.
pub fn saved_owner(object: ObjectRef) -> Option<GameObject> {
    let upwards = std::iter::successors(Some(object), |below| below.world.object(below.parent()?));
    upwards.filter(|it| it.has::<crate::Unsaved>()).last().map_or(Some(object.id()), |unsaved| unsaved.parent())
}

/// Returns the outermost object whose `model` or `prefab` has `object` as a node. A scene file can change such a node,
/// but cannot remove it or give it another parent.
pub fn maker_of(object: ObjectRef) -> Option<GameObject> {
    let (world, id) = (object.world, object.id());
    let makes = |&root: &GameObject| {
        parts_of(world, root).contains(&id)
            || Instance::on(world, root).is_some_and(|instance| instance.keyed_parts().any(|(_, part)| part == id))
    };
    let above = |&below: &GameObject| world.object(below).filter(|below| looks_made(*below))?.parent();
    std::iter::successors(above(&id), above).filter(makes).last()
}

/// Returns the name of a component that a model gave this node and that has since been removed. A scene file cannot
/// express such a removal.
pub fn lost_component(object: ObjectRef) -> Option<&'static str> {
    object.get::<ModelPart>()?.unchanged_components(object).err()
}

/// Forgets how the file spelt paths that leave the scene's folder, so that saving recomputes them. Use it for a scene
/// that was loaded from a copy in another folder.
pub fn forget_outside_paths(world: &mut World) {
    loaded_mut(world).iter_mut().for_each(|scene| scene.spellings.retain(|_, path| !path.starts_with("..")));
}

/// Like [`Section::assign`], but a material whose passes would form a cycle is also an error.
pub fn assign_definition(section: &Section, asset: &AnyHandle, fields: &reflect::Value) -> Result {
    let mut before = asset.version();
    section.assign(asset, fields)?;
    let passes = asset.downcast().map(|material| Material::passes(&material)).transpose();
    passes.map(drop).inspect_err(|_| before.flip()).map_err(Error::new)
}
