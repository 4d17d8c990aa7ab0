//! What the simulation keeps about a character between steps.

use glam::{DVec3, Vec3};
use orogen_core::GameObject;
use rapier3d::prelude::{ColliderHandle, InteractionGroups};

use super::fit::Size;
use crate::frame::Frame;
use crate::prelude::{CharacterController, Footing};
use crate::sim::Source;

/// A character's simulation state. To rapier it is a kinematic body with a capsule.
pub(crate) struct Character {
    pub capsule: ColliderHandle,
    /// The size that its settings and scale ask for.
    pub wanted: Size,
    /// The current size, which is less than `wanted` where there is not enough room.
    pub size: Size,
    /// See [`Placement::crushed_by`](super::placing::Placement::crushed_by).
    pub crushed_by: Vec<GameObject>,
    pub(super) groups: InteractionGroups,
    pub footing: Option<Footing>,
    /// The position after the last step, the collider underfoot, and that collider's transform at the time.
    pub(super) stance: Option<(DVec3, GameObject, Frame)>,
    /// The height of the ground contact above the feet.
    pub(super) foothold: f32,
    /// Set while it sleeps.
    pub(super) rest: Option<Rest>,
    /// The velocity of the platform or current that carries the character. It is kept in the air.
    pub drift: Vec3,
    /// What the capsule touches, sorted.
    pub touching: Vec<Source>,
}

/// The state in which a character was last found at rest.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    pub settings: CharacterController,
    /// Rapier's step count at that time.
    pub since: u64,
    /// See [`Simulation::environment_version`](crate::sim::Simulation::environment_version).
    pub environment_version: u64,
}
