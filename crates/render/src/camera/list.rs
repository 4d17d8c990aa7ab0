//! Which cameras draw this frame, in what order, and where to.

use glam::{DVec3, Quat, UVec2, Vec4Swizzles};
use orogen_core::{Component, Error, GameObject, ObjectRef, Result, World};
use orogen_scene::{Antialiasing, Background, Camera, Grading, Scenes, ToneMapping};
use wgpu::TextureView;

use crate::gpu::{Recorder, size_of_texture};
use crate::post::exposure::exposure_in_range;
use crate::post::output::Destination;
use crate::scene::GpuScene;
use crate::settings::{FrameInfo, ViewMode};
use crate::view::{Lens, View};
use crate::viewpoint::Viewpoint;

/// What a frame is drawn into.
#[derive(Clone, Copy)]
pub(crate) struct Output<'a> {
    pub picture: &'a TextureView,
    /// Replaces the cameras that draw to `picture`.
    pub viewpoint: Option<&'a Viewpoint>,
    /// If set, `picture` gets linear light times this exposure, with no post-processing.
    pub linear_exposure: Option<f32>,
}

/// One camera in one frame.
pub(crate) struct CameraFrame {
    /// `None` for the viewpoint.
    pub object: Option<GameObject>,
    /// With the renderer's settings applied.
    pub camera: Camera,
    /// In the world.
    pub eye: DVec3,
    /// Without jitter.
    pub view: View,
    pub lens: Lens,
    pub mode: ViewMode,
    pub destination: Destination,
    /// If the camera draws into a texture, that texture's mip levels, which are filled afterwards.
    pub levels: Vec<TextureView>,
}

fn active_cameras(world: &World) -> impl Iterator<Item = (ObjectRef<'_>, &Camera)> {
    world.each::<Camera>().filter_map(|(id, camera)| Some((world.object(id).filter(ObjectRef::is_active)?, camera)))
}

/// The world position of the main camera: the first that draws to the output, or else to a texture.
pub(crate) fn main_eye(viewpoint: Option<&Viewpoint>, world: &World) -> Option<DVec3> {
    viewpoint.map(|viewpoint| viewpoint.position).or_else(|| {
        let main = active_cameras(world).min_by_key(|(_, it)| (it.target.is_some(), it.overlay, it.order));
        main.map(|(object, _)| object.precise_position())
    })
}

/// Whether any camera may need motion vectors in this frame.
pub(crate) fn any_needs_motion(frame: &FrameInfo, viewpoint: Option<&Viewpoint>, world: &World) -> bool {
    let mut cameras = active_cameras(world).map(|(_, camera)| camera).chain(viewpoint.map(|it| &it.camera));
    frame.is_live && frame.settings.effects && cameras.any(|camera| camera.antialiasing == Antialiasing::Taa)
}

/// The world's cameras in hierarchy order, which is worked out only when they change.
#[derive(Default)]
pub(crate) struct CameraList {
    found: Vec<GameObject>,
    ordered: Vec<GameObject>,
}

impl CameraList {
    /// Returns this frame's cameras in drawing order. Cameras that draw into textures come first, so that the others
    /// see this frame's contents.
    pub fn plan(
        &mut self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        scene: &mut GpuScene,
        world: &World,
        output: Output,
    ) -> Vec<CameraFrame> {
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
        let cameras = cameras.filter(|(_, camera)| output.viewpoint.is_none() || camera.target.is_some());
        let cameras =
            cameras.map(|(object, camera)| ((Some(object), object.precise_position(), object.rotation()), camera));
        let outside = output.viewpoint.map(|it| ((None, it.position, it.rotation), &it.camera));
        let mut cameras: Vec<_> = cameras.chain(outside).collect();
        cameras.sort_by_key(|(_, camera)| (camera.target.is_none(), camera.order));

        let has_sky = world.environment().background == Background::Sky;
        let mut planned: Vec<CameraFrame> = Vec::new();
        for ((object, eye, rotation), camera) in cameras {
            match plan(recorder, frame, scene, (eye, rotation, camera), has_sky, output) {
                Ok(Some(mut next)) => {
                    next.object = object.map(|object| object.id());
                    next.destination.is_first =
                        planned.iter().all(|earlier| earlier.destination.texture != next.destination.texture);
                    planned.push(next);
                }
                Ok(None) => {}
                Err(error) => {
                    let owner = object.map_or("the viewpoint".into(), |object| object.describe());
                    recorder.report(&Error::new(format!("the camera of {owner}: {error}")))
                }
            }
        }
        planned
    }
}

