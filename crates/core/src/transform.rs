//! Position, rotation and scale, and the conventions for writing rotations.

use glam::{Affine3A, DQuat, DVec3, EulerRot, Mat3, Quat, Vec3};

/// A pose relative to a parent. Scale applies first, then rotation, then position.
///
/// Objects store a [`PreciseTransform`], and this is that pose with its position rounded to `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Metres. Default: the origin.
    pub position: Vec3,
    /// A unit quaternion. Default: none.
    pub rotation: Quat,
    /// A factor along each axis; a negative one mirrors. Default: 1.
    pub scale: Vec3,
}

impl Transform {
    /// The identity transform.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The matrix that takes points from the object's space to its parent's.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Turns about the object's own axes.
    #[inline]
    pub fn rotate(&mut self, by: Quat) {
        self.rotation *= by;
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A [`Transform`] with a double-precision position, which is how an object stores its pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PreciseTransform {
    /// Metres. Default: the origin.
    pub position: DVec3,
    /// A unit quaternion. Default: none.
    pub rotation: Quat,
    /// A factor along each axis; a negative one mirrors. Default: 1.
    pub scale: Vec3,
}

impl PreciseTransform {
    /// The identity transform.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same pose with its position rounded to `f32`.
    #[inline]
    pub fn rounded(&self) -> Transform {
        Transform { position: self.position.as_vec3(), rotation: self.rotation, scale: self.scale }
    }

    /// Applies an edited copy of [`rounded`](Self::rounded). A coordinate that was not edited keeps its precision.
    #[inline]
    pub fn edited(&self, edited: Transform) -> Self {
        Self { position: edited_position(self.position, edited.position), ..edited.into() }
    }

    /// Turns about the object's own axes.
    #[inline]
    pub fn rotate(&mut self, by: Quat) {
        self.rotation *= by;
    }

    /// Returns the pose with a unit rotation, or `None` if any part is not finite as an `f32`.
    #[inline]
    pub(crate) fn sanitised(mut self) -> Option<Self> {
        // A rotation that is already unit keeps its bits, so that reading one and writing it back
        // is not a change.
        if (self.rotation.length_squared() - 1.0).abs() > 1e-6 {
            self.rotation = self.rotation * self.rotation.length_recip();
        }
        (self.position.as_vec3().is_finite() && self.rotation.is_finite() && self.scale.is_finite()).then_some(self)
    }
}

impl Default for PreciseTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for PreciseTransform {
    #[inline]
    fn from(Transform { position, rotation, scale }: Transform) -> Self {
        Self { position: position.as_dvec3(), rotation, scale }
    }
}

/// Returns `edited`, with the coordinate of `precise` wherever `edited` is that coordinate rounded.
#[inline]
pub(crate) fn edited_position(precise: DVec3, edited: Vec3) -> DVec3 {
    DVec3::select(precise.as_vec3().cmpeq(edited), precise, edited.as_dvec3())
}

/// The rotation for degrees about X, Y and Z, composed as Ry · Rx · Rz: roll, then pitch, then yaw.
pub fn euler_degrees(degrees: impl Into<Vec3>) -> Quat {
    let radians = degrees.into().as_dvec3().map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z).as_quat()
}

/// The inverse of [`euler_degrees`], with X in −90 to 90 and the others in −180 to 180.
pub fn to_euler_degrees(rotation: Quat) -> Vec3 {
    let m = glam::DMat3::from_quat(rotation.as_dquat().normalize());
    let level = m.z_axis.x.hypot(m.z_axis.z);
    let pitch = (-m.z_axis.y).atan2(level);
    // Gimbal lock: looking straight up or down, yaw and roll share an axis, so all of the turn is given to yaw.
    let (yaw, roll) = if level < 1e-6 {
        ((-m.x_axis.z).atan2(m.x_axis.x), 0.0)
    } else {
        (m.z_axis.x.atan2(m.z_axis.z), m.x_axis.y.atan2(m.y_axis.y))
    };
    glam::dvec3(pitch, yaw, roll).map(f64::to_degrees).as_vec3()
}

/// The rotation that aims −Z along `direction` with +Y up. Looking straight down, the top is −Z.
/// `None` if `direction` is zero.
pub fn look_rotation(direction: Vec3) -> Option<Quat> {
    let back = (-direction).as_dvec3().try_normalize()?.as_vec3();
    let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
    Some(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize())
}
