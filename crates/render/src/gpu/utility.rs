//! Helpers that several passes share: bind group layouts, mipmaps and the full-screen triangle.

use glam::{UVec2, UVec3};
use wgpu::{ShaderStages, TextureSampleType, TextureUsages, TextureView, TextureViewDimension};

use super::{Gpu, Recorder, SimplePipeline, Wgsl, color_attachment};

/// The format of linear light.
pub(crate) const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(crate) const FULLSCREEN: &str = include_str!("fullscreen.wgsl");
pub(crate) static BLIT: Wgsl = Wgsl { name: "blit", parts: &[FULLSCREEN, include_str!("blit.wgsl")] };

/// Packs flags into a bit mask. The first flag is the lowest bit.
pub(crate) fn bits<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(flag))
}

pub(crate) fn size_of_texture(view: &TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// One entry of a layout that several pipelines share.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Uniform,
    Storage,
    Texture(TextureViewDimension),
    /// An integer texture that only the vertex stage sees, so it does not count against the fragment stage's limit.
    VertexIntegers,
    /// A storage buffer that only the vertex stage sees.
    VertexStorage,
    DepthLayers,
    Sampler,
    Comparison,
}

/// A layout whose bindings are numbered in order.
pub(crate) fn layout(gpu: &Gpu, label: &str, visibility: ShaderStages, bindings: &[Binding]) -> wgpu::BindGroupLayout {
    let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let texture =
        |sample_type, view_dimension| wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let entries = (0..).zip(bindings).map(|(binding, kind)| {
        let ty = match *kind {
            Binding::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Binding::Storage | Binding::VertexStorage => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Binding::Texture(dimension) => texture(TextureSampleType::Float { filterable: true }, dimension),
            Binding::VertexIntegers => texture(TextureSampleType::Uint, TextureViewDimension::D2),
            Binding::DepthLayers => texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
            Binding::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Binding::Comparison => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        };
        let visibility = if matches!(kind, Binding::VertexIntegers | Binding::VertexStorage) {
            ShaderStages::VERTEX
        } else {
            visibility
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries.collect::<Vec<_>>(),
    })
}

/// The layout of one group of a WGSL module, whose bindings are numbered from 0 without gaps.
pub(crate) fn layout_of(source: &str, group: u32) -> Vec<Binding> {
    use naga::{AddressSpace, ImageClass, ImageDimension, TypeInner};

    let module = naga::front::wgsl::parse_str(source).unwrap_or_default();
    let bound = module.global_variables.iter().filter_map(|(_, global)| Some((global.binding?, global)));
    let mut bound: Vec<_> = bound.filter(|(at, _)| at.group == group).collect();
    bound.sort_by_key(|(at, _)| at.binding);
    let kind = |global: &naga::GlobalVariable| match (&module.types[global.ty].inner, global.space) {
        (TypeInner::Sampler { comparison: true }, _) => Binding::Comparison,
        (TypeInner::Sampler { .. }, _) => Binding::Sampler,
        (TypeInner::Image { class: ImageClass::Depth { .. }, .. }, _) => Binding::DepthLayers,
        (TypeInner::Image { dim: ImageDimension::Cube, .. }, _) => Binding::Texture(TextureViewDimension::Cube),
        (TypeInner::Image { dim: ImageDimension::D3, .. }, _) => Binding::Texture(TextureViewDimension::D3),
        (TypeInner::Image { arrayed: true, .. }, _) => Binding::Texture(TextureViewDimension::D2Array),
        (TypeInner::Image { .. }, _) => Binding::Texture(TextureViewDimension::D2),
        (_, AddressSpace::Uniform) => Binding::Uniform,
        _ => Binding::Storage,
    };
    bound.into_iter().map(|(_, global)| kind(global)).collect()
}

impl Gpu {
    /// Returns one view for each of a texture's mip levels.
    pub(crate) fn levels(texture: &wgpu::Texture) -> Vec<TextureView> {
        Self::levels_in(texture, 0, None)
    }

    /// Returns one view for each mip level of one array layer.
    pub(crate) fn levels_of_layer(texture: &wgpu::Texture, layer: u32) -> Vec<TextureView> {
        Self::levels_in(texture, layer, Some(TextureViewDimension::D2))
    }

    fn levels_in(texture: &wgpu::Texture, layer: u32, dimension: Option<TextureViewDimension>) -> Vec<TextureView> {
        let view = |level| wgpu::TextureViewDescriptor {
            dimension,
            base_array_layer: layer,
            base_mip_level: level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        (0..texture.mip_level_count()).map(|level| texture.create_view(&view(level))).collect()
    }

    /// Submits commands at once, so that they run between the uploads so far and later uploads. A frame's own commands
    /// run after all of its uploads.
    pub(crate) fn submit_now(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Creates a texture with a full mip chain, which can be written and drawn into. `size.z` counts layers.
    pub(crate) fn with_mipmaps(&self, label: &str, size: UVec3, format: wgpu::TextureFormat) -> wgpu::Texture {
        let plain = Self::describe(label, size, format, TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT);
        self.device
            .create_texture(&wgpu::TextureDescriptor { mip_level_count: size.x.max(size.y).ilog2() + 1, ..plain })
    }

    /// Like `with_mipmaps`, but returns an array view, even of a single layer.
    pub(crate) fn array(&self, label: &str, size: UVec3, format: wgpu::TextureFormat) -> TextureView {
        let view = wgpu::TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..Default::default() };
        self.with_mipmaps(label, size, format).create_view(&view)
    }

    /// About how much memory a texture with mipmaps takes.
    pub(crate) fn bytes_of(view: &TextureView) -> u64 {
        let texture = view.texture();
        texture.format().theoretical_memory_footprint(texture.size()) * 4 / 3
    }
}

impl Recorder {
    /// Fills each level from the one before. sRGB textures are averaged in linear light.
    pub fn make_mipmaps(&mut self, levels: &[TextureView]) {
        for pair in levels.windows(2) {
            self.filter(&BLIT, "shrink", bindings![0 => pair[0], 1 => self.linear], &pair[1]);
        }
    }

    /// Makes the mipmaps of a cut-out. Alpha becomes coverage: the fraction of full-size texels whose alpha reaches
    /// `cutoff`. Only those texels contribute colour.
    pub fn make_cutout_mipmaps(&mut self, levels: &[TextureView], cutoff: f32) {
        for (level, pair) in levels.windows(2).enumerate() {
            let cutoff = self.push(if level == 0 { cutoff } else { -1.0 });
            self.filter(&BLIT, "shrink_cutout", bindings![0 => pair[0], 1 => self.linear, 2 => cutoff], &pair[1]);
        }
        // Spread colour from coarse levels back into transparent texels. Otherwise filtering would darken every edge.
        let color = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::OneMinusDstAlpha,
            dst_factor: wgpu::BlendFactor::DstAlpha,
            operation: wgpu::BlendOperation::Add,
        };
        let alpha =
            wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, dst_factor: wgpu::BlendFactor::One, ..color };
        for pair in levels.windows(2).skip(1).rev() {
            let fill = SimplePipeline::fullscreen(&BLIT, "shrink", pair[0].texture().format());
            let pass = &mut self.render_pass("fill gaps", Some(color_attachment(&pair[0], wgpu::LoadOp::Load)), None);
            let fill = SimplePipeline { blend: Some(wgpu::BlendState { color, alpha }), ..fill };
            self.draw_simple(pass, fill, bindings![0 => pair[1], 1 => self.linear], 3);
        }
    }
}
