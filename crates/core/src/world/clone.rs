//! Cloning an object with all that hangs below it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::World;
use crate::links::{self, InMemory};
use crate::{Error, GameObject, Object, Result};

impl World {
    /// Makes a copy of an object and all below it, under the same parent.
    ///
    /// Components are cloned, so assets are shared, and behaviours start afresh. In a registered
    /// component, a [`GameObject`] field that points into the copied tree points at the copy; such
    /// a component is rebuilt from its saved fields.
    pub fn clone_object(&mut self, original: GameObject) -> Result<Object<'_>> {
        if !self.exists(original) {
            return Err(Error::new("the object to clone was destroyed"));
        }
        let originals: Vec<_> = self.existing(self.hierarchy.subtree(original.slot)).collect();
        let mut copies = FxHashMap::default();
        for &from in &originals {
            let source = Object::new(self, from);
            let (name, parent, local) = (source.name().to_owned(), source.parent(), source.true_local());
            let (active, layer) = (source.is_active_self(), source.own_layer());
            let mut copy = self.spawn(&name);
            copy.set_local(local);
            copy.set_active(active);
            copy.set_layer(layer);
            copy.set_parent_keep_local(parent.map(|parent| *copies.get(&parent).unwrap_or(&parent)))?;
            let to = copy.id();
            for column in &mut self.columns.all {
                column.copy(from, to);
            }
            self.queue_starts(to.slot);
            copies.insert(from, to);
        }

        let in_order: Vec<_> = originals.iter().map(|from| copies[from]).collect();
        let links = Rc::new(InMemory::redirecting(copies));
        let types: Vec<_> = self.registry.components().filter(|kind| kind.names_objects()).cloned().collect();
        links::scope(links.clone(), || {
            let mut pairs = in_order.iter().flat_map(|&copy| types.iter().map(move |kind| (copy, kind)));
            pairs.try_for_each(|(copy, kind)| match kind.to_text(self, copy)? {
                Some(text) if links.take_redirected() => kind.attach_text(&mut Object::new(self, copy), &text),
                _ => Ok(()),
            })
        })?;
        Ok(Object::new(self, in_order[0]))
    }
}
