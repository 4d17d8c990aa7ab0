//! Tracks where shadow casters changed in this frame, to invalidate cached shadow maps.

use std::collections::BTreeSet;

use glam::IVec3;
use orogen_core::AssetId;
use orogen_scene::Aabb;
use rustc_hash::FxHashMap;

use super::RenderOrigin;

/// What changed since the last frame, and the `Disturbances` in which to record changed shadow casters.
pub(crate) struct Changes<'a> {
    /// The origin of this frame.
    pub origin: RenderOrigin,
    pub edited: &'a BTreeSet<AssetId>,
    pub time_passed: bool,
    /// The seconds of game time that passed.
    pub seconds: f32,
    /// Whether any camera needs motion vectors.
    pub has_motion: bool,
    /// See [`FrameInfo::is_live`](crate::settings::FrameInfo::is_live).
    pub is_live: bool,
    pub disturbances: &'a mut Disturbances,
}

#[derive(Default)]
pub(crate) struct Disturbances {
    /// Incremented whenever any caster changes.
    pub version: u64,
    /// `version` at the start of the frame.
    version_before: u64,
    /// Boxes around the changed casters' old and new positions.
    boxes: Vec<Aabb>,
    /// Those of `boxes` that are around terrain or scatter.
    pub land: Vec<Aabb>,
    /// Boxes around streamed ground and scatter that arrived after a view needed it. Redrawing their shadows is not
    /// urgent.
    pub arrivals: Vec<Aabb>,
    /// An upper bound on the metres that the wind has moved casters since the first frame. Sway is too slow to count as
    /// a change in every frame.
    pub swayed: f64,
    /// `swayed` at the start of the frame.
    swayed_before: f64,
    /// A box around all casters that sway.
    pub swaying: Aabb,
    /// Whether separate boxes are needed, because a lamp casts shadows. Cascades are few and large, so one box is
    /// enough for them.
    is_detailed: bool,
    /// The grid that `thin_out` uses. Boxes whose centres share a cell are merged.
    cells: FxHashMap<IVec3, Aabb>,
    cell_size: f32,
}

impl Disturbances {
    /// Bounds the cost of testing the boxes against shadow maps.
    const MOST_BOXES: usize = 2048;
    const SMALLEST_CELL: f32 = 0.5;

    pub(super) fn begin_frame(&mut self, is_detailed: bool) {
        self.boxes.clear();
        self.land.clear();
        self.arrivals.clear();
        (self.swayed_before, self.swaying) = (self.swayed, Aabb::EMPTY);
        (self.version_before, self.is_detailed, self.cell_size) = (self.version, is_detailed, Self::SMALLEST_CELL);
    }

    pub fn boxes(&self) -> impl Iterator<Item = &Aabb> {
        self.boxes.iter().chain(&self.arrivals)
    }

    /// What changed after `version`, if that is known.
    pub fn since(&self, version: u64) -> Option<&[Aabb]> {
        (version == self.version_before).then_some(&self.boxes)
    }

    pub fn sway(&mut self, bounds: Aabb, metres: f32) {
        (self.swayed, self.swaying) =
            (self.swayed.max(self.swayed_before + f64::from(metres)), self.swaying.union(bounds));
    }

    #[inline]
    pub fn add(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        self.version += 1;
        for bounds in boxes.into_iter().filter(|bounds| !bounds.is_empty()) {
            if self.boxes.len() == Self::MOST_BOXES {
                self.thin_out();
            }
            self.boxes.push(bounds);
        }
    }

    pub fn add_land(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        let boxes = Vec::from_iter(boxes.into_iter().filter(|bounds| !bounds.is_empty()));
        self.land.extend(&boxes);
        self.add(boxes);
    }

    fn thin_out(&mut self) {
        if !self.is_detailed {
            let all = self.boxes.drain(..).collect();
            return self.boxes.push(all);
        }
        loop {
            for bounds in self.boxes.drain(..) {
                let merged = self.cells.entry((bounds.center() / self.cell_size).floor().as_ivec3()).or_default();
                *merged = merged.union(bounds);
            }
            self.boxes.extend(self.cells.drain().map(|(_, bounds)| bounds));
            if self.boxes.len() <= Self::MOST_BOXES / 2 {
                return;
            }
            self.cell_size *= 2.0;
        }
    }
}
