//! Frame statistics, and asynchronous readback of the counters that the GPU keeps.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use orogen_core::profile::{self, Span};
use serde::Serialize;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use super::timer::{FrameProfile, Resolved, Timer};
use super::{Gpu, Recorder};

/// The CPU runs at most this many frames ahead of the GPU.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;
pub(crate) const COUNTERS: &str = include_str!("counters.wgsl");

/// The counters of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// Milliseconds spent bringing the GPU's scene up to date and recording commands.
    pub cpu_ms: f64,
    /// Milliseconds that the GPU took, if it supports timestamps. On Metal the figure is from two frames earlier.
    pub gpu_ms: Option<f64>,
    /// Instanced draw commands for meshes, terrain and particles, in all views.
    pub draws: u64,
    /// Triangles drawn in all views, excluding particles.
    pub triangles: u64,
    /// World poses recomputed since the frame before.
    pub transforms_updated: u64,
    /// Bytes sent to the GPU.
    pub upload_bytes: u64,
    /// Cascades, spot light maps and point light faces that were drawn.
    pub shadow_views_drawn: u64,
    /// Which cascades were drawn, as one bit for each. The first sun's nearest cascade is the lowest bit.
    pub cascades_drawn: u64,
    /// Pipelines that the frame had to wait for. Each one is a stall.
    pub pipelines_created: u64,
    /// Bind groups that passes needed, and that were not cached from an earlier frame.
    pub bind_groups_created: u64,

    /// Active objects with a mesh.
    pub objects: u64,
    /// Objects that the cameras drew. An object with several passes counts once for each pass.
    pub objects_visible: u64,
    /// Objects that occlusion culling removed from the cameras' views.
    pub objects_hidden: u64,
    /// Objects that were culled from the cameras' views because they fall between pixel samples.
    pub objects_too_small: u64,
    /// Chunks in use. A chunk is a group of up to 128 objects that is culled as a whole before its members are.
    pub chunks: u64,
    /// Chunks whose members had to be tested for a camera.
    pub chunks_visible: u64,
    /// Terrain patches that the cameras drew.
    pub terrain_patches: u64,
    /// Terrain patches that were drawn from a coarser tile, because their own tile was still being generated.
    pub coarse_terrain_patches: u64,
    /// Scattered instances that the cameras drew.
    pub scattered_visible: u64,
    /// Live particles in the systems that may reach into a camera's view. No others are simulated.
    pub particles: u64,
    /// Active point and spot lights.
    pub lights: u64,
    /// Point and spot lights that reach into a camera's view.
    pub lights_visible: u64,

    /// Meshes held on the GPU.
    pub meshes: u64,
    /// Materials held on the GPU.
    pub materials: u64,
    /// Images and camera targets held on the GPU.
    pub textures: u64,
    /// Bytes of GPU memory in meshes, textures, and terrains' tiles, layers and scatter.
    pub asset_bytes: u64,
    /// Bytes of GPU memory in particles, their sort buffers, and the heights that they collide with.
    pub particle_bytes: u64,
}

gpu_struct! {
    "Counters" in COUNTERS;
    /// In a readback buffer, the timestamps follow this struct.
    struct GpuCounters {
        triangles_low: u32,
        triangles_high: u32,
        objects: u32,
        chunks: u32,
        scattered: u32,
        particles: u32,
        hidden: u32,
        too_small: u32,
    }
}

const COUNTER_BYTES: u64 = size_of::<GpuCounters>() as u64;

pub(super) fn new_counters(gpu: &Gpu) -> wgpu::Buffer {
    gpu.buffer("counters", COUNTER_BYTES, Usage::STORAGE | Usage::COPY_SRC)
}

struct InFlight {
    submission: wgpu::SubmissionIndex,
    readback: wgpu::Buffer,
    /// Set when the readback buffer has been mapped, or that has failed.
    is_done: Arc<AtomicBool>,
    stats: FrameStats,
    submitted: Instant,
    cpu_spans: Vec<Span>,
    /// `None` if the readback buffer holds no timestamps.
    times: Option<Resolved>,
}

