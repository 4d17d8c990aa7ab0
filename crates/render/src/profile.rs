//! Where a frame's time went, on the CPU and on the GPU.

use std::time::{Duration, Instant};

use orogen_core::profile::Span;
use wgpu::BufferUsages as Usage;

use crate::gpu::Gpu;

/// The parts of one frame. It is empty unless [`RenderSettings::profile`](crate::RenderSettings::profile) is on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameProfile {
    /// The [spans](orogen_core::profile) of the game's thread since the frame before.
    pub cpu: Vec<Span>,
    /// The first 255 passes, where the GPU can tell. Its clock is its own, so they are placed as if
    /// it had started as soon as it could.
    pub gpu: Vec<Span>,
}

impl FrameProfile {
    /// The milliseconds under each name among `spans`, in the order of first appearance.
    pub fn totals<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Vec<(&'static str, f64)> {
        let mut totals: Vec<(&str, f64)> = Vec::new();
        for span in spans {
            let milliseconds = span.duration.as_secs_f64() * 1e3;
            match totals.iter_mut().find(|(name, _)| *name == span.name) {
                Some((_, total)) => *total += milliseconds,
                None => totals.push((span.name, milliseconds)),
            }
        }
        totals
    }
}

/// Timestamps in pairs: the frame's, and then each pass's.
pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// The passes of the frame being recorded, if they are timed.
    pub passes: Option<Vec<&'static str>>,
}

impl Timer {
    const PAIRS: u32 = 256;
    const PAIR_BYTES: u64 = 16;
    pub const MOST_BYTES: u64 = Self::PAIRS as u64 * Self::PAIR_BYTES;

    pub fn new(gpu: &Gpu) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some("times"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * Self::PAIRS,
            };
            let resolved = gpu.buffer("times", Self::MOST_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
            Self { queries: gpu.device.create_query_set(&descriptor), resolved, passes: None }
        })
    }

    /// Notes the frame's start (0) or end (1).
    pub fn stamp(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
    }

    /// Where a pass is to write its start, and in the next query its end.
    pub fn for_pass(&mut self, name: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let passes = self.passes.as_mut().filter(|passes| passes.len() + 1 < Self::PAIRS as usize)?;
        passes.push(name);
        Some((self.queries.clone(), 2 * passes.len() as u32))
    }

    /// Copies the frame's timestamps into a buffer, and returns the names of the passes.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder, into: &wgpu::Buffer, at: u64) -> Vec<&'static str> {
        self.stamp(encoder, 1);
        let passes = self.passes.take().unwrap_or_default();
        let pairs = passes.len() as u32 + 1;
        encoder.resolve_query_set(&self.queries, 0..2 * pairs, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, into, at, u64::from(pairs) * Self::PAIR_BYTES);
        passes
    }

    /// The length of the frame and its passes, from what [`finish`](Self::finish) copied.
    pub fn read(gpu: &Gpu, ticks: &[[u64; 2]], passes: &[&'static str], start: Instant) -> (Duration, Vec<Span>) {
        let period = f64::from(gpu.queue.get_timestamp_period());
        let between = |from: u64, to: u64| Duration::from_nanos((to.saturating_sub(from) as f64 * period) as u64);
        let [first, last] = ticks[0];
        let span = |(&name, &[from, to]): (&&'static str, &[u64; 2])| Span {
            name,
            start: start + between(first, from),
            duration: between(from, to),
        };
        (between(first, last), passes.iter().zip(&ticks[1..]).map(span).collect())
    }
}
