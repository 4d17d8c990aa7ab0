//! Root motion for characters and dynamic bodies, which goes through collision in place of teleporting them.

use glam::Vec3;
use orogen_core::{GameObject, World};

use super::{Kind, Simulation};
use crate::frame::lineage;
use crate::prelude::*;

/// The root motion that frames have requested for a body, and that fixed steps have yet to apply.
#[derive(Clone, Copy, Default)]
pub(crate) struct PendingTravel {
    pub shift: Vec3,
    /// The total length of those frames.
    pub seconds: f32,
}

impl PendingTravel {
    /// Takes out a fixed step's share, so that the speed is even at any frame rate.
    pub fn take(&mut self, delta: f32) -> Vec3 {
        if self.seconds <= 1.001 * delta {
            return std::mem::take(self).shift;
        }
        let share = self.shift * (delta / self.seconds);
        *self = Self { shift: self.shift - share, seconds: self.seconds - delta };
        share
    }
}

/// Queues an object's root motion if it is a dynamic body, a character, or a character's descendant such as its model.
/// Returns the object that will be moved.
pub(crate) fn take_travel(world: &mut World, object: GameObject, shift: Vec3) -> Option<GameObject> {
    let has_body = |object: &orogen_core::ObjectRef| object.has::<CharacterController>() || object.has::<RigidBody>();
    let owner = lineage(world, object).find(has_body)?.id();
    super::with(world, |world, simulation| {
        let simulation = simulation?;
        let handle = simulation.body_on(owner)?;
        let body = &mut simulation.bodies[handle];
        if !(body.kind == Kind::Character || (body.kind == Kind::Dynamic && owner == object)) {
            return None;
        }
        if body.kind == Kind::Dynamic && body.travel.seconds == 0.0 {
            simulation.travellers.push(owner);
        }
        body.travel =
            PendingTravel { shift: body.travel.shift + shift, seconds: body.travel.seconds + world.time.delta() };
        Some(owner)
    })
}

impl Simulation {
    /// Wakes the dynamic bodies that have pending root motion.
    pub(super) fn wake_travellers(&mut self) {
        for index in 0..self.travellers.len() {
            self.body_on(self.travellers[index]).inspect(|&handle| self.wake(handle));
        }
    }

    /// Adds root motion to dynamic bodies after the solver, without the part that points into a surface that they
    /// touch. The move is part of the step's path, so CCD stops it at any other surface.
    pub(super) fn move_travellers(&mut self) {
        let delta = self.rapier.integration_parameters.dt;
        for object in std::mem::take(&mut self.travellers) {
            let Some(handle) = self.body_on(object).filter(|&handle| self.bodies[handle].kind == Kind::Dynamic) else {
                continue;
            };
            let mut shift = self.bodies[handle].travel.take(delta).clamp_length_max(crate::FASTEST * delta);
            self.travellers.extend((self.bodies[handle].travel.seconds > 0.0).then_some(object));
            for normal in self.rapier.bodies[handle].colliders().iter().flat_map(|&own| self.surfaces_touched(own)) {
                shift -= normal * shift.dot(normal).min(0.0);
            }
            self.correct(handle, self.rapier.bodies[handle].position().append_translation(shift));
        }
    }
}
