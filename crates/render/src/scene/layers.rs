//! Terrain layers on the GPU: their textures as two arrays, their painted maps as a third, and their rules.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{UVec2, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_core::{AssetId, Handle, Result};
use orogen_scene::{Address, Image, NormalGreen, Texture};
use orogen_terrain::{LayerScales, Mask, Region, Revision, Rule, Terrain, TerrainLayer, TerrainSurface};
use rayon::prelude::*;
use wgpu::{TextureFormat, TextureView};

use super::Resources;
use super::textures::{Role, upload};
use crate::gpu::{FULLSCREEN, Gpu, Recent, Recorder, Resource, Wgsl, bits};

pub(crate) static PACK: Wgsl = Wgsl { name: "pack layer", parts: &[FULLSCREEN, include_str!("layers.wgsl")] };

/// All layer textures are resized to match the largest, up to this size.
const LARGEST_SIDE: u32 = 2048;

gpu_struct! {
    "EngineLayer" in crate::surface::terrain_source();
    struct LayerRow {
        limits: Vec4,
        noise: Vec4,
        fade: Vec2,
        threshold: f32,
        map: u32,
        color: Vec3,
        roughness: f32,
        repeats: Vec2,
        height_blend: f32,
        variation: f32,
        slice: u32,
        hides_tiling: u32,
        far_share: f32,
        paint: u32,
        preferences: Vec4,
        far_tint: Vec4,
    }
}

gpu_struct! {
    "EngineLayers" in crate::surface::terrain_source();
    struct LayersUniform {
        unread: [u32; 4],
        count: u32,
        map_slices: u32,
        has_drape: u32,
        padding: u32,
        map_offset: Vec4,
        rows: [LayerRow; TerrainLayer::MAX],
    }
}

/// What one slice of the texture arrays is made from.
#[derive(Clone, PartialEq)]
struct Slice {
    maps: [Option<Handle<Image>>; 4],
    is_green_down: bool,
}

/// A snapshot of a terrain's layers, to detect changes between frames.
#[derive(PartialEq)]
pub(super) struct LayerInputs {
    rules: Vec<u8>,
    textures: Vec<TextureView>,
    painted: Vec<Revision>,
}

type SliceKey = ([Option<AssetId>; 4], bool);

/// Caches of layer textures and painted maps. Terrains with the same inputs share an entry.
#[derive(Default)]
pub(super) struct Layers {
    textures: Recent<Vec<SliceKey>, [TextureView; 2]>,
    painted: Recent<(Vec<AssetId>, UVec2), MaskArray>,
}

impl Layers {
    /// Drops the textures whose images were edited.
    pub fn forget(&mut self, edited: &BTreeSet<AssetId>) {
        self.textures.retain(|slices| !slices.iter().flat_map(|(ids, _)| ids).flatten().any(|id| edited.contains(id)));
    }

    /// Returns the bytes in use.
    pub fn end_frame(&mut self) -> u64 {
        self.textures.end_frame();
        self.painted.end_frame();
        let textures = self.textures.values().flat_map(|arrays| &*arrays);
        textures.chain(self.painted.values().map(|painted| &painted.view)).map(Gpu::bytes_of).sum()
    }

    /// The bindings of `surface/layers.wgsl` for a terrain in this frame.
    pub fn bindings(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        terrain: &Terrain,
        surface: &TerrainSurface,
    ) -> (Vec<(u32, Resource)>, LayerInputs) {
        let (mut uniform, mut slices, mut masks) = (LayersUniform::zeroed(), Vec::new(), Vec::new());
        uniform.map_offset = Vec4::new(terrain.map_offset.x, 0.0, terrain.map_offset.y, 0.0);
        let cell = (surface.step.xz().as_vec2() / surface.pattern().scale).max_element();
        for (index, layer) in terrain.layers_in_use().iter().enumerate() {
            let is_green_down = layer.normal_map.is_some() && layer.normal_map_green == NormalGreen::Down;
            let slice = Slice { maps: layer.maps(), is_green_down };
            let known = slices.iter().position(|known| *known == slice);
            let slice = known.unwrap_or_else(|| {
                slices.push(slice);
                slices.len() - 1
            });
            masks.extend(layer.map.clone());
            let Rule { limits, fade, threshold, noise, preferences } = Rule::of_layer(layer, index);
            let LayerScales { tile_size, far_tile_size, far_share, far_tint, variation } = layer.scales(cell);
            uniform.count += 1;
            uniform.rows[index] = LayerRow {
                limits,
                noise,
                fade,
                threshold,
                map: if layer.map.is_some() { masks.len() as u32 - 1 } else { u32::MAX },
                color: layer.color.to_vec3(),
                roughness: layer.roughness,
                repeats: Vec2::new(tile_size.recip(), far_tile_size.map_or(0.0, f32::recip)),
                height_blend: layer.height_blend,
                variation,
                slice: slice as u32,
                hides_tiling: layer.hide_tiling.into(),
                far_share,
                paint: surface
                    .palette()
                    .iter()
                    .position(|name| *name == layer.name)
                    .map_or(u32::MAX, |place| place as u32),
                preferences,
                far_tint: far_tint.extend(1.0),
            };
        }

        let key =
            slices.iter().map(|slice| (slice.maps.each_ref().map(|map| Some(map.as_ref()?.id())), slice.is_green_down));
        let [colors, normals] = self.textures.get(key.collect(), || pack(recorder, resources, &slices)).clone();
        let tiling = resources.sampler(&recorder.gpu, Address::Repeat, 4);
        let mut textures =
            vec![(1, resources.grain(recorder), tiling.clone()), (5, colors, tiling.clone()), (6, normals, tiling)];
        if !masks.is_empty() {
            let now: Vec<_> = masks.iter().map(Handle::get).collect();
            let size = now
                .iter()
                .map(|mask| mask.size())
                .fold(UVec2::ONE, UVec2::max)
                .min(UVec2::splat(Gpu::MAX_TEXTURE_SIDE));
            let key = (masks.iter().map(Handle::id).collect(), size);
            let painted = self.painted.get(key, || MaskArray::new(&recorder.gpu, size, masks.len()));
            painted.follow(recorder, &now);
            uniform.map_slices = masks.len().div_ceil(4) as u32;
            textures.push((7, painted.view.clone(), recorder.linear.clone()));
        }
        match terrain.drape.as_ref().map(|image| resources.image(recorder, image, Role::Color)) {
            Some(Ok((drape, _))) => {
                uniform.has_drape = 1;
                textures.push((0, drape, resources.sampler(&recorder.gpu, Address::Clamp, 8)));
            }
            Some(Err(error)) => recorder.report(&error),
            None => {}
        }
        let slice = recorder.push(uniform);
        let bindings = resources.built_in_bindings(recorder, &textures, &slice);
        let (rules, painted) =
            (bytemuck::bytes_of(&uniform).to_vec(), masks.iter().map(|it| it.get().revision()).collect());
        (bindings, LayerInputs { rules, textures: textures.into_iter().map(|(_, view, _)| view).collect(), painted })
    }
}

