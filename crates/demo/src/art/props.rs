//! Props of wood, iron and canvas. Pushable props have their origin at their centre, and the others at their base.

use orogen::glam::Affine3A;
use orogen::prelude::{Vec3, vec3};

use super::clay::{Clay, IRON, OLD_WOOD, WOOD, at, ring};

pub fn wooden_box(clay: &mut Clay) {
    for (plank, color) in [WOOD, 0x9c7040, 0xb08552, 0xa07646].into_iter().enumerate() {
        let foot = -0.38 + 0.19 * plank as f32;
        clay.tube(at(Vec3::ZERO), 4, &[ring(foot, 0.37, color), ring(foot + 0.182, 0.37, color)]);
    }
    for [a, b] in [[-0.36, -0.36], [0.36, -0.36], [0.36, 0.36], [-0.36, 0.36]] {
        clay.beam([a, -0.402, b], [a, 0.402, b], 4, 0.042, OLD_WOOD);
        clay.beam([-0.36, a, b], [0.36, a, b], 4, 0.04, OLD_WOOD).beam([a, b, -0.36], [a, b, 0.36], 4, 0.04, OLD_WOOD);
    }
}

pub fn barrel(clay: &mut Clay) {
    let radius = |y: f32| 0.35 - 0.36 * y * y;
    clay.tube(at(Vec3::ZERO), 14, &[-0.45, -0.3, -0.1, 0.1, 0.3, 0.45].map(|y| ring(y, radius(y), WOOD)));
    for y in [-0.38, -0.17, 0.17, 0.38] {
        clay.tube(at(Vec3::ZERO), 14, &[y - 0.025, y + 0.025].map(|y| ring(y, radius(y) + 0.012, IRON)));
    }
}

pub fn fence(clay: &mut Clay) {
    for x in [-1.45, 1.45] {
        clay.beam([x, -0.6, 0.0], [x + 0.02, 1.3, 0.02], 6, 0.075, OLD_WOOD);
    }
    for (y, sag) in [(0.45, 0.04), (1.0, -0.05)] {
        clay.beam([-1.55, y, 0.08], [1.55, y + sag, 0.08], 5, 0.05, 0x86704f);
    }
}

pub fn tent(clay: &mut Clay) {
    const CANVAS: u32 = 0xd9c9a3;

    clay.tube(
        at(Vec3::ZERO),
        4,
        &[ring(-0.3, 1.55, 0xa89a78).deep(1.6), ring(0.9, 0.72, CANVAS).deep(1.55), ring(1.85, 0.02, CANVAS).deep(1.6)],
    );
    clay.tube(at([0.0, 0.0, -1.6]), 4, &[ring(-0.1, 0.6, 0x241c14).deep(0.02), ring(1.45, 0.01, 0x241c14).deep(0.02)]);
    clay.beam([0.0, 1.86, -1.8], [0.0, 1.86, 1.8], 6, 0.04, OLD_WOOD);
    for z in [-1.68, 1.68] {
        clay.beam([0.0, -0.3, z], [0.0, 2.1, z], 6, 0.035, OLD_WOOD);
    }
}

pub fn lantern(clay: &mut Clay) {
    clay.beam([0.0, -0.5, 0.0], [0.0, 2.6, 0.0], 6, 0.06, OLD_WOOD).beam(
        [0.0, 2.45, 0.1],
        [0.0, 2.45, -0.7],
        4,
        0.035,
        OLD_WOOD,
    );
    clay.beam([0.0, 2.05, 0.0], [0.0, 2.45, -0.35], 4, 0.025, OLD_WOOD).beam(
        [0.0, 2.2, -0.55],
        [0.0, 2.45, -0.55],
        4,
        0.008,
        IRON,
    );
    clay.tube(at([0.0, 2.15, -0.55]), 4, &[ring(0.0, 0.11, IRON), ring(0.1, 0.015, IRON)]);
}

/// Iron bars around a stack of logs.
pub fn basket(clay: &mut Clay) {
    let turned = |degrees: f32, radius: f32, y: f32| {
        Affine3A::from_rotation_y(degrees.to_radians()).transform_point3(vec3(radius, y, 0.0))
    };
    clay.tube(at(Vec3::ZERO), 10, &[ring(-0.3, 0.1, IRON), ring(0.05, 0.12, IRON), ring(0.15, 0.4, IRON)]);
    for degrees in (0..10).map(|bar| 36.0 * bar as f32) {
        clay.beam(turned(degrees, 0.36, 0.12), turned(degrees, 0.68, 0.8), 4, 0.018, IRON);
        clay.beam(turned(degrees, 0.6, 0.63), turned(degrees + 36.0, 0.6, 0.63), 4, 0.02, IRON);
    }
    for degrees in (0..7).map(|log| 51.4 * log as f32) {
        clay.beam(turned(degrees, 0.33, 0.17), turned(degrees + 70.0, 0.12, 1.0), 6, 0.075, 0x54402c);
    }
}

/// The torch. Its origin is where the hand holds it.
pub fn torch(clay: &mut Clay) {
    clay.tube(
        at(Vec3::ZERO),
        8,
        &[ring(-0.14, 0.014, WOOD), ring(0.3, 0.02, WOOD), ring(0.31, 0.036, IRON), ring(0.42, 0.04, IRON)],
    );
}
