//! The file that a reader is given.

use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Result;
use crate::files::{self, AssetSource, FolderSource};

/// A file in an [`AssetSource`]. A [`Reader`](crate::Reader) gets its bytes from it, and finds the files beside it.
///
/// It dereferences to its path, for its name and extension and for messages. That path need not exist on disk.
#[derive(Clone)]
pub struct AssetFile {
    source: Arc<dyn AssetSource>,
    path: PathBuf,
}

impl AssetFile {
    /// The file at `path` in `source`. It need not exist.
    pub fn new(source: Arc<dyn AssetSource>, path: impl Into<PathBuf>) -> Self {
        Self { source, path: path.into() }
    }

    /// The file at `path` on disk.
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self::new(Arc::new(FolderSource::default()), path)
    }

    /// The source that holds the file.
    pub fn source(&self) -> &Arc<dyn AssetSource> {
        &self.source
    }

    /// Reads the whole file.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.source.read(&self.path)
    }

    /// Reads the bytes in `range`, stopping at the end of the file.
    pub fn read_part(&self, range: Range<u64>) -> Result<Vec<u8>> {
        self.source.read_part(&self.path, range)
    }

    /// Reads the file as text: UTF-8, or UTF-16 with a byte-order mark.
    pub fn read_text(&self) -> Result<String> {
        self.source.read_text(&self.path)
    }

    /// The file's length in bytes.
    pub fn length(&self) -> Result<u64> {
        self.source.length(&self.path)
    }

    /// Whether the file exists in its source, and is not a folder.
    pub fn is_file(&self) -> bool {
        self.source.is_file(&self.path)
    }

    /// The file's real, absolute path in its source.
    pub fn canonical(&self) -> Result<PathBuf> {
        self.source.canonical(&self.path)
    }

    /// Resolves a path that is written in this file, relative to its folder. Any letter case and either slash will do.
    pub fn find(&self, written: &str) -> Result<Self> {
        Ok(Self::new(self.source.clone(), self.source.resolve(files::folder_of(&self.path), written)?))
    }
}

impl Deref for AssetFile {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for AssetFile {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
