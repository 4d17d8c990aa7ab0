//! What a frame cost, and getting the GPU's share of that back without waiting for it.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use serde::Serialize;
use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, Recorder};

/// The counters of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// Milliseconds spent bringing the GPU's scene up to date and recording commands.
    pub cpu_ms: f64,
    /// Milliseconds that the GPU took, where it can tell.
    pub gpu_ms: Option<f64>,
    /// Instanced draw commands for meshes, terrain and particles, in all views.
    pub draws: u64,
    /// Triangles drawn, in all views, but for those of particles.
    pub triangles: u64,
    /// World poses recomputed since the frame before.
    pub transforms_updated: u64,
    /// Bytes sent to the GPU.
    pub upload_bytes: u64,
    /// Cascades, spot light maps and point light faces that were drawn.
    pub shadow_views_drawn: u64,
    /// Pipelines that had to be built, each of which is a stall.
    pub pipelines_created: u64,

    /// Active objects with a mesh.
    pub objects: u64,
    /// Those that the cameras drew; one with several passes counts for each.
    pub objects_visible: u64,
    /// The groups of up to 128 in which objects are culled first.
    pub chunks: u64,
    /// Those that the cameras had to look into.
    pub chunks_visible: u64,
    /// Terrain patches that the cameras drew.
    pub terrain_patches: u64,
    /// Scattered instances that the cameras drew.
    pub scattered_visible: u64,
    /// Live particles in the systems that may reach into a camera's view. No others are simulated.
    pub particles: u64,
    /// Active point and spot lights.
    pub lights: u64,
    /// Those that reach into a camera's view.
    pub lights_visible: u64,

    /// Meshes held on the GPU.
    pub meshes: u64,
    /// Materials held on the GPU.
    pub materials: u64,
    /// Images and camera targets held on the GPU.
    pub textures: u64,
    /// The memory of those meshes and textures, and of terrains' tiles, layers and scatter.
    pub asset_bytes: u64,
    /// The memory of particles, their order, and the heights that they collide with.
    pub particle_bytes: u64,
}

/// `Counters` in `counters.wgsl`, followed by two timestamps.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GpuCounters {
    triangles: u64,
    objects_visible: u32,
    chunks_visible: u32,
    scattered_visible: u32,
    particles: u32,
    ticks: [u64; 2],
}

const COUNTER_BYTES: u64 = 24;

struct InFlight {
    submission: wgpu::SubmissionIndex,
    readback: wgpu::Buffer,
    stats: FrameStats,
}

/// Follows frames through the GPU, and keeps the CPU from running ahead of it.
pub(crate) struct FrameTracker {
    pub counters: wgpu::Buffer,
    timer: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    in_flight: VecDeque<InFlight>,
    spare: Vec<wgpu::Buffer>,
    /// The newest frame that the GPU has finished.
    pub finished: FrameStats,
}

impl FrameTracker {
    pub fn new(gpu: &Gpu) -> Self {
        let timer = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: Some("frame time"), ty: wgpu::QueryType::Timestamp, count: 2 };
            (
                gpu.device.create_query_set(&descriptor),
                gpu.buffer("frame time", 16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            )
        });
        let counters = gpu.buffer("counters", COUNTER_BYTES, Usage::STORAGE | Usage::COPY_SRC);
        Self { counters, timer, in_flight: VecDeque::new(), spare: Vec::new(), finished: FrameStats::default() }
    }

    fn stamp(&self, recorder: &mut Recorder, index: u32) {
        if let Some((query_set, _)) = &self.timer {
            let writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            };
            recorder
                .encoder()
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
        }
    }

    pub fn begin(&self, recorder: &mut Recorder) {
        self.stamp(recorder, 0);
        recorder.encoder().clear_buffer(&self.counters, 0, None);
    }

    /// Submits the frame. The caller adds the last CPU counters to what this returns.
    pub fn submit(&mut self, recorder: &mut Recorder) -> &mut FrameStats {
        let size = size_of::<GpuCounters>() as u64;
        let readback =
            self.spare.pop().unwrap_or_else(|| recorder.gpu.buffer("counter readback", size, Usage::MAP_READ));
        self.stamp(recorder, 1);
        let encoder = recorder.encoder();
        encoder.copy_buffer_to_buffer(&self.counters, 0, &readback, 0, COUNTER_BYTES);
        if let Some((queries, resolved)) = &self.timer {
            encoder.resolve_query_set(queries, 0..2, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &readback, COUNTER_BYTES, 16);
        }
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., |_| {});
        let submission = recorder.submit();
        &mut self
            .in_flight
            .push_back_mut(InFlight { submission, readback, stats: std::mem::take(&mut recorder.stats) })
            .stats
    }

    /// Waits until no more than `frames` are unfinished.
    pub fn wait_until(&mut self, gpu: &Gpu, frames: usize) {
        while self.in_flight.len() > frames
            && let Some(InFlight { submission, readback, mut stats }) = self.in_flight.pop_front()
        {
            gpu.wait_for(Some(submission));
            // A frame that failed was never mapped; its error is reported by the device.
            let Ok(counters) =
                readback.get_mapped_range(..).map(|bytes| bytemuck::pod_read_unaligned::<GpuCounters>(&bytes))
            else {
                continue;
            };
            readback.unmap();
            self.spare.push(readback);
            stats.triangles += counters.triangles;
            stats.objects_visible += u64::from(counters.objects_visible);
            stats.chunks_visible += u64::from(counters.chunks_visible);
            stats.scattered_visible += u64::from(counters.scattered_visible);
            stats.particles += u64::from(counters.particles);
            let nanoseconds = counters.ticks[1].saturating_sub(counters.ticks[0]) as f64
                * f64::from(gpu.queue.get_timestamp_period());
            stats.gpu_ms = self.timer.is_some().then_some(nanoseconds / 1e6);
            self.finished = stats;
        }
    }
}
