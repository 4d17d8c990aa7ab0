//! The GPU atlas of one terrain's tiles. It holds the tiles that are in view, or were recently.
//!
//! A heightmap's tiles are cut when a view needs them. A paged terrain's tiles are generated in the background in live
//! frames, and their patches are drawn from a coarser tile meanwhile. A tile is first needed where its patches are
//! fully morphed to the coarser tile, so with a steadily moving camera the fallback is invisible.

use glam::{DVec2, UVec2};
use half::f16;
use orogen_terrain::{Region, Revision, TILE_CELLS, TILE_SAMPLES, TerrainSurface, Tile, TileId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::SlotCache;
use super::jobs::Jobs;
use crate::gpu::{Gpu, HDR, Recorder};

const MOST_ACROSS: u32 = Gpu::MAX_TEXTURE_SIDE / TILE_SAMPLES;
const TEXELS: u32 = TILE_SAMPLES * TILE_SAMPLES;
/// The most tiles that are being made at once.
const MOST_JOBS: usize = 24;
/// The most levels by which a fallback tile may be coarser. Beyond that, the frame waits for a tile.
const WIDEST_GAP: u32 = 4;

/// Slopes are stored divided by this, so that the steepest and the gentlest both fit a half float.
/// It is a power of 16, so that sculpting seldom changes it.
pub(super) fn slope_unit(surface: &TerrainSurface) -> f32 {
    if surface.is_paged() {
        return surface.step.x as f32;
    }
    let [lowest, highest] = surface.level_range();
    16f32.powf(((highest - lowest) / 16384.0).max(f32::MIN_POSITIVE).log(16.0).ceil())
}

/// A tile as it is uploaded.
struct Packed {
    /// The tile, with its slopes moved to `slopes`.
    tile: Tile,
    slopes: Vec<[f16; 4]>,
    revision: Revision,
}

impl Packed {
    fn new(surface: &TerrainSurface, id: TileId) -> Self {
        let (mut tile, unit) = (Tile::new(surface, id), slope_unit(surface));
        let pack =
            |[own, coarser]: [glam::Vec2; 2]| [own.x, own.y, coarser.x, coarser.y].map(|it| f16::from_f32(it / unit));
        let slopes = std::mem::take(&mut tile.slopes).into_iter().map(pack).collect();
        Self { tile, slopes, revision: surface.revision() }
    }
}

/// The location of a patch's tile in the atlas.
pub(super) struct TileLocation {
    /// The tile's column and row in the atlas.
    pub place: UVec2,
    pub level: u32,
    pub has_holes: bool,
}

pub(super) struct TileAtlas {
    /// The heights, stored as the bits of floats.
    pub levels: TextureView,
    pub slopes: TextureView,
    /// [`Tile::cover`] of each slot, for a paged terrain.
    pub cover: Option<wgpu::Buffer>,
    /// The number of tiles in each row of the atlas.
    across: u32,
    most_rows: u32,
    residents: SlotCache<TileId>,
    has_holes: Vec<bool>,
    /// The terrain's revision, slope unit and size when the tiles were cut.
    cut_from: (Revision, f32, UVec2),
    /// Tiles that an edit invalidated. A frame waits for these, as a coarser fallback would flicker.
    edited: FxHashSet<TileId>,
    /// Tiles whose fallback was visibly coarser.
    missed: FxHashSet<TileId>,
    jobs: Jobs<TileId, Packed>,
    first_frame: Option<u64>,
}

impl TileAtlas {
    pub fn new(gpu: &Gpu, surface: &TerrainSurface) -> Self {
        let tiles_at = |level| {
            (surface.size() - 1).map(|cells| cells.div_ceil(TILE_CELLS << level)).as_u64vec2().element_product()
        };
        let all = (0..=surface.top_level()).map(tiles_at).sum::<u64>().min(u32::MAX.into()) as u32;
        let across = all.min(MOST_ACROSS);
        let most_rows =
            if surface.is_paged() { (Gpu::MAX_BINDING / u64::from(8 * TEXELS * across)) as u32 } else { MOST_ACROSS };
        // Start with room for all of a small terrain, or for one view of a large terrain.
        let rows = all.min(600).div_ceil(across);
        let (levels, slopes, cover) = Self::allocate(gpu, UVec2::new(across, rows), surface.is_paged());
        Self {
            levels,
            slopes,
            cover,
            across,
            most_rows,
            residents: SlotCache::new(across * rows),
            has_holes: vec![false; (across * rows) as usize],
            cut_from: (surface.revision(), slope_unit(surface), surface.size()),
            edited: FxHashSet::default(),
            missed: FxHashSet::default(),
            jobs: Jobs::default(),
            first_frame: None,
        }
    }

    fn allocate(gpu: &Gpu, tiles: UVec2, has_cover: bool) -> (TextureView, TextureView, Option<wgpu::Buffer>) {
        let (size, usage) = ((tiles * TILE_SAMPLES).extend(1), TextureUsages::COPY_DST | TextureUsages::COPY_SRC);
        let texture = |label, format| gpu.texture(&Gpu::describe(label, size, format, usage));
        let bytes = u64::from(8 * TEXELS * tiles.element_product());
        let cover =
            has_cover.then(|| gpu.buffer("terrain cover", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        (texture("terrain levels", TextureFormat::Rg32Uint), texture("terrain slopes", HDR), cover)
    }

    /// Grows the atlas by at least `more` tiles if it can, keeping its contents. Earlier passes keep the old textures.
    fn grow(&mut self, gpu: &Gpu, more: u32) {
        let rows = ((self.residents.capacity + more) * 5 / 4).div_ceil(self.across).min(self.most_rows);
        if rows * self.across <= self.residents.capacity {
            return;
        }
        let (levels, slopes, cover) = Self::allocate(gpu, UVec2::new(self.across, rows), self.cover.is_some());
        gpu.submit_now(|encoder| {
            for (old, new) in
                [(&self.levels, &levels), (&self.slopes, &slopes)].map(|(old, new)| (old.texture(), new.texture()))
            {
                encoder.copy_texture_to_texture(old.as_image_copy(), new.as_image_copy(), old.size());
            }
            self.cover
                .iter()
                .zip(&cover)
                .for_each(|(old, new)| encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size()));
        });
        (self.levels, self.slopes, self.cover) = (levels, slopes, cover);
        self.residents.grow(rows * self.across);
        self.has_holes.resize(self.residents.capacity as usize, false);
    }

    /// Drops the tiles that changes to the terrain affect. Returns whether the terrain changed.
    pub fn follow(&mut self, gpu: &Gpu, surface: &TerrainSurface) -> bool {
        if surface.revision() == self.cut_from.0 {
            return false;
        }
        let now = (surface.revision(), slope_unit(surface), surface.size());
        match surface.changed_since(self.cut_from.0).filter(|_| (now.1, now.2) == (self.cut_from.1, self.cut_from.2)) {
            Some(changed) => {
                self.edited.extend(self.residents.forget(|tile| changed.iter().any(|&part| tile.depends_on(part))))
            }
            None => *self = Self::new(gpu, surface),
        }
        self.cut_from = now;
        true
    }

    /// Uploads the tiles that were generated in the background. Returns the regions whose shadows are out of date as a
    /// result.
    pub fn receive(&mut self, recorder: &mut Recorder, surface: &TerrainSurface, frame: u64) -> Vec<Region> {
        let mut done = self.jobs.take_done();
        done.retain(|(id, packed)| {
            let is_current =
                surface.changed_since(packed.revision).is_some_and(|all| all.iter().all(|&part| !id.depends_on(part)));
            is_current && self.residents.place_of(*id).is_none()
        });
        let missed = done.iter().filter(|(id, _)| self.missed.remove(id));
        let region =
            |id: &TileId| Region { first: id.first_sample(), last: id.first_sample() + (TILE_CELLS << id.level) };
        let regions = missed.map(|(id, _)| region(id)).collect();
        // Keep the previous frame's tiles, which are about to be needed again.
        self.upload(recorder, done, frame - 1);
        regions
    }

    /// Uploads tiles, without evicting any that were needed in frame `kept_since` or later.
    fn upload(&mut self, recorder: &mut Recorder, tiles: Vec<(TileId, Packed)>, kept_since: u64) {
        if tiles.is_empty() {
            return;
        }
        // Keep spare slots, or a camera that turns back would find its tiles evicted.
        let wanted = tiles.len() as u32 + if self.cover.is_some() { self.residents.capacity / 4 } else { 0 };
        if self.residents.idle(kept_since) < wanted {
            self.grow(&recorder.gpu, tiles.len() as u32);
        }
        let places = self.residents.admit(&Vec::from_iter(tiles.iter().map(|(id, _)| *id)), kept_since);
        for ((id, place), (_, Packed { tile, slopes, .. })) in places.into_iter().zip(tiles) {
            let corner = (UVec2::new(place % self.across, place / self.across) * TILE_SAMPLES).extend(0);
            recorder.write_texels(&self.levels, corner, UVec2::splat(TILE_SAMPLES), &tile.levels);
            recorder.write_texels(&self.slopes, corner, UVec2::splat(TILE_SAMPLES), &slopes);
            self.cover.iter().for_each(|cover| recorder.write(cover, (place * TEXELS) as usize, &tile.cover));
            self.has_holes[place as usize] = tile.has_holes;
            self.edited.remove(&id);
        }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.residents.capacity * TEXELS) * if self.cover.is_some() { 24 } else { 16 }
    }

    /// Whether an earlier frame has used this atlas. The first frame waits for every tile that it needs.
    pub fn is_started(&mut self, frame: u64) -> bool {
        *self.first_frame.get_or_insert(frame) < frame
    }

    /// Returns the tile if it is resident, or else its nearest resident ancestor.
    fn best_for(&self, tile: TileId, top: u32) -> Option<TileId> {
        let coarser = std::iter::successors(Some(tile), |tile| (tile.level < top).then(|| tile.parent()));
        coarser.take(WIDEST_GAP as usize + 1).find(|tile| self.residents.place_of(*tile).is_some())
    }

    /// Locates each tile in the atlas. With `streams`, a coarser tile may be returned while the tile is being
    /// generated. Gives `None` if the atlas is full.
    pub fn require(
        &mut self,
        recorder: &mut Recorder,
        surface: &TerrainSurface,
        tiles: &[TileId],
        frame: u64,
        streams: bool,
    ) -> Vec<Option<TileLocation>> {
        let (top, mut missing) = (surface.top_level(), self.residents.missing(tiles.iter().copied(), frame));
        let awaited = |tile: &TileId| {
            let coarsest = std::iter::successors(Some(*tile), |tile| (tile.level < top).then(|| tile.parent()))
                .take(WIDEST_GAP as usize + 1)
                .last();
            if !streams || self.edited.contains(tile) { Some(*tile) } else { self.best_for(*tile, top).or(coarsest) }
        };
        let awaited: Vec<_> = missing.iter().filter_map(awaited).collect();
        let awaited = self.residents.missing(awaited.into_iter(), frame);
        let made = awaited.par_iter().with_min_len(4).map(|&id| (id, Packed::new(surface, id))).collect();
        self.upload(recorder, made, frame);

        // Start the tiles with the coarsest fallbacks first.
        let gap = |tile: &TileId| self.best_for(*tile, top).map_or(0, |best| best.level - tile.level);
        missing.retain(|tile| gap(tile) > 0);
        missing.sort_by_cached_key(|tile| std::cmp::Reverse(gap(tile)));
        let missed: Vec<_> = missing.iter().copied().filter(|tile| gap(tile) > 1).collect();
        self.missed.extend(missed);
        self.start(surface, missing, MOST_JOBS);

        let found = |tile: &TileId| {
            let best = self.best_for(*tile, if streams { top } else { 0 })?;
            let place = self.residents.place_of(best)?;
            Some(TileLocation {
                place: UVec2::new(place % self.across, place / self.across),
                level: best.level,
                has_holes: self.has_holes[place as usize],
            })
        };
        tiles.iter().map(found).collect()
    }

    fn start(&mut self, surface: &TerrainSurface, tiles: Vec<TileId>, most: usize) {
        if !tiles.is_empty() {
            let surface = surface.clone();
            self.jobs.start(tiles, most, move |id| Packed::new(&surface, id));
        }
    }

    /// Prefetches coarse tiles all around `eye`, a column and row, for when the camera turns. `finest` is the finest
    /// level in view.
    pub fn prefetch(&mut self, surface: &TerrainSurface, eye: DVec2, finest: u32, frame: u64) {
        let around = |level: u32| {
            let side = TILE_CELLS << level;
            let [first, last] =
                [-1.8, 1.8].map(|tiles| (eye / f64::from(side) + tiles).as_uvec2().min((surface.size() - 2) / side));
            Region { first, last }.samples().map(move |at| TileId { level, at })
        };
        let missing = self.residents.missing((finest + 2..=surface.top_level()).rev().flat_map(around), frame);
        if self.jobs.is_idle() {
            self.missed.clear();
            self.start(surface, missing, MOST_JOBS / 4);
        }
    }
}
