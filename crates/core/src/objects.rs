//! The table of live objects: ids, names, active flags and layers.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Layer;

/// The id of an object in a [`World`](crate::World). It is cheap to copy and safe to keep: once
/// the object is destroyed the id finds nothing. It could repeat only after the world has made 2³² more objects.
///
/// In a component's field it is saved as the object's `id`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameObject {
    pub(crate) slot: u32,
    /// How many objects the world had made, this one included.
    serial: u32,
}

impl GameObject {
    /// An id that never finds an object. It is the default, and `null` in a scene file.
    pub const NONE: Self = Self { slot: u32::MAX, serial: 0 };

    /// A small index, unique among live objects and reused afterwards, for keying dense tables.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// The id as a number, for scripts. The low 32 bits alone are unique within a world.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.slot) << 32 | u64::from(self.serial)
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: (bits >> 32) as u32, serial: bits as u32 }
    }
}

impl Default for GameObject {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Debug for GameObject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "GameObject({}v{})", self.slot, self.serial)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    serial: u32,
    alive: bool,
    /// Destruction was asked for and has not happened yet.
    pub doomed: bool,
    pub own_active: bool,
    /// This object and all of its ancestors are active.
    pub active: bool,
    pub own_layer: Option<Layer>,
    /// The effective layer: `own_layer`, or else the parent's layer.
    pub layer: Layer,
}

#[derive(Default)]
pub(crate) struct Objects {
    pub slots: Vec<Slot>,
    free: Vec<u32>,
    names: Vec<Option<Arc<str>>>,
    by_name: FxHashMap<Arc<str>, NamedSlots>,
    pub count: usize,
    /// See [`World::departures`](crate::World::departures).
    pub departures: u64,
    last_serial: u32,
}

impl Objects {
    pub fn create(&mut self) -> GameObject {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.names.push(None);
            self.slots.len() as u32 - 1
        });
        // Serial number 0 is reserved for `GameObject::NONE`.
        let serial = self.last_serial.wrapping_add(1).max(1);
        self.last_serial = serial;
        self.slots[slot as usize] = Slot { serial, alive: true, own_active: true, active: true, ..Slot::default() };
        self.count += 1;
        GameObject { slot, serial }
    }

    pub fn release(&mut self, slot: u32) {
        self.rename(slot, "");
        self.slots[slot as usize].alive = false;
        self.count -= 1;
        self.free.push(slot);
    }

    /// Restores released objects to their original slots, which must be free.
    pub fn revive(&mut self, objects: &[GameObject]) {
        for &GameObject { slot, serial } in objects {
            self.slots[slot as usize] = Slot { serial, alive: true, own_active: true, active: true, ..Slot::default() };
        }
        self.count += objects.len();
        if !objects.is_empty() {
            self.free.retain(|&slot| !self.slots[slot as usize].alive);
        }
    }

    #[inline]
    pub fn get(&self, object: GameObject) -> Option<&Slot> {
        self.slots.get(object.slot()).filter(|slot| slot.alive && slot.serial == object.serial)
    }

    /// The live object in `slot`, if any.
    #[inline]
    pub fn at(&self, slot: u32) -> Option<GameObject> {
        let entry = self.slots.get(slot as usize)?;
        entry.alive.then_some(GameObject { slot, serial: entry.serial })
    }

    pub fn name(&self, slot: u32) -> &str {
        self.names[slot as usize].as_deref().unwrap_or("")
    }

    pub fn rename(&mut self, slot: u32, name: &str) {
        if let Some(old) = self.names[slot as usize].take()
            && let Entry::Occupied(mut entry) = self.by_name.entry(old)
        {
            let NamedSlots { first, others } = entry.get_mut();
            if *first != slot {
                others.remove(&slot);
            } else if let Some(next) = others.pop_first() {
                *first = next;
            } else {
                entry.remove();
            }
        }
        if name.is_empty() {
            return;
        }
        let entry = self.by_name.entry(name.into());
        self.names[slot as usize] = Some(entry.key().clone());
        let NamedSlots { first, others } = entry.or_insert(NamedSlots { first: slot, others: BTreeSet::new() });
        if *first != slot {
            others.insert(std::mem::replace(first, slot.min(*first)).max(slot));
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = GameObject> + use<'_> {
        let slots = self.by_name.get(name).into_iter().flat_map(|it| [&it.first].into_iter().chain(&it.others));
        slots.filter_map(|&slot| self.at(slot))
    }
}

/// The slots that share a name, in order. Most names have a single slot, which needs no allocation.
struct NamedSlots {
    first: u32,
    others: BTreeSet<u32>,
}
