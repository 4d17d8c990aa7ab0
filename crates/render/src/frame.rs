//! A whole frame: first what the cameras share, and then each camera.

use std::collections::BTreeMap;

use orogen_core::{World, profile};
use orogen_scene::{Antialiasing, Camera, DebugLines, Deformed, Scenes};
use orogen_terrain::{Ground, Terrain};
use wgpu::LoadOp;

use crate::camera::{CameraFrame, CameraList, CameraPasses, Daylight, LitInputs, Output, ViewState};
use crate::cull::{CULL, CULL_BOXES, CULL_SCATTER, Culler, REDUCE};
use crate::custom_pass::CustomPasses;
use crate::deferred::{CARDS, CLASSIFY, Deferred, LIGHT, TERRAIN};
use crate::draw::{DrawResources, Drawer, Lines, Target};
use crate::environment::Backgrounds;
use crate::gpu::{Kernel, Recorder, color_attachment};
use crate::indirect::{PATHS, RayScene};
use crate::lighting::occlusion::OCCLUSION;
use crate::lighting::{CLUSTERS, Lighting};
use crate::particles::Particles;
use crate::post::bloom::BLOOM;
use crate::post::effects::PostEffects;
use crate::post::taa::TAA;
use crate::scene::{GpuScene, Role};
use crate::settings::FrameInfo;
use crate::shadows::LampShadows;
use crate::view::View;
use crate::weather::Weather;

/// What the passes keep from one frame of a world to the next.
pub(crate) struct FramePasses {
    cameras: CameraList,
    /// One for each camera of the last frame.
    views: Vec<ViewState>,
    backgrounds: Backgrounds,
    /// One atlas for each layer mask that a camera has.
    lamp_shadows: BTreeMap<u32, LampShadows>,
    lighting: Lighting,
    deferred: Deferred,
    rays: RayScene,
    weather: Weather,
    particles: Particles,
    effects: PostEffects,
}

impl FramePasses {
    pub fn new(recorder: &mut Recorder) -> Self {
        Self {
            particles: Particles::new(recorder),
            lighting: Lighting::new(recorder),
            cameras: CameraList::default(),
            views: Vec::new(),
            backgrounds: Backgrounds::new(&recorder.gpu),
            lamp_shadows: BTreeMap::new(),
            deferred: Deferred::new(&recorder.gpu),
            rays: RayScene::new(&recorder.gpu),
            weather: Weather::default(),
            effects: PostEffects::default(),
        }
    }

    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        (frame, scene, resources): (FrameInfo, &mut GpuScene, &mut DrawResources),
        (world, custom): (&World, &mut CustomPasses),
        output: Output,
    ) {
        let _span = profile::span("record passes");
        let cameras = self.cameras.plan(recorder, &frame, scene, world, output);
        let lit_views: Vec<_> = cameras.iter().filter(|it| !it.mode.is_data()).map(|it| it.view).collect();
        self.views = ViewState::assign(&recorder.gpu, std::mem::take(&mut self.views), &cameras);

        let drawer = &mut Drawer::new(frame, scene, resources);
        drawer.expect_targets(expected_target(drawer, cameras.last()), None);
        drawer.bake_impostors(recorder);
        self.draw_lamp_shadows(recorder, drawer, &lit_views);
        self.particles.simulate(recorder, &frame.settings, (&mut scene.resources, scene.origin), world, &lit_views);
        let has_indirect = world.environment().indirect_light && frame.settings.effects && !frame.is_wireframe();
        self.rays.update(
            recorder,
            &frame,
            scene,
            if has_indirect || world.environment().minds_roofs() { &lit_views } else { &[] },
        );
        let daylight = (!lit_views.is_empty()).then(|| {
            let (environment, mut suns) = (world.environment(), scene.lights.suns());
            let under_camera =
                cameras.last().filter(|_| environment.time_of_day.is_some()).and_then(|it| world.lat_lon_at(it.eye));
            let heavens = environment.heavens(under_camera.map(|place| place.latitude as f32));
            let maps = self.backgrounds.update(
                recorder,
                &mut scene.resources,
                environment,
                (heavens, &mut suns),
                has_indirect,
            );
            let lines = world.global::<DebugLines>().and_then(|it| Lines::upload(recorder, scene.origin, it.lines()));
            Daylight { environment, maps, suns, lines, has_indirect }
        });

        let mut adaptation = None;
        for (camera, state) in cameras.iter().zip(&mut self.views) {
            let inputs = daylight.as_ref().filter(|_| !camera.mode.is_data()).map(|daylight| {
                self.backgrounds.prepare_camera(recorder, &daylight.maps, &camera.view);
                let atlas = self.lamp_shadows[&camera.view.layers].apply(recorder, &mut scene.lights);
                let effects = self.effects.prepare(recorder, &mut scene.resources, &camera.camera.post_effects);
                let lut =
                    camera.camera.grading.lut.as_ref().map(|lut| scene.resources.image(recorder, lut, Role::Data));
                let lut = lut.and_then(|found| found.map_err(|error| recorder.report(&error)).ok()).map(|(lut, _)| lut);
                LitInputs { daylight, atlas, effects, lut }
            });
            let (particles, lighting, deferred) = (&self.particles, &mut self.lighting, &mut self.deferred);
            let mut passes = CameraPasses {
                camera,
                world,
                particles,
                lighting,
                deferred,
                rays: &mut self.rays,
                weather: &mut self.weather,
                adaptation: &mut adaptation,
                custom,
            };
            let drawer = &mut Drawer::new(frame, scene, resources);
            recorder.in_lane("cameras", |recorder| match &inputs {
                Some(inputs) => passes.draw(recorder, drawer, state, inputs),
                None => passes.draw_data(recorder, drawer, state),
            });
            recorder.make_mipmaps(&camera.levels);
        }
        if cameras.iter().all(|camera| !camera.levels.is_empty()) {
            recorder.render_pass(
                "no camera",
                [color_attachment(output.picture, LoadOp::Clear(wgpu::Color::BLACK))],
                None,
            );
        }
        self.effects.end_frame();
        self.deferred.end_frame(recorder);
    }

    fn draw_lamp_shadows(&mut self, recorder: &mut Recorder, drawer: &mut Drawer, cameras: &[View]) {
        let mut kept = std::mem::take(&mut self.lamp_shadows);
        for layers in cameras.iter().map(|camera| camera.layers) {
            self.lamp_shadows.entry(layers).or_insert_with(|| {
                let mut shadows = kept.remove(&layers).unwrap_or_else(|| LampShadows::new(&recorder.gpu, layers));
                let cameras: Vec<_> = cameras.iter().filter(|camera| camera.layers == layers).copied().collect();
                recorder.in_lane("lamp shadows", |recorder| shadows.draw(recorder, drawer, &cameras));
                shadows
            });
        }
    }
}

