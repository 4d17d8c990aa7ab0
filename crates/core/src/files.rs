//! Finding, reading and safely writing users' files.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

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
    let wanted = folder.join(&portable);
    if wanted.exists() {
        return Ok(wanted);
    }
    let mut found = folder.to_owned();
    for part in Path::new(&portable).components() {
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
    if path.exists() { Ok(path.to_owned()) } else { resolve(Path::new(""), &path.to_string_lossy()) }
}

fn names_in(folder: &Path) -> Vec<String> {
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

/// The one absolute name of an existing file or folder.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().map_err(|error| Error::in_file(path, error))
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

/// Replaces a file so that, whatever happens meanwhile, it holds the old bytes or the new ones.
/// An existing file keeps its permissions, and a link keeps pointing at it.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result {
    write_atomic_with(path, |file| file.write_all(bytes).map_err(|error| unwritable(path, error)))
}

/// Like [`write_atomic`], for contents that `fill` writes a piece at a time. If that fails, the file stays as it was.
pub fn write_atomic_with(path: &Path, fill: impl FnOnce(&mut fs::File) -> Result) -> Result {
    let failed = |error| unwritable(path, error);
    let target = canonical(path).unwrap_or_else(|_| Path::new(".").join(path));
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(failed(std::io::Error::other("it is read-only or not a plain file")));
    }
    // Opened as any new file is: `tempfile`'s own default would hide it from other users.
    let file = tempfile::Builder::new().make_in(folder_of(&target), |temporary| fs::File::create_new(temporary));
    let mut file = file.map_err(failed)?;
    fill(file.as_file_mut())?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions()).map_err(failed)?;
    }
    file.as_file().sync_all().map_err(failed)?;
    file.persist(&target).map(drop).map_err(|error| failed(error.error))
}

/// The error for a file that could not be made or written to.
pub fn unwritable(path: &Path, error: std::io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::in_file(path, "cannot be written: its folder does not exist"),
        _ => Error::in_file(path, format!("cannot be written: {error}")),
    }
}

/// Makes the folders above a file that is about to be written.
pub fn make_room_for(file: &Path) -> Result {
    fs::create_dir_all(folder_of(file)).map_err(|error| unwritable(file, error))
}

/// Has `fill` write into a folder that is new or empty; one with content is refused. If it fails, nothing is left.
pub fn fill_new_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    /// A run that was killed leaves one, which does not count as content.
    const DRAFT: &str = ".orogen-unfinished-";

    let failed = |error| unwritable(folder, error);
    let existed = folder.symlink_metadata().is_ok();
    let names = names_in(folder);
    let content = names.iter().find(|name| !name.starts_with(DRAFT));
    if existed && (content.is_some() || fs::read_dir(folder).map_or(true, |all| all.count() != names.len())) {
        let content = content.map_or_else(String::new, |name| format!(" (it has `{name}`)"));
        return Err(Error::in_file(
            folder,
            format!("already exists and is not an empty folder{content}; give another name"),
        ));
    }
    names.iter().try_for_each(|left| fs::remove_dir_all(folder.join(left))).map_err(failed)?;
    fs::create_dir_all(folder).map_err(failed)?;
    // Inside it, as it may be the working directory or a drive of its own.
    let filled = tempfile::Builder::new().prefix(DRAFT).tempdir_in(folder).map_err(failed).and_then(|draft| {
        let made = fill(draft.path())?;
        for name in names_in(draft.path()) {
            fs::rename(draft.path().join(&name), folder.join(name)).map_err(failed)?;
        }
        Ok(made)
    });
    if filled.is_err() && !existed {
        fs::remove_dir(folder).ok();
    }
    filled
}
