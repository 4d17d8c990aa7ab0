//! The render targets that a camera's stages pass to each other. Each has a type, so a stage's signature says what it
//! reads (`&`) and what it writes (`&mut`, or its result).
//!
//! They come from [`Recorder::target`], so cameras of the same size reuse the same textures.

use glam::{UVec2, Vec4};
use wgpu::{LoadOp, Operations, RenderPassColorAttachment, StoreOp, TextureFormat, TextureView};

use crate::gpu::{Recorder, Wgsl, color_attachment, size_of_texture};

pub(crate) static COPY_DEPTH: Wgsl = Wgsl { name: "copy depth", parts: &[include_str!("copy_depth.wgsl")] };

/// A colour texture that is cleared by the first pass that draws into it.
pub(crate) struct Attachment {
    pub view: TextureView,
    clear: Option<Vec4>,
}

impl Attachment {
    pub fn new(view: TextureView, clear: Vec4) -> Self {
        Self { view, clear: Some(clear) }
    }

    pub fn attach(&mut self) -> RenderPassColorAttachment<'_> {
        let color = |color: Vec4| {
            let [r, g, b, a] = color.as_dvec4().to_array();
            LoadOp::Clear(wgpu::Color { r, g, b, a })
        };
        color_attachment(&self.view, self.clear.take().map_or(LoadOp::Load, color))
    }

    /// The texture, if any pass has drawn into it.
    pub fn if_drawn(&self) -> Option<&TextureView> {
        self.clear.is_none().then_some(&self.view)
    }
}

/// The main colour target. It holds linear light times the exposure, or the raw values of a data view.
pub(crate) struct SceneColor {
    pixels: Attachment,
    /// With MSAA, the multisampled target that passes draw into, and whether it needs resolving into `pixels`.
    samples: Option<(Attachment, bool)>,
}

impl SceneColor {
    pub fn new(recorder: &mut Recorder, label: &'static str, size: UVec2, format: TextureFormat, samples: u32) -> Self {
        let mut target = |samples| Attachment::new(recorder.target(label, size, format, samples), Vec4::ZERO);
        Self { pixels: target(1), samples: (samples > 1).then(|| (target(samples), true)) }
    }

    /// Draws into the caller's own texture, without MSAA.
    pub fn in_texture(view: TextureView) -> Self {
        Self { pixels: Attachment::new(view, Vec4::ZERO), samples: None }
    }

    fn drawn_into(&mut self) -> &mut Attachment {
        match &mut self.samples {
            Some((samples, is_unresolved)) => {
                *is_unresolved = true;
                samples
            }
            None => &mut self.pixels,
        }
    }

    /// Sets the colour that the first pass clears to. The default is transparent black.
    pub fn clear_to(&mut self, color: Vec4) {
        self.drawn_into().clear = Some(color.min(Vec4::splat(65000.0)));
    }

    pub fn attach(&mut self) -> RenderPassColorAttachment<'_> {
        self.drawn_into().attach()
    }

    /// Returns the texture that passes draw into, clearing it if no pass has drawn yet.
    pub fn cleared(&mut self, recorder: &mut Recorder) -> TextureView {
        if self.drawn_into().clear.is_some() {
            recorder.render_pass("clear", [self.attach()], None);
        }
        self.drawn_into().view.clone()
    }

    /// Returns the texture without clearing it, for a compute pass that writes every pixel. It must not be
    /// multisampled.
    pub fn overwritten(&mut self) -> TextureView {
        self.pixels.clear = None;
        self.pixels.view.clone()
    }

    /// Returns the colour drawn so far, with MSAA resolved.
    pub fn resolved(&mut self, recorder: &mut Recorder) -> TextureView {
        let Some((samples, is_unresolved)) = &mut self.samples else { return self.cleared(recorder) };
        if std::mem::take(is_unresolved) {
            let color = RenderPassColorAttachment { resolve_target: Some(&self.pixels.view), ..samples.attach() };
            recorder.render_pass("resolve", [color], None);
        }
        self.overwritten()
    }

    /// Resolves MSAA permanently, so that later passes draw one sample per pixel.
    pub fn drop_samples(&mut self, recorder: &mut Recorder) {
        self.resolved(recorder);
        self.samples = None;
    }

    pub fn sample_count(&self) -> u32 {
        self.samples.as_ref().map_or(1, |(samples, _)| samples.view.texture().sample_count())
    }
}

/// Reversed depth: 1 is near, and 0 is where nothing is drawn. It has a stencil if any material uses one.
pub(crate) struct Depth {
    view: TextureView,
    /// A view without the stencil, for shaders to read.
    pub texture: TextureView,
    is_cleared: bool,
}

impl Depth {
    pub fn new(recorder: &mut Recorder, label: &'static str, size: UVec2, samples: u32) -> Self {
        let view = recorder.target(label, size, recorder.depth_format(), samples);
        Self { texture: recorder.depth_aspect(&view), view, is_cleared: false }
    }

