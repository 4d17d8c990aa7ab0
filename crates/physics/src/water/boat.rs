//! The boat component.

use glam::{Quat, Vec3};
use orogen_core::{Component, GameObject, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{are_amounts, require};

/// Drives a floating body along its −Z, and keeps it upright. It adds a `rigid_body` of 300 kg if the object has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Boat {
    /// Whether the action `move` sets `throttle` and `steer`. Default: false.
    pub player_input: bool,
    /// From −1 for astern to 1 for full ahead. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub throttle: f32,
    /// From −1 for left to 1 for right. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub steer: f32,
    /// Metres a second through the water. Default: 7.
    #[schemars(range(min = 0))]
    pub top_speed: f32,
    /// Metres a second squared. Default: 3.
    #[schemars(range(min = 0))]
    pub acceleration: f32,
    /// Degrees a second. Default: 50.
    #[schemars(range(min = 0))]
    pub turn_speed: f32,
}

impl Default for Boat {
    fn default() -> Self {
        Self { player_input: false, throttle: 0.0, steer: 0.0, top_speed: 7.0, acceleration: 3.0, turn_speed: 50.0 }
    }
}

impl Boat {
    /// Multiplies the water's drag along its X, Y and Z.
    pub(super) const STREAMLINING: Vec3 = Vec3::new(1.0, 1.0, 0.0);

    /// Returns the valid boats, sorted by object, with the player's input applied.
    pub(super) fn take_input(world: &mut World) -> Vec<(GameObject, Self)> {
        let mut boats = crate::valid_components::<Self>(world, "boat");
        for (_, boat) in boats.iter_mut().filter(|(_, boat)| boat.player_input) {
            [boat.steer, boat.throttle] = crate::driving::stick(world).into();
        }
        boats.sort_unstable_by_key(|(object, _)| *object);
        boats
    }

    /// The linear and the angular acceleration from its engine, its rudder and its keel.
    pub(super) fn accelerations(&self, rotation: Quat, through_water: Vec3, spin: Vec3) -> (Vec3, Vec3) {
        /// Each of these gains is the fraction of an error that is corrected in a second.
        const ENGINE: f32 = 2.0;
        const COASTING: f32 = 0.45;
        const KEEL: f32 = 2.0;
        const RUDDER: f32 = 4.0;
        /// The righting acceleration in radians a second squared, for each radian away from the target lean.
        const RIGHTING: f32 = 14.0;

        let ahead = (rotation * Vec3::NEG_Z).with_y(0.0).normalize_or_zero();
        let (right, speed) = (ahead.cross(Vec3::Y), through_water.dot(ahead));
        let wanted = self.top_speed * self.throttle * if self.throttle < 0.0 { 0.4 } else { 1.0 };
        let thrust = match self.throttle {
            0.0 => -COASTING * speed,
            _ => (ENGINE * (wanted - speed)).clamp(-self.acceleration, self.acceleration),
        };
        let pace = (speed / self.top_speed.max(0.1)).clamp(-1.0, 1.0);
        let turn = -self.steer * self.turn_speed.to_radians() * (0.6 + 0.4 * pace.abs());
        // It leans into a turn, and lifts its bow at speed.
        let upright = (Vec3::Y + right * 0.2 * self.steer * pace - ahead * 0.12 * pace).normalize();
        let righting = RIGHTING * (rotation * Vec3::Y).cross(upright) - 2.0 * spin.with_y(0.0);
        (ahead * thrust - right * KEEL * through_water.dot(right), Vec3::Y * RUDDER * (1.2 * turn - spin.y) + righting)
    }
}

impl Component for Boat {
    fn on_add(me: &mut orogen_core::Object) {
        crate::driving::add_body_later(me, 300.0);
    }

    fn check(&self) -> Result<(), String> {
        require([
            (self.throttle.abs() <= 1.0 && self.steer.abs() <= 1.0, "`throttle` and `steer` must be from −1 to 1"),
            (
                are_amounts([self.top_speed, self.acceleration, self.turn_speed]),
                "`top_speed`, `acceleration` and `turn_speed` must be finite and not negative",
            ),
        ])
    }
}
