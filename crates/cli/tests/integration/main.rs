//! The `orogen` program, run as a user runs it.

mod check;
mod commands;
mod debugger;
mod derived;
#[cfg(target_os = "linux")]
mod ending;
mod export;
mod frames;
mod hud;
mod landscapes;
mod luau_tests;
#[cfg(target_os = "linux")]
mod memory;
mod models;
mod new;
mod outside;
mod reference;
mod released_files;
mod rpg;
mod saved_files;
mod scripts;
mod sound;
mod targets;
mod tutorial;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod window;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const SCENE: &str = r#"{
  "version": 1,
  "environment": {"background": [0, 0, 1], "ambient": [0.02, 0.02, 0.02]},
  "materials": {"clay": {"shading": "phong", "color": [0.8, 0.4, 0.2]}},
  "objects": [
    {"id": "camera", "position": [0, 0, 3], "components": {"camera": {"fov": 45}, "fly_camera": {"speed": 0.5}}},
    {"id": "sun", "look_at": [1, 0, -1], "components": {"light": {"intensity": 3, "shadows": false}}},
    {"id": "pivot", "position": [0, 50, 0], "components": {"spin": {"degrees_per_second": [0, 90, 0]}}},
    {"id": "rider", "parent": "pivot", "position": [2, 0, 0]},
    {"components": {"mesh_renderer": {"mesh": "quad", "material": "clay"}}}
  ]
}"#;

/// A working directory that holds `scene.json`.
struct Folder(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    out: String,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::Builder::new().prefix("오로겐 test").tempdir().unwrap());
        folder.write("scene.json", SCENE);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The paths of the files below a folder, from there.
    fn files_in(&self, name: &str) -> Vec<String> {
        let all = walkdir::WalkDir::new(self.path(name)).sort_by_file_name().into_iter().flatten();
        all.filter(|it| !it.file_type().is_dir())
            .map(|it| orogen::files::relative(it.path(), &self.path(name)))
            .collect()
    }

    /// The program with no display, no cache of derived data, and a data folder of its own.
    fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_orogen"), arguments)
    }

    fn command_of(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("XDG_DATA_HOME", self.path("data"))
            .env("OROGEN_CACHE_DIR", "")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        outcome(&mut self.command(arguments))
    }

    /// With no graphics driver to be found.
    fn run_without_gpu(&self, arguments: &str) -> Outcome {
        outcome(
            self.command(arguments)
                .env("WGPU_BACKEND", "vulkan")
                .env("VK_DRIVER_FILES", "none")
                .env("VK_ICD_FILENAMES", "none"),
        )
    }
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), out, errors }
}

impl Outcome {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.errors);
        self
    }

    /// What it says as it ends with this status.
    #[track_caller]
    fn fails(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}", self.errors);
        self.errors
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }
}
