//! The public [`Renderer`].

use glam::Vec3;
use orogen_animation::prelude::Animation;
use orogen_core::{Error, Result, World, profile};
use orogen_scene::{Light, Scenes};
use web_time::Instant;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::camera::{Output, any_needs_motion, main_eye};
use crate::custom_pass::CustomPasses;
use crate::draw::DrawResources;
use crate::frame::{FramePasses, prefetch_kernels};
use crate::gpu::{
    FRAMES_IN_FLIGHT, FrameProfile, FrameStats, FrameTracker, Gpu, HDR, Recorder, block_on, size_of_texture,
};
use crate::picture::{Picture, read_back};
use crate::post::hud::Overlay;
use crate::scene::GpuScene;
use crate::settings::{FrameInfo, RenderSettings, ViewMode};
use crate::viewpoint::Viewpoint;
use crate::visibility::FrameVisibility;

/// Draws a world. It keeps that world's scene on the GPU between frames, so reuse one renderer. Given another world, it
/// starts over.
///
/// If something cannot be drawn, such as a mesh with an index out of range or a shader that does not compile, the frame
/// that finds it returns an error. The rest of that frame is still drawn. Once the GPU [is lost](Gpu::is_lost), every
/// frame returns an error, and the game needs a new renderer on a new GPU.
pub struct Renderer {
    /// The view mode, the quality and the optimisations.
    pub settings: RenderSettings,
    /// A camera to draw from instead of the world's cameras. Default: none.
    pub viewpoint: Option<Viewpoint>,
    recorder: Recorder,
    tracker: FrameTracker,
    resources: DrawResources,
    world: Option<(GpuScene, FramePasses)>,
    /// The game's time in the last frame.
    time: f64,
    hud: Overlay,
    /// The overlay for `set_text`, with its text and scale.
    notice: (Overlay, String, f32),
    /// The texture of [`draw_offscreen`](Self::draw_offscreen).
    offscreen: Option<TextureView>,
}

impl Renderer {
    /// The CPU runs at most this many frames ahead of the GPU.
    pub const FRAMES_IN_FLIGHT: usize = FRAMES_IN_FLIGHT;
    /// After this many live frames in which nothing changed, temporal antialiasing has settled.
    pub const SETTLING_FRAMES: u32 = 16;

    /// A renderer with nothing on the GPU yet.
    pub fn new(gpu: Gpu) -> Self {
        let mut recorder = Recorder::new(gpu);
        let resources = DrawResources::new(&mut recorder);
        Self {
            settings: RenderSettings::default(),
            viewpoint: None,
            recorder,
            tracker: FrameTracker::new(),
            resources,
            time: 0.0,
            world: None,
            hud: Overlay::default(),
            notice: Default::default(),
            offscreen: None,
        }
    }

