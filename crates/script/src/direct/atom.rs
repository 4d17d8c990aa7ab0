//! Luau interns its strings, and asks the host once for a number for each: its atom.

/// A string's atom: an index into the API's names, or one of the constants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Atom(pub i16);

impl Atom {
    /// No entry has this name.
    pub const OTHER: Self = Self(-1);
    /// The string is not UTF-8.
    pub const NOT_TEXT: Self = Self(-2);
}
