//! The spline component, and its curve in world space.

use glam::{DVec3, Vec3};
use orogen_core::{Component, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A smooth curve through points. A `road`, a `river` or a `repeater` on the same object follows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Spline {
    /// The positions that the curve passes through, relative to the object. Up to 10,000.
    #[schemars(with = "Vec<[f32; 3]>")]
    pub points: Vec<Vec3>,
    /// Whether it goes on from the last point to the first. Default: false.
    pub closed: bool,
    /// Whether it runs straight from point to point, with corners, as round a field. Default: false.
    pub straight: bool,
    /// Whether each point's Y is relative to the ground under it, before roads and rivers reshape that. Default: false.
    pub on_ground: bool,
}

impl Spline {
    /// The most control points in a spline.
    pub const MAX_POINTS: usize = 10_000;
    /// The most metres from end to end, in the world.
    pub const MAX_LENGTH: f64 = 500_000.0;

    /// An open curve.
    pub fn through(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Makes each point's Y relative to the ground.
    pub fn on_ground(self) -> Self {
        Self { on_ground: true, ..self }
    }
}

impl Component for Spline {
    fn check(&self) -> Result<(), String> {
        if self.points.len() > Self::MAX_POINTS || !self.points.iter().all(|point| point.is_finite()) {
            return Err("`points` must be at most 10,000, with finite numbers".into());
        }
        check_length(&Vec::from_iter(self.points.iter().map(|point| point.as_dvec3())), self.closed)
    }
}

pub(super) fn check_length(points: &[DVec3], closed: bool) -> Result<(), String> {
    let next = points.iter().cycle().skip(1).take(points.len().saturating_sub(usize::from(!closed)));
    let length: f64 = points.iter().zip(next).map(|(a, b)| a.distance(*b)).sum();
    (length <= Spline::MAX_LENGTH).then_some(()).ok_or("it is over 500 km long; make several of it".into())
}

/// A [`Spline`] in world space, as a polyline. See [`Splines::curve`](crate::Splines::curve).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// The vertices. A closed curve repeats its first vertex at the end.
    pub(super) points: Vec<DVec3>,
    /// The distance along the curve to each vertex, in metres.
    pub(super) distances: Vec<f64>,
    /// The index in `points` of each point of the spline.
    pub(super) knots: Vec<usize>,
    pub(super) closed: bool,
    pub(super) straight: bool,
}

impl Curve {
    /// The approximate upper limit on a piece's length, in metres.
    const STEP: f64 = 2.0;

    /// A centripetal Catmull-Rom spline, which has no loops or cusps however unevenly its points are spaced.
    pub(super) fn through(points: &[DVec3], &Spline { closed, straight, .. }: &Spline) -> Self {
        let mut given = points.to_vec();
        given.dedup_by(|a, b| a.distance(*b) < 1e-3);
        if closed && given.len() > 1 && given[0].distance(given[given.len() - 1]) < 1e-3 {
            given.pop();
        }
        let (count, closed) = (given.len() as isize, closed && given.len() > 2);
        // An open curve goes straight on past its ends.
        let point = |index: isize| match index {
            _ if closed => given[index.rem_euclid(count) as usize],
            -1 => 2.0 * given[0] - given[1],
            _ if index == count => 2.0 * given[count as usize - 1] - given[count as usize - 2],
            _ => given[index as usize],
        };

        let (mut points, mut knots) = (Vec::from_iter(given.first().copied()), vec![0]);
        for span in 0..count - isize::from(!closed) {
            let [a, b, c, d] = [span - 1, span, span + 1, span + 2].map(point);
            let [before, own, after] = [a.distance(b), b.distance(c), c.distance(d)].map(f64::sqrt);
            let start = ((b - a) / before - (c - a) / (before + own) + (c - b) / own) * own;
            let end = ((c - b) / own - (d - b) / (own + after) + (d - c) / after) * own;
            let [start, end] = if straight { [c - b; 2] } else { [start, end] };
            let pieces = (own * own / Self::STEP).ceil().max(8.0);
            let at =
                |t: f64| b + t * (start + t * (3.0 * (c - b) - 2.0 * start - end + t * (start + end - 2.0 * (c - b))));
            points.extend((1..pieces as u32).map(|piece| at(f64::from(piece) / pieces)).chain([c]));
            knots.push(points.len() - 1);
        }
        let lengths = points.windows(2).map(|pair| pair[0].distance(pair[1]));
        let distances = [0.0].into_iter().chain(lengths).scan(0.0, |sum, length| {
            *sum += length;
            Some(*sum)
        });
        Self { distances: distances.collect(), points, knots, closed, straight }
    }

    /// Returns the length in metres.
    pub fn length(&self) -> f64 {
        self.distances.last().copied().unwrap_or(0.0)
    }

    /// The ends of the short, straight pieces that it is made of.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// Returns the ends of the piece at a distance along the curve, and the fraction of the way between them.
    fn piece_at(&self, metres: f64) -> (DVec3, DVec3, f64) {
        if self.points.len() < 2 {
            let only = self.points.first().copied().unwrap_or_default();
            return (only, only, 0.0);
        }
        let metres = if self.closed { metres.rem_euclid(self.length()) } else { metres.max(0.0).min(self.length()) };
        let end = self.distances.partition_point(|distance| *distance < metres).clamp(1, self.points.len() - 1);
        let [from, to] = [end - 1, end].map(|index| self.distances[index]);
        (self.points[end - 1], self.points[end], (metres - from) / (to - from).max(1e-12))
    }

    /// Returns the point at a distance along the curve. An open curve stops at its ends, and a closed one wraps around.
    pub fn point_at(&self, metres: f64) -> DVec3 {
        let (from, to, share) = self.piece_at(metres);
        from.lerp(to, share)
    }

    /// Returns the unit tangent at a distance along the curve.
    pub fn direction_at(&self, metres: f64) -> Vec3 {
        (self.point_at(metres + 0.5) - self.point_at(metres - 0.5)).normalize_or(DVec3::NEG_Z).as_vec3()
    }

    /// Returns the distance along the curve, in metres, at which it is nearest to `point`.
    pub fn distance_along(&self, point: DVec3) -> f64 {
        let on_piece = |(pair, metres): (&[DVec3], &f64)| {
            let way = pair[1] - pair[0];
            let share = ((point - pair[0]).dot(way) / way.length_squared().max(1e-24)).clamp(0.0, 1.0);
            ((pair[0] + way * share).distance_squared(point), metres + share * way.length())
        };
        self.points
            .windows(2)
            .zip(&self.distances)
            .map(on_piece)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0.0, |it| it.1)
    }
}
