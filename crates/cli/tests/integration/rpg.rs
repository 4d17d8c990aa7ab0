//! `orogen new --template rpg`.

use std::fs;
use std::path::Path;

use orogen::prelude::*;
use serde_json::{Value, json};

use crate::{Folder, outcome};

fn quest() -> Folder {
    let folder = Folder::new();
    folder.run_without_gpu("new game --template rpg").ok();
    folder
}

#[test]
fn its_own_tests_play_it_through_and_its_scripts_are_short() {
    let folder = quest();
    assert!(!folder.run_without_gpu("check game").ok().errors.contains("warning"));
    assert!(folder.run_without_gpu("test game").ok().out.ends_with("4 passed, 0 failed\n"));
    let lines = |name: &String| folder.read(&format!("game/scripts/{name}")).lines().count();
    assert!(folder.files_in("game/scripts").iter().map(lines).sum::<usize>() < 400);
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_knight_can_be_its_hero() {
    let (folder, data) = (quest(), std::env::var_os("OROGEN_TEST_DATA").unwrap());
    fs::copy(Path::new(&data).join("props/Knight.glb"), folder.path("game/Knight.glb")).unwrap();
    let mut scene: Value = serde_json::from_str(&folder.read("game/main.json")).unwrap();
    let hero = scene["objects"].as_array_mut().unwrap().iter_mut().find(|object| object["id"] == "hero").unwrap();
    hero["components"]["model"] = json!({"file": "Knight.glb", "forward": "+z"});
    folder.write("game/main.json", scene.to_string());
    assert!(folder.run_without_gpu("test game").ok().out.ends_with("4 passed, 0 failed\n"));
}

/// The hero gets on the cart and drives to the bandits, saves on the way, and loads again.
fn drive(folder: &Folder) {
    let presses = [("KeyD", 5, 85), ("KeyW", 30, 420), ("KeyE", 90, 92), ("F5", 300, 302), ("F9", 500, 502)];
    let mut events = Vec::from_iter(presses.iter().flat_map(|&(key, from, to)| [(from, key, true), (to, key, false)]));
    events.sort_unstable();
    let line =
        |(frame, key, down): &(u32, &str, bool)| format!("{}\n", json!({"frame": frame, "key": key, "down": down}));
    folder.write("drive.jsonl", String::from_iter(events.iter().map(line)));
}

#[test]
fn it_plays_the_same_when_it_is_exported_saving_and_loading_included() {
    let folder = quest();
    drive(&folder);
    let expected = folder.run_without_gpu("sim game --frames 600 --input drive.jsonl").json()["hash"].clone();
    assert!(folder.export().contains(&"scenes/ruins.json".to_owned()));
    fs::remove_dir_all(folder.path("game")).unwrap();
    assert!(folder.play("--frames 600 --input drive.jsonl --hash").ok().errors.contains(expected.as_str().unwrap()));
}

#[test]
fn a_world_saved_at_any_frame_is_saved_as_the_same_file_by_a_new_process_that_restores_it() {
    const CHILD: &str = "OROGEN_RESTORE_IN";
    let open = |folder: &Path| {
        let mut game = Game::new();
        game.world.assets.set_root(folder.join("game"));
        game.world.load_scene("main.json").map(|_| game).unwrap()
    };
    let saved = |game: &mut Game| {
        game.world.save_world("slot").unwrap();
        game.world.saves.load::<Value>("slot").unwrap().unwrap().to_string()
    };
    if let Some(folder) = std::env::var_os(CHILD) {
        let mut game = open(folder.as_ref());
        game.world.saves.save("slot", &serde_json::from_slice::<Value>(&fs::read("first").unwrap()).unwrap()).unwrap();
        game.world.restore_world("slot").unwrap();
        fs::write("second", saved(&mut game)).unwrap();
        return game.run_frames(30).unwrap();
    }

    let folder = quest();
    drive(&folder);
    let mut game = open(folder.0.path());
    game.play_input(folder.path("drive.jsonl")).unwrap();
    for round in 1..6u64 {
        game.run_frames(round.wrapping_mul(2_654_435_761) % 251).unwrap();
        folder.write("first", saved(&mut game));
        let mut child = folder.command_of(std::env::current_exe().unwrap(), "rpg::a_world_saved_at_any_frame");
        outcome(child.env(CHILD, folder.0.path())).ok();
        assert!(
            folder.read("first") == folder.read("second"),
            "they differ in frame {}",
            game.world.time.frame_count()
        );
    }
}
