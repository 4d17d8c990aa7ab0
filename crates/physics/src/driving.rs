//! What vehicles and boats share.

use glam::Vec2;
use orogen_core::{Object, World};

use crate::prelude::RigidBody;

/// Returns the player's steering and throttle. A stick held diagonally gives the full value of both.
pub(crate) fn stick(world: &World) -> Vec2 {
    let stick = world.input.vector("move");
    (stick * (stick.length() / stick.abs().max_element().max(1e-6))).clamp(Vec2::NEG_ONE, Vec2::ONE)
}

/// Adds a body if the object has none. This is deferred, because a scene file may add the object's own body next.
pub(crate) fn add_body_later(me: &mut Object, mass: f32) {
    let object = me.id();
    me.world.defer(move |world| {
        world.object_mut(object).filter(|me| !me.has::<RigidBody>()).map(|me| me.with(RigidBody::new(mass)));
        Ok(())
    });
}
