//! Editing a prefab's file under its instances. The truth is what loading the edited files gives.

use super::*;

fn edited(mut file: Value, change: impl FnOnce(&mut Vec<Value>)) -> Value {
    change(file["objects"].as_array_mut().unwrap());
    file
}

#[test]
fn instances_follow_their_file_and_keep_their_overrides() {
    let project = Project::with_lamp();
    let inner = json!({"parent": "inner", "node": "bulb", "overrides": {"light": {"range": 3}}});
    project.put("pair.json", &scene(json!([instance("inner", "lamp.json"), inner])));
    project.put("town.json", &scene(json!([instance("pair", "pair.json")])));
    let objects = json!([
        instance("a", "lamp.json"),
        {"id": "own", "parent": "a", "node": "bulb", "position": [9, 9, 9], "overrides": {"light": {"intensity": 50}}},
        {"name": "moth", "parent": "own"},
        {"parent": "a", "node": "switch", "overrides": {"wire": {"to": "b"}}},
        {"parent": "a", "node": "post", "overrides": {"mesh_renderer": null}},
        instance("b", "town.json"),
    ]);
    let mut world = project.play(objects.clone());
    let bulb = at(&mut world, "/b/pair/inner/post/bulb").id();

    let mut new = edited(lamp(), |objects| {
        objects[0]["parent"] = "bulb".into();
        objects[1] = json!({"id": "bulb", "name": "globe", "scale": [2, 2, 2], "layer": "dusk",
            "components": {"light": {"kind": "spot", "intensity": 6, "range": 30}, "spin": {}}});
        objects[2]["components"]["wire"] = json!({"to": "fuse", "volts": 230});
        objects.push(json!({"id": "fuse", "parent": "post", "active": false}));
    });
    (new["materials"]["paint"]["color"], new["layers"]) = (json!([0, 0, 1]), json!(["dusk"]));
    for file in [new, lamp()] {
        project.edit(&mut world, "lamp.json", &file).unwrap();
        let truth = project.play(objects.clone());
        assert_eq!(state(&world), state(&truth));
        assert_eq!(project.round_trip(&world), project.round_trip(&truth));
        assert_eq!(warnings(&mut world), "");
    }
    assert_eq!(at(&mut world, "/b/pair/inner/post/bulb").id(), bulb);
}

#[test]
fn overrides_of_what_is_gone_are_kept_and_named() {
    let project = Project::with_lamp();
    let mut world = project.play(json!([
        instance("a", "lamp.json"),
        {"parent": "a", "node": "bulb", "overrides": {"light": {"intensity": 50}}},
        {"parent": "a", "node": "switch", "overrides": {"wire": {"volts": 1}}},
        instance("b", "lamp.json"),
    ]));
    let new = edited(lamp(), |objects| {
        objects.remove(1);
        objects[1]["components"] = json!({});
    });
    project.edit(&mut world, "lamp.json", &new).unwrap();
    let told = warnings(&mut world);
    assert!(told.contains("lamp.json: node `bulb` is no longer in the prefab; its overrides are kept"), "{told}");
    assert!(told.contains("object `switch`: its `wire` is no longer in its prefab"), "{told}");
    assert_eq!((world.each::<Light>().count(), world.each::<Wire>().count()), (0, 1));
    world.save_scene("saved.json").unwrap();
    let saved: Value = serde_json::from_str(&project.read("saved.json")).unwrap();
    let entry = json!({"id": "bulb", "parent": "a", "node": "bulb", "overrides": {"light": {"intensity": 50}}});
    assert!(saved["objects"].as_array().unwrap().contains(&entry), "{saved}");

    project.edit(&mut world, "lamp.json", &lamp()).unwrap();
    let bulb = at(&mut world, "/a/post/bulb");
    assert_eq!((bulb.position().y, bulb.get::<Light>().unwrap().intensity), (3.0, 50.0));
    project.round_trip(&world);
}

