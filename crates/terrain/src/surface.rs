//! The triangles that a terrain stands for, and queries on them.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::noise::bilinear;
use crate::tile::slope;
use crate::{GroundHit, Heightmap, Mask, PATCH_CELLS, Patch, PreciseGroundHit, Region};

/// A terrain's triangles in its own space. Each cell is two, split from its north-east corner to
/// its south-west one. These are the triangles that are drawn near the camera.
#[derive(Clone)]
pub struct TerrainSurface {
    /// The samples.
    pub heightmap: Arc<Heightmap>,
    /// Metres for one column, one level and one row.
    pub step: DVec3,
    /// Where column 0, level 0, row 0 is.
    pub origin: DVec3,
    /// Where it has no triangles; see [`is_hole`](Self::is_hole).
    pub holes: Option<Arc<Mask>>,
}

impl TerrainSurface {
    /// The same ground with its holes filled.
    pub fn without_holes(self) -> Self {
        Self { holes: None, ..self }
    }

    /// The matrix from column, level and row to the terrain's own space.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * DAffine3::from_scale(self.step)
    }

    /// The smallest box around it.
    pub fn bounds(&self) -> Aabb {
        self.bounds_of(self.heightmap.quadtree.root())
    }

    /// The smallest box around a patch.
    #[inline]
    pub fn bounds_of(&self, patch: Patch) -> Aabb {
        let (start, end) = self.cells_of(patch);
        let [low, high] = self.heightmap.quadtree.range(patch);
        let (a, b) = (self.place(start, low).as_vec3(), self.place(end, high).as_vec3());
        Aabb::new(a.min(b), a.max(b))
    }

    /// A box around the ground in a region of samples that starts on the map.
    pub fn bounds_around(&self, samples: Region) -> Aabb {
        let last_cell = samples.last.min(self.heightmap.size() - 2).max(samples.first);
        let patches = (last_cell - samples.first).max_element() / PATCH_CELLS;
        let level = patches.max(1).ilog2().min(self.heightmap.quadtree.root().level);
        let [first, last] = [samples.first, last_cell].map(|at| at / (PATCH_CELLS << level));
        Region { first, last }.samples().map(|at| self.bounds_of(Patch { level, at })).collect()
    }

    /// The metres from its lowest point to its highest, or 3% of its width if it is flatter.
    pub fn relief(&self) -> f64 {
        let [lowest, highest] = self.heightmap.level_range().map(f64::from);
        ((highest - lowest) * self.step.y.abs()).max(0.03 * f64::from(self.heightmap.size().x - 1) * self.step.x)
    }

    /// Whether a cell is left out: the mask of holes is at least a half at its middle.
    #[inline]
    pub fn is_hole(&self, cell: UVec2) -> bool {
        self.holes.as_ref().is_some_and(|holes| holes.nearest(Mask::middle_of(cell, self.heightmap.size() - 1)) >= 0.5)
    }

    /// The rise for each metre along X and Z that shading uses at a column and row.
    pub(crate) fn smooth_slope(&self, sample: Vec2) -> Vec2 {
        bilinear(sample, |at| slope(&self.heightmap, at.as_uvec2(), 1)) * (self.step.y / self.step.xz()).as_vec2()
    }

    fn cells_of(&self, patch: Patch) -> (UVec2, UVec2) {
        (patch.first_sample(), (patch.first_sample() + patch.cells()).min(self.heightmap.size() - 1))
    }

    /// Where the sample at a column and row is.
    #[inline]
    pub fn vertex(&self, sample: UVec2) -> DVec3 {
        self.place(sample, self.heightmap.level(sample.x, sample.y))
    }

    /// The samples of a cell's two triangles, counter-clockwise from above.
    #[inline]
    pub fn corners_of(cell: UVec2) -> [[UVec2; 3]; 2] {
        let (north_east, south_west) = (cell + UVec2::X, cell + UVec2::Y);
        [[cell, south_west, north_east], [cell + 1, north_east, south_west]]
    }

    #[inline]
    fn place(&self, sample: UVec2, level: f32) -> DVec3 {
        self.origin + DVec3::new(sample.x.into(), level.into(), sample.y.into()) * self.step
    }

    /// The corner of a cell's triangle that has the right angle, and the triangle's slopes along X and Z.
    fn triangle(&self, cell: UVec2, south_east: bool) -> (DVec3, DVec2) {
        let [corner, along_z, along_x] = Self::corners_of(cell)[usize::from(south_east)].map(|at| self.vertex(at));
        let (along_x, along_z) = (along_x - corner, along_z - corner);
        (corner, DVec2::new(along_x.y / along_x.x, along_z.y / along_z.z))
    }

    /// A point's place in columns and rows.
    pub fn in_samples(&self, point: DVec2) -> DVec2 {
        (point - self.origin.xz()) / self.step.xz()
    }

    pub(crate) fn below(&self, point: DVec2) -> Option<(DVec3, DVec3)> {
        // A point computed to lie on the rim must not miss it by rounding.
        const RIM: f64 = 1e-3;

        let (at, last) = (self.in_samples(point), self.heightmap.size() - 1);
        if !(at.cmpge(DVec2::splat(-RIM)) & at.cmple(last.as_dvec2() + RIM)).all() {
            return None;
        }
        (!self.is_hole(at.as_uvec2().min(last - 1))).then(|| self.at_sample(at))
    }

    /// The point and normal at a column and row, hole or not.
    pub(crate) fn at_sample(&self, at: DVec2) -> (DVec3, DVec3) {
        let (cell, point) = (at.as_uvec2().min(self.heightmap.size() - 2), self.origin.xz() + at * self.step.xz());
        let (corner, slope) = self.triangle(cell, (at - cell.as_dvec2()).element_sum() > 1.0);
        (DVec3::new(point.x, corner.y + slope.dot(point - corner.xz()), point.y), normal_of(slope))
    }

    /// The height at a point, or `None` off the terrain or in a hole.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.height_below(DVec2::new(x.into(), z.into())).map(|height| height as f32)
    }

    /// The same in double precision.
    pub fn height_below(&self, point: DVec2) -> Option<f64> {
        self.below(point).map(|(point, _)| point.y)
    }

    /// The normal of the triangle at a point, or `None` off the terrain or in a hole.
    pub fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        self.below(DVec2::new(x.into(), z.into())).map(|(_, normal)| normal.as_vec3())
    }

    /// Where a ray first meets the ground, from above or below.
    pub fn raycast(&self, from: Vec3, direction: Vec3) -> Option<GroundHit> {
        self.precise_raycast(from.as_dvec3(), direction.as_dvec3()).map(PreciseGroundHit::rounded)
    }

    /// [`raycast`](Self::raycast) in double precision.
    pub fn precise_raycast(&self, from: DVec3, direction: DVec3) -> Option<PreciseGroundHit> {
        self.cast(from, direction).map(PreciseGroundHit::new)
    }

    pub(crate) fn cast(&self, from: DVec3, direction: DVec3) -> Option<(DVec3, DVec3)> {
        let (along, normal) = self.cast_up_to(from, direction, f64::INFINITY)?;
        Some((from + direction * along, normal))
    }
}

pub(crate) fn normal_of(slope: DVec2) -> DVec3 {
    DVec3::new(-slope.x, 1.0, -slope.y).normalize()
}
