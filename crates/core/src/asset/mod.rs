//! Resources that many objects share.
//!
//! [`Assets::load`] finds one by name or path. A file's bytes come from an [`AssetSource`](crate::AssetSource), and the
//! type's [`Reader`] turns them into a value, which is then shared through [`Handle`]s. After the last handle is
//! dropped, a cache keeps the asset for as long as it is unedited, its files are unchanged and the budget has room.

mod background;
mod cache;
mod handle;
mod loaded;
mod provenance;
mod store;
mod watcher;

use std::path::PathBuf;

pub use background::Loading;
pub use handle::{AnyHandle, AssetId, AssetVersion, Handle, Origin, WeakHandle};
pub use store::{AssetType, Assets};
pub use watcher::AssetWatcher;

use crate::{AssetFile, Result};

/// A resource that is shared through a [`Handle`]: a mesh, a material, a texture, or a game's own.
pub trait Asset: Clone + Send + Sync + 'static {
    /// The name of the asset type in messages, such as `"mesh"`.
    const KIND: &'static str;

    /// The built-in assets, which every world can load by name.
    const BUILT_IN: &'static [(&'static str, Maker<Self>)] = &[];

    /// The reader for this type's files, if it has any. [`Assets::set_reader`] overrides it for one world.
    const READ: Option<Reader<Self>> = None;

    /// The suffixes, in lower case, that may follow a file's name in a scene, such as the `#g` of `splat.png#g`. The
    /// reader gets the suffix as its options.
    const NAME_SUFFIXES: &'static [&'static str] = &[];

    /// Which of the [`NAME_SUFFIXES`](Self::NAME_SUFFIXES) the asset was read with, if any.
    fn name_suffix(&self) -> &'static str {
        ""
    }

    /// Returns the extension and bytes of a file that [`READ`](Self::READ) turns back into this asset. Saving a scene
    /// uses it for assets that were made or edited in code.
    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }

    /// The other assets that this one can refer to when it is read from a file. An edit to a part counts as an edit to
    /// this asset.
    fn parts(&self) -> Vec<AnyHandle> {
        Vec::new()
    }

    /// Every asset that this one keeps alive, including its [`parts`](Self::parts). The cache drops this asset if any
    /// of them is edited.
    fn references(&self) -> Vec<AnyHandle> {
        self.parts()
    }

    /// The approximate size in bytes, without the [`references`](Self::references), for the
    /// [cache's budget](Assets::set_cache_budget). With `None`, the length of the asset's file is used.
    fn memory_size(&self) -> Option<usize> {
        None
    }

    /// The absolute paths of the other files that the asset was read from. The asset is [reloaded](Assets::reload) when
    /// any of them is.
    fn sources(&self) -> &[PathBuf] {
        &[]
    }

    /// Validates the fields as a whole. It is called when a scene is loaded or saved.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// Validates the asset after a script has changed the single value at `path`. The asset passed
    /// [`check`](Self::check) before the change, and the new value fits its schema. Override this if the full check is
    /// slow.
    fn check_field(&self, _path: &[crate::reflect::Key]) -> Result<(), String> {
        self.check()
    }
}

type Maker<T> = fn() -> T;

/// Makes an asset from a file's bytes. A reader must get other files and assets through its first two arguments, so
/// that it works with any source and the cache learns its dependencies. The last argument is the options of
/// [`Assets::load_file_with`].
pub type Reader<T> = fn(&AssetFile, &Assets, &str) -> Result<T>;

/// Locks a mutex whose data stays usable even if a user's closure panicked while holding it.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
