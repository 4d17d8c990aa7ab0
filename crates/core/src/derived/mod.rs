//! A disk cache for data that is slow to derive from other data, such as levels of detail or eroded terrain.
//!
//! The caller writes every input into a [`Key`] and passes it to [`DerivedCache::get_or_make`], with the function that
//! makes the data. That function must depend on nothing but those inputs. The cache then only ever saves time: an
//! entry that is missing or damaged is made again, and a folder that cannot be used is not an error.
//!
//! An entry is one file, named by its key. It holds the encoded value and then a BLAKE3 checksum of the key and that value.

mod encoding;

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

pub use encoding::{Cacheable, Decoder, Encoder};

use crate::asset::lock;
use crate::{AssetFile, Error, MemorySource, PackSource, files};

const EXTENSION: &str = "derived";

/// Identifies derived data by a hash of its inputs, the code that makes it, and the engine's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(blake3::Hash);

impl Key {
    /// Makes a key from what `inputs` writes. `kind` names the data. `revision` must change whenever the code that
    /// makes the data does: see [`revision_of`].
    pub fn new(kind: &str, revision: u64, inputs: impl FnOnce(&mut Encoder)) -> Self {
        let mut nowhere = io::sink();
        let mut encoder = Encoder::new(&mut nowhere, blake3::Hasher::new());
        encoder.text(env!("CARGO_PKG_VERSION"));
        encoder.text(kind);
        encoder.value(revision);
        inputs(&mut encoder);
        Self(encoder.hash())
    }

    fn name(self) -> String {
        format!("{}.{EXTENSION}", self.0.to_hex())
    }

    fn file_in(self, folder: &Path) -> PathBuf {
        folder.join(self.name())
    }

    /// The hasher for an entry's checksum. It is keyed, so an entry that is stored under the wrong name fails its
    /// check.
    fn hasher(self) -> blake3::Hasher {
        blake3::Hasher::new_keyed(self.0.as_bytes())
    }
}

/// Hashes source code into a revision for [`Key::new`]. Call it in a `const`, with `include_str!` of each file.
pub const fn revision_of(mut sources: &[&str]) -> u64 {
    // FNV-1a.
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [source, others @ ..] = sources {
        let mut bytes = source.as_bytes();
        while let [byte, rest @ ..] = bytes {
            // A checkout on Windows may have other line ends.
            if *byte != b'\r' {
                hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            }
            bytes = rest;
        }
        sources = others;
    }
    hash
}

/// A folder of derived data. Any number of threads and processes may use it at once.
pub struct DerivedCache {
    folder: Option<PathBuf>,
    max_bytes: u64,
    /// How many more bytes may be written before the folder is measured again.
    headroom: AtomicU64,
    /// An exported game's pack, which is searched before the folder.
    pack: Mutex<Option<PackSource>>,
    /// The folders of the [`collect`](Self::collect) calls that are running.
    collectors: Mutex<Vec<PathBuf>>,
}

impl DerivedCache {
    /// The environment variable that names the folder of the [shared](Self::shared) cache. An empty value turns it off.
    pub const FOLDER_VARIABLE: &str = "OROGEN_CACHE_DIR";

    /// A cache that deletes its least recently used entries once they take more than `max_bytes`.
    /// With no folder, it keeps nothing.
    pub fn new(folder: Option<PathBuf>, max_bytes: u64) -> Self {
        Self { folder, max_bytes, headroom: AtomicU64::new(0), pack: Mutex::default(), collectors: Mutex::default() }
    }

