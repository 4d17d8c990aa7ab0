//! The walker: a hiker in a parka, sculpted over the skeleton and the clips of the engine's mannequin.

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Assets, Channel, Clip};

use super::sculpture::{Blob, Sculpture, ball, blob};

/// The indices of the mannequin's bones. For a limb, this is the first of its three bones, on the left and the right.
const HIPS: usize = 0;
const SPINE: usize = 1;
const CHEST: usize = 2;
const NECK: usize = 3;
const HEAD: usize = 4;
const ARMS: [usize; 2] = [5, 8];
const LEGS: [usize; 2] = [11, 14];
const SIDES: [f32; 2] = [-1.0, 1.0];

const COAT: u32 = 0xa8402a;
const YOKE: u32 = 0x5a2a20;
const SKIN: u32 = 0xd09c78;
const HAIR: u32 = 0x4a2f1c;
const LEATHER: u32 = 0x503624;
const SOLE: u32 = 0x1e1814;
const CLOTH: u32 = 0x3c4248;
const WOOL: u32 = 0xc9b78e;
const CANVAS: u32 = 0x6d6a45;

/// The arms are sculpted away from the body, so that they do not blend into it.
fn held_out(side: usize) -> Affine3A {
    let shoulder = vec3(0.21 * SIDES[side], 1.43, 0.0);
    Affine3A::from_translation(shoulder)
        * Affine3A::from_rotation_z(0.5 * SIDES[side])
        * Affine3A::from_translation(-shoulder)
}

fn both<const N: usize>(make: impl Fn(usize, f32) -> [Blob; N]) -> impl Iterator<Item = Blob> {
    (0..2).flat_map(move |side| make(side, SIDES[side]))
}

/// Returns the displacement for creases in cloth, in metres.
fn folds(at: Vec3) -> f32 {
    let waves = (62.0 * at.y + 3.0 * (21.0 * at.x + 17.0 * at.z).sin()).sin();
    0.0035 * waves * (13.0 * at.y + 23.0 * at.x - 19.0 * at.z).sin()
}

fn coat(figure: &mut Sculpture) {
    let trunk = [
        blob(HIPS, COAT, [0.0, 0.86, 0.005, 0.19], [0.0, 0.99, 0.0, 0.17]).stretched([1.0, 0.8, 0.74]),
        blob(SPINE, COAT, [0.0, 1.1, 0.0, 0.15], [0.0, 1.19, -0.005, 0.158]).stretched([1.0, 0.8, 0.76]),
        blob(CHEST, COAT, [0.0, 1.28, -0.01, 0.168], [0.0, 1.36, -0.005, 0.172]).stretched([1.0, 0.7, 0.74]),
        blob(CHEST, YOKE, [-0.15, 1.42, 0.005, 0.062], [0.15, 1.42, 0.005, 0.062]).stretched([1.0, 1.0, 1.3]),
        blob(CHEST, YOKE, [0.0, 1.45, 0.01, 0.09], [0.0, 1.5, 0.012, 0.07]),
        blob(CHEST, COAT, [-0.05, 1.5, 0.095, 0.05], [0.05, 1.5, 0.095, 0.05]),
    ];
    let sleeves = both(|side, sign| {
        let (arm, x) = (ARMS[side], 0.21 * sign);
        [
            blob(arm, COAT, [0.95 * x, 1.405, 0.0, 0.064], [x, 1.16, 0.005, 0.053]),
            blob(arm + 1, COAT, [x, 1.11, 0.0, 0.053], [x, 0.95, 0.0, 0.04]),
            ball(arm + 1, YOKE, [x, 0.925, 0.0, 0.04]),
        ]
        .map(|it| it.moved(held_out(side)))
    });
    let skirt =
        both(|side, sign| [ball(LEGS[side], COAT, [0.085 * sign, 0.83, 0.0, 0.108]).stretched([1.0, 1.0, 1.2])]);
    let all = Vec::from_iter(trunk.into_iter().chain(sleeves).chain(skirt));
    figure.carve(0.016, 0.04, &all, |at, distance| (distance + folds(at)).max(0.82 - at.y));

    let belt = ball(SPINE, LEATHER, [0.0, 1.05, 0.0, 0.174]).stretched([1.0, 1.0, 0.77]);
    figure.carve(0.014, 0.01, &[belt], |at, distance| distance.max((at.y - 1.05).abs() - 0.024));
    let scarf = [(1.505, 0.088), (1.54, 0.076)]
        .map(|(y, it)| ball(NECK, WOOL, [0.0, y, -0.005, it]).stretched([1.0, 0.45, 1.05]));
    figure.add(0.012, 0.01, &scarf);
}

