//! Dirty-region tracking for heightmaps and masks, so that only the changed parts are processed again.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;

/// A rectangle of columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The north-west corner.
    pub first: UVec2,
    /// The south-east corner, which is inside the region.
    pub last: UVec2,
}

impl Region {
    /// Returns the region that covers a whole grid. The grid must have at least one column and one row.
    pub fn of_size(size: UVec2) -> Self {
        Self { first: UVec2::ZERO, last: size - 1 }
    }

    /// Returns the number of columns and rows.
    pub fn size(self) -> UVec2 {
        self.last - self.first + 1
    }

    /// Returns the region grown by `margin` on every side, but not below 0.
    pub fn grown(self, margin: u32) -> Self {
        Self {
            first: self.first.saturating_sub(UVec2::splat(margin)),
            last: self.last.saturating_add(UVec2::splat(margin)),
        }
    }

    /// Maps the region from a grid of size `from` to a grid of size `to` that covers the same area. The result includes
    /// every sample that bilinear filtering on either grid can reach.
    pub fn on_grid(self, from: UVec2, to: UVec2) -> Self {
        let (wider, ratio) = (self.grown(1), to.as_dvec2() / from.as_dvec2());
        let [first, last] = [wider.first, wider.last + 1].map(|at| (at.as_dvec2() * ratio).as_uvec2().min(to - 1));
        Self { first, last }
    }

    /// Returns every column and row in the region, row by row.
    pub fn samples(self) -> impl Iterator<Item = UVec2> {
        let row = move |row| (self.first.x..=self.last.x).map(move |column| UVec2::new(column, row));
        (self.first.y..=self.last.y).flat_map(row)
    }

    /// Returns the smallest region that contains both.
    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Whether the regions share a sample.
    pub fn overlaps(self, other: Self) -> bool {
        self.first.cmple(other.last).all() && other.first.cmple(self.last).all()
    }
}

/// Identifies one state of a heightmap or a mask. Only unchanged clones share a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Default for Revision {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Default)]
pub(crate) struct EditHistory {
    pub revision: Revision,
    /// The latest edited regions, oldest first, each with the revision before that edit.
    recent: VecDeque<(Revision, Region)>,
}

impl EditHistory {
    pub const KEPT: usize = 256;

    pub fn record(&mut self, region: Region) {
        if self.recent.len() == Self::KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back((std::mem::take(&mut self.revision), region));
    }

    pub fn since(&self, revision: Revision) -> Option<Vec<Region>> {
        let mut revisions = self.recent.iter().map(|(before, _)| *before).chain([self.revision]);
        let known = revisions.position(|known| known == revision)?;
        Some(self.recent.range(known..).map(|(_, region)| *region).collect())
    }
}
