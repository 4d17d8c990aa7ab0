//! Tiled deferred shading, in compute.
//!
//! [`Deferred::light`] first sorts the screen's tiles into lists by what they hold (tile classification). It then
//! blends terrain layers and lights each pixel once, however many triangles were drawn there. The background fills the
//! remaining pixels.

mod cards;
mod decals;
mod terrain_cache;

use glam::UVec2;

pub(crate) use cards::CARDS;
#[cfg(test)]
pub(crate) use cards::MERGE_CARDS;
#[cfg(test)]
pub(crate) use decals::DECALS;
pub(crate) use decals::draw_decals;
use terrain_cache::TerrainCache;

use crate::environment::{BACKGROUND_AT, EnvironmentMaps};
use crate::gpu::{Bindable, Bindings, Gpu, Kernel, Recorder, Resource, Wgsl, bits};
use crate::lighting::CameraLighting;
use crate::scene::{GpuScene, LayeredTerrain};
use crate::settings::FrameInfo;
use crate::surface::{GBUFFER, GROUND, LAMP, LAYERS, SHADING, SURROUNDINGS, TEXTURES, TYPES};
use crate::targets::{Depth, GBuffer};
use crate::view::{VIEW, View};

const TILES: &str = include_str!("tiles.wgsl");
const APPEND: &str = include_str!("append.wgsl");
const CONTACT_SHADOW: &str = include_str!("contact_shadow.wgsl");
const LISTED: &str = include_str!("listed.wgsl");
pub(crate) static CLASSIFY: Wgsl =
    Wgsl { name: "classify tiles", parts: &[VIEW, TYPES, GBUFFER, TILES, APPEND, include_str!("classify.wgsl")] };
pub(crate) static TERRAIN: Wgsl = Wgsl {
    name: "terrain layers",
    parts: &[
        VIEW,
        TYPES,
        GBUFFER,
        TILES,
        LISTED,
        APPEND,
        GROUND,
        TEXTURES,
        LAYERS,
        include_str!("terrain.wgsl"),
        include_str!("terrain_cache.wgsl"),
    ],
};
pub(crate) static LIGHT: Wgsl = Wgsl {
    name: "deferred lighting",
    parts: &[
        "const LIGHTING_GROUP = 1;\n",
        VIEW,
        TYPES,
        GBUFFER,
        TILES,
        LISTED,
        SURROUNDINGS,
        LAMP,
        SHADING,
        CONTACT_SHADOW,
        include_str!("light.wgsl"),
    ],
};
pub(crate) static BACKGROUND: Wgsl = Wgsl {
    name: "deferred background",
    parts: &[VIEW, TYPES, GBUFFER, TILES, LISTED, SURROUNDINGS, BACKGROUND_AT, include_str!("background.wgsl")],
};

/// As in `tiles.wgsl`.
const TILE_SIDE: u32 = 8;
const BACKGROUND_LIST: u32 = 0;
const SURFACE_LIST: u32 = 1;
const FIRST_TERRAIN_LIST: u32 = 2;
const TERRAIN_LISTS: u32 = 8;
const LISTS: u32 = FIRST_TERRAIN_LIST + TERRAIN_LISTS;
const HEADER_BYTES: u64 = 16;
/// `tiles` in `listed.wgsl`.
const TILES_BINDING: usize = 4;

/// The results of one view's opaque geometry passes.
pub(crate) struct DeferredInputs<'a> {
    pub view: &'a View,
    pub gbuffer: &'a GBuffer,
    pub depth: &'a Depth,
    pub terrains: Vec<&'a LayeredTerrain>,
    /// Whether terrain layers use the terrain cache.
    pub caches_terrain: bool,
    pub lighting: &'a CameraLighting,
    /// `None` to leave the empty pixels as they are.
    pub background: Option<&'a EnvironmentMaps>,
}

pub(crate) struct Deferred {
    /// All views reuse these two buffers in turn.
    tiles: wgpu::Buffer,
    card_depths: wgpu::Buffer,
    /// All cameras share it. It is dropped after some frames without use.
    terrain_cache: Option<TerrainCache>,
    frame: u32,
    cache_used_in: u32,
}

