//! Chunk names, by which Luau knows script files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock::lock;

/// The chunk names of one state. A chunk name is the file's name, with just enough parent folders to be unique. So
/// neither the strings in the heap nor the errors that a script catches depend on where the project is.
#[derive(Default)]
pub(crate) struct ChunkNames(Mutex<BTreeMap<String, PathBuf>>);

impl ChunkNames {
    /// Returns the chunk name of the file at an absolute path, assigning one on first use.
    pub fn name(&self, file: &Path) -> String {
        let (mut files, mut name) = (lock(&self.0), String::new());
        for part in file.iter().rev() {
            name = format!("{}{}{name}", part.to_string_lossy(), if name.is_empty() { "" } else { "/" });
            if files.entry(name.clone()).or_insert_with(|| file.to_owned()) == file {
                break;
            }
        }
        name
    }

    /// Returns the file that has this chunk name. The engine's built-in Luau code has no file.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        lock(&self.0).get(name).cloned()
    }
}
