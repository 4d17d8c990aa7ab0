//! The API as it is bound in one Luau state.

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, MetaMethod, Table, UserDataMethods, Value};

use super::Owner;
use crate::direct::Direct;
use crate::vm::Vm;

/// The API as it was bound to one state.
pub(crate) struct BoundApi {
    pub entries: Vec<Entry>,
    pub types: Vec<String>,
    /// Luau's built-in `xpcall`. `locate` is the error handler that records where an error was raised.
    pub xpcall: Function,
    pub locate: Function,
    /// For each phase, the loop that calls the scripts' methods for it.
    pub phases: [Function; 3],
    /// The metatable of each file's globals.
    pub over_globals: Table,
    pub shared: Table,
}

pub(crate) struct Entry {
    pub owner: Owner<'static>,
    pub name: &'static str,
    /// What follows the name: `(seconds: number): Task`, or for a property `: vector`.
    pub signature: &'static str,
    pub about: &'static str,
    pub is_property: bool,
    /// A property's getter, or else the function itself.
    pub(super) function: Binding,
    pub(super) setter: Option<Binding>,
}

/// A Rust function as Luau calls it.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) function: Function,
    /// The fast path that `function` tries first. A metamethod can call it directly.
    pub(super) direct: Option<Arc<dyn Direct>>,
}

impl From<Function> for Binding {
    fn from(function: Function) -> Self {
        Self { function, direct: None }
    }
}

impl Entry {
    pub fn get(&self, receiver: impl IntoLuaMulti) -> mlua::Result<Value> {
        let function = &self.function.function;
        if self.is_property { function.call(receiver) } else { Ok(Value::Function(function.clone())) }
    }

    pub fn set(&self, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
        let refusal = || mlua::Error::runtime(format!("`{}` cannot be set", self.name));
        self.setter.as_ref().ok_or_else(refusal)?.function.call(arguments)
    }

    pub fn can_be_set(&self) -> bool {
        self.setter.is_some()
    }
}

/// Gives a userdata type an `__index` that looks up the API entries of its class.
pub(crate) fn add_members<T>(methods: &mut impl UserDataMethods<T>, owner: Owner<'static>) {
    methods.add_meta_function(MetaMethod::Index, move |lua, (this, key): (Value, mlua::BorrowedStr)| {
        Vm::of(lua).entry(owner, &key)?.get(this)
    });
}
