use orogen_core::{Time, World};
use orogen_scene::Scenes;

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, World) {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    orogen_scene::register(&mut world);
    world.assets.set_root(folder.path());
    (folder, world)
}

fn scene(input: &str) -> String {
    format!(r#"{{"version": 1, "input": {input}, "objects": [{{"id": "a"}}]}}"#)
}

fn fire(world: &mut World) -> String {
    world.step(Time::FRAME);
    world.input.controls("fire").map_or_else(|_| "none".into(), |controls| controls[0].to_string())
}

const PLAIN: &str = r#"{"version": 1, "objects": []}"#;

#[test]
fn a_scenes_actions_last_until_another_scene_has_its_own() {
    let (first, other) = (scene(r#""Keys.JSON""#), scene(r#"{"fire": ["KeyG"]}"#));
    let keys = "\u{feff}{\r\n\"fire\": [\"KeyF\"]}";
    let (_folder, mut world) =
        project(&[("keys.json", keys), ("first.json", &first), ("other.json", &other), ("plain.json", PLAIN)]);
    world.switch_scene("first").unwrap();
    world.switch_scene("plain").unwrap();
    world.add_scene("other").unwrap();
    assert_eq!(fire(&mut world), "KeyF");
    world.switch_scene("other").unwrap();
    assert_eq!(fire(&mut world), "KeyG");
}

#[test]
fn actions_reload_and_a_broken_edit_changes_nothing() {
    let (folder, mut world) =
        project(&[("keys.json", r#"{"fire": ["KeyF"]}"#), ("main.json", &scene(r#""keys.json""#))]);
    let (id, object) = (world.switch_scene("main").unwrap(), world.find("a").unwrap());
    let keys = world.assets.files().pop_first().unwrap();
    for (text, works) in [(r#"{"fire": ["KeyG"]}"#, true), (r#"{"fire": ["G"]}"#, false)] {
        std::fs::write(&keys, text).unwrap();
        assert_eq!((world.assets.reload(&keys).is_ok(), fire(&mut world)), (works, "KeyG".into()));
    }
    for (input, works, expected) in
        [(r#"{"fire": ["KeyH"]}"#, true, "KeyH"), ("7", false, "KeyH"), ("{}", true, "none")]
    {
        std::fs::write(folder.path().join("main.json"), scene(input)).unwrap();
        assert_eq!((world.reload_scene(id).is_ok(), fire(&mut world)), (works, expected.into()));
    }
    assert!(world.exists(object), "the game carries on untouched");
}

#[test]
fn input_is_saved_as_it_was_written_and_without_the_players_changes() {
    for input in [r#""keys.json""#, r#"{"fire":["KeyF",{"control":"LeftStickX","scale":0.1}],"jump":[]}"#] {
        let (folder, mut world) = project(&[("keys.json", r#"{"fire": ["KeyF"]}"#), ("main.json", &scene(input))]);
        world.switch_scene("main").unwrap();
        world.input.rebind("fire", 0, orogen_core::Key::KeyZ).unwrap();
        world.save_scene("saved.json").unwrap();
        let saved = std::fs::read_to_string(folder.path().join("saved.json")).unwrap();
        assert_eq!(serde_json::from_str::<serde_json::Value>(&saved).unwrap()["input"].to_string(), input);
    }
}

#[test]
fn faulty_input_fails_the_load_with_its_place() {
    for (input, expected) in [
        (r#""kyes.json""#, "did you mean `keys.json`"),
        (r#""keys.json""#, "keys.json:1:11: fire[0]"),
        (r#"{"fire": ["f"]}"#, "input.fire[0]: there is no key or control named `f`; did you mean `KeyF`?"),
        ("[]", "expected a file's name or a table of actions"),
    ] {
        let (_folder, mut world) = project(&[("keys.json", r#"{"fire": ["Nope"]}"#), ("main.json", &scene(input))]);
        let error = world.switch_scene("main").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