/// The G-buffer target that a camera will draw to, so that its pipelines can compile in parallel with the shadow
/// pipelines.
fn expected_target(drawer: &Drawer, camera: Option<&CameraFrame>) -> Option<Target> {
    let antialiasing = camera.filter(|camera| !camera.mode.is_data())?.camera.antialiasing;
    let has_motion = drawer.frame.is_live && antialiasing == Antialiasing::Taa;
    let has_emissive = drawer.scene().resources.summary.has_emissive;
    (antialiasing != Antialiasing::Msaa).then_some(Target::GBuffer { has_motion, has_emissive })
}

/// Starts building the kernels that a world is likely to need, the slowest first, while its first frame uploads the scene.
pub(crate) fn prefetch_kernels(recorder: &mut Recorder, world: &World) {
    let any_camera = |wants: fn(&Camera) -> bool| world.each::<Camera>().any(|(_, camera)| wants(camera));
    let has_layers = world.each::<Terrain>().any(|(_, terrain)| terrain.material.is_none());
    let has_scatter = world.each::<Terrain>().any(|(_, terrain)| !terrain.scatter_in_use().is_empty());
    let kernels: [(_, _, &[_]); 14] = [
        (
            world.environment().indirect_light,
            &PATHS,
            &["trace_probes", "resolve_probes", "filter_probes", "place_probes"],
        ),
        (true, &LIGHT, &["light_surfaces"]),
        (has_layers, &TERRAIN, &["blend_pixels", "read_pages", "fill_pages"]),
        (has_scatter, &CARDS, &["start_cards", "find_card_depths", "shade_cards"]),
        (true, &CULL, &Culler::KERNELS),
        (has_scatter, &CULL_SCATTER, &["cull", "tally"]),
        (world.each::<Deformed>().next().is_some(), &CULL_BOXES, &["cull_posed"]),
        (world.each::<Terrain>().next().is_some(), &CULL_BOXES, &["cull_early_patches", "cull_late_patches"]),
        (true, &REDUCE, &["reduce_depth"]),
        (true, &CLASSIFY, &["classify_tiles"]),
        (true, &CLUSTERS, &["mark_tiles"]),
        (any_camera(|it| it.ambient_occlusion > 0.0), &OCCLUSION, &["halve_depth", "occlude", "blur_occlusion"]),
        (any_camera(|it| it.antialiasing == Antialiasing::Taa), &TAA, &["resolve_taa"]),
        (any_camera(|it| it.bloom > 0.0), &BLOOM, &["extract_bloom", "shrink_bloom", "spread_bloom"]),
    ];
    for (_, wgsl, entries) in kernels.into_iter().filter(|(is_likely, ..)| *is_likely) {
        entries.iter().for_each(|entry| _ = recorder.prefetch(Kernel::new(wgsl, entry)));
    }
}
