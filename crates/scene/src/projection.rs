//! From a point in the world to a point of the picture.

use glam::{DVec3, Vec2};
use orogen_core::{GameObject, ObjectRef, World};

use crate::Camera;

/// Where a point of the world is in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenPoint {
    /// Pixels from the top left. It may lie outside the picture.
    pub pixel: Vec2,
    /// Metres in front of the camera.
    pub depth: f32,
    /// The object that has the camera.
    pub camera: GameObject,
}

impl ScreenPoint {
    /// Where the main camera shows a point in a picture that is `size` pixels large, or `None` if that is behind it. The main
    /// camera is the first that draws to the picture and is no overlay.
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
