//! The C functions and callbacks that Luau calls in place of mlua's.

#![expect(unsafe_code, reason = "these calls are made to avoid mlua's safe wrappers")]

use std::any::Any;
use std::ffi::{c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock};

use mlua::ffi::{self, lua_State};
use mlua::{Buffer, Function, Lua, RegistryKey, Table};

use super::stack::push;
use super::{Answer, Arguments, Atom, Direct, Reply, Tag};
use crate::fault::Fault;
use crate::lock::lock;
use crate::reflect::View;
use crate::vm::Host;

type Interrupt = unsafe extern "C-unwind" fn(*mut lua_State, c_int);

/// The per-state data that direct calls need.
#[derive(Default)]
pub(crate) struct Runtime {
    /// The Luau list that [`Reply::Function`] indexes.
    functions: OnceLock<RegistryKey>,
    /// Raises `failure` as mlua would have.
    raise: OnceLock<Function>,
    failure: Mutex<Option<Result<Fault, Box<dyn Any + Send>>>>,
    mlua_interrupt: OnceLock<Interrupt>,
}

impl Runtime {
    /// Makes `host` the host of the state's direct calls. No code may be loaded until the host has its names.
    pub fn install(lua: &Lua, host: &Arc<Host>) -> mlua::Result<()> {
        unsafe extern "C" fn drop_view(_: *mut lua_State, view: *mut c_void) {
            // SAFETY: `push` gives this tag only to userdata that it puts a view in, and Luau frees each once.
            unsafe { view.cast::<View>().drop_in_place() }
        }

        unsafe extern "C-unwind" fn atom(state: *mut lua_State, start: *const c_char, length: usize) -> i16 {
            // SAFETY: Luau gives a running state and one of its strings.
            let (host, bytes) = unsafe { (host_of(state), std::slice::from_raw_parts(start.cast(), length)) };
            str::from_utf8(bytes).map_or(Atom::NOT_TEXT, |name| host.names().atom(name)).0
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
                (*ffi::lua_callbacks(state)).useratom = Some(atom);
            })
        }
    }

    /// Wraps mlua's interrupt, which must already be set, so that it runs only when [`Host::step`] asks for it.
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

    /// Sets the functions that [`Reply::Function`] indexes, from 0.
    pub fn set_functions(&self, lua: &Lua, functions: impl Iterator<Item = Function>) -> mlua::Result<()> {
        let key = lua.create_registry_value(lua.create_sequence_from(functions)?)?;
        self.functions.get_or_init(|| key);
        Ok(())
    }

    /// Returns the registry key of the list of functions.
    pub(super) fn functions(&self) -> c_int {
        self.functions.get().expect("no script runs before the API is bound").id()
    }

    /// A function that calls `direct`, or `general` if that declines.
    pub fn function<D: Direct>(lua: &Lua, host: &Host, direct: Arc<D>, general: Function) -> mlua::Result<Function> {
        // SAFETY: `exec_raw` gives a valid state with the two functions on its stack. They become the upvalues that
        // `call` expects. The host is that of `install`.
        unsafe {
            lua.exec_raw((general, host.direct.raise.get()), |state| {
                ffi::lua_newuserdata_t(state, (std::ptr::from_ref(host_of(state)), direct));
                ffi::lua_pushcclosure(state, call::<D>, 3);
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
pub(crate) unsafe fn host_of<'a>(state: *mut lua_State) -> &'a Host {
    // SAFETY: `install` has made the main thread's data a `Host`, which outlives the state.
    unsafe { &*ffi::lua_getthreaddata(ffi::lua_mainthread(state)).cast() }
}

/// The result of a direct call: the number of values that it returned, or one of the constants.
#[derive(Clone, Copy)]
pub(crate) struct Status(c_int);

impl Status {
    /// The call did nothing, and must be retried through mlua.
    pub const DECLINED: Self = Self(-1);
    const FAILED: Self = Self(-2);
}

/// A [`Direct`] function made of a closure.
pub(crate) struct Plain<F>(F);

impl<F: Fn(&Host, Arguments) -> Answer + Send + Sync + 'static> Plain<F> {
    pub fn new(work: F) -> Self {
        Self(work)
    }
}

impl<F: Fn(&Host, Arguments) -> Answer + Send + Sync + 'static> Direct for Plain<F> {
    #[inline(always)]
    fn call(&self, host: &Host, arguments: Arguments) -> Status {
        arguments.answer(host, || self.0(host, arguments))
    }
}

impl Arguments<'_> {
    /// Runs `work`, and pushes its result or stores its failure.
    #[inline(always)]
    pub fn answer(self, host: &Host, work: impl FnOnce() -> Answer) -> Status {
        // Pushing may raise a Luau error, which is a foreign exception, and so comes after `catch_unwind`.
        let failure = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(None) => return Status::DECLINED,
            Ok(Some(Ok(Reply::Nothing))) => return Status(0),
            Ok(Some(Ok(reply))) => {
                // SAFETY: there are arguments only in a call from Luau, which gives a C function room for 20 more
                // values.
                unsafe { push(self.state, reply) };
                return Status(1);
            }
            Ok(Some(Err(fault))) => Ok(fault),
            Err(panic) => Err(panic),
        };
        *lock(&host.direct.failure) = Some(failure);
        Status::FAILED
    }
}

