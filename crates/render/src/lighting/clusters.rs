//! Clustered light culling with Z-binning: finds the lamps that can reach each pixel.
//!
//! The visible lamps are sorted by depth. Each depth slice stores only the first and last lamp that touch it, and each
//! screen tile stores one bit for each lamp. A pixel's cluster is the intersection of the two (Drobot, "Improved
//! Culling for Tiled and Clustered Rendering", 2017). Unlike a list for each cluster, this cannot overflow, so no light
//! is ever dropped.

use glam::UVec2;

use crate::gpu::{Gpu, Recorder, Slice, Wgsl};
use crate::scene::Lights;
use crate::surface::LAMP;
use crate::view::{VIEW, View};

pub(crate) static CLUSTERS: Wgsl = Wgsl { name: "clusters", parts: &[VIEW, LAMP, include_str!("clusters.wgsl")] };

const DEPTH_SLICES: usize = 256;
const SMALLEST_TILE: u32 = 16;
/// Tiles grow until the masks fit in this many bytes, which also bounds the time to fill them.
const MASK_BYTES: u64 = 8 << 20;

gpu_struct! {
    "ClusterGrid" in crate::surface::whole_source();
    #[derive(Default)]
    pub(super) struct Grid {
        nearest: f32,
        slice_scale: f32,
        tile_shift: u32,
        tiles_across: u32,
        words: u32,
    }
}

pub(super) struct Clusters {
    pub masks: wgpu::Buffer,
    /// A sort key for each visible lamp: its depth in the high 32 bits, and its row in the low 32.
    visible: Vec<u64>,
    order: Vec<u32>,
    zeros: wgpu::Buffer,
}

impl Clusters {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            masks: gpu.buffer("lamp masks", 256, wgpu::BufferUsages::STORAGE),
            visible: Vec::new(),
            order: Vec::new(),
            zeros: gpu.buffer("no lamps", 16 * DEPTH_SLICES as u64, wgpu::BufferUsages::STORAGE),
        }
    }

    /// What [`build`](Self::build) gives for no lamps.
    pub fn none(&self) -> (Grid, Slice) {
        (Grid::default(), Slice::whole(&self.zeros))
    }

    /// Returns the grid, and `EngineLampOrder` of `lamp.wgsl`. Unless `enabled`, every pixel
    /// gets every lamp.
    pub fn build(&mut self, recorder: &mut Recorder, lights: &Lights, view: &View, enabled: bool) -> (Grid, Slice) {
        self.visible.clear();
        let (mut nearest, mut farthest) = (f32::MAX, f32::MIN);
        for (row, lamp) in (0..).zip(lights.lamps.iter()).filter(|(_, lamp)| lamp.range > 0.0) {
            let (center, radius) = lamp.reach();
            if !enabled || view.sees_sphere(center, radius) {
                let depth = view.depth_of(center);
                (nearest, farthest) = (nearest.min(depth - radius), farthest.max(depth + radius));
                let key = if depth.is_sign_negative() { !depth.to_bits() } else { depth.to_bits() | 1 << 31 };
                self.visible.push(u64::from(key) << 32 | row);
            }
        }
        let count = self.visible.len() as u32;
        recorder.stats.lights_visible += u64::from(count);
        if count == 0 {
            return self.none();
        }
        self.visible.sort_unstable();

        // Slices are spaced by the square root of depth, so they are thin near the eye, where lamps cover many pixels.
        let slice_scale = if enabled { (DEPTH_SLICES - 2) as f32 / (farthest - nearest).sqrt().max(1e-6) } else { 0.0 };
        let slice =
            |depth: f32, slack: f32| (((depth - nearest).sqrt() * slice_scale + slack) as usize).min(DEPTH_SLICES - 1);
        self.order.clear();
        self.order.extend([[u32::MAX, 0]; DEPTH_SLICES].as_flattened());
        for (index, row) in (0..).zip(self.visible.iter().map(|&key| key as u32)) {
            let lamp = &lights.lamps[row as usize];
            let (center, radius) = lamp.reach();
            let [near, far] = [-radius, radius].map(|by| view.depth_of(center) + by);
            self.order.extend(lamp.seen_from(view.eye, row));
            for [first, end] in &mut self.order.as_chunks_mut().0[slice(near, -0.01)..=slice(far, 0.01)] {
                (*first, *end) = (index.min(*first), index + 1);
            }
        }
        let order = recorder.push_all(&self.order);

        let (size, words) = (view.size.as_uvec2(), count.div_ceil(32));
        let tiles_of = |tile_size: u32| size.map(|side| side.div_ceil(tile_size));
        let bytes_of = |tiles: UVec2| u64::from(tiles.element_product()) * u64::from(words) * 4;
        let mut tile_sizes = (0..10).map(|doublings| SMALLEST_TILE << doublings).filter(|_| enabled);
        let tile_size =
            tile_sizes.find(|&tile_size| bytes_of(tiles_of(tile_size)) <= MASK_BYTES).unwrap_or(Gpu::MAX_TEXTURE_SIDE);
        let tiles = tiles_of(tile_size);
        recorder.gpu.reserve("lamp masks", &mut self.masks, bytes_of(tiles));
        if enabled {
            let (uniform, grid) = (recorder.push(*view), recorder.push([tiles.x, tiles.y, tile_size, count]));
            let bindings = bindings![0 => uniform, 1 => grid, 2 => lights.lamps, 3 => order, 4 => self.masks];
            recorder.compute(&CLUSTERS, "mark_tiles", bindings, tiles.map(|side| side.div_ceil(8)).extend(words));
        } else {
            recorder.write(&self.masks, 0, &vec![u32::MAX; words as usize]);
        }
        (Grid { nearest, slice_scale, tile_shift: tile_size.ilog2(), tiles_across: tiles.x, words }, order)
    }
}
