//! Saving writes what differs, and refuses what it cannot say.

use orogen_scene::prefab::PrefabInstance;
use orogen_scene::{Color, Material, Unsaved};

use super::*;

fn one_lamp(project: &Project) -> World {
    project.play(json!([instance("a", "lamp.json")]))
}

#[test]
fn only_what_differs_is_written() {
    let project = Project::with_lamp();
    let mut world = one_lamp(&project);
    assert_eq!(project.round_trip(&world), json!([instance("a", "lamp.json")]));
    assert!(!project.read("saved.json").contains("glow"));

    let mut bulb = at(&mut world, "/a/post/bulb");
    // Both are their defaults, which an ordinary object would leave out.
    bulb.get_mut::<Light>().unwrap().intensity = 1.0;
    bulb.set_local_position(Vec3::ZERO);
    bulb.set_layer(None);
    let post = at(&mut world, "/a/post").with(Spin::new([0.0, 1.0, 0.0])).id();
    at(&mut world, "/a/post").remove::<MeshRenderer>();
    world.spawn("moth").child_of(post);
    at(&mut world, "/a/switch").get_mut::<Wire>().unwrap().label = None;
    let expected = json!([
        instance("a", "lamp.json"),
        {"id": "post", "parent": "a", "node": "post", "overrides": {"mesh_renderer": null},
         "components": {"spin": {"degrees_per_second": [0, 1, 0]}}},
        {"parent": "a", "node": "bulb", "layer": null, "position": [0, 0, 0], "overrides": {"light": {"intensity": 1}}},
        {"name": "moth", "parent": "post"},
        {"parent": "a", "node": "switch", "overrides": {"wire": {"label": null}}},
    ]);
    assert_eq!(project.round_trip(&world), expected);
}

#[test]
fn references_into_out_of_and_between_instances_are_kept() {
    let project = Project::with_lamp();
    let mut world =
        project.play(json!([instance("a", "lamp.json"), instance("b", "lamp.json"), instance("c", "lamp.json")]));
    let [bulb, post] = ["/b/post/bulb", "/b/post"].map(|path| at(&mut world, path).id());
    let meter = world.spawn("meter").with(Wire { to: bulb, ..Wire::default() }).id();
    for (switch, to) in [("/a/switch", bulb), ("/b/switch", post), ("/c/switch", meter)] {
        at(&mut world, switch).get_mut::<Wire>().unwrap().to = to;
    }
    assert_eq!(project.round_trip(&world).as_array().unwrap().len(), 9);
}

#[test]
fn a_prefabs_material_that_code_edited_is_saved_as_an_override() {
    let project = Project::with_lamp();
    let mut world = one_lamp(&project);
    let paint = at(&mut world, "/a/post").get::<MeshRenderer>().unwrap().material.clone().unwrap();
    paint.edit(|paint| *paint = Material::new(Color::BLUE));
    assert_eq!(project.round_trip(&world)[1]["overrides"], json!({"mesh_renderer": {"material": "paint_2"}}));
}

#[test]
fn components_and_overrides_of_unknown_types_are_kept() {
    let project = Project::with_lamp();
    let objects =
        json!([instance("a", "lamp.json"), {"parent": "a", "node": "switch", "overrides": {"wire": {"volts": 3}}}]);
    let mut plain = project.load(&scene(objects.clone()).to_string());
    assert_eq!(warnings(&mut plain).matches("unknown component `wire`").count(), 2);
    plain.save_scene("plain.json").unwrap();
    assert_eq!(serde_json::from_str::<Value>(&project.read("plain.json")).unwrap()["objects"], objects);

    plain.unpack_prefab(plain.find("a").unwrap());
    plain.save_scene("plain.json").unwrap();
    let wire = &serde_json::from_str::<Value>(&project.read("plain.json")).unwrap()["objects"][3]["components"]["wire"];
    assert_eq!((&wire["volts"], &wire["label"]), (&json!(3), &json!("on")));
}

#[test]
fn what_a_file_cannot_say_is_refused_until_the_instance_is_unpacked() {
    let project = Project::with_lamp();
    let changes: [fn(Object); 3] =
        [|mut bulb| bulb.destroy(), |mut bulb| bulb.set_parent(None).unwrap(), |mut bulb| bulb.add(Unsaved)];
    for change in changes {
        let mut world = one_lamp(&project);
        let before = project.read("scene.json");
        change(at(&mut world, "/a/post/bulb"));
        let error = world.save_scene("scene.json").unwrap_err().to_string();
        assert!(error.contains("object `a`: node `bulb` of its prefab was destroyed, moved"), "{error}");
        assert_eq!(project.read("scene.json"), before);

        world.unpack_prefab(world.find("a").unwrap());
        world.find_with::<Unsaved>().inspect(|&bulb| world.destroy(bulb));
        world.flush();
        assert!(!project.round_trip(&world).to_string().contains("prefab"));
    }
}

#[test]
fn a_bad_value_or_a_cycle_is_not_saved() {
    let project = Project::with_lamp();
    project.put("pair.json", &scene(json!([instance("inner", "lamp.json")])));
    let mut world = project.play(json!([instance("a", "pair.json")]));
    for file in ["pair.json", "lamp.json"] {
        assert!(world.save_scene(file).unwrap_err().to_string().contains("would be a cycle"));
    }
    assert_eq!(project.read("lamp.json"), lamp().to_string());
    at(&mut world, "/a/inner/post/bulb").get_mut::<Light>().unwrap().intensity = f32::NAN;
    let error = world.save_scene("out.json").unwrap_err().to_string();
    assert!(error.contains("object `a`: node `inner/bulb`: light: `intensity`"), "{error}");
}

#[test]
fn an_instance_inside_a_part_of_another_and_a_swapped_prefab_are_saved() {
    let project = Project::with_lamp();
    project.put("stump.json", &scene(json!([{"id": "post", "scale": [2, 2, 2]}])));
    let mut world = one_lamp(&project);
    let [lamp, stump] = ["lamp.json", "stump.json"].map(|file| PrefabInstance::new(world.assets.load(file).unwrap()));
    at(&mut world, "/a/post").add(lamp);
    at(&mut world, "/a/post/post/bulb").set_active(false);
    assert_eq!(project.round_trip(&world).as_array().unwrap().len(), 3);

    let mut world = one_lamp(&project);
    *at(&mut world, "/a").get_mut().unwrap() = stump;
    assert!(world.save_scene("out.json").unwrap_err().to_string().contains("call `update_prefabs`"));
    world.update_prefabs();
    assert_eq!(project.round_trip(&world), json!([instance("a", "stump.json")]));
}
