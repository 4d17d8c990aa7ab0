//! The assets that come from files or are built in: reading each once, and reading it again when its file changes.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use super::cache::Cache;
use super::handle::Erased;
use super::provenance::{InputLog, Provenance};
use super::{AnyHandle, Asset, AssetId, Assets, Handle, Origin};
use crate::files::{self, AssetSource};
use crate::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    BuiltIn(&'static str),
    /// With the options that it was read with.
    File(PathBuf, String),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub asset: Weak<dyn Erased>,
    provenance: Arc<Provenance>,
    /// Set once it was found stale, and the cache has released everything that held it. Only users keep it alive then.
    is_uncached: bool,
}

/// An asset that was read from a file.
struct FromFile {
    asset: AnyHandle,
    provenance: Arc<Provenance>,
    file: PathBuf,
    options: String,
}

impl Assets {
    /// The asset in this very file, whatever the [root](Self::root) is.
    pub fn load_file<T: Asset>(&self, path: &Path) -> Result<Handle<T>> {
        self.load_file_with(path, "")
    }

    /// The same for a kind that takes options, in a form of its own. Other options give another asset.
    pub fn load_file_with<T: Asset>(&self, path: &Path, options: &str) -> Result<Handle<T>> {
        // If there is no such file, reading it gives the better message.
        let file = self.source().canonical(path).unwrap_or_else(|_| path.to_owned());
        let loaded = self.shared(Key::File(file.clone(), options.to_owned()), |assets| {
            let value = files::on_behalf_of(path, || assets.read(path, options))?;
            Ok(Handle::with_origin(value, Origin::File(file)))
        });
        // A reader that goes on without this asset has to run again once the file is mended.
        self.log.iter().filter(|_| loaded.is_err()).for_each(|log| drop(log.metadata(path)));
        loaded
    }

    /// Runs `T`'s reader on a file.
    pub(super) fn read<T: Asset>(&self, path: &Path, options: &str) -> Result<T> {
        let read = self.reader::<T>();
        let read = read.ok_or_else(|| Error::in_file(path, format!("a {} cannot be read from a file", T::KIND)))?;
        let file = self.file(path);
        // This logs the file's version before it is read, whichever way the reader gets at it.
        file.is_file();
        read(&file, self, options)
    }

    /// The asset for `key`, which `make` is called for unless it is in use or cached.
    pub(super) fn shared<T: Asset>(
        &self,
        key: Key,
        make: impl FnOnce(&Self) -> Result<Handle<T>>,
    ) -> Result<Handle<T>> {
        let key = (TypeId::of::<T>(), key);
        let (asset, entry) = match self.existing(&key) {
            Some(found) => found,
            None => {
                // Made without the lock, since one asset may load another. Of two threads, the first wins.
                let (assets, log) = self.with_new_log();
                let asset = AnyHandle::from(make(&assets)?);
                let entry =
                    Entry { asset: Arc::downgrade(&asset.0), provenance: log.finish(&asset), is_uncached: false };
                let mut store = self.store();
                store.sweep();
                let first = store.loaded.get(&key).and_then(|it| Some((AnyHandle(it.asset.upgrade()?), it.clone())));
                first.unwrap_or_else(|| {
                    store.loaded.insert(key.clone(), entry.clone());
                    (asset.clone(), entry)
                })
            }
        };
        if let Some(log) = &self.log {
            log.add_dependency(asset.id(), entry.provenance);
        } else if matches!(key.1, Key::File(..)) && !entry.is_uncached {
            self.change_cache(|cache| cache.keep(&asset, &entry.provenance));
        }
        Ok(asset.downcast().expect("an asset is listed under its own type"))
    }

    /// The asset for `key` if it has users, or if it is cached and still what reading it would give.
    fn existing(&self, key: &(TypeId, Key)) -> Option<(AnyHandle, Entry)> {
        let store = self.store();
        let mut entry = store.loaded.get(key)?.clone();
        let asset = AnyHandle(entry.asset.upgrade()?);
        let own_handles = 1 + usize::from(store.cache.holds(asset.id()));
        let has_users = Arc::strong_count(&asset.0) > own_handles && !entry.provenance.is_dependency();
        let source = store.source.clone();
        drop(store);
        if has_users || entry.is_uncached {
            return Some((asset, entry));
        }
        entry.provenance.revalidate(&*source, |name| self.store().named.contains_key(name));
        if !entry.provenance.is_stale() {
            return Some((asset, entry));
        }
        // If it outlives every cached asset that may hold it, it has a real user, and new users share it as it is.
        drop(asset);
        entry.provenance.mark_outdated();
        self.change_cache(Cache::release_stale);
        entry.is_uncached = true;
        if let Some(listed) = self.store().loaded.get_mut(key) {
            listed.is_uncached |= Arc::ptr_eq(&listed.provenance, &entry.provenance);
        }
        Some((AnyHandle(entry.asset.upgrade()?), entry))
    }

