//! Object transforms as physics sees them. They are composed from the uninterpolated local poses, so they have the same
//! bits whether or not the world is showing interpolated ones.

use glam::{DAffine3, DVec3, Mat3A, Quat, Vec3};
use orogen_core::{GameObject, ObjectRef, PreciseTransform, World};

/// An object's transform, relative to the world or to an ancestor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    pub matrix: DAffine3,
    /// The product of the local rotations, which is how the world computes a rotation.
    pub rotation: Quat,
}

/// Returns `object` and then its ancestors, nearest first.
pub(crate) fn lineage(world: &World, object: GameObject) -> impl Iterator<Item = ObjectRef<'_>> {
    std::iter::successors(world.object(object), |object| world.object(object.parent()?))
}

impl Frame {
    const IDENTITY: Self = Self { matrix: DAffine3::IDENTITY, rotation: Quat::IDENTITY };

    /// Returns an object's transform in world space.
    pub fn of(world: &World, object: GameObject) -> Self {
        Self::below(world, object, GameObject::NONE)
    }

    /// Returns an object's transform in the space of `ancestor`.
    pub fn below(world: &World, object: GameObject, ancestor: GameObject) -> Self {
        let locals = lineage(world, object).take_while(|object| object.id() != ancestor);
        let frames = locals.map(|object| Self::of_local(&object.precise_true_local()));
        let compose = |inner: Self, outer: Self| Self {
            matrix: outer.matrix * inner.matrix,
            rotation: (outer.rotation * inner.rotation).normalize(),
        };
        frames.reduce(compose).unwrap_or(Self::IDENTITY)
    }

    fn of_local(&PreciseTransform { position, rotation, scale }: &PreciseTransform) -> Self {
        let turn = rotation.as_dquat().normalize();
        Self { matrix: DAffine3::from_scale_rotation_translation(scale.as_dvec3(), turn, position), rotation }
    }

    fn axes(&self) -> Mat3A {
        self.matrix.matrix3.as_mat3().into()
    }

    /// Returns the scale and shear: the matrix without its translation and rotation.
    pub fn stretch(&self) -> Mat3A {
        Mat3A::from_quat(self.rotation.inverse()) * self.axes()
    }

    /// The rotation and the scales along its axes that come nearest to the matrix.
    pub fn rotation_and_scale(&self) -> (Quat, Vec3) {
        let stretch = self.stretch();
        let diagonal = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let Mat3A { x_axis, y_axis, z_axis } = self.axes();
        let axes = y_axis.try_normalize().and_then(|up| Some((x_axis.reject_from_normalized(up).try_normalize()?, up)));
        // Under a mirrored or unevenly scaled parent, the product of rotations is not where the axes point.
        match axes.filter(|_| !is_about(stretch, Mat3A::from_diagonal(diagonal))) {
            Some((right, up)) => {
                let back = right.cross(up);
                let scale = Vec3::new(x_axis.dot(right), y_axis.dot(up), z_axis.dot(back));
                (Quat::from_rotation_axes(right.into(), up.into(), back.into()).normalize(), scale)
            }
            None => (self.rotation, diagonal),
        }
    }
}

/// Whether two scale matrices are equal, apart from the rounding that rotating an object causes.
pub(crate) fn is_about(a: Mat3A, b: Mat3A) -> bool {
    (0..3).all(|axis| a.col(axis).abs_diff_eq(b.col(axis), 1e-5 * a.col(axis).abs().max_element()))
}

/// The world pose in a form that is cheap for a root, and that differs whenever the object has moved.
#[inline]
pub(crate) fn placement(object: ObjectRef) -> PreciseTransform {
    if object.parent().is_none() {
        return object.precise_true_local();
    }
    let frame = Frame::of(object.world, object.id());
    let Mat3A { x_axis, y_axis, z_axis } = frame.stretch();
    let scale = Vec3::new(x_axis.x, y_axis.y, z_axis.z);
    PreciseTransform { position: frame.matrix.translation, rotation: frame.rotation, scale }
}

/// Moves an object to a world pose, with interpolation if this is a fixed step. Returns its [`placement`].
#[inline]
pub(crate) fn place(
    world: &mut World,
    object: GameObject,
    mut position: DVec3,
    mut rotation: Quat,
) -> Option<PreciseTransform> {
    let mut me = world.object_mut(object)?;
    let (from, parent) = (me.precise_local(), me.parent());
    if let Some(parent) = parent {
        let Frame { matrix, rotation: turn } = Frame::of(me.world, parent);
        position = matrix.matrix3.inverse() * (position - matrix.translation);
        rotation = turn.inverse() * rotation;
    }
    me.set_precise_local(PreciseTransform { position, rotation, ..from });
    me.interpolate_from_precise(from);
    if parent.is_none() { Some(me.precise_local()) } else { world.object(object).map(placement) }
}
