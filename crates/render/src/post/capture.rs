//! Copies of what a camera has drawn, for users' shaders.

use wgpu::TextureView;

use super::taa::History;
use super::{IMAGE, filter};
use crate::gpu::{Recorder, Wgsl, size_of_texture};
use crate::targets::{Depth, OpaqueCopy, SceneTargets};
use crate::view::{VIEW, View};

pub(crate) static CAPTURE: Wgsl = Wgsl { name: "capture", parts: &[VIEW, IMAGE, include_str!("capture.wgsl")] };

/// Returns the depth buffer as metres along the camera's forward axis.
pub(crate) fn linear_depth(recorder: &mut Recorder, view: &View, depth: &Depth) -> TextureView {
    let metres = recorder.target("linear depth", view.size.as_uvec2(), wgpu::TextureFormat::R32Float, 1);
    let (entry, slot) = if depth.has_samples() { ("linearize_depth_samples", 3) } else { ("linearize_depth", 2) };
    let bindings = bindings![0 => recorder.push(*view), slot => depth.texture, 4 => metres];
    recorder.compute_texels(&CAPTURE, entry, bindings, &metres);
    metres
}

/// Like `linear_depth`, but without jitter if the camera has a TAA history.
pub(crate) fn steady_depth(recorder: &mut Recorder, view: &View, depth: &Depth, history: &History) -> TextureView {
    let Some(surface) = history.surface() else { return linear_depth(recorder, view, depth) };
    let metres = recorder.target("linear depth", size_of_texture(surface), wgpu::TextureFormat::R32Float, 1);
    recorder.compute_texels(&CAPTURE, "copy_steady_depth", bindings![4 => metres, 6 => surface], &metres);
    metres
}

pub(crate) fn picture_behind(recorder: &mut Recorder, view: &View, targets: &mut SceneTargets) -> OpaqueCopy {
    let (color, metres) = (targets.color.resolved(recorder), linear_depth(recorder, view, &targets.depth));
    OpaqueCopy(filter(recorder, (&CAPTURE, "copy_behind"), &color, bindings![5 => metres], view.size.as_uvec2()))
}
