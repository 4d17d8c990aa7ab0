//! Tests of the editor: its documents, its panels driven by synthetic events, and a window driven by real events.

#[cfg(target_os = "linux")]
mod art;
mod assets;
mod building;
mod crashes;
#[cfg(target_os = "linux")]
mod desktop;
mod documents;
mod faults;
mod hands;
mod panels;
mod prefabs;
mod renaming;
mod undo;
#[cfg(target_os = "linux")]
mod village;
#[cfg(target_os = "linux")]
mod window;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use orogen::prelude::*;
use orogen_editor::{Document, EditorOptions};

/// A game's own component.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
#[serde(default)]
struct Door {
    /// Seconds that it stays open.
    #[schemars(range(min = 0, max = 60))]
    delay: f32,
    switch: GameObject,
    sign: Option<Handle<Texture>>,
}

impl Component for Door {}

fn setup(world: &mut World) -> Result {
    world.register::<Door>("door");
    Ok(())
}

const SCENE: &str = r##"{"version": 1, "layers": ["props"], "materials": {"clay": {"color": "#cc6633"}}, "objects": [
    {"id": "camera", "position": [0, 30, 40], "look_at": [0, 0, 0], "components": {"camera": {}}},
    {"id": "sun", "rotation": [-50, 400, 0], "components": {"light": {"intensity": 3}, "lens_flare": {"rays": [1, 2]}}},
    {"id": "land", "components": {"terrain": {"heightmap": "hills.png", "height_range": [0, 6], "scatter": [{"prop": "bush"}]}}},
    {"id": "lever", "position": [4, 7, 0], "layer": "props", "components": {"mesh_renderer": {"mesh": "cube", "material": "clay"}}},
    {"id": "gate", "position": [-4, 7, 0], "components": {"mesh_renderer": {"mesh": "cube"}, "door": {"switch": "lever"}}},
    {"name": "hinge", "parent": "gate", "position": [0, 1, 0], "active": false},
    {"id": "hut", "position": [0, 7, -9], "components": {"model": {"file": "hut.obj"}}},
    {"id": "post", "position": [9, 7, 9], "components": {"prefab": {"file": "post.json"}}}
]}"##;

const POST: &str = r#"{"version": 1, "objects": [
    {"id": "pole", "components": {"mesh_renderer": {"mesh": "cylinder"}}},
    {"id": "bulb", "parent": "pole", "position": [0, 1, 0], "components": {"light": {"kind": "point"}}}
]}"#;

/// A house of 4 × 5 m, with its origin 1 m above its floor.
const HUT: &str = "mtllib hut.mtl\nv -2 -1 -2.5\nv 2 -1 -2.5\nv 2 -1 2.5\nv -2 -1 2.5\nv -2 1.4 -2.5\nv 2 1.4 -2.5\nv 2 1.4 2.5
v -2 1.4 2.5\nv 0 3 -2.5\nv 0 3 2.5\nv -2.4 1.1 -2.9\nv 2.4 1.1 -2.9\nv 2.4 1.1 2.9\nv -2.4 1.1 2.9\nv 0 3.05 -2.9\nv 0 3.05 2.9
o walls\nusemtl plaster\nf 4 3 7 10 8\nf 2 1 5 9 6\nf 3 2 6 7\nf 1 4 8 5\no roof\nusemtl tiles\nf 13 12 15 16\nf 11 14 16 15\n";

/// A project folder with a model, a heightmap, a prefab and a script, and a folder for autosaves beside it.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::Builder::new().prefix("편집 test").tempdir().unwrap());
        fs::create_dir(project.path("")).unwrap();
        project.write("hut.obj", HUT);
        project.write("hut.mtl", "newmtl plaster\nKd 0.9 0.85 0.72\nnewmtl tiles\nKd 0.62 0.24 0.15\n");
        project.write("post.json", POST);
        project.write(
            "mover.luau",
            "return { pace = 2, update = function(self) self.object.position += vector.create(self.pace, 0, 0) end }",
        );
        Heightmap::generate(129, 3).unwrap().export(project.path("hills.png")).unwrap();
        project
    }

    /// Returns a project with `main.json` as the editor would save it.
    fn with_scene() -> Self {
        let project = Self::new();
        project.write("main.json", SCENE);
        project.open().save().unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("valley").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Every file that is not hidden, by its path.
    fn contents(&self) -> std::collections::BTreeMap<String, Vec<u8>> {
        let all = orogen::Project::files_below(&self.path(""), 1000).into_iter();
        all.map(|file| (orogen::files::relative(&file, &self.path("")), fs::read(file).unwrap())).collect()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn open(&self) -> Document {
        orogen::capture_told(|| Document::open(self.path("main.json"), setup)).0.unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The scene as a game loads it, with the warnings that it prints.
    fn play(&self, name: &str) -> Result<(Game, Vec<String>)> {
        let load = |world: &mut World| setup(world).and_then(|()| world.switch_scene(self.path(name))).map(drop);
        let (game, warnings) = orogen::capture_told(|| Game::with(load));
        Ok((game?, warnings))
    }

    /// Saves the document, and returns the file's text.
    fn saved(&self, document: &mut Document) -> String {
        document.save().unwrap();
        self.read("main.json")
    }

    fn options(&self) -> EditorOptions {
        options_in(self.0.path())
    }
}

fn options_in(folder: &Path) -> EditorOptions {
    EditorOptions {
        setup,
        autosave_folder: Some(folder.join("autosaves")),
        autosave_after: Default::default(),
        size: [1280, 800],
    }
}

#[track_caller]
fn find(document: &Document, name: &str) -> GameObject {
    document.world().find(name).unwrap_or_else(|| panic!("there is no `{name}`"))
}

#[track_caller]
fn object<'a>(document: &'a Document, name: &str) -> orogen::ObjectRef<'a> {
    document.world().object(find(document, name)).unwrap()
}

/// A child process that is killed when the test ends, whether it passes or fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

const CHILD: &str = "OROGEN_TEST_CHILD";

/// Runs one test again in a process of its own, where [`as_child`] gives it `folder`.
fn child(test: &str, folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture", "--include-ignored", "--test-threads=1"]).env(CHILD, folder);
    command
}

fn as_child() -> Option<PathBuf> {
    std::env::var_os(CHILD).map(PathBuf::from)
}
