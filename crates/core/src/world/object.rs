//! The view of one object in a borrowed world: its name, state, relatives and components.

use std::ops::Deref;

use super::World;
use crate::objects::Slot;
use crate::{Changed, Component, Error, GameObject, Input, Layer, Result, Time};

/// An object together with its world. Use it as [`Object`] or [`ObjectRef`].
///
/// Keep the [`id`](Self::id) rather than the view, which borrows the world.
#[derive(Clone, Copy)]
pub struct ObjectView<W> {
    /// The whole world, to reach other objects.
    pub world: W,
    pub(super) id: GameObject,
}

/// An object that can be read and changed. Its methods are listed under [`ObjectView`].
pub type Object<'w> = ObjectView<&'w mut World>;

/// An object that can be read. Its methods are listed under [`ObjectView`].
pub type ObjectRef<'w> = ObjectView<&'w World>;

impl<W: Deref<Target = World>> ObjectView<W> {
    #[inline]
    pub(crate) fn new(world: W, id: GameObject) -> Self {
        Self { world, id }
    }

    #[inline]
    fn entry(&self) -> &Slot {
        self.world.objects.get(self.id).expect("the world was stepped or flushed through a view of a destroyed object")
    }

    #[inline]
    pub(super) fn slot(&self) -> u32 {
        self.entry();
        self.id.slot
    }

    /// The id, which can be kept.
    #[inline]
    pub fn id(&self) -> GameObject {
        self.id
    }

    /// The name; empty if it has none.
    pub fn name(&self) -> &str {
        self.world.objects.name(self.slot())
    }

    /// How a message should refer to this object.
    pub fn describe(&self) -> String {
        if self.name().is_empty() { "an object with no name".into() } else { format!("object `{}`", self.name()) }
    }

    /// The object's path in the hierarchy, such as `camp/orc[2]/sword`. Siblings that share a name are numbered from 1.
    /// This scans every sibling on the way, so it is meant for messages.
    pub fn path(&self) -> String {
        const DEEPEST: usize = 16;

        let world = &*self.world;
        let step = |object: ObjectRef| {
            let siblings = world.hierarchy.children(world.hierarchy.parent(object.slot()));
            let namesakes: Vec<_> = siblings.filter(|&slot| world.objects.name(slot) == object.name()).collect();
            let name = if object.name().is_empty() { "(no name)" } else { object.name() };
            match namesakes.iter().position(|&slot| slot == object.slot()).filter(|_| namesakes.len() > 1) {
                Some(place) => format!("{name}[{}]", place + 1),
                None => name.to_owned(),
            }
        };
        let mut upwards = std::iter::successors(world.object(self.id), |object| world.object(object.parent()?));
        let mut steps: Vec<_> = upwards.by_ref().take(DEEPEST).map(step).collect();
        steps.extend(upwards.next().map(|_| "...".to_owned()));
        steps.reverse();
        steps.join("/")
    }

    /// Whether the object and all of its ancestors are active. Only then is it updated and drawn.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.entry().active
    }

    /// The object's own active flag, ignoring its ancestors.
    pub fn is_active_self(&self) -> bool {
        self.entry().own_active
    }

    /// The object's effective layer: its own, or else its parent's.
    #[inline]
    pub fn layer(&self) -> Layer {
        self.entry().layer
    }

    /// The layer set on this very object, if any.
    pub fn own_layer(&self) -> Option<Layer> {
        self.entry().own_layer
    }

    /// The object's parent.
    pub fn parent(&self) -> Option<GameObject> {
        self.world.objects.at(self.world.hierarchy.parent(self.slot())?)
    }

    /// Turns slots into objects. Objects that are about to be destroyed are left out, unless this one is too, because
    /// its `on_destroy` needs them.
    fn family(&self, slots: impl Iterator<Item = u32>) -> impl Iterator<Item = GameObject> {
        slots
            .filter_map(|slot| self.world.objects.at(slot))
            .filter(|&object| self.entry().doomed || self.world.exists(object))
    }

    /// The object's children, in the order in which they were added.
    pub fn children(&self) -> impl Iterator<Item = GameObject> {
        self.family(self.world.hierarchy.children(Some(self.slot())))
    }

    /// The object's descendants, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = GameObject> {
        self.family(self.world.hierarchy.subtree(self.slot()).skip(1))
    }

    /// The first descendant with this name.
    pub fn find(&self, name: &str) -> Option<GameObject> {
        self.descendants().find(|object| self.world.objects.name(object.slot) == name)
    }

    /// The object's component of this type.
    #[inline]
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.world.get(self.id)
    }

    /// Whether the object has a component of this type. A behaviour counts even while it is running.
    pub fn has<T: Component>(&self) -> bool {
        self.world.columns.get::<T>().is_some_and(|column| column.rows.of(self.id).is_some())
    }

    /// The world's clock.
    #[inline]
    pub fn time(&self) -> &Time {
        &self.world.time
    }

    /// The world's keyboard and mouse.
    pub fn input(&self) -> &Input {
        &self.world.input
    }
}

