//! Auto exposure (eye adaptation). Its state stays on the GPU, so it needs no readback.

use glam::UVec3;
use wgpu::TextureView;

use super::{IMAGE, filter};
use crate::gpu::{Gpu, Recorder, Wgsl, size_of_texture};
use crate::settings::FrameInfo;

pub(crate) static EXPOSURE: Wgsl = Wgsl { name: "auto exposure", parts: &[IMAGE, include_str!("exposure.wgsl")] };

/// The default sun's intensity in lux. A sun above `PHYSICAL_SUN` is assumed to be in physical units.
const USUAL_SUN: f32 = 5.0;
const PHYSICAL_SUN: f32 = 100.0;
/// As in `exposure.wgsl`.
const TILES: u32 = 16;
const LEVELS: u32 = 32;

gpu_struct! {
    "Metering" in EXPOSURE.parts.concat();
    struct MeteringUniform {
        unit: f32,
        seconds: f32,
        bias: f32,
    }
}

/// `Adaptation` in `exposure.wgsl`.
#[derive(Clone)]
pub(crate) struct Adaptation {
    state: wgpu::Buffer,
    /// The world's count of camera cuts in the previous frame, if that frame was live.
    cuts: Option<u64>,
}

/// For a sun in physical units, returns its ratio to the default sun. Otherwise returns 1.
fn excess_of(sun: f32) -> f32 {
    if sun > PHYSICAL_SUN { sun / USUAL_SUN } else { 1.0 }
}

/// Returns the `exposure` to draw with, for a camera with auto exposure. Under a sun in physical units it is capped, so
/// that the light fits half floats. An `exposure` over 1 multiplies the cap.
pub(crate) fn exposure_in_range(exposure: f32, sun: f32) -> f32 {
    exposure.min(exposure.max(1.0) / excess_of(sun))
}

/// Returns the pixel value that metering treats as 1. Metering ignores a camera's `exposure`, so that setting still
/// brightens or darkens the result.
pub(crate) fn unit_of_light(exposure: f32, sun: f32) -> f32 {
    exposure * excess_of(sun)
}

impl Adaptation {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            state: gpu.buffer("adaptation", 16 + 4 * u64::from(TILES * TILES * LEVELS), wgpu::BufferUsages::STORAGE),
            cuts: None,
        }
    }

    /// Meters `light`, and moves the exposure towards the result. A still picture or a camera cut adapts at once.
    /// `bias` is in stops.
    pub fn follow(
        &mut self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        cuts: u64,
        light: &TextureView,
        [unit, bias]: [f32; 2],
    ) {
        let now = frame.is_live.then_some(cuts);
        let continues = std::mem::replace(&mut self.cuts, now) == now && frame.is_live;
        // While time stands still, as in the editor, only a few frames follow a change, and it must arrive within them.
        let step = if frame.delta_time > 0.0 { frame.delta_time } else { 0.25 };
        let seconds = if continues { step } else { 1e3 };
        let bindings = bindings![0 => recorder.push(MeteringUniform { unit, seconds, bias }), 1 => self.state, 8 => light, 9 => recorder.linear];
        recorder.compute(&EXPOSURE, "meter", bindings, UVec3::ONE);
        recorder.compute(&EXPOSURE, "fill_grid", bindings, UVec3::new(TILES, TILES, 1));
    }

    pub fn apply(&self, recorder: &mut Recorder, light: &TextureView, unit: f32) -> TextureView {
        let bindings =
            bindings![0 => recorder.push(MeteringUniform { unit, seconds: 0.0, bias: 0.0 }), 1 => self.state];
        filter(recorder, (&EXPOSURE, "adapt"), light, bindings, size_of_texture(light))
    }
}
