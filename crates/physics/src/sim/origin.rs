//! The floating origin.
//!
//! The world's positions are doubles and rapier's are `f32`, so the simulation works relative to an origin that it
//! keeps near the bodies that are awake. This is "simulation space". Each body and collider also has its position in
//! that space as a double, from which characters and queries work, so those are exact however far the origin is.

use glam::{DVec3, Quat, Vec3};
use orogen_core::World;
use orogen_scene::Camera;
use rapier3d::prelude::{Pose, RigidBodyHandle};

use super::{Kind, Simulation};
use crate::prelude::Player;

/// The origin is always a multiple of this many metres, so that a scene behaves the same at any round offset.
const GRID: f64 = 200.0;

/// A pose for rapier.
pub(crate) fn rounded_pose(position: DVec3, rotation: Quat) -> Pose {
    Pose::from_parts(position.as_vec3(), rotation)
}

impl Simulation {
    /// Moves the origin if most awake bodies are far from it. A move touches every collider, so it happens only for a
    /// clear gain, and less readily in a large world.
    pub(super) fn recenter_origin(&mut self, world: &World) {
        const PERIOD: u64 = 32;

        let range = if self.rapier.colliders.len() < 5000 { 256.0 } else { 1024.0 };
        let is_near = |a: DVec3, b: DVec3| (a - b).abs().max_element() < range;
        let is_far = |handle: &RigidBodyHandle| {
            self.bodies.get(*handle).is_some_and(|body| !is_near(body.position, DVec3::ZERO))
        };
        if !self.steps.is_multiple_of(PERIOD) && !self.tiles.arrivals.iter().any(is_far) {
            return;
        }
        let mut awake: Vec<_> = self.rapier.islands.active_bodies().chain(self.disturbed.iter().copied()).collect();
        if !awake.iter().any(is_far) {
            return;
        }
        awake.retain(|&handle| self.rapier.bodies.get(handle).is_some_and(|body| !body.is_fixed()));
        awake.sort_unstable_by_key(|handle| handle.into_raw_parts());
        awake.dedup();

        let cameras = world.each::<Camera>().filter(|(_, camera)| camera.target.is_none() && !camera.overlay);
        let cameras = cameras.filter_map(|(object, _)| world.object(object)).filter(|camera| camera.is_active());
        let watchers = world.find_with::<Player>().and_then(|player| world.object(player)).into_iter().chain(cameras);
        let player = watchers.map(|watcher| watcher.precise_position() - self.origin).next();
        let weigh = |&handle: &RigidBodyHandle| {
            let body = &self.bodies[handle];
            // Precision matters for slow dynamic bodies, and not for one that is falling out of the world.
            let is_slow = body.kind == Kind::Dynamic && body.settings.velocity.length() < 30.0;
            let is_seen = player.is_some_and(|player| is_near(player, body.position));
            (
                body.position,
                if !is_slow {
                    1e-3
                } else if is_seen {
                    1e3
                } else {
                    1.0
                },
            )
        };
        let weights: Vec<(DVec3, f64)> = awake.iter().map(weigh).collect();
        let score = |origin: DVec3| {
            weights.iter().filter(|(at, _)| is_near(*at, origin)).map(|(_, weight)| weight).sum::<f64>()
        };
        let far: Vec<_> = weights.iter().map(|(at, _)| *at).filter(|at| !is_near(*at, DVec3::ZERO)).collect();
        let candidates = far.iter().copied().step_by(far.len().div_ceil(8).max(1)).chain(player);
        let shifts = candidates.map(|at| (at / GRID).round() * GRID).map(|shift| (score(shift), shift));
        if let Some((_, shift)) =
            shifts.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(best, _)| *best > 2.0 * score(DVec3::ZERO))
        {
            self.shift_origin(shift);
        }
    }

    /// Restores the motion that awake bodies far from the origin lost to rounding. Rapier adds each substep's move to
    /// an `f32`. At 10 km that drops half a millimetre, which is all of a slow ball's motion.
    pub(super) fn restore_rounded_motion(&mut self, awake: &[RigidBodyHandle]) {
        /// The distance from the origin, in metres, beyond which the rounding matters.
        const FAR: f32 = 512.0;
        /// The metres a second below which a body may as well come to rest.
        const SLOWEST: f32 = 0.05;

        let parameters = &self.rapier.integration_parameters;
        let substeps = parameters.num_solver_iterations as f32;
        for &handle in awake {
            let (at, theirs) = (self.rapier.bodies[handle].translation(), &self.rapier.bodies[handle]);
            if at.abs().max_element() < FAR || !theirs.is_dynamic() || theirs.linvel().length() < SLOWEST {
                continue;
            }
            let (body, center) = (&mut self.bodies[handle], theirs.local_center_of_mass());
            let mean = (body.settings.velocity - body.lag).lerp(theirs.linvel(), 0.5 + 0.5 / substeps);
            let expected = mean * parameters.dt - (*theirs.rotation() * center - body.placed.rotation * center);
            let lost = expected - (at - body.position.as_vec3());
            // A larger difference comes from a collision.
            let is_rounding = at.abs().cmpge(Vec3::splat(FAR)) & lost.abs().cmple(at.abs() * substeps * f32::EPSILON);
            body.follow_rapier(theirs);
            body.position += Vec3::select(is_rounding, lost, Vec3::ZERO).as_dvec3();
            let theirs = &mut self.rapier.bodies[handle];
            theirs.set_translation(body.position.as_vec3(), false);
            // Rapier would take a body that rounding holds in place to be at rest.
            theirs.wake_up(true);
        }
    }

    fn shift_origin(&mut self, shift: DVec3) {
        self.origin += shift;
        let mut asleep = Vec::new();
        for (handle, theirs) in self.rapier.bodies.iter_mut().filter(|(_, body)| !body.is_fixed()) {
            let body = &mut self.bodies[handle];
            body.position -= shift;
            // A kinematic body may be on its way already.
            let (now, next) = (*theirs.position(), rounded_pose(body.position, theirs.next_position().rotation));
            let step: Vec3 = theirs.next_position().translation - now.translation;
            theirs.set_position(Pose::from_parts(next.translation - step, now.rotation), false);
            theirs.set_next_kinematic_position(next);
            asleep.extend(theirs.is_sleeping().then_some(handle));
        }
        for (handle, collider) in self.rapier.colliders.iter_mut() {
            let track = &mut self.motion.tracks[handle];
            track.shift(-shift);
            if collider.parent().is_none() {
                collider.set_position(track.path.end);
            }
        }
        self.shift_world_anchors();
        self.shift_triggers();
        self.tiles.renew();

        // A step of zero length makes rapier process the new poses. It wakes every body, though none has moved.
        self.step_rapier(0.0);
        asleep.into_iter().for_each(|handle| self.rapier.bodies[handle].sleep());
        self.is_dirty = true;
    }
}
