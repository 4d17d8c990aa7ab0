//! Projecting a point in the world to the screen.

use glam::{DVec3, Vec2};
use orogen_core::{GameObject, ObjectRef, World};

use crate::Camera;

/// The position of a world point on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenPoint {
    /// Pixels from the top left. The point may be off the screen.
    pub pixel: Vec2,
    /// Metres in front of the camera.
    pub depth: f32,
    /// The object that has the camera.
    pub camera: GameObject,
}

impl ScreenPoint {
    /// Projects a point through the main camera to a screen of `size` pixels. Returns `None` if the point is behind the
    /// camera. The main camera is the first that draws to the screen and is not an overlay.
    pub fn of(world: &World, point: DVec3, size: Vec2) -> Option<Self> {
        let cameras = world.each::<Camera>().filter(|(_, camera)| camera.target.is_none());
        let active = cameras.filter_map(|(id, camera)| Some((world.object(id).filter(ObjectRef::is_active)?, camera)));
        let (object, camera) = active.min_by_key(|(_, camera)| (camera.overlay, camera.order))?;
        let local = object.rotation().inverse() * (point - object.precise_position()).as_vec3();
        let ([x, y, width, height], depth) = (camera.viewport.0, -local.z);
        let extent = Vec2::new(width, height) * size;
        let metres_high = camera.orthographic.unwrap_or(2.0 * depth * (0.5 * camera.fov.to_radians()).tan());
        let pixel = Vec2::new(x, y) * size + 0.5 * extent + Vec2::new(local.x, -local.y) * (extent.y / metres_high);
        (depth >= camera.near && pixel.is_finite()).then_some(Self { pixel, depth, camera: object.id() })
    }
}
