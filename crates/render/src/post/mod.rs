//! Post-processing: temporal antialiasing, auto exposure, lens blurs, users' effects, bloom, tone mapping and the HUD.
//!
//! A camera runs [`taa`] and [`exposure`], and then [`output::Destination::finish`] runs the other effects in order.
//! The HUD is drawn last, over the output of all cameras.

pub(crate) mod bloom;
pub(crate) mod capture;
pub(crate) mod effects;
pub(crate) mod exposure;
pub(crate) mod hud;
pub(crate) mod lens;
pub(crate) mod output;
pub(crate) mod taa;

use glam::UVec2;
use wgpu::TextureView;

use crate::gpu::{Bindings, HDR, Recorder, Wgsl};

const IMAGE: &str = include_str!("image.wgsl");

/// Runs a kernel of a module that includes `image.wgsl`, and returns its output. `entry` also names the output texture.
fn filter(
    recorder: &mut Recorder,
    (wgsl, entry): (&'static Wgsl, &'static str),
    source: &TextureView,
    more: &Bindings,
    size: UVec2,
) -> TextureView {
    let output = recorder.target(entry, size, HDR, 1);
    let bindings = [more, bindings![8 => source, 9 => recorder.linear, 10 => output]].concat();
    recorder.compute_texels(wgsl, entry, &bindings, &output);
    output
}
