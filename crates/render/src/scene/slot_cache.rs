//! A least-recently-used (LRU) allocator of slots in a GPU atlas or pool.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct SlotCache<K> {
    pub capacity: u32,
    places: FxHashMap<K, u32>,
    /// For each slot, its key and the last frame that needed it.
    holders: Vec<(Option<K>, u64)>,
}

impl<K: Copy + Eq + Hash> SlotCache<K> {
    pub fn new(capacity: u32) -> Self {
        Self { capacity, places: FxHashMap::default(), holders: vec![(None, 0); capacity as usize] }
    }

    pub fn place_of(&self, key: K) -> Option<u32> {
        self.places.get(&key).copied()
    }

    /// Evicts the stale keys, and returns them.
    pub fn forget(&mut self, is_stale: impl Fn(K) -> bool) -> Vec<K> {
        let stale = self.places.extract_if(|key, _| is_stale(*key));
        stale.inspect(|(_, place)| self.holders[*place as usize] = (None, 0)).map(|(key, _)| key).collect()
    }

    pub fn grow(&mut self, capacity: u32) {
        self.capacity = capacity;
        self.holders.resize(capacity as usize, (None, 0));
    }

    /// The number of slots that were last needed before `frame`.
    pub fn idle(&self, frame: u64) -> u32 {
        self.holders.iter().filter(|(_, needed)| *needed < frame).count() as u32
    }

    /// Marks `keys` as needed in `frame`, which counts from 1. Returns the keys that have no slot, without duplicates.
    pub fn missing(&mut self, keys: impl Iterator<Item = K>, frame: u64) -> Vec<K> {
        let mut seen = FxHashSet::default();
        let mut is_missing = |key: &K| match self.places.get(key) {
            Some(&place) => {
                self.holders[place as usize].1 = frame;
                false
            }
            None => seen.insert(*key),
        };
        keys.filter(&mut is_missing).collect()
    }

    /// Gives slots to as many `keys` as possible, evicting the least recently used. Slots needed in `frame` or later
    /// are never evicted.
    pub fn admit(&mut self, keys: &[K], frame: u64) -> Vec<(K, u32)> {
        let mut idle: Vec<u32> = (0..self.capacity).filter(|&place| self.holders[place as usize].1 < frame).collect();
        idle.sort_by_key(|&place| self.holders[place as usize].1);
        let admitted: Vec<_> = keys.iter().copied().zip(idle).collect();
        for &(key, place) in &admitted {
            if let (Some(evicted), _) = std::mem::replace(&mut self.holders[place as usize], (Some(key), frame)) {
                self.places.remove(&evicted);
            }
            self.places.insert(key, place);
        }
        admitted
    }
}
