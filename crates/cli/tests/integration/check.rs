//! `orogen check` on a project.

use serde_json::json;

use crate::Folder;
use crate::export::{CHIME, cards, scripted};

fn scene_with(components: serde_json::Value) -> String {
    json!({"version": 1, "objects": [{"components": components}]}).to_string()
}

fn errors(told: &str) -> Vec<&str> {
    told.lines().filter(|line| line.starts_with("error: ")).collect()
}

#[test]
fn one_run_reports_every_problem_that_an_export_would() {
    let start = r#"wait(60)
        world.spawn_prefab("orc")
        scenes.switch("level2")
        scenes.add("unversioned")
        audio.play("cut.ogg")
        self.object:add_script("throws.luau")
        require("./rules")"#;
    let folder = scripted(start, json!({}));
    // The first scene is broken too, which must not hide what its script leads to.
    folder.write("game/main.json", folder.read("game/main.json").replace("\"quad\"", "\"qaud\""));
    folder.write("game/orc.json", scene_with(json!({"script": {"file": "orc.luau"}})));
    folder.write("game/orc.luau", "return { this is not luau");
    folder.write("game/scenes/level2.json", scene_with(json!({"model": {"file": "missing.glb"}})));
    folder.write("game/unversioned.json", r#"{"objects": []}"#);
    folder.write("game/cut.ogg", "junk");
    folder.write("game/throws.luau", "error('at the top level')");
    folder.write("game/scripts/rules.luau", "return function() scenes.switch('level3') end");
    folder.write("game/level3.json", cards(&["../far.png"]).to_string());
    folder.paint("far.png", [9; 3]);
    folder.write("game/project.json", r#"{"include": ["lore"]}"#);

    let checked = folder.run_without_gpu("check game").fails(1);
    let causes = ["`qaud`", "orc.luau:1:", "missing.glb", "missing field `version`", "at the top level"];
    for cause in causes.into_iter().chain(["error: game/cut.ogg", "is outside", "matches `lore`"]) {
        assert_eq!(checked.matches(cause).count(), 1, "{cause} in {checked}");
    }
    assert_eq!(errors(&folder.run_without_gpu("export game -o dist").fails(1)), errors(&checked));
    assert_eq!(folder.run_without_gpu("check game/main.json").fails(1), checked);
}

#[test]
fn unknown_globals_fail_a_check_and_missing_files_are_warned_of() {
    let start = r#"wait(60); wrold.find("x")
        audio.play("nope.ogg"); world.spawn_prefab("noprefab"); scenes.switch("nolevel"); require("./nomodule")
        self.object.postion = 3"#;
    let folder = scripted(start, json!({}));
    for file in ["game", "game/main.json"] {
        let told = folder.run_without_gpu(&format!("check {file}")).fails(1);
        assert_eq!(
            errors(&told),
            ["error: game/scripts/game.luau:2:11: unknown global `wrold`; did you mean `world`?"]
        );
        for name in ["`nope.ogg` is", "`noprefab` is", "`nolevel` is", "`./nomodule` is", "did you mean `position`?"] {
            assert!(told.contains(name), "{name} in {told}");
        }
    }
    assert!(folder.run_without_gpu("export game -o dist").ok().errors.contains("warning: game/scripts/game.luau:2:11"));
}

#[test]
fn a_later_scene_may_use_a_bus_of_an_earlier_one() {
    let folder = scripted("scenes.add('wood')", json!({}));
    let mixer = json!({"audio_mixer": {"buses": {"birds": {}}}, "script": {"file": "scripts/game.luau"}});
    folder.write("game/main.json", scene_with(mixer));
    folder.write("game/chime.wav", CHIME);
    folder.write("game/wood.json", scene_with(json!({"audio_source": {"clip": "chime.wav", "bus": "birds"}})));
    assert_eq!(folder.run_without_gpu("check game").ok().errors, "");
    folder.write("game/wood.json", folder.read("game/wood.json").replace("birds", "bards"));
    assert!(folder.run_without_gpu("check game").fails(1).contains("wood.json"));
}

#[test]
fn a_scene_on_its_own_may_use_files_from_anywhere() {
    let folder = Folder::new();
    folder.paint("far.png", [9; 3]);
    folder.write("game/main.json", cards(&["../far.png"]).to_string());
    assert_eq!(folder.run_without_gpu("check game/main.json").ok().errors, "");
    assert!(folder.run_without_gpu("check game").fails(1).contains("far.png: is outside the project"));
}

#[test]
fn the_example_game_has_no_problem() {
    let mut command = Folder::new().command("check .");
    let checked = crate::outcome(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/gems")));
    assert_eq!(checked.ok().errors, "");
}

#[test]
fn damage_late_in_a_streamed_sound_is_found() {
    let folder = Folder::new();
    folder.write("game/main.json", scene_with(json!({"music": {"clip": "long.mp3"}})));
    let mut sound = include_bytes!("../../../audio/tests/sounds/long.mp3").to_vec();
    folder.write("game/long.mp3", &sound);
    folder.run_without_gpu("check game").ok();
    // The header of a late frame stays whole, and the side information after it becomes impossible.
    let is_header = |bytes: &[u8]| bytes[0] == 0xff && bytes[1] & 0xe6 == 0xe2;
    let kind = sound[sound.windows(2).position(is_header).unwrap() + 1];
    let late = sound[..sound.len() - 400].windows(2).rposition(|bytes| bytes == [0xff, kind]).unwrap();
    sound[late + 5..late + 13].fill(0xff);
    folder.write("game/long.mp3", &sound);
    folder.run_without_gpu("sim game --frames 1").ok();
    assert!(folder.run_without_gpu("check game").fails(1).contains("long.mp3: it is damaged at"));
}

#[test]
fn passing_a_limit_of_sound_or_input_is_an_error_that_names_it() {
    let named = |count: usize, value: serde_json::Value| {
        serde_json::Map::from_iter((0..count).map(|number| (format!("n{number}"), value.clone())))
    };
    let input = |actions| json!({"version": 1, "input": actions, "objects": []}).to_string();
    let folder = Folder::new();
    for (scene, limit) in [
        (scene_with(json!({"audio_mixer": {"buses": named(65, json!({}))}})), "64"),
        (input(named(1025, json!(["KeyA"]))), "1024"),
        (input(named(1, json!(vec!["KeyA"; 65]))), "64"),
    ] {
        folder.write("scene.json", scene);
        let told = folder.run_without_gpu("check scene.json").fails(1);
        assert!(told.contains(&format!(" {limit} ")), "{told}");
    }
    folder.write("game/main.json", crate::SCENE);
    folder.write("game/project.json", json!({"saves": "x".repeat(81)}).to_string());
    assert!(folder.run_without_gpu("check game").fails(1).contains("1 to 80 bytes"));
}

#[test]
fn weather_that_cannot_show_and_a_misspelt_field_of_it_are_found() {
    let folder = scripted("environment.time_of_dya = 3; environment.clouds = {}", json!({}));
    let told = folder.run_without_gpu("check game").fails(1);
    assert!(matches!(errors(&told)[..], [only] if only.ends_with("did you mean `time_of_day`?")), "{told}");

    let scene = json!({"version": 1, "environment": {"background": "#000000", "time_of_day": 9}, "objects": []});
    folder.write("dark.json", scene.to_string());
    let told = folder.run_without_gpu("check dark.json").ok().errors;
    assert!(told.contains("environment.time_of_day has no effect"), "{told}");
}
