//! Rasterizes *specks*, the tiny particles of a large system, in compute. `specks.wgsl` explains why.

use glam::Vec2;
use orogen_scene::particles::{ParticleBlend, ParticleSystem};

use super::draw::{DIAGNOSTICS, QUAD};
use super::sort::{Order, RADIX};
use super::{ActiveSystem, PARTICLE};
use crate::gpu::{Bindings, FULLSCREEN, Gpu, HDR, Recorder, Wgsl};
use crate::view::{EVERYWHERE, VIEW, View};

pub(crate) static SPECKS: Wgsl = Wgsl {
    name: "specks",
    parts: &[
        DIAGNOSTICS,
        VIEW,
        FULLSCREEN,
        PARTICLE,
        QUAD,
        RADIX,
        include_str!("draw.wgsl"),
        include_str!("specks.wgsl"),
    ],
};

/// With fewer particles, the hardware rasterizer is quicker than merging an extra render target.
const FEWEST: u32 = 100_000;
/// As in `specks.wgsl`.
const TILE_SIDE: u32 = 8;
const TILES_OF_SPECK: u32 = 4;
/// The sort has keys of 16 bits, and indices of 24.
const MOST_TILES: u32 = 1 << 16;
const MOST_ENTRIES: u32 = 1 << 24;
/// The byte offsets in `Order` of the command's instance count, and of `drawn`.
const DRAWN_OFFSETS: [u64; 2] = [4, 24];

/// The buffers for sorting a system's specks by tile, if it can gain from that.
pub(super) fn reuse_order(gpu: &Gpu, old: Option<Order>, system: &ParticleSystem, capacity: u32) -> Option<Order> {
    let is_suited = system.blend == ParticleBlend::Alpha && system.texture.is_none();
    let has_enough = (FEWEST..=MOST_ENTRIES / TILES_OF_SPECK).contains(&capacity);
    (is_suited && has_enough).then(|| Order::reuse(gpu, old, TILES_OF_SPECK * capacity))
}

/// Removes a system's farthest specks from its draw command, and returns a premultiplied texture of them. Returns
/// `None` if that would not pay off, or if the system is clipped by `depths` or by the view's heights.
pub(super) fn paint(
    recorder: &mut Recorder,
    (system, depths): (&ActiveSystem, Vec2),
    view: &View,
    bindings: &Bindings,
) -> Option<wgpu::TextureView> {
    let (by_depth, by_tile) = system.order.as_ref().zip(system.tile_order.as_ref())?;
    let tiles = view.size.as_uvec2().map(|side| side.div_ceil(TILE_SIDE));
    let is_whole = depths == EVERYWHERE && view.heights == EVERYWHERE;
    if !is_whole || system.count < FEWEST || tiles.element_product() > MOST_TILES {
        return None;
    }
    DRAWN_OFFSETS.iter().for_each(|&offset| recorder.encoder().clear_buffer(&by_depth.list, offset, Some(4)));
    let picture = recorder.target("specks", view.size.as_uvec2(), HDR, 1);
    let pass = &mut recorder.compute_pass("specks");
    recorder.set_kernel(pass, &SPECKS, "find_large", &[bindings, bindings![2 => by_depth.list]].concat());
    pass.dispatch_workgroups(system.count.div_ceil(64), 1, 1);
    by_tile.fill(recorder, pass, &SPECKS, bindings, TILES_OF_SPECK * system.count);
    recorder.set_kernel(
        pass,
        &SPECKS,
        "paint_specks",
        &[bindings, bindings![10 => by_tile.list, 13 => picture]].concat(),
    );
    pass.dispatch_workgroups(tiles.x, tiles.y, 1);
    Some(picture)
}
