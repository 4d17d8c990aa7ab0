//! The region that a query searches.

use std::cell::Cell;

use glam::{DVec3, Vec3};
use rapier3d::geometry::Aabb;

use crate::FARTHEST;

/// A query's region: the volume that an axis-aligned box sweeps along a line.
pub(crate) struct SweptBox {
    /// In simulation space.
    pub origin: DVec3,
    /// The unit direction.
    pub direction: Vec3,
    pub(super) half: Vec3,
    /// The length of the sweep in metres. A visitor lowers it as it finds hits.
    pub limit: Cell<f32>,
}

impl SweptBox {
    pub fn along(origin: impl Into<DVec3>, direction: Vec3, distance: f32, half: Vec3) -> Option<Self> {
        let (origin, direction) = (origin.into(), direction.as_dvec3().try_normalize()?.as_vec3());
        let limit = distance.min(4.0 * FARTHEST).into();
        // The margin covers rounding in the boxes that this one is tested against.
        (origin.is_finite() && distance >= 0.0).then(|| Self { origin, direction, half: half + 1e-4, limit })
    }

    pub fn between(from: impl Into<DVec3>, to: impl Into<DVec3>, half: Vec3) -> Option<Self> {
        let from = from.into();
        let by = (to.into() - from).as_vec3();
        if by == Vec3::ZERO { Self::around(from, half) } else { Self::along(from, by, by.length(), half) }
    }

    pub fn around(center: impl Into<DVec3>, half: Vec3) -> Option<Self> {
        Self::along(center, Vec3::ONE, 0.0, half)
    }

    /// Whether the sweep intersects a box whose corners are relative to `origin`.
    #[inline]
    pub fn meets(&self, min: Vec3, max: Vec3) -> bool {
        let (min, max) = (min - self.half, max + self.half);
        if self.limit.get() == 0.0 {
            return min.cmple(Vec3::ZERO).all() && max.cmpge(Vec3::ZERO).all();
        }
        let (a, b) = (min / self.direction, max / self.direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(self.limit.get())
    }

    /// Like `meets`, for a box in the same space as `origin`. It allows for rounding, which grows with the coordinates.
    #[inline]
    pub fn meets_in_world(&self, bounds: Aabb) -> bool {
        let origin = self.origin.as_vec3();
        let rounding = 4e-7 * origin.abs();
        self.meets(bounds.mins - origin - rounding, bounds.maxs - origin + rounding)
    }
}
