//! Finding, reading and safely writing users' files.

mod redirects;
mod trace;
mod write;

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

pub use redirects::write_redirects;
pub(crate) use trace::on_behalf_of;
pub use trace::{Access, trace};
pub(crate) use write::clear_abandoned;
pub use write::{check_new_folder, fill_new_folder, make_room_for, unwritable, write_atomic, write_atomic_with};

use crate::error::NO_SUCH_FILE;
use crate::{Error, Result, suggest};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => Error::in_file(path, NO_SUCH_FILE),
        _ => Error::in_file(path, format!("cannot be read: {error}")),
    };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::in_file(path, "is a folder or a device, not a file"));
    }
    trace::record(path, None);
    if metadata.len() > MAX_FILE_BYTES {
        let message = format!("has {} bytes, and the limit is 2 GiB", metadata.len());
        return Err(Error::in_file(path, message));
    }
    fs::read(path).map_err(unreadable)
}

/// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
        return Err(Error::in_file(path, format!("line {line} is not UTF-8 text; save the file as UTF-8")));
    }
    Ok(text.into_owned())
}

/// Finds the file that `written` names, starting from `folder`, as Windows would: either slash
/// separates, and letter case matters only where it tells two files apart.
pub fn resolve(folder: &Path, written: &str) -> Result<PathBuf> {
    let portable = written.replace('\\', "/");
    let redirected = || redirects::redirected(folder, &portable);
    // A path that leaves an exported game may still lead to the original, so its redirect comes first.
    let found = if Path::new(&portable).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
        search(folder, &portable).or_else(|error| redirected().ok_or(error))
    } else {
        redirected().map_or_else(|| search(folder, &portable), Ok)
    };
    found.inspect(|file| trace::record(file, Some((folder, written))))
}

fn search(folder: &Path, portable: &str) -> Result<PathBuf> {
    let wanted = folder.join(portable);
    if wanted.exists() {
        return Ok(wanted);
    }
    let mut found = folder.to_owned();
    for part in Path::new(portable).components() {
        if !matches!(part, Component::Normal(_)) || found.join(part).exists() {
            found.push(part);
            continue;
        }
        let part = part.as_os_str().to_string_lossy();
        let names = names_in(&found);
        let alike: Vec<_> = names.iter().filter(|name| name.to_lowercase() == part.to_lowercase()).collect();
        match alike[..] {
            [only] => found.push(only),
            [] => {
                let hint = suggest(
                    &part,
                    names.iter().map(String::as_str).filter(|name| strsim::osa_distance(name, &part) <= 2),
                );
                let hint = if hint.ends_with('?') { hint.as_str() } else { "" };
                return Err(Error::in_file(&wanted, format!("{NO_SUCH_FILE}{hint}")));
            }
            [a, b, ..] => {
                let message = format!("could be `{a}` or `{b}`; write it with the file's own letter case");
                return Err(Error::in_file(&wanted, message));
            }
        }
    }
    Ok(found)
}

/// Like [`resolve`], for a path from the working directory, which need not be valid text.
pub fn locate(path: &Path) -> Result<PathBuf> {
    if path.exists() { Ok(path.to_owned()) } else { search(Path::new(""), &path.to_string_lossy().replace('\\', "/")) }
}

/// The names in a folder, sorted. Those that are not valid text are left out.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// The folder that holds `file`; empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The file's extension in lower case; empty if it has none.
pub fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The real path of an existing file or folder: absolute, and through no link. On Windows it has the `\\?\` prefix
/// only where it needs it, as users and many tools do not understand that.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(Path::new(".").join(path)).map_err(|error| Error::in_file(path, error))
}

/// How a file in `folder` should refer to `file`. Both are [`canonical`].
pub fn relative(file: &Path, folder: &Path) -> String {
    let path = pathdiff::diff_paths(file, folder).unwrap_or_else(|| file.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// How a file in `to` should write a path that a file in `from` writes as `written`. Both folders are [`canonical`],
/// and the file need not exist. Absolute paths and bare names stay as they are.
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
