//! Culling in compute, which fills the indirect commands for one view.
//!
//! Views take turns with one set of commands and one instance list: cull, draw, cull the next.

mod sight;

use wgpu::BufferUsages as Usage;

#[cfg(test)]
pub(crate) use sight::REDUCE;
pub(crate) use sight::Sight;

use crate::gpu::{Gpu, Recorder, Slice, Wgsl};
use crate::scene::GpuScene;
use crate::view::VIEW;

pub(crate) const COUNTERS: &str = include_str!("counters.wgsl");
const PYRAMID: &str = include_str!("pyramid.wgsl");
pub(crate) static CULL: Wgsl =
    Wgsl { name: "cull", parts: &[VIEW, COUNTERS, PYRAMID, include_str!("footprint.wgsl"), include_str!("cull.wgsl")] };

/// What a view is culled for.
#[derive(Clone, Copy)]
pub(crate) struct Uses<'a> {
    /// How many depth passes and colour passes will draw the result, for the triangle count.
    pub depth: u32,
    pub color: u32,
    /// Those of each of the view's pixels; 0 keeps even what falls between them.
    pub samples: u32,
    pub phase: Phase<'a>,
}

impl Uses<'_> {
    pub const DEPTH: Self = Self { depth: 1, color: 0, samples: 1, phase: Phase::Only };
}

/// Its place in [occlusion culling](sight).
#[derive(Clone, Copy)]
pub(crate) enum Phase<'a> {
    /// There is none.
    Only,
    Occluders(&'a Sight),
    Unhidden(&'a Sight),
}

pub(crate) struct Culler {
    dispatch: wgpu::Buffer,
    visible_chunks: wgpu::Buffer,
    /// Bound for the views that have none.
    no_sight: Sight,
    pub counters: wgpu::Buffer,
}

impl Culler {
    pub fn new(gpu: &Gpu, counters: wgpu::Buffer) -> Self {
        let dispatch = gpu.buffer("chunk dispatch", 12, Usage::STORAGE | Usage::INDIRECT);
        Self {
            dispatch,
            visible_chunks: gpu.buffer("visible chunks", 256, Usage::STORAGE),
            no_sight: Sight::new(gpu),
            counters,
        }
    }

    pub fn cull(&mut self, recorder: &mut Recorder, scene: &GpuScene, view: &Slice, uses: Uses, lod_error: f32) {
        let (chunks, draws, batches) = (&scene.chunks, &scene.groups.draws, &scene.groups.batches);
        if batches.runs.is_empty() {
            return;
        }
        let (chunk_count, batch_count) = (chunks.boxes.len() as u32, batches.table.len() as u32);
        recorder.gpu.reserve("visible chunks", &mut self.visible_chunks, 4 * u64::from(chunk_count));
        let (phase, sight) = match uses.phase {
            Phase::Only => (0, &self.no_sight),
            Phase::Occluders(sight) => (1, sight),
            Phase::Unhidden(sight) => (2, sight),
        };
        // The standard pattern of n samples has one in each of n rows and n columns.
        let [lod_error, density] = [lod_error, uses.samples as f32].map(f32::to_bits);
        let job = recorder.push([chunk_count, batch_count, uses.depth, uses.color, lod_error, phase, density]);
        let (pyramid, sight) = (sight.layout(recorder), &sight.words);
        let pass = &mut recorder.compute_pass("cull");

        recorder.set_kernel(
            pass,
            &CULL,
            "reset",
            bindings![1 => job, 6 => batches.table, 7 => self.dispatch, 9 => batches.commands, 13 => sight],
        );
        pass.dispatch_workgroups(batch_count.div_ceil(64), 1, 1);

        let bindings = bindings![0 => view, 1 => job, 2 => chunks.boxes, 7 => self.dispatch, 8 => self.visible_chunks, 12 => pyramid, 13 => sight];
        recorder.set_kernel(pass, &CULL, "cull_chunks", bindings);
        pass.dispatch_workgroups(chunk_count.div_ceil(64), 1, 1);

        let bindings = bindings![
            0 => view, 1 => job, 3 => chunks.matrices, 4 => chunks.instances, 5 => draws, 6 => batches.table,
            8 => self.visible_chunks, 9 => batches.commands, 10 => batches.visible, 12 => pyramid, 13 => sight,
        ];
        recorder.set_kernel(pass, &CULL, "cull_members", bindings);
        pass.dispatch_workgroups_indirect(&self.dispatch, 0);

        let bindings = bindings![1 => job, 6 => batches.table, 7 => self.dispatch, 9 => batches.commands, 11 => self.counters, 13 => sight];
        recorder.set_kernel(pass, &CULL, "tally", bindings);
        pass.dispatch_workgroups(batch_count.div_ceil(64), 1, 1);
    }
}
