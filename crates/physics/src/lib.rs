//! Bodies, colliders, joints, queries, characters, vehicles and buoyancy, on rapier.
//!
//! The components are plain data. A simulation mirrors them through the world's journal, steps after `fixed_update`,
//! and writes poses and velocities back. Rapier finds and solves contacts. Continuous collision (`ccd`), triggers and
//! the character controller are our own. Rapier gets terrain as tiles near bodies, while queries and characters read it
//! directly.
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

mod body;
mod ccd;
mod character;
mod collider;
mod driving;
mod frame;
mod joint;
mod land;
mod physics;
mod query;
mod ragdoll;
mod settings;
mod sim;
mod system;
mod vehicle;
mod water;

pub use query::{Scenery, SceneryShapes};
pub use system::register;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::body::RigidBody;
    pub use crate::character::{CharacterController, FirstPersonCamera, Footing, Player, ThirdPersonCamera};
    pub use crate::collider::{Collider, ColliderShape};
    pub use crate::joint::{Joint, JointKind};
    pub use crate::physics::{Physics, PhysicsStats};
    pub use crate::query::{Hit, Ignoring, Queries, QueryFilter, ScreenRay, Volume};
    pub use crate::ragdoll::{Ragdoll, RagdollLimb};
    pub use crate::settings::PhysicsSettings;
    pub use crate::vehicle::{Vehicle, Wheel};
    pub use crate::water::Boat;
}

/// The limit, in metres, on the position and size of anything that collides. Beyond it an `f32` has no fractions left.
const FARTHEST: f32 = 1e7;

const OUT_OF_RANGE: &str = "its position and scale must be within ±10,000,000";

/// The speed limit in metres a second, which bounds the ground that one step can cover.
const FASTEST: f32 = 2000.0;

/// Returns the message of the first rule that does not hold. Every `check` is written with this.
fn require<const N: usize>(rules: [(bool, &str); N]) -> Result<(), String> {
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, message)| Err(message.to_owned()))
}

/// Whether each number is from 0 to 1e9.
fn are_amounts<const N: usize>(numbers: [f32; N]) -> bool {
    numbers.iter().all(|number| (0.0..=1e9).contains(number))
}

/// Whether each part is within ±[`FARTHEST`].
fn is_near(vector: glam::Vec3) -> bool {
    vector.abs().cmple(glam::Vec3::splat(FARTHEST)).all()
}

/// Reports what is wrong with an object's component.
fn fail(world: &mut orogen_core::World, object: orogen_core::GameObject, component: &str, message: &str) {
    if let Some(name) = world.object(object).map(|object| object.describe()) {
        world.fail(orogen_core::Error::new(format!("{name}: {component}: {message}")));
    }
}

/// Returns a copy of each active component of a type. Invalid ones are reported and left out.
fn valid_components<T: orogen_core::Component>(
    world: &mut orogen_core::World,
    name: &str,
) -> Vec<(orogen_core::GameObject, T)> {
    let active = world.each::<T>().filter(|(object, _)| world.object(*object).is_some_and(|it| it.is_active()));
    let mut all = Vec::from_iter(active.map(|(object, component)| (object, component.clone())));
    all.retain(|(object, component)| component.check().map_err(|message| fail(world, *object, name, &message)).is_ok());
    all
}
