//! From the G-buffer to light, in compute.
//!
//! The picture's tiles are first sorted into lists by what they hold. Terrain then gets its layers, and each surface
//! its light, once for each pixel however many triangles were drawn there. The background fills the rest.

mod cards;

use glam::UVec2;

pub(crate) use cards::CARDS;
#[cfg(test)]
pub(crate) use cards::MERGE_CARDS;

use crate::environment::{BACKGROUND_AT, EnvironmentMaps};
use crate::gpu::{Gpu, Kernel, Recorder, Resource, Wgsl, bits};
use crate::lighting::CameraLighting;
use crate::scene::{GpuScene, LayeredTerrain};
use crate::settings::FrameInfo;
use crate::surface::{GBUFFER, GROUND, LAMP, LAYERS, SHADING, SURROUNDINGS, TEXTURES, TYPES};
use crate::targets::{Depth, GBuffer};
use crate::view::{VIEW, View};

const TILES: &str = include_str!("tiles.wgsl");
const LISTED: &str = include_str!("listed.wgsl");
pub(crate) static CLASSIFY: Wgsl =
    Wgsl { name: "classify tiles", parts: &[VIEW, TYPES, GBUFFER, TILES, include_str!("classify.wgsl")] };
pub(crate) static TERRAIN: Wgsl = Wgsl {
    name: "terrain layers",
    parts: &[VIEW, TYPES, GBUFFER, TILES, LISTED, GROUND, TEXTURES, LAYERS, include_str!("terrain.wgsl")],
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

/// What the opaque geometry of one view has left.
pub(crate) struct DeferredInputs<'a> {
    pub view: &'a View,
    pub gbuffer: &'a GBuffer,
    pub depth: &'a Depth,
    pub terrains: Vec<&'a LayeredTerrain>,
    pub lighting: &'a CameraLighting,
    /// `None` to leave the empty pixels as they are.
    pub background: Option<&'a EnvironmentMaps>,
}

pub(crate) struct Deferred {
    /// Views take turns with these.
    tiles: wgpu::Buffer,
    card_depths: wgpu::Buffer,
}

impl Deferred {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            card_depths: gpu.buffer("card depths", 256, wgpu::BufferUsages::STORAGE),
            tiles: gpu.buffer("tile lists", 256, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT),
        }
    }

    pub fn light(
        &mut self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        scene: &GpuScene,
        inputs: &DeferredInputs,
        output: &wgpu::TextureView,
    ) {
        let DeferredInputs { view, gbuffer, depth, terrains, lighting, background } = inputs;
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
        recorder.compute(&CLASSIFY, "classify_tiles", bindings, tiles.map(|side| side.div_ceil(8)).extend(1));

        if !terrains.is_empty() {
            let pass = &mut recorder.compute_pass("terrain layers");
            for terrain in terrains {
                let groups = [&bindings[..], &terrain.ground, &terrain.layers];
                recorder.set_kernel_with(pass, Kernel::new(&TERRAIN, "blend_pixels"), &groups);
                self.dispatch(pass, FIRST_TERRAIN_LIST + terrain.number % TERRAIN_LISTS);
            }
        }

        let summary = scene.resources.summary;
        // `FEATURE_PHONG` and those after it.
        let contents = (bits([summary.has_phong, summary.has_emissive, !terrains.is_empty()]) << 9) as u16;
        let kernel = lighting.kernel(recorder, frame, &LIGHT, "light_surfaces", contents);
        let pass = &mut recorder.compute_pass("lighting");
        recorder.set_kernel_with(pass, kernel, &[bindings, &lighting.bindings]);
        self.dispatch(pass, SURFACE_LIST);
        if let Some(background) = background {
            let (entry, own) = background.entry(recorder, view);
            let all: Vec<(u32, Resource)> = bindings[1..].iter().cloned().chain(own).collect();
            let kernel = lighting.kernel(recorder, frame, &BACKGROUND, entry, 0);
            recorder.set_kernel_with(pass, kernel, &[&all, &lighting.bindings]);
            self.dispatch(pass, BACKGROUND_LIST);
        }
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass, list: u32) {
        pass.dispatch_workgroups_indirect(&self.tiles, u64::from(list) * HEADER_BYTES);
    }
}
