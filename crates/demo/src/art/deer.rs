//! A red deer that faces −Z, and its clips.

use std::f32::consts::TAU;
use std::sync::Arc;

use orogen::prelude::*;
use orogen::{Channel, Clip, Interpolation, ModelNode, Property, Skin};

use super::clay::at;
use super::sculpture::{Sculpture, ball, blob};

const BODY: usize = 0;
const NECK: usize = 1;
const HEAD: usize = 2;
/// The upper of each leg's two bones: fore left, fore right, hind left and hind right.
const LEGS: [usize; 4] = [3, 5, 7, 9];

/// Each bone's name, parent and rest position.
const BONES: [(&str, Option<usize>, [f32; 3]); 11] = [
    ("body", None, [0.0, 0.9, 0.0]),
    ("neck", Some(BODY), [0.0, 0.95, -0.42]),
    ("head", Some(NECK), [0.0, 1.42, -0.7]),
    ("left arm", Some(BODY), [-0.11, 0.82, -0.36]),
    ("left fore cannon", Some(3), [-0.1, 0.4, -0.37]),
    ("right arm", Some(BODY), [0.11, 0.82, -0.36]),
    ("right fore cannon", Some(5), [0.1, 0.4, -0.37]),
    ("left thigh", Some(BODY), [-0.11, 0.9, 0.42]),
    ("left hind cannon", Some(7), [-0.11, 0.46, 0.56]),
    ("right thigh", Some(BODY), [0.11, 0.9, 0.42]),
    ("right hind cannon", Some(9), [0.11, 0.46, 0.56]),
];

const COAT: u32 = 0x8a5632;
const DARK: u32 = 0x57402c;
const PALE: u32 = 0xd6c3a0;
const BLACK: u32 = 0x15110e;

fn body() -> Sculpture {
    let mut blobs = vec![
        blob(BODY, COAT, [0.0, 0.88, -0.28, 0.21], [0.0, 0.9, 0.12, 0.2]).stretched([0.82, 1.08, 1.0]),
        blob(BODY, COAT, [0.0, 0.94, 0.2, 0.17], [0.0, 0.95, 0.43, 0.16]),
        blob(BODY, PALE, [0.0, 0.76, -0.15, 0.1], [0.0, 0.8, 0.2, 0.1]),
        ball(BODY, PALE, [0.0, 0.93, 0.52, 0.1]),
        blob(BODY, DARK, [0.0, 1.03, 0.58, 0.03], [0.0, 0.93, 0.65, 0.025]),
        blob(NECK, DARK, [0.0, 0.98, -0.45, 0.135], [0.0, 1.34, -0.67, 0.075]).stretched([0.8, 1.0, 1.0]),
        blob(HEAD, COAT, [0.0, 1.44, -0.73, 0.075], [0.0, 1.37, -0.95, 0.034]),
        ball(HEAD, BLACK, [0.0, 1.372, -0.975, 0.022]),
    ];
    let mut deer = Sculpture::default();
    for (side, x) in [-1.0, 1.0].into_iter().enumerate() {
        let [fore, hind] = [LEGS[side], LEGS[2 + side]];
        blobs.extend([
            blob(fore, COAT, [0.1 * x, 0.88, -0.36, 0.09], [0.1 * x, 0.62, -0.35, 0.045]).stretched([0.8, 1.0, 1.15]),
            blob(fore, COAT, [0.1 * x, 0.62, -0.35, 0.04], [0.1 * x, 0.42, -0.37, 0.027]),
            blob(fore + 1, DARK, [0.1 * x, 0.37, -0.37, 0.024], [0.1 * x, 0.08, -0.37, 0.02]),
            ball(fore + 1, BLACK, [0.1 * x, 0.028, -0.38, 0.029]),
            blob(hind, COAT, [0.1 * x, 0.9, 0.41, 0.125], [0.11 * x, 0.68, 0.42, 0.07]).stretched([0.65, 1.0, 1.15]),
            blob(hind, COAT, [0.11 * x, 0.66, 0.44, 0.046], [0.11 * x, 0.48, 0.56, 0.028]),
            blob(hind + 1, DARK, [0.11 * x, 0.43, 0.56, 0.025], [0.11 * x, 0.08, 0.52, 0.02]),
            ball(hind + 1, BLACK, [0.11 * x, 0.028, 0.51, 0.029]),
        ]);
        let ear =
            blob(HEAD, DARK, [0.06 * x, 1.5, -0.68, 0.028], [0.15 * x, 1.6, -0.66, 0.024]).stretched([1.0, 1.0, 0.55]);
        deer.add(0.012, 0.01, &[ear]);
        deer.add(0.008, 0.01, &[ball(HEAD, BLACK, [0.063 * x, 1.455, -0.785, 0.014])]);
    }
    deer.add(0.022, 0.035, &blobs);
    deer
}

