//! Scatter as rays see it: a volume of small, randomly oriented leaves, described only by their density and height.
//!
//! This is the *turbid medium* model of forest science. Its extinction per metre is half the leaf area per cubic metre.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_scene::Material;
use orogen_terrain::ScatterPart;
use rustc_hash::FxHashMap;

use crate::scene::colors::{self, MeanColors};

/// Sums over some leaves, each weighted by its area.
#[derive(Clone, Copy, Default)]
pub(super) struct Leaves {
    pub area: f32,
    height: f32,
    squared_height: f32,
    color: Vec3,
}

impl Leaves {
    /// Adds `other`, scaled by `scale` about the foot of its plant and weighted by `share`.
    pub fn add(&mut self, other: &Self, scale: f32, share: f32) {
        let weight = scale * scale * share;
        self.area += other.area * weight;
        self.height += other.height * scale * weight;
        self.squared_height += other.squared_height * scale * scale * weight;
        self.color += other.color * weight;
    }

    /// The bottom and the top of an even layer whose heights have the same mean and variance.
    pub fn layer(&self) -> Vec2 {
        let mean = self.height / self.area;
        mean + Vec2::new(-1.0, 1.0) * (3.0 * (self.squared_height / self.area - mean * mean)).max(0.0).sqrt()
    }

    /// The fraction of the intercepted light that the leaves scatter.
    pub fn albedo(&self) -> Vec3 {
        self.color / self.area
    }
}

/// One plant's leaves at a scale of 1.
pub(super) struct Crown {
    /// The leaves in vertical columns, each with its X and Z.
    pub columns: Vec<(Vec2, Leaves)>,
    pub whole: [(Vec2, Leaves); 1],
    pub radius: f32,
    /// The width of a column.
    pub width: f32,
}

impl Crown {
    pub fn new(parts: &[ScatterPart], radius: f32, colors: &mut MeanColors) -> Self {
        const COLUMNS_IN_RADIUS: f32 = 4.0;
        const MOST_TRIANGLES: usize = 20_000;
        /// Where a triangle is sampled, as the weights of its corners.
        const POINTS: [[f32; 3]; 4] = [[4.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 4.0], [2.0; 3]];

        let (width, mut columns) = (radius / COLUMNS_IN_RADIUS, FxHashMap::<IVec2, Leaves>::default());
        for ScatterPart { mesh, material } in parts {
            let material = material.as_ref().map_or_else(|| Material::default().into(), |it| it.get());
            let (mesh, albedo) = (mesh.get(), colors.albedo_of(&material));
            // Only half of a closed surface faces any one ray.
            let is_leafy = material.raster.get().cull == orogen_scene::Cull::None;
            let (share, gain) = if is_leafy { (albedo.w, 1.0 + material.translucency) } else { (0.5 * albedo.w, 1.0) };
            let stride = mesh.triangle_count().div_ceil(MOST_TRIANGLES).max(1);
            for corners in mesh.triangles().step_by(stride) {
                let [a, b, c] = corners.map(|corner| mesh.positions[corner]);
                let area = 0.5 * (b - a).cross(c - a).length() * share * stride as f32 / POINTS.len() as f32;
                let color = (albedo * colors::of_triangle(&mesh, corners)).truncate() * gain * area;
                for at in POINTS.map(|[u, v, w]| (a * u + b * v + c * w) / 6.0) {
                    let leaves = Leaves { area, height: area * at.y, squared_height: area * at.y * at.y, color };
                    columns.entry((at.xz() / width).round().as_ivec2()).or_default().add(&leaves, 1.0, 1.0);
                }
            }
        }
        let mut whole = Leaves::default();
        columns.values().for_each(|leaves| whole.add(leaves, 1.0, 1.0));
        let columns = columns.into_iter().map(|(at, leaves)| (at.as_vec2() * width, leaves)).collect();
        Self { columns, whole: [(Vec2::ZERO, whole)], radius, width }
    }
}
