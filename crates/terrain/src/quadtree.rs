//! The lowest and highest level of ever larger squares of a heightmap.

use glam::UVec2;
use rayon::prelude::*;

use crate::samples::Samples;
use crate::{PATCH_CELLS, Patch};

#[derive(Clone)]
struct Level {
    /// Squares along X and Z.
    size: UVec2,
    ranges: Vec<[f32; 2]>,
    /// The greatest difference in height within any one of them.
    relief: f32,
}

impl Level {
    fn new(size: UVec2, range: impl Fn(UVec2) -> [f32; 2] + Sync) -> Self {
        let ranges: Vec<_> =
            (0..size.element_product()).into_par_iter().map(|i| range(UVec2::new(i % size.x, i / size.x))).collect();
        Self { size, relief: ranges.iter().map(|[low, high]| high - low).fold(0.0, f32::max), ranges }
    }
}

/// Level 0 has a square for each [`PATCH_CELLS`]² cells, edges included; the last has one square.
#[derive(Clone)]
pub(crate) struct Quadtree(Vec<Level>);

fn widest(ranges: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    ranges.fold([f32::MAX, f32::MIN], |[low, high], [a, b]| [low.min(a), high.max(b)])
}

impl Quadtree {
    pub fn new(size: UVec2, samples: &Samples) -> Self {
        let last = size - 1;
        let mut tree = Self(vec![Level::new(last.map(|cells| cells.div_ceil(PATCH_CELLS)), |square| {
            let (start, end) = (square * PATCH_CELLS, ((square + 1) * PATCH_CELLS).min(last));
            let row = |row: u32| (row * size.x + start.x) as usize..(row * size.x + end.x) as usize + 1;
            widest((start.y..=end.y).flat_map(row).map(|index| [samples.get(index); 2]))
        })]);
        while let Some(size) = tree.0.last().map(|top| top.size).filter(|size| *size != UVec2::ONE) {
            let level = tree.0.len() as u32;
            let next = Level::new((size + 1) / 2, |at| {
                widest(tree.children(Patch { level, at }).map(|child| tree.range(child)))
            });
            tree.0.push(next);
        }
        tree
    }

    pub fn root(&self) -> Patch {
        Patch { level: self.0.len() as u32 - 1, at: UVec2::ZERO }
    }

    #[inline]
    pub fn range(&self, patch: Patch) -> [f32; 2] {
        let level = &self.0[patch.level as usize];
        level.ranges[(patch.at.y * level.size.x + patch.at.x) as usize]
    }

    pub fn relief(&self, level: u32) -> f32 {
        self.0[level as usize].relief
    }

    /// The quarters of a patch above level 0 that lie on the map.
    pub fn children(&self, patch: Patch) -> impl Iterator<Item = Patch> + use<> {
        let level = patch.level - 1;
        let size = self.0[level as usize].size;
        let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|quarter| patch.at * 2 + quarter);
        quarters.into_iter().filter(move |at| at.cmplt(size).all()).map(move |at| Patch { level, at })
    }
}
