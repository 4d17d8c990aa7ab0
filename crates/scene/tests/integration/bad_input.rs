use orogen_scene::Scenes;
use proptest::prelude::*;

use crate::{FULL_SCENE, Project, seeded};

/// The error, without the folder. The world must be left empty.
fn error_of(project: &Project, json: &str) -> String {
    let mut world = project.write("scene.json", json).world();
    let error = world.switch_scene("scene.json").expect_err(json).to_string();
    assert_eq!((world.objects().count(), world.layers.iter().count()), (0, 1));
    error.replace(&format!("{}{}", project.0.path().display(), std::path::MAIN_SEPARATOR), "")
}

#[test]
fn each_fault_is_named_with_its_file_place_and_cause() {
    let cases = [
        (r#""fov": 45"#, r#""fov" 45"#, "scene.json:17:99: invalid JSON: expected `:`"),
        ("0.1]}\n", "0.1]},\n", "scene.json:21:3: invalid JSON: remove the comma"),
        (r#""fov""#, r#""fvo""#, "17:100: objects[1].components.camera.fvo: unknown field `fvo`; did you mean `fov`?"),
        (r#""position":"#, r#""Postion":"#, "objects[1].Postion: unknown field `Postion`; did you mean `position`?"),
        (r#""materials""#, r#""matrials""#, "did you mean `materials`?"),
        (
            r#""cull": "none"}, "next"#,
            r#""cull": "non"}, "next"#,
            "materials.clay.raster.cull: unknown value `non`; did you mean `none`?",
        ),
        (r#""blend": "alpha""#, r#""blend": "alfa""#, "materials.lines.blend: there is no blend state named `alfa`"),
        (
            r#""mesh": "rect""#,
            r#""mesh": "rct""#,
            "mesh_renderer.mesh: there is no mesh named `rct`; did you mean `rect`?",
        ),
        (r#""mesh": "rect", "#, "", "objects[0].components.mesh_renderer: missing field `mesh`"),
        (r#""shading": "unlit""#, r#""color_map": "gone.png""#, "materials.lines.color_map: gone.png: no such file"),
        (r#""id": "sun""#, r#""id": "card""#, "objects[2].id: duplicate id `card`"),
        (
            r#""id": "pivot","#,
            r#""id": "pivot", "parent": "card","#,
            "objects[3].parent: making object `pivot` a child of object `card` would form a parent cycle",
        ),
        (
            r#""parent": "pivot""#,
            r#""parent": "pivto""#,
            "objects[0].parent: there is no object with the id `pivto`; did you mean `pivot`?",
        ),
        (
            r#""layer": "props""#,
            r#""layer": "prop""#,
            "objects[0].layer: layer `prop` is not in the scene's `layers`; did you mean `props`?",
        ),
        ("2, 3]", "2, 4]", "meshes.rect: indices[5] is 4, which is out of range: there are 4 positions"),
        ("2, 3]", "2, -1]", "meshes.rect.indices[5]: -1 is out of range"),
        ("2, 3]", "2]", "`indices` has 5 entries"),
        (
            r#""indices""#,
            r#""uvs": [[0, 0]], "indices""#,
            "`uvs` has 1 entries, and needs one for each of the 4 positions",
        ),
        ("[0, 2, 6]", "[0, 1e39, 6]", "objects[1].position[1]: 1e39 is out of range: it must be a finite number"),
        ("[0, 2, 6]", "[0, 1e999, 6]", "objects[1].position[1]: 1e999 is out of range"),
        ("[0, 2, 6]", "[0, NaN, 6]", "scene.json:17:38: invalid JSON: numbers must be finite"),
        ("[0, 2, 6]", "[0, -Infinity, 6]", "numbers must be finite"),
        ("[0, 2, 6]", "[0, 2]", "objects[1].position: expected 3 items, found 2"),
        (r#""fov": 45"#, r#""fov": "45""#, "camera.fov: expected a number, found a string"),
        (r#""fov": 45"#, r#""fov": 0"#, "camera.fov: 0 is out of range: it must be more than 0"),
        (r#""fov": 45"#, r#""near": 5, "far": 2"#, "`far` must be more than `near`"),
        (r#""fov": 45"#, r#""fov": 45, "fov": 50"#, "`fov` is given twice"),
        (r#""spare""#, r#""clay""#, "materials.clay: `clay` is given twice"),
        (
            r#""version": 1"#,
            r#""version": 2, "novelty": []"#,
            "scene.json:2:14: version: format version 2 is newer than this program's 1",
        ),
        (r#""version": 1,"#, "", "missing field `version`"),
        ("[3, 2]", "[100000, 100000]", "meshes.floor: 100000 × 100000 `segments` need more than the limit"),
        ("#336699", "#33669", "environment.background: `#33669` is not a colour"),
        (
            r#""blend": "alpha""#,
            r#""next_pass": "clay""#,
            "materials.clay.next_pass: its `next_pass` chain forms a cycle",
        ),
        (r#""id": "sun","#, r#""id": "sun", "rotation": [0, 0, 0],"#, "give either `rotation` or `look_at`"),
        (r#""shading": "unlit""#, r#""parameters": {"a: f32 }": 1}"#, "cannot be a name in a shader"),
    ];
    let project = Project::new();
    for (from, to, expected) in cases {
        assert!(FULL_SCENE.contains(from), "{from}");
        let error = error_of(&project, &FULL_SCENE.replacen(from, to, 1));
        assert!(error.starts_with("scene.json:") && error.contains(expected), "`{to}` gave: {error}");
    }
    for (json, expected) in
        [("", "it is empty"), ("[]", "expected an object"), (r#"{"version": 1}"#, "missing field `objects`")]
    {
        assert!(error_of(&project, json).contains(expected));
    }
}

#[test]
fn every_problem_is_reported_and_each_once() {
    let json = FULL_SCENE
        .replace("\"fov\"", "\"fvo\"")
        .replace("2, 3]", "2, 4]")
        .replace("\"intensity\": 3", "\"intensity\": -3")
        .replace("[0, 100, 0], \"comp", "7, \"comp");
    let error = error_of(&Project::new(), &json);
    assert_eq!(error.lines().count(), 4, "{error}");
}

#[test]
fn a_truncated_or_absurd_image_is_named() {
    let project = Project::new();
    let scene =
        |file: &str| format!(r#"{{"version": 1, "materials": {{"m": {{"color_map": "{file}"}}}}, "objects": []}}"#);
    for name in ["a.png", "a.jpg", "a.bmp", "a.tga"] {
        let whole = std::fs::read(project.write_image(name).path(name)).unwrap();
        project.load(&scene(name));
        for length in [0, 10, whole.len() / 2, whole.len() * 9 / 10] {
            let error = error_of(project.write(name, &whole[..length]), &scene(name));
            assert!(
                error.contains(&format!("materials.m.color_map: {name}: the image is truncated")),
                "{length} bytes: {error}"
            );
        }
    }
    let mut header = std::fs::read(project.write_image("big.tga").path("big.tga")).unwrap();
    header[12..16].fill(0xff);
    assert!(
        error_of(project.write("big.tga", header), &scene("big.tga"))
            .contains("65535 × 65535 pixels, and the limit is 16384")
    );
}

#[test]
fn material_files_that_name_each_other_are_refused() {
    let project = Project::new();
    project.write("a.json", r#"{"next_pass": "b.json"}"#).write("b.json", r#"{"next_pass": "a.json"}"#);
    assert!(
        error_of(&project, r#"{"version": 1, "materials": {"m": {"next_pass": "a.json"}}, "objects": []}"#)
            .contains("forms a cycle")
    );
}

#[test]
fn deep_nesting_and_floods_of_faults_are_refused_briefly() {
    let project = Project::new();
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(
        error_of(&project, &format!(r#"{{"version": 1, "objects": [{{"components": {{"x": {nested}}}}}]}}"#))
            .contains("recursion limit")
    );
    let flood = vec![r#"{"nme": 1}"#; 50_000].join(",");
    assert_eq!(error_of(&project, &format!(r#"{{"version": 1, "objects": [{flood}]}}"#)).lines().count(), 101);
}

proptest! {
    #![proptest_config(seeded(600))]

    /// Whatever a damaged file does, it is an error that points into it, or a scene that can be saved.
    #[test]
    fn a_damaged_scene_never_panics(
        at in any::<prop::sample::Index>(),
        length in 0..12usize,
        patch in prop::sample::select(vec!["", "0", "-1", "1e38", "null", "[]", "{}", "\"\"", "\"card\"", "\\ud800", "산", ",", "\""]),
    ) {
        let mut letters: Vec<char> = FULL_SCENE.chars().collect();
        let start = at.index(letters.len());
        letters.splice(start..(start + length).min(letters.len()), patch.chars());
        let project = Project::new();
        let mut world = project.world();
        match world.add_scene_text(&String::from_iter(letters)) {
            Ok(_) => prop_assert_eq!(world.save_scene("saved.json"), Ok(())),
            Err(error) => prop_assert!(error.problems().iter().all(|problem| problem.position.is_some())),
        }
    }
}
