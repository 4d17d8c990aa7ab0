//! Walking up and down a spline.

use glam::Vec3Swizzles;
use orogen_core::{Component, GameObject, Reflect, World};
use orogen_terrain::{Spline, Splines};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prelude::NavAgent;

/// Sends its object's `nav_agent` to and fro along a spline, or round a closed one. It waits while the agent chases a
/// `target`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Patrol {
    /// An object with a `spline`, such as a road. Default: none.
    pub path: GameObject,
    /// Whether it is going towards the spline's first point. It changes this at each end. Default: false.
    pub backwards: bool,
}

impl Component for Patrol {}

/// Goals are `STRIDE` metres apart, and the next is taken within `NEAR` metres of the current one.
const STRIDE: f64 = 4.0;
const NEAR: f64 = 1.5;

pub(crate) fn advance_patrols(world: &mut World) {
    let next = |(object, patrol): (GameObject, &Patrol)| {
        let (me, agent) = (world.object(object).filter(|me| me.is_active())?, world.get::<NavAgent>(object)?);
        let (curve, at) = (world.curve(patrol.path).filter(|it| it.length() > 0.0)?, me.precise_position());
        let is_on_its_way = agent.destination.is_some_and(|goal| at.xz().distance(goal.xz().into()) > NEAR);
        if agent.target != GameObject::NONE || (is_on_its_way && !agent.arrived && !agent.blocked) {
            return None;
        }
        // If the path is blocked, turn back.
        let (length, mut backwards) = (curve.length(), patrol.backwards != agent.blocked);
        let from = curve.distance_along(agent.destination.filter(|_| !agent.blocked).map_or(at, Into::into));
        let is_closed = world.get::<Spline>(patrol.path)?.closed;
        backwards ^= !is_closed && (if backwards { from } else { length - from }) < 0.1;
        let metres = from + STRIDE.min(length / 3.0) * if backwards { -1.0 } else { 1.0 };
        let metres = if is_closed { metres.rem_euclid(length) } else { metres.clamp(0.0, length) };
        Some((object, curve.point_at(metres).as_vec3(), backwards))
    };
    for (object, goal, backwards) in Vec::from_iter(world.each::<Patrol>().filter_map(next)) {
        world.get_mut::<NavAgent>(object).into_iter().for_each(|agent| agent.go_to(goal));
        world.get_mut::<Patrol>(object).into_iter().for_each(|patrol| patrol.backwards = backwards);
    }
}
