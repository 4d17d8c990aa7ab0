//! Gathers one camera's lighting into a bind group, which deferred lighting, forward passes, the background and
//! particles share. Lamps are culled by clustered shading, and ambient occlusion is GTAO.
//!
//! To add an input, declare and use it in this folder's WGSL, pass it in [`LightingInputs`], and bind it in
//! [`Lighting::prepare`]. The bind group layouts are derived from the WGSL.

mod clusters;
mod lobe;
pub(crate) mod occlusion;
mod tables;

use bytemuck::Zeroable;
use glam::{UVec3, Vec2, Vec3};
use orogen_scene::Environment;

pub(crate) use clusters::CLUSTERS;
use clusters::{Clusters, Grid};

use crate::environment::{EnvironmentMaps, WeatherRow};
use crate::gpu::{Bindable, Gpu, HDR, Kernel, Recorder, Resource, SimplePipeline, Wgsl, bits};
use crate::scene::{DryRow, Lights, MOST_DRY_VOLUMES, MOST_WATERS, WaterRow};
use crate::settings::{FrameInfo, ViewMode};
use crate::shadows::{CascadeRow, MOST_CASCADES, ShadowMaps, SunRow};
use crate::surface::Features;
use crate::targets::{AmbientOcclusion, IndirectLightBuffer, OpaqueCopy};
use crate::view::View;

/// `engine_screen` in `shade.wgsl`.
const SCREEN: u32 = 6;
/// `engine_tables` in `weather.wgsl`.
const TABLES: u32 = 5;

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
        has_indirect: u32,
        fog_color: Vec3,
        fog_density: f32,
        fog_thinning: f32,
        cascade_texel: f32,
        has_soft_shadows: u32,
        dry_count: u32,
        clusters: Grid,
        padding_after_clusters: [u32; 3],
        fog_dims: f32,
        padding: [u32; 3],
        sun_on_level: Vec3,
        water_count: u32,
        waters: [WaterRow; MOST_WATERS],
        dry_volumes: [DryRow; MOST_DRY_VOLUMES],
        first_sun: SunRow,
        first_cascades: [CascadeRow; MOST_CASCADES],
        first_ends: [f32; MOST_CASCADES],
        weather: WeatherRow,
    }
}

/// The results of other passes that one camera's lighting needs.
#[derive(Clone, Copy)]
pub(crate) struct LightingInputs<'a> {
    pub environment: &'a Environment,
    pub maps: &'a EnvironmentMaps,
    /// `None` to leave the lamps out.
    pub lights: Option<&'a Lights>,
    pub waters: &'a [WaterRow],
    pub dry_volumes: &'a [DryRow],
    pub shadows: &'a ShadowMaps,
    /// Whether ambient occlusion will be added, once the depth is drawn.
    pub has_occlusion: bool,
    /// Whether indirect light will be added, once the depth is drawn.
    pub has_indirect: bool,
    pub has_soft_shadows: bool,
    pub weather: WeatherRow,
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
        let later = [
            self.has_indirect,
            !self.weather.is_fair(),
            self.has_soft_shadows,
            false,
            false,
            self.environment.time_of_day.is_some(),
        ];
        Features(bits(needed) | bits(later) << 12)
    }
}

/// All that lights one camera's surfaces.
#[derive(Clone)]
pub(crate) struct CameraLighting {
    pub bindings: Vec<(u32, Resource)>,
    pub features: Features,
    pub weather: WeatherRow,
}

impl CameraLighting {
    fn with_screen(&self, texture: &wgpu::TextureView) -> Self {
        let mut lighting = self.clone();
        lighting.bindings[SCREEN as usize].1 = texture.resource();
        lighting
    }

    pub fn tables(&self) -> &Resource {
        &self.bindings[TABLES as usize].1
    }

    pub fn with_occlusion(&self, occlusion: &AmbientOcclusion) -> Self {
        self.with_screen(&occlusion.0)
    }

    /// Binds indirect light in place of ambient occlusion, which it includes.
    pub fn with_indirect(&self, light: &IndirectLightBuffer) -> Self {
        self.with_screen(&light.0)
    }

    /// Binds the opaque picture, for materials that read it. It replaces both ambient occlusion and indirect light.
    pub fn with_picture(&self, picture: &OpaqueCopy) -> Self {
        self.with_screen(&picture.0)
    }

