//! The components of wheeled vehicles.

mod step;

use orogen_core::{Component, Object, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::driving::add_body_later;
use crate::{are_amounts, require};

/// A raycast vehicle, which drives a body along its −Z on the `wheel`s among its descendants. With no wheels, it rides
/// on four invisible ones under the corners of its colliders. It adds a `rigid_body` of 800 kg if the object has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Vehicle {
    /// Whether the action `move` sets `throttle` and `steer`, and `jump` sets `handbrake`. Default: false.
    pub player_input: bool,
    /// From −1 for reverse to 1 for full ahead. Throttle against the direction of travel brakes. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub throttle: f32,
    /// From −1 for left to 1 for right. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub steer: f32,
    /// Locks the wheels that do not steer, so that they slide. Default: false.
    pub handbrake: bool,
    /// Metres a second. Default: 18.
    #[schemars(range(min = 0))]
    pub top_speed: f32,
    /// Metres a second squared, from a standstill on level ground. Default: 6.
    #[schemars(range(min = 0))]
    pub acceleration: f32,
    /// The most degrees that its wheels turn. At speed they turn less. Default: 35.
    #[schemars(range(min = 0, max = 80))]
    pub max_steer: f32,
    /// The friction of its tyres. Default: 1.3.
    #[schemars(range(min = 0))]
    pub grip: f32,
    /// Metres that a wheel can move up or down from where it is placed. Default: 0.2.
    #[schemars(range(min = 0.01, max = 100))]
    pub suspension: f32,
    /// Written by physics: the degrees that its wheels are turned to the right.
    #[schemars(range(min = -80, max = 80))]
    pub steer_angle: f32,
    /// Written by physics: its metres a second forwards.
    pub speed: f32,
}

impl Default for Vehicle {
    fn default() -> Self {
        Self {
            player_input: false,
            throttle: 0.0,
            steer: 0.0,
            handbrake: false,
            top_speed: 18.0,
            acceleration: 6.0,
            max_steer: 35.0,
            grip: 1.3,
            suspension: 0.2,
            steer_angle: 0.0,
            speed: 0.0,
        }
    }
}

impl Component for Vehicle {
    fn on_add(me: &mut Object) {
        add_body_later(me, 800.0);
    }

    fn check(&self) -> Result<(), String> {
        require([
            (self.throttle.abs() <= 1.0 && self.steer.abs() <= 1.0, "`throttle` and `steer` must be from −1 to 1"),
            (
                are_amounts([self.top_speed, self.acceleration, self.grip]),
                "`top_speed`, `acceleration` and `grip` must be finite and not negative",
            ),
            (
                (0.0..=80.0).contains(&self.max_steer) && self.steer_angle.abs() <= 80.0,
                "`max_steer` and `steer_angle` must be at most 80 degrees",
            ),
            ((0.01..=100.0).contains(&self.suspension), "`suspension` must be from 0.01 to 100 metres"),
        ])
    }
}

/// A wheel of an ancestor's `vehicle`. Place its object at the hub's rest position. Physics moves the object up and
/// down and sets its rotation, with X as the axle, so put the mesh on a child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Wheel {
    /// The wheel's radius in metres. Default: 0.35.
    #[schemars(range(min = 0.01, max = 100))]
    pub radius: f32,
    /// Whether the wheel steers. Default: those in front of the others do.
    pub steers: Option<bool>,
    /// Written by physics: the suspension's offset of the object along the parent's Y.
    pub lift: f32,
    /// Written by physics: the degrees that it has rolled, from 0 to 360.
    pub roll: f32,
    /// Written by physics: whether it touches anything.
    pub grounded: bool,
}

impl Default for Wheel {
    fn default() -> Self {
        Self { radius: 0.35, steers: None, lift: 0.0, roll: 0.0, grounded: false }
    }
}

impl Component for Wheel {
    fn check(&self) -> Result<(), String> {
        require([
            ((0.01..=100.0).contains(&self.radius), "`radius` must be from 0.01 to 100 metres"),
            (self.lift.is_finite() && self.roll.is_finite(), "`lift` and `roll` must be finite"),
        ])
    }
}
