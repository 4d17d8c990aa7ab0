//! Occlusion culling of skinned and morphed objects. The CPU has their boxes and has culled them by the view already.

use glam::{UVec3, Vec3};
use orogen_scene::Aabb;
use wgpu::BufferUsages as Usage;

use super::{FOOTPRINT, HiZ, PYRAMID};
use crate::gpu::{COUNTERS, Gpu, Recorder, Slice, Wgsl};
use crate::scene::MeshRange;
use crate::view::VIEW;

pub(crate) static CULL_POSED: Wgsl =
    Wgsl { name: "cull posed", parts: &[VIEW, COUNTERS, PYRAMID, FOOTPRINT, include_str!("posed.wgsl")] };

gpu_struct! {
    "Candidate" in CULL_POSED.parts.concat();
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
pub(crate) struct PosedCuller {
    pub commands: wgpu::Buffer,
    pub visible: wgpu::Buffer,
    candidates: Vec<Candidate>,
    words: Vec<u32>,
}

impl PosedCuller {
    const COMMAND_WORDS: usize = 5;

    pub fn new(gpu: &Gpu) -> Self {
        let [commands, visible] =
            [Usage::INDIRECT, Usage::VERTEX].map(|usage| gpu.buffer("posed in view", 256, usage | Usage::STORAGE));
        Self { commands, visible, candidates: Vec::new(), words: Vec::new() }
    }

    /// Makes room for up to this many draws and instances.
    pub fn begin(&mut self, gpu: &Gpu, draws: usize, instances: usize) {
        gpu.reserve("posed in view", &mut self.commands, (4 * Self::COMMAND_WORDS * draws) as u64);
        gpu.reserve("posed in view", &mut self.visible, 8 * instances as u64);
    }

    /// Adds a draw of solid triangles, and returns the offset of its command. `members` are rows and boxes.
    pub fn add(&mut self, range: MeshRange, material: u32, members: &[(u32, Aabb)]) -> u64 {
        let draw = self.words.len() / Self::COMMAND_WORDS;
        self.words.extend(range.command(false, self.candidates.len() as u32));
        self.candidates.extend(members.iter().map(|(row, bounds)| Candidate {
            center: bounds.center().into(),
            draw: draw as u32,
            half_size: bounds.half_size().into(),
            triangles: range.triangles(),
            instance: [*row, material],
            padding: [0; 2],
        }));
        (4 * Self::COMMAND_WORDS * draw) as u64
    }

    pub fn cull(&mut self, recorder: &mut Recorder, view: &Slice, hi_z: &HiZ) {
        if self.candidates.is_empty() {
            return;
        }
        recorder.write_in_order(&self.commands, 0, &self.words);
        let bindings = bindings![
            0 => view, 1 => recorder.push_all(&self.candidates), 2 => self.commands, 3 => self.visible,
            11 => recorder.counters, 12 => hi_z.levels, 13 => hi_z.words,
        ];
        recorder.compute(
            &CULL_POSED,
            "cull_posed",
            bindings,
            UVec3::new(self.candidates.len().div_ceil(64) as u32, 1, 1),
        );
        self.candidates.clear();
        self.words.clear();
    }
}
