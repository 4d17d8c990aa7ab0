//! The GPU's buffers for the cache of terrain's blended layers. `terrain_cache.wgsl` explains how it works.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureView};

use crate::gpu::{Gpu, Recorder, Resource};

/// As in `terrain_cache.wgsl`.
const PAGE_SIDE: u32 = 32;
const WAYS: u32 = 4;
const SET_BYTES: u64 = 3 * 4 * WAYS as u64;
const REQUEST_BYTES: u64 = 32;

/// Screen pixels per cache page. A pixel of ground needs several texels, as it is seen at a slant and pages have
/// borders.
const PIXELS_PER_PAGE: u32 = 256;
const PAGES: [u32; 2] = [256, 16384];
/// A frame fills at most one page in this many, so a camera cut costs no more than about twice the usual work.
const FILL_SHARE: u32 = 16;

gpu_struct! {
    "PageJob" in super::TERRAIN.parts.concat();
    struct PageJob {
        version: u32,
        frame: u32,
        most_requests: u32,
        stamp: u32,
    }
}

pub(super) struct TerrainCache {
    pages: u32,
    atlases: [TextureView; 2],
    sampler: wgpu::Sampler,
    sets: wgpu::Buffer,
    /// The requested pages, after the indirect dispatch that fills them.
    pub requests: wgpu::Buffer,
    missed_in: wgpu::Buffer,
    /// Lists of the tiles that have to be blended directly, as in `tiles.wgsl`.
    pub missed: wgpu::Buffer,
    stamp: u32,
}

impl TerrainCache {
    /// Returns `old` if it is large enough for a view of this size, and otherwise a larger cache.
    pub fn for_picture(gpu: &Gpu, old: Option<Self>, size: UVec2) -> Self {
        let pages = (size.element_product() / PIXELS_PER_PAGE).next_power_of_two().clamp(PAGES[0], PAGES[1]);
        old.filter(|old| old.pages >= pages).unwrap_or_else(|| {
            let across = 1 << pages.ilog2().div_ceil(2);
            let size = (UVec2::new(across, pages / across) * PAGE_SIDE).extend(1);
            let atlas = |format| {
                gpu.texture(&Gpu::describe("terrain pages", size, format, wgpu::TextureUsages::STORAGE_BINDING))
            };
            let buffer = |size, usage| gpu.buffer("terrain pages", size, usage | BufferUsages::STORAGE);
            Self {
                pages,
                atlases: [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8Snorm].map(atlas),
                sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                    mag_filter: wgpu::FilterMode::Linear,
                    min_filter: wgpu::FilterMode::Linear,
                    mipmap_filter: wgpu::MipmapFilterMode::Linear,
                    anisotropy_clamp: if gpu.is_software() { 1 } else { 4 },
                    ..Default::default()
                }),
                sets: buffer(u64::from(pages / WAYS) * SET_BYTES, BufferUsages::empty()),
                requests: buffer(u64::from(1 + pages / FILL_SHARE) * REQUEST_BYTES, BufferUsages::INDIRECT),
                missed_in: buffer(256, BufferUsages::empty()),
                missed: buffer(256, BufferUsages::INDIRECT),
                stamp: 0,
            }
        })
    }

    /// Clears the lists for a view of this many tiles. The lists take `list_bytes`, of which the first `header_bytes`
    /// are headers.
    pub fn begin_view(&mut self, recorder: &mut Recorder, tiles: u32, [header_bytes, list_bytes]: [u64; 2]) {
        recorder.gpu.reserve("terrain pages", &mut self.missed_in, 4 * u64::from(tiles));
        recorder.gpu.reserve("terrain pages", &mut self.missed, list_bytes);
        recorder.encoder().clear_buffer(&self.missed, 0, Some(header_bytes));
        recorder.encoder().clear_buffer(&self.requests, 0, Some(REQUEST_BYTES));
    }

    /// Group 3 of `terrain_cache.wgsl`, for one terrain.
    pub fn bindings(&mut self, recorder: &mut Recorder, version: u32, frame: u32) -> Vec<(u32, Resource)> {
        self.stamp = self.stamp.wrapping_add(1);
        let job = recorder.push(PageJob { version, frame, most_requests: self.pages / FILL_SHARE, stamp: self.stamp });
        let [colors, tilts] = &self.atlases;
        let bindings = bindings![
            0 => job, 1 => self.sets, 2 => self.requests, 3 => self.requests, 4 => self.missed_in,
            5 => colors, 6 => tilts, 7 => self.sampler, 8 => colors, 9 => tilts,
        ];
        bindings.to_vec()
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.pages * PAGE_SIDE * PAGE_SIDE) * 8
    }
}
