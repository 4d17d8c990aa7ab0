//! A cache that evicts entries which have gone unused for `FRAMES` whole frames.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) struct Recent<K, V, const FRAMES: u8 = 1>(FxHashMap<K, (V, u8)>);

impl<K: Eq + Hash, V, const FRAMES: u8> Recent<K, V, FRAMES> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.get_with_key(key, |_| make())
    }

    pub fn get_with_key(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        let (value, idle) = self.0.entry(key).or_insert_with_key(|key| (make(key), 0));
        *idle = 0;
        value
    }

    pub fn find(&self, key: &K) -> Option<&V> {
        self.0.get(key).map(|(value, _)| value)
    }

    pub fn values(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.values_mut().map(|(value, _)| value)
    }

    pub fn retain(&mut self, keep: impl Fn(&K) -> bool) {
        self.0.retain(|key, _| keep(key));
    }

    /// Evicts the entries that have gone unused in this frame and pass `filter`. Returns whether there were any.
    pub fn forget_idle(&mut self, filter: impl Fn(&K) -> bool) -> bool {
        self.0.extract_if(|key, (_, idle)| *idle > 0 && filter(key)).count() > 0
    }

    pub fn end_frame(&mut self) {
        self.0.retain(|_, (_, idle)| {
            *idle += 1;
            *idle <= FRAMES
        });
    }
}

impl<K, V, const FRAMES: u8> Default for Recent<K, V, FRAMES> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}