impl Object<'_> {
    /// Renames the object.
    pub fn set_name(&mut self, name: &str) {
        let slot = self.slot();
        self.world.objects.rename(slot, name);
        self.world.journal.record(slot, Changed::NAME);
    }

    /// Activates or deactivates the object, and with it its descendants.
    pub fn set_active(&mut self, active: bool) {
        let slot = self.slot();
        self.world.set_flags(slot, active, self.own_layer());
    }

    /// Sets the object's layer, which descendants with no layer of their own inherit. With `None`, the object inherits
    /// its parent's.
    pub fn set_layer(&mut self, layer: impl Into<Option<Layer>>) {
        let slot = self.slot();
        self.world.set_flags(slot, self.is_active_self(), layer.into());
    }

    /// Makes the object the last child of `parent`, or a root for `None`, keeping its world pose.
    ///
    /// Fails, changing nothing, for a stale parent, a cycle, or a parent with a scale of zero. Under a parent that is
    /// both rotated and non-uniformly scaled, the shape can shear.
    pub fn set_parent(&mut self, parent: impl Into<Option<GameObject>>) -> Result {
        let parent = self.check_parent(parent.into())?;
        let slot = self.slot();
        let hierarchy = &mut self.world.hierarchy;
        let frame = parent.map_or(crate::hierarchy::Pose::IDENTITY, |parent| hierarchy.refreshed(parent));
        let Some(local) = hierarchy.refreshed(slot).relative_to(&frame).sanitised() else {
            return Err(Error::new(format!(
                "{} cannot keep its pose under a parent with a scale of 0",
                self.describe()
            )));
        };
        hierarchy.set_local(slot, local);
        self.hang_on(parent);
        Ok(())
    }

    /// Like [`set_parent`](Self::set_parent), but keeps the local transform, so the object moves.
    pub fn set_parent_keep_local(&mut self, parent: impl Into<Option<GameObject>>) -> Result {
        let parent = self.check_parent(parent.into())?;
        self.hang_on(parent);
        Ok(())
    }

    /// Moves the object to just before one of its siblings, or to the end for `None`. Does nothing if the given object
    /// is not a sibling.
    pub fn move_before(&mut self, sibling: impl Into<Option<GameObject>>) {
        let (slot, sibling) = (self.slot(), sibling.into());
        let is_sibling =
            |other| other != self.id && self.world.object(other).is_some_and(|it| it.parent() == self.parent());
        if sibling.is_none_or(is_sibling) {
            self.world.hierarchy.move_before(slot, sibling.map(|sibling| sibling.slot));
            self.world.journal.record(slot, Changed::PARENT);
        }
    }

    fn check_parent(&self, parent: Option<GameObject>) -> Result<Option<u32>> {
        let Some(parent) = parent else { return Ok(None) };
        let Some(parent) = self.world.object(parent) else {
            return Err(Error::new(format!("the new parent of {} was destroyed", self.describe())));
        };
        if self.world.hierarchy.is_within(parent.slot(), self.slot()) {
            let (child, parent) = (self.describe(), parent.describe());
            return Err(Error::new(format!("making {child} a child of {parent} would form a parent cycle")));
        }
        Ok(Some(parent.slot()))
    }

    fn hang_on(&mut self, parent: Option<u32>) {
        let slot = self.slot();
        self.world.hierarchy.reparent(slot, parent);
        self.world.journal.record(slot, Changed::PARENT);
        if self.world.inherit(slot) {
            self.world.inherit_below(slot);
        }
    }

    /// The object's component of this type, mutably.
    #[inline]
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut T> {
        self.world.get_mut(self.id)
    }

    /// Attaches a component, in place of any of the same type.
    pub fn add<T: Component>(&mut self, component: T) {
        self.entry();
        self.world.attach(self.id, component);
    }

    /// Removes a component. A behaviour that removes itself gets `None`, and its `on_destroy` runs when the current
    /// call returns.
    pub fn remove<T: Component>(&mut self) -> Option<T> {
        self.world.detach(self.id)
    }

    /// See [`World::destroy`].
    pub fn destroy(&mut self) {
        self.world.destroy(self.id);
    }

    /// [`add`](Self::add), for chaining.
    pub fn with<T: Component>(mut self, component: T) -> Self {
        self.add(component);
        self
    }

    /// [`set_parent_keep_local`](Self::set_parent_keep_local), for chaining. An error goes to
    /// [`World::fail`].
    pub fn child_of(mut self, parent: GameObject) -> Self {
        if let Err(error) = self.set_parent_keep_local(parent) {
            self.world.fail(error);
        }
        self
    }

    /// [`set_layer`](Self::set_layer), for chaining.
    pub fn on_layer(mut self, layer: Layer) -> Self {
        self.set_layer(layer);
        self
    }
}
