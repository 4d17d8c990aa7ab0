//! Writing a pack.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;

use super::{CHUNK_BYTES, Chunk, ENGINE, Entry, HEADER_BYTES, Index, PackedKind, checksum, header};
use crate::{Result, files};

/// Writes a [pack](super::PackSource). The same entries in the same order give the same bytes.
pub struct PackWriter {
    path: PathBuf,
    file: File,
    index: Index,
    /// The chunks to compress, each with its entry's name. They are batched until there are enough for all cores.
    waiting: Vec<(String, Vec<u8>)>,
    /// The offset of the next chunk.
    end: u64,
}

impl PackWriter {
    const MOST_WAITING: usize = 128;

    /// Starts a pack. It is not valid until [`finish`](Self::finish).
    pub fn create(path: &Path) -> Result<Self> {
        let start =
            || File::create(path).and_then(|mut file| file.write_all(&[0; HEADER_BYTES as usize]).map(|()| file));
        let file = start().map_err(|error| files::unwritable(path, error))?;
        let index = Index { engine: ENGINE.into(), entries: BTreeMap::new() };
        Ok(Self { path: path.to_owned(), file, index, waiting: Vec::new(), end: HEADER_BYTES })
    }

    /// Adds an entry. `name` is a relative path with forward slashes, which no other entry has.
    pub fn add(&mut self, name: &str, kind: PackedKind, contents: impl Read) -> Result {
        self.try_add(name, kind, contents).map_err(|error| files::unwritable(&self.path, error))
    }

    fn try_add(&mut self, name: &str, kind: PackedKind, mut contents: impl Read) -> io::Result<()> {
        if self.index.entries.insert(name.into(), Entry { kind, length: 0, chunks: Vec::new() }).is_some() {
            return Err(io::Error::other(format!("`{name}` was added twice")));
        }
        loop {
            let mut chunk = Vec::new();
            if contents.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
                return Ok(());
            }
            self.waiting.push((name.into(), chunk));
            if self.waiting.len() == Self::MOST_WAITING {
                self.write_waiting()?;
            }
        }
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        let shrink = |(name, plain): (String, Vec<u8>)| {
            let (length, deflated) = (plain.len(), deflate(&plain)?);
            Ok((name, length, if deflated.len() < length - length / 32 { deflated } else { plain }))
        };
        for (name, length, stored) in self.waiting.par_drain(..).map(shrink).collect::<io::Result<Vec<_>>>()? {
            self.file.write_all(&stored)?;
            self.index.entries.entry(name).and_modify(|entry| {
                entry.length += length as u64;
                entry.chunks.push(Chunk { offset: self.end, stored: stored.len() as u32, checksum: checksum(&stored) });
            });
            self.end += stored.len() as u64;
        }
        Ok(())
    }

    /// Writes the index and the header.
    pub fn finish(mut self) -> Result {
        let mut write = || {
            self.write_waiting()?;
            let index = deflate(&serde_json::to_vec(&self.index)?)?;
            self.file.write_all(&index)?;
            self.file.rewind()?;
            self.file.write_all(&header(self.end, &index))
        };
        write().map_err(|error| files::unwritable(&self.path, error))
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
