//! The shapes that queries can cast and overlap.

use glam::{Quat, Vec3};

use crate::FARTHEST;

/// The shape of a shape cast or an overlap test, centred on the query's point. Sizes are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Volume {
    /// A sphere of this radius.
    Sphere(f32),
    /// A box with these full extents and this rotation.
    Box(Vec3, Quat),
    /// A capsule along its own Y.
    Capsule {
        /// The capsule's radius.
        radius: f32,
        /// The total height, including the caps.
        height: f32,
        /// The capsule's rotation.
        rotation: Quat,
    },
}

impl Volume {
    pub(super) fn check(self) -> Result<(), String> {
        let (sizes, rotation) = match self {
            Self::Sphere(radius) => (vec![("radius", radius)], Quat::IDENTITY),
            Self::Box(size, rotation) => (size.to_array().map(|side| ("size", side)).into(), rotation),
            Self::Capsule { radius, height, rotation } => (vec![("radius", radius), ("height", height)], rotation),
        };
        if let Some((name, metres)) = sizes.into_iter().find(|(_, metres)| !(0.0..=FARTHEST).contains(metres)) {
            return Err(format!("its shape's `{name}` must be from 0 to 10,000,000 metres, not {metres}"));
        }
        glam::Vec4::from(rotation).try_normalize().map(drop).ok_or_else(|| format!("{rotation} is not a rotation"))
    }
}
