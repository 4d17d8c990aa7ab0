//! Component storage: one sparse set for each type.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicPtr, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::behaviour::{Phase, Runner};
use crate::{Component, GameObject};

const ABSENT: u32 = u32::MAX;

/// The sparse-set index: which objects have a component, and in which row.
#[derive(Default)]
pub(crate) struct Rows {
    by_slot: Vec<u32>,
    pub owners: Vec<GameObject>,
    /// Whether the behaviour in each row has had its `start`.
    pub started: Vec<bool>,
}

impl Rows {
    #[inline]
    pub fn of(&self, object: GameObject) -> Option<usize> {
        let row = *self.by_slot.get(object.slot())? as usize;
        (*self.owners.get(row)? == object).then_some(row)
    }

    /// Iterates in parallel over each row's owner and the owner's entry in `table`, which is indexed by slot.
    pub fn par_entries<'a, T: Send>(
        &'a self,
        table: &'a mut [T],
    ) -> impl IndexedParallelIterator<Item = (GameObject, &'a mut T)> {
        // An `AtomicPtr` only because a plain pointer cannot be shared between threads.
        let (length, start) = (table.len(), AtomicPtr::new(table.as_mut_ptr()));
        self.owners.par_iter().enumerate().map(move |(row, &owner)| {
            assert!(owner.slot() < length && self.by_slot[owner.slot()] as usize == row);
            #[expect(unsafe_code, reason = "the borrow checker cannot see that the rows have different entries")]
            // SAFETY: the entry is inside the table, which stays borrowed, and no other row has the same entry.
            (owner, unsafe { &mut *start.load(Ordering::Relaxed).add(owner.slot()) })
        })
    }

    fn push(&mut self, object: GameObject) {
        if self.by_slot.len() <= object.slot() {
            self.by_slot.resize(object.slot() + 1, ABSENT);
        }
        self.by_slot[object.slot()] = self.owners.len() as u32;
        self.owners.push(object);
        self.started.push(false);
    }

    fn swap_remove(&mut self, row: usize) {
        self.by_slot[self.owners.swap_remove(row).slot()] = ABSENT;
        self.started.swap_remove(row);
        if let Some(moved) = self.owners.get(row) {
            self.by_slot[moved.slot()] = row as u32;
        }
    }
}

/// A type-erased `Vec<Option<T>>`. A value is `None` only while that behaviour is taken out for a call.
trait Values: Any + Send + Sync {
    fn discard(&mut self, row: usize);
    fn push_copy(&mut self, row: usize) -> bool;
    fn keep(&self, row: usize) -> Option<Box<dyn StoredComponent>>;
}

/// A type-erased clone of a component, held outside any world.
pub(crate) trait StoredComponent: Send + Sync {
    /// Attaches a clone to an object that has no component of this type, and returns the type.
    fn give(&self, columns: &mut Columns, object: GameObject) -> TypeId;
    fn is_cloned(&self) -> bool;
}

impl<T: Component> StoredComponent for T {
    fn give(&self, columns: &mut Columns, object: GameObject) -> TypeId {
        let index = columns.index::<T>();
        columns.all[index].push(object, self.clone());
        TypeId::of::<T>()
    }

    fn is_cloned(&self) -> bool {
        T::CLONED
    }
}

impl<T: Component> Values for Vec<Option<T>> {
    fn discard(&mut self, row: usize) {
        self.swap_remove(row);
    }

    fn push_copy(&mut self, row: usize) -> bool {
        let copied = T::CLONED && self[row].is_some();
        if copied {
            self.push(self[row].clone());
        }
        copied
    }

    fn keep(&self, row: usize) -> Option<Box<dyn StoredComponent>> {
        Some(Box::new(self[row].clone()?))
    }
}

pub(crate) struct Column {
    pub type_id: TypeId,
    pub type_name: &'static str,
    pub saved: bool,
    pub runner: Option<Runner>,
    /// The phases that this behaviour was found not to implement.
    pub unused_phases: Vec<Phase>,
    pub rows: Rows,
    values: Box<dyn Values>,
}

impl Column {
    #[inline]
    pub fn values<T: Component>(&self) -> &[Option<T>] {
        (&*self.values as &dyn Any).downcast_ref::<Vec<Option<T>>>().expect("a column holds its own type")
    }

    #[inline]
    pub fn split<T: Component>(&mut self) -> (&mut Rows, &mut Vec<Option<T>>) {
        let values = (&mut *self.values as &mut dyn Any).downcast_mut().expect("a column holds its own type");
        (&mut self.rows, values)
    }

    /// Adds the component to an object that has none.
    pub fn push<T: Component>(&mut self, object: GameObject, value: T) {
        let (rows, values) = self.split();
        rows.push(object);
        values.push(Some(value));
    }

    /// Removes the object's row. Returns its value, unless that is taken out for a call, and whether it had started.
    pub fn take<T: Component>(&mut self, object: GameObject) -> Option<(Option<T>, bool)> {
        let (rows, values) = self.split();
        let row = rows.of(object)?;
        let started = rows.started[row];
        rows.swap_remove(row);
        Some((values.swap_remove(row), started))
    }

    pub fn discard(&mut self, object: GameObject) {
        if let Some(row) = self.rows.of(object) {
            self.rows.swap_remove(row);
            self.values.discard(row);
        }
    }

    /// Attaches a clone of `from`'s component to `to`. Returns whether there was one to clone.
    pub fn copy(&mut self, from: GameObject, to: GameObject) -> bool {
        let copied = self.rows.of(from).is_some_and(|row| self.values.push_copy(row));
        if copied {
            self.rows.push(to);
        }
        copied
    }
}

#[derive(Default)]
pub(crate) struct Columns {
    /// In the order of first use, which is the order in which behaviours run.
    pub all: Vec<Column>,
    by_type: FxHashMap<TypeId, usize>,
}

impl Columns {
    #[inline]
    pub fn get<T: Component>(&self) -> Option<&Column> {
        self.of_type(TypeId::of::<T>())
    }

    #[inline]
    pub fn of_type(&self, type_id: TypeId) -> Option<&Column> {
        self.by_type.get(&type_id).map(|&index| &self.all[index])
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut Column> {
        self.by_type.get(&TypeId::of::<T>()).map(|&index| &mut self.all[index])
    }

    /// Clones of all of an object's components.
    pub fn keep(&self, object: GameObject) -> impl Iterator<Item = Box<dyn StoredComponent>> {
        self.all.iter().filter_map(move |column| column.values.keep(column.rows.of(object)?))
    }

    /// Returns the index of `T`'s column, creating the column if needed.
    pub fn index<T: Component>(&mut self) -> usize {
        *self.by_type.entry(TypeId::of::<T>()).or_insert_with(|| {
            self.all.push(Column {
                type_id: TypeId::of::<T>(),
                type_name: std::any::type_name::<T>(),
                saved: T::SAVED,
                runner: T::RUNNER,
                unused_phases: Vec::new(),
                rows: Rows::default(),
                values: Box::new(Vec::<Option<T>>::new()),
            });
            self.all.len() - 1
        })
    }
}
