//! The atlas of small tables that the lighting reads. `weather.wgsl` has its layout.

use glam::{UVec2, UVec3};
use wgpu::{TextureUsages, TextureView};

use super::lobe;
use crate::environment::{CLOUD_MAP_SIDE, SHELTER_SIDE, cloud_map};
use crate::gpu::{Gpu, HDR, Recorder};

pub(super) fn new(recorder: &mut Recorder, has_weather: bool) -> TextureView {
    let size =
        if has_weather { UVec2::new(SHELTER_SIDE, CLOUD_MAP_SIDE + SHELTER_SIDE) } else { UVec2::splat(lobe::SIDE) };
    let usage = TextureUsages::COPY_DST | TextureUsages::STORAGE_BINDING;
    let atlas = recorder.gpu.texture(&Gpu::describe("lighting tables", size.extend(1), HDR, usage));
    recorder.write_texels(&atlas, UVec3::ZERO, UVec2::splat(lobe::SIDE), lobe::albedo_table());
    if has_weather {
        recorder.write_texels(&atlas, UVec3::X * CLOUD_MAP_SIDE, UVec2::splat(CLOUD_MAP_SIDE), &cloud_map());
    }
    atlas
}
