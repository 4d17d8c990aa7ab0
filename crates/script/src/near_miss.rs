//! Detecting misspelt method names, by edit distance.

use crate::vm::CALLBACKS;

fn plain(name: &str) -> String {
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

/// Returns the callback that a script's method was probably meant to be. `has` tests whether the script has a method.
pub(crate) fn meant_callback(name: &str, has: impl Fn(&str) -> bool) -> Option<&'static str> {
    let callbacks = || CALLBACKS.iter().copied();
    if name.starts_with('_') || callbacks().any(|callback| callback == name) {
        return None;
    }
    let own = plain(name);
    // Such as `on_start` for `start`, and `on_trigger` for `on_trigger_enter`.
    let is_variant =
        |callback: &&str| own.strip_prefix("on") == Some(&plain(callback)) || plain(callback) == format!("{own}enter");
    let meant = near_miss(name, callbacks()).or_else(|| callbacks().find(is_variant))?;
    // If the script also has the real callback, a name that is merely similar is one of its own methods.
    (plain(meant) == own || !has(meant)).then_some(meant)
}
