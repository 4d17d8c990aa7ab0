//! What the scenes share: materials, the floor, the sun and the camera, in Orogen's units.

use std::f32::consts::PI;

use bevy::camera::{Exposure, RenderTarget, ShadowLodOrigin};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::CascadeShadowConfigBuilder;
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;

use crate::Mode;

pub struct Kit {
    pub cube: Handle<Mesh>,
    pub grey: Handle<StandardMaterial>,
    hues: Vec<Handle<StandardMaterial>>,
    target: Handle<Image>,
    mode: Mode,
}

impl Kit {
    pub fn new(world: &mut World, target: Handle<Image>, mode: Mode) -> Self {
        // Orogen's background after tone mapping, which Bevy doesn't apply to the clear colour.
        world.insert_resource(ClearColor(Color::linear_rgb(0.06, 0.11, 0.21)));
        // Bevy's matte surfaces give back 45% of ambient light, and Orogen's all of it.
        world.insert_resource(GlobalAmbientLight { brightness: 0.08 / 0.45, ..default() });
        if matches!(mode, Mode::Deferred | Mode::DeferredOcclusion) {
            world.insert_resource(DefaultOpaqueRendererMethod::deferred());
        }
        Self {
            cube: world.add_asset(Cuboid::default()),
            grey: world.add_asset(Color::linear_rgb(0.4, 0.4, 0.4)),
            hues: (0..64).map(|index| world.add_asset(hue(index))).collect(),
            target,
            mode,
        }
    }

    pub fn colored(&self, mesh: &Handle<Mesh>, index: u32) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(mesh.clone()), MeshMaterial3d(self.hues[index as usize % self.hues.len()].clone()))
    }

    pub fn floor(&self, world: &mut World, width: f32) {
        let transform = Transform::from_xyz(0.0, -0.5, 0.0).with_scale(vec3(width, 1.0, width));
        world.spawn((Mesh3d(self.cube.clone()), MeshMaterial3d(self.grey.clone()), transform));
    }

    /// Bevy's default shadows are the benchmark's: four cascades of 2,048².
    pub fn sun(&self, world: &mut World, shadow_distance: Option<f32>) {
        let mut sun = world.spawn((
            DirectionalLight { illuminance: 3.0, shadow_maps_enabled: shadow_distance.is_some(), ..default() },
            Transform::default().looking_to(vec3(1.0, -2.0, -1.0), Vec3::Y),
        ));
        if let Some(maximum_distance) = shadow_distance {
            let first_cascade_far_bound = f32::min(10.0, maximum_distance / 4.0);
            sun.insert(CascadeShadowConfigBuilder { maximum_distance, first_cascade_far_bound, ..default() }.build());
            if self.mode == Mode::OcclusionSun {
                sun.insert(OcclusionCulling);
            }
        }
    }

    /// `path` gives the camera's place and the way that it looks, by time. Spawn the lamps first.
    pub fn camera(&self, app: &mut App, path: impl Fn(f32) -> (Vec3, Vec3) + Send + Sync + 'static) {
        let clusters = clusters(app.world_mut());
        let mut camera = app.world_mut().spawn((
            Camera3d::default(),
            RenderTarget::Image(self.target.clone().into()),
            // Orogen's camera has no far plane.
            Projection::Perspective(PerspectiveProjection { fov: PI / 4.0, far: 100_000.0, ..default() }),
            // A factor of 1.
            Exposure { ev100: -1.2f32.log2() },
            Tonemapping::KhronosPbrNeutral,
            DebandDither::Disabled,
            Msaa::Off,
            ShadowLodOrigin,
            clusters,
        ));
        if self.mode != Mode::Default {
            camera.insert(DepthPrepass);
        }
        if matches!(self.mode, Mode::Deferred | Mode::DeferredOcclusion) {
            camera.insert(DeferredPrepass);
        }
        if matches!(self.mode, Mode::Occlusion | Mode::OcclusionSun | Mode::DeferredOcclusion) {
            camera.insert(OcclusionCulling);
        }
        app.add_systems(Update, move |time: Res<Time>, mut camera: Single<&mut Transform, With<Camera>>| {
            let (position, direction) = path(time.elapsed_secs());
            camera.set_if_neq(Transform::from_translation(position).looking_to(direction, Vec3::Y));
        });
    }
}

/// The light clusters that suit the lamps in `world`.
fn clusters(world: &mut World) -> ClusterConfig {
    let lamps = world.query::<&PointLight>().iter(world).len();
    // Measured, the CPU's clustering is faster in both scenes with lamps, and the GPU's finds none with one slice.
    world.resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    if lamps == 0 {
        return ClusterConfig::Single;
    }
    // One depth slice, as Bevy's manual advises for a layer of lights seen from above. Resizing would
    // coarsen the grid to fit a limit that only WebGL has.
    ClusterConfig::FixedZ { total: 4096, z_slices: 1, z_config: default(), dynamic_resizing: false }
}

/// Bevy's default shadows are the benchmark's: six faces of 1,024².
pub fn lamp(index: u32, candela: f32, range: f32, shadow_maps_enabled: bool) -> PointLight {
    PointLight { color: hue(index), intensity: 4.0 * PI * candela, range, shadow_maps_enabled, ..default() }
}

pub fn golden(index: u32) -> f32 {
    (f64::from(index) * 0.618_033_988_7).fract() as f32
}

fn hue(index: u32) -> Color {
    Color::hsv(360.0 * golden(index), 0.7, 0.9).to_linear().into()
}

pub fn side_of(count: u32) -> u32 {
    (count - 1).isqrt() + 1
}

pub fn grid(index: u32, side: u32, pitch: f32) -> Vec3 {
    (vec3((index % side) as f32, 0.0, (index / side) as f32) - vec3(1.0, 0.0, 1.0) * (side / 2) as f32) * pitch
}
