//! What a game spends its day on, through the Rust API: rays, characters and boxes on hilly ground.
//!
//! Each figure is the best of the rounds. Arguments: the number of rounds (3), and the names of the rows to run.

use std::time::Instant;

use glam::{Vec3, vec3};
use orogen_core::{GameObject, Time, World};
use orogen_physics::prelude::*;
use orogen_terrain::{Ground, Terrain};

const STEPS: u32 = 240;

fn hills() -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_terrain::register(&mut world);
    orogen_physics::register(&mut world);
    let terrain = Terrain::from_fn(257, 257, 1.0, |x, z| 4.0 * (x / 17.0).sin() * (z / 23.0).cos());
    world.spawn("ground").with(terrain.expect("the size is allowed"));
    world
}

/// Points on the ground, in a square grid 200 m wide.
fn spots(world: &World, count: u16) -> Vec<Vec3> {
    let side = f32::from(count).sqrt().ceil() as u16;
    let spot = |index: u16| {
        let [x, z] =
            [index % side, index / side].map(|place| (f32::from(place) + 0.5) * 200.0 / f32::from(side) - 100.0);
        vec3(x, world.height_at(x, z).unwrap_or(0.0), z)
    };
    (0..count).map(spot).collect()
}

/// The microseconds that `work` takes for each of `count` things in each step.
fn time(count: usize, mut work: impl FnMut(u32)) -> f64 {
    let started = Instant::now();
    (0..STEPS).for_each(&mut work);
    started.elapsed().as_secs_f64() * 1e6 / f64::from(STEPS) / count as f64
}

fn rays() -> f64 {
    let mut world = hills();
    let slanted = |(spot, index): (Vec3, u16)| {
        (spot.with_y(20.0), (Vec3::X * 0.5 * f32::from(index % 2)).rotate_y(index.into()) - Vec3::Y)
    };
    let rays: Vec<_> = spots(&world, 5000).into_iter().zip(0..).map(slanted).collect();
    time(rays.len(), |_| {
        assert!(rays.iter().all(|&(from, way)| world.raycast(from, way, 100.0, QueryFilter::SOLID).is_some()));
    })
}

fn characters(speed: f32) -> f64 {
    let mut world = hills();
    let places = spots(&world, 1000).into_iter();
    let spawn = |spot: Vec3| world.spawn("").at(spot + Vec3::Y * 0.05).with(CharacterController::default()).id();
    let all: Vec<GameObject> = places.map(spawn).collect();
    time(all.len(), |step| {
        let velocity = (Vec3::X * speed).rotate_y(step as f32 / 120.0);
        all.iter()
            .for_each(|&one| world.get_mut::<CharacterController>(one).into_iter().for_each(|it| it.walk(velocity)));
        world.step(Time::FRAME);
    })
}

fn boxes() -> f64 {
    let mut world = hills();
    for (spot, index) in spots(&world, 2000).into_iter().zip(0u16..) {
        world
            .spawn("")
            .at(spot + Vec3::Y * f32::from(2 + index % 5))
            .with(Collider::default())
            .with(RigidBody::default());
    }
    time(2000, |_| world.step(Time::FRAME))
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let rounds = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(3);
    type Row = (&'static str, fn() -> f64);
    let rows: [Row; 4] =
        [("rays", rays), ("walking", || characters(3.0)), ("standing", || characters(0.0)), ("boxes", boxes)];
    let is_named = |name: &str| arguments.iter().any(|argument| argument == name);
    for (name, run) in rows.iter().filter(|(name, _)| is_named(name) || !rows.iter().any(|(name, _)| is_named(name))) {
        println!("{name:<10}{:>8.3} µs for one, in one step", (0..rounds).map(|_| run()).fold(f64::MAX, f64::min));
    }
}
