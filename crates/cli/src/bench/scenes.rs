//! The benchmark scenes, built as any game would build them.

use std::f32::consts::TAU;
use std::path::Path;

use clap::ValueEnum;
use orogen::prelude::*;
use orogen::{Error, Mask};

#[derive(Clone, Copy, ValueEnum)]
pub enum Scene {
    /// One cube on a floor
    Empty,
    /// Still cubes all around the camera
    Cubes,
    /// The same, each turned every frame
    Moving,
    /// A street among towers and spheres, with shadows
    City,
    /// Moving point lights over a field of posts
    Lights,
    /// Still point lights with shadows, and one moving cube
    Lamps,
    /// A crowd of one animated model, with shadows
    Foxes,
    /// A flight over terrain, with shadows
    Terrain,
    /// A walk through trees and grass on 4 km of layered terrain, with sky and shadows
    Forest,
    /// A run on an SRTM tile that is refined to 1 m, with default settings
    Hike,
    /// A flight at 200 m/s over a folder of tiles that is refined to 1 m, with default settings
    Flight,
    /// A fountain of lit, sorted particles
    Particles,
    /// The demo game, played along its trail with so many beacons lit
    Beacons,
}

impl Scene {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn usual_and_largest_count(self) -> (u32, u32) {
        match self {
            Self::Empty => (1, u32::MAX),
            Self::Cubes => (1_000_000, 2_500_000),
            Self::Moving => (200_000, 2_500_000),
            Self::City => (90_000, 500_000),
            Self::Lights => (10_000, 1_000_000),
            Self::Lamps => (36, 10_000),
            Self::Foxes => (5_000, 50_000),
            Self::Terrain => (4096, Heightmap::MAX_SIDE - 1),
            Self::Forest => (1_000_000, 10_000_000),
            Self::Hike => (1, u32::MAX),
            Self::Flight => (100, 400),
            Self::Particles => (1_000_000, 2_000_000),
            Self::Beacons => (1, u32::MAX),
        }
    }

    pub fn usual_count(self) -> u32 {
        self.usual_and_largest_count().0
    }

    pub fn build(self, world: &mut World, count: u32, model: Option<&Path>) -> Result {
        let largest = self.usual_and_largest_count().1;
        if count > largest {
            return Err(Error::new(format!(
                "`--count {count}` is more than the `{}` benchmark's limit of {largest}",
                self.name()
            )));
        }
        // A plain background and no indirect light, as in the engines that these scenes are compared with.
        let plain = Environment::plain([0.1, 0.15, 0.25], Color::grey(0.08));
        *world.environment_mut() = Environment { indirect_light: false, ..plain };
        let kit = Kit::new();
        match self {
            Self::Empty => empty(world, &kit),
            Self::Cubes => cubes(world, &kit, count, false),
            Self::Moving => cubes(world, &kit, count, true),
            Self::City => city(world, &kit, count),
            Self::Lights => lights(world, &kit, count),
            Self::Lamps => lamps(world, &kit, count),
            Self::Foxes => return super::foxes::build(world, &kit, count, model),
            Self::Terrain => return terrain(world, &kit, count),
            Self::Forest => return forest(world, count),
            Self::Hike => return super::landscapes::hike(world),
            Self::Flight => return super::landscapes::flight(world, count),
            Self::Particles => return super::particles::build(world, &kit, count),
            Self::Beacons => return beacons(world, count),
        }
        Ok(())
    }
}

fn beacons(world: &mut World, lit: u32) -> Result {
    *world.environment_mut() = Environment::default();
    orogen_demo::setup(world)?;
    orogen_demo::resume_at(world, (lit as usize).min(orogen_demo::BEACONS - 1))?;
    world.spawn("pilot").with(Each(|me: &mut Object, _| orogen_demo::follow_advice(me.world)));
    Ok(())
}

/// Runs a function every frame, with the time.
#[derive(Clone)]
pub(super) struct Each<F>(pub F);

impl<F: Fn(&mut Object, f32) + Clone + Send + Sync + 'static> Behaviour for Each<F> {
    fn update(&mut self, me: &mut Object) {
        let time = me.time().elapsed() as f32;
        self.0(me, time);
    }
}

pub(super) struct Kit {
    cube: Handle<Mesh>,
    hues: Vec<Handle<Material>>,
    grey: Handle<Material>,
}

