//! Hash indexes for finding a component by a key in constant time.
//!
//! An index is built by its first lookup. From then on, the journal records each slot whose component of that type is
//! added or borrowed mutably, and a lookup indexes those slots first. Entries are never removed. Instead, a lookup
//! verifies what it finds, and an index that is mostly stale is rebuilt.

use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::GameObject;

#[derive(Default)]
pub(crate) struct KeyIndex {
    /// The objects for each hash of a key. It is `None` until the first lookup, and after too many changes.
    pub objects: Option<FxHashMap<u64, Vec<GameObject>>>,
    /// How many more changes may be recorded before the index is rebuilt.
    pub budget: usize,
    pub changed: Vec<u32>,
}

/// The index of each type that has one.
#[derive(Default)]
pub(crate) struct Indexes(pub Vec<(TypeId, Mutex<KeyIndex>)>);

impl Indexes {
    #[inline]
    pub fn note(&mut self, component: TypeId, slot: u32) {
        let Some((_, index)) = self.0.iter_mut().find(|(indexed, _)| *indexed == component) else { return };
        let index = index.get_mut().unwrap_or_else(PoisonError::into_inner);
        if index.budget > 0 {
            index.budget -= 1;
            index.changed.push(slot);
        } else {
            *index = KeyIndex::default();
        }
    }

    /// Discards a type's index, because all of its components may have changed. The next lookup rebuilds it.
    pub fn forget(&mut self, component: TypeId) {
        self.0.iter_mut().filter(|(indexed, _)| *indexed == component).for_each(|(_, index)| *index = Mutex::default());
    }
}
