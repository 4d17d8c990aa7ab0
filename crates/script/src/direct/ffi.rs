//! The part of direct calls that touches Luau's stack.

#![expect(unsafe_code, reason = "these calls are made to avoid mlua's safe wrappers")]

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use glam::{Quat, Vec3};
use mlua::ffi::{self, lua_State};
use mlua::{Function, IntoLua, Lua, RegistryKey, Table, Value};
use orogen_core::GameObject;

use super::{Direct, Raw, Reply};
use crate::fault::Fault;
use crate::reflect::View;
use crate::vm::{Host, lock};

/// The userdata that direct calls read and make. mlua uses none of these tags.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    /// It holds four `f32`s.
    Color = 101,
    /// Likewise.
    Rotation,
    /// It holds a [`View`].
    View,
}

type Interrupt = unsafe extern "C-unwind" fn(*mut lua_State, c_int);

/// What direct calls need of their state.
#[derive(Default)]
pub(crate) struct Runtime {
    /// The list that a [`Reply::Function`] is from.
    functions: OnceLock<RegistryKey>,
    /// Raises `failure` as mlua would have.
    raise: OnceLock<Function>,
    failure: Mutex<Option<Result<Fault, Box<dyn Any + Send>>>>,
    mlua_interrupt: OnceLock<Interrupt>,
}

impl Runtime {
    /// Makes `host` that of the state's direct calls.
    pub fn install(lua: &Lua, host: &Arc<Host>) -> mlua::Result<()> {
        unsafe extern "C" fn drop_view(_: *mut lua_State, view: *mut c_void) {
            // SAFETY: `push` gives this tag only to userdata that it puts a view in, and Luau frees each once.
            unsafe { view.cast::<View>().drop_in_place() }
        }

        let owner = host.clone();
        let raise = lua.create_function(move |_, ()| match lock(&owner.direct.failure).take() {
            Some(Ok(fault)) => Err(fault.into()),
            Some(Err(panic)) => resume_unwind(panic),
            None => Ok(()),
        })?;
        host.direct.raise.get_or_init(|| raise);
        lua.set_app_data(host.clone());
        // SAFETY: the state's app data keeps the host alive for as long as the state can run.
        unsafe {
            lua.exec_raw((), |state| {
                ffi::lua_setthreaddata(ffi::lua_mainthread(state), Arc::as_ptr(host).cast_mut().cast());
                ffi::lua_setuserdatadtor(state, Tag::View as c_int, Some(drop_view));
            })
        }
    }

    /// Has mlua's interrupt, which must be set, called only at the steps for which [`Host::step`] asks for it.
    pub fn thin_interrupts(&self, lua: &Lua) -> mlua::Result<()> {
        unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collector: c_int) {
            // SAFETY: Luau gives a running state, and mlua's interrupt gets what it would have got from Luau.
            unsafe {
                let host = host_of(state);
                if collector < 0
                    && host.step()
                    && let Some(interrupt) = host.direct.mlua_interrupt.get()
                {
                    interrupt(state, collector);
                }
            }
        }

        // SAFETY: `exec_raw` gives a valid state, whose callbacks nothing else is using.
        unsafe {
            lua.exec_raw((), |state| {
                let old = (*ffi::lua_callbacks(state)).interrupt.replace(interrupt);
                old.inspect(|&old| _ = self.mlua_interrupt.set(old));
            })
        }
    }

    /// Sets the functions that [`Reply::Function`] counts, from 0.
    pub fn set_functions(&self, lua: &Lua, functions: impl Iterator<Item = Function>) -> mlua::Result<()> {
        let key = lua.create_registry_value(lua.create_sequence_from(functions)?)?;
        self.functions.get_or_init(|| key);
        Ok(())
    }

    /// A function that calls `direct`, or `general` if that declines.
    pub fn function(&self, lua: &Lua, direct: Direct, general: Function) -> mlua::Result<Function> {
        // SAFETY: `exec_raw` gives a valid state with the two functions on its stack. They become the upvalues that
        // `call` expects.
        unsafe {
            lua.exec_raw((general, self.raise.get()), |state| {
                ffi::lua_newuserdata_t(state, direct);
                ffi::lua_pushcclosure(state, call, 3);
            })
        }
    }

    /// Gives all userdata with this tag their metatable.
    pub fn set_metatable(lua: &Lua, tag: Tag, metatable: Table) -> mlua::Result<()> {
        // SAFETY: `exec_raw` gives a valid state whose one argument is the table.
        unsafe { lua.exec_raw(metatable, |state| ffi::lua_setuserdatametatable(state, tag as c_int)) }
    }
}

