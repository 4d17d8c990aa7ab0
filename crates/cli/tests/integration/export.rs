//! `orogen export`, and the game that it makes.

use std::fs;

use orogen::files::PackedKind;
use orogen::{AssetSource, ExportedGame};
use serde_json::{Value, json};

use crate::{Folder, Outcome, SCENE, outcome};

pub const CHIME: &[u8] = include_bytes!("../../../../examples/gems/chime.wav");

impl Folder {
    /// A project in `game`: the usual scene, with more objects.
    pub fn project(objects: Value) -> Self {
        let (folder, mut scene) = (Self::new(), serde_json::from_str::<Value>(SCENE).unwrap());
        scene["objects"].as_array_mut().unwrap().extend(objects.as_array().unwrap().clone());
        folder.write("game/main.json", scene.to_string());
        folder
    }

    pub fn paint(&self, name: &str, color: [u8; 3]) {
        self.write(name, "");
        image::RgbImage::from_pixel(2, 2, color.into()).save(self.path(name)).unwrap();
    }

    /// Writes the files of a pack into `unpacked`, and returns their names.
    pub fn unpack(&self, pack: &str) -> Vec<String> {
        let pack = ExportedGame::open(self.path(pack)).unwrap().pack;
        for (name, ..) in pack.entries().filter(|(_, kind, _)| *kind != PackedKind::Derived) {
            self.write(&format!("unpacked/{name}"), pack.read_range(&pack.root().join(&name), 0..u64::MAX).unwrap());
        }
        self.files_in("unpacked")
    }

    /// Exports `game`, moves the result to `moved`, and unpacks that. Returns the files that it took.
    pub fn export(&self) -> Vec<String> {
        self.run_without_gpu("export game -o dist").ok();
        fs::rename(self.path("dist"), self.path("moved")).unwrap();
        let mut files = self.unpack("moved/game.pack");
        files.retain(|name| !["project.json", "main.json"].contains(&name.as_str()));
        files
    }

    pub fn play(&self, arguments: &str) -> Outcome {
        outcome(&mut self.command_of(self.path("moved/game"), arguments))
    }
}

pub fn scripted(start: &str, fields: Value) -> Folder {
    let folder = Folder::project(json!([{"components": {"script": {"file": "scripts/game.luau", "fields": fields}}}]));
    folder.write("game/scripts/game.luau", format!("return {{ next = '', start = function(self)\n{start}\nend }}"));
    folder
}

/// A scene of quads side by side that show these pictures.
pub fn cards(maps: &[&str]) -> Value {
    let card = |place: usize| json!({"position": [place as f32 - 1.0, 0, 0.5], "components": {"mesh_renderer": {"mesh": "quad", "material": place.to_string()}}});
    let material = |(place, map): (usize, &&str)| (place.to_string(), json!({"shading": "unlit", "color_map": map}));
    let materials = serde_json::Map::from_iter(maps.iter().enumerate().map(material));
    json!({"version": 1, "materials": materials, "objects": Vec::from_iter((0..maps.len()).map(card))})
}

