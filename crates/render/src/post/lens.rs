//! The blurs of a real camera: depth of field and motion blur.

use orogen_scene::Camera;
use wgpu::TextureView;

use super::{IMAGE, filter};
use crate::gpu::{Recorder, Wgsl, size_of_texture};
use crate::view::{VIEW, View};

pub(crate) static LENS: Wgsl = Wgsl { name: "lens", parts: &[VIEW, IMAGE, include_str!("lens.wgsl")] };

/// `metres` is the depth. `motion` is `None` in a frame that has no motion vectors.
pub(super) fn blur(
    recorder: &mut Recorder,
    (camera, view): (&Camera, &View),
    mut light: TextureView,
    (metres, motion): (&TextureView, Option<&TextureView>),
) -> TextureView {
    let (focus, size) = (camera.depth_of_field.unwrap_or_default(), size_of_texture(&light));
    let settings = recorder.push([focus.distance, focus.blur, camera.motion_blur, 0.0]);
    let bindings = bindings![0 => recorder.push(*view), 1 => settings, 2 => metres, 3 => motion.unwrap_or(metres)];
    if camera.depth_of_field.is_some() {
        light = filter(recorder, (&LENS, "defocus"), &light, bindings, size);
    }
    if camera.motion_blur > 0.0 && motion.is_some() {
        light = filter(recorder, (&LENS, "smear"), &light, bindings, size);
    }
    light
}
