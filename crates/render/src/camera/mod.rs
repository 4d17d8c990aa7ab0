//! The passes of one camera.
//!
//! [`CameraPasses::draw`] runs the stages in order: shadow cascades, lighting inputs, opaque surfaces, transparent
//! things, antialiasing, and post-processing. [`CameraList`] decides which cameras draw, and [`ViewState`] is what each
//! keeps between frames.

mod list;
mod mirror;
mod opaque;
mod state;
mod transparent;

use glam::{UVec4, Vec2, Vec3, Vec4Swizzles};
use orogen_core::World;
use orogen_scene::{Antialiasing, Environment, Scenes};
use wgpu::TextureView;

pub(crate) use list::{CameraFrame, CameraList, Output, any_needs_motion, main_eye};
use mirror::Reflection;
use opaque::{Background, Opaque};
pub(crate) use state::ViewState;
use transparent::Transparent;

use crate::cull::{CullOptions, HiZ};
use crate::custom_pass::{CustomPasses, PassContext, RenderStage};
use crate::deferred::Deferred;
use crate::draw::{DrawCall, Drawer, Lines, Target};
use crate::environment::{EnvironmentMaps, WeatherRow};
use crate::gpu::{HDR, Recorder, size_of_texture};
use crate::indirect::{IndirectLight, IndirectState, RayScene};
use crate::lighting::{CameraLighting, Lighting, LightingInputs};
use crate::particles::Particles;
use crate::post::effects::ReadyEffect;
use crate::post::exposure::{Adaptation, unit_of_light};
use crate::post::output::OutputInputs;
use crate::post::taa::{History, JitterPattern};
use crate::scene::{Sun, dry_volumes_in};
use crate::settings::ViewMode;
use crate::shadows::ShadowMaps;
use crate::targets::{Depth, Motion, Reactive, SceneColor, SceneTargets};
use crate::view::View;
use crate::weather::{Weather, draw_precipitation};

/// What all of a frame's lit cameras share.
pub(crate) struct Daylight<'a> {
    pub environment: &'a Environment,
    pub maps: EnvironmentMaps,
    pub suns: Vec<Sun>,
    pub lines: Option<Lines>,
    pub has_indirect: bool,
}

/// The inputs that were prepared for one lit camera.
pub(crate) struct LitInputs<'a> {
    pub daylight: &'a Daylight<'a>,
    /// The lamps' shadows for its layers.
    pub atlas: TextureView,
    pub effects: Vec<ReadyEffect>,
    pub lut: Option<TextureView>,
}

/// A camera, and the passes that it shares with the others.
pub(crate) struct CameraPasses<'a> {
    pub camera: &'a CameraFrame,
    pub world: &'a World,
    pub particles: &'a Particles,
    pub lighting: &'a mut Lighting,
    pub deferred: &'a mut Deferred,
    pub rays: &'a mut RayScene,
    pub weather: &'a mut Weather,
    /// The auto exposure of the last camera that is not an overlay. Overlay cameras share it.
    pub adaptation: &'a mut Option<Adaptation>,
    pub custom: &'a mut CustomPasses,
}

/// What stays the same in all the jittered frames of one picture.
struct SceneInputs<'a> {
    /// `None` for data views.
    lit: Option<(&'a Daylight<'a>, &'a CameraLighting)>,
    has_occlusion: bool,
    indirect: Option<IndirectLight>,
    waters: Vec<(f32, DrawCall)>,
    hi_z: Option<&'a HiZ>,
}

