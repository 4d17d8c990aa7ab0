//! The files around the scene.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a listing is good for.
const FRESH: Duration = Duration::from_secs(1);

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a folder holds that is not hidden, and whether each is a folder: those first, and then by name.
fn entries(folder: &Path) -> Vec<(PathBuf, bool)> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut all: Vec<_> =
        all.filter(|path| !file_name(path).starts_with('.')).map(|it| (it.clone(), it.is_dir())).collect();
    all.sort_by_cached_key(|(path, is_folder)| (!is_folder, file_name(path).to_lowercase()));
    all
}

/// The files in a folder and below it, the nearest first. It stops early in something like a home folder.
pub(crate) fn files_below(root: &Path) -> Vec<PathBuf> {
    const MOST_FOLDERS: usize = 2000;

    orogen::Project::files_below(root, MOST_FOLDERS)
}

/// A folder's entries, read again when they may be out of date.
#[derive(Default)]
pub(crate) struct Listing(Option<(PathBuf, Instant)>, Vec<(PathBuf, bool)>);

impl Listing {
    fn refreshed(&mut self, folder: &Path, read: impl FnOnce() -> Vec<(PathBuf, bool)>) -> &[(PathBuf, bool)] {
        if self.0.as_ref().is_none_or(|(known, when)| known != folder || when.elapsed() > FRESH) {
            self.1 = read();
            self.0 = Some((folder.to_owned(), Instant::now()));
        }
        &self.1
    }

    pub fn of(&mut self, folder: &Path) -> &[(PathBuf, bool)] {
        self.refreshed(folder, || entries(folder))
    }
}

pub(crate) struct ProjectFiles {
    pub root: PathBuf,
    all: Listing,
}

impl ProjectFiles {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), all: Listing::default() }
    }

    pub fn files(&mut self) -> impl Iterator<Item = &PathBuf> {
        let read = || files_below(&self.root).into_iter().map(|file| (file, false)).collect();
        self.all.refreshed(&self.root, read).iter().map(|(file, _)| file)
    }
}
