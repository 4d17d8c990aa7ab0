//! The commands on a bare model.

use serde_json::json;

use crate::Folder;

/// A red pyramid far from the origin, 2 m wide and 3 m high.
fn with_pyramid() -> Folder {
    let folder = Folder::new();
    folder.write("look.mtl", "newmtl brick\nKd 1 0 0");
    let corners = "v 99 0 1\nv 101 0 1\nv 101 0 -1\nv 99 0 -1\nv 100 3 0";
    folder.write(
        "a.obj",
        format!("mtllib look.mtl\no peak\n{corners}\nusemtl brick\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5"),
    );
    folder
}

#[test]
fn info_check_and_sim_need_no_gpu() {
    let folder = with_pyramid();
    let facts = folder.run_without_gpu("info a.obj --json").json();
    let expected = json!({"kind": "model", "triangles": 4, "bounds": [[99, 0, -1], [101, 3, 1]], "nodes": ["peak"], "materials": ["brick"]});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&facts[key], value));
    assert!(folder.run_without_gpu("info a.obj").ok().out.contains("2.000 × 3.000 × 2.000 m"));
    assert_eq!(folder.run_without_gpu("check a.obj").ok().out, "a.obj: ok\n");
    let state = folder.run_without_gpu("sim a.obj --frames 2").json();
    assert!(state["objects"].as_object().unwrap().keys().eq(["camera", "model", "sun"]));
}

#[test]
fn a_bare_model_is_lit_and_framed_whole_under_a_sky_at_any_shape_of_picture() {
    let folder = with_pyramid();
    for (width, height) in [(96, 54), (64, 64), (40, 90)] {
        folder.run(&format!("render a.obj -o a.png --size {width}x{height}")).ok();
        let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
        let red = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 60 && pixel[2] < pixel[0] / 2);
        let (columns, rows): (Vec<_>, Vec<_>) = red.map(|(x, y, _)| (x, y)).unzip();
        assert!(columns.iter().all(|x| (1..width - 1).contains(x)) && rows.iter().all(|y| (1..height - 1).contains(y)));
        assert!(rows[rows.len() - 1] - rows[0] > width.min(height) / 2);
        assert!(picture[(0, 0)][2] > picture[(0, 0)][0]);
    }
}

#[test]
fn a_broken_model_or_an_option_for_heightmaps_fails_with_its_cause() {
    let folder = with_pyramid();
    folder.write("b.gltf", r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gone.bin", "byteLength": 4}]}"#);
    folder.write("b.json", r#"{"version": 1, "objects": [{"components": {"model": {"file": "b.gltf"}}}]}"#);
    for (arguments, expected) in [
        ("check b.gltf", "b.gltf: buffers[0]: gone.bin: no such file"),
        ("check b.json", "objects[0].components.model.file: b.gltf: buffers[0]"),
        ("render gone.glb -o a.png", "gone.glb: no such file"),
        ("info a.obj --at 1,1", "this is a model"),
        ("info a.obj --cell-size 1,1", "are for a heightmap"),
    ] {
        let outcome = folder.run_without_gpu(arguments);
        assert!(outcome.status == Some(1) && outcome.errors.contains(expected), "{}", outcome.errors);
    }
}

#[test]
fn formatting_a_scene_keeps_its_model_as_a_reference() {
    let folder = with_pyramid();
    let objects = json!([
        {"id": "tomb", "components": {"model": {"file": "a.obj"}}},
        {"id": "top", "parent": "tomb", "node": "peak", "position": [0, 1, 0]},
        {"parent": "top", "components": {"light": {}}}
    ]);
    folder.write("b.json", json!({"version": 1, "objects": objects}).to_string());
    folder.run_without_gpu("fmt b.json").ok();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&folder.read("b.json")).unwrap(),
        json!({"version": 1, "objects": objects})
    );
}

#[test]
fn check_and_export_fail_only_for_a_missing_texture_that_would_be_drawn() {
    let folder = with_pyramid();
    folder.write("look.mtl", "newmtl brick\nmap_Kd gone.png");
    let warning = "material `brick` is missing a texture";
    assert!(folder.run_without_gpu("sim a.obj --frames 1").ok().errors.contains(warning));

    let scatter = json!({"terrain": {"generate": {"side": 17}, "scatter": [{"model": "a.obj"}]}});
    let replaced = json!({"model": {"file": "a.obj", "materials": {"*": "plain"}}});
    for (components, status) in [(json!({"model": {"file": "a.obj"}}), 1), (scatter, 1), (replaced, 0)] {
        let objects = json!([{"components": {"camera": {}}}, {"components": components}]);
        folder
            .write("game/main.json", json!({"version": 1, "materials": {"plain": {}}, "objects": objects}).to_string());
        ["a.obj", "look.mtl"].iter().for_each(|name| folder.write(&format!("game/{name}"), folder.read(name)));
        for arguments in ["check game/main.json", "export game -o dist"] {
            let outcome = folder.run_without_gpu(arguments);
            assert!(outcome.status == Some(status), "{arguments}: {}", outcome.errors);
            assert!(status == 0 || outcome.errors.contains(warning), "{arguments}: {}", outcome.errors);
        }
    }
}
