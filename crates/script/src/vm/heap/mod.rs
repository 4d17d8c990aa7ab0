//! A Luau heap whose objects get the same addresses on every run.
//!
//! Luau hashes a table, function, coroutine, userdata or buffer by the low 32 bits of its address, so those bits decide
//! the order of a loop over a table with such keys. They repeat if three things do:
//!
//! - Where memory comes from. [`arena`] maps it at addresses whose low 32 bits are fixed, and [`allocator`] makes
//!   Luau use that.
//! - Which freed slots are reused, and so when garbage is collected. Luau paces its collector by the wall clock, so
//!   [`Heap::pace`] does that instead, by the bytes allocated.
//! - The size of everything allocated. That is why a script's chunk name does not depend on its folder.

#![expect(unsafe_code, reason = "mlua has no API for a custom allocator, or for pacing the collector")]

mod allocator;
mod arena;

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr};

use allocator::Allocator;
use mlua::{Lua, LuaOptions, StdLib, Table, Value, ffi};

/// The allocator and the collector's pacing of one Luau state. The counters are atomic only so that the type is `Sync`.
pub(crate) struct Heap {
    state: AtomicPtr<ffi::lua_State>,
    allocator: Arc<Allocator>,
    /// The heap's size in KiB at which the collector takes its next step.
    next_step: AtomicI32,
    shortest_pause: AtomicI32,
}

impl Heap {
    /// The KiB allocated between two steps of a collection.
    const STEP: c_int = 32;
    /// The fewest KiB allocated between two collections, if the memory limit leaves room for that.
    const SHORTEST_PAUSE: usize = 2048;
    /// A userdata tag that mlua does not use.
    const ANCHOR_TAG: c_int = 100;

    /// A new state with these libraries, and its heap.
    pub fn create(libraries: StdLib) -> mlua::Result<(Lua, Self)> {
        // Dropping the first handle collects garbage and restarts the collector, so only a clone is kept.
        let lua = Lua::new_with(StdLib::NONE, LuaOptions::new())?.clone();
        let state = lua.current_thread().state();
        let allocator = Allocator::install(&lua, state)?;
        let heap = Self { state: state.into(), allocator, next_step: 0.into(), shortest_pause: Self::STEP.into() };
        heap.control(ffi::LUA_GCSTOP, 0);
        heap.leave_first_pages(&lua)?;
        lua.load_std_libs(libraries)?;
        heap.collect(&lua);
        Ok((lua, heap))
    }

    /// mlua creates its first objects before the allocator can be replaced, so their pages are at random addresses.
    /// This fills those pages and keeps everything in them alive, so that no later object lands there.
    fn leave_first_pages(&self, lua: &Lua) -> mlua::Result<()> {
        /// Luau pools objects of up to this many bytes in pages, by size class.
        const LARGEST_POOLED: usize = 1024;

        let (globals, anchor, state) = (lua.globals(), lua.create_table()?, self.state.load(Relaxed));
        globals.for_each(|name: Value, value: Value| anchor.raw_set(name, value))?;
        anchor.raw_set(1, Self::registry_in_order(lua)?)?;
        // SAFETY: `exec_raw` gives a valid state whose one argument is the table. The tag has no metatable yet.
        unsafe { lua.exec_raw::<()>(&anchor, |state| ffi::lua_setuserdatametatable(state, Self::ANCHOR_TAG)) }?;
        self.collect(lua);

        // Not through mlua, whose protected calls would leave garbage in those pages.
        // SAFETY: the state is idle, has room for these values, and gets its stack back as it was. It has no memory
        // limit yet, so no call raises an error.
        unsafe {
            let top = ffi::lua_gettop(state);
            ffi::lua_getuserdatametatable(state, Self::ANCHOR_TAG);
            // Strings come in every size class. Each starts with its index, or Luau would share them.
            let (mut index, mut text): (c_int, _) = (2, [0; LARGEST_POOLED]);
            for length in (4..LARGEST_POOLED).step_by(8) {
                loop {
                    text[..4].copy_from_slice(&index.to_le_bytes());
                    ffi::lua_pushlstring(state, text.as_ptr().cast(), length);
                    if self.allocator.owns(ffi::lua_topointer(state, -1)) {
                        break ffi::lua_pop(state, 1);
                    }
                    ffi::lua_rawseti_(state, -2, index);
                    index += 1;
                }
            }
            // The base library is made again, so that its functions are in the arena too.
            ffi::luaopen_base(state);
            ffi::lua_settop(state, top);
        }
        globals.raw_set("_VERSION", anchor.raw_get::<Value>("_VERSION")?)
    }

