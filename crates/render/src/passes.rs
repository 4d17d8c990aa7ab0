//! The passes of a frame, in order.

use std::collections::BTreeMap;

use glam::{UVec2, Vec3};
use orogen_core::{World, profile};
use orogen_scene::{Antialiasing, DebugLines, Environment, Scenes};
use wgpu::{LoadOp, StoreOp, TextureView};

use crate::cameras::{Cameras, Shot};
use crate::cull::{Phase, Sight, Uses};
use crate::environment::{Backgrounds, Surroundings};
use crate::frame::Frame;
use crate::gpu::{Recorder, color_attachment, depth_and_stencil};
use crate::lighting::{Features, Lighting, Sources};
use crate::particles::{Backdrop, Particles};
use crate::post::lines::Lines;
use crate::post::{occlusion, output};
use crate::scene::Sun;
use crate::shadows::{Cascades, LampShadows, ShadowMaps};
use crate::surface::{DrawList, Target};
use crate::view::View;
use crate::water::mirror::{self, Mirror};

/// What the passes keep from one frame to the next.
pub(crate) struct Passes {
    pub cameras: Cameras,
    backgrounds: Backgrounds,
    /// One of each for each camera.
    cascades: Vec<Cascades>,
    sights: Vec<Sight>,
    /// One atlas for each layer mask that a camera has.
    lamp_shadows: BTreeMap<u32, LampShadows>,
    lighting: Lighting,
    particles: Particles,
}

/// What all of a frame's lit cameras share.
struct Daylight<'a> {
    environment: &'a Environment,
    surroundings: Surroundings,
    suns: Vec<Sun>,
    lines: Option<Lines>,
}

impl Passes {
    pub fn new(recorder: &mut Recorder, counters: &wgpu::Buffer) -> Self {
        let particles = Particles::new(recorder, counters);
        let lighting = Lighting::new(recorder);
        let gpu = &recorder.gpu;
        Self {
            cameras: Cameras::default(),
            backgrounds: Backgrounds::new(gpu),
            cascades: Vec::new(),
            sights: Vec::new(),
            lamp_shadows: BTreeMap::new(),
            lighting,
            particles,
        }
    }

    /// Records the whole frame into `picture`. With `linear_exposure`, that gets light times this
    /// and nothing more.
    pub fn record(&mut self, frame: &mut Frame, world: &World, picture: &TextureView, linear_exposure: Option<f32>) {
        let _span = profile::span("record passes");
        let shots = self.cameras.shots(frame, world, picture, linear_exposure);
        let lit_views: Vec<_> = shots.iter().filter(|shot| !shot.mode.is_data()).map(|shot| shot.view).collect();

        crate::scatter::bake(frame);
        self.particles.simulate(frame, world, &lit_views);
        self.draw_lamp_shadows(frame, &lit_views);
        self.cascades.resize_with(shots.len(), || Cascades::new(&frame.recorder.gpu));
        self.sights.resize_with(shots.len(), || Sight::new(&frame.recorder.gpu));
        let daylight = (!lit_views.is_empty()).then(|| {
            let (environment, mut suns) = (world.environment(), frame.scene.lights.suns());
            let surroundings = self.backgrounds.update(frame, &environment.background, &mut suns);
            let lines = world
                .global::<DebugLines>()
                .and_then(|lines| Lines::upload(frame.recorder, frame.scene.origin, lines.lines()));
            Daylight { environment, surroundings, suns, lines }
        });

        for (index, shot) in shots.iter().enumerate() {
            match daylight.as_ref().filter(|_| !shot.mode.is_data()) {
                Some(daylight) => self.draw_lit(frame, index, shot, daylight),
                None => draw_data(frame, shot, &mut self.sights[index]),
            }
            frame.recorder.make_mipmaps(&shot.levels);
        }
        if shots.iter().all(|shot| !shot.levels.is_empty()) {
            frame.recorder.render_pass(
                "no camera",
                Some(color_attachment(picture, LoadOp::Clear(wgpu::Color::BLACK))),
                None,
            );
        }
    }

