//! A clip bound to one skeleton, and laid out for fast sampling.
//!
//! Nearly every channel of a character is a rotation with linear keys, and most have the same key times. Those channels
//! are grouped, so that one binary search serves a group, and the slerp from each key to the next is precomputed. The
//! other channels are sampled as the model stores them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DVec4, Quat, Vec2, Vec3, Vec4, vec2};
use orogen_core::Transform;
use orogen_scene::{Channel, Clip, Interpolation, Model, PoseFields, Property};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::PoseLimits;
use crate::pose::FlatPose;

pub(crate) struct BoundClip {
    pub duration: f32,
    /// The share of `duration` that comes before the first key. A loop skips it.
    lead_in: f64,
    /// The channels, whose nodes are the skeleton's. A weight channel comes with its range in a pose's weights.
    channels: Vec<(Channel, Range<usize>)>,
    /// Built when the clip is first played, as a model may have hundreds of clips.
    layout: OnceLock<Layout>,
    /// The result of [`limit_of`] for each channel.
    limits: OnceLock<Vec<f32>>,
}

/// The part of a clip from some share of its duration to its end. A track's phase runs over it from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: f64,
}

impl Span {
    /// Its length as a share of the clip's duration.
    pub fn length(self) -> f64 {
        1.0 - self.start
    }

    /// Converts a phase to a share of the clip's duration.
    pub fn share_at(self, phase: f64) -> f64 {
        self.start + phase * self.length()
    }

    /// Converts a share of the clip's duration to a phase. Anything before the span is at its start.
    pub fn phase_at(self, share: f64) -> f64 {
        ((share - self.start) / self.length()).max(0.0)
    }
}

#[derive(Default)]
struct Layout {
    groups: Vec<Group>,
    /// The indices in `channels` of the channels that are in no group.
    others: Vec<usize>,
}

struct Group {
    times: Arc<[f32]>,
    nodes: Vec<usize>,
    /// The arcs by key, and within a key by node.
    turns: Vec<SlerpArc>,
}

/// A precomputed slerp from one key to the next: `from` · cos + `across` · sin.
struct SlerpArc {
    from: Vec4,
    across: Vec4,
    /// The arc's angle, from 0 to π / 2.
    angle: f32,
}

impl SlerpArc {
    fn new(channel: &Channel, key: usize) -> Self {
        let unit = |key: usize| Vec4::from_slice(&channel.values[4 * key..]).as_dvec4().normalize_or(DVec4::W);
        let (from, to) = (unit(key), unit((key + 1).min(channel.times.len() - 1)));
        let to = if from.dot(to) < 0.0 { -to } else { to };
        let across = to - from * from.dot(to);
        let angle = across.length().atan2(from.dot(to)) as f32;
        Self { from: from.as_vec4(), across: across.normalize_or_zero().as_vec4(), angle }
    }

    #[inline]
    fn at(&self, share: f32) -> Quat {
        // The Taylor series of the cosine and the sine. These terms are exact in `f32` up to π / 2.
        const TERMS: [Vec2; 6] = [
            vec2(-1.0 / 3_628_800.0, -1.0 / 39_916_800.0),
            vec2(1.0 / 40_320.0, 1.0 / 362_880.0),
            vec2(-1.0 / 720.0, -1.0 / 5040.0),
            vec2(1.0 / 24.0, 1.0 / 120.0),
            vec2(-1.0 / 2.0, -1.0 / 6.0),
            Vec2::ONE,
        ];
        let angle = self.angle * share;
        let sums = TERMS.iter().fold(vec2(1.0 / 479_001_600.0, 0.0), |sums, term| sums * (angle * angle) + *term);
        Quat::from_vec4(self.from * sums.x + self.across * (sums.y * angle))
    }
}

impl BoundClip {
    /// Binds `clip`, which belongs to `source`, to a skeleton. `node_for` maps each channel to a node of the skeleton,
    /// and `weights` has each node's range of morph weights. A channel is dropped if it has no node, or if it animates
    /// morph targets that its node lacks.
    pub fn new(
        clip: &Clip,
        source: &Model,
        weights: &[Range<usize>],
        node_for: impl Fn(&Channel) -> Option<usize>,
    ) -> Self {
        // If two channels animate the same property, the later one wins.
        let mut seen = FxHashSet::default();
        let bound = clip.channels.iter().rev().filter_map(|channel| {
            let node = node_for(channel)?;
            let (kind, places) = match channel.property {
                Property::Position => (0, 0..0),
                Property::Rotation => (1, 0..0),
                Property::Scale => (2, 0..0),
                Property::Weights => (3, 0..source.nodes[channel.node].weights.len()),
                Property::Weight(target) => (4 + target, target..target + 1),
            };
            let first = weights[node].start;
            (places.end <= weights[node].len() && seen.insert((node, kind)))
                .then(|| (Channel { node, ..channel.clone() }, first + places.start..first + places.end))
        });
        let mut channels: Vec<_> = bound.collect();
        channels.reverse();
        let (start, duration) = (clip.loop_start(), clip.duration());
        let lead_in = if start < duration { f64::from(start) / f64::from(duration) } else { 0.0 };
        Self { duration, lead_in, channels, layout: OnceLock::new(), limits: OnceLock::new() }
    }

