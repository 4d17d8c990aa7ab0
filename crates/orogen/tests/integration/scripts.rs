//! The example game in Luau, and the manual's page on scripts.

use std::f32::consts::TAU;

use orogen::prelude::*;
use orogen::testing::{Harness, Tolerance};

const GEMS: &str = "../../examples/gems";
const PAGE: &str = include_str!("../../../../docs/scripts.md");

/// Steers towards the nearest gem. The camera is left looking north.
fn chase(game: &mut Harness) {
    let world = &game.world;
    let hero = world.object(game.find("hero")).unwrap().position();
    let gems = world.find_all("gem").filter_map(|id| world.object(id)).filter(|gem| gem.has::<MeshRenderer>());
    let way =
        gems.map(|gem| gem.position() - hero).min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    game.steer(vec2(way.x, -way.z).normalize_or_zero()).frames(1);
}

#[test]
fn the_example_game_is_played_to_its_end_and_again() {
    let mut game = Harness::open(format!("{GEMS}/main.json"));
    game.world.record_sound(8000).unwrap();
    let score = |game: &Harness| game.get::<HudText>("score").text.clone();
    for frame in 0..1500 {
        chase(&mut game);
        if frame == 95 {
            let tolerance = Tolerance::for_gpu(game.renderer().unwrap().gpu());
            game.assert_picture_within("../../docs/images/gems.png", 480, 270, tolerance);
        }
    }
    assert_eq!(score(&game), "Gems 8 / 8");
    let best: f64 = game.world.saves.load("best").unwrap().unwrap();
    assert!((8.0..14.0).contains(&best), "a trail of about 60 m at 6 m/s took {best} s");
    assert!(game.world.take_recorded_sound().unwrap().loudness()[0] > 0.005);

    game.click("again").frames(2);
    assert_eq!((score(&game).as_str(), game.world.time.scale()), ("Gems 0 / 8", 1.0));
}

/// `OROGEN_BLESS=1` writes it anew.
#[test]
fn the_examples_chime_is_this_formula() {
    let note =
        |time: f32, hertz: f32| (TAU * hertz * time).sin() * (-9.0 * time).exp() * (time * 300.0).clamp(0.0, 1.0);
    let samples =
        (0..8000).map(|at| at as f32 / 16_000.0).map(|time| 0.3 * (note(time, 880.0) + note(time - 0.07, 1320.0)));
    let (chime, file) = (AudioClip::mono(16_000, samples).unwrap(), format!("{GEMS}/chime.wav"));
    if std::env::var_os("OROGEN_BLESS").is_some() {
        chime.save(&file).unwrap();
    }
    let stored = World::new().assets.load::<AudioClip>(&file).unwrap().get();
    assert_eq!(stored.duration(), chime.duration());
    assert!(stored.samples().zip(chime.samples()).all(|(a, b)| (a[0] - b[0]).abs() < 1e-3));
}

#[test]
fn the_manuals_door_opens_and_its_tables_name_the_whole_api() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("door.luau"), crate::manual::block(PAGE, "lua")).unwrap();
    std::fs::write(folder.path().join("main.json"), crate::manual::block(PAGE, "json")).unwrap();
    let mut game = Harness::open(folder.path().join("main.json"));
    game.tap("interact").seconds(2.0).assert_at("door", [0.0, 3.0, 0.0], 1e-3);

    let definitions = orogen::script_definitions(&game.world).unwrap();
    let mut is_api = false;
    for line in definitions.lines().filter(|line| !line.trim().starts_with("--")) {
        let Some(member) = line.strip_prefix('\t') else {
            is_api = line.starts_with("declare ");
            continue;
        };
        let name = member.trim_start_matches("function ").split([':', '(']).next().unwrap();
        let is_told = PAGE.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name);
        let is_component = game.world.registry().component(name).is_some();
        assert!(is_told || is_component || name.starts_with("__") || !(is_api || member.contains("(self: ")), "{line}");
    }
}
