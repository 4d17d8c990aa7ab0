//! Temporal antialiasing and upscaling: the pattern of jitter, and a camera's history. `taa.wgsl` explains the method.

use glam::{UVec2, Vec2};
use wgpu::{TextureUsages, TextureView};

use super::IMAGE;
use crate::gpu::{Gpu, HDR, Recorder, Wgsl, size_of_texture};
use crate::targets::{Reactive, SceneTargets};
use crate::view::{VIEW, View};

pub(crate) static TAA: Wgsl = Wgsl { name: "TAA", parts: &[VIEW, IMAGE, include_str!("taa.wgsl")] };

/// Up to this many output pixels, the history has four texels per pixel. At higher resolutions a little blur does not
/// show.
const FINEST: u32 = 2560 * 1600;

gpu_struct! {
    "Taa" in TAA.parts.concat();
    struct TaaUniform {
        history_scale: f32,
        white: f32,
    }
}

/// The points in a pixel that successive frames sample: a lattice with one point in each row and each column.
#[derive(Clone, Copy)]
pub(crate) struct JitterPattern {
    pub count: u32,
    stride: u32,
}

impl JitterPattern {
    /// `scale` is the render width as a fraction of the output's. A smaller scale needs more points. A still picture
    /// draws a frame for every point, so it gets fewer.
    pub fn new(scale: f32, is_live: bool) -> Self {
        let [count, stride] = match u32::from(is_live) + u32::from(scale < 0.95) + u32::from(scale < 0.65) {
            0 => [8, 3],
            1 => [16, 7],
            _ => [32, 7],
        };
        Self { count, stride }
    }

    /// Returns the jittered view for a frame. The points are visited in bit-reversed order, so consecutive points are
    /// far apart.
    pub fn apply(self, view: &View, frame: u32) -> View {
        let index = (frame % self.count).reverse_bits() >> (32 - self.count.ilog2());
        let cell = UVec2::new(index, (index * self.stride + frame / self.count * 2) % self.count);
        let noise = (index as f32 + (frame / self.count % 8) as f32 / 8.0) / self.count as f32;
        View { noise, ..view.jittered((cell.as_vec2() + 0.5) / self.count as f32 - Vec2::splat(0.5)) }
    }
}

/// A camera's TAA history: the running mean of its frames.
#[derive(Default)]
pub(crate) struct History {
    /// Two sets of colour, state and surface textures: the latest frame's, and the set to write next.
    textures: Option<[[TextureView; 3]; 2]>,
    /// The latest frame's exposure, or `None` if there is no valid history.
    exposure: Option<f32>,
}

impl History {
    pub fn reset(&mut self) {
        self.exposure = None;
    }

    /// The latest `output_surface` of `taa.wgsl`.
    pub fn surface(&self) -> Option<&TextureView> {
        self.textures.as_ref().map(|[[.., surface], _]| surface)
    }

    /// Adds a frame, and returns the mean at `size`. Without motion vectors, the frames must all show one moment. If
    /// `is_linear`, bright samples get their full weight.
    pub fn add(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        (targets, reactive): (&mut SceneTargets, Option<&Reactive>),
        size: UVec2,
        is_linear: bool,
    ) -> TextureView {
        let is_fine = targets.motion.is_some()
            && view.size.as_uvec2() == size
            && size.element_product() <= FINEST
            && 2 * size.max_element() <= Gpu::MAX_TEXTURE_SIDE;
        let sizes = [size * (1 + u32::from(is_fine)), size, size];
        if self.textures.take_if(|textures| textures[0].each_ref().map(size_of_texture) != sizes).is_some() {
            self.reset();
        }
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let formats = [HDR, HDR, wgpu::TextureFormat::Rg32Uint];
        let new =
            |at: usize| recorder.gpu.texture(&Gpu::describe("TAA history", sizes[at].extend(1), formats[at], usage));
        let textures = self.textures.get_or_insert_with(|| std::array::from_fn(|_| std::array::from_fn(new)));
        textures.swap(0, 1);
        let [[color, state, surface], [history, history_state, history_surface]] = &*textures;
        let output = recorder.target("antialiased", size, HDR, 1);

        let history_scale = self.exposure.replace(view.exposure).map_or(0.0, |before| view.exposure / before);
        let uniform = recorder.push(TaaUniform { history_scale, white: if is_linear { 1e9 } else { 1.0 } });
        let source = targets.color.resolved(recorder);
        let nothing = recorder.target("nothing reactive", UVec2::ONE, Reactive::FORMAT, 1);
        let reactive = reactive.and_then(|reactive| reactive.0.if_drawn()).unwrap_or(&nothing);
        let motion = targets.motion.as_ref().map(|motion| &motion.0.view);
        let bindings = bindings![
            0 => recorder.push(*view), 1 => uniform, 2 => targets.depth.texture, 3 => motion.unwrap_or(&nothing),
            4 => reactive, 5 => history, 6 => history_state, 7 => state, 8 => source, 9 => recorder.linear, 10 => output,
            11 => color, 12 => history_surface, 13 => surface,
        ];
        let live = if is_fine { "resolve_taa" } else { "resolve_taa_coarse" };
        recorder.compute_texels(&TAA, if motion.is_some() { live } else { "average_still" }, bindings, &output);
        output
    }
}
