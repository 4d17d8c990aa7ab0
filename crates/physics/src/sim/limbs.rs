//! Rapier's joints between the limbs of a ragdoll. They have no components, and are removed with the bodies.

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use rapier3d::parry::query::intersection_test;
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, Pose};

use super::Simulation;
use super::joints::MOTOR_GAIN;

/// The joint between two limbs.
pub(crate) struct Socket {
    /// The parent, and the limb that has its origin at the joint.
    pub bodies: [GameObject; 2],
    /// The joint's position in the parent's space, and its rotation at the centre of its range.
    pub frame: (Vec3, Quat),
    /// The limit in radians about each axis, in either direction. 0 locks the axis.
    pub range: [f32; 3],
    /// Newton metres of friction.
    pub friction: f32,
}

impl Simulation {
    /// Creates a ragdoll's joints. The simulation must be in sync with the world.
    pub fn join_limbs(&mut self, limbs: &[GameObject], sockets: impl Iterator<Item = Socket>) {
        /// The sleep threshold: half the speed, in metres a second, below which a limb may sleep. Limbs jitter more
        /// than a single body does.
        const STILL: f32 = 0.06;
        /// Extra solver iterations. Without them, a light foot under a heavy leg never stops twitching.
        const MORE_ITERATIONS: usize = 4;

        for body in Vec::from_iter(limbs.iter().filter_map(|limb| self.body_on(*limb))) {
            self.rapier.bodies[body].activation_mut().normalized_linear_threshold = STILL;
            self.rapier.bodies[body].set_additional_solver_iterations(MORE_ITERATIONS);
        }
        for Socket { bodies, frame: (anchor, middle), range, friction } in sockets {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            joint.set_local_frame1(Pose::from_parts(anchor, middle));
            for (axis, range) in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(range) {
                if range == 0.0 {
                    joint.lock_axes(axis.into());
                } else {
                    joint.set_limits(axis, [-range, range]);
                    joint.set_motor_velocity(axis, 0.0, MOTOR_GAIN).set_motor_max_force(axis, friction);
                }
            }
            self.join_without_contacts(bodies, joint);
        }
        // Limbs that start inside each other would be thrown apart.
        for (index, &first) in limbs.iter().enumerate() {
            for &second in &limbs[..index] {
                if self.overlap_each_other([first, second]) == Some(true) {
                    self.join_without_contacts([first, second], GenericJoint::new(JointAxesMask::empty()));
                }
            }
        }
    }

    fn overlap_each_other(&self, objects: [GameObject; 2]) -> Option<bool> {
        let [a, b] = objects.map(|object| self.rapier.colliders.get(self.collider_on(object)?));
        Some(intersection_test(a?.position(), a?.shape(), b?.position(), b?.shape()).ok()?.intersecting)
    }

    fn join_without_contacts(&mut self, objects: [GameObject; 2], mut joint: GenericJoint) {
        if let [Some(a), Some(b)] = objects.map(|object| self.body_on(object))
            && self.rapier.impulse_joints.joints_between(a, b).next().is_none()
        {
            self.rapier.insert_impulse_joint(a, b, *joint.set_contacts_enabled(false));
            self.is_dirty = true;
        }
    }
}
