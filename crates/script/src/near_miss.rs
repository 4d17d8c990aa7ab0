//! Detecting misspelt method names, by edit distance.

/// Returns a name in lower case and without underscores.
pub(crate) fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// Returns the name in `known` that `name` differs from only by letter case, underscores or a small typo.
pub(crate) fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;

    let wanted = plain(name);
    let allowed = match wanted.len() {
        0..3 | LONGEST.. => 0,
        3..8 => 1,
        _ => 2,
    };
    let others = known.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) < LONGEST);
    let distances = others.map(|other| (strsim::osa_distance(&wanted, &plain(other)), other));
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, other)| other)
}
