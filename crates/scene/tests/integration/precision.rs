//! Double-precision positions in scene files and prefabs.

use glam::{DVec3, Vec3, dvec3, vec3};
use orogen_scene::Scenes;
use orogen_scene::prefab::Prefabs;
use proptest::prelude::*;

use crate::{Project, by_id, seeded};

#[test]
fn a_files_numbers_load_in_full_and_are_saved_as_they_were_written() {
    let project = Project::new();
    let mut world = project.load(
        r#"{"version": 1, "objects": [
            {"id": "near", "position": [0.1, -123.456, 0.123456789012]},
            {"id": "far", "position": [1000000.1, 5000.7, -1000000.001], "look_at": [1000000.11, 5000.7, -1000000.001]}
        ]}"#,
    );
    assert_eq!(by_id(&mut world, "near").position(), vec3(0.1, -123.456, 0.123_456_79));
    assert_eq!(by_id(&mut world, "far").precise_position(), dvec3(1_000_000.1, 5000.7, -1_000_000.001));
    assert!(by_id(&mut world, "far").forward().distance(Vec3::X) < 1e-5);

    world.spawn("from code").at([0.3, 0.7, 19.99]);
    world.save_scene(project.path("saved.json")).unwrap();
    let text = project.read("saved.json");
    for numbers in
        ["[0.1, -123.456, 0.123456789012]", "[1000000.1, 5000.7, -1000000.001]", "[1000000.11,", "[0.3, 0.7, 19.99]"]
    {
        assert!(text.contains(numbers), "{numbers} is not in {text}");
    }
}

#[test]
fn a_prefabs_node_far_from_its_root_keeps_an_override_of_a_millimetre() {
    let project = Project::new();
    project.write(
        "region.json",
        r#"{"version": 1, "objects": [{"id": "root"}, {"id": "hut", "parent": "root", "position": [1000000.01, 0, 0]}]}"#,
    );
    let mut world =
        project.load(r#"{"version": 1, "objects": [{"id": "a", "components": {"prefab": {"file": "region.json"}}}]}"#);
    let hut = world.prefab_node(world.find_id("a").unwrap(), "hut").unwrap();
    let mut hut = world.object_mut(hut).unwrap();
    assert_eq!(hut.precise_position().x, 1_000_000.01);
    hut.set_precise_position([1_000_000.011, 0.0, 0.0]);
    world.save_scene(project.path("saved.json")).unwrap();

    let world = project.open("saved.json");
    let hut = world.prefab_node(world.find_id("a").unwrap(), "hut").unwrap();
    assert_eq!(world.object(hut).unwrap().precise_position().x, 1_000_000.011);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn saving_and_loading_keeps_every_bit(start in [-1.0..1f32, -1e3..1e3f32, -1e7..1e7f32], step in -1.0..1f32) {
        let project = Project::new();
        let mut world = project.load(r#"{"version": 1, "objects": [{"id": "set"}, {"id": "moved"}]}"#);
        by_id(&mut world, "set").set_position(start);
        by_id(&mut world, "moved").at(start).translate([step; 3]);
        world.save_scene(project.path("saved.json")).unwrap();

        let (mut loaded, start) = (project.open("saved.json"), Vec3::from(start).as_dvec3());
        prop_assert_eq!(by_id(&mut loaded, "set").precise_position(), start);
        prop_assert_eq!(by_id(&mut loaded, "moved").precise_position(), start + DVec3::splat(step.into()));
    }
}
