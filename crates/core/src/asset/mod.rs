//! Resources that many objects share.
//!
//! [`Assets::load`] finds one by name or path. A file's bytes come from an [`AssetSource`](crate::AssetSource), and the
//! type's [`Reader`] turns them into a value, which is then shared through [`Handle`]s. After the last of those is
//! dropped, a cache keeps it for as long as it is unedited, its files are unchanged and the budget has room.

mod background;
mod cache;
mod file;
mod handle;
mod loaded;
mod provenance;
mod store;
mod watcher;

use std::path::PathBuf;

pub use background::Loading;
pub use file::AssetFile;
pub use handle::{AnyHandle, AssetId, AssetVersion, Handle, Origin, WeakHandle};
pub use store::{AssetType, Assets};
pub use watcher::AssetWatcher;

use crate::Result;

/// A resource that is shared through a [`Handle`]: a mesh, a material, a texture, or a game's own.
pub trait Asset: Clone + Send + Sync + 'static {
    /// What messages call one, such as `"mesh"`.
    const KIND: &'static str;

    /// The ones that exist by name in every world.
    const BUILT_IN: &'static [(&'static str, Maker<Self>)] = &[];

    /// Reads one from a file, for a kind that has files. [`Assets::set_reader`] overrides it for one world.
    const READ: Option<Reader<Self>> = None;

    /// What may follow a file's name in a scene, in lower case, as `#g` does in `splat.png#g`. The reader gets it as
    /// its options.
    const NAME_SUFFIXES: &'static [&'static str] = &[];

    /// Which of the [`NAME_SUFFIXES`](Self::NAME_SUFFIXES) it was read with, if any.
    fn name_suffix(&self) -> &'static str {
        ""
    }

    /// Gives the extension and bytes of a file that [`READ`](Self::READ) turns back into this.
    /// Saving a scene uses it for assets that were made or edited in code.
    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }

    /// The assets that one read from a file can refer to. An edit to any of them is an edit to it.
    fn parts(&self) -> Vec<AnyHandle> {
        Vec::new()
    }

    /// Every asset that it keeps alive: its [`parts`](Self::parts), and any others. The cache drops it if one is edited.
    fn references(&self) -> Vec<AnyHandle> {
        self.parts()
    }

    /// About how many bytes it takes, without its [`references`](Self::references), for the
    /// [cache's budget](Assets::set_cache_budget). `None` stands for the length of its file.
    fn memory_size(&self) -> Option<usize> {
        None
    }

    /// The other files that went into one read from a file, by their absolute paths. It is
    /// [reloaded](Assets::reload) with any of them.
    fn sources(&self) -> &[PathBuf] {
        &[]
    }

    /// Says what is wrong with the fields taken together. Loading and saving a scene call it.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// [`check`](Self::check), for one that passed it before a script changed the value at `path`, which has no parts and
    /// is within its schema. Override it where the whole check is slow.
    fn check_field(&self, _path: &[crate::reflect::Key]) -> Result<(), String> {
        self.check()
    }
}

type Maker<T> = fn() -> T;

/// Makes an asset from a file's bytes. It gets other files and assets through its first two arguments, so that it works
/// with any source and the cache knows what it depends on. The last argument is the options of [`Assets::load_file_with`].
pub type Reader<T> = fn(&AssetFile, &Assets, &str) -> Result<T>;

/// Locks a mutex whose data stays usable even if a user's closure panicked while holding it.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
