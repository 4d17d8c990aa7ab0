//! From a point on the screen to a ray.

use glam::{Vec2, Vec3};
use orogen_core::{LayerMask, World};
use orogen_scene::Camera;

/// The ray through one point of a camera's view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenRay {
    /// The ray's origin on the camera's near plane, in world space.
    pub from: Vec3,
    /// The unit direction.
    pub direction: Vec3,
    /// The metres to the camera's far plane, which may be infinite.
    pub distance: f32,
    /// The layers that the camera draws.
    pub layers: LayerMask,
}

impl ScreenRay {
    pub(super) fn through(world: &World, point: Vec2, size: Vec2) -> Option<Self> {
        let cameras = world.each::<Camera>().filter(|(_, camera)| camera.target.is_none());
        let views = cameras.filter_map(|(object, camera)| {
            let [x, y, width, height] = camera.viewport.0;
            let extent = Vec2::new(width, height);
            let within = (point / size - Vec2::new(x, y)) / extent;
            let is_inside = size.min_element() > 0.0 && (within.cmpge(Vec2::ZERO) & within.cmple(Vec2::ONE)).all();
            let aspect = (extent.x * size.x) / (extent.y * size.y);
            let across = (2.0 * within - 1.0) * Vec2::new(aspect, -1.0);
            world.object(object).filter(|object| is_inside && object.is_active()).map(|object| (object, camera, across))
        });
        // Prefer a camera that is not an overlay. An overlay, such as one for a weapon in hand, doesn't show the world.
        let (object, camera, across) = views.max_by_key(|(_, camera, _)| (!camera.overlay, camera.order))?;
        let (eye, ahead) = match camera.orthographic {
            Some(height) => ((across * 0.5 * height).extend(0.0), Vec3::NEG_Z),
            None => (Vec3::ZERO, (across * (0.5 * camera.fov.to_radians()).tan()).extend(-1.0)),
        };
        Some(Self {
            from: object.position() + object.rotation() * (eye + ahead * camera.near),
            direction: object.rotation() * ahead.normalize(),
            distance: camera.far.map_or(f32::INFINITY, |far| (far - camera.near) * ahead.length()),
            layers: camera.layers,
        })
    }
}
