//! Components, assets and the environment as scripts see them, through the registry's reflection.
//!
//! A script holds a [`View`]: a [`Target`] and a path of keys into it. `plain` reads and writes simple fields in place.
//! `view` handles all other cases on a copy, with the types that `types` derives from the JSON Schema.

mod convert;
mod plain;
mod target;
mod types;
mod view;

pub(crate) use target::Target;
pub(crate) use types::{Member, Type, TypeSet};
pub(crate) use view::{Step, View};
