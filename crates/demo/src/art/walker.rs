//! The walker: a skinned body with a torch in its right hand, facing −Z, and its clips.

use std::f32::consts::TAU;

use orogen::prelude::*;
use orogen::{Channel, Clip, Interpolation, ModelNode, Property, Skin};

use super::clay::{Clay, at, ring};

const HIPS: u16 = 0;
const CHEST: u16 = 1;
const HEAD: u16 = 2;
/// The first of three joints, on the left and on the right.
const ARMS: [u16; 2] = [3, 6];
const LEGS: [u16; 2] = [9, 12];

/// Each with its parent, and where it is at rest.
const JOINTS: [(&str, Option<u16>, [f32; 3]); 15] = [
    ("hips", None, [0.0, 0.93, 0.0]),
    ("chest", Some(HIPS), [0.0, 1.1, 0.0]),
    ("head", Some(CHEST), [0.0, 1.48, 0.0]),
    ("left arm", Some(CHEST), [-0.22, 1.38, 0.0]),
    ("left forearm", Some(3), [-0.22, 1.11, 0.0]),
    ("left hand", Some(4), [-0.22, 0.84, 0.0]),
    ("right arm", Some(CHEST), [0.22, 1.38, 0.0]),
    ("right forearm", Some(6), [0.22, 1.11, 0.0]),
    ("right hand", Some(7), [0.22, 0.84, 0.0]),
    ("left thigh", Some(HIPS), [-0.095, 0.9, 0.0]),
    ("left shin", Some(9), [-0.095, 0.5, 0.0]),
    ("left foot", Some(10), [-0.095, 0.1, 0.0]),
    ("right thigh", Some(HIPS), [0.095, 0.9, 0.0]),
    ("right shin", Some(12), [0.095, 0.5, 0.0]),
    ("right foot", Some(13), [0.095, 0.1, 0.0]),
];

const COAT: u32 = 0xb5402c;
const SKIN: u32 = 0xd9a580;
const LEATHER: u32 = 0x4f3622;
const CLOTH: u32 = 0x37414f;
const FELT: u32 = 0x8a6d45;

fn trunk(clay: &mut Clay) {
    let coat = [
        ring(0.7, 0.22, 0x8f3022).deep(0.18, 0.01).on(HIPS),
        ring(0.9, 0.185, COAT).deep(0.14, 0.0).on(HIPS),
        ring(0.99, 0.16, COAT).deep(0.12, 0.0).on(HIPS),
        ring(1.0, 0.168, LEATHER).deep(0.128, 0.0).on(HIPS),
        ring(1.05, 0.168, LEATHER).deep(0.128, 0.0).between(HIPS, CHEST),
        ring(1.06, 0.16, COAT).deep(0.12, 0.0).between(HIPS, CHEST),
        ring(1.27, 0.19, COAT).deep(0.135, -0.01).on(CHEST),
        ring(1.4, 0.205, COAT).deep(0.115, 0.0).on(CHEST),
        ring(1.46, 0.09, COAT).on(CHEST),
    ];
    let scarf = [(1.42, 0.11), (1.46, 0.125), (1.52, 0.085)].map(|(y, radius)| ring(y, radius, 0xe3b94f).on(CHEST));
    let head = [(1.49, 0.05), (1.54, 0.09), (1.61, 0.108), (1.7, 0.095)]
        .map(|(y, radius)| ring(y, radius, SKIN).deep(radius, -0.015).on(HEAD));
    let hair = [(1.53, 0.07), (1.6, 0.112), (1.69, 0.105)]
        .map(|(y, radius)| ring(y, radius, 0x3d2a1c).deep(0.85 * radius, 0.03).on(HEAD));
    let hat = [
        (1.675, 0.1, FELT),
        (1.66, 0.25, FELT),
        (1.675, 0.25, FELT),
        (1.7, 0.122, FELT),
        (1.705, 0.12, LEATHER),
        (1.735, 0.115, LEATHER),
        (1.74, 0.112, FELT),
        (1.82, 0.088, FELT),
        (1.84, 0.04, FELT),
    ];
    for rings in [&coat[..], &scarf, &head, &hair, &hat.map(|(y, radius, color)| ring(y, radius, color).on(HEAD))] {
        clay.tube(at(Vec3::ZERO), 14, rings);
    }
    let pack = [
        (1.02, 0.11, FELT),
        (1.06, 0.15, FELT),
        (1.26, 0.155, FELT),
        (1.27, 0.16, LEATHER),
        (1.36, 0.14, LEATHER),
        (1.39, 0.09, LEATHER),
    ];
    clay.tube(
        at([0.0, 0.0, 0.2]),
        8,
        &pack.map(|(y, radius, color)| ring(y, radius, color).deep(0.65 * radius, 0.0).on(CHEST)),
    );
    let bedroll = [(-0.24, 0.05), (-0.23, 0.07), (0.23, 0.07), (0.24, 0.05)]
        .map(|(y, radius)| ring(y, radius, 0x4f7668).on(CHEST));
    clay.tube(at([0.0, 1.44, 0.21]) * orogen::glam::Affine3A::from_rotation_z(TAU / 4.0), 10, &bedroll);
}