impl Deferred {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            terrain_cache: None,
            frame: 0,
            cache_used_in: 0,
            card_depths: gpu.buffer("card depths", 256, wgpu::BufferUsages::STORAGE),
            tiles: gpu.buffer("tile lists", 256, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT),
        }
    }

    /// Lights the G-buffer into `output`. Returns the texture of the terrain pixels' blended surfaces.
    pub fn light(
        &mut self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        scene: &GpuScene,
        inputs: &DeferredInputs,
        output: &wgpu::TextureView,
    ) -> wgpu::TextureView {
        let DeferredInputs { view, gbuffer, depth, terrains, lighting, background, .. } = inputs;
        let size = view.size.as_uvec2();
        let tiles = size.map(|side| side.div_ceil(TILE_SIDE));
        let bytes = u64::from(LISTS) * (HEADER_BYTES + 4 * u64::from(tiles.element_product()));
        recorder.gpu.reserve("tile lists", &mut self.tiles, bytes);
        recorder.encoder().clear_buffer(&self.tiles, 0, Some(u64::from(LISTS) * HEADER_BYTES));
        let ground_size = if terrains.is_empty() { UVec2::ONE } else { size };
        let ground = recorder.target("ground", ground_size, GBuffer::FORMATS[0], 1);
        let bindings = bindings![
            0 => recorder.push(**view), 1 => scene.resources.materials.rows, 2 => gbuffer.surfaces.view,
            3 => depth.texture, 4 => self.tiles, 5 => gbuffer.emissive, 6 => ground, 7 => output,
        ];
        let filling = [&bindings[..], bindings![12 => self.tiles]].concat();
        recorder.compute(&CLASSIFY, "classify_tiles", &filling, tiles.map(|side| side.div_ceil(8)).extend(1));

        self.blend_layers(recorder, inputs, bindings, [u64::from(LISTS) * HEADER_BYTES, bytes]);

        let summary = scene.resources.summary;
        // The bits `FEATURE_PHONG`, `FEATURE_EMISSIVE` and `FEATURE_TERRAIN`.
        let contents = bits([summary.has_phong, summary.has_emissive, !terrains.is_empty()]) << 9;
        let kernel = lighting.kernel(recorder, frame, &LIGHT, "light_surfaces", contents);
        let pass = &mut recorder.compute_pass("lighting");
        recorder.set_kernel_with(pass, kernel, &[bindings, &lighting.bindings]);
        dispatch(pass, &self.tiles, SURFACE_LIST);
        if let Some(background) = background {
            let (entry, own) = background.entry(recorder, view);
            let all: Vec<(u32, Resource)> = bindings[1..].iter().cloned().chain(own).collect();
            let kernel = lighting.kernel(recorder, frame, &BACKGROUND, entry, 0);
            recorder.set_kernel_with(pass, kernel, &[&all, &lighting.bindings]);
            dispatch(pass, &self.tiles, BACKGROUND_LIST);
        }
        ground
    }

    /// Blends the layers of the terrain pixels. `bytes` holds the size of the tile lists' headers, and their total
    /// size.
    fn blend_layers(&mut self, recorder: &mut Recorder, inputs: &DeferredInputs, shared: &Bindings, bytes: [u64; 2]) {
        let DeferredInputs { view, terrains, caches_terrain, .. } = inputs;
        if terrains.is_empty() {
            return;
        }
        let size = view.size.as_uvec2();
        let mut cache = caches_terrain.then(|| {
            let cache = TerrainCache::for_picture(&recorder.gpu, self.terrain_cache.take(), size);
            let cache = self.terrain_cache.insert(cache);
            cache.begin_view(recorder, size.map(|side| side.div_ceil(TILE_SIDE)).element_product(), bytes);
            self.cache_used_in = self.frame;
            cache
        });
        // Terrains that share a list of missed tiles could overflow it, so only one terrain on each list is cached.
        let mut lists_in_use = 0u32;
        let cached = |terrain: &&LayeredTerrain| {
            let list = 1 << (terrain.number % TERRAIN_LISTS);
            let version = terrain.version.filter(|_| lists_in_use & list == 0)?;
            lists_in_use |= list;
            Some(cache.as_mut()?.bindings(recorder, version, self.frame))
        };
        let jobs: Vec<_> = terrains.iter().map(cached).collect();

        let pass = &mut recorder.compute_pass("terrain layers");
        for (terrain, job) in terrains.iter().zip(&jobs) {
            let list = FIRST_TERRAIN_LIST + terrain.number % TERRAIN_LISTS;
            let (mut shared, mut tiles) = (shared.to_vec(), &self.tiles);
            if let Some((cache, job)) = cache.as_ref().zip(job.as_ref()) {
                shared.push((12, cache.missed.resource()));
                let groups = [&shared[..], &terrain.ground, &terrain.layers, job];
                recorder.set_kernel_with(pass, Kernel::new(&TERRAIN, "read_pages"), &groups);
                dispatch(pass, tiles, list);
                tiles = &cache.missed;
                shared[TILES_BINDING].1 = tiles.resource();
            }
            let groups = [&shared[..], &terrain.ground, &terrain.layers];
            recorder.set_kernel_with(pass, Kernel::new(&TERRAIN, "blend_pixels"), &groups);
            dispatch(pass, tiles, list);
        }
        for (terrain, job) in terrains.iter().zip(&jobs) {
            let Some((cache, job)) = cache.as_ref().zip(job.as_ref()) else { continue };
            let groups = [shared, &terrain.ground, &terrain.layers, job];
            recorder.set_kernel_with(pass, Kernel::new(&TERRAIN, "fill_pages"), &groups);
            pass.dispatch_workgroups_indirect(&cache.requests, 0);
        }
    }

    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        const KEPT_FRAMES: u32 = 600;

        self.frame = self.frame.wrapping_add(1);
        self.terrain_cache.take_if(|_| self.frame.wrapping_sub(self.cache_used_in) > KEPT_FRAMES);
        recorder.stats.asset_bytes += self.terrain_cache.as_ref().map_or(0, TerrainCache::bytes);
    }
}

fn dispatch(pass: &mut wgpu::ComputePass, tiles: &wgpu::Buffer, list: u32) {
    pass.dispatch_workgroups_indirect(tiles, u64::from(list) * HEADER_BYTES);
}
