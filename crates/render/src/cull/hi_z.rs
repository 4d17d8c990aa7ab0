//! A camera's Hi-Z pyramid, and its record of which objects were hidden.
//!
//! Occlusion culling has two phases (Haar and Aaltonen, "GPU-Driven Rendering Pipelines", 2015). The early phase draws
//! the terrain patches and the large objects that were not hidden in the previous frame. The late phase tests
//! everything else against a pyramid of that depth. The previous frame only suggests occluders, so a camera cut costs
//! time but never hides a visible object.

use glam::{UVec2, UVec4};

use super::PYRAMID;
use crate::gpu::{Gpu, Recorder, Wgsl};
use crate::targets::Depth;

pub(crate) static REDUCE: Wgsl = Wgsl { name: "depth pyramid", parts: &[PYRAMID, include_str!("reduce.wgsl")] };

/// As in `pyramid.wgsl`.
const CELL_PIXELS: u32 = 4;
const LEVELS: usize = 12;
/// The words of `hi_z` in `cull.wgsl`: its counters, then a bit for each row of each chunk.
const COUNTER_WORDS: u32 = 3;
const CHUNK_WORDS: u32 = 4;

gpu_struct! {
    "Pyramid" in PYRAMID;
    #[derive(Default, PartialEq)]
    struct Pyramid {
        levels: [UVec4; LEVELS],
    }
}

pub(crate) struct HiZ {
    pub(super) words: wgpu::Buffer,
    /// The GPU's copy of `layout`.
    pub(super) levels: wgpu::Buffer,
    layout: Pyramid,
    size: UVec2,
    /// Whether it holds the pyramid of the camera's previous frame.
    pub has_previous: bool,
}

impl HiZ {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            words: gpu.buffer("Hi-Z", 256, wgpu::BufferUsages::STORAGE),
            levels: gpu.buffer("Hi-Z levels", size_of::<Pyramid>() as u64, wgpu::BufferUsages::UNIFORM),
            layout: Pyramid::default(),
            size: UVec2::ZERO,
            has_previous: false,
        }
    }

    /// Resizes the buffer for this many chunks, and a depth buffer of this size.
    pub fn fit(&mut self, recorder: &mut Recorder, chunks: u32, size: UVec2) {
        let mut end = COUNTER_WORDS + CHUNK_WORDS * chunks;
        let levels = std::array::from_fn(|level| {
            let cells = size.map(|side| side.div_ceil(CELL_PIXELS << level));
            end += cells.element_product();
            UVec4::new(end - cells.element_product(), cells.x, 0, 0)
        });
        (self.size, self.has_previous) = (size, true);
        recorder.gpu.reserve("Hi-Z", &mut self.words, 4 * u64::from(end));
        if std::mem::replace(&mut self.layout, Pyramid { levels }) != self.layout {
            recorder.write(&self.levels, 0, &[self.layout]);
            self.has_previous = false;
        }
    }

    /// Forgets which objects were hidden, so that the order of drawing does not depend on earlier frames.
    pub fn forget(&mut self, recorder: &mut Recorder) {
        self.has_previous = false;
        recorder.encoder().clear_buffer(&self.words, 0, None);
    }

    /// Builds the pyramid of what the early phase has drawn.
    pub fn build(&self, recorder: &mut Recorder, depth: &Depth) {
        recorder.encoder().clear_buffer(&self.words, 4 * u64::from(self.layout.levels[1].x), None);
        let (entry, slot) = if depth.has_samples() { ("reduce_samples", 1) } else { ("reduce_depth", 0) };
        let groups = self.size.map(|side| side.div_ceil(8 * CELL_PIXELS)).extend(1);
        recorder.compute(&REDUCE, entry, bindings![slot => depth.texture, 12 => self.levels, 13 => self.words], groups);
    }
}
