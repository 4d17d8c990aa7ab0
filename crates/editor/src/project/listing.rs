//! Listing the project's files and folders.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Paths, each with whether it is a folder.
pub(crate) type Entries = Rc<[(PathBuf, bool)]>;

/// Lists a folder's entries, except hidden ones. Folders come first, and each group is sorted by name.
fn entries(folder: &Path) -> Entries {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let all = all.map(|it| {
        (it.path(), it.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && it.path().is_dir())))
    });
    let mut all = Vec::from_iter(all.filter(|(path, _)| !file_name(path).starts_with('.')));
    all.sort_by_cached_key(|(path, is_folder)| (!is_folder, file_name(path).to_lowercase()));
    all.into()
}

/// Lists the files in a folder and its subfolders, the shallowest first. It stops early in a huge tree, such as a home
/// folder.
pub(crate) fn files_below(root: &Path) -> Vec<PathBuf> {
    const MOST_FOLDERS: usize = 2000;

    orogen::Project::files_below(root, MOST_FOLDERS)
}

/// A folder's cached entries, which are read again when the folder changes.
#[derive(Default)]
pub(crate) struct Listing {
    /// The folder, its modification time, and whether that time was too recent to reveal a later change.
    source: Option<(PathBuf, Option<SystemTime>, bool)>,
    entries: Entries,
}

impl Listing {
    pub fn of(&mut self, folder: &Path) -> Entries {
        let written = folder.metadata().and_then(|it| it.modified()).ok();
        let is_recent = written.is_some_and(|at| at.elapsed().is_ok_and(|age| age < Duration::from_secs(2)));
        let source = Some((folder.to_owned(), written, is_recent));
        if self.source != source {
            (self.source, self.entries) = (source, entries(folder));
        }
        self.entries.clone()
    }
}

/// All of the project's files. A stale list is rebuilt on a background thread.
pub(crate) struct ProjectFiles {
    pub root: PathBuf,
    all: Option<(Rc<[PathBuf]>, Instant)>,
    next: Option<JoinHandle<Vec<PathBuf>>>,
}

impl ProjectFiles {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), all: None, next: None }
    }

    /// Returns the files. The `Rc` stays the same as long as the list is unchanged.
    pub fn files(&mut self) -> Rc<[PathBuf]> {
        let (all, listed) = self.all.get_or_insert_with(|| (files_below(&self.root).into(), Instant::now()));
        if let Some(Ok(new)) = self.next.take_if(|next| next.is_finished()).map(JoinHandle::join) {
            *listed = Instant::now();
            if !new.iter().map(|it| it.as_os_str()).eq(all.iter().map(|it| it.as_os_str())) {
                *all = new.into();
            }
        } else if self.next.is_none() && listed.elapsed() > Duration::from_secs(1) {
            let root = self.root.clone();
            self.next = Some(std::thread::spawn(move || files_below(&root)));
        }
        all.clone()
    }

    /// Discards the cached list. Call this when files have been added or removed.
    pub fn refresh(&mut self) {
        (self.all, self.next) = (None, None);
    }
}
