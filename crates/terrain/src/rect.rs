//! Helpers for axis-aligned rectangles.

use glam::{DVec2, UVec2};

/// The corners of a cell, as offsets: north-west, north-east, south-west and south-east.
pub(crate) const CORNERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];

/// Returns the lowest and highest corner of the points' bounding rectangle.
pub(crate) fn extent_of(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points.into_iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

pub(crate) fn overlap([low, high]: [DVec2; 2], other: [DVec2; 2]) -> bool {
    (low.cmple(other[1]) & other[0].cmple(high)).all()
}