#[test]
fn a_game_draws_the_same_after_its_project_and_all_that_it_used_are_gone() {
    let outside = Folder::new();
    outside.paint("far/blue.png", [0, 90, 255]);
    let folder = Folder::project(json!([{"components": {"prefab": {"file": "cards.json"}}}]));
    let absolute = outside.path("far/blue.png");
    folder.write(
        "game/cards.json",
        cards(&["Art\\Red.png", "../library/green.png", absolute.to_str().unwrap()]).to_string(),
    );
    folder.paint("game/art/red.png", [255, 0, 0]);
    folder.paint("game/art/unused.png", [0, 0, 0]);
    folder.paint("library/green.png", [0, 255, 0]);
    folder.write("game/notes.txt", "private");
    folder.write("game/project.json", json!({"outside": ["../library", absolute]}).to_string());
    folder.run("render game --frames 5 --size 64x36 -o before.png").ok();

    let files = folder.export();
    let names: Vec<_> = files.iter().map(|file| file.rsplit('/').next().unwrap()).collect();
    assert!(names.len() == 4 && ["red.png", "green.png", "blue.png"].iter().all(|it| names.contains(it)), "{files:?}");
    drop(outside);
    ["game", "library"].iter().for_each(|name| fs::remove_dir_all(folder.path(name)).unwrap());
    folder.play("--frames 5 --size 64x36 -o after.png").ok();
    let [before, after] = ["before.png", "after.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgb8());
    assert!(before == after && after[(32, 18)][1] > 200);

    let notices = folder.read("moved/THIRD-PARTY-NOTICES.txt");
    let bundled = ["Roblox", "Samuli Raivio", "Kapoulkine", "Binomial LLC", "Draco Authors", "Sam Lantinga", "Mamou"];
    let others = ["wgpu", "rapier3d", "symphonia 0.", "Mozilla Public License", "UBUNTU FONT LICENCE", "Canonical"];
    for name in bundled.into_iter().chain(others) {
        assert!(notices.contains(name), "{name}");
    }
}

#[test]
fn what_scripts_name_is_taken_however_they_spell_it() {
    let start = r#"
        -- audio.play("old.wav")
        --[[ audio.play("older.wav") ]]
        local n = 1
        audio.play("sounds/step" .. n .. ".wav")
        audio.play(`sounds/hit_{n}.wav`)
        audio.play(string.format('sounds/drop%02d.wav', n))
        world.spawn_prefab("coin")
        print(require("./rules").word, "s" .. n, `{n} s`, `sec{n}.json`)
        scenes.add(self.next)"#;
    let folder = scripted(start, json!({"next": "cave"}));
    let sounds = ["sounds/drop01.wav", "sounds/hit_1.wav", "sounds/step1.wav", "sounds/step2.wav"];
    for name in sounds.into_iter().chain(["old.wav", "older.wav", "sounds/step1.mp3", "sounds/other.wav"]) {
        folder.write(&format!("game/{name}"), CHIME);
    }
    folder.write("game/scripts/rules.luau", "return { word = 'required' }");
    folder.write("game/scripts/spare.luau", "return {}");
    folder.write("game/secrets.json", r#"{"key": "private"}"#);
    for (scene, map) in [("coin", "gold.png"), ("scenes/cave", "../rock.png"), ("draft", "draft.png")] {
        folder.write(&format!("game/{scene}.json"), cards(&[map]).to_string());
        folder.paint(&format!("game/{}", map.trim_start_matches("../")), [9; 3]);
    }

    let others = ["coin.json", "gold.png", "rock.png", "scenes/cave.json", "scripts/game.luau", "scripts/rules.luau"];
    assert_eq!(folder.export(), [&others[..], &sounds].concat());
    assert!(folder.play("--frames 2").ok().errors.contains("required"));
}

#[test]
fn files_that_belong_to_others_and_those_asked_for_are_taken() {
    let folder = scripted(r#"world.spawn("hut"):add("model", {file = "hut/hut.obj"})"#, json!({}));
    folder.write("game/hut/hut.obj", "mtllib hut.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wall\nf 1/1 2/1 3/1\n");
    folder.write("game/hut/hut.mtl", "newmtl wall\nmap_Kd wall.png\n");
    folder.paint("game/hut/wall.png", [9; 3]);
    folder.write("game/maps/land.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n");
    folder.write("game/maps/land.prj", "PROJCS[]");
    folder.write("game/lore/one.txt", "once");
    folder.write("game/project.json", r#"{"title": "Hut", "include": ["lore", "maps\\*.asc"]}"#);

    let files = ["hut/hut.mtl", "hut/hut.obj", "hut/wall.png", "lore/one.txt", "maps/land.asc", "maps/land.prj"];
    assert_eq!(folder.export(), [&files[..], &["scripts/game.luau"]].concat());
    // So that saved games stay wherever the folder goes.
    let shipped: Value = serde_json::from_str(&folder.read("unpacked/project.json")).unwrap();
    assert!(shipped["title"] == "Hut" && shipped["saves"].as_str().is_some_and(|name| !name.is_empty()));

    assert!(folder.play("--frame 1").fails(2).contains("--frames N"));
    assert!(folder.play("-o picture.txt").fails(2).contains(".png"));
    assert!(folder.play("--input missing.jsonl --frames 1").fails(1).contains("missing.jsonl"));
}

#[test]
#[cfg(unix)]
fn a_linked_folder_is_copied_under_the_name_that_scripts_know() {
    let folder = scripted(r#"audio.play("sounds/chime.wav")"#, json!({}));
    folder.write("library/chime.wav", CHIME);
    std::os::unix::fs::symlink(folder.path("library"), folder.path("game/sounds")).unwrap();
    std::os::unix::fs::symlink(folder.path("game"), folder.path("game/scripts/loop")).unwrap();
    folder.write("game/project.json", r#"{"outside": ["../library"]}"#);
    assert_eq!(folder.export(), ["scripts/game.luau", "sounds/chime.wav"]);
    fs::remove_dir_all(folder.path("library")).unwrap();
    folder.play("--frames 1").ok();
}

#[test]
fn a_game_with_a_fault_or_a_folder_with_content_is_refused_and_nothing_is_written() {
    let folder = scripted(r#"if self.next ~= "" then scenes.switch("cave") end"#, json!({}));
    folder.write("taken/mine.txt", "mine");
    assert!(folder.run("export game -o taken").fails(1).contains("not an empty folder"));
    assert!(folder.run("export game -o game").fails(1).contains("not an empty folder"));
    assert!(folder.run("export taken -o dist").fails(1).contains("main.json"));

    folder.write("game/cave.json", cards(&["lost.png"]).to_string());
    let message = folder.run("export game -o dist").fails(1);
    assert!(message.contains("cave.json") && message.contains("lost.png"), "{message}");
    fs::remove_file(folder.path("game/cave.json")).unwrap();
    folder.write("game/project.json", r#"{"include": ["lore/*"]}"#);
    assert!(folder.run("export game -o dist").fails(1).contains("lore/*"));
    assert!(!folder.path("dist").exists());
    assert_eq!(folder.files_in("taken"), ["mine.txt"]);
}

#[test]
fn names_are_found_through_constants_escapes_placeholders_and_later_folders() {
    let start = r#"
        local FOLDER, n = "", 2
        local STEPS = "steps/"
        local STAGE = "stage"
        print("forest", n .. "m", `{audio.play("\u{C18C}.wav")}`)
        audio.play(STEPS .. n .. FOLDER .. ".wav")
        audio.play("hit"
            .. n
            .. ".flac")
        scenes.add(STAGE .. n)
        scenes.add("levels/cave")
        if n < 0 then audio.play("typo.ogg") end"#;
    let folder = scripted(start, json!({}));
    ["steps/2.wav", "소.wav"].iter().for_each(|name| folder.write(&format!("game/{name}"), CHIME));
    for name in ["hit2.flac", "spare.flac"] {
        folder.write(&format!("game/{name}"), include_bytes!("../../../audio/tests/sounds/short.flac"));
    }
    for name in ["stage2", "levels/cave", "levels/forest", "room"] {
        folder.write(&format!("game/{name}.json"), cards(&[]).to_string());
    }
    // What a killed export left behind.
    folder.write("out/.orogen-unfinished-x/game", "half");
    let told = folder.run("export game -o out").ok().errors;
    assert!(
        told.contains("`typo.ogg` is the name of no file") && told.contains("them: room.json, spare.flac."),
        "{told}"
    );
    let scenes = ["levels/cave.json", "levels/forest.json", "scripts/game.luau", "stage2.json"];
    assert_eq!(folder.export(), [&["hit2.flac"][..], &scenes, &["steps/2.wav", "소.wav"]].concat());
    folder.play("--frames 1").ok();
}

#[test]
fn a_prefab_is_found_by_its_bare_name_and_a_path_from_the_wrong_folder_gets_a_hint() {
    let folder = scripted(r#"world.spawn_prefab("bell")"#, json!({}));
    let bell = |clip: &str| json!({"version": 1, "objects": [{"components": {"audio_source": {"clip": clip}}}]});
    folder.write("game/ring.wav", CHIME);
    folder.write("game/prefabs/bell.json", bell("ring.wav").to_string());
    let told = folder.run("check game").fails(1);
    assert!(told.contains("write `../ring.wav`"), "{told}");

    folder.write("game/prefabs/bell.json", bell("../ring.wav").to_string());
    assert_eq!(folder.export(), ["prefabs/bell.json", "ring.wav", "scripts/game.luau"]);
    folder.play("--frames 1").ok();
}

#[test]
fn a_broken_file_that_only_a_script_names_is_reported_with_that_script() {
    for name in ["late.luau", "late.ogg", "late.png"] {
        let folder = scripted(&format!("print('{name}')"), json!({}));
        folder.write(&format!("game/{name}"), "local = junk");
        let message = folder.run("export game -o dist").fails(1);
        assert!(message.contains(&format!("game/{name}")) && message.contains("game.luau: its string"), "{message}");
    }
}

#[test]
fn a_scene_in_a_subfolder_runs_alone_with_its_projects_files() {
    let folder = scripted("audio.play('chime.wav')", json!({}));
    folder.write("game/chime.wav", CHIME);
    folder.write("game/project.json", "{}");
    folder.write("game/scenes/two.json", folder.read("game/main.json").replace("scripts/", "../scripts/"));
    folder.run("fmt game/scenes/two.json").ok();
    folder.run("sim game/scenes/two.json --frames 1").ok();
    assert_eq!(folder.files_in("game").len(), 5);

    fs::rename(folder.path("game/project.json"), folder.path("game/Project.JSON")).unwrap();
    folder.write("game/Project.JSON", r#"{"saves": "Two"}"#);
    folder.run("sim game/scenes/two.json --frames 1").ok();
    let project = orogen::Project::of_scene(&folder.path("game/scenes/two.json")).unwrap();
    assert_eq!(project.unwrap().saves, "Two");
}

#[test]
fn a_pattern_takes_no_hidden_file_and_no_json_that_may_be_private() {
    let folder = scripted(r#"print(self.next .. ".json", self.next .. ".wav")"#, json!({}));
    folder.write("game/src/lib.rs", r#"fn load(name: &str) { format!("{name}.json"); format!("lore/{name}.json"); }"#);
    for name in ["keys.json", "lore/tale.json", "lore/.env", ".git/config", ".cache/old.wav", "docs/a.txt", "docs/.env"]
    {
        folder.write(&format!("game/{name}"), r#"{"key": 1}"#);
    }
    folder.write("game/project.json", r#"{"include": ["docs", "*.env", "lore/.env"]}"#);
    assert!(folder.run("export game -o dist").fails(1).contains("no file matches `*.env`"));
    folder.write("game/project.json", r#"{"include": ["docs", "lore/.env"]}"#);
    assert_eq!(folder.export(), ["docs/a.txt", "lore/.env", "lore/tale.json", "scripts/game.luau"]);
}

#[test]
fn each_of_many_scripts_is_taken_with_its_module() {
    let object = |n| json!({"components": {"script": {"file": format!("s/{n}.luau")}}});
    let folder = Folder::project((0..100).map(object).collect());
    for n in 0..100 {
        folder.write(&format!("game/s/{n}.luau"), format!("return {{ start = function() require('./m{n}') end }}"));
        folder.write(&format!("game/s/m{n}.luau"), "return 1");
    }
    assert_eq!(folder.export().len(), 200);
    folder.play("--frames 1").ok();
}

#[test]
fn a_heightmaps_sidecars_are_shipped_with_it() {
    let folder = Folder::project(json!([{"components": {"terrain": {"heightmap": "hill.png"}}}]));
    folder.paint("game/hill.png", [9; 3]);
    folder.write("game/hill.pgw", "10\n0\n0\n-10\n500005\n4999995\n");
    folder.write("game/hill.prj", "EPSG:32633");
    assert_eq!(folder.export(), ["hill.pgw", "hill.png", "hill.prj"]);
}
