//! The [`World`]: every object, and the state that they share.
//!
//! This file has the type itself, spawning and lookup, globals and the journal's readers. `schedule` runs a frame,
//! `frame` calls behaviours, and `object` and `pose` hold the methods of a single [`Object`].

mod clone;
mod components;
mod deferred;
mod frame;
mod hash;
mod interpolation;
mod keyed;
mod object;
mod pose;
mod schedule;
mod solids;
mod travel;
mod undo;

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use clone::CopiedObjects;
pub use hash::StateHasher;
pub use keyed::Keyed;
pub use object::{Object, ObjectRef, ObjectView};
pub use schedule::Stage;
pub use solids::SolidRay;
pub use undo::{Checkpoint, Delta};

use crate::column::Columns;
use crate::error::push_report;
use crate::hierarchy::Hierarchy;
use crate::journal::Journal;
use crate::objects::Objects;
use crate::{
    Assets, Change, Changed, Cursor, Error, GameObject, Input, Layer, Layers, Problem, Registry, Result, Time,
};

/// Buffers that are kept so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    pub objects: Vec<GameObject>,
    outcomes: Vec<components::Outcome>,
}

type Deferred = Box<dyn FnOnce(&mut World) -> Result + Send + Sync>;

/// Every object of a game, with the clock, the input and the assets.
///
/// ```
/// use orogen_core::World;
///
/// let mut world = World::new();
/// let cart = world.spawn("cart").at([10.0, 0.0, 0.0]).id();
/// let wheel = world.spawn("wheel").child_of(cart).at([1.0, 0.0, 0.0]).id();
/// assert_eq!(world.object(wheel).unwrap().position().x, 11.0);
/// ```
#[derive(Default)]
pub struct World {
    /// The clock.
    pub time: Time,
    /// The keyboard, the mouse, the gamepads and the actions bound to them.
    pub input: Input,
    /// Meshes, materials, textures and the like, by name or path.
    pub assets: Assets,
    /// The names of the layers.
    pub layers: Layers,
    /// The saved games.
    pub saves: crate::Saves,

    pub(crate) columns: Columns,
    pub(crate) scratch: Scratch,
    pub(crate) registry: Registry,
    pub(crate) objects: Objects,
    hierarchy: Hierarchy,
    pub(crate) journal: Journal,
    schedule: schedule::Schedule,
    interpolation: interpolation::Interpolation,
    globals: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    /// Behaviours waiting for `start`, by object and column.
    unstarted: Vec<(GameObject, usize)>,
    doomed: Vec<GameObject>,
    deferred: Vec<Deferred>,
    /// A behaviour is being called, somewhere up the stack.
    dispatching: bool,
    quitting: bool,
    /// An allocation whose address identifies this world.
    identity: Arc<()>,
    warnings: Vec<Problem>,
    failures: Vec<Problem>,
}

