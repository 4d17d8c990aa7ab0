//! Rapier's joints, from the components.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Quat, Vec3};
use orogen_core::{Component, GameObject, World};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, Pose, RigidBodyBuilder, RigidBodyHandle, SpringJoint,
};

use super::{Simulation, rounded_pose};
use crate::fail;
use crate::frame::Frame;
use crate::prelude::*;

/// The gain of a motor, which is high enough that only its torque limits it.
pub(super) const MOTOR_GAIN: f32 = 1e4;

struct Link {
    settings: Joint,
    handle: ImpulseJointHandle,
    /// The other body, then its own.
    bodies: [RigidBodyHandle; 2],
    /// The world position of the other body's anchor when the joint was made. A joint to the world stays there.
    anchor: DVec3,
}

#[derive(Default)]
pub(super) struct Joints {
    /// Every object that has a joint component, with rapier's joint if it is currently active.
    links: BTreeMap<GameObject, Option<Link>>,
    stale: BTreeSet<GameObject>,
    /// Whether an object that any joint may be attached to has been added or removed.
    pub all_stale: bool,
    /// The fixed body that represents the world.
    ground: Option<RigidBodyHandle>,
}

impl Joints {
    pub fn add(&mut self, object: GameObject) {
        self.links.entry(object).or_default();
        self.stale.insert(object);
    }

    /// Marks the object's joint for a refresh, if it had one.
    pub fn note(&mut self, object: GameObject) {
        self.stale.extend(self.links.contains_key(&object).then_some(object));
    }
}

impl Simulation {
    /// Rebuilds the stale joints. This waits for the step, so that `start` and `fixed_update` can place the bodies
    /// first.
    pub(super) fn refresh_joints(&mut self, world: &mut World) {
        if std::mem::take(&mut self.joints.all_stale) {
            self.joints.stale.extend(self.joints.links.keys());
        }
        while let Some(object) = self.joints.stale.pop_first() {
            let old = self.joints.links.remove(&object).flatten();
            let old = old.filter(|link| self.rapier.impulse_joints.contains(link.handle));
            measure_spring(world, object);
            let wanted = self.wanted_joint(world, object);
            let wanted = wanted.map(|(settings, other, own)| (settings, [other.unwrap_or_else(|| self.ground()), own]));
            let link = match (old, wanted) {
                (Some(link), Some(wanted)) if (link.settings, link.bodies) == wanted => Some(link),
                (old, wanted) => self.replace_joint(world, object, old, wanted),
            };
            if world.get::<Joint>(object).is_some() {
                self.joints.links.insert(object, link);
            }
        }
    }

    /// Reports what is wrong with the joints that wait for the next step.
    pub fn check_joints(&self, world: &mut World) {
        self.joints.stale.iter().for_each(|&object| _ = self.wanted_joint(world, object));
    }

    /// Returns an object's joint if it should be active, with the other body, if any, and the object's own body.
    fn wanted_joint(
        &self,
        world: &mut World,
        object: GameObject,
    ) -> Option<(Joint, Option<RigidBodyHandle>, RigidBodyHandle)> {
        let settings = *world.get::<Joint>(object)?;
        if settings.to != GameObject::NONE && !world.exists(settings.to) {
            // Left in place, it would be saved as a joint to the world.
            world.object_mut(object)?.remove::<Joint>();
            return None;
        }
        if [object, settings.to].into_iter().filter_map(|end| world.object(end)).any(|end| !end.is_active()) {
            return None;
        }
        let [other, own] = [settings.to, object].map(|end| self.body_above(world, end));
        let rules = [
            (own.is_some(), "it needs a `rigid_body` on its object or above it"),
            (own != other, "`to` is part of the same body"),
        ];
        settings.check().and(crate::require(rules)).map_err(|message| fail(world, object, "joint", &message)).ok()?;
        Some((settings, other, own?))
    }

    fn ground(&mut self) -> RigidBodyHandle {
        *self.joints.ground.get_or_insert_with(|| self.rapier.insert_body(RigidBodyBuilder::fixed()))
    }

