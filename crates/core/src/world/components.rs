//! Adding, finding and walking components.

use std::any::TypeId;

use rayon::prelude::*;

use super::World;
use crate::{Component, GameObject, Object, PreciseTransform, Transform};

/// What [`World::par_each`] did to one object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Still,
    /// The object moved, and has no parent and no children, so no stored pose depends on it.
    MovedAlone,
    Moved,
    Refused,
}

impl World {
    /// The types of an object's components and behaviours, registered or not.
    pub fn component_types(&self, object: GameObject) -> impl Iterator<Item = TypeId> {
        self.columns.all.iter().filter(move |column| column.rows.of(object).is_some()).map(|column| column.type_id)
    }

    /// The object's component of this type.
    #[inline]
    pub fn get<T: Component>(&self, object: GameObject) -> Option<&T> {
        let column = self.columns.get::<T>()?;
        column.values()[column.rows.of(object)?].as_ref()
    }

    /// The object's component of this type, mutably. The journal counts it as changed.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, object: GameObject) -> Option<&mut T> {
        let (rows, values) = self.columns.get_mut::<T>()?.split();
        let value = values[rows.of(object)?].as_mut()?;
        self.journal.record_component(object.slot, TypeId::of::<T>());
        Some(value)
    }

    /// Attaches a component to an object, in place of any of the same type. A destroyed object is left alone.
    pub fn add<T: Component>(&mut self, object: GameObject, component: T) {
        if let Some(mut object) = self.object_mut(object) {
            object.add(component);
        }
    }

    /// An object that has this component, active or not.
    pub fn find_with<T: Component>(&self) -> Option<GameObject> {
        self.columns.get::<T>()?.rows.owners.iter().copied().find(|&object| self.exists(object))
    }

    /// Every object that has a component of this type, in the order of [`objects`](Self::objects). The time that it
    /// takes depends on their number, and not on the size of the world.
    pub fn objects_with(&mut self, component: TypeId) -> Vec<GameObject> {
        let column = self.columns.of_type(component);
        let owners = column.into_iter().flat_map(|column| column.rows.owners.iter().copied());
        let mut found: Vec<_> = owners.filter(|&object| self.exists(object)).collect();
        found.sort_by(|a, b| self.hierarchy.compare(a.slot, b.slot));
        found
    }

    /// Every component of this type with its object, active or not.
    pub fn each<T: Component>(&self) -> impl Iterator<Item = (GameObject, &T)> {
        let rows =
            self.columns.get::<T>().into_iter().flat_map(|column| column.rows.owners.iter().zip(column.values()));
        rows.filter(|(object, _)| self.exists(**object)).filter_map(|(&object, value)| Some((object, value.as_ref()?)))
    }

    /// Every component of this type, mutably. The journal counts each one visited as changed.
    pub fn each_mut<T: Component>(&mut self) -> impl Iterator<Item = (GameObject, &mut T)> {
        let Self { columns, objects, journal, .. } = self;
        let rows = columns.get_mut::<T>().into_iter().flat_map(|column| {
            let (rows, values) = column.split::<T>();
            rows.owners.iter().zip(values)
        });
        rows.filter(|(object, _)| !objects.slots[object.slot()].doomed).filter_map(|(&object, value)| {
            journal.record_component(object.slot, TypeId::of::<T>());
            Some((object, value.as_mut()?))
        })
    }

    /// Calls `work` on all cores for each active object that has a `T`, with that component and
    /// the object's local transform. For crowds, it is much cheaper than a behaviour on each.
    ///
    /// ```
    /// # use orogen_core::{Component, World};
    /// # #[derive(Clone)] struct Velocity(glam::Vec3);
    /// # impl Component for Velocity {}
    /// # let mut world = World::new();
    /// let delta = world.time.delta();
    /// world.par_each(|velocity: &mut Velocity, transform| transform.position += velocity.0 * delta);
    /// ```
    pub fn par_each<T: Component>(&mut self, work: impl Fn(&mut T, &mut Transform) + Sync) {
        self.par_each_precise(|value, precise| {
            let mut transform = precise.rounded();
            work(value, &mut transform);
            *precise = precise.edited(transform);
        });
    }

    /// [`par_each`](Self::par_each) with double-precision positions, for a crowd that moves far from the origin.
    pub fn par_each_precise<T: Component>(&mut self, work: impl Fn(&mut T, &mut PreciseTransform) + Sync) {
        const FEWEST_PER_TASK: usize = 2048;

        let Some(column) = self.columns.get_mut::<T>() else { return };
        let (rows, values) = column.split::<T>();
        let runs = |object: GameObject| {
            let slot = &self.objects.slots[object.slot()];
            slot.active && !slot.doomed
        };
        let (outcomes, (locals, is_alone)) = (&mut self.scratch.outcomes, self.hierarchy.locals_mut());
        let call = |((object, local), value): ((GameObject, &mut PreciseTransform), &mut Option<T>)| {
            let Some(value) = value.as_mut().filter(|_| runs(object)) else { return Outcome::Still };
            let mut transform = *local;
            work(value, &mut transform);
            match transform.sanitised() {
                None => Outcome::Refused,
                Some(transform) if transform == *local => Outcome::Still,
                Some(transform) => {
                    *local = transform;
                    if is_alone(object.slot) { Outcome::MovedAlone } else { Outcome::Moved }
                }
            }
        };
        rows.par_entries(locals).zip(values).with_min_len(FEWEST_PER_TASK).map(call).collect_into_vec(outcomes);
        drop(is_alone);

        let (all, mut refused) = (rows.owners.iter().zip(&*outcomes), None);
        let alone = all.clone().map(|(object, outcome)| (object.slot, *outcome == Outcome::MovedAlone));
        self.journal.record_crowd(TypeId::of::<T>(), alone);
        let mut moved_alone = 0;
        for (&object, outcome) in all {
            match outcome {
                Outcome::Moved => self.hierarchy.invalidate(object.slot),
                Outcome::Refused => refused = Some(object),
                Outcome::MovedAlone => moved_alone += 1,
                Outcome::Still => {}
            }
        }
        self.hierarchy.updates += moved_alone;
        if let Some(object) = refused {
            Object::new(self, object).refuse_pose();
        }
    }

    pub(super) fn attach<T: Component>(&mut self, object: GameObject, component: T) {
        // The component may rely on the journal for moves, which a deferred pose does not report.
        self.hierarchy.resolve(object.slot);
        // An `on_destroy` may itself attach another.
        let index = self.columns.index::<T>();
        while self.columns.all[index].rows.of(object).is_some() {
            self.detach::<T>(object);
        }
        self.columns.all[index].push(object, component);
        self.journal.record_component(object.slot, TypeId::of::<T>());
        if T::RUNNER.is_some() {
            self.unstarted.push((object, index));
        }
        T::on_add(&mut Object::new(self, object));
    }

    pub(super) fn detach<T: Component>(&mut self, object: GameObject) -> Option<T> {
        let (mut component, started) = self.columns.get_mut::<T>()?.take::<T>(object)?;
        self.journal.record_component(object.slot, TypeId::of::<T>());
        if let (true, Some(runner), Some(behaviour)) = (started, T::RUNNER, &mut component) {
            self.shielded(|world| (runner.retire)(behaviour, &mut Object::new(world, object)));
        }
        component
    }
}
