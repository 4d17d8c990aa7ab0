//! Components, assets and the environment as scripts see them, through the registry's reflection.

mod convert;
mod plain;
mod target;
mod types;
mod view;

pub(crate) use target::Target;
pub(crate) use types::{Described, Member, Type};
pub(crate) use view::{Step, View};
