//! The narrow phase of queries: a volume or a ray against one convex piece.

use glam::{Quat, Vec3};
use rapier3d::geometry::{Ball, Capsule, Cuboid, Ray, Segment, Shape, SharedShape, Triangle};
use rapier3d::math::Pose;
use rapier3d::parry::query::sweep_toi::{SimplexCache, ToiProxy, proxy_distance};
use rapier3d::parry::query::{self, PointQuery};

use super::{SweptBox, Volume};
use crate::sim::{Hull, Source};

/// A convex shape that takes no allocation to make.
pub(crate) enum Convex {
    Ball(Ball),
    Capsule(Capsule),
    Cuboid(Cuboid),
    Segment(Segment),
    Triangle(Triangle),
    Shared(SharedShape),
}

impl Convex {
    pub fn as_shape(&self) -> &dyn Shape {
        match self {
            Self::Ball(shape) => shape,
            Self::Capsule(shape) => shape,
            Self::Cuboid(shape) => shape,
            Self::Segment(shape) => shape,
            Self::Triangle(shape) => shape,
            Self::Shared(shape) => &*shape.0,
        }
    }

    pub fn shared(&self) -> SharedShape {
        SharedShape(self.as_shape().clone_dyn().into())
    }
}

/// A convex shape as the hull of some points, grown by a radius. `None` for a mesh.
pub(crate) fn point_cloud(shape: &dyn Shape) -> Option<ToiProxy<'_>> {
    ToiProxy::from_shape(shape).or_else(|| Some(ToiProxy::from_points(shape.as_shape::<Hull>()?.points(), 0.0)))
}

/// A convex part of a solid. Its pose is relative to the query's origin, where `f32` is precise enough.
pub(crate) struct Piece {
    pub shape: Convex,
    pub pose: Pose,
    pub source: Source,
}

impl Piece {
    /// If the piece is a box, cuts it down to the part near `reach`. Distances to a floor a kilometre wide would be too
    /// imprecise for a character to walk on.
    pub fn clipped(mut self, reach: &SweptBox) -> Self {
        if let Some(cuboid) = self.shape.as_shape().as_cuboid() {
            let (center, near) =
                (self.pose.inverse_transform_point(Vec3::ZERO), reach.limit.get() + 2.0 * reach.half.length());
            let [min, max] =
                [center - near, center + near].map(|corner| corner.clamp(-cuboid.half_extents, cuboid.half_extents));
            self.pose = self.pose.prepend_translation(0.5 * (min + max));
            self.shape = Convex::Cuboid(Cuboid::new(0.5 * (max - min)));
        }
        self
    }

    /// Returns the distance and the normal at which a ray from outside hits the piece.
    pub fn cast_ray(&self, from: Vec3, direction: Vec3, limit: f32) -> Option<(f32, Vec3)> {
        if let Convex::Triangle(triangle) = &self.shape {
            return cast_at_triangle(&triangle.transformed(&self.pose), from, direction)
                .filter(|(along, _)| *along <= limit);
        }
        let shape = self.shape.as_shape();
        // From far away a small round shape is lost in rounding, so the ray's origin is first moved close to it.
        let sphere = shape.compute_bounding_sphere(&self.pose);
        let ahead = ((sphere.center - from).dot(direction) - 2.0 * sphere.radius).max(0.0);
        let ray = Ray::new(from + direction * ahead, direction);
        let hit = shape.cast_ray_and_get_normal(&self.pose, &ray, limit - ahead, true).filter(|_| ahead <= limit)?;
        (hit.time_of_impact > 0.0).then(|| (ahead + hit.time_of_impact, hit.normal.normalize_or(-direction)))
    }
}

/// Intersects a ray with a triangle, in `f64` and with a tiny overlap, so that no ray passes between two triangles of a
/// mesh.
pub(super) fn cast_at_triangle(triangle: &Triangle, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
    let ([a, b, c], direction) =
        (triangle.vertices().map(|corner| corner.as_dvec3() - from.as_dvec3()), direction.as_dvec3());
    let normal = (b - a).cross(c - a);
    let facing = normal.dot(direction);
    let is_inside = [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(*to).dot(direction) / facing >= -1e-9);
    let along = normal.dot(a) / facing;
    (is_inside && along >= 0.0).then(|| (along as f32, normal.normalize().as_vec3()))
}

/// The closest-point result between a probe and a piece.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// Metres between their surfaces; negative where they overlap.
    pub gap: f32,
    /// The direction from the piece to the probe.
    pub normal: Vec3,
    /// The closest point on the piece.
    pub point: Vec3,
}

/// A query volume, as a core shape with a radius around it. The core stays well clear of surfaces, so distances to it
/// are precise. The distance between two surfaces that touch would be mostly rounding error.
pub(crate) struct Probe {
    core: Convex,
    rotation: Quat,
    radius: f32,
}

impl Probe {
    /// Metres within which two things touch.
    const TOUCH: f32 = 1e-4;