/// # Safety
/// The state is running, and has had [`Runtime::install`].
#[inline]
unsafe fn host_of<'a>(state: *mut lua_State) -> &'a Host {
    unsafe { &*ffi::lua_getthreaddata(ffi::lua_mainthread(state)).cast() }
}

/// Its upvalues are the general function, the one that raises a failure, and the [`Direct`].
unsafe extern "C-unwind" fn call(state: *mut lua_State) -> c_int {
    // SAFETY: only `Runtime::function` makes closures of this, and Luau gives a C function room for 20 more values.
    // Nothing inside `catch_unwind` raises a Luau error, which is a foreign exception.
    unsafe {
        let (host, direct) = (host_of(state), &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(3)).cast::<Direct>());
        let arguments = Arguments { state, next: 1, skipped: 0, stack: PhantomData };
        let failure = match catch_unwind(AssertUnwindSafe(|| direct(host, arguments))) {
            Ok(Some(Ok(Reply::Nothing))) => return 0,
            Ok(Some(Ok(reply))) => {
                push(state, reply);
                return 1;
            }
            Ok(Some(Err(fault))) => Some(Ok(fault)),
            Err(panic) => Some(Err(panic)),
            Ok(None) => None,
        };
        let other = if failure.is_some() { 2 } else { 1 };
        *lock(&host.direct.failure) = failure;
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(other));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}

/// # Safety
/// As for [`host_of`], in a protected call, with room for three values. It raises an error if memory runs out.
#[inline]
unsafe fn push(state: *mut lua_State, reply: Reply) {
    unsafe fn userdata<T>(state: *mut lua_State, tag: Tag, data: T) {
        const { assert!(align_of::<T>() <= 8) };
        unsafe { ffi::lua_newuserdatataggedwithmetatable(state, size_of::<T>(), tag as c_int).cast::<T>().write(data) }
    }

    unsafe {
        match reply {
            Reply::Nothing | Reply::Nil => ffi::lua_pushnil(state),
            Reply::Bool(truth) => ffi::lua_pushboolean(state, truth.into()),
            Reply::Number(number) => ffi::lua_pushnumber(state, number),
            Reply::Vector(Vec3 { x, y, z }) => ffi::lua_pushvector(state, x, y, z),
            Reply::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
            Reply::Object(id) => {
                ffi::lua_pushlightuserdata(state, std::ptr::without_provenance_mut(id.to_bits() as usize))
            }
            Reply::Color(color) => userdata(state, Tag::Color, color.to_vec4().to_array()),
            Reply::Rotation(turn) => userdata(state, Tag::Rotation, turn.to_array()),
            Reply::View(view) => userdata(state, Tag::View, view),
            Reply::Record(fields) => {
                ffi::lua_createtable(state, 0, fields.len() as c_int);
                for (name, field) in fields.into_iter().filter(|(_, field)| !matches!(field, Reply::Nil)) {
                    push(state, field);
                    ffi::lua_rawsetfield(state, -2, name.as_ptr());
                }
            }
            Reply::Function(place) => {
                let list = host_of(state).direct.functions.get().expect("no script runs before the API is bound");
                ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, list.id());
                ffi::lua_rawgeti_(state, -1, place as c_int + 1);
                ffi::lua_remove(state, -2);
            }
        }
    }
}

