//! The parts of Luau's debug interface that mlua does not wrap.

#![expect(unsafe_code, reason = "mlua has no safe wrappers for these")]

use std::ffi::{CStr, c_char, c_int};

use mlua::ffi::{self, lua_Debug, lua_State};
use mlua::{Function, Lua, Thread, Value};

use crate::direct::host_of;

/// A stack frame of a Luau function.
#[derive(Clone)]
pub(crate) struct Frame {
    pub chunk: String,
    pub line: usize,
    pub function: Option<String>,
    /// The depth of the coroutine's stack, up to and including this frame.
    depth: c_int,
}

/// The instruction that is about to run.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    /// The address of its coroutine.
    pub thread: usize,
    pub depth: usize,
    pub line: usize,
    /// Whether this is the coroutine's first instruction. Its address may have belonged to an earlier coroutine.
    pub is_first: bool,
}

/// # Safety
/// `start` is null or a C string.
unsafe fn text(start: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned())
}

/// Returns the Luau frames among a coroutine's innermost `levels`, innermost first.
pub(crate) fn frames(thread: &Thread, levels: c_int) -> Vec<Frame> {
    // A coroutine's pointer is its state.
    let state = thread.to_pointer().cast_mut().cast::<lua_State>();
    // SAFETY: `thread` keeps the state alive, these options push nothing, and the strings are copied at once.
    unsafe {
        let (mut info, deepest) = (std::mem::zeroed::<lua_Debug>(), ffi::lua_stackdepth(state));
        let frame = |level| {
            (ffi::lua_getinfo(state, level, c"sln".as_ptr(), &mut info) != 0).then_some(())?;
            let (line, chunk) = (info.currentline.try_into().ok()?, text(info.source)?.strip_prefix('=')?.to_owned());
            Some(Frame { chunk, line, function: text(info.name), depth: deepest - level })
        };
        (0..deepest.min(levels)).filter_map(frame).collect()
    }
}

/// Where a function keeps a variable, counting from 1.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Local(c_int),
    Upvalue(c_int),
}

/// These methods are for frames of the running coroutine. For any other frame they find nothing, or the wrong frame.
impl Frame {
    /// Pushes the frame's function, and gives its level.
    ///
    /// # Safety
    /// The state is running a C function, with room for a value.
    unsafe fn push_function(&self, state: *mut lua_State) -> Option<c_int> {
        // SAFETY: Luau checks the level, and pushes the function only if there is one.
        unsafe {
            let level = Some(ffi::lua_stackdepth(state) - self.depth).filter(|level| *level > 0)?;
            (ffi::lua_getinfo(state, level, c"f".as_ptr(), &mut std::mem::zeroed()) != 0).then_some(level)
        }
    }

    pub(super) fn closure(&self, lua: &Lua) -> mlua::Result<Function> {
        // SAFETY: `exec_raw` runs this as a C function.
        unsafe { lua.exec_raw((), |state| _ = self.push_function(state)) }
    }

    /// Returns the name and the value of the variable in a slot, if the slot exists.
    pub(super) fn get(&self, lua: &Lua, slot: Slot) -> Option<(String, Value)> {
        let mut name = None;
        // SAFETY: `exec_raw` runs this as a C function. Luau checks the slot, and pushes a value only if it gives a
        // name.
        let read = unsafe {
            lua.exec_raw::<(Value, Value)>((), |state| {
                let Some(level) = self.push_function(state) else { return };
                name = text(match slot {
                    Slot::Local(place) => ffi::lua_getlocal(state, level, place),
                    Slot::Upvalue(place) => ffi::lua_getupvalue(state, -1, place),
                });
            })
        };
        Some((name?, read.ok()?.1))
    }

    pub(super) fn set(&self, lua: &Lua, slot: Slot, value: Value) -> mlua::Result<()> {
        // SAFETY: `exec_raw` runs this as a C function whose one argument is the value. Luau checks the slot.
        unsafe {
            lua.exec_raw(value, |state| {
                let Some(level) = self.push_function(state) else { return };
                ffi::lua_pushvalue(state, 1);
                match slot {
                    Slot::Local(place) => ffi::lua_setlocal(state, level, place),
                    Slot::Upvalue(place) => ffi::lua_setupvalue(state, 2, place),
                };
            })
        }
    }
}

/// Returns the first line from `line` on at which a chunk has code. This leaves a breakpoint instruction there, so the
/// chunk must not be run.
pub(super) fn line_with_code(lua: &Lua, chunk: Function, line: usize) -> Option<usize> {
    let (line, mut found) = (line.try_into().ok()?, -1);
    // SAFETY: `exec_raw` gives a valid state whose one argument is a Luau function.
    unsafe { lua.exec_raw::<()>(chunk, |state| found = ffi::lua_breakpoint(state, 1, line, 1)) }.ok()?;
    found.try_into().ok()
}

const ON_STEP: &CStr = c"orogen.on_step";

/// Turns on single-stepping. The state's `Debugging` sees every instruction, and picks those at which `on_step` is
/// called.
pub(super) fn follow_steps(lua: &Lua, on_step: Function) -> mlua::Result<()> {
    unsafe extern "C-unwind" fn step(state: *mut lua_State, info: *mut lua_Debug) {
        // SAFETY: Luau gives a hook a running state with room for 20 values, and lets it make calls. The data of the
        // main thread is the host, and nothing else uses that of the others.
        unsafe {
            let is_first = ffi::lua_getthreaddata(state).is_null();
            if is_first {
                ffi::lua_setthreaddata(state, state.cast());
            }
            let (depth, line) = (ffi::lua_stackdepth(state) as usize, (*info).currentline as usize);
            if host_of(state).debugging.may_stop(Place { thread: state.addr(), depth, line, is_first }) {
                ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, ON_STEP.as_ptr());
                // The call fails only if the stack is about to overflow. Luau discards anything that a hook leaves on
                // the stack.
                ffi::lua_pcall(state, 0, 0, 0);
            }
        }
    }

    // SAFETY: `exec_raw` gives a valid state whose one argument is the function. Coroutines inherit the mode.
    unsafe {
        lua.exec_raw(on_step, |state| {
            ffi::lua_rawsetfield(state, ffi::LUA_REGISTRYINDEX, ON_STEP.as_ptr());
            (*ffi::lua_callbacks(state)).debugstep = Some(step);
            ffi::lua_singlestep(ffi::lua_mainthread(state), 1);
        })
    }
}
