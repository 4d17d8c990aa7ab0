//! Writing a file or a folder completely or not at all.
//!
//! Both are written under a temporary name and then renamed. The writer holds a lock on the temporary, which the
//! system releases if the process is killed. A temporary that is not locked is therefore abandoned, and is deleted.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::{canonical, folder_of, names_in};
use crate::{Error, Result};

/// How the name of every temporary file and folder starts.
const TEMPORARY: &str = ".orogen-unfinished-";

/// Replaces a file atomically: whatever happens, it holds either the old bytes or the new ones. An existing file keeps
/// its permissions, and a symbolic link keeps pointing at it.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result {
    write_atomic_with(path, |file| file.write_all(bytes).map_err(|error| unwritable(path, error)))
}

/// Like [`write_atomic`], for contents that `fill` writes a piece at a time. If that fails, the file stays as it was.
pub fn write_atomic_with(path: &Path, fill: impl FnOnce(&mut File) -> Result) -> Result {
    let failed = |error| unwritable(path, error);
    let target = canonical(path).unwrap_or_else(|_| Path::new(".").join(path));
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(failed(io::Error::other("it is read-only or not a plain file")));
    }
    let folder = folder_of(&target);
    if is_clearing_due(folder) {
        clear_abandoned(folder);
    }
    let mut file = locked_temporary(folder).map_err(failed)?;
    fill(file.as_file_mut())?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions()).map_err(failed)?;
    }
    file.as_file().sync_all().map_err(failed)?;
    file.persist(&target).map(drop).map_err(|error| failed(error.error))
}

fn locked_temporary(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        // Opened as any new file is: `tempfile`'s own default would hide it from other users.
        let file = tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))?;
        // Another process may have deleted the file before it was locked. Where locks don't work, no process deletes
        // it.
        if file.as_file().lock().is_err() || file.path().exists() {
            return Ok(file);
        }
    }
}

/// Limits a run of writes to one folder, such as the frames of a film, to one clean-up a second.
fn is_clearing_due(folder: &Path) -> bool {
    static LAST: Mutex<Option<(PathBuf, Instant)>> = Mutex::new(None);

    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let is_recent = last.as_ref().is_some_and(|(it, when)| it == folder && when.elapsed() < Duration::from_secs(1));
    if !is_recent {
        *last = Some((folder.to_owned(), Instant::now()));
    }
    !is_recent
}

/// Deletes the temporary files that killed processes left in a folder. Those that are being written stay.
pub(crate) fn clear_abandoned(folder: &Path) {
    for path in names_in(folder).iter().filter(|name| name.starts_with(TEMPORARY)).map(|name| folder.join(name)) {
        // Hold the lock until the file is gone, so that a writer that has only just created the file notices.
        if path.is_file()
            && let Ok(file) = File::open(&path)
            && file.try_lock_shared().is_ok()
        {
            fs::remove_file(path).ok();
        }
    }
}

/// The error for a file that could not be made or written to.
pub fn unwritable(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::in_file(path, "cannot be written: its folder does not exist"),
        _ => Error::in_file(path, format!("cannot be written: {error}")),
    }
}

/// Creates the parent folders of a file that is about to be written.
pub fn make_room_for(file: &Path) -> Result {
    fs::create_dir_all(folder_of(file)).map_err(|error| unwritable(file, error))
}

/// Copies a file with its permissions, and makes the folders above the copy.
pub fn copy(from: &Path, to: &Path) -> Result {
    make_room_for(to)?;
    let copied = fs::copy(from, to);
    copied.map(drop).map_err(|error| Error::in_file(from, format!("cannot be copied to {}: {error}", to.display())))
}

/// Fails unless [`fill_new_folder`] would accept this folder. It writes nothing.
pub fn check_new_folder(folder: &Path) -> Result {
    if folder.symlink_metadata().is_err() {
        return Ok(());
    }
    let names = names_in(folder);
    let content = names.iter().find(|name| !name.starts_with(TEMPORARY));
    if content.is_some() || fs::read_dir(folder).map_or(true, |all| all.count() != names.len()) {
        let content = content.map_or_else(String::new, |name| format!(" (it has `{name}`)"));
        let message = format!("already exists and is not an empty folder{content}; give another name");
        return Err(Error::in_file(folder, message));
    }
    Ok(())
}

/// Calls `fill` to write into a folder that is new or empty. A folder with content is an error. If `fill` fails,
/// nothing is left behind.
pub fn fill_new_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    check_new_folder(folder)?;
    let missing: Vec<_> = folder.ancestors().take_while(|above| above.symlink_metadata().is_err()).collect();
    let filled = fill_through_draft(folder, fill);
    if filled.is_err() {
        missing.into_iter().for_each(|made| drop(fs::remove_dir(made)));
    }
    filled
}

fn fill_through_draft<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let failed = |error| unwritable(folder, error);
    fs::create_dir_all(folder).map_err(failed)?;
    // Windows cannot lock a folder, so a locked file in it tells other processes that the draft is in use.
    clear_abandoned(folder);
    let left: Vec<_> = names_in(folder).into_iter().filter(|name| name.starts_with(TEMPORARY)).collect();
    if let Some(name) = left.iter().find(|name| folder.join(name).is_file()) {
        let message = format!("another process is filling it (it has `{name}`); wait, or give another name");
        return Err(Error::in_file(folder, message));
    }
    let _in_use = locked_temporary(folder).map_err(failed)?;
    left.iter().try_for_each(|name| fs::remove_dir_all(folder.join(name))).map_err(failed)?;
    // The draft is inside the folder, which may be the working directory or a drive of its own.
    let draft = tempfile::Builder::new().prefix(TEMPORARY).tempdir_in(folder).map_err(failed)?;
    let made = fill(draft.path())?;
    for name in names_in(draft.path()) {
        fs::rename(draft.path().join(&name), folder.join(name)).map_err(failed)?;
    }
    Ok(made)
}
