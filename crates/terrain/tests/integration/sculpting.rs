//! Strokes against their formulas, and sculpted ground against the same heights made afresh.

use glam::{Vec2, Vec3, vec2};
use orogen_core::World;
use orogen_scene::Scenes;
use orogen_terrain::{Ground, Sculpt, Stroke, Terrain};
use proptest::prelude::*;

use crate::seeded;

fn world_with(height: impl Fn(f32, f32) -> f32 + Sync) -> World {
    crate::world_of(Terrain::from_fn(81, 61, 1.0, height).unwrap())
}

#[track_caller]
fn assert_height(world: &World, x: f32, z: f32, expected: f32) {
    let found = world.height_at(x, z).unwrap();
    assert!((found - expected).abs() < 1e-3, "at {x}, {z}: {found}, not {expected}");
}

#[test]
fn each_stroke_has_its_full_effect_in_the_middle_half_of_it_halfway_and_none_at_the_rim() {
    let strokes = [
        (Stroke::Raise(30.0), 30.0),
        (Stroke::Lower(0.01), -0.01),
        (Stroke::Flatten { height: 12.0, strength: 0.5 }, 5.0),
    ];
    for (stroke, change) in strokes {
        let mut world = world_with(|_, _| 2.0);
        world.sculpt(vec2(10.0, -5.0), 8.0, stroke).unwrap();
        for (x, share) in [(10.0, 1.0), (14.0, 0.5), (18.0, 0.0), (-30.0, 0.0)] {
            assert_height(&world, x, -5.0, 2.0 + change * share);
        }
    }
}

#[test]
fn smoothing_lowers_a_spike_and_leaves_a_slope() {
    let mut world = world_with(|x, z| 0.3 * x + if (x, z) == (0.0, 0.0) { 5.0 } else { 0.0 });
    world.sculpt(Vec2::ZERO, 10.0, Stroke::Smooth(1.0)).unwrap();
    assert_height(&world, 0.0, 0.0, 1.0);
    assert_height(&world, 4.0, 2.0, 1.2);
}

#[test]
fn strokes_are_in_the_worlds_metres_on_a_moved_turned_and_scaled_terrain() {
    let mut world = World::new();
    let flat = Terrain::from_fn(41, 21, 1.0, |_, _| 1.0).unwrap();
    world.spawn("").at([100.0, 7.0, 0.0]).rotated([0.0, 90.0, 0.0]).scaled([2.0, 3.0, 2.0]).with(flat);
    world.sculpt(vec2(104.0, 30.0), 8.0, Stroke::Raise(6.0)).unwrap();
    assert_height(&world, 104.0, 30.0, 16.0);
    assert_height(&world, 104.0, 34.0, 13.0);
}

#[test]
fn edges_still_match_after_strokes_where_four_terrains_meet() {
    let mut world = World::new();
    for [x, z] in [[-16.0, -16.0], [16.0, -16.0], [-16.0, 16.0], [16.0, 16.0]] {
        let tile = Terrain::from_fn(33, 33, 1.0, |u, v| 3.0 * (u + x).sin() * (0.7 * (v + z)).cos()).unwrap();
        world.spawn("").at([x, 0.0, z]).with(tile);
    }
    for stroke in [Stroke::Raise(4.0), Stroke::Smooth(1.0), Stroke::Flatten { height: -1.0, strength: 0.3 }] {
        world.sculpt(vec2(1.5, -0.7), 9.0, stroke).unwrap();
    }
    for along in (-12..=12).map(|along| along as f32 + 0.25) {
        assert_height(&world, -1e-4, along, world.height_at(1e-4, along).unwrap());
        assert_height(&world, along, -1e-4, world.height_at(along, 1e-4).unwrap());
    }
}

#[test]
fn sculpted_ground_is_saved_with_its_scene_and_the_first_heightmap_is_left_alone() {
    let mut world = world_with(|x, _| 0.1 * x);
    let first = world.each::<Terrain>().next().unwrap().1.clone();
    world.sculpt(Vec2::ZERO, 6.0, Stroke::Raise(50.0)).unwrap();
    assert!((first.surface().bounds().max.y - 4.0).abs() < 1e-3);

    let folder = tempfile::tempdir().unwrap();
    world.save_scene(folder.path().join("a.json")).unwrap();
    let mut again = world_with(|_, _| -100.0);
    again.switch_scene(folder.path().join("a.json")).unwrap();
    assert_height(&again, 0.0, 0.0, 50.0);
    assert_height(&again, 30.0, 9.0, 3.0);
}

#[test]
fn an_unsound_stroke_is_refused_and_changes_nothing() {
    let mut world = world_with(|_, _| 2.0);
    for (radius, stroke) in [(0.0, Stroke::Raise(1.0)), (5.0, Stroke::Raise(f32::NAN)), (5.0, Stroke::Smooth(2.0))] {
        assert!(world.sculpt(Vec2::ZERO, radius, stroke).unwrap_err().to_string().contains("cannot sculpt"));
    }
    assert_height(&world, 0.0, 0.0, 2.0);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn level_rays_find_what_random_strokes_raised(
        strokes in proptest::collection::vec((-38..38, -28..28, 1.0..20.0f32, 1.0..30.0f32), 1..6),
    ) {
        let mut world = world_with(|_, _| 0.0);
        for (x, z, radius, metres) in strokes {
            let (x, z) = (x as f32, z as f32);
            world.sculpt(vec2(x, z), radius, Stroke::Raise(metres)).unwrap();
            let top = world.height_at(x, z).unwrap();
            let hit = world.raycast_ground(Vec3::new(x, top - 0.1, -100.0), Vec3::Z);
            prop_assert!(hit.is_some_and(|hit| hit.point.z <= z + 1e-3));
        }
    }
}
