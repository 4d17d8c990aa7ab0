//! Tiles: the pieces in which a terrain is uploaded to the GPU, each at the LOD at which it is seen.

use glam::{IVec2, UVec2, Vec2};

use crate::grid::{PAGE_CELLS, PageId};
use crate::paged::{GroundAttributes, Page, Pages, Painted};
use crate::surface::slope;
use crate::{Heightmap, Patch, Region, TerrainSurface};

/// The cells along each side of a tile.
pub const TILE_CELLS: u32 = PAGE_CELLS;
/// The samples along each side of a tile. Neighbours share their edge.
pub const TILE_SAMPLES: u32 = TILE_CELLS + 1;

/// Identifies a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// Its samples are 2^`level` of the terrain's samples apart.
    pub level: u32,
    /// Its column and row among the tiles of its level.
    pub at: UVec2,
}

impl TileId {
    /// The tile that a patch is drawn from. It is one level finer than the patch's grid, so the
    /// shading shows more than the triangles do.
    pub fn of(patch: Patch) -> Self {
        let level = patch.level.saturating_sub(1);
        Self { level, at: patch.first_sample() / (TILE_CELLS << level) }
    }

    /// The tile of the next coarser level that covers it.
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// The column and row of its north-west corner.
    pub fn first_sample(self) -> UVec2 {
        self.at * (TILE_CELLS << self.level)
    }

    /// Whether the tile depends on any sample of a region. Its slopes read samples past its edges.
    pub fn depends_on(self, region: Region) -> bool {
        let first = self.first_sample();
        region.overlaps(Region { first, last: first + (TILE_CELLS << self.level) }.grown(2 << self.level))
    }
}

/// [`TILE_SAMPLES`]² samples, row by row. Most values come in pairs: the value at this tile's LOD, and then the value
/// at the next coarser LOD, which a patch fades to as it morphs.
pub struct Tile {
    /// The heights, in the surface's levels.
    pub levels: Vec<[f32; 2]>,
    /// The slopes, in levels per column and per row.
    pub slopes: Vec<[Vec2; 2]>,
    /// Two words for each sample, or nothing unless the terrain is paged. The first word has a byte of wetness and a
    /// byte of lake, and then the same for the coarser LOD. Each half of the second word has a byte of paint, and above
    /// that a 7-bit index into [the palette](TerrainSurface::palette). Bit 15 of the second word marks the cell to the
    /// south-east as a hole.
    pub cover: Vec<[u32; 2]>,
    /// Whether `cover` has any hole.
    pub has_holes: bool,
}

fn grid(side: u32) -> impl Iterator<Item = UVec2> {
    Region::of_size(UVec2::splat(side)).samples()
}

/// The samples of the next coarser level along each side of a tile.
const COARSE: u32 = TILE_CELLS / 2 + 1;

/// Upsamples the coarser level: returns the mean of its samples around the tile's sample `at`.
#[inline]
fn between<T: std::iter::Sum + std::ops::Div<f32, Output = T> + Copy>(coarse: &[T], at: UVec2) -> T {
    let around = [at, at + UVec2::X, at + UVec2::Y, at + 1].map(|corner| corner / 2);
    around.into_iter().map(|corner| coarse[(corner.y * COARSE + corner.x) as usize]).sum::<T>() / 4.0
}

impl Tile {
    /// Builds a tile of a terrain, blocking on the pages that it needs.
    pub fn new(surface: &TerrainSurface, id: TileId) -> Self {
        surface
            .pages
            .as_ref()
            .map_or_else(|| Self::of_heightmap(&surface.heightmap, id), |pages| Self::of_pages(surface, pages, id))
    }

    fn of_heightmap(heightmap: &Heightmap, id: TileId) -> Self {
        let sample = |at: UVec2| id.first_sample() + (at << id.level);
        let coarse: Vec<_> = grid(COARSE).map(|at| slope(heightmap, sample(at * 2), 2 << id.level)).collect();
        Self {
            levels: grid(TILE_SAMPLES).map(sample).map(|at| [heightmap.level(at.x, at.y); 2]).collect(),
            slopes: grid(TILE_SAMPLES)
                .map(|at| [slope(heightmap, sample(at), 1 << id.level), between(&coarse, at)])
                .collect(),
            cover: Vec::new(),
            has_holes: false,
        }
    }

    fn of_pages(surface: &TerrainSurface, pages: &Pages, TileId { level, at }: TileId) -> Self {
        let id = PageId { level, at };
        let (own, parent, cell) = (pages.page(id), pages.page(id.parent()), (1u32 << level) as f32);
        let in_parent = |at: UVec2| (id.at % 2 * TILE_CELLS / 2 + at).as_ivec2();
        let traits_of = |page: &Page, at: IVec2| {
            let GroundAttributes { wetness, lake, .. } = page.traits[Page::index(at)];
            Vec2::new(wetness.into(), lake.into())
        };
        let slopes: Vec<_> = grid(COARSE).map(|at| parent.slope(in_parent(at)) / (2.0 * cell)).collect();
        let traits: Vec<_> = grid(COARSE).map(|at| traits_of(&parent, in_parent(at))).collect();

        let cover = |at: UVec2| {
            let (own_traits, coarser) = (traits_of(&own, at.as_ivec2()), between(&traits, at) + 0.5);
            let bytes = [own_traits.x, own_traits.y, coarser.x, coarser.y].map(|value| value as u8);
            let paint = Painted(own.paint.as_ref().map_or(0, |paint| paint[Page::index(at.as_ivec2())]));
            let is_hole = paint.hole().unwrap_or_else(|| surface.is_masked((id.corner().as_uvec2() + at) << level));
            [u32::from_le_bytes(bytes), if is_hole { paint.0 | Painted::HOLE } else { paint.0 }]
        };
        let cover: Vec<_> = grid(TILE_SAMPLES).map(cover).collect();
        Self {
            levels: grid(TILE_SAMPLES)
                .map(|at| [own.height(at.as_ivec2()), parent.height(in_parent(at / 2))])
                .collect(),
            slopes: grid(TILE_SAMPLES).map(|at| [own.slope(at.as_ivec2()) / cell, between(&slopes, at)]).collect(),
            has_holes: cover.iter().any(|[_, paint]| paint & Painted::HOLE != 0),
            cover,
        }
    }
}

impl TerrainSurface {
    /// The names of the layers that its [tiles](Tile::cover) are painted with.
    pub fn palette(&self) -> &[String] {
        self.pages.as_ref().map_or(&[], |pages| &pages.palette)
    }

    /// Returns the finest level at which one tile covers the whole terrain.
    pub fn top_level(&self) -> u32 {
        self.root().level.saturating_sub(1)
    }
}
