//! Reading and changing where an object is.

use std::ops::Deref;

use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3};

use super::{Object, ObjectView, World};
use crate::hierarchy::Pose;
use crate::transform::edited_position;
use crate::{Error, PreciseTransform, Transform, euler_degrees, look_rotation};

/// Values without `local` in their name are in world space, and are up to date straight after any write.
///
/// Positions are stored as doubles. Calls with `precise` in their name read and write them whole, and the others round
/// them to `f32`, which has steps of 1 mm at 10 km from the origin and 6 cm at 1,000 km.
impl<W: Deref<Target = World>> ObjectView<W> {
    #[inline]
    fn pose(&self) -> Pose {
        self.world.hierarchy.pose(self.slot())
    }

    /// Position, rotation and scale relative to the parent.
    #[inline]
    pub fn local(&self) -> Transform {
        self.precise_local().rounded()
    }

    /// [`local`](Self::local) with a double-precision position.
    #[inline]
    pub fn precise_local(&self) -> PreciseTransform {
        self.world.hierarchy.current_local(self.slot())
    }

    /// The position relative to the parent, in double precision.
    #[inline]
    pub fn precise_local_position(&self) -> DVec3 {
        self.precise_local().position
    }

    /// The matrix that takes points from the object's space to the world's.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        self.matrix_from(DVec3::ZERO)
    }

    /// [`matrix`](Self::matrix) in double precision.
    #[inline]
    pub fn precise_matrix(&self) -> DAffine3 {
        let pose = self.pose();
        DAffine3 { matrix3: pose.precise_axes(), translation: pose.position }
    }

    /// The matrix that takes points from the object's space to offsets from `origin` along the world's axes.
    /// The origin is subtracted before rounding, so the result is precise wherever the two are close.
    #[inline]
    pub fn matrix_from(&self, origin: DVec3) -> Affine3A {
        self.world.hierarchy.matrix_from(self.slot(), origin)
    }

    /// The position in the world.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.precise_position().as_vec3()
    }

    /// The position in the world, in double precision.
    #[inline]
    pub fn precise_position(&self) -> DVec3 {
        self.world.hierarchy.position(self.slot())
    }

    /// The rotation in the world.
    pub fn rotation(&self) -> Quat {
        self.pose().rotation
    }

    /// The scale in the world along the object's own axes, leaving out any shear.
    pub fn scale(&self) -> Vec3 {
        let is_root = self.world.hierarchy.parent(self.slot()).is_none();
        if is_root { self.local().scale } else { self.pose().scale() }
    }

    /// The object's +X axis in the world, of length 1.
    pub fn right(&self) -> Vec3 {
        self.rotation() * Vec3::X
    }

    /// The object's +Y axis in the world, of length 1.
    pub fn up(&self) -> Vec3 {
        self.rotation() * Vec3::Y
    }

    /// The object's −Z axis in the world, of length 1. Cameras and lights point this way.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }
}

