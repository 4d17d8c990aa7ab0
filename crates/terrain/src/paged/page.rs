//! One square of the ground at one level of detail.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};

use crate::PATCH_CELLS;
use crate::grid::PAGE_CELLS;

/// The samples that a page holds beyond each edge. With these, its children can be computed from it alone.
pub(super) const APRON: i32 = 3;
pub(super) const SIDE: i32 = PAGE_CELLS as i32 + 1 + 2 * APRON;
pub(super) const SAMPLES: usize = (SIDE * SIDE) as usize;

/// The patches along each side.
const BLOCKS: u32 = PAGE_CELLS / PATCH_CELLS;
/// The lowest and highest height in each patch of a page, in metres, row by row.
pub(super) type Ranges = [[f32; 2]; (BLOCKS * BLOCKS) as usize];

/// The attributes of the ground at a sample. Each field is from 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundAttributes {
    /// High in hollows and gullies, low on ridges, and 128 on an even slope.
    pub wetness: u8,
    /// Above 128 where the data shows a lake or the sea.
    pub lake: u8,
    /// High where there is no data.
    pub invented: u8,
}

impl GroundAttributes {
    /// Returns the wetness from −1 to 1, and the lake value from 0 to 1.
    #[inline]
    pub fn to_rule_inputs(self) -> Vec2 {
        Vec2::new((f32::from(self.wetness) - 128.0) / 127.0, f32::from(self.lake) / 255.0)
    }
}

pub(crate) struct Page {
    /// The heights in metres, row by row from the apron's corner.
    pub heights: Box<[f32]>,
    /// The heights before earthworks, if any reach into the page.
    pub(super) sculpted: Option<Box<[f32]>>,
    pub traits: Arc<[GroundAttributes]>,
    /// The bits of a [`Painted`](super::Painted) for each sample, unless there is no paint.
    pub paint: Option<Box<[u32]>>,
    /// The ranges of the page's samples.
    pub(super) ranges: Ranges,
    /// Conservative bounds on the ground at full detail.
    pub(super) bounds: Ranges,
}

impl Page {
    /// Returns the index into the page's arrays of a sample that is counted from its corner.
    #[inline]
    pub fn index(at: IVec2) -> usize {
        ((at.y + APRON) * SIDE + at.x + APRON) as usize
    }

    #[inline]
    pub fn height(&self, at: IVec2) -> f32 {
        self.heights[Self::index(at)]
    }

    /// Returns the height that a sample would have without earthworks.
    #[inline]
    pub fn sculpted_height(&self, at: IVec2) -> f32 {
        self.sculpted.as_ref().unwrap_or(&self.heights)[Self::index(at)]
    }

    /// Returns the rise per cell along X and Z, by central differences.
    #[inline]
    pub fn slope(&self, at: IVec2) -> Vec2 {
        let rise = |way: IVec2| self.height(at + way) - self.height(at - way);
        Vec2::new(rise(IVec2::X), rise(IVec2::Y)) / 2.0
    }

    /// Returns the index into the page's ranges of a patch of the same level.
    #[inline]
    pub(super) fn block(patch: UVec2) -> usize {
        (patch.y % BLOCKS * BLOCKS + patch.x % BLOCKS) as usize
    }

    pub(super) fn measure(heights: &[f32]) -> Ranges {
        std::array::from_fn(|block| {
            let first = (UVec2::new(block as u32 % BLOCKS, block as u32 / BLOCKS) * PATCH_CELLS).as_ivec2();
            let row = |y: i32| &heights[Self::index(first + IVec2::Y * y)..][..=PATCH_CELLS as usize];
            let all = (0..=PATCH_CELLS as i32).flat_map(row);
            all.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(*height), high.max(*height)])
        })
    }

    pub(super) fn bytes(&self) -> usize {
        let words = 1 + usize::from(self.paint.is_some()) + usize::from(self.sculpted.is_some());
        size_of::<Self>() + SAMPLES * (4 * words + size_of::<GroundAttributes>())
    }
}
