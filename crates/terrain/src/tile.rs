//! The pieces in which a heightmap goes to the GPU, each at the detail that it is seen in.

use glam::{UVec2, Vec2};

use crate::{Heightmap, Patch, Region};

/// The cells along each side of a tile.
pub const TILE_CELLS: u32 = 64;
/// The samples along each side of a tile. Neighbours share their edge.
pub const TILE_SAMPLES: u32 = TILE_CELLS + 1;

/// Which tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// Its samples are 2^`level` heightmap samples apart.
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

    /// The column and row of its north-west corner.
    pub fn first_sample(self) -> UVec2 {
        self.at * (TILE_CELLS << self.level)
    }

    /// Whether it is cut from any sample of a region. Its slopes look past its edges.
    pub fn depends_on(self, region: Region) -> bool {
        let first = self.first_sample();
        region.overlaps(Region { first, last: first + (TILE_CELLS << self.level) }.grown(2 << self.level))
    }
}

/// [`TILE_SAMPLES`]² samples, row by row.
pub struct Tile {
    /// The heightmap's own levels.
    pub levels: Vec<f32>,
    /// Levels for each column and for each row: first as this tile's level has them, then as the
    /// next coarser one does, to fade to as the patch morphs.
    pub slopes: Vec<[Vec2; 2]>,
}

impl Tile {
    /// Cuts a tile from a heightmap.
    pub fn new(heightmap: &Heightmap, id: TileId) -> Self {
        const COARSE: u32 = TILE_CELLS / 2 + 1;

        let sample = |at: UVec2| id.first_sample() + (at << id.level);
        let grid = |side: u32| Region::of_size(UVec2::splat(side)).samples();
        let coarse: Vec<_> = grid(COARSE).map(|at| slope(heightmap, sample(at * 2), 2 << id.level)).collect();
        let between = |at: UVec2| {
            let around = [at, at + UVec2::X, at + UVec2::Y, at + 1].map(|corner| corner / 2);
            around.iter().map(|corner| coarse[(corner.y * COARSE + corner.x) as usize]).sum::<Vec2>() / 4.0
        };
        Self {
            levels: grid(TILE_SAMPLES).map(sample).map(|at| heightmap.level(at.x, at.y)).collect(),
            slopes: grid(TILE_SAMPLES).map(|at| [slope(heightmap, sample(at), 1 << id.level), between(at)]).collect(),
        }
    }
}

/// The central difference over `reach` samples each way, or as far as the map goes.
pub(crate) fn slope(heightmap: &Heightmap, at: UVec2, reach: u32) -> Vec2 {
    let last = heightmap.size() - 1;
    let at = at.min(last);
    let (before, after) = (at.saturating_sub(UVec2::splat(reach)), (at + reach).min(last));
    let level = |column, row| heightmap.level(column, row);
    Vec2::new(level(after.x, at.y) - level(before.x, at.y), level(at.x, after.y) - level(at.x, before.y))
        / (after - before).as_vec2()
}
