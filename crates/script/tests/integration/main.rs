//! Scripts in a world with no GPU. Most assertions are in the scripts, whose errors fail the frame.

mod analysis;
#[cfg(feature = "audio")]
mod audio;
mod components;
mod debugging;
mod definitions;
mod determinism;
mod everyday;
mod fields;
mod hud;
mod limits;
mod messages;
mod objects;
#[cfg(feature = "physics")]
mod physics;
mod reloading;
mod saved_worlds;
mod systems;
mod tasks;

use std::path::PathBuf;

use glam::Vec3;
use orogen_core::{GameObject, Problem, Result, Time, World, files};
use orogen_scene::Scenes;
use orogen_script::prelude::*;
use serde_json::{Value, json};

struct Stage {
    world: World,
    folder: tempfile::TempDir,
}

/// A script with this for the body of its `start`, which so begins at line 3.
fn starting(body: &str) -> String {
    format!("local Main = {{}}\nfunction Main:start()\n{body}\nend\nreturn Main")
}

fn scripted(id: &str, file: &str) -> Value {
    json!({"id": id, "components": {"script": {"file": file}}})
}

impl Stage {
    fn new() -> Self {
        let (mut world, folder) = (World::new(), tempfile::Builder::new().prefix("스크립트 test").tempdir().unwrap());
        orogen_scene::register(&mut world);
        orogen_terrain::register(&mut world);
        orogen_animation::register(&mut world);
        orogen_hud::register(&mut world);
        #[cfg(feature = "audio")]
        orogen_audio::register(&mut world);
        #[cfg(feature = "physics")]
        orogen_physics::register(&mut world);
        orogen_script::register(&mut world);
        #[cfg(feature = "physics")]
        orogen_navigation::register(&mut world);
        world.assets.set_root(folder.path());
        // `fails(text, call)` asserts that the call raises an error that has the text.
        let stage = Self { world, folder };
        stage.write(
            "fails.luau",
            "return function(text, call)
                local ok, message = pcall(call)
                if ok or not message:find(text, 1, true) then error(`wanted '{text}', got {ok or message}`, 2) end
            end",
        );
        stage
    }

    /// One object, `main`, with this script. It has not started.
    fn of(script: &str) -> Self {
        let mut stage = Self::new();
        stage.write("main.luau", script);
        stage.load(json!([scripted("main", "main.luau")])).unwrap();
        stage
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(files::folder_of(&self.path(name))).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a file and reloads it, as a window does.
    fn save(&self, name: &str, contents: &str) -> Result {
        self.write(name, contents);
        let file = files::canonical(&self.path(name)).unwrap();
        assert!(self.world.assets.files().contains(&file), "{name} is not watched");
        self.world.assets.reload(&file)
    }

    /// Takes a whole scene, or just its objects.
    fn load(&mut self, scene: Value) -> Result {
        let scene = if scene.is_array() { json!({"version": 1, "objects": scene}) } else { scene };
        self.write("scene.json", format!("{scene:#}"));
        self.world.switch_scene("scene.json").map(drop)
    }

    /// Runs `body` as the `start` of an object `main`, among the objects of a scene.
    #[track_caller]
    fn play(&mut self, mut scene: Value, body: &str) {
        self.write("main.luau", starting(&format!("local me, fails = self.object, require('./fails') {body}")));
        let objects = if scene.is_array() { &mut scene } else { &mut scene["objects"] };
        objects.as_array_mut().unwrap().push(scripted("main", "main.luau"));
        self.load(scene).unwrap();
        self.run(0).unwrap();
    }

    fn run(&mut self, frames: usize) -> Result {
        self.world.start();
        (0..frames).for_each(|_| self.world.step(Time::FRAME));
        self.world.take_failures()
    }

    fn id(&self, id: &str) -> GameObject {
        self.world.find_id(id).unwrap()
    }

    fn position(&self, id: &str) -> Vec3 {
        self.world.object(self.id(id)).unwrap().position()
    }

    fn field(&self, id: &str, name: &str) -> FieldValue {
        self.world.get::<Script>(self.id(id)).unwrap().field(name).unwrap_or_default()
    }
}

/// Asserts that the one problem is at this line of this file, and has this text.
#[track_caller]
fn assert_fails_at(outcome: Result, file: &str, line: usize, text: &str) {
    let error = outcome.unwrap_err();
    let [Problem { file: Some(path), position: Some((at, _)), message, .. }] = error.problems() else {
        panic!("{error}")
    };
    assert!(path.ends_with(file) && *at == line && message.contains(text), "{error}");
}

#[track_caller]
fn assert_says(outcome: Result, text: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(text), "{message}");
}