impl World {
    /// An empty world that knows no component types. A `Game` makes one with the engine's own
    /// types registered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an active object at the origin. The name may be empty, and need not be unique.
    pub fn spawn(&mut self, name: &str) -> Object<'_> {
        let object = self.objects.create();
        self.objects.rename(object.slot, name);
        self.hierarchy.insert(object.slot);
        self.journal.record(object.slot, Changed::SPAWNED);
        Object::new(self, object)
    }

    /// Destroys an object and its descendants when the current phase of the frame is over or, between frames, at the
    /// next [`flush`](Self::flush). Until then they can still be read by id, but they are not updated, found, cloned or
    /// saved. A stale id is ignored.
    pub fn destroy(&mut self, object: GameObject) {
        if self.exists(object) {
            self.doomed.push(object);
            self.objects.slots[object.slot()].doomed = true;
            self.objects.departures += 1;
            self.inherit_below(object.slot);
        }
    }

    /// Whether the object is there and not about to be destroyed.
    pub fn exists(&self, object: GameObject) -> bool {
        self.objects.get(object).is_some_and(|slot| !slot.doomed)
    }

    /// A counter that changes whenever an object is destroyed or becomes inactive. While it stays the same, every
    /// object in a cached list of active objects is still active.
    #[inline]
    pub fn departures(&self) -> u64 {
        self.objects.departures
    }

    /// The object to read, or `None` for a stale id.
    #[inline]
    pub fn object(&self, object: GameObject) -> Option<ObjectRef<'_>> {
        self.objects.get(object).map(|_| ObjectView::new(self, object))
    }

    /// The object that currently occupies a [slot](GameObject::slot).
    #[inline]
    pub fn object_in(&self, slot: usize) -> Option<ObjectRef<'_>> {
        self.objects.at(slot.try_into().ok()?).map(|object| ObjectView::new(self, object))
    }

    /// The object to change, or `None` for a stale id.
    #[inline]
    pub fn object_mut(&mut self, object: GameObject) -> Option<Object<'_>> {
        self.objects.get(object).is_some().then(|| Object::new(self, object))
    }

    /// An object with this name, active or not. If several have the name, the result is the same on every run.
    pub fn find(&self, name: &str) -> Option<GameObject> {
        self.find_all(name).next()
    }

    /// Every object with this name.
    pub fn find_all(&self, name: &str) -> impl Iterator<Item = GameObject> + use<'_> {
        self.objects.named(name).filter(|&object| self.exists(object))
    }

    /// The objects that have no parent, oldest first.
    pub fn roots(&self) -> impl Iterator<Item = GameObject> + use<'_> {
        self.existing(self.hierarchy.children(None))
    }

    /// Every object, each followed by its children in order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        let slots = self.hierarchy.children(None).flat_map(|root| self.hierarchy.subtree(root));
        self.existing(slots).map(move |object| ObjectView::new(self, object))
    }

    /// Which of two objects comes first in [`objects`](Self::objects). Destroyed ones come before all others. The cost
    /// is proportional to their depth, plus one pass over a list of siblings if that was reordered since the last call.
    pub fn hierarchy_order(&mut self, a: GameObject, b: GameObject) -> std::cmp::Ordering {
        match [a, b].map(|object| self.objects.get(object).is_some()) {
            [true, true] => self.hierarchy.compare(a.slot, b.slot),
            [a, b] => a.cmp(&b),
        }
    }

    /// How many objects there are, those about to be destroyed included.
    pub fn object_count(&self) -> usize {
        self.objects.count
    }

    fn existing<I: Iterator<Item = u32>>(&self, slots: I) -> impl Iterator<Item = GameObject> + use<'_, I> {
        slots.filter_map(|slot| self.objects.at(slot)).filter(|&object| self.exists(object))
    }

    #[inline]
    pub(crate) fn is_running(&self, object: GameObject) -> bool {
        self.objects.get(object).is_some_and(|slot| slot.active && !slot.doomed)
    }

    /// Recomputes the state that `slot` inherits from its parent, and returns whether it changed.
    fn inherit(&mut self, slot: u32) -> bool {
        let parent = self.hierarchy.parent(slot).map(|parent| self.objects.slots[parent as usize]);
        let entry = &mut self.objects.slots[slot as usize];
        let old = *entry;
        entry.active = entry.own_active && parent.is_none_or(|parent| parent.active);
        self.objects.departures += u64::from(old.active && !entry.active);
        entry.layer = entry.own_layer.or(parent.map(|parent| parent.layer)).unwrap_or_default();
        entry.doomed |= parent.is_some_and(|parent| parent.doomed);
        let new = *entry;

        let state_changed = (new.active, new.layer) != (old.active, old.layer);
        if state_changed {
            self.journal.record(slot, Changed::STATE);
        }
        if new.active && !old.active {
            self.queue_starts(slot);
        }
        if new.doomed && !old.doomed {
            self.doomed.extend(self.objects.at(slot));
        }
        state_changed || new.doomed != old.doomed
    }

    fn set_flags(&mut self, slot: u32, active: bool, layer: Option<Layer>) {
        let entry = &mut self.objects.slots[slot as usize];
        let old = *entry;
        (entry.own_active, entry.own_layer) = (active, layer);
        self.inherit_below(slot);
        let new = self.objects.slots[slot as usize];
        if (old.own_active, old.own_layer) != (active, layer) && (old.active, old.layer) == (new.active, new.layer) {
            self.journal.record(slot, Changed::FLAGS);
        }
    }

    /// Propagates the active state, the layer and pending destruction down from `root`, skipping unchanged subtrees.
    fn inherit_below(&mut self, root: u32) {
        self.inherit(root);
        let mut next = self.hierarchy.after(root, root, true);
        while let Some(slot) = next {
            let changed = self.inherit(slot);
            next = self.hierarchy.after(slot, root, changed);
        }
    }

    /// The global (singleton) of this type, if there is one. Globals suit a score or settings.
    pub fn global<T: Any>(&self) -> Option<&T> {
        self.globals.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The global of this type, created on first use. It outlives scenes.
    pub fn global_mut<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let value = self.globals.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        value.downcast_mut().expect("a global is filed under its own type")
    }

    /// Removes and returns the global of this type, so that it can be used while the world is borrowed.
    pub fn take_global<T: Any>(&mut self) -> Option<Box<T>> {
        self.globals.remove(&TypeId::of::<T>())?.downcast().ok()
    }

    /// Sets the global of this type.
    pub fn set_global<T: Any + Send + Sync>(&mut self, value: Box<T>) {
        self.globals.insert(TypeId::of::<T>(), value);
    }

    /// Calls `work` with the world and its global of this type, which is created on first use. The global is out of the
    /// world during the call, so `work` must not run a behaviour that needs it.
    pub fn with_global<T: Any + Default + Send + Sync, R>(&mut self, work: impl FnOnce(&mut T, &mut World) -> R) -> R {
        let mut value = self.take_global::<T>().unwrap_or_default();
        let result = work(&mut value, self);
        self.set_global(value);
        result
    }

    /// Starts a journal reader, which first sees every existing object as spawned. It is told of changes to the listed
    /// component types, or to all types for `None`. A behaviour's changes to its own fields are not recorded.
    pub fn watch(&mut self, components: Option<&[TypeId]>) -> Cursor {
        let slots = (0..self.objects.slots.len() as u32).filter(|&slot| self.objects.at(slot).is_some());
        self.journal.watch(components, slots)
    }

    /// Stops recording plain moves for a reader, so that a moving crowd costs it almost nothing.
    pub fn ignore_moves(&mut self, cursor: &Cursor) {
        self.journal.ignore_moves(cursor);
    }

    /// Whether `cursor` came from this world.
    pub fn is_watched_by(&self, cursor: &Cursor) -> bool {
        self.journal.has(cursor)
    }

    /// [Flushes](Self::flush), then fills `changes` with what this reader has not seen yet.
    pub fn read_changes(&mut self, cursor: &Cursor, changes: &mut Vec<Change>) {
        self.sift_changes(cursor, changes, |_| false);
    }

    /// Like [`read_changes`](Self::read_changes), but calls `take_move` with the slot of each object that only moved.
    /// If it returns true, that change is left out of `changes`. For a crowd, this saves most of the time.
    pub fn sift_changes(&mut self, cursor: &Cursor, changes: &mut Vec<Change>, take_move: impl FnMut(usize) -> bool) {
        self.flush();
        changes.clear();
        self.journal.drain(cursor, &self.objects, changes, take_move);
    }

    /// Runs `write` without recording its component changes for this reader.
    pub fn write_as(&mut self, cursor: &Cursor, write: impl FnOnce(&mut Self)) {
        self.journal.set_writing(cursor, true);
        write(self);
        self.journal.set_writing(cursor, false);
    }

    /// How many world poses have been recomputed since the world was made.
    pub fn transforms_updated(&self) -> u64 {
        self.hierarchy.updates
    }

    /// Asks the game to end after this frame.
    pub fn quit(&mut self) {
        self.quitting = true;
    }

    /// Whether [`quit`](Self::quit) was called.
    pub fn is_quitting(&self) -> bool {
        self.quitting
    }

    /// Records a warning for the user. The game prints it and carries on.
    pub fn warn(&mut self, problem: Problem) {
        push_report(&mut self.warnings, problem);
    }

    /// Takes the warnings noted so far.
    pub fn take_warnings(&mut self) -> Vec<Problem> {
        self.assets.take_warnings().into_iter().chain(self.warnings.drain(..)).collect()
    }

    /// Reports an error from a place that cannot return one, such as a behaviour. In a window the
    /// game prints it and carries on; without one, the step fails with it.
    pub fn fail(&mut self, error: Error) {
        for problem in error.problems() {
            push_report(&mut self.failures, problem.clone());
        }
    }

    /// Takes the errors reported so far.
    pub fn take_failures(&mut self) -> Result {
        self.failures.extend(self.input.take_problems());
        self.failures.append(&mut self.time.refusals);
        Error::unless_empty(std::mem::take(&mut self.failures))
    }
}