impl CameraPasses<'_> {
    pub fn draw(&mut self, recorder: &mut Recorder, drawer: &mut Drawer, state: &mut ViewState, inputs: &LitInputs) {
        let (CameraFrame { camera, view, lens, destination, .. }, daylight) = (self.camera, inputs.daylight);

        // Shadows come first. All views are culled into the same buffers, and the camera's results must not be
        // overwritten.
        let (suns, cascades) = state.cascades.draw(recorder, drawer, view, lens, &daylight.suns);
        let shadows = ShadowMaps { suns, cascades, cascade_maps: state.cascades.maps(), atlas: inputs.atlas.clone() };
        let (lighting, has_occlusion, waters) =
            self.prepare_lighting(recorder, drawer, daylight, &shadows, &mut state.reflection);

        if lighting.weather.needs_shelter() {
            self.rays.trace_shelter(recorder, view, &lighting);
        }
        state.indirect.take_if(|_| !daylight.has_indirect);
        let indirect = daylight.has_indirect.then(|| {
            let state = state.indirect.get_or_insert_with(|| IndirectState::new(&recorder.gpu));
            let (scene, lights) =
                ((&drawer.frame, drawer.scene(), self.world), (&daylight.suns[..], &daylight.maps.state()[..]));
            state.prepare(recorder, scene, self.rays, (view, self.camera.eye), lights)
        });

        let has_taa = camera.antialiasing == Antialiasing::Taa;
        let view = match has_taa && drawer.frame.is_live {
            true => state.advance(self.camera, self.world.graphics().cuts()),
            false => {
                state.cut();
                *view
            }
        };
        let hi_z = prepare_hi_z(recorder, drawer, &mut state.hi_z, &view);
        let scene = SceneInputs { lit: Some((daylight, &lighting)), has_occlusion, indirect, waters, hi_z };
        let (light, SceneTargets { depth, motion, .. }) = if has_taa {
            self.draw_with_taa(recorder, drawer, (&view, &scene), (&mut state.history, state.frames))
        } else {
            state.history = History::default();
            let (mut targets, _) = self.draw_scene(recorder, drawer, &view.jittered(Vec2::ZERO), &scene, [0, 1]);
            (targets.color.resolved(recorder), targets)
        };

        if !camera.overlay {
            draw_precipitation(recorder, &view, &lighting, (&light, &depth));
        }
        self.run_custom(recorder, RenderStage::AfterAntialiasing, &view, Some((&light, &depth)));
        let light = self.adapt(recorder, drawer, &mut state.adaptation, &lighting.weather, light);
        if self.camera.mode == ViewMode::ShadowMaps {
            destination.show_shadow_maps(recorder, &shadows);
        } else {
            let (history, motion) = (&state.history, motion.as_ref().map(|motion| &motion.0.view));
            let finish =
                OutputInputs { depth: &depth, history, motion, effects: &inputs.effects, lut: inputs.lut.as_ref() };
            destination.finish(recorder, (camera, &view), light, finish);
        }
        self.run_custom(recorder, RenderStage::AfterToneMapping, &view, Some((&destination.texture, &depth)));
    }

    /// Applies auto exposure, if the camera has it.
    fn adapt(
        &mut self,
        recorder: &mut Recorder,
        drawer: &Drawer,
        own: &mut Option<Adaptation>,
        weather: &WeatherRow,
        light: TextureView,
    ) -> TextureView {
        let camera = &self.camera.camera;
        let adapts = camera.auto_exposure == Some(true);
        let unit = unit_of_light(camera.exposure, drawer.scene().lights.brightest_sun());
        if !camera.overlay {
            *own = adapts.then(|| own.take().unwrap_or_else(|| Adaptation::new(&recorder.gpu)));
            // Metering would turn snow grey, so snow adds exposure.
            let (cuts, bias) = (self.world.graphics().cuts(), 0.9 * weather.snow_cover);
            own.iter_mut().for_each(|it| it.follow(recorder, &drawer.frame, cuts, &light, [unit, bias]));
            self.adaptation.clone_from(own);
        }
        self.adaptation.as_ref().filter(|_| adapts).map(|it| it.apply(recorder, &light, unit)).unwrap_or(light)
    }

    /// For the views of albedo, normals and depth.
    pub fn draw_data(&mut self, recorder: &mut Recorder, drawer: &mut Drawer, state: &mut ViewState) {
        let CameraFrame { camera, view, destination, .. } = self.camera;
        state.cut();
        let waters = drawer.calls_for_water(recorder, view, None);
        let hi_z = prepare_hi_z(recorder, drawer, &mut state.hi_z, view);
        let scene = SceneInputs { lit: None, has_occlusion: false, indirect: None, waters, hi_z };
        let (mut targets, _) = self.draw_scene(recorder, drawer, view, &scene, [0, 1]);
        let data = targets.color.resolved(recorder);
        destination.copy_data(recorder, camera, &data);
        self.run_custom(recorder, RenderStage::AfterToneMapping, view, Some((&destination.texture, &targets.depth)));
    }

    /// Draws the water's reflection and clusters the lamps. Returns the lighting, whether ambient occlusion is needed,
    /// and the water's draw calls.
    fn prepare_lighting(
        &mut self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        &Daylight { environment, ref maps, has_indirect, .. }: &Daylight,
        shadows: &ShadowMaps,
        reflection: &mut Option<Reflection>,
    ) -> (CameraLighting, bool, Vec<(f32, DrawCall)>) {
        let (CameraFrame { camera, view, .. }, settings) = (self.camera, drawer.frame.settings);
        let (origin, land) = (drawer.scene().origin, drawer.scene().terrains.bounds());
        let weather = WeatherRow::new(environment, view, self.camera.eye - origin.position - origin.anchor(), land);
        // Lamps are clustered for the camera's pixels, so the reflection is lit without them.
        let inputs = LightingInputs {
            environment,
            maps,
            shadows,
            lights: None,
            waters: &[],
            dry_volumes: &[],
            has_occlusion: false,
            has_indirect: false,
            has_soft_shadows: false,
            weather,
        };
        let mut old = reflection.take();
        *reflection = drawer.scene().waters.mirror_level(view).filter(|_| settings.effects).map(|water| {
            old.take_if(|old| old.reuse(&drawer.frame, view, water)).unwrap_or_else(|| {
                recorder.in_lane("mirror", |recorder| {
                    let lighting = self.lighting.prepare(recorder, view, inputs, true);
                    let passes = (&mut *self.deferred, &mut *self.weather);
                    mirror::draw(recorder, drawer, passes, (view, &lighting, maps), (water.0, old))
                })
            })
        });
        let surfaces = drawer.calls_for_water(recorder, view, reflection.as_ref().map(|it| &it.mirror));

        let has_ambient = has_indirect || maps.scale != Vec3::ZERO || environment.ambient.to_vec3() != Vec3::ZERO;
        let has_occlusion = camera.ambient_occlusion > 0.0 && has_ambient && !drawer.frame.is_wireframe();
        let has_soft_shadows = camera.soft_shadows && camera.antialiasing == Antialiasing::Taa;
        let waters: Vec<_> = drawer.scene().waters.in_view(view).iter().map(|water| water.row(view)).collect();
        let inputs = LightingInputs {
            lights: Some(&drawer.scene().lights),
            waters: &waters,
            dry_volumes: &dry_volumes_in(self.world, origin, view),
            has_occlusion,
            has_indirect,
            has_soft_shadows,
            ..inputs
        };
        (self.lighting.prepare(recorder, view, inputs, settings.light_clustering), has_occlusion, surfaces)
    }

    /// A live frame adds one jittered frame to the history. A still picture averages a frame for every point of the
    /// pattern.
    fn draw_with_taa(
        &mut self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        (view, scene): (&View, &SceneInputs),
        (history, frame): (&mut History, u32),
    ) -> (TextureView, SceneTargets) {
        let (destination, is_live) = (&self.camera.destination, drawer.frame.is_live);
        let pattern = JitterPattern::new(view.size.x / destination.area.z as f32, is_live);
        let mut add = |recorder: &mut Recorder, frame| {
            let view = pattern.apply(view, frame);
            let (mut targets, reactive) = self.draw_scene(recorder, drawer, &view, scene, [frame, pattern.count]);
            let inputs = (&mut targets, reactive.as_ref());
            (history.add(recorder, &view, inputs, destination.area.zw(), destination.is_linear), targets)
        };
        if !is_live {
            recorder.uncounted(|recorder| (1..pattern.count).for_each(|frame| drop(add(recorder, frame))));
        }
        add(recorder, frame)
    }

    /// Runs the stages that draw the scene itself. `turn` is the index of this jittered frame, and the number of them.
    fn draw_scene(
        &mut self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        view: &View,
        scene: &SceneInputs,
        turn: [u32; 2],
    ) -> (SceneTargets, Option<Reactive>) {
        let (camera, size, is_lit) = (&self.camera.camera, view.size.as_uvec2(), scene.lit.is_some());
        let samples = if is_lit && camera.antialiasing == Antialiasing::Msaa { 4 } else { 1 };
        let has_taa = is_lit && camera.antialiasing == Antialiasing::Taa;
        let has_motion = has_taa && drawer.frame.is_live;
        let mut targets = SceneTargets {
            color: SceneColor::new(recorder, "camera", size, if is_lit { HDR } else { Target::DATA_FORMAT }, samples),
            depth: Depth::new(recorder, "camera", size, samples),
            motion: has_motion.then(|| Motion::new(recorder, size)),
        };
        let mut reactive = has_motion.then(|| Reactive::new(recorder, size));
        let daylight = scene.lit.map(|(daylight, _)| daylight).filter(|_| !camera.overlay);
        let background = daylight.map_or(Background::Clear, |Daylight { environment, maps, .. }| {
            let plain =
                maps.plain_color().filter(|_| environment.fog.is_none() && scene.waters.is_empty() && samples > 1);
            plain.inspect(|color| targets.color.clear_to((color * camera.exposure).extend(1.0)));
            if plain.is_some() { Background::Clear } else { Background::Drawn(maps) }
        });

        self.run_custom(recorder, RenderStage::BeforeOpaque, view, None);
        let opaque = Opaque {
            view,
            detail: drawer.detail_of(&self.camera.view, 0.0),
            lighting: scene.lit.map(|(_, lighting)| lighting),
            background,
            hi_z: scene.hi_z,
            occlusion: scene.has_occlusion.then_some(camera),
            indirect: scene.indirect.as_ref().map(|indirect| (indirect, turn)),
            options: CullOptions { depth: 0, color: 1, samples, has_motion, fades: has_taa, ..CullOptions::DEPTH },
        }
        .draw(recorder, drawer, self.deferred, &mut targets);
        self.run_custom_over(recorder, RenderStage::AfterOpaque, view, &mut targets);

        // Water and glass are in front of the clouds from below, and behind them from above.
        let air = opaque.lighting.as_ref().zip(daylight.map(|daylight| &daylight.maps));
        let is_aloft =
            air.is_some_and(|(lighting, _)| lighting.weather.coverage > 0.0 && lighting.weather.cloud_base < 0.0);
        if let Some(air) = air.filter(|_| !is_aloft) {
            self.weather.draw_volumes(recorder, (&drawer.frame, view, None), air, &mut targets);
        }
        let lines = daylight.and_then(|daylight| daylight.lines.as_ref());
        Transparent {
            view,
            lighting: opaque.lighting.as_ref(),
            list: &opaque.list,
            waters: &scene.waters,
            particles: self.particles,
            may_resolve: lines.is_none() && !self.custom.any_at(RenderStage::AfterTransparent),
        }
        .draw(recorder, drawer, &mut targets, reactive.as_mut());
        if let Some(air) = air.filter(|_| is_aloft) {
            self.weather.draw_volumes(recorder, (&drawer.frame, view, None), air, &mut targets);
        }
        lines.into_iter().for_each(|lines| lines.draw(recorder, view, &mut targets));
        self.run_custom_over(recorder, RenderStage::AfterTransparent, view, &mut targets);
        (targets, reactive)
    }

    fn run_custom_over(
        &mut self,
        recorder: &mut Recorder,
        stage: RenderStage,
        view: &View,
        targets: &mut SceneTargets,
    ) {
        if self.custom.any_at(stage) {
            let color = targets.color.cleared(recorder);
            self.run_custom(recorder, stage, view, Some((&color, &targets.depth)));
        }
    }

    fn run_custom(
        &mut self,
        recorder: &mut Recorder,
        stage: RenderStage,
        view: &View,
        targets: Option<(&TextureView, &Depth)>,
    ) {
        let (CameraFrame { mode, destination, .. }, is_in_place) =
            (self.camera, stage == RenderStage::AfterToneMapping);
        // Custom passes do not draw over data or linear light that is read back.
        let is_measured = destination.is_linear || destination.texture.texture().format() == Target::DATA_FORMAT;
        let is_skipped = if stage < RenderStage::AfterAntialiasing { mode.is_data() } else { is_measured };
        if is_skipped || !self.custom.any_at(stage) {
            return;
        }
        let size = targets.map_or(view.size.as_uvec2(), |(color, _)| size_of_texture(color));
        let context = PassContext {
            gpu: &recorder.gpu.clone(),
            is_new_gpu: false,
            encoder: recorder.encoder(),
            world: self.world,
            camera: &self.camera.camera,
            camera_object: self.camera.object,
            eye: self.camera.eye,
            to_clip: view.to_clip,
            color: targets.map(|(color, _)| color),
            area: if is_in_place { self.camera.destination.area } else { UVec4::new(0, 0, size.x, size.y) },
            depth: targets.map(|(_, depth)| depth.view()),
        };
        self.custom.record(stage, context);
    }
}

/// The camera's Hi-Z buffer, if this frame uses occlusion culling.
fn prepare_hi_z<'a>(recorder: &mut Recorder, drawer: &Drawer, hi_z: &'a mut HiZ, view: &View) -> Option<&'a HiZ> {
    drawer.culls_hidden().then(|| {
        hi_z.fit(recorder, drawer.scene().chunks.boxes.len() as u32, view.size.as_uvec2());
        if !drawer.frame.is_live {
            hi_z.forget(recorder);
        }
        &*hi_z
    })
}
