//! The terrain component, and the triangles that it stands for.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, Handle, Result};
use orogen_scene::{Aabb, Material};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{GroundHit, Heightmap, Patch};

/// Ground from a heightmap, centred on its object in X and Z. Columns run along +X and rows along
/// +Z, so the image's top, north, is −Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Terrain {
    /// A grey image of 8 or 16 bits: PNG, JPEG, BMP or TGA.
    pub heightmap: Handle<Heightmap>,
    /// Metres between samples along X and along Z. Default: 1.
    #[serde(default)]
    #[schemars(with = "Option<[f32; 2]>")]
    pub cell_size: Option<Vec2>,
    /// The heights in metres of level 0 and of the image's full scale. Default: 0 and a tenth of
    /// the terrain's width.
    #[serde(default)]
    pub height_range: Option<[f32; 2]>,
    /// Its first texture coordinates tile every `tile_size`, and its second span the whole terrain
    /// once. Default: generated grass, rock and snow.
    #[serde(default)]
    pub material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    #[serde(default)]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub tile_size: Option<f32>,
}

impl Terrain {
    /// A terrain with the default size and look.
    pub fn new(heightmap: impl Into<Handle<Heightmap>>) -> Self {
        Self { heightmap: heightmap.into(), cell_size: None, height_range: None, material: None, tile_size: None }
    }

    /// A terrain of `width` × `height` samples, `cell_size` metres apart, whose height in metres at
    /// each X and Z is what `height_at` gives, to 1/65,535 of the relief.
    pub fn from_fn(
        width: u32,
        height: u32,
        cell_size: f32,
        height_at: impl Fn(f32, f32) -> f32 + Sync,
    ) -> Result<Self> {
        let center = (UVec2::new(width, height).as_vec2() - 1.0) * 0.5;
        let sample = |column: u32, row: u32| {
            height_at((column as f32 - center.x) * cell_size, (row as f32 - center.y) * cell_size)
        };
        // Each sample is taken twice, rather than held as a float at three times the memory.
        let rows = if width.max(height) <= Heightmap::MAX_SIDE { height } else { 0 };
        let widen = |[low, high]: [f32; 2], [a, b]: [f32; 2]| [low.min(a), high.max(b)];
        let none = [f32::INFINITY, f32::NEG_INFINITY];
        let row_range = |row| (0..width).map(|column| [sample(column, row); 2]).fold(none, widen);
        let [low, high] = (0..rows).into_par_iter().map(row_range).reduce(|| none, widen);
        let heightmap = Heightmap::from_fn(width, height, |column, row| (sample(column, row) - low) / (high - low))?;
        Ok(Self { cell_size: Some(Vec2::splat(cell_size)), height_range: Some([low, high]), ..Self::new(heightmap) })
    }

    /// The ground as it is now, for queries in the terrain's own space.
    pub fn surface(&self) -> TerrainSurface {
        let heightmap = self.heightmap.get();
        let cell = self.cell_size.unwrap_or(Vec2::ONE).as_dvec2();
        let extent = (heightmap.size() - 1).as_dvec2() * cell;
        let [low, high] = self.height_range.map_or([0.0, extent.x / 10.0], |range| range.map(f64::from));
        TerrainSurface {
            step: DVec3::new(cell.x, (high - low) / f64::from(heightmap.full_scale()), cell.y),
            origin: DVec3::new(-extent.x / 2.0, low, -extent.y / 2.0),
            heightmap,
        }
    }
}

impl Component for Terrain {
    fn check(&self) -> Result<(), String> {
        let cell = self.cell_size.unwrap_or(Vec2::ONE);
        if ![cell.x, cell.y, self.tile_size.unwrap_or(1.0)].iter().all(|metres| (1e-4..=1e6).contains(metres)) {
            return Err("`cell_size` and `tile_size` must be from 0.0001 to 1,000,000 metres".into());
        }
        if !self.height_range.iter().flatten().all(|metres| metres.abs() <= 1e9) {
            return Err("`height_range` must be two finite numbers, within ±1e9 metres".into());
        }
        Ok(())
    }
}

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
}

impl TerrainSurface {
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

    fn cells_of(&self, patch: Patch) -> (UVec2, UVec2) {
        (patch.first_sample(), (patch.first_sample() + patch.cells()).min(self.heightmap.size() - 1))
    }

