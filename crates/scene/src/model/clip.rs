//! Animation clips, and sampling them.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{ModelNode, Pose};
use crate::require;

/// An animation of a model's nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// The name by which the clip is played.
    pub name: String,
    /// The properties that the clip animates.
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The seconds from 0 to its last key.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    /// The time of its first key, where a loop starts over. Channels with a single key hold one value
    /// throughout, so they do not count.
    pub fn loop_start(&self) -> f32 {
        let moving = self.channels.iter().filter(|channel| channel.times.len() > 1);
        moving.map(|channel| channel.times[0]).reduce(f32::min).unwrap_or(0.0).max(0.0)
    }

    /// Samples the clip at `time` into a pose of its model. Properties that the clip does not animate are left alone.
    /// Outside its keys, a channel holds its first or last value.
    pub fn sample(&self, time: f32, pose: &mut Pose) {
        for channel in &self.channels {
            let transform = &mut pose.transforms[channel.node];
            match channel.property {
                Property::Position => transform.position = channel.vector(time),
                Property::Rotation => transform.rotation = channel.rotation(time),
                Property::Scale => transform.scale = channel.vector(time),
                Property::Weights => channel.mix(time, &mut pose.weights[channel.node]),
                Property::Weight(target) => channel.mix(time, &mut pose.weights[channel.node][target..=target]),
            }
        }
    }
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// An index into [`Model::nodes`](super::Model::nodes).
    pub node: usize,
    /// The animated property of the node.
    pub property: Property,
    /// What happens between the keys.
    pub interpolation: Interpolation,
    /// The seconds of each key, in rising order; at least one.
    pub times: Arc<[f32]>,
    /// The numbers of each key in turn. A cubic key has three values: the tangent before it, its
    /// own, and the tangent after it.
    pub values: Arc<[f32]>,
}

/// What a [`Channel`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Three numbers.
    Position,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// Three numbers.
    Scale,
    /// A number for each morph target.
    Weights,
    /// The weight of the morph target with this index.
    Weight(usize),
}

/// How a [`Channel`] goes from key to key, as in appendix C of the glTF specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// Linear interpolation. A rotation takes the shortest path.
    Linear,
    /// Along a Hermite spline, whose tangents are per second.
    Cubic,
}

impl Channel {
    /// Returns the keys on either side of `time`, and the fraction of the way between them.
    fn span(&self, time: f32) -> (usize, usize, f32) {
        let passed = self.times.partition_point(|key| *key <= time);
        let (before, after) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let [start, end] = [self.times[before], self.times[after]];
        (before, after, if before == after { 0.0 } else { (time - start) / (end - start) })
    }

    /// Samples the channel at `time`. `result` must be as long as one value of the channel's property.
    pub fn mix(&self, time: f32, result: &mut [f32]) {
        let ((before, after, t), width) = (self.span(time), result.len());
        for (part, result) in result.iter_mut().enumerate() {
            let value = |index: usize| self.values[index * width + part];
            *result = match self.interpolation {
                Interpolation::Step => value(before),
                Interpolation::Linear => value(before) * (1.0 - t) + value(after) * t,
                Interpolation::Cubic => {
                    let (seconds, s) = (self.times[after] - self.times[before], 1.0 - t);
                    s * s * ((1.0 + 2.0 * t) * value(3 * before + 1) + t * seconds * value(3 * before + 2))
                        + t * t * ((1.0 + 2.0 * s) * value(3 * after + 1) - s * seconds * value(3 * after))
                }
            };
        }
    }

    /// Samples a position or scale channel at `time`.
    pub fn vector(&self, time: f32) -> Vec3 {
        let mut vector = Vec3::ZERO;
        self.mix(time, vector.as_mut());
        vector
    }

    /// Samples a rotation channel at `time`. The result is normalised.
    pub fn rotation(&self, time: f32) -> Quat {
        let unit = |parts: &[f32]| Quat::from_vec4(glam::Vec4::from_slice(parts).normalize_or(glam::Vec4::W));
        if self.interpolation == Interpolation::Linear {
            let (before, after, t) = self.span(time);
            return unit(&self.values[4 * before..]).slerp(unit(&self.values[4 * after..]), t).normalize();
        }
        let mut parts = [0.0; 4];
        self.mix(time, &mut parts);
        unit(&parts)
    }

    pub(super) fn check(&self, nodes: &[ModelNode]) -> Result<(), String> {
        let targets = nodes.get(self.node).ok_or("a channel's node does not exist")?.weights.len();
        let width = match self.property {
            Property::Position | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => targets,
            Property::Weight(target) => require(target < targets, "a morph target does not exist").map(|()| 1)?,
        };
        let (keys, found) = (self.times.len(), self.values.len());
        let needed = keys * width * if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        if keys == 0 || found != needed {
            return Err(format!("a channel has {keys} keys and {found} numbers for them, and needs {needed}"));
        }
        require(self.times.iter().chain(&*self.values).all(|number| number.is_finite()), "a key is not finite")?;
        require(self.times.is_sorted(), "the times of its keys must rise")
    }
}
