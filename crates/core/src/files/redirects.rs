//! Redirects make paths that cannot be rewritten, such as those inside a model, work in an exported game.
//!
//! A folder may hold a table with one line for each such path: the path as it is written, a tab, and the path of the
//! copy from that folder. [`resolve`](super::resolve) consults the table of the folder that it starts from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::AssetSource;
use crate::Result;

const TABLE: &str = "orogen-paths.txt";

/// Makes each written path, when it is resolved from `folder`, lead to the relative path that it is mapped to.
pub fn write_redirects(folder: &Path, redirects: &BTreeMap<String, String>) -> Result {
    let lines = redirects.iter().map(|(written, target)| format!("{}\t{target}\n", written.replace('\\', "/")));
    super::write_atomic(&folder.join(TABLE), String::from_iter(lines).as_bytes())
}

/// Looks `written`, which has forward slashes, up in the redirect table of `folder`.
pub(super) fn redirected(source: &dyn AssetSource, folder: &Path, written: &str) -> Option<PathBuf> {
    // Read directly, as the table is not one of the files that a trace should list.
    let table = String::from_utf8(source.read_range(&folder.join(TABLE), 0..super::MAX_FILE_BYTES).ok()?).ok()?;
    let entries = || table.lines().filter_map(|line| line.split_once('\t'));
    // As for any path, letter case matters only where it tells two files apart.
    let lower = written.to_lowercase();
    let exact = entries().find(|(path, _)| *path == written);
    let (_, target) = exact.or_else(|| entries().find(|(path, _)| path.to_lowercase() == lower))?;
    Some(folder.join(target))
}
