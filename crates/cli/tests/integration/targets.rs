//! Exporting for other systems, the pack, and the display settings. `scripts/release/check` runs real players on
//! Windows and in a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::export::scripted;
use crate::window::{Desktop, Running, wait_for};
use crate::{Folder, outcome};

impl Folder {
    fn with_players(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env("OROGEN_PLAYERS", self.path("players"));
        command
    }

    /// An export only copies a player for the browser, so any files will do.
    fn add_web_player(&self, version: &str) {
        for (name, text) in [("game.js", "bindings"), ("game_bg.wasm", "module"), ("version.txt", version)] {
            self.write(&format!("players/web/{name}"), text);
        }
    }
}

#[test]
fn a_missing_or_outdated_player_names_the_command_that_builds_it() {
    let folder = scripted("", json!({}));
    folder.add_web_player("0.0.1");
    for target in ["web", "windows"] {
        let told = outcome(&mut folder.with_players(&format!("export game -o dist --target {target}"))).fails(1);
        assert!(told.contains(&format!("`orogen build-player {target}`")) && !folder.path("dist").exists(), "{told}");
    }
}

#[test]
fn a_page_has_the_title_as_text_the_icon_and_the_same_pack_as_any_other_target() {
    let folder = scripted("", json!({}));
    folder.add_web_player(env!("CARGO_PKG_VERSION"));
    folder.paint("game/art/icon.png", [200, 30, 10]);
    folder.write("game/project.json", json!({"title": "<b>산 & Co</b>", "icon": "Art\\Icon.png"}).to_string());
    outcome(&mut folder.with_players("export game -o site --target web")).ok();
    let names =
        ["THIRD-PARTY-NOTICES.txt", "game.js", "game.pack", "game_bg.wasm", "icon.png", "index.html", "page.js"];
    assert_eq!(folder.files_in("site"), names);
    assert!(folder.read("site/index.html").contains("<title>&lt;b&gt;산 &amp; Co&lt;/b&gt;</title>"));
    assert_eq!(image::open(folder.path("site/icon.png")).unwrap().into_rgba8()[(128, 128)].0, [200, 30, 10, 255]);
    assert_eq!(folder.export(), ["art/icon.png", "scripts/game.luau"]);
    assert!(fs::read(folder.path("site/game.pack")).unwrap() == fs::read(folder.path("moved/game.pack")).unwrap());

    folder.write("game/art/icon.png", "not a picture");
    assert!(folder.run("check game").fails(1).contains("project.json: icon: "));
}

