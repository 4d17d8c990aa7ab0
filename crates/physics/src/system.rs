//! Physics' place in the frame.

use std::hash::Hasher;

use orogen_core::{GameObject, World, profile};

use crate::prelude::*;
use crate::sim::Simulation;

/// Lets scene files hold the physics components, and has the world's fixed steps run them. A `Game` does this.
pub fn register(world: &mut World) {
    world.register::<Collider>("collider");
    world.register::<RigidBody>("rigid_body");
    world.register::<Joint>("joint");
    world.register::<PhysicsSettings>("physics");
    world.register::<CharacterController>("character_controller");
    world.register::<Player>("player");
    world.register::<FirstPersonCamera>("first_person_camera");
    world.register::<ThirdPersonCamera>("third_person_camera");
    if !std::mem::replace(&mut world.global_mut::<Slot>().is_registered, true) {
        // What moved between steps is told apart here from what moves in one, which is interpolated.
        world.before_fixed_update(|world| {
            if simulation(world).is_some_and(Simulation::has_kinematic_bodies) {
                with(world, |_, _| ());
            }
        });
        world.after_fixed_update(step);
        world.also_hash(hash);
        world.route_travel(crate::sim::take_travel);
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    /// Empty while the world has nothing physical, so that such a world pays nothing.
    simulation: Option<Box<Simulation>>,
    is_registered: bool,
    /// `None` until they are first shown.
    pub shows_colliders: Option<bool>,
}

/// The simulation as it was left, which may be behind the world.
pub(crate) fn simulation(world: &World) -> Option<&Simulation> {
    world.global::<Slot>()?.simulation.as_deref()
}

/// Takes the simulation out of the world, having brought it up to date.
fn take(world: &mut World) -> Option<Box<Simulation>> {
    let is_needed = simulation(world).is_some()
        || world.find_with::<Collider>().is_some()
        || world.find_with::<RigidBody>().is_some()
        || world.find_with::<CharacterController>().is_some()
        || world.find_with::<Joint>().is_some();
    if !is_needed {
        return None;
    }
    // Any `on_destroy` runs now, while it can still ask physics.
    world.flush();
    let mut simulation = world.global_mut::<Slot>().simulation.take().unwrap_or_else(|| Simulation::new(world).into());
    simulation.catch_up(world);
    Some(simulation)
}

/// Runs `work` with the simulation up to date, if the world needs one.
pub(crate) fn with<R>(world: &mut World, work: impl FnOnce(&mut World, Option<&mut Simulation>) -> R) -> R {
    let mut simulation = take(world);
    let result = work(world, simulation.as_deref_mut());
    if simulation.is_some() {
        world.global_mut::<Slot>().simulation = simulation;
    }
    result
}

fn step(world: &mut World) {
    let Some(mut simulation) = take(world) else { return };
    let _span = profile::span("physics");
    simulation.step(world);
    if simulation.is_abandoned(world) {
        return;
    }
    let mut news = std::mem::take(&mut simulation.touches.news);
    world.global_mut::<Slot>().simulation = Some(simulation);
    if !news.is_empty() {
        news.drain(..).for_each(|report| report.deliver(world));
        world.global_mut::<Slot>().simulation.iter_mut().for_each(|all| all.touches.news = std::mem::take(&mut news));
    }
}

fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    for seconds in world.get::<Player>(object).iter().flat_map(|player| player.grace) {
        hash.write(&seconds.to_le_bytes());
    }
    simulation(world).inspect(|simulation| simulation.hash(object, hash));
}