/// # Safety
/// The state is running, and `index` is positive. What is there stays there for `'a`.
#[inline]
unsafe fn read<'a>(state: *mut lua_State, index: c_int) -> Raw<'a> {
    unsafe {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Raw::Nil,
            ffi::LUA_TBOOLEAN => Raw::Bool(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TNUMBER => Raw::Number(ffi::lua_tonumber(state, index)),
            ffi::LUA_TVECTOR => Raw::Vector(ffi::lua_tovector(state, index).cast::<[f32; 3]>().read().into()),
            ffi::LUA_TLIGHTUSERDATA => {
                Raw::Object(GameObject::from_bits(ffi::lua_tolightuserdata(state, index).addr() as u64))
            }
            ffi::LUA_TSTRING => {
                let mut length = 0;
                let start = ffi::lua_tolstring(state, index, &mut length);
                let bytes = std::slice::from_raw_parts(start.cast::<u8>(), length);
                // Most strings here are short names, for which this is quicker than `from_utf8` alone.
                if bytes.is_ascii() {
                    Raw::Text(str::from_utf8_unchecked(bytes))
                } else {
                    str::from_utf8(bytes).map_or(Raw::Other, Raw::Text)
                }
            }
            ffi::LUA_TTABLE => Raw::Table(TableArgument { state, index, stack: PhantomData }),
            ffi::LUA_TUSERDATA => {
                let data = ffi::lua_touserdata(state, index);
                match ffi::lua_userdatatag(state, index) {
                    tag if tag == Tag::View as c_int => Raw::View(&*data.cast()),
                    tag if tag == Tag::Color as c_int => Raw::Color(data.cast::<[f32; 4]>().read().into()),
                    tag if tag == Tag::Rotation as c_int => Raw::Rotation(Quat::from_array(*data.cast())),
                    _ => Raw::Other,
                }
            }
            _ => Raw::Other,
        }
    }
}

/// The arguments of a direct call.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    state: *mut lua_State,
    next: c_int,
    skipped: c_int,
    stack: PhantomData<&'a ()>,
}

impl<'a> Arguments<'a> {
    /// Takes the next. After the last they are nil.
    #[inline]
    pub fn take(&mut self) -> Raw<'a> {
        self.next += 1 + c_int::from(self.next == self.skipped);
        // SAFETY: `call` made this from its state, and leaves its arguments alone until the direct function returns.
        unsafe { read(self.state, self.next - 1) }
    }

    /// The key of an `__index` or `__newindex`, and the arguments without it.
    #[inline]
    pub fn split_key(self) -> (Raw<'a>, Self) {
        (Self { next: 2, ..self }.take(), Self { skipped: 2, ..self })
    }
}

/// A table among the arguments of a direct call.
#[derive(Clone, Copy)]
pub(crate) struct TableArgument<'a> {
    state: *mut lua_State,
    index: c_int,
    stack: PhantomData<&'a ()>,
}

impl TableArgument<'_> {
    /// Shows `visit` each key with its value, until that gives `None`. A table among them is [`Raw::Other`].
    pub fn try_for_each(self, mut visit: impl FnMut(Raw, Raw) -> Option<()>) -> Option<()> {
        let Self { state, index, .. } = self;
        let flat = |raw| if let Raw::Table(_) = raw { Raw::Other } else { raw };
        // SAFETY: the table is at `index`. A C function has room for the two values that each turn pushes and pops, and
        // they stay while `visit` borrows them. `lua_rawiter` raises no error.
        unsafe {
            let (top, mut place) = (ffi::lua_gettop(state), 0);
            loop {
                place = ffi::lua_rawiter(state, index, place);
                if place < 0 {
                    return Some(());
                }
                let outcome = visit(flat(read(state, top + 1)), flat(read(state, top + 2)));
                ffi::lua_settop(state, top);
                outcome?;
            }
        }
    }
}

/// A value that Luau holds as userdata with a [`Tag`].
pub(crate) trait Tagged: Sized {
    fn of(raw: Raw) -> Option<Self>;
}

/// The same through mlua: what a userdata holds, if it is a `T`.
pub(crate) fn tagged<T: Tagged>(value: &Value) -> Option<T> {
    let (lua, mut found) = (value.as_userdata()?.weak_lua().try_upgrade()?, None);
    // SAFETY: `exec_raw` gives a valid state whose one argument is the userdata.
    unsafe { lua.exec_raw::<()>(value, |state| found = T::of(read(state, 1))) }.ok()?;
    found
}

impl IntoLua for Reply {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        // SAFETY: `exec_raw` makes a protected call on one of this crate's states.
        unsafe { lua.exec_raw((), |state| push(state, self)) }
    }
}
