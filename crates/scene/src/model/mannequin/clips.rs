//! The mannequin's clips. Each is a function from normalised time, 0 to 1, to a pose.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{FloatExt, Quat, Vec3, vec3};
use orogen_core::euler_degrees;

use super::bones::{ARMS, BONES, CHEST, HEAD, HIPS, LEGS, NECK, SIDES, SPINE, rest};
use crate::{Channel, Clip, Interpolation, Property};

/// All angles are degrees. About X, a limb swings forward and the trunk leans back.
#[derive(Clone, Copy)]
struct Stance {
    hips: Vec3,
    turns: [Quat; BONES.len()],
}

impl Stance {
    /// Makes a pose with the hips shifted and rotated from rest.
    fn new(shift: [f32; 3], turn: [f32; 3]) -> Self {
        Self { hips: rest(HIPS) + Vec3::from(shift), turns: [Quat::IDENTITY; BONES.len()] }.turn(HIPS, turn)
    }

    fn turn(mut self, bone: usize, degrees: [f32; 3]) -> Self {
        self.turns[bone] = euler_degrees(degrees);
        self
    }

    /// Spreads one turn over the back, and another over the neck and the head.
    fn trunk(self, back: [f32; 3], head: [f32; 3]) -> Self {
        let [back, head] = [back, head].map(|degrees| degrees.map(|it| it / 2.0));
        self.turn(SPINE, back).turn(CHEST, back).turn(NECK, head).turn(HEAD, head)
    }

    fn limb(self, bone: usize, side: usize, [forward, out, bend]: [f32; 3]) -> Self {
        self.turn(bone, [forward, 0.0, out * SIDES[side]]).turn(bone + 1, [bend, 0.0, 0.0])
    }

    fn arm(self, side: usize, forward: f32, out: f32, elbow: f32) -> Self {
        self.limb(ARMS[side], side, [forward, out, elbow])
    }

    fn leg(self, side: usize, forward: f32, out: f32, knee: f32) -> Self {
        self.limb(LEGS[side], side, [forward, out, -knee]).turn(LEGS[side] + 2, [-30.0, 0.0, 0.0])
    }

    /// Bends a leg so that its foot is this far out, up and forward, and rolled on its heel or its toes by `pitch`.
    fn foot(mut self, side: usize, [out, up, forward]: [f32; 3], pitch: f32) -> Self {
        let (leg, roll, hips) = (LEGS[side], Quat::from_rotation_x(pitch.to_radians()), self.turns[HIPS]);
        let pivot = rest(leg + 2).with_y(0.0).with_z(if pitch > 0.0 { 0.075 } else { -0.185 });
        let ankle = vec3(out * SIDES[side], up, -forward) + pivot + roll * (rest(leg + 2) - pivot);
        let reach = hips.inverse() * (ankle - self.hips) - (rest(leg) - rest(HIPS));
        // The thigh and the shin are equally long.
        let half = (reach.length() / rest(leg).distance(rest(leg + 2))).min(1.0).acos();
        let thigh = Quat::from_rotation_arc(Vec3::NEG_Y, reach.normalize()) * Quat::from_rotation_x(half);
        let knee = Quat::from_rotation_x(-2.0 * half);
        self.turns[leg..leg + 3].copy_from_slice(&[thigh, knee, (hips * thigh * knee).inverse() * roll]);
        self
    }

    fn standing(self) -> Self {
        self.foot(0, [0.03, 0.0, 0.05], 0.0).foot(1, [0.03, 0.0, -0.04], 0.0)
    }
}

fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Eases between keyframes. Each key has the normalised time at which its pose is reached.
fn through(share: f32, keys: &[(f32, Stance)]) -> Stance {
    let next = keys.partition_point(|(at, _)| *at <= share).clamp(1, keys.len() - 1);
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let share = ease((share - start) / (end - start));
    let turns = std::array::from_fn(|bone| from.turns[bone].slerp(to.turns[bone], share));
    Stance { hips: from.hips.lerp(to.hips, share), turns }
}

