//! Our own data for rapier's bodies and colliders.

use std::ops::{Index, IndexMut};

use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

/// A handle that has an index in one of rapier's dense arenas.
pub(crate) trait ArenaIndex: Copy {
    fn place(self) -> usize;
}

impl ArenaIndex for RigidBodyHandle {
    fn place(self) -> usize {
        self.into_raw_parts().0 as usize
    }
}

impl ArenaIndex for ColliderHandle {
    fn place(self) -> usize {
        self.into_raw_parts().0 as usize
    }
}

/// A side table indexed by rapier's handles, which must still be valid.
pub(crate) struct Table<T> {
    values: Vec<Option<T>>,
    count: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: Vec::new(), count: 0 }
    }
}

impl<T> Table<T> {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn insert(&mut self, handle: impl ArenaIndex, value: T) {
        self.values.resize_with(self.values.len().max(handle.place() + 1), || None);
        self.count += usize::from(self.values[handle.place()].replace(value).is_none());
    }

    pub fn remove(&mut self, handle: impl ArenaIndex) -> Option<T> {
        self.values.get_mut(handle.place())?.take().inspect(|_| self.count -= 1)
    }

    pub fn get(&self, handle: impl ArenaIndex) -> Option<&T> {
        self.values.get(handle.place())?.as_ref()
    }

    pub fn get_mut(&mut self, handle: impl ArenaIndex) -> Option<&mut T> {
        self.values.get_mut(handle.place())?.as_mut()
    }
}

impl<T, H: ArenaIndex> Index<H> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        self.values[handle.place()].as_ref().expect("the handle is live")
    }
}

impl<T, H: ArenaIndex> IndexMut<H> for Table<T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        self.values[handle.place()].as_mut().expect("the handle is live")
    }
}
