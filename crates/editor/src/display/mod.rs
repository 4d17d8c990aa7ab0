//! Drawing the editor: the scene into a texture, when that may have changed, and the panels over the window.

mod outline;

use egui::epaint::ImageDelta;
use egui_wgpu::ScreenDescriptor;
use glam::UVec2;
use orogen::host::counters;
use orogen::{Gpu, Quality, RenderPasses, RenderStage, Renderer, Result, ViewMode, Viewpoint};
use wgpu::{TextureFormat, TextureView};

use crate::viewport::PICTURE;
use crate::{Editor, editor::Stage};
use outline::Outline;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// All that the scene's picture depends on.
#[derive(PartialEq)]
struct SceneKey {
    revision: u64,
    viewpoint: Option<Viewpoint>,
    size: UVec2,
    mode: ViewMode,
    quality: Quality,
    switches: [bool; 3],
}

pub(crate) struct Display {
    renderer: Renderer,
    /// The world has it while it is drawn.
    outline: Option<Outline>,
    /// The frames still to draw of an unchanged scene, until temporal antialiasing has settled.
    unsettled_frames: u32,
    /// The preset for when the viewport has none chosen.
    usual_quality: Quality,
    panels: egui_wgpu::Renderer,
    picture: TextureView,
    key: Option<SceneKey>,
    /// Whether the renderer's counters are those of the last picture.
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

/// egui works in sRGB's own numbers.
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
    /// `format` is the window's.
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

    pub fn draw_scene(&mut self, editor: &mut Editor, scale: f32) -> Result {
        let Some(size) = editor.viewport.size else {
            self.unsettled_frames = 0;
            return Ok(());
        };
        let is_outside = editor.play.as_ref().is_none_or(|play| play.is_outside);
        let Stage { document, marked, .. } = editor.play.as_mut().map_or(&mut editor.scene, |play| &mut play.stage);
        let (tools, world) = (&editor.viewport.tools, document.world());
        let is_in_hud = |object| orogen::Hud::hud_area(world, object).is_some();
        let shows_hud = tools.shows_hud || document.selection.primary().is_some_and(is_in_hud);
        let viewpoint = is_outside.then(|| editor.viewport.eye.viewpoint(world, shows_hud));
        let switches = [tools.shows_grid, tools.shows_colliders, editor.statistics.is_some()];
        let quality = tools.quality.unwrap_or(self.usual_quality);
        let key = SceneKey { revision: document.revision(), viewpoint, size, mode: tools.view, quality, switches };
        if self.key.as_ref() != Some(&key) {
            self.unsettled_frames = if quality > Quality::Low { Renderer::SETTLING_FRAMES } else { 0 };
        } else if self.unsettled_frames > 0 {
            self.unsettled_frames -= 1;
        } else {
            if !std::mem::replace(&mut self.has_counted, true) && editor.statistics.is_some() {
                self.renderer.wait();
                editor.statistics = Some(counters(&self.renderer));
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
        if !document.is_played() {
            editor.viewport.draw_guides(document, marked);
        }
        if is_outside && self.key.as_ref().is_none_or(|last| last.revision != key.revision || last.viewpoint.is_none())
        {
            self.outline.iter_mut().for_each(|outline| outline.gather(&gpu, document));
        }
        self.renderer.settings.quality = quality;
        (self.renderer.settings.view, self.renderer.settings.profile) = (key.mode, editor.statistics.is_some());
        self.renderer.viewpoint.clone_from(&key.viewpoint);
        let world = &mut document.game.world;
        if let Some(mut outline) = self.outline.take_if(|_| is_outside) {
            outline.scale = scale;
            world.add_render_pass(RenderStage::AfterToneMapping, outline);
        }
        let drawn = self.renderer.draw(world, &self.picture);
        self.outline = self.outline.take().or_else(|| world.remove_render_pass());
        editor.statistics.iter_mut().for_each(|text| *text = counters(&self.renderer));
        (self.key, self.has_counted) = (Some(key), false);
        drawn
    }

    /// Whether the scene's picture would gain from being drawn again.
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
