//! What one camera knows of which objects are hidden.
//!
//! Occlusion culling has two phases (Haar and Aaltonen, "GPU-Driven Rendering Pipelines", 2015).
//! First the large objects that were not hidden in the last frame draw their depth, with the
//! terrain. Then every object is tested against a pyramid of that depth. The last frame only
//! suggests occluders, so a camera cut costs time and never changes the picture.

use glam::{UVec2, UVec4};

use super::PYRAMID;
use crate::gpu::{Gpu, Recorder, Slice, Wgsl};

pub(crate) static REDUCE: Wgsl = Wgsl { name: "depth pyramid", parts: &[PYRAMID, include_str!("reduce.wgsl")] };

/// As in `pyramid.wgsl`.
const CELL_PIXELS: u32 = 4;
const LEVELS: usize = 12;
/// The words of `sight` in `cull.wgsl`: two counters, then a bit for each row of each chunk.
const COUNTER_WORDS: u32 = 2;
const CHUNK_WORDS: u32 = 4;

pub(crate) struct Sight {
    pub(super) words: wgpu::Buffer,
    /// `Pyramid` in `pyramid.wgsl`.
    levels: [UVec4; LEVELS],
    /// The depth texture, and a view of it without its stencil.
    source: Option<[wgpu::TextureView; 2]>,
}

impl Sight {
    pub fn new(gpu: &Gpu) -> Self {
        Self { words: gpu.buffer("sight", 256, wgpu::BufferUsages::STORAGE), levels: Default::default(), source: None }
    }

    /// Makes room for this many chunks, and a picture of this size.
    pub fn fit(&mut self, gpu: &Gpu, chunks: u32, size: UVec2) {
        let mut end = COUNTER_WORDS + CHUNK_WORDS * chunks;
        self.levels = std::array::from_fn(|level| {
            let cells = size.map(|side| side.div_ceil(CELL_PIXELS << level));
            end += cells.element_product();
            UVec4::new(end - cells.element_product(), cells.x, 0, 0)
        });
        gpu.reserve("sight", &mut self.words, 4 * u64::from(end));
    }

    pub(super) fn layout(&self, recorder: &mut Recorder) -> Slice {
        recorder.push(self.levels)
    }

    /// Makes the pyramid of what the occluders have drawn.
    pub fn take_depth(&mut self, recorder: &mut Recorder, depth: &wgpu::TextureView) {
        self.source.take_if(|[known, _]| known != depth);
        let (texture, layout) = (depth.texture(), self.layout(recorder));
        let only_depth = wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        let [_, source] = self.source.get_or_insert_with(|| [depth.clone(), texture.create_view(&only_depth)]);

        recorder.encoder().clear_buffer(&self.words, 4 * u64::from(self.levels[1].x), None);
        let (entry, slot) = if texture.sample_count() > 1 { ("reduce_samples", 1) } else { ("reduce_depth", 0) };
        let groups = UVec2::new(texture.width(), texture.height()).map(|side| side.div_ceil(8 * CELL_PIXELS));
        recorder.compute(&REDUCE, entry, bindings![slot => *source, 12 => layout, 13 => self.words], groups.extend(1));
    }
}
