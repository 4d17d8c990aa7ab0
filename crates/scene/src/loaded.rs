//! The record of the scenes that a world has loaded, and finding a scene's file by its name.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use orogen_core::{Actions, AnyHandle, AssetId, GameObject, Handle, Result, World, files};
use rustc_hash::FxHashMap;

use crate::{Environment, SceneId};

/// Details of a loaded file that saving and reloading need. It also keeps the file's definitions alive.
#[derive(Clone)]
pub(crate) struct LoadedScene {
    pub id: SceneId,
    pub file: Option<PathBuf>,
    pub schema: Option<String>,
    pub layers: Vec<String>,
    pub input: Option<Handle<Actions>>,
    pub definitions: Vec<(String, AnyHandle)>,
    /// How the file named the assets that it uses but does not define.
    pub spellings: FxHashMap<AssetId, String>,
    /// A hash of the text of `layers` and `objects`, to tell what a later edit touched.
    pub objects_hash: u64,
}

#[derive(Default)]
pub(crate) struct Loaded {
    /// The loaded scenes. The first one supplies the environment.
    pub scenes: Vec<LoadedScene>,
    next_id: u64,
    /// The texts given to `insert_scene`, by name.
    pub texts: FxHashMap<PathBuf, String>,
    /// The `input` in use, and the scene that supplied it. It outlives that scene, so only a game's first scene needs
    /// an `input`.
    pub actions: Option<(SceneId, Handle<Actions>)>,
    /// The last save that the game itself made over each loaded scene's file. Reloading that save would only duplicate
    /// the objects that did not come from the scene.
    pub saves: Mutex<FxHashMap<SceneId, OwnSave>>,
}

#[derive(Clone)]
pub(crate) struct OwnSave {
    pub text_hash: u64,
    pub objects: Vec<GameObject>,
}

pub(crate) fn is_inserted(world: &World, name: &Path) -> bool {
    world.global::<Loaded>().is_some_and(|loaded| loaded.texts.contains_key(name))
}

pub(crate) fn loaded(world: &World) -> &[LoadedScene] {
    world.global::<Loaded>().map_or(&[], |loaded| &loaded.scenes)
}

/// The first loaded scene's materials, meshes and other definitions, under the names that it is saved with.
pub fn definitions(world: &World) -> &[(String, AnyHandle)] {
    loaded(world).first().map_or(&[], |scene| &scene.definitions)
}

pub(crate) fn loaded_mut(world: &mut World) -> &mut [LoadedScene] {
    &mut world.global_mut::<Loaded>().scenes
}

pub(crate) fn scene_actions(world: &World) -> Option<&Handle<Actions>> {
    world.global::<Loaded>()?.actions.as_ref().map(|(_, actions)| actions)
}

/// Gives the first loaded scene an `input`.
pub(crate) fn set_scene_actions(world: &mut World, actions: Handle<Actions>) {
    if let Some(scene) = loaded_mut(world).first_mut() {
        scene.input = Some(actions);
        let scene = scene.clone();
        use_actions(world, &scene);
    }
}

pub(crate) fn use_actions(world: &mut World, scene: &LoadedScene) {
    world.global_mut::<Loaded>().actions = scene.input.clone().map(|actions| (scene.id, actions));
    world.input.set_scene_actions(scene.input.clone());
}

pub(crate) fn next_id(world: &mut World) -> SceneId {
    let loaded = world.global_mut::<Loaded>();
    loaded.next_id += 1;
    SceneId(loaded.next_id)
}

/// The folders of the asset root in which a scene's or a prefab's bare name is looked for.
pub const SCENE_FOLDERS: [&str; 2] = ["scenes", "prefabs"];

pub(crate) fn locate(world: &World, name: &Path) -> Result<PathBuf> {
    let (source, root) = (world.assets.source(), world.assets.root());
    if source.is_file(&root.join(name)) {
        return Ok(root.join(name));
    }
    if files::extension(name) == "json" {
        return source.resolve(&root, &name.to_string_lossy());
    }
    let file = format!("{}.json", name.to_string_lossy());
    let beside_loaded =
        loaded(world).iter().filter_map(|scene| Some(files::folder_of(scene.file.as_ref()?).to_owned()));
    let mut others = SCENE_FOLDERS.map(|folder| root.join(folder)).into_iter().chain(beside_loaded);
    source
        .resolve(&root, &file)
        .or_else(|error| others.find_map(|folder| source.resolve(&folder, &file).ok()).ok_or(error))
}

/// The world's environment, which is the default until a scene or the game sets one.
pub(crate) fn environment_of(world: &World) -> &Environment {
    static DEFAULT: LazyLock<Environment> = LazyLock::new(Environment::default);
    world.global().unwrap_or(&DEFAULT)
}
