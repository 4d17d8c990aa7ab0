//! Where shadow casters changed this frame.

use std::collections::BTreeSet;

use glam::IVec3;
use orogen_core::AssetId;
use orogen_scene::Aabb;
use rustc_hash::FxHashMap;

/// What changed since the last frame, and where that is noted for shadows.
pub(crate) struct Changes<'a> {
    pub edited: &'a BTreeSet<AssetId>,
    pub time_passed: bool,
    pub disturbances: &'a mut Disturbances,
}

#[derive(Default)]
pub(crate) struct Disturbances {
    /// Rises whenever any caster changed.
    pub version: u64,
    /// Boxes around their old and new places, merged by the cell of a grid that their middle is in.
    cells: FxHashMap<IVec3, Aabb>,
    /// The side of a cell; `None` while no lamp has a shadow, and so nobody needs the boxes.
    cell_size: Option<f32>,
}

impl Disturbances {
    /// Beyond this many the grid gets coarser, so testing the boxes against lamps stays bounded.
    const MOST_BOXES: usize = 2048;
    const SMALLEST_CELL: f32 = 0.5;

    pub(super) fn begin_frame(&mut self, wants_boxes: bool) {
        self.cells.clear();
        self.cell_size = wants_boxes.then_some(Self::SMALLEST_CELL);
    }

    #[inline]
    pub(super) fn wants_boxes(&self) -> bool {
        self.cell_size.is_some()
    }

    pub fn boxes(&self) -> impl Iterator<Item = &Aabb> {
        self.cells.values()
    }

    #[inline]
    pub fn add<I: IntoIterator<Item = Aabb>>(&mut self, boxes: impl FnOnce() -> I) {
        self.version += 1;
        let Some(size) = &mut self.cell_size else { return };
        for bounds in boxes() {
            merge(&mut self.cells, *size, bounds);
            while self.cells.len() > Self::MOST_BOXES {
                *size *= 2.0;
                std::mem::take(&mut self.cells).into_values().for_each(|bounds| merge(&mut self.cells, *size, bounds));
            }
        }
    }
}

fn merge(cells: &mut FxHashMap<IVec3, Aabb>, size: f32, bounds: Aabb) {
    let merged = cells.entry((bounds.center() / size).floor().as_ivec3()).or_default();
    *merged = merged.union(bounds);
}
