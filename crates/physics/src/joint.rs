//! The joint component.

use glam::Vec3;
use orogen_core::{Component, GameObject, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{are_amounts, is_near, require};

/// Joins the body on or above its object to another, or to the world, as they stand at the next
/// fixed step. For several joints on one body, put each on a child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Joint {
    /// Default: `fixed`.
    pub kind: JointKind,
    /// The other body. When that is destroyed, this component is removed. Default: the world.
    pub to: GameObject,
    /// Where they are joined, in this object's own space. Default: its origin.
    #[schemars(with = "[f32; 3]")]
    pub anchor: Vec3,
    /// What a hinge turns about, in this object's own space. Default: +Y.
    #[schemars(with = "[f32; 3]")]
    pub axis: Vec3,
    /// A hinge's degrees now, from −180 to 180, counter-clockwise about `axis`. Physics keeps it
    /// current; setting it only says what the present pose counts as. Default: 0.
    #[schemars(range(min = -180, max = 180))]
    pub angle: f32,
    /// The least and the most `angle` of a hinge. Default: it turns freely.
    pub limits: Option<[f32; 2]>,
    /// Degrees a second at which a motor turns a hinge. Default: it has none.
    pub motor_speed: Option<f32>,
    /// The most newton metres of that motor. Default: 1,000.
    #[schemars(range(min = 0))]
    pub motor_torque: f32,
    /// Under a load of more newtons it breaks, and this component is removed. Default: it never does.
    #[schemars(range(min = 0))]
    pub break_force: Option<f32>,
    /// Whether the two bodies still collide with each other. Default: false.
    pub collide: bool,
}

/// The kinds of [`Joint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// They move as one.
    #[default]
    Fixed,
    /// They turn about `axis` through `anchor`.
    Hinge,
    /// They turn every way about `anchor`.
    Ball,
}

impl Default for Joint {
    fn default() -> Self {
        Self {
            kind: JointKind::Fixed,
            to: GameObject::NONE,
            anchor: Vec3::ZERO,
            axis: Vec3::Y,
            angle: 0.0,
            limits: None,
            motor_speed: None,
            motor_torque: 1000.0,
            break_force: None,
            collide: false,
        }
    }
}

impl Joint {
    /// Holds it fast to the world.
    pub fn fixed() -> Self {
        Self::default()
    }

    /// A hinge to the world, with a point and an axis in the object's own space.
    pub fn hinge(anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self { kind: JointKind::Hinge, anchor: anchor.into(), axis: axis.into(), ..Self::default() }
    }

    /// A ball joint to the world, at a point in the object's own space.
    pub fn ball(anchor: impl Into<Vec3>) -> Self {
        Self { kind: JointKind::Ball, anchor: anchor.into(), ..Self::default() }
    }

    /// The same, to another body in place of the world.
    pub fn to(self, other: GameObject) -> Self {
        Self { to: other, ..self }
    }
}

impl Component for Joint {
    fn check(&self) -> Result<(), String> {
        let [low, high] = self.limits.unwrap_or_default();
        require([
            (is_near(self.anchor), "`anchor` must be within ±10,000,000 metres"),
            (self.axis.try_normalize().is_some(), "`axis` must be a direction, not zero"),
            (self.angle.abs() <= 180.0, "`angle` must be within ±180 degrees"),
            (
                [-180.0, low, high, 180.0].is_sorted(),
                "`limits` must be the least and then the most, within ±180 degrees",
            ),
            (
                self.kind == JointKind::Hinge || (self.limits.is_none() && self.motor_speed.is_none()),
                "only a `hinge` has `limits` or a `motor_speed`",
            ),
            (self.motor_speed.is_none_or(|speed| speed.abs() <= 1e6), "`motor_speed` must be within ±1,000,000"),
            (
                are_amounts([self.motor_torque, self.break_force.unwrap_or(0.0)]),
                "`motor_torque` and `break_force` must be from 0 to 1,000,000,000",
            ),
        ])
    }
}
