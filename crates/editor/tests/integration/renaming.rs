//! Changing a prefab keeps the overrides of the scenes that use it.

use orogen::prelude::*;
use orogen_editor::Document;
use serde_json::json;

use crate::{Project, find, setup};

/// Each `lamp` of the prefab is overridden to be ten times as bright as its height.
fn street() -> Project {
    let project = Project::new();
    let lamp = |height| json!({"name": "lamp", "position": [0, height, 0], "components": {"light": {"kind": "point"}}});
    project.write("lamp.json", &json!({"version": 1, "objects": [lamp(1), lamp(2), lamp(3)]}).to_string());
    let brighter =
        |node, intensity| json!({"parent": "a", "node": node, "overrides": {"light": {"intensity": intensity}}});
    let instance = json!({"id": "a", "components": {"prefab": {"file": "lamp.json"}}});
    let objects = json!([instance, brighter("lamp", 10), brighter("lamp_2", 20), brighter("lamp_3", 30)]);
    project.write("main.json", &json!({"version": 1, "objects": objects}).to_string());
    project
}

fn lights(world: &World) -> Vec<(f32, f32)> {
    world.objects().filter_map(|it| Some((it.position().y, it.get::<Light>()?.intensity))).collect()
}

fn rename(document: &mut Document, from: &str, to: &str) {
    let object = find(document, from);
    document.edit("Rename", |world| Ok(world.object_mut(object).map(|mut it| it.set_name(to)))).unwrap();
}

#[test]
fn renaming_or_deleting_an_object_of_a_prefab_keeps_the_others_overrides() {
    let project = street();
    let mut prefab = Document::open(project.path("lamp.json"), setup).unwrap();
    for (from, to) in [("lamp", "lantern"), ("lantern", "torch")] {
        rename(&mut prefab, from, to);
        prefab.save().unwrap();
        let (game, warnings) = project.play("main.json").unwrap();
        assert_eq!((lights(&game.world), warnings), (vec![(1.0, 10.0), (2.0, 20.0), (3.0, 30.0)], vec![]));
        assert!(game.world.find(to).is_some());
    }
    prefab.selection.set([find(&prefab, "torch")]);
    prefab.delete().and_then(|()| prefab.save()).unwrap();
    let (game, warnings) = project.play("main.json").unwrap();
    assert_eq!(lights(&game.world), [(2.0, 20.0), (3.0, 30.0)]);
    assert!(warnings.len() == 1 && warnings[0].contains("the prefab has no node `lamp`"), "{warnings:?}");
}

#[test]
fn a_new_prefab_has_ids_and_a_level_gets_none_that_it_does_not_need() {
    let project = Project::with_scene();
    let mut document = project.open();
    document.make_prefab(find(&document, "gate"), &project.path("gate.json")).unwrap();
    let ids =
        project.json("gate.json")["objects"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids, ["gate", "hinge"]);
    document.undo();
    assert!(!project.saved(&mut document).contains(r#""id": "hinge""#));
}

#[test]
fn a_prefab_that_is_renamed_by_hand_while_the_level_is_open_loses_no_override() {
    let project = street();
    let mut document = project.open();
    let (before, prefab) = (project.saved(&mut document), project.read("lamp.json"));
    for (text, problems) in [(prefab.replace("\"lamp\"", "\"lantern\""), 3), (prefab, 0)] {
        project.write("lamp.json", &text);
        document.world().assets.reload(&project.path("lamp.json").canonicalize().unwrap()).unwrap();
        let reload = |world: &mut orogen::World| {
            orogen::Prefabs::update_prefabs(world);
            Ok(())
        };
        orogen::capture_told(|| document.edit("Reload", reload)).0.unwrap();
        assert_eq!((document.problems().len(), lights(document.world()).len()), (problems, 3));
        let mut lines =
            [project.saved(&mut document), before.clone()].map(|it| Vec::from_iter(it.lines().map(str::to_owned)));
        lines.iter_mut().for_each(|lines| lines.sort());
        assert_eq!(lines[0], lines[1]);
    }
    assert_eq!(lights(document.world()), [(1.0, 10.0), (2.0, 20.0), (3.0, 30.0)]);
}