    #[inline]
    fn place(&self, sample: UVec2, level: u16) -> DVec3 {
        self.origin + DVec3::new(sample.x.into(), level.into(), sample.y.into()) * self.step
    }

    /// The corner of a cell's triangle that has the right angle, and the triangle's slopes along X and Z.
    fn triangle(&self, cell: UVec2, south_east: bool) -> (DVec3, DVec2) {
        let vertex = |at: UVec2| self.place(at, self.heightmap.level(at.x, at.y));
        let (north_east, south_west) = (vertex(cell + UVec2::X), vertex(cell + UVec2::Y));
        let (corner, along_x, along_z) = if south_east {
            (vertex(cell + 1), south_west, north_east)
        } else {
            (vertex(cell), north_east, south_west)
        };
        let (along_x, along_z) = (along_x - corner, along_z - corner);
        (corner, DVec2::new(along_x.y / along_x.x, along_z.y / along_z.z))
    }

    /// A point's place in columns and rows.
    fn in_samples(&self, point: DVec2) -> DVec2 {
        (point - self.origin.xz()) / self.step.xz()
    }

    pub(crate) fn below(&self, point: DVec2) -> Option<(DVec3, DVec3)> {
        // A point computed to lie on the rim must not miss it by rounding.
        const RIM: f64 = 1e-3;

        let (at, last) = (self.in_samples(point), self.heightmap.size() - 1);
        if !(at.cmpge(DVec2::splat(-RIM)) & at.cmple(last.as_dvec2() + RIM)).all() {
            return None;
        }
        let cell = at.as_uvec2().min(last - 1);
        let (corner, slope) = self.triangle(cell, (at - cell.as_dvec2()).element_sum() > 1.0);
        Some((DVec3::new(point.x, corner.y + slope.dot(point - corner.xz()), point.y), normal_of(slope)))
    }

    /// The height at a point, or `None` off the terrain.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.below(DVec2::new(x.into(), z.into())).map(|(point, _)| point.y as f32)
    }

    /// The normal of the triangle at a point, or `None` off the terrain.
    pub fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        self.below(DVec2::new(x.into(), z.into())).map(|(_, normal)| normal.as_vec3())
    }

    /// Where a ray first meets the ground, from above or below.
    pub fn raycast(&self, from: Vec3, direction: Vec3) -> Option<GroundHit> {
        self.cast(from.as_dvec3(), direction.as_dvec3()).map(GroundHit::new)
    }

    pub(crate) fn cast(&self, from: DVec3, direction: DVec3) -> Option<(DVec3, DVec3)> {
        let mut nearest = (f64::INFINITY, DVec3::Y);
        let mut patches = vec![self.heightmap.quadtree.root()];
        while let Some(patch) = patches.pop() {
            let bounds = self.bounds_of(patch);
            let margin = 1e-6 * bounds.min.abs().max(bounds.max.abs()).max_element();
            if !ray_enters(bounds.grown(margin), from, direction, nearest.0) {
                continue;
            }
            if patch.level > 0 {
                patches.extend(self.heightmap.quadtree.children(patch));
                continue;
            }
            let (start, end) = self.cells_of(patch);
            for cell in (start.y..end.y).flat_map(|row| (start.x..end.x).map(move |column| UVec2::new(column, row))) {
                for south_east in [false, true] {
                    let (corner, slope) = self.triangle(cell, south_east);
                    let normal = DVec3::new(-slope.x, 1.0, -slope.y);
                    let along = normal.dot(corner - from) / normal.dot(direction);
                    let within = self.in_samples((from + direction * along).xz()) - cell.as_dvec2();
                    let legs = if south_east { 1.0 - within } else { within };
                    if (0.0..nearest.0).contains(&along)
                        && legs.min_element() >= -1e-7
                        && legs.element_sum() <= 1.0 + 1e-7
                    {
                        nearest = (along, normal);
                    }
                }
            }
        }
        nearest.0.is_finite().then(|| (from + direction * nearest.0, nearest.1.normalize()))
    }
}

fn normal_of(slope: DVec2) -> DVec3 {
    DVec3::new(-slope.x, 1.0, -slope.y).normalize()
}

/// Whether a ray is in a box at some point before `limit`.
fn ray_enters(bounds: Aabb, from: DVec3, direction: DVec3, limit: f64) -> bool {
    let (a, b) = ((bounds.min.as_dvec3() - from) / direction, (bounds.max.as_dvec3() - from) / direction);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(limit)
}