    /// The GPU that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.recorder.gpu
    }

    /// The counters of the latest frame that the GPU has finished. After a picture or [`wait`](Self::wait) that is the
    /// last frame drawn, and otherwise it may be up to two frames old.
    pub fn stats(&self) -> FrameStats {
        self.tracker.finished
    }

    /// The timings of the frame that [`stats`](Self::stats) describes.
    pub fn profile(&self) -> &FrameProfile {
        &self.tracker.profile
    }

    /// Shows text over the top left of every frame until it is set empty. `scale` is the screen's
    /// pixels per point.
    pub fn set_text(&mut self, text: &str, scale: f32) {
        text.clone_into(&mut self.notice.1);
        self.notice.2 = scale;
    }

    /// Waits until the GPU has finished every frame, and the pipelines that are built in the background are ready.
    pub fn wait(&mut self) {
        self.recorder.compiler.wait();
        self.recorder.save_pipelines();
        self.recorder.compiler.wait();
        self.wait_for_frames();
    }

    /// Waits until the GPU has finished every frame.
    pub fn wait_for_frames(&mut self) {
        self.tracker.wait_until(&self.recorder.gpu, 0);
    }

    /// Draws a frame into a texture, which should have an sRGB format, without waiting for it.
    pub fn draw(&mut self, world: &mut World, target: &TextureView) -> Result {
        self.frame(world, target, true, None)
    }

    /// Draws a frame offscreen, at the same cost as a frame in a window. It is meant for benchmarks. Nothing is drawn
    /// at a size of zero.
    pub fn draw_offscreen(&mut self, world: &mut World, width: u32, height: u32) -> Result {
        if width == 0 || height == 0 {
            return Ok(());
        }
        let kept =
            self.offscreen.take().filter(|view| (view.texture().width(), view.texture().height()) == (width, height));
        let target = kept.map_or_else(|| self.new_target(width, height, TextureFormat::Rgba8UnormSrgb), Ok)?;
        self.offscreen = Some(target.clone());
        self.draw(world, &target)
    }

    /// Draws a still picture and reads it back. It is what a window would settle on, and does not depend on earlier frames.
    pub fn picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, [width, height], false, false)
    }

    /// Like [`picture`](Self::picture). This one works in a browser too, where nothing can wait for the GPU.
    pub async fn picture_async(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture_async(world, [width, height], false, false).await
    }

    /// Draws the next frame just as a window would, with its history, caches and budgets, and reads it back.
    pub fn live_picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, [width, height], true, false)
    }

    /// Like [`live_picture`](Self::live_picture), but of [linear light](Self::linear_picture).
    pub fn live_linear_picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, [width, height], true, true)
    }

    /// Like [`picture`](Self::picture), but of linear light: before exposure, ambient occlusion,
    /// bloom, tone mapping, FXAA and post effects, and without the HUD.
    pub fn linear_picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, [width, height], false, true)
    }

    fn new_target(&self, width: u32, height: u32, format: TextureFormat) -> Result<TextureView> {
        if width.min(height) == 0 || width.max(height) > Gpu::MAX_TEXTURE_SIDE {
            return Err(Error::new(format!(
                "a picture cannot be {width} × {height}: each side must be 1 to {}",
                Gpu::MAX_TEXTURE_SIDE
            )));
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        Ok(self.gpu().texture(&Gpu::describe("picture", glam::uvec3(width, height, 1), format, usage)))
    }

    fn capture(&mut self, world: &mut World, size: [u32; 2], is_live: bool, is_linear: bool) -> Result<Picture> {
        block_on(self.capture_async(world, size, is_live, is_linear))
    }

    async fn capture_async(
        &mut self,
        world: &mut World,
        [width, height]: [u32; 2],
        is_live: bool,
        is_linear: bool,
    ) -> Result<Picture> {
        let target = self.new_target(
            width,
            height,
            if self.settings.view.is_data() { TextureFormat::Rgba32Float } else { HDR },
        )?;
        let linear_exposure =
            is_linear.then(|| if self.settings.view.is_data() { 1.0 } else { exposure_that_fits(world) });
        let drawn = self.frame(world, &target, is_live, linear_exposure);
        self.wait();
        drawn?;
        let mut pixels = read_back(self.gpu(), target.texture()).await;
        pixels.iter_mut().for_each(|pixel| *pixel /= linear_exposure.unwrap_or(1.0));
        self.gpu().take_error()?;
        Ok(Picture::new(width, height, pixels, self.settings.view))
    }

    fn frame(
        &mut self,
        world: &mut World,
        target: &TextureView,
        is_live: bool,
        linear_exposure: Option<f32>,
    ) -> Result {
        let gpu = self.gpu().clone();
        gpu.loss().map_or(Ok(()), Err)?;
        gpu.guard(|| self.record_and_submit(world, target, is_live, linear_exposure))?
    }

    fn record_and_submit(
        &mut self,
        world: &mut World,
        target: &TextureView,
        is_live: bool,
        linear_exposure: Option<f32>,
    ) -> Result {
        let Self { settings, recorder, tracker, resources, .. } = self;
        profile::set_enabled(settings.profile);
        // Wait for a software driver here. Otherwise it would wait inside the next submission, and the time would count
        // as CPU time.
        tracker.wait_until(&recorder.gpu, if recorder.gpu.is_software() { 0 } else { Self::FRAMES_IN_FLIGHT - 1 });
        let started = Instant::now();
        tracker.begin(recorder, settings.profile);

        self.world.take_if(|(scene, _)| !scene.mirrors(world));
        recorder.upload_budget = if is_live && self.world.is_some() { settings.upload_budget.max(1) } else { u64::MAX };
        let (scene, passes) = self.world.get_or_insert_with(|| {
            // The software driver compiles at the first draw, so prefetching gains nothing.
            if !recorder.gpu.is_software() {
                prefetch_kernels(recorder, world);
            }
            (GpuScene::new(&recorder.gpu, &resources.layouts, world), FramePasses::new(recorder))
        });
        let (viewpoint, size, time) = (self.viewpoint.as_ref(), size_of_texture(target), world.time.elapsed());
        let graphics = world.graphics().clamped();
        let frame = FrameInfo {
            settings: settings.with_graphics(graphics, size, recorder.gpu.is_software()),
            is_live,
            time: time as f32,
            delta_time: (time - std::mem::replace(&mut self.time, time)) as f32,
        };
        // A still picture poses every mesh. It must not depend on earlier frames, even through the bounds of hidden
        // meshes.
        if is_live && settings.frustum_culling {
            world.pose_visible_meshes(|world| FrameVisibility::new(world, viewpoint, size, scene.resources.summary));
        } else {
            world.pose_meshes();
        }
        let (eye, has_motion) = (main_eye(viewpoint, world), any_needs_motion(&frame, viewpoint, world));
        scene.update(recorder, world, eye, &frame, has_motion);
        recorder.has_stencil = scene.resources.any_uses_stencil();

        let mut custom = std::mem::take(world.global_mut::<CustomPasses>());
        let output = Output { picture: target, viewpoint, linear_exposure };
        passes.record(recorder, (frame, scene, resources), (world, &mut custom), output);
        *world.global_mut() = custom;
        if settings.view == ViewMode::Lit
            && linear_exposure.is_none()
            && self.viewpoint.as_ref().is_none_or(|it| it.shows_hud)
        {
            self.hud.draw(recorder, &mut scene.resources, target, |painter, size| painter.paint(world, size));
        }
        if target.texture().format() != TextureFormat::Rgba32Float {
            let (notice, text, scale) = &mut self.notice;
            notice
                .draw(recorder, &mut scene.resources, target, |painter, size| painter.paint_notice(text, *scale, size));
        }

        scene.end_frame(recorder);
        resources.end_frame(recorder);
        let stats = tracker.submit(recorder);
        stats.cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        recorder.gpu.take_error().inspect_err(|_| recorder.problems.clear())?;
        Error::unless_empty(std::mem::take(&mut recorder.problems))
    }
}

/// A driver may hang or crash if the program ends with work in flight.
impl Drop for Renderer {
    fn drop(&mut self) {
        self.gpu().wait_for(None);
    }
}

/// Returns a power-of-two exposure that brings the brightest light into the range of half floats. A picture of linear
/// light is drawn with it, and then divided by it.
fn exposure_that_fits(world: &World) -> f32 {
    const BRIGHTEST: f32 = 1024.0;

    let lights = world.each::<Light>().map(|(_, light)| light.color.to_vec3() * light.intensity);
    let peak = lights.fold(world.environment().ambient.to_vec3(), Vec3::max).max_element();
    (BRIGHTEST / peak).log2().floor().clamp(-100.0, 0.0).exp2()
}
