//! Reading Luau's stack, and pushing onto it.

#![expect(unsafe_code, reason = "these calls are made to avoid mlua's safe wrappers")]

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use glam::{Quat, Vec3};
use mlua::ffi::{self, lua_State};
use mlua::{IntoLua, Lua, Value};
use orogen_core::reflect::Key;

use super::ffi::host_of;
use super::{Atom, Raw, Reply};
use crate::object_ids;
use crate::reflect::View;

/// The tags of the userdata that direct calls read and create. mlua uses none of these.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    /// The userdata holds four `f32`s.
    Color = 101,
    /// The userdata holds four `f32`s.
    Rotation,
    /// The userdata holds a [`View`].
    View,
}

/// # Safety
/// As for [`host_of`], in a protected call, with room for three values. It raises an error if memory runs out.
#[inline(always)]
pub(super) unsafe fn push(state: *mut lua_State, reply: Reply) {
    unsafe fn userdata<T>(state: *mut lua_State, tag: Tag, data: T) {
        const { assert!(align_of::<T>() <= 8) };
        // SAFETY: the new userdata has the size of a `T`, and Luau aligns it to 8 bytes.
        unsafe { ffi::lua_newuserdatataggedwithmetatable(state, size_of::<T>(), tag as c_int).cast::<T>().write(data) }
    }

    // SAFETY: no arm holds more than the three values that the caller has room for, and each tag gets its own type.
    unsafe {
        match reply {
            Reply::Nothing | Reply::Nil => ffi::lua_pushnil(state),
            Reply::Bool(truth) => ffi::lua_pushboolean(state, truth.into()),
            Reply::Number(number) => ffi::lua_pushnumber(state, number),
            Reply::Vector(Vec3 { x, y, z }) => ffi::lua_pushvector(state, x, y, z),
            Reply::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
            Reply::Object(id) => ffi::lua_pushlightuserdata(state, object_ids::to_pointer(id)),
            Reply::Color(color) => userdata(state, Tag::Color, color.to_vec4().to_array()),
            Reply::Rotation(turn) => userdata(state, Tag::Rotation, turn.to_array()),
            Reply::View(view) => userdata(state, Tag::View, view),
            Reply::Record(fields) => push_record(state, fields),
            Reply::Function(place) => {
                ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, host_of(state).direct.functions());
                ffi::lua_rawgeti_(state, -1, place as c_int + 1);
                ffi::lua_remove(state, -2);
            }
        }
    }
}

/// # Safety
/// As for [`push`].
unsafe fn push_record(state: *mut lua_State, fields: Vec<(&CStr, Reply)>) {
    // SAFETY: the table takes one of the three places, each field is popped into it, and the names are C strings.
    unsafe {
        ffi::lua_createtable(state, 0, fields.len() as c_int);
        for (name, field) in fields.into_iter().filter(|(_, field)| !matches!(field, Reply::Nil)) {
            push(state, field);
            ffi::lua_rawsetfield(state, -2, name.as_ptr());
        }
    }
}

/// # Safety
/// The state is running, and `index` is positive. What is there stays there for `'a`.
#[inline(always)]
unsafe fn read<'a>(state: *mut lua_State, index: c_int) -> Raw<'a> {
    // SAFETY: each value is read as the type and tag that Luau reports, and the caller keeps it alive.
    unsafe {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Raw::Nil,
            ffi::LUA_TBOOLEAN => Raw::Bool(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TNUMBER => Raw::Number(ffi::lua_tonumber(state, index)),
            ffi::LUA_TVECTOR => Raw::Vector(ffi::lua_tovector(state, index).cast::<[f32; 3]>().read().into()),
            ffi::LUA_TLIGHTUSERDATA => Raw::Object(object_ids::from_pointer(ffi::lua_tolightuserdata(state, index))),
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
    pub(super) state: *mut lua_State,
    next: c_int,
    skipped: c_int,
    stack: PhantomData<&'a ()>,
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// Luau is calling a C function on this state, which leaves its arguments alone for `'a`.
    #[inline(always)]
    pub(super) unsafe fn of(state: *mut lua_State) -> Self {
        Self { state, next: 1, skipped: 0, stack: PhantomData }
    }

    /// Takes the next argument. Past the last one, it returns nil.
    #[inline(always)]
    pub fn take(&mut self) -> Raw<'a> {
        let index = self.advance();
        // SAFETY: by the terms of `of`.
        unsafe { read(self.state, index) }
    }

    /// Takes the next argument, and returns it if it is a view.
    #[inline(always)]
    pub fn take_view(&mut self) -> Option<&'a View> {
        let index = self.advance();
        // SAFETY: by the terms of `of`. Only views have this tag.
        unsafe { ffi::lua_touserdatatagged(self.state, index, Tag::View as c_int).cast::<View>().as_ref() }
    }

    /// Skips the next argument, and returns its stack index.
    #[inline(always)]
    pub fn advance(&mut self) -> c_int {
        self.next += 1 + c_int::from(self.next == self.skipped);
        self.next - 1
    }

    /// Takes the key argument of an `__index` or `__newindex`, and returns it if it is a name or an index from 1.
    #[inline(always)]
    pub fn take_key(&mut self) -> Option<(Key<'a>, Atom)> {
        self.skipped = 2;
        let (mut length, mut atom) = (0, 0);
        // SAFETY: by the terms of `of`. A string's atom says whether it is UTF-8.
        unsafe {
            let start = ffi::lua_tolstringatom(self.state, 2, &mut length, &mut atom);
            if start.is_null() {
                let Raw::Number(at) = read(self.state, 2) else { return None };
                return (at >= 1.0 && f64::from(at as u32) == at).then(|| (Key::Index(at as usize - 1), Atom::OTHER));
            }
            let name = || str::from_utf8_unchecked(std::slice::from_raw_parts(start.cast(), length));
            (Atom(atom as i16) != Atom::NOT_TEXT).then(|| (Key::Name(name()), Atom(atom as i16)))
        }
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
    /// Calls `visit` with each key and value, until it returns `None`. A nested table is passed as [`Raw::Other`].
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

/// Reads a tagged userdata from an mlua value, if it is a `T`.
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