#[test]
fn the_server_gives_only_the_export_and_only_to_this_machine_and_follows_edits() {
    let folder = scripted("", json!({}));
    folder.add_web_player(env!("CARGO_PKG_VERSION"));
    let mut server = Running(folder.with_players("run game --web --port 0").stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let address = lines.find_map(|line| Some(line.split_once("http://")?.1.split_once('/')?.0.to_owned())).unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    let get = |path: &str, host: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(&address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).map(|_| answer).unwrap()
    };
    assert!(get("/", &address).contains("<title>game</title>"));
    assert!(get("/game.js?v=1", "localhost").ends_with("bindings"));
    assert!(get("/../game/main.json", &address).starts_with("HTTP/1.1 404"));
    assert!(get("/game.js", "example.test").starts_with("HTTP/1.1 403"));
    folder.write("game/project.json", r#"{"title": "Edited"}"#);
    assert!(get("/", &address).contains("<title>Edited</title>"));
    folder.write("game/scripts/game.luau", "return {");
    assert!(get("/", &address).contains("game.luau"));
}

#[test]
fn a_pack_has_bytecode_and_derived_data_and_gives_the_projects_hash() {
    let folder =
        scripted("-- a private remark\nself.next = tostring(math.sin(self.object.position.x + 1) ^ 1.7)", json!({}));
    let mut scene: Value = serde_json::from_str(&folder.read("game/main.json")).unwrap();
    let terrain = json!({"components": {"terrain": {"generate": {"seed": 3, "side": 129}}}});
    scene["objects"].as_array_mut().unwrap().push(terrain);
    folder.write("game/main.json", scene.to_string());
    let hash = folder.run("sim game --frames 3").json()["hash"].as_str().unwrap().to_owned();
    folder.export();

    let entries = folder.run("info moved/game.pack --json").json()["entries"].clone();
    let kinds: Vec<_> = entries.as_array().unwrap().iter().map(|entry| entry["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["file", "file", "bytecode", "derived"]);
    assert!(!String::from_utf8_lossy(&fs::read(folder.path("unpacked/scripts/game.luau")).unwrap()).contains("remark"));
    // Whatever is made anew goes into the cache.
    let played =
        outcome(folder.command_of(folder.path("moved/game"), "--frames 3 --hash").env("OROGEN_CACHE_DIR", "cache"));
    assert!(played.ok().errors.contains(&hash) && !folder.path("cache").exists());

    // Bytecode is not verified, so it is taken from nowhere but a pack.
    fs::copy(folder.path("unpacked/scripts/game.luau"), folder.path("game/scripts/game.luau")).unwrap();
    assert!(folder.run("sim game --frames 1").fails(1).contains("game.luau"));
}

#[test]
fn a_game_whose_pack_is_damaged_or_missing_says_so_and_logs_it() {
    let folder = scripted("", json!({}));
    folder.export();
    let (path, sound) = (folder.path("moved/game.pack"), fs::read(folder.path("moved/game.pack")).unwrap());
    for at in (0..sound.len()).step_by(sound.len() / 12) {
        let mut altered = sound.clone();
        altered[at] ^= 0x40;
        for damaged in [&altered[..], &sound[..at]] {
            fs::write(&path, damaged).unwrap();
            let told = folder.play("--frames 1").fails(1);
            assert!(told.contains("game.pack: is ") && told.contains("copy the game again"), "{told}");
        }
    }
    fs::remove_file(&path).unwrap();
    assert!(folder.play("").fails(1).contains("game.pack: is missing"));
    let [log] = &folder.files_in("data/orogen/logs")[..] else { panic!("only a run with a window has a log") };
    assert!(folder.read(&format!("data/orogen/logs/{log}")).contains("game.pack: is missing"));
}

#[test]
fn a_display_setting_that_is_out_of_range_is_refused() {
    for (line, expected) in [
        ("graphics.render_scale = 0", "from 0.25 to 1"),
        ("graphics.window_size = vector.create(-5, 100)", "from 1 to 8192"),
        ("graphics.frame_limit = 0.5", "from 10 to 1000"),
    ] {
        assert!(scripted(line, json!({})).run("sim game --frames 1").fails(1).contains(expected));
    }
    let folder = scripted("", json!({}));
    folder.write("game/project.json", r#"{"graphics": {"frame_limit": 5}}"#);
    assert!(folder.run("check game").fails(1).contains("from 10 to 1000"));
}

#[test]
fn display_settings_reach_the_window_last_to_the_next_run_and_replay() {
    let folder = scripted("", json!({}));
    let script = r#"return { seen = "",
        start = function(self) self.seen = `began with {graphics.window_size.x} {graphics.frame_limit} {graphics.vsync}` print(self.seen) end,
        update = function()
            if input.pressed("KeyG") then graphics.window_size, graphics.vsync = vector.create(200, 100), false end
            if input.pressed("KeyX") then world.quit() end
        end }"#;
    folder.write("game/scripts/game.luau", script);
    let graphics = json!({"window_size": [160, 120], "frame_limit": 40});
    folder.write("game/project.json", json!({"saves": "Hill", "graphics": graphics}).to_string());
    folder.export();
    let start = |folder: Folder| {
        let game = folder.command_of(folder.path("moved/game"), "--record input.jsonl");
        Desktop::start(folder, game).focused()
    };
    let finish = |desktop: Desktop| {
        let size = || desktop.xdotool(&format!("getwindowgeometry {}", desktop.window));
        wait_for(&desktop.folder, "the new size", size, |size| size.ends_with("200x100"));
        desktop.xdotool("key x");
        let log = wait_for(&desktop.folder, "the end", || desktop.folder.read("log"), |log| log.contains("hash"));
        (desktop.folder, log)
    };

    let first = start(folder);
    first.xdotool("key g");
    let (folder, log) = finish(first);
    assert!(log.contains("began with 160 40 true"), "{log}");
    let kept: Value = serde_json::from_str(&folder.read("data/orogen/Hill/graphics.json")).unwrap();
    assert_eq!(kept, json!({"window_size": [200, 100], "vsync": false}));

    let (folder, log) = finish(start(folder));
    assert!(log.contains("began with 200 40 false"), "{log}");
    let ending = log.split_once("Recorded ").unwrap().1;
    let replayed =
        folder.play(&format!("--input input.jsonl --hash --frames {}", ending.split(' ').next().unwrap())).ok();
    assert!(replayed.errors.ends_with(ending), "{}", replayed.errors);
}
