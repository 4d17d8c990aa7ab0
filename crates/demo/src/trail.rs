//! The way from the camp to the last beacon, and pressing it into the ground.

use std::sync::LazyLock;

use orogen::Mask;
use orogen::prelude::*;

use crate::BEACONS;

/// The X and Z that it passes through. A beacon stands beside each that is marked.
const BENDS: [([f32; 2], bool); 18] = [
    ([322.0, 1915.0], false),
    ([314.0, 1890.0], false),
    ([303.0, 1866.0], false),
    ([302.0, 1838.0], true),
    ([312.0, 1805.0], false),
    ([305.0, 1768.0], false),
    ([276.0, 1747.0], true),
    ([296.0, 1741.0], false),
    ([330.0, 1752.0], false),
    ([372.0, 1756.0], false),
    ([418.0, 1748.0], true),
    ([456.0, 1724.0], false),
    ([500.0, 1712.0], false),
    ([545.0, 1682.0], true),
    ([566.0, 1640.0], false),
    ([590.0, 1600.0], false),
    ([600.0, 1566.0], false),
    ([604.0, 1540.0], true),
];

/// Points from each bend to the next.
const STEPS: usize = 24;

/// A Catmull-Rom spline through the bends.
pub static POINTS: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let point = |step: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| Vec2::from(BENDS[(step / STEPS + at).clamp(1, BENDS.len()) - 1].0));
        let t = (step % STEPS) as f32 / STEPS as f32;
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    };
    (0..=STEPS * (BENDS.len() - 1)).map(point).collect()
});

/// The place in [`POINTS`] that a beacon stands beside.
pub fn stop_of(beacon: usize) -> usize {
    STEPS * (0..BENDS.len()).filter(|&bend| BENDS[bend].1).nth(beacon).unwrap_or_default()
}

/// A point of it, and the direction in which it arrives there.
pub fn at(place: usize) -> (Vec2, Vec2) {
    (POINTS[place], (POINTS[place.max(2)] - POINTS[place.max(2) - 2]).normalize())
}

pub fn site_of(beacon: usize) -> Vec2 {
    let (point, way) = at(stop_of(beacon));
    point - way.perp() * 3.2 + way
}

/// Degrees about Y at which −Z points this way.
pub fn heading_of(way: Vec2) -> f32 {
    (-way.x).atan2(-way.y).to_degrees()
}

pub fn start() -> (Vec2, f32) {
    (at(0).0, heading_of(at(0).1))
}

pub fn before_beacon(beacon: usize) -> (Vec2, f32) {
    let (point, _) = at(stop_of(beacon) - 2);
    (point, heading_of(site_of(beacon) - point) - 24.0)
}

/// Nothing grows on its layer, so painting it also clears the way.
pub fn lay(world: &mut World) -> Result {
    let blank = Mask::from_fn(4096, 4096, |_, _| 0.0)?;
    crate::change(world, "terrain", |terrain: &mut Terrain| {
        if let Some(layer) = terrain.layers.iter_mut().find(|layer| layer.name == "trail") {
            layer.map = Some(blank.into());
        }
    });
    let heights = graded(world);
    for (&point, &height) in POINTS.iter().zip(&heights) {
        world.sculpt(point, 13.0, Stroke::Flatten { height, strength: 0.5 })?;
    }
    let clearings = (0..BEACONS).map(|beacon| (site_of(beacon), heights[stop_of(beacon)], 6.0));
    for (site, height, radius) in clearings.chain([(POINTS[2], heights[2], 8.0)]) {
        for _ in 0..3 {
            world.sculpt(site, 2.6 * radius, Stroke::Flatten { height, strength: 1.0 })?;
            world.paint(site, radius, "trail", 0.8)?;
        }
    }
    for &point in POINTS.iter() {
        world.paint(point, 2.6, "trail", 1.0)?;
        // Boulders and trunks are wider than grass, so they keep farther off.
        (0..5).try_for_each(|kind| world.erase_scatter(point, 9.0, kind, 1.0))?;
    }
    Ok(())
}

/// The height for each point that makes gentle slopes of the ground's bumps, and stays out of the lake.
fn graded(world: &World) -> Vec<f32> {
    const REACH: usize = 22;

    let ground: Vec<f32> = POINTS.iter().map(|&point| crate::above_ground(world, point, 0.0).y).collect();
    let around = |place: usize| &ground[place.saturating_sub(REACH)..ground.len().min(place + REACH)];
    (0..ground.len()).map(|place| (around(place).iter().sum::<f32>() / around(place).len() as f32).max(1.2)).collect()
}
