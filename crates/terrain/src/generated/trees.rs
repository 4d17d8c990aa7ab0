//! Trees and bushes: limbs, and cards that each show a twig.

use glam::{Vec2, Vec3, vec2, vec3};
use orogen_core::Handle;
use orogen_scene::{Address, BlendState, Color, Material, Texture};

use super::sheet::Sheet;
use super::shoots::{Shoots, leafy};
use crate::noise::{Random, smoothstep, tiling};
use crate::{Scatter, ScatterLod, ScatterPart, Solid};

/// Turning by this again and again leaves no two in line.
const GOLDEN_ANGLE: f32 = 2.399_963;

fn level(way: Vec2) -> Vec3 {
    vec3(way.x, 0.0, way.y)
}

fn cards(sheet: &Sheet) -> Handle<Material> {
    let texture = Texture { address: [Address::Clamp; 2], anisotropy: Some(1), ..Texture::new(sheet.colors()) };
    leafy().with_color_map(texture).with_blend(BlendState::MASK).into()
}

fn bark(color: impl Fn(Vec2) -> Vec3 + Sync) -> Handle<Material> {
    Material::matte(Color::WHITE)
        .with_color_map(Texture::new(Sheet::from_fn(128, |at| (color(at), 0.0)).colors()))
        .into()
}

/// `version` gives the parts at full detail, and at less.
fn tree(version: impl Fn(bool) -> Vec<ScatterPart>, collider: Option<Solid>) -> Scatter {
    Scatter {
        parts: version(true),
        lods: vec![ScatterLod { below: 220.0, parts: version(false) }],
        sway: Some(0.005),
        variation: Some(0.42),
        collider,
        ..Scatter::default()
    }
}

/// A shoot of needles, which are younger and lighter towards its tip.
fn sprig(sheet: &mut Sheet, random: &mut Random, root: Vec2, way: Vec2, green: Vec3) {
    sheet.leaf([root, root + way], 0.006, green * 0.75, 0.2);
    for _ in 0..(420.0 * way.length()) as u32 {
        let (out, slant) = (random.unit(), Vec2::from_angle(random.within(-1.1, 1.1)));
        let color = green * Vec3::ONE.lerp(vec3(1.6, 1.45, 1.1), out * out) * random.within(0.75, 1.25);
        let from = root + way * out;
        sheet.leaf([from, from + slant.rotate(way.normalize()) * 0.024], 0.0024, color, random.within(0.3, 1.0));
    }
}

/// A bough that runs down the middle of the picture, with twigs of needles to both sides.
fn bough() -> Sheet {
    let (green, mut random) = (vec3(0.068, 0.122, 0.058), Random(3));
    let mut sheet = Sheet::empty(512, green);
    sheet.leaf([vec2(0.5, 0.0), vec2(0.5, 0.9)], 0.008, vec3(0.1, 0.085, 0.06), 0.1);
    for twig in 0..26 {
        let (along, side) = (twig as f32 / 26.0, if twig % 2 == 0 { 1.0 } else { -1.0 });
        let root = vec2(0.5, 0.02 + 0.84 * along);
        let length = (0.3 + 1.2 * along).min(1.25 - 1.1 * along).min(0.62) * random.within(0.55, 0.75);
        let way = vec2(side, random.within(0.35, 0.6) + along * along).normalize();
        let tone = random.within(0.7, 1.25);
        sprig(&mut sheet, &mut random, root, way * length, green * tone);
        for fork in 1..6 {
            let (out, turn) = (fork as f32 / 6.5, if fork % 2 == 0 { 0.75 } else { -0.75 });
            let way_on = Vec2::from_angle(turn).rotate(way) * length * 0.33 * (1.1 - out);
            sprig(&mut sheet, &mut random, root + way * length * out, way_on, green * tone * 1.1);
        }
    }
    sheet
}

