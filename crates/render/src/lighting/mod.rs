//! Gathering all that lights one camera's surfaces into a bind group.

mod clusters;
mod lobe;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3};
use orogen_scene::Environment;

#[cfg(test)]
pub(crate) use clusters::CLUSTERS;
use clusters::{Clusters, Grid};

use crate::ViewMode;
use crate::environment::Surroundings;
use crate::gpu::{Bindable, Gpu, HDR, Recorder, Resource, Slice, bits};
use crate::scene::Lights;
use crate::shadows::{CascadeRow, MOST_CASCADES, ShadowMaps};
use crate::view::View;
use crate::water::{MOST_IN_VIEW, WaterRow};

pub(crate) const LAMP: &str = include_str!("lamp.wgsl");
pub(crate) const SURROUNDINGS: &str =
    concat!(include_str!("../environment/places.wgsl"), include_str!("surroundings.wgsl"));

/// `EngineLighting` in `surroundings.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LightingUniform {
    unread: [u32; 4],
    ambient: Vec3,
    sun_count: u32,
    background_scale: Vec3,
    roughest_level: f32,
    background_turn: Vec2,
    haze: f32,
    has_occlusion: u32,
    fog_color: Vec3,
    fog_density: f32,
    fog_thinning: f32,
    cascade_texel: f32,
    padding: [u32; 2],
    clusters: Grid,
    sun_on_level: Vec3,
    water_count: u32,
    waters: [WaterRow; MOST_IN_VIEW],
    first_sun: SunRow,
    first_cascades: [CascadeRow; MOST_CASCADES],
    first_ends: [f32; MOST_CASCADES],
}

/// `EngineSun` in `surroundings.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SunRow {
    pub to_light: Vec3,
    pub first_cascade: u32,
    pub color: Vec3,
    pub cascade_count: u32,
}

/// The parts of the lighting that a pipeline has, as the `FEATURE_*` bits of `surroundings.wgsl`.
///
/// Code that a frame never reaches still costs a GPU registers, and the software driver runs both
/// sides of every branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Features(pub u16);

impl Features {
    pub fn for_frame(view: &View, sources: &Sources) -> Self {
        let needed = [
            sources.suns.iter().any(|sun| sun.cascade_count > 0),
            sources.lights.is_some_and(|lights| lights.lamp_count() > 0),
            sources.lights.is_some_and(Lights::any_lamp_has_shadows),
            sources.surroundings.scale != Vec3::ZERO,
            sources.occlusion.is_some(),
            !sources.waters.is_empty(),
            sources.environment.fog.is_some(),
            sources.suns.len() > 1,
            [ViewMode::Cascades, ViewMode::LightCounts].map(|mode| mode as u32).contains(&view.mode),
        ];
        Self(bits(needed) as u16)
    }

    /// For a pipeline that a game has to wait for: all of them, so that its first lamp stalls
    /// nothing. The software driver would be several times slower with that.
    pub fn widened(self, gpu: &Gpu) -> Self {
        if gpu.is_software() { self } else { Self(u16::MAX) }
    }
}

/// What other passes have made for one camera.
#[derive(Clone)]
pub(crate) struct Sources<'a> {
    pub environment: &'a Environment,
    pub surroundings: &'a Surroundings,
    /// `None` to leave the lamps out.
    pub lights: Option<&'a Lights>,
    pub waters: &'a [WaterRow],
    pub suns: &'a [SunRow],
    pub shadows: ShadowMaps,
    pub occlusion: Option<wgpu::TextureView>,
}

/// All that lights one camera's surfaces.
pub(crate) struct CameraLighting {
    pub group: wgpu::BindGroup,
    /// The group's uniform, which the background needs too.
    pub uniform: Slice,
    /// The group's entries, for pipelines with a layout of their own.
    pub bindings: Vec<(u32, Resource)>,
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
        layout: &wgpu::BindGroupLayout,
        view: &View,
        sources: Sources,
        clustering: bool,
    ) -> CameraLighting {
        let Sources { environment, surroundings, lights, waters, suns, shadows, occlusion } = sources;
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
            background_scale: surroundings.scale,
            roughest_level: (surroundings.reflections.texture().mip_level_count() - 1) as f32,
            background_turn: surroundings.turn,
            haze: if surroundings.is_sky() { environment.haze } else { 0.0 },
            has_occlusion: occlusion.is_some().into(),
            fog_color: fog.color.to_vec3(),
            fog_density: fog.density * ((fog.height - view.altitude()) * fog_thinning).clamp(-60.0, 20.0).exp(),
            fog_thinning,
            cascade_texel: (shadows.cascade_maps.texture().width() as f32).recip(),
            padding: [0; 2],
            clusters,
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
            0 => surroundings.irradiance, 1 => uniform, 2 => recorder.linear, 3 => surroundings.reflections,
            4 => surroundings.haze, 5 => self.lobe_albedo, 6 => occlusion.as_ref().unwrap_or(&self.no_occlusion),
            7 => suns, 8 => lamps, 9 => order, 10 => self.clusters.masks,
            11 => cascades, 12 => shadows.cascade_maps, 13 => shadows.atlas, 14 => self.comparison,
        ];
        CameraLighting { group: recorder.bind(layout, bindings), uniform, bindings: bindings.to_vec() }
    }
}
