use glam::{Affine3A, Vec3};
use orogen_core::World;
use orogen_terrain::{Ground, Terrain};
use proptest::prelude::*;

use crate::{rough, seeded};

#[test]
fn a_sloping_plane_has_its_formulas_height_and_normal() {
    let mut world = World::new();
    world.spawn("").at([100.0, 7.0, 0.0]).with(Terrain::from_fn(41, 21, 2.0, |x, z| 0.5 * x - 0.25 * z).unwrap());
    for (x, z) in [(0.0, 0.0), (13.3, -7.9), (-40.0, 20.0), (40.0, -20.0)] {
        assert!((world.height_at(100.0 + x, z).unwrap() - (7.0 + 0.5 * x - 0.25 * z)).abs() < 1e-3);
        assert!(world.normal_at(100.0 + x, z).unwrap().abs_diff_eq(Vec3::new(-0.5, 1.0, 0.25).normalize(), 1e-3));
    }
    assert_eq!([world.height_at(140.1, 0.0), world.height_at(100.0, f32::NAN)], [None; 2]);
}

/// The nearest hit of a ray among all triangles, by Möller and Trumbore's test.
fn brute_force(terrain: &Terrain, matrix: Affine3A, from: Vec3, direction: Vec3) -> Option<(Vec3, Vec3)> {
    let (map, cell) = (terrain.heightmap.get(), terrain.cell_size.unwrap());
    let cells = map.size() - 1;
    let vertex = |column: u32, row: u32| {
        let at = (glam::uvec2(column, row).as_vec2() - cells.as_vec2() / 2.0) * cell;
        matrix
            .transform_point3(Vec3::new(
                at.x,
                map.level(column, row) / 65535.0 * terrain.height_range.unwrap()[1],
                at.y,
            ))
            .as_dvec3()
    };
    let triangles = (0..cells.y).flat_map(|row| (0..cells.x).map(move |column| (column, row))).flat_map(|(x, z)| {
        [[vertex(x, z), vertex(x, z + 1), vertex(x + 1, z)], [vertex(x + 1, z), vertex(x, z + 1), vertex(x + 1, z + 1)]]
    });
    let (from, direction) = (from.as_dvec3(), direction.as_dvec3());
    let hits = triangles.filter_map(|[a, b, c]| {
        let (p, q) = (direction.cross(c - a), (from - a).cross(b - a));
        let [u, v, t] = [(from - a).dot(p), direction.dot(q), (c - a).dot(q)].map(|part| part / (b - a).dot(p));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t >= 0.0).then(|| (t, (b - a).cross(c - a).normalize()))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(t, normal)| ((from + direction * t).as_vec3(), normal.as_vec3()))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn queries_agree_with_testing_every_triangle(
        size in [2u32..50, 2u32..50],
        tilt in prop_oneof![Just(0.0f32), -30.0f32..30.0],
        turn in -180.0f32..180.0,
        numbers in proptest::array::uniform5(-1.0f32..1.0),
    ) {
        let terrain = rough(size[0], size[1], [2.0, 1.5], 12.0);
        let mut world = World::new();
        let matrix = world.spawn("").at([3.0, -2.0, 1.0]).rotated([tilt, turn, 0.0]).scaled([1.5, 2.0, 1.0]).with(terrain.clone()).matrix();
        let from = Vec3::new(numbers[0] * 25.0, 200.0, numbers[1] * 25.0);
        let (low, slanted) = (from.with_y(30.0), Vec3::from_slice(&numbers[2..]) - Vec3::Y * 0.7);

        let pairs = [
            (world.ground_at(from.x, from.z), brute_force(&terrain, matrix, from, Vec3::NEG_Y)),
            (world.raycast_ground(from, Vec3::NEG_Y), brute_force(&terrain, matrix, from, Vec3::NEG_Y)),
            (world.raycast_ground(low, slanted), brute_force(&terrain, matrix, low, slanted)),
        ];
        for (found, expected) in pairs {
            prop_assert_eq!(found.is_some(), expected.is_some());
            if let Some((found, (point, normal))) = found.zip(expected) {
                prop_assert!(found.point.abs_diff_eq(point, 1e-3) && found.normal.abs_diff_eq(normal, 1e-3), "{found:?} against {point} {normal}");
            }
        }
    }
}

#[test]
fn rays_straight_down_every_grid_line_hit() {
    let surface = rough(35, 35, [1.0, 1.0], 5.0).surface();
    for (x, z) in (0..35 * 35).map(|i| ((i % 35 - 17) as f32, (i / 35 - 17) as f32)) {
        let hit = surface.raycast(Vec3::new(x, 50.0, z), Vec3::NEG_Y).unwrap_or_else(|| panic!("missed at {x}, {z}"));
        assert!((hit.point.y - surface.height_at(x, z).unwrap()).abs() < 1e-4);
    }
}
