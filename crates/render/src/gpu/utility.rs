//! Small things that several passes need: layouts, mipmaps and the full-screen triangle.

use wgpu::{ShaderStages, TextureSampleType, TextureView, TextureViewDimension};

use super::{Gpu, Recorder, Wgsl};

/// The format of linear light.
pub(crate) const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(crate) const FULLSCREEN: &str = include_str!("fullscreen.wgsl");
pub(crate) static BLIT: Wgsl = Wgsl { name: "blit", parts: &[FULLSCREEN, include_str!("blit.wgsl")] };

/// Flags as the bits of a number, the first lowest.
pub(crate) fn bits<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(flag))
}

/// One entry of a layout that several pipelines share.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Uniform,
    Storage,
    Texture(TextureViewDimension),
    /// A texture that the fragment stage doesn't see, and so doesn't count against its limit.
    VertexIntegers,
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
            Binding::Storage => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Binding::Texture(dimension) => texture(TextureSampleType::Float { filterable: true }, dimension),
            Binding::VertexIntegers => texture(TextureSampleType::Uint, TextureViewDimension::D2),
            Binding::DepthLayers => texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
            Binding::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Binding::Comparison => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        };
        let visibility = if matches!(kind, Binding::VertexIntegers) { ShaderStages::VERTEX } else { visibility };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries.collect::<Vec<_>>(),
    })
}

impl Gpu {
    /// A view of each of a texture's mip levels alone.
    pub(crate) fn levels(texture: &wgpu::Texture) -> Vec<TextureView> {
        let view = |level| wgpu::TextureViewDescriptor {
            base_mip_level: level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        (0..texture.mip_level_count()).map(|level| texture.create_view(&view(level))).collect()
    }
}

impl Recorder {
    /// Fills each level from the one before. sRGB textures are averaged in linear light.
    pub fn make_mipmaps(&mut self, levels: &[TextureView]) {
        for pair in levels.windows(2) {
            self.filter(&BLIT, "shrink", bindings![0 => pair[0], 1 => self.linear], &pair[1]);
        }
    }
}
