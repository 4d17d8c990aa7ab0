//! Working with paths as text, without touching the disk.

use std::path::{Component, Path};

/// The folder that holds `file`; empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The file's extension in lower case; empty if it has none.
pub fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the path by which a file in `folder` should refer to `file`. Both must be [canonical](super::canonical).
pub fn relative(file: &Path, folder: &Path) -> String {
    let path = pathdiff::diff_paths(file, folder).unwrap_or_else(|| file.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Rewrites `written`, a path relative to `from`, to be relative to `to`. Both folders must be
/// [canonical](super::canonical), but the file need not exist. Absolute paths and bare names stay as they are.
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
