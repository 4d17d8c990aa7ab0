//! One fixed step.

use glam::{Quat, Vec3};
use orogen_core::World;
use rapier3d::prelude::RigidBodyHandle;

use super::Simulation;
use super::contacts::ContactHooks;

impl Simulation {
    /// Runs one fixed step. The simulation must be in sync with the world.
    pub fn step(&mut self, world: &mut World) {
        /// The fixed steps between checks for unused tiles.
        const TIDY_EVERY: u64 = 64;

        let delta = world.time.fixed_step() as f32;
        self.rapier.integration_parameters.dt = delta;
        if !self.drifting.is_empty() {
            self.drift(world, delta);
            self.catch_up(world);
        }
        self.recenter_origin(world);
        self.free_straddlers(world);
        self.follow_terrain(world);
        self.wake_travellers();
        self.follow_waters(world);
        if !self.characters.is_empty() {
            self.move_characters(world, delta);
            self.catch_up(world);
        }
        self.drive_vehicles(world);
        self.float_bodies(world);
        // This comes last, as all of the above can remove a body that a joint holds.
        self.refresh_joints(world);

        // Once everything is at rest, two more checks free the tiles that the last bodies used.
        self.idle_for = self.idle_for.saturating_add(1);
        let is_busy = self.is_dirty || !self.disturbed.is_empty() || self.rapier.islands.num_active_bodies() > 0;
        let clock = if is_busy { self.steps } else { self.idle_for.into() };
        if clock % TIDY_EVERY == TIDY_EVERY - 1 && u64::from(self.idle_for) < 2 * TIDY_EVERY {
            self.free_unused_tiles();
            self.shapes.drop_unused();
        }
        if is_busy {
            self.build_tiles(world);
            self.simulate(world);
        }
        self.touches.finish();
    }

    /// Moves the objects of kinematic bodies at their velocities.
    fn drift(&self, world: &mut World, delta: f32) {
        for &object in &self.drifting {
            let (Some(handle), Some(mut me)) = (self.body_on(object), world.object_mut(object)) else { continue };
            let settings = &self.bodies[handle].settings;
            me.translate(settings.velocity.clamp_length_max(crate::FASTEST) * delta);
            if settings.angular_velocity != Vec3::ZERO {
                me.set_rotation(Quat::from_scaled_axis(settings.angular_velocity * delta.to_radians()) * me.rotation());
            }
        }
    }

    /// Steps rapier by `delta` seconds, which also makes it process all pending changes.
    pub(super) fn step_rapier(&mut self, delta: f32) {
        let whole = std::mem::replace(&mut self.rapier.integration_parameters.dt, delta);
        let hooks = ContactHooks { bodies: &self.bodies, tracks: &self.motion.tracks, delta };
        self.rapier.step_with_events(&hooks, &self.touches.inbox);
        self.rapier.integration_parameters.dt = whole;
        self.recent.clear();
        self.read_events();
    }

    fn simulate(&mut self, world: &mut World) {
        self.step_rapier(self.rapier.integration_parameters.dt);
        (self.steps, self.idle_for, self.is_dirty) = (self.steps + 1, 0, false);
        self.motion.now = self.steps;
        self.disturbed.clear();
        for handle in self.forced.drain(..) {
            if let Some(body) = self.rapier.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
                body.set_soft_ccd_prediction(0.0);
            }
        }
        self.restart_broken_bodies(world);

        let [mut before, mut now] = std::mem::take(&mut self.awake);
        now.extend(self.rapier.islands.active_bodies());
        self.restore_rounded_motion(&now);
        self.track_bodies(&now);
        self.move_travellers();
        let corrected = self.prevent_tunnelling(world);
        self.update_triggers(world);
        self.finish_paths();
        self.note_ground(world, &now);
        self.update_hooks(&now);
        now.iter().chain(&corrected).for_each(|&handle| self.write_back(world, handle));
        // Bodies that have just fallen asleep are not listed as active, but still need writing back.
        if before == now {
            before.clear();
        }
        for handle in before.drain(..) {
            let is_unwritten = self.bodies.get(handle).is_some_and(|body| body.written_in != self.steps);
            if is_unwritten && self.rapier.bodies.contains(handle) {
                self.bodies[handle].lag = Vec3::ZERO;
                self.write_back(world, handle);
            }
        }
        self.awake = [now, before];
        self.read_joints(world);
        self.skip_own_changes(world);
    }

    /// Recreates, from their last good state, the bodies that rapier disabled because their numbers overflowed.
    fn restart_broken_bodies(&mut self, world: &mut World) {
        for handle in self.rapier.quarantine().bodies().to_vec() {
            let Some(object) = self.bodies.get(handle).map(|body| body.object) else { continue };
            crate::fail(world, object, "rigid_body", "the forces on it were too large to compute with");
            self.remove_body(object);
            self.stale.push(object);
        }
    }

    #[inline]
    fn write_back(&mut self, world: &mut World, handle: RigidBodyHandle) {
        let body = &mut self.bodies[handle];
        body.written_in = self.steps;
        if body.kind == super::Kind::Dynamic {
            self.write_pose(world, handle);
            self.write_velocity(world, handle);
        }
    }
}
