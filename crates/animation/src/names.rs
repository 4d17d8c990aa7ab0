//! Matching the nodes of two skeletons by name, across the ways that exporters rewrite names.

use orogen_scene::ModelNode;
use rustc_hash::FxHashMap;

/// A node's name without its namespace, such as `Armature|` or `mixamorig:`.
///
/// Mixamo numbers its namespace in some files (`mixamorig1:`), and tools that do not allow a colon
/// replace it with `_` or drop it.
pub(crate) fn without_prefix(name: &str) -> &str {
    const MIXAMO: &str = "mixamorig";

    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    match name.split_at_checked(MIXAMO.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(MIXAMO) => {
            rest.trim_start_matches(|letter: char| !letter.is_alphabetic())
        }
        _ => name,
    }
}

/// A name in lower case, without spaces and punctuation.
fn simplified(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// For each node of `source`, the node of `target` that has the same name.
pub(crate) fn match_nodes(source: &[ModelNode], target: &[ModelNode]) -> Vec<Option<usize>> {
    // From the strictest to the loosest. A node that one rule has matched is not offered to the next.
    let rules: [fn(&str) -> String; 4] =
        [str::to_owned, |name| without_prefix(name).to_owned(), simplified, |name| simplified(without_prefix(name))];
    let (mut matches, mut is_taken) = (vec![None; source.len()], vec![false; target.len()]);
    for key_of in rules {
        let free = target.iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]);
        let mut by_key: FxHashMap<_, _> = free.map(|(index, node)| (key_of(&node.name), index)).collect();
        by_key.remove("");
        for (node, found) in source.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
            *found = by_key.get(&key_of(&node.name)).copied();
            found.inspect(|index| is_taken[*index] = true);
        }
    }
    matches
}
