//! Modelling rigid meshes from tubes, planks and sheets, with vertex colours.

use std::f32::consts::TAU;

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Influences, ModelNode, Primitive};

pub const WOOD: u32 = 0xa87c4a;
pub const OLD_WOOD: u32 = 0x6b5238;
pub const IRON: u32 = 0x2e2c2c;
/// The one colour that is drawn without grain.
pub const STONE: u32 = 0x7f7a72;

/// A horizontal ellipse.
#[derive(Clone, Copy)]
pub struct Ring {
    center: Vec3,
    radii: Vec2,
    color: u32,
}

pub fn ring(y: f32, radius: f32, color: u32) -> Ring {
    Ring { center: Vec3::Y * y, radii: Vec2::splat(radius), color }
}

impl Ring {
    /// Returns the ring with another radius along Z.
    pub fn deep(self, radius: f32) -> Self {
        Self { radii: self.radii.with_y(radius), ..self }
    }
}

/// Hashes a seed to a pseudo-random number from 0 to 1.
pub fn chance(seed: u32) -> f32 {
    (seed.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

/// A mesh builder. Each piece gets its own shade, and a wood grain that runs along it.
#[derive(Default)]
pub struct Clay(Mesh);

impl Clay {
    /// Joins rows of points into a surface. Each row has a colour and the same number of points. The grain runs from
    /// row to row.
    pub fn sheet(&mut self, rows: &[(Vec<Vec3>, u32)], seed: u32) {
        let (mesh, shade) = (&mut self.0, 0.72 + 0.45 * chance(seed));
        for (level, (points, color)) in rows.iter().enumerate() {
            let (first, width) = (mesh.positions.len() as u32, points.len() as u32);
            let mut uv = vec2(chance(seed + 1), 0.4 * points[0].distance(rows[0].0[0]) + chance(seed + 2));
            for (index, point) in points.iter().enumerate() {
                uv.x += 1.5 * point.distance(points[index.saturating_sub(1)]);
                mesh.positions.push(*point);
                mesh.colors.push(Color::hex(*color) * shade);
                mesh.uvs.push(if *color == STONE { Vec2::splat(chance(seed)) } else { uv });
            }
            for a in (first..first + width - 1).filter(|_| level > 0) {
                mesh.indices.extend([a - width, a + 1 - width, a + 1, a - width, a + 1, a]);
            }
        }
    }

    /// Joins rings from the lowest up, and closes the ends. With four sides it is a box whose half-sizes are the radii.
    pub fn tube(&mut self, place: Affine3A, sides: u32, rings: &[Ring]) -> &mut Self {
        let shut = |ring: &Ring| Ring { radii: Vec2::ZERO, ..*ring };
        let row = |ring: Ring| {
            let around = |side: u32| {
                let it = Vec2::from_angle(TAU * (side as f32 + 0.5) / sides as f32) * ring.radii
                    / (TAU / 2.0 / sides as f32).cos();
                place.transform_point3(ring.center + vec3(it.x, 0.0, -it.y))
            };
            ((0..=sides).map(around).collect(), ring.color)
        };
        let all = rings.first().map(shut).into_iter().chain(rings.iter().copied()).chain(rings.last().map(shut));
        self.sheet(&Vec::from_iter(all.map(row)), self.0.positions.len() as u32);
        self
    }

    /// A straight piece of wood or iron.
    pub fn beam(
        &mut self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        sides: u32,
        radius: f32,
        color: u32,
    ) -> &mut Self {
        let (place, length) = along(from.into(), to.into());
        self.tube(place, sides, &[ring(0.0, radius, color), ring(length, radius, color)])
    }

    /// A board that runs in a plane of X and Y. `size` is its width in that plane, and its extent along Z.
    pub fn plank(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, size: [f32; 2], color: u32) -> &mut Self {
        let (place, length) = along(from.into(), to.into());
        self.tube(place, 4, &[0.0, length].map(|y| ring(y, size[0] / 2.0, color).deep(size[1] / 2.0)))
    }

    /// Returns a flat-shaded model with one node.
    pub fn carved(&self, material: &Handle<Material>) -> Model {
        let has_area = |corners: &[usize; 3]| {
            let [a, b, c] = corners.map(|corner| self.0.positions[corner]);
            (b - a).cross(c - a).length_squared() > 1e-12
        };
        let indices = Vec::from_iter(self.0.triangles().filter(has_area).flatten().map(|corner| corner as u32));
        let mesh = self.0.clone().with_indices(indices).flat_shaded().into();
        Model {
            nodes: vec![ModelNode { name: "mesh".into(), mesh: Some(0), ..ModelNode::default() }],
            meshes: vec![vec![Primitive {
                mesh,
                material: Some(0),
                influences: Influences::default(),
                targets: Vec::new(),
            }]],
            materials: vec![("paint".into(), material.clone())],
            ..Model::default()
        }
    }
}

/// Returns a transform whose Y axis runs from one point to another, and the distance between them.
fn along(from: Vec3, to: Vec3) -> (Affine3A, f32) {
    let (way, length) = (to - from).normalize_and_length();
    (Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, way), from), length)
}

pub fn at(point: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_translation(point.into())
}

/// The material of every `Clay` mesh: a texture of streaks that shades the vertex colours.
pub fn grain() -> Material {
    let streaks = Image::from_fn(128, 128, |x, y| {
        let wander = 2.5 * (TAU * y as f32 / 128.0 + 0.2 * x as f32).sin();
        let fibre = |width: f32| chance(((x as f32 + 128.0 + wander) / width) as u32 % (128.0 / width) as u32 + 7);
        Color::grey(0.55 + 0.25 * fibre(1.0) + 0.2 * fibre(4.0))
    });
    Material { roughness: 0.85, color_map: Some(Texture::new(streaks).into()), ..Material::default() }
}
