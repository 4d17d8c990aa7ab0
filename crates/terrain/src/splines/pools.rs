//! The volumes in which a [`Water`] floods refined ground, so that no trees grow in a lake.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::Water;
use crate::rect::extent_of;

/// Water levels are rounded up to a multiple of this many metres, so that a tide does not move the scatter in every
/// frame.
const STEP: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pool {
    /// The transform to a space in which the water's surface is at a Y of 0.
    to_local: DAffine3,
    half_size: DVec2,
    depth: f64,
}

impl Pool {
    /// The pool of a water with this world matrix. A water that is turned on its side has none.
    pub fn of(water: &Water, mut matrix: DAffine3) -> Option<Self> {
        let level = (matrix.translation.y / STEP).ceil() * STEP;
        if water.size.is_none() {
            matrix = DAffine3::IDENTITY;
        }
        let size = water.size.map_or(DVec2::INFINITY, |size| size.as_dvec2());
        let shorter = (size * DVec2::new(matrix.x_axis.length(), matrix.z_axis.length())).min_element();
        (matrix.translation.y, matrix.y_axis) = (level, DVec3::Y);
        (matrix.x_axis.y, matrix.z_axis.y) = (0.0, 0.0);
        let (to_local, depth) = (matrix.inverse(), water.depth.map_or(shorter, f64::from));
        to_local.is_finite().then_some(Self { to_local, half_size: size / 2.0, depth })
    }

    /// Converts the pool for points in the local space of a terrain with this world matrix.
    pub fn seen_from(self, terrain: DAffine3) -> Self {
        Self { to_local: self.to_local * terrain, ..self }
    }

    pub fn holds(&self, point: DVec3) -> bool {
        let local = self.to_local.transform_point3(point);
        (-self.depth..0.0).contains(&local.y) && local.xz().abs().cmple(self.half_size).all()
    }

    /// Returns the pool's bounding rectangle in X and Z.
    pub fn extent(&self) -> [DVec2; 2] {
        let (to_terrain, half) = (self.to_local.inverse(), self.half_size.min(DVec2::splat(1e9)));
        let corner = |[x, z]: [f64; 2]| to_terrain.transform_point3(DVec3::new(x * half.x, 0.0, z * half.y)).xz();
        extent_of([[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(corner))
    }
}
