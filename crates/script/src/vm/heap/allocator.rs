//! Replacing the allocator of a state that mlua has created.
//!
//! mlua cannot adopt a Luau state that was created elsewhere, and Luau has no `lua_setallocf`. So the function pointer
//! is found in the state and overwritten. The allocator's userdata must stay mlua's, as it holds the memory limit.

use std::cell::{Cell, UnsafeCell};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use mlua::{Lua, ffi};

use super::arena::Arena;
use crate::lock::lock;

/// The layout of mlua's private `MemoryState`, which is `repr(C)` too. Cargo.toml pins mlua's version for it.
#[repr(C)]
struct MemoryState {
    used_memory: isize,
    memory_limit: isize,
    ignore_limit: bool,
    limit_reached: bool,
}

pub(super) struct Allocator {
    /// Not behind a lock: Luau can allocate and free a page for every table that a loop makes.
    arena: UnsafeCell<Arena>,
    /// mlua's allocator, which frees the blocks that it made.
    original: ffi::lua_Alloc,
    /// The address of the state itself, which is the last block that Luau frees.
    state: usize,
    /// Set by each new block, and cleared when the collector has seen the heap's size.
    pub has_grown: Arc<AtomicBool>,
}

// SAFETY: only the thread that runs the state uses the arena, and mlua's lock lets one thread do that at a time.
unsafe impl Sync for Allocator {}

/// The allocator of each open state, by the address of its `MemoryState`.
static ALLOCATORS: Mutex<BTreeMap<usize, Arc<Allocator>>> = Mutex::new(BTreeMap::new());

/// How many states have been opened. A new one may get the address of a closed one.
static OPENED: AtomicU64 = AtomicU64::new(0);

/// The allocator of the open state that has this userdata. It lives until that state's last block is freed.
fn allocator_of(memory: *mut c_void) -> *const Allocator {
    thread_local! {
        /// A cache of the last lookup on this thread: the count of opened states, the userdata, and the result.
        static LAST: Cell<(u64, usize, *const Allocator)> = const { Cell::new((0, 0, null())) };
    }
    let (opened, (then, address, mut allocator)) = (OPENED.load(Relaxed), LAST.get());
    if then != opened || address != memory.addr() {
        allocator = lock(&ALLOCATORS).get(&memory.addr()).map_or(null(), Arc::as_ptr);
        LAST.set((opened, memory.addr(), allocator));
    }
    allocator
}

impl Allocator {
    /// `state` is the main thread of `lua`, which must not be running.
    pub fn install(lua: &Lua, state: *mut ffi::lua_State) -> mlua::Result<Arc<Self>> {
        let mut memory = null_mut();
        // SAFETY: `lua` keeps the state open.
        let (original, callbacks) = unsafe { (ffi::lua_getallocf(state, &mut memory), ffi::lua_callbacks(state)) };

        // The main thread and the global state are one block, in that order. In the global state, the allocator and its
        // userdata are neighbours and come before the callbacks. Only the words up to them are read.
        let words = state.cast::<usize>();
        let count = callbacks.addr().saturating_sub(state.addr()) / size_of::<usize>();
        let found = (1..count).find(|&at| {
            // SAFETY: both words are inside the block. They are read as volatile because some are C++'s padding.
            unsafe { [at - 1, at].map(|at| words.add(at).read_volatile()) == [original as usize, memory.addr()] }
        });
        // SAFETY: mlua's userdata is a `MemoryState`.
        let used = unsafe { (*memory.cast::<MemoryState>()).used_memory };
        let Some(at) = found.filter(|_| used as usize == lua.used_memory()) else {
            return Err(mlua::Error::runtime("this version of Luau is not supported: its allocator was not found"));
        };

        let allocator =
            Arc::new(Self { arena: UnsafeCell::default(), original, state: state.addr(), has_grown: Arc::default() });
        lock(&ALLOCATORS).insert(memory.addr(), allocator.clone());
        OPENED.fetch_add(1, Relaxed);
        // SAFETY: that word is the allocator's field, and `reallocate` accepts the blocks that the old one made.
        unsafe { words.add(at - 1).cast::<ffi::lua_Alloc>().write(reallocate) };
        Ok(allocator)
    }

    /// # Safety
    /// No other thread is running the state.
    pub unsafe fn owns(&self, pointer: *const c_void) -> bool {
        // SAFETY: the caller promises it.
        unsafe { (*self.arena.get()).owns(pointer.addr()) }
    }
}

/// A `lua_Alloc` that keeps mlua's count of bytes and obeys its limit.
unsafe extern "C" fn reallocate(userdata: *mut c_void, old: *mut c_void, old_size: usize, size: usize) -> *mut c_void {
    let (memory, old_size) = (userdata.cast::<MemoryState>(), if old.is_null() { 0 } else { old_size });
    // SAFETY: Luau passes its userdata, and either null or a live block with its size. One thread runs the state, and
    // each block goes back to the allocator that made it.
    unsafe {
        let Some(allocator) = allocator_of(userdata).as_ref() else { return null_mut() };
        let (arena, original, state) = (&mut *allocator.arena.get(), allocator.original, allocator.state);
        let MemoryState { used_memory, memory_limit, ignore_limit, .. } = *memory;
        let is_limited = size > old_size && memory_limit > 0 && !ignore_limit;
        let is_refused = is_limited && (used_memory as usize).saturating_add(size - old_size) > memory_limit as usize;
        (*memory).limit_reached = is_refused;
        let mut new = null_mut();
        if size > 0 {
            new = if is_refused { null_mut() } else { arena.allocate(size) };
            if new.is_null() {
                return null_mut();
            }
            (*memory).used_memory += size as isize;
            allocator.has_grown.store(true, Relaxed);
            if !old.is_null() {
                new.copy_from_nonoverlapping(old.cast(), old_size.min(size));
            }
        }
        if old.is_null() {
            return new.cast();
        } else if arena.owns(old.addr()) {
            arena.free(old.cast(), old_size);
            (*memory).used_memory -= old_size as isize;
        } else {
            original(userdata, old, old_size, 0);
            if old.addr() == state {
                // This may drop the allocator, which is not used again.
                lock(&ALLOCATORS).remove(&userdata.addr());
            }
        }
        new.cast()
    }
}
