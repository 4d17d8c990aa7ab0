//! The fallback camera, which frames a world that has no camera.

use glam::{Affine3A, UVec2, Vec2, Vec3};
use orogen_core::{GameObject, World, look_rotation};
use orogen_scene::{Aabb, Camera, FlyCamera, MeshRenderer, Unsaved};
use orogen_terrain::Terrain;

const FOV: f32 = 45.0;
/// The widest aspect ratio that the camera is positioned for. In a narrower window it widens its field of view instead
/// of moving. So its position never depends on the window, and a recorded flight replays anywhere.
const ASPECT: f32 = 16.0 / 9.0;

pub(crate) struct FallbackCamera {
    object: GameObject,
    direction: Vec3,
    /// The aspect ratio that the camera is positioned for.
    aspect: f32,
}

/// Looks from the south and above, so that north is away and east is to the right, as on a map.
impl Default for FallbackCamera {
    fn default() -> Self {
        Self { object: GameObject::NONE, direction: Vec3::new(0.0, -0.33, -1.0), aspect: ASPECT }
    }
}

impl FallbackCamera {
    /// Looks from the front, the right and above, which shows a model's shape. A tall model is framed for a square
    /// image.
    pub fn for_model(world: &mut World) -> Self {
        let direction = Vec3::new(-0.55, -0.4, -1.0);
        let to_view = Affine3A::from_quat(look_rotation(direction).unwrap_or_default().inverse());
        let size = scene_bounds(world).transformed(&to_view).half_size();
        let aspect = if size.y.is_normal() { (size.x / size.y).clamp(1.0, ASPECT) } else { ASPECT };
        Self { direction, aspect, ..Self::default() }
    }

    pub fn object(&self) -> GameObject {
        self.object
    }

    pub fn update(&mut self, world: &mut World) {
        if world.each::<Camera>().any(|(object, camera)| object != self.object && camera.target.is_none()) {
            world.destroy(self.object);
        } else if !world.exists(self.object) {
            self.object = spawn(world, self.direction, self.aspect);
        }
        self.fit_screen(world);
    }

    pub fn fit_screen(&self, world: &mut World) {
        self.fit(world, world.input.screen());
    }

    pub fn fit(&self, world: &mut World, size: UVec2) {
        let aspect = size.x as f32 / size.y as f32;
        let half_height = (FOV / 2.0).to_radians().tan() * (self.aspect / aspect).max(1.0);
        let fov = (2.0 * half_height.atan().to_degrees()).min(170.0);
        if world.get::<Camera>(self.object).is_some_and(|camera| camera.fov != fov) {
            world.get_mut::<Camera>(self.object).into_iter().for_each(|camera| camera.fov = fov);
        }
    }
}

/// A box around every active mesh and terrain.
fn scene_bounds(world: &mut World) -> Aabb {
    world.flush();
    let mut of_mesh = std::collections::HashMap::new();
    let meshes = world.each::<MeshRenderer>().map(|(object, MeshRenderer { mesh, .. })| {
        (object, *of_mesh.entry(mesh.id()).or_insert_with(|| mesh.get().bounds()))
    });
    let terrains = world.each::<Terrain>().map(|(object, terrain)| (object, terrain.surface().data_bounds()));
    let placed = meshes.chain(terrains).filter_map(|(id, bounds)| {
        Some(bounds.transformed(&world.object(id).filter(|object| object.is_active())?.matrix()))
    });
    placed.filter(|bounds| bounds.half_size().length().is_finite()).collect()
}

fn spawn(world: &mut World, direction: Vec3, aspect: f32) -> GameObject {
    let bounds =
        Some(scene_bounds(world)).filter(|bounds| bounds.half_size().length().is_normal() && !bounds.is_empty());
    let bounds = bounds.unwrap_or(Aabb::new(Vec3::NEG_ONE, Vec3::ONE));
    let (center, radius) = (Vec3::from(bounds.center()), bounds.half_size().length());
    let rotation = look_rotation(direction).unwrap_or_default();
    let spread = Vec2::new(aspect, 1.0) * (FOV / 2.0).to_radians().tan() * 0.93;
    let corners = bounds.corners().map(|corner| rotation.inverse() * (corner - center));
    let distance = corners
        .map(|corner| corner.z + (corner.truncate().abs() / spread).max_element())
        .into_iter()
        .fold(0.0, f32::max);

    let camera = Camera { near: (radius / 50.0).min(0.1), ..Camera::perspective(FOV) };
    let mut object = world.spawn("camera").at(center + rotation * Vec3::Z * distance.max(0.1 * radius));
    object.set_rotation(rotation);
    object.with(camera).with(FlyCamera::new(radius / 5.0)).with(Unsaved).id()
}
