//! Script instances: creating a script on an object, calling it, and stopping it when it fails.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Arc, Weak};

use mlua::{Lua, Table, Value};
use orogen_core::{Error, GameObject, Problem, Result};

use super::Vm;
use super::class::Class;
use super::roster::{CALLED_EVERY_FRAME, NO_INSTANCE, Roster};
use crate::call_stack::{cause_of, with_callers};
use crate::component::{Script, ScriptEntry};
use crate::fault::{Fault, Outcome};
use crate::field::FieldValue;
use crate::lock::lock;
use crate::values::Id;

/// The most instances in a world. Each uses one of mlua's million references.
pub(super) const MAX_INSTANCES: usize = 500_000;

/// An instance's lifecycle stage.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Unstarted,
    Started,
    Removed,
}

pub(crate) struct Instance {
    pub(super) id: u64,
    pub(super) object: GameObject,
    /// The script's `self`.
    pub table: Table,
    pub(super) class: Arc<Class>,
    /// The fields that the scene file set.
    pub(super) given: Vec<String>,
    stage: AtomicU8,
    /// Whether it raised an error. If so, it is not called until a file is reloaded.
    pub(super) has_failed: AtomicBool,
    /// Whether its `on_destroy` is pending.
    is_leaving: AtomicBool,
}

impl Instance {
    #[inline]
    pub(super) fn is(&self, stage: Stage) -> bool {
        self.stage.load(Relaxed) == stage as u8
    }

    pub(super) fn reach(&self, stage: Stage) {
        self.stage.store(stage as u8, Relaxed);
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.has_failed.load(Relaxed) || self.class.is_stopped.load(Relaxed)
    }

    #[inline]
    pub(super) fn is_updated(&self) -> bool {
        self.is(Stage::Started) && !self.is_stopped() && !self.is_leaving.load(Relaxed)
    }
}

/// A component's handle to its instance, which also keeps the Luau state open.
pub(crate) struct InstanceHandle {
    instance: Arc<Instance>,
    lua: Lua,
}

impl InstanceHandle {
    /// Marks the instance as leaving, and returns it for [`Vm::stop`].
    pub fn leave(&self) -> Arc<Instance> {
        self.instance.is_leaving.store(true, Relaxed);
        self.instance.clone()
    }

    pub fn table(&self) -> &Table {
        &self.instance.table
    }

    pub fn has_started(&self) -> bool {
        !self.instance.is(Stage::Unstarted)
    }

    pub fn read(&self, name: &str) -> Result<FieldValue, String> {
        FieldValue::read(&self.instance.table.raw_get(name).map_err(|error| error.to_string())?)
    }

    pub fn write(&self, name: &str, value: &FieldValue) -> Result {
        let written = value.to_luau(&self.lua).and_then(|value| self.instance.table.raw_set(name, value));
        written.map_err(|error| Error::new(error.to_string()))
    }
}

/// A component may be overwritten without `on_destroy`, and its script must then stop running.
impl Drop for InstanceHandle {
    fn drop(&mut self) {
        if !self.instance.is_leaving.load(Relaxed) {
            self.instance.reach(Stage::Removed);
        }
    }
}

#[derive(Default)]
pub(super) struct Instances {
    pub classes: BTreeMap<PathBuf, Arc<Class>>,
    /// The instances by id, which is their order of creation.
    by_id: BTreeMap<u64, Weak<Instance>>,
    last_id: u64,
    sweep_at: usize,
    /// The frame in which dead instances were last swept for an exact count.
    counted_in: Option<u64>,
    /// For each of the callbacks that come every frame, the instances that have it.
    pub rosters: [Roster; CALLED_EVERY_FRAME],
    /// Objects that have a script to start once they are active.
    pub waiting: Vec<GameObject>,
    /// The lines whose errors have been reported. A thousand objects may fail at the same line, which is reported once.
    pub reported: BTreeSet<(Option<PathBuf>, Option<usize>)>,
}

impl Instances {
    pub fn get(&self, id: u64) -> Option<Arc<Instance>> {
        self.by_id.get(&id)?.upgrade().filter(|instance| !instance.is(Stage::Removed))
    }

    pub fn all(&self) -> Vec<Arc<Instance>> {
        self.by_id.keys().filter_map(|&id| self.get(id)).collect()
    }

    /// Whether the world has the most instances allowed. Dead instances are swept at most once a frame.
    pub fn is_full(&mut self, frame: u64) -> bool {
        if self.by_id.len() >= MAX_INSTANCES && self.counted_in.replace(frame) != Some(frame) {
            self.sweep_at = 0;
            self.sweep();
        }
        self.by_id.len() >= MAX_INSTANCES
    }

    fn sweep(&mut self) {
        if self.by_id.len() >= self.sweep_at {
            self.by_id.retain(|_, instance| instance.strong_count() > 0);
            self.sweep_at = self.by_id.len() * 5 / 4 + 64;
        }
    }
}

impl Vm {
    /// Returns the script instances on an object. Each gets its table and fields on first use.
    pub fn instances_of(&self, object: GameObject) -> Vec<Arc<Instance>> {
        let count = self.lent().get::<Script>(object).map_or(0, |script| script.entries.len());
        (0..count).filter_map(|place| self.instance_at(object, place)).collect()
    }

