//! A map that forgets what a whole frame did not ask for.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) struct Recent<K, V>(FxHashMap<K, (V, bool)>);

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.get_with_key(key, |_| make())
    }

    pub fn get_with_key(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        let (value, used) = self.0.entry(key).or_insert_with_key(|key| (make(key), true));
        *used = true;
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

    pub fn end_frame(&mut self) {
        self.0.retain(|_, (_, used)| std::mem::take(used));
    }
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}
