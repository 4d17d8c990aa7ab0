//! An object's id as a light userdata, which is a pointer that Luau only compares and hashes.
//!
//! Luau hashes the low 32 bits, so they decide the iteration order of a table whose keys are objects. On every platform
//! those bits are the object's serial number. A 64-bit pointer has the slot in its high half. A 32-bit pointer has no
//! room for it, so there a table maps serial numbers to slots.

use std::ffi::c_void;

use orogen_core::{GameObject, World};

#[inline(always)]
pub(crate) fn to_pointer(object: GameObject) -> *mut c_void {
    if IS_NARROW {
        TABLE.with_borrow_mut(|table| table.insert(object));
    }
    std::ptr::without_provenance_mut(object.to_bits() as usize)
}

#[inline(always)]
pub(crate) fn from_pointer(pointer: *mut c_void) -> GameObject {
    if IS_NARROW {
        TABLE.with_borrow(|table| table.get(pointer.addr() as u32))
    } else {
        GameObject::from_bits(pointer.addr() as u64)
    }
}

/// Removes destroyed objects from the table, once it has grown. Call this in every frame.
pub(crate) fn prune(world: &World) {
    if IS_NARROW {
        TABLE.with_borrow_mut(|table| table.prune(world));
    }
}

const IS_NARROW: bool = usize::BITS < 64;

thread_local! {
    /// Only the browser has 32-bit pointers, and a page runs one game at a time.
    static TABLE: std::cell::RefCell<Table> = Default::default();
}

/// The objects that Luau was given, by serial number.
#[derive(Default)]
struct Table {
    objects: rustc_hash::FxHashMap<u32, GameObject>,
    /// The table's size after the last pruning.
    kept: usize,
}

impl Table {
    fn insert(&mut self, object: GameObject) {
        self.objects.insert(object.to_bits() as u32, object);
    }

    /// Looks up a serial number. A pruned object gets a slot that no object has, so it still reads as destroyed.
    fn get(&self, serial: u32) -> GameObject {
        let forgotten = || GameObject::from_bits(GameObject::NONE.to_bits() | u64::from(serial));
        self.objects.get(&serial).copied().unwrap_or_else(forgotten)
    }

    fn prune(&mut self, world: &World) {
        if self.objects.len() > 2 * self.kept + 1024 {
            self.objects.retain(|_, object| world.object(*object).is_some());
            self.kept = self.objects.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_serial_number_never_finds_another_object_and_the_table_stays_small() {
        let (mut world, mut table) = (World::new(), Table::default());
        let [stays, first] = ["stays", "first"].map(|name| world.spawn(name).id());
        table.insert(stays);
        let mut last = first;
        for _ in 0..5000 {
            table.insert(last);
            world.destroy(last);
            world.flush();
            last = world.spawn("next").id();
            table.prune(&world);
        }
        assert_eq!(last.slot(), first.slot());
        assert!(table.objects.len() < 1100);
        assert_eq!(table.get(stays.to_bits() as u32), stays);
        let stale = table.get(first.to_bits() as u32);
        assert!(world.object(stale).is_none() && stale.to_bits() as u32 == first.to_bits() as u32);
    }
}