    /// Returns the kernel that is specialised for this lighting and the `more` features. While that is being compiled,
    /// returns the general kernel.
    pub fn kernel(
        &self,
        recorder: &mut Recorder,
        frame: &FrameInfo,
        wgsl: &'static Wgsl,
        entry: &'static str,
        more: u32,
    ) -> Kernel {
        let (general, special) =
            (Kernel::new(wgsl, entry), Kernel { wgsl, entry, features: Some(self.features.0 | more) });
        if !Features::starts_general(frame, &recorder.gpu) {
            return special;
        }
        recorder.prefetch(general);
        if frame.settings.shader_specialization && recorder.prefetch(special) { special } else { general }
    }

    /// Like `kernel`, for a render pipeline.
    pub fn pipeline(&self, recorder: &mut Recorder, frame: &FrameInfo, general: SimplePipeline) -> SimplePipeline {
        let special = SimplePipeline { features: Some(self.features.0), ..general };
        let is_ready = !Features::starts_general(frame, &recorder.gpu)
            || (frame.settings.shader_specialization && recorder.prefetch_simple(special));
        if is_ready { special } else { general }
    }
}

pub(crate) struct Lighting {
    clusters: Clusters,
    tables: wgpu::TextureView,
    no_occlusion: wgpu::TextureView,
    comparison: wgpu::Sampler,
}

impl Lighting {
    pub fn new(recorder: &mut Recorder) -> Self {
        let tables = tables::new(recorder, false);
        let gpu = &recorder.gpu;
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let no_occlusion = gpu.texture(&Gpu::describe("no occlusion", UVec3::ONE, HDR, wgpu::TextureUsages::empty()));
        Self { clusters: Clusters::new(gpu), tables, no_occlusion, comparison }
    }

    /// Clusters the lamps, and builds the camera's lighting bindings.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        inputs: LightingInputs,
        clustering: bool,
    ) -> CameraLighting {
        let LightingInputs { environment, maps, lights, waters, dry_volumes, shadows, .. } = inputs;
        let suns = &shadows.suns;
        if !inputs.weather.is_fair() && self.tables.texture().width() == lobe::SIDE {
            self.tables = tables::new(recorder, true);
        }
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
            haze: if maps.is_sky() {
                environment.haze * (1.0 + 14.0 * (inputs.weather.rain + 2.0 * inputs.weather.snow))
            } else {
                0.0
            },
            has_indirect: inputs.has_indirect.into(),
            fog_color: fog.color.to_vec3(),
            fog_density: fog.density * ((fog.height - view.altitude()) * fog_thinning).clamp(-60.0, 20.0).exp(),
            fog_thinning,
            cascade_texel: (shadows.cascade_maps.texture().width() as f32).recip(),
            has_soft_shadows: inputs.has_soft_shadows.into(),
            dry_count: dry_volumes.len() as u32,
            clusters,
            fog_dims: environment.heavens(None).is_some().into(),
            padding_after_clusters: [0; 3],
            padding: [0; 3],
            sun_on_level: suns.iter().map(|sun| sun.color * sun.to_light.y.max(0.0)).sum::<Vec3>()
                / std::f32::consts::PI,
            water_count: waters.len() as u32,
            waters: std::array::from_fn(|index| waters.get(index).copied().unwrap_or(WaterRow::zeroed())),
            dry_volumes: std::array::from_fn(|index| dry_volumes.get(index).copied().unwrap_or(DryRow::zeroed())),
            first_sun: suns.first().copied().unwrap_or(SunRow::zeroed()),
            first_cascades: std::array::from_fn(|index| {
                shadows.cascades.get(index).copied().unwrap_or(CascadeRow::zeroed())
            }),
            first_ends: std::array::from_fn(|index| shadows.cascades.get(index).map_or(f32::MAX, |row| row.end)),
            weather: inputs.weather,
        });
        let (suns, cascades) = (recorder.push_all(suns), recorder.push_all(&shadows.cascades));
        let bindings = bindings![
            0 => maps.irradiance, 1 => uniform, 2 => recorder.linear, 3 => maps.reflections,
            4 => maps.haze, TABLES => self.tables, SCREEN => self.no_occlusion,
            7 => suns, 8 => lamps, 9 => order, 10 => self.clusters.masks,
            11 => cascades, 12 => shadows.cascade_maps, 13 => shadows.atlas, 14 => self.comparison,
        ];
        CameraLighting { bindings: bindings.to_vec(), features: inputs.features(view), weather: inputs.weather }
    }
}
