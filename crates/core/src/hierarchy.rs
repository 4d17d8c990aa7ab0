//! The transform hierarchy: parent and child links, and world poses that are cached with dirty flags.
//!
//! A write marks its subtree stale, skipping parts that already are. A read of a stale pose composes it from the
//! nearest fresh ancestor, so the result is always up to date. Nothing here recurses, so the depth is unlimited.
//!
//! A root's world pose is not stored, because computing it costs less than fetching it from memory.

mod deferred;
mod order;

use glam::{Affine3A, DMat3, DVec3, Mat3A, Quat, Vec3};
use rustc_hash::FxHashSet;

use crate::PreciseTransform;
use deferred::Deferred;
pub use deferred::PoseSource;

const NONE: u32 = u32::MAX;

fn some(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

/// A pose in world space. Only the position needs double precision, as in Jolt's `DMat44`.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    /// Rotation, scale and shear.
    pub axes: Mat3A,
    pub position: DVec3,
    /// Stored separately, because it cannot be recovered from `axes` when the scale is zero or negative.
    pub rotation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self { axes: Mat3A::IDENTITY, position: DVec3::ZERO, rotation: Quat::IDENTITY };

    #[inline]
    fn of_root(local: &PreciseTransform) -> Self {
        let (turned, scale) = (Mat3A::from_quat(local.rotation), local.scale);
        let axes = Mat3A::from_cols(turned.x_axis * scale.x, turned.y_axis * scale.y, turned.z_axis * scale.z);
        Self { axes, position: local.position, rotation: local.rotation }
    }

    #[inline]
    pub fn of_child(&self, local: &PreciseTransform) -> Self {
        Self {
            axes: self.axes * Self::of_root(local).axes,
            position: self.position + self.precise_axes() * local.position,
            rotation: (self.rotation * local.rotation).normalize(),
        }
    }

    #[inline]
    pub fn precise_axes(&self) -> DMat3 {
        self.axes.as_dmat3()
    }

    /// Converts a displacement in the world to the pose's own space.
    pub fn to_local(self, displacement: DVec3) -> DVec3 {
        self.precise_axes().inverse() * displacement
    }

    /// The scale along the pose's own axes. Shear, which has no such description, is left out.
    pub fn scale(&self) -> Vec3 {
        let (axes, m) = (Mat3A::from_quat(self.rotation), self.axes);
        Vec3::new(axes.x_axis.dot(m.x_axis), axes.y_axis.dot(m.y_axis), axes.z_axis.dot(m.z_axis))
    }

    /// The local transform that gives this pose under `parent`.
    pub fn relative_to(&self, parent: &Pose) -> PreciseTransform {
        let rotation = parent.rotation.inverse() * self.rotation;
        let position = parent.to_local(self.position - parent.position);
        let local = Pose { axes: parent.axes.inverse() * self.axes, position, rotation };
        PreciseTransform { position, rotation, scale: local.scale() }
    }
}

#[derive(Clone, Copy)]
struct Siblings {
    first: u32,
    last: u32,
}

impl Default for Siblings {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// A slot's position in the hierarchy: its parent and its neighbouring siblings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    parent: u32,
    previous: u32,
    next: u32,
}

impl Place {
    pub fn neighbours(self) -> impl Iterator<Item = u32> {
        [self.previous, self.next].into_iter().filter_map(some)
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    previous: u32,
    next: u32,
    children: Siblings,
    /// Increases along a list of siblings, unless their parent is in `unranked`.
    rank: u32,
    /// Whether the stored world pose is out of date. If it is, so is every descendant's.
    stale: bool,
    /// The slot is in `moved`.
    listed: bool,
}

#[derive(Default)]
pub(crate) struct Hierarchy {
    nodes: Vec<Node>,
    locals: Vec<PreciseTransform>,
    /// The stored world poses, by slot, up to the last slot that has had a parent.
    poses: Vec<Pose>,
    /// The pose sources, by slot, up to the last slot that has been deferred.
    deferred: Vec<Option<Deferred>>,
    roots: Siblings,
    unranked: FxHashSet<u32>,
    moved: Vec<u32>,
    chain: Vec<u32>,
    /// World poses recomputed so far.
    pub updates: u64,
}

impl Hierarchy {
    /// Adds `slot` as the last root, at the origin.
    pub fn insert(&mut self, slot: u32) {
        self.reset(slot);
        self.link(slot, NONE);
    }

