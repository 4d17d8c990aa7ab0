//! Undoing what `start` does to a world that has been restored.

use std::any::TypeId;

use orogen_core::reflect::Value;
use orogen_core::{ComponentType, GameObject, ObjectRef, PreciseTransform, World};
use rustc_hash::FxHashSet;

use crate::model::ModelPart;
use crate::prefab::PrefabPart;
use crate::{Environment, Scenes, Unsaved};

struct ObjectSnapshot {
    object: GameObject,
    name: String,
    parent: Option<GameObject>,
    local: PreciseTransform,
    is_active: bool,
    /// Each component, with its type's index in `BeforeStart::kinds`.
    components: Vec<(usize, Value)>,
}

pub(super) struct BeforeStart {
    kinds: Vec<ComponentType>,
    objects: Vec<ObjectSnapshot>,
    environment: Environment,
}

fn components_of(object: ObjectRef, kinds: &[ComponentType]) -> Vec<(usize, Value)> {
    let value = |(place, kind): (usize, &ComponentType)| Some((place, kind.value(object.world, object.id()).ok()??));
    kinds.iter().enumerate().filter_map(value).collect()
}

impl BeforeStart {
    /// Takes a snapshot of the world. Components of the types in `left_out` are ignored.
    pub fn of(world: &World, left_out: &[TypeId]) -> Self {
        let kinds =
            world.registry().components().filter(|kind| kind.is_saved() && !left_out.contains(&kind.rust_type()));
        let kinds = Vec::from_iter(kinds.cloned());
        let known = |object: ObjectRef| ObjectSnapshot {
            object: object.id(),
            name: object.name().to_owned(),
            parent: object.parent(),
            local: object.precise_true_local(),
            is_active: object.is_active_self(),
            components: components_of(object, &kinds),
        };
        Self { objects: world.objects().map(known).collect(), kinds, environment: world.environment().clone() }
    }

    pub fn put_back(self, world: &mut World) {
        *world.environment_mut() = self.environment;
        let old = FxHashSet::from_iter(self.objects.iter().map(|known| known.object));
        for ObjectSnapshot { object, name, parent, local, is_active, components } in self.objects {
            let now = world.object(object).filter(|_| world.exists(object)).map(|me| components_of(me, &self.kinds));
            let Some((now, mut me)) = now.zip(world.object_mut(object)) else { continue };
            if me.parent() != parent {
                me.set_parent_keep_local(parent).ok();
            }
            if me.precise_true_local() != local {
                me.set_precise_local(local);
            }
            if (me.name(), me.is_active_self()) != (&name, is_active) {
                me.set_name(&name);
                me.set_active(is_active);
            }
            for (place, _) in now.iter().filter(|(place, _)| components.iter().all(|(known, _)| known != place)) {
                self.kinds[*place].remove(&mut me);
            }
            for (place, value) in components.iter().filter(|component| !now.contains(component)) {
                let is_there = now.iter().any(|(known, _)| known == place);
                let put = if is_there { ComponentType::assign } else { ComponentType::attach_copy };
                put(&self.kinds[*place], &mut me, value).unwrap_or_else(|error| me.world.fail(error));
            }
        }
        // The saved world already contains whatever `start` spawns, so the duplicates are destroyed.
        let is_spawned = |object: &ObjectRef| {
            !(old.contains(&object.id())
                || object.has::<Unsaved>()
                || object.has::<ModelPart>()
                || object.has::<PrefabPart>())
                && object.parent().is_none_or(|parent| old.contains(&parent))
        };
        let spawned = Vec::from_iter(world.objects().filter(is_spawned).map(|object| object.id()));
        spawned.into_iter().for_each(|object| world.destroy(object));
    }
}
