//! Syncing the simulation with the world, through the journal.

use orogen_core::{Change, Changed, Component, GameObject, World};
use orogen_terrain::Terrain;

use super::{Entry, Kind, Simulation};
use crate::frame::lineage;
use crate::prelude::*;

impl Simulation {
    /// Updates rapier's bodies and colliders to match the components.
    pub fn catch_up(&mut self, world: &mut World) {
        /// A list longer than this comes from the first read, which covers every object, and its memory is not worth
        /// keeping.
        const MOST_KEPT: usize = 1 << 18;

        let mut changes = std::mem::take(&mut self.changes);
        world.read_changes(&self.cursor, &mut changes);
        let mut settings_changed = false;
        for change in &changes {
            settings_changed |= self.take_in(world, change);
        }
        if changes.len() < MOST_KEPT || changes.len() < world.object_count() {
            self.changes = changes;
        }
        if settings_changed {
            self.refresh_settings(world);
        }
        self.find_edited_meshes(world);
        self.refresh_stale(world);
    }

    /// Queues the work that a change needs, and returns whether it affects the settings.
    fn take_in(&mut self, world: &World, change: &Change) -> bool {
        let old = self.entries.get(change.slot).copied().unwrap_or_default();
        let is_gone = change.what.any(Changed::DESTROYED) && old.object != GameObject::NONE;
        if is_gone {
            self.remove_collider(old.object);
            self.remove_body(old.object);
            self.joints.note(old.object);
            self.entries[change.slot] = Entry::default();
        }
        // A joint may be attached to any object.
        self.joints.all_stale |= change.what.any(Changed::DESTROYED | Changed::STATE);
        self.tiles.is_stale |= old.has_terrain;
        let Some(object) = change.object else { return old.has_settings };
        let is_known = old.object == object;
        if !change.what.any(Changed::SPAWNED | Changed::COMPONENT | Changed::STATE) {
            self.stale.extend(is_known.then_some(object));
            return is_gone && old.has_settings;
        }

        // A fast path: games write to bodies and characters in every step, and change nothing else about their objects.
        let is_steered = is_known
            && !change.what.any(Changed::SPAWNED | Changed::STATE)
            && !(self.cursor.has_changed::<Joint>(change)
                || self.cursor.has_changed::<Terrain>(change)
                || self.cursor.has_changed::<PhysicsSettings>(change));
        if is_steered {
            self.stale.push(object);
            self.joints.note(object);
            return false;
        }

        let (has_terrain, has_settings) = (has::<Terrain>(world, object), has::<PhysicsSettings>(world, object));
        let has_joint = has::<Joint>(world, object);
        let is_wanted = has_terrain
            || has_settings
            || has_joint
            || has::<Collider>(world, object)
            || has::<RigidBody>(world, object)
            || has::<CharacterController>(world, object);
        if is_known || is_wanted {
            self.entries.resize(self.entries.len().max(change.slot + 1), Entry::default());
            let entry = &mut self.entries[change.slot];
            *entry = Entry { object, has_terrain, has_settings, ..*entry };
            self.tiles.is_stale |= has_terrain;
            self.stale.push(object);
            if has_joint { self.joints.add(object) } else { self.joints.note(object) }
        }
        old.has_settings || has_settings
    }

    /// Refreshes the stale objects. Bodies come first, as they decide which body each collider belongs to.
    pub(super) fn refresh_stale(&mut self, world: &mut World) {
        let mut next = 0;
        while let Some(&object) = self.stale.get(next) {
            next += 1;
            self.refresh_body(world, object);
        }
        for index in 0..self.stale.len() {
            self.refresh_collider(world, self.stale[index]);
        }
        self.stale.clear();
        self.reshaped.sort_unstable_by_key(|handle| handle.into_raw_parts());
        self.reshaped.dedup();
        while let Some(handle) = self.reshaped.pop() {
            self.weigh(handle);
        }
    }

    /// Marks the physical descendants of `object` as stale.
    pub(super) fn restale_below(&mut self, world: &World, object: GameObject) {
        for below in world.object(object).iter().flat_map(|object| object.descendants()) {
            if self.entry(below).is_some() {
                self.stale.push(below);
            }
        }
    }

    fn refresh_settings(&mut self, world: &mut World) {
        let settings = PhysicsSettings::of(world).clone();
        if let Err(message) = settings.check() {
            return crate::fail(world, PhysicsSettings::holder(world).unwrap_or_default(), "physics", &message);
        }
        let old = std::mem::replace(&mut self.settings, settings);
        self.environment_version += u64::from(old != self.settings);
        if old.gravity != self.settings.gravity {
            self.rapier.gravity = self.settings.gravity;
            let dynamic = self.rapier.bodies.iter().filter(|(_, body)| body.is_dynamic()).map(|(handle, _)| handle);
            dynamic.collect::<Vec<_>>().into_iter().for_each(|handle| self.configure(handle));
        }
        if old.ignore != self.settings.ignore {
            self.tiles.is_stale = true;
            self.stale.extend(self.entries.iter().map(|entry| entry.object).filter(|&object| world.exists(object)));
        }
    }

    /// Discards the journal entries for the step's own writes. Only the descendants of a body that moved need any work.
    pub(super) fn skip_own_changes(&mut self, world: &mut World) {
        let mut changes = std::mem::take(&mut self.changes);
        world.read_changes(&self.cursor, &mut changes);
        let mut nested = Vec::new();
        for entry in changes.iter().filter_map(|change| self.entries.get(change.slot)) {
            self.tiles.is_stale |= entry.has_terrain;
            nested.extend(entry.body.filter(|_| entry.is_nested));
        }
        self.changes = changes;

        // A dynamic body keeps its world pose wherever its parent went. Other bodies follow the parent.
        nested.sort_by_cached_key(|&handle| lineage(world, self.bodies[handle].object).count());
        for handle in nested {
            let body = &self.bodies[handle];
            if body.kind == Kind::Dynamic {
                self.write_pose(world, handle);
            } else {
                self.stale.push(body.object);
            }
        }
    }
}

fn has<T: Component>(world: &World, object: GameObject) -> bool {
    world.get::<T>(object).is_some()
}
