//! Drawing the editor. The scene is rendered to a texture when it may have changed, and the panels are drawn to the
//! window.

mod outline;

use egui::epaint::ImageDelta;
use egui_wgpu::ScreenDescriptor;
use glam::UVec2;
use orogen::host::counters;
use orogen::{Gpu, Quality, RenderPasses, RenderStage, Renderer, Result, Terrain, ViewMode, Viewpoint};
use wgpu::{TextureFormat, TextureView};

use crate::desk::Desk;
use crate::panels::statistics::Statistics;
use crate::panels::viewport::draw_guides;
use crate::staging::Staging;
use crate::view::{Overlays, PICTURE};
use outline::Outline;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// Everything that the viewport image depends on.
#[derive(PartialEq)]
struct SceneKey {
    revision: u64,
    viewpoint: Option<Viewpoint>,
    size: UVec2,
    mode: ViewMode,
    quality: Quality,
    overlays: Overlays,
    is_counted: bool,
    staging: u64,
}

pub(crate) struct Display {
    renderer: Renderer,
    /// `None` during rendering, when the world owns the outline pass.
    outline: Option<Outline>,
    /// The number of frames left to draw of an unchanged scene, until temporal antialiasing has converged.
    unsettled_frames: u32,
    /// The quality preset to use when none is chosen in the toolbar.
    usual_quality: Quality,
    panels: egui_wgpu::Renderer,
    picture: TextureView,
    key: Option<SceneKey>,
    /// Whether the Statistics panel has the renderer's counters for the last rendered image.
    has_counted: bool,
    /// Whether the GPU's copy of egui's font atlas is up to date. egui sends each change once, whether or not that
    /// frame is drawn.
    pub has_fonts: bool,
}

fn texture(gpu: &Gpu, size: UVec2, format: TextureFormat) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("viewport"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[format.remove_srgb_suffix()],
    })
}

/// Returns a view without sRGB decoding, because egui works in gamma space.
fn undecoded(picture: &TextureView) -> TextureView {
    picture
        .texture()
        .create_view(&wgpu::TextureViewDescriptor { format: Some(FORMAT.remove_srgb_suffix()), ..Default::default() })
}

fn pass(encoder: &mut wgpu::CommandEncoder, view: &TextureView, clears: bool) -> wgpu::RenderPass<'static> {
    let load = if clears { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color_attachments =
        &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() }).forget_lifetime()
}

impl Display {
    /// `format` is the window's surface format.
    pub fn new(renderer: Renderer, format: TextureFormat) -> Self {
        let gpu = renderer.gpu();
        let mut panels = egui_wgpu::Renderer::new(
            &gpu.device,
            format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        let picture = texture(gpu, UVec2::ONE, FORMAT).create_view(&Default::default());
        assert_eq!(
            panels.register_native_texture(&gpu.device, &undecoded(&picture), wgpu::FilterMode::Nearest),
            PICTURE
        );
        Self {
            outline: Some(Outline::new(gpu, FORMAT)),
            unsettled_frames: 0,
            usual_quality: renderer.settings.quality,
            renderer,
            panels,
            picture,
            key: None,
            has_counted: false,
            has_fonts: false,
        }
    }

    pub fn draw_scene(&mut self, desk: &mut Desk, scale: f32) -> Result {
        let Some(size) = desk.view.size else {
            self.unsettled_frames = 0;
            return Ok(());
        };
        let is_outside = desk.scenes.play.as_ref().is_none_or(|play| play.is_outside);
        let (eye, is_counted) = (*desk.eye(), desk.state::<Statistics>().is_shown);
        let (layers, staging) = (desk.scene_state::<Staging>().layers(), desk.scene_state::<Staging>().version);
        let (view, world, revision) = (&desk.view, desk.world(), desk.document().revision());
        let is_in_hud = |object| orogen::Hud::hud_area(world, object).is_some();
        let shows_hud = view.shows.hud || view.tool == "HUD layout" || desk.selected().is_some_and(is_in_hud);
        let viewpoint = is_outside.then(|| eye.viewpoint(world, shows_hud, layers));
        let quality = view.quality.unwrap_or(self.usual_quality);
        let key =
            SceneKey { revision, viewpoint, size, mode: view.mode, quality, overlays: view.shows, is_counted, staging };
        // Streamed terrain and indirect light take several frames to settle, even without temporal antialiasing.
        if self.key.as_ref() != Some(&key) {
            let is_plain = quality == Quality::Low && world.each::<Terrain>().all(|(_, it)| it.refine.is_none());
            self.unsettled_frames = if is_plain { 0 } else { Renderer::SETTLING_FRAMES };
        } else if self.unsettled_frames > 0 {
            self.unsettled_frames -= 1;
        } else {
            if !std::mem::replace(&mut self.has_counted, true) && is_counted {
                self.renderer.wait();
                desk.state::<Statistics>().counters = counters(&self.renderer);
            }
            return Ok(());
        }

        let gpu = self.renderer.gpu().clone();
        if UVec2::new(self.picture.texture().width(), self.picture.texture().height()) != size {
            self.picture = texture(&gpu, size, FORMAT).create_view(&Default::default());
            self.panels.update_egui_texture_from_wgpu_texture(
                &gpu.device,
                &undecoded(&self.picture),
                wgpu::FilterMode::Nearest,
                PICTURE,
            );
        }
        if !desk.document().is_played() {
            draw_guides(desk);
        }
        if is_outside && self.key.as_ref().is_none_or(|last| last.revision != key.revision || last.viewpoint.is_none())
        {
            self.outline.iter_mut().for_each(|outline| outline.gather(&gpu, desk.document()));
        }
        self.renderer.settings.quality = quality;
        (self.renderer.settings.view, self.renderer.settings.profile) = (key.mode, is_counted);
        self.renderer.viewpoint.clone_from(&key.viewpoint);
        let stage = desk.scenes.stage_mut();
        let staging = stage.states.get::<Staging>();
        // The outline is built from the initial pose, so it is hidden during an animation preview.
        let mut outline = self.outline.take_if(|_| is_outside && staging.pose.is_none());
        let drawn = staging.around(&mut stage.document, |world| {
            if let Some(mut outline) = outline.take() {
                outline.scale = scale;
                world.add_render_pass(RenderStage::AfterToneMapping, outline);
            }
            let drawn = self.renderer.draw(world, &self.picture);
            self.outline = self.outline.take().or_else(|| world.remove_render_pass());
            drawn
        });
        if is_counted {
            desk.state::<Statistics>().counters = counters(&self.renderer);
        }
        (self.key, self.has_counted) = (Some(key), false);
        drawn
    }

    /// Whether the viewport image is still converging and should be drawn again.
    pub fn is_settling(&self) -> bool {
        self.unsettled_frames > 0
    }

    pub fn draw_panels(&mut self, context: &egui::Context, output: &mut egui::FullOutput, target: &TextureView) {
        let Gpu { device, queue, .. } = self.renderer.gpu();
        if !std::mem::replace(&mut self.has_fonts, true) {
            let atlas = ImageDelta::full(context.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
            output.textures_delta.push(egui::TextureId::default(), atlas);
        }
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(device, queue, id, change));
        }
        let triangles = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        self.panels.update_buffers(device, queue, &mut encoder, &triangles, &screen);
        self.panels.render(&mut pass(&mut encoder, target, true), &triangles, &screen);
        queue.submit([encoder.finish()]);
        output.textures_delta.free.drain().for_each(|id| self.panels.free_texture(&id));
    }
}