/// Packs the layers into two texture arrays: colour with height, and normal with roughness. An invalid image is
/// reported and left out.
fn pack(recorder: &mut Recorder, resources: &mut Resources, slices: &[Slice]) -> [TextureView; 2] {
    let images = || slices.iter().flat_map(|slice| slice.maps.iter().flatten());
    images().for_each(|image| resources.watcher.watch(image));
    let longest = images().map(Handle::get).map(|image| image.width.max(image.height)).fold(1, u32::max);
    let size = UVec2::splat(longest.min(LARGEST_SIDE).next_power_of_two()).extend(slices.len() as u32);
    let arrays = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm]
        .map(|format| recorder.gpu.array("layers", size, format));
    let sampler = resources.textures.sampler(&recorder.gpu, &Texture { anisotropy: Some(1), ..Texture::default() });

    for (index, slice) in (0..).zip(slices) {
        let mut source = |map: usize| -> Result<_> {
            let role = if map == 0 { Role::Color } else { Role::Data };
            slice.maps[map].as_ref().map(|image| Ok(upload(recorder, image, role)?.0)).transpose()
        };
        let sources =
            [0, 1, 2, 3].map(&mut source).map(|view| view.inspect_err(|error| recorder.report(error)).ok().flatten());
        let [has_color, has_height, has_normal, _] = sources.each_ref().map(Option::is_some);
        let given = recorder.push(bits([has_color, has_height, has_normal, slice.is_green_down]));
        let [color, height, normal, roughness] = sources.map(|view| view.unwrap_or_else(|| resources.white(recorder)));
        for (array, entry, first, second) in
            [(&arrays[0], "colors", color, height), (&arrays[1], "normals", normal, roughness)]
        {
            let levels = Gpu::levels_of_layer(array.texture(), index);
            recorder.filter(&PACK, entry, bindings![0 => first, 1 => second, 2 => sampler, 3 => given], &levels[0]);
            recorder.make_mipmaps(&levels);
        }
    }
    arrays
}

/// A texture array of painted masks, four to a slice.
struct MaskArray {
    view: TextureView,
    revisions: Vec<Option<Revision>>,
}

impl MaskArray {
    fn new(gpu: &Gpu, size: UVec2, masks: usize) -> Self {
        let view = gpu.array("painted maps", size.extend(masks.div_ceil(4) as u32), TextureFormat::Rgba8Unorm);
        Self { view, revisions: vec![None; masks] }
    }

    /// Uploads what was painted since the last call.
    fn follow(&mut self, recorder: &mut Recorder, masks: &[Arc<Mask>]) {
        let size = UVec2::new(self.view.texture().width(), self.view.texture().height());
        for (slice, (masks, revisions)) in (0..).zip(masks.chunks(4).zip(self.revisions.chunks_mut(4))) {
            let mut changed = Vec::new();
            for (mask, revision) in masks.iter().zip(revisions) {
                let parts = revision.replace(mask.revision()).and_then(|before| mask.changed_since(before));
                for part in parts.unwrap_or_else(|| vec![Region::of_size(mask.size())]) {
                    changed.extend(Some(part.on_grid(mask.size(), size)).filter(|part| !changed.contains(part)));
                }
            }
            for part in &changed {
                let width = part.size().x;
                let texel = |index: u32| -> [u8; 4] {
                    let place = Mask::middle_of(part.first + UVec2::new(index % width, index / width), size);
                    std::array::from_fn(|channel| {
                        masks.get(channel).map_or(0, |mask| (mask.at(place) * 255.0 + 0.5) as u8)
                    })
                };
                let texels: Vec<_> =
                    (0..part.size().element_product()).into_par_iter().with_min_len(4096).map(texel).collect();
                recorder.write_texels(&self.view, UVec3::from((part.first, slice)), part.size(), &texels);
            }
            if !changed.is_empty() {
                recorder.make_mipmaps(&Gpu::levels_of_layer(self.view.texture(), slice));
            }
        }
    }
}
