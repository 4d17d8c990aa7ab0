//! Finding assets by name or path, so that each is loaded once.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use rustc_hash::FxHashMap;

use super::background::Queue;
use super::cache::Cache;
use super::handle::Erased;
use super::loaded::{Entry, Key};
use super::provenance::{InputLog, Name};
use super::{AnyHandle, Asset, Handle, Origin, Reader, lock};
use crate::{AssetFile, AssetSource, Error, FolderSource, Problem, Registry, Result, World, suggest};

type NameAndOptions<'a> = (&'a str, &'a str);
type OtherNames<'a> = &'a dyn Fn() -> Vec<String>;

/// A type-erased asset type, for code that loads and saves scenes.
#[derive(Clone, Copy)]
pub struct AssetType {
    /// The Rust type.
    pub id: TypeId,
    /// See [`Asset::KIND`].
    pub kind: &'static str,
    find: fn(&Assets, NameAndOptions, &Path, OtherNames) -> Result<AnyHandle>,
    load: fn(&Assets, &str) -> Result<AnyHandle>,
    load_file: fn(&Assets, &Path, &str) -> Result<AnyHandle>,
    read: fn(&Assets, &AssetFile, &str) -> Result<AnyHandle>,
    is_built_in: fn(&str) -> bool,
}

impl AssetType {
    /// Returns the asset type of `T`.
    pub fn of<T: Asset>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            kind: T::KIND,
            find: |assets, name, folder, others| assets.find::<T>(name, folder, others).map(AnyHandle::from),
            load: |assets, name| assets.load::<T>(name).map(AnyHandle::from),
            load_file: |assets, path, options| assets.load_file_with::<T>(path, options).map(AnyHandle::from),
            read: |assets, file, options| {
                let unreadable = || Error::in_file(file, format!("a {} cannot be read from a file", T::KIND));
                Ok(Handle::new(assets.reader::<T>().ok_or_else(unreadable)?(file, assets, options)?).into())
            },
            is_built_in: |name| T::BUILT_IN.iter().any(|(known, _)| *known == name),
        }
    }

    /// Finds the asset for a name that a scene file in `folder` uses but does not define. `defined` lists the names
    /// that the scene does define, for the suggestion in an error.
    pub fn find(&self, assets: &Assets, name: NameAndOptions, folder: &Path, defined: OtherNames) -> Result<AnyHandle> {
        (self.find)(assets, name, folder, defined)
    }

    /// See [`Assets::load`].
    pub fn load(&self, assets: &Assets, name: &str) -> Result<AnyHandle> {
        (self.load)(assets, name)
    }

    /// See [`Assets::load_file_with`].
    pub fn load_file(&self, assets: &Assets, path: &Path, options: &str) -> Result<AnyHandle> {
        (self.load_file)(assets, path, options)
    }

    /// Reads a file from any source into a new asset, which counts as made in code.
    pub fn read(&self, assets: &Assets, file: &AssetFile, options: &str) -> Result<AnyHandle> {
        (self.read)(assets, file, options)
    }

    /// Whether one of [`Asset::BUILT_IN`] has this name.
    pub fn is_built_in(&self, name: &str) -> bool {
        (self.is_built_in)(name)
    }
}

pub(super) struct Store {
    pub source: Arc<dyn AssetSource>,
    root: PathBuf,
    /// The real paths of the files and folders outside the root that scripts may load.
    outside: Vec<PathBuf>,
    /// The [`Reader`]s that override their types' default ones.
    readers: FxHashMap<TypeId, Box<dyn Any + Send>>,
    pub named: FxHashMap<Name, AnyHandle>,
    /// The assets that loaded scenes define under each name, newest last.
    from_scenes: FxHashMap<Name, Vec<Weak<dyn Erased>>>,
    pub loaded: FxHashMap<(TypeId, Key), Entry>,
    pub cache: Cache,
    /// The number of entries at which the entries of freed assets are next removed.
    sweep_at: usize,
    warnings: Vec<Problem>,
    /// A copy of the world's registry, for readers, which may run on another thread.
    registry: Registry,
    queue: Queue,
}

