//! Components, assets and the environment as scripts see them: by way of their JSON and its schema.

mod convert;
mod target;
mod types;
mod view;

pub(crate) use target::Target;
pub(crate) use types::{Described, Member, Type};
pub(crate) use view::View;
