//! Loading, switching, adding, reloading and saving scenes.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use orogen_core::json::Document;
use orogen_core::{Asset, Error, GameObject, Handle, Layers, Problem, Result, World, files};
use rustc_hash::FxHashMap;

use crate::file::{self, AsWritten};
use crate::loaded::{
    Loaded, LoadedScene, OwnSave, environment_of, loaded, locate, next_id, scene_actions, use_actions,
};
use crate::model::{ModelPart, parts_of};
use crate::prefab::{Instance, Spawned};
use crate::salvage::UnreadParts;
use crate::{DebugLines, Environment, FileId, Graphics, KeepAcrossScenes, SceneId, restart};

/// Loading and saving scenes in a [`World`].
///
/// A scene is named by a path from the [assets' root](orogen_core::Assets::root), or by a bare name: `"cave"` finds
/// `cave.json` or `scenes/cave.json` there, or `cave.json` beside a loaded scene. Loading is all or nothing: after an
/// error the world is as it was.
///
/// A behaviour may call any of these methods, but a registered behaviour must save through [`World::defer`]. New
/// objects exist at once, and old ones are destroyed as [`World::destroy`] describes.
pub trait Scenes {
    /// Replaces the environment and every object but those marked [`KeepAcrossScenes`]. Files that
    /// both scenes use stay loaded, unless the game has edited them: the new scene gets those as they are on disk.
    fn switch_scene(&mut self, name: impl AsRef<Path>) -> Result<SceneId>;

    /// Adds a scene's objects to those that are there. Its environment is used only if no other
    /// scene is loaded.
    fn add_scene(&mut self, name: impl AsRef<Path>) -> Result<SceneId>;

    /// Like [`add_scene`](Self::add_scene), from JSON text. Its paths start at the assets' root.
    fn add_scene_text(&mut self, json: &str) -> Result<SceneId>;

    /// Registers JSON text, such as that of `include_str!`, under a name. The name can then be switched to or added
    /// like a file.
    fn insert_scene(&mut self, name: &str, json: &str);

    /// Destroys a scene's objects, except those marked [`KeepAcrossScenes`].
    fn unload_scene(&mut self, scene: SceneId);

    /// Reads a loaded scene's file again. If only its definitions or environment changed, the objects are untouched.
    /// Otherwise they are recreated. An object whose id and transform in the file are unchanged stays where the game
    /// has moved it.
    fn reload_scene(&mut self, scene: SceneId) -> Result;

    /// The loaded scenes that came from files, with their absolute paths.
    fn scene_files(&self) -> Vec<(SceneId, PathBuf)>;

    /// Writes every object but those marked [`Unsaved`](crate::Unsaved), and all that they use, to one file.
    ///
    /// The write is atomic, and the text is canonical: loading and saving it gives the same bytes.
    /// Images, heightmaps and shaders made in code go into a folder `NAME.assets` beside it.
    fn save_scene(&self, path: impl AsRef<Path>) -> Result;

    /// The assets of one type that the loaded scenes define.
    fn definitions<T: Asset>(&self) -> Vec<Handle<T>>;

    /// The object with this `id` in a loaded scene.
    fn find_id(&self, id: &str) -> Option<GameObject>;

    /// The background, ambient light and fog.
    fn environment(&self) -> &Environment;

    /// Mutable access to the background, ambient light and fog.
    fn environment_mut(&mut self) -> &mut Environment;

    /// Where to draw lines, boxes and spheres over this frame.
    fn debug_lines(&mut self) -> &mut DebugLines;

    /// The display settings.
    fn graphics(&self) -> Graphics;

    /// Mutable access to the display settings, which is also used to mark a camera cut.
    fn graphics_mut(&mut self) -> &mut Graphics;
}

impl Scenes for World {
    fn switch_scene(&mut self, name: impl AsRef<Path>) -> Result<SceneId> {
        let document = open(self, name.as_ref())?;
        replace_scenes(self, |world, id, layers| file::load(world, &document, id, layers), |_| ())
    }

    fn add_scene(&mut self, name: impl AsRef<Path>) -> Result<SceneId> {
        add(self, &open(self, name.as_ref())?)
    }

    fn add_scene_text(&mut self, json: &str) -> Result<SceneId> {
        add(self, &Document::new(json.to_owned()))
    }

    fn insert_scene(&mut self, name: &str, json: &str) {
        self.global_mut::<Loaded>().texts.insert(name.into(), json.to_owned());
    }

    fn unload_scene(&mut self, scene: SceneId) {
        destroy_unless_kept(self, &objects_of(self, scene));
        let Some(leaving) = self.global_mut::<Loaded>().scenes.extract_if(.., |it| it.id == scene).next() else {
            return;
        };
        drop(self.assets.evict_then(&restart::edited_only_in(&self.assets, &leaving, loaded(self)), || Ok(())));
    }

