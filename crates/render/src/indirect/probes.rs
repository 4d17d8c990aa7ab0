//! One camera's probes, and the passes from its depth to its indirect light.

use glam::{DVec3, Mat4, UVec2, Vec3};
use orogen_core::{World, profile};
use orogen_scene::{Quality, Scenes};
use wgpu::BufferUsages;

use super::land::Land;
use super::{PATHS, RayScene, brightest_lamps, focus_of};
use crate::gpu::{Gpu, HDR, Kernel, Recorder, Resource, bits};
use crate::lighting::CameraLighting;
use crate::scene::{GpuScene, Sun};
use crate::settings::FrameInfo;
use crate::targets::{Depth, GBuffer, IndirectLightBuffer};
use crate::view::View;

/// `Probe` and `Filtered` in the WGSL.
const PROBE_BYTES: u64 = 64;
const FILTERED_BYTES: u64 = 32;
/// About how many rows of probes a large view has.
const ROWS: f32 = 270.0;
/// A longer dispatch could exceed what a driver allows.
const MOST_PATHS_IN_DISPATCH: u32 = 4;
/// After a change, the probes' history is `SHORT_MEMORY` seconds long, for `SETTLING` seconds. So the old light is gone
/// within a second.
const SHORT_MEMORY: f32 = 0.18;
const SETTLING: f32 = 1.2;
/// The usual length of the probes' history, in frames. It keeps a static scene from flickering.
const LONG_MEMORY: f32 = 200.0;

gpu_struct! {
    "Tracing" in PATHS.parts.concat();
    struct TracingUniform {
        unread: [u32; 4],
        to_previous_clip: Mat4,
        moved: Vec3,
        most_samples: f32,
        probes: UVec2,
        spacing: u32,
        paths: u32,
        seed: u32,
        lamp_count: u32,
        has_objects: u32,
        stride: u32,
        land: super::land::LandUniform,
    }
}

/// What a camera keeps from frame to frame.
pub(crate) struct IndirectState {
    land: Land,
    /// The probes of this frame and of the previous frame.
    probes: [wgpu::Buffer; 2],
    filtered: [wgpu::Buffer; 2],
    previous: Option<(View, DVec3)>,
    /// The lights' values in the previous frame, to detect changes.
    lights: Vec<Vec3>,
    /// The seconds for which the probes' memory stays short.
    unsettled: f32,
    frames: u32,
}

/// The inputs of the indirect light passes for one camera. A still picture runs the passes for each of its jittered
/// frames.
pub(crate) struct IndirectLight {
    bindings: Vec<(u32, Resource)>,
    uniform: TracingUniform,
    /// The paths from each probe, summed over all the jittered frames.
    paths: u32,
    is_live: bool,
    has_gloss: bool,
    /// The bits `FEATURE_TRACES_OBJECTS` and `FEATURE_TRACES_LAND`.
    features: u32,
}

impl IndirectState {
    pub fn new(gpu: &Gpu) -> Self {
        let pair = || [(); 2].map(|()| gpu.buffer("light probes", 256, BufferUsages::STORAGE));
        Self {
            land: Land::new(gpu),
            probes: pair(),
            filtered: pair(),
            previous: None,
            lights: Vec::new(),
            unsettled: 0.0,
            frames: 0,
        }
    }

    /// `eye` is in world space. `sky` holds values that change whenever the background's light does.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        (frame, scene, world): (&FrameInfo, &GpuScene, &World),
        rays: &mut RayScene,
        (view, eye): (&View, DVec3),
        (suns, sky): (&[Sun], &[Vec3]),
    ) -> IndirectLight {
        let _span = profile::span("land for rays");
        let (focus, survey) = (focus_of(view, scene), rays.survey(scene, world, view));
        let places = [eye, eye + (focus - view.eye).as_dvec3()];
        let (land, is_land_changed) = self.land.update(recorder, scene, survey.as_ref(), places, frame.is_live);

        let lamps = brightest_lamps(scene, focus);
        let of_suns = suns.iter().flat_map(|sun| [sun.color, sun.to_light]);
        let of_lamps =
            lamps.iter().flat_map(|lamp| [lamp.color, lamp.direction, (lamp.position / lamp.range).map(f32::sin)]);
        let lights = Vec::from_iter(
            of_suns.chain(of_lamps).chain(sky.iter().copied()).chain([world.environment().ambient.to_vec3()]),
        );
        let differs = |(a, b): (&Vec3, &Vec3)| a.distance(*b) > 5e-4 * a.length().max(b.length());
        let is_relit = lights.len() != self.lights.len() || lights.iter().zip(&self.lights).any(differs);
        let seconds = frame.seconds();
        self.unsettled =
            if is_relit || is_land_changed || rays.is_changed { SETTLING } else { self.unsettled - seconds };
        self.lights = lights;

        let size = view.size.as_uvec2();
        let spacing = ((view.size.element_product() * 9.0 / 16.0).sqrt() / ROWS).round().max(2.0) as u32;
        let probes = size.map(|side| side.div_ceil(spacing));
        let count = u64::from(probes.element_product());
        self.probes.swap(0, 1);
        for (pair, bytes) in [(&mut self.probes, PROBE_BYTES), (&mut self.filtered, FILTERED_BYTES)] {
            pair.iter_mut().for_each(|buffer| _ = recorder.gpu.reserve("light probes", buffer, count * bytes));
        }
        let previous = std::mem::replace(&mut self.previous, frame.is_live.then_some((*view, eye)));
        let previous = previous.filter(|(before, _)| frame.is_live && before.size == view.size);
        let (before, moved) = previous.map_or((*view, Vec3::ZERO), |(before, from)| (before, (eye - from).as_vec3()));
        self.frames = if previous.is_some() { self.frames.wrapping_add(1) } else { 0 };

        let paths = match frame.settings.quality {
            _ if !frame.is_live => {
                let in_picture = if recorder.gpu.is_software() { 600_000 } else { 8_000_000 };
                (in_picture / count as u32).clamp(8, 256).next_multiple_of(8)
            }
            Quality::Low | Quality::Medium => 1,
            Quality::High => 2,
            Quality::Ultra => 4,
        };
        let memory = if self.unsettled > 0.0 { (SHORT_MEMORY / seconds).clamp(2.0, 32.0) } else { LONG_MEMORY };
        let uniform = TracingUniform {
            unread: [0; 4],
            to_previous_clip: before.to_clip,
            moved,
            most_samples: previous.map_or(0.0, |_| memory * paths as f32),
            probes,
            spacing,
            paths,
            seed: self.frames,
            lamp_count: lamps.len() as u32,
            has_objects: (!rays.objects.is_empty()).into(),
            stride: 0,
            land,
        };
        let objects = &rays.objects;
        let bindings = bindings![
            1 => scene.resources.materials.rows, 3 => objects.shapes.nodes, 4 => objects.shapes.triangles,
            5 => objects.bodies, 6 => self.land.texture, 7 => recorder.push_all(&lamps), 8 => self.probes[0],
            9 => self.probes[1], 15 => self.filtered[0], 16 => self.filtered[1],
        ];
        IndirectLight {
            bindings: bindings.to_vec(),
            uniform,
            paths,
            is_live: frame.is_live,
            has_gloss: scene.resources.summary.has_gloss,
            features: bits([!objects.is_empty(), survey.is_some()]) << 15,
        }
    }
}

