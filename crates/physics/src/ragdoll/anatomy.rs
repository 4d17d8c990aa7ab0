//! The weight, shape and range of motion of each limb.

use glam::{Quat, Vec3};
use orogen_animation::Segment;
use orogen_core::{GameObject, euler_degrees};
use orogen_scene::Aabb;

use crate::prelude::Collider;
use crate::sim::Socket;

pub(super) const TRUNK: usize = 1;
pub(super) const SHINS: [usize; 2] = [8, 11];

pub(super) struct Part {
    pub name: &'static str,
    /// The limb's fraction of the total mass.
    pub share: f32,
    is_round: bool,
    /// The centre of the joint's range, in degrees. About X, a limb swings forward and the trunk leans back.
    middle: [f32; 3],
    /// How far the joint may rotate from `middle` about each axis, in either direction.
    range: [f32; 3],
}

const fn part(name: &'static str, share: f32, is_round: bool, middle: [f32; 3], range: [f32; 3]) -> Part {
    Part { name, share, is_round, middle, range }
}

/// In the order of [`Segment`].
pub(super) const ANATOMY: [Part; Segment::COUNT] = [
    part("hips", 0.18, false, [0.0; 3], [0.0; 3]),
    part("trunk", 0.3, false, [-12.0, 0.0, 0.0], [32.0, 30.0, 22.0]),
    part("head", 0.08, true, [-5.0, 0.0, 0.0], [40.0, 55.0, 28.0]),
    part("left upper arm", 0.03, true, [30.0, 0.0, -45.0], [85.0, 65.0, 65.0]),
    part("left lower arm", 0.025, true, [68.0, 0.0, 0.0], [70.0, 0.0, 0.0]),
    part("right upper arm", 0.03, true, [30.0, 0.0, 45.0], [85.0, 65.0, 65.0]),
    part("right lower arm", 0.025, true, [68.0, 0.0, 0.0], [70.0, 0.0, 0.0]),
    part("left thigh", 0.1, true, [35.0, 0.0, -12.0], [62.0, 32.0, 30.0]),
    part("left shin", 0.045, true, [-68.0, 0.0, 0.0], [68.0, 0.0, 0.0]),
    part("left foot", 0.02, false, [-10.0, 0.0, 0.0], [35.0, 12.0, 15.0]),
    part("right thigh", 0.1, true, [35.0, 0.0, 12.0], [62.0, 32.0, 30.0]),
    part("right shin", 0.045, true, [-68.0, 0.0, 0.0], [68.0, 0.0, 0.0]),
    part("right foot", 0.02, false, [-10.0, 0.0, 0.0], [35.0, 12.0, 15.0]),
];

impl Part {
    /// Returns a collider that fills `bounds`, the box around the limb's skin.
    pub fn collider(&self, bounds: Aabb, scale: f32) -> Collider {
        let size = Vec3::from(bounds.half_size()) * 2.0 * scale;
        let round = || Collider::capsule((0.225 * (size.x + size.z)).min(0.5 * size.y), size.y);
        let shape = if self.is_round { round() } else { Collider::cuboid(size * Vec3::new(0.9, 1.0, 0.9)) };
        Collider { center: Vec3::from(bounds.center()) * scale, friction: 0.8, ..shape }
    }

    /// Clamps the rotation of a knee or an elbow to its range, and returns any other unchanged. CCD rewinds a body
    /// without regard to its joints, which can bend one the wrong way for a step.
    pub fn limited(&self, parent: Quat, turn: Quat) -> Quat {
        let ([middle, ..], [range, 0.0, 0.0]) = (self.middle, self.range) else { return turn };
        let way = Quat::from_rotation_x(-middle.to_radians()) * parent.inverse() * turn * Vec3::NEG_Y;
        let bend = middle + (-way.z).atan2(-way.y).to_degrees().clamp(-range, range);
        parent * Quat::from_rotation_x(bend.to_radians())
    }

    /// Returns the joint to the limb's parent. `moment` is the limb's mass times its length.
    pub fn socket(&self, bodies: [GameObject; 2], anchor: Vec3, moment: f32) -> Socket {
        /// About a tenth of the torque that would hold the limb out, which lets the limb come to rest.
        const FRICTION: f32 = 0.5;

        let (frame, range) = ((anchor, euler_degrees(self.middle)), self.range.map(f32::to_radians));
        Socket { bodies, frame, range, friction: FRICTION * moment }
    }
}

/// Returns slightly more than the height of the hips when standing.
pub(super) fn hip_height(segments: &[Segment; Segment::COUNT]) -> f32 {
    segments[7..10].iter().map(|leg| 2.0 * leg.bounds.half_size().y).sum()
}