fn idle(share: f32) -> Stance {
    let (breath, sway) = (share * TAU).sin_cos();
    let stance = Stance::new([0.008 * sway, -0.008 + 0.002 * breath, 0.0], [0.0; 3]);
    let stance = stance.trunk([-2.0 + 1.5 * breath, 0.0, sway], [1.0 - breath, 0.0, -sway]);
    stance.arm(0, -2.0, 7.0 + breath, 14.0).arm(1, -2.0, 7.0 + breath, 14.0).standing()
}

/// `effort` is 0 for a walk and 1 for a run. A cycle covers `metres`, and starts as the left foot lands.
fn stride(share: f32, effort: f32, metres: f32) -> Stance {
    let by_effort = |walk: f32, run: f32| walk.lerp(run, effort);
    let (grounded, front) = (by_effort(0.58, 0.27), by_effort(0.33, 0.3));
    let (landing, leaving) = (by_effort(16.0, 6.0), by_effort(-42.0, -50.0));
    // A walker is highest over the standing leg, and a runner lowest.
    let height = by_effort(-0.034, -0.055) + by_effort(0.024, -0.035) * (2.0 * TAU * (share - grounded / 2.0)).cos();
    let swing = (TAU * (share + by_effort(0.0, 0.12))).cos();
    let mut stance = Stance::new([0.0, height, 0.0], [by_effort(-1.0, -8.0), -6.0 * swing, 0.0])
        .trunk([by_effort(-3.0, -7.0), by_effort(12.0, 22.0) * swing, 0.0], [by_effort(3.0, 11.0), -8.0 * swing, 0.0]);
    for (side, sign) in SIDES.into_iter().enumerate() {
        let phase = (share + side as f32 / 2.0).fract();
        let (up, forward, pitch) = if phase < grounded {
            let part = phase / grounded;
            (0.0, front - metres * phase, landing * (1.0 - ease(part / 0.2)) + leaving * ease((part - 0.55) / 0.45))
        } else {
            let part = (phase - grounded) / (1.0 - grounded);
            // The foot keeps moving backwards as it leaves the ground, and is pulled back as it lands.
            let overshoot = by_effort(0.05, 0.17) * (TAU * part).sin();
            let forward = front - metres * grounded * (1.0 - ease(part)) - overshoot;
            let up = by_effort(0.045, 0.3) * (PI * part.powf(0.8)).sin();
            (up, forward, leaving.lerp(landing, ease(part)) - 35.0 * effort * (PI * part).sin())
        };
        let arm = sign * swing;
        stance = stance.foot(side, [0.0, up, forward], pitch);
        stance = stance.arm(side, by_effort(20.0, 42.0) * arm - 5.0, 8.0, by_effort(20.0, 85.0) + 12.0 * arm);
    }
    stance
}

/// A blow from over the right shoulder, which lands half way through.
fn attack(share: f32) -> Stance {
    let raised = Stance::new([0.0, -0.03, 0.05], [0.0, -15.0, 0.0]).trunk([8.0, -25.0, 0.0], [-6.0, 35.0, 0.0]);
    let raised = raised.arm(0, 45.0, 15.0, 50.0).arm(1, 150.0, 25.0, 70.0);
    let struck = Stance::new([0.0, -0.09, -0.08], [-8.0, 15.0, 0.0]).trunk([-16.0, 22.0, 0.0], [16.0, -32.0, 0.0]);
    let struck = struck.arm(0, -25.0, 18.0, 55.0).arm(1, 85.0, 15.0, 8.0).turn(ARMS[1] + 2, [-35.0, 0.0, 0.0]);
    let spent = struck.arm(1, 50.0, 0.0, 15.0);
    through(share, &[(0.0, idle(0.0)), (0.32, raised), (0.5, struck), (0.66, spent), (1.0, idle(0.0))]).standing()
}