fn limbs(clay: &mut Clay, side: usize) {
    let ([arm, leg], sign) = ([ARMS[side], LEGS[side]], [-1.0, 1.0][side]);
    let sleeve = [
        ring(0.79, 0.025, SKIN).on(arm + 2),
        ring(0.83, 0.043, SKIN).on(arm + 2),
        ring(0.89, 0.033, SKIN).on(arm + 1),
        ring(0.895, 0.052, 0x8f3022).on(arm + 1),
        ring(1.05, 0.055, COAT).on(arm + 1),
        ring(1.11, 0.057, COAT).between(arm, arm + 1),
        ring(1.18, 0.06, COAT).on(arm),
        ring(1.37, 0.068, COAT).on(arm),
        ring(1.43, 0.04, COAT).between(arm, CHEST),
    ];
    let trouser = [
        ring(0.0, 0.058, 0x2a1d13).deep(0.125, -0.05).on(leg + 2),
        ring(0.06, 0.056, LEATHER).deep(0.12, -0.05).on(leg + 2),
        ring(0.13, 0.052, LEATHER).deep(0.062, 0.0).between(leg + 1, leg + 2),
        ring(0.35, 0.07, LEATHER).on(leg + 1),
        ring(0.36, 0.06, CLOTH).on(leg + 1),
        ring(0.5, 0.068, CLOTH).between(leg, leg + 1),
        ring(0.6, 0.076, CLOTH).on(leg),
        ring(0.88, 0.085, CLOTH).on(leg),
    ];
    clay.tube(at([0.22 * sign, 0.0, 0.0]), 10, &sleeve).tube(at([0.095 * sign, 0.0, 0.0]), 10, &trouser);
    clay.tube(at([0.04 * sign, 0.0, -0.115]), 6, &[1.61, 1.635].map(|y| ring(y, 0.011, 0x1c1410).on(HEAD)));
}

/// How high the hips are over their rest, and each joint's degrees. About X, a limb swings forward.
struct Stance(f32, [Vec3; JOINTS.len()]);

impl Stance {
    /// `lean` is forward. The torch arm is raised by `reach`, and its hand keeps the torch upright.
    fn upright(drop: f32, lean: f32, reach: f32) -> Self {
        let (mut turns, arm) = ([Vec3::ZERO; JOINTS.len()], usize::from(ARMS[1]));
        (turns[usize::from(CHEST)].x, turns[usize::from(HEAD)].x) = (-lean, 0.6 * lean);
        let [shoulder, elbow] = [14.0 + lean + 85.0 * reach, 78.0 - 62.0 * reach];
        turns[arm..arm + 3].copy_from_slice(&[
            vec3(shoulder, -22.0 * (1.0 - reach), 10.0),
            Vec3::X * elbow,
            Vec3::X * (lean - shoulder - elbow - 8.0 - 45.0 * reach),
        ]);
        let arm = usize::from(ARMS[0]);
        (turns[arm].z, turns[arm + 1].x) = (-8.0, 12.0);
        Self(-drop, turns)
    }

    fn with_leg(mut self, side: usize, [thigh, knee, foot]: [f32; 3]) -> Self {
        self.1[usize::from(LEGS[side])..][..3].copy_from_slice(&[thigh, -knee, foot].map(|degrees| Vec3::X * degrees));
        self
    }

