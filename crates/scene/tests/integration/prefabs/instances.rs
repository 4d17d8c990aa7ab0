//! What an instance is made of.

use std::sync::mpsc::channel;

use orogen_scene::prefab::{Prefab, PrefabInstance};
use orogen_scene::{Color, Material};

use super::*;

#[test]
fn nested_instances_with_overrides_are_the_scene_written_flat() {
    let project = Project::with_lamp();
    let street = json!([
        with(instance("left", "../lamp.json"), json!({"position": [-5, 0, 0]})),
        {"id": "dim", "parent": "left", "node": "bulb", "overrides": {"light": {"intensity": 2}}},
        {"id": "meter", "components": {"wire": {"to": "dim"}}},
    ]);
    let world = project.put("parts/street.json", &scene(street)).play(json!([
        {"parent": "a", "node": "left/bulb", "name": "flame", "layer": null, "overrides": {"light": {"range": 7}}},
        with(instance("a", "parts/street.json"), json!({"rotation": [0, 90, 0], "layer": "props"})),
        {"id": "p", "parent": "a", "node": "left/post", "position": [0, 0, 0], "components": {"spin": {}},
         "overrides": {"mesh_renderer": {"material": "paint"}}},
        {"name": "sign", "parent": "p", "position": [1, 0, 0]},
        {"parent": "a", "node": "left/switch", "active": false, "overrides": {"wire": {"to": "p", "label": null}}},
        instance("b", "lamp.json"),
        {"parent": "b", "node": "bulb", "look_at": [1, 3, 0], "overrides": {"light": null}},
    ]));
    let cube = |material| json!({"mesh": "cube", "material": material});
    let flat = json!({"version": 1, "layers": ["props", "glow"],
        "materials": {"red": {"color": [1, 0, 0]}, "green": {"color": [0, 1, 0]}}, "objects": [
        {"id": "a", "rotation": [0, 90, 0], "layer": "props"},
        {"id": "left", "parent": "a", "position": [-5, 0, 0]},
        {"id": "post", "parent": "left", "components": {"spin": {}, "mesh_renderer": cube("green")}},
        {"id": "flame", "parent": "post", "position": [0, 2, 0], "rotation": [0, 30, 0],
         "components": {"light": {"kind": "point", "intensity": 2, "range": 7}}},
        {"id": "sign", "parent": "post", "position": [1, 0, 0]},
        {"id": "switch", "parent": "left", "active": false, "components": {"wire": {"to": "post", "volts": 12}}},
        {"id": "meter", "parent": "a", "components": {"wire": {"to": "flame"}}},
        {"id": "b"},
        {"id": "post2", "name": "post", "parent": "b", "position": [0, 1, 0], "components": {"mesh_renderer": cube("red")}},
        {"id": "bulb", "parent": "post2", "layer": "glow", "position": [0, 2, 0], "rotation": [0, -90, 0]},
        {"name": "switch", "parent": "b", "components": {"wire": {"to": "bulb", "volts": 12, "label": "on"}}},
    ]});
    let mut truth = project.game();
    truth.add_scene_text(&flat.to_string()).unwrap();
    assert_eq!(state(&world), state(&truth));
    project.round_trip(&world);
}

#[test]
fn definitions_are_shared_by_instances_and_hidden_from_the_scene() {
    let project = Project::with_lamp();
    project.put("pair.json", &scene(json!([instance("inner", "lamp.json")])));
    let mut world = project.play(json!([instance("pair", "pair.json")]));
    world.spawn_prefab("lamp").unwrap();
    let paints: Vec<_> = world.each::<MeshRenderer>().map(|(_, it)| it.material.clone().unwrap()).collect();
    assert!(paints.len() == 2 && paints[0] == paints[1] && paints[0].get().color == Color::RED);
    assert_eq!(world.assets.load::<Material>("paint").unwrap().get().color, Color::rgb(0.0, 1.0, 0.0));
    assert_eq!(world.find_id("bulb"), None);

    let weak = paints[0].downgrade();
    drop(paints);
    world.assets.set_cache_budget(0);
    project.put("empty.json", &scene(json!([])));
    world.switch_scene("empty").unwrap();
    world.flush();
    assert!(weak.upgrade().is_none() && world.assets.files().is_empty());
}

#[test]
fn a_file_as_people_save_it_finds_what_lies_beside_it() {
    let project = Project::new();
    let sign = json!({"version": 1, "materials": {"face": {"color_map": r"Art\표지 판.PNG"}},
        "objects": [{"id": "판", "components": {"mesh_renderer": {"mesh": "quad", "material": "face"}}}]});
    let text = format!("\u{feff}{sign:#}").replace('\n', "\r\n");
    project.write("내 props/sign.json", text).write_image("내 props/art/표지 판.png");
    let mut world =
        project.play(json!([instance("a", r"내 Props\SIGN.json"), {"parent": "a", "node": "판", "active": false}]));
    assert!(
        at(&mut world, "/a/판").get::<MeshRenderer>().unwrap().material.as_ref().unwrap().get().color_map.is_some()
    );
    assert_eq!(project.round_trip(&world)[0], instance("a", "내 props/sign.json"));
}

