//! A Luau state, and the host data that its callbacks share.
//!
//! A [`Vm`] is the state together with its [`Host`]. `create` makes one, `modules` runs each file once, a `class`
//! holds what a script file's `instances` share, and `phases` calls their callbacks. `tasks` and `signals` schedule
//! coroutines. `budget` and `spawning` stop runaway scripts, and `heap` makes addresses deterministic.

mod budget;
mod class;
mod create;
mod hash;
mod heap;
mod instances;
mod messages;
mod modules;
mod phases;
mod roster;
mod saving;
mod signals;
mod spawning;
mod tasks;

use std::any::TypeId;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use mlua::{Function, IntoLuaMulti, Lua, Value};
use orogen_core::{AnyHandle, AssetId, Assets, Problem, World};
use rustc_hash::FxHashMap;

pub use budget::ScriptLimits;
pub(crate) use instances::{Instance, InstanceHandle};
pub(crate) use messages::receivers;
pub(crate) use modules::confine;
pub(crate) use saving::SavedScripts;
pub(crate) use tasks::Task;

use crate::api::{BoundApi, Names};
use crate::chunks::ChunkNames;
use crate::direct::{LoopCursor, Runtime};
use crate::fault::{Outcome, unhandled};
use crate::lock::lock;
use crate::reflect::TypeSet;

/// The data that callbacks share. The Luau state owns it, so it must not own the state.
#[derive(Default)]
pub(crate) struct Host {
    /// The game's world while that is lent, and otherwise an empty one.
    world: Mutex<World>,
    is_lent: AtomicBool,
    pub assets: Assets,
    pub budget: budget::Budget,
    pub chunks: ChunkNames,
    /// `None` only in a host that has no state.
    heap: Option<heap::Heap>,
    /// Set by the heap when it takes more memory.
    has_heap_grown: Arc<AtomicBool>,
    pub direct: Runtime,
    pub turn: LoopCursor,
    pub names: OnceLock<Names>,
    pub described: Mutex<FxHashMap<TypeId, Arc<TypeSet>>>,
    /// The assets that scripts have loaded by name since the last scene switch. If the garbage collector decided their
    /// lifetime, each gunshot might read its sound's file again, and whether an edit lasted would differ between runs.
    kept: Mutex<FxHashMap<AssetId, AnyHandle>>,
    is_collection_due: AtomicBool,
    bound: OnceLock<BoundApi>,
    /// The error that the handler of the innermost protected call recorded.
    pub caught: Mutex<Option<Problem>>,
    /// The running instance's id, or a sentinel. Read it through [`current`](Self::current).
    current: AtomicU64,
    /// The nesting depth of engine calls that can run Luau.
    depth: AtomicU64,
    modules: Mutex<modules::Modules>,
    instances: Mutex<instances::Instances>,
    spawns: Mutex<spawning::Spawns>,
    tasks: Mutex<tasks::Tasks>,
    pub testing: crate::testing::Testing,
    pub debugging: crate::debug::Debugging,
    profiler: crate::debug::Profiler,
}

impl Host {
    /// The world, for a call from a script.
    #[inline]
    pub fn world(&self) -> Outcome<MutexGuard<'_, World>> {
        if !self.is_lent() {
            return Err(
                "the top level of a file cannot use the world, as it also runs when there is none; do this in `start`"
                    .into(),
            );
        }
        Ok(self.lent())
    }

    /// The world, for code that runs only while it is lent.
    #[inline]
    pub fn lent(&self) -> MutexGuard<'_, World> {
        lock(&self.world)
    }

    #[inline]
    pub fn is_lent(&self) -> bool {
        self.is_lent.load(Relaxed)
    }

    #[inline]
    pub fn bound(&self) -> &BoundApi {
        self.bound.get().expect("no script runs before the API is bound")
    }

    /// Counts one of Luau's interrupts, and returns whether a limit check or a collection step is due.
    #[inline]
    pub fn step(&self) -> bool {
        self.budget.charge(1);
        self.is_check_due() || self.has_heap_grown.load(Relaxed)
    }

    #[inline]
    fn is_check_due(&self) -> bool {
        self.budget.is_check_due(|| self.turn.place())
    }

    #[inline]
    pub fn names(&self) -> &Names {
        self.names.get().expect("no code is loaded before the API has its names")
    }

    /// Collects all garbage now.
    pub fn collect_garbage(&self, lua: &Lua) {
        self.heap.as_ref().inspect(|heap| heap.collect(lua));
    }

    /// Runs any garbage collection step that is due.
    fn pace_collector(&self, lua: &Lua) {
        self.heap.as_ref().inspect(|heap| heap.pace(lua));
    }

    pub fn keep(&self, asset: AnyHandle) -> AnyHandle {
        lock(&self.kept).entry(asset.id()).or_insert(asset).clone()
    }

    /// Releases the assets that scripts loaded. Garbage may hold some too, so a collection runs once the objects are
    /// gone.
    pub fn leave_scene(&self) {
        lock(&self.kept).clear();
        self.is_collection_due.store(true, Relaxed);
    }

    /// Calls a function, and returns its first result, or its error with the file and line.
    #[inline]
    pub fn protected(&self, function: &Function, arguments: impl IntoLuaMulti) -> Outcome<Value> {
        let BoundApi { xpcall, locate, .. } = self.bound();
        match xpcall.call((function, locate, arguments))? {
            (true, result) => Ok(result),
            (false, error) => Err(lock(&self.caught).take().or_else(|| unhandled(&error)).unwrap_or_default().into()),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Vm {
    pub lua: Lua,
    host: Arc<Host>,
}

impl Deref for Vm {
    type Target = Host;

    #[inline]
    fn deref(&self) -> &Host {
        &self.host
    }
}

impl Vm {
    /// Returns the `Vm` of the state that a callback was called by.
    pub fn of(lua: &Lua) -> Self {
        let host = lua.app_data_ref::<Arc<Host>>().expect("every state is given its host").clone();
        Self { lua: lua.clone(), host }
    }

    /// Runs `work`, which may call Luau, with a limit on nesting. Luau's own limit assumes smaller native stack frames
    /// than these calls have.
    pub fn deeper<R>(&self, work: impl FnOnce(&Self) -> Outcome<R>) -> Outcome<R> {
        const DEEPEST: u64 = 40;
        let depth = self.depth.load(Relaxed);
        if depth >= DEEPEST {
            return Err(
                format!("{DEEPEST} calls such as `send` and `run` are inside each other: stack overflow").into()
            );
        }
        self.depth.store(depth + 1, Relaxed);
        let outcome = work(self);
        self.depth.store(depth, Relaxed);
        outcome
    }

    pub fn set_limits(&self, limits: ScriptLimits) {
        self.budget.set_limits(&self.lua, limits);
        self.heap.as_ref().inspect(|heap| heap.set_limit(limits.memory));
    }

    /// Moves the world into the host while `work` runs. The world is moved back even after a panic.
    pub fn lend<R>(&self, world: &mut World, work: impl FnOnce() -> R) -> R {
        struct Loan<'a>(&'a Host, &'a mut World);
        impl Loan<'_> {
            fn swap(&mut self) {
                std::mem::swap(self.1, &mut self.0.lent());
                self.0.is_lent.fetch_not(Relaxed);
            }
        }
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.swap();
            }
        }

        let mut loan = Loan(self, world);
        loan.swap();
        self.profiler.measure(work)
    }
}
