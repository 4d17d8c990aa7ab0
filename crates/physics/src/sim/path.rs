//! The movement of one shape between two poses.

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::sweep_toi::Sweep;
use rapier3d::prelude::{Aabb, Pose, Shape};

/// A rigid motion over one step: the centre moves in a straight line, and the shape turns about it.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: Pose,
    pub end: Pose,
    /// A point inside the shape, in the shape's own space.
    pub center: Vec3,
    /// The distance from `center` to the shape's farthest point.
    pub radius: f32,
}

impl Path {
    /// The path of something that doesn't move.
    pub const STILL: Self = Self { start: Pose::IDENTITY, end: Pose::IDENTITY, center: Vec3::ZERO, radius: 0.0 };

    pub fn is_still(&self) -> bool {
        self.start == self.end
    }

    pub fn start_center(&self) -> Vec3 {
        self.start * self.center
    }

    pub fn end_center(&self) -> Vec3 {
        self.end * self.center
    }

    /// How far the rotation moves a point that is one metre from the centre.
    pub fn turn(&self) -> f32 {
        2.0 * (self.end.rotation * self.start.rotation.inverse()).xyz().length()
    }

    /// An upper bound on how far any point of the shape moves.
    pub fn travel(&self) -> f32 {
        self.start_center().distance(self.end_center()) + self.turn() * self.radius
    }

    /// The same path in coordinates relative to `origin`.
    pub fn relative_to(self, origin: Vec3) -> Self {
        Self { start: self.start.append_translation(-origin), end: self.end.append_translation(-origin), ..self }
    }

    /// The displacement of a point that is attached to the shape at the start.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        let local = self.relative_to(point);
        if self.is_still() { Vec3::ZERO } else { local.end * local.start.inverse_transform_point(Vec3::ZERO) }
    }

    /// Returns the rest of the path after a fraction of the step.
    pub fn after(self, fraction: f32) -> Self {
        Self { start: if self.is_still() { self.start } else { self.sweep().transform_at(fraction) }, ..self }
    }

    pub fn sweep(&self) -> Sweep {
        Sweep::from_poses(&self.start, &self.end, self.center)
    }

    /// How far the shape can swing outside the boxes around its first and last poses.
    pub fn bulge(&self) -> f32 {
        self.radius * (1.0 - self.start.rotation.dot(self.end.rotation).abs()).max(0.0)
    }

    /// A box around everything that the shape covers on its way.
    pub fn bounds(&self, shape: &dyn Shape) -> Aabb {
        shape.compute_aabb(&self.start).merged(&shape.compute_aabb(&self.end)).loosened(self.bulge())
    }
}
