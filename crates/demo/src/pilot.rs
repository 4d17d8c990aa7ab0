//! An autopilot that follows the trail, for benchmarks and tests.

use orogen::InputEvent;
use orogen::prelude::*;

use crate::art::buildings::JETTY;
use crate::{BEACONS, Progress, beacon, boat, compass, trail};

/// What a player should do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// How far to turn the camera to the right, in degrees.
    pub turn: f32,
    /// Each key, and whether to hold it down.
    pub keys: [(Key, bool); 5],
}

impl Advice {
    /// How far the camera turns for each pixel that the mouse moves.
    pub const DEGREES_PER_PIXEL: f32 = 0.12;
}

/// Aims at the point `ahead` metres further along the trail. Returns `None` when there is no walking to do.
pub fn advice(world: &World, ahead: f32) -> Option<Advice> {
    let (progress, hero) = (Progress::of(world), world.object(world.find("hero")?)?);
    let (next, here, is_aboard) = (progress.next()?, trail::level(hero.position()), boat::is_aboard(world));
    let (site, metres) = (trail::SITES[next], trail::metres_to(world, here) + ahead);
    let is_near = here.distance(site) < if next + 1 == BEACONS { 45.0 } else { 2.0 * ahead };
    let goal = if is_near || is_aboard {
        site
    } else if here.distance(boat::on_jetty(JETTY.y / 2.0)) < 0.58 * JETTY.y {
        boat::on_jetty(JETTY.y - 1.5)
    } else {
        trail::level(trail::at(world, metres).0)
    };
    let changes_over = is_aboard == is_near && boat::way_on_or_off(world, hero.position()).is_some();
    let interacts = changes_over || beacon::within_reach(world, hero.position()).is_some();
    let steer =
        if is_aboard { compass::bearing(trail::heading_of(trail::level(hero.forward())), here, goal) } else { 0.0 };
    let keys = [
        (Key::KeyW, true),
        (Key::ShiftLeft, true),
        (Key::KeyA, steer < -8.0),
        (Key::KeyD, steer > 8.0),
        (Key::KeyE, interacts && !world.input.held(Key::KeyE)),
    ];
    Some(Advice { turn: compass::bearing(progress.heading, here, goal), keys })
}

/// Sends the key and mouse input for the next frame of a run along the trail.
pub fn follow_advice(world: &mut World) {
    let Some(Advice { turn, keys }) = advice(world, 4.0) else { return };
    keys.into_iter().for_each(|(key, is_down)| world.input.send(InputEvent::Button(key.into(), is_down)));
    world.input.send(InputEvent::Motion(vec2((0.1 * turn).clamp(-4.0, 4.0) / Advice::DEGREES_PER_PIXEL, 0.0)));
}
