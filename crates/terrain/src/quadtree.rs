//! A min/max quadtree over a heightmap. Each node also has the geometric error of drawing it as one patch.

use glam::UVec2;
use orogen_core::progress::Task;
use rayon::prelude::*;

use crate::rect::CORNERS;
use crate::samples::Samples;
use crate::{PATCH_CELLS, Patch, Region};

#[derive(Clone, Copy)]
struct Square {
    range: [f32; 2],
    /// An upper bound on the vertical distance from any sample to the patch's triangles.
    error: f32,
}

#[derive(Clone)]
struct Level {
    /// Squares along X and Z.
    size: UVec2,
    squares: Vec<Square>,
}

impl Level {
    fn new(size: UVec2, square: impl Fn(UVec2) -> Square + Sync) -> Self {
        Self {
            size,
            squares: (0..size.element_product())
                .into_par_iter()
                .map(|i| square(UVec2::new(i % size.x, i / size.x)))
                .collect(),
        }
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
        let mut tree = Self(Vec::new());
        let mut squares = (size - 1).map(|cells| cells.div_ceil(PATCH_CELLS));
        let task = Task::new("measuring terrain", u64::from(squares.y) * 2);
        loop {
            let level = tree.0.len() as u32;
            tree.0.push(Level::new(squares, |at| {
                if at.x == 0 {
                    task.advance(1);
                }
                tree.measure(Patch { level, at }, size, samples)
            }));
            if squares == UVec2::ONE {
                task.advance(1);
                return tree;
            }
            squares = (squares + 1) / 2;
        }
    }

    /// Updates the nodes that depend on the samples in `changed`.
    pub fn update(&mut self, changed: Region, size: UVec2, samples: &Samples) {
        for level in 0..self.0.len() as u32 {
            // A square's error depends on samples up to one of its cells past its east and south edges.
            let (cells, squares) = (PATCH_CELLS << level, self.size(level));
            let (first, last) = ((changed.first / cells).saturating_sub(UVec2::splat(2)), changed.last / cells);
            for at in (Region { first, last: last.min(squares - 1) }).samples() {
                let square = self.measure(Patch { level, at }, size, samples);
                self.0[level as usize].squares[(at.y * squares.x + at.x) as usize] = square;
            }
        }
    }

    /// Computes a node. The level below must be up to date.
    fn measure(&self, patch: Patch, size: UVec2, samples: &Samples) -> Square {
        if patch.level == 0 {
            let (start, end) = (patch.first_sample(), (patch.first_sample() + PATCH_CELLS).min(size - 1));
            let row = |row: u32| (row * size.x + start.x) as usize..(row * size.x + end.x) as usize + 1;
            let range = widest((start.y..=end.y).flat_map(row).map(|index| [samples.get(index); 2]));
            return Square { range, error: 0.0 };
        }
        let inherited = self.children(patch).map(|child| self.error(child)).fold(0.0, f32::max);
        let range = widest(self.children(patch).map(|child| self.range(child)));
        Square { range, error: inherited + dropped_detail(patch, size, samples) }
    }

    pub fn root(&self) -> Patch {
        Patch { level: self.0.len() as u32 - 1, at: UVec2::ZERO }
    }

    /// Returns the number of patches along X and Z at a level.
    pub fn size(&self, level: u32) -> UVec2 {
        self.0[level as usize].size
    }

    #[inline]
    fn square(&self, patch: Patch) -> &Square {
        let level = &self.0[patch.level as usize];
        &level.squares[(patch.at.y * level.size.x + patch.at.x) as usize]
    }

    #[inline]
    pub fn range(&self, patch: Patch) -> [f32; 2] {
        self.square(patch).range
    }

    pub fn error(&self, patch: Patch) -> f32 {
        self.square(patch).error
    }

    /// Returns the children of a patch that lie on the map. The patch must be above level 0.
    pub fn children(&self, patch: Patch) -> impl Iterator<Item = Patch> + use<> {
        let (level, size) = (patch.level - 1, self.size(patch.level - 1));
        let quarters = CORNERS.map(|quarter| patch.at * 2 + quarter);
        quarters.into_iter().filter(move |at| at.cmplt(size).all()).map(move |at| Patch { level, at })
    }
}

/// Returns the error that a patch adds to its children's: the largest vertical distance from its edges to a vertex that
/// only its children have.
fn dropped_detail(patch: Patch, size: UVec2, samples: &Samples) -> f32 {
    let (half, last) = (1 << (patch.level - 1), size - 1);
    let height = |at: UVec2| samples.get(at.min(last).dot(UVec2::new(1, size.x)) as usize);
    let cells = Region::of_size(UVec2::splat(PATCH_CELLS + 1)).samples();
    let corners = cells.map(|cell| patch.first_sample() + cell * 2 * half).filter(|corner| corner.cmple(last).all());
    let worst_in_cell = |corner: UVec2| {
        let [own, east, south] = [UVec2::ZERO, UVec2::X, UVec2::Y].map(|way| height(corner + way * 2 * half));
        let middles = [(UVec2::X, own + east), (UVec2::Y, own + south), (UVec2::ONE, east + south)];
        middles.map(|(way, ends)| (height(corner + way * half) - ends / 2.0).abs()).into_iter().fold(0.0, f32::max)
    };
    corners.map(worst_in_cell).fold(0.0, f32::max)
}