    pub fn attach(&mut self) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        fn operations<T>(keeps: bool, zero: T) -> Option<Operations<T>> {
            Some(Operations { load: if keeps { LoadOp::Load } else { LoadOp::Clear(zero) }, store: StoreOp::Store })
        }
        let keeps = std::mem::replace(&mut self.is_cleared, true);
        let stencil_ops = operations(keeps, 0).filter(|_| self.view.texture().format().has_stencil_aspect());
        wgpu::RenderPassDepthStencilAttachment { view: &self.view, depth_ops: operations(keeps, 0.0), stencil_ops }
    }

    pub fn is_drawn(&self) -> bool {
        self.is_cleared
    }

    pub fn view(&self) -> &TextureView {
        &self.view
    }

    /// Returns a single-sampled copy, so that shaders need no variant for MSAA.
    pub fn copied(&self, recorder: &mut Recorder) -> TextureView {
        let copy = recorder.target("copy of depth", size_of_texture(&self.view), TextureFormat::R32Float, 1);
        let (entry, slot) = if self.has_samples() { ("copy_depth_samples", 1) } else { ("copy_depth", 0) };
        recorder.compute_texels(&COPY_DEPTH, entry, bindings![slot => self.texture, 2 => copy], &copy);
        copy
    }

    pub fn has_samples(&self) -> bool {
        self.view.texture().sample_count() > 1
    }
}

/// Motion vectors: the offset, in pixels, from each pixel to where its surface point was in the previous frame.
pub(crate) struct Motion(pub Attachment);

impl Motion {
    pub const FORMAT: TextureFormat = TextureFormat::Rg16Float;

    /// The target is cleared to a sentinel that no real motion has.
    pub fn new(recorder: &mut Recorder, size: UVec2) -> Self {
        Self(Attachment::new(recorder.target("motion vectors", size, Self::FORMAT, 1), Vec4::splat(60000.0)))
    }
}

/// TAA's reactive mask: from 0 to 1, how much of each pixel shows things that move without motion vectors.
pub(crate) struct Reactive(pub Attachment);

impl Reactive {
    pub const FORMAT: TextureFormat = TextureFormat::R8Unorm;

    pub fn new(recorder: &mut Recorder, size: UVec2) -> Self {
        Self(Attachment::new(recorder.target("reactive mask", size, Self::FORMAT, 1), Vec4::ZERO))
    }
}

/// The nearest opaque surface of each pixel. `surface/gbuffer.wgsl` has the format.
pub(crate) struct GBuffer {
    pub surfaces: Attachment,
    /// Emitted light. It is only valid where `surfaces` says that there is some.
    pub emissive: TextureView,
}

impl GBuffer {
    pub const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba32Uint, TextureFormat::Rgba16Float];

    pub fn new(recorder: &mut Recorder, size: UVec2) -> Self {
        let [surfaces, emissive] = Self::FORMATS.map(|format| recorder.target("G-buffer", size, format, 1));
        Self { surfaces: Attachment { view: surfaces, clear: None }, emissive }
    }

    /// Returns one empty texel, to bind in place of `surfaces` for a view without a G-buffer.
    pub fn none(recorder: &mut Recorder) -> TextureView {
        recorder.target("no G-buffer", UVec2::ONE, Self::FORMATS[0], 1)
    }

    /// Makes the next pass clear the G-buffer. It is normally not cleared, as it is read only where the depth buffer
    /// holds something. Call this if other passes have already drawn into the depth buffer.
    pub fn clear(&mut self) {
        self.surfaces.clear = Some(Vec4::ZERO);
    }

    pub fn attach(&mut self) -> [RenderPassColorAttachment<'_>; 2] {
        [self.surfaces.attach(), color_attachment(&self.emissive, LoadOp::Load)]
    }
}

/// Ambient occlusion at half resolution: the fraction of ambient light that is blocked, and each texel's depth.
pub(crate) struct AmbientOcclusion(pub TextureView);

/// Each pixel's indirect light. `engine_screen` in `lighting/shade.wgsl` has the format.
pub(crate) struct IndirectLightBuffer(pub TextureView);

/// A copy of the opaque picture, with its depth in metres as alpha.
pub(crate) struct OpaqueCopy(pub TextureView);

/// The render targets of passes that draw lit surfaces.
pub(crate) struct SceneTargets {
    pub color: SceneColor,
    pub depth: Depth,
    /// For live frames with temporal antialiasing.
    pub motion: Option<Motion>,
}

impl SceneTargets {
    pub fn begin_pass(&mut self, recorder: &mut Recorder, label: &'static str) -> wgpu::RenderPass<'static> {
        let colors = [self.color.attach()].into_iter().chain(self.motion.as_mut().map(|motion| motion.0.attach()));
        recorder.render_pass(label, colors, Some(self.depth.attach()))
    }
}