#[test]
fn spawning_reads_the_file_once_and_wires_each_instance_to_itself() {
    let project = Project::with_lamp();
    let mut world = project.game();
    assert!(world.spawn_prefab("lamb").is_err() && world.object_count() == 0);
    world.spawn_prefab("lamp").unwrap().destroy();
    world.flush();
    project.write("lamp.json", "no longer a scene");

    let first = world.spawn_prefab("lamp").unwrap().at([3.0, 0.0, 0.0]).id();
    let lamps = [first, world.spawn_prefab("lamp").unwrap().id(), world.clone_object(first).unwrap().id()];
    for lamp in lamps {
        let [switch, bulb] = ["switch", "bulb"].map(|node| world.prefab_node(lamp, node).unwrap());
        assert_eq!(world.object(lamp).unwrap().find("bulb"), Some(bulb));
        assert_eq!(world.get::<Wire>(switch).unwrap().to, bulb);
    }
    assert_eq!((world.object_count(), world.find_all("lamp").count()), (12, 3));
    assert_eq!(at(&mut world, "/lamp/post/bulb").position(), Vec3::new(3.0, 3.0, 0.0));
}

#[test]
fn layers_go_by_name_and_one_too_many_spawns_nothing() {
    let project = Project::new();
    let eye = json!([{"id": "eye", "layer": "glow", "components": {"camera": {"layers": ["glow"]}}}]);
    project.put("eye.json", &with(scene(eye), json!({"layers": ["glow"]})));
    let mut world = project.play(json!([instance("a", "eye.json")]));
    let glow = world.layers.get("glow").unwrap();
    let eye = at(&mut world, "/a/eye");
    assert_eq!((glow.index(), eye.layer(), eye.get::<Camera>().unwrap().layers), (2, glow, glow.into()));

    let mut full = project.game();
    assert!((1..32).all(|number| full.layers.define(&number.to_string()).is_ok()));
    let error = full.spawn_prefab("eye").err().unwrap().to_string();
    assert!(error.contains("eye.json") && error.contains("no room for layer `glow`"), "{error}");
    assert_eq!(full.objects().count(), 0);
}

#[test]
fn a_prefab_holds_a_model_whose_nodes_both_files_change() {
    let project = Project::new();
    let mill = json!({"id": "mill", "components": {"model": {"file": "mill"}}});
    let sails = json!({"parent": "mill", "node": "sails", "position": [0, 5, 0], "components": {"spin": {}}});
    project.put("farm.json", &scene(json!([mill, sails])));
    let truth = project.play(json!([
        {"id": "a"},
        {"id": "mill", "parent": "a", "components": {"model": {"file": "mill", "cast_shadows": false}}},
        with(sails.clone(), json!({"scale": [2, 2, 2]})),
        {"parent": "mill", "node": "flag", "active": false},
    ]));
    for (parent, prefix) in [("a", "mill/"), ("m", "")] {
        let world = project.play(json!([
            instance("a", "farm.json"),
            {"id": "m", "parent": "a", "node": "mill", "overrides": {"model": {"cast_shadows": false}}},
            {"parent": parent, "node": format!("{prefix}sails"), "scale": [2, 2, 2]},
            {"parent": parent, "node": format!("{prefix}flag"), "active": false},
        ]));
        assert_eq!(state(&world), state(&truth));
        assert_eq!(project.round_trip(&world).as_array().unwrap().len(), 4);
    }
    let bare = project.play(json!([instance("a", "farm.json")]));
    assert_eq!(project.round_trip(&bare), json!([instance("a", "farm.json")]));
}

#[test]
fn a_prefab_loads_in_the_background_with_the_games_own_components() {
    let project = Project::with_lamp();
    project.put("pair.json", &scene(json!([instance("a", "lamp.json"), {"components": {"spin": {}}}])));
    let mut world = project.game();
    let loading = world.assets.load_in_background::<Prefab>("pair.json");
    let pair = std::iter::repeat_with(std::thread::yield_now).find_map(|()| loading.poll()).unwrap().unwrap();
    assert_eq!(pair.get().object_count(), 5);
    world.spawn("pair").add(PrefabInstance::new(pair));
    assert_eq!(state(&world), state(&project.play(json!([instance("pair", "pair.json")]))));

    let (tell, heard) = channel();
    let _listening = orogen_core::progress::listen(move |job, share| tell.send(format!("{job} {share}")).unwrap());
    project.game().assets.load::<Prefab>("pair.json").unwrap();
    let shares = [0.16, 0.33, 0.5, 1.0].map(|share| format!("reading pair.json {share}"));
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), shares);
}
