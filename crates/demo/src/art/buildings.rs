//! The log cabin, the bridge, the jetty and the boat.

use orogen::prelude::*;

use super::clay::{Clay, IRON, OLD_WOOD, STONE, WOOD, at, chance, ring};

const LOG: u32 = 0x7d5a3a;
const SHINGLE: u32 = 0x6f665c;
const SHUTTER: u32 = 0x3f5a48;

/// The distance from a cabin's centre to its walls, along X and Z. The door is in the middle of the wall at −Z.
pub const CABIN: Vec2 = vec2(2.9, 3.6);
pub const DOOR: Vec2 = vec2(1.2, 2.16);
/// Metres from one log to the next.
const COURSE: f32 = 0.27;
const EAVES: f32 = 10.0 * COURSE;
const RIDGE: f32 = EAVES + 1.75;
/// The centre of each window. A window is 0.9 m wide and three logs high.
pub const WINDOWS: [Vec3; 6] = [
    vec3(-1.75, 5.5 * COURSE, -CABIN.y),
    vec3(1.75, 5.5 * COURSE, -CABIN.y),
    vec3(-CABIN.x, 5.5 * COURSE, -1.4),
    vec3(-CABIN.x, 5.5 * COURSE, 1.4),
    vec3(CABIN.x, 5.5 * COURSE, -1.4),
    vec3(CABIN.x, 5.5 * COURSE, 1.4),
];
pub const CHIMNEY: Vec3 = vec3(0.0, RIDGE + 0.8, CABIN.y - 0.5);

fn walls(clay: &mut Clay) {
    for (middle, way, half) in [-1.0, 1.0]
        .into_iter()
        .flat_map(|it| [(Vec3::Z * it * CABIN.y, Vec3::X, CABIN.x), (Vec3::X * it * CABIN.x, Vec3::Z, CABIN.y)])
    {
        for course in 0..if way == Vec3::X { 16 } else { 10 } {
            let y = (course as f32 + 0.5) * COURSE;
            let reach = (half + 0.3 + 0.15 * chance(course + half as u32 * 40))
                .min(CABIN.x * (RIDGE - y) / (RIDGE - EAVES) + 9.0 * way.z);
            let windows = WINDOWS.iter().filter(|it| (**it - middle).dot(middle) == 0.0 && (it.y - y).abs() < 0.4);
            let door = (middle.z < 0.0 && y < DOOR.y).then_some([-DOOR.x / 2.0, DOOR.x / 2.0]);
            let mut ends = Vec::from_iter(
                windows
                    .map(|it| [-0.45, 0.45].map(|by| it.dot(way) + by))
                    .chain(door)
                    .chain([[-reach, reach]])
                    .flatten(),
            );
            ends.sort_by(f32::total_cmp);
            for ends in ends.chunks(2) {
                clay.beam(middle.with_y(y) + way * ends[0], middle.with_y(y) + way * ends[1], 8, 0.155, LOG);
            }
        }
    }
    for middle in WINDOWS {
        let (way, out) =
            if middle.z == -CABIN.y { (Vec3::X, Vec3::NEG_Z) } else { (Vec3::Z, Vec3::X * middle.x.signum()) };
        for (by, radius) in [(-0.43, 0.045), (0.0, 0.018), (0.43, 0.045)] {
            let frame = middle + out * 0.13;
            clay.beam(frame + way * by - Vec3::Y * 0.44, frame + way * by + Vec3::Y * 0.44, 4, radius, WOOD);
            clay.beam(frame + Vec3::Y * by - way * 0.5, frame + Vec3::Y * by + way * 0.5, 4, radius * 1.05, WOOD);
        }
        for foot in [-0.7, 0.7].map(|by| middle + way * by + out * 0.19 - Vec3::Y * 0.42) {
            clay.plank(foot, foot + Vec3::Y * 0.84, if way == Vec3::X { [0.42, 0.04] } else { [0.04, 0.42] }, SHUTTER);
        }
    }
    for x in [-DOOR.x / 2.0, DOOR.x / 2.0] {
        clay.plank([x, 0.0, -CABIN.y], [x, DOOR.y, -CABIN.y], [0.1, 0.36], WOOD);
    }
}