    /// Initialises `slot` at the origin, without linking it into the hierarchy.
    pub fn reset(&mut self, slot: u32) {
        self.drop_deferral(slot);
        let index = slot as usize;
        let listed = self.nodes.get(index).is_some_and(|node| node.listed);
        let node = Node {
            parent: NONE,
            previous: NONE,
            next: NONE,
            children: Siblings::default(),
            rank: 0,
            stale: false,
            listed,
        };
        if index == self.nodes.len() {
            self.nodes.push(node);
            self.locals.push(PreciseTransform::IDENTITY);
        } else {
            (self.nodes[index], self.locals[index]) = (node, PreciseTransform::IDENTITY);
        }
    }

    /// Removes a slot. Its children must be removed too before the next insertion.
    pub fn remove(&mut self, slot: u32) {
        self.unlink(slot);
        self.drop_deferral(slot);
        self.nodes[slot as usize].stale = false;
    }

    pub fn parent(&self, slot: u32) -> Option<u32> {
        some(self.nodes[slot as usize].parent)
    }

    /// The children of `parent` in order, or the roots.
    pub fn children(&self, parent: Option<u32>) -> impl Iterator<Item = u32> + use<'_> {
        let first = parent.map_or(self.roots, |slot| self.nodes[slot as usize].children).first;
        std::iter::successors(some(first), |&slot| some(self.nodes[slot as usize].next))
    }

