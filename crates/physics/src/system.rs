//! Registers physics in the schedule.

use std::hash::Hasher;

use orogen_core::{GameObject, Stage, World, profile};
use orogen_terrain::Treads;

use crate::prelude::*;
use crate::sim::{Simulation, simulation, take, with};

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
