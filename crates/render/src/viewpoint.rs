//! A camera outside the world.

use glam::{DVec3, Quat};
use orogen_scene::Camera;

/// A camera that is not an object in the world, such as an editor's.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where it is in the world.
    pub position: DVec3,
    /// Its rotation. It looks along its local −Z.
    pub rotation: Quat,
    /// Its lens and effects.
    pub camera: Camera,
    /// Whether the world's HUD is drawn over its picture.
    pub shows_hud: bool,
}
