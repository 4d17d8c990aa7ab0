//! Grass, flowers and ferns. Blades are triangles, not cut-out cards, so hidden ones are never shaded.

use glam::{Vec2, Vec3, vec2, vec3};
use orogen_core::Handle;
use orogen_scene::Material;

use super::canvas::Canvas;
use super::mesh_builder::{MeshBuilder, leafy};
use super::trees::{GOLDEN_ANGLE, cards, level};
use crate::noise::Random;
use crate::{Scatter, ScatterLod, ScatterPart};

const ROOT: Vec3 = vec3(0.085, 0.115, 0.04);
const TIP: Vec3 = vec3(0.19, 0.245, 0.085);

/// Adds a blade at a random position in the tuft, and returns the position of its tip.
fn blade(tuft: &mut MeshBuilder, random: &mut Random, half_width: f32, is_bent: bool) -> Vec3 {
    let (root, lean) = (level(random.direction()) * 0.33 * random.unit().sqrt(), level(random.direction()));
    let (height, curl, tone) = (random.within(0.22, 0.5), random.within(0.15, 0.7), random.within(0.8, 1.2));
    // Some have dried to straw.
    let tip = TIP.lerp(vec3(0.34, 0.29, 0.14), random.unit().powi(5));
    let across = lean.cross(Vec3::Y) * half_width;
    let at = |up: f32| root + (Vec3::Y * (1.1 * up - 0.1) + lean * curl * up * up) * height;
    // The normals are close to the ground's, so that a meadow's brightness doesn't change at the blades' draw distance.
    let vertex = |tuft: &mut MeshBuilder, up: f32, side: f32| {
        tuft.vertex(at(up) + across * side, Vec3::Y + lean * 0.35, Vec2::ZERO, ROOT.lerp(tip, up) * tone);
    };
    let rows: &[f32] = if is_bent { &[0.0, 0.6] } else { &[0.0] };
    rows.iter().for_each(|&up| [-1.0, 1.0].into_iter().for_each(|side| vertex(tuft, up, side * (1.0 - 0.4 * up))));
    tuft.join_quads(rows.len() as u32, 2);
    vertex(tuft, 1.0, 0.0);
    tuft.triangle();
    at(1.0)
}

fn tuft(versions: [(f32, MeshBuilder); 3]) -> Scatter {
    let material: Handle<Material> = leafy().into();
    let mut lods =
        Vec::from(versions.map(|(below, tuft)| ScatterLod { below, parts: vec![ScatterPart::new(tuft.0, &material)] }));
    Scatter {
        parts: lods.remove(0).parts,
        lods,
        distance: Some(70.0),
        cast_shadows: Some(false),
        align: Some(0.7),
        sway: Some(0.07),
        variation: Some(0.35),
        ..Scatter::default()
    }
}

pub(super) fn grass() -> Scatter {
    let grass =
        tuft([(f32::MAX, 44, 0.0065), (130.0, 15, 0.022), (45.0, 6, 0.05)].map(|(below, blades, half_width)| {
            let (mut tuft, mut random) = (MeshBuilder::default(), Random(8));
            for _ in 0..blades {
                blade(&mut tuft, &mut random, half_width, below == f32::MAX);
            }
            (below, tuft)
        }));
    Scatter { ground_color: Some(0.6), ..grass }
}

pub(super) fn flowers() -> Scatter {
    const PETALS: [Vec3; 3] = [vec3(0.85, 0.83, 0.75), vec3(0.85, 0.62, 0.03), vec3(0.3, 0.2, 0.7)];

    let flowers = tuft([(f32::MAX, 7), (130.0, 4), (45.0, 3)].map(|(below, corners)| {
        let (mut tuft, mut random) = (MeshBuilder::default(), Random(9));
        for index in 0..4 {
            let head = blade(&mut tuft, &mut random, 0.004, below == f32::MAX);
            let tilt = random.direction() * 0.7;
            let (right, up) = vec3(tilt.x, 1.0, tilt.y).normalize().any_orthonormal_pair();
            let petal = |corner: u32| {
                let way = Vec2::from_angle(corner as f32 / corners as f32 * std::f32::consts::TAU) * 0.028;
                head + right * way.x + up * way.y
            };
            for corner in 1..corners - 1 {
                [0, corner, corner + 1]
                    .map(petal)
                    .into_iter()
                    .for_each(|at| tuft.vertex(at, Vec3::Y, Vec2::ZERO, PETALS[index % 3]));
                tuft.triangle();
            }
        }
        (below, tuft)
    }));
    Scatter { distance: Some(45.0), ..flowers }
}

pub(super) fn fern() -> Scatter {
    let green = vec3(0.07, 0.115, 0.04);
    let mut frond = Canvas::empty(256, green);
    frond.stroke([vec2(0.5, 0.0), vec2(0.5, 0.95)], |_| 0.01, green * 0.8, 0.1);
    for index in 0..44 {
        let (along, side) = (0.16 + 0.8 * (index / 2) as f32 / 22.0, if index % 2 == 0 { 1.0 } else { -1.0 });
        let (root, length) = (vec2(0.5, along), 0.47 * (3.2 * along).min(1.45 * (1.02 - along)).min(1.0));
        frond.leaf([root, root + vec2(side * length, 0.03)], 0.016, green * (0.9 + 0.4 * along), 0.5);
    }
    let material = cards(&frond);
    let version = |fronds: u32, rows: u32| {
        let (mut fern, mut random) = (MeshBuilder::default(), Random(11));
        for index in 0..fronds {
            let out = level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE));
            let (reach, height) = (random.within(0.6, 1.0), random.within(0.4, 0.7));
            let tone = Vec3::ONE.lerp(vec3(1.7, 1.15, 0.9), random.unit().powi(3)) * random.within(0.75, 1.1);
            for along in (0..rows).map(|row| row as f32 / (rows - 1) as f32) {
                let middle =
                    out * reach * along * (0.65 + 0.35 * along) + Vec3::Y * height * along * (3.0 - 2.6 * along);
                for side in [-1.0, 1.0] {
                    let position = middle + out.cross(Vec3::Y) * side * 0.17;
                    fern.vertex(
                        position,
                        Vec3::Y + out * (1.6 * along - 1.1),
                        vec2(0.5 + 0.5 * side, along),
                        tone * (0.35 + 0.75 * along),
                    );
                }
            }
            fern.join_quads(rows, 2);
        }
        vec![ScatterPart::new(fern.0, &material)]
    };
    Scatter {
        parts: version(9, 5),
        lods: vec![ScatterLod { below: 110.0, parts: version(6, 4) }],
        distance: Some(70.0),
        impostor_below: Some(0.0),
        cast_shadows: Some(false),
        align: Some(0.5),
        sway: Some(0.025),
        variation: Some(0.4),
        ..Scatter::default()
    }
}
