//! Occlusion culling of bounding boxes that the CPU has already frustum-culled: skinned and morphed objects, and
//! terrain patches.

use std::ops::Range;

use glam::{UVec3, Vec3};
use orogen_scene::Aabb;
use wgpu::BufferUsages as Usage;

use super::{FOOTPRINT, HiZ, PYRAMID};
use crate::gpu::{COUNTERS, Gpu, Recorder, Slice, Wgsl};
use crate::view::VIEW;

pub(crate) static CULL_BOXES: Wgsl =
    Wgsl { name: "cull boxes", parts: &[VIEW, COUNTERS, PYRAMID, FOOTPRINT, include_str!("boxes.wgsl")] };

gpu_struct! {
    "Candidate" in CULL_BOXES.parts.concat();
    struct Candidate {
        center: Vec3,
        draw: u32,
        half_size: Vec3,
        triangles: u32,
        instance: [u32; 2],
        padding: [u32; 2],
    }
}

/// Collects the draws of one view, and then culls all of their instances in one dispatch.
pub(crate) struct BoxCuller {
    pub commands: wgpu::Buffer,
    pub visible: wgpu::Buffer,
    /// For each candidate, whether the early phase left it out.
    postponed: wgpu::Buffer,
    candidates: Vec<Candidate>,
    words: Vec<u32>,
    uploaded: Option<Slice>,
}

impl BoxCuller {
    const COMMAND_WORDS: usize = 5;

    pub fn new(gpu: &Gpu) -> Self {
        let [commands, visible, postponed] = [Usage::INDIRECT, Usage::VERTEX, Usage::empty()]
            .map(|usage| gpu.buffer("boxes in view", 256, usage | Usage::STORAGE));
        Self { commands, visible, postponed, candidates: Vec::new(), words: Vec::new(), uploaded: None }
    }

    /// Starts a new list, with room for this many draws and instances.
    pub fn begin(&mut self, gpu: &Gpu, draws: usize, instances: usize) {
        gpu.reserve("boxes in view", &mut self.commands, (4 * Self::COMMAND_WORDS * draws) as u64);
        gpu.reserve("boxes in view", &mut self.visible, 8 * instances as u64);
        gpu.reserve("boxes in view", &mut self.postponed, 4 * instances as u64);
        self.candidates.clear();
        self.words.clear();
        self.uploaded = None;
    }

    /// Adds a draw of solid triangles, and returns the offset of its command.
    pub fn add(&mut self, indices: Range<u32>, instances: impl Iterator<Item = ([u32; 2], Aabb)>) -> u64 {
        let (draw, count) = (self.words.len() / Self::COMMAND_WORDS, indices.len() as u32);
        self.words.extend([count, 0, indices.start, 0, self.candidates.len() as u32]);
        self.candidates.extend(instances.map(|(instance, bounds)| Candidate {
            center: bounds.center().into(),
            draw: draw as u32,
            half_size: bounds.half_size().into(),
            triangles: count / 3,
            instance,
            padding: [0; 2],
        }));
        (4 * Self::COMMAND_WORDS * draw) as u64
    }

    /// Fills the commands with an entry point of `boxes.wgsl`.
    pub fn cull(&mut self, recorder: &mut Recorder, entry: &'static str, view: &Slice, hi_z: &HiZ) {
        if self.candidates.is_empty() {
            return;
        }
        recorder.write_in_order(&self.commands, 0, &self.words);
        // The shader counts the candidates by the binding's size.
        let size = size_of_val(&self.candidates[..]) as u64;
        let candidates = &*self.uploaded.get_or_insert_with(|| Slice { size, ..recorder.push_all(&self.candidates) });
        let bindings = bindings![
            0 => view, 1 => candidates, 2 => self.commands, 3 => self.visible, 4 => self.postponed,
            11 => recorder.counters, 12 => hi_z.levels, 13 => hi_z.words,
        ];
        recorder.compute(&CULL_BOXES, entry, bindings, UVec3::new(self.candidates.len().div_ceil(64) as u32, 1, 1));
    }
}
