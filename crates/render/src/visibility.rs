//! A conservative test of what a frame may show, which decides the animated models that are posed for it.
//!
//! It runs before the GPU's scene is updated, so it reads the cameras, lights and water from the world.

use glam::{DVec3, Quat, UVec2, Vec3, Vec4, Vec4Swizzles};
use orogen_animation::prelude::Visibility;
use orogen_core::{Component, ObjectRef, World};
use orogen_scene::{Camera, Light, LightKind};
use orogen_terrain::WaterBody;

use crate::scene::MaterialSummary;
use crate::view::Lens;
use crate::viewpoint::Viewpoint;

pub(crate) struct FrameVisibility {
    /// One frustum for each camera, and one for its reflection in each water level.
    frustums: Vec<Frustum>,
    /// The direction of each sun's shadows, and the depth in the view at which they end.
    suns: Vec<(Vec3, f32)>,
    /// The position and range of each lamp that casts shadows and may light something in view.
    lamps: Vec<(DVec3, f32)>,
    margin: f32,
}

impl FrameVisibility {
    pub fn new(world: &World, viewpoint: Option<&Viewpoint>, picture: UVec2, reach: MaterialSummary) -> Self {
        let cameras = active::<Camera>(world).filter(|(_, camera)| viewpoint.is_none() || camera.target.is_some());
        let cameras = cameras.map(|(object, camera)| (object.precise_position(), object.rotation(), camera));
        let cameras = cameras.chain(viewpoint.map(|it| (it.position, it.rotation, &it.camera)));
        let mut frustums: Vec<_> =
            cameras.filter_map(|(eye, rotation, camera)| Frustum::new(eye, rotation, camera, picture, reach)).collect();

        let mirrors = WaterBody::all(world).filter(|body| body.water.mirrors_scene);
        let mut levels: Vec<_> = mirrors.map(|body| body.center.y).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let reflections = levels.iter().flat_map(|&level| frustums.iter().filter_map(move |it| it.reflected(level)));
        frustums.extend(reflections.collect::<Vec<_>>());

        let (mut suns, mut lamps) = (Vec::new(), Vec::new());
        for (id, light) in world.each::<Light>().filter(|(_, light)| light.casts_shadows()) {
            let Some(object) = world.object(id).filter(ObjectRef::is_active) else { continue };
            if light.kind == LightKind::Directional {
                suns.push((object.forward(), light.shadow_distance.unwrap_or(f32::INFINITY)));
            } else if frustums.iter().any(|frustum| frustum.touches(object.precise_position(), light.range)) {
                lamps.push((object.precise_position(), light.range));
            }
        }
        Self { frustums, suns, lamps, margin: reach.margin }
    }
}

impl Visibility for FrameVisibility {
    fn may_show(&self, center: DVec3, radius: f32) -> bool {
        let is_shaded = |frustum: &Frustum| self.suns.iter().any(|&sun| frustum.touches_swept(center, radius, sun));
        self.frustums.iter().any(|frustum| frustum.touches(center, radius) || is_shaded(frustum))
            || self.lamps.iter().any(|(lamp, range)| lamp.distance_squared(center) <= f64::from(range + radius).powi(2))
    }

    fn margin(&self) -> f32 {
        self.margin
    }
}

fn active<T: Component>(world: &World) -> impl Iterator<Item = (ObjectRef<'_>, &T)> {
    world.each::<T>().filter_map(|(id, component)| Some((world.object(id).filter(ObjectRef::is_active)?, component)))
}

struct Frustum {
    eye: DVec3,
    /// Relative to the eye, with unit normals that point inwards: four sides, the near plane and the far one.
    planes: [Vec4; 6],
}

impl Frustum {
    /// The factor by which frustums are widened, because a shadow's filter reaches a little beyond its caster.
    const WIDENING: f32 = 1.1;

    /// `None` for a camera that draws nothing.
    fn new(eye: DVec3, rotation: Quat, camera: &Camera, picture: UVec2, reach: MaterialSummary) -> Option<Self> {
        camera.check().ok()?;
        let canvas = camera.target.as_ref().map_or(Some(picture), |target| target.get().size.map(UVec2::from))?;
        let size = Some(camera.viewport.in_pixels(canvas).zw()).filter(|size| size.min_element() > 0)?;
        let lens = Lens::of_camera(camera, size, 0.0);
        let (forward, half) = (rotation * Vec3::NEG_Z, lens.half_size * Self::WIDENING);
        let side = |inwards: Vec3, half: f32| match rotation * inwards {
            normal if lens.orthographic => normal.extend(half),
            normal => (normal + forward * half).normalize().extend(0.0),
        };
        let (near, far) = (-camera.near, camera.far.unwrap_or(f32::INFINITY));
        let (near, far) = if reach.ignores_depth_clip { (f32::INFINITY, f32::INFINITY) } else { (near, far) };
        let [left, right] = [Vec3::X, Vec3::NEG_X].map(|inwards| side(inwards, half.x));
        let [bottom, top] = [Vec3::Y, Vec3::NEG_Y].map(|inwards| side(inwards, half.y));
        Some(Self { eye, planes: [left, right, bottom, top, forward.extend(near), (-forward).extend(far)] })
    }

    /// The frustum mirrored in a horizontal plane, if the eye is above that plane.
    fn reflected(&self, level: f64) -> Option<Self> {
        let planes = self.planes.map(|plane| plane.with_y(-plane.y));
        (level < self.eye.y).then_some(Self { eye: self.eye.with_y(2.0 * level - self.eye.y), planes })
    }

    fn touches(&self, center: DVec3, radius: f32) -> bool {
        let center = (center - self.eye).as_vec3();
        self.planes.iter().all(|plane| plane.xyz().dot(center) + plane.w >= -radius)
    }

    /// Whether a sphere, swept infinitely along a direction, touches the frustum up to the given depth.
    fn touches_swept(&self, center: DVec3, radius: f32, (direction, depth): (Vec3, f32)) -> bool {
        let (center, mut planes) = ((center - self.eye).as_vec3(), self.planes);
        planes[5].w = planes[5].w.min(depth * Self::WIDENING);
        let (mut entry, mut exit) = (0.0f32, f32::INFINITY);
        for plane in planes {
            let (inside, rate) = (plane.xyz().dot(center) + plane.w + radius, plane.xyz().dot(direction));
            match rate {
                0.0 if inside < 0.0 => return false,
                0.0 => {}
                _ if rate > 0.0 => entry = entry.max(-inside / rate),
                _ => exit = exit.min(-inside / rate),
            }
        }
        entry <= exit
    }
}
