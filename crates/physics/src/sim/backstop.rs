//! The last guard against tunnelling.
//!
//! Rapier's sweep stops a fast body at a surface, but leaves it a little inside. There its soft
//! contact lets a few percent of the speed through for a substep, and at 300 m/s that is enough to
//! take a marble's middle past a thin wall or the ground. A spinning plate gets in the same way.

use glam::Vec3;
use rapier3d::prelude::{Aabb, Collider, Pose, QueryFilter, Ray, RigidBodyHandle};

use super::Simulation;

/// Where the middle of a collider went into something.
struct Breach {
    /// The share of its way that it had gone.
    share: f32,
    /// What takes it back outside.
    back: Vec3,
    normal: Vec3,
    /// The velocity of what it went into.
    drift: Vec3,
}

impl Simulation {
    /// Takes a body back if the middle of one of its colliders went into something in this step.
    /// Expects the body's `placed` to be from before the step.
    #[inline]
    pub(super) fn hold_back(&mut self, handle: RigidBodyHandle) {
        let (body, theirs) = (&self.bodies[handle], &self.rapier.bodies[handle]);
        if !theirs.is_ccd_enabled() && theirs.translation().distance(body.placed.position) < 0.5 * body.thickness {
            return;
        }
        let before = Pose::from_parts(body.placed.position, body.placed.rotation);
        let breaches = theirs.colliders().iter().filter_map(|&own| self.breach(&before, own));
        if let Some(Breach { back, normal, drift, .. }) = breaches.min_by(|a, b| a.share.total_cmp(&b.share)) {
            let theirs = &mut self.rapier.bodies[handle];
            theirs.set_position(theirs.position().append_translation(back), true);
            theirs.set_linvel(theirs.linvel() - normal * (theirs.linvel() - drift).dot(normal).min(0.0), true);
            self.moved(handle);
            self.tiles.arrivals.push(handle);
        }
    }

    fn breach(&self, before: &Pose, handle: rapier3d::prelude::ColliderHandle) -> Option<Breach> {
        let own = self.rapier.colliders.get(handle).filter(|own| !own.is_sensor())?;
        let middle = own.shape().compute_local_aabb().center();
        let (from, to) = (before * own.position_wrt_parent()? * middle, own.position() * middle);
        let against = |other: &Collider| {
            // The way is taken as the other sees it, or two that fly together would seem to cross.
            let drift = other.parent().map(|body| self.rapier.bodies[body].velocity_at_point(to)).unwrap_or_default();
            let from = from + drift * self.rapier.integration_parameters.dt;
            let (direction, length) = Some((to - from).normalize_and_length()).filter(|(_, length)| *length > 0.0)?;
            let hit =
                other.shape().cast_ray_and_get_normal(other.position(), &Ray::new(from, direction), length, true)?;
            let normal = -hit.normal.try_normalize()? * hit.normal.dot(direction).signum();
            let back = direction * (hit.time_of_impact - length) + normal * own.shape().ccd_thickness();
            // What comes up from below a surface of one side, or starts inside a solid, is on its way out.
            let is_entry = hit.time_of_impact > 0.0 && !(other.user_data == crate::query::UNSEEN && normal.y < 0.0);
            is_entry.then_some(Breach { share: hit.time_of_impact / length, back, normal, drift })
        };

        let filter = QueryFilter::only_fixed().exclude_sensors().groups(own.collision_groups());
        let fixed = self.rapier.intersect_aabb_conservative(Aabb::new(from.min(to), from.max(to)), filter);
        let touched = self.rapier.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact());
        let touched = touched
            .map(|pair| &self.rapier.colliders[if pair.collider1 == handle { pair.collider2 } else { pair.collider1 }]);
        let others = fixed.map(|(_, other)| other).chain(touched.filter(|other| other.parent().is_some()));
        others.filter_map(against).min_by(|a, b| a.share.total_cmp(&b.share))
    }
}
