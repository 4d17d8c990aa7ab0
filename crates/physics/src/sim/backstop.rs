//! The last guard against tunnelling.
//!
//! Rapier's sweep stops a fast body at a surface, but leaves it a little inside. There its soft
//! contact lets a few percent of the speed through for a substep, and at 300 m/s that is enough to
//! take a marble's middle past a thin wall or the ground.

use rapier3d::prelude::{Collider, Pose, Ray, RigidBodyHandle};

use super::Simulation;

impl Simulation {
    /// Takes a body back if the middle of one of its colliders went into what it touched in this step.
    /// Its velocity is right already. Expects the body's `placed` to be from before the step.
    #[inline]
    pub(super) fn hold_back(&mut self, handle: RigidBodyHandle) {
        let (body, theirs) = (&self.bodies[handle], &self.rapier.bodies[handle]);
        if !theirs.is_ccd_enabled() && theirs.translation().distance(body.placed.position) < 0.5 * body.thickness {
            return;
        }
        let before = Pose::from_parts(body.placed.position, body.placed.rotation);
        let mut longest = glam::Vec3::ZERO;
        for &own in theirs.colliders() {
            for pair in self.rapier.narrow_phase.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact()) {
                let other = if pair.collider1 == own { pair.collider2 } else { pair.collider1 };
                let back = self.way_back(&before, &self.rapier.colliders[own], &self.rapier.colliders[other]);
                longest = back.filter(|back| back.length() > longest.length()).unwrap_or(longest);
            }
        }
        if longest != glam::Vec3::ZERO {
            let pose = theirs.position().append_translation(longest);
            self.rapier.bodies[handle].set_position(pose, true);
            self.moved(handle);
        }
    }

    fn way_back(&self, before: &Pose, own: &Collider, other: &Collider) -> Option<glam::Vec3> {
        let middle = own.shape().compute_local_aabb().center();
        let (from, to) = (before * own.position_wrt_parent()? * middle, own.position() * middle);
        // The way is taken as the other sees it, or two that fly together would seem to cross.
        let drift = other.parent().map(|body| self.rapier.bodies[body].velocity_at_point(to)).unwrap_or_default();
        let from = from + drift * self.rapier.integration_parameters.dt;
        let (direction, length) = (to - from).normalize_and_length();
        let hit = other.shape().cast_ray(other.position(), &Ray::new(from, direction), length, true);
        hit.filter(|along| *along > 0.0)
            .map(|along| direction * ((along - own.shape().ccd_thickness()).max(0.0) - length))
    }
}
