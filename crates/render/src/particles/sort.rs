//! Culls and sorts a system's particles for one camera. The number of dispatches does not depend on the particle count.

use wgpu::BufferUsages as Usage;

use super::{ActiveSystem, PARTICLE};
use crate::gpu::{Bindings, Gpu, Recorder, Slice, Wgsl};
use crate::view::VIEW;

pub(super) const RADIX: &str = include_str!("sort.wgsl");
pub(crate) static SORT: Wgsl =
    Wgsl { name: "particle sort", parts: &[VIEW, PARTICLE, RADIX, include_str!("depth_key.wgsl")] };

/// As in `sort.wgsl`. It is the radix, the workgroup size, and the maximum number of workgroups.
const LANES: u32 = 256;
/// The part of `Order` in `particle.wgsl` that comes before its entries.
const HEADER_BYTES: u64 = 28;

/// The buffers of one system's sort. All cameras reuse them in turn.
#[derive(Clone)]
pub(super) struct Order {
    /// The sorted list, after the indirect command that draws it.
    pub list: wgpu::Buffer,
    halfway: wgpu::Buffer,
    tallies: wgpu::Buffer,
}

fn tiles(particles: u32) -> u32 {
    particles.div_ceil(4 * LANES).min(LANES)
}

impl Order {
    /// Returns `old` if it has this capacity, and otherwise allocates buffers.
    pub fn reuse(gpu: &Gpu, old: Option<Self>, capacity: u32) -> Self {
        let bytes = 4 * u64::from(capacity);
        old.filter(|old| old.halfway.size() == bytes).unwrap_or_else(|| Self {
            list: gpu.buffer("particle order", HEADER_BYTES + bytes, Usage::STORAGE | Usage::INDIRECT),
            halfway: gpu.buffer("particle sort", bytes, Usage::STORAGE),
            tallies: gpu.buffer("particle tallies", (4 * LANES * tiles(capacity)).into(), Usage::STORAGE),
        })
    }

    /// Sorts `count` entries with a module that includes [`RADIX`]. `keys` are the bindings that the module's key
    /// functions need.
    pub fn fill(
        &self,
        recorder: &mut Recorder,
        pass: &mut wgpu::ComputePass,
        wgsl: &'static Wgsl,
        keys: &Bindings,
        count: u32,
    ) {
        let bindings = [keys, bindings![10 => self.list, 11 => self.halfway, 12 => self.tallies]].concat();
        for entry in ["tally_low", "place_low", "tally_high", "place_high"] {
            recorder.set_kernel(pass, wgsl, entry, &bindings);
            pass.dispatch_workgroups(tiles(count), 1, 1);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.list.size() + self.halfway.size() + self.tallies.size()
    }
}

/// Fills the order of each system that has one.
pub(super) fn sort(recorder: &mut Recorder, systems: &[&ActiveSystem], view: &Slice) {
    let mut pass = None;
    for ActiveSystem { count, row, particles, order, .. } in systems {
        let Some(order) = order else { continue };
        let pass = pass.get_or_insert_with(|| recorder.compute_pass("particle sort"));
        order.fill(recorder, pass, &SORT, bindings![0 => view, 1 => row, 2 => particles], *count);
    }
}