    fn replace_joint(
        &mut self,
        world: &World,
        object: GameObject,
        old: Option<Link>,
        wanted: Option<(Joint, [RigidBodyHandle; 2])>,
    ) -> Option<Link> {
        self.is_dirty |= old.is_some() || wanted.is_some();
        let old = old.and_then(|link| Some((self.rapier.remove_impulse_joint(link.handle)?, link)));
        let (settings, bodies) = wanted?;
        let geometry =
            |joint: &Joint| (joint.kind, joint.anchor, joint.axis, joint.angle, joint.offset, joint.to_anchor);
        // Keep the frames if the geometry is unchanged. Otherwise editing a motor would make a stretch under load
        // permanent.
        let kept = old.filter(|(_, link)| (geometry(&link.settings), link.bodies) == (geometry(&settings), bodies));
        let (frames, anchor) = match kept {
            Some((theirs, link)) => ([theirs.local_frame1, theirs.local_frame2], link.anchor),
            None => {
                let frame = Frame::of(world, object);
                let anchor = frame.matrix.transform_point3(settings.anchor.as_dvec3());
                let own = frame.rotation * Quat::from_rotation_arc(Vec3::X, settings.axis.normalize());
                let other = own * Quat::from_rotation_x(-settings.angle.to_radians());
                let held = match settings.kind {
                    JointKind::Spring => far_end(world, &settings).unwrap_or(anchor),
                    JointKind::Slider => anchor - (own * Vec3::X * settings.offset).as_dvec3(),
                    _ => anchor,
                };
                let frames = [(bodies[0], held, other), (bodies[1], anchor, own)].map(|(body, anchor, turn)| {
                    let from = self.origin + self.bodies.get(body).map_or(DVec3::ZERO, |body| body.position);
                    Pose::from_rotation(self.rapier.bodies[body].next_position().rotation)
                        .inv_mul(&rounded_pose(anchor - from, turn))
                });
                (frames, held)
            }
        };
        let mut joint = GenericJoint::new(match settings.kind {
            JointKind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
            JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
            JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
            JointKind::Slider => JointAxesMask::LOCKED_PRISMATIC_AXES,
            JointKind::Spring => JointAxesMask::empty(),
        });
        if settings.kind == JointKind::Spring {
            joint = SpringJoint::new(settings.length.unwrap_or(0.0), settings.stiffness, settings.damping).data;
        }
        joint.set_local_frame1(frames[0]).set_local_frame2(frames[1]).set_contacts_enabled(settings.collide);
        let (axes, unit): (&[_], _) = match settings.kind {
            JointKind::Slider => (&[JointAxis::LinX], 1.0),
            JointKind::Ball => (&[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ], 1f32.to_radians()),
            _ => (&[JointAxis::AngX], 1f32.to_radians()),
        };
        for &axis in axes {
            if let Some(limits) = settings.limits {
                joint.set_limits(axis, limits.map(|limit| limit * unit));
            }
            if let Some(speed) = settings.motor_speed {
                joint
                    .set_motor_velocity(axis, speed * unit, MOTOR_GAIN)
                    .set_motor_max_force(axis, settings.motor_torque);
            }
        }
        for body in bodies {
            if self.rapier.bodies[body].is_dynamic() {
                self.end_lag(body);
                self.wake(body);
            }
        }
        Some(Link { settings, bodies, anchor, handle: self.rapier.insert_impulse_joint(bodies[0], bodies[1], joint) })
    }

    /// Keeps the joints to the world where they are, after the origin has moved.
    pub(super) fn shift_world_anchors(&mut self) {
        for link in self.joints.links.values().flatten().filter(|link| Some(link.bodies[0]) == self.joints.ground) {
            if let Some(joint) = self.rapier.impulse_joints.get_mut(link.handle, false) {
                joint.data.local_frame1.translation = (link.anchor - self.origin).as_vec3();
            }
        }
    }

    /// Writes hinge angles and slider offsets back, and breaks the joints whose load exceeded `break_force`.
    pub(super) fn read_joints(&mut self, world: &mut World) {
        let parameters = &self.rapier.integration_parameters;
        let substep = parameters.dt / parameters.num_solver_iterations as f32;
        for (&object, link) in &mut self.joints.links {
            let Some(link) =
                link.as_mut().filter(|link| link.settings.kind.has_axis() || link.settings.break_force.is_some())
            else {
                continue;
            };
            let [other, own] = link.bodies.map(|body| &self.rapier.bodies[body]);
            let is_awake = [other, own].iter().any(|body| !body.is_fixed() && !body.is_sleeping());
            let Some(theirs) = self.rapier.impulse_joints.get(link.handle).filter(|_| is_awake) else { continue };
            if link
                .settings
                .break_force
                .is_some_and(|most| Vec3::from_slice(&theirs.impulses).length() > most * substep)
            {
                world.object_mut(object).and_then(|mut me| me.remove::<Joint>());
                self.joints.stale.insert(object);
            } else if let Some(component) = world.get_mut::<Joint>(object).filter(|joint| joint.kind.has_axis()) {
                let [other, own] =
                    [other.position() * theirs.data.local_frame1, own.position() * theirs.data.local_frame2];
                let turned = other.rotation.inverse() * own.rotation * Vec3::Y;
                match link.settings.kind {
                    JointKind::Slider => link.settings.offset = other.inverse_transform_point(own.translation).x,
                    _ => link.settings.angle = turned.z.atan2(turned.y).to_degrees().clamp(-180.0, 180.0),
                }
                (component.angle, component.offset) = (link.settings.angle, link.settings.offset);
            }
        }
    }
}

/// Where a spring's other end is in the world, if that is known.
fn far_end(world: &World, joint: &Joint) -> Option<DVec3> {
    let point = joint.to_anchor.or(world.exists(joint.to).then_some(Vec3::ZERO))?;
    Some(Frame::of(world, joint.to).matrix.transform_point3(point.as_dvec3()))
}

/// Stores the defaults that a spring takes from its initial pose, so that saving it while stretched doesn't change
/// them.
fn measure_spring(world: &mut World, object: GameObject) {
    let is_new =
        |joint: &&Joint| joint.kind == JointKind::Spring && (joint.length.is_none() || far_end(world, joint).is_none());
    let Some(&(mut joint)) = world.get::<Joint>(object).filter(is_new) else { return };
    let anchor = Frame::of(world, object).matrix.transform_point3(joint.anchor.as_dvec3());
    joint.to_anchor = joint.to_anchor.or((joint.to == GameObject::NONE).then(|| anchor.as_vec3()));
    joint.length = joint.length.or(far_end(world, &joint).map(|end| end.distance(anchor) as f32));
    world.get_mut(object).into_iter().for_each(|component| *component = joint);
}
