//! The ground of the RPG template's two levels, as `f32` heights that are 1 m apart.

use orogen::glam::{FloatExt, Vec2};

/// The height at which the template's houses and people stand.
const PLAIN: f32 = 2.0;

fn heightmap(side: u32, height: impl Fn(Vec2) -> f32) -> Vec<u8> {
    let place = |index: u32| Vec2::new((index % side) as f32, (index / side) as f32) - (side / 2) as f32;
    (0..side * side).flat_map(|index| height(place(index)).to_le_bytes()).collect()
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Ridges of several sizes, from 0 to about 1.
fn ridges(at: Vec2) -> f32 {
    let octave = |level: i32| {
        let turned = Vec2::from_angle(1.9 * level as f32).rotate(at) * 0.035 * 1.9f32.powi(level);
        (1.0 - (turned.x + 1.3 * turned.y.sin()).sin().abs()) * 0.5f32.powi(level + 1)
    };
    (0..4).map(octave).sum()
}

/// A plain, with hills that rise from `radius` metres around `center`.
fn bowl(at: Vec2, center: Vec2, radius: f32) -> f32 {
    let out = at.distance(center);
    PLAIN
        + smoothstep(0.6 * radius, radius, out) * 2.5 * ridges(2.0 * at)
        + smoothstep(radius, 2.0 * radius, out) * (22.0 + 26.0 * ridges(at))
}

/// A village in the middle, and north of it a lake with an island.
pub fn lake_valley() -> Vec<u8> {
    heightmap(321, |at| {
        let from_lake = ((at - Vec2::new(0.0, -58.0)) / Vec2::new(1.5, 1.0)).length() + 2.5 * (0.09 * at.x).sin();
        let land = bowl(at, Vec2::new(14.0, -18.0), 78.0).lerp(-3.0, smoothstep(46.0, 22.0, from_lake));
        land.lerp(1.6, smoothstep(19.0, 5.0, at.distance(Vec2::new(0.0, -64.0))))
    })
}

/// A hollow among peaks.
pub fn summit() -> Vec<u8> {
    heightmap(193, |at| bowl(at, Vec2::ZERO, 42.0))
}
