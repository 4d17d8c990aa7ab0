//! Resources that many objects share.

mod background;
mod handle;
mod store;
mod watcher;

use std::path::{Path, PathBuf};

pub use background::Loading;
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

    /// Reads one from a file, for a kind that has files.
    const READ: Option<Reader<Self>> = None;

    /// Gives the extension and bytes of a file that [`READ`](Self::READ) turns back into this.
    /// Saving a scene uses it for assets that were made or edited in code.
    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }

    /// The assets that one read from a file can refer to. An edit to any of them is an edit to it.
    fn parts(&self) -> Vec<AnyHandle> {
        Vec::new()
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
}

type Maker<T> = fn() -> T;

/// Reads an asset from a file. The last argument is the options of [`Assets::load_file_with`].
pub type Reader<T> = fn(&Path, &Assets, &str) -> Result<T>;

/// Locks a mutex whose data stays usable even if a user's closure panicked while holding it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
