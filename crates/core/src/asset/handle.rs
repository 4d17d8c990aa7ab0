//! Reference-counted handles to assets.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};

use rustc_hash::FxHashMap;

use super::watcher::Inbox;
use super::{Asset, AssetType, Assets, lock};
use crate::{Error, Result};

/// The unique id of an asset. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId(u64);

/// Where an asset came from, which decides how a saved scene refers to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Made in code.
    Code,
    /// Given this name by a scene file or by [`Assets::insert`](crate::Assets::insert).
    Named(String),
    /// One of [`Asset::BUILT_IN`].
    BuiltIn(&'static str),
    /// Read from this file, by its absolute path.
    File(PathBuf),
}

struct Shared<T> {
    id: AssetId,
    origin: Origin,
    /// For a placeholder: the folder of the file that named the missing asset.
    named_in: Option<Box<Path>>,
    edited: AtomicBool,
    /// Whether the asset is in [`BY_ID`].
    is_listed: AtomicBool,
    value: Mutex<Arc<T>>,
    watchers: Mutex<Vec<Weak<Inbox>>>,
}

impl<T> Shared<T> {
    /// Calls `look` with the value. Returns the default instead if this thread holds the lock, inside the asset's
    /// `edit`.
    fn inspect<R: Default>(&self, look: impl FnOnce(&T) -> R) -> R {
        if EDITING.with_borrow(|editing| editing.contains(&self.id)) { R::default() } else { look(&lock(&self.value)) }
    }

    fn notify(&self) {
        for inbox in lock(&self.watchers).iter().filter_map(Weak::upgrade) {
            lock(&inbox).insert(self.id);
        }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        self.notify();
        if *self.is_listed.get_mut() {
            lock(&BY_ID).remove(&self.id);
        }
    }
}

impl<T: Asset> Shared<T> {
    fn lock_value(&self) -> MutexGuard<'_, Arc<T>> {
        let nested = EDITING.with_borrow(|editing| editing.contains(&self.id));
        assert!(!nested, "a {} was used inside its own `edit`; use the closure's argument instead", T::KIND);
        lock(&self.value)
    }

    /// Runs `change` on the value. `is_edit` decides from the result whether anything was changed.
    fn edit<R>(&self, change: impl FnOnce(&mut T) -> R, is_edit: fn(&R) -> bool) -> R {
        struct Editing;
        impl Drop for Editing {
            fn drop(&mut self) {
                EDITING.with_borrow_mut(Vec::pop);
            }
        }

        let mut value = self.lock_value();
        EDITING.with_borrow_mut(|editing| editing.push(self.id));
        let _editing = Editing;
        let result = change(Arc::make_mut(&mut value));
        if is_edit(&result) {
            self.edited.store(true, Ordering::Relaxed);
            self.notify();
        }
        result
    }
}

/// The live assets whose id has passed through serde, which can carry a number but not a handle.
static BY_ID: LazyLock<Mutex<FxHashMap<AssetId, Weak<dyn Erased>>>> = LazyLock::new(Mutex::default);

thread_local! {
    /// The assets whose `edit` closure is running on this thread.
    static EDITING: RefCell<Vec<AssetId>> = const { RefCell::new(Vec::new()) };
}

/// A shared reference to an asset. Clones point at the same asset, which is freed, on the CPU and the GPU, when the
/// last of them is dropped. An asset from a file may stay in a [cache](Assets::set_cache_budget).
///
/// A handle in a component's field is saved as the asset's name or path.
pub struct Handle<T>(Arc<Shared<T>>);

impl<T: Asset> Handle<T> {
    /// Shares a value made in code.
    pub fn new(value: T) -> Self {
        Self::with_origin(value, Origin::Code)
    }

    /// Makes a placeholder for an asset that failed to load, which a file in `folder` refers to as `name`. A saved
    /// scene still refers to the missing asset, and never holds `value`.
    pub fn placeholder(value: T, name: &str, folder: &Path) -> Self {
        Self::share(value, Origin::Named(name.to_owned()), Some(folder.into()))
    }

    pub(crate) fn with_origin(value: T, origin: Origin) -> Self {
        Self::share(value, origin, None)
    }

    fn share(value: T, origin: Origin, named_in: Option<Box<Path>>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = AssetId(NEXT.fetch_add(1, Ordering::Relaxed));
        let value = Mutex::new(Arc::new(value));
        let (edited, is_listed, watchers) = Default::default();
        Self(Arc::new(Shared { id, origin, named_in, edited, is_listed, value, watchers }))
    }

    /// Returns a snapshot of the asset. Later edits don't show in it.
    pub fn get(&self) -> Arc<T> {
        self.0.lock_value().clone()
    }