    /// Expects a volume that has been checked.
    pub fn of(volume: Volume) -> Self {
        let (core, rotation, radius) = match volume {
            Volume::Sphere(radius) => (Convex::Ball(Ball::new(0.0)), Quat::IDENTITY, radius),
            Volume::Box(size, rotation) => (Convex::Cuboid(Cuboid::new(0.5 * size)), rotation, 0.0),
            Volume::Capsule { radius, height, rotation } => {
                let end = Vec3::Y * (0.5 * height - radius).max(1e-5);
                (Convex::Segment(Segment::new(-end, end)), rotation, radius)
            }
        };
        Self { core, rotation: rotation.normalize(), radius }
    }

    /// An upright capsule that stands on its origin.
    pub fn standing(radius: f32, height: f32) -> Self {
        let core = Convex::Segment(Segment::new(Vec3::Y * radius, Vec3::Y * (height - radius)));
        Self { core, rotation: Quat::IDENTITY, radius }
    }

    pub fn half_size(&self) -> Vec3 {
        self.core.as_shape().compute_aabb(&Pose::from_rotation(self.rotation)).half_extents() + self.radius
    }

    #[inline]
    pub fn separation(&self, at: Vec3, piece: &Piece) -> Option<Separation> {
        self.separation_from_end(at, piece).or_else(|| self.separation_in_general(at, piece))
    }

    /// The fast path against a triangle, for a sphere or for an upright capsule whose lower end is nearest. It covers
    /// nearly all the tests of a character on a terrain or a mesh.
    #[inline]
    fn separation_from_end(&self, at: Vec3, piece: &Piece) -> Option<Separation> {
        let (Convex::Triangle(triangle), true) = (&piece.shape, piece.pose.rotation == Quat::IDENTITY) else {
            return None;
        };
        let (end, axis) = match &self.core {
            Convex::Segment(segment) if self.rotation == Quat::IDENTITY => (at + segment.a, segment.b - segment.a),
            Convex::Ball(_) => (at, Vec3::ZERO),
            _ => return None,
        };
        let point = triangle.project_local_point(end - piece.pose.translation, false).point + piece.pose.translation;
        let (normal, distance) = (end - point).normalize_and_length();
        (distance > 1e-3 && normal.dot(axis) >= 0.0).then_some(Separation {
            gap: distance - self.radius,
            normal,
            point,
        })
    }

    fn separation_in_general(&self, at: Vec3, piece: &Piece) -> Option<Separation> {
        let pose = Pose::from_parts(at, self.rotation);
        // This GJK ends when a vertex repeats, not at a tolerance, so it stays exact for large and thin pieces.
        let (own, theirs) = (point_cloud(self.core.as_shape())?, point_cloud(piece.shape.as_shape())?);
        let apart = proxy_distance(&pose.inv_mul(&piece.pose), &own, &theirs, false, &mut SimplexCache::default());
        if apart.distance > 1e-5 {
            let normal = self.rotation * -apart.normal;
            let gap = apart.distance - self.radius - theirs.radius;
            return Some(Separation { gap, normal, point: pose * apart.point_b + normal * theirs.radius });
        }
        // The cores overlap, and only parry's general query gives the depth. A capsule piece is also measured by its
        // core.
        let capsule = piece.shape.as_shape().as_capsule();
        let (core, rounding) =
            capsule.map_or((piece.shape.as_shape(), 0.0), |capsule| (&capsule.segment, capsule.radius));
        let contact = query::contact(&pose, self.core.as_shape(), &piece.pose, core, f32::MAX).ok()??;
        let normal = -contact.normal1;
        let gap = contact.dist - self.radius - rounding;
        (gap.is_finite() && normal.is_finite()).then(|| Separation {
            gap,
            normal,
            point: contact.point2 + normal * rounding,
        })
    }

    pub fn overlaps(&self, piece: &Piece) -> bool {
        let pose = Pose::from_rotation(self.rotation);
        let apart = query::distance(&pose, self.core.as_shape(), &piece.pose, piece.shape.as_shape());
        apart.is_ok_and(|apart| apart.distance <= self.radius)
    }

    /// Returns how far the probe moves along a unit direction before it touches a piece, if that is within `limit`.
    ///
    /// This is conservative advancement. The gap between convex shapes is a convex function of the distance moved. So
    /// Newton's method never overshoots, and a move is clear if the gap's tangent stays positive.
    pub fn sweep(&self, from: Vec3, direction: Vec3, limit: f32, piece: &Piece) -> Option<(f32, Separation)> {
        const MOST_STEPS: usize = 32;

        let (mut along, mut met) = (0.0, self.separation(from, piece)?);
        for _ in 0..MOST_STEPS {
            let closing = -direction.dot(met.normal);
            if closing <= 0.0
                || closing * (limit - along) <= met.gap.max(0.0) + if along == 0.0 { Self::TOUCH } else { 0.0 }
            {
                return None;
            }
            if met.gap <= Self::TOUCH {
                break;
            }
            along += met.gap / closing;
            // The normal is undefined where the core itself touches the piece, so keep the previous one.
            let touching = Separation { gap: 0.0, ..met };
            met = match self.separation(from + direction * along, piece) {
                Some(next) if next.gap + self.radius > Self::TOUCH => next,
                Some(next) => Separation { point: next.point, ..touching },
                None => touching,
            };
        }
        Some((along, met))
    }
}