    fn reload_scene(&mut self, id: SceneId) -> Result {
        let found = loaded(self).iter().enumerate().find(|(_, scene)| scene.id == id);
        let Some((index, mut scene, Some(path))) =
            found.map(|(index, scene)| (index, scene.clone(), scene.file.clone()))
        else {
            return Err(Error::new("only a scene that is loaded, and came from a file, can be reloaded"));
        };
        let document = Document::read(&self.assets.file(&path))?;
        let own_save = self.global::<Loaded>().and_then(|loaded| loaded.saves.lock().ok()?.get(&id).cloned());
        if own_save
            .as_ref()
            .is_some_and(|save| document.root().is_ok_and(|root| hash_of(root.text()) == save.text_hash))
        {
            return Ok(());
        }
        let environment = match file::refresh_definitions(self, &document, &mut scene)? {
            Some(environment) if own_save.is_none() => environment,
            _ => {
                let mut old: BTreeSet<_> = objects_of(self, id).into_iter().collect();
                old.extend(own_save.into_iter().flat_map(|save| save.objects));
                let environment;
                (scene, environment) = file::load(self, &document, id, self.layers.clone())?;
                replace_objects(self, id, &old);
                self.global_mut::<Loaded>().saves.get_mut().into_iter().for_each(|saves| drop(saves.remove(&id)));
                environment
            }
        };
        let giver = self.global_mut::<Loaded>().actions.as_ref().map(|(giver, _)| *giver);
        if giver.is_none_or(|giver| giver == id) || (index == 0 && scene.input.is_some()) {
            use_actions(self, &scene);
        }
        self.global_mut::<Loaded>().scenes[index] = scene;
        if index == 0 {
            *self.environment_mut() = environment;
        }
        Ok(())
    }

    fn scene_files(&self) -> Vec<(SceneId, PathBuf)> {
        loaded(self).iter().filter_map(|scene| Some((scene.id, scene.file.clone()?))).collect()
    }

    fn save_scene(&self, path: impl AsRef<Path>) -> Result {
        let path = self.assets.root().join(path);
        let (objects, text) = file::save(self, loaded(self), &path, &FxHashMap::default())?;
        let file = files::canonical(&path).ok();
        if let Some(scene) = loaded(self).iter().find(|scene| scene.file == file)
            && let Some(Ok(mut saves)) = self.global::<Loaded>().map(|loaded| loaded.saves.lock())
        {
            saves.retain(|id, _| loaded(self).iter().any(|scene| scene.id == *id));
            saves.insert(scene.id, OwnSave { text_hash: hash_of(&text), objects });
        }
        Ok(())
    }

    fn definitions<T: Asset>(&self) -> Vec<Handle<T>> {
        loaded(self).iter().flat_map(|scene| &scene.definitions).filter_map(|(_, asset)| asset.downcast()).collect()
    }

    fn find_id(&self, id: &str) -> Option<GameObject> {
        self.find_by_key::<FileId>(id)
    }

    fn environment(&self) -> &Environment {
        environment_of(self)
    }

    fn environment_mut(&mut self) -> &mut Environment {
        self.global_mut()
    }

    fn debug_lines(&mut self) -> &mut DebugLines {
        self.global_mut()
    }

    fn graphics(&self) -> Graphics {
        self.global().copied().unwrap_or_default()
    }

    fn graphics_mut(&mut self) -> &mut Graphics {
        self.global_mut()
    }
}

/// Replaces all loaded scenes with the one that `load` adds. On success, `on_leaving` is called with the old objects
/// before any of them is destroyed.
pub(crate) fn replace_scenes(
    world: &mut World,
    load: impl FnOnce(&mut World, SceneId, Layers) -> Result<(LoadedScene, Environment)>,
    on_leaving: impl FnOnce((&mut World, &[GameObject])),
) -> Result<SceneId> {
    let old: Vec<_> = world.objects().map(|object| object.id()).collect();
    let mut layers = world.layers.clone();
    if world.find_with::<KeepAcrossScenes>().is_none() {
        layers.forget_scene_layers();
    }
    let id = next_id(world);
    // Assets that code edits before the first scene loads are meant for that scene, so they are not evicted.
    let edited = if loaded(world).is_empty() { BTreeSet::new() } else { restart::edited(&world.assets) };
    let (scene, environment) = world.assets.clone().evict_then(&edited, || load(world, id, layers))?;
    on_leaving((world, &old));
    destroy_unless_kept(world, &old);
    if scene.input.is_some() {
        use_actions(world, &scene);
    }
    world.global_mut::<Loaded>().scenes = vec![scene];
    *world.global_mut() = Spawned::default();
    *world.global_mut() = UnreadParts::default();
    *world.environment_mut() = environment;
    crate::scene_loading::cancel(world);
    Ok(id)
}

fn open(world: &World, name: &Path) -> Result<Document> {
    match world.global::<Loaded>().and_then(|loaded| loaded.texts.get(name)) {
        Some(text) => Ok(Document::new(text.clone())),
        None => Document::read(&world.assets.file(locate(world, name)?)),
    }
}