    /// Changes the asset for all of its users. The next frame draws the result.
    ///
    /// # Panics
    /// If `change` calls `get` or `edit` on this same asset.
    pub fn edit<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        self.0.edit(change, |_| true)
    }

    /// A separate asset that starts out equal to this one.
    pub fn duplicate(&self) -> Self {
        Self::new(T::clone(&self.get()))
    }

    /// The asset's id.
    #[inline]
    pub fn id(&self) -> AssetId {
        self.0.id
    }

    /// Where the asset came from.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// An error about this asset, which names it.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error::new(format!("{self:?}: {message}"))
    }

    /// A reference that does not keep the asset alive.
    pub fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle(Arc::downgrade(&self.0))
    }

    pub(super) fn add_watcher(&self, inbox: Weak<Inbox>) {
        let mut watchers = lock(&self.0.watchers);
        watchers.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&inbox));
        watchers.push(inbox);
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Handles are equal if they point at the same asset.
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl<T> Eq for Handle<T> {}

impl<T: Asset> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        AnyHandle::from(self.clone()).fmt(f)
    }
}

impl<T: Asset> From<T> for Handle<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> From<&Handle<T>> for Handle<T> {
    fn from(handle: &Handle<T>) -> Self {
        handle.clone()
    }
}

/// A reference to an asset that does not keep it alive.
pub struct WeakHandle<T>(Weak<Shared<T>>);

impl<T> WeakHandle<T> {
    /// The asset, unless it was freed.
    pub fn upgrade(&self) -> Option<Handle<T>> {
        self.0.upgrade().map(Handle)
    }
}

pub(super) trait Erased: Any + Send + Sync {
    fn id(&self) -> AssetId;
    fn origin(&self) -> &Origin;
    fn named_in(&self) -> Option<&Path>;
    fn edited(&self) -> &AtomicBool;
    fn is_listed(&self) -> &AtomicBool;
    fn name_suffix(&self) -> &'static str;
    fn parts(&self) -> Vec<AnyHandle>;
    fn references(&self) -> Vec<AnyHandle>;
    fn memory_size(&self) -> Option<usize>;
    fn sources(&self) -> Vec<PathBuf>;
    fn asset_type(&self) -> AssetType;
    fn to_file(&self) -> Option<(&'static str, Vec<u8>)>;
    fn reload(&self, file: &Path, assets: &Assets, options: &str) -> Result;
    fn value(&self) -> AnyValue;
    fn set_value(&self, value: AnyValue, edited: bool);
}

type AnyValue = Arc<dyn Any + Send + Sync>;

impl<T: Asset> Erased for Shared<T> {
    fn id(&self) -> AssetId {
        self.id
    }

    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn named_in(&self) -> Option<&Path> {
        self.named_in.as_deref()
    }

    fn edited(&self) -> &AtomicBool {
        &self.edited
    }

    fn is_listed(&self) -> &AtomicBool {
        &self.is_listed
    }

    fn name_suffix(&self) -> &'static str {
        if T::NAME_SUFFIXES.is_empty() { "" } else { self.inspect(T::name_suffix) }
    }

    fn parts(&self) -> Vec<AnyHandle> {
        lock(&self.value).parts()
    }

    fn references(&self) -> Vec<AnyHandle> {
        self.inspect(T::references)
    }

    fn memory_size(&self) -> Option<usize> {
        self.inspect(T::memory_size)
    }

    fn sources(&self) -> Vec<PathBuf> {
        lock(&self.value).sources().to_vec()
    }

    fn asset_type(&self) -> AssetType {
        AssetType::of::<T>()
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        lock(&self.value).to_file()
    }

    fn reload(&self, file: &Path, assets: &Assets, options: &str) -> Result {
        self.set_value(Arc::new(assets.read::<T>(file, options)?), false);
        Ok(())
    }

    fn value(&self) -> AnyValue {
        lock(&self.value).clone()
    }

    fn set_value(&self, value: AnyValue, edited: bool) {
        *lock(&self.value) = value.downcast().expect("an asset is given values of its own type");
        self.edited.store(edited, Ordering::Relaxed);
        self.notify();
    }
}

/// A [`Handle`] to an asset of any type, for code that loads and saves scenes.
#[derive(Clone)]
pub struct AnyHandle(pub(super) Arc<dyn Erased>);

impl AnyHandle {
    /// The asset's id.
    pub fn id(&self) -> AssetId {
        self.0.id()
    }

    /// Where the asset came from.
    pub fn origin(&self) -> &Origin {
        self.0.origin()
    }

    /// For a [placeholder](Handle::placeholder), returns the name by which a file in `folder` should refer to the
    /// missing asset.
    pub fn missing_name(&self, folder: &Path) -> Option<String> {
        let Origin::Named(name) = self.origin() else { return None };
        Some(crate::files::rebase(name, self.0.named_in()?, folder))
    }

