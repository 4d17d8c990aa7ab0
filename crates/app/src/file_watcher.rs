//! File change notifications from the operating system.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Watches some files for changes. It watches their folders, since many editors save a file by replacing it.
pub(crate) struct FileWatcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
}

impl FileWatcher {
    pub fn new() -> notify::Result<Self> {
        let (sender, events) = channel();
        Ok(Self { watcher: notify::recommended_watcher(sender)?, events, folders: BTreeSet::new() })
    }

    /// Starts to watch a file. A folder that cannot be watched gives no events.
    pub fn watch(&mut self, file: &Path) {
        if let Some(folder) = file.parent().filter(|folder| self.folders.insert(folder.to_path_buf())) {
            drop(self.watcher.watch(folder, RecursiveMode::NonRecursive));
        }
    }

    /// The files that were written, made, moved or removed since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<PathBuf> {
        self.events.try_iter().flatten().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths).collect()
    }
}
