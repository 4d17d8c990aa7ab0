//! Tracks what has to be rebuilt when an asset changes.

use std::collections::BTreeSet;

use orogen_core::AssetId;
use rustc_hash::FxHashMap;

pub(super) struct Dependents<K>(FxHashMap<AssetId, BTreeSet<K>>);

impl<K> Default for Dependents<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Copy + Ord> Dependents<K> {
    /// Replaces the dependencies `old` of `who` with `new`.
    pub fn replace(&mut self, who: K, old: &[AssetId], new: &[AssetId]) {
        for asset in old {
            if self.0.get_mut(asset).is_some_and(|users| users.remove(&who) && users.is_empty()) {
                self.0.remove(asset);
            }
        }
        for asset in new {
            self.0.entry(*asset).or_default().insert(who);
        }
    }

    pub fn of(&self, assets: &BTreeSet<AssetId>) -> BTreeSet<K> {
        assets.iter().filter_map(|asset| self.0.get(asset)).flatten().copied().collect()
    }
}
