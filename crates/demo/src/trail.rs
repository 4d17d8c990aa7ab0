//! The way from the camp to the last beacon: a road to a jetty, and then across the water to an island.

use orogen::prelude::*;
use orogen::{BrushFalloff, BrushShape};

use crate::BEACONS;

/// The X and Z of each beacon. All but the last stand beside the road.
pub const SITES: [Vec2; BEACONS] =
    [vec2(298.0, 1837.0), vec2(299.5, 1750.5), vec2(417.0, 1744.0), vec2(542.0, 1678.0), ISLAND];
pub const ISLAND: Vec2 = vec2(488.0, 1556.0);
/// Where a new walk begins, and the camera's heading in degrees about Y.
pub const START: (Vec2, f32) = (vec2(322.0, 1915.0), 18.0);

/// Returns the point that is `metres` along the road, and the road's horizontal direction there.
pub fn at(world: &World, metres: f32) -> (Vec3, Vec2) {
    let Some(road) = world.find("road").and_then(|road| world.curve(road)) else { return (Vec3::ZERO, Vec2::NEG_Y) };
    (road.point_at(metres.into()).as_vec3(), level(road.direction_at(metres.into())).normalize())
}

/// Returns the distance along the road to where it is nearest to `point`, in metres.
pub fn metres_to(world: &World, point: Vec2) -> f32 {
    let road = world.find("road").and_then(|road| world.curve(road));
    road.map_or(0.0, |road| road.distance_along(crate::above_ground(world, point, 0.0).into()) as f32)
}

pub fn level(point: Vec3) -> Vec2 {
    vec2(point.x, point.z)
}

/// Returns the rotation about Y, in degrees, that points −Z along `way`.
pub fn heading_of(way: Vec2) -> f32 {
    (-way.x).atan2(-way.y).to_degrees()
}

/// A place on the road just before a beacon, and a heading that has it in view.
pub fn before_beacon(world: &World, beacon: usize) -> (Vec2, f32) {
    let point = level(at(world, metres_to(world, SITES[beacon]) - 3.0).0);
    (point, heading_of(SITES[beacon] - point) - 18.0)
}

/// Raises the island, and opens meadows with a view of the lake.
pub fn shape_the_land(world: &mut World) -> Result {
    /// Each meadow's X, Z and radius.
    const MEADOWS: [[f32; 3]; 9] = [
        [280.0, 1832.0, 50.0],
        [305.0, 1885.0, 22.0],
        [268.0, 1750.0, 62.0],
        [335.0, 1745.0, 34.0],
        [410.0, 1735.0, 36.0],
        [462.0, 1718.0, 34.0],
        [535.0, 1672.0, 30.0],
        [548.0, 1638.0, 20.0],
        [ISLAND.x, ISLAND.y, 48.0],
    ];

    let plateau = |radius: f32| BrushShape { falloff: BrushFalloff::Flat, ..radius.into() };
    world.sculpt(ISLAND, plateau(56.0), Stroke::Flatten { height: -1.6, strength: 1.0 })?;
    world.sculpt(ISLAND, 36.0, Stroke::Raise(5.5))?;
    world.sculpt(ISLAND, 48.0, Stroke::Noise { metres: 1.0, size: 16.0 })?;
    for [x, z, radius] in MEADOWS {
        world.paint(vec2(x, z), plateau(radius), "meadow", 1.0)?;
    }
    world.paint(ISLAND + vec2(19.0, -3.0), 13.0, "forest", 1.0)
}
