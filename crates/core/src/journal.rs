//! The change journal. For each reader, it keeps one entry for each object that changed since the reader last looked.

use std::any::TypeId;
use std::ops::BitOr;
use std::sync::{Arc, Weak};

use crate::index::Indexes;
use crate::objects::Objects;
use crate::{Component, GameObject};

/// The kinds of change to an object. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changed(u8);

impl Changed {
    /// The object is new to this reader, which should treat all of it as changed.
    pub const SPAWNED: Self = Self(1);
    /// The object that this reader knew in the slot is gone.
    pub const DESTROYED: Self = Self(2);
    /// The object's world pose changed, directly or through an ancestor.
    pub const TRANSFORM: Self = Self(4);
    /// The object's active state or layer changed, directly or through an ancestor.
    pub const STATE: Self = Self(8);
    /// The object was renamed.
    pub const NAME: Self = Self(16);
    /// The object has a new parent, or a new position among its siblings.
    pub const PARENT: Self = Self(32);
    /// A watched component was added, removed or borrowed mutably.
    pub const COMPONENT: Self = Self(64);
    /// The object's own active flag or layer was set, but its effective state is unchanged because of its ancestors.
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
    /// A bit for each of the reader's watched components that changed. The eighth and later ones share the last bit.
    components: u8,
}

/// A reader's entry for one slot.
#[derive(Clone, Copy, Default)]
struct Entry {
    what: Changed,
    components: u8,
}

/// Returns a component's bit among those that a reader watches, or 0 if it is not watched.
#[inline]
fn component_bit(watched: Option<&[TypeId]>, component: TypeId) -> u8 {
    let Some(watched) = watched else { return 1 };
    watched.iter().position(|known| *known == component).map_or(0, |place| 1 << place.min(7))
}

/// A handle to one journal reader, from [`World::watch`](crate::World::watch). Dropping it ends the recording for that
/// reader.
#[derive(Debug)]
pub struct Cursor(Arc<Option<Vec<TypeId>>>);

impl Cursor {
    /// Whether the `T` of the changed object may have been added, removed or borrowed mutably. The answer is exact for
    /// the first seven types that the reader watches. For a newly spawned object, it is true for every watched type.
    #[inline]
    pub fn has_changed<T: Component>(&self, change: &Change) -> bool {
        let bit = component_bit(self.0.as_deref(), TypeId::of::<T>());
        bit != 0 && (change.components & bit != 0 || change.what.any(Changed::SPAWNED))
    }
}

/// One reader's set of changed slots. A reader that reads rarely or never does not delay the others, and needs at most
/// one entry for each object.
struct Reader {
    cursor: Weak<Option<Vec<TypeId>>>,
    components: Option<Vec<TypeId>>,
    ignores_moves: bool,
    changes: Vec<Entry>,
    slots: Vec<u32>,
    /// Whether the reader itself is changing components. Those changes are not recorded for it.
    is_writing: bool,
}

impl Reader {
    /// The bit to record for a change to a component, or 0 if this reader ignores the change.
    #[inline]
    fn bit_of(&self, component: TypeId) -> u8 {
        if self.is_writing { 0 } else { component_bit(self.components.as_deref(), component) }
    }

    #[inline]
    fn record(&mut self, slot: u32, what: Changed, components: u8) {
        if self.ignores_moves && what == Changed::TRANSFORM {
            return;
        }
        if self.changes.len() <= slot as usize {
            self.changes.resize(slot as usize + 1, Entry::default());
        }
        let entry = &mut self.changes[slot as usize];
        if entry.what == Changed::default() {
            self.slots.push(slot);
        }
        *entry = Entry { what: entry.what | what, components: entry.components | components };
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    readers: Vec<Reader>,
    pub indexes: Indexes,
}

impl Journal {
    pub fn watch(&mut self, components: Option<&[TypeId]>, existing: impl Iterator<Item = u32>) -> Cursor {
        let cursor = Cursor(Arc::new(components.map(<[TypeId]>::to_vec)));
        let mut reader = Reader {
            cursor: Arc::downgrade(&cursor.0),
            components: components.map(<[TypeId]>::to_vec),
            ignores_moves: false,
            changes: Vec::new(),
            slots: Vec::new(),
            is_writing: false,
        };
        existing.for_each(|slot| reader.record(slot, Changed::SPAWNED, 0));
        self.readers.push(reader);
        cursor
    }

    #[inline]
    pub fn record(&mut self, slot: u32, what: Changed) {
        for reader in &mut self.readers {
            reader.record(slot, what, 0);
        }
    }

    #[inline]
    pub fn record_component(&mut self, slot: u32, component: TypeId) {
        self.indexes.note(component, slot);
        for reader in &mut self.readers {
            let bit = reader.bit_of(component);
            if bit != 0 {
                reader.record(slot, Changed::COMPONENT, bit);
            }
        }
    }

    /// Records a change to `component` in many slots at once, and a move for each slot whose flag is true.
    pub fn record_crowd(&mut self, component: TypeId, slots: impl Iterator<Item = (u32, bool)> + Clone) {
        self.indexes.forget(component);
        for reader in &mut self.readers {
            let bit = reader.bit_of(component);
            let in_all = if bit != 0 { Changed::COMPONENT } else { Changed::default() };
            for (slot, moved) in slots.clone().filter(|&(_, moved)| moved || in_all != Changed::default()) {
                reader.record(slot, if moved { in_all | Changed::TRANSFORM } else { in_all }, bit);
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
            let Entry { what, components } = std::mem::take(&mut changes[slot as usize]);
            if what != Changed::TRANSFORM || !take_move(slot as usize) {
                into.push(Change { slot: slot as usize, object: objects.at(slot), what, components });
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
