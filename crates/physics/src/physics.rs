//! Pushing bodies, and asking how they are.

use glam::Vec3;
use orogen_core::{Error, GameObject, Stage, World};
use rapier3d::dynamics;

use crate::prelude::{Footing, PhysicsSettings};
use crate::sim::{self, Simulation};
use crate::system;

/// What a [`World`] can do with its bodies.
///
/// A force or an impulse is in world space and goes to the dynamic body on or above `object`; with
/// none there, nothing happens. An impulse changes the velocity at once. A force lasts for the fixed
/// step or the frame in which it is added, so add it in each for as long as it acts.
pub trait Physics {
    /// Pushes at the centre of mass, in newtons.
    fn add_force(&mut self, object: GameObject, force: Vec3);

    /// Pushes at a point in the world, which also turns it.
    fn add_force_at(&mut self, object: GameObject, force: Vec3, point: Vec3);

    /// Turns it, in newton metres.
    fn add_torque(&mut self, object: GameObject, torque: Vec3);

    /// Kicks it at the centre of mass, in newton seconds.
    fn add_impulse(&mut self, object: GameObject, impulse: Vec3);

    /// Kicks it at a point in the world.
    fn add_impulse_at(&mut self, object: GameObject, impulse: Vec3, point: Vec3);

    /// Sets it spinning, in newton metre seconds.
    fn add_angular_impulse(&mut self, object: GameObject, impulse: Vec3);

    /// Whether the body on `object` has come to rest, and so costs nothing until it is disturbed.
    fn is_sleeping(&self, object: GameObject) -> bool;

    /// What touched the collider, body or character on `object` in the last fixed step, or was in
    /// its trigger, or had it in theirs. Each is given once, as [`Collision::other`](orogen_core::Collision::other) is.
    fn touching(&self, object: GameObject) -> Vec<GameObject>;

    /// What the character on `object` stands on.
    fn footing(&self, object: GameObject) -> Option<Footing>;

    /// Gravity and the layer matrix.
    fn physics_settings(&self) -> &PhysicsSettings;

    /// The same, to change. If no object has them, one named `physics` is made, and goes with the scene.
    fn physics_settings_mut(&mut self) -> &mut PhysicsSettings;

    /// Whether colliders are outlined.
    fn shows_colliders(&self) -> bool;

    /// Outlines colliders and joints, and the terrain's tiles, with debug lines in every frame.
    fn show_colliders(&mut self, show: bool);

    /// Counts of what physics holds and has done.
    fn physics_stats(&self) -> PhysicsStats;

    /// Takes in what has been changed, with no time passing, and reports what is wrong with it to
    /// [`World::fail`]. Steps and queries do this themselves.
    fn update_physics(&mut self);
}

/// What physics holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhysicsStats {
    /// Active rigid bodies and characters.
    pub bodies: usize,
    /// Those of them that are not asleep.
    pub awake: usize,
    /// Active colliders.
    pub colliders: usize,
    /// The pieces of terrain, and of its scatter, that are built.
    pub tiles: usize,
    /// The fixed steps so far in which anything had to be simulated.
    pub steps: u64,
}

/// Gives `apply` the body and the amount: a force's share of a fixed step, or else all of it.
fn push(
    world: &mut World,
    object: GameObject,
    [amount, point]: [Vec3; 2],
    is_force: bool,
    apply: impl FnOnce(&mut dynamics::RigidBody, Vec3, Vec3),
) {
    if !(amount.abs().cmple(Vec3::splat(1e15)).all() && crate::is_near(point)) {
        let name = world.object(object).map_or("a destroyed object".into(), |object| object.describe());
        return world
            .fail(Error::new(format!("{name} was pushed by {amount} at {point}, which is not finite or too large")));
    }
    let time = &world.time;
    let is_timed = is_force && (time.frame_count() > 0 || time.delta() > 0.0);
    let amount = if is_timed { amount * (time.delta() / time.fixed_step() as f32) } else { amount };
    system::with(world, |world, simulation| {
        if let Some(simulation) = simulation.filter(|_| amount != Vec3::ZERO) {
            let point = (point.as_dvec3() - simulation.origin).as_vec3();
            simulation.push(world, object, is_force, |body| apply(body, amount, point));
        }
    });
}

/// The name of the system that draws colliders.
const OUTLINES: &str = "collider outlines";

impl Physics for World {
    fn add_force(&mut self, object: GameObject, force: Vec3) {
        push(self, object, [force, Vec3::ZERO], true, |body, force, _| body.add_force(force, true));
    }

    fn add_force_at(&mut self, object: GameObject, force: Vec3, point: Vec3) {
        push(self, object, [force, point], true, |body, force, point| body.add_force_at_point(force, point, true));
    }

    fn add_torque(&mut self, object: GameObject, torque: Vec3) {
        push(self, object, [torque, Vec3::ZERO], true, |body, torque, _| body.add_torque(torque, true));
    }

    fn add_impulse(&mut self, object: GameObject, impulse: Vec3) {
        push(self, object, [impulse, Vec3::ZERO], false, |body, impulse, _| body.apply_impulse(impulse, true));
    }

    fn add_impulse_at(&mut self, object: GameObject, impulse: Vec3, point: Vec3) {
        push(self, object, [impulse, point], false, |body, impulse, point| {
            body.apply_impulse_at_point(impulse, point, true)
        });
    }

    fn add_angular_impulse(&mut self, object: GameObject, impulse: Vec3) {
        push(self, object, [impulse, Vec3::ZERO], false, |body, impulse, _| body.apply_torque_impulse(impulse, true));
    }

    fn is_sleeping(&self, object: GameObject) -> bool {
        system::simulation(self)
            .is_some_and(|all| all.body_on(object).is_some_and(|body| all.rapier.bodies[body].is_sleeping()))
    }

    fn touching(&self, object: GameObject) -> Vec<GameObject> {
        let mut others = system::simulation(self).map(|simulation| simulation.touching(object)).unwrap_or_default();
        others.retain(|other| self.exists(*other));
        others
    }

    fn footing(&self, object: GameObject) -> Option<Footing> {
        system::simulation(self)?.characters.get(&object)?.footing
    }

    fn physics_settings(&self) -> &PhysicsSettings {
        PhysicsSettings::of(self)
    }

    fn physics_settings_mut(&mut self) -> &mut PhysicsSettings {
        let holder = PhysicsSettings::holder(self);
        let holder = holder.unwrap_or_else(|| self.spawn("physics").with(PhysicsSettings::default()).id());
        self.get_mut(holder).expect("the holder has settings")
    }

    fn shows_colliders(&self) -> bool {
        self.systems(Stage::Animation).any(|name| name == OUTLINES)
    }

    fn show_colliders(&mut self, show: bool) {
        _ = if show {
            self.add_system(Stage::Animation, OUTLINES, sim::draw)
        } else {
            self.remove_system(Stage::Animation, OUTLINES)
        };
    }

    fn physics_stats(&self) -> PhysicsStats {
        system::simulation(self).map(Simulation::stats).unwrap_or_default()
    }

    fn update_physics(&mut self) {
        crate::character::check_players(self);
        system::with(self, |world, simulation| {
            let Some(simulation) = simulation else { return };
            simulation.rapier.integration_parameters.dt = world.time.fixed_step() as f32;
            simulation.check_joints(world);
            simulation.check_tiles(world);
        });
    }
}
