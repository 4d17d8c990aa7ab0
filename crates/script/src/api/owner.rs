//! What an entry of the API is a member of.

/// The table or type that an API entry belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner<'a> {
    Globals,
    /// A global table.
    Library(&'a str),
    /// `Object`, `Color` and so on.
    Class(&'a str),
    /// A component, by its name in the registry.
    Component(&'a str),
}

pub(super) const OBJECT: Owner = Owner::Class("Object");