    /// `root` and its descendants, in pre-order.
    pub fn subtree(&self, root: u32) -> impl Iterator<Item = u32> + use<'_> {
        std::iter::successors(Some(root), move |&slot| self.after(slot, root, true))
    }

    /// The slot after `slot` in a pre-order walk of `root`. The children of `slot` are skipped unless `descend` is set.
    #[inline]
    pub fn after(&self, mut slot: u32, root: u32, descend: bool) -> Option<u32> {
        if descend && let Some(child) = some(self.nodes[slot as usize].children.first) {
            return Some(child);
        }
        while slot != root {
            let node = &self.nodes[slot as usize];
            if node.next != NONE {
                return Some(node.next);
            }
            slot = node.parent;
        }
        None
    }

    /// Whether `slot` is `root` or lies below it.
    pub fn is_within(&self, slot: u32, root: u32) -> bool {
        // The path from `slot` up to `root` cannot have more nodes than the subtree. Stopping there keeps it cheap to
        // attach a small subtree to a deep chain.
        let ancestors = std::iter::successors(Some(slot), |&slot| self.parent(slot));
        ancestors.zip(self.subtree(root)).any(|(ancestor, _)| ancestor == root)
    }

    /// Makes `slot` the last child of `parent`. The caller has ruled out a cycle.
    pub fn reparent(&mut self, slot: u32, parent: Option<u32>) {
        [slot].into_iter().chain(parent).for_each(|slot| self.resolve(slot));
        self.poses.resize(self.poses.len().max(slot as usize + 1), Pose::IDENTITY);
        self.unlink(slot);
        self.link(slot, parent.unwrap_or(NONE));
        self.invalidate(slot);
    }

    /// Moves `slot` to just before its sibling `next`, or to the end for `None`.
    pub fn move_before(&mut self, slot: u32, next: Option<u32>) {
        let parent = self.nodes[slot as usize].parent;
        self.unlink(slot);
        let Some(next) = next else { return self.link(slot, parent) };
        let previous = std::mem::replace(&mut self.nodes[next as usize].previous, slot);
        if let Some(previous) = some(previous) {
            self.nodes[previous as usize].next = slot;
        }
        self.set_place(slot, Place { parent, previous, next });
    }

    pub fn place(&self, slot: u32) -> Place {
        let Node { parent, previous, next, .. } = self.nodes[slot as usize];
        Place { parent, previous, next }
    }

    /// Unlinks the slot from its parent, but not from its neighbours. The caller is about to set all of their places.
    pub fn leave_place(&mut self, slot: u32) {
        self.set_ends(self.place(slot), NONE);
    }

    /// Sets the slot's links directly. The caller must set its neighbours' too, and then [invalidate](Self::invalidate)
    /// it.
    pub fn set_place(&mut self, slot: u32, place: Place) {
        if place.parent != NONE {
            self.poses.resize(self.poses.len().max(slot as usize + 1), Pose::IDENTITY);
        }
        let node = &mut self.nodes[slot as usize];
        (node.parent, node.previous, node.next) = (place.parent, place.previous, place.next);
        self.set_ends(place, slot);
        self.unranked.insert(place.parent);
    }

    fn set_ends(&mut self, place: Place, slot: u32) {
        let siblings = self.siblings_under(place.parent);
        siblings.first = if place.previous == NONE { slot } else { siblings.first };
        siblings.last = if place.next == NONE { slot } else { siblings.last };
    }

    fn siblings_under(&mut self, parent: u32) -> &mut Siblings {
        if parent == NONE { &mut self.roots } else { &mut self.nodes[parent as usize].children }
    }

    fn link(&mut self, slot: u32, parent: u32) {
        let previous = std::mem::replace(&mut self.siblings_under(parent).last, slot);
        match some(previous) {
            Some(previous) => self.nodes[previous as usize].next = slot,
            None => self.siblings_under(parent).first = slot,
        }
        let node = &mut self.nodes[slot as usize];
        (node.parent, node.previous, node.next) = (parent, previous, NONE);
        self.rank_last(slot);
    }

    fn unlink(&mut self, slot: u32) {
        let Node { parent, previous, next, .. } = self.nodes[slot as usize];
        match some(previous) {
            Some(previous) => self.nodes[previous as usize].next = next,
            None => self.siblings_under(parent).first = next,
        }
        match some(next) {
            Some(next) => self.nodes[next as usize].previous = previous,
            None => self.siblings_under(parent).last = previous,
        }
    }

    /// The stored local transform, which is out of date for a deferred slot.
    #[inline]
    fn local(&self, slot: u32) -> &PreciseTransform {
        &self.locals[slot as usize]
    }

    #[inline]
    pub fn set_local(&mut self, slot: u32, local: PreciseTransform) {
        if self.current_local(slot) != local {
            self.resolve(slot);
            self.locals[slot as usize] = local;
            self.invalidate(slot);
        }
    }

    #[inline]
    pub fn set_local_position(&mut self, slot: u32, position: DVec3) {
        if self.is_deferred(slot) {
            self.set_local(slot, PreciseTransform { position, ..self.current_local(slot) });
        } else if std::mem::replace(&mut self.locals[slot as usize].position, position) != position {
            self.invalidate(slot);
        }
    }

    /// Returns every local transform, and a test for slots with no parent and no children. The caller must
    /// [`invalidate`](Self::invalidate) any other slot that it changes.
    pub fn locals_mut(&mut self) -> (&mut [PreciseTransform], impl Fn(u32) -> bool + Sync + use<'_>) {
        let nodes = &self.nodes;
        (&mut self.locals, |slot| nodes[slot as usize].parent == NONE && nodes[slot as usize].children.first == NONE)
    }

    #[inline]
    pub fn invalidate(&mut self, root: u32) {
        let mut next = Some(root);
        while let Some(slot) = next {
            let was_fresh = !self.is_deferred(slot) && {
                self.report_move(slot);
                !std::mem::replace(&mut self.nodes[slot as usize].stale, true)
            };
            next = self.after(slot, root, was_fresh);
        }
    }

    /// Makes the next flush report the slot as moved.
    #[inline]
    pub fn report_move(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.nodes[slot as usize].listed, true) {
            self.moved.push(slot);
        }
    }

    /// `slot` and its stale ancestors, upwards.
    fn stale_chain(nodes: &[Node], slot: u32) -> impl Iterator<Item = u32> + use<'_> {
        std::iter::successors(Some(slot), |&slot| some(nodes[slot as usize].parent))
            .take_while(|&slot| nodes[slot as usize].stale)
    }

    /// The world pose of a slot that is not stale.
    #[inline]
    fn fresh(&self, slot: u32) -> Pose {
        if self.parent(slot).is_some() { self.poses[slot as usize] } else { Pose::of_root(self.local(slot)) }
    }

    /// The world pose of `slot`, given that its parent's is fresh.
    #[inline]
    fn compose(&self, slot: u32) -> Pose {
        match self.parent(slot) {
            Some(parent) => self.fresh(parent).of_child(self.local(slot)),
            None => Pose::of_root(self.local(slot)),
        }
    }

    #[inline]
    fn parent_is_stale(&self, slot: u32) -> bool {
        self.parent(slot).is_some_and(|parent| self.nodes[parent as usize].stale)
    }

    /// The world pose. It has the same bits whether or not it was stored yet.
    #[inline]
    pub fn pose(&self, slot: u32) -> Pose {
        if let Some(pose) = self.deferred_pose(slot) {
            return pose;
        }
        if !self.nodes[slot as usize].stale {
            return self.fresh(slot);
        }
        if !self.parent_is_stale(slot) {
            return self.compose(slot);
        }
        let mut chain: Vec<u32> = Self::stale_chain(&self.nodes, slot).collect();
        let top = chain.pop().unwrap_or(slot);
        chain.iter().rev().fold(self.compose(top), |pose, &slot| pose.of_child(self.local(slot)))
    }

    /// The world matrix with `origin` subtracted before rounding. A root's comes straight from its transform.
    #[inline]
    pub fn matrix_from(&self, slot: u32, origin: DVec3) -> Affine3A {
        let matrix = |pose: Pose| Affine3A { matrix3: pose.axes, translation: (pose.position - origin).as_vec3a() };
        if self.parent(slot).is_some() { matrix(self.pose(slot)) } else { matrix(Pose::of_root(self.local(slot))) }
    }

    /// The world position, which for a root needs no matrix.
    #[inline]
    pub fn position(&self, slot: u32) -> DVec3 {
        if self.parent(slot).is_some() { self.pose(slot).position } else { self.local(slot).position }
    }

    /// Returns the parent's world pose. Stale ancestors are stored on the way, so a walk down a chain takes linear
    /// time.
    pub fn parent_pose(&mut self, slot: u32) -> Pose {
        self.parent(slot).map_or(Pose::IDENTITY, |parent| self.refreshed(parent))
    }

    /// Returns the world pose, and stores it for later reads.
    #[inline]
    pub fn refreshed(&mut self, slot: u32) -> Pose {
        self.refresh(slot);
        self.deferred_pose(slot).unwrap_or_else(|| self.fresh(slot))
    }

    #[inline]
    fn refresh(&mut self, slot: u32) {
        if self.nodes[slot as usize].stale {
            if self.parent_is_stale(slot) {
                self.chain.extend(Self::stale_chain(&self.nodes, slot).skip(1));
                while let Some(ancestor) = self.chain.pop() {
                    self.store(ancestor);
                }
            }
            self.store(slot);
        }
    }

    #[inline]
    fn store(&mut self, slot: u32) {
        if self.parent(slot).is_some() {
            self.poses[slot as usize] = self.compose(slot);
        }
        self.nodes[slot as usize].stale = false;
        self.updates += 1;
    }

    /// Brings every pose up to date, and reports each slot that moved since the last flush.
    pub fn flush(&mut self, mut moved: impl FnMut(u32)) {
        for index in 0..self.moved.len() {
            let slot = self.moved[index];
            self.refresh(slot);
            self.nodes[slot as usize].listed = false;
            moved(slot);
        }
        self.moved.clear();
    }
}
