//! The kinematic character controller, a player behaviour that drives it, and follow cameras.
//!
//! In each fixed step, `placing` first applies the platform's motion and resolves overlaps. `walker` then moves the
//! capsule by collide-and-slide, with slope limits and steps. `step` writes the result back. A character at rest sleeps
//! (`rest`).

mod cameras;
mod fit;
mod placing;
mod player;
mod pushing;
mod rest;
mod state;
mod step;
mod swimming;
mod walker;

use glam::Vec3;
use orogen_core::{Component, GameObject, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use cameras::{FirstPersonCamera, ThirdPersonCamera};
pub use player::Player;
pub(crate) use player::check_players;
pub(crate) use state::Character;

use crate::{are_amounts, is_near, require};

pub(crate) const HAS_BODY: &str = "a character moves itself, so remove its `rigid_body`";

/// A kinematic character: an upright capsule that stands on its object's origin. It moves by `velocity`, climbs slopes
/// and steps, falls, and rides platforms. It follows the object's scale. Setting the object's position teleports it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct CharacterController {
    /// Whether the controller is active. A disabled character, such as a rider, has no capsule and does not move.
    /// Default: true.
    pub enabled: bool,
    /// The capsule's radius in metres. Default: 0.35.
    #[schemars(range(min = 0.01, max = 1000))]
    pub radius: f32,
    /// The capsule's total height in metres. Default: 1.8.
    #[schemars(range(min = 0, max = 1000))]
    pub height: f32,
    /// The steepest slope that the character can stand on, in degrees. It slides down steeper ground. Default: 45.
    #[schemars(range(min = 0, max = 89))]
    pub max_slope: f32,
    /// The highest step, in metres, that the character walks up, or walks down without falling. Default: 0.35.
    #[schemars(range(min = 0, max = 1000))]
    pub step_height: f32,
    /// The largest force, in newtons, that the character applies to dynamic bodies that it walks into. Default: 400.
    #[schemars(range(min = 0))]
    pub push_force: f32,
    /// Multiplies gravity. Default: 1.
    #[schemars(range(min = 0, max = 1000))]
    pub gravity_scale: f32,
    /// The depth of the feet below the surface while swimming, in metres. Raise it to dive. Default: 72% of its height.
    #[schemars(range(min = 0))]
    pub swim_depth: Option<f32>,
    /// The velocity in world space, in metres a second, relative to any platform. X and Z are the walking velocity, and
    /// stay as you set them. Y follows gravity and is 0 on the ground; set it above 0 to jump. Default: 0.
    #[schemars(with = "[f32; 3]")]
    pub velocity: Vec3,
    /// Written by physics: the velocity achieved in the last fixed step, in metres a second, without a platform's
    /// motion.
    #[schemars(with = "[f32; 3]")]
    pub actual_velocity: Vec3,
    /// Written by physics: whether it stood on something after the last fixed step.
    pub grounded: bool,
    /// Written by physics: whether it swam in the last fixed step.
    pub swimming: bool,
}

impl Default for CharacterController {
    fn default() -> Self {
        Self {
            enabled: true,
            radius: 0.35,
            height: 1.8,
            max_slope: 45.0,
            step_height: 0.35,
            push_force: 400.0,
            gravity_scale: 1.0,
            swim_depth: None,
            velocity: Vec3::ZERO,
            actual_velocity: Vec3::ZERO,
            grounded: false,
            swimming: false,
        }
    }
}

impl CharacterController {
    /// Sets the X and Z of `velocity`, and leaves its Y unchanged.
    pub fn walk(&mut self, velocity: impl Into<Vec3>) {
        self.velocity = velocity.into().with_y(self.velocity.y);
    }

    /// Jumps at `speed` metres a second if the character is grounded, and returns whether it was. To reach a height *h*
    /// under gravity *g*, pass √(2 *g h*).
    pub fn jump(&mut self, speed: f32) -> bool {
        self.velocity.y = if self.grounded { speed } else { self.velocity.y };
        std::mem::take(&mut self.grounded)
    }
}

impl Component for CharacterController {
    fn check(&self) -> Result<(), String> {
        let are_moderate =
            [self.height, self.step_height, self.gravity_scale].iter().all(|value| (0.0..=1000.0).contains(value));
        require([
            ((0.01..=1000.0).contains(&self.radius), "`radius` must be from 0.01 to 1,000 metres"),
            (are_moderate, "`height`, `step_height` and `gravity_scale` must be from 0 to 1,000"),
            ((0.0..=89.0).contains(&self.max_slope), "`max_slope` must be from 0 to 89 degrees"),
            (
                are_amounts([self.push_force, self.swim_depth.unwrap_or(0.0)]),
                "`push_force` and `swim_depth` must be finite and not negative",
            ),
            (is_near(self.velocity), "`velocity` must be finite, and within reason"),
        ])
    }
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    /// The body underfoot or, if there is none, the collider or terrain.
    pub object: GameObject,
    /// Where the capsule touches it, in the world.
    pub point: Vec3,
    /// The unit normal of the surface at that point.
    pub normal: Vec3,
}
