//! Bloom: the glow around light that is brighter than white.

use glam::UVec2;
use wgpu::TextureView;

use super::IMAGE;
use crate::gpu::{HDR, Recorder, Wgsl, size_of_texture};

pub(crate) static BLOOM: Wgsl = Wgsl { name: "bloom", parts: &[IMAGE, include_str!("bloom.wgsl")] };

/// The chain ends at about this many rows, so the glow covers the same fraction of the screen at any resolution.
const SMALLEST: u32 = 8;

/// Returns the glow, at half size.
pub(super) fn compute(recorder: &mut Recorder, light: &TextureView) -> TextureView {
    let halved = |size: UVec2| size.map(|side| side.div_ceil(2));
    let first = halved(size_of_texture(light));
    let sizes = std::iter::successors(Some(first), |&size| (size.y >= 2 * SMALLEST).then(|| halved(size)));
    let mut pass = recorder.compute_pass("bloom");
    let mut run = |entry, source: &TextureView, sharper: &TextureView, size: UVec2| {
        let output = recorder.target(entry, size, HDR, 1);
        let bindings = bindings![0 => sharper, 8 => source, 9 => recorder.linear, 10 => output];
        recorder.set_kernel(&mut pass, &BLOOM, entry, bindings);
        pass.dispatch_workgroups(size.x.div_ceil(8), size.y.div_ceil(8), 1);
        output
    };

    let mut levels: Vec<TextureView> = Vec::new();
    for size in sizes {
        let (entry, source) = levels.last().map_or(("extract_bloom", light), |last| ("shrink_bloom", last));
        levels.push(run(entry, source, source, size));
    }
    let spread = |blurred, sharper| run("spread_bloom", &blurred, &sharper, size_of_texture(&sharper));
    levels.into_iter().rev().reduce(spread).unwrap_or_else(|| light.clone())
}
