//! Dependency tracking for loaded assets. The cache uses it to decide whether loading again would give the same result.
//!
//! A reader is given an [`InputLog`] in place of the source. The log records the result of every request, so a file
//! that was looked for and not found is a dependency too.

use std::any::TypeId;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::handle::Erased;
use super::{AnyHandle, AssetId, Origin, lock};
use crate::files::{AssetSource, Metadata};

/// The bytes charged for each asset's bookkeeping, so that a flood of tiny assets stays within the cache's budget.
const OVERHEAD_BYTES: u64 = 512;

/// An asset's type and a name for it.
pub(super) type Name = (TypeId, String);

/// The state of a path when a reader asked for it.
struct FileState {
    /// `None` if the path did not exist.
    metadata: Option<Metadata>,
    /// A hash of the contents. It is kept only while the timestamp is too recent to show every change.
    contents: Option<blake3::Hash>,
}

impl FileState {
    fn new(source: &dyn AssetSource, path: &Path, metadata: Option<Metadata>) -> Self {
        Self { metadata, contents: metadata.filter(|it| it.is_racy).map(|it| hash_contents(source, path, it.length)) }
    }

    fn still_holds(&mut self, source: &dyn AssetSource, path: &Path) -> bool {
        let now = source.metadata(path).ok();
        let identity = |metadata: Option<Metadata>| metadata.map(|it| (it.is_file, it.length, it.version));
        let length = now.map_or(0, |it| it.length);
        let holds = identity(now) == identity(self.metadata)
            && self.contents.is_none_or(|contents| contents == hash_contents(source, path, length));
        self.contents.take_if(|_| holds && now.is_some_and(|it| !it.is_racy));
        holds
    }
}

fn hash_contents(source: &dyn AssetSource, path: &Path, length: u64) -> blake3::Hash {
    const PIECE: u64 = 1 << 20;

    let mut hasher = blake3::Hasher::new();
    for piece in 0..length.div_ceil(PIECE) {
        hasher.update(&source.read_range(path, piece * PIECE..(piece + 1) * PIECE).unwrap_or_default());
    }
    hasher.finalize()
}

fn hash_names(names: &[String]) -> u64 {
    let hash = |name: &String| {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        hasher.finish()
    };
    // A sum does not depend on the order of the names.
    names.iter().map(hash).fold(0, u64::wrapping_add)
}

#[derive(Default)]
struct Inputs {
    paths: FxHashMap<PathBuf, FileState>,
    /// A hash of the names in each folder that was listed.
    listings: FxHashMap<PathBuf, u64>,
    /// Names that no asset had been given when they were looked up.
    unused_names: FxHashSet<Name>,
    dependencies: FxHashMap<AssetId, Arc<Provenance>>,
    uses_named_asset: bool,
}

/// A source that records what one reader asks of it.
pub(super) struct InputLog {
    source: Arc<dyn AssetSource>,
    inputs: Mutex<Inputs>,
}

impl InputLog {
    pub fn new(source: Arc<dyn AssetSource>) -> Self {
        Self { source, inputs: Mutex::default() }
    }

    /// Notes that the reader loaded another asset.
    pub fn add_dependency(&self, asset: AssetId, provenance: Arc<Provenance>) {
        provenance.is_dependency.store(true, Ordering::Relaxed);
        lock(&self.inputs).dependencies.insert(asset, provenance);
    }

    /// Records that the reader used an asset that was named by code or by a scene. The reader's result is then not
    /// cached, because the name can later mean another asset.
    pub fn add_named_asset(&self) {
        lock(&self.inputs).uses_named_asset = true;
    }

    /// Notes that the reader looked for a named asset, and that there was none.
    pub fn add_unused_name(&self, name: Name) {
        lock(&self.inputs).unused_names.insert(name);
    }

