//! The operations of an [`AssetSource`], on the disk.

use std::path::{Path, PathBuf};

use super::folder::FolderSource;
use super::source::AssetSource;
use crate::Result;

fn disk() -> &'static dyn AssetSource {
    static DISK: FolderSource = FolderSource::WORKING_DIRECTORY;
    &DISK
}

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    disk().read(path)
}

/// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    disk().read_text(path)
}

/// Finds the file that `written` names, starting from `folder`, as Windows would: either slash
/// separates, and letter case matters only where it tells two files apart.
pub fn resolve(folder: &Path, written: &str) -> Result<PathBuf> {
    disk().resolve(folder, written)
}

/// Like [`resolve`], for a path from the working directory, which need not be valid text.
pub fn locate(path: &Path) -> Result<PathBuf> {
    if path.exists() {
        Ok(path.to_owned())
    } else {
        disk().search(Path::new(""), &path.to_string_lossy().replace('\\', "/"))
    }
}

/// The names in a folder, sorted. Those that are not valid text are left out.
pub fn names_in(folder: &Path) -> Vec<String> {
    disk().names_in(folder)
}

/// Returns the real path of an existing file or folder: absolute, with symbolic links resolved. On Windows it has the
/// `\\?\` prefix only where that is needed, as users and many tools do not understand it.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    disk().canonical(path)
}
