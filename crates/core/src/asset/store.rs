//! Finding assets by name or path, so that each is loaded once.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use super::background::Queue;
use super::handle::Erased;
use super::{AnyHandle, Asset, AssetId, Handle, Origin, lock};
use crate::{Error, Problem, Registry, Result, World, files, suggest};

type NameAndOptions<'a> = (&'a str, &'a str);
type OtherNames<'a> = &'a dyn Fn() -> Vec<String>;

/// An asset type as a value, for code that loads and saves scenes.
#[derive(Clone, Copy)]
pub struct AssetType {
    /// The Rust type.
    pub id: TypeId,
    /// See [`Asset::KIND`].
    pub kind: &'static str,
    find: fn(&Assets, NameAndOptions, &Path, OtherNames) -> Result<AnyHandle>,
    load: fn(&Assets, &str) -> Result<AnyHandle>,
    load_file: fn(&Assets, &Path, &str) -> Result<AnyHandle>,
    is_built_in: fn(&str) -> bool,
}

impl AssetType {
    /// The value for `T`.
    pub fn of<T: Asset>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            kind: T::KIND,
            find: |assets, name, folder, others| assets.find::<T>(name, folder, others).map(AnyHandle::from),
            load: |assets, name| assets.load::<T>(name).map(AnyHandle::from),
            load_file: |assets, path, options| assets.load_file_with::<T>(path, options).map(AnyHandle::from),
            is_built_in: |name| T::BUILT_IN.iter().any(|(known, _)| *known == name),
        }
    }

    /// Finds what a scene file in `folder` means by a name that it does not define itself.
    /// `defined` lists the names that it does define, to suggest one if nothing is found.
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

    /// Whether one of [`Asset::BUILT_IN`] has this name.
    pub fn is_built_in(&self, name: &str) -> bool {
        (self.is_built_in)(name)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    BuiltIn(&'static str),
    /// With the options that it was read with.
    File(PathBuf, String),
}

#[derive(Default)]
struct Store {
    root: PathBuf,
    /// The real paths of the files and folders beyond the root that scripts may load.
    outside: Vec<PathBuf>,
    named: FxHashMap<(TypeId, String), AnyHandle>,
    /// What loaded scenes define, newest last.
    from_scenes: FxHashMap<(TypeId, String), Vec<Weak<dyn Erased>>>,
    loaded: FxHashMap<(TypeId, Key), Weak<dyn Erased>>,
    /// The number of entries at which those of freed assets are next swept out.
    sweep_at: usize,
    warnings: Vec<Problem>,
    /// A copy of the world's, for readers, which may be on another thread.
    registry: Registry,
    queue: Queue,
}

impl Store {
    fn sweep(&mut self) {
        if self.loaded.len() + self.from_scenes.len() >= self.sweep_at {
            self.loaded.retain(|_, asset| asset.strong_count() > 0);
            self.from_scenes.retain(|_, assets| assets.iter().any(|asset| asset.strong_count() > 0));
            self.sweep_at = 2 * (self.loaded.len() + self.from_scenes.len()) + 16;
        }
    }
}

/// A world's assets by name or path. A clone refers to the same store, and may go to another thread.
#[derive(Clone, Default)]
pub struct Assets(Arc<Mutex<Store>>);

impl Assets {
    /// The folder that relative paths in code start from: at first, the working directory.
    pub fn root(&self) -> PathBuf {
        lock(&self.0).root.clone()
    }

    /// Sets the folder that relative paths in code start from.
    pub fn set_root(&self, folder: impl Into<PathBuf>) {
        lock(&self.0).root = folder.into();
    }

    /// Sets the files and folders beyond the root that scripts may load, by their real paths.
    pub fn allow_outside(&self, paths: Vec<PathBuf>) {
        lock(&self.0).outside = paths;
    }

    /// Whether a real path is, or is below, one that was given to [`allow_outside`](Self::allow_outside).
    pub fn is_allowed_outside(&self, path: &Path) -> bool {
        lock(&self.0).outside.iter().any(|allowed| path.starts_with(allowed))
    }

    /// The asset with this name or path. It is looked for among what the loaded scenes define, the
    /// [inserted](Self::insert) names and the built-in ones, and then as a file. While any handle
    /// to it lives, asking again gives the same asset.
    pub fn load<T: Asset>(&self, name: &str) -> Result<Handle<T>> {
        self.load_from(&self.root(), name)
    }

    pub(super) fn load_from<T: Asset>(&self, root: &Path, name: &str) -> Result<Handle<T>> {
        let store = lock(&self.0);
        let defined = store.from_scenes.get(&(TypeId::of::<T>(), name.to_owned())).into_iter().flatten();
        if let Some(handle) = defined.rev().find_map(|asset| AnyHandle(asset.upgrade()?).downcast()) {
            return Ok(handle);
        }
        drop(store);
        self.find((name, ""), root, &|| {
            let store = lock(&self.0);
            store.from_scenes.keys().filter(|(id, _)| *id == TypeId::of::<T>()).map(|(_, name)| name.clone()).collect()
        })
    }

    /// The asset in this very file, whatever the [root](Self::root) is.
    pub fn load_file<T: Asset>(&self, path: &Path) -> Result<Handle<T>> {
        self.load_file_with(path, "")
    }

    /// The same for a kind that takes options, in a form of its own. Other options give another asset.
    pub fn load_file_with<T: Asset>(&self, path: &Path, options: &str) -> Result<Handle<T>> {
        let read = T::READ.ok_or_else(|| Error::in_file(path, format!("a {} cannot be read from a file", T::KIND)))?;
        // If there is no such file, reading it gives the better message.
        let file = files::canonical(path).unwrap_or_else(|_| path.to_owned());
        self.shared(Key::File(file.clone(), options.to_owned()), || {
            Ok(Handle::with_origin(files::on_behalf_of(path, || read(path, self, options))?, Origin::File(file)))
        })
    }

    /// Gives a value a name that code and scene files can use, in place of any earlier one. The
    /// name counts as a user until it is [removed](Self::remove).
    pub fn insert<T: Asset>(&self, name: &str, value: T) -> Handle<T> {
        let handle = Handle::with_origin(value, Origin::Named(name.to_owned()));
        lock(&self.0).named.insert((TypeId::of::<T>(), name.to_owned()), handle.clone().into());
        handle
    }

    /// Takes back a name given by [`insert`](Self::insert). Other users keep the asset.
    pub fn remove<T: Asset>(&self, name: &str) -> Option<Handle<T>> {
        lock(&self.0).named.remove(&(TypeId::of::<T>(), name.to_owned()))?.downcast()
    }

    /// Lets [`load`](Self::load) find what a scene defines, for as long as it has a user.
    pub fn publish(&self, name: &str, asset: &AnyHandle) {
        let mut store = lock(&self.0);
        store.sweep();
        let assets = store.from_scenes.entry((asset.asset_type().id, name.to_owned())).or_default();
        assets.retain(|known| known.upgrade().is_some_and(|known| known.id() != asset.id()));
        assets.push(Arc::downgrade(&asset.0));
    }

    /// Notes what a reader had to decide or mend. It joins [`World::take_warnings`](crate::World::take_warnings).
    pub fn warn(&self, problem: Problem) {
        crate::error::keep(&mut lock(&self.0).warnings, problem);
    }

    pub(crate) fn take_warnings(&self) -> Vec<Problem> {
        std::mem::take(&mut lock(&self.0).warnings)
    }

    /// An empty world that has these assets, and the types that are registered with their own world.
    /// It is where a reader loads a file that holds objects.
    pub fn scratch_world(&self) -> World {
        let mut world = World::new();
        (world.assets, world.registry) = (self.clone(), lock(&self.0).registry.clone());
        world
    }

    pub(crate) fn set_registry(&self, registry: &Registry) {
        lock(&self.0).registry = registry.clone();
    }

    pub(super) fn queue(&self) -> Queue {
        lock(&self.0).queue.clone()
    }

    /// The assets in use that came from files, with the file and the options of each.
    fn read_from_files(&self) -> Vec<(Arc<dyn Erased>, PathBuf, String)> {
        let from_file = |((_, key), asset): (&(TypeId, Key), &Weak<dyn Erased>)| match key {
            Key::File(file, options) => Some((asset.upgrade()?, file.clone(), options.clone())),
            Key::BuiltIn(_) => None,
        };
        lock(&self.0).loaded.iter().filter_map(from_file).collect()
    }

    /// The files that the assets now in use were read from.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        self.read_from_files()
            .into_iter()
            .flat_map(|(asset, file, _)| asset.sources().into_iter().chain([file]))
            .collect()
    }

    /// Cuts the assets that were read from `folder`, an absolute path, loose from their files, which are about to go.
    /// They count as edited, so a saved scene has copies of its own.
    pub fn adopt_from(&self, folder: &Path) {
        let is_inside = |key: &Key| matches!(key, Key::File(file, _) if file.starts_with(folder));
        for (_, asset) in lock(&self.0).loaded.extract_if(|(_, key), _| is_inside(key)) {
            asset.upgrade().inspect(|asset| asset.edited().store(true, std::sync::atomic::Ordering::Relaxed));
        }
    }

    /// The built-in assets in use, and those that came from files.
    pub fn cached(&self) -> Vec<AnyHandle> {
        lock(&self.0).loaded.values().filter_map(Weak::upgrade).map(AnyHandle).collect()
    }

    /// Takes these [cached](Self::cached) assets out of the cache, and then runs `work`. Their users keep them, and the
    /// next request for one makes it anew. If `work` fails, they are put back.
    pub fn evict_then<R>(&self, assets: &BTreeSet<AssetId>, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let is_listed = |asset: &Weak<dyn Erased>| asset.upgrade().is_some_and(|asset| assets.contains(&asset.id()));
        let evicted: Vec<_> = lock(&self.0).loaded.extract_if(|_, asset| is_listed(asset)).collect();
        work().inspect_err(|_| lock(&self.0).loaded.extend(evicted))
    }

    /// Reads one of [`files`](Self::files) again, for all of its users. If that fails, they keep
    /// what they had.
    pub fn reload(&self, file: &Path) -> Result {
        let mut assets = self.read_from_files();
        assets.retain(|(asset, own, _)| own == file || asset.sources().iter().any(|source| source == file));
        // One that is made of another has more sources, and must see the new version of it.
        assets.sort_by_cached_key(|(asset, own, _)| (asset.sources().len(), own.clone()));
        let outcomes = assets.iter().map(|(asset, own, options)| asset.reload(own, self, options));
        // One that no longer fits the file does not hold the others back.
        outcomes.fold(Ok(()), Result::and)
    }

    fn find<T: Asset>(&self, (name, options): NameAndOptions, folder: &Path, defined: OtherNames) -> Result<Handle<T>> {
        if let Some(handle) =
            lock(&self.0).named.get(&(TypeId::of::<T>(), name.to_owned())).and_then(AnyHandle::downcast)
        {
            return Ok(handle);
        }
        if let Some((name, make)) = T::BUILT_IN.iter().find(|(known, _)| *known == name) {
            return self.shared(Key::BuiltIn(name), || Ok(Handle::with_origin(make(), Origin::BuiltIn(name))));
        }
        if T::READ.is_some() {
            match files::resolve(folder, name) {
                Ok(path) => return self.load_file_with(&path, options),
                Err(error) if name.contains(['.', '/', '\\']) => return Err(error),
                Err(_) => {}
            }
        }
        let defined = defined();
        let store = lock(&self.0);
        let inserted = store.named.keys().filter(|(id, _)| *id == TypeId::of::<T>()).map(|(_, name)| name.as_str());
        let known = inserted.chain(T::BUILT_IN.iter().map(|(name, _)| *name)).chain(defined.iter().map(String::as_str));
        Err(Error::new(format!("there is no {} named `{name}`{}", T::KIND, suggest(name, known))))
    }

    fn shared<T: Asset>(&self, key: Key, make: impl FnOnce() -> Result<Handle<T>>) -> Result<Handle<T>> {
        let key = (TypeId::of::<T>(), key);
        let existing = |store: &Store| AnyHandle(store.loaded.get(&key)?.upgrade()?).downcast();
        if let Some(handle) = existing(&lock(&self.0)) {
            return Ok(handle);
        }
        // Made without the lock, since one asset may load another. Of two threads, the first wins.
        let handle = make()?;
        let mut store = lock(&self.0);
        if let Some(first) = existing(&store) {
            return Ok(first);
        }
        store.sweep();
        store.loaded.insert(key, Arc::downgrade(&AnyHandle::from(handle.clone()).0));
        Ok(handle)
    }
}
