//! The GPU cache of one scatter kind's plots. It holds the plots that are in view, or were recently.
//!
//! On paged terrain, live frames place plots in the background, and prefetch them all around the camera.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use orogen_terrain::{Instance, Placer, Plot, Sources};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wgpu::BufferUsages;

use crate::gpu::{Gpu, Recorder};
use crate::scene::SlotCache;
use crate::scene::jobs::Jobs;

gpu_struct! {
    "Instance" in crate::cull::CULL_SCATTER.parts.concat();
    struct InstanceRow {
        position: Vec3,
        scale: f32,
        up: [i16; 2],
        yaw_rank_and_layer: [u16; 2],
    }
}

const PLOT_BYTES: u64 = Plot::CAPACITY as u64 * size_of::<InstanceRow>() as u64;
const MOST_PLOTS: u32 = (Gpu::MAX_BINDING / PLOT_BYTES) as u32;
/// The most plots of a kind that are being placed at once.
const MOST_JOBS: usize = 16;

fn rows_of(placer: &Placer, plot: Plot) -> Vec<InstanceRow> {
    let row = |Instance { position, scale, up, yaw, rank, layer }| InstanceRow {
        position,
        scale,
        up: (up.xz() * 32767.0).round().to_array().map(|part| part as i16),
        yaw_rank_and_layer: [(yaw * 65536.0) as u16, u16::from_le_bytes([rank as u8, layer])],
    };
    placer.instances(plot).into_iter().map(row).collect()
}

pub(crate) struct Pool {
    pub instances: wgpu::Buffer,
    residents: SlotCache<Plot>,
    /// The number of instances in each slot.
    counts: Vec<u32>,
    sources: Sources,
    /// Plots that an edit invalidated. A frame waits for these, as they would otherwise flicker.
    edited: FxHashSet<Plot>,
    /// Plots that a view needed before they were ready.
    missed: FxHashSet<Plot>,
    /// Plots that no view needs yet, the most urgent last.
    ahead: Vec<Plot>,
    jobs: Jobs<Plot, Vec<InstanceRow>>,
    /// The first frame since all plots were last dropped. That frame waits for every plot that it needs.
    pub first_frame: u64,
}

impl Pool {
    pub fn new(gpu: &Gpu, placer: &Placer) -> Self {
        let (edited, missed, ahead, jobs) = Default::default();
        let (instances, residents) = (Self::allocate(gpu, 1), SlotCache::new(1));
        Self {
            instances,
            residents,
            counts: vec![0],
            sources: placer.sources(),
            edited,
            missed,
            ahead,
            jobs,
            first_frame: 1,
        }
    }

