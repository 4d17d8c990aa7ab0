//! Forces, impulses and the state of bodies.

use glam::Vec3;
use orogen_core::{Error, GameObject, Stage, World};
use rapier3d::dynamics;

use crate::prelude::{Footing, PhysicsSettings};
use crate::sim::{self, Simulation};

/// Physics methods of a [`World`].
///
/// A force or an impulse is in world space, and acts on the dynamic body on `object` or its nearest ancestor. If there
/// is no such body, nothing happens. An impulse changes the velocity at once. A force lasts only for the fixed step or
/// frame in which it is added, so add it again for as long as it should act.
pub trait Physics {
    /// Applies a force at the centre of mass, in newtons.
    fn add_force(&mut self, object: GameObject, force: Vec3);

    /// Applies a force at a point in the world, which also turns the body.
    fn add_force_at(&mut self, object: GameObject, force: Vec3, point: Vec3);

    /// Applies a torque, in newton metres.
    fn add_torque(&mut self, object: GameObject, torque: Vec3);

    /// Applies an impulse at the centre of mass, in newton seconds.
    fn add_impulse(&mut self, object: GameObject, impulse: Vec3);

    /// Applies an impulse at a point in the world.
    fn add_impulse_at(&mut self, object: GameObject, impulse: Vec3, point: Vec3);

    /// Applies an angular impulse, in newton metre seconds.
    fn add_angular_impulse(&mut self, object: GameObject, impulse: Vec3);

    /// Whether the body on `object` has come to rest, and so costs nothing until it is disturbed.
    fn is_sleeping(&self, object: GameObject) -> bool;

    /// Returns the objects that touched the collider, body or character on `object` in the last fixed step. Trigger
    /// overlaps count, whichever side has the trigger. Each object is listed once, and is the one that
    /// [`Collision::other`](orogen_core::Collision::other) would name.
    fn touching(&self, object: GameObject) -> Vec<GameObject>;

    /// What the character on `object` stands on.
    fn footing(&self, object: GameObject) -> Option<Footing>;

    /// Gravity and the layer matrix.
    fn physics_settings(&self) -> &PhysicsSettings;

    /// Returns the settings for editing. If no object has them, this spawns one named `physics`, which is part of the
    /// scene.
    fn physics_settings_mut(&mut self) -> &mut PhysicsSettings;

    /// Whether colliders are outlined.
    fn shows_colliders(&self) -> bool;

    /// Outlines colliders and joints, and the terrain's tiles, with debug lines in every frame.
    fn show_colliders(&mut self, show: bool);

    /// Returns the simulation's counters.
    fn physics_stats(&self) -> PhysicsStats;

    /// Applies pending changes to the simulation without advancing time, and reports errors to [`World::fail`]. Steps
    /// and queries do this themselves.
    fn update_physics(&mut self);
}

/// The simulation's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhysicsStats {
    /// Active rigid bodies and characters.
    pub bodies: usize,
    /// The bodies and characters that are not asleep.
    pub awake: usize,
    /// Active colliders.
    pub colliders: usize,
    /// The terrain and scatter tiles that are built.
    pub tiles: usize,
    /// The fixed steps so far in which anything had to be simulated.
    pub steps: u64,
}

/// Checks a force or an impulse, and calls `apply` with the body, the amount and the point. A force is scaled by the
/// current delta time over the fixed step.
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
    sim::with(world, |world, simulation| {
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
        sim::simulation(self)
            .is_some_and(|all| all.body_on(object).is_some_and(|body| all.rapier.bodies[body].is_sleeping()))
    }

    fn touching(&self, object: GameObject) -> Vec<GameObject> {
        let mut others = sim::simulation(self).map(|simulation| simulation.touching(object)).unwrap_or_default();
        others.retain(|other| self.exists(*other));
        others
    }

    fn footing(&self, object: GameObject) -> Option<Footing> {
        sim::simulation(self)?.characters.get(&object)?.footing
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
        sim::simulation(self).map(Simulation::stats).unwrap_or_default()
    }

    fn update_physics(&mut self) {
        crate::character::check_players(self);
        sim::with(self, |world, simulation| {
            let Some(simulation) = simulation else { return };
            simulation.rapier.integration_parameters.dt = world.time.fixed_step() as f32;
            simulation.check_joints(world);
            simulation.check_tiles(world);
        });
    }
}
