//! The files around the scene.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Paths, each with whether it is a folder.
pub(crate) type Entries = Rc<[(PathBuf, bool)]>;

/// What a folder holds that is not hidden: folders first, and then by name.
fn entries(folder: &Path) -> Entries {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let all = all.map(|it| {
        (it.path(), it.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && it.path().is_dir())))
    });
    let mut all = Vec::from_iter(all.filter(|(path, _)| !file_name(path).starts_with('.')));
    all.sort_by_cached_key(|(path, is_folder)| (!is_folder, file_name(path).to_lowercase()));
    all.into()
}

/// The files in a folder and below it, the nearest first. It stops early in something like a home folder.
pub(crate) fn files_below(root: &Path) -> Vec<PathBuf> {
    const MOST_FOLDERS: usize = 2000;

    orogen::Project::files_below(root, MOST_FOLDERS)
}

/// A folder's entries, read again when it has changed.
#[derive(Default)]
pub(crate) struct Listing {
    /// The folder, when it was last written, and whether that was too lately to tell a later change by.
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

/// All of the project's files. A list that is out of date is made again on another thread.
pub(crate) struct ProjectFiles {
    pub root: PathBuf,
    all: Option<(Rc<[PathBuf]>, Instant)>,
    next: Option<JoinHandle<Vec<PathBuf>>>,
}

impl ProjectFiles {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), all: None, next: None }
    }

    /// It is the same `Rc` for as long as the files are the same.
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

    /// Declares that files have come or gone.
    pub fn refresh(&mut self) {
        (self.all, self.next) = (None, None);
    }
}
