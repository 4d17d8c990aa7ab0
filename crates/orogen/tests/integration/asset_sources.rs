//! A whole game from a source that is not the disk, and what is read of it.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use orogen::files::Metadata;
use orogen::prelude::*;
use orogen::{Asset, AssetSource, MemorySource};

/// Notes the name of each file that is read.
#[derive(Clone, Default)]
struct Watched(MemorySource, Arc<Mutex<Vec<String>>>);

impl AssetSource for Watched {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.0.metadata(path)
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        let note = |_: &Vec<u8>| self.1.lock().unwrap().push(path.file_name().unwrap().display().to_string());
        self.0.read_range(path, range).inspect(note)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.real_path(path)
    }
}

impl Watched {
    fn take_reads(&self) -> Vec<String> {
        let mut names = std::mem::take(&mut *self.1.lock().unwrap());
        names.sort();
        names
    }
}

fn png(color: Color) -> Vec<u8> {
    Image::from_fn(2, 2, |_, _| color).to_file().unwrap().1
}

/// A game whose source has a model with a buffer and an image beside it, and these files.
fn game_with(files: &[(&str, &'static str)]) -> (Game, Watched) {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "steel", "emissiveTexture": {"index": 0}}],
        "textures": [{"source": 0}], "images": [{"uri": "Maps\\Steel.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "knight.bin", "byteLength": 36}]}"#;
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner.to_array().map(f32::to_le_bytes));
    let (game, source) = (Game::new(), Watched::default());
    source.0.insert("models/knight.gltf", model.as_bytes());
    source.0.insert("models/knight.bin", corners.as_flattened().concat());
    source.0.insert("models/maps/steel.png", png(Color::RED));
    files.iter().for_each(|(name, text)| source.0.insert(name, text.as_bytes()));
    game.world.assets.set_source(source.clone());
    (game, source)
}

#[test]
#[cfg(feature = "script")]
fn a_model_that_a_script_respawns_is_read_once() {
    let script = r#"local file = require("names").model
        return { update = function(self)
            if self.knight then
                self.knight:destroy()
                self.knight = nil
            else
                self.knight = world.spawn("knight", { components = { model = { file = file } } })
            end
        end }"#;
    let (mut game, source) = game_with(&[
        ("main.json", r#"{"version": 1, "objects": [{"components": {"script": {"file": "respawn.luau"}}}]}"#),
        ("respawn.luau", script),
        ("names.luau", r#"return { model = "models/knight.gltf" }"#),
    ]);
    game.world.switch_scene("main").unwrap();
    for frame in 0..100 {
        game.step().unwrap();
        assert_eq!(game.world.find("knight").is_some(), frame % 2 == 0);
    }
    let files = ["knight.bin", "knight.gltf", "main.json", "names.luau", "respawn.luau", "steel.png"];
    assert_eq!(source.take_reads(), files);
}

#[test]
fn a_cached_model_or_prefab_comes_back_without_its_edits_and_with_its_new_files() {
    let prefab = r#"{"version": 1, "materials": {"paint": {"roughness": 0.25}},
        "objects": [{"name": "crate", "components": {"mesh_renderer": {"mesh": "cube", "material": "paint"}}}]}"#;
    let (mut game, source) = game_with(&[("crate.json", prefab)]);
    let assets = game.world.assets.clone();
    let steel = || assets.load::<Model>("models/knight.gltf").unwrap().get().material("steel").unwrap().clone();
    steel().edit(|steel| steel.roughness = 0.5);
    assert_eq!(steel().get().roughness, 1.0);
    source.0.insert("models/maps/steel.png", png(Color::BLUE));
    let image = steel().get().emissive_map.as_ref().unwrap().get().image.as_ref().unwrap().get();
    assert_eq!(*image, Image::from_fn(2, 2, |_, _| Color::BLUE));

    for _ in 0..2 {
        let world = &mut game.world;
        let root = world.spawn("root").with(PrefabInstance::new(assets.load::<Prefab>("crate.json").unwrap())).id();
        let paint = world.get::<MeshRenderer>(world.find("crate").unwrap()).unwrap().material.clone().unwrap();
        assert_eq!(paint.edit(|paint| std::mem::replace(&mut paint.roughness, 0.75)), 0.25);
        world.object_mut(root).unwrap().destroy();
        game.step().unwrap();
    }
}

#[test]
fn a_heightmaps_sidecar_is_read_from_the_source_even_if_it_comes_later() {
    let (game, source) = game_with(&[]);
    source.0.insert("land.png", png(Color::WHITE));
    let scale = || game.world.assets.load::<Heightmap>("land.png").unwrap().get().scale();
    assert!(matches!(scale(), orogen::HeightScale::Image { .. }));
    source.0.insert("LAND.PGW", b"30\n0\n0\n-30\n500000\n4000000\n");
    assert!(matches!(scale(), orogen::HeightScale::Elevation { cell_size: Some(cell), .. } if cell.x == 30.0));
}