fn roof(clay: &mut Clay) {
    for sign in [-1.0, 1.0] {
        let slope =
            |share: f32, z: f32, lift: f32| vec3(sign * CABIN.x * share, RIDGE + lift - (RIDGE - EAVES) * share, z);
        clay.plank(slope(0.0, 0.0, 0.05), slope(1.28, 0.0, 0.05), [0.24, 2.0 * CABIN.y + 1.5], OLD_WOOD);
        for (row, column) in (0..6u8).flat_map(|row| (0..24u8).map(move |column| (row, column))) {
            let z = (f32::from(column) - 11.25 - 0.5 * f32::from(row % 2)) * 0.37;
            let (top, ragged) = (0.21 * f32::from(row), 0.04 * chance(u32::from(row) * 31 + u32::from(column)));
            clay.plank(slope(top, z, 0.2), slope(top + 0.25 + ragged, z, 0.27), [0.04, 0.35], SHINGLE);
        }
    }
    clay.beam([0.0, RIDGE + 0.22, -CABIN.y - 0.9], [0.0, RIDGE + 0.22, CABIN.y + 0.9], 6, 0.11, OLD_WOOD);
    for (course, corner) in (0..15u8).flat_map(|course| (0..2u8).map(move |half| (course, half))) {
        let (y, off) = (CHIMNEY.y - 0.26 * f32::from(course + 1), 0.42 * f32::from(corner) - 0.21);
        let (shift, size) = if course % 2 == 0 { (Vec3::X * off, [0.41, 0.8]) } else { (Vec3::Z * off, [0.8, 0.41]) };
        clay.plank(CHIMNEY.with_y(y) + shift, CHIMNEY.with_y(y + 0.25) + shift, size, STONE);
    }
}

pub fn cabin(clay: &mut Clay) {
    walls(clay);
    roof(clay);
    clay.plank([0.0, -0.6, 0.0], [0.0, 0.06, 0.0], (2.0 * CABIN + 0.5).into(), STONE);
    clay.plank([0.0, -0.3, -CABIN.y - 0.6], [0.0, 0.04, -CABIN.y - 0.6], [1.7, 0.8], STONE);
}

/// The floor, the fireplace, a table with benches and a bed.
pub fn furniture(clay: &mut Clay) {
    for z in (0..24u8).map(|board| 0.3 * (f32::from(board) - 11.5)) {
        clay.plank([-CABIN.x, 0.07, z], [CABIN.x, 0.07, z], [0.04, 0.29], WOOD);
    }
    for x in [-0.65, 0.65] {
        (0..4u8)
            .map(|it| 0.08 + 0.27 * f32::from(it))
            .for_each(|y| _ = clay.plank([x, y, CHIMNEY.z], [x, y + 0.26, CHIMNEY.z], [0.36, 0.85], STONE));
    }
    clay.plank([-0.9, 1.26, CHIMNEY.z], [0.9, 1.26, CHIMNEY.z], [0.2, 0.95], STONE);
    clay.plank([0.0, 0.0, CHIMNEY.z + 0.3], [0.0, 1.2, CHIMNEY.z + 0.3], [1.1, 0.2], IRON);
    for x in [-0.25, 0.0, 0.25] {
        clay.beam([x, 0.15, CHIMNEY.z - 0.3], [-0.4 * x, 0.3, CHIMNEY.z + 0.15], 6, 0.06, 0x2a2018);
    }
    let mut stand = |middle: Vec3, [width, length]: [f32; 2], color| {
        clay.plank(middle, middle + Vec3::Y * 0.06, [width, length], color);
        for [x, z] in [[-0.4, -0.42], [0.4, -0.42], [0.4, 0.42], [-0.4, 0.42]] {
            let top = middle + vec3(x * width, 0.0, z * length);
            clay.beam(top.with_y(0.0), top, 4, 0.035, OLD_WOOD);
        }
    };
    stand(vec3(1.75, 0.8, -0.6), [0.8, 1.8], WOOD);
    [1.05, 2.45].into_iter().for_each(|x| stand(vec3(x, 0.48, -0.6), [0.3, 1.7], OLD_WOOD));
    stand(vec3(-2.1, 0.42, 1.9), [1.1, 2.1], OLD_WOOD);
    clay.plank([-2.1, 0.48, 1.6], [-2.1, 0.64, 1.6], [1.06, 1.45], 0x9a3a2c);
    clay.plank([-2.1, 0.48, 2.6], [-2.1, 0.66, 2.6], [0.8, 0.45], 0xe0d6bd);
    clay.plank([-0.3, 0.08, 0.9], [-0.3, 0.105, 0.9], [1.7, 2.3], 0x4b6270);
    clay.tube(
        at([1.7, 0.86, -0.3]),
        10,
        &[ring(0.0, 0.06, 0xb5764a), ring(0.1, 0.09, 0xb5764a), ring(0.24, 0.045, 0xb5764a)],
    );
}

/// The cabin's door. Its origin is at the hinge.
pub fn door(clay: &mut Clay) {
    for x in (0..5u8).map(|board| 0.12 + 0.22 * f32::from(board)) {
        clay.plank([x, 0.08, 0.0], [x, DOOR.y, 0.0], [0.215, 0.05], SHUTTER);
    }
    [0.45, 1.75].into_iter().for_each(|y| _ = clay.plank([0.0, y, 0.0], [1.0, y, 0.0], [0.07, 0.07], IRON));
}