    pub fn instance_at(&self, object: GameObject, place: usize) -> Option<Arc<Instance>> {
        let entry = {
            let world = self.lent();
            let entry = world.get::<Script>(object)?.entries.get(place)?;
            if let Some(live) = entry.live.get() {
                return Some(live.instance.clone());
            }
            entry.clone()
        };
        let made = if self.is_nested() {
            self.make(object, &entry).map_err(|fault| fault.located(&self.chunks))
        } else {
            self.outermost(|| self.make(object, &entry))
        };
        let instance = made.map_err(|problem| self.report(problem, object)).ok()?;
        let world = self.lent();
        let live = InstanceHandle { instance, lua: self.lua.clone() };
        Some(world.get::<Script>(object)?.entries.get(place)?.live.get_or_init(|| live).instance.clone())
    }

    fn make(&self, object: GameObject, entry: &ScriptEntry) -> Outcome<Arc<Instance>> {
        let frame = self.lent().time.frame_count();
        if lock(&self.instances).is_full(frame) {
            return Err(format!("its script cannot start, as a world has at most {MAX_INSTANCES} scripts").into());
        }
        let class = self.class(&entry.file().get().module)?;
        let defaults = lock(&class.defaults).clone();
        let table = self.lua.create_table_with_capacity(0, defaults.len() + 1)?;
        table.raw_set("object", Id(object))?;
        for (name, default) in &defaults {
            table.raw_set(name.as_str(), self.copy(default)?)?;
        }
        for (name, value) in &entry.given {
            table.raw_set(name.as_str(), value.to_luau(&self.lua)?)?;
        }
        table.set_metatable(Some(class.metatable.clone()))?;

        let mut instances = lock(&self.instances);
        instances.sweep();
        instances.last_id += 1;
        let (id, given) = (instances.last_id, entry.given.keys().cloned().collect());
        let stage = AtomicU8::new(Stage::Unstarted as u8);
        let (has_failed, is_leaving) = Default::default();
        let instance = Arc::new(Instance { id, object, table, class, given, stage, has_failed, is_leaving });
        instances.by_id.insert(id, Arc::downgrade(&instance));
        Ok(instance)
    }

    fn is_nested(&self) -> bool {
        self.current.load(Relaxed) != 0
    }

    /// Runs Luau that belongs to no instance, with a fresh budget.
    pub fn outermost<R>(&self, work: impl FnOnce() -> Outcome<R>) -> Result<R, Problem> {
        self.call_as(NO_INSTANCE, work).map_err(|(problem, _)| problem)
    }

    /// Runs `work` as the instance `id`. A call from another script shares that script's budget. The error's flag says
    /// whether a limit was exceeded.
    #[inline]
    pub(super) fn call_as<R>(&self, id: u64, work: impl FnOnce() -> Outcome<R>) -> Result<R, (Problem, bool)> {
        let outer = self.current.load(Relaxed);
        if outer == 0 {
            self.budget.begin(self.turn.place());
        }
        self.current.store(id, Relaxed);
        let timed = self.profiler.is_on().then(|| self.time_instance(id));
        let outcome = work();
        timed.map(|outer| self.profiler.switch(outer));
        self.current.store(outer, Relaxed);
        match outcome {
            Ok(result) if !self.budget.is_exceeded() => Ok(result),
            other => Err(self.cause(other.err(), outer == 0)),
        }
    }

    /// Switches the profiler to this instance's file, and returns the file that was being timed.
    #[cold]
    fn time_instance(&self, id: u64) -> Option<&'static str> {
        let instance = lock(&self.instances).get(id);
        self.profiler.switch(instance.map(|instance| instance.class.label))
    }

    #[cold]
    fn cause(&self, fault: Option<Fault>, is_outermost: bool) -> (Problem, bool) {
        let problem = fault.map(|fault| fault.located(&self.chunks)).unwrap_or_default();
        self.budget.notice(&problem);
        match is_outermost.then(|| self.budget.take_exceeded(&self.lua)).flatten() {
            Some(exceeded) => (exceeded, true),
            None => {
                let is_runaway = cause_of(&problem).ends_with("stack overflow") || self.budget.is_exceeded();
                (problem, is_runaway)
            }
        }
    }

    /// Runs `work` as an instance. If it fails, the error is reported and the script is stopped.
    #[inline]
    pub(super) fn run_as<R>(&self, instance: &Instance, work: impl FnOnce() -> Outcome<R>) -> Option<R> {
        self.call_as(instance.id, work).map_err(|failure| self.fail(instance, failure)).ok()
    }

    #[cold]
    pub(super) fn fail(&self, instance: &Instance, (mut problem, is_runaway): (Problem, bool)) {
        instance.has_failed.store(true, Relaxed);
        instance.class.is_stopped.fetch_or(is_runaway, Relaxed);
        problem.file.get_or_insert_with(|| instance.class.file.clone());
        // If a limit is still exceeded, the outermost call reports it.
        if !self.budget.is_exceeded() {
            self.report(problem, instance.object);
        }
    }

    pub(super) fn report(&self, mut problem: Problem, object: GameObject) {
        if lock(&self.instances).reported.insert((problem.file.clone(), problem.position.map(|(line, _)| line))) {
            let mut world = self.lent();
            problem.place = world.object(object).map(|it| format!("object `{}`", it.path())).unwrap_or_default();
            // If another script's `send` led here, that script's calls are still on the stack.
            world.fail(with_callers(&self.lua, problem).into());
        }
    }

    /// A script's method of this name, if it has one.
    pub(super) fn method(instance: &Instance, name: &str) -> Option<mlua::Function> {
        instance.table.get::<Value>(name).ok()?.as_function().cloned()
    }
}
