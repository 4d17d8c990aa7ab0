//! The collision events that physics sends to behaviours.

use glam::Vec3;

use crate::GameObject;

/// A contact that began or ended, as seen from one of its two sides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Collision {
    /// The other side's body or character or, if it has neither, its collider or terrain. In an exit event, the object
    /// may already be destroyed.
    pub other: GameObject,
    /// The object that has the other collider: `other`, or one of its descendants.
    pub other_collider: GameObject,
    /// The object that has the collider on this side.
    pub collider: GameObject,
    /// If the other side is scattered on a terrain, its index in that terrain's `scatter`.
    pub scatter: Option<usize>,
    /// The contact point, in world space. This, `normal` and `speed` are zero for a trigger or an exit.
    pub point: Vec3,
    /// The unit contact normal, pointing away from the other side.
    pub normal: Vec3,
    /// The impact speed along the normal, in metres a second.
    pub speed: f32,
}

/// Which method of a [`Behaviour`](crate::Behaviour) a [`Collision`] goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollisionKind {
    /// `on_collision_enter`.
    Enter,
    /// `on_collision_exit`.
    Exit,
    /// `on_trigger_enter`.
    TriggerEnter,
    /// `on_trigger_exit`.
    TriggerExit,
}
