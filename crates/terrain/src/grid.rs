//! Where the samples and pages of a paged terrain lie.

use glam::{DVec2, IVec2, UVec2};

use crate::Region;

/// The cells along each side of a page. A page is drawn as one [tile](crate::Tile).
pub(crate) const PAGE_CELLS: u32 = 64;

/// The cell size, in metres, up to which levels are derived from coarser levels. Coarser data raises it. Land is
/// invented this far from the data.
const COARSEST_CELL: f64 = 16_000.0;
/// How far the surroundings extend, in cells of the coarsest level.
const SURROUNDINGS: u32 = 16;
/// The most cells along a side of the data. With the surroundings, a column then still fits an `f32` exactly.
pub(crate) const MOST_CELLS: f64 = 8e6;

/// A page of the pyramid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PageId {
    /// Its samples are 2^`level` samples of the grid apart.
    pub level: u32,
    /// Its column and row among the pages of its level.
    pub at: UVec2,
}

impl PageId {
    /// The page that holds a sample, which is counted in the cells of that level.
    #[inline]
    pub fn holding(sample: UVec2, level: u32) -> Self {
        Self { level, at: sample / PAGE_CELLS }
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// Returns the page's north-west corner, in the cells of its level.
    #[inline]
    pub fn corner(self) -> IVec2 {
        (self.at * PAGE_CELLS).as_ivec2()
    }

    /// Returns the samples of the grid that the page covers, with a margin of `margin` of the page's cells.
    pub fn region(self, margin: u32) -> Region {
        let first = self.at * (PAGE_CELLS << self.level);
        Region { first, last: first + (PAGE_CELLS << self.level) }.grown(margin << self.level)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    /// The number of columns and rows.
    pub size: UVec2,
    /// The size of a cell of level 0, in metres.
    pub cell: DVec2,
    /// The sample from which noise, edits and scatter are counted, so that they stay put when the grid grows.
    pub anchor: UVec2,
    /// The anchor's X and Z in the terrain's local space.
    pub anchor_place: DVec2,
    /// The samples that the data spans.
    pub data: Region,
    /// Pages of this level and above have no parent.
    pub coarsest: u32,
}

impl Grid {
    /// The data spans the cells from `first` to `last`, counted from the anchor. `data_cell` is the data's largest cell
    /// size, in metres.
    pub fn new(
        cell: DVec2,
        data_cell: f64,
        anchor_place: DVec2,
        [first, last]: [IVec2; 2],
        is_surrounded: bool,
    ) -> Self {
        let level_of = |metres: f64| (metres / cell.max_element()).log2().ceil() as u32;
        let coarsest = level_of(COARSEST_CELL).min(17).max(level_of(data_cell).min(22));
        let margin = if is_surrounded { SURROUNDINGS << coarsest.min(17) } else { 0 };
        let before = (-first).max(IVec2::ZERO).as_uvec2() + margin;
        let anchor = before.map(|cells| cells.next_multiple_of(PAGE_CELLS.max(1 << coarsest)));
        let [first, last] = [first, last].map(|at| anchor.saturating_add_signed(at));
        Self { size: last.max(anchor) + margin + 1, cell, anchor, anchor_place, data: Region { first, last }, coarsest }
    }

    pub fn is_surrounded(&self) -> bool {
        self.data != Region::of_size(self.size)
    }

    /// Returns the size of a level's cells, in metres.
    pub fn cell_at(&self, level: u32) -> DVec2 {
        self.cell * f64::from(1u32 << level)
    }

    /// The X and Z of a sample, which is counted in the cells of a level.
    #[inline]
    pub fn place(&self, sample: IVec2, level: u32) -> DVec2 {
        (sample.as_dvec2() * f64::from(1u32 << level) - self.anchor.as_dvec2()) * self.cell + self.anchor_place
    }

    /// The column and row of an X and Z.
    #[inline]
    pub fn sample_at(&self, place: DVec2) -> DVec2 {
        (place - self.anchor_place) / self.cell + self.anchor.as_dvec2()
    }

    /// The samples around a rectangle of X and Z.
    pub fn region_of(&self, [low, high]: [DVec2; 2]) -> Region {
        let [first, last] =
            [self.sample_at(low), self.sample_at(high).ceil()].map(|at| at.as_uvec2().min(self.size - 1));
        Region { first, last }
    }
}
