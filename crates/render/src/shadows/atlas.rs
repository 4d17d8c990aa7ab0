//! A quadtree (buddy) allocator of square tiles in a square atlas.

use glam::UVec2;

/// Sides are powers of two, and a tile is made by quartering a larger one. Taken largest first,
/// tiles fill the atlas completely.
#[derive(Default)]
pub(super) struct Atlas {
    /// The corners of the free tiles, indexed by the base-2 logarithm of their side.
    free: [Vec<UVec2>; 16],
}

impl Atlas {
    pub fn new(side: u32) -> Self {
        let mut atlas = Self::default();
        atlas.give_back(UVec2::ZERO, side);
        atlas
    }

    pub fn take(&mut self, side: u32) -> Option<UVec2> {
        if let Some(corner) = self.free.get_mut(side.ilog2() as usize)?.pop() {
            return Some(corner);
        }
        let corner = self.take(2 * side)?;
        [UVec2::ONE, UVec2::Y, UVec2::X].into_iter().for_each(|quarter| self.give_back(corner + quarter * side, side));
        Some(corner)
    }

    pub fn give_back(&mut self, corner: UVec2, side: u32) {
        self.free[side.ilog2() as usize].push(corner);
    }
}
