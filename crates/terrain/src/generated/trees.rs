//! Leafy trees and bushes, and what all trees share: limbs, and cards that each show a twig.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};
use orogen_core::Handle;
use orogen_scene::{Address, BlendState, Color, Material, Texture};

use super::canvas::Canvas;
use super::mesh_builder::{MeshBuilder, leafy};
use crate::noise::{Random, Worley, smoothstep, tiling};
use crate::{Scatter, ScatterLod, ScatterPart, Solid};

/// In radians. Repeated turns by this angle never line up.
pub(super) const GOLDEN_ANGLE: f32 = 2.399_963;

pub(super) fn level(way: Vec2) -> Vec3 {
    vec3(way.x, 0.0, way.y)
}

pub(super) fn cards(canvas: &Canvas) -> Handle<Material> {
    let texture = Texture { address: [Address::Clamp; 2], anisotropy: Some(2), ..Texture::new(canvas.colors()) };
    leafy().with_color_map(texture).with_blend(BlendState::MASK).into()
}

/// `texel` gives the colour and the height.
fn bark(texel: impl Fn(Vec2) -> (Vec3, f32) + Sync) -> Handle<Material> {
    let [colors, _, normals, _] = Canvas::from_fn(256, texel).into_maps(7.0, 1.0);
    Material::matte(Color::WHITE).with_color_map(Texture::new(colors)).with_normal_map(Texture::new(normals)).into()
}

/// Plates with dark furrows between them, and some lichen.
pub(super) fn furrowed_bark(color: Vec3) -> Handle<Material> {
    bark(|at| {
        let bend = vec2(tiling(at, 8, 3, 0.6, 3), tiling(at, 8, 3, 0.6, 4)) * vec2(0.025, 0.06);
        let mut plate = Worley::at(at + bend, IVec2::new(22, 7), 1);
        let (raised, grain) = (smoothstep(0.0, 0.3, plate.margin), tiling(at, 32, 3, 0.8, 2));
        let lichen = 0.5 * raised * smoothstep(0.1, 0.3, tiling(at, 2, 5, 0.75, 5));
        let own = color * (0.4 + 0.6 * raised) * (plate.random.within(0.8, 1.2) + 0.6 * grain);
        (own.lerp(vec3(0.24, 0.27, 0.2), lichen), 0.6 * raised + 0.25 * grain + 0.15)
    })
}

/// `version(true)` gives the parts at full detail, and `version(false)` those of the coarser LOD.
pub(super) fn tree(version: impl Fn(bool) -> Vec<ScatterPart>, collider: Option<Solid>) -> Scatter {
    Scatter {
        parts: version(true),
        lods: vec![ScatterLod { below: 220.0, parts: version(false) }],
        sway: Some(0.005),
        variation: Some(0.42),
        collider,
        ..Scatter::default()
    }
}

/// Draws twigs that fan out from the middle, with leaves of about `length` along them.
fn spray(dark: Vec3, light: Vec3, length: f32) -> Canvas {
    let (mut canvas, mut random) = (Canvas::empty(512, dark.midpoint(light)), Random(5));
    for twig in 0..(2.6 / length) as u32 {
        let out = Vec2::from_angle(twig as f32 * GOLDEN_ANGLE);
        let tip = out * (0.47 - length) * random.within(0.1, 1.0).sqrt() + 0.5;
        let way = (out + 0.7 * random.direction()).normalize() * 0.17;
        canvas.stroke([tip - way, tip], |_| 0.0014, vec3(0.07, 0.055, 0.035), 0.1);
        let tone = random.unit();
        for leaf in 0..11 {
            let (from, height) = (tip - way * leaf as f32 / 11.0, random.unit());
            let turn = Vec2::from_angle(if leaf % 2 == 0 { 0.8 } else { -0.8 } + random.within(-0.5, 0.5));
            let own = turn.rotate(way.normalize()) * length * random.within(0.75, 1.1);
            canvas.leaf([from, from + own], 0.28 * length, dark.lerp(light, 0.6 * height + 0.4 * tone), 0.2 + height);
        }
    }
    canvas
}

/// Builds leaf cards around each of `clumps`. Their normals blend the clump's with the whole crown's.
fn foliage(clumps: &[(Vec3, f32)], cards_each: u32, card_size: f32) -> MeshBuilder {
    let heart = clumps.iter().map(|(middle, _)| *middle).sum::<Vec3>() / clumps.len() as f32;
    let reach = clumps.iter().map(|(middle, radius)| middle.distance(heart) + radius).fold(0.0, f32::max);
    let (mut crown, mut random) = (MeshBuilder::default(), Random(6));
    let mut any_way = || Vec3::from([(); 3].map(|()| random.within(-1.0, 1.0))).normalize_or(Vec3::Y);
    for &(middle, radius) in clumps {
        for _ in 0..cards_each {
            let out = any_way();
            let (right, up) = (out + any_way() * 0.9).normalize_or(out).any_orthonormal_pair();
            for uv in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                let position = middle + (out * 0.6 + (right * (uv.x - 0.5) + up * (uv.y - 0.5)) * card_size) * radius;
                let outwards = (position - heart) / reach;
                let shade = 0.8 + 0.25 * outwards.length() + 0.1 * outwards.y;
                crown.vertex(
                    position,
                    outwards * 1.6 + (position - middle) / radius * 0.6 + Vec3::Y * 0.7,
                    uv,
                    Vec3::splat(shade),
                );
            }
            crown.join_quads(2, 2);
        }
    }
    crown
}

