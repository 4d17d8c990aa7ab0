//! Lines, boxes and spheres that game code draws to see what it is doing.

use std::f32::consts::TAU;

use glam::{Affine3A, DVec3, Vec3};

use crate::{Aabb, Color};

/// One line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugLine {
    /// The point that its ends are measured from. It is zero unless [`DebugLines::relative_to`] gave one.
    pub origin: DVec3,
    /// Its ends.
    pub ends: [Vec3; 2],
    /// Its colour, which no light or exposure changes.
    pub color: Color,
}

/// The lines to draw over this frame, from [`Scenes::debug_lines`](crate::Scenes::debug_lines).
/// The game clears them as the next frame begins. Hidden parts are drawn faintly.
#[derive(Default)]
pub struct DebugLines {
    lines: Vec<DebugLine>,
    origin: DVec3,
}

impl DebugLines {
    /// Runs `draw` with every point measured from `origin`, which keeps lines precise far out in the world.
    pub fn relative_to(&mut self, origin: impl Into<DVec3>, draw: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.origin, origin.into());
        draw(self);
        self.origin = outer;
    }

    /// A line between two points.
    pub fn line(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, color: Color) {
        self.lines.push(DebugLine { origin: self.origin, ends: [from.into(), to.into()], color });
    }

    /// The twelve edges of a box along the axes.
    pub fn aabb(&mut self, bounds: Aabb, color: Color) {
        self.edges(bounds.corners(), color);
    }

    /// The twelve edges of a cube of side 1, placed by a matrix such as an object's.
    pub fn cube(&mut self, matrix: Affine3A, color: Color) {
        let corners = Aabb::new(Vec3::splat(-0.5), Vec3::splat(0.5)).corners();
        self.edges(corners.map(|corner| matrix.transform_point3(corner)), color);
    }

    fn edges(&mut self, corners: [Vec3; 8], color: Color) {
        for corner in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| corner & axis == 0) {
                self.line(corners[corner], corners[corner | axis], color);
            }
        }
    }

    /// Three circles that outline a sphere.
    pub fn sphere(&mut self, center: impl Into<Vec3>, radius: f32, color: Color) {
        const SEGMENTS: u16 = 48;
        let center = center.into();
        for (a, b) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let point = |step: u16| {
                let (sin, cos) = (TAU * f32::from(step) / f32::from(SEGMENTS)).sin_cos();
                center + (a * cos + b * sin) * radius
            };
            (0..SEGMENTS).for_each(|step| self.line(point(step), point(step + 1), color));
        }
    }

    /// Every line drawn since the last [`clear`](Self::clear).
    pub fn lines(&self) -> &[DebugLine] {
        &self.lines
    }

    /// Removes all lines.
    pub fn clear(&mut self) {
        self.lines.clear();
    }
}
