//! Scenes and what they hold, with no GPU.

mod bad_input;
mod behaviours;
mod images;
mod input;
mod loading;
mod manager;
mod meshes;
mod models;
mod poses;
mod prefabs;
mod restarting;
mod saving;

use std::fs;
use std::path::PathBuf;

use orogen_core::{Object, World};
use orogen_scene::Scenes;

/// A folder of files, and worlds whose assets' root it is.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn write_image(&self, name: &str) -> &Self {
        self.write(name, "");
        image::RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8, (4 * x) as u8, (4 * y) as u8].into())
            .save(self.path(name))
            .unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn world(&self) -> World {
        let mut world = World::new();
        orogen_scene::register(&mut world);
        world.assets.set_root(self.0.path());
        world
    }

    fn open(&self, name: &str) -> World {
        let mut world = self.world();
        world.switch_scene(name).unwrap();
        world
    }

    fn load(&self, json: &str) -> World {
        self.write("scene.json", json).open("scene.json")
    }
}

fn by_id<'w>(world: &'w mut World, id: &str) -> Object<'w> {
    world.object_mut(world.find_id(id).unwrap()).unwrap()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// A scene that uses most of the format.
const FULL_SCENE: &str = r##"{
  "version": 1,
  "environment": {"background": "#336699", "ambient": [0.02, 0.02, 0.02], "fog": {"density": 0.1}},
  "layers": ["default", "props"],
  "raster_states": {"wires": {"fill": "wireframe", "cull": "none"}},
  "meshes": {
    "rect": {"positions": [[0.5, 0.5, 0], [-0.5, 0.5, 0], [-0.5, -0.5, 0], [0.5, -0.5, 0]], "indices": [0, 1, 2, 0, 2, 3]},
    "floor": {"shape": "grid", "segments": [3, 2]}
  },
  "materials": {
    "clay": {"shading": "phong", "color": [0.8, 0.4, 0.2], "specular": [0, 0, 0], "raster": {"cull": "none"}, "next_pass": "lines"},
    "lines": {"shading": "unlit", "raster": "wires", "blend": "alpha"},
    "spare": {"raster": "wires", "depth": {"stencil": {"reference": 3, "front": {"pass": "replace"}}}}
  },
  "objects": [
    {"id": "card", "parent": "pivot", "layer": "props", "components": {"mesh_renderer": {"mesh": "rect", "material": "clay"}}},
    {"id": "camera", "position": [0, 2, 6], "look_at": [0, 0, 0], "components": {"camera": {"fov": 45, "layers": ["props"]}}},
    {"id": "sun", "name": "해", "look_at": [1, -1, -1], "components": {"light": {"kind": "directional", "intensity": 3}}},
    {"id": "pivot", "rotation": [0, 100, 0], "components": {"spin": {"degrees_per_second": [0, 100, 0]}}},
    {"parent": "card", "active": false, "scale": [1, -2, 0.1]}
  ]
}"##;
