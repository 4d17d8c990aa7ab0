//! An LRU cache that keeps assets from files after their last user has gone, within a memory budget.
//!
//! The cache holds a handle to each asset that a game asked for. An asset is unused when that is its only handle. An
//! asset's dependencies, such as a model's images, live as long as it does, and count towards its size.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::provenance::Provenance;
use super::{AnyHandle, AssetId, Assets};

/// How often the cache looks for unused assets while it may be over budget. It has to poll, because it is not notified
/// when an asset loses its last user.
const FRAMES_BETWEEN_TRIMS: u32 = 30;

/// Handles that the cache has given up. Dropping one can run a game's code, so drop them after the store's lock.
#[must_use]
pub(super) struct Released(#[expect(dead_code, reason = "they are only held")] Vec<Cached>);

struct Cached {
    asset: AnyHandle,
    provenance: Arc<Provenance>,
    /// The size of the asset and all of its dependencies, including shared ones.
    bytes: u64,
    last_used: u64,
}

impl Cached {
    fn is_unused(&self) -> bool {
        Arc::strong_count(&self.asset.0) == 1
    }
}

pub(super) struct Cache {
    budget: u64,
    entries: FxHashMap<AssetId, Cached>,
    /// The size of all entries, used or not. While this is within the budget, there is nothing to trim.
    total_bytes: u64,
    bytes_since_trim: u64,
    frames_since_trim: u32,
    clock: u64,
}

impl Default for Cache {
    fn default() -> Self {
        let (entries, total_bytes, bytes_since_trim, frames_since_trim, clock) = Default::default();
        Self { budget: Assets::DEFAULT_CACHE_BUDGET, entries, total_bytes, bytes_since_trim, frames_since_trim, clock }
    }
}

impl Cache {
    pub fn holds(&self, asset: AssetId) -> bool {
        self.entries.contains_key(&asset)
    }

    /// Records a request for an asset, and caches the asset unless it is stale.
    pub fn keep(&mut self, asset: &AnyHandle, provenance: &Arc<Provenance>) -> Released {
        self.clock += 1;
        if let Some(entry) = self.entries.get_mut(&asset.id()) {
            entry.last_used = self.clock;
        } else if self.budget > 0 && !provenance.is_stale() {
            let bytes = provenance.with_dependencies().iter().map(|it| it.own_bytes).sum();
            let entry = Cached { asset: asset.clone(), provenance: provenance.clone(), bytes, last_used: self.clock };
            self.entries.insert(asset.id(), entry);
            self.total_bytes += bytes;
            self.bytes_since_trim += bytes;
        }
        if self.bytes_since_trim > self.budget / 8 { self.trim() } else { Released(Vec::new()) }
    }

    pub fn release_stale(&mut self) -> Released {
        self.release(|entry| entry.provenance.is_stale())
    }

    pub fn release_all(&mut self) -> Released {
        self.release(|_| true)
    }

    fn release(&mut self, should_go: impl Fn(&Cached) -> bool) -> Released {
        let released: Vec<_> = self.entries.extract_if(|_, entry| should_go(entry)).map(|(_, entry)| entry).collect();
        self.total_bytes -= released.iter().map(|entry| entry.bytes).sum::<u64>();
        Released(released)
    }

    /// Releases the least recently used of the unused assets until the rest fit the budget.
    fn trim(&mut self) -> Released {
        (self.bytes_since_trim, self.frames_since_trim) = (0, 0);
        if self.total_bytes <= self.budget {
            return Released(Vec::new());
        }
        self.clock += 1;
        self.entries.values_mut().filter(|entry| !entry.is_unused()).for_each(|entry| entry.last_used = self.clock);
        let (mut unused, used): (Vec<_>, Vec<_>) = self.entries.values().partition(|entry| entry.is_unused());
        if unused.iter().map(|entry| entry.bytes).sum::<u64>() <= self.budget {
            return Released(Vec::new());
        }
        // A shared dependency is counted once, or not at all if an asset in use also has it. An asset that is itself a
        // dependency does not count as in use, because its holders may all be unused.
        let in_use = used.iter().filter(|entry| !entry.provenance.is_dependency());
        let mut counted: FxHashSet<_> =
            in_use.flat_map(|entry| entry.provenance.with_dependencies()).map(std::ptr::from_ref).collect();
        unused.sort_unstable_by_key(|entry| Reverse((entry.last_used, entry.asset.id())));
        let (mut room, mut evicted) = (self.budget, FxHashSet::default());
        for entry in unused {
            let mut own = entry.provenance.with_dependencies();
            own.retain(|it| !counted.contains(&std::ptr::from_ref(*it)));
            match room.checked_sub(own.iter().map(|it| it.own_bytes).sum()).filter(|_| !entry.provenance.is_stale()) {
                Some(left) => {
                    room = left;
                    counted.extend(own.into_iter().map(std::ptr::from_ref));
                }
                None => drop(evicted.insert(entry.asset.id())),
            }
        }
        self.release(|entry| evicted.contains(&entry.asset.id()))
    }
}

impl Assets {
    /// The default [cache budget](Self::set_cache_budget): 256 MiB.
    pub const DEFAULT_CACHE_BUDGET: u64 = 256 << 20;

    /// Sets how many bytes of memory unused assets from files may take. The least recently used are evicted first. With
    /// 0, an asset is freed with its last handle.
    pub fn set_cache_budget(&self, bytes: u64) {
        self.change_cache(|cache| {
            cache.budget = bytes;
            if bytes == 0 { cache.release_all() } else { cache.trim() }
        });
    }

    /// Called at the end of each frame.
    pub(crate) fn maintain_cache(&self) {
        self.change_cache(|cache| {
            cache.frames_since_trim += 1;
            if cache.frames_since_trim >= FRAMES_BETWEEN_TRIMS { cache.trim() } else { Released(Vec::new()) }
        });
    }

    pub(super) fn change_cache(&self, change: impl FnOnce(&mut Cache) -> Released) {
        let released = change(&mut self.store().cache);
        drop(released);
    }
}
