//! Ray-cast vehicles in a fixed step.
//!
//! Each wheel is a ray, with a spring along it and a tyre at its end. The springs are sized from the body's mass, so
//! any vehicle rests with its wheels where they were placed. Rapier's own vehicle would not see terrain, which it has
//! only in tiles.

use glam::{Quat, Vec3};
use orogen_core::{Component, GameObject, World};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Pose, RigidBodyHandle};

use super::{Vehicle, Wheel};
use crate::driving::stick;
use crate::frame::Frame;
use crate::prelude::QueryFilter;
use crate::query::Space;
use crate::sim::{Kind, Simulation};

/// The gravity that springs and steering are tuned for.
const GRAVITY: f32 = 9.81;
const DAMPING_RATIO: f32 = 0.5;
/// Metres a second squared.
const BRAKING: f32 = 10.0;
const ROLLING_RESISTANCE: f32 = 1.2;
/// Below this many metres a second, a vehicle with no throttle is held by its brakes.
const PARKING_SPEED: f32 = 1.0;
/// The fraction of a tyre's slip that is removed in one step.
const TYRE_STIFFNESS: f32 = 0.5;
/// Tyre forces act this fraction of the way up to the centre of mass, which keeps a tall vehicle from rolling over.
const ROLL_CENTER: f32 = 0.75;
/// The seconds from straight ahead to full lock.
const STEERING_TIME: f32 = 0.2;

/// A wheel, placed in its body's space.
struct Hub {
    /// [`GameObject::NONE`] for an invisible wheel.
    object: GameObject,
    wheel: Wheel,
    rest: Vec3,
    /// The parent's scale along Y, in metres per unit.
    scale: f32,
}

impl Simulation {
    pub fn drive_vehicles(&mut self, world: &mut World) {
        for (object, mut vehicle) in crate::valid_components::<Vehicle>(world, "vehicle") {
            let Some(handle) = self.body_on(object).filter(|&body| self.bodies[body].kind == Kind::Dynamic) else {
                continue;
            };
            let mut controls = vehicle;
            if vehicle.player_input {
                ([controls.steer, controls.throttle], controls.handbrake) =
                    (stick(world).into(), world.input.held("jump"));
            }
            if controls.throttle != 0.0 || controls.steer != 0.0 {
                self.wake(handle);
            }
            if !self.rapier.bodies[handle].is_sleeping() {
                self.drive(world, handle, &mut controls);
                (vehicle.steer_angle, vehicle.speed) = (controls.steer_angle, controls.speed);
                world.get_mut(object).into_iter().for_each(|component| *component = vehicle);
            }
        }
    }

    fn hubs(&self, world: &World, handle: RigidBodyHandle) -> Vec<Hub> {
        let body = &self.bodies[handle];
        let hub = |object: GameObject| {
            let wheel = *world.get::<Wheel>(object).filter(|wheel| wheel.check().is_ok())?;
            let me =
                world.object(object).filter(|me| me.is_active() && self.body_above(world, object) == Some(handle))?;
            let parent = Frame::below(world, me.parent()?, body.object).matrix.as_affine3a();
            let rest = body.stretch * parent.transform_point3(me.true_local().position - Vec3::Y * wheel.lift);
            Some(Hub { object, wheel, rest, scale: (body.stretch * parent.matrix3.y_axis).length().max(1e-6) })
        };
        let own = Vec::from_iter(world.object(body.object).iter().flat_map(|me| me.descendants()).filter_map(hub));
        if !own.is_empty() {
            return own;
        }
        let colliders = self.rapier.bodies[handle].colliders().iter().map(|&it| &self.rapier.colliders[it]);
        let boxes = colliders
            .filter(|it| !it.is_sensor())
            .map(|it| it.shape().compute_aabb(it.position_wrt_parent().unwrap_or(&Pose::IDENTITY)));
        let Some(bounds) = boxes.reduce(|a, b| a.merged(&b)) else { return Vec::new() };
        let corner = |[x, z]: [f32; 2]| bounds.center() + bounds.half_extents() * Vec3::new(0.9 * x, -1.0, 0.75 * z);
        let unseen = |rest| Hub { object: GameObject::NONE, wheel: Wheel::default(), rest, scale: 1.0 };
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(corner).map(unseen).into()
    }

