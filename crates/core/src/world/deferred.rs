//! Objects whose poses are computed when they are read.

use std::ops::Deref;
use std::sync::Arc;

use super::{Object, ObjectView, World};
use crate::PoseSource;

impl<W: Deref<Target = World>> ObjectView<W> {
    /// Whether the object's local transform comes from a [`PoseSource`].
    #[inline]
    pub fn has_deferred_pose(&self) -> bool {
        self.world.hierarchy.is_deferred(self.slot())
    }
}

impl Object<'_> {
    /// Makes the object take its local transform from entry `index` of `source`, or keep its own if there is no such
    /// entry. The pose is computed on each read, and costs nothing while unread. The journal records its moves only
    /// through [`report_move`](Self::report_move). An animator does this with the bones that nothing depends on.
    ///
    /// The call has no effect unless the object has a parent and all of its children are deferred. The pose is
    /// [resolved](Self::resolve_pose) when the object is moved, or gets a new parent, child or component.
    pub fn defer_pose(&mut self, source: Arc<dyn PoseSource>, index: u32) {
        let slot = self.slot();
        self.world.hierarchy.defer(slot, source, index);
    }

    /// Ends [`defer_pose`](Self::defer_pose) for the object and its ancestors, which keep their current transforms.
    pub fn resolve_pose(&mut self) {
        let slot = self.slot();
        self.world.hierarchy.resolve(slot);
    }

    /// Records in the journal that the object's world pose changed.
    pub fn report_move(&mut self) {
        let slot = self.slot();
        self.world.hierarchy.report_move(slot);
    }
}