    fn draw_lamp_shadows(&mut self, frame: &mut Frame, cameras: &[View]) {
        let mut kept = std::mem::take(&mut self.lamp_shadows);
        for layers in cameras.iter().map(|camera| camera.layers) {
            self.lamp_shadows.entry(layers).or_insert_with(|| {
                let mut shadows = kept.remove(&layers).unwrap_or_else(|| LampShadows::new(&frame.recorder.gpu, layers));
                shadows
                    .draw(frame, &cameras.iter().filter(|camera| camera.layers == layers).copied().collect::<Vec<_>>());
                shadows
            });
        }
    }

    fn draw_lit(&mut self, frame: &mut Frame, index: usize, shot: &Shot, daylight: &Daylight) {
        let (Shot { camera, view, .. }, Daylight { environment, surroundings, .. }) = (shot, daylight);
        let has_ambient = surroundings.scale != Vec3::ZERO || environment.ambient.to_vec3() != Vec3::ZERO;
        let has_occlusion =
            camera.ambient_occlusion > 0.0 && has_ambient && !shot.destination.is_linear && frame.draws_shadows();

        // Shadows first: every view is culled into the same buffers, and the camera's must last.
        let (suns, cascades) = self.cascades[index].draw(frame, view, &shot.lens, &daylight.suns);
        let atlas = self.lamp_shadows[&view.layers].apply(frame);
        let shadows = ShadowMaps { cascades, cascade_maps: self.cascades[index].maps(), atlas };
        self.backgrounds.prepare_camera(frame.recorder, surroundings, view);
        let waters: Vec<_> = frame.scene.waters.in_view(view).iter().map(|water| water.row(view)).collect();
        let sources = Sources {
            environment,
            surroundings,
            lights: None,
            waters: &[],
            suns: &suns,
            shadows: shadows.clone(),
            occlusion: None,
        };
        // The lamps' clusters are made for the camera's pixels, so the mirror goes without.
        let mirror = mirror::level(frame, view).map(|level| {
            let target = Target::Lit(1, Features::for_frame(view, &sources));
            let layout = &frame.surfaces.layouts.lighting;
            let lighting = self.lighting.prepare(frame.recorder, layout, view, sources.clone(), true);
            mirror::draw(frame, view, level, &lighting.group, target)
        });

        let samples = if camera.antialiasing == Antialiasing::Msaa { 4 } else { 1 };
        let (list, has_depth) = cull(frame, view, &mut self.sights[index], (samples, has_occlusion), mirror.as_ref());
        let occlusion = has_occlusion.then(|| occlusion::draw(frame, &list, view, camera));
        let sources = Sources { lights: Some(&frame.scene.lights), waters: &waters, occlusion, ..sources };
        let features = Features::for_frame(view, &sources);
        let target = Target::Lit(samples, features);
        let lighting = self.lighting.prepare(
            frame.recorder,
            &frame.surfaces.layouts.lighting,
            view,
            sources,
            frame.settings.light_clustering,
        );

        let plain =
            surroundings.plain_color().filter(|_| environment.fog.is_none() && waters.is_empty() && !camera.overlay);
        let (clear, keeps_depth) = (plain.map(|color| color * camera.exposure), self.particles.any_in(view));
        let (mut pass, light, depth) =
            begin_pass(frame.recorder, view.size.as_uvec2(), target, clear, [has_depth, keeps_depth]);
        if plain.is_none() && !camera.overlay {
            surroundings.draw(frame.recorder, &mut pass, view, &lighting.uniform, target);
        }
        pass.set_bind_group(3, &lighting.group, &[]);
        frame.draw(&mut pass, &list, view, target);
        if let Some(lines) = daylight.lines.as_ref().filter(|_| !camera.overlay) {
            lines.draw(frame.recorder, &mut pass, view, target);
        }
        drop(pass);

        let features = features.widened(&frame.recorder.gpu);
        let backdrop = Backdrop { light: &light, depth: &depth, lighting: &lighting.bindings, features };
        self.particles.draw(frame.recorder, shot, &backdrop);
        output::draw(frame.recorder, &light, shot, Some(&shadows));
    }
}

