//! The glow around what is brighter than white.

use glam::UVec2;
use wgpu::TextureView;

use crate::gpu::{FULLSCREEN, HDR, Recorder, SimplePipeline, Wgsl, color_attachment};

pub(crate) static BLOOM: Wgsl = Wgsl { name: "bloom", parts: &[FULLSCREEN, include_str!("bloom.wgsl")] };

/// The chain ends at about this many rows, so the glow covers the same share of any picture.
const SMALLEST: u32 = 8;

/// Returns the glow, at half size.
pub(crate) fn draw(recorder: &mut Recorder, light: &TextureView, size: UVec2) -> TextureView {
    let halved = |size: UVec2| size.map(|side| side.div_ceil(2));
    let sizes = std::iter::successors(Some(halved(size)), |&size| (size.y >= 2 * SMALLEST).then(|| halved(size)));
    let levels: Vec<_> = sizes.map(|size| recorder.target("bloom", size, HDR, 1)).collect();
    let linear = recorder.linear.clone();

    recorder.filter(&BLOOM, "extract", bindings![0 => light, 1 => linear], &levels[0]);
    for pair in levels.windows(2) {
        recorder.filter(&BLOOM, "shrink", bindings![0 => pair[0], 1 => linear], &pair[1]);
    }
    let spread = SimplePipeline {
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        ..SimplePipeline::fullscreen(&BLOOM, "spread", HDR)
    };
    for pair in levels.windows(2).rev() {
        let pass = &mut recorder.render_pass("bloom", Some(color_attachment(&pair[0], wgpu::LoadOp::Load)), None);
        recorder.draw_simple(pass, spread, bindings![0 => pair[1], 1 => linear], 3);
    }
    levels[0].clone()
}
