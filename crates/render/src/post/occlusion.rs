//! Ambient occlusion, worked out at half size before the colour pass so that it dims only ambient light.

use orogen_scene::Camera;
use wgpu::TextureFormat::Rg16Float;

use crate::frame::Frame;
use crate::gpu::{FULLSCREEN, Wgsl, depth_attachment};
use crate::surface::{DrawList, Target};
use crate::view::{VIEW, View};

pub(crate) static OCCLUSION: Wgsl =
    Wgsl { name: "occlusion", parts: &[VIEW, FULLSCREEN, include_str!("occlusion.wgsl")] };

/// Returns a texture of the open share at each texel, and its depth.
pub(crate) fn draw(frame: &mut Frame, list: &DrawList, view: &View, camera: &Camera) -> wgpu::TextureView {
    let size = view.size.as_uvec2().map(|side| side.div_ceil(2));
    let depth = frame.recorder.target("occlusion depth", size, Target::DEPTH_FORMAT, 1);
    let mut pass = frame.recorder.render_pass("occlusion depth", None, Some(depth_attachment(&depth, true)));
    frame.draw(&mut pass, list, view, Target::Depth);
    drop(pass);

    let recorder = &mut *frame.recorder;
    let [noisy, smooth] = ["noisy occlusion", "occlusion"].map(|label| recorder.target(label, size, Rg16Float, 1));
    let (view, settings) =
        (recorder.push(*view), recorder.push([camera.ambient_occlusion_radius, camera.ambient_occlusion]));
    recorder.filter(&OCCLUSION, "occlude", bindings![0 => view, 1 => settings, 2 => depth], &noisy);
    recorder.filter(&OCCLUSION, "blur", bindings![1 => settings, 3 => noisy], &smooth);
    smooth
}
