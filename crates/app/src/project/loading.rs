//! Loading one file by its kind, to find its faults and the other files that it needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orogen_core::{Asset, Result, World, files};
use orogen_import::MODEL_EXTENSIONS;
use orogen_scene::{Image, Material, Mesh, MeshRenderer, Model, ModelInstance, Scenes};
use orogen_terrain::Heightmap;
use serde_json::Value;

use crate::Game;

const PICTURES: [&str; 10] = ["png", "jpg", "jpeg", "bmp", "tga", "webp", "hdr", "exr", "ktx2", "dds"];
const SOUNDS: [&str; 4] = ["wav", "ogg", "mp3", "flac"];
const OTHERS: [&str; 6] = ["json", "luau", "wgsl", "ttf", "otf", "ttc"];

/// Whether it is of a kind that the engine loads.
pub(super) fn is_asset(file: &Path) -> bool {
    let all = [&PICTURES[..], &SOUNDS, &OTHERS, &MODEL_EXTENSIONS, &Heightmap::EXTENSIONS];
    all.iter().any(|kinds| kinds.contains(&files::extension(file).as_str()))
}

pub(super) fn json_of(file: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_text(file).ok()?).ok()
}

/// Also of a scene that is too damaged to parse, so that its error is told.
pub(super) fn is_scene(file: &Path) -> bool {
    json_of(file).map_or_else(
        || files::read_text(file).is_ok_and(|text| text.contains("\"objects\"")),
        |json| json.get("version").is_some() && json["objects"].is_array(),
    )
}

/// Other JSON may be a game's own data, so one that does not load counts only if it plainly is a material.
fn is_material(file: &Path, world: &World) -> bool {
    let has_field =
        |json: Value| ["shading", "shader", "color_map", "normal_map"].iter().any(|it| json.get(it).is_some());
    json_of(file).is_some_and(has_field) || world.assets.load_file::<Material>(file).is_ok()
}

/// Whether a script could load it. JSON of other kinds, such as a tool's settings, may be private.
pub(super) fn is_for_scripts(file: &Path) -> bool {
    files::extension(file) != "json" || is_scene(file) || is_material(file, &Game::new().world)
}

/// The files that are read to load one into a game that is still empty.
pub(super) fn files_for(file: &Path, mut game: Game) -> Result<BTreeSet<PathBuf>> {
    fn read<T: Asset>(file: &Path, world: &World) -> Result<BTreeSet<PathBuf>> {
        world.assets.load_file::<T>(file).map(|_kept| world.assets.files())
    }

    let world = &mut game.world;
    match files::extension(file).as_str() {
        "json" if is_scene(file) => drop(world.switch_scene(file)?),
        "json" if is_material(file, world) => {
            let material = world.assets.load_file::<Material>(file)?;
            world.spawn("sample").with(MeshRenderer::new(Mesh::cube(), material));
        }
        kind if MODEL_EXTENSIONS.contains(&kind) => {
            let model = world.assets.load_file::<Model>(file)?;
            world.spawn("sample").with(ModelInstance::new(model));
            return crate::check_textures(world).map(|()| world.assets.files());
        }
        kind if PICTURES.contains(&kind) => {
            return read::<Image>(file, world).or_else(|error| read::<Heightmap>(file, world).or(Err(error)));
        }
        #[cfg(feature = "audio")]
        kind if SOUNDS.contains(&kind) => return read::<orogen_audio::prelude::AudioClip>(file, world),
        #[cfg(feature = "script")]
        "luau" => orogen_script::prelude::ScriptFile::check_syntax(file)?,
        _ => {}
    }
    game.report()?;
    crate::check_textures(&game.world)?;
    orogen_render::check_drawable(&game.world).map(|()| game.world.assets.files())
}
