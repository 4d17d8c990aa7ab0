//! The force that a character puts on dynamic bodies.
//!
//! To rapier a character is kinematic, and a kinematic body that moves pushes with unlimited force. So rapier is given
//! only the velocity of the character's platform, and all pushing is done here, within `push_force`.

use glam::Vec3;
use orogen_core::World;
use rapier3d::prelude::RigidBodyHandle;

use crate::query::Contact;
use crate::sim::Simulation;

impl Simulation {
    /// Pushes the body that a character has walked into, and then the bodies that overlap one of its colliders.
    pub(super) fn push_bodies(
        &mut self,
        world: &mut World,
        body: RigidBodyHandle,
        obstacle: Option<Contact>,
        velocity: Vec3,
        mut budget: f32,
    ) {
        /// The highest speed, in metres a second, at which an overlap is resolved.
        const PARTING_SPEED: f32 = 1.0;

        let delta = self.rapier.integration_parameters.dt;
        // Each push is a body, a direction and a target speed.
        let mut pushes = Vec::new();
        if let Some((wall, other)) = obstacle.and_then(|wall| Some((wall, self.body_on(wall.source.body)?))) {
            let into = -wall.normal.with_y(0.0).normalize_or_zero();
            pushes.push((other, into, velocity.dot(into)));
        }
        for &own in self.rapier.bodies[body].colliders() {
            for pair in self.rapier.narrow_phase.contact_pairs_with(own) {
                let Some((manifold, contact)) = pair.find_deepest_contact().filter(|(_, contact)| contact.dist < -1e-3)
                else {
                    continue;
                };
                let (other, sign) = if pair.collider1 == own { (pair.collider2, 1.0) } else { (pair.collider1, -1.0) };
                let (other, into) =
                    (self.rapier.colliders.get(other).and_then(|other| other.parent()), manifold.data.normal * sign);
                if let Some(other) = other.filter(|other| pushes.iter().all(|(pushed, ..)| pushed != other)) {
                    pushes.push((
                        other,
                        into,
                        velocity.dot(into).max(0.0) + (-0.2 * contact.dist / delta).min(PARTING_SPEED),
                    ));
                }
            }
        }
        for (other, into, speed) in pushes {
            let theirs = &self.rapier.bodies[other];
            let force = ((speed - theirs.linvel().dot(into)) * theirs.mass() / delta).min(budget);
            if force > 0.0 && theirs.is_dynamic() {
                budget -= force;
                self.push(world, self.bodies[other].object, true, |theirs| theirs.add_force(into * force, true));
            }
        }
    }
}