impl IndirectLight {
    /// For a still picture, this is jittered frame `turn` of `turns`. `lighting` must have the ambient occlusion bound.
    pub fn compute(
        &self,
        recorder: &mut Recorder,
        (frame, view, [turn, turns]): (&FrameInfo, &View, [u32; 2]),
        (depth, gbuffer): (&Depth, Option<&GBuffer>),
        lighting: &CameraLighting,
    ) -> IndirectLightBuffer {
        let size = view.size.as_uvec2();
        let texels = size.map(|side| side.div_ceil(size.y.div_ceil(Gpu::MAX_TEXTURE_SIDE / 2)));
        let output = recorder.target("light from around", texels * UVec2::new(1, 2), HDR, 1);
        let no_surfaces = GBuffer::none(recorder);
        let more = bindings![
            0 => recorder.push(*view), 10 => gbuffer.map_or(&no_surfaces, |it| &it.surfaces.view), 11 => depth.copied(recorder), 17 => output,
        ];
        let mut bindings = [&self.bindings[..], more].concat();
        let traced = |recorder: &mut Recorder, entry| lighting.kernel(recorder, frame, &PATHS, entry, self.features);
        let (trace, reflect) =
            (traced(recorder, "trace_probes"), self.has_gloss.then(|| traced(recorder, "trace_reflections")));
        let run = |recorder: &mut Recorder, pass: &mut _, kernel, uniform, size: UVec2, bindings: &[_]| {
            let own = [bindings, bindings![2 => recorder.push::<TracingUniform>(uniform)]].concat();
            recorder.set_kernel_with(pass, kernel, &[&own, &lighting.bindings]);
            pass.dispatch_workgroups(size.x.div_ceil(8), size.y.div_ceil(8), 1);
        };

        let (plain, probes) = (|entry| Kernel::new(&PATHS, entry), self.uniform.probes);
        let paths = if self.is_live { self.paths } else { self.paths.div_ceil(turns) };
        let uniform =
            TracingUniform { seed: if self.is_live { self.uniform.seed } else { turn * paths }, ..self.uniform };
        {
            let pass = &mut recorder.compute_pass("trace probes");
            run(recorder, pass, plain("place_probes"), uniform, probes, &bindings);
            for done in (0..paths).step_by(MOST_PATHS_IN_DISPATCH as usize) {
                let first = if self.is_live { uniform.seed.wrapping_mul(paths) } else { uniform.seed + done };
                let uniform =
                    TracingUniform { seed: first, paths: (paths - done).min(MOST_PATHS_IN_DISPATCH), ..uniform };
                run(recorder, pass, trace, uniform, probes, &bindings);
            }
        }
        let pass = &mut recorder.compute_pass("filter probes");
        let filtered = [15, 16].map(|slot| bindings.iter().position(|(at, _)| *at == slot).unwrap_or_default());
        for (entry, stride) in [("measure_probes", 1), ("filter_probes", 1), ("filter_probes", 3)] {
            run(recorder, pass, plain(entry), TracingUniform { stride, ..uniform }, probes, &bindings);
            filtered.into_iter().for_each(|index| bindings[index].0 = 31 - bindings[index].0);
        }
        run(recorder, pass, plain("resolve_probes"), uniform, texels, &bindings);
        reflect.into_iter().for_each(|kernel| run(recorder, pass, kernel, uniform, texels, &bindings));
        IndirectLightBuffer(output)
    }
}