    /// The cache that the engine uses: up to 2 GiB in `orogen/derived` under the user's cache folder.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<DerivedCache> = LazyLock::new(|| {
            let folder = match std::env::var_os(DerivedCache::FOLDER_VARIABLE) {
                Some(folder) => std::path::absolute(folder).ok(),
                None => dirs::cache_dir().map(|folder| folder.join("orogen").join("derived")),
            };
            DerivedCache::new(folder, 2 << 30)
        });
        &SHARED
    }

    /// Sets a pack to search before the folder.
    pub fn use_pack(&self, pack: PackSource) {
        *lock(&self.pack) = Some(pack);
    }

    /// Runs `work`, and copies each entry that any thread uses meanwhile into `folder`, to be packed.
    pub fn collect<R>(&self, folder: &Path, work: impl FnOnce() -> R) -> R {
        lock(&self.collectors).push(folder.to_owned());
        let result = work();
        lock(&self.collectors).retain(|other| other != folder);
        result
    }

    /// Returns the stored value for `key`, or else makes and stores it. Errors are not stored.
    pub fn get_or_make<T: Cacheable, E>(&self, key: Key, make: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let value = self.get(key).map_or_else(|| make().inspect(|value| self.put(key, value)), Ok)?;
        let collectors = lock(&self.collectors).clone();
        for file in collectors.iter().map(|folder| key.file_in(folder)).filter(|file| !file.exists()) {
            write(&file, key, &value);
        }
        Ok(value)
    }

    /// Returns the stored value for `key`, if there is one and it is undamaged.
    pub fn get<T: Cacheable>(&self, key: Key) -> Option<T> {
        let pack = lock(&self.pack).clone();
        let packed = pack.and_then(|pack| pack.read_derived(&key.name())?.ok());
        let packed = packed.and_then(|bytes| decode(&mut &bytes[..], bytes.len() as u64, key));
        packed.or_else(|| read(&key.file_in(self.folder.as_ref()?), key))
    }

    /// Stores a value, replacing any that `key` had.
    pub fn put<T: Cacheable>(&self, key: Key, value: &T) {
        let Some(folder) = &self.folder else { return };
        if let Some(length) = write(&key.file_in(folder), key, value) {
            let spend = |headroom: u64| headroom.checked_sub(length);
            if self.headroom.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
                let room = self.max_bytes.saturating_sub(evict(folder, EXTENSION, self.max_bytes));
                // Other processes write here too, so measure the folder well before this process alone could fill it.
                self.headroom.store(room.min(self.max_bytes / 16), Ordering::Relaxed);
            }
        }
    }

    /// Caches large data that is read in parts as a file of its own, and returns the result of `open` on that file.
    /// `make` is called if there is no file for `key`, or if `open` returns `None` for it.
    ///
    /// The cache neither packs nor checksums these files, and they may take 16 times its limit. A file that cannot be
    /// stored is kept in memory.
    pub fn file<T>(
        &self,
        key: Key,
        extension: &str,
        open: impl Fn(&AssetFile) -> Option<T>,
        make: impl FnOnce() -> crate::Result<Vec<u8>>,
    ) -> crate::Result<T> {
        let name = format!("{}.{extension}", key.0.to_hex());
        let path = self.folder.as_ref().map(|folder| folder.join("files").join(&name));
        if let Some(found) = path.as_ref().and_then(|path| open(&AssetFile::on_disk(path)).inspect(|_| touch(path))) {
            return Ok(found);
        }
        let bytes = make()?;
        let store =
            |path: &PathBuf| files::make_room_for(path).and_then(|()| files::write_atomic(path, &bytes)).is_ok();
        let file = if let Some(path) = path.filter(store) {
            evict(files::folder_of(&path), extension, self.max_bytes.saturating_mul(16));
            AssetFile::on_disk(path)
        } else {
            let memory = MemorySource::default();
            memory.insert(&name, bytes);
            AssetFile::new(Arc::new(memory), name)
        };
        open(&file).ok_or_else(|| Error::in_file(&file, "was just made, and cannot be read"))
    }
}

/// Deletes the least recently used entries until the rest fit, and returns the bytes that remain. Other files in the
/// folder are left alone.
fn evict(folder: &Path, extension: &str, max_bytes: u64) -> u64 {
    let describe = |entry: fs::DirEntry| {
        let (path, metadata) = (entry.path(), entry.metadata().ok()?);
        let is_entry = files::extension(&path) == extension
            && blake3::Hash::from_hex(path.file_stem()?.as_encoded_bytes()).is_ok();
        is_entry.then_some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    // An entry that could never fit is deleted first, or it would push all the others out.
    entries.sort_by_key(|(used, length, _)| (*length <= max_bytes, *used));
    let mut total: u64 = entries.iter().map(|(_, length, _)| length).sum();
    for (_, length, path) in entries {
        if total > max_bytes && fs::remove_file(path).is_ok() {
            total -= length;
        }
    }
    total
}

/// Marks an entry as recently used. Eviction treats the modification time as the time of last use.
fn touch(path: &Path) {
    File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}

fn decode<T: Cacheable>(entry: &mut dyn Read, length: u64, key: Key) -> Option<T> {
    let mut decoder = Decoder::new(entry, length, key.hasher());
    let value = T::decode(&mut decoder)?;
    decoder.verify_checksum().map(|()| value)
}

fn read<T: Cacheable>(path: &Path, key: Key) -> Option<T> {
    let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let value = decode(&mut BufReader::new(File::open(path).ok()?), length, key)?;
    touch(path);
    Some(value)
}

/// Returns the length of the entry, if it could be written.
fn write(path: &Path, key: Key, value: &impl Cacheable) -> Option<u64> {
    files::make_room_for(path).ok()?;
    let fill = |file: &mut File| {
        let mut file = BufWriter::new(file);
        let mut encoder = Encoder::new(&mut file, key.hasher());
        value.encode(&mut encoder);
        encoder.write_checksum().map_err(|error| files::unwritable(path, error))
    };
    files::write_atomic_with(path, fill).ok()?;
    Some(fs::metadata(path).ok()?.len())
}
