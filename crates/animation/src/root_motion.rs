//! Root motion: splits a root node's animation into the travel of the whole model and a residual.
//!
//! The node's transform at time *t* is *G(t)* times the residual. *G* is a translation and a rotation about +Y in the
//! model's space, and *G(0)* is the identity. From time *a* to time *b* the object moves by *G(a)⁻¹ · G(b)*.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};
use orogen_core::Transform;
use orogen_scene::Channel;

use crate::bounds::most_stretch;
use crate::clip::{BoundClip, place};
use crate::fault::{Checked, require};
use crate::machine::RootMotion;
use crate::skeleton::Skeleton;

/// A rotation about +Y, followed by a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub shift: Vec3,
    /// The rotation, in radians.
    pub turn: f32,
}

impl Travel {
    fn turned(self, vector: Vec3) -> Vec3 {
        if self.turn == 0.0 { vector } else { vector.rotate_y(self.turn) }
    }

    /// Composes this travel with `next`, which starts where this one ends.
    fn then(self, next: Self) -> Self {
        let turn = self.turn + next.turn;
        let turn = if turn.abs() > PI { (turn + PI).rem_euclid(TAU) - PI } else { turn };
        Self { shift: self.shift + self.turned(next.shift), turn }
    }

    fn inverse(self) -> Self {
        let back = Self { shift: Vec3::ZERO, turn: -self.turn };
        Self { shift: back.turned(-self.shift), ..back }
    }

    fn repeated(self, times: i64) -> Self {
        let (mut all, mut step) = (Self::default(), if times < 0 { self.inverse() } else { self });
        let mut left = times.unsigned_abs();
        while left > 0 {
            all = if left & 1 == 1 { all.then(step) } else { all };
            (step, left) = (step.then(step), left >> 1);
        }
        all
    }
}

/// The root node's path through one clip.
pub(crate) struct RootPath {
    pub node: usize,
    channels: Vec<Channel>,
    duration: f32,
    /// The node's transform at time 0.
    first: Transform,
    /// The matrix from the parent's space to the model's, in the rest pose.
    to_model: Affine3A,
    to_parent: Affine3A,
    /// The model's +Y axis in the parent's space, if rotation is extracted.
    up: Option<Vec3>,
    /// 1 for each axis whose translation is extracted, and 0 for the others.
    taken: Vec3,
}

impl RootPath {
    pub fn new(settings: &RootMotion, skeleton: &Skeleton, clip: &BoundClip) -> Checked<Self> {
        let node = skeleton.node(&settings.node)?;
        let parent = skeleton.model.nodes[node].parent;
        let to_model = parent.map_or(Affine3A::IDENTITY, |parent| skeleton.rest.matrix(skeleton, parent));
        let to_parent = to_model.inverse();
        require(to_parent.is_finite(), "a node above it has a scale of 0")?;
        let (channels, mut first) = (clip.channels_of(node), skeleton.rest.transforms[node]);
        channels.iter().for_each(|channel| place(channel, 0.0, &mut first));
        let up = to_parent.transform_vector3(Vec3::Y).normalize_or(Vec3::Y) * to_model.matrix3.determinant().signum();
        let (up, taken) = (settings.turn.then_some(up), vec3(1.0, f32::from(settings.vertical), 1.0));
        Ok(Self { node, channels, duration: clip.duration, first, to_model, to_parent, up, taken })
    }

    fn travel_to(&self, now: &Transform) -> Travel {
        let turn = self.up.map_or(0.0, |up| {
            let change = now.rotation * self.first.rotation.conjugate();
            2.0 * (change.xyz().dot(up) * change.w.signum()).atan2(change.w.abs())
        });
        let [first, now] = [&self.first, now].map(|pose| self.to_model.transform_point3(pose.position) * self.taken);
        Travel { shift: now - Travel { shift: Vec3::ZERO, turn }.turned(first), turn }
    }

    /// Takes the travel out of the node's pose at some time of the clip.
    pub fn remove(&self, pose: &mut Transform) {
        if self.channels.is_empty() {
            return;
        }
        let back = self.travel_to(pose).inverse();
        let position = back.shift + back.turned(self.to_model.transform_point3(pose.position));
        pose.position = self.to_parent.transform_point3(position);
        if let Some(up) = self.up {
            pose.rotation = Quat::from_axis_angle(up, back.turn) * pose.rotation;
        }
    }

    /// An upper bound on the factor by which [`remove`](Self::remove) lengthens the node's longest position.
    pub fn growth(&self) -> f32 {
        1.0 + 2.0 * most_stretch(self.to_model.matrix3) * most_stretch(self.to_parent.matrix3)
    }

    fn at(&self, phase: f64) -> Travel {
        let mut pose = self.first;
        self.channels.iter().for_each(|channel| place(channel, phase as f32 * self.duration, &mut pose));
        self.travel_to(&pose)
    }

    /// Returns the travel between two fractions of the clip's length, with `laps` wraps around its end in between.
    pub fn between(&self, from: f64, laps: i64, to: f64) -> Travel {
        let whole = if laps == 0 { Travel::default() } else { self.at(1.0).repeated(laps) };
        self.at(from).inverse().then(whole).then(self.at(to))
    }
}