    /// The part of the clip that plays. Blender puts the first key at frame 1, and a loop that went
    /// back to time 0 would stand still for that frame on every turn.
    pub fn span(&self, looping: bool) -> Span {
        Span { start: if looping { self.lead_in } else { 0.0 } }
    }

    pub fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    /// Marks the fields of each node that the clip animates.
    pub fn mark(&self, driven: &mut [PoseFields]) {
        for (channel, _) in &self.channels {
            match channel.property {
                Property::Position => driven[channel.node].position = true,
                Property::Rotation => driven[channel.node].rotation = true,
                Property::Scale => driven[channel.node].scale = true,
                Property::Weights | Property::Weight(_) => {}
            }
        }
    }

    /// Raises the limits until they hold at every time of the clip.
    pub fn widen(&self, limits: &mut PoseLimits) {
        let channels = self.channels.iter().map(|(channel, _)| channel);
        for (channel, own) in channels.clone().zip(self.limits.get_or_init(|| channels.map(limit_of).collect())) {
            let limit = match channel.property {
                Property::Position => &mut limits.offsets[channel.node],
                Property::Scale => &mut limits.scales[channel.node],
                Property::Weights | Property::Weight(_) => &mut limits.weight,
                Property::Rotation => continue,
            };
            *limit = limit.max(*own);
        }
    }

    pub fn channels_of(&self, node: usize) -> Vec<Channel> {
        self.channels.iter().map(|(channel, _)| channel).filter(|channel| channel.node == node).cloned().collect()
    }

    fn lay_out(&self) -> Layout {
        let (mut layout, mut by_times) = (Layout::default(), FxHashMap::default());
        let mut members: Vec<Vec<&Channel>> = Vec::new();
        for (index, (channel, _)) in self.channels.iter().enumerate() {
            if (channel.property, channel.interpolation) != (Property::Rotation, Interpolation::Linear) {
                layout.others.push(index);
                continue;
            }
            let times: Vec<_> = channel.times.iter().map(|time| time.to_bits()).collect();
            let group = *by_times.entry(times).or_insert(members.len());
            members.resize_with(members.len().max(group + 1), Vec::new);
            members[group].push(channel);
        }
        layout.groups.extend(members.iter().map(|members| {
            let times = members[0].times.clone();
            let turns = (0..times.len()).flat_map(|key| members.iter().map(move |channel| SlerpArc::new(channel, key)));
            Group { turns: turns.collect(), nodes: members.iter().map(|channel| channel.node).collect(), times }
        }));
        layout
    }

    /// Does what [`Clip::sample`] does.
    pub fn sample(&self, time: f32, pose: &mut FlatPose) {
        let layout = self.layout.get_or_init(|| self.lay_out());
        for Group { times, nodes, turns } in &layout.groups {
            let passed = times.partition_point(|key| *key <= time);
            let key = passed.saturating_sub(1);
            let next = times.get(passed).filter(|_| passed > 0);
            let share = next.map_or(0.0, |next| (time - times[key]) / (next - times[key]));
            for (node, turn) in nodes.iter().zip(&turns[key * nodes.len()..]) {
                pose.transforms[*node].rotation = turn.at(share);
            }
        }
        for (channel, places) in layout.others.iter().map(|index| &self.channels[*index]) {
            match channel.property {
                Property::Weights | Property::Weight(_) => channel.mix(time, &mut pose.weights[places.clone()]),
                _ => place(channel, time, &mut pose.transforms[channel.node]),
            }
        }
    }
}

/// An upper bound on the length of a channel's positions, or on the size of its scales or weights.
fn limit_of(channel: &Channel) -> f32 {
    let largest = match channel.property {
        Property::Rotation => return 0.0,
        Property::Position => channel.values.chunks(3).map(|it| Vec3::from_slice(it).length()).fold(0.0, f32::max),
        _ => channel.values.iter().map(|value| value.abs()).fold(0.0, f32::max),
    };
    if channel.interpolation != Interpolation::Cubic {
        return largest;
    }
    // `largest` bounds the tangents too. Together they add at most a quarter of their size per second between two keys.
    largest * (1.0 + channel.times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max) / 4.0)
}

/// Sets the field of a transform that a channel changes, if any.
pub(crate) fn place(channel: &Channel, time: f32, transform: &mut Transform) {
    match channel.property {
        Property::Position => transform.position = channel.vector(time),
        Property::Rotation => transform.rotation = channel.rotation(time),
        Property::Scale => transform.scale = channel.vector(time),
        Property::Weights | Property::Weight(_) => {}
    }
}
