//! Faulty scenes open, show their problems, and are saved with nothing dropped. The reference is the file as it was
//! written.

use std::fs;

use orogen::prelude::*;
use orogen::{Image, capture_told};
use orogen_editor::{Brush, BrushAction, Document, Target};
use serde_json::{Value, json};

use crate::hands::{Hands, Unseen};
use crate::{Project, find, object, setup};

/// Returns a project whose `main.json` is valid, is formatted as the editor saves it, and has a reference of every
/// kind.
fn sound() -> (Project, Value) {
    let project = Project::new();
    fs::create_dir(project.path("art")).unwrap();
    Heightmap::generate(17, 3).unwrap().export(project.path("small.png")).unwrap();
    fs::copy(project.path("small.png"), project.path("art/grass.png")).unwrap();
    project.write("paint.json", r#"{"color": [0, 1, 0]}"#);
    project.write("keys.json", r#"{"jump": ["Space"]}"#);
    project.write("aim.luau", "return { pace = 1, target = field.object() }");
    let wave = [
        &b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x04\0\0\0"[..],
        &[0; 4],
    ];
    fs::write(project.path("beep.wav"), wave.concat()).unwrap();
    let scene = json!({
        "version": 1, "layers": ["props"], "input": "keys.json", "environment": {"fog": {"density": 0.1}},
        "textures": {"tiles": {"image": "art/grass.png", "filter": "nearest"}},
        "materials": {"clay": {"color": [0.5, 0.25, 0.125], "color_map": "art/grass.png", "raster": {"cull": "none"}}},
        "meshes": {"sail": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "indices": [0, 2, 1]}},
        "objects": [
            {"id": "camera", "position": [0, 3, 9], "components": {"camera": {"fov": 45, "layers": ["default", "props"]}}},
            {"id": "land", "components": {"terrain": {
                "heightmap": "small.png", "height_range": [0, 2],
                "layers": [{"name": "grass", "color_map": "art/grass.png"}, {"name": "mud"}],
                "scatter": [{"model": "hut.obj"}, {"prop": "bush"}]}}},
            {"id": "lever", "layer": "props", "rotation": [0, 30, 0], "components": {
                "mesh_renderer": {"mesh": "sail", "material": "paint.json"}, "audio_source": {"clip": "beep.wav", "volume": 0.5}}},
            {"id": "gate", "parent": "lever", "scale": [2, 2, 2], "components": {
                "door": {"delay": 3, "switch": "lever", "sign": "art/grass.png"},
                "script": {"file": "aim.luau", "fields": {"pace": 4, "target": "camera"}}}},
            {"id": "hut", "components": {"model": {"file": "hut.obj", "materials": {"tiles": "clay"}}}},
            {"parent": "hut", "node": "roof", "position": [0, 0, 0], "active": false},
            {"id": "post", "components": {"prefab": {"file": "post.json"}}},
            {"parent": "post", "node": "pole", "overrides": {"mesh_renderer": {"material": "paint.json"}}},
            {"id": "top", "parent": "post", "node": "bulb", "scale": [3, 3, 3], "overrides": {"light": {"intensity": 20, "range": 7}}},
            {"name": "moth", "parent": "top"},
            {"id": "sign", "components": {"hud_text": {"text": "art/grass.png", "font": "mono"}}}
        ]
    });
    project.write("main.json", &scene.to_string());
    assert_eq!(problems(&mut project.open()), "");
    project.open().save().unwrap();
    let scene = project.json("main.json");
    (project, scene)
}

fn problems(document: &mut Document) -> String {
    document.problems().iter().map(|it| it.problem.to_string()).collect::<Vec<_>>().join("\n")
}

fn entry<'a>(scene: &'a mut Value, key: &str, value: &str) -> &'a mut Value {
    scene["objects"].as_array_mut().unwrap().iter_mut().find(|entry| entry[key] == value).unwrap()
}

