//! Real places: `--walk`, folders of tiles, and their export.

use serde_json::{Value, json};

use crate::{Folder, outcome};

fn tile(west: i32) -> Vec<u8> {
    let height = |index: i32| {
        (900.0 + 200.0 * (f64::from(index % 301 + 300 * west) / 9.0).sin() * (f64::from(index / 301) / 7.0).cos())
            as i16
    };
    (0..301 * 301).flat_map(|index| height(index).to_be_bytes()).collect()
}

#[test]
fn a_walk_starts_on_the_ground_at_its_latitude_and_longitude() {
    let folder = Folder::new();
    folder.write("tiles/S34W071.hgt", tile(0));
    folder.write("tiles/S34W070.hgt", tile(1));
    folder.write("walk.jsonl", r#"{"frame": 0, "key": "KeyW", "down": true}"#);
    let walker = |arguments: &str| {
        let state: Value = serde_json::from_str(&folder.run_without_gpu(&format!("sim {arguments}")).ok().out).unwrap();
        serde_json::from_value::<orogen::glam::DVec3>(state["objects"]["walker"]["position"].clone()).unwrap()
    };
    // That is the sample in column 75 and row 75.
    let start = walker("tiles/S34W071.hgt --walk -33.25,-70.75 --frames 5");
    let height = 900.0 + 200.0 * (75.0f64 / 9.0).sin() * (75.0f64 / 7.0).cos();
    assert!(
        (start.x + 23_230.0).abs() < 50.0 && (start.z + 27_730.0).abs() < 50.0 && (start.y - height).abs() < 6.0,
        "{start}"
    );
    let (middle, later) = (walker("--walk tiles --frames 5"), walker("tiles --walk --frames 120 --input walk.jsonl"));
    assert!(middle.with_y(0.0).length() < 3000.0 && (4.0..14.0).contains(&later.distance(middle)), "{middle} {later}");

    folder.run("check tiles").ok();
    folder.write("empty/notes.txt", "");
    assert!(folder.run("sim empty --walk --frames 1").fails(1).contains("has no elevation tiles"));
    assert!(folder.run("sim tiles --walk 10,10 --frames 1").fails(1).contains("is not on it"));
    assert!(folder.run("sim scene.json --walk --frames 1").fails(1).contains("are for a heightmap"));
    assert!(folder.run("info tiles").ok().out.contains("a folder of 2 tiles"));

    // No tile is in the middle of these, and the walk starts on real ground.
    [1, 5].into_iter().for_each(|west| folder.write(&format!("apart/N42E00{west}.hgt"), tile(west)));
    assert!(walker("apart --walk --frames 5").x.abs() > 130e3);
}

#[test]
fn an_export_streams_prepared_tiles_and_scenes_from_its_pack() {
    let folder = Folder::project(json!([
        {"components": {"terrain": {"heightmap": "../Earth/tiles", "origin": [42.5, 2], "refine": {}, "biome": "none"}}},
        {"components": {"streamed_scene": {"file": "places/camp.json"}}},
        {"id": "path", "components": {"spline": {"points": [[0, 0, 0], [30, 0, 40]], "on_ground": true}, "road": {}}}
    ]));
    folder.write("game/project.json", r#"{"outside": ["../Earth"]}"#);
    folder.write(
        "game/places/camp.json",
        r#"{"version": 1, "objects": [{"components": {"script": {"file": "../scout.luau"}}}]}"#,
    );
    let script = "return {start = function()
        local path = world.find_id('path').spline
        print(ground.point_at(42.6, 1.9), ground.lat_lon_at(vector.zero), ground.layer_at(path:point_at(path:length() / 2)))
    end}";
    folder.write("game/scout.luau", script);
    [1, 2].into_iter().for_each(|west| folder.write(&format!("Earth/tiles/N42E00{west}.hgt"), tile(west)));
    let printed = folder.run("sim game --frames 2").ok().errors;
    assert!(printed.contains("42.5") && printed.contains("road"), "{printed}");

    let files = folder.export();
    assert_eq!(
        files
            .iter()
            .filter(|name| name.contains(".hgt"))
            .map(|name| name.ends_with(".hgt.cog.tif"))
            .collect::<Vec<_>>(),
        [true; 2]
    );
    std::fs::remove_dir_all(folder.path("Earth")).unwrap();
    let played = outcome(&mut folder.command_of(folder.path("moved/game"), "--frames 2 --hash")).ok();
    assert!(played.errors.contains(printed.trim()), "{}", played.errors);
}

#[test]
fn streamed_scenes_that_are_out_of_range_are_checked_and_exported() {
    let streamed =
        |x: f32, file: &str| json!({"position": [x, 0, 0], "components": {"streamed_scene": {"file": file}}});
    let folder = Folder::project(json!([streamed(0.0, "near"), streamed(9000.0, "places/far.json")]));
    let scene =
        |mesh| json!({"version": 1, "objects": [{"components": {"mesh_renderer": {"mesh": mesh}}}]}).to_string();
    folder.write("game/near.json", scene("cube"));
    assert!(folder.run("check game").fails(1).contains("far.json"));
    folder.write("game/places/far.json", scene("cubee"));
    assert!(folder.run("check game").fails(1).contains("cubee"));
    folder.write("game/places/far.json", scene("cube"));
    assert!(!folder.run("export game -o quiet").ok().errors.contains("warning"));
    assert!(folder.export().iter().any(|name| name.ends_with("places/far.json")));
}
