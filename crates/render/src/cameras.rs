//! Which cameras draw this frame, in what order, and where to.

use glam::{DVec3, Quat, UVec2, Vec3, Vec4Swizzles};
use orogen_core::{Component, Error, GameObject, ObjectRef, World};
use orogen_scene::{Antialiasing, Camera};
use wgpu::TextureView;

use crate::ViewMode;
use crate::frame::Frame;
use crate::post::output::Destination;
use crate::view::{Lens, View};

/// A camera that is no part of the world, such as an editor's.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where it is in the world.
    pub position: DVec3,
    /// It looks along its −Z.
    pub rotation: Quat,
    /// Its lens and effects.
    pub camera: Camera,
    /// Whether the world's HUD is drawn over its picture.
    pub shows_hud: bool,
}

/// One camera's job.
pub(crate) struct Shot {
    /// With the renderer's settings applied.
    pub camera: Camera,
    pub view: View,
    pub lens: Lens,
    pub mode: ViewMode,
    pub destination: Destination,
    /// The mip levels to fill afterwards, if it draws into a texture.
    pub levels: Vec<TextureView>,
}

/// The world's cameras in hierarchy order, which is worked out only when they change.
#[derive(Default)]
pub(crate) struct Cameras {
    found: Vec<GameObject>,
    ordered: Vec<GameObject>,
    /// Takes the place of those that draw to the picture.
    pub viewpoint: Option<Viewpoint>,
}

impl Cameras {
    /// The world position of the main camera: the first that draws to the picture, or else to a texture.
    pub fn main_eye(viewpoint: Option<&Viewpoint>, world: &World) -> Option<DVec3> {
        viewpoint.map(|viewpoint| viewpoint.position).or_else(|| {
            let active = |(id, camera)| Some((world.object(id).filter(ObjectRef::is_active)?, camera));
            let cameras = world.each::<Camera>().filter_map(active);
            let main = cameras.min_by_key(|(_, camera)| (camera.target.is_some(), camera.overlay, camera.order));
            main.map(|(object, _)| object.precise_position())
        })
    }

    /// Cameras that draw into textures come first, so that the others see this frame's picture.
    pub fn shots(
        &mut self,
        frame: &mut Frame,
        world: &World,
        picture: &TextureView,
        linear_exposure: Option<f32>,
    ) -> Vec<Shot> {
        let found = || world.each::<Camera>().map(|(object, _)| object);
        if !found().eq(self.found.iter().copied()) {
            self.found = found().collect();
            let in_hierarchy = world.objects().filter(ObjectRef::has::<Camera>).map(|object| object.id());
            self.ordered =
                if self.found.len() > 1 { in_hierarchy.take(self.found.len()).collect() } else { self.found.clone() };
        }
        let cameras = self
            .ordered
            .iter()
            .filter_map(|&id| Some((world.object(id).filter(ObjectRef::is_active)?, world.get::<Camera>(id)?)));
        let cameras = cameras.filter(|(_, camera)| self.viewpoint.is_none() || camera.target.is_some());
        let cameras =
            cameras.map(|(object, camera)| ((Some(object), object.precise_position(), object.rotation()), camera));
        let outside = self.viewpoint.iter().map(|it| ((None, it.position, it.rotation), &it.camera));
        let mut cameras: Vec<_> = cameras.chain(outside).collect();
        cameras.sort_by_key(|(_, camera)| (camera.target.is_none(), camera.order));

        let mut shots: Vec<Shot> = Vec::new();
        for ((object, eye, rotation), camera) in cameras {
            match plan(frame, (frame.scene.origin.point(eye), rotation), camera, picture, linear_exposure) {
                Ok(Some(mut shot)) => {
                    shot.destination.is_first =
                        shots.iter().all(|earlier| earlier.destination.texture != shot.destination.texture);
                    shots.push(shot);
                }
                Ok(None) => {}
                Err(error) => {
                    let owner = object.map_or("the viewpoint".into(), |object| object.describe());
                    frame.recorder.report(&Error::new(format!("the camera of {owner}: {error}")))
                }
            }
        }
        shots
    }
}

/// `None` for a camera whose viewport has no pixels.
fn plan(
    frame: &mut Frame,
    (eye, rotation): (Vec3, Quat),
    camera: &Camera,
    picture: &TextureView,
    linear_exposure: Option<f32>,
) -> Result<Option<Shot>, Error> {
    camera.check().map_err(Error::new)?;
    let canvas =
        camera.target.as_ref().map(|target| frame.scene.resources.canvas(&frame.recorder.gpu, target)).transpose()?;
    let levels = canvas.map(|canvas| canvas.levels).unwrap_or_default();
    let texture = levels.first().unwrap_or(picture).clone();
    let area = camera.viewport.in_pixels(UVec2::new(texture.texture().width(), texture.texture().height()));
    if area.zw().min_element() == 0 {
        return Ok(None);
    }
    // A debug view is of the picture; a screen within it goes on showing what it would.
    let mode = if levels.is_empty() { frame.settings.view } else { ViewMode::Lit };

    let (forward, bounds) = (rotation * Vec3::NEG_Z, frame.scene.bounds());
    let reach = bounds
        .corners()
        .map(|corner| (corner - eye).dot(forward))
        .into_iter()
        .filter(|depth| depth.is_finite())
        .fold(0.0, f32::max);
    let linear_exposure = linear_exposure.filter(|_| levels.is_empty());
    let mut camera = Camera { exposure: linear_exposure.unwrap_or(camera.exposure), ..camera.clone() };
    let lens = Lens::of_camera(&camera, area.zw(), reach);
    let size = (area.zw().as_vec2() * frame.settings.resolution.clamp(0.1, 1.0)).round().as_uvec2().max(UVec2::ONE);
    let view = View {
        layers: camera.layers.bits(),
        exposure: camera.exposure,
        mode: mode as u32,
        ..View::new(eye, glam::Mat3::from_quat(rotation), lens, size)
    };
    let destination = Destination { texture, area, is_first: true, is_linear: linear_exposure.is_some() };
    if !frame.settings.effects {
        (camera.antialiasing, camera.ambient_occlusion, camera.bloom) = (Antialiasing::None, 0.0, 0.0);
    }
    Ok(Some(Shot { camera, view: frame.for_camera(view), lens, mode, destination, levels }))
}