impl Kit {
    fn new() -> Self {
        let hues = (0..64).map(|index| Material::new(hue(index)).into()).collect();
        Self { cube: Mesh::cube().into(), hues, grey: Material::new(Color::grey(0.4)).into() }
    }

    fn colored(&self, mesh: &Handle<Mesh>, index: u32) -> MeshRenderer {
        MeshRenderer::new(mesh, &self.hues[index as usize % self.hues.len()])
    }

    pub fn floor(&self, world: &mut World, width: f32) {
        world
            .spawn("floor")
            .at([0.0, -0.5, 0.0])
            .scaled([width, 1.0, width])
            .with(MeshRenderer::new(&self.cube, &self.grey));
    }
}

pub(super) fn golden(index: u32) -> f32 {
    (f64::from(index) * 0.618_033_988_7).fract() as f32
}

fn hue(index: u32) -> Color {
    Color::hsv(360.0 * golden(index), 0.7, 0.9)
}

pub(super) fn side_of(count: u32) -> u32 {
    (count - 1).isqrt() + 1
}

pub(super) fn grid(index: u32, side: u32, pitch: f32) -> Vec3 {
    (vec3((index % side) as f32, 0.0, (index / side) as f32) - vec3(1.0, 0.0, 1.0) * (side / 2) as f32) * pitch
}

/// Spawns a moving camera. `path` gives its position and view direction at a time.
pub(super) fn camera(
    world: &mut World,
    path: impl Fn(f32) -> (Vec3, Vec3) + Clone + Send + Sync + 'static,
) -> &mut Camera {
    let camera =
        Camera { antialiasing: Antialiasing::None, bloom: 0.0, ambient_occlusion: 0.0, ..Camera::perspective(45.0) };
    let follow = Each(move |me: &mut Object, time| {
        let (position, direction) = path(time);
        me.set_position(position);
        me.set_rotation(orogen::look_rotation(direction).unwrap_or_default());
    });
    let object = world.spawn("camera").with(camera).with(follow).id();
    world.get_mut(object).expect("it was just added")
}

pub(super) fn sun(world: &mut World, shadow_distance: Option<f32>) {
    let light = Light { shadow_distance, ..Light::directional(3.0) }.with_shadows(shadow_distance.is_some());
    world.spawn("sun").looking_at([1.0, -2.0, -1.0]).with(light);
}

fn empty(world: &mut World, kit: &Kit) {
    world.spawn("cube").at([0.0, 0.5, 0.0]).with(kit.colored(&kit.cube, 0));
    kit.floor(world, 20.0);
    sun(world, Some(50.0));
    camera(world, |_| (vec3(4.0, 3.0, 6.0), vec3(-4.0, -3.0, -6.0)));
}

fn cubes(world: &mut World, kit: &Kit, count: u32, moving: bool) {
    #[derive(Clone)]
    struct Turns;
    impl Component for Turns {}

    for index in 0..count {
        let y = 1.0 - (2.0 * f64::from(index) + 1.0) / f64::from(count);
        let around = Vec2::from_angle(TAU * golden(index)) * (1.0 - y * y).sqrt() as f32;
        let mut cube =
            world.spawn("").at(vec3(around.x, y as f32, around.y) * 500.0).with(kit.colored(&kit.cube, index));
        if moving {
            cube.add(Turns);
        }
    }
    let turn = Quat::from_rotation_y(1.0 / 60.0);
    world
        .spawn("turner")
        .with(Each(move |me: &mut Object, _| me.world.par_each(|_: &mut Turns, transform| transform.rotate(turn))));
    sun(world, None);
    camera(world, |time| (Vec3::ZERO, Quat::from_rotation_y(0.15 * time) * Vec3::NEG_Z));
}

fn city(world: &mut World, kit: &Kit, count: u32) {
    let (side, sphere) = (side_of(count), Handle::new(Shape::Sphere.mesh_with([32, 18])));
    for index in 0..count {
        let (lot, height) = (grid(index, side, 20.0), 10.0 + 30.0 * golden(index));
        world
            .spawn("")
            .at(lot + Vec3::Y * height / 2.0)
            .scaled([12.0, height, 12.0])
            .with(kit.colored(&kit.cube, index));
        for (corner, [x, z]) in (1..).zip([[-7.0, -7.0], [7.0, -7.0], [-7.0, 7.0], [7.0, 7.0]]) {
            world.spawn("").at(lot + vec3(x, 1.0, z)).scaled([2.0; 3]).with(kit.colored(&sphere, index + corner));
        }
    }
    kit.floor(world, 20.0 * (side + 2) as f32);
    sun(world, Some(500.0));
    camera(world, |time| (vec3(10.0, 2.0, -5.0 * time), vec3(0.3, 0.1, -1.0)));
}

