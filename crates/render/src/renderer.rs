//! The renderer as its users see it.

use std::time::Instant;

use glam::{Vec3, Vec4};
use orogen_animation::prelude::Animation;
use orogen_core::{Error, Result, World, profile};
use orogen_scene::{Light, Scenes};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::cameras::Cameras;
use crate::frame::Frame;
use crate::gpu::{Gpu, HDR, Recorder};
use crate::passes::Passes;
use crate::post::hud::Overlay;
use crate::scene::GpuScene;
use crate::stats::FrameTracker;
use crate::surface::Surfaces;
use crate::visibility::FrameVisibility;
use crate::{FrameProfile, FrameStats, Picture, RenderSettings, ViewMode, Viewpoint};

/// Draws a world. It keeps that world's scene on the GPU between frames, so keep the renderer too;
/// given another world, it starts over.
///
/// Whatever can't be drawn as asked, such as a mesh with an index out of range or a shader that
/// doesn't compile, is an error from the frame that finds it. That frame is drawn all the same. Once its
/// GPU [is lost](Gpu::is_lost), every frame is an error; make a new renderer on a new GPU.
pub struct Renderer {
    /// What it shows.
    pub settings: RenderSettings,
    /// Draws the picture in place of the world's cameras. Default: none.
    pub viewpoint: Option<Viewpoint>,
    recorder: Recorder,
    tracker: FrameTracker,
    surfaces: Surfaces,
    world: Option<(GpuScene, Passes)>,
    hud: Overlay,
    /// With its text and scale.
    notice: (Overlay, String, f32),
    /// The texture of [`draw_offscreen`](Self::draw_offscreen).
    offscreen: Option<TextureView>,
}

impl Renderer {
    /// The CPU runs at most this many frames ahead of the GPU.
    pub const FRAMES_IN_FLIGHT: usize = 2;