fn add(world: &mut World, document: &Document) -> Result<SceneId> {
    let id = next_id(world);
    let (scene, environment) = file::load(world, document, id, world.layers.clone())?;
    add_to_loaded(world, scene, environment);
    Ok(id)
}

/// Adds as much of a faulty file as can be loaded. Returns the repairs that the file needed.
pub(crate) fn add_leniently(world: &mut World, path: &Path) -> Result<Vec<Problem>> {
    let id = next_id(world);
    let (scene, environment, changes) = file::load_leniently(world, path, id)?;
    add_to_loaded(world, scene, environment);
    Ok(changes)
}

fn add_to_loaded(world: &mut World, scene: LoadedScene, environment: Environment) {
    if loaded(world).is_empty() {
        *world.environment_mut() = environment;
    }
    if scene_actions(world).is_none() {
        use_actions(world, &scene);
    }
    world.global_mut::<Loaded>().scenes.push(scene);
}

fn objects_of(world: &World, scene: SceneId) -> Vec<GameObject> {
    let members = world.objects().filter(|object| object.get::<FileId>().is_some_and(|id| id.scene == Some(scene)));
    members.map(|object| object.id()).collect()
}

/// Replaces the `old` objects of a scene with those just loaded. A new object with the same id inherits the old one's
/// transform, unless the file changed that transform. It also inherits any children that do not belong to the scene.
fn replace_objects(world: &mut World, scene: SceneId, old: &BTreeSet<GameObject>) {
    let id_of = |world: &World, object| world.get::<FileId>(object)?.id.clone();
    let new = objects_of(world, scene).into_iter().filter(|object| !old.contains(object));
    let heirs: FxHashMap<_, _> = new.filter_map(|object| Some((id_of(world, object)?, object))).collect();
    let mut old: BTreeMap<_, _> =
        old.iter().map(|&object| (object, id_of(world, object).and_then(|id| heirs.get(&id).copied()))).collect();
    // Match the nodes of prefabs, and then of models, to their replacements by key.
    for (root, heir) in old.clone() {
        let heirs = heir.and_then(|heir| Instance::on(world, heir));
        for (key, part) in Instance::on(world, root).iter().flat_map(Instance::keyed_parts) {
            old.insert(part, heirs.as_ref().and_then(|heirs| heirs.part(key)));
        }
    }
    let keyed_parts = |root| {
        let parts = parts_of(world, root).into_iter();
        parts.filter_map(|part| Some((world.get::<ModelPart>(part)?.key(), part)))
    };
    for (root, heir) in old.clone() {
        let heirs: FxHashMap<_, _> = heir.into_iter().flat_map(keyed_parts).collect();
        old.extend(keyed_parts(root).map(|(key, part)| (part, heirs.get(key).copied())));
    }
    for (&object, &heir) in &old {
        let Some(before) = world.object(object) else { continue };
        let guests: Vec<_> = before.children().filter(|child| !old.contains_key(child)).collect();
        let written = |object| world.get::<AsWritten>(object).map(|written| written.transform);
        let pose = before.precise_true_local();
        if let Some(mut heir) = heir
            .filter(|&heir| written(heir).is_some() && written(heir) == written(object))
            .and_then(|heir| world.object_mut(heir))
        {
            heir.set_precise_local(pose);
        }
        for guest in guests {
            let moved = world.object_mut(guest).map(|mut guest| {
                if heir.is_some() { guest.set_parent_keep_local(heir) } else { guest.set_parent(None) }
            });
            moved.into_iter().filter_map(Result::err).for_each(|error| world.fail(error));
        }
    }
    old.keys().for_each(|&object| world.destroy(object));
}

fn hash_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text.trim())
}

/// Destroys `objects`, except those marked [`KeepAcrossScenes`] and their descendants.
fn destroy_unless_kept(world: &mut World, objects: &[GameObject]) {
    let listed: rustc_hash::FxHashSet<_> = objects.iter().collect();
    // Parents come first, so each object's fate follows from its parent's.
    let mut fates = FxHashMap::<GameObject, bool>::default();
    let mut orphans = Vec::new();
    for object in world.objects() {
        let inherited = object.parent().and_then(|parent| fates.get(&parent).copied());
        let marked = object.has::<KeepAcrossScenes>();
        if marked && inherited == Some(false) {
            orphans.push(object.id());
        }
        let stays = if marked { Some(true) } else { inherited.or(listed.contains(&object.id()).then_some(false)) };
        fates.extend(stays.map(|stays| (object.id(), stays)));
    }
    for orphan in orphans {
        if let Some(Err(error)) = world.object_mut(orphan).map(|mut object| object.set_parent(None)) {
            world.fail(error);
        }
    }
    objects.iter().filter(|object| fates.get(object) == Some(&false)).for_each(|&object| world.destroy(object));
}