fn posts(world: &mut World, kit: &Kit) {
    kit.floor(world, 220.0);
    for index in 0..10_000 {
        world
            .spawn("")
            .at(grid(index, 100, 2.0) + vec3(1.0, 0.5, 1.0))
            .scaled([0.4, 1.0, 0.4])
            .with(kit.colored(&kit.cube, index));
    }
    let circle = Each(|me: &mut Object, time: f32| me.set_position([6.0 + time.cos(), 2.0, 6.0 + time.sin()]));
    world.spawn("cube").with(kit.colored(&kit.cube, 0)).with(circle);
}

fn lights(world: &mut World, kit: &Kit, count: u32) {
    posts(world, kit);
    let side = side_of(count);
    for index in 0..count {
        let home = grid(index, side, 200.0 / side as f32);
        world.spawn("").with(Light::point(3.0, 3.0).with_color(hue(index))).with(Each(
            move |me: &mut Object, time: f32| {
                let (sin, cos) = (time + index as f32).sin_cos();
                me.set_local_position(home + vec3(cos, 1.5, sin));
            },
        ));
    }
    camera(world, |time| (vec3(time, 30.0, 100.0), vec3(0.0, -30.0, -70.0)));
}

fn lamps(world: &mut World, kit: &Kit, count: u32) {
    posts(world, kit);
    for index in 0..count {
        let lamp = Light::point(50.0, 15.0).with_color(hue(index)).with_shadows(true);
        world.spawn("").at(grid(index, side_of(count), 12.0) + Vec3::Y * 4.0).with(lamp);
    }
    camera(world, |time| (vec3(time, 40.0, 80.0), vec3(0.0, -40.0, -80.0)));
}

fn terrain(world: &mut World, kit: &Kit, cells: u32) -> Result {
    let height = |x: f32, z: f32| {
        let octave = |octave: i32| {
            let (frequency, phase) = (2f32.powi(octave) / 512.0, octave as f32);
            160.0 / 2.2f32.powi(octave) * (frequency * x + phase).sin() * (frequency * z + 2.0 * phase).cos()
        };
        (0..8).map(octave).sum()
    };
    world
        .spawn("terrain")
        .with(Terrain { material: Some(kit.grey.clone()), ..Terrain::from_fn(cells + 1, cells + 1, 1.0, height)? });
    sun(world, Some(2000.0));
    camera(world, move |time| (vec3(0.0, 300.0, 0.45 * cells as f32 - 50.0 * time), vec3(0.0, -0.25, -1.0)));
    Ok(())
}

fn forest(world: &mut World, trees: u32) -> Result {
    const WIDTH: f32 = 4096.0;
    const STRIPS: u32 = 128;

    // Trees stand everywhere but on the two middle strips, which the camera walks along.
    let mask: Handle<Mask> =
        Mask::from_fn(STRIPS, 1, |strip, _| f32::from(strip.abs_diff(STRIPS - 1 - strip) > 1))?.into();
    let density = trees as f32 / (WIDTH * WIDTH) * STRIPS as f32 / (STRIPS - 2) as f32;
    let wood = |prop, share: f32| Scatter { mask: Some(mask.clone()), ..Scatter::of_prop(prop, share * density) };
    let terrain = Terrain {
        cell_size: Some(Vec2::splat(2.0)),
        height_range: Some([0.0, 600.0]),
        scatter: vec![wood(Prop::Pine, 0.8), wood(Prop::Birch, 0.2), Scatter::of_prop(Prop::Grass, 6.0)],
        ..Terrain::new(Heightmap::generate(2049, 7)?)
    };
    let ground = terrain.surface();
    world.spawn("terrain").with(terrain);
    *world.environment_mut() = Environment::default();
    sun(world, Some(500.0));
    camera(world, move |time| {
        let z = 5.0 * time - 900.0;
        (vec3(0.0, ground.height_at(0.0, z).unwrap_or_default() + 2.0, z), vec3(0.0, -0.15, 1.0))
    })
    .antialiasing = Antialiasing::Taa;
    Ok(())
}
