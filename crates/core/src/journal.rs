//! The change journal: what each reader has not seen yet, one entry per object.

use std::any::TypeId;
use std::ops::BitOr;
use std::sync::{Arc, Weak};

use crate::GameObject;
use crate::objects::Objects;

/// The kinds of change to an object. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changed(u8);

impl Changed {
    /// The object is new to this reader, so everything about it is.
    pub const SPAWNED: Self = Self(1);
    /// The object that this reader knew in the slot is gone.
    pub const DESTROYED: Self = Self(2);
    /// Its world pose changed, by its own doing or an ancestor's.
    pub const TRANSFORM: Self = Self(4);
    /// It was switched on or off, or its layer changed, by its own doing or an ancestor's.
    pub const STATE: Self = Self(8);
    /// It has a new name.
    pub const NAME: Self = Self(16);
    /// It has a new parent, or a new place among its siblings.
    pub const PARENT: Self = Self(32);
    /// A watched component was added, removed or borrowed mutably.
    pub const COMPONENT: Self = Self(64);
    /// Its own active flag or layer was set, but its ancestors keep that from making a difference.
    pub const FLAGS: Self = Self(128);

    /// Whether any of `kinds` is among these.
    #[inline]
    pub fn any(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }
}

impl BitOr for Changed {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// All that happened in one object slot since a reader last looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The [`GameObject::slot`] concerned.
    pub slot: usize,
    /// The object in that slot now, if any.
    pub object: Option<GameObject>,
    /// What changed. A slot that was reused has both `DESTROYED` and `SPAWNED`.
    pub what: Changed,
}

/// One reader's place in the journal, from [`World::watch`](crate::World::watch). Dropping it
/// ends the recording for that reader.
#[derive(Debug)]
pub struct Cursor(Arc<()>);

/// Each reader has its own set of changed slots. One that reads rarely, or never, therefore holds
/// nothing up and needs no more memory than one entry an object.
struct Reader {
    cursor: Weak<()>,
    components: Option<Vec<TypeId>>,
    ignores_moves: bool,
    changes: Vec<Changed>,
    slots: Vec<u32>,
    /// It is making changes to components itself.
    is_writing: bool,
}

impl Reader {
    #[inline]
    fn watches(&self, component: TypeId) -> bool {
        !self.is_writing && self.components.as_ref().is_none_or(|watched| watched.contains(&component))
    }

    #[inline]
    fn record(&mut self, slot: u32, what: Changed) {
        if self.ignores_moves && what == Changed::TRANSFORM {
            return;
        }
        if self.changes.len() <= slot as usize {
            self.changes.resize(slot as usize + 1, Changed::default());
        }
        let entry = &mut self.changes[slot as usize];
        if *entry == Changed::default() {
            self.slots.push(slot);
        }
        *entry = *entry | what;
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    readers: Vec<Reader>,
}

impl Journal {
    pub fn watch(&mut self, components: Option<&[TypeId]>, existing: impl Iterator<Item = u32>) -> Cursor {
        let cursor = Cursor(Arc::new(()));
        let mut reader = Reader {
            cursor: Arc::downgrade(&cursor.0),
            components: components.map(<[TypeId]>::to_vec),
            ignores_moves: false,
            changes: Vec::new(),
            slots: Vec::new(),
            is_writing: false,
        };
        existing.for_each(|slot| reader.record(slot, Changed::SPAWNED));
        self.readers.push(reader);
        cursor
    }

    #[inline]
    pub fn record(&mut self, slot: u32, what: Changed) {
        for reader in &mut self.readers {
            reader.record(slot, what);
        }
    }

    #[inline]
    pub fn record_component(&mut self, slot: u32, component: TypeId) {
        for reader in &mut self.readers {
            if reader.watches(component) {
                reader.record(slot, Changed::COMPONENT);
            }
        }
    }

    /// For many slots at once: a change to `component` in each, and a move in those that say so.
    pub fn record_crowd(&mut self, component: TypeId, slots: impl Iterator<Item = (u32, bool)> + Clone) {
        for reader in &mut self.readers {
            let in_all = if reader.watches(component) { Changed::COMPONENT } else { Changed::default() };
            for (slot, moved) in slots.clone().filter(|&(_, moved)| moved || in_all != Changed::default()) {
                reader.record(slot, if moved { in_all | Changed::TRANSFORM } else { in_all });
            }
        }
    }

    fn position(&self, cursor: &Cursor) -> Option<usize> {
        self.readers.iter().position(|reader| reader.cursor.as_ptr() == Arc::as_ptr(&cursor.0))
    }

    pub fn set_writing(&mut self, cursor: &Cursor, is_writing: bool) {
        if let Some(index) = self.position(cursor) {
            self.readers[index].is_writing = is_writing;
        }
    }

    pub fn has(&self, cursor: &Cursor) -> bool {
        self.position(cursor).is_some()
    }

    pub fn drain(
        &mut self,
        cursor: &Cursor,
        objects: &Objects,
        into: &mut Vec<Change>,
        mut take_move: impl FnMut(usize) -> bool,
    ) {
        let Some(index) = self.position(cursor) else { return };
        let Reader { slots, changes, .. } = &mut self.readers[index];
        for slot in slots.drain(..) {
            let what = std::mem::take(&mut changes[slot as usize]);
            if what != Changed::TRANSFORM || !take_move(slot as usize) {
                into.push(Change { slot: slot as usize, object: objects.at(slot), what });
            }
        }
    }

    pub fn ignore_moves(&mut self, cursor: &Cursor) {
        self.position(cursor).into_iter().for_each(|index| self.readers[index].ignores_moves = true);
    }

    pub fn drop_abandoned_readers(&mut self) {
        self.readers.retain(|reader| reader.cursor.strong_count() > 0);
    }
}