fn legs(figure: &mut Sculpture) {
    for (leg, x) in LEGS.into_iter().zip(SIDES.map(|sign| 0.09 * sign)) {
        let trouser = [
            blob(leg, CLOTH, [x, 0.86, 0.0, 0.088], [x, 0.54, -0.005, 0.064]),
            blob(leg + 1, CLOTH, [x, 0.48, 0.0, 0.06], [x, 0.38, 0.012, 0.062]),
            blob(leg + 1, CLOTH, [x, 0.38, 0.012, 0.06], [x, 0.27, 0.005, 0.048]),
        ];
        figure.carve(0.016, 0.02, &trouser, |at, distance| distance + folds(at));
        let boot = [
            ball(leg + 1, WOOL, [x, 0.27, 0.005, 0.06]).stretched([1.0, 0.5, 1.0]),
            blob(leg + 1, LEATHER, [x, 0.22, 0.005, 0.052], [x, 0.15, 0.008, 0.047]),
            blob(leg + 2, LEATHER, [x, 0.075, 0.015, 0.052], [x, 0.04, -0.135, 0.042]),
            blob(leg + 2, SOLE, [x, 0.008, 0.025, 0.052], [x, 0.008, -0.135, 0.053]).stretched([1.0, 0.45, 1.0]),
        ];
        figure.carve(0.012, 0.018, &boot, |at, distance| distance.max(-at.y));
    }
}

fn head(figure: &mut Sculpture) {
    let skull = [
        blob(NECK, SKIN, [0.0, 1.5, 0.005, 0.047], [0.0, 1.59, 0.0, 0.045]),
        ball(HEAD, SKIN, [0.0, 1.69, -0.005, 0.077]).stretched([1.0, 1.1, 1.2]),
        blob(HEAD, SKIN, [0.0, 1.65, -0.03, 0.06], [0.0, 1.595, -0.062, 0.028]),
        blob(HEAD, SKIN, [0.0, 1.685, -0.093, 0.006], [0.0, 1.652, -0.108, 0.011]),
        blob(HEAD, HAIR, [0.0, 1.605, -0.045, 0.043], [0.0, 1.582, -0.07, 0.026]).stretched([1.25, 0.9, 1.0]),
        ball(HEAD, HAIR, [0.0, 1.685, 0.022, 0.081]).stretched([1.03, 1.1, 1.0]),
    ];
    let features = both(|_, sign| {
        [
            ball(HEAD, SKIN, [0.079 * sign, 1.668, -0.005, 0.018]).stretched([0.5, 1.3, 0.9]),
            ball(HEAD, SOLE, [0.031 * sign, 1.682, -0.086, 0.008]),
            blob(HEAD, HAIR, [0.018 * sign, 1.703, -0.092, 0.005], [0.046 * sign, 1.702, -0.081, 0.005]),
        ]
    });
    figure.add(0.007, 0.01, &Vec::from_iter(skull.into_iter().chain(features)));
    let hat = [
        ball(HEAD, 0x5c4a33, [0.0, 1.728, 0.0, 0.165]).stretched([0.95, 0.075, 1.08]),
        blob(HEAD, 0x5c4a33, [0.0, 1.75, 0.0, 0.086], [0.0, 1.8, 0.0, 0.072]).stretched([1.0, 0.4, 1.18]),
        ball(HEAD, SOLE, [0.0, 1.752, 0.0, 0.092]).stretched([1.0, 0.25, 1.17]),
    ];
    figure.add(0.009, 0.004, &hat);
    for (side, sign) in SIDES.into_iter().enumerate() {
        let (hand, x) = (ARMS[side] + 2, 0.21 * sign);
        let fist = [
            blob(hand, SKIN, [x, 0.9, 0.0, 0.026], [x, 0.825, -0.003, 0.038]).stretched([0.65, 1.0, 1.0]),
            blob(hand, SKIN, [0.95 * x, 0.79, -0.028, 0.019], [0.95 * x, 0.795, 0.022, 0.017]),
            blob(hand, SKIN, [0.96 * x, 0.86, -0.025, 0.014], [0.92 * x, 0.81, -0.05, 0.011]),
        ];
        figure.add(0.009, 0.012, &fist.map(|it| it.moved(held_out(side))));
    }
}

