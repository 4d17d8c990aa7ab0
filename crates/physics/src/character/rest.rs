//! Sleeping characters.
//!
//! If a step leaves a standing character unchanged, so will the next, as long as its settings and surroundings stay the
//! same. Its steps are therefore skipped until one of those changes.

use glam::Vec3;
use orogen_core::{GameObject, World};
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::state::Rest;
use super::walker::NEAR;
use crate::query::HIDDEN_FROM_QUERIES;
use crate::sim::{PathTree, Simulation};

impl Simulation {
    /// Whether a character's next step would change nothing.
    pub(super) fn stays_at_rest(&self, world: &World, object: GameObject, pushers: &PathTree) -> bool {
        let state = &self.characters[&object];
        let Some(Rest { settings, since, environment_version }) = state.rest else { return false };
        let is_same = world.get(object) == Some(&settings)
            && environment_version == self.environment_version
            && state.size == state.wanted
            && self.body_on(object).is_some_and(|body| self.bodies[body].travel.shift == Vec3::ZERO);
        if !is_same || self.motion.changed_in < since {
            return is_same;
        }
        let pose = &self.motion.tracks[state.capsule].path.end;
        let bounds = self.rapier.colliders[state.capsule].shape().compute_aabb(pose).loosened(3.0 * NEAR);
        let leaves = [self.rapier.query_pipeline().bvh, &self.recent.tree].map(|tree| tree.intersect_aabb(&bounds));
        let mut still_there = 0u64;
        for (collider, handle) in
            leaves.into_iter().flatten().filter_map(|leaf| self.rapier.colliders.get_unknown_gen(leaf))
        {
            if collider.user_data != HIDDEN_FROM_QUERIES && !collider.is_sensor() {
                if self.motion.tracks[handle].changed_in >= since {
                    return false;
                }
                let source = self.touches.source(handle);
                still_there |=
                    state.touching.iter().position(|other| *other == source).map_or(0, |index| 1 << (index % 64));
            }
        }
        let is_there = |(index, other): (usize, &crate::sim::Source)| {
            still_there >> (index % 64) & 1 == 1 || self.tiles.has_terrain(other.collider)
        };
        state.touching.iter().enumerate().all(is_there) && pushers.within(bounds).next().is_none()
    }
}
