//! The objects that a collider stands for in hits and collisions.

use orogen_core::GameObject;

/// The owner of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Source {
    /// The object that has the collider, character or terrain.
    pub collider: GameObject,
    /// The object that has the body, or `collider` if there is no body.
    pub body: GameObject,
    pub scatter: Option<u8>,
}
