//! What physics tells behaviours.

use glam::Vec3;

use crate::GameObject;

/// Two things that began or ceased to touch, as one of them sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Collision {
    /// The other side's body or character or, if it has none, its collider or terrain. In an exit
    /// it may be gone already.
    pub other: GameObject,
    /// The object that has the other collider: `other`, or one below it.
    pub other_collider: GameObject,
    /// The object that has the collider on this side.
    pub collider: GameObject,
    /// If the other is scattered on a terrain, its index in that terrain's `scatter`.
    pub scatter: Option<usize>,
    /// Where they met, in the world. Zero for a trigger or an exit, as are the next two.
    pub point: Vec3,
    /// The normal there, of length 1, pointing away from the other.
    pub normal: Vec3,
    /// Metres a second at which they met, along the normal.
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
