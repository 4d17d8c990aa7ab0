//! Finding, reading and safely writing users' files.
//!
//! The functions here work on the disk. Assets are read through an [`AssetSource`], which has the same operations.

pub(crate) mod asset_file;
mod folder;
mod memory;
mod pack;
mod redirects;
mod source;
mod trace;
mod tree;
mod write;

use std::path::{Component, Path, PathBuf};

pub use folder::FolderSource;
pub use memory::MemorySource;
pub use pack::{PackSource, PackWriter, PackedKind};
pub use redirects::write_redirects;
pub use source::{AssetSource, Metadata};
pub(crate) use trace::on_behalf_of;
pub use trace::{Access, trace};
pub(crate) use write::clear_abandoned;
pub use write::{check_new_folder, copy, fill_new_folder, make_room_for, unwritable, write_atomic, write_atomic_with};

use crate::Result;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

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

/// The folder that holds `file`; empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The file's extension in lower case; empty if it has none.
pub fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the real path of an existing file or folder: absolute, with symbolic links resolved. On Windows it has the
/// `\\?\` prefix only where that is needed, as users and many tools do not understand it.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    disk().canonical(path)
}

/// Returns the path by which a file in `folder` should refer to `file`. Both must be [`canonical`].
pub fn relative(file: &Path, folder: &Path) -> String {
    let path = pathdiff::diff_paths(file, folder).unwrap_or_else(|| file.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Rewrites `written`, a path relative to `from`, to be relative to `to`. Both folders must be [`canonical`], but the
/// file need not exist. Absolute paths and bare names stay as they are.
pub fn rebase(written: &str, from: &Path, to: &Path) -> String {
    let portable = written.replace('\\', "/");
    if from == to || !portable.contains(['.', '/']) || portable.starts_with('/') || portable.contains(':') {
        return written.to_owned();
    }
    let mut file = from.to_owned();
    for part in Path::new(&portable).components() {
        match part {
            Component::ParentDir => drop(file.pop()),
            Component::CurDir => {}
            other => file.push(other),
        }
    }
    relative(&file, to)
}
