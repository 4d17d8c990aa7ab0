//! Packs: archives that hold all the files of an exported game.
//!
//! [`PackWriter`] makes a pack, and [`PackSource`] supplies a game's assets from it.
//!
//! | Part | Holds |
//! |---|---|
//! | Header | `OROGENPK`, then the format's version, the index's offset and the pack's length as little-endian `u64`s, then the BLAKE3 hash of those 32 bytes and the index |
//! | Chunks | Each file in pieces of 256 KiB. Each is deflated on its own, so a range is read without the rest. One that would hardly shrink is stored as it is |
//! | Index | Deflated JSON: the engine's version, and each file's name, kind and length, with the stored length and checksum of its chunks |

mod read;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use read::PackSource;
pub use write::PackWriter;

const MAGIC: [u8; 8] = *b"OROGENPK";
const FORMAT: u64 = 1;
const HEADER_BYTES: u64 = 64;
const CHUNK_BYTES: u64 = 256 << 10;
/// The engine version that a pack must match, because bytecode and derived data depend on it.
const ENGINE: &str = env!("CARGO_PKG_VERSION");

/// What an entry of a pack holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PackedKind {
    /// An ordinary file, unchanged.
    File,
    /// A script, compiled.
    Bytecode,
    /// An entry of the [cache of derived data](crate::derived). It is not among the source's files.
    Derived,
}

#[derive(Serialize, Deserialize)]
struct Index {
    engine: String,
    /// By path, with forward slashes.
    entries: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    kind: PackedKind,
    length: u64,
    chunks: Vec<Chunk>,
}

#[derive(Serialize, Deserialize)]
struct Chunk {
    offset: u64,
    /// The chunk's length in the pack. If this equals its uncompressed length, the chunk is not compressed.
    stored: u32,
    checksum: u64,
}

fn checksum(stored: &[u8]) -> u64 {
    u64::from_le_bytes(blake3::hash(stored).as_bytes().as_chunks().0[0])
}

/// The header of a pack whose chunks end at `index_offset`, and are followed by this deflated index.
fn header(index_offset: u64, index: &[u8]) -> Vec<u8> {
    let numbers = [FORMAT, index_offset, index_offset + index.len() as u64].map(u64::to_le_bytes);
    let fields = [&MAGIC, numbers.as_flattened()].concat();
    [&fields[..], blake3::Hasher::new().update(&fields).update(index).finalize().as_bytes()].concat()
}
