//! Faulty prefabs and overrides are refused by name, and leave the world as it was.

use orogen_scene::prefab::Prefab;

use super::*;

#[track_caller]
fn refusal(project: &Project, objects: Value) -> String {
    let mut world = project.put("scene.json", &scene(objects)).game();
    let error = world.switch_scene("scene.json").unwrap_err().to_string();
    assert_eq!((world.objects().count(), world.layers.iter().count()), (0, 1));
    error
}

#[test]
fn an_override_with_no_target_is_kept_and_warned_of() {
    let project = Project::with_lamp();
    project.put(
        "street.json",
        &scene(json!([instance("east", "lamp.json"), {"id": "m", "components": {"model": {"file": "mill"}}}])),
    );
    for (entry, message) in [
        (
            json!({"node": "east/bulp"}),
            "objects[1].node: the prefab has no node `east/bulp`; did you mean `east/bulb`?",
        ),
        (
            json!({"node": "gone", "position": [0, 0, 0], "overrides": {"light": {"range": 3}, "x": 1}}),
            "no node `gone`",
        ),
        (json!({"node": "m/gone", "active": false}), "the prefab has no node `m/gone`"),
        (
            json!({"node": "east/post", "overrides": {"light": {"range": 3}}}),
            "overrides.light: node `east/post` of the prefab has no `light`",
        ),
        (json!({"node": "east/post", "overrides": {"light": null}}), "node `east/post` of the prefab has no `light`"),
    ] {
        let objects = json!([instance("a", "street.json"), with(json!({"parent": "a"}), entry)]);
        let mut world = project.play(objects.clone());
        let warning = warnings(&mut world);
        assert!(
            warning.contains("scene.json:1:") && warning.contains(message) && warning.lines().count() == 1,
            "{warning}"
        );
        assert_eq!(project.round_trip(&world), objects);
    }
}

#[test]
fn a_faulty_override_is_named() {
    let project = Project::with_lamp();
    let light = |fields: Value| json!({"node": "bulb", "overrides": {"light": fields}});
    for (entry, message) in [
        (light(json!({"rnge": 1})), "overrides.light.rnge: unknown field `rnge`; did you mean `range`?"),
        (light(json!({"rnge": null})), "unknown field `rnge`"),
        (light(json!({"range": -1})), "overrides.light.range: -1 is out of range"),
        (light(json!(3)), "overrides.light: expected an object, found a number"),
        (
            json!({"node": "switch", "overrides": {"wire": {"to": "bulb"}}}),
            "wire.to: there is no object with the id `bulb`",
        ),
        (json!({"node": "post", "overrides": {"mesh_renderer": {"material": "pint"}}}), "did you mean `paint`?"),
        (json!({"node": "post", "overrides": []}), "overrides: expected an object"),
        (json!({"overrides": {"light": {}}}), "no prefab gives this object components to override"),
        (json!({"components": {"prefab": {"file": "lamb.json"}}}), "no such file; did you mean `lamp.json`?"),
        (json!({"components": {"prefab": {}}}), "missing field `file`"),
    ] {
        let error = refusal(&project, json!([instance("a", "lamp.json"), with(entry, json!({"parent": "a"}))]));
        assert!(error.contains("scene.json:1:") && error.contains(message) && error.lines().count() == 1, "{error}");
    }
    let twice = json!({"parent": "a", "node": "bulb"});
    assert!(refusal(&project, json!([instance("a", "lamp.json"), twice, twice])).contains("already stands for node"));
}

#[test]
fn a_fault_in_a_prefab_is_told_once_with_both_places() {
    let project = Project::new();
    // The scene's own definitions and ids are not the prefab's to use.
    project.put(
        "bad.json",
        &json!({"version": 1, "objects": [{"components": {"mesh_renderer": {"mesh": "cube", "material": "paint"}}}]}),
    );
    let error =
        refusal(&project, json!([instance("a", "bad.json"), instance("b", "bad.json"), {"parent": "b", "node": "x"}]));
    let places = ["scene.json:1:", "objects[0].components.prefab.file", "bad.json:1:", "no material named `paint`"];
    assert!(places.iter().all(|place| error.contains(place)) && error.lines().count() == 1, "{error}");
    assert!(refusal(project.write("fox.glb", "glTF"), json!([instance("a", "fox.glb")])).contains("`model` component"));
}

#[test]
fn a_cycle_is_refused_with_its_chain() {
    let project = Project::new();
    assert!(refusal(&project, json!([instance("me", "scene.json")])).contains("cycle: scene.json -> scene.json;"));
    project.put("a.json", &scene(json!([instance("b", "sub/b.json")])));
    project.put("sub/b.json", &scene(json!([instance("a", r"..\A.json")])));
    assert!(refusal(&project, json!([instance("a", "a.json")])).contains("cycle: a.json -> sub/b.json -> a.json;"));
}

/// `0.json` is one object, and each later file holds `fan` instances of the one before.
fn tower(levels: usize, fan: usize) -> Project {
    let project = Project::new();
    let leaf = json!([{"components": {"mesh_renderer": {"mesh": "cube", "material": "paint.json"}}}]);
    project.put("0.json", &scene(leaf)).write("paint.json", "{}");
    for level in 1..levels {
        let inner = (0..fan).map(|number| instance(&number.to_string(), &format!("{}.json", level - 1)));
        project.put(&format!("{level}.json"), &scene(inner.collect()));
    }
    project
}

#[test]
fn nesting_has_a_limit_whatever_was_loaded_before() {
    let project = tower(40, 1);
    let error = refusal(&project, json!([instance("a", "39.json")]));
    assert!(error.contains("deeper than the limit of 16: 39.json -> 38.json"), "{error}");
    let mut world = project.play(json!([instance("a", "15.json")]));
    assert_eq!(world.object_count(), Prefab::MAX_DEPTH + 1);
    let error = world.spawn_prefab("16").err().unwrap().to_string();
    assert!(error.contains("deeper than the limit of 16: 16.json -> 15.json"), "{error}");
}

#[test]
fn a_blow_up_is_refused_before_it_is_made() {
    let project = tower(12, 60);
    let error = refusal(&project, json!([instance("a", "11.json")]));
    assert!(error.contains("3.json:1:") && error.contains("limit of 100000 objects") && error.len() < 4000, "{error}");
    let many = (0..2000).map(|number| instance(&number.to_string(), "2.json"));
    assert!(refusal(&project, many.collect()).contains("limit of 10000000 objects"));
}

#[test]
fn files_that_all_hold_each_other_are_each_read_once() {
    let project = Project::new();
    for own in 0..14 {
        let others = (0..14).filter(|other| *other != own).map(|it| instance(&it.to_string(), &format!("{it}.json")));
        project.put(&format!("{own}.json"), &scene(others.collect()));
    }
    assert!(refusal(&project, json!([instance("a", "0.json")])).contains("cycle: 0.json -> 1.json -> 0.json;"));
}