impl Default for Store {
    fn default() -> Self {
        let (root, outside, readers, named, from_scenes, loaded) = Default::default();
        let (cache, sweep_at, warnings, registry, queue) = Default::default();
        let source = Arc::new(FolderSource::default());
        Self { source, root, outside, readers, named, from_scenes, loaded, cache, sweep_at, warnings, registry, queue }
    }
}

impl Store {
    pub fn sweep(&mut self) {
        if self.loaded.len() + self.from_scenes.len() >= self.sweep_at {
            self.loaded.retain(|_, entry| entry.asset.strong_count() > 0);
            self.from_scenes.retain(|_, assets| assets.iter().any(|asset| asset.strong_count() > 0));
            self.sweep_at = 2 * (self.loaded.len() + self.from_scenes.len()) + 16;
        }
    }
}

/// A world's assets by name or path. A clone refers to the same store, and may go to another thread.
#[derive(Clone, Default)]
pub struct Assets {
    pub(super) store: Arc<Mutex<Store>>,
    /// In the clone that a reader is given, this records what that reader asks for.
    pub(super) log: Option<Arc<InputLog>>,
}

impl Assets {
    pub(super) fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }

    /// The source that supplies the bytes of assets, scenes and scripts. By default it is the disk.
    pub fn source(&self) -> Arc<dyn AssetSource> {
        match &self.log {
            Some(log) => log.clone(),
            None => self.store().source.clone(),
        }
    }

    /// Sets where later loads get their bytes. The [root](Self::root) is a folder in that source.
    /// Assets that are in use stay as they are, and no later load returns them.
    pub fn set_source(&self, source: impl AssetSource) {
        self.store().source = Arc::new(source);
        self.store().loaded.retain(|(_, key), _| matches!(key, Key::BuiltIn(_)));
        self.change_cache(Cache::release_all);
    }

    /// The file at exactly this path in the [source](Self::source), whatever the root is.
    pub fn file(&self, path: impl Into<PathBuf>) -> AssetFile {
        AssetFile::new(self.source(), path)
    }

    /// Sets how this world reads a `T` from a file, in place of [`Asset::READ`].
    pub fn set_reader<T: Asset>(&self, reader: Reader<T>) {
        self.store().readers.insert(TypeId::of::<T>(), Box::new(reader));
        self.change_cache(Cache::release_all);
    }

    pub(super) fn reader<T: Asset>(&self) -> Option<Reader<T>> {
        self.store().readers.get(&TypeId::of::<T>()).and_then(|reader| reader.downcast_ref().copied()).or(T::READ)
    }

    /// The folder that relative paths in code start from. By default it is the working directory.
    pub fn root(&self) -> PathBuf {
        self.store().root.clone()
    }

    /// Sets the folder that relative paths in code start from.
    pub fn set_root(&self, folder: impl Into<PathBuf>) {
        let folder = folder.into();
        // A reader may have loaded other assets by paths from the old root.
        if std::mem::replace(&mut self.store().root, folder.clone()) != folder {
            self.change_cache(Cache::release_all);
        }
    }

    /// Sets the files and folders outside the root that scripts may load, by their real paths.
    pub fn allow_outside(&self, paths: Vec<PathBuf>) {
        self.store().outside = paths;
    }

    /// Whether a real path is, or is below, one that was given to [`allow_outside`](Self::allow_outside).
    pub fn is_allowed_outside(&self, path: &Path) -> bool {
        self.store().outside.iter().any(|allowed| path.starts_with(allowed))
    }

    /// Loads the asset with this name or path. The search order is: what the loaded scenes define,
    /// [inserted](Self::insert) names, built-in names, and files. While any handle to the asset lives, loading it again
    /// gives the same asset.
    pub fn load<T: Asset>(&self, name: &str) -> Result<Handle<T>> {
        self.load_from(&self.root(), name)
    }

    pub(super) fn load_from<T: Asset>(&self, root: &Path, name: &str) -> Result<Handle<T>> {
        let store = self.store();
        let defined = store.from_scenes.get(&(TypeId::of::<T>(), name.to_owned())).into_iter().flatten();
        if let Some(handle) = defined.rev().find_map(|asset| AnyHandle(asset.upgrade()?).downcast()) {
            self.log.iter().for_each(|log| log.add_named_asset());
            return Ok(handle);
        }
        drop(store);
        self.find((name, ""), root, &|| {
            let store = self.store();
            store.from_scenes.keys().filter(|(id, _)| *id == TypeId::of::<T>()).map(|(_, name)| name.clone()).collect()
        })
    }

    /// Registers a value under a name that code and scene files can use, replacing any asset of that name. The asset
    /// stays alive until the name is [removed](Self::remove).
    pub fn insert<T: Asset>(&self, name: &str, value: T) -> Handle<T> {
        let handle = Handle::with_origin(value, Origin::Named(name.to_owned()));
        self.store().named.insert((TypeId::of::<T>(), name.to_owned()), handle.clone().into());
        handle
    }

    /// Removes a name given by [`insert`](Self::insert). Other users keep the asset.
    pub fn remove<T: Asset>(&self, name: &str) -> Option<Handle<T>> {
        self.store().named.remove(&(TypeId::of::<T>(), name.to_owned()))?.downcast()
    }

    /// Lets [`load`](Self::load) find an asset that a scene defines, for as long as the asset has a user.
    pub fn publish(&self, name: &str, asset: &AnyHandle) {
        let mut store = self.store();
        store.sweep();
        let assets = store.from_scenes.entry((asset.asset_type().id, name.to_owned())).or_default();
        assets.retain(|known| known.upgrade().is_some_and(|known| known.id() != asset.id()));
        assets.push(Arc::downgrade(&asset.0));
    }

    /// Records a warning about something that a reader had to guess or fix.
    /// [`World::take_warnings`](crate::World::take_warnings) returns it.
    pub fn warn(&self, problem: Problem) {
        crate::error::push_report(&mut self.store().warnings, problem);
    }

    pub(crate) fn take_warnings(&self) -> Vec<Problem> {
        std::mem::take(&mut self.store().warnings)
    }

    /// Makes an empty world that shares these assets and has the same registered types as their world. Readers use it
    /// to load files that hold objects.
    pub fn scratch_world(&self) -> World {
        let mut world = World::new();
        (world.assets, world.registry) = (self.clone(), self.store().registry.clone());
        world
    }

    pub(crate) fn set_registry(&self, registry: &Registry) {
        self.store().registry = registry.clone();
    }

    pub(super) fn queue(&self) -> Queue {
        self.store().queue.clone()
    }

    fn find<T: Asset>(&self, (name, options): NameAndOptions, folder: &Path, defined: OtherNames) -> Result<Handle<T>> {
        let key = (TypeId::of::<T>(), name.to_owned());
        let named = self.store().named.get(&key).and_then(AnyHandle::downcast);
        if let Some(handle) = named {
            self.log.iter().for_each(|log| log.add_named_asset());
            return Ok(handle);
        } else if let Some(log) = &self.log {
            log.add_unused_name(key);
        }
        if let Some((name, make)) = T::BUILT_IN.iter().find(|(known, _)| *known == name) {
            return self.shared(Key::BuiltIn(name), |_| Ok(Handle::with_origin(make(), Origin::BuiltIn(name))));
        }
        if self.reader::<T>().is_some() {
            match self.source().resolve(folder, name) {
                Ok(path) => return self.load_file_with(&path, options),
                // A bare name may be a misspelt folder, so keep an error that suggests one.
                Err(error) if name.contains(['.', '/', '\\']) || error.to_string().ends_with('?') => return Err(error),
                Err(_) => {}
            }
        }
        let defined = defined();
        let store = self.store();
        let inserted = store.named.keys().filter(|(id, _)| *id == TypeId::of::<T>()).map(|(_, name)| name.as_str());
        let known = inserted.chain(T::BUILT_IN.iter().map(|(name, _)| *name)).chain(defined.iter().map(String::as_str));
        Err(Error::new(format!("there is no {} named `{name}`{}", T::KIND, suggest(name, known))))
    }
}