fn antlers() -> Sculpture {
    let mut antlers = Sculpture::default();
    for sign in [-1.0, 1.0] {
        let beam =
            [[0.04, 1.49, -0.73], [0.11, 1.63, -0.7], [0.22, 1.78, -0.62], [0.27, 1.95, -0.58], [0.22, 2.1, -0.6]];
        let piece = |[x, y, z]: [f32; 3], to: [f32; 3], tip| {
            blob(HEAD, 0xb9a583, [x * sign, y, z, 0.017], [to[0] * sign, to[1], to[2], tip])
        };
        let tines = beam[1..4].iter().map(|&[x, y, z]| piece([x, y, z], [x + 0.02, y + 0.11, z - 0.17], 0.009));
        antlers.add(0.013, 0.015, &Vec::from_iter(beam.windows(2).map(|it| piece(it[0], it[1], 0.013)).chain(tines)));
    }
    antlers
}

/// The body's rise in metres, and each bone's rotation in degrees. A positive rotation about X swings a leg forward and
/// raises the neck.
struct Pose(f32, [Vec3; BONES.len()]);

impl Pose {
    fn new(rise: f32, [body, neck, head]: [f32; 3]) -> Self {
        let mut turns = [Vec3::ZERO; BONES.len()];
        (turns[BODY].x, turns[NECK].x, turns[HEAD].x) = (body, neck, head);
        Self(rise, turns)
    }

    /// Adds a stride. `phases` are the legs' offsets, as fractions of the cycle. A leg folds as it swings forward.
    fn striding(mut self, angle: f32, phases: [f32; 4], [swing, fold]: [f32; 2]) -> Self {
        for (number, (leg, phase)) in LEGS.into_iter().zip(phases).enumerate() {
            let (reach, pace) = (angle + TAU * phase).sin_cos();
            let lift = fold * pace.max(0.0) * if number < 2 { -1.0 } else { 0.7 };
            (self.1[leg].x, self.1[leg + 1].x) = (swing * reach - 0.3 * lift, lift);
        }
        self
    }
}

/// Samples a looping clip. `pose` is called with the phase of the cycle, in radians.
fn clip(name: &str, seconds: f32, pose: impl Fn(f32) -> Pose) -> Clip {
    let shares = (0..=24u8).map(|key| f32::from(key) / 24.0);
    let poses = Vec::from_iter(shares.clone().map(|share| pose(share * TAU)));
    let (times, interpolation): (Arc<[f32]>, _) = (shares.map(|it| it * seconds).collect(), Interpolation::Linear);
    let channel = |node, property, values| Channel { node, property, interpolation, times: times.clone(), values };
    let turn = |bone: usize| {
        channel(bone, Property::Rotation, poses.iter().flat_map(|it| euler_degrees(it.1[bone]).to_array()).collect())
    };
    let rise =
        channel(BODY, Property::Position, poses.iter().flat_map(|it| [0.0, BONES[BODY].2[1] + it.0, 0.0]).collect());
    Clip { name: name.into(), channels: (0..BONES.len()).map(turn).chain([rise]).collect() }
}

/// A hind and a stag. Their feet keep pace with the ground at 1 m/s in `walk`, and at 7 m/s in `run`.
pub fn models() -> Result<[Model; 2]> {
    let bone = |(name, parent, rest): (&str, Option<usize>, [f32; 3])| {
        let position = Vec3::from(rest) - parent.map_or(Vec3::ZERO, |parent| BONES[parent].2.into());
        ModelNode {
            name: name.into(),
            parent,
            transform: Transform { position, ..Transform::IDENTITY },
            ..ModelNode::default()
        }
    };
    let skinned = ModelNode { name: "mesh".into(), mesh: Some(0), skin: Some(0), ..ModelNode::default() };
    let clips = vec![
        clip("graze", 5.0, |angle| {
            Pose::new(-0.02, [-5.0, -96.0 + 4.0 * angle.sin(), 48.0 + 3.0 * (9.0 * angle).sin()])
        }),
        clip("watch", 4.0, |angle| {
            let mut pose = Pose::new(0.0, [0.0, 6.0, -2.0]);
            pose.1[HEAD].y = 25.0 * angle.sin();
            pose
        }),
        clip("walk", 1.1, |angle| {
            Pose::new(-0.01, [0.0, -22.0 + 3.0 * (2.0 * angle).sin(), 14.0]).striding(
                angle,
                [0.0, 0.5, 0.25, 0.75],
                [19.0, 42.0],
            )
        }),
        clip("run", 0.5, |angle| {
            Pose::new(0.04 + 0.11 * angle.sin(), [8.0 * angle.cos(), -14.0, 10.0]).striding(
                angle,
                [0.0, 0.08, 0.46, 0.54],
                [46.0, 85.0],
            )
        }),
    ];
    let hind = Model {
        nodes: BONES.map(bone).into_iter().chain([skinned]).collect(),
        meshes: vec![vec![body().primitive()?]],
        materials: vec![("coat".into(), Material { roughness: 0.9, ..Material::default() }.into())],
        skins: vec![Skin {
            joints: (0..BONES.len()).collect(),
            inverse_binds: BONES.map(|it| at(it.2).inverse()).into(),
        }],
        clips,
        ..Model::default()
    };
    let mut stag = hind.clone();
    stag.meshes[0].push(antlers().primitive()?);
    Ok([hind, stag])
}
