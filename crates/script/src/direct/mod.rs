//! Calls from Luau that go straight to Rust, below mlua.
//!
//! A call through mlua costs several times as much as reading a position. So a binding whose arguments and result are
//! all simple is also a [`Direct`] function. Luau calls that first. If it declines, because an argument is of another
//! type than it expects, the same binding is called through mlua, which converts the argument or says what is wrong.

mod convert;
mod ffi;
mod stack;

use std::borrow::Cow;
use std::ffi::CStr;

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use orogen_scene::Color;

pub(crate) use convert::{Argument, FromArguments, IntoReply, indirect};
pub(crate) use ffi::{Plain, Runtime, Status, TurnCell, host_of};
pub(crate) use stack::{Arguments, TableArgument, Tag, Tagged, tagged};

use crate::fault::Outcome;
use crate::reflect::View;
use crate::vm::Host;

/// A binding as Luau calls it first. It must not run Luau.
pub(crate) trait Direct: Send + Sync + 'static {
    fn call(&self, host: &Host, arguments: Arguments) -> Status;
}

/// What the closure of a [`Plain`] function gives. It is `None`, and nothing was done, if it cannot take the arguments.
pub(crate) type Answer = Option<Outcome<Reply>>;

/// An argument, as it lies on Luau's stack.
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
    /// The function of the API's entry at this place.
    Function(usize),
}