    /// Returns the registry's values in a fixed order. mlua keys some of them by the addresses of its statics, so the
    /// registry's order is random, and so would be the progress of an incremental collection. The collector marks the
    /// metatables of userdata tags first, and so reaches these values through this table.
    fn registry_in_order(lua: &Lua) -> mlua::Result<Table> {
        /// Enough references to give the registry an array part, which keeps later references in order.
        const REFERENCES: usize = 256;

        // SAFETY: `exec_raw` gives a valid state with room for one value. Each reference is released once.
        let registry: Table = unsafe {
            lua.exec_raw((), |state| {
                ffi::lua_pushvalue(state, ffi::LUA_REGISTRYINDEX);
                let references: [c_int; REFERENCES] = std::array::from_fn(|_| ffi::lua_ref(state, -1));
                references.into_iter().rev().for_each(|reference| _ = ffi::lua_unref(state, reference));
            })
        }?;
        // Only the keys are read here, one at a time, so that mlua's own slots are used in a fixed order too.
        let (mut names, mut numbers, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        registry.for_each(|key: Value, value: Value| {
            match key {
                Value::String(name) => names.push(name.to_string_lossy()),
                Value::LightUserData(pointer) => pointers.push(pointer),
                Value::Integer(number) if !value.is_integer() => numbers.push(number),
                _ => {}
            }
            Ok(())
        })?;
        names.sort();
        numbers.sort_unstable();
        pointers.sort_by_key(|pointer| pointer.0);
        let values = lua.create_table()?;
        names.into_iter().try_for_each(|key| values.raw_push(registry.raw_get::<Value>(key)?))?;
        numbers.into_iter().try_for_each(|key| values.raw_push(registry.raw_get::<Value>(key)?))?;
        pointers.into_iter().try_for_each(|key| values.raw_push(registry.raw_get::<Value>(key)?))?;
        Ok(values)
    }

    fn control(&self, what: c_int, amount: c_int) -> c_int {
        // SAFETY: every caller has the state's `Lua`, which keeps it open, and is on the one thread that runs it. Rust
        // code runs only at points where Luau may collect.
        unsafe { ffi::lua_gc(self.state.load(Relaxed), what, amount) }
    }

    /// Adapts the collector's pacing to the heap's limit, in bytes.
    pub fn set_limit(&self, bytes: usize) {
        self.shortest_pause.store((bytes / 8 / 1024).min(Self::SHORTEST_PAUSE) as c_int, Relaxed);
    }

    /// A flag that is set when the heap takes more memory, until the next [`pace`](Self::pace).
    pub fn growth_flag(&self) -> Arc<AtomicBool> {
        self.allocator.has_grown.clone()
    }

    /// Runs any garbage collection step that is due. Call it when the heap has grown. Also call it now and then, since
    /// objects fill the free slots of old pages too.
    pub fn pace(&self, _: &Lua) {
        let debt = self.control(ffi::LUA_GCCOUNT, 0) - self.next_step.load(Relaxed);
        if debt >= 0 {
            self.schedule(self.control(ffi::LUA_GCSTEP, debt + Self::STEP) == 1);
        }
        self.allocator.has_grown.store(false, Relaxed);
    }

    /// Collects all garbage now. Use it in place of `Lua::gc_collect`, which would restart Luau's own pacing.
    pub fn collect(&self, _: &Lua) {
        self.control(ffi::LUA_GCCOLLECT, 0);
        self.schedule(true);
    }

    /// Schedules the collector's next step. A collection starts when the heap has grown by half. The heap then peaks at
    /// about twice its live size, as with Luau's own pacing.
    fn schedule(&self, is_finished: bool) {
        self.control(ffi::LUA_GCSTOP, 0);
        let size = self.control(ffi::LUA_GCCOUNT, 0);
        let pause = if is_finished { (size / 2).max(self.shortest_pause.load(Relaxed)) } else { Self::STEP };
        self.next_step.store(size.saturating_add(pause), Relaxed);
    }
}
