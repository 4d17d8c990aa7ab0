//! A character in deep water.

use glam::{DVec3, Vec3};
use orogen_core::World;

use super::CharacterController;
use crate::water::buoyant_water_at;

/// The share of its height that is under water while it swims.
const DRAUGHT: f32 = 0.72;
/// The most metres a second at which it rises or sinks to its depth.
const FASTEST_RISE: f32 = 2.0;
/// In each second it makes up this many times the metres that it is off its depth, and likewise its speed.
const STIFFNESS: f32 = 3.0;
const DAMPING: f32 = 12.0;

/// What the water does to a character in a step.
pub(super) struct Swim {
    /// Its vertical speed, in place of what gravity would give it.
    pub rise: f32,
    pub current: Vec3,
}

impl Swim {
    /// `None` if it walks, falls or leaps out.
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
