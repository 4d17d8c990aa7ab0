//! Keeping each element under its parent element, in hierarchy order.

use std::cmp::Ordering;

use orogen_core::{GameObject, World};
use rustc_hash::FxHashSet;

use super::Tree;

/// The structural changes to the tree in one update.
#[derive(Default)]
pub(super) struct Relinking {
    /// The indices of the elements that were removed.
    pub removed: Vec<usize>,
    /// The elements that are new, or may have another parent or another position among their siblings.
    pub loose: Vec<usize>,
    /// Objects whose nearest descendant elements are loose.
    pub above_loose: Vec<GameObject>,
}

impl Tree {
    /// Applies structural changes. Returns whether any element was added, was removed or may have moved.
    pub(super) fn relink(&mut self, world: &mut World, relinking: Relinking) -> bool {
        let Relinking { removed, mut loose, above_loose } = relinking;
        loose.extend(self.nearest_below(world, above_loose));
        if removed.is_empty() && loose.is_empty() {
            return false;
        }
        loose.extend(removed.iter().flat_map(|&place| &self.nodes[place].children));
        loose.retain(|&place| self.place_of(self.nodes[place].object) == Some(place));
        loose.sort_unstable();
        loose.dedup();

        let leaving: FxHashSet<_> = removed.iter().chain(&loose).copied().collect();
        let old_parents: FxHashSet<_> = leaving.iter().map(|&place| self.nodes[place].parent).collect();
        for parent in old_parents {
            self.children_mut(parent).retain(|child| !leaving.contains(child));
            self.changed.extend(parent);
        }
        for place in removed {
            self.nodes[place] = Default::default();
            self.vacant.push(place);
        }

        for &place in &loose {
            let parent_of = |object: &GameObject| world.object(*object)?.parent();
            let mut ancestors = std::iter::successors(parent_of(&self.nodes[place].object), parent_of);
            self.nodes[place].parent = ancestors.find_map(|object| self.place_of(object));
            self.restyle(place);
        }
        loose.sort_by_key(|&place| self.nodes[place].parent);
        let groups: Vec<_> = loose.chunk_by(|&a, &b| self.nodes[a].parent == self.nodes[b].parent).collect();
        groups.into_iter().for_each(|siblings| self.insert(world, siblings));
        true
    }

    /// Returns the descendant elements of these objects that have no other element in between.
    fn nearest_below(&self, world: &World, mut left: Vec<GameObject>) -> Vec<usize> {
        let (mut found, mut visited) = (Vec::new(), FxHashSet::default());
        while let Some(id) = left.pop() {
            let object = world.object(id).filter(|object| object.is_active() && visited.insert(id));
            for child in object.iter().flat_map(|object| object.children()) {
                match self.place_of(child) {
                    Some(place) => found.push(place),
                    None => left.push(child),
                }
            }
        }
        found
    }

    /// Adds elements that have the same parent to its children.
    fn insert(&mut self, world: &mut World, siblings: &[usize]) {
        /// Above this many, one sort is faster than a binary search and a shift for each.
        const MOST_SEARCHES: usize = 16;

        let parent = self.nodes[siblings[0]].parent;
        let mut children = std::mem::take(self.children_mut(parent));
        let mut compare = |&a: &usize, &b: &usize| {
            let (a, b) = (&self.nodes[a], &self.nodes[b]);
            let by_order = if parent.is_none() { a.parts.order().cmp(&b.parts.order()) } else { Ordering::Equal };
            by_order.then_with(|| world.hierarchy_order(a.object, b.object))
        };
        if siblings.len() > MOST_SEARCHES {
            children.extend(siblings);
            children.sort_by(compare);
        } else {
            for place in siblings {
                let index = children.partition_point(|child| compare(child, place).is_lt());
                children.insert(index, *place);
            }
        }
        *self.children_mut(parent) = children;
        self.changed.extend(parent);
    }

    fn children_mut(&mut self, parent: Option<usize>) -> &mut Vec<usize> {
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children)
    }
}