pub(super) fn pine() -> Scatter {
    const HEIGHT: f32 = 15.0;

    let needles = cards(&bough());
    let bark = bark(|at| vec3(0.16, 0.125, 0.095) * (1.0 + 0.9 * tiling(at * vec2(4.0, 1.0), 4, 4, 0.6, 1)));
    let version = |is_fine: bool| {
        let (mut trunk, mut crown, mut random) = (Shoots::default(), Shoots::default(), Random(4));
        let rings = [(-1.0, 0.36, 1.0), (0.7, 0.23, 1.0), (HEIGHT - 0.6, 0.02, 0.4)];
        trunk.limb(
            &rings.map(|(y, radius, shade)| (Vec3::Y * y, radius, Vec3::splat(shade))),
            if is_fine { 7 } else { 3 },
        );

        let (count, width) = if is_fine { (140, 0.44) } else { (64, 0.72) };
        // From the top down, which is the order that a viewer above finds them in.
        for index in 0..count {
            let down = ((index as f32 + 0.3) / count as f32).powf(1.05);
            let out = level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE));
            let length = (0.5 + 2.9 * down.powf(0.9)) * random.within(0.75, 1.1);
            let (droop, roll) = (0.75 - 0.3 * down + random.within(-0.12, 0.12), random.within(-0.8, 0.8));
            let across = (out.cross(Vec3::Y) + Vec3::Y * roll).normalize() * length * width;
            let root = Vec3::Y * (HEIGHT - 11.8 * down);
            // Each bough sags, and lifts again at its tip. Deep in the crown little light arrives.
            let rows: &[f32] = if is_fine { &[0.0, 0.55, 1.0] } else { &[0.0, 1.0] };
            for &along in rows {
                let sag = droop * along * (1.0 - 0.3 * along) + 0.6 * (1.0 - down).powi(8) * along;
                let shade = (0.5 + 0.65 * along) * (1.1 - 0.3 * down);
                for side in [-1.0, 1.0] {
                    let position = root + (out * along - Vec3::Y * sag) * length + across * side;
                    let normal = position.with_y(0.0).normalize_or(out) + out + Vec3::Y * 1.3;
                    crown.vertex(position, normal, vec2(0.5 + 0.5 * side, along), Vec3::splat(shade));
                }
            }
            crown.weave(rows.len() as u32, 2);
        }
        // The leader, as two crossed boughs that point up.
        for across in [Vec3::X, Vec3::Z] {
            for uv in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                let out = across * (uv.x - 0.5) * 1.3;
                crown.vertex(out + Vec3::Y * (HEIGHT - 2.2 + 2.8 * uv.y), out + Vec3::Y * 0.6, uv, Vec3::ONE);
            }
            crown.weave(2, 2);
        }
        vec![ScatterPart::new(trunk.0, &bark), ScatterPart::new(crown.0, &needles)]
    };
    tree(version, Some(Solid::Capsule { radius: 0.28, height: HEIGHT }))
}

/// A round spray of leaves.
fn spray(dark: Vec3, light: Vec3) -> Sheet {
    let (mut sheet, mut random) = (Sheet::empty(256, dark.midpoint(light)), Random(5));
    for _ in 0..26 {
        let way = random.direction();
        let middle = way * 0.33 * random.unit().sqrt() + 0.5;
        for _ in 0..13 {
            let (from, height) = (middle + random.direction() * random.within(0.0, 0.085), random.unit());
            let color = dark.lerp(light, 0.7 * height + 0.3 * random.unit());
            sheet.leaf([from, from + (random.direction() + way * 0.5).normalize() * 0.06], 0.017, color, 0.2 + height);
        }
    }
    sheet
}

/// Cards around the middles of `clumps`, lit as a blend of their clump and of the whole crown.
fn foliage(clumps: &[(Vec3, f32)], cards_each: u32, card_size: f32) -> Shoots {
    let heart = clumps.iter().map(|(middle, _)| *middle).sum::<Vec3>() / clumps.len() as f32;
    let reach = clumps.iter().map(|(middle, radius)| middle.distance(heart) + radius).fold(0.0, f32::max);
    let (mut crown, mut random) = (Shoots::default(), Random(6));
    let mut any_way = || Vec3::from([(); 3].map(|()| random.within(-1.0, 1.0))).normalize_or(Vec3::Y);
    for &(middle, radius) in clumps {
        for _ in 0..cards_each {
            let out = any_way();
            let (right, up) = (out + any_way() * 0.9).normalize_or(out).any_orthonormal_pair();
            for uv in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                let position = middle + (out * 0.6 + (right * (uv.x - 0.5) + up * (uv.y - 0.5)) * card_size) * radius;
                let outwards = (position - heart) / reach;
                let shade = 0.55 + 0.5 * outwards.length() + 0.2 * outwards.y;
                crown.vertex(
                    position,
                    outwards * 1.6 + (position - middle) / radius * 0.6 + Vec3::Y * 0.7,
                    uv,
                    Vec3::splat(shade),
                );
            }
            crown.weave(2, 2);
        }
    }
    crown
}

pub(super) fn birch() -> Scatter {
    let leaves = cards(&spray(vec3(0.085, 0.15, 0.045), vec3(0.21, 0.3, 0.075)));
    let bark = bark(|at| {
        let scars = smoothstep(0.15, 0.35, tiling(at * vec2(1.0, 4.0), 4, 3, 0.6, 2));
        vec3(0.55, 0.53, 0.47).lerp(vec3(0.05, 0.045, 0.04), scars)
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
        let mut wood = Shoots::default();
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

pub(super) fn bush() -> Scatter {
    let leaves = cards(&spray(vec3(0.06, 0.11, 0.042), vec3(0.14, 0.22, 0.065)));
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
