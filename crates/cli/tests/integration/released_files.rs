//! Files that the released commit ac4ccf5 wrote still open whole. The fixtures' README says how they were made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use orogen::Project;
use orogen::glam::Vec3Swizzles;
use orogen::prelude::*;
use serde_json::{Value, json};

use crate::Folder;

/// The tolerance for numbers that are read from a file. They may gain precision, but may not change.
const ROUNDING: f64 = 1e-5;
/// The tolerance for the ground and for what stands on it.
const MILLIMETRE: f64 = 1e-3;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ac4ccf5")
}

/// Copies the fixtures, so that no test changes them or leaves a cache beside them.
fn copy_of_fixtures() -> Folder {
    let folder = Folder::new();
    let entries = walkdir::WalkDir::new(fixtures()).into_iter().map(|entry| entry.unwrap());
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        folder.write(&orogen::files::relative(file.path(), &fixtures()), fs::read(file.path()).unwrap());
    }
    folder
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Reads what ac4ccf5 reported. The cameras that had `msaa` or `neutral` name no antialiasing or tone mapping, and so follow
/// the defaults.
fn expected(name: &str) -> Value {
    let text = fs::read_to_string(fixtures().join(format!("expected/{name}.json"))).unwrap();
    let text = text.replace(r#""antialiasing":"msaa""#, r#""antialiasing":"taa""#);
    serde_json::from_str(&text.replace(r#""tone_mapping":"neutral""#, r#""tone_mapping":"natural""#)).unwrap()
}

/// Lists the places where `now` lacks something that `then` has. Fields that only `now` has are allowed.
fn losses(place: &str, then: &Value, now: &Value, tolerance: f64) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().flat_map(|(key, then)| losses(&format!("{place}.{key}"), then, &now[key], tolerance)).collect()
        }
        (Value::Array(then), Value::Array(now)) if then.len() != now.len() => {
            vec![format!("{place} had {} items and has {}", then.len(), now.len())]
        }
        (Value::Array(then), Value::Array(now)) => {
            let pairs = then.iter().zip(now).enumerate();
            pairs.flat_map(|(index, (then, now))| losses(&format!("{place}[{index}]"), then, now, tolerance)).collect()
        }
        _ => {
            let is_close = |(a, b): (f64, f64)| (a - b).abs() <= tolerance + a.abs() * f64::from(f32::EPSILON);
            if then == now || then.as_f64().zip(now.as_f64()).is_some_and(is_close) {
                Vec::new()
            } else {
                vec![format!("{place} was {then} and is {now}")]
            }
        }
    }
}

#[track_caller]
fn assert_kept(place: &str, then: &Value, now: &Value, tolerance: f64) {
    let losses = losses(place, then, now, tolerance);
    assert!(losses.is_empty(), "{} differences:\n{:.4000}", losses.len(), losses.join("\n"));
}

/// Returns what a script sees of every object, and the ground and scatter around the middle of each active terrain.
fn describe(mut game: Game, report: &Path, components: &[&str]) -> Value {
    let world = &mut game.world;
    let terrains = world.objects().filter(|object| object.get::<Terrain>().is_some() && object.is_active());
    let centers: Vec<Vec2> = terrains.map(|object| object.position().xz()).collect();
    let (mut ground, mut scatter) = (Vec::new(), Vec::new());
    for center in centers {
        for step in 0..100 {
            let at = center + vec2((step % 10) as f32 - 4.5, (step / 10) as f32 - 4.5) * 6.3;
            let layers: BTreeMap<_, _> = world.layers_at(at.x, at.y).into_iter().collect();
            ground.push(json!({"at": at, "height": world.height_at(at.x, at.y), "layers": layers}));
        }
        let mut near = world.scattered_near(center, 32.0);
        near.sort_by(|a, b| a.kind.cmp(&b.kind).then(a.position.x.total_cmp(&b.position.x)));
        scatter.extend(
            near.iter().map(|it| json!({"kind": it.kind, "at": it.position, "turn": it.rotation, "scale": it.scale})),
        );
    }
    let script = Script::new(world.assets.load_file::<ScriptFile>(report).unwrap());
    world.spawn("report").with(script.with("components", components.to_vec()).unwrap());
    game.run_frames(0).unwrap();
    let mut description: Value = game.world.saves.load("report").unwrap().unwrap();
    description["ground"] = ground.into();
    description["scatter"] = scatter.into();
    description
}

