//! Conifers: a trunk, and a card for each bough.

use glam::{Vec2, Vec3, vec2, vec3};

use super::canvas::Canvas;
use super::mesh_builder::MeshBuilder;
use super::trees::{GOLDEN_ANGLE, cards, furrowed_bark, level, tree};
use crate::noise::Random;
use crate::{Scatter, ScatterPart, Solid};

/// A shoot of needles, which are younger and lighter towards its tip.
fn sprig(canvas: &mut Canvas, random: &mut Random, [root, way]: [Vec2; 2], green: Option<Vec3>) {
    canvas.stroke([root, root + way], |_| 0.002, green.map_or(vec3(0.2, 0.18, 0.15), |green| green * 0.7), 0.2);
    let Some(green) = green else { return };
    for _ in 0..(900.0 * way.length()) as u32 {
        let (out, slant) = (random.unit(), Vec2::from_angle(random.within(-1.2, 1.2)));
        let color = green * Vec3::ONE.lerp(vec3(1.5, 1.35, 1.05), out * out) * random.within(0.7, 1.3);
        let from = root + way * out;
        canvas.leaf([from, from + slant.rotate(way.normalize()) * 0.017], 0.0013, color, random.within(0.3, 1.0));
    }
}

/// Draws a bough down the middle of a texture, with `twigs` side twigs. They are bare if `green` is `None`.
fn bough(twigs: u32, green: Option<Vec3>) -> Canvas {
    let (mut canvas, mut random) = (Canvas::empty(1024, green.unwrap_or(Vec3::splat(0.18))), Random(3));
    canvas.stroke([vec2(0.5, 0.01), vec2(0.5, 0.92)], |along| 0.007 - 0.005 * along, vec3(0.12, 0.1, 0.075), 0.1);
    for twig in 0..twigs {
        let (along, side) = (twig as f32 / twigs as f32, if twig % 2 == 0 { 1.0 } else { -1.0 });
        let root = vec2(0.5, 0.02 + 0.84 * along);
        let length = (0.25 + 1.0 * along).min(1.25 - 1.1 * along).min(0.62) * random.within(0.5, 0.75);
        let way = vec2(side, random.within(0.35, 0.7) + along * along).normalize();
        let green = green.map(|green| green * random.within(0.75, 1.2));
        sprig(&mut canvas, &mut random, [root, way * length], green);
        for fork in 1..8 {
            let (out, turn) = (fork as f32 / 8.5, if fork % 2 == 0 { 0.7 } else { -0.7 });
            let way_on = Vec2::from_angle(turn).rotate(way) * length * 0.3 * (1.1 - out);
            sprig(&mut canvas, &mut random, [root + way * length * out, way_on], green);
        }
    }
    canvas
}

struct Conifer {
    height: f32,
    /// The height of the part that has boughs, and then the length of the lowest bough, in metres.
    crown: f32,
    spread: f32,
    boughs: u32,
    /// How far the highest boughs hang, per metre of their length.
    droop: f32,
}

impl Conifer {
    fn crown(&self, is_fine: bool) -> MeshBuilder {
        /// The vertex rows of a bough's card: the fraction along the bough, and the fraction of the texture's width
        /// that is used there.
        const FINE: &[(f32, f32)] = &[(0.0, 0.42), (0.55, 1.0), (1.0, 0.5)];
        const COARSE: &[(f32, f32)] = &[(0.0, 0.85), (1.0, 0.85)];

        let (mut crown, mut random) = (MeshBuilder::default(), Random(4));
        let (count, width, rows) =
            if is_fine { (self.boughs, 0.44, FINE) } else { (self.boughs * 16 / 35, 0.72, COARSE) };
        // From the top down, which is front to back for a viewer above.
        for index in 0..count {
            let down = ((index as f32 + 0.3) / count as f32).powf(1.05);
            let out = level(Vec2::from_angle(index as f32 * GOLDEN_ANGLE));
            let length = (0.5 + (self.spread - 0.5) * down.powf(0.9)) * random.within(0.7, 1.12);
            let (droop, roll) =
                (self.droop * (1.0 - 0.4 * down) + random.within(-0.12, 0.12), random.within(-0.8, 0.8));
            let across = (out.cross(Vec3::Y) + Vec3::Y * roll).normalize() * length * width;
            let (root, tone) = (Vec3::Y * (self.height - self.crown * down), random.within(0.88, 1.12));
            // Each bough sags, and lifts again at its tip.
            for &(along, share) in rows {
                let sag = droop * along * (1.0 - 0.3 * along) + 0.6 * (1.0 - down).powi(8) * along;
                for side in [-share, share] {
                    let position = root + (out * along - Vec3::Y * sag) * length + across * side;
                    let normal = position.with_y(0.0).normalize_or(out) + out + Vec3::Y * 1.3;
                    crown.vertex(
                        position,
                        normal,
                        vec2(0.5 + 0.5 * side, along),
                        Vec3::splat((0.75 + 0.35 * along) * tone),
                    );
                }
            }
            crown.join_quads(rows.len() as u32, 2);
        }
        // The leader, as two crossed boughs that point up.
        for across in [Vec3::X, Vec3::Z] {
            for uv in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                let out = across * (uv.x - 0.5) * 1.3;
                crown.vertex(out + Vec3::Y * (self.height - 2.2 + 2.8 * uv.y), out + Vec3::Y * 0.6, uv, Vec3::ONE);
            }
            crown.join_quads(2, 2);
        }
        crown
    }

    fn grown(&self, bough: &Canvas, bark: Vec3) -> Scatter {
        let (needles, bark) = (cards(bough), furrowed_bark(bark));
        let version = |is_fine: bool| {
            let mut trunk = MeshBuilder::default();
            let rings = [(-1.0, 0.42), (0.15, 0.29), (0.8, 0.225), (self.height - 0.6, 0.02)];
            trunk.limb(&rings.map(|(y, radius)| (Vec3::Y * y, radius, Vec3::ONE)), if is_fine { 9 } else { 3 });
            vec![ScatterPart::new(trunk.0, &bark), ScatterPart::new(self.crown(is_fine).0, &needles)]
        };
        tree(version, Some(Solid::Capsule { radius: 0.28, height: self.height }))
    }
}

pub(super) fn pine() -> Scatter {
    let shape = Conifer { height: 15.0, crown: 11.8, spread: 3.4, boughs: 140, droop: 0.75 };
    shape.grown(&bough(34, Some(vec3(0.07, 0.108, 0.05))), vec3(0.2, 0.15, 0.115))
}

pub(super) fn larch() -> Scatter {
    let shape = Conifer { height: 18.0, crown: 12.5, spread: 3.2, boughs: 105, droop: 0.4 };
    shape.grown(&bough(24, Some(vec3(0.13, 0.17, 0.055))), vec3(0.24, 0.16, 0.115))
}

pub(super) fn dead_tree() -> Scatter {
    let shape = Conifer { height: 11.0, crown: 9.0, spread: 2.3, boughs: 40, droop: 0.55 };
    Scatter { sway: Some(0.001), ..shape.grown(&bough(12, None), vec3(0.3, 0.28, 0.25)) }
}
