//! Finding an object by the key of one of its components.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxBuildHasher;

use crate::index::KeyIndex;
use crate::{Component, GameObject, World};

/// A component with a string key, by which [`World::find_by_key`] can find it.
pub trait Keyed: Component {
    /// The component's key, if it has one.
    fn key(&self) -> Option<&str>;
}

impl World {
    /// Keeps an index of a component's keys, so that [`find_by_key`](Self::find_by_key) needn't look at each.
    pub fn index_keys<T: Keyed>(&mut self) {
        let indexes = &mut self.journal.indexes.0;
        if indexes.iter().all(|(indexed, _)| *indexed != TypeId::of::<T>()) {
            indexes.push((TypeId::of::<T>(), Mutex::default()));
        }
    }

    /// Returns the object whose `T` has this key. If several do, it is the first that [`each`](Self::each) gives.
    pub fn find_by_key<T: Keyed>(&self, key: &str) -> Option<GameObject> {
        let Some((_, index)) = self.journal.indexes.0.iter().find(|(indexed, _)| *indexed == TypeId::of::<T>()) else {
            return self.each::<T>().find(|(_, value)| value.key() == Some(key)).map(|(object, _)| object);
        };
        let KeyIndex { objects, budget, changed } = &mut *index.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = &self.columns.get::<T>()?.rows;
        let is_new = objects.is_none();
        if is_new {
            *budget = rows.owners.len() + 1024;
        }
        let objects = objects.get_or_insert_default();
        let all = rows.owners.iter().copied().take_while(|_| is_new);
        for object in all.chain(changed.drain(..).filter_map(|slot| self.objects.at(slot))) {
            if let Some(key) = self.get::<T>(object).and_then(T::key) {
                objects.entry(FxBuildHasher.hash_one(key)).or_default().push(object);
            }
        }
        let has_key =
            |object: &GameObject| self.exists(*object) && self.get::<T>(*object).and_then(T::key) == Some(key);
        objects.get(&FxBuildHasher.hash_one(key))?.iter().copied().filter(has_key).min_by_key(|&object| rows.of(object))
    }
}
