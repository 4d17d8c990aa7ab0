//! Retargeting: converts one humanoid's clip for another humanoid.

use std::sync::Arc;

use glam::{Quat, Vec3};
use orogen_core::Transform;
use orogen_scene::{Channel, Clip, Interpolation, Model, Property};

use super::{Humanoid, at_rest, parents_of};
use crate::clip::place;
use crate::posing::PoseEditor;

const KEYS_PER_SECOND: f32 = 60.0;
const MOST_KEYS: f32 = 36_000.0;

/// Bakes a clip for the nodes of `to`, in which its bones point as those of `from` do in `clip`.
pub(crate) fn retarget(clip: &Clip, from: (&Model, &Humanoid), to: (&Model, &Humanoid)) -> Clip {
    let parents = [from.0, to.0].map(parents_of);
    let (mut source, mut target) = (at_rest(from.0, &parents[0]), at_rest(to.0, &parents[1]));
    let (from, to) = (from.1, to.1);
    let pairs = pairs(from, to, &parents);
    let (start, end) = (clip.loop_start(), clip.duration());
    let spans = ((end - start) * KEYS_PER_SECOND).round().clamp(1.0, MOST_KEYS);
    let times: Arc<[f32]> =
        (0..spans as u32).map(|key| start + (end - start) * key as f32 / spans).chain([end]).collect();
    let (mut turns, mut hips) = (vec![Vec::new(); pairs.len()], Vec::new());
    let rest: Vec<Transform> = target.transforms.clone();
    for &time in &*times {
        clip.channels.iter().for_each(|channel| place(channel, time, &mut source.transforms[channel.node]));
        target.transforms.clone_from(&rest);
        imitate((&source, from), (&mut target, to), &pairs);
        for (turns, (node, _)) in turns.iter_mut().zip(&pairs) {
            turns.extend(target.transforms[*node].rotation.to_array());
        }
        hips.extend(target.transforms[to.hips].position.to_array());
    }
    let channel = |node, property, values: Vec<f32>| {
        let (times, values) = (times.clone(), values.into());
        Channel { node, property, interpolation: Interpolation::Linear, times, values }
    };
    let turns = pairs.iter().zip(turns).map(|((node, _), values)| channel(*node, Property::Rotation, values));
    Clip { name: clip.name.clone(), channels: turns.chain([channel(to.hips, Property::Position, hips)]).collect() }
}

/// Each node of `to` that is to be turned, parents first, with the node of `from` that it follows.
fn pairs(from: &Humanoid, to: &Humanoid, parents: &[Vec<Option<u32>>; 2]) -> Vec<(usize, usize)> {
    let mut pairs = vec![(to.hips, from.hips), (to.head, from.head)];
    for (own, other) in [(&to.spine, &from.spine), (&to.neck, &from.neck)] {
        // Chains of different lengths are stretched so that their last bones match.
        let nearest = |index: usize| other.get(((index + 1) * other.len()).div_ceil(own.len()).checked_sub(1)?);
        pairs.extend(own.iter().enumerate().filter_map(|(index, node)| Some((*node, *nearest(index)?))));
    }
    for (own, other) in to.arms.iter().chain(&to.legs).zip(from.arms.iter().chain(&from.legs)) {
        pairs.extend(own.iter().copied().zip(other.iter().copied()));
    }
    for side in 0..2 {
        let collarbone = |it: &Humanoid, parents: &[Option<u32>]| {
            parents[it.arms[side][0]].map(|parent| parent as usize).filter(|parent| *parent != it.chest())
        };
        pairs.extend(collarbone(to, &parents[1]).zip(collarbone(from, &parents[0])));
    }
    pairs.sort_unstable();
    pairs
}

fn imitate(
    (source, from): (&PoseEditor, &Humanoid),
    (target, to): (&mut PoseEditor, &Humanoid),
    pairs: &[(usize, usize)],
) {
    let turn: Quat = to.facing * from.facing.inverse();
    for &(own, other) in pairs {
        to.set_frame(target, own, turn * from.frame(source, other));
    }

    // Distances are scaled by leg length, and heights are measured from the ankles, so a planted foot stays planted.
    let scale = to.leg_length() / from.leg_length();
    let pelvis = |pose: &PoseEditor, it: &Humanoid| pose.position(it.legs[0][0]).midpoint(pose.position(it.legs[1][0]));
    let pelvis_at_rest = |it: &Humanoid| it.rest[it.legs[0][0]].midpoint(it.rest[it.legs[1][0]]);
    let ankles = [from, to].map(|it| it.rest[it.legs[0][2]].y);
    // Heights also have a lower limit, or a character who lies down could end up below the floor.
    let height = |y: f32, least: f32| (ankles[1] + (y - ankles[0]) * scale).max(least + y.min(0.0) * scale);
    let back = to.flesh[0].max.z.max(to.flesh[1].max.z).min(0.5 * pelvis_at_rest(to).y);
    let theirs = pelvis(source, from);
    let wanted = (pelvis_at_rest(to) + turn * (theirs - pelvis_at_rest(from)) * scale).with_y(height(theirs.y, back));
    target.set_position(to.hips, target.position(to.hips) + wanted - pelvis(target, to));

    for (own, other) in to.legs.into_iter().zip(from.legs) {
        let [hip, ankle] = [other[0], other[2]].map(|node| source.position(node));
        let goal: Vec3 = target.position(own[0]) + turn * (ankle - hip) * scale;
        let foot = target.rotation(own[2]);
        target.reach(own, goal.with_y(height(ankle.y, 0.8 * ankles[1])), None, to.bend(target, own[0]));
        target.set_rotation(own[2], foot);
    }
}
