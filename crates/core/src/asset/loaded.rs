//! Loading assets from files, and built-in assets. Each is read once, and reloaded when its file changes.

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
    /// The file's path, and the options that it was read with.
    File(PathBuf, String),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub asset: Weak<dyn Erased>,
    provenance: Arc<Provenance>,
    /// Set once the asset is stale and the cache has released everything that held it. Only users then keep it alive.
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
    /// Loads the asset at exactly this path, ignoring the [root](Self::root).
    pub fn load_file<T: Asset>(&self, path: &Path) -> Result<Handle<T>> {
        self.load_file_with(path, "")
    }

    /// Like `load_file`, with options in a format that the asset type defines. Different options give a different
    /// asset.
    pub fn load_file_with<T: Asset>(&self, path: &Path, options: &str) -> Result<Handle<T>> {
        // If there is no such file, reading it gives the better message.
        let file = self.source().canonical(path).unwrap_or_else(|_| path.to_owned());
        let loaded = self.shared(Key::File(file.clone(), options.to_owned()), |assets| {
            let value = files::on_behalf_of(path, || assets.read(path, options))?;
            Ok(Handle::with_origin(value, Origin::File(file)))
        });
        // Log the failed file, so that a reader that carries on without this asset runs again once the file is fixed.
        self.log.iter().filter(|_| loaded.is_err()).for_each(|log| drop(log.metadata(path)));
        loaded
    }

    /// Runs `T`'s reader on a file.
    pub(super) fn read<T: Asset>(&self, path: &Path, options: &str) -> Result<T> {
        let read = self.reader::<T>();
        let read = read.ok_or_else(|| Error::in_file(path, format!("a {} cannot be read from a file", T::KIND)))?;
        let file = self.file(path);
        // This logs the file's version before the read, even if the reader bypasses the source.
        file.is_file();
        read(&file, self, options)
    }

    /// Returns the asset for `key`. Calls `make` unless the asset is in use or cached.
    pub(super) fn shared<T: Asset>(
        &self,
        key: Key,
        make: impl FnOnce(&Self) -> Result<Handle<T>>,
    ) -> Result<Handle<T>> {
        let key = (TypeId::of::<T>(), key);
        let (asset, entry) = match self.existing(&key) {
            Some(found) => found,
            None => {
                // `make` runs without the lock, since one asset may load another. If two threads race, the first wins.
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

    /// Returns the asset for `key` if it has users, or if it is cached and up to date.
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
        // Release every stale asset in the cache. If this asset survives, it has a real user, and is shared as it is.
        drop(asset);
        entry.provenance.mark_outdated();
        self.change_cache(Cache::release_stale);
        entry.is_uncached = true;
        if let Some(listed) = self.store().loaded.get_mut(key) {
            listed.is_uncached |= Arc::ptr_eq(&listed.provenance, &entry.provenance);
        }
        Some((AnyHandle(entry.asset.upgrade()?), entry))
    }

    /// Returns a view of these assets for one reader, and the log that records the reader's requests.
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

    /// The files that the assets in use were read from. The dependencies of a cached asset count as in use.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let mut loaded = self.loaded_from_files();
        let store = self.store();
        loaded.retain(|it| Arc::strong_count(&it.asset.0) > 2 || !store.cache.holds(it.asset.id()));
        drop(store);
        loaded.into_iter().flat_map(|it| it.asset.0.sources().into_iter().chain([it.file])).collect()
    }

    /// Detaches the assets that were read from `folder`, an absolute path, from their files, before those are deleted.
    /// The assets then count as edited, so a saved scene gets copies of them.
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

    /// Evicts these [loaded](Self::loaded) assets, and then runs `work`. Their users keep them, but the next request
    /// loads them again. If `work` fails, the eviction is undone.
    pub fn evict_then<R>(&self, assets: &BTreeSet<AssetId>, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let is_listed = |entry: &Entry| entry.asset.upgrade().is_some_and(|asset| assets.contains(&asset.id()));
        let evicted: Vec<_> = self.store().loaded.extract_if(|_, entry| is_listed(entry)).collect();
        evicted.iter().for_each(|(_, entry)| entry.provenance.mark_outdated());
        self.change_cache(Cache::release_stale);
        work().inspect_err(|_| self.store().loaded.extend(evicted))
    }

    /// Reloads one of [`files`](Self::files) for all of its users. If that fails, they keep the old version.
    pub fn reload(&self, file: &Path) -> Result {
        let affected = || {
            let mut loaded = self.loaded_from_files();
            loaded.retain(|it| it.file == file || it.asset.0.sources().iter().any(|source| source == file));
            loaded
        };
        // Assets that only the cache holds are dropped instead of reloaded.
        affected().into_iter().for_each(|it| it.provenance.mark_outdated());
        self.change_cache(Cache::release_stale);
        let mut affected = affected();
        // An asset that is built from another has more sources. It goes later, so that it sees the reloaded version.
        affected.sort_by_cached_key(|it| (it.asset.0.sources().len(), it.file.clone()));
        // One asset failing to reload does not stop the others.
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