#[test]
fn what_hangs_on_a_node_that_is_gone_stays() {
    let project = Project::with_lamp();
    let mut world = project.play(["a", "b", "c"].map(|id| instance(id, "lamp.json")).into());
    let switch = at(&mut world, "/a/switch").id();
    let taken = at(&mut world, "/b/post/bulb").child_of(switch).id();
    at(&mut world, "/c/switch").set_active(false);
    let gone = at(&mut world, "/c/switch").id();
    project.edit(&mut world, "lamp.json", &edited(lamp(), |objects| objects.truncate(2))).unwrap();
    assert!(world.exists(taken) && world.exists(switch) && !world.exists(gone));
    assert!(warnings(&mut world).contains("node `switch` is no longer in the prefab; what was changed on it went"));
}

#[test]
fn a_broken_edit_or_a_cycle_changes_nothing() {
    let project = Project::with_lamp();
    project.put("pair.json", &scene(json!([instance("inner", "lamp.json")])));
    let mut world = project.play(json!([instance("a", "pair.json"), instance("b", "lamp.json")]));
    let before = state(&world);
    for (object, message) in [
        (json!({"colour": 1}), "unknown field `colour`"),
        (instance("c", "pair.json"), "cycle: lamp.json -> pair.json -> lamp.json;"),
        (instance("c", "lamp.json"), "cycle: lamp.json -> lamp.json;"),
    ] {
        let error = project.edit(&mut world, "lamp.json", &edited(lamp(), |all| all.push(object))).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(state(&world), before);
    }
}

#[test]
fn what_a_prefab_says_of_a_models_nodes_comes_and_goes() {
    let project = Project::new();
    let plain = scene(json!([{"id": "mill", "components": {"model": {"file": "mill"}}}]));
    let sails = json!({"parent": "mill", "node": "sails", "position": [0, 5, 0], "components": {"spin": {}}});
    let objects = json!([instance("a", "farm.json"), {"parent": "a", "node": "mill/sails", "scale": [2, 2, 2]}]);
    let mut world = project.put("farm.json", &plain).play(objects.clone());
    let moved = with(sails.clone(), json!({"position": [0, 7, 0], "active": false}));
    for file in [edited(plain.clone(), |all| all.push(sails)), edited(plain.clone(), |all| all.push(moved)), plain] {
        project.edit(&mut world, "farm.json", &file).unwrap();
        assert_eq!(state(&world), state(&project.play(objects.clone())));
        project.round_trip(&world);
    }
}

#[test]
fn a_reloaded_model_in_a_prefab_makes_no_override() {
    let project = Project::new();
    let sails = json!({"parent": "mill", "node": "sails", "scale": [2, 2, 2]});
    let farm = scene(json!([{"id": "mill", "components": {"model": {"file": "mill"}}}, sails]));
    let mut world = project.put("farm.json", &farm).play(json!([instance("a", "farm.json")]));
    let model = world.assets.load::<Model>("mill").unwrap();
    model.edit(|model| model.nodes[1].transform.position.y = 4.0);
    world.update_models();
    world.spawn_prefab("farm").unwrap();
    for path in ["/a/mill/tower/sails", "/farm/mill/tower/sails"] {
        assert_eq!(at(&mut world, path).position().y, 5.0);
    }
    project.edit(&mut world, "farm.json", &farm).unwrap();
    world.save_scene("out.json").unwrap();
    assert!(!project.read("out.json").contains("node"));
}

#[test]
fn reloading_the_scene_replaces_instances_and_keeps_what_code_hung_on_them() {
    let project = Project::with_lamp();
    let mut world = project.play(json!([instance("a", "lamp.json")]));
    let bulb = at(&mut world, "/a/post/bulb").id();
    let moth = world.spawn("moth").child_of(bulb).id();
    project.put(
        "scene.json",
        &scene(json!([instance("a", "lamp.json"), {"parent": "a", "node": "post", "name": "pole"}])),
    );
    world.reload_scene(world.scene_files()[0].0).unwrap();
    assert_eq!((path_of(&world, moth).as_str(), world.objects().count()), ("/a/pole/bulb/moth", 5));
}