/// A breaststroke, with the shoulders about 1.3 m up.
fn swim(share: f32) -> Stance {
    let stance = |rise: f32, [forward, out, elbow]: [f32; 3], [thigh, apart, knee]: [f32; 3]| {
        let body =
            Stance::new([0.0, 0.12, 0.15], [-68.0 + rise, 0.0, 0.0]).trunk([6.0, 0.0, 0.0], [48.0 - rise, 0.0, 0.0]);
        (0..2).fold(body, |it, side| it.arm(side, forward, out, elbow).leg(side, thigh, apart, knee))
    };
    let glide = stance(0.0, [155.0, -6.0, 8.0], [0.0, 2.0, 6.0]);
    let pull = stance(5.0, [120.0, 60.0, 35.0], [5.0, 5.0, 25.0]);
    let tuck = stance(8.0, [40.0, 20.0, 115.0], [50.0, 18.0, 110.0]);
    let kick = stance(2.0, [135.0, 0.0, 35.0], [15.0, 24.0, 30.0]);
    through(share, &[(0.0, glide), (0.3, pull), (0.55, tuck), (0.8, kick), (1.0, glide)])
}

/// On a seat 0.45 m high, over the origin.
fn sit(share: f32) -> Stance {
    let breath = (share * TAU).sin();
    let body = Stance::new([0.0, -0.4, 0.0], [4.0, 0.0, 0.0]).trunk([-10.0 + 1.5 * breath, 0.0, 0.0], [4.0, 0.0, 0.0]);
    (0..2).fold(body, |it, side| it.arm(side, 18.0, -3.0, 48.0).foot(side, [0.04, 0.0, 0.46], 0.0))
}

/// The knees give way, and it ends on its back.
fn die(share: f32) -> Stance {
    let arms = |it: Stance, forward, out, elbow| it.arm(0, forward, out, elbow).arm(1, forward, 1.3 * out, elbow);
    let hit = Stance::new([0.0, -0.05, 0.08], [6.0, 0.0, 0.0]).trunk([16.0, 0.0, 0.0], [20.0, 0.0, 0.0]);
    let fallen = Stance::new([0.0, -0.82, 0.55], [50.0, 0.0, 0.0]).trunk([-25.0, 0.0, 0.0], [-20.0, 0.0, 0.0]);
    let lying = Stance::new([0.0, -0.865, 0.7], [90.0, 0.0, 0.0]).trunk([0.0; 3], [2.0, 35.0, 0.0]);
    let (hit, fallen, lying) =
        (arms(hit, 35.0, 25.0, 50.0), arms(fallen, 45.0, 30.0, 30.0), arms(lying, -8.0, 35.0, 8.0));
    let stance = through(share, &[(0.0, idle(0.0)), (0.2, hit), (0.6, fallen), (0.85, lying), (1.0, lying)]);
    let slid = ease((share - 0.45) / 0.4);
    let stance = stance.foot(0, [0.03 + 0.1 * slid, 0.0, 0.05 + 0.19 * slid], 65.0 * slid);
    stance.foot(1, [0.03 + 0.06 * slid, 0.0, -0.04 + 0.2 * slid], 40.0 * slid)
}

fn clip(name: &str, seconds: f32, stance: impl Fn(f32) -> Stance) -> Clip {
    const SPANS: u8 = 40;

    let shares = (0..=SPANS).map(|key| f32::from(key) / f32::from(SPANS));
    let stances: Vec<_> = shares.clone().map(stance).collect();
    let times: Arc<[f32]> = shares.map(|share| share * seconds).collect();
    let interpolation = Interpolation::Linear;
    let channel = |node, property, values| Channel { node, property, interpolation, times: times.clone(), values };
    let turns =
        |bone| channel(bone, Property::Rotation, stances.iter().flat_map(|it| it.turns[bone].to_array()).collect());
    let hips = channel(HIPS, Property::Position, stances.iter().flat_map(|it| it.hips.to_array()).collect());
    Clip { name: name.into(), channels: (0..BONES.len()).map(turns).chain([hips]).collect() }
}

pub fn all() -> Vec<Clip> {
    vec![
        clip("idle", 3.0, idle),
        clip("walk", 0.9, |share| stride(share, 0.0, 1.35)),
        clip("run", 0.66, |share| stride(share, 1.0, 2.97)),
        clip("attack", 0.7, attack),
        clip("swim", 1.5, swim),
        clip("sit", 3.0, sit),
        clip("die", 1.2, die),
    ]
}
