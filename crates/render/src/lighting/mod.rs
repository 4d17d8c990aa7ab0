//! Gathering all that lights one camera's surfaces into a bind group, which the deferred lighting, forward passes,
//! the background and particles share.
//!
//! A new input takes three edits: declare and use it in this folder's WGSL, pass it in [`LightingInputs`], and bind it
//! in [`Lighting::prepare`]. The layouts follow from the WGSL.

mod clusters;
mod lobe;
pub(crate) mod occlusion;

use bytemuck::Zeroable;
use glam::{UVec3, Vec2, Vec3};
use orogen_scene::Environment;

pub(crate) use clusters::CLUSTERS;
use clusters::{Clusters, Grid};

use crate::environment::EnvironmentMaps;
use crate::gpu::{Bindable, Gpu, HDR, Kernel, Recorder, Resource, Wgsl, bits};
use crate::scene::{Lights, MOST_WATERS, WaterRow};
use crate::settings::{FrameInfo, ViewMode};
use crate::shadows::{CascadeRow, MOST_CASCADES, ShadowMaps, SunRow};
use crate::surface::Features;
use crate::targets::{AmbientOcclusion, PictureBehind};
use crate::view::View;

/// `engine_screen` in `shade.wgsl`.
const SCREEN: u32 = 6;

gpu_struct! {
    "EngineLighting" in crate::surface::whole_source();
    struct LightingUniform {
        unread: [u32; 4],
        ambient: Vec3,
        sun_count: u32,
        background_scale: Vec3,
        roughest_level: f32,
        background_turn: Vec2,
        haze: f32,
        padding_before_fog: u32,
        fog_color: Vec3,
        fog_density: f32,
        fog_thinning: f32,
        cascade_texel: f32,
        padding: [u32; 2],
        clusters: Grid,
        padding_after_clusters: [u32; 3],
        sun_on_level: Vec3,
        water_count: u32,
        waters: [WaterRow; MOST_WATERS],
        first_sun: SunRow,
        first_cascades: [CascadeRow; MOST_CASCADES],
        first_ends: [f32; MOST_CASCADES],
    }
}

/// What other passes have made for one camera.
#[derive(Clone, Copy)]
pub(crate) struct LightingInputs<'a> {
    pub environment: &'a Environment,
    pub maps: &'a EnvironmentMaps,
    /// `None` to leave the lamps out.
    pub lights: Option<&'a Lights>,
    pub waters: &'a [WaterRow],
    pub shadows: &'a ShadowMaps,
    /// Whether ambient occlusion will be added, once the depth is drawn.
    pub has_occlusion: bool,
}

impl LightingInputs<'_> {
    /// In the order of the `FEATURE_*` constants in `surroundings.wgsl`.
    fn features(&self, view: &View) -> Features {
        let needed = [
            self.shadows.suns.iter().any(|sun| sun.cascade_count > 0),
            self.lights.is_some_and(|lights| lights.lamp_count() > 0),
            self.lights.is_some_and(Lights::any_lamp_has_shadows),
            self.maps.scale != Vec3::ZERO,
            self.has_occlusion,
            !self.waters.is_empty(),
            self.environment.fog.is_some(),
            self.shadows.suns.len() > 1,
            [ViewMode::Cascades, ViewMode::LightCounts].map(|mode| mode as u32).contains(&view.mode),
        ];
        Features(bits(needed) as u16)
    }
}

/// All that lights one camera's surfaces.
#[derive(Clone)]
pub(crate) struct CameraLighting {
    pub bindings: Vec<(u32, Resource)>,
    pub features: Features,
}

impl CameraLighting {
    fn with_screen(&self, texture: &wgpu::TextureView) -> Self {
        let mut lighting = self.clone();
        lighting.bindings[SCREEN as usize].1 = texture.resource();
        lighting
    }

    pub fn with_occlusion(&self, occlusion: &AmbientOcclusion) -> Self {
        self.with_screen(&occlusion.0)
    }

    /// For materials that read the picture behind them. It takes the place of ambient occlusion.
    pub fn with_picture(&self, picture: &PictureBehind) -> Self {
        self.with_screen(&picture.0)
    }

