//! Folders for a source that keeps its files in a sorted map. A folder exists if a file is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use super::Metadata;

/// Turns a path into a key of the map: absolute, with no `.` or `..`.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut whole = PathBuf::from(MAIN_SEPARATOR_STR);
    for part in path.components() {
        match part {
            Component::Normal(name) => whole.push(name),
            Component::ParentDir => drop(whole.pop()),
            _ => {}
        }
    }
    whole
}

/// The paths of the files below a normalised folder, relative to it.
fn below<'a, T>(files: &'a BTreeMap<PathBuf, T>, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
    files.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
}

/// The metadata of a normalised path that is not a file.
pub(super) fn folder_metadata<T>(files: &BTreeMap<PathBuf, T>, path: &Path) -> io::Result<Metadata> {
    let is_folder = path.parent().is_none() || below(files, path).next().is_some();
    is_folder.then(Metadata::default).ok_or_else(|| ErrorKind::NotFound.into())
}

pub(super) fn names_in<T>(files: &BTreeMap<PathBuf, T>, folder: &Path) -> Vec<String> {
    let names: BTreeSet<_> = below(files, folder).filter_map(|path| path.iter().next()?.to_str()).collect();
    names.into_iter().map(str::to_owned).collect()
}