fn rucksack(figure: &mut Sculpture) {
    let bag = [
        blob(CHEST, CANVAS, [-0.045, 1.17, 0.19, 0.095], [0.045, 1.17, 0.19, 0.095]),
        blob(CHEST, CANVAS, [-0.04, 1.29, 0.185, 0.088], [0.04, 1.29, 0.185, 0.088]),
        blob(CHEST, LEATHER, [-0.06, 1.385, 0.19, 0.088], [0.06, 1.385, 0.19, 0.088]).stretched([0.8, 0.55, 1.05]),
        blob(CHEST, 0x5c5a3a, [-0.04, 1.18, 0.275, 0.05], [0.04, 1.18, 0.275, 0.05]).stretched([0.8, 1.2, 0.7]),
    ];
    let pockets =
        both(|_, sign| [blob(CHEST, 0x5c5a3a, [0.14 * sign, 1.15, 0.19, 0.036], [0.14 * sign, 1.24, 0.19, 0.034])]);
    figure.carve(0.014, 0.022, &Vec::from_iter(bag.into_iter().chain(pockets)), |at, distance| {
        distance + 0.6 * folds(at)
    });
    let bedroll = blob(SPINE, 0x3f5f66, [-0.2, 1.03, 0.2, 0.06], [0.2, 1.03, 0.2, 0.06]);
    let bands = [-0.1, 0.1].map(|x| ball(SPINE, LEATHER, [x, 1.03, 0.2, 0.068]).stretched([0.35, 1.0, 1.0]));
    figure.carve(0.012, 0.004, &[bedroll, bands[0], bands[1]], |at, distance| distance.max(at.x.abs() - 0.2));
    for x in [-0.1, 0.1] {
        let way = [[1.42, 0.14], [1.495, 0.04], [1.48, -0.06], [1.39, -0.122], [1.25, -0.125]];
        let piece = |ends: &[[f32; 2]]| {
            blob(CHEST, LEATHER, [x, ends[0][0], ends[0][1], 0.012], [x, ends[1][0], ends[1][1], 0.012])
        };
        figure.add(0.011, 0.004, &Vec::from_iter(way.windows(2).map(|ends| piece(ends).stretched([2.0, 1.0, 1.0]))));
    }
}

/// Returns a static clip that holds one keyframe of another clip.
fn held(name: &str, clip: &Clip, share: f32) -> Clip {
    let hold = |channel: &Channel| {
        let (width, key) = (channel.values.len() / channel.times.len(), (share * channel.times.len() as f32) as usize);
        let values = channel.values[key * width..][..width].repeat(2).into_iter().collect();
        Channel { times: [0.0, 1.0].into(), values, ..channel.clone() }
    };
    Clip { name: name.into(), channels: clip.channels.iter().map(hold).collect() }
}

pub fn model(assets: &Assets) -> Result<Model> {
    let mut figure = Sculpture::default();
    [coat, legs, head, rucksack].iter().for_each(|add| add(&mut figure));
    let mut model = Model::clone(&assets.load::<Model>("mannequin")?.get());
    model.meshes = vec![vec![figure.primitive()?]];
    model.materials = vec![("cloth".into(), Material { roughness: 0.85, ..Material::default() }.into())];
    for (side, arm) in ARMS.into_iter().enumerate() {
        model.skins[0].inverse_binds[arm..arm + 3].iter_mut().for_each(|it| *it *= held_out(side).inverse());
    }
    let jump = model.clips.iter().find(|clip| clip.name == "run").map(|run| held("jump", run, 0.38));
    model.clips.extend(jump);
    Ok(model)
}
