//! The selected objects.

use orogen::{GameObject, World};
use rustc_hash::FxHashSet;

use super::next_revision;

/// Objects in the order in which they were selected.
#[derive(Default)]
pub struct Selection {
    objects: Vec<GameObject>,
    members: FxHashSet<GameObject>,
    revision: u64,
}

impl Selection {
    /// Returns the selected objects.
    pub fn objects(&self) -> &[GameObject] {
        &self.objects
    }

    /// Returns the most recently selected object, which the Inspector shows.
    pub fn primary(&self) -> Option<GameObject> {
        self.objects.last().copied()
    }

    /// Whether an object is selected.
    pub fn contains(&self, object: GameObject) -> bool {
        self.members.contains(&object)
    }

    /// Replaces the selection with these objects.
    pub fn set(&mut self, objects: impl IntoIterator<Item = GameObject>) {
        self.retain(|_| false);
        self.extend(objects);
    }

    /// Adds these objects to the selection.
    pub fn extend(&mut self, objects: impl IntoIterator<Item = GameObject>) {
        self.objects.extend(objects.into_iter().filter(|&object| self.members.insert(object)));
        self.revision = next_revision();
    }

    /// Selects an object, or deselects it if it is selected.
    pub fn toggle(&mut self, object: GameObject) {
        if self.contains(object) { self.retain(|other| other != object) } else { self.extend([object]) }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(GameObject) -> bool) {
        let count = self.objects.len();
        self.objects.retain(|&object| keep(object) || !self.members.remove(&object));
        self.revision = if self.objects.len() == count { self.revision } else { next_revision() };
    }

    /// Returns the selected objects that have no selected ancestor.
    pub fn tops(&self, world: &World) -> Vec<GameObject> {
        let parent = |&object: &GameObject| world.object(object)?.parent();
        let is_top = |object: &GameObject| !std::iter::successors(parent(object), parent).any(|it| self.contains(it));
        self.objects.iter().copied().filter(is_top).collect()
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }
}