    /// A view of these assets for one reader, and the log of what is asked of that view.
    fn with_new_log(&self) -> (Self, Arc<InputLog>) {
        let log = Arc::new(InputLog::new(self.store().source.clone()));
        (Self { store: self.store.clone(), log: Some(log.clone()) }, log)
    }

    fn loaded_from_files(&self) -> Vec<FromFile> {
        let from_file = |((_, key), entry): (&(TypeId, Key), &Entry)| {
            let Key::File(file, options) = key.clone() else { return None };
            Some(FromFile {
                asset: AnyHandle(entry.asset.upgrade()?),
                provenance: entry.provenance.clone(),
                file,
                options,
            })
        };
        self.store().loaded.iter().filter_map(from_file).collect()
    }

    /// The files that the assets now in use were read from. The dependencies of a cached asset count as in use.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let mut loaded = self.loaded_from_files();
        let store = self.store();
        loaded.retain(|it| Arc::strong_count(&it.asset.0) > 2 || !store.cache.holds(it.asset.id()));
        drop(store);
        loaded.into_iter().flat_map(|it| it.asset.0.sources().into_iter().chain([it.file])).collect()
    }

    /// Cuts the assets that were read from `folder`, an absolute path, loose from their files, which are about to go.
    /// They count as edited, so a saved scene has copies of its own.
    pub fn adopt_from(&self, folder: &Path) {
        let is_inside = |key: &Key| matches!(key, Key::File(file, _) if file.starts_with(folder));
        for (_, entry) in self.store().loaded.extract_if(|(_, key), _| is_inside(key)) {
            entry.asset.upgrade().inspect(|asset| asset.edited().store(true, Ordering::Relaxed));
        }
        self.change_cache(Cache::release_stale);
    }

    /// The built-in assets and those from files, whether they are in use or only cached.
    pub fn loaded(&self) -> Vec<AnyHandle> {
        self.store().loaded.values().filter_map(|entry| entry.asset.upgrade()).map(AnyHandle).collect()
    }

    /// Forgets these [loaded](Self::loaded) assets, and then runs `work`. Their users keep them, and the next request
    /// for one makes it anew. If `work` fails, they are put back.
    pub fn evict_then<R>(&self, assets: &BTreeSet<AssetId>, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let is_listed = |entry: &Entry| entry.asset.upgrade().is_some_and(|asset| assets.contains(&asset.id()));
        let evicted: Vec<_> = self.store().loaded.extract_if(|_, entry| is_listed(entry)).collect();
        evicted.iter().for_each(|(_, entry)| entry.provenance.mark_outdated());
        self.change_cache(Cache::release_stale);
        work().inspect_err(|_| self.store().loaded.extend(evicted))
    }

    /// Reads one of [`files`](Self::files) again, for all of its users. If that fails, they keep
    /// what they had.
    pub fn reload(&self, file: &Path) -> Result {
        let affected = || {
            let mut loaded = self.loaded_from_files();
            loaded.retain(|it| it.file == file || it.asset.0.sources().iter().any(|source| source == file));
            loaded
        };
        // Those that only the cache holds are dropped, not read.
        affected().into_iter().for_each(|it| it.provenance.mark_outdated());
        self.change_cache(Cache::release_stale);
        let mut affected = affected();
        // One that is made of another has more sources, and must see the new version of it.
        affected.sort_by_cached_key(|it| (it.asset.0.sources().len(), it.file.clone()));
        // One that no longer fits the file does not hold the others back.
        affected.into_iter().map(|it| self.reload_one(it)).fold(Ok(()), Result::and)
    }

    fn reload_one(&self, FromFile { asset, provenance: earlier, file, options }: FromFile) -> Result {
        let (assets, log) = self.with_new_log();
        asset.0.reload(&file, &assets, &options)?;
        let provenance = log.finish(&asset);
        provenance.succeed(&earlier);
        let entry = Entry { asset: Arc::downgrade(&asset.0), provenance, is_uncached: false };
        self.store().loaded.insert((asset.asset_type().id, Key::File(file, options)), entry);
        Ok(())
    }
}
