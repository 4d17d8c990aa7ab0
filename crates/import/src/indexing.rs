//! Turning a mesh's corners into indexed vertices, in time and memory proportional to the corners.
//!
//! Each function numbers the new vertices in the order of their first use, and returns the number for every corner.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

const NONE: u32 = u32::MAX;

/// Numbers the distinct items, and also returns them.
pub(crate) fn number<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> (Vec<u32>, Vec<T>) {
    let mut distinct = IndexSet::<T, FxBuildHasher>::default();
    let numbers = items.into_iter().map(|item| distinct.insert_full(item).0 as u32).collect();
    (numbers, distinct.into_iter().collect())
}

/// Drops the vertices that `indices` do not use, out of `vertex_count`. Also returns the old index of each vertex that
/// is kept.
pub(crate) fn compact(indices: &[u32], vertex_count: usize) -> (Vec<u32>, Vec<usize>) {
    // Many small primitives may share one long vertex list. A hash table is then cheaper than a table for the whole
    // list.
    if vertex_count > 4 * indices.len() {
        return number(indices.iter().map(|&vertex| vertex as usize));
    }
    let (mut numbers, mut kept) = (vec![NONE; vertex_count], Vec::new());
    let renumber = |&vertex: &u32| {
        let number = &mut numbers[vertex as usize];
        if *number == NONE {
            *number = kept.len() as u32;
            kept.push(vertex as usize);
        }
        *number
    };
    (indices.iter().map(renumber).collect(), kept)
}

/// Welds corners into one vertex if they have the same position index and `is_same` holds for them. `positions` has
/// each corner's position index. Indices from `position_count` up are treated as equal. Also returns each vertex's
/// first corner.
pub(crate) fn weld(
    positions: impl Iterator<Item = usize>,
    position_count: usize,
    is_same: impl Fn(usize, usize) -> bool,
) -> (Vec<u32>, Vec<u32>) {
    /// Bounds the search at the hub of a fan. A match that is missed only costs a vertex.
    const MOST_CANDIDATES: usize = 64;

    // The vertices at each position are a linked list, newest first.
    let (mut newest, mut older, mut corners) = (vec![NONE; position_count + 1], Vec::new(), Vec::new());
    let indices = positions.enumerate().map(|(corner, position)| {
        let newest = &mut newest[position.min(position_count)];
        let link = |vertex: u32| (vertex != NONE).then_some(vertex);
        let candidates = std::iter::successors(link(*newest), |&vertex| link(older[vertex as usize]));
        let known = candidates.take(MOST_CANDIDATES).find(|&vertex| is_same(corners[vertex as usize] as usize, corner));
        known.unwrap_or_else(|| {
            older.push(std::mem::replace(newest, corners.len() as u32));
            corners.push(corner as u32);
            *newest
        })
    });
    (indices.collect(), corners)
}
