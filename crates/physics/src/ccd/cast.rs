//! Time of impact between a moving convex shape and the pieces of another collider, which may also be moving.

use glam::Vec3;
use rapier3d::parry::query::sweep_toi::{Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact};
use rapier3d::prelude::{Pose, Shape};

use crate::query::{Piece, SweptBox, point_cloud};
use crate::sim::{Hull, Path};

/// A convex shape as the hull of some points, grown by a radius.
struct PointCloud {
    points: Vec<Vec3>,
    radius: f32,
}

impl PointCloud {
    /// The shape with its surface moved inwards by `margin`, which must be less than its thickness.
    fn of(shape: &dyn Shape, margin: f32) -> Option<Self> {
        if let Some(hull) = shape.as_shape::<Hull>() {
            let (center, thickness) = hull.inner_sphere();
            let points = hull.points().iter().map(|point| point.lerp(center, margin / thickness));
            return Some(Self { points: points.collect(), radius: 0.0 });
        }
        let proxy = ToiProxy::from_shape(shape)?;
        // The corners of a box move inwards. A ball or a capsule only loses radius.
        let inset = if proxy.radius > 0.0 { 0.0 } else { margin };
        let points = proxy.points().iter().map(|point| point - point.signum() * inset);
        Some(Self { points: points.collect(), radius: proxy.radius - (margin - inset) })
    }
}

/// A sweep of a convex shape along its path, against another collider that follows a path of its own.
pub(crate) struct Cast<'a> {
    shape: &'a dyn Shape,
    /// The gap at which the two count as touching.
    slop: f32,
    /// The region to search for the other collider's pieces, with that collider at the end of its path.
    pub reach: SweptBox,
    /// Both paths are relative to the origin of `reach`, as the pieces are.
    path: Path,
    other: Path,
}

impl<'a> Cast<'a> {
    pub fn new(shape: &'a dyn Shape, thickness: f32, path: &Path, other: &Path) -> Option<Self> {
        let (from, to) = (path.start_center() + (other.end_center() - other.start_center()), path.end_center());
        let [first, last] = [&path.start, &path.end].map(|pose| {
            let bounds = shape.compute_aabb(&Pose::from_parts(pose.rotation * -path.center, pose.rotation));
            bounds.maxs.max(-bounds.mins)
        });
        // The other collider's rotation displaces its pieces, the more so the farther they are from its centre.
        let lever = from.distance(other.end_center()).max(to.distance(other.end_center())) + path.radius;
        let swing = other.turn() * lever.min(other.radius);
        let slop = (0.05 * thickness).clamp(1e-5, 1e-3);
        let reach = SweptBox::between(from, to, first.max(last) + path.bulge() + swing + 2.0 * slop)?;
        Some(Self { shape, slop, path: path.relative_to(from), other: other.relative_to(from), reach })
    }

    /// Where the shape's centre starts, in the pieces' coordinates.
    pub fn start(&self) -> Vec3 {
        self.path.start_center()
    }

    /// The fraction of the step after which the shape, shrunk by `margin`, first touches a piece. It is 0 if they
    /// touch from the start.
    pub fn time_of_impact(&self, margin: f32, piece: &Piece) -> Option<f32> {
        let sweep = if self.other.is_still() {
            Sweep::constant(&piece.pose, Vec3::ZERO)
        } else {
            let start = self.other.start * self.other.end.inv_mul(&piece.pose);
            Sweep::from_poses(&start, &piece.pose, piece.pose.inverse_transform_point(self.other.end_center()))
        };
        let (shrunk, theirs) = (PointCloud::of(self.shape, margin)?, point_cloud(piece.shape.as_shape())?);
        let own = ToiProxy::from_points(&shrunk.points, shrunk.radius);
        let found = sweep_time_of_impact(&own, &self.path.sweep(), &theirs, &sweep, 1.0, self.slop);
        (found.status != SweepToiStatus::Separated).then_some(found.fraction)
    }
}
