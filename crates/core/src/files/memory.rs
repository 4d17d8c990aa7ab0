//! Files in memory as a source of assets.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use super::tree::{self, normalized};
use super::{AssetSource, Metadata};

/// Supplies files from memory, such as those of `include_bytes!`. Clones share their files.
///
/// Paths start at `/`, whether or not they are written with it. A folder exists if a file is in it.
#[derive(Clone, Default)]
pub struct MemorySource(Arc<RwLock<Files>>);

/// The contents and version of each file.
type Files = BTreeMap<PathBuf, (Cow<'static, [u8]>, u64)>;

impl MemorySource {
    /// Adds a file, or replaces it.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Cow<'static, [u8]>>) {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(0);

        let file = (bytes.into(), NEXT_VERSION.fetch_add(1, Ordering::Relaxed));
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(normalized(path.as_ref()), file);
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, path: impl AsRef<Path>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&normalized(path.as_ref()));
    }

    fn files(&self) -> RwLockReadGuard<'_, Files> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for MemorySource {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let (files, path) = (self.files(), normalized(path));
        if let Some((bytes, version)) = files.get(&path) {
            return Ok(Metadata { is_file: true, length: bytes.len() as u64, version: *version, is_racy: false });
        }
        tree::folder_metadata(&files, &path)
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        let files = self.files();
        let (bytes, _) = files.get(&normalized(path)).ok_or(ErrorKind::NotFound)?;
        let end = range.end.min(bytes.len() as u64);
        Ok(bytes[range.start.min(end) as usize..end as usize].to_vec())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Ok(tree::names_in(&self.files(), &normalized(folder)))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path).map(|_| normalized(path))
    }
}