/// Tracks the frames in flight, reads their statistics back, and limits how far the CPU runs ahead of the GPU.
pub(crate) struct FrameTracker {
    in_flight: VecDeque<InFlight>,
    spare: Vec<wgpu::Buffer>,
    /// The statistics of the latest frame that the GPU has finished.
    pub finished: FrameStats,
    pub profile: FrameProfile,
    /// The earliest time at which the GPU can have finished that frame.
    gpu_free: Instant,
    /// The GPU's clock at the start of the last frame that was timed.
    last_tick: u64,
}

impl FrameTracker {
    pub fn new() -> Self {
        let (in_flight, spare, finished, profile) = Default::default();
        Self { in_flight, spare, finished, profile, gpu_free: Instant::now(), last_tick: 0 }
    }

    pub fn begin(&self, recorder: &mut Recorder, times_passes: bool) {
        if let Some((timer, encoder)) = recorder.timer() {
            timer.begin(encoder, times_passes);
        }
        let counters = recorder.counters.clone();
        recorder.encoder().clear_buffer(&counters, 0, None);
    }

    /// Submits the frame. The caller adds the last CPU counters to what this returns.
    pub fn submit(&mut self, recorder: &mut Recorder) -> &mut FrameStats {
        let size = COUNTER_BYTES + Timer::MOST_BYTES;
        let readback =
            self.spare.pop().unwrap_or_else(|| recorder.gpu.buffer("counter readback", size, Usage::MAP_READ));
        let times = recorder.timer().and_then(|(timer, encoder)| timer.finish(encoder, &readback, COUNTER_BYTES));
        let (counters, encoder) = (recorder.counters.clone(), recorder.encoder());
        encoder.copy_buffer_to_buffer(&counters, 0, &readback, 0, COUNTER_BYTES);
        let is_done = Arc::new(AtomicBool::new(false));
        let flag = is_done.clone();
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |_| flag.store(true, Ordering::Relaxed));
        let (submission, stats) = (recorder.submit(), std::mem::take(&mut recorder.stats));
        let (submitted, cpu_spans) = (Instant::now(), profile::take());
        &mut self
            .in_flight
            .push_back_mut(InFlight { submission, readback, is_done, stats, submitted, cpu_spans, times })
            .stats
    }

    /// Waits until at most `frames` frames are in flight. In a browser it cannot wait, and only collects finished
    /// frames.
    pub fn wait_until(&mut self, gpu: &Gpu, frames: usize) {
        let _span = profile::span("wait for the GPU");
        while self.in_flight.len() > frames
            && let Some(InFlight { submission, readback, mut stats, submitted, cpu_spans, times, .. }) =
                self.in_flight.pop_front_if(|frame| Gpu::CAN_WAIT || frame.is_done.load(Ordering::Relaxed))
        {
            gpu.wait_for(Some(submission));
            // A frame that failed was never mapped; its error is reported by the device.
            let Ok(bytes) = readback.get_mapped_range(..) else { continue };
            let (counters, ticks) = bytes.split_at(COUNTER_BYTES as usize);
            let counters: GpuCounters = bytemuck::pod_read_unaligned(counters);
            let start = self.gpu_free.max(submitted);
            let (ticks, period) = (bytemuck::cast_slice(ticks), gpu.queue.get_timestamp_period());
            let (length, gpu_spans) = times.and_then(|it| it.read(ticks, period, &mut self.last_tick, start)).unzip();
            drop(bytes);
            readback.unmap();
            self.spare.push(readback);

            stats.triangles += u64::from(counters.triangles_high) << 32 | u64::from(counters.triangles_low);
            stats.objects_visible += u64::from(counters.objects);
            stats.objects_hidden += u64::from(counters.hidden);
            stats.objects_too_small += u64::from(counters.too_small);
            stats.chunks_visible += u64::from(counters.chunks);
            stats.scattered_visible += u64::from(counters.scattered);
            stats.particles += u64::from(counters.particles);
            stats.gpu_ms = length.map(|length| length.as_secs_f64() * 1e3);
            self.gpu_free = start + length.unwrap_or_default();
            self.profile = FrameProfile { cpu: cpu_spans, gpu: gpu_spans.unwrap_or_default() };
            self.finished = stats;
        }
    }
}