/// `None` for a camera whose viewport has no pixels.
fn plan(
    recorder: &Recorder,
    frame: &FrameInfo,
    scene: &mut GpuScene,
    (position, rotation, camera): (DVec3, Quat, &Camera),
    has_sky: bool,
    output: Output,
) -> Result<Option<CameraFrame>> {
    camera.check().map_err(Error::new)?;
    let canvas = camera.target.as_ref().map(|target| scene.resources.canvas(&recorder.gpu, target)).transpose()?;
    let levels = canvas.map(|canvas| canvas.levels).unwrap_or_default();
    let texture = levels.first().unwrap_or(output.picture).clone();
    let area = camera.viewport.in_pixels(size_of_texture(&texture));
    if area.zw().min_element() == 0 {
        return Ok(None);
    }
    // A debug view applies only to the output. Cameras that draw into textures stay lit.
    let (settings, mode) = (frame.settings, if levels.is_empty() { frame.settings.view } else { ViewMode::Lit });
    let linear_exposure = output.linear_exposure.filter(|_| levels.is_empty());
    let mut camera = Camera { exposure: linear_exposure.unwrap_or(camera.exposure), ..camera.clone() };
    if !settings.effects {
        camera.antialiasing = Antialiasing::None;
    }
    if !settings.effects || linear_exposure.is_some() {
        (camera.ambient_occlusion, camera.bloom, camera.motion_blur, camera.depth_of_field) = (0.0, 0.0, 0.0, None);
    }
    if linear_exposure.is_some() {
        (camera.tone_mapping, camera.post_effects) = (ToneMapping::None, Vec::new());
        (camera.auto_exposure, camera.grading) = (Some(false), Grading::default());
        if camera.antialiasing == Antialiasing::Fxaa {
            camera.antialiasing = Antialiasing::None;
        }
    }

    camera.auto_exposure = Some(camera.auto_exposure.unwrap_or(has_sky) && mode == ViewMode::Lit);
    if camera.auto_exposure == Some(true) {
        camera.exposure = exposure_in_range(camera.exposure, scene.lights.brightest_sun());
    }

    let (eye, forward) = (scene.origin.point(position), rotation * glam::Vec3::NEG_Z);
    let depths = scene.bounds().corners().map(|corner| (corner - eye).dot(forward));
    let reach = depths.into_iter().filter(|depth| depth.is_finite()).fold(0.0, f32::max);
    let lens = Lens::of_camera(&camera, area.zw(), reach);
    let scale = settings.resolution * if mode.is_data() { 1.0 } else { camera.render_scale };
    let size = (area.zw().as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
    let is_upscaled = camera.antialiasing == Antialiasing::Taa && !mode.is_data();
    let mut view = View {
        layers: camera.layers.bits(),
        exposure: camera.exposure,
        mode: mode as u32,
        time: frame.time,
        delta_time: frame.delta_time,
        origin: scene.origin.position.as_vec3(),
        mip_bias: if is_upscaled { scale.log2().max(-1.0) } else { 0.0 },
        ..View::new(eye, glam::Mat3::from_quat(rotation), lens, size)
    };
    if !settings.frustum_culling || scene.groups.any_unclipped() || scene.terrains.any_unclipped() {
        view.open_planes(settings.frustum_culling);
    }
    let destination = Destination { texture, area, is_first: true, is_linear: linear_exposure.is_some() };
    Ok(Some(CameraFrame { object: None, camera, eye: position, view, lens, mode, destination, levels }))
}