    /// `effort` is 0 for a walk and 1 for a run. The left heel lands at a quarter of the cycle.
    fn striding(angle: f32, effort: f32) -> Self {
        let leg = |angle: f32| {
            let swing = (angle + 0.45).cos().max(0.0);
            let knee = 6.0 + 16.0 * effort + (52.0 + 36.0 * effort) * swing * swing;
            [8.0 + 10.0 * effort + (27.0 + 17.0 * effort) * angle.sin(), knee, 12.0 * (angle - 0.5).sin()]
        };
        // A walker is highest over the standing leg, and a runner in flight.
        let drop = 0.03 + 0.02 * effort - (0.025 - 0.06 * effort) * (2.0 * angle).cos();
        let mut stance = Self::upright(drop, 4.0 + 12.0 * effort, 0.03 * angle.sin())
            .with_leg(0, leg(angle))
            .with_leg(1, leg(angle + TAU / 2.0));
        let (turns, arm) = (&mut stance.1, usize::from(ARMS[0]));
        (turns[arm].x, turns[arm + 1].x) = (-(26.0 + 22.0 * effort) * angle.sin(), 22.0 + 55.0 * effort);
        (turns[usize::from(HIPS)].y, turns[usize::from(CHEST)].y) = (-6.0 * angle.sin(), 11.0 * angle.sin());
        stance
    }
}

/// `stance` is given the angle of the cycle.
fn clip(name: &str, seconds: f32, stance: impl Fn(f32) -> Stance) -> Clip {
    let shares = (0..=24u8).map(|key| f32::from(key) / 24.0);
    let stances: Vec<_> = shares.clone().map(|share| stance(share * TAU)).collect();
    let times: std::sync::Arc<[f32]> = shares.map(|share| share * seconds).collect();
    let channel = |node, property, values| Channel {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    let turn = |node: usize| {
        channel(node, Property::Rotation, stances.iter().flat_map(|it| euler_degrees(it.1[node]).to_array()).collect())
    };
    let hips =
        channel(0, Property::Position, stances.iter().flat_map(|it| [0.0, JOINTS[0].2[1] + it.0, 0.0]).collect());
    Clip { name: name.into(), channels: (0..JOINTS.len()).map(turn).chain([hips]).collect() }
}

pub fn model() -> Model {
    let mut clay = Clay::default();
    trunk(&mut clay);
    (0..2).for_each(|side| limbs(&mut clay, side));
    let torch = [(-0.14, 0.014, FELT), (0.3, 0.02, FELT), (0.31, 0.038, 0x1c1410), (0.42, 0.042, 0x1c1410)];
    clay.tube(at(JOINTS[8].2), 8, &torch.map(|(y, radius, color)| ring(y, radius, color).on(ARMS[1] + 2)));

    let mut model = clay.moulded();
    let bone = |(name, parent, rest): (&str, Option<u16>, [f32; 3])| {
        let parent = parent.map(usize::from);
        let position = Vec3::from(rest) - parent.map_or(Vec3::ZERO, |parent| JOINTS[parent].2.into());
        ModelNode {
            name: name.into(),
            parent,
            transform: Transform { position, ..Transform::IDENTITY },
            ..ModelNode::default()
        }
    };
    model.nodes[0].skin = Some(0);
    model.nodes.splice(..0, JOINTS.map(bone));
    model.skins = vec![Skin {
        joints: (0..JOINTS.len()).collect(),
        inverse_binds: JOINTS.map(|joint| at(joint.2).inverse()).into(),
    }];
    let at_ease = |stance: Stance| stance.with_leg(0, [9.0, 10.0, 1.0]).with_leg(1, [-2.0, 5.0, 7.0]);
    model.clips = vec![
        clip("idle", 3.0, |angle| {
            at_ease(Stance::upright(0.008 + 0.004 * angle.sin(), 1.5 + 1.2 * angle.sin(), 0.01 * angle.cos()))
        }),
        clip("walk", 0.8, |angle| Stance::striding(angle, 0.0)),
        clip("run", 0.6, |angle| Stance::striding(angle, 1.0)),
        clip("jump", 1.0, |_| {
            Stance::upright(0.0, 8.0, 0.25).with_leg(0, [48.0, 70.0, 0.0]).with_leg(1, [-5.0, 45.0, -15.0])
        }),
        clip("light", 1.1, |angle| {
            at_ease(Stance::upright(0.01, 9.0 * (angle / 2.0).sin(), (angle / 2.0).sin().max(0.0).sqrt()))
        }),
    ];
    model
}
