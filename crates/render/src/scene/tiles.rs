//! The tiles of one heightmap that are on the GPU: those in view, and those that lately were.

use glam::UVec2;
use half::f16;
use orogen_terrain::{Heightmap, Revision, TILE_CELLS, TILE_SAMPLES, Tile, TileId};
use rayon::prelude::*;
use wgpu::{TextureFormat, TextureView};

use super::Residents;
use crate::gpu::{Gpu, HDR, Recorder};

const MOST_ACROSS: u32 = Gpu::MAX_TEXTURE_SIDE / TILE_SAMPLES;

/// Slopes are stored divided by this, so that the steepest and the gentlest both fit a half float.
/// It is a power of 16, so that sculpting seldom changes it.
pub(super) fn slope_unit(heightmap: &Heightmap) -> f32 {
    let [lowest, highest] = heightmap.level_range();
    16f32.powf(((highest - lowest) / 16384.0).max(f32::MIN_POSITIVE).log(16.0).ceil())
}

pub(super) struct TileAtlas {
    /// The bits of floats.
    pub levels: TextureView,
    pub slopes: TextureView,
    /// Tiles along each side.
    across: u32,
    residents: Residents<TileId>,
    /// The heightmap's revision and slope unit that the tiles are of.
    cut_from: (Revision, f32),
}

impl TileAtlas {
    pub fn new(gpu: &Gpu, heightmap: &Heightmap) -> Self {
        // Room for a small heightmap whole, and for a view of a large one.
        let finest = (heightmap.size() - 1).map(|cells| cells.div_ceil(TILE_CELLS)).element_product();
        Self::with_room(gpu, heightmap, (finest * 4 / 3 + 8).min(600))
    }

    fn with_room(gpu: &Gpu, heightmap: &Heightmap, tiles: u32) -> Self {
        let across = (tiles.isqrt() + 1).min(MOST_ACROSS);
        let size = UVec2::splat(across * TILE_SAMPLES).extend(1);
        let texture = |label, format| gpu.texture(&Gpu::describe(label, size, format, wgpu::TextureUsages::COPY_DST));
        let (levels, slopes) = (texture("terrain levels", TextureFormat::R32Uint), texture("terrain slopes", HDR));
        let cut_from = (heightmap.revision(), slope_unit(heightmap));
        Self { levels, slopes, across, residents: Residents::new(across.pow(2)), cut_from }
    }

    /// Drops the tiles that changes to the heightmap have touched, and says whether there were changes.
    pub fn follow(&mut self, heightmap: &Heightmap) -> bool {
        if heightmap.revision() == self.cut_from.0 {
            return false;
        }
        let now = (heightmap.revision(), slope_unit(heightmap));
        let changed = heightmap.changed_since(self.cut_from.0).filter(|_| now.1 == self.cut_from.1);
        self.residents.forget(|tile| changed.as_ref().is_none_or(|all| all.iter().any(|&part| tile.depends_on(part))));
        self.cut_from = now;
        true
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.across * TILE_SAMPLES).pow(2) * 12
    }

    /// A resident tile's column and row in the atlas.
    pub fn place_of(&self, tile: TileId) -> Option<UVec2> {
        self.residents.place_of(tile).map(|place| UVec2::new(place % self.across, place / self.across))
    }

    /// Brings in the tiles that are missing, in place of those unused for longest. If the frame
    /// needs more than fit, this becomes a larger atlas; earlier passes keep the old textures.
    pub fn require(&mut self, recorder: &mut Recorder, heightmap: &Heightmap, tiles: &[TileId], frame: u64) {
        let missing = self.residents.missing(tiles.iter().copied(), frame);
        if missing.is_empty() {
            return;
        }
        let admitted = self.residents.admit(&missing, frame);
        if admitted.len() < missing.len() && self.across < MOST_ACROSS {
            *self = Self::with_room(&recorder.gpu, heightmap, (self.residents.capacity + missing.len() as u32) * 3 / 2);
            return self.require(recorder, heightmap, tiles, frame);
        }

        let unit = slope_unit(heightmap);
        let cut = |&(id, place): &(TileId, u32)| {
            let tile = Tile::new(heightmap, id);
            let pack = |[own, coarser]: [glam::Vec2; 2]| {
                [own.x, own.y, coarser.x, coarser.y].map(|slope| f16::from_f32(slope / unit))
            };
            (place, tile.levels, tile.slopes.into_iter().map(pack).collect::<Vec<_>>())
        };
        for (place, levels, slopes) in admitted.par_iter().with_min_len(4).map(cut).collect::<Vec<_>>() {
            let corner = (UVec2::new(place % self.across, place / self.across) * TILE_SAMPLES).extend(0);
            recorder.write_texels(&self.levels, corner, UVec2::splat(TILE_SAMPLES), &levels);
            recorder.write_texels(&self.slopes, corner, UVec2::splat(TILE_SAMPLES), &slopes);
        }
    }
}
