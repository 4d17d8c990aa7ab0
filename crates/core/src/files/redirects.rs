//! Redirects make paths that cannot be rewritten, such as those inside a model, work in an exported game.
//!
//! A folder may hold a table with one line for each such path: the path as it is written, a tab, and the path of the
//! copy from that folder. [`resolve`](super::resolve) consults the table of the folder that it starts from.

use std::collections::BTreeMap;
use std::path::Path;

use super::source::REDIRECT_TABLE;
use crate::Result;

/// Makes each written path, when it is resolved from `folder`, lead to the relative path that it is mapped to.
pub fn write_redirects(folder: &Path, redirects: &BTreeMap<String, String>) -> Result {
    let lines = redirects.iter().map(|(written, target)| format!("{}\t{target}\n", written.replace('\\', "/")));
    super::write_atomic(&folder.join(REDIRECT_TABLE), String::from_iter(lines).as_bytes())
}