/// The scene with its objects in a fixed order, as saving lists children after their parents.
fn sorted(mut scene: Value) -> Value {
    scene.sort_all_objects();
    scene["objects"].as_array_mut().into_iter().for_each(|all| all.sort_by_key(Value::to_string));
    scene
}

#[track_caller]
fn assert_saves_as(project: &Project, document: &mut Document, scene: &Value) {
    document.save().unwrap();
    assert_eq!(sorted(project.json("main.json")).to_string(), sorted(scene.clone()).to_string());
}

fn change(document: &mut Document, name: &str, component: &str, key: &str, value: Value) {
    let target = Target::Component(find(document, name), component.into());
    let mut fields = document.fields(&target).unwrap();
    fields[key] = value;
    document.set_fields(&target, &fields).unwrap();
}

const FILES: [&str; 8] =
    ["art/grass.png", "small.png", "paint.json", "keys.json", "aim.luau", "beep.wav", "hut.obj", "post.json"];

#[test]
fn a_missing_or_corrupt_file_is_listed_and_its_references_are_saved() {
    let (project, scene) = sound();
    for file in FILES {
        let whole = fs::read(project.path(file)).unwrap();
        for is_missing in [true, false] {
            if is_missing { fs::remove_file(project.path(file)) } else { fs::write(project.path(file), b"\xff\0 ?") }
                .unwrap();
            assert!(project.play("main.json").is_err(), "{file}");
            let mut document = project.open();
            assert!(
                problems(&mut document).contains(file) && !document.is_modified(),
                "{file}: {}",
                problems(&mut document)
            );
            assert_saves_as(&project, &mut document, &scene);
            assert!(problems(&mut document).contains(file));

            fs::write(project.path(file), &whole).unwrap();
            document.retry();
            assert_eq!((problems(&mut document).as_str(), document.is_modified()), ("", false), "{file}");
            assert_saves_as(&project, &mut document, &scene);
            assert_eq!(object(&document, "bulb").get::<Light>().unwrap().intensity, 20.0);
        }
    }
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (step, inner) in fields.chain(items) {
        all.push(format!("{at}/{step}"));
        pointers(inner, format!("{at}/{step}"), all);
    }
}

/// Returns the text of every scalar value, sorted.
fn leaves(scene: &Value) -> Vec<String> {
    let mut all = Vec::new();
    pointers(scene, String::new(), &mut all);
    let plain = all.iter().filter_map(|at| scene.pointer(at)).filter(|it| !it.is_object() && !it.is_array());
    let mut texts: Vec<_> = plain.map(Value::to_string).collect();
    texts.sort();
    texts
}

