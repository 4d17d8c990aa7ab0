//! Undo and redo of changes to objects, which keep their ids.
//!
//! A [`Checkpoint`] holds a copy of every object, and the journal says which objects may differ from it. So any kind of
//! edit can be undone, at a cost in proportion to the change.

use std::sync::Arc;

use super::World;
use crate::column::StoredComponent;
use crate::hierarchy::Place;
use crate::{Changed, Cursor, GameObject, Layer, Object, PreciseTransform};

#[derive(Clone)]
struct State {
    id: GameObject,
    name: Box<str>,
    local: PreciseTransform,
    flags: (bool, Option<Layer>),
    place: Place,
    /// Shared by the states between which no component changed.
    components: Arc<[Box<dyn StoredComponent>]>,
}

impl State {
    /// Captures the object in `slot`. If its components are unchanged since the state `same`, they are shared with it.
    fn of(world: &World, slot: u32, same: Option<&Self>) -> Option<Self> {
        let object = world.object_in(slot as usize)?;
        Some(Self {
            id: object.id(),
            name: object.name().into(),
            local: object.precise_local(),
            flags: (object.is_active_self(), object.own_layer()),
            place: world.hierarchy.place(slot),
            components: same.map_or_else(|| world.columns.keep(object.id()).collect(), |same| same.components.clone()),
        })
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (self.id, &self.name, self.local, self.flags, self.place)
            == (other.id, &other.name, other.local, other.flags, other.place)
            && Arc::ptr_eq(&self.components, &other.components)
    }
}

/// A snapshot of a world's objects, to which the world can be reverted. It is for a world that is being edited and not
/// run, because reverting calls no `on_add` and no `on_destroy`.
///
/// ```
/// use orogen_core::{Checkpoint, World};
///
/// let mut world = World::new();
/// let tree = world.spawn("tree").id();
/// let mut checkpoint = Checkpoint::of(&mut world);
/// world.destroy(tree);
/// let mut felling = checkpoint.advance(&mut world);
///
/// checkpoint.flip(&mut world, &mut felling);
/// assert!(world.exists(tree));
/// ```
pub struct Checkpoint {
    cursor: Cursor,
    states: Vec<Option<State>>,
}

/// One undo step. It holds the changed objects' states from before the step or, once it is undone, from after it.
pub struct Delta(Vec<(u32, Option<State>)>);

impl Delta {
    /// Whether no object changed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Checkpoint {
    /// Takes a snapshot of the world's objects.
    pub fn of(world: &mut World) -> Self {
        let mut checkpoint = Self { cursor: world.watch(None), states: Vec::new() };
        checkpoint.advance(world);
        checkpoint
    }

    /// Updates the snapshot to the world's current state, and returns the changes as an undo step.
    pub fn advance(&mut self, world: &mut World) -> Delta {
        let mut changes = Vec::new();
        world.read_changes(&self.cursor, &mut changes);
        self.states.resize(world.objects.slots.len(), None);
        let mut delta = Vec::new();
        let mut update = |slot: u32, what: Changed, neighbours: &mut Vec<u32>| {
            let old = &mut self.states[slot as usize];
            let same = old.as_ref().filter(|_| !what.any(Changed::SPAWNED | Changed::COMPONENT));
            let new = State::of(world, slot, same);
            if new != *old {
                neighbours.extend(old.iter().chain(&new).flat_map(|state| state.place.neighbours()));
                delta.push((slot, std::mem::replace(old, new)));
            }
        };
        // The journal does not report objects whose only change is a different neighbouring sibling.
        let mut neighbours = Vec::new();
        changes.iter().for_each(|change| update(change.slot as u32, change.what, &mut neighbours));
        neighbours.into_iter().for_each(|slot| update(slot, Changed::default(), &mut Vec::new()));
        Delta(delta)
    }

    /// Restores the world to the snapshot.
    pub fn revert(&mut self, world: &mut World) {
        let mut since = self.advance(world);
        self.swap(world, &mut since);
    }

    /// [Reverts](Self::revert), and then undoes or redoes `delta`. That must be the latest step that is done, or the
    /// earliest that is undone.
    pub fn flip(&mut self, world: &mut World, delta: &mut Delta) {
        self.revert(world);
        self.swap(world, delta);
    }

    fn swap(&mut self, world: &mut World, Delta(delta): &mut Delta) {
        delta.iter_mut().for_each(|(slot, state)| std::mem::swap(state, &mut self.states[*slot as usize]));
        let pairs = || delta.iter().map(|(slot, old)| (*slot, old.as_ref(), self.states[*slot as usize].as_ref()));
        let same = |a: Option<&State>, b: Option<&State>| a.map(|a| a.id) == b.map(|b| b.id);

        for (slot, old, new) in pairs() {
            let Some(object) = old.map(|old| old.id) else { continue };
            world.hierarchy.leave_place(slot);
            if !same(old, new) {
                world.columns.all.iter_mut().for_each(|column| column.discard(object));
                world.objects.release(slot);
                world.journal.record(slot, Changed::DESTROYED);
            }
        }
        let revived = pairs().filter(|(_, old, new)| !same(*old, *new)).filter_map(|(_, _, new)| Some(new?.id));
        let revived: Vec<_> = revived.collect();
        world.objects.revive(&revived);
        for object in revived {
            world.hierarchy.reset(object.slot);
            world.journal.record(object.slot, Changed::SPAWNED);
        }
        // The hierarchy cannot be walked until every object has its links.
        pairs()
            .filter_map(|(slot, _, new)| Some((slot, new?)))
            .for_each(|(slot, new)| world.hierarchy.set_place(slot, new.place));
        for (_, old, new) in pairs() {
            new.inspect(|state| world.restore(state, old.filter(|_| same(old, new))));
        }
        world.read_changes(&self.cursor, &mut Vec::new());
    }
}

impl World {
    /// Restores one object to the state `new`. `old` is its current state, or `None` if it was just revived.
    fn restore(&mut self, new: &State, old: Option<&State>) {
        let slot = new.id.slot;
        let is_moved = old.is_none_or(|old| old.place != new.place);
        if is_moved {
            self.hierarchy.invalidate(slot);
            self.journal.record(slot, Changed::PARENT);
        }
        self.hierarchy.set_local(slot, new.local);
        if is_moved || old.is_some_and(|old| old.flags != new.flags) {
            self.set_flags(slot, new.flags.0, new.flags.1);
        }
        if old.is_none_or(|old| old.name != new.name) {
            Object::new(self, new.id).set_name(&new.name);
        }
        if old.is_none_or(|old| !Arc::ptr_eq(&old.components, &new.components)) {
            for column in self.columns.all.iter_mut().filter(|column| column.rows.of(new.id).is_some()) {
                column.discard(new.id);
                self.journal.record_component(slot, column.type_id);
            }
            self.give(new.id, &new.components);
        }
    }

    pub(super) fn give(&mut self, object: GameObject, components: &[Box<dyn StoredComponent>]) {
        for component in components {
            self.journal.record_component(object.slot, component.give(&mut self.columns, object));
        }
        self.queue_starts(object.slot);
    }
}