/// A pose that is not finite is an error: the object does not move, and the error goes to [`World::fail`].
///
/// The calls that take an `f32` position leave a coordinate alone if it is given the value that reading it returns. So
/// reading a position, changing its height and writing it back loses no precision in X or Z.
impl Object<'_> {
    /// Sets position, rotation and scale relative to the parent.
    #[inline]
    pub fn set_local(&mut self, local: Transform) {
        self.set_precise_local(self.precise_local().edited(local));
    }

    /// [`set_local`](Self::set_local) with a double-precision position.
    #[inline]
    pub fn set_precise_local(&mut self, local: PreciseTransform) {
        let slot = self.slot();
        match local.sanitised() {
            Some(local) => self.world.hierarchy.set_local(slot, local),
            None => self.refuse_pose(),
        }
    }

    #[cold]
    pub(super) fn refuse_pose(&mut self) {
        let message = format!("{} was given a pose that is not a finite number, and keeps its last", self.describe());
        self.world.fail(Error::new(message));
    }

    fn parent_pose(&mut self) -> Pose {
        let slot = self.slot();
        self.world.hierarchy.parent_pose(slot)
    }

    /// The parent's pose, or `None` for a root, whose position needs no conversion.
    #[inline]
    fn parent_frame(&mut self) -> Option<Pose> {
        let parent = self.world.hierarchy.parent(self.slot())?;
        Some(self.world.hierarchy.refreshed(parent))
    }

    /// Returns the world position. The ancestors' poses are stored on the way, so a walk down a chain takes linear
    /// time.
    #[inline]
    fn refreshed_position(&mut self) -> DVec3 {
        self.parent_frame();
        self.precise_position()
    }

    /// Sets the position relative to the parent.
    #[inline]
    pub fn set_local_position(&mut self, position: impl Into<Vec3>) {
        self.set_precise_local_position(edited_position(self.precise_local_position(), position.into()));
    }

    /// Sets the position relative to the parent, in double precision.
    #[inline]
    pub fn set_precise_local_position(&mut self, position: impl Into<DVec3>) {
        let (slot, position) = (self.slot(), position.into());
        if position.as_vec3().is_finite() {
            self.world.hierarchy.set_local_position(slot, position)
        } else {
            self.refuse_pose()
        }
    }

    /// Sets the rotation relative to the parent.
    pub fn set_local_rotation(&mut self, rotation: Quat) {
        self.set_precise_local(PreciseTransform { rotation, ..self.precise_local() });
    }

    /// Sets the scale relative to the parent.
    pub fn set_local_scale(&mut self, scale: impl Into<Vec3>) {
        self.set_precise_local(PreciseTransform { scale: scale.into(), ..self.precise_local() });
    }

    /// Sets the position in the world.
    pub fn set_position(&mut self, position: impl Into<Vec3>) {
        let current = self.refreshed_position();
        let position = edited_position(current, position.into());
        if position != current {
            self.set_precise_position(position);
        }
    }

    /// Sets the position in the world, in double precision.
    pub fn set_precise_position(&mut self, position: impl Into<DVec3>) {
        let position = position.into();
        let local = self.parent_frame().map_or(position, |parent| parent.to_local(position - parent.position));
        self.set_precise_local_position(local);
    }

    /// Sets the rotation in the world.
    pub fn set_rotation(&mut self, rotation: Quat) {
        let parent = self.parent_pose().rotation;
        self.set_local_rotation(parent.inverse() * rotation);
    }

    /// Sets the local scale so that [`scale`](Self::scale) gives this.
    pub fn set_scale(&mut self, scale: impl Into<Vec3>) {
        let unscaled = PreciseTransform { scale: Vec3::ONE, ..self.precise_local() };
        let inherited = self.parent_pose().of_child(&unscaled).scale();
        self.set_local_scale(scale.into() / inherited);
    }

    /// Moves the object by an offset in the world. The sum is taken in double precision.
    pub fn translate(&mut self, by: impl Into<Vec3>) {
        let by = by.into().as_dvec3();
        let by = self.parent_frame().map_or(by, |parent| parent.to_local(by));
        self.set_precise_local_position(self.precise_local_position() + by);
    }

    /// Rotates the object about its own axes.
    #[inline]
    pub fn rotate(&mut self, by: Quat) {
        self.set_local_rotation(self.local().rotation * by);
    }

    /// Aims the object's −Z at a point in the world, with +Y up. Does nothing if the point is the object's own
    /// position.
    pub fn look_at(&mut self, target: impl Into<Vec3>) {
        let (position, target) = (self.refreshed_position(), target.into());
        if target != position.as_vec3() {
            self.look_at_precise(target);
        }
    }

    /// [`look_at`](Self::look_at) with a double-precision target.
    pub fn look_at_precise(&mut self, target: impl Into<DVec3>) {
        let target = target.into();
        if !target.is_finite() {
            self.world.fail(Error::new(format!("{} cannot look at {target}, which is not finite", self.describe())));
        } else if let Some(rotation) = look_rotation((target - self.refreshed_position()).as_vec3()) {
            self.set_rotation(rotation);
        }
    }

    /// [`set_local_position`](Self::set_local_position), for chaining.
    pub fn at(mut self, position: impl Into<Vec3>) -> Self {
        self.set_local_position(position);
        self
    }

    /// [`set_precise_local_position`](Self::set_precise_local_position), for chaining.
    pub fn at_precise(mut self, position: impl Into<DVec3>) -> Self {
        self.set_precise_local_position(position);
        self
    }

    /// Sets the local rotation from [degrees about X, Y and Z](euler_degrees), for chaining.
    pub fn rotated(mut self, degrees: impl Into<Vec3>) -> Self {
        self.set_local_rotation(euler_degrees(degrees));
        self
    }

    /// [`set_local_scale`](Self::set_local_scale), for chaining.
    pub fn scaled(mut self, scale: impl Into<Vec3>) -> Self {
        self.set_local_scale(scale);
        self
    }

    /// [`look_at`](Self::look_at), for chaining.
    pub fn looking_at(mut self, target: impl Into<Vec3>) -> Self {
        self.look_at(target);
        self
    }
}