    /// The kernel for just this lighting and these `more` features. While that is being built, the general one stands in.
    pub fn kernel(
        &self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        wgsl: &'static Wgsl,
        entry: &'static str,
        more: u16,
    ) -> Kernel {
        let (general, special) =
            (Kernel::new(wgsl, entry), Kernel { wgsl, entry, features: Some(self.features.0 | more) });
        if !Features::starts_general(frame, &recorder.gpu) {
            return special;
        }
        recorder.prefetch(general);
        if frame.settings.shader_specialization && recorder.prefetch(special) { special } else { general }
    }
}

pub(crate) struct Lighting {
    clusters: Clusters,
    lobe_albedo: wgpu::TextureView,
    no_occlusion: wgpu::TextureView,
    comparison: wgpu::Sampler,
}

impl Lighting {
    pub fn new(recorder: &mut Recorder) -> Self {
        let lobe_albedo = lobe::albedo_table(recorder);
        let gpu = &recorder.gpu;
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let no_occlusion = gpu.texture(&Gpu::describe("no occlusion", UVec3::ONE, HDR, wgpu::TextureUsages::empty()));
        Self { clusters: Clusters::new(gpu), lobe_albedo, no_occlusion, comparison }
    }

    /// Clusters the lamps, and gathers the rest.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        inputs: LightingInputs,
        clustering: bool,
    ) -> CameraLighting {
        let LightingInputs { environment, maps, lights, waters, shadows, .. } = inputs;
        let suns = &shadows.suns;
        let (clusters, order) = match lights {
            Some(lights) => self.clusters.build(recorder, lights, view, clustering),
            None => self.clusters.none(),
        };
        let lamps = lights.map_or_else(|| order.resource(), |lights| lights.lamps.resource());
        let fog = environment.fog.unwrap_or(orogen_scene::Fog { density: 0.0, ..Default::default() });
        let fog_thinning = fog.thickness.map_or(0.0, f32::recip);
        let uniform = recorder.push(LightingUniform {
            unread: [0; 4],
            ambient: environment.ambient.to_vec3(),
            sun_count: suns.len() as u32,
            background_scale: maps.scale,
            roughest_level: (maps.reflections.texture().mip_level_count() - 1) as f32,
            background_turn: maps.turn,
            haze: if maps.is_sky() { environment.haze } else { 0.0 },
            padding_before_fog: 0,
            fog_color: fog.color.to_vec3(),
            fog_density: fog.density * ((fog.height - view.altitude()) * fog_thinning).clamp(-60.0, 20.0).exp(),
            fog_thinning,
            cascade_texel: (shadows.cascade_maps.texture().width() as f32).recip(),
            padding: [0; 2],
            clusters,
            padding_after_clusters: [0; 3],
            sun_on_level: suns.iter().map(|sun| sun.color * sun.to_light.y.max(0.0)).sum::<Vec3>()
                / std::f32::consts::PI,
            water_count: waters.len() as u32,
            waters: std::array::from_fn(|index| waters.get(index).copied().unwrap_or(WaterRow::zeroed())),
            first_sun: suns.first().copied().unwrap_or(SunRow::zeroed()),
            first_cascades: std::array::from_fn(|index| {
                shadows.cascades.get(index).copied().unwrap_or(CascadeRow::zeroed())
            }),
            first_ends: std::array::from_fn(|index| shadows.cascades.get(index).map_or(f32::MAX, |row| row.end)),
        });
        let (suns, cascades) = (recorder.push_all(suns), recorder.push_all(&shadows.cascades));
        let bindings = bindings![
            0 => maps.irradiance, 1 => uniform, 2 => recorder.linear, 3 => maps.reflections,
            4 => maps.haze, 5 => self.lobe_albedo, SCREEN => self.no_occlusion,
            7 => suns, 8 => lamps, 9 => order, 10 => self.clusters.masks,
            11 => cascades, 12 => shadows.cascade_maps, 13 => shadows.atlas, 14 => self.comparison,
        ];
        CameraLighting { bindings: bindings.to_vec(), features: inputs.features(view) }
    }
}
