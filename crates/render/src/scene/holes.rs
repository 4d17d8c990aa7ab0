//! A terrain's holes on the GPU: one bit for each cell.

use glam::UVec2;
use orogen_terrain::{Mask, PATCH_CELLS, Patch, Region, Revision, TerrainSurface};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::gpu::{Gpu, Recorder};

pub(super) struct Holes {
    pub bits: wgpu::Buffer,
    cells: UVec2,
    revision: Option<Revision>,
    /// The patches that have or had a hole. Only these use the slower pipeline that discards fragments.
    patches: FxHashSet<Patch>,
}

impl Holes {
    pub fn new(gpu: &Gpu, cells: UVec2) -> Self {
        let bits =
            gpu.buffer("terrain holes", u64::from(4 * cells.x.div_ceil(32) * cells.y), wgpu::BufferUsages::STORAGE);
        Self { bits, cells, revision: None, patches: FxHashSet::default() }
    }

    pub fn touch(&self, patch: Patch) -> bool {
        self.patches.contains(&patch)
    }

    /// Uploads the words that have changed.
    pub fn follow(&mut self, recorder: &mut Recorder, surface: &TerrainSurface, mask: &Mask) {
        const TOP_LEVEL: u32 = (orogen_terrain::Heightmap::MAX_SIDE / PATCH_CELLS).ilog2();

        let changed = self.revision.replace(mask.revision()).and_then(|before| mask.changed_since(before));
        let (cells, stride) = (self.cells, self.cells.x.div_ceil(32));
        for part in changed.unwrap_or_else(|| vec![Region::of_size(mask.size())]) {
            let Region { first, last } = part.on_grid(mask.size(), cells);
            let word = |word: u32, row: u32| {
                let is_hole =
                    |bit: &u32| 32 * word + bit < cells.x && surface.is_hole(UVec2::new(32 * word + bit, row));
                (0..32).filter(is_hole).fold(0u32, |bits, bit| bits | 1 << bit)
            };
            let words_of = |row: u32| (row, (first.x / 32..=last.x / 32).map(|at| word(at, row)).collect::<Vec<_>>());
            for (row, words) in (first.y..last.y + 1).into_par_iter().map(words_of).collect::<Vec<_>>() {
                recorder.write(&self.bits, (row * stride + first.x / 32) as usize, &words);
                // Half a word is as wide as the smallest patch.
                let halves = bytemuck::cast_slice::<u32, u16>(&words).iter().zip(first.x / 32 * 2..);
                for at in
                    halves.filter(|(bits, _)| **bits != 0).map(|(_, column)| UVec2::new(column, row / PATCH_CELLS))
                {
                    _ = (0..=TOP_LEVEL).all(|level| self.patches.insert(Patch { level, at: at >> level }));
                }
            }
        }
    }
}