    fn allocate(gpu: &Gpu, plots: u32) -> wgpu::Buffer {
        gpu.buffer("scatter", u64::from(plots) * PLOT_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    /// Drops the plots that changes to the ground or the rules affect. Returns whether anything changed.
    pub fn follow(&mut self, placer: &Placer, frame: u64) -> bool {
        let before = std::mem::replace(&mut self.sources, placer.sources());
        if before != self.sources {
            self.jobs = Jobs::default();
            match placer.changed_since(&before) {
                Some(all) => self
                    .edited
                    .extend(self.residents.forget(|plot| all.iter().any(|&part| placer.depends_on(plot, part)))),
                None => {
                    (self.residents, self.edited, self.first_frame) =
                        (SlotCache::new(self.residents.capacity), FxHashSet::default(), frame)
                }
            }
        }
        before != self.sources
    }

    /// Uploads the plots that were placed in the background. Returns the plots among them that a view has already
    /// missed.
    pub fn receive(&mut self, recorder: &mut Recorder, frame: u64) -> Vec<Plot> {
        let mut done = self.jobs.take_done();
        done.retain(|(plot, _)| self.residents.place_of(*plot).is_none());
        let missed = done
            .iter()
            .filter(|(plot, rows)| self.missed.remove(plot) && !rows.is_empty())
            .map(|(plot, _)| *plot)
            .collect();
        self.upload(recorder, done, frame.saturating_sub(Self::PREFETCH_FRAMES).max(1), frame);
        missed
    }

    /// Uploads plots. The pool grows, if it can, to keep the plots that were needed in frame `kept_since` or later.
    fn upload(&mut self, recorder: &mut Recorder, plots: Vec<(Plot, Vec<InstanceRow>)>, kept_since: u64, frame: u64) {
        if plots.is_empty() {
            return;
        }
        if self.residents.idle(kept_since) < plots.len() as u32 && self.residents.capacity < MOST_PLOTS {
            // Earlier passes keep the old buffer.
            let room = ((self.residents.capacity + plots.len() as u32) * 3 / 2).min(MOST_PLOTS);
            let old = std::mem::replace(&mut self.instances, Self::allocate(&recorder.gpu, room));
            recorder.gpu.submit_now(|encoder| encoder.copy_buffer_to_buffer(&old, 0, &self.instances, 0, old.size()));
            self.residents.grow(room);
            self.counts.resize(room as usize, 0);
        }
        let places = self.residents.admit(&Vec::from_iter(plots.iter().map(|(plot, _)| *plot)), frame);
        for ((plot, place), (_, rows)) in places.into_iter().zip(plots) {
            self.counts[place as usize] = rows.len() as u32;
            recorder.write(&self.instances, (place * Plot::CAPACITY) as usize, &rows);
            self.edited.remove(&plot);
        }
    }

    /// Finds a fallback for a plot: a cached plot with the same sites, placed on a nearby LOD of the ground.
    fn stand_in(&self, plot: Plot) -> Option<Plot> {
        let levels = [2, -2, 4, -4].into_iter().filter_map(|steps| plot.ground_level.checked_add_signed(steps));
        levels.map(|ground_level| Plot { ground_level, ..plot }).find(|other| self.residents.place_of(*other).is_some())
    }

    /// Whether the plot's parent or first child is cached. If so, its instances were in view a moment ago.
    fn has_relative(&self, plot: Plot) -> bool {
        let parent = Plot { level: plot.level + 1, at: plot.at.map(|at| at / 2), ..plot };
        let child = plot.level.checked_sub(1).map(|level| Plot { level, at: plot.at.map(|at| at * 2), ..plot });
        child
            .into_iter()
            .chain([parent])
            .any(|other| self.residents.place_of(other).or(self.stand_in(other).map(|_| 0)).is_some())
    }

    /// Returns each plot's first instance and instance count, or `None` if the pool is full. With `streams`, a plot
    /// that is still being placed may be empty. `plots` must be sorted nearest first.
    pub fn require(
        &mut self,
        recorder: &mut Recorder,
        placer: &Arc<Placer>,
        plots: &[Plot],
        frame: u64,
        streams: bool,
    ) -> Vec<Option<(u32, u32)>> {
        let mut missing = self.residents.missing(plots.iter().copied(), frame);
        let is_awaited = |plot: &mut Plot| {
            !streams || self.edited.contains(plot) || (self.stand_in(*plot).is_none() && self.has_relative(*plot))
        };
        let awaited: Vec<_> = missing.extract_if(.., is_awaited).collect();
        let stand_ins: Vec<_> = missing.iter().filter_map(|plot| self.stand_in(*plot)).collect();
        self.residents.missing(stand_ins.into_iter(), frame);
        self.upload(recorder, awaited.par_iter().map(|&plot| (plot, rows_of(placer, plot))).collect(), frame, frame);

        let missed: Vec<_> = missing.iter().copied().filter(|plot| self.stand_in(*plot).is_none()).collect();
        self.missed.extend(&missed);
        self.start(placer, missed.into_iter().chain(missing), MOST_JOBS);
        let found = |plot: &Plot| {
            let place = self
                .residents
                .place_of(*plot)
                .or_else(|| self.residents.place_of(self.stand_in(*plot).filter(|_| streams)?));
            place.map(|place| (place * Plot::CAPACITY, self.counts[place as usize])).or(streams.then_some((0, 0)))
        };
        plots.iter().map(found).collect()
    }

    fn start(&mut self, placer: &Arc<Placer>, plots: impl IntoIterator<Item = Plot>, most: usize) {
        let placer = placer.clone();
        self.jobs.start(plots, most, move |plot| rows_of(&placer, plot));
    }

    /// The frames between updates of the list of plots to prefetch.
    pub const PREFETCH_FRAMES: u64 = 24;

    /// Places plots around the camera while no view is waiting for any. `around` replaces the list of those plots,
    /// nearest first.
    pub fn prefetch(&mut self, placer: &Arc<Placer>, around: Option<Vec<Plot>>, frame: u64) {
        if let Some(plots) = around {
            self.ahead = self.residents.missing(plots.into_iter().take(MOST_PLOTS as usize / 2), frame);
            self.ahead.reverse();
        }
        if self.jobs.is_idle() {
            self.missed.clear();
            let next: Vec<_> = self.ahead.drain(self.ahead.len().saturating_sub(MOST_JOBS / 2)..).collect();
            let missing = self.residents.missing(next.into_iter().rev(), frame);
            self.start(placer, missing, MOST_JOBS / 2);
        }
    }
}
