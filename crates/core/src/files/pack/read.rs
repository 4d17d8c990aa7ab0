//! Reading a pack.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::bufread::DeflateDecoder;
use rayon::prelude::*;

use super::{CHUNK_BYTES, Chunk, ENGINE, Entry, HEADER_BYTES, Index, MAGIC, PackedKind, checksum, header};
use crate::files::{AssetSource, Metadata, tree};
use crate::{AssetFile, Error, Result};

const MEND: &str = "download or copy the game again";

/// Supplies the files of a pack, as if the pack were a folder: `game.pack/main.json`. Every other path is passed to the
/// source that holds the pack. Clones share the index.
///
/// Each chunk is checked as it is read, so damage is an error and never wrong data.
#[derive(Clone)]
pub struct PackSource(Arc<Pack>);

struct Pack {
    /// The pack's file, by its real path.
    file: AssetFile,
    files: BTreeMap<PathBuf, Entry>,
    derived: BTreeMap<String, Entry>,
}

impl PackSource {
    /// How many bytes are verified on opening, so that most damage shows at once and not in the middle of a game.
    const CHECKED_AT_OPENING: u64 = 64 << 20;
    /// Enough for several million files.
    const MOST_INDEX_BYTES: u64 = 512 << 20;

    /// Reads a pack's index. It fails if the pack is cut short, is damaged, or is from another version of the engine.
    pub fn open(file: &AssetFile) -> Result<Self> {
        let fail = |cause: &str| Error::in_file(file, format!("{cause}; {MEND}"));
        let (length, head) = (file.length()?, file.read_part(0..HEADER_BYTES)?);
        let [magic, _, offset, full, _, _, _, _] = *head.as_chunks::<8>().0 else {
            return Err(fail(&format!("is cut short: it has only {length} bytes")));
        };
        let [offset, full] = [offset, full].map(u64::from_le_bytes);
        if magic != MAGIC {
            return Err(fail("is damaged, or is not a pack"));
        } else if length < full {
            return Err(fail(&format!("is cut short or damaged: it has {length} bytes, and should have {full}")));
        } else if length > full || !(HEADER_BYTES..=full).contains(&offset) || full - offset > Self::MOST_INDEX_BYTES {
            return Err(fail("is damaged"));
        }
        let stored = file.read_part(offset..full)?;
        if head != header(offset, &stored) {
            return Err(fail("is damaged"));
        }
        let text = inflate(&stored, Self::MOST_INDEX_BYTES).map_err(|_| fail("is damaged"))?;
        let index: Index = serde_json::from_slice(&text).map_err(|_| fail("is damaged"))?;
        if index.engine != ENGINE {
            let message =
                format!("is from Orogen {:.20}, and this program from {ENGINE}; export the game again", index.engine);
            return Err(Error::in_file(file, message));
        }
        let is_sound = |entry: &Entry| {
            entry.length.div_ceil(CHUNK_BYTES) == entry.chunks.len() as u64
                && entry.chunks.iter().all(|it| it.offset <= offset && u64::from(it.stored) <= CHUNK_BYTES)
        };
        if !index.entries.values().all(is_sound) {
            return Err(fail("is damaged"));
        }

        let file = AssetFile::new(file.source().clone(), file.canonical()?);
        let mut pack = Pack { file, files: BTreeMap::new(), derived: BTreeMap::new() };
        let chunks = index.entries.par_iter().flat_map(|(_, entry)| &entry.chunks);
        let first = chunks.filter(|chunk| chunk.offset < Self::CHECKED_AT_OPENING);
        first.try_for_each(|chunk| pack.stored(chunk).map(drop)).map_err(|_| fail("is damaged"))?;
        for (name, entry) in index.entries {
            match entry.kind {
                PackedKind::Derived => pack.derived.insert(name, entry),
                _ => pack.files.insert(tree::normalized(name.as_ref()), entry),
            };
        }
        Ok(Self(Arc::new(pack)))
    }

