//! The agent component.

use glam::Vec3;
use orogen_core::{Component, GameObject, Reflect};
use orogen_scene::require;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Walks its object to a point or after another object, round obstacles. It uses the size, step height and slope limit
/// of the object's `character_controller`, and adds one if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct NavAgent {
    /// Metres a second. Default: 3.5.
    #[schemars(range(min = 0, max = 1000))]
    pub speed: f32,
    /// Metres a second squared. Default: 24.
    #[schemars(range(min = 0.1))]
    pub acceleration: f32,
    /// How fast the object's −Z turns to the walking direction, in degrees a second. 0 leaves turning to the game.
    /// Default: 540.
    #[schemars(range(min = 0))]
    pub turn_speed: f32,
    /// The distance from its goal, in metres, at which it has arrived. If the goal is a character, it is measured
    /// between the two capsules. Default: 0.25.
    #[schemars(range(min = 0))]
    pub stop_distance: f32,
    /// The depth of the deepest water that it walks through, in metres. Default: half its height.
    #[schemars(range(min = 0))]
    pub wade_depth: Option<f32>,
    /// Whether it goes out of its way to walk on a road. Default: true.
    pub prefers_roads: bool,
    /// The point in the world that it goes to. Default: none.
    #[schemars(with = "Option<[f32; 3]>")]
    pub destination: Option<Vec3>,
    /// The object that it chases, which takes priority over `destination`. Default: none.
    pub target: GameObject,
    /// Written by navigation: whether it is at its goal.
    pub arrived: bool,
    /// Written by navigation: whether there is no path to its goal. The agent continues once there is one.
    pub blocked: bool,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self {
            speed: 3.5,
            acceleration: 24.0,
            turn_speed: 540.0,
            stop_distance: 0.25,
            wade_depth: None,
            prefers_roads: true,
            destination: None,
            target: GameObject::NONE,
            arrived: false,
            blocked: false,
        }
    }
}

impl NavAgent {
    /// An agent that walks at this many metres a second.
    pub fn new(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }

    /// Sends it to a point in the world.
    pub fn go_to(&mut self, point: impl Into<Vec3>) {
        let destination = Some(point.into());
        let is_same = (self.destination, self.target) == (destination, GameObject::NONE);
        *self =
            Self { destination, target: GameObject::NONE, arrived: false, blocked: self.blocked && is_same, ..*self };
    }

    /// Makes the agent follow an object, until it gets another goal or the object is destroyed.
    pub fn chase(&mut self, target: GameObject) {
        if self.target != target {
            *self = Self { destination: None, target, arrived: false, blocked: false, ..*self };
        }
    }

    /// Clears the agent's goal.
    pub fn stop(&mut self) {
        *self = Self { destination: None, target: GameObject::NONE, arrived: false, blocked: false, ..*self };
    }
}

impl Component for NavAgent {
    fn check(&self) -> Result<(), String> {
        require((0.0..=1000.0).contains(&self.speed), "`speed` must be from 0 to 1,000 metres a second")?;
        require((0.1..=1e9).contains(&self.acceleration), "`acceleration` must be from 0.1 to 1,000,000,000")?;
        let amounts = [self.turn_speed, self.stop_distance, self.wade_depth.unwrap_or(0.0)];
        require(
            amounts.iter().all(|amount| (0.0..=1e9).contains(amount)),
            "`turn_speed`, `stop_distance` and `wade_depth` must be finite and not negative",
        )?;
        let is_near = |point: Vec3| point.abs().cmple(Vec3::splat(crate::FARTHEST)).all();
        require(self.destination.is_none_or(is_near), "`destination` must be within ±10,000,000 metres")
    }
}