    /// Whether the asset, or one of its parts, may differ from what its origin holds.
    pub fn is_edited(&self) -> bool {
        self.is_edited_among(|named| named == self.id())
    }

    /// Like `is_edited`, but edits to a named asset count only if `counts` returns true for its id.
    pub fn is_edited_among(&self, counts: impl Fn(AssetId) -> bool) -> bool {
        let (mut seen, mut left) = (BTreeSet::new(), vec![self.clone()]);
        while let Some(asset) = left.pop() {
            // The program provides the assets that it named in code, so their edits don't need saving.
            if seen.insert(asset.id()) && (counts(asset.id()) || !matches!(asset.origin(), Origin::Named(_))) {
                if asset.0.edited().load(Ordering::Relaxed) {
                    return true;
                }
                left.extend(asset.0.parts());
            }
        }
        false
    }

    /// Marks the asset as unedited. A reader calls this after it has filled an asset by editing it.
    pub fn forget_edits(&self) {
        self.0.edited().store(false, Ordering::Relaxed);
    }

    /// Returns a snapshot of the asset, for undoing an edit. The value is shared until the asset is edited.
    pub fn version(&self) -> AssetVersion {
        AssetVersion { asset: self.clone(), value: self.0.value(), edited: self.0.edited().load(Ordering::Relaxed) }
    }

    /// The asset's type.
    pub fn asset_type(&self) -> AssetType {
        self.0.asset_type()
    }

    /// See [`Asset::references`].
    pub fn references(&self) -> Vec<Self> {
        self.0.references()
    }

    /// See [`Asset::to_file`].
    pub fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        self.0.to_file()
    }

    /// The typed handle, if the asset is a `T`.
    pub fn downcast<T: Asset>(&self) -> Option<Handle<T>> {
        (self.0.clone() as Arc<dyn Any + Send + Sync>).downcast().ok().map(Handle)
    }

    /// See [`Asset::name_suffix`]. The suffix is empty if the asset was edited or is not from a file.
    pub fn name_suffix(&self) -> &'static str {
        let suffix = self.0.name_suffix();
        if !suffix.is_empty() && matches!(self.origin(), Origin::File(_)) && !self.is_edited() { suffix } else { "" }
    }

    fn shared<T: Asset>(&self) -> Option<&Shared<T>> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Calls `look` with the asset, if it is a `T`. Unlike [`Handle::get`], this holds the lock during the call and
    /// does not touch the reference count.
    pub(crate) fn look<T: Asset>(&self, look: impl FnOnce(&T)) {
        self.shared::<T>().inspect(|shared| look(&shared.lock_value()));
    }

    /// Calls [`Handle::edit`] if the asset is a `T`. `change` returns whether it changed anything.
    pub(crate) fn try_edit<T: Asset>(&self, change: impl FnOnce(&mut T) -> bool) -> bool {
        self.shared::<T>().is_some_and(|shared| shared.edit(change, |is_edit| *is_edit))
    }

    /// Returns a number that [`from_bits`](Self::from_bits) turns back into the asset, for as long as the asset lives.
    pub(crate) fn to_bits(&self) -> u64 {
        if !self.0.is_listed().load(Ordering::Acquire) {
            lock(&BY_ID).insert(self.id(), Arc::downgrade(&self.0));
            self.0.is_listed().store(true, Ordering::Release);
        }
        self.id().0
    }

    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        lock(&BY_ID).get(&AssetId(bits))?.upgrade().map(Self)
    }
}

/// Handles are equal if they point at the same asset.
impl PartialEq for AnyHandle {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for AnyHandle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = self.asset_type().kind;
        match self.origin() {
            Origin::Code => write!(f, "a {kind} made in code"),
            Origin::Named(name) => write!(f, "{kind} `{name}`"),
            Origin::BuiltIn(name) => write!(f, "{kind} `{name}`"),
            Origin::File(path) => write!(f, "{kind} `{}`", path.display()),
        }
    }
}

impl<T: Asset> From<Handle<T>> for AnyHandle {
    fn from(handle: Handle<T>) -> Self {
        Self(handle.0)
    }
}

/// A snapshot of an asset's value, for undo and redo.
pub struct AssetVersion {
    asset: AnyHandle,
    value: AnyValue,
    edited: bool,
}

impl AssetVersion {
    /// The asset that the snapshot was taken of.
    pub fn asset(&self) -> &AnyHandle {
        &self.asset
    }

    /// Swaps the snapshot with the asset's current value.
    pub fn flip(&mut self) {
        let Self { asset, value, edited } = std::mem::replace(self, self.asset.version());
        asset.0.set_value(value, edited);
    }
}
