//! Frame profiles, and the timestamp queries that measure GPU passes.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use orogen_core::profile::Span;
use wgpu::BufferUsages as Usage;

use super::{FRAMES_IN_FLIGHT, Gpu};

/// The timed spans of one frame. It is empty unless [`RenderSettings::profile`](crate::RenderSettings::profile) is on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameProfile {
    /// The [spans](orogen_core::profile) of the game's thread since the frame before.
    pub cpu: Vec<Span>,
    /// The first 255 passes, if the GPU supports timestamps. The GPU has a separate clock, so the spans are placed as
    /// if it had started the frame as early as possible.
    pub gpu: Vec<Span>,
}

impl FrameProfile {
    /// Sums the milliseconds of `spans` by name, in order of first appearance.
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

/// Measures frames with timestamp queries. The first pair of queries times the frame, and each further pair a pass.
///
/// Metal differs in two ways. It writes no timestamp for an empty pass, such as the passes that mark a frame's start
/// and end, so on Metal every pass is always timed. It also resolves queries to zero while their command buffer is
/// running, so on Metal a later frame resolves them.
pub(crate) struct Timer {
    is_metal: bool,
    /// A query set with the names of its timed passes, for each frame that is not resolved yet. The frame being
    /// recorded is last.
    frames: VecDeque<(wgpu::QuerySet, Vec<&'static str>)>,
    resolved: wgpu::Buffer,
    is_profiling: bool,
}

impl Timer {
    const PAIRS: u32 = 256;
    const PAIR_BYTES: u64 = 16;
    pub const MOST_BYTES: u64 = Self::PAIRS as u64 * Self::PAIR_BYTES;

    pub fn new(gpu: &Gpu) -> Option<Self> {
        Self::for_backend(gpu, gpu.adapter.get_info().backend)
    }

    fn for_backend(gpu: &Gpu, backend: wgpu::Backend) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some("times"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * Self::PAIRS,
            };
            let is_metal = backend == wgpu::Backend::Metal;
            let delay = if is_metal { FRAMES_IN_FLIGHT } else { 0 };
            Self {
                is_metal,
                frames: (0..=delay).map(|_| (gpu.device.create_query_set(&descriptor), Vec::new())).collect(),
                resolved: gpu.buffer("times", Self::MOST_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
                is_profiling: false,
            }
        })
    }

    /// Starts a frame, which reuses the query set that was resolved last.
    pub fn begin(&mut self, encoder: &mut wgpu::CommandEncoder, is_profiling: bool) {
        self.is_profiling = is_profiling;
        self.frames.rotate_left(1);
        self.stamp(encoder, 0);
    }

    /// Writes the timestamp of the frame's start (0) or end (1).
    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let timestamp_writes = self.frames.back().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }

    /// Returns the query for a pass's start, if the pass is timed. The next query is for its end.
    pub fn for_pass(&mut self, name: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let (queries, passes) = self.frames.back_mut()?;
        ((self.is_profiling || self.is_metal) && passes.len() + 1 < Self::PAIRS as usize).then(|| {
            passes.push(name);
            (queries.clone(), 2 * passes.len() as u32)
        })
    }

    /// Ends the frame, and copies the timestamps of the oldest unresolved frame into a buffer.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder, into: &wgpu::Buffer, at: u64) -> Option<Resolved> {
        self.stamp(encoder, 1);
        let (queries, passes) = self.frames.front_mut()?;
        // In the first frames, Metal's oldest query set has not been written yet.
        if self.is_metal && passes.is_empty() {
            return None;
        }
        let pairs = passes.len() as u32 + 1;
        encoder.resolve_query_set(queries, 0..2 * pairs, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, into, at, u64::from(pairs) * Self::PAIR_BYTES);
        Some(Resolved { passes: std::mem::take(passes), wants_spans: self.is_profiling })
    }
}

/// Describes the timestamps that [`Timer::finish`] copied.
pub(crate) struct Resolved {
    passes: Vec<&'static str>,
    wants_spans: bool,
}

impl Resolved {
    /// Returns the length of the frame and its passes' spans, or `None` if the GPU wrote no timestamps.
    ///
    /// `period` is in nanoseconds per tick. `previous` is the first tick of the previous frame, and is set to this
    /// frame's. A query that the GPU skipped holds 0, all ones, or a tick no later than `previous`.
    pub fn read(
        &self,
        ticks: &[[u64; 2]],
        period: f32,
        previous: &mut u64,
        start: Instant,
    ) -> Option<(Duration, Vec<Span>)> {
        let earliest = std::mem::take(previous);
        let is_written = |&[from, to]: &[u64; 2]| earliest < from && from <= to && to != u64::MAX;
        let written = ticks.iter().take(self.passes.len() + 1).copied().filter(is_written);
        let [first, last] = written.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])?;
        *previous = first;
        let between = |from: u64, to: u64| Duration::from_nanos(((to - from) as f64 * f64::from(period)) as u64);
        let passes = self.passes.iter().zip(&ticks[1..]).filter(|(_, pair)| self.wants_spans && is_written(pair));
        let spans = passes.map(|(&name, &[from, to])| Span {
            name,
            start: start + between(first, from),
            duration: between(from, to),
        });
        Some((between(first, last), spans.collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_measured_by_its_passes_where_the_gpu_skips_queries() {
        let resolved = Resolved { passes: vec!["cull", "empty", "stale", "failed", "camera"], wants_spans: true };
        let ticks = [[0, 0], [1000, 1200], [0, 0], [40, 60], [1300, u64::MAX], [1400, 2000]];
        let (mut previous, start) = (500, Instant::now());
        let (length, spans) = resolved.read(&ticks, 2.0, &mut previous, start).unwrap();
        assert_eq!((length.as_nanos(), previous), (2000, 1000));
        let spans: Vec<_> =
            spans.iter().map(|it| (it.name, (it.start - start).as_nanos(), it.duration.as_nanos())).collect();
        assert_eq!(spans, [("cull", 0, 400), ("camera", 800, 1200)]);

        assert!(resolved.read(&[[0, 0]; 6], 2.0, &mut previous, start).is_none());
        assert!(resolved.read(&[[7, 9]; 6], 2.0, &mut previous, start).is_some(), "the clock may wrap around");
    }

    #[test]
    fn on_metal_a_frames_queries_are_resolved_once_it_is_no_longer_in_flight() {
        let gpu = Gpu::new().unwrap();
        let into = gpu.buffer("test", Timer::MOST_BYTES, Usage::MAP_READ);
        let resolved_on = |backend, is_profiling| {
            let mut timer = Timer::for_backend(&gpu, backend)?;
            Some(["a", "b", "c", "d", "e"].map(|name| {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                timer.begin(&mut encoder, is_profiling);
                timer.for_pass(name);
                timer.finish(&mut encoder, &into, 0).map_or("none".into(), |it| it.passes.concat())
            }))
        };
        let Some(on_metal) = resolved_on(wgpu::Backend::Metal, false) else { return };
        assert_eq!(on_metal, ["none", "none", "a", "b", "c"]);
        assert_eq!(resolved_on(wgpu::Backend::Vulkan, true).unwrap(), ["a", "b", "c", "d", "e"]);
        assert_eq!(resolved_on(wgpu::Backend::Vulkan, false).unwrap(), [""; 5]);
    }
}