fn draw_data(frame: &mut Frame, shot: &Shot, sight: &mut Sight) {
    let (list, has_depth) = cull(frame, &shot.view, sight, (1, false), None);
    let (mut pass, data, _) =
        begin_pass(frame.recorder, shot.view.size.as_uvec2(), Target::Data, None, [has_depth, false]);
    frame.draw(&mut pass, &list, &shot.view, Target::Data);
    drop(pass);
    output::draw(frame.recorder, &data, shot, None);
}

/// Returns what to draw, and whether the camera's depth already holds that of the occluders.
fn cull(
    frame: &mut Frame,
    view: &View,
    sight: &mut Sight,
    (samples, has_depth_pass): (u32, bool),
    mirror: Option<&Mirror>,
) -> (DrawList, bool) {
    let culls_hidden = frame.culls_hidden();
    if culls_hidden {
        let size = view.size.as_uvec2();
        sight.fit(&frame.recorder.gpu, frame.scene.chunks.boxes.len() as u32, size);
        let occluders = frame.prepare(view, (view, 0.0), Uses { phase: Phase::Occluders(sight), ..Uses::DEPTH });
        let depth = camera_depth(frame.recorder, size, samples);
        let mut pass = frame.recorder.render_pass("occluders", None, Some(depth_and_stencil(&depth, [false, true])));
        frame.draw(&mut pass, &occluders, view, Target::Occluders(samples));
        drop(pass);
        sight.take_depth(frame.recorder, &depth);
    }
    let phase = if culls_hidden { Phase::Unhidden(sight) } else { Phase::Only };
    let mut list = frame.prepare(view, (view, 0.0), Uses { depth: has_depth_pass.into(), color: 1, samples, phase });
    frame.recorder.stats.terrain_patches += list.terrain_patches();
    let Frame { recorder, scene, surfaces, .. } = frame;
    let water = scene.waters.surfaces(recorder, &mut scene.resources, view, mirror);
    // Its material may be new.
    scene.resources.materials.rows.upload(recorder);
    list.insert_before_blended(surfaces.list_of(recorder, scene, water));
    (list, culls_hidden)
}

fn camera_depth(recorder: &mut Recorder, size: UVec2, samples: u32) -> TextureView {
    recorder.target("camera depth", size, recorder.depth_format(), samples)
}

/// Returns the pass, and the texture that will hold its result.
pub(crate) fn begin_color_pass(
    recorder: &mut Recorder,
    size: UVec2,
    target: Target,
    background: Option<Vec3>,
) -> (wgpu::RenderPass<'static>, TextureView) {
    let (pass, result, _) = begin_pass(recorder, size, target, background, [false; 2]);
    (pass, result)
}

/// Also returns the depth texture, whose contents `keeps_depth` says to keep before and after the pass.
fn begin_pass(
    recorder: &mut Recorder,
    size: UVec2,
    target: Target,
    background: Option<Vec3>,
    keeps_depth: [bool; 2],
) -> (wgpu::RenderPass<'static>, TextureView, TextureView) {
    let (format, samples) = (target.color_format(), target.samples());
    let result = recorder.target("camera", size, format, 1);
    let multisampled = recorder.target("camera", size, format, samples);
    let depth = camera_depth(recorder, size, samples);

    let [r, g, b, a] =
        background.map_or([0.0; 4], |color| color.min(Vec3::splat(65000.0)).extend(1.0).as_dvec4().to_array());
    let mut color = color_attachment(&multisampled, LoadOp::Clear(wgpu::Color { r, g, b, a }));
    if samples > 1 {
        (color.resolve_target, color.ops.store) = (Some(&result), StoreOp::Discard);
    }
    (recorder.render_pass("camera", Some(color), Some(depth_and_stencil(&depth, keeps_depth))), result, depth)
}
