//! A character in deep water.

use glam::{DVec3, Vec3};
use orogen_core::World;

use super::CharacterController;
use crate::water::buoyant_water_at;

/// The fraction of a swimming character's height that is under water.
const DRAUGHT: f32 = 0.72;
/// The highest speed, in metres a second, at which a swimmer rises or sinks to its depth.
const FASTEST_RISE: f32 = 2.0;
/// Gains per second. `STIFFNESS` turns an error in depth into a target speed, and `DAMPING` approaches that speed.
const STIFFNESS: f32 = 3.0;
const DAMPING: f32 = 12.0;

/// What the water does to a character in a step.
pub(super) struct Swim {
    /// The character's vertical speed, which replaces gravity's.
    pub rise: f32,
    pub current: Vec3,
}

impl Swim {
    /// Returns `None` if the character is walking, falling or leaping out of the water.
    pub fn of(world: &World, settings: &CharacterController, feet: DVec3, height: f32, delta: f32) -> Option<Self> {
        let water = buoyant_water_at(world, feet)?;
        let (depth, draught) = ((water.height - feet.y) as f32, DRAUGHT * height);
        let wanted = settings.swim_depth.unwrap_or(draught);
        // A swimmer goes on swimming when a wave drops away under it.
        let least = wanted.min(draught) * if settings.swimming && !settings.grounded { 0.7 } else { 1.0 };
        let speed = settings.velocity.y;
        (depth > least && speed <= FASTEST_RISE + water.velocity.y.abs()).then(|| {
            let goal = (STIFFNESS * (depth - wanted)).clamp(-FASTEST_RISE, FASTEST_RISE) + water.velocity.y;
            Self { rise: speed + (goal - speed) * (DAMPING * delta).min(1.0), current: water.velocity.with_y(0.0) }
        })
    }
}
