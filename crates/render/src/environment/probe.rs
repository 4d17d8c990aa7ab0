//! Image-based lighting: turning a sky or a panorama into the light that it gives.

use glam::{UVec2, UVec3};
use wgpu::{TextureView, TextureViewDimension};

use super::PLACES;
use crate::gpu::{FULLSCREEN, Gpu, HDR, Recorder, Wgsl};
use crate::view::VIEW;

pub(crate) static PROBE: Wgsl = Wgsl { name: "probe", parts: &[VIEW, FULLSCREEN, PLACES, include_str!("probe.wgsl")] };

/// The side of the roughest reflections.
const SMALL_SIDE: u32 = 8;

struct Cube {
    whole: TextureView,
    levels: Vec<TextureView>,
}

impl Cube {
    fn new(gpu: &Gpu, label: &str, side: u32, smallest: u32) -> Self {
        let plain = Gpu::describe(label, UVec2::splat(side).extend(6), HDR, wgpu::TextureUsages::STORAGE_BINDING);
        let texture = gpu
            .device
            .create_texture(&wgpu::TextureDescriptor { mip_level_count: (side / smallest).ilog2() + 1, ..plain });
        let whole = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::Cube),
            ..Default::default()
        });
        Self { whole, levels: Gpu::levels(&texture) }
    }

    /// Call this between writing the cube and sampling it in a compute shader. SwiftShader, Chromium's software driver,
    /// prepares the texels for filtering across a cube's edges only when a draw call samples that cube.
    fn join_faces(&self, recorder: &mut Recorder) {
        if recorder.gpu.is_software() {
            let pixel = Gpu::describe("pixel", UVec3::ONE, HDR, wgpu::TextureUsages::RENDER_ATTACHMENT);
            let (pixel, linear) = (recorder.gpu.texture(&pixel), recorder.linear.clone());
            recorder.filter(&PROBE, "sample_cube", bindings![1 => linear, 3 => self.whole], &pixel);
        }
    }
}

pub(super) struct Probe {
    side: u32,
    radiance: Cube,
    reflections: Cube,
    irradiance: Cube,
}

impl Probe {
    /// Creates a probe, which is black until it is captured. `side` is the resolution of the sharpest reflections.
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        Self {
            side,
            radiance: Cube::new(gpu, "radiance", side, 1),
            reflections: Cube::new(gpu, "reflections", side, SMALL_SIDE),
            irradiance: Cube::new(gpu, "irradiance", side / 8, side / 8),
        }
    }

    pub fn irradiance(&self) -> TextureView {
        self.irradiance.whole.clone()
    }

    pub fn reflections(&self) -> TextureView {
        self.reflections.whole.clone()
    }

    /// Without indirect light, matte surfaces get more and greyer light than the sky has, or their shade would be a dark blue.
    pub fn capture_sky(&self, recorder: &mut Recorder, sky: &TextureView, has_indirect: bool) {
        let sampler = recorder.linear.clone();
        self.capture(recorder, "from_sky", sky, &sampler, if has_indirect { [0.0; 2] } else { [0.3, 0.55] });
    }

    pub fn capture_panorama(&self, recorder: &mut Recorder, image: &TextureView, sampler: &wgpu::Sampler) {
        self.capture(recorder, "from_panorama", image, sampler, [0.0; 2]);
    }

    fn capture(
        &self,
        recorder: &mut Recorder,
        entry: &'static str,
        source: &TextureView,
        sampler: &wgpu::Sampler,
        fill: [f32; 2],
    ) {
        let fill = recorder.push(fill);
        let groups = |level: usize| UVec2::splat((self.side >> level).div_ceil(8)).extend(6);
        let (linear, radiance) = (recorder.linear.clone(), &self.radiance.levels);
        recorder.compute(&PROBE, entry, bindings![1 => sampler, 2 => source, 4 => radiance[0]], groups(0));
        for level in 1..radiance.len() {
            recorder.compute(
                &PROBE,
                "halve",
                bindings![1 => linear, 7 => radiance[level - 1], 4 => radiance[level]],
                groups(level),
            );
        }
        self.radiance.join_faces(recorder);
        let roughest = self.reflections.levels.len() - 1;
        for (level, faces) in self.reflections.levels.iter().enumerate() {
            let roughness = recorder.push(level as f32 / roughest as f32);
            recorder.compute(
                &PROBE,
                "blur_reflections",
                bindings![1 => linear, 3 => self.radiance.whole, 4 => faces, 5 => roughness],
                groups(level),
            );
        }
        let bindings = bindings![4 => self.irradiance.levels[0], 6 => fill, 7 => radiance[3]];
        recorder.compute(&PROBE, "gather_irradiance", bindings, groups(3));
        self.reflections.join_faces(recorder);
        self.irradiance.join_faces(recorder);
    }
}