    /// Ends the log, given the asset that was read.
    pub fn finish(&self, asset: &AnyHandle) -> Arc<Provenance> {
        // A reader may have read these by other means.
        asset.0.sources().iter().for_each(|file| drop(self.metadata(file)));
        let Inputs { paths, listings, unused_names, dependencies, uses_named_asset } =
            std::mem::take(&mut *lock(&self.inputs));

        let (mut parts, mut seen, mut left) = (Vec::new(), FxHashSet::default(), vec![asset.clone()]);
        while let Some(part) = left.pop() {
            if !dependencies.contains_key(&part.id()) && seen.insert(part.id()) {
                left.extend(part.references());
                parts.push((Arc::downgrade(&part.0), part.0.memory_size()));
            }
        }
        // An asset that does not know its size counts as large as its file.
        let file_length = match asset.origin() {
            Origin::File(file) => self.source.metadata(file).map_or(0, |metadata| metadata.length),
            _ => 0,
        };
        let sizes = parts.iter().enumerate().map(|(index, (_, size))| {
            OVERHEAD_BYTES + size.map_or(if index == 0 { file_length } else { 0 }, |size| size as u64)
        });
        Arc::new(Provenance {
            own_bytes: sizes.sum(),
            parts: parts.into_iter().map(|(part, _)| part).collect(),
            paths: Mutex::new(paths.into_iter().collect()),
            listings: listings.into_iter().collect(),
            unused_names: unused_names.into_iter().collect(),
            dependencies: dependencies.into_values().collect(),
            is_outdated: uses_named_asset.into(),
            is_dependency: false.into(),
        })
    }
}

impl AssetSource for InputLog {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = self.source.metadata(path);
        // Keep the first answer, so that a file that changes while it is being read counts as changed.
        if let Entry::Vacant(entry) = lock(&self.inputs).paths.entry(path.to_owned()) {
            entry.insert(FileState::new(&*self.source, path, metadata.as_ref().ok().copied()));
        }
        metadata
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> io::Result<Vec<u8>> {
        if !lock(&self.inputs).paths.contains_key(path) {
            self.metadata(path)?;
        }
        self.source.read_range(path, range)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let names = self.source.list(folder);
        let hash = hash_names(names.as_deref().unwrap_or_default());
        lock(&self.inputs).listings.entry(folder.to_owned()).or_insert(hash);
        names
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.source.real_path(path)
    }

    fn is_bytecode(&self, path: &Path) -> bool {
        self.source.is_bytecode(path)
    }
}

/// The inputs of one loaded asset, and the assets that it consists of.
pub(super) struct Provenance {
    /// The asset itself and those that were made with it, such as a model's meshes.
    parts: Box<[Weak<dyn Erased>]>,
    /// The memory that `parts` took when they were loaded.
    pub own_bytes: u64,
    paths: Mutex<Box<[(PathBuf, FileState)]>>,
    listings: Box<[(PathBuf, u64)]>,
    unused_names: Box<[Name]>,
    /// The provenance of each asset that the reader loaded.
    dependencies: Box<[Arc<Provenance>]>,
    is_outdated: AtomicBool,
    is_dependency: AtomicBool,
}

impl Provenance {
    /// Returns this provenance and that of every direct and indirect dependency, each once.
    pub fn with_dependencies(&self) -> Vec<&Self> {
        let (mut all, mut seen, mut next) = (vec![self], FxHashSet::default(), 0);
        while let Some(&provenance) = all.get(next) {
            all.extend(provenance.dependencies.iter().filter(|it| seen.insert(Arc::as_ptr(it))).map(|it| &**it));
            next += 1;
        }
        all
    }

    /// Whether another asset's reader has loaded this one, and so may hold it.
    pub fn is_dependency(&self) -> bool {
        self.is_dependency.load(Ordering::Relaxed)
    }

    /// Takes over the `is_dependency` flag from an earlier load of the same asset.
    pub fn succeed(&self, earlier: &Self) {
        self.is_dependency.store(earlier.is_dependency(), Ordering::Relaxed);
    }

    pub fn mark_outdated(&self) {
        self.is_outdated.store(true, Ordering::Relaxed);
    }

    /// Whether the asset or a dependency was edited, or is known to be outdated. It does not ask the source.
    pub fn is_stale(&self) -> bool {
        let is_edited = |part: Arc<dyn Erased>| part.edited().load(Ordering::Relaxed);
        self.with_dependencies().iter().any(|provenance| {
            provenance.is_outdated.load(Ordering::Relaxed)
                || provenance.parts.iter().filter_map(Weak::upgrade).any(is_edited)
        })
    }

    /// Repeats the recorded requests of this asset and its dependencies, and marks each asset whose results differ as
    /// outdated.
    pub fn revalidate(&self, source: &dyn AssetSource, is_named: impl Fn(&Name) -> bool) {
        let lists_alike =
            |(folder, hash): &(PathBuf, u64)| hash_names(&source.list(folder).unwrap_or_default()) == *hash;
        for provenance in self.with_dependencies() {
            let holds = lock(&provenance.paths).iter_mut().all(|(path, observed)| observed.still_holds(source, path))
                && provenance.listings.iter().all(lists_alike)
                && !provenance.unused_names.iter().any(&is_named);
            if !holds {
                provenance.mark_outdated();
            }
        }
    }
}
