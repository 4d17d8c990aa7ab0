//! Which parts of a heightmap or a mask changed lately, so that only those are worked on again.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;

/// A rectangle of columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The north-west one.
    pub first: UVec2,
    /// The south-east one, which is part of it.
    pub last: UVec2,
}

impl Region {
    /// All of a grid that has at least one column and row.
    pub fn of_size(size: UVec2) -> Self {
        Self { first: UVec2::ZERO, last: size - 1 }
    }

    /// Its columns and rows.
    pub fn size(self) -> UVec2 {
        self.last - self.first + 1
    }

    /// Larger by `margin` on every side, but not below 0.
    pub fn grown(self, margin: u32) -> Self {
        Self {
            first: self.first.saturating_sub(UVec2::splat(margin)),
            last: self.last.saturating_add(UVec2::splat(margin)),
        }
    }

    /// Where it lies on a grid of the size `to` that is stretched over its own, of the size `from`,
    /// with all that blending between neighbours on either can reach.
    pub fn on_grid(self, from: UVec2, to: UVec2) -> Self {
        let (wider, ratio) = (self.grown(1), to.as_dvec2() / from.as_dvec2());
        let [first, last] = [wider.first, wider.last + 1].map(|at| (at.as_dvec2() * ratio).as_uvec2().min(to - 1));
        Self { first, last }
    }

    /// Row by row.
    pub fn samples(self) -> impl Iterator<Item = UVec2> {
        let row = move |row| (self.first.x..=self.last.x).map(move |column| UVec2::new(column, row));
        (self.first.y..=self.last.y).flat_map(row)
    }

    /// The smallest that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Whether they share a sample.
    pub fn overlaps(self, other: Self) -> bool {
        self.first.cmple(other.last).all() && other.first.cmple(self.last).all()
    }
}

/// Stands for one state of a heightmap or a mask. Only its unchanged clones have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Default for Revision {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Edits {
    pub revision: Revision,
    /// Each with the revision that it was made to, the oldest first.
    recent: VecDeque<(Revision, Region)>,
}

impl Edits {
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
