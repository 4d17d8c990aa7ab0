//! Choosing names that are not taken.

/// Returns `wish` if that is free, or else `wish` with the separator and the lowest free number from 2 up.
pub(crate) fn numbered(wish: &str, separator: &str, is_free: impl Fn(&str) -> bool) -> String {
    let others = (2..).map(|number| format!("{wish}{separator}{number}"));
    [wish.to_owned()].into_iter().chain(others).find(|name| is_free(name)).unwrap_or_default()
}