    /// A renderer with nothing on the GPU yet.
    pub fn new(gpu: Gpu) -> Self {
        let tracker = FrameTracker::new(&gpu);
        let mut recorder = Recorder::new(gpu);
        let surfaces = Surfaces::new(&mut recorder, tracker.counters.clone());
        Self {
            settings: RenderSettings::default(),
            viewpoint: None,
            recorder,
            tracker,
            surfaces,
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

    /// The counters of the newest frame that the GPU has finished: that of the last picture or
    /// [`wait`](Self::wait), and otherwise up to two frames old.
    pub fn stats(&self) -> FrameStats {
        self.tracker.finished
    }

    /// Where the time of the frame of [`stats`](Self::stats) went.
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
        self.surfaces.wait_for_pipelines();
        self.tracker.wait_until(&self.recorder.gpu, 0);
    }

    /// Draws a frame into a texture, which should have an sRGB format, without waiting for it.
    pub fn draw(&mut self, world: &mut World, target: &TextureView) -> Result {
        self.surfaces.set_live(true);
        self.frame(world, target, None)
    }

    /// Draws a frame that nobody sees, at the cost of one in a window: for benchmarks. Nothing is
    /// drawn at a size of zero.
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

    /// Draws a frame as a window would show it, and reads it back.
    pub fn picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, width, height, false)
    }

    /// Like [`picture`](Self::picture), but of linear light: before exposure, ambient occlusion,
    /// bloom, tone mapping and FXAA, and without the HUD.
    pub fn linear_picture(&mut self, world: &mut World, width: u32, height: u32) -> Result<Picture> {
        self.capture(world, width, height, true)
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

    fn capture(&mut self, world: &mut World, width: u32, height: u32, is_linear: bool) -> Result<Picture> {
        let target = self.new_target(
            width,
            height,
            if self.settings.view.is_data() { TextureFormat::Rgba32Float } else { HDR },
        )?;
        let linear_exposure =
            is_linear.then(|| if self.settings.view.is_data() { 1.0 } else { exposure_that_fits(world) });
        self.surfaces.set_live(false);
        let drawn = self.frame(world, &target, linear_exposure);
        self.wait();
        drawn?;
        let mut pixels = read_back(self.gpu(), target.texture());
        pixels.iter_mut().for_each(|pixel| *pixel /= linear_exposure.unwrap_or(1.0));
        self.gpu().take_error()?;
        Ok(Picture::new(width, height, pixels, self.settings.view))
    }

    fn frame(&mut self, world: &mut World, target: &TextureView, linear_exposure: Option<f32>) -> Result {
        let gpu = self.gpu().clone();
        gpu.loss().map_or(Ok(()), Err)?;
        gpu.guard(|| self.record_and_submit(world, target, linear_exposure))?
    }

    fn record_and_submit(&mut self, world: &mut World, target: &TextureView, linear_exposure: Option<f32>) -> Result {
        let Self { settings, recorder, tracker, surfaces, .. } = self;
        profile::set_enabled(settings.profile);
        // A software driver would do this waiting inside the next submission, where it counts as ours.
        tracker.wait_until(&recorder.gpu, if recorder.gpu.is_software() { 0 } else { Self::FRAMES_IN_FLIGHT - 1 });
        let started = Instant::now();
        tracker.begin(recorder, settings.profile);

        self.world.take_if(|(scene, _)| !scene.mirrors(world));
        let may_defer = surfaces.is_live() && self.world.is_some();
        recorder.upload_budget = if may_defer { settings.upload_budget.max(1) } else { u64::MAX };
        let (scene, passes) = self.world.get_or_insert_with(|| {
            (GpuScene::new(&recorder.gpu, &surfaces.layouts, world), Passes::new(recorder, &tracker.counters))
        });
        surfaces.all_wireframe = settings.view == ViewMode::Wireframe;
        surfaces.mesh_detail = settings.mesh_detail.max(0.1);
        // A still picture must not depend on earlier frames, even through the bounds of what it does not show.
        if surfaces.is_live() && settings.frustum_culling {
            let (viewpoint, size) =
                (self.viewpoint.as_ref(), glam::uvec2(target.texture().width(), target.texture().height()));
            world.pose_visible_meshes(|world| FrameVisibility::new(world, viewpoint, size, scene.resources.reach));
        } else {
            world.pose_meshes();
        }
        let eye = Cameras::main_eye(self.viewpoint.as_ref(), world);
        scene.update(recorder, world, eye, surfaces.all_wireframe);
        recorder.has_stencil = scene.resources.any_uses_stencil();

        passes.cameras.viewpoint.clone_from(&self.viewpoint);
        let time = world.time.elapsed() as f32;
        passes.record(
            &mut Frame { recorder, scene, surfaces, settings: *settings, time },
            world,
            target,
            linear_exposure,
        );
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
        surfaces.end_frame();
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

/// Light is drawn in half floats. For a picture of linear light, this power of two brings the
/// brightest source into their range, and is taken out again afterwards.
fn exposure_that_fits(world: &World) -> f32 {
    const BRIGHTEST: f32 = 1024.0;

    let lights = world.each::<Light>().map(|(_, light)| light.color.to_vec3() * light.intensity);
    let peak = lights.fold(world.environment().ambient.to_vec3(), Vec3::max).max_element();
    (BRIGHTEST / peak).log2().floor().clamp(-100.0, 0.0).exp2()
}

/// The pixels of a texture of half or single floats. It goes in bands, as a buffer's size is limited.
fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<Vec4> {
    let (width, height, is_half) = (texture.width(), texture.height(), texture.format() == HDR);
    let row_bytes = width * if is_half { 8 } else { 16 };
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band = ((32 << 20) / stride).min(height);
    let buffer = gpu.buffer("picture", (band * stride).into(), wgpu::BufferUsages::MAP_READ);

    let mut pixels = Vec::with_capacity((width * height) as usize);
    for top in (0..height).step_by(band as usize) {
        let rows = band.min(height - top);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() },
            },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        gpu.wait_for(Some(gpu.queue.submit([encoder.finish()])));
        let Ok(bytes) = buffer.get_mapped_range(..) else { break };
        for row in bytes.chunks(stride as usize).take(rows as usize).map(|row| &row[..row_bytes as usize]) {
            if is_half {
                pixels.extend(
                    bytemuck::cast_slice::<u8, [half::f16; 4]>(row)
                        .iter()
                        .map(|pixel| Vec4::from(pixel.map(f32::from))),
                );
            } else {
                pixels.extend(bytemuck::cast_slice::<u8, [f32; 4]>(row).iter().map(|pixel| Vec4::from(*pixel)));
            }
        }
        drop(bytes);
        buffer.unmap();
    }
    pixels
}
