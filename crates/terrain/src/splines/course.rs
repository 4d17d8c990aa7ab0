//! The surface of a river: its curve, made to run downhill and to end in the lakes that it meets.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::Curve;

/// A [`Water`](crate::Water) in the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lake {
    pub to_local: DAffine3,
    pub half_size: DVec2,
    pub level: f64,
}

impl Lake {
    fn covers(&self, point: DVec3) -> bool {
        self.to_local.transform_point3(point.with_y(self.level)).xz().abs().cmple(self.half_size).all()
    }
}

/// A river's curve from its source to its mouth.
pub(super) struct Course {
    pub curve: Curve,
    /// For each point, the metres down to the lake under it.
    pub above_lake: Vec<f64>,
}

impl Course {
    pub fn new(mut curve: Curve, lakes: &[Lake]) -> Self {
        if curve.points.first().zip(curve.points.last()).is_some_and(|(first, last)| first.y < last.y) {
            let (last, length) = (curve.points.len() - 1, curve.length());
            curve.points.reverse();
            curve.knots = curve.knots.iter().rev().map(|knot| last - knot).collect();
            curve.distances = curve.distances.iter().rev().map(|metres| length - metres).collect();
        }
        // The curve may overshoot below its lowest control point, so the mouth's height comes from the control points.
        let mouth =
            curve.knots.iter().filter_map(|knot| curve.points.get(*knot)).map(|it| it.y).fold(f64::MAX, f64::min);
        // The river may start a little under the surface of the lake that it drains.
        let (mut level, mut above_lake) = (curve.points.first().map_or(0.0, |source| source.y + 2.0), Vec::new());
        for point in &mut curve.points {
            // Ignore lakes above the river's level so far: they are behind a dam or on a hill.
            let reached = lakes.iter().filter(|lake| lake.covers(*point) && lake.level <= level + 1e-6);
            let lake = reached.map(|lake| lake.level).fold(f64::MIN, f64::max);
            level = point.y.max(mouth).max(lake).min(level);
            point.y = level;
            above_lake.push(level - lake);
        }
        Self { curve, above_lake }
    }

    /// Returns the factor on the river's `speed` along a piece.
    pub fn haste(&self, piece: usize) -> f64 {
        1.0 + 3.0 * self.fall(piece).min(1.0).sqrt()
    }

    /// Returns the height of the water, and its velocity for a `speed` of 1, if a point is within `reach` metres of the
    /// river's centre line.
    pub fn flow_at(&self, point: DVec2, reach: f64) -> Option<(f64, DVec3)> {
        let on_piece = |(piece, pair): (usize, &[DVec3])| {
            let way = pair[1] - pair[0];
            let share = ((point - pair[0].xz()).dot(way.xz()) / way.xz().length_squared().max(1e-24)).clamp(0.0, 1.0);
            let nearest = pair[0] + way * share;
            (nearest.xz().distance_squared(point), piece, nearest.y, way)
        };
        // A run of pieces is skipped if its first point is farther away than the run's length plus `reach`.
        const RUN: usize = 32;
        let Curve { points, distances, .. } = &self.curve;
        let near_run = |first: usize| {
            let last = (first + RUN).min(points.len() - 1);
            let is_near = points[first].xz().distance(point) <= distances[last] - distances[first] + reach;
            is_near.then(|| (first..).zip(points[first..=last].windows(2)))
        };
        let near = (0..points.len()).step_by(RUN).filter_map(near_run).flatten().map(on_piece);
        let (squared, piece, height, way) = near.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (squared <= reach * reach).then(|| (height, way.normalize_or_zero() * self.haste(piece)))
    }

    /// Returns a piece's downhill slope, in metres per metre.
    pub fn fall(&self, piece: usize) -> f64 {
        let [from, to] = [piece, piece + 1].map(|index| self.curve.points[index.min(self.curve.points.len() - 1)]);
        (from.y - to.y) / from.xz().distance(to.xz()).max(0.01)
    }
}
