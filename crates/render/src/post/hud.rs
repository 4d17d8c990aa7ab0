//! Draws the HUD, or a text notice, over the finished frame.

use glam::UVec2;
use orogen_hud::{Painter, Painting};
use wgpu::{BufferUsages, TextureUsages, TextureView};

use crate::gpu::{Gpu, Recorder, SimplePipeline, Wgsl, color_attachment, size_of_texture};
use crate::scene::Resources;

pub(crate) static HUD: Wgsl = Wgsl { name: "hud", parts: &[include_str!("hud.wgsl")] };

/// A painter, and the GPU's copy of what it last painted.
#[derive(Default)]
pub(crate) struct Overlay {
    painter: Painter,
    /// Vertices and indices.
    buffers: Option<[wgpu::Buffer; 2]>,
    atlas: Option<TextureView>,
}

impl Overlay {
    /// `paint` is given the target's size, and returns whether the painting changed.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        target: &TextureView,
        paint: impl FnOnce(&mut Painter, UVec2) -> bool,
    ) {
        if paint(&mut self.painter, size_of_texture(target)) {
            self.upload(recorder);
        }
        let (Some([vertices, indices]), Some(atlas)) = (&self.buffers, &self.atlas) else { return };
        let batches = &self.painter.painting().batches;
        // A new image's mipmaps take passes of their own, which must come before this one.
        for texture in batches.iter().filter_map(|batch| batch.texture.as_ref()) {
            resources.texture(recorder, texture).map(drop).unwrap_or_else(|error| recorder.report(&error));
        }

        let pass = &mut recorder.render_pass("HUD", Some(color_attachment(target, wgpu::LoadOp::Load)), None);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for batch in batches {
            let (fragment, source) = match &batch.texture {
                Some(texture) => ("image", resources.texture(recorder, texture)),
                None => ("ink", Ok((atlas.clone(), recorder.linear.clone()))),
            };
            let Ok((source, sampler)) = source else { continue };
            let pipeline = SimplePipeline {
                vertex: "place",
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..SimplePipeline::fullscreen(&HUD, fragment, target.texture().format())
            };
            recorder.set_simple(pass, pipeline, bindings![0 => vertices, 1 => source, 2 => sampler]);
            let [corner, size] = batch.scissor;
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            pass.draw_indexed(batch.indices.clone(), 0, 0..1);
        }
    }

    fn upload(&mut self, recorder: &mut Recorder) {
        match self.painter.take_atlas_change() {
            Some(([whole, corner, size], coverage)) => {
                self.atlas.take_if(|atlas| size_of_texture(atlas) != whole);
                let new =
                    Gpu::describe("glyphs", whole.extend(1), wgpu::TextureFormat::R8Unorm, TextureUsages::COPY_DST);
                let atlas = self.atlas.get_or_insert_with(|| recorder.gpu.texture(&new));
                recorder.write_texels(atlas, corner.extend(0), size, &coverage);
            }
            None if self.painter.is_idle() => self.atlas = None,
            None => {}
        }
        let Painting { vertices, indices, .. } = self.painter.painting();
        if indices.is_empty() {
            self.buffers = None;
            return;
        }
        let new = || [BufferUsages::STORAGE, BufferUsages::INDEX].map(|usage| recorder.gpu.buffer("HUD", 0, usage));
        let buffers = self.buffers.get_or_insert_with(new);
        let contents: [&[u8]; 2] = [bytemuck::cast_slice(vertices), bytemuck::cast_slice(indices)];
        for (buffer, bytes) in buffers.iter_mut().zip(contents) {
            recorder.gpu.reserve("HUD", buffer, bytes.len() as u64);
            recorder.write(buffer, 0, bytes);
        }
    }
}
