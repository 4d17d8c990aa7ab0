//! Playing the game by the trail, for benchmarks and tests.

use orogen::InputEvent;
use orogen::prelude::*;

use crate::{Progress, beacon, compass, trail};

/// What a player should do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// The degrees to the right to turn the camera, before walking forward.
    pub turn: f32,
    /// Whether a beacon is within reach.
    pub can_light: bool,
}

/// Aims so many metres ahead on the trail. `None` when there is no walking to do.
pub fn advice(world: &World, ahead: f32) -> Option<Advice> {
    let (progress, position) = (Progress::of(world), world.object(world.find("hero")?)?.position());
    let (next, here) = (progress.next()?, vec2(position.x, position.z));
    let leg = &trail::POINTS[next.checked_sub(1).map_or(0, trail::stop_of)..=trail::stop_of(next)];
    let nearest = (0..leg.len()).min_by(|&a, &b| leg[a].distance(here).total_cmp(&leg[b].distance(here)))?;
    let goal =
        leg[nearest..].iter().copied().find(|point| point.distance(here) > ahead).unwrap_or(trail::site_of(next));
    Some(Advice {
        turn: compass::bearing(&progress, here, goal),
        can_light: beacon::within_reach(world, position).is_some(),
    })
}

/// Sends the keys and the mouse for the next frame of a run along the trail.
pub fn follow_advice(world: &mut World) {
    const DEGREES_PER_PIXEL: f32 = 0.12;

    let advice = advice(world, 5.0);
    let lights = advice.is_some_and(|advice| advice.can_light) && !world.input.held(Key::KeyE);
    for (key, is_down) in [(Key::KeyW, advice.is_some()), (Key::ShiftLeft, advice.is_some()), (Key::KeyE, lights)] {
        world.input.send(InputEvent::Button(key.into(), is_down));
    }
    let turn = advice.map_or(0.0, |advice| (0.1 * advice.turn).clamp(-4.0, 4.0));
    world.input.send(InputEvent::Motion(vec2(turn / DEGREES_PER_PIXEL, 0.0)));
}
