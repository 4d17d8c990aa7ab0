//! The results of ground queries.

use glam::{DVec3, Vec3};

/// A point on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundHit {
    /// The point's position.
    pub point: Vec3,
    /// The unit normal of the triangle there.
    pub normal: Vec3,
}

/// A [`GroundHit`] with a double-precision point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PreciseGroundHit {
    /// The point's position.
    pub point: DVec3,
    /// The unit normal of the triangle there.
    pub normal: Vec3,
}

impl PreciseGroundHit {
    pub(crate) fn new((point, normal): (DVec3, DVec3)) -> Self {
        Self { point, normal: normal.as_vec3() }
    }

    /// The same hit with its point rounded to `f32`.
    pub fn rounded(self) -> GroundHit {
        GroundHit { point: self.point.as_vec3(), normal: self.normal }
    }
}