/// A deck along Z whose top is at a height of 0. Its posts rise `above` metres over it.
fn deck(clay: &mut Clay, size: Vec2, above: f32) {
    for z in (0..(size.y / 0.25) as u16).map(|board| 0.25 * f32::from(board) + 0.125 - size.y / 2.0) {
        let ragged = 0.06 * chance(z.to_bits());
        clay.plank([-size.x / 2.0 - ragged, -0.03, z], [size.x / 2.0 + ragged, -0.03, z], [0.06, 0.235], 0x8c7a62);
    }
    for x in [-0.47 * size.x, 0.47 * size.x] {
        clay.beam([x, -0.2, -size.y / 2.0], [x, -0.2, size.y / 2.0], 8, 0.14, OLD_WOOD);
        for z in (0..6u8).map(|post| (f32::from(post) - 2.5) * 0.19 * size.y) {
            clay.beam([x, -5.0, z], [x, above, z], 8, 0.09, OLD_WOOD);
        }
    }
}

/// The width and the length of each deck.
pub const BRIDGE: Vec2 = vec2(3.2, 18.0);
pub const JETTY: Vec2 = vec2(2.2, 16.0);

pub fn bridge(clay: &mut Clay) {
    deck(clay, BRIDGE, 1.15);
    for (x, y) in [-0.47 * BRIDGE.x, 0.47 * BRIDGE.x].into_iter().flat_map(|x| [(x, 0.55), (x, 1.02)]) {
        clay.beam([x, y, -BRIDGE.y / 2.0], [x, y, BRIDGE.y / 2.0], 6, 0.055, LOG);
    }
}

pub fn jetty(clay: &mut Clay) {
    deck(clay, JETTY, 0.4);
}

/// A clinker-built boat with a small sail. Its origin is at its waterline, and its bow at −Z.
pub fn boat(clay: &mut Clay) {
    // `up` goes from the keel to the gunwale, and `along` from the bow at −1 to the stern at 1.
    let hull = |up: f32, along: f32, out: f32| {
        let (sine, cosine) = (1.45 * up).sin_cos();
        let fullness = 1.0 - along.abs().powf(2.6);
        vec3(
            (0.78 * sine + out) * fullness,
            0.55 - 0.72 * cosine + 0.28 * along * along * up,
            along * (1.9 + 0.35 * up),
        )
    };
    for (strake, sign, inside) in
        (0..6u8).flat_map(|it| [(it, -1.0, false), (it, -1.0, true), (it, 1.0, false), (it, 1.0, true)])
    {
        let row = |station: u8| {
            let (along, out) = (f32::from(station) / 8.0 - 1.0, if inside { -0.03 } else { 0.0 });
            let mut edges = [(0.0, 0.025), (1.0, 0.0)]
                .map(|(edge, lap)| hull((f32::from(strake) + edge) / 6.0, along, out + lap) * vec3(sign, 1.0, 1.0));
            edges.rotate_left(usize::from((sign < 0.0) != inside));
            (edges.to_vec(), if strake == 5 && !inside { 0xd8d0bc } else { WOOD })
        };
        clay.sheet(&Vec::from_iter((0..=16).map(row)), strake.into());
    }
    for (station, sign) in (0..16u8).flat_map(|it| [(it, -1.0), (it, 1.0)]) {
        let [from, to] =
            [station, station + 1].map(|it| hull(1.0, f32::from(it) / 8.0 - 1.0, 0.0) * vec3(sign, 1.0, 1.0));
        clay.beam(from, to, 4, 0.03, OLD_WOOD);
    }
    for (z, half) in [(-0.9, 0.64), (0.75, 0.67)] {
        clay.plank([-half, 0.34, z], [half, 0.34, z], [0.04, 0.3], OLD_WOOD);
    }
    clay.plank([0.0, -0.1, 0.0], [0.0, -0.07, 0.0], [0.62, 2.4], OLD_WOOD);
    clay.beam([0.0, -0.1, -0.9], [0.0, 4.0, -0.9], 8, 0.04, WOOD).beam(
        [0.0, 1.2, -0.9],
        [-1.5, 1.3, 0.6],
        6,
        0.028,
        WOOD,
    );
    for side in [-0.004, 0.004] {
        let row = |up: f32| {
            let point = |aft: f32| {
                vec3(0.0, 1.25 + 2.7 * up, -0.9 + side)
                    + (vec3(-1.45, 0.08, 1.45) * aft + vec3(-0.7, 0.0, -0.7) * aft * (1.0 - aft)) * (1.0 - up)
            };
            (
                Vec::from_iter(
                    [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|aft| point(if side < 0.0 { 1.0 - aft } else { aft })),
                ),
                0xf0e4c8,
            )
        };
        clay.sheet(&[0.0, 0.25, 0.5, 0.75, 1.0].map(row), 1);
    }
}
