//! Comparing two objects by hierarchy order without walking the objects between them.
//!
//! Each node has a rank that rises along its list of siblings. Appending keeps the ranks valid. Any other
//! insertion marks the list, which is renumbered when it is next compared.

use std::cmp::Ordering;

use super::{Hierarchy, some};

impl Hierarchy {
    /// Compares two slots by their positions in a pre-order walk of the whole hierarchy.
    pub fn compare(&mut self, a: u32, b: u32) -> Ordering {
        if self.parent(a) == self.parent(b) {
            return self.compare_siblings(a, b);
        }
        let [a, b] = [a, b].map(|slot| std::iter::successors(Some(slot), |&it| self.parent(it)).collect::<Vec<_>>());
        match a.iter().rev().zip(b.iter().rev()).find(|(a, b)| a != b) {
            Some((&a, &b)) => self.compare_siblings(a, b),
            None => a.len().cmp(&b.len()),
        }
    }

    fn compare_siblings(&mut self, a: u32, b: u32) -> Ordering {
        let parent = self.nodes[a as usize].parent;
        if self.unranked.remove(&parent) {
            let (mut next, mut rank) = (self.siblings_under(parent).first, 0);
            while let Some(node) = some(next).map(|slot| &mut self.nodes[slot as usize]) {
                (node.rank, next, rank) = (rank, node.next, rank + 1);
            }
        }
        self.nodes[a as usize].rank.cmp(&self.nodes[b as usize].rank)
    }

    /// Ranks a slot that has just become the last of its siblings.
    pub(super) fn rank_last(&mut self, slot: u32) {
        let node = self.nodes[slot as usize];
        match some(node.previous).map_or(Some(0), |previous| self.nodes[previous as usize].rank.checked_add(1)) {
            Some(rank) => self.nodes[slot as usize].rank = rank,
            None => drop(self.unranked.insert(node.parent)),
        }
    }
}