/// The C entry point of a direct function. Its upvalues are the general function, the function that raises a failure,
/// and a userdata with the host and the direct function.
unsafe extern "C-unwind" fn call<D: Direct>(state: *mut lua_State) -> c_int {
    // SAFETY: only `Runtime::function` makes closures of this.
    unsafe {
        let (host, direct) = &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(3)).cast::<(*const Host, Arc<D>)>();
        let Status(count) = direct.call(&**host, Arguments::of(state));
        if count >= 0 {
            return count;
        }
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(if count == Status::FAILED.0 { 2 } else { 1 }));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}

/// The position of the loop over a phase's scripts, and its interrupt flag. They are in a Luau buffer, so that both
/// Luau and Rust can access them without a call.
#[derive(Default)]
pub(crate) struct LoopCursor {
    words: AtomicPtr<[AtomicU32; 2]>,
    buffer: OnceLock<Buffer>,
}

impl LoopCursor {
    /// Creates the buffer. No script may run before this.
    pub fn create(&self, lua: &Lua) -> mlua::Result<Buffer> {
        let new = lua.create_buffer([0; 8])?;
        let buffer = self.buffer.get_or_init(|| new);
        // SAFETY: `exec_raw` gives a valid state whose one argument is the buffer.
        let find =
            |state| self.words.store(unsafe { ffi::lua_tobuffer(state, 1, std::ptr::null_mut()) }.cast(), Relaxed);
        // SAFETY: `find` only reads the stack, and raises no error.
        unsafe { lua.exec_raw::<()>(buffer, find) }?;
        Ok(buffer.clone())
    }

    #[inline]
    fn word(&self, index: usize) -> Option<&AtomicU32> {
        // SAFETY: Luau aligns a buffer's bytes and never moves them, and `buffer` keeps it from being collected. The
        // host is used only through a `Vm` or in a callback, and so while the state is open.
        unsafe { self.words.load(Relaxed).as_ref() }.map(|words| &words[index])
    }

    /// Returns the index, from 1, of the script that the loop is calling.
    #[inline]
    pub fn place(&self) -> usize {
        self.word(0).map_or(0, |place| place.load(Relaxed) as usize)
    }

    pub fn set_place(&self, place: usize) {
        self.word(0).inspect(|word| word.store(place as u32, Relaxed));
    }

    /// Sets whether the loop must ask for a new run of scripts after the current one.
    #[inline]
    pub fn set_interrupted(&self, is_interrupted: bool) {
        self.word(1).inspect(|word| word.store(is_interrupted.into(), Relaxed));
    }
}
