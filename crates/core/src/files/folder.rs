//! The file system as a source of assets.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{AssetSource, Metadata};

/// The coarsest timestamps in common use are FAT's.
const TIMESTAMP_TICK: Duration = Duration::from_secs(2);

/// Supplies files from disk. Relative paths start at one folder, which by default is the working directory.
#[derive(Clone, Debug, Default)]
pub struct FolderSource(PathBuf);

impl FolderSource {
    pub(super) const WORKING_DIRECTORY: Self = Self(PathBuf::new());

    /// A source whose relative paths start at `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The path to give the operating system. It starts with `.`, because an empty path is not the working directory.
    fn on_disk(&self, path: &Path) -> PathBuf {
        Path::new(".").join(&self.0).join(path)
    }
}

impl AssetSource for FolderSource {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = fs::metadata(self.on_disk(path))?;
        if !metadata.is_file() {
            return Ok(Metadata::default());
        }
        let (modified, mut version) = (metadata.modified().ok(), DefaultHasher::new());
        modified.hash(&mut version);
        // These also change when a tool replaces a file and then restores its time of modification.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut version);
        }
        let age = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        let is_racy = modified.is_none_or(|time| age(time) < TIMESTAMP_TICK);
        Ok(Metadata { is_file: true, length: metadata.len(), version: version.finish(), is_racy })
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.on_disk(path))?;
        let length = range.end.min(file.metadata()?.len()).saturating_sub(range.start);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX))?;
        file.seek(SeekFrom::Start(range.start))?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Names that are not valid text are left out.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.on_disk(folder))?.flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    /// Resolves symbolic links. On Windows the path has the `\\?\` prefix only where that is needed, as users and many
    /// tools do not understand it.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(self.on_disk(path))
    }
}
