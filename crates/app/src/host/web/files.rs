//! The files that a page has downloaded, and those that it offers for download.

use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::files::Metadata;
use orogen_core::{AssetFile, AssetSource, Result};

use super::page;

/// Creates a file that the player asked for, such as a recording. A page offers it as a download.
pub fn create_file(path: &Path) -> Result<Box<dyn Write>> {
    Ok(Box::new(Download(name_of(path))))
}

pub(crate) fn find_file(path: &Path) -> Result<AssetFile> {
    Ok(AssetFile::new(Arc::new(Downloaded), path))
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches('/').to_owned()
}

struct Download(String);

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        page::append_to_file(&self.0, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The files that the page has downloaded. Their bytes stay in the page, outside the program's 4 GiB of memory, and are
/// copied in as they are read.
struct Downloaded;

impl AssetSource for Downloaded {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let length = page::file_length(&name_of(path)).ok_or(ErrorKind::NotFound)? as u64;
        Ok(Metadata { is_file: true, length, ..Metadata::default() })
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        self.metadata(path).map(|_| page::read_file(&name_of(path), range.start as f64, range.end as f64))
    }

    fn list(&self, _: &Path) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path).map(|_| Path::new("/").join(path))
    }
}
