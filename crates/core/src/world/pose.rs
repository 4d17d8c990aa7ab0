//! Reading and changing where an object is.

use std::ops::Deref;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::{Object, ObjectView, World};
use crate::hierarchy::Pose;
use crate::{Error, Transform, euler_degrees, look_rotation};

/// Values without `local` in their name are in world space, and are right straight after any write.
impl<W: Deref<Target = World>> ObjectView<W> {
    #[inline]
    fn pose(&self) -> Pose {
        self.world.hierarchy.pose(self.slot())
    }

    /// Position, rotation and scale relative to the parent.
    #[inline]
    pub fn local(&self) -> Transform {
        *self.world.hierarchy.local(self.slot())
    }

    /// The matrix that takes points from the object's space to the world's.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        self.pose().matrix
    }

    /// Where it is in the world.
    pub fn position(&self) -> Vec3 {
        self.pose().matrix.translation.into()
    }

    /// How it is turned in the world.
    pub fn rotation(&self) -> Quat {
        self.pose().rotation
    }

    /// Its scale in the world along its own axes, leaving out any shear.
    pub fn scale(&self) -> Vec3 {
        let is_root = self.world.hierarchy.parent(self.slot()).is_none();
        if is_root { self.local().scale } else { self.pose().scale() }
    }

    /// Its +X in the world, of length 1.
    pub fn right(&self) -> Vec3 {
        self.rotation() * Vec3::X
    }

    /// Its +Y in the world, of length 1.
    pub fn up(&self) -> Vec3 {
        self.rotation() * Vec3::Y
    }

    /// Its −Z in the world, of length 1: the way that a camera or a light points.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }
}

/// A pose that is not finite is refused: the object stays, and the error goes to [`World::fail`].
impl Object<'_> {
    /// Sets position, rotation and scale relative to the parent.
    #[inline]
    pub fn set_local(&mut self, local: Transform) {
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

    /// Sets the position relative to the parent.
    pub fn set_local_position(&mut self, position: impl Into<Vec3>) {
        self.set_local(Transform { position: position.into(), ..self.local() });
    }

    /// Sets the rotation relative to the parent.
    pub fn set_local_rotation(&mut self, rotation: Quat) {
        self.set_local(Transform { rotation, ..self.local() });
    }

    /// Sets the scale relative to the parent.
    pub fn set_local_scale(&mut self, scale: impl Into<Vec3>) {
        self.set_local(Transform { scale: scale.into(), ..self.local() });
    }

    /// Puts it at a point in the world.
    pub fn set_position(&mut self, position: impl Into<Vec3>) {
        let parent = self.parent_pose().matrix;
        self.set_local_position(parent.matrix3.inverse() * (Vec3A::from(position.into()) - parent.translation));
    }

    /// Sets its rotation in the world.
    pub fn set_rotation(&mut self, rotation: Quat) {
        let parent = self.parent_pose().rotation;
        self.set_local_rotation(parent.inverse() * rotation);
    }

    /// Sets the local scale so that [`scale`](Self::scale) gives this.
    pub fn set_scale(&mut self, scale: impl Into<Vec3>) {
        let unscaled = Transform { scale: Vec3::ONE, ..self.local() };
        let inherited = self.parent_pose().of_child(&unscaled).scale();
        self.set_local_scale(scale.into() / inherited);
    }

    /// Moves it by a distance in the world.
    pub fn translate(&mut self, by: impl Into<Vec3>) {
        let by = self.parent_pose().matrix.matrix3.inverse() * by.into();
        self.set_local_position(self.local().position + by);
    }

    /// Turns it about its own axes.
    #[inline]
    pub fn rotate(&mut self, by: Quat) {
        self.set_local_rotation(self.local().rotation * by);
    }

    /// Aims its −Z at a point in the world, with +Y up. At its own position, nothing changes.
    pub fn look_at(&mut self, target: impl Into<Vec3>) {
        let (slot, target) = (self.slot(), target.into());
        let position = Vec3::from(self.world.hierarchy.refreshed(slot).matrix.translation);
        if !target.is_finite() {
            self.world.fail(Error::new(format!("{} cannot look at {target}, which is not finite", self.describe())));
        } else if let Some(rotation) = look_rotation(target - position) {
            self.set_rotation(rotation);
        }
    }

    /// [`set_local_position`](Self::set_local_position), for chaining.
    pub fn at(mut self, position: impl Into<Vec3>) -> Self {
        self.set_local_position(position);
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
