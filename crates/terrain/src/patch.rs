//! Patches: the nodes of the quadtree by which a terrain is drawn and raycast.

use glam::UVec2;

/// The cells along each side of a patch's grid.
pub const PATCH_CELLS: u32 = 16;

/// A square of the quadtree, drawn as one grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    /// Its vertices are 2^`level` samples apart.
    pub level: u32,
    /// Its column and row among the patches of its level.
    pub at: UVec2,
}

impl Patch {
    /// Returns how many of the terrain's cells each side of the patch spans.
    pub fn cells(self) -> u32 {
        PATCH_CELLS << self.level
    }

    /// The column and row of its north-west corner.
    pub fn first_sample(self) -> UVec2 {
        self.at * self.cells()
    }
}
