//! Registers physics in the schedule, and owns the simulation's lifetime.

use std::hash::Hasher;

use orogen_core::{GameObject, Stage, World, profile};
use orogen_terrain::Treads;

use crate::prelude::*;
use crate::sim::Simulation;

/// Registers the physics components for scene files, and adds their systems to the world. A `Game` calls this.
pub fn register(world: &mut World) {
    world.register::<Collider>("collider");
    world.register::<RigidBody>("rigid_body");
    world.register::<Joint>("joint");
    world.register::<PhysicsSettings>("physics");
    world.register::<CharacterController>("character_controller");
    world.register::<Player>("player");
    world.register::<FirstPersonCamera>("first_person_camera");
    world.register::<ThirdPersonCamera>("third_person_camera");
    world.register::<Vehicle>("vehicle");
    world.register::<Wheel>("wheel");
    world.register::<Boat>("boat");
    world.set_ray_caster(crate::query::cast_at_solids);
    world.route_travel(crate::sim::take_travel);
    // Sync before the step, to separate moves made between steps from moves made in one, which are interpolated.
    world.add_system(Stage::FixedStart, "physics", |world| {
        if simulation(world).is_some_and(Simulation::has_kinematic_bodies) {
            with(world, |_, _| ());
        }
    });
    world.add_system(Stage::Sync, "treads", list_treads);
    if world.add_system(Stage::Physics, "physics", step) {
        world.also_hash(hash);
    }
    crate::ragdoll::register(world);
}

fn list_treads(world: &mut World) {
    if world.find_with::<orogen_terrain::Terrain>().is_some() {
        let characters = world.each::<CharacterController>().map(|(id, it)| (id, it.radius)).collect();
        *world.global_mut() = Treads(characters);
    }
}

/// Returns the simulation without syncing it, so it may be behind the world. It exists only while the world has
/// something physical, so other worlds pay nothing.
pub(crate) fn simulation(world: &World) -> Option<&Simulation> {
    world.global()
}

/// Takes the simulation out of the world, having brought it up to date.
fn take(world: &mut World) -> Option<Box<Simulation>> {
    let is_needed = simulation(world).is_some()
        || world.find_with::<Collider>().is_some()
        || world.find_with::<RigidBody>().is_some()
        || world.find_with::<CharacterController>().is_some()
        || world.find_with::<Joint>().is_some();
    is_needed.then(|| take_or_start(world))
}

pub(crate) fn take_or_start(world: &mut World) -> Box<Simulation> {
    // Run pending `on_destroy` callbacks now, while they can still query physics.
    world.flush();
    let mut simulation: Box<Simulation> = world.take_global().unwrap_or_else(|| Simulation::new(world).into());
    simulation.catch_up(world);
    simulation
}

/// Runs `work` with the simulation up to date, if the world needs one.
pub(crate) fn with<R>(world: &mut World, work: impl FnOnce(&mut World, Option<&mut Simulation>) -> R) -> R {
    let mut simulation = take(world);
    let result = work(world, simulation.as_deref_mut());
    simulation.into_iter().for_each(|simulation| world.set_global(simulation));
    result
}

fn step(world: &mut World) {
    let Some(mut simulation) = take(world) else { return };
    let _span = profile::span("physics");
    simulation.step(world);
    if simulation.is_abandoned(world) {
        return;
    }
    let news = std::mem::take(&mut simulation.touches.news);
    world.set_global(simulation);
    news.into_iter().for_each(|report| report.deliver(world));
}

fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    for seconds in world.get::<Player>(object).iter().flat_map(|player| player.grace) {
        hash.write(&seconds.to_le_bytes());
    }
    simulation(world).inspect(|simulation| simulation.hash(object, hash));
}
