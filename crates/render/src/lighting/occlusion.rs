//! Ambient occlusion, at half size, from the camera's own depth. It comes before the lighting and dims only ambient light.

use orogen_scene::Camera;

use crate::gpu::{HDR, Recorder, Wgsl};
use crate::targets::{AmbientOcclusion, Depth};
use crate::view::{VIEW, View};

pub(crate) static OCCLUSION: Wgsl = Wgsl { name: "occlusion", parts: &[VIEW, include_str!("occlusion.wgsl")] };

pub(crate) fn compute(recorder: &mut Recorder, view: &View, camera: &Camera, depth: &Depth) -> AmbientOcclusion {
    let size = view.size.as_uvec2().map(|side| side.div_ceil(2));
    let halved = recorder.target("half depth", size, wgpu::TextureFormat::R32Float, 1);
    let [noisy, smooth] = ["noisy occlusion", "occlusion"].map(|label| recorder.target(label, size, HDR, 1));
    let (view, settings) =
        (recorder.push(*view), recorder.push([camera.ambient_occlusion_radius, camera.ambient_occlusion]));
    let (halve, slot) = if depth.has_samples() { ("halve_depth_samples", 6) } else { ("halve_depth", 5) };
    let pass = &mut recorder.compute_pass("ambient occlusion");
    for (entry, bindings) in [
        (halve, &bindings![slot => depth.texture, 7 => halved][..]),
        ("occlude", bindings![0 => view, 1 => settings, 2 => halved, 4 => noisy]),
        ("blur_occlusion", bindings![1 => settings, 3 => noisy, 4 => smooth]),
    ] {
        recorder.set_kernel(pass, &OCCLUSION, entry, bindings);
        pass.dispatch_workgroups(size.x.div_ceil(8), size.y.div_ceil(8), 1);
    }
    AmbientOcclusion(smooth)
}
