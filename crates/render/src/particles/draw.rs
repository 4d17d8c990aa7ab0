//! Drawing particles over a camera's resolved light. They read its depth in place of testing against
//! it, which gives soft edges, and keeps their overdraw at one sample a pixel.

use rustc_hash::FxHashMap;
use wgpu::{LoadOp, TextureView};

use super::{PARTICLE, Shown};
use crate::gpu::{Bindings, HDR, Recent, Recorder, Slice, Wgsl, color_attachment};
use crate::lighting::{Features, LAMP, SURROUNDINGS};
use crate::view::VIEW;

pub(crate) static DRAW: Wgsl = Wgsl {
    name: "particles",
    parts: &[
        "diagnostic(off, derivative_uniformity);\nconst LIGHTING_GROUP = 1;\nconst IRRADIANCE_BINDING = 0;\n",
        VIEW,
        SURROUNDINGS,
        LAMP,
        include_str!("../lighting/reflectance.wgsl"),
        include_str!("../lighting/shade.wgsl"),
        include_str!("../shadows/sample.wgsl"),
        // Those name the material's types, and it a shader of the material's own.
        include_str!("../surface/material.wgsl"),
        include_str!("../surface/clearcoat.wgsl"),
        "const ENGINE_OWN_SURFACE = false;\n",
        "fn surface(point: Point, base: Surface) -> Surface { return base; }\nfn load_parameters(row: u32) {}\n",
        PARTICLE,
        include_str!("draw.wgsl"),
    ],
};

/// The entries of the lighting's bind group that `draw.wgsl` reaches.
const LIGHTING_USED: [u32; 12] = [0, 1, 2, 4, 7, 8, 9, 10, 11, 12, 13, 14];
/// As in `particle.wgsl`.
const QUADS: u16 = 64;

/// What a camera's colour pass has left.
pub(crate) struct Backdrop<'a> {
    pub light: &'a TextureView,
    /// With any number of samples.
    pub depth: &'a TextureView,
    pub lighting: &'a Bindings,
    pub features: Features,
}

type Pipeline = (wgpu::RenderPipeline, [wgpu::BindGroupLayout; 2]);

pub(super) struct Painter {
    indices: wgpu::Buffer,
    module: Option<wgpu::ShaderModule>,
    /// By whether depth has several samples.
    pipelines: FxHashMap<(bool, Features), Pipeline>,
    /// Views of depth textures without their stencil.
    depths: Recent<TextureView, TextureView>,
}

impl Painter {
    pub fn new(recorder: &mut Recorder) -> Self {
        let corners: Vec<u16> = (0..QUADS).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|at| 4 * quad + at)).collect();
        let indices = recorder.gpu.buffer("particle indices", 2 * corners.len() as u64, wgpu::BufferUsages::INDEX);
        recorder.write(&indices, 0, &corners);
        Self { indices, module: None, pipelines: FxHashMap::default(), depths: Recent::default() }
    }

    pub fn begin_frame(&mut self) {
        self.depths.end_frame();
    }

    pub fn draw(&mut self, recorder: &mut Recorder, systems: &[&Shown], view: &Slice, backdrop: &Backdrop) {
        let has_samples = backdrop.depth.texture().sample_count() > 1;
        let (pipeline, [own_layout, lighting_layout]) = self.pipeline(recorder, has_samples, backdrop.features);
        let only_depth = wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        let depth = &*self.depths.get(backdrop.depth.clone(), || backdrop.depth.texture().create_view(&only_depth));
        let lighting: Vec<_> = backdrop.lighting.iter().filter(|it| LIGHTING_USED.contains(&it.0)).cloned().collect();

        let mut pass = recorder.render_pass("particles", Some(color_attachment(backdrop.light, LoadOp::Load)), None);
        pass.set_pipeline(&pipeline);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_bind_group(1, &recorder.bind(&lighting_layout, &lighting), &[]);
        for Shown { count, row, particles, order, texture, .. } in systems {
            // Without an order, nothing reads what stands in for it.
            let list = order.as_ref().map_or(particles, |order| &order.list);
            let bindings = bindings![
                0 => view, 1 => row, 2 => particles, 3 => list,
                5 => texture.0, 6 => texture.1, 7 + u32::from(has_samples) => depth,
            ];
            pass.set_bind_group(0, &recorder.bind(&own_layout, bindings), &[]);
            match order {
                Some(order) => pass.draw_indexed_indirect(&order.list, 0),
                None => pass.draw_indexed(0..6 * u32::from(QUADS), 0, 0..count.div_ceil(QUADS.into())),
            }
            recorder.stats.draws += 1;
        }
    }

    /// Colour is premultiplied, so one pipeline serves both ways of blending.
    fn pipeline(&mut self, recorder: &mut Recorder, has_samples: bool, features: Features) -> Pipeline {
        let make = || {
            recorder.stats.pipelines_created += 1;
            let module = &*self.module.get_or_insert_with(|| recorder.gpu.shader(DRAW.name, DRAW.parts.concat()));
            let constants = &[("ENGINE_FEATURES", features.0.into())];
            let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
            let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let pipeline = recorder.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(DRAW.name),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("place_corner"),
                    compilation_options: options.clone(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(if has_samples { "over_samples" } else { "over_pixels" }),
                    compilation_options: options,
                    targets: &[Some(wgpu::ColorTargetState { blend, ..HDR.into() })],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            let layouts = [0, 1].map(|group| pipeline.get_bind_group_layout(group));
            (pipeline, layouts)
        };
        self.pipelines.entry((has_samples, features)).or_insert_with(make).clone()
    }
}
