//! Exposure that adapts to the picture, as an eye does. It stays on the GPU, so nothing waits for it.

use glam::UVec3;
use wgpu::TextureView;

use super::{IMAGE, filter};
use crate::gpu::{Gpu, Recorder, Wgsl, size_of_texture};
use crate::settings::FrameInfo;

pub(crate) static EXPOSURE: Wgsl = Wgsl { name: "auto exposure", parts: &[IMAGE, include_str!("exposure.wgsl")] };

/// The usual sun's lux. One of more than `PHYSICAL_SUN` is taken to be in real units.
const USUAL_SUN: f32 = 5.0;
const PHYSICAL_SUN: f32 = 100.0;

gpu_struct! {
    "Metering" in EXPOSURE.parts.concat();
    struct MeteringUniform {
        unit: f32,
        seconds: f32,
    }
}

/// The stops by which a camera has adapted.
#[derive(Clone)]
pub(crate) struct Adaptation {
    stops: wgpu::Buffer,
    /// The world's count of cuts in the previous frame, if that was live.
    cuts: Option<u64>,
}

/// The light that counts as 1 in a picture that has `exposure` applied.
///
/// Metering leaves a camera's `exposure` out, so that it brightens or darkens the result. But under a sun in real units,
/// a tiny `exposure` is what brings the light into range, and adapting as well would leave the picture black.
pub(crate) fn unit_of_light(exposure: f32, sun: f32) -> f32 {
    exposure * if sun > PHYSICAL_SUN { (sun / USUAL_SUN).min(exposure.recip()).max(1.0) } else { 1.0 }
}

impl Adaptation {
    pub fn new(gpu: &Gpu) -> Self {
        Self { stops: gpu.buffer("adaptation", 16, wgpu::BufferUsages::STORAGE), cuts: None }
    }

    /// Moves towards the exposure that suits a picture. A still picture, or a cut, goes all the way.
    pub fn follow(&mut self, recorder: &mut Recorder, frame: &FrameInfo, cuts: u64, light: &TextureView, unit: f32) {
        let now = frame.is_live.then_some(cuts);
        let continues = std::mem::replace(&mut self.cuts, now) == now && frame.is_live;
        let seconds = if continues { frame.seconds() } else { 1e3 };
        let bindings = bindings![0 => recorder.push(MeteringUniform { unit, seconds }), 1 => self.stops, 8 => light, 9 => recorder.linear];
        recorder.compute(&EXPOSURE, "meter", bindings, UVec3::ONE);
    }

    pub fn apply(&self, recorder: &mut Recorder, light: &TextureView, unit: f32) -> TextureView {
        let bindings = bindings![0 => recorder.push(MeteringUniform { unit, seconds: 0.0 }), 1 => self.stops];
        filter(recorder, (&EXPOSURE, "adapt"), light, bindings, size_of_texture(light))
    }
}