#[test]
fn any_value_can_be_wrong_and_nothing_is_dropped() {
    let (project, scene) = sound();
    let mut all = Vec::new();
    pointers(&scene, String::new(), &mut all);
    let mut refused = 0;
    for (at, junk) in
        all.iter().flat_map(|at| [json!("gone.png"), json!(-77), json!({"odd": [7]})].map(|junk| (at, junk)))
    {
        let mut faulty = scene.clone();
        *faulty.pointer_mut(at).unwrap() = junk.clone();
        project.write("main.json", &faulty.to_string());
        if project.play("main.json").is_ok() {
            continue;
        }
        refused += 1;
        let mut document = project.open();
        assert!(document.problems().iter().any(|problem| problem.is_error), "{at} = {junk}");
        document.save().unwrap();
        // Saving may add a value, such as the id of an object that has become a parent.
        let mut saved = leaves(&project.json("main.json"));
        for leaf in leaves(&faulty) {
            let place = saved.binary_search(&leaf);
            saved.remove(place.unwrap_or_else(|_| panic!("{at} = {junk} lost {leaf}: {}", project.read("main.json"))));
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn the_inspector_shows_values_of_the_wrong_kind_without_changing_them() {
    let (project, scene) = sound();
    let mut all = Vec::new();
    pointers(&scene, String::new(), &mut all);
    all.retain(|at| at.contains("/components/") || at.starts_with("/materials/clay"));
    // Each round corrupts the values at one depth.
    for (depth, junk) in (2..8).flat_map(|depth| [json!("?"), json!(-77), json!([{}])].map(|junk| (depth, junk))) {
        let mut faulty = scene.clone();
        for at in all.iter().filter(|at| at.matches('/').count() == depth) {
            *faulty.pointer_mut(at).unwrap() = junk.clone();
        }
        project.write("main.json", &faulty.to_string());
        let mut user = Unseen::open(&project);
        for object in Vec::from_iter(user.editor.document().world().objects().map(|it| it.id())) {
            user.editor.document_mut().selection.set([object]);
            user.send([]);
        }
        user.click("Scene tab");
        user.click("clay");
        assert!(!user.editor.document().is_modified(), "{junk} at depth {depth}");
    }
}

#[test]
fn each_of_thousands_of_faults_is_kept() {
    let project = Project::new();
    let broken = |number: usize| {
        let renderer = json!({"mesh": "cube", "material": "gone.json"});
        json!({"id": format!("n{number}"), "parent": format!("p{number}"), "components": {"mesh_renderer": renderer}})
    };
    let scene = json!({"version": 1, "objects": Vec::from_iter((0..5000).map(broken))});
    project.write("main.json", &scene.to_string());
    let mut document = project.open();
    document.retry();
    assert_eq!(document.problems().len(), 10_000);
    assert_saves_as(&project, &mut document, &scene);
}

#[test]
fn faults_of_structure_are_listed_and_saved_as_written() {
    let (project, scene) = sound();
    type Damage = fn(&mut Value);
    let cases: [(&str, Damage); 14] = [
        ("unknown field `colour`", |it| it["materials"]["clay"]["colour"] = json!([1, 2, 3])),
        ("unknown field `lights`", |it| it["lights"] = json!({"a": 1})),
        ("unknown field `postion`", |it| entry(it, "id", "gate")["postion"] = json!([1, 2, 3])),
        ("at most 60", |it| entry(it, "id", "gate")["components"]["door"]["delay"] = json!(61)),
        ("no object with the id `ghost`", |it| entry(it, "id", "gate")["parent"] = json!("ghost")),
        ("parent cycle", |it| entry(it, "id", "lever")["parent"] = json!("gate")),
        ("layer `fx`", |it| entry(it, "id", "gate")["layer"] = json!("fx")),
        ("not both", |it| entry(it, "id", "lever")["look_at"] = json!([1, 2, 3])),
        ("has no node `chimney`", |it| entry(it, "node", "roof")["node"] = json!("chimney")),
        ("has no node `lamp`", |it| entry(it, "node", "bulb")["node"] = json!("lamp")),
        ("has no `spin`", |it| {
            entry(it, "node", "bulb")["overrides"]["spin"] = json!({"degrees_per_second": [1, 2, 3]})
        }),
        ("prefabs form a cycle", |it| entry(it, "id", "post")["components"]["prefab"]["file"] = json!("main.json")),
        ("forms a cycle", |it| it["materials"]["clay"]["next_pass"] = json!("clay")),
        ("format version", |it| it["version"] = json!(2)),
    ];
    for (expected, spoil) in cases {
        let mut faulty = scene.clone();
        spoil(&mut faulty);
        project.write("main.json", &faulty.to_string());
        let mut document = project.open();
        assert!(problems(&mut document).contains(expected), "{expected}: {}", problems(&mut document));
        assert_eq!(document.problems().iter().any(|it| it.is_error), project.play("main.json").is_err(), "{expected}");
        assert_saves_as(&project, &mut document, &faulty);

        while let Some(problem) = document.problems().first().cloned() {
            document.discard(&problem).unwrap();
        }
        document.save().unwrap();
        project.play("main.json").unwrap();
        while document.undo() {}
        assert_saves_as(&project, &mut document, &faulty);
    }
}

#[test]
fn what_json_cannot_hold_twice_is_renamed_and_not_dropped() {
    let project = Project::new();
    let objects = r#"[{"id": "a", "scale": [1, 1e999, 1]}, {"id": "a", "position": [1, 2, 3]}, 7]"#;
    project.write(
        "main.json",
        &format!(r#"{{"materials": {{"m": {{}}, "m": {{"roughness": 0.25}}}}, "objects": {objects}}}"#),
    );
    let (document, warnings) = capture_told(|| Document::open(project.path("main.json"), setup));
    let mut document = document.unwrap();
    assert!(warnings.len() == 4 && document.is_modified(), "{warnings:?}");
    let objects = json!([{"id": "a", "scale": [1, "1e999", 1]}, {"id": "a_2", "name": "a", "position": [1, 2, 3]}, 7]);
    let expected = json!({"version": 1, "materials": {"m": {}, "m_2": {"roughness": 0.25}}, "objects": objects});
    assert_saves_as(&project, &mut document, &expected);

    project.write("main.json", r#"{"color": [0, 1, 0]}"#);
    assert!(Document::open(project.path("main.json"), setup).is_err_and(|it| it.to_string().contains("not a scene")));
}

#[test]
fn missing_textures_materials_and_meshes_are_drawn_as_placeholders() {
    let (project, mut scene) = sound();
    ["art/grass.png", "paint.json"].iter().for_each(|file| fs::remove_file(project.path(file)).unwrap());
    entry(&mut scene, "id", "lever")["components"]["mesh_renderer"]["mesh"] = json!("gone");
    project.write("main.json", &scene.to_string());
    let document = project.open();
    let MeshRenderer { mesh, material, .. } = object(&document, "lever").get::<MeshRenderer>().cloned().unwrap();
    assert_eq!((mesh.get().triangle_count(), material.unwrap().get().color), (12, Color::rgb(1.0, 0.0, 1.0)));
    let clay = document.world().assets.load::<Material>("clay").unwrap().get();
    let image: Handle<Image> = clay.color_map.as_ref().unwrap().get().image.clone().unwrap();
    assert!(image.get().width > 1 && document.world().height_at(0.0, 0.0).is_some());
}

#[test]
fn faults_outlast_edits_copies_and_another_folder() {
    let (project, mut scene) = sound();
    let kept = ["art/grass.png", "paint.json", "aim.luau", "beep.wav", "hut.obj", "post.json", "keys.json"];
    kept.iter().for_each(|file| fs::rename(project.path(file), project.path(&format!("{file}.away"))).unwrap());
    let mut document = project.open();
    change(&mut document, "lever", "audio_source", "volume", json!(0.25));
    change(&mut document, "gate", "door", "delay", json!(9));
    let camera = Target::Component(find(&document, "camera"), "camera".into());
    assert!(document.set_fields(&camera, &json!({"fov": -1})).is_err(), "a sound component takes no new fault");
    entry(&mut scene, "id", "lever")["components"]["audio_source"]["volume"] = json!(0.25);
    entry(&mut scene, "id", "gate")["components"]["door"]["delay"] = json!(9);
    assert_saves_as(&project, &mut document, &scene);

    document
        .apply_brush(
            &Brush { action: BrushAction::Raise, radius: 4.0, strength: 1.0, ..Brush::default() },
            Vec2::ZERO,
            0.1,
        )
        .unwrap();
    let height = document.world().height_at(0.0, 0.0).unwrap();
    document.selection.set(["lever", "post", "hut"].map(|name| find(&document, name)));
    document.duplicate().unwrap();
    assert!(document.delete().is_ok() && document.undo());
    fs::create_dir(project.path("levels")).unwrap();
    document.save_as(project.path("levels/two.json")).unwrap();

    kept.iter().for_each(|file| fs::rename(project.path(&format!("{file}.away")), project.path(file)).unwrap());
    let (game, warnings) = project.play("levels/two.json").unwrap();
    let world = &game.world;
    assert!(warnings.is_empty() && (world.height_at(0.0, 0.0).unwrap() - height).abs() < 1e-3, "{warnings:?}");
    assert_eq!(Vec::from_iter(world.each::<Light>().map(|(_, it)| it.intensity)), [20.0; 2]);
    assert_eq!(Vec::from_iter(world.each::<AudioSource>().map(|(_, it)| it.volume)), [0.25; 2]);
    assert_eq!(Vec::from_iter(world.each::<Script>().map(|(_, it)| it.field("pace").unwrap())), [4.into(), 4.into()]);
    assert_eq!(world.find_all("roof").filter(|&it| !world.object(it).unwrap().is_active()).count(), 2);
    assert_eq!(world.get::<HudText>(world.find_id("sign").unwrap()).unwrap().text, "art/grass.png");
}

#[test]
fn choosing_the_moved_file_mends_the_problem_and_keeps_the_other_fields() {
    let (project, mut scene) = sound();
    for (from, to) in [("aim.luau", "art/aim.luau"), ("post.json", "art/post.json")] {
        fs::rename(project.path(from), project.path(to)).unwrap();
    }
    let mut user = Unseen::open(&project);
    user.find("text 2 problems");
    for (name, component, file) in [("gate", "script", "art/aim.luau"), ("post", "prefab", "art/post.json")] {
        user.click(&format!("text object {name}: {component}"));
        let row = user.find("text File").center().y;
        let picker = user.widgets().into_iter().find(|(name, area)| name == "File" && area.y_range().contains(row));
        user.click_at(picker.unwrap().1.center());
        user.click(file);
        entry(&mut scene, "id", name)["components"][component]["file"] = json!(file);
    }
    user.find("text The scene has no problems");
    assert_saves_as(&project, user.editor.document_mut(), &scene);
    assert_eq!(object(user.editor.document(), "bulb").get::<Light>().unwrap().range, 7.0);
}

#[test]
fn an_autosave_keeps_the_faults_and_is_recovered() {
    let (project, mut scene) = sound();
    FILES.iter().for_each(|file| fs::remove_file(project.path(file)).unwrap());
    let mut user = Unseen::open(&project);
    change(user.editor.document_mut(), "gate", "door", "delay", json!(9));
    user.key("ctrl+p");
    user.find("text cannot be played until its problems are mended");
    drop(user);

    let mut user = Unseen::open(&project);
    user.click("Recover");
    entry(&mut scene, "id", "gate")["components"]["door"]["delay"] = json!(9);
    assert_saves_as(&project, user.editor.document_mut(), &scene);
    // The inspector shows each faulty component without changing it.
    for name in ["land", "lever", "gate", "hut", "post", "top"] {
        let object = find(user.editor.document(), name);
        user.editor.document_mut().selection.set([object]);
        user.send([]);
    }
    assert!(!user.editor.document().is_modified());
}

#[test]
fn a_clip_that_does_not_exist_is_saved_and_stays_in_view_until_it_is_mended() {
    let (project, _) = sound();
    let mut user = Unseen::open(&project);
    let hut = find(user.editor.document(), "hut");
    user.editor.document_mut().add_component(&[hut], "animator", &json!({"play": "wlak"})).unwrap();
    user.key("ctrl+s");
    assert!(project.read("main.json").contains("wlak") && project.play("main.json").is_err());
    change(user.editor.document_mut(), "gate", "door", "delay", json!(9));
    user.find("text object hut: animator.play");
    user.find("text 1 problem");
    assert!(problems(&mut project.open()).contains("animator.play"));

    let document = user.editor.document_mut();
    assert_eq!(document.problems()[0].object, Some(hut));
    change(document, "hut", "animator", "play", Value::Null);
    assert_eq!(problems(document), "");
    assert!(document.undo() && problems(document).contains("animator.play"));
}
