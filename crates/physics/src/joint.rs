//! The joint component.

use glam::Vec3;
use orogen_core::{Component, GameObject, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{are_amounts, is_near, require};

/// Joins a body to another body or to the world, in the poses that they have at the next fixed step. The body is the
/// one on this object or its nearest ancestor. For several joints on one body, put each on a child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Joint {
    /// Default: `fixed`.
    pub kind: JointKind,
    /// The other body. If it is destroyed, this component is removed. Default: the world.
    pub to: GameObject,
    /// The point where the bodies are joined, in this object's local space. Default: its origin.
    #[schemars(with = "[f32; 3]")]
    pub anchor: Vec3,
    /// What a hinge turns about or a slider moves along, in this object's own space. Default: +Y.
    #[schemars(with = "[f32; 3]")]
    #[schemars(extend("x-when" = {"kind": ["hinge", "ball", "slider"]}))]
    pub axis: Vec3,
    /// A hinge's current angle in degrees, from −180 to 180, counter-clockwise about `axis`. Physics keeps it current.
    /// Setting it moves nothing: it defines the angle of the present pose. Default: 0.
    #[schemars(range(min = -180, max = 180))]
    #[schemars(extend("x-when" = {"kind": ["hinge"]}))]
    pub angle: f32,
    /// A slider's current offset in metres along `axis`. It is kept current and set as `angle` is. Default: 0.
    #[schemars(extend("x-when" = {"kind": ["slider"]}))]
    pub offset: f32,
    /// The least and the most `angle` of a hinge or `offset` of a slider, or the degrees that a ball joint may turn
    /// about each axis. Default: it moves freely.
    #[schemars(extend("x-when" = {"kind": ["hinge", "ball", "slider"]}))]
    pub limits: Option<[f32; 2]>,
    /// Degrees a second at which a motor turns a hinge, or metres a second for a slider. Default: it has none.
    #[schemars(extend("x-when" = {"kind": ["hinge", "slider"]}))]
    pub motor_speed: Option<f32>,
    /// The motor's largest torque in newton metres, or its largest force in newtons for a slider. Default: 1,000.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"kind": ["hinge", "slider"]}))]
    pub motor_torque: f32,
    /// The other end of a spring, in the space of `to` or else in the world.
    /// Default: the origin of `to`, or where `anchor` is.
    #[schemars(with = "Option<[f32; 3]>")]
    #[schemars(extend("x-when" = {"kind": ["spring"]}))]
    pub to_anchor: Option<Vec3>,
    /// A spring's rest length in metres. Default: as it stands.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"kind": ["spring"]}))]
    pub length: Option<f32>,
    /// A spring's stiffness, in newtons for each metre that it is stretched or compressed. Default: 100.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"kind": ["spring"]}))]
    pub stiffness: f32,
    /// A spring's damping, in newtons for each metre a second. Default: 2.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"kind": ["spring"]}))]
    pub damping: f32,
    /// The load in newtons above which the joint breaks, and this component is removed. Default: it never does.
    #[schemars(range(min = 0))]
    pub break_force: Option<f32>,
    /// Whether the two bodies still collide with each other. Default: false.
    pub collide: bool,
}

/// The kinds of [`Joint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// The bodies move as one.
    #[default]
    Fixed,
    /// The bodies rotate about `axis` through `anchor`.
    Hinge,
    /// The bodies rotate freely about `anchor`.
    Ball,
    /// The bodies slide along `axis`, and do not rotate.
    Slider,
    /// A spring pulls and pushes between `anchor` and `to_anchor`.
    Spring,
}

impl JointKind {
    pub(crate) fn has_axis(self) -> bool {
        matches!(self, Self::Hinge | Self::Slider)
    }
}

impl Default for Joint {
    fn default() -> Self {
        Self {
            kind: JointKind::Fixed,
            to: GameObject::NONE,
            anchor: Vec3::ZERO,
            axis: Vec3::Y,
            angle: 0.0,
            offset: 0.0,
            limits: None,
            motor_speed: None,
            motor_torque: 1000.0,
            to_anchor: None,
            length: None,
            stiffness: 100.0,
            damping: 2.0,
            break_force: None,
            collide: false,
        }
    }
}

impl Joint {
    /// A fixed joint to the world.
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

    /// A slider on the world, along an axis in the object's own space.
    pub fn slider(axis: impl Into<Vec3>) -> Self {
        Self { kind: JointKind::Slider, axis: axis.into(), ..Self::default() }
    }

    /// A spring of this many newtons a metre, from the object's origin to a point.
    pub fn spring(to_anchor: impl Into<Vec3>, stiffness: f32) -> Self {
        Self { kind: JointKind::Spring, to_anchor: Some(to_anchor.into()), stiffness, ..Self::default() }
    }

    /// Returns this joint attached to another body instead of the world.
    pub fn to(self, other: GameObject) -> Self {
        Self { to: other, ..self }
    }
}

impl Component for Joint {
    fn check(&self) -> Result<(), String> {
        let [low, high] = self.limits.unwrap_or_default();
        let most = if self.kind == JointKind::Slider { crate::FARTHEST } else { 180.0 };
        let has_axis = self.kind.has_axis();
        require([
            (
                is_near(self.anchor) && self.to_anchor.is_none_or(is_near) && self.offset.abs() <= crate::FARTHEST,
                "`anchor`, `to_anchor` and `offset` must be within ±10,000,000 metres",
            ),
            (
                are_amounts([self.length.unwrap_or(0.0), self.stiffness, self.damping]),
                "`length`, `stiffness` and `damping` must be from 0 to 1,000,000,000",
            ),
            (self.axis.try_normalize().is_some(), "`axis` must be a direction, not zero"),
            (self.angle.abs() <= 180.0, "`angle` must be within ±180 degrees"),
            (low <= high, "`limits` must be the least and then the most"),
            (low >= -most && high <= most, "`limits` must be within ±180 degrees, or a slider's within ±10,000 km"),
            (
                has_axis || self.kind == JointKind::Ball || self.limits.is_none(),
                "only a `hinge`, a `slider` or a `ball` has `limits`",
            ),
            (has_axis || self.motor_speed.is_none(), "only a `hinge` or a `slider` has a `motor_speed`"),
            (self.motor_speed.is_none_or(|speed| speed.abs() <= 1e6), "`motor_speed` must be within ±1,000,000"),
            (
                are_amounts([self.motor_torque, self.break_force.unwrap_or(0.0)]),
                "`motor_torque` and `break_force` must be from 0 to 1,000,000,000",
            ),
        ])
    }
}
