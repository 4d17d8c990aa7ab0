//! The rigid body component.

use glam::Vec3;
use orogen_core::{Component, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{are_amounts, is_near, require};

/// Lets physics move the object. The colliders on the object and its descendants make up the body's shape. Setting the
/// object's pose teleports the body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct RigidBody {
    /// The velocity in world space, in metres a second, up to 2,000. Physics keeps it current, and it can be set at any
    /// time. Default: 0.
    #[schemars(with = "[f32; 3]")]
    pub velocity: Vec3,
    /// The spin in degrees a second about the world's X, Y and Z. Like `velocity`, it is kept current and can be set.
    /// Default: 0.
    #[schemars(with = "[f32; 3]")]
    pub angular_velocity: Vec3,
    /// The mass in kilograms, spread evenly over the body's solid colliders. Default: 1.
    #[schemars(range(min = 1e-6, max = 1e9))]
    pub mass: f32,
    /// Whether the body ignores forces and collisions. A kinematic body follows its object, or moves at its velocities,
    /// and pushes and carries other bodies. Default: false.
    pub kinematic: bool,
    /// Multiplies gravity. Default: 1.
    #[schemars(range(min = -1000, max = 1000))]
    pub gravity_scale: f32,
    /// Linear damping: roughly the fraction of `velocity` that is lost in each second. Default: 0.
    #[schemars(range(min = 0))]
    pub damping: f32,
    /// Damping of `angular_velocity`. A ball needs some to stop rolling. Default: 0.
    #[schemars(range(min = 0))]
    pub angular_damping: f32,
    /// Whether it cannot move along the world's X, Y and Z. Default: it can.
    pub lock_position: [bool; 3],
    /// Whether it cannot turn about the world's X, Y and Z. Default: it can.
    pub lock_rotation: [bool; 3],
    /// The centre of mass, in metres from the body's origin in local space.
    /// Default: the middle of its colliders' volume.
    #[schemars(with = "Option<[f32; 3]>")]
    pub center_of_mass: Option<Vec3>,
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            mass: 1.0,
            kinematic: false,
            gravity_scale: 1.0,
            damping: 0.0,
            angular_damping: 0.0,
            lock_position: [false; 3],
            lock_rotation: [false; 3],
            center_of_mass: None,
        }
    }
}

impl RigidBody {
    /// A dynamic body of this many kilograms.
    pub fn new(mass: f32) -> Self {
        Self { mass, ..Self::default() }
    }

    /// A body that code moves.
    pub fn kinematic() -> Self {
        Self { kinematic: true, ..Self::default() }
    }

    /// Returns this body with a velocity, in metres a second.
    pub fn with_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO
    }
}

impl Component for RigidBody {
    fn check(&self) -> Result<(), String> {
        require([
            (
                is_near(self.velocity) && self.angular_velocity.abs().cmple(Vec3::splat(1e12)).all(),
                "`velocity` and `angular_velocity` must be finite, and within reason",
            ),
            ((1e-6..=1e9).contains(&self.mass), "`mass` must be from 0.000001 to 1,000,000,000 kilograms"),
            (self.gravity_scale.abs() <= 1000.0, "`gravity_scale` must be within ±1,000"),
            (
                are_amounts([self.damping, self.angular_damping]),
                "`damping` and `angular_damping` must be finite and not negative",
            ),
            (self.center_of_mass.is_none_or(is_near), "`center_of_mass` must be within ±10,000,000 metres"),
        ])
    }
}
