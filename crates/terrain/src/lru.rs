//! A thread-safe LRU cache with a memory budget.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

struct Entry<V> {
    value: Arc<V>,
    bytes: usize,
    last_use: u64,
}

struct Contents<K, V> {
    entries: FxHashMap<K, Entry<V>>,
    bytes: usize,
    clock: u64,
}

/// Drops the least recently used values. No lock is held while a value is made, so two threads may both make one.
pub(crate) struct Lru<K, V> {
    budget: usize,
    contents: Mutex<Contents<K, V>>,
}

impl<K: Copy + Eq + Hash, V> Lru<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { budget, contents: Mutex::new(Contents { entries: FxHashMap::default(), bytes: 0, clock: 0 }) }
    }

    fn lock(&self) -> MutexGuard<'_, Contents<K, V>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: K) -> Option<Arc<V>> {
        let contents = &mut *self.lock();
        let entry = contents.entries.get_mut(&key)?;
        contents.clock += 1;
        entry.last_use = contents.clock;
        Some(entry.value.clone())
    }

    pub fn insert(&self, key: K, value: V, bytes: usize) -> Arc<V> {
        let (value, contents) = (Arc::new(value), &mut *self.lock());
        contents.clock += 1;
        let replaced = contents.entries.insert(key, Entry { value: value.clone(), bytes, last_use: contents.clock });
        contents.bytes = contents.bytes + bytes - replaced.map_or(0, |entry| entry.bytes);
        if contents.bytes > self.budget {
            // Evict several entries at once, so that this search is rare.
            let mut uses: Vec<_> = contents.entries.values().map(|entry| entry.last_use).collect();
            let (_, &mut limit, _) = uses.select_nth_unstable(contents.entries.len() / 32);
            contents.bytes -=
                contents.entries.extract_if(|_, it| it.last_use <= limit).map(|(_, it)| it.bytes).sum::<usize>();
        }
        value
    }

    /// Returns a copy of the cache with only the entries whose keys pass `keeps`.
    pub fn filtered(&self, keeps: impl Fn(K) -> bool) -> Self {
        let contents = self.lock();
        let kept = contents.entries.iter().filter(|(key, _)| keeps(**key));
        let entries: FxHashMap<_, _> = kept.map(|(key, it)| (*key, Entry { value: it.value.clone(), ..*it })).collect();
        let bytes = entries.values().map(|entry| entry.bytes).sum();
        Self { budget: self.budget, contents: Mutex::new(Contents { entries, bytes, clock: contents.clock }) }
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }
}
