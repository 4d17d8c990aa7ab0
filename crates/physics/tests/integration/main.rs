//! Physics in a world with no GPU, against formulas and brute force.

mod bad_input;
mod bodies;
mod callbacks;
mod cameras;
mod characters;
mod continuous;
mod far;
mod humanoids;
mod interpolation;
mod joints;
mod objects;
mod placing;
mod queries;
mod random;
mod seams;
mod squeezing;
mod terrain;
mod threads;
mod travel;
mod triggers;
mod vehicles;
mod water;

use std::sync::Arc;

use glam::Vec3;
use orogen_core::{Behaviour, Collision, CollisionKind, GameObject, Object, Time, World};
use orogen_physics::prelude::*;
use orogen_scene::Mesh;
use orogen_terrain::Terrain;

const G: f32 = 9.81;
const ALL: QueryFilter = QueryFilter::SOLID;

fn world() -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_terrain::register(&mut world);
    orogen_physics::register(&mut world);
    world
}

/// A world with a floor whose top is at 0.
fn floored() -> World {
    let mut world = world();
    block(&mut world, [0.0, -0.5, 0.0], [200.0, 1.0, 200.0]);
    world
}

fn block(world: &mut World, at: impl Into<Vec3>, size: impl Into<Vec3>) -> GameObject {
    world.spawn("block").at(at).scaled(size).with(Collider::default()).id()
}

fn ball(world: &mut World, at: impl Into<Vec3>, radius: f32) -> GameObject {
    world.spawn("ball").at(at).with(Collider::sphere(radius)).with(RigidBody::default()).id()
}

fn cube(world: &mut World, at: impl Into<Vec3>) -> GameObject {
    world.spawn("cube").at(at).with(Collider::default()).with(RigidBody::default()).id()
}

fn character(world: &mut World, at: impl Into<Vec3>) -> GameObject {
    world.spawn("character").at(at).with(CharacterController::default()).id()
}

fn land(world: &mut World, samples: u32, cell: f32, height: impl Fn(f32, f32) -> f32 + Sync) -> GameObject {
    world.spawn("terrain").with(Terrain::from_fn(samples, samples, cell, height).unwrap()).id()
}

/// The kinds of level floor, each with its top at 0.
const FLOORS: [fn(&mut World) -> GameObject; 4] = [
    |world| block(world, [0.0, -0.5, 0.0], [200.0, 1.0, 200.0]),
    |world| block(world, [0.0, -0.005, 0.0], [40.0, 0.01, 40.0]),
    |world| world.spawn("floor").scaled([40.0, 1.0, 40.0]).with(of_mesh(Mesh::plane())).id(),
    |world| land(world, 41, 1.0, |_, _| 0.0),
];

fn of_mesh(mesh: Mesh) -> Collider {
    Collider { mesh: Some(mesh.into()), ..Collider::mesh() }
}

fn hull_of(mesh: Mesh) -> Collider {
    Collider { mesh: Some(mesh.into()), ..Collider::convex() }
}

fn platform(world: &mut World, at: impl Into<Vec3>, size: impl Into<Vec3>) -> GameObject {
    world.spawn("platform").at(at).scaled(size).with(Collider::default()).with(RigidBody::kinematic()).id()
}

fn put(world: &mut World, object: GameObject, at: impl Into<Vec3>) {
    world.object_mut(object).unwrap().set_position(at);
}

fn weightless(velocity: impl Into<Vec3>) -> RigidBody {
    RigidBody { gravity_scale: 0.0, ..RigidBody::default() }.with_velocity(velocity)
}

fn hills(x: f32, z: f32) -> f32 {
    3.0 * (x * 0.11).sin() * (z * 0.07).cos() + 0.4 * (x * 0.5 + z * 0.3).sin()
}

#[track_caller]
fn run(world: &mut World, frames: u32) {
    for _ in 0..frames {
        world.step(Time::FRAME);
        world.take_failures().unwrap();
    }
}

fn position(world: &World, object: GameObject) -> Vec3 {
    world.object(object).unwrap().position()
}

fn body(world: &mut World, object: GameObject) -> &mut RigidBody {
    world.get_mut(object).unwrap()
}

fn controller(world: &mut World, object: GameObject) -> &mut CharacterController {
    world.get_mut(object).unwrap()
}

#[track_caller]
fn near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn at(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}

type Work = Arc<dyn Fn(&mut Object) + Send + Sync>;

/// Runs a closure in `fixed_update`, `update` or `late_update`: phase 0, 1 or 2.
#[derive(Clone)]
struct InPhase(u8, Work);

fn in_phase(phase: u8, work: impl Fn(&mut Object) + Send + Sync + 'static) -> InPhase {
    InPhase(phase, Arc::new(work))
}

impl InPhase {
    fn run(&self, phase: u8, me: &mut Object) {
        if self.0 == phase {
            self.1(me);
        }
    }
}

impl Behaviour for InPhase {
    const SAVED: bool = false;

    fn fixed_update(&mut self, me: &mut Object) {
        self.run(0, me);
    }

    fn update(&mut self, me: &mut Object) {
        self.run(1, me);
    }

    fn late_update(&mut self, me: &mut Object) {
        self.run(2, me);
    }
}

#[derive(Clone, Default)]
struct Log(Vec<(CollisionKind, Collision)>);

impl Behaviour for Log {
    fn on_collision_enter(&mut self, _: &mut Object, collision: &Collision) {
        self.0.push((CollisionKind::Enter, *collision));
    }

    fn on_collision_exit(&mut self, _: &mut Object, collision: &Collision) {
        self.0.push((CollisionKind::Exit, *collision));
    }

    fn on_trigger_enter(&mut self, _: &mut Object, collision: &Collision) {
        self.0.push((CollisionKind::TriggerEnter, *collision));
    }

    fn on_trigger_exit(&mut self, _: &mut Object, collision: &Collision) {
        self.0.push((CollisionKind::TriggerExit, *collision));
    }
}

fn listen(world: &mut World, objects: &[GameObject]) {
    objects.iter().for_each(|&object| world.object_mut(object).unwrap().add(Log::default()));
}

fn heard(world: &World, object: GameObject) -> Vec<(CollisionKind, GameObject)> {
    world.get::<Log>(object).unwrap().0.iter().map(|(kind, collision)| (*kind, collision.other)).collect()
}

struct Random(u64);

impl Random {
    fn within(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    fn below(&mut self, count: usize) -> usize {
        self.within(0.0, count as f32) as usize % count
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.within(-reach, reach)))
    }
}
