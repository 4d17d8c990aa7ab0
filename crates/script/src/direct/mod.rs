//! Direct calls: a fast path from Luau to Rust that bypasses mlua.
//!
//! A call through mlua costs several times as much as reading a position. So a binding whose arguments and result are
//! all simple types is also a [`Direct`] function, which Luau calls first. It declines if an argument has an unexpected
//! type. The same binding is then called through mlua, which converts the argument or reports the error.

mod atom;
mod convert;
mod ffi;
mod stack;

use std::borrow::Cow;
use std::ffi::CStr;

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use orogen_scene::Color;

pub(crate) use atom::Atom;
pub(crate) use convert::{Argument, FromArguments, IntoReply, indirect};
pub(crate) use ffi::{LoopCursor, Plain, Runtime, Status, host_of};
pub(crate) use stack::{Arguments, TableArgument, Tag, Tagged, tagged};

use crate::fault::Outcome;
use crate::reflect::View;
use crate::vm::Host;

/// The fast path of a binding. It must not run Luau.
pub(crate) trait Direct: Send + Sync + 'static {
    fn call(&self, host: &Host, arguments: Arguments) -> Status;
}

/// The result of a [`Plain`] function's closure. `None` means that it declined the arguments, and did nothing.
pub(crate) type Answer = Option<Outcome<Reply>>;

/// An argument, read directly from Luau's stack.
#[derive(Clone, Copy)]
pub(crate) enum Raw<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a str),
    Object(GameObject),
    Color(Color),
    Rotation(Quat),
    View(&'a View),
    Table(TableArgument<'a>),
    Other,
}

/// What a direct call returns.
pub(crate) enum Reply {
    Nothing,
    Nil,
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    Text(Cow<'static, str>),
    Object(GameObject),
    Color(Color),
    Rotation(Quat),
    View(View),
    /// A new table with these fields.
    Record(Vec<(&'static CStr, Reply)>),
    /// The function of the API entry with this index.
    Function(usize),
}
