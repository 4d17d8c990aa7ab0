//! The plots of one kind of scatter that are on the GPU: those in view, and those that lately were.

use glam::{Vec3, Vec3Swizzles};
use orogen_terrain::{Instance, Placer, Plot, Sources};
use rayon::prelude::*;

use crate::gpu::{Gpu, Recorder};
use crate::scene::Residents;

gpu_struct! {
    "Instance" in crate::cull::CULL_SCATTER.parts.concat();
    struct InstanceRow {
        position: Vec3,
        scale: f32,
        up: [i16; 2],
        yaw_and_rank: [u16; 2],
    }
}

const PLOT_BYTES: u64 = Plot::CAPACITY as u64 * size_of::<InstanceRow>() as u64;
const MOST_PLOTS: u32 = (Gpu::MAX_BINDING / PLOT_BYTES) as u32;

pub(crate) struct Pool {
    pub instances: wgpu::Buffer,
    residents: Residents<Plot>,
    /// How many instances each place holds.
    counts: Vec<u32>,
    sources: Sources,
}

impl Pool {
    pub fn new(gpu: &Gpu, placer: &Placer) -> Self {
        Self::with_room(gpu, placer, 1)
    }

    fn with_room(gpu: &Gpu, placer: &Placer, plots: u32) -> Self {
        let instances = gpu.buffer("scatter", u64::from(plots) * PLOT_BYTES, wgpu::BufferUsages::STORAGE);
        Self { instances, residents: Residents::new(plots), counts: vec![0; plots as usize], sources: placer.sources() }
    }

    /// Drops the plots that changes to the ground or the rules have touched, and says whether there were changes.
    pub fn follow(&mut self, placer: &Placer) -> bool {
        let before = std::mem::replace(&mut self.sources, placer.sources());
        if before != self.sources {
            let changed = placer.changed_since(&before);
            self.residents.forget(|plot| {
                changed.as_ref().is_none_or(|all| all.iter().any(|&part| placer.depends_on(plot, part)))
            });
        }
        before != self.sources
    }

    /// A resident plot's first instance, and how many it has.
    pub fn find(&self, plot: Plot) -> Option<(u32, u32)> {
        self.residents.place_of(plot).map(|place| (place * Plot::CAPACITY, self.counts[place as usize]))
    }

    /// Brings in the plots that are missing. If the frame needs more than fit, this becomes a larger
    /// pool; earlier passes keep the old buffer.
    pub fn require(&mut self, recorder: &mut Recorder, placer: &Placer, plots: &[Plot], frame: u64) {
        let missing = self.residents.missing(plots.iter().copied(), frame);
        if missing.is_empty() {
            return;
        }
        let admitted = self.residents.admit(&missing, frame);
        if admitted.len() < missing.len() && self.residents.capacity < MOST_PLOTS {
            let room = ((self.residents.capacity + missing.len() as u32) * 2).min(MOST_PLOTS);
            *self = Self::with_room(&recorder.gpu, placer, room);
            return self.require(recorder, placer, plots, frame);
        }
        let row = |Instance { position, scale, up, yaw, rank }| InstanceRow {
            position,
            scale,
            up: (up.xz() * 32767.0).round().to_array().map(|part| part as i16),
            yaw_and_rank: [(yaw * 65536.0) as u16, rank as u16],
        };
        let rows_of =
            |&(plot, place): &(Plot, u32)| (place, placer.instances(plot).into_iter().map(row).collect::<Vec<_>>());
        for (place, rows) in admitted.par_iter().map(rows_of).collect::<Vec<_>>() {
            self.counts[place as usize] = rows.len() as u32;
            recorder.write(&self.instances, (place * Plot::CAPACITY) as usize, &rows);
        }
    }
}
