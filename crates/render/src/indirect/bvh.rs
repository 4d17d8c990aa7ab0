//! Bounding volume hierarchies, built with the binned surface area heuristic (Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies", 2007). The same code serves a mesh's triangles and the scene's objects.

use std::ops::Range;

use glam::Vec3;
use orogen_scene::Aabb;

/// As in `meshes.wgsl`. A leaf's link holds this bit, its item count from bit `COUNT_SHIFT`, and its first item.
const LEAF: u32 = 1 << 31;
const COUNT_SHIFT: u32 = 27;
const BINS: usize = 8;
/// Below this depth, items are split at the median, so that the shader's stack is always deep enough.
const DEEPEST_SAH: u32 = 10;

gpu_struct! {
    "Node" in super::PATHS.parts.concat();
    pub(super) struct Node {
        low: Vec3,
        link: u32,
        high: Vec3,
        padding: u32,
    }
}

impl Node {
    /// Empty bounds give a node that no ray reaches.
    fn new(bounds: Aabb, link: u32) -> Self {
        let (low, high) = if bounds.is_empty() {
            (Vec3::splat(1e30), Vec3::splat(1e30))
        } else {
            (bounds.min.into(), bounds.max.into())
        };
        Self { low, link, high, padding: 0 }
    }

    fn bounds(&self) -> Aabb {
        if self.low.x == 1e30 { Aabb::EMPTY } else { Aabb::new(self.low, self.high) }
    }

    /// Returns the node with its link offset, for buffers in which this many nodes and items precede its tree.
    pub fn moved(self, nodes: u32, items: u32) -> Self {
        Self { link: self.link + if self.link & LEAF == 0 { nodes } else { items }, ..self }
    }

    fn items(&self) -> Range<usize> {
        let first = (self.link & ((1 << COUNT_SHIFT) - 1)) as usize;
        first..first + ((self.link & !LEAF) >> COUNT_SHIFT) as usize
    }
}

/// Nodes come in pairs of siblings, and the first pair is the root's. Children always follow their parent.
#[derive(Default)]
pub(super) struct Bvh(pub Vec<Node>);

impl Bvh {
    /// Reorders `items` so that each leaf has a run of up to `leaf_size`.
    pub fn new<T>(items: &mut [(Aabb, T)], leaf_size: usize) -> Self {
        let mut bvh = Self(Vec::new());
        bvh.add_pair(items, 0, leaf_size, 0);
        bvh
    }

    fn add_pair<T>(&mut self, items: &mut [(Aabb, T)], first: usize, leaf_size: usize, depth: u32) -> u32 {
        let (pair, middle) = (self.0.len(), split(items, depth < DEEPEST_SAH));
        self.0.extend([Node::new(Aabb::EMPTY, LEAF); 2]);
        let (left, right) = items.split_at_mut(middle);
        for (side, (items, first)) in [(left, first), (right, first + middle)].into_iter().enumerate() {
            let link = match items.len() {
                count if count <= leaf_size => LEAF | (count as u32) << COUNT_SHIFT | first as u32,
                _ => self.add_pair(items, first, leaf_size, depth + 1),
            };
            self.0[pair + side] = Node::new(items.iter().map(|(bounds, _)| *bounds).collect(), link);
        }
        pair as u32
    }

    /// Fits the boxes to items that have moved, and keeps the tree.
    pub fn refit<T>(&mut self, items: &[(Aabb, T)]) {
        for index in (0..self.0.len()).rev() {
            let node = self.0[index];
            let bounds = match node.link & LEAF {
                0 => self.0[node.link as usize..][..2].iter().map(Node::bounds).collect(),
                _ => items[node.items()].iter().map(|(bounds, _)| *bounds).collect(),
            };
            self.0[index] = Node::new(bounds, node.link);
        }
    }
}

fn area(bounds: Aabb) -> f32 {
    let size = bounds.half_size();
    if bounds.is_empty() { 0.0 } else { size.x * size.y + size.y * size.z + size.z * size.x }
}

/// Partitions the items along the axis on which their centres spread most, and returns how many are in the first part.
fn split<T>(items: &mut [(Aabb, T)], uses_sah: bool) -> usize {
    if items.len() < 2 {
        return items.len();
    }
    let centres = Aabb::around(items.iter().map(|(bounds, _)| Vec3::from(bounds.center())));
    let axis = centres.half_size().max_position();
    let mut middle = items.len() / 2;
    if uses_sah {
        let scale = BINS as f32 / (2.0 * centres.half_size()[axis]);
        let mut bins = [(Aabb::EMPTY, 0); BINS];
        for (bounds, _) in &*items {
            let bin = &mut bins[(((bounds.center()[axis] - centres.min[axis]) * scale) as usize).min(BINS - 1)];
            *bin = (bin.0.union(*bounds), bin.1 + 1);
        }
        let count = |bins: &[(Aabb, usize)]| bins.iter().map(|bin| bin.1).sum::<usize>();
        let cost = |bins: &[(Aabb, usize)]| area(bins.iter().map(|bin| bin.0).collect()) * count(bins) as f32;
        let cuts = (1..BINS).map(|cut| (cost(&bins[..cut]) + cost(&bins[cut..]), count(&bins[..cut])));
        let best = cuts.filter(|(_, count)| (1..items.len()).contains(count)).min_by(|a, b| a.0.total_cmp(&b.0));
        middle = best.map_or(middle, |(_, count)| count);
    }
    items.select_nth_unstable_by(middle, |a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
    middle
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The items under a pair of nodes, after checking that each lies within every box above it.
    fn walk(bvh: &Bvh, items: &[(Aabb, u32)], pair: usize, depth: u32) -> Vec<u32> {
        assert!(depth <= DEEPEST_SAH + items.len().max(1).ilog2() + 1);
        let under = |node: &Node| {
            let found = match node.link & LEAF {
                0 => walk(bvh, items, node.link as usize, depth + 1),
                _ => node.items().map(|index| index as u32).collect(),
            };
            assert!(found.iter().all(|index| node.bounds().union(items[*index as usize].0) == node.bounds()));
            found
        };
        bvh.0[pair..pair + 2].iter().flat_map(under).collect()
    }

    #[test]
    fn each_item_is_in_one_leaf_and_inside_its_boxes_before_and_after_moving() {
        let place =
            |index: u32, seed: f32| Vec3::from([1.3, 7.7, 3.1].map(|it| (index as f32 * it + seed).sin().powi(9)));
        for (count, leaf_size, spread) in [(0, 1, 1.0), (1, 1, 1.0), (2, 4, 1.0), (300, 1, 0.0), (2000, 4, 500.0)] {
            let boxed = |index, seed| Aabb::new(place(index, seed) * spread, place(index, seed) * spread + 1.0);
            let mut items = Vec::from_iter((0..count).map(|index| (boxed(index, 0.0), index)));
            let mut bvh = Bvh::new(&mut items, leaf_size);
            assert_eq!(walk(&bvh, &items, 0, 0), Vec::from_iter(0..count));
            items.iter_mut().for_each(|item| item.0 = boxed(item.1, 2.0));
            bvh.refit(&items);
            assert_eq!(walk(&bvh, &items, 0, 0).len(), count as usize);
        }
    }
}
