//! Getting the simulation from its world, and starting it when it is first needed.

use orogen_core::World;

use super::Simulation;
use crate::prelude::{CharacterController, Collider, Joint, RigidBody};

/// Returns the simulation without syncing it, so it may be behind the world. It exists only while the world has
/// something physical, so other worlds pay nothing.
pub(crate) fn simulation(world: &World) -> Option<&Simulation> {
    world.global()
}

/// Takes the simulation out of the world, having brought it up to date.
pub(crate) fn take(world: &mut World) -> Option<Box<Simulation>> {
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