    fn drive(&mut self, world: &mut World, handle: RigidBodyHandle, vehicle: &mut Vehicle) {
        self.index_recent_colliders();
        let (mut hubs, delta) = (self.hubs(world, handle), self.rapier.integration_parameters.dt);
        let (theirs, object) = (&self.rapier.bodies[handle], self.bodies[handle].object);
        let (pose, center) = (*theirs.position(), theirs.center_of_mass());
        let (up, share, travel) = (pose.rotation * Vec3::Y, theirs.mass() / hubs.len() as f32, vehicle.suspension);
        let [front, back] =
            hubs.iter().fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it.rest.z), high.max(it.rest.z)]);
        vehicle.speed = theirs.linvel().dot(pose.rotation * Vec3::NEG_Z);

        // Limit the steering angle to what the tyres can follow at this speed.
        let followed = ((back - front) * vehicle.grip * GRAVITY).atan2(vehicle.speed.powi(2)).to_degrees();
        let lock = vehicle.max_steer.min(followed.max(2.0));
        let most_change = lock.max(vehicle.steer_angle.abs()) * delta / STEERING_TIME;
        vehicle.steer_angle += (vehicle.steer * lock - vehicle.steer_angle).clamp(-most_change, most_change);

        let layers = world.object(object).map(|me| self.settings.collides_with(me.layer())).unwrap_or_default();
        let (lands, mut pushes, mut turns) = (self.lands(world), Vec::new(), Vec::new());
        let space = Space::new(world, Some(self), &lands);
        let is_ground = |source: crate::sim::Source| !self.characters.contains_key(&source.body);
        for Hub { wheel, rest, scale, .. } in &mut hubs {
            let steers = wheel.steers.unwrap_or(rest.z < 0.5 * (front + back));
            let turn = Quat::from_rotation_y(-vehicle.steer_angle.to_radians() * f32::from(steers));
            let top = pose * *rest + up * travel;
            let (filter, reach) = (QueryFilter::from(layers).ignoring(object), 2.0 * travel + wheel.radius);
            let hit = space.first_hit(top.as_dvec3(), -up, reach, filter, &is_ground);
            let squeeze = hit.map_or(0.0, |(distance, ..)| reach - distance);
            (wheel.grounded, wheel.lift) = (hit.is_some(), (squeeze - travel).min(travel) / *scale);
            turns.push(turn);
            let Some((distance, source, normal)) = hit else { continue };

            let point = top - up * distance;
            let under = self.body_on(source.body);
            let slip = theirs.velocity_at_point(point)
                - under.map_or(Vec3::ZERO, |it| self.rapier.bodies[it].velocity_at_point(point));
            // Beyond its travel the wheel meets a stiffer bump stop. Stiffness is limited to what the timestep keeps
            // stable.
            let stiffness = (GRAVITY / travel).min(0.25 / (delta * delta));
            let spring = stiffness * (squeeze + 2.0 * (squeeze - 2.0 * travel).max(0.0));
            let load = (spring - 2.0 * DAMPING_RATIO * stiffness.sqrt() * slip.dot(normal)).max(0.0);

            let ahead = (pose.rotation * turn * Vec3::NEG_Z).reject_from_normalized(normal).normalize_or_zero();
            let (aside, rolling) = (ahead.cross(normal), slip.dot(ahead));
            let holding = |way: Vec3| -slip.dot(way) * TYRE_STIFFNESS / delta - self.settings.gravity.dot(way);
            let is_locked = vehicle.handbrake && !steers;
            let drive = vehicle.drive(rolling, holding(ahead), is_locked);
            let most = vehicle.grip * load * if is_locked && rolling.abs() > PARKING_SPEED { 0.6 } else { 1.0 };
            let friction = (ahead * drive + aside * holding(aside)).clamp_length_max(most);
            let raised = point + up * ROLL_CENTER * (center - point).dot(up);
            pushes.push((under, point, normal * load * share, raised, friction * share));
            wheel.roll =
                (wheel.roll + (rolling * f32::from(!is_locked) * delta / wheel.radius).to_degrees()).rem_euclid(360.0);
        }
        drop(lands);

        for (under, point, load, raised, friction) in pushes {
            self.support(handle, load + friction, (point - center).cross(load) + (raised - center).cross(friction));
            if let Some(under) = under.map(|under| self.bodies[under].object) {
                // Limit the force by the other body's mass, or a car's weight would shoot a pebble away.
                let push = |it: &mut rapier3d::dynamics::RigidBody| {
                    it.add_force_at_point(-load.clamp_length_max(10.0 * GRAVITY * it.mass()), point, true)
                };
                self.push(world, under, true, push);
            }
        }
        for (Hub { object, wheel, .. }, turn) in hubs.into_iter().zip(turns) {
            let Some(mut me) = world.object_mut(object) else { continue };
            let (from, before) = (me.local(), me.get_mut().map_or(wheel, |it| std::mem::replace(it, wheel)));
            me.set_local_position(from.position + Vec3::Y * (wheel.lift - before.lift));
            me.set_local_rotation(turn * Quat::from_rotation_x(-wheel.roll.to_radians()));
            me.interpolate_from(from);
        }
    }
}

impl Vehicle {
    /// Returns the acceleration wanted from a wheel. `holding` is the acceleration that would stop it.
    fn drive(&self, rolling: f32, holding: f32, is_locked: bool) -> f32 {
        let is_parking = self.throttle == 0.0 && rolling.abs() < PARKING_SPEED;
        if is_locked || is_parking || self.throttle * rolling < -0.3 {
            holding.clamp(-BRAKING, BRAKING)
        } else if self.throttle == 0.0 {
            -ROLLING_RESISTANCE * rolling.signum()
        } else {
            let top = (self.top_speed * if self.throttle < 0.0 { 0.4 } else { 1.0 }).max(1e-3);
            self.acceleration * self.throttle * (1.0 - (rolling / top).powi(2)).max(-1.0)
        }
    }
}
