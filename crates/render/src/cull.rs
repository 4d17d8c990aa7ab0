//! Culling in compute, which fills the indirect commands for one view.
//!
//! Views take turns with one set of commands and one instance list: cull, draw, cull the next.

use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, Recorder, Slice, Wgsl};
use crate::scene::GpuScene;
use crate::view::VIEW;

pub(crate) const COUNTERS: &str = include_str!("counters.wgsl");
pub(crate) static CULL: Wgsl = Wgsl { name: "cull", parts: &[VIEW, COUNTERS, include_str!("cull.wgsl")] };

/// How many depth passes and colour passes will draw the result, for the triangle count.
#[derive(Clone, Copy)]
pub(crate) struct Uses {
    pub depth: u32,
    pub color: u32,
}

pub(crate) struct Culler {
    dispatch: wgpu::Buffer,
    visible_chunks: wgpu::Buffer,
    pub counters: wgpu::Buffer,
}

impl Culler {
    pub fn new(gpu: &Gpu, counters: wgpu::Buffer) -> Self {
        let dispatch = gpu.buffer("chunk dispatch", 12, Usage::STORAGE | Usage::INDIRECT);
        Self { dispatch, visible_chunks: gpu.buffer("visible chunks", 256, Usage::STORAGE), counters }
    }

    pub fn cull(&mut self, recorder: &mut Recorder, scene: &GpuScene, view: &Slice, uses: Uses, lod_error: f32) {
        let (chunks, draws, batches) = (&scene.chunks, &scene.groups.draws, &scene.groups.batches);
        if batches.runs.is_empty() {
            return;
        }
        let (chunk_count, batch_count) = (chunks.boxes.len() as u32, batches.table.len() as u32);
        recorder.gpu.reserve("visible chunks", &mut self.visible_chunks, 4 * u64::from(chunk_count));
        let job = recorder.push([chunk_count, batch_count, uses.depth, uses.color, lod_error.to_bits()]);
        let pass = &mut recorder.compute_pass("cull");

        recorder.set_kernel(
            pass,
            &CULL,
            "reset",
            bindings![1 => job, 6 => batches.table, 7 => self.dispatch, 9 => batches.commands],
        );
        pass.dispatch_workgroups(batch_count.div_ceil(64), 1, 1);

        let bindings = bindings![0 => view, 1 => job, 2 => chunks.boxes, 7 => self.dispatch, 8 => self.visible_chunks];
        recorder.set_kernel(pass, &CULL, "cull_chunks", bindings);
        pass.dispatch_workgroups(chunk_count.div_ceil(64), 1, 1);

        let bindings = bindings![
            0 => view, 1 => job, 3 => chunks.matrices, 4 => chunks.instances, 5 => draws, 6 => batches.table,
            8 => self.visible_chunks, 9 => batches.commands, 10 => batches.visible,
        ];
        recorder.set_kernel(pass, &CULL, "cull_members", bindings);
        pass.dispatch_workgroups_indirect(&self.dispatch, 0);

        let bindings =
            bindings![1 => job, 6 => batches.table, 7 => self.dispatch, 9 => batches.commands, 11 => self.counters];
        recorder.set_kernel(pass, &CULL, "tally", bindings);
        pass.dispatch_workgroups(batch_count.div_ceil(64), 1, 1);
    }
}