#[track_caller]
fn assert_opens_as_it_did(folder: &Folder, scene: &str, name: &str) {
    let components: Vec<String> = serde_json::from_value(expected("components")).unwrap();
    let components: Vec<&str> = components.iter().map(String::as_str).collect();
    let now = describe(Game::open(folder.path(scene)).unwrap(), &folder.path("report.luau"), &components);
    for (part, then) in expected(name).as_object().unwrap() {
        let tolerance = if part == "ground" || part == "scatter" { MILLIMETRE } else { ROUNDING };
        assert_kept(part, then, &now[part], tolerance);
    }
}

#[test]
fn a_scene_with_every_component_has_its_objects_ground_and_trees() {
    assert_opens_as_it_did(&copy_of_fixtures(), "project/main.json", "main");
}

#[test]
fn fields_that_were_left_out_have_the_same_defaults() {
    assert_opens_as_it_did(&copy_of_fixtures(), "project/defaults.json", "defaults");
}

#[test]
fn a_project_from_orogen_new_opens_and_plays() {
    let folder = copy_of_fixtures();
    assert_opens_as_it_did(&folder, "new-project/main.json", "new-project");
    assert_eq!(folder.run("sim new-project --frames 30").json()["frames"], 30);
}

#[test]
fn saving_scenes_and_prefabs_again_loses_nothing() {
    let folder = copy_of_fixtures();
    for name in ["main", "defaults", "diary", "prefabs/lamp", "prefabs/street"] {
        let file = format!("project/{name}.json");
        folder.run(&format!("fmt {file}")).ok();
        assert_kept(name, &read_json(&fixtures().join(&file)), &read_json(&folder.path(&file)), ROUNDING);
    }
    assert_opens_as_it_did(&folder, "project/main.json", "main");
}

#[test]
fn a_project_exports_whole() {
    let folder = copy_of_fixtures();
    folder.run("export project -o moved").ok();
    // The pack has scripts as bytecode, which only it may supply.
    for script in folder.unpack("moved/game.pack").iter().filter(|name| name.ends_with(".luau")) {
        folder.write(&format!("unpacked/{script}"), folder.read(&format!("project/{script}")));
    }
    let hash = folder.run("sim project --frames 5").json()["hash"].as_str().unwrap().to_owned();
    assert!(folder.play("--frames 5 --hash").ok().errors.contains(&hash));
    assert_eq!(Project::open(folder.path("unpacked")).unwrap().title, "Every component");
    assert!(folder.path("unpacked/notes/credits.txt").is_file());
    assert_opens_as_it_did(&folder, "unpacked/main.json", "main");
}

#[test]
fn a_project_finds_and_reads_its_saved_games() {
    let folder = copy_of_fixtures();
    let script = r#"return { start = function()
        assert(table.concat(saves.list(), ", ") == "Slot 1, 설정/player.one")
        local progress = saves.load("Slot 1")
        assert(progress.beacons == 3 and progress.name == '산마루 "peak"' and progress.won == false)
        assert(progress.place == vector.create(1.5, -2.25, 1000.125))
        assert(progress.tint.r == 0.25 and progress.tint.g == 0.5 and progress.tint.b == 1 and progress.tint.a == 0.75)
        assert(vector.magnitude(progress.facing.forward - vector.create(-1, 0, 0)) < 1e-6)
        assert(table.concat(progress.visited, ", ") == "lake, ridge" and progress.best.lake == 12.345678901234)

        local settings = saves.load("설정/player.one")
        input.bindings, audio.settings = settings.bindings, settings.audio
        assert(input.controls("fire")[1] == "KeyF" and audio.volume("music") == 0.25)
        world.quit()
    end }"#;
    folder.write("project/load.luau", script);
    let use_player_data = |game: &mut Game| {
        game.world.saves.keep_in(&folder.path("player-data"));
        Ok(())
    };
    let mut game = Project::open(folder.path("project")).unwrap().game(use_player_data).unwrap();
    let script = Script::new(game.world.assets.load::<ScriptFile>("load.luau").unwrap());
    game.world.spawn("loader").with(script);
    game.run_frames(0).unwrap();
    assert!(game.world.is_quitting(), "the script did not reach its end");
}

#[test]
fn a_recording_replays_the_same_input_and_saved_games() {
    let folder = copy_of_fixtures();
    let play = |game: &mut Game| game.play_input(folder.path("recording.jsonl"));
    let mut game = Game::open_after(folder.path("project/diary.json"), Default::default(), play).unwrap();
    game.run_frames(10_000).unwrap();
    let notes: Value = game.world.saves.load("notes").unwrap().expect("the replay reaches the last key");
    assert_kept("notes", &expected("recording")["notes"], &notes, ROUNDING);
}