pub(super) fn birch() -> Scatter {
    let leaves = cards(&spray(vec3(0.095, 0.15, 0.05), vec3(0.2, 0.27, 0.085), 0.04));
    let bark = bark(|at| {
        let scars = smoothstep(0.27, 0.34, tiling(at * vec2(1.0, 2.0), 4, 5, 0.7, 2));
        let pores = smoothstep(0.15, 0.35, tiling(at * vec2(1.0, 16.0), 8, 2, 0.6, 6));
        let paper = vec3(0.52, 0.5, 0.45) * (1.0 + 0.35 * tiling(at * vec2(1.0, 4.0), 2, 4, 0.7, 7) - 0.55 * pores);
        (paper.lerp(vec3(0.06, 0.055, 0.05), scars), 0.6 - 0.3 * scars - 0.1 * pores)
    });
    let mut random = Random(7);
    let clump = |index: u32| {
        let up = index as f32 / 17.0;
        let spread = 2.3 * (1.0 - up * up).sqrt() * (0.65 + up).min(1.0) * random.within(0.7, 1.15);
        (
            level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE)) * spread + Vec3::Y * (3.9 + 6.0 * up),
            random.within(1.0, 1.35),
        )
    };
    let clumps: Vec<_> = (0..18).map(clump).collect();
    let version = |is_fine: bool| {
        let mut wood = MeshBuilder::default();
        let bends = [
            (vec3(0.0, -1.0, 0.0), 0.24),
            (vec3(0.1, 2.2, 0.05), 0.15),
            (vec3(-0.08, 5.0, 0.0), 0.11),
            (vec3(0.0, 9.5, 0.0), 0.02),
        ];
        wood.limb(&bends.map(|(at, radius)| (at, radius, Vec3::ONE)), if is_fine { 7 } else { 3 });
        for (tip, _) in clumps.iter().filter(|_| is_fine).take(12) {
            wood.limb(&[(Vec3::Y * (tip.y - 1.8), 0.055, Vec3::splat(0.6)), (*tip, 0.012, Vec3::splat(0.2))], 3);
        }
        let crown = if is_fine { foliage(&clumps, 9, 1.6) } else { foliage(&clumps, 3, 2.5) };
        vec![ScatterPart::new(wood.0, &bark), ScatterPart::new(crown.0, &leaves)]
    };
    Scatter { sway: Some(0.008), ..tree(version, Some(Solid::Capsule { radius: 0.18, height: 9.5 })) }
}

pub(super) fn oak() -> Scatter {
    let leaves = cards(&spray(vec3(0.055, 0.095, 0.035), vec3(0.125, 0.18, 0.06), 0.04));
    let (bark, mut random) = (furrowed_bark(vec3(0.15, 0.13, 0.105)), Random(10));
    let clump = |index: u32| {
        let up = index as f32 / 21.0;
        let spread = 4.3 * (1.0 - up * up).sqrt() * random.within(0.6, 1.15);
        (
            level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE)) * spread + Vec3::Y * (5.6 + 5.8 * up),
            random.within(1.3, 1.8),
        )
    };
    let clumps: Vec<_> = (0..22).map(clump).collect();
    let version = |is_fine: bool| {
        let mut wood = MeshBuilder::default();
        let bends = [(0.0, -1.0, 0.66), (0.0, 0.5, 0.42), (0.15, 3.2, 0.34), (-0.2, 6.5, 0.2), (0.1, 11.0, 0.03)];
        wood.limb(&bends.map(|(x, y, radius)| (vec3(x, y, 0.0), radius, Vec3::ONE)), if is_fine { 9 } else { 4 });
        for (tip, _) in clumps.iter().take(if is_fine { 14 } else { 5 }) {
            let fork = Vec3::Y * (0.75 * tip.y - 1.6);
            let elbow = fork.lerp(*tip, 0.5) + tip.cross(Vec3::Y) * 0.15 - Vec3::Y * 0.3;
            wood.limb(
                &[(fork, 0.17, Vec3::ONE), (elbow, 0.1, Vec3::ONE), (*tip, 0.02, Vec3::ONE)],
                if is_fine { 5 } else { 3 },
            );
        }
        let crown = if is_fine { foliage(&clumps, 8, 1.6) } else { foliage(&clumps, 3, 2.4) };
        vec![ScatterPart::new(wood.0, &bark), ScatterPart::new(crown.0, &leaves)]
    };
    Scatter { sway: Some(0.004), ..tree(version, Some(Solid::Capsule { radius: 0.42, height: 9.0 })) }
}

pub(super) fn bush() -> Scatter {
    let leaves = cards(&spray(vec3(0.06, 0.1, 0.042), vec3(0.13, 0.19, 0.065), 0.05));
    let clump = |index: u32| {
        let up = index as f32 / 5.0;
        (
            level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE)) * 0.8 * (1.0 - up * up) + Vec3::Y * (0.35 + 0.7 * up),
            0.65,
        )
    };
    let clumps: Vec<_> = (0..6).map(clump).collect();
    let crown = |is_fine| if is_fine { foliage(&clumps, 8, 1.7) } else { foliage(&clumps, 3, 2.4) };
    Scatter { sway: Some(0.012), ..tree(|is_fine| vec![ScatterPart::new(crown(is_fine).0, &leaves)], None) }
}
