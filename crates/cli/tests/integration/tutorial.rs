//! Follows `docs/first-game.md`, and plays the game that comes of it.

use std::fs;

use orogen::prelude::*;
use orogen::testing::Harness;
use serde_json::Value;

use crate::Folder;

fn blocks(language: &str) -> Vec<&'static str> {
    let parts = include_str!("../../../../docs/first-game.md").split("```").skip(1).step_by(2);
    parts.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_tutorials_game_is_won() {
    let folder = Folder::new();
    folder.run("new coins").ok();
    let ([prefab, objects], [coin, rules]) = (blocks("json").try_into().unwrap(), blocks("lua").try_into().unwrap());
    let mut scene: Value = serde_json::from_str(&folder.read("coins/main.json")).unwrap();
    let objects: Vec<Value> = serde_json::from_str(&format!("[{}]", objects.trim().trim_end_matches(','))).unwrap();
    scene["objects"].as_array_mut().unwrap().splice(0..0, objects);
    folder.write("coins/main.json", scene.to_string());
    for (name, text) in [("coin.json", prefab), ("scripts/coin.luau", coin), ("scripts/rules.luau", rules)] {
        folder.write(&format!("coins/{name}"), text);
    }
    folder.write("coins/walk.jsonl", blocks("jsonl")[0]);

    let mut game =
        Harness::open_after(folder.path("coins/main.json"), |it| it.play_input(folder.path("coins/walk.jsonl")));
    assert_eq!(game.frames(30).get::<HudText>("score").text, "Coins: 0 of 5");
    game.assert_picture(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/images/first-game.png"), 640, 360);
    assert_eq!(game.frames(270).get::<HudText>("score").text, "You found them all!");
    assert!(game.world.find_with::<Spin>().is_none());

    let mut said = folder.command("sim . --frames 300 --input walk.jsonl");
    assert!(crate::outcome(said.current_dir(folder.path("coins"))).ok().errors.contains("Won after"));
    folder.run("export coins -o dist").ok();
    fs::remove_file(folder.path("coins/coin.json")).unwrap();
    let mut exported = folder.command_of(folder.path("dist/game"), "--frames 300 --input coins/walk.jsonl");
    assert!(crate::outcome(&mut exported).ok().errors.contains("Won after"));
}
