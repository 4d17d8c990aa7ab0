//! Visible weather: volumetric clouds, light scattered by fog, and falling rain and snow.
//!
//! [`Weather::draw_volumes`] ray-marches clouds and fog at reduced resolution, before antialiasing.
//! [`draw_precipitation`] draws rain and snow after it.

use glam::{UVec2, UVec3, Vec3};
use orogen_scene::Quality;
use wgpu::{BlendState, LoadOp, TextureView};

use crate::environment::EnvironmentMaps;
use crate::gpu::{FULLSCREEN, Gpu, HDR, Recorder, SimplePipeline, Wgsl, color_attachment};
use crate::lighting::CameraLighting;
use crate::settings::FrameInfo;
use crate::surface::{LAMP, SHADING, SURROUNDINGS, TYPES};
use crate::targets::{Depth, SceneTargets};
use crate::view::{VIEW, View};

const GROUP: &str = "const LIGHTING_GROUP = 1;\n";
pub(crate) static VOLUMES: Wgsl = Wgsl {
    name: "clouds and fog",
    parts: &[
        GROUP,
        VIEW,
        TYPES,
        FULLSCREEN,
        SURROUNDINGS,
        LAMP,
        SHADING,
        include_str!("clouds.wgsl"),
        include_str!("volumes.wgsl"),
    ],
};
pub(crate) static NOISE: Wgsl = Wgsl { name: "cloud noise", parts: &[include_str!("noise.wgsl")] };
pub(crate) static PRECIPITATION: Wgsl = Wgsl {
    name: "precipitation",
    parts: &[GROUP, VIEW, TYPES, SURROUNDINGS, LAMP, SHADING, include_str!("precipitation.wgsl")],
};

const NOISE_SIDE: u32 = 64;
/// The number of drops at full strength.
const DROPS: f32 = 24_000.0;

gpu_struct! {
    "Volumes" in VOLUMES.parts.concat();
    struct VolumesUniform {
        unread: [u32; 4],
        to_light: Vec3,
        spacing: u32,
        light: Vec3,
        mirror_level: f32,
        steps: f32,
        is_mirror: u32,
        padding: [u32; 2],
    }
}

#[derive(Default)]
pub(crate) struct Weather {
    /// The 3D noise that shapes clouds, and a repeating sampler. They are made on first use.
    noise: Option<(TextureView, wgpu::Sampler)>,
}

fn make_noise(recorder: &mut Recorder) -> (TextureView, wgpu::Sampler) {
    let usage = wgpu::TextureUsages::STORAGE_BINDING;
    let plain = Gpu::describe("cloud noise", UVec3::splat(NOISE_SIDE), wgpu::TextureFormat::Rgba8Unorm, usage);
    let texture = recorder.gpu.texture(&wgpu::TextureDescriptor { dimension: wgpu::TextureDimension::D3, ..plain });
    recorder.compute(&NOISE, "fill_noise", bindings![0 => texture], UVec3::splat(NOISE_SIDE / 4));
    let (repeat, linear) = (wgpu::AddressMode::Repeat, wgpu::FilterMode::Linear);
    let sampler = recorder.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: repeat,
        address_mode_v: repeat,
        address_mode_w: repeat,
        mag_filter: linear,
        min_filter: linear,
        ..Default::default()
    });
    (texture, sampler)
}

impl Weather {
    /// Blends the clouds, and the light that fog scatters, over what is drawn so far. In a water reflection,
    /// `mirror_level` is the water's height relative to the eye.
    pub fn draw_volumes(
        &mut self,
        recorder: &mut Recorder,
        (frame, view, mirror_level): (&FrameInfo, &View, Option<f32>),
        (lighting, maps): (&CameraLighting, &EnvironmentMaps),
        targets: &mut SceneTargets,
    ) {
        if lighting.weather.coverage == 0.0 && (lighting.weather.is_fog_lit == 0 || mirror_level.is_some()) {
            return;
        }
        let (spacing, steps) = match frame.settings.quality {
            Quality::Low => (4, 20.0),
            Quality::Medium => (4, 32.0),
            Quality::High => (if view.size.y > 800.0 { 3 } else { 2 }, 48.0),
            Quality::Ultra => (if view.size.y > 4000.0 { 3 } else { 2 }, 64.0),
        };
        let (noise, repeating) = &*self.noise.get_or_insert_with(|| make_noise(recorder));
        // The three bands of the marched texture must fit within the maximum texture size.
        let spacing = if view.size.y > 8000.0 { 4 } else { spacing };
        let size: UVec2 = view.size.as_uvec2().map(|side| side.div_ceil(spacing));
        let (marched, (to_light, light)) =
            (recorder.target("clouds and fog", size * UVec2::new(1, 3), HDR, 1), maps.on_clouds);
        let (is_mirror, mirror_level) = (mirror_level.is_some().into(), mirror_level.unwrap_or(0.0));
        let uniform = VolumesUniform {
            unread: [0; 4],
            to_light,
            spacing,
            light,
            mirror_level,
            steps,
            is_mirror,
            padding: [0; 2],
        };
        let (depth, pixels) = (targets.depth.copied(recorder), view.size.as_uvec2());
        let enlarged = recorder.target("enlarged clouds and fog", pixels, HDR, 1);
        let bindings = bindings![
            0 => recorder.push(*view), 2 => recorder.push(uniform), 3 => noise, 4 => repeating, 5 => depth, 6 => marched, 7 => marched,
            8 => enlarged, 9 => enlarged,
        ];
        for (entry, size) in [("march_volumes", size), ("enlarge_volumes", pixels)] {
            let kernel = lighting.kernel(recorder, frame, &VOLUMES, entry, 0);
            let pass = &mut recorder.compute_pass("clouds and fog");
            recorder.set_kernel_with(pass, kernel, &[bindings, &lighting.bindings]);
            pass.dispatch_workgroups(size.x.div_ceil(8), size.y.div_ceil(8), 1);
        }
        let pipeline = SimplePipeline {
            blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            samples: targets.color.sample_count(),
            ..SimplePipeline::fullscreen(&VOLUMES, "blend_volumes", HDR)
        };
        let pass = &mut recorder.render_pass("blend clouds and fog", [targets.color.attach()], None);
        recorder.draw_simple(pass, pipeline, bindings, 3);
    }
}

/// Draws rain and snow after antialiasing, because TAA would smooth them away as noise.
pub(crate) fn draw_precipitation(
    recorder: &mut Recorder,
    view: &View,
    lighting: &CameraLighting,
    (light, depth): (&TextureView, &Depth),
) {
    let drops = (DROPS * (lighting.weather.rain + lighting.weather.snow)) as u32;
    if drops == 0 || view.is_orthographic() {
        return;
    }
    let bindings = bindings![0 => recorder.push(*view), 2 => depth.copied(recorder)];
    let pipeline = SimplePipeline {
        vertex: "place_drop",
        blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        ..SimplePipeline::fullscreen(&PRECIPITATION, "shade_drop", HDR)
    };
    let pass = &mut recorder.render_pass("precipitation", [color_attachment(light, LoadOp::Load)], None);
    recorder.set_simple_with(pass, pipeline, &[bindings, &lighting.bindings]);
    pass.draw(0..3 * drops, 0..1);
}
