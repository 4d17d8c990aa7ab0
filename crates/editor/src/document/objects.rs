//! Deleting, copying and rearranging objects.

use orogen::{CopiedObjects, Error, GameObject, Models, Prefabs, Result, World, tell};
use orogen_scene::editing::maker_of;

use super::Document;
use super::fields::existing;

/// Fails for a node of a model or a prefab, because a scene file cannot take a node out of its instance.
pub(super) fn require_own(world: &World, object: GameObject, verb: &str) -> Result {
    let maker = world.object(object).and_then(|node| Some((node, world.object(maker_of(node)?)?)));
    maker.map_or(Ok(()), |(node, maker)| {
        Err(Error::new(format!("{} is a part of {}; unpack that to {verb} it", node.describe(), maker.describe())))
    })
}

impl Document {
    /// Returns the selected objects that have no selected ancestor, in hierarchy order.
    fn tops_in_order(&self) -> Vec<GameObject> {
        let tops = self.selection.tops(self.world());
        if tops.len() < 2 {
            return tops;
        }
        let tops = rustc_hash::FxHashSet::from_iter(tops);
        self.world().objects().map(|object| object.id()).filter(|object| tops.contains(object)).collect()
    }

    /// Deletes the selected objects. A node of a model or a prefab is made inactive instead.
    pub fn delete(&mut self) -> Result {
        let tops = self.selection.tops(self.world());
        self.edit("Delete", |world| {
            for object in tops {
                match require_own(world, object, "delete") {
                    Ok(()) => world.destroy(object),
                    Err(why) => {
                        existing(world, object)?.set_active(false);
                        tell(format_args!("{why}. It was made inactive."));
                    }
                }
            }
            Ok(())
        })
    }

    /// Copies the selected objects, to [`paste`](Self::paste) in any document.
    pub fn copy(&self) -> CopiedObjects {
        self.world().copy_objects(&self.tops_in_order())
    }

    /// Adds copied objects as root objects at their original positions, and selects them.
    pub fn paste(&mut self, copied: &CopiedObjects) -> Result {
        self.step("Paste", |document| {
            let pasted = document.game.world.paste_objects(copied)?;
            document.selection.set(pasted);
            Ok(())
        })
    }

    /// Copies each selected object under the same parent, and selects the copies.
    pub fn duplicate(&mut self) -> Result {
        let originals = self.tops_in_order();
        self.step("Duplicate", |document| {
            let world = &mut document.game.world;
            let copies = world.paste_objects(&world.copy_objects(&originals))?;
            for (&original, &copy) in originals.iter().zip(&copies) {
                let original = existing(world, original)?;
                let (parent, local) = (original.parent(), original.precise_local());
                let mut copy = existing(world, copy)?;
                copy.set_parent_keep_local(parent)?;
                copy.set_precise_local(local);
            }
            document.selection.set(copies);
            Ok(())
        })
    }

    /// Moves the selected objects under `parent`, in front of its child `before` or else at the end. They keep their
    /// world positions.
    pub fn reparent(&mut self, parent: Option<GameObject>, before: Option<GameObject>) -> Result {
        let objects = self.tops_in_order();
        self.edit("Reparent", |world| {
            // A scene file lists an object's own children after those that its model or prefab makes.
            let before = before.filter(|&before| require_own(world, before, "").is_ok());
            for object in objects.into_iter().filter(|&object| Some(object) != before) {
                require_own(world, object, "move")?;
                let mut object = existing(world, object)?;
                if object.parent() != parent {
                    object.set_parent(parent)?;
                }
                object.move_before(before);
            }
            Ok(())
        })
    }

    /// Turns the selected instances of models and prefabs into ordinary objects.
    pub fn unpack(&mut self) -> Result {
        let objects = self.selection.objects().to_vec();
        self.edit("Unpack", |world| {
            for object in objects {
                require_own(world, object, "unpack")?;
                world.unpack_prefab(object);
                world.unpack_model(object);
            }
            Ok(())
        })
    }
}
