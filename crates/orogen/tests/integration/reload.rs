//! Editing files under a running game.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use orogen::prelude::*;
use orogen::{Asset, LiveReload};

use crate::stage::*;

const SCENE: &str = r#"{"version": 1, "environment": {"background": [0, 0, 0]}, "objects": [
    {"id": "camera", "position": [0, 0, 5], "components": {"camera": {"orthographic": 1}}},
    {"id": "card", "components": {"mesh_renderer": {"mesh": "quad", "material": "paint.json"}}}]}"#;
const MATERIAL: &str = r#"{"shading": "unlit", "color": [1, 1, 1], "color_map": "paint.png", "shader": "paint.wgsl"}"#;
const SHADER: &str =
    "fn surface(point: Point, base: Surface) -> Surface {\n var out = base;\n out.color *= 1.0;\n return out;\n}";

fn png(color: Color) -> Vec<u8> {
    Image::from_fn(2, 2, |_, _| color).to_file().unwrap().1
}

/// Each write gets a later time, however coarse the file system's clock is.
pub fn write(path: &Path, contents: &[u8]) {
    let before = fs::metadata(path).and_then(|metadata| metadata.modified()).unwrap_or(SystemTime::now());
    fs::write(path, contents).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_modified(before + Duration::from_secs(2)).unwrap();
}

#[test]
fn each_kind_of_file_reloads_and_a_broken_edit_keeps_the_last_good_version() {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in [
        ("scene.json", SCENE.into()),
        ("paint.json", MATERIAL.into()),
        ("paint.wgsl", SHADER.into()),
        ("paint.png", png(Color::WHITE)),
    ] {
        write(&folder.path().join(name), &contents);
    }
    let (mut game, mut reload) = (game(), LiveReload::default());
    game.world.switch_scene(folder.path().join("scene.json")).unwrap();
    assert!(reload.poll(&mut game.world).is_empty() && game.middle() == Vec3::ONE);

    let edits: [(_, Vec<u8>, _, _); 8] = [
        ("paint.png", png(Color::RED)[..40].into(), Some("paint.png: the image is truncated"), [1.0, 1.0, 1.0]),
        ("paint.png", png(Color::rgb(1.0, 1.0, 0.0)), None, [1.0, 1.0, 0.0]),
        ("paint.wgsl", SHADER.replace("1.0", "one").into(), Some("paint.wgsl:3:15"), [1.0, 1.0, 0.0]),
        ("paint.wgsl", SHADER.replace("1.0", "0.5").into(), None, [0.5, 0.5, 0.0]),
        (
            "paint.json",
            MATERIAL.replace("\"color\"", "\"colour\"").into(),
            Some("did you mean `color`?"),
            [0.5, 0.5, 0.0],
        ),
        ("paint.json", MATERIAL.replace("[1, 1, 1]", "[0, 4, 1]").into(), None, [0.0, 2.0, 0.0]),
        ("scene.json", SCENE[..100].into(), Some("scene.json:2:"), [0.0, 2.0, 0.0]),
        (
            "scene.json",
            SCENE.replace("\"card\",", "\"card\", \"active\": false,").replace("[0, 0, 0]", "[0, 0, 1]").into(),
            None,
            [0.0, 0.0, 1.0],
        ),
    ];
    for (name, contents, error, shown) in edits {
        write(&folder.path().join(name), &contents);
        assert!(reload.poll(&mut game.world).is_empty(), "the file may still be being written");
        let [(_, loaded)] = <[_; 1]>::try_from(reload.poll(&mut game.world)).unwrap();
        let outcome = loaded.and_then(|()| game.picture(1, 1)).map_err(|error| error.to_string()).err();
        assert!(
            outcome.is_some() == error.is_some() && outcome.as_deref().unwrap_or("").contains(error.unwrap_or("")),
            "{name}: {outcome:?}"
        );
        assert_eq!(game.middle(), shown.into(), "after an edit to {name}");
    }
}

#[test]
fn a_file_that_was_missing_is_picked_up_when_it_appears() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("scene.json"), SCENE.replace(r#", "material": "paint.json""#, "").as_bytes());
    let (mut game, mut reload) = (game(), LiveReload::default());
    game.world.switch_scene(folder.path().join("scene.json")).unwrap();
    let mut poll = |game: &mut Game| {
        (0..4).flat_map(|_| reload.poll(&mut game.world)).map(|(_, outcome)| outcome.is_ok()).collect::<Vec<_>>()
    };
    assert_eq!(poll(&mut game), [false; 0]);

    write(&folder.path().join("scene.json"), SCENE.as_bytes());
    assert_eq!(poll(&mut game), [false]);
    write(&folder.path().join("paint.json"), br#"{"shading": "unlit"}"#);
    assert_eq!((poll(&mut game), game.middle()), (vec![true], Vec3::ONE));
}

#[test]
fn a_change_is_noticed_among_thousands_of_files_before_its_turn_comes() {
    let folder = tempfile::tempdir().unwrap();
    let file = |number: usize| folder.path().join(format!("{number:04}.json"));
    let world = &mut Game::new().world;
    let load = |number| {
        write(&file(number), b"{}");
        world.assets.load_file::<Material>(&file(number)).unwrap()
    };
    let materials: Vec<_> = (0..3000).map(load).collect();
    let mut reload = LiveReload::default();
    assert!(reload.poll(world).is_empty());

    write(&file(2999), br#"{"roughness": 0.25}"#);
    // Its turn would come at the 47th poll.
    let is_reloaded = (0..30).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        !reload.poll(world).is_empty()
    });
    assert!(is_reloaded && materials[2999].get().roughness == 0.25);
}
