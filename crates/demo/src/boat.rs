//! The jetty and the boat, and getting on and off.

use orogen::prelude::*;

use crate::art::buildings::JETTY;
use crate::{above_ground, place, solid, trail};

/// Where the jetty leaves the shore, and its direction.
const SHORE: Vec2 = vec2(548.5, 1636.5);
const OUTWARDS: Vec2 = vec2(-0.8, -0.6);

/// Returns the point that is `metres` along the jetty.
pub fn on_jetty(metres: f32) -> Vec2 {
    SHORE + OUTWARDS * metres
}

pub fn build_jetty(world: &mut World) -> Result {
    let (from, end) = (above_ground(world, SHORE, 0.05), on_jetty(JETTY.y));
    let to = vec3(end.x, 0.7, end.y);
    let jetty = place(world, "jetty", from.midpoint(to), 0.0)?.looking_at(to).id();
    solid(world, jetty, [0.0, -0.1, 0.0], [JETTY.x, 0.2, JETTY.y]);
    Ok(())
}

/// Spawns the boat. It is unloaded with the scene, so each new walk starts with it at the jetty.
pub fn moor(world: &mut World) -> Result {
    let berth = on_jetty(JETTY.y - 2.5) + OUTWARDS.perp() * 2.3;
    let hull = Collider { center: Vec3::Y * 0.12, ..Collider::cuboid([1.4, 0.6, 3.8]) };
    let boat = place(world, "boat", vec3(berth.x, 0.0, berth.y), trail::heading_of(OUTWARDS))?;
    let boat = boat.with(hull).with(RigidBody::new(900.0)).with(Boat::default()).id();
    let dry = DryVolume { shape: DryShape::Ellipsoid, size: vec3(1.15, 0.9, 3.7) };
    world.spawn("bilge").child_of(boat).with(dry);
    Ok(())
}

pub fn is_aboard(world: &World) -> bool {
    world.each::<Boat>().any(|(_, boat)| boat.player_input)
}

/// Returns where boarding or landing would put the hero, if either is possible from `point`.
pub fn way_on_or_off(world: &World, point: Vec3) -> Option<Vec3> {
    let boat = world.object(world.find_with::<Boat>()?)?;
    if !is_aboard(world) {
        return (boat.position().distance(point) < 3.8).then(|| boat.position());
    }
    let around = (0..8u8).map(|step| boat.rotation() * euler_degrees([0.0, 45.0 * f32::from(step), 0.0]) * Vec3::NEG_Z);
    let mut landings = around.map(|way| above_ground(world, trail::level(boat.position() + 5.0 * way), 0.05));
    let jetty = on_jetty(JETTY.y - 2.5);
    landings
        .find(|it| it.y > -0.3)
        .or((trail::level(boat.position()).distance(jetty) < 5.0).then(|| vec3(jetty.x, 1.0, jetty.y)))
}

/// Seats the hero in the boat, or puts it ashore at `to`.
pub fn board_or_land(hero: &mut Object, to: Vec3) -> Result {
    let (Some(boat), boards) = (hero.world.find_with::<Boat>(), !is_aboard(hero.world)) else { return Ok(()) };
    if let Some(boat) = hero.world.get_mut::<Boat>(boat) {
        (boat.player_input, boat.throttle, boat.steer) = (boards, 0.0, 0.0);
    }
    if let Some(body) = hero.get_mut::<CharacterController>() {
        body.enabled = !boards;
    }
    hero.set_parent(boards.then_some(boat))?;
    if boards {
        hero.set_local(Transform { position: vec3(0.1, -0.09, 0.75), ..Transform::IDENTITY });
    } else {
        hero.set_rotation(euler_degrees([0.0, trail::heading_of(trail::level(to - hero.position())), 0.0]));
        hero.set_position(to);
    }
    Ok(())
}
