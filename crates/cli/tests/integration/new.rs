//! `orogen new`.

use std::fs;

use crate::Folder;

/// The Rust template, compiled and tested as part of this crate.
#[path = "../../templates/lib.rs"]
pub mod game;

#[test]
fn a_new_project_is_played_and_follows_its_script() {
    let folder = Folder::new();
    folder.run_without_gpu("new 산책").ok();
    let checked = folder.run_without_gpu("check 산책").ok();
    assert_eq!(checked.errors, "");
    let written = folder.read("산책/main.json");
    folder.run("fmt 산책/main.json").ok();
    assert_eq!(folder.read("산책/main.json"), written, "the editor's first save would change it");

    folder.write("walk.jsonl", r#"{"frame": 60, "key": "KeyW", "down": true}"#);
    let hero_after = |frames: u32| {
        let state = folder.run_without_gpu(&format!("sim 산책 --input walk.jsonl --frames {frames}")).json();
        serde_json::from_value::<orogen::glam::Vec3>(state["objects"]["hero"]["position"].clone()).unwrap()
    };
    let start = hero_after(60);
    assert!(start.y > 0.5, "it starts in the lake");
    assert!((hero_after(90).distance(start) - 3.0).abs() < 0.3);
    folder.write("산책/scripts/hero.luau", folder.read("산책/scripts/hero.luau").replace("speed = 6", "speed = 2"));
    assert!((hero_after(90).distance(start) - 1.0).abs() < 0.1);
}

#[test]
fn a_new_projects_pause_menu_resumes_and_quits() {
    use orogen::{Hud, Key};

    let folder = Folder::new();
    folder.run("new walk").ok();
    let mut game = orogen::testing::Harness::open(folder.path("walk/main.json"));
    let is_paused = |game: &orogen::Game| {
        let state =
            [game.world.open_menu().is_some(), game.world.time.scale() == 0.0, !game.world.input.cursor_locked()];
        assert!(state == [state[0]; 3], "{state:?}");
        state[0]
    };
    for key in [Key::Escape, Key::KeyP, Key::Backspace, Key::Enter] {
        assert!(is_paused(game.frames(2).tap(Key::Escape)));
        assert!(!is_paused(game.frames(2).tap(key)), "{key:?}");
    }
    assert!(!is_paused(game.frames(2).tap(Key::Escape).click("resume")));
    assert!(game.tap(Key::Escape).click("quit").world.is_quitting());
}

#[test]
fn the_settings_for_completion_name_files_that_are_there() {
    let folder = Folder::new();
    folder.run("new walk").ok();
    let settings: serde_json::Value = serde_json::from_str(&folder.read("walk/.vscode/settings.json")).unwrap();
    let named = |name: &serde_json::Value| folder.read(&format!("walk/{}", name.as_str().unwrap()));
    assert_eq!(
        named(&settings["luau-lsp.types.definitionFiles"]["@orogen"]).trim(),
        folder.run("definitions").out.trim()
    );
    assert_eq!(named(&settings["json.schemas"][0]["url"]), folder.run("schema").out);
}

#[test]
fn only_a_new_or_empty_folder_is_filled() {
    let folder = Folder::new();
    folder.write("taken/.hidden", "mine");
    for arguments in ["new taken", "new --rust taken", "new scene.json", "new ."] {
        assert!(folder.run(arguments).fails(1).contains("not an empty folder"), "{arguments}");
    }
    assert_eq!(folder.files_in(""), ["scene.json", "taken/.hidden"]);

    fs::create_dir(folder.path("empty")).unwrap();
    crate::outcome(folder.command("new .").current_dir(folder.path("empty"))).ok();
    folder.run("new deep/down/walk").ok();
    assert_eq!(folder.files_in("empty"), folder.files_in("deep/down/walk"));
    assert!(folder.read("empty/project.json").contains(r#""title": "empty""#));
    assert_ne!(folder.read("empty/project.json"), folder.read("deep/down/walk/project.json"));
}

#[test]
fn a_rust_project_names_the_engine_where_it_is() {
    let folder = Folder::new();
    let dependency = |arguments: &str| {
        drop(fs::remove_dir_all(folder.path("rusty")));
        folder.run(&format!("new --rust rusty {arguments}")).ok();
        let mut cargo = folder.command_of(env!("CARGO"), "metadata --no-deps --offline --format-version 1");
        crate::outcome(cargo.current_dir(folder.path("rusty"))).json()["packages"][0]["dependencies"][0].take()
    };
    let engine = orogen::files::canonical(concat!(env!("CARGO_MANIFEST_DIR"), "/../orogen").as_ref()).unwrap();
    assert_eq!(dependency("")["path"], engine.to_str().unwrap());
    assert_eq!(dependency("--engine 0.1")["req"], "^0.1");
    assert_eq!(dependency("--engine https://example.com/orogen")["source"], "git+https://example.com/orogen");
    assert!(folder.run("new --rust other --engine nowhere").fails(1).contains("not a checkout"));
    assert!(!folder.path("other").exists());
}

/// Its tests, which find their scene beside the manifest, on a project that was just made.
mod gameplay {
    use super::game;

    thread_local! {
        static FOLDER: crate::Folder = crate::Folder::new();
    }

    macro_rules! concat {
        ($manifest:expr, $name:literal) => {
            FOLDER.with(|folder| {
                folder.run("new --rust rusty").ok();
                folder.path(&format!("rusty{}", $name))
            })
        };
    }

    include!("../../templates/gameplay.rs");
}