    /// The pack's real path, at which the paths of its files start.
    pub fn root(&self) -> &Path {
        &self.0.file
    }

    /// The name, kind and length of each entry.
    pub fn entries(&self) -> impl Iterator<Item = (String, PackedKind, u64)> {
        let name_of = |path: &Path| Vec::from_iter(path.iter().skip(1).map(|it| it.to_string_lossy())).join("/");
        let files = self.0.files.iter().map(move |(path, entry)| (name_of(path), entry));
        let derived = self.0.derived.iter().map(|(name, entry)| (name.clone(), entry));
        files.chain(derived).map(|(name, entry)| (name, entry.kind, entry.length))
    }

    /// All of an entry of derived data, if there is one of this name.
    pub(crate) fn read_derived(&self, name: &str) -> Option<io::Result<Vec<u8>>> {
        self.0.derived.get(name).map(|entry| self.0.read(entry, 0..u64::MAX))
    }

    /// Returns the key in `files` for a path inside the pack, or `None` for a path outside it.
    fn inner(&self, path: &Path) -> Option<PathBuf> {
        path.strip_prefix(self.root()).ok().map(tree::normalized)
    }
}

impl Pack {
    fn stored(&self, chunk: &Chunk) -> io::Result<Vec<u8>> {
        let bytes = self.file.source().read_range(&self.file, chunk.offset..chunk.offset + u64::from(chunk.stored))?;
        Some(bytes).filter(|bytes| checksum(bytes) == chunk.checksum).ok_or_else(damaged)
    }

    fn read(&self, entry: &Entry, range: Range<u64>) -> io::Result<Vec<u8>> {
        let end = range.end.min(entry.length);
        let start = range.start.min(end);
        let from = start - start % CHUNK_BYTES;
        let length =
            usize::try_from(end.next_multiple_of(CHUNK_BYTES).min(entry.length) - from).map_err(io::Error::other)?;
        let mut bytes = bytemuck::allocation::try_zeroed_vec::<u8>(length).map_err(|()| ErrorKind::OutOfMemory)?;
        let chunks = &entry.chunks[(from / CHUNK_BYTES) as usize..];
        bytes.par_chunks_mut(CHUNK_BYTES as usize).zip(chunks).try_for_each(|(plain, chunk)| {
            let stored = self.stored(chunk)?;
            if stored.len() == plain.len() {
                stored.as_slice().read_exact(plain)
            } else {
                DeflateDecoder::new(&stored[..]).read_exact(plain).map_err(|_| damaged())
            }
        })?;
        bytes.truncate((end - from) as usize);
        bytes.drain(..(start - from) as usize);
        Ok(bytes)
    }
}

fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("the pack is damaged; {MEND}"))
}

fn inflate(stored: &[u8], most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(stored).take(most).read_to_end(&mut bytes).map(|_| bytes)
}

impl AssetSource for PackSource {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let Some(path) = self.inner(path) else { return self.0.file.source().metadata(path) };
        match self.0.files.get(&path) {
            Some(entry) => Ok(Metadata { is_file: true, length: entry.length, ..Metadata::default() }),
            None => tree::folder_metadata(&self.0.files, &path),
        }
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        let Some(path) = self.inner(path) else { return self.0.file.source().read_range(path, range) };
        self.0.read(self.0.files.get(&path).ok_or(ErrorKind::NotFound)?, range)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let Some(folder) = self.inner(folder) else { return self.0.file.source().list(folder) };
        Ok(tree::names_in(&self.0.files, &folder))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let Some(inner) = self.inner(path) else { return self.0.file.source().real_path(path) };
        self.metadata(path).map(|_| self.root().iter().chain(inner.iter().skip(1)).collect())
    }

    fn is_bytecode(&self, path: &Path) -> bool {
        self.inner(path)
            .and_then(|path| self.0.files.get(&path))
            .is_some_and(|entry| entry.kind == PackedKind::Bytecode)
    }
}
