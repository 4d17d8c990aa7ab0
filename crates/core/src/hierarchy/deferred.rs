//! Local transforms that are computed when they are read, such as those of a skeleton's bones.
//!
//! A deferred slot takes its transform from a [`PoseSource`], and its world pose is never stored. All of its
//! descendants are deferred too, so marking a subtree stale stops there. A write resolves the slot and its
//! ancestors first: their current transforms are stored, and they are ordinary from then on.

use std::sync::Arc;

use glam::{Affine3A, Quat};

use super::{Hierarchy, Pose};
use crate::{PreciseTransform, Transform};

/// Supplies local transforms on demand. See [`Object::defer_pose`](crate::ObjectView::defer_pose).
pub trait PoseSource: Send + Sync {
    /// Calls `reader` once, with the current transforms. They must not depend on whether or when they were read before.
    fn read(&self, reader: &mut dyn FnMut(&[Transform]));
}

pub(super) struct Deferred {
    source: Arc<dyn PoseSource>,
    index: u32,
}

impl Hierarchy {
    #[inline]
    fn deferral(&self, slot: u32) -> Option<&Deferred> {
        self.deferred.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub fn is_deferred(&self, slot: u32) -> bool {
        self.deferral(slot).is_some()
    }

    /// Makes the slot take its transform from `source`. Does nothing for a root, or if a child is not deferred.
    pub fn defer(&mut self, slot: u32, source: Arc<dyn PoseSource>, index: u32) {
        if self.parent(slot).is_some() && self.children(Some(slot)).all(|child| self.is_deferred(child)) {
            self.deferred.resize_with(self.deferred.len().max(slot as usize + 1), || None);
            self.deferred[slot as usize] = Some(Deferred { source, index });
        }
    }

    #[inline]
    pub(super) fn drop_deferral(&mut self, slot: u32) {
        self.deferred.get_mut(slot as usize).map(Option::take);
    }

    /// The local transform, from its source if it is deferred.
    #[inline]
    pub fn current_local(&self, slot: u32) -> PreciseTransform {
        self.deferral(slot).map_or_else(|| *self.local(slot), |deferred| self.deferred_local(slot, deferred))
    }

    #[cold]
    fn deferred_local(&self, slot: u32, deferred: &Deferred) -> PreciseTransform {
        let mut local = PreciseTransform::IDENTITY;
        deferred.source.read(&mut |transforms| local = self.pick(slot, deferred, transforms));
        local
    }

    /// Picks the slot's entry of `transforms`. Falls back on the stored transform if the entry is missing or not
    /// finite.
    fn pick(&self, slot: u32, deferred: &Deferred, transforms: &[Transform]) -> PreciseTransform {
        let supplied = transforms.get(deferred.index as usize).and_then(|&it| PreciseTransform::from(it).sanitised());
        supplied.unwrap_or_else(|| *self.local(slot))
    }

    /// The world pose of a deferred slot, or `None` for an ordinary one.
    #[inline]
    pub(super) fn deferred_pose(&self, slot: u32) -> Option<Pose> {
        self.deferral(slot).map(|deferred| self.compose_upwards(slot, &deferred.source))
    }

    #[inline(never)]
    fn compose_upwards(&self, slot: u32, source: &Arc<dyn PoseSource>) -> Pose {
        let (mut matrix, mut rotation, mut next) = (Affine3A::IDENTITY, Quat::IDENTITY, Some(slot));
        source.read(&mut |transforms| {
            while let Some(slot) = next
                && let Some(deferred) = self.deferral(slot).filter(|it| Arc::ptr_eq(&it.source, source))
            {
                let local = self.pick(slot, deferred, transforms).rounded();
                (matrix, rotation, next) = (local.matrix() * matrix, local.rotation * rotation, self.parent(slot));
            }
        });
        let base = next.map_or(Pose::IDENTITY, |ancestor| self.pose(ancestor));
        Pose {
            axes: base.axes * matrix.matrix3,
            position: base.position + base.precise_axes() * matrix.translation.as_dvec3(),
            rotation: (base.rotation * rotation).normalize(),
        }
    }

    /// Ends the deferral of a slot and its ancestors, storing their current transforms.
    #[inline]
    pub fn resolve(&mut self, slot: u32) {
        let mut next = Some(slot);
        while let Some(slot) = next.filter(|&slot| self.is_deferred(slot)) {
            self.locals[slot as usize] = self.current_local(slot);
            self.drop_deferral(slot);
            self.invalidate(slot);
            next = self.parent(slot);
        }
    }
}
