//! Where the bytes of assets come from.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use super::trace;
use crate::error::NO_SUCH_FILE;
use crate::{Error, Result, suggest};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The name of a folder's table of [redirects](super::write_redirects).
pub(super) const REDIRECT_TABLE: &str = "orogen-paths.txt";

/// A tree of files that supplies the bytes of assets: a [folder](super::FolderSource), [memory](super::MemorySource),
/// a [pack](super::PackSource), or a game's own. [`Assets::set_source`](crate::Assets::set_source) chooses one.
///
/// A source takes paths literally. Letter case, backslashes, text encodings, limits and error messages are handled once
/// for all sources, by the methods of `dyn AssetSource`. Background loads call a source from several threads.
pub trait AssetSource: Send + Sync + 'static {
    /// Describes a file or folder. Fails with [`ErrorKind::NotFound`] if there is none.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// Reads part of a file. The result is shorter than `range` only if the file ends sooner.
    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;

    /// Returns the canonical absolute path of an existing file or folder, which is the same however `path` is spelt.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;

    /// Whether a script's file holds bytecode in place of its text. Luau does not verify bytecode, so only a source that
    /// is trusted as much as the program itself may say so.
    fn is_bytecode(&self, _path: &Path) -> bool {
        false
    }
}

/// What an [`AssetSource`] knows about a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// Whether it is a plain file, and not a folder or a device. The other fields are for files only.
    pub is_file: bool,
    /// In bytes.
    pub length: u64,
    /// A number that changes when the contents do, such as a hash of a timestamp or of an ETag.
    pub version: u64,
    /// Whether the contents could still change while `version` stays the same, as within one tick of a timestamp.
    pub is_racy: bool,
}

impl dyn AssetSource {
    /// Reads a whole file.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_part(path, 0..u64::MAX)
    }

    /// Reads as much of `range` as the file has.
    pub fn read_part(&self, path: &Path, range: Range<u64>) -> Result<Vec<u8>> {
        let end = range.end.min(self.length(path)?);
        let start = range.start.min(end);
        trace::record(path, None);
        if end - start > MAX_FILE_BYTES {
            return Err(Error::in_file(path, format!("has {} bytes, and the limit is 2 GiB", end - start)));
        }
        self.read_range(path, start..end).map_err(|error| unreadable(path, &error))
    }

    /// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        let bytes = self.read(path)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
            return Err(Error::in_file(path, format!("line {line} is not UTF-8 text; save the file as UTF-8")));
        }
        Ok(text.into_owned())
    }

    /// The length of a file, in bytes.
    pub fn length(&self, path: &Path) -> Result<u64> {
        let metadata = self.metadata(path).map_err(|error| unreadable(path, &error))?;
        metadata
            .is_file
            .then_some(metadata.length)
            .ok_or_else(|| Error::in_file(path, "is a folder or a device, not a file"))
    }

    /// Whether there is a file or folder at exactly this path.
    pub fn exists(&self, path: &Path) -> bool {
        self.metadata(path).is_ok()
    }

    /// Whether there is a file at exactly this path.
    pub fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|metadata| metadata.is_file)
    }

    /// The sorted names in a folder; none if it cannot be listed.
    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let mut names = self.list(folder).unwrap_or_default();
        names.sort();
        names
    }

    /// [`real_path`](AssetSource::real_path), with an error that names the file.
    pub fn canonical(&self, path: &Path) -> Result<PathBuf> {
        self.real_path(path).map_err(|error| Error::in_file(path, error))
    }

    /// Finds the file that `written` names, starting from `folder`, as Windows would: either slash
    /// separates, and letter case matters only where it tells two files apart.
    pub fn resolve(&self, folder: &Path, written: &str) -> Result<PathBuf> {
        let portable = written.replace('\\', "/");
        let redirected = || redirected(self, folder, &portable);
        let stays_inside =
            Path::new(&portable).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        // A path that leaves an exported game may still lead to the original, so its redirect comes first.
        let found = if stays_inside {
            self.search(folder, &portable).or_else(|error| redirected().ok_or(error))
        } else {
            redirected().map_or_else(|| self.search(folder, &portable), Ok)
        };
        found.inspect(|file| trace::record(file, Some((folder, written))))
    }

    pub(super) fn search(&self, folder: &Path, portable: &str) -> Result<PathBuf> {
        let wanted = folder.join(portable);
        if self.exists(&wanted) {
            return Ok(wanted);
        }
        let mut found = folder.to_owned();
        for part in Path::new(portable).components() {
            if !matches!(part, Component::Normal(_)) || self.exists(&found.join(part)) {
                found.push(part);
                continue;
            }
            let part = part.as_os_str().to_string_lossy();
            let names = self.names_in(&found);
            let alike: Vec<_> = names.iter().filter(|name| name.to_lowercase() == part.to_lowercase()).collect();
            match alike[..] {
                [only] => found.push(only),
                [] => {
                    let close = names.iter().map(String::as_str).filter(|name| strsim::osa_distance(name, &part) <= 2);
                    let hint = suggest(&part, close);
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
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::in_file(path, NO_SUCH_FILE),
        _ => Error::in_file(path, format!("cannot be read: {error}")),
    }
}

/// Looks `written`, which has forward slashes, up in the redirect table of `folder`.
fn redirected(source: &dyn AssetSource, folder: &Path, written: &str) -> Option<PathBuf> {
    // Read directly, as the table is not one of the files that a trace should list.
    let table = String::from_utf8(source.read_range(&folder.join(REDIRECT_TABLE), 0..MAX_FILE_BYTES).ok()?).ok()?;
    let entries = || table.lines().filter_map(|line| line.split_once('\t'));
    // As for any path, letter case matters only where it tells two files apart.
    let lower = written.to_lowercase();
    let exact = entries().find(|(path, _)| *path == written);
    let (_, target) = exact.or_else(|| entries().find(|(path, _)| path.to_lowercase() == lower))?;
    Some(folder.join(target))
}
