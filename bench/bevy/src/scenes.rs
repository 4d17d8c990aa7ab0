//! The scenes of crates/cli/src/bench, object for object.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy::transform::systems::StaticTransformOptimizations;
use clap::ValueEnum;

use crate::kit::{Kit, golden, grid, lamp, side_of};
use crate::runner::Runner;
use crate::{Options, foxes, terrain};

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
}

impl Scene {
    pub fn usual_count(self) -> u32 {
        match self {
            Self::Empty => 1,
            Self::Cubes => 1_000_000,
            Self::Moving => 200_000,
            Self::City => 90_000,
            Self::Lights => 10_000,
            Self::Lamps => 36,
            Self::Foxes => 5_000,
            Self::Terrain => 4096,
        }
    }
}

pub fn build(runner: &mut Runner, options: &Options, count: u32) -> Result<(), String> {
    let app = &mut runner.app;
    let kit = Kit::new(app.world_mut(), runner.target.clone(), options.mode);
    match options.scene {
        Scene::Empty => empty(app, &kit),
        Scene::Cubes => cubes(app, &kit, count),
        Scene::Moving => moving(app, &kit, count),
        Scene::City => city(app, &kit, count),
        Scene::Lights => lights(app, &kit, count),
        Scene::Lamps => lamps(app, &kit, count),
        Scene::Foxes => foxes::build(runner, &kit, count, options.model.as_deref().ok_or("give a `--model`")?)?,
        Scene::Terrain => terrain::build(app, &kit, count),
    }
    Ok(())
}

fn empty(app: &mut App, kit: &Kit) {
    let world = app.world_mut();
    world.spawn((kit.colored(&kit.cube, 0), Transform::from_xyz(0.0, 0.5, 0.0)));
    kit.floor(world, 20.0);
    kit.sun(world, Some(50.0));
    kit.camera(app, |_| (vec3(4.0, 3.0, 6.0), vec3(-4.0, -3.0, -6.0)));
}

fn cubes(app: &mut App, kit: &Kit, count: u32) {
    let world = app.world_mut();
    world.spawn_batch((0..count).map(|index| {
        let y = 1.0 - (2.0 * f64::from(index) + 1.0) / f64::from(count);
        let around = Vec2::from_angle(TAU * golden(index)) * (1.0 - y * y).sqrt() as f32;
        (kit.colored(&kit.cube, index), Transform::from_translation(vec3(around.x, y as f32, around.y) * 500.0))
    }));
    kit.sun(world, None);
    kit.camera(app, |time| (Vec3::ZERO, Quat::from_rotation_y(0.15 * time) * Vec3::NEG_Z));
}

fn moving(app: &mut App, kit: &Kit, count: u32) {
    cubes(app, kit, count);
    // Looking for still subtrees only costs time where everything moves.
    app.insert_resource(StaticTransformOptimizations::Disabled);
    app.add_systems(Update, |time: Res<Time>, mut cubes: Query<&mut Transform, With<Mesh3d>>| {
        let turn = Quat::from_rotation_y(time.delta_secs());
        cubes.par_iter_mut().for_each(|mut transform| transform.rotate(turn));
    });
}

fn city(app: &mut App, kit: &Kit, count: u32) {
    let (world, side) = (app.world_mut(), side_of(count));
    // Bevy's sphere has its poles on Z.
    let sphere = world.add_asset(Sphere::new(1.0).mesh().uv(32, 18).rotated_by(Quat::from_rotation_x(FRAC_PI_2)));
    world.spawn_batch((0..count).map(|index| {
        let height = 10.0 + 30.0 * golden(index);
        let transform = Transform::from_translation(grid(index, side, 20.0) + Vec3::Y * height / 2.0);
        (kit.colored(&kit.cube, index), transform.with_scale(vec3(12.0, height, 12.0)))
    }));
    for (corner, [x, z]) in (1..).zip([[-7.0, -7.0], [7.0, -7.0], [-7.0, 7.0], [7.0, 7.0]]) {
        world.spawn_batch((0..count).map(|index| {
            let transform = Transform::from_translation(grid(index, side, 20.0) + vec3(x, 1.0, z));
            (kit.colored(&sphere, index + corner), transform)
        }));
    }
    kit.floor(world, 20.0 * (side + 2) as f32);
    kit.sun(world, Some(500.0));
    kit.camera(app, |time| (vec3(10.0, 2.0, -5.0 * time), vec3(0.3, 0.1, -1.0)));
}

fn posts(app: &mut App, kit: &Kit) {
    #[derive(Component)]
    struct Circles;

    let world = app.world_mut();
    kit.floor(world, 220.0);
    world.spawn_batch((0..10_000).map(|index| {
        let transform = Transform::from_translation(grid(index, 100, 2.0) + vec3(1.0, 0.5, 1.0));
        (kit.colored(&kit.cube, index), transform.with_scale(vec3(0.4, 1.0, 0.4)))
    }));
    world.spawn((kit.colored(&kit.cube, 0), Circles));
    app.add_systems(Update, |time: Res<Time>, mut cube: Single<&mut Transform, With<Circles>>| {
        let (sin, cos) = time.elapsed_secs().sin_cos();
        cube.translation = vec3(6.0 + cos, 2.0, 6.0 + sin);
    });
}

fn lights(app: &mut App, kit: &Kit, count: u32) {
    #[derive(Component)]
    struct Orbit {
        home: Vec3,
        phase: f32,
    }

    posts(app, kit);
    let side = side_of(count);
    app.world_mut().spawn_batch((0..count).map(|index| {
        (lamp(index, 3.0, 3.0, false), Orbit { home: grid(index, side, 200.0 / side as f32), phase: index as f32 })
    }));
    app.add_systems(Update, |time: Res<Time>, mut lights: Query<(&Orbit, &mut Transform)>| {
        lights.par_iter_mut().for_each(|(orbit, mut transform)| {
            let (sin, cos) = (time.elapsed_secs() + orbit.phase).sin_cos();
            transform.translation = orbit.home + vec3(cos, 1.5, sin);
        });
    });
    kit.camera(app, |time| (vec3(time, 30.0, 100.0), vec3(0.0, -30.0, -70.0)));
}

fn lamps(app: &mut App, kit: &Kit, count: u32) {
    posts(app, kit);
    app.world_mut().spawn_batch((0..count).map(|index| {
        (lamp(index, 50.0, 15.0, true), Transform::from_translation(grid(index, side_of(count), 12.0) + Vec3::Y * 4.0))
    }));
    kit.camera(app, |time| (vec3(time, 40.0, 80.0), vec3(0.0, -40.0, -80.0)));
}
