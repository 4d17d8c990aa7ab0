//! A second broad phase, for colliders that were added or moved since rapier's last step.

use rapier3d::geometry::ColliderHandle;
use rapier3d::parry::partitioning::Bvh;

use crate::sim::Simulation;

/// A BVH of recently added or moved colliders, which queries search besides rapier's. Updating rapier's own BVH would
/// let a query change the order of contacts, and so break determinism.
#[derive(Default)]
pub(crate) struct RecentColliders {
    pub tree: Bvh,
    leaves: Vec<u32>,
    /// Colliders not yet in the tree. They are inserted when a query needs them, which in most steps none does.
    waiting: Vec<ColliderHandle>,
}

impl RecentColliders {
    pub fn add(&mut self, handle: ColliderHandle) {
        self.waiting.push(handle);
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.leaves.drain(..).for_each(|leaf| self.tree.remove(leaf));
    }
}

impl Simulation {
    pub fn index_recent_colliders(&mut self) {
        while let Some(handle) = self.recent.waiting.pop() {
            let Some(collider) = self.rapier.colliders.get(handle) else { continue };
            let (bounds, leaf) =
                (collider.shape().compute_aabb(&self.motion.tracks[handle].path.end), handle.into_raw_parts().0);
            if self.recent.tree.leaf_node(leaf).is_none() {
                self.recent.leaves.push(leaf);
            }
            self.recent.tree.reinsert_or_update_with_change_detection(bounds, leaf, 0.0);
        }
    }
}
