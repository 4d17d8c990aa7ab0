//! Timers and coroutines, which belong to an object and follow game time.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use mlua::{
    FromLua, Function, IntoLuaMulti, Lua, MetaMethod, Thread, UserData, UserDataFields, UserDataMethods, Value,
};
use orogen_core::GameObject;

use super::Vm;
use super::phases::is_running;
use crate::api::{self, Owner};
use crate::direct::indirect;
use crate::fault::{Outcome, unhandled};
use crate::lock::lock;
use crate::values::{expected, held};

const MAX_TASKS: usize = 200_000;

/// A script's handle to a timer or a coroutine.
#[derive(Clone)]
pub(crate) struct Task {
    object: GameObject,
    /// The id of the instance that it runs as.
    script: u64,
    /// Whether that instance is on the same object.
    is_scripts_own: bool,
    is_cancelled: Arc<AtomicBool>,
    has_ended: Arc<AtomicBool>,
}

impl Task {
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub fn is_done(&self) -> bool {
        self.is_cancelled.load(Relaxed) || self.has_ended.load(Relaxed)
    }

    pub fn object(&self) -> GameObject {
        self.object
    }

    /// Whether the task's object exists. A test's task has no object, and always counts.
    fn is_in(&self, world: &orogen_core::World) -> bool {
        self.object == GameObject::NONE || world.exists(self.object)
    }

    /// Returns a task of the same script and object, which is cancelled and ends independently.
    pub(super) fn sibling(&self) -> Self {
        Self { is_cancelled: Arc::default(), has_ended: Arc::default(), ..*self }
    }
}

impl UserData for Task {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Task");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        api::add_members(methods, Owner::Class("Task"));
    }
}

indirect!(Task);

impl FromLua for Task {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        held(&value).ok_or_else(|| expected("a task", &value))
    }
}

enum Work {
    Resume(Thread),
    /// A timer's function, and its period in seconds if it repeats.
    Call(Function, Option<f64>),
}

#[derive(Default)]
pub(super) struct Tasks {
    /// The tasks by due time, and then by order of scheduling. A non-negative `f64` sorts the same as its bits.
    queue: BTreeMap<(u64, u64), (Task, Work)>,
    queued: u64,
    sweep_at: usize,
    /// The tasks that are running, outermost first.
    running: Vec<Task>,
    pub listeners: super::signals::Listeners,
    /// The coroutine that last called `wait`.
    sleeper: usize,
}

impl Tasks {
    fn push(&mut self, due: f64, task: Task, work: Work) {
        self.queued += 1;
        self.queue.insert((due.to_bits(), self.queued), (task, work));
    }
}

/// A tolerance on due times, as frames of 1/60 s add up to a little less than whole seconds.
const MARGIN: f64 = 1e-6;

impl Vm {
    /// Creates a task on `object`. It runs as the calling script, unless `object` is another object with scripts. It
    /// then runs as that object's first script.
    fn task_of(&self, object: GameObject) -> Task {
        let current = self.current();
        let is_own = lock(&self.instances).get(current).is_some_and(|instance| instance.object == object);
        let first = (!is_own).then(|| self.instance_at(object, 0)).flatten();
        let is_scripts_own = is_own || first.is_some();
        Task {
            object,
            script: first.map_or(current, |first| first.id),
            is_scripts_own,
            is_cancelled: Arc::default(),
            has_ended: Arc::default(),
        }
    }

    fn schedule(&self, seconds: f64, task: Task, work: Work) -> Outcome {
        if !(0.0..).contains(&seconds) {
            return Err(format!("the seconds must be 0 or more, not {seconds}").into());
        }
        let world = self.world()?;
        let mut tasks = lock(&self.tasks);
        if tasks.queue.len() >= tasks.sweep_at {
            tasks.queue.retain(|_, (task, _)| task.is_in(&world) && !task.is_cancelled.load(Relaxed));
            tasks.sweep_at = tasks.queue.len() * 5 / 4 + 64;
            if tasks.queue.len() > MAX_TASKS {
                tasks.queue.retain(|_, (other, _)| other.script != task.script);
                return Err(self.budget.exceed(&self.lua, format!("there are over {MAX_TASKS} timers and coroutines")));
            }
        }
        tasks.push(world.time.uptime() + (seconds - MARGIN).max(0.0), task, work);
        Ok(())
    }

    pub fn set_timer(&self, object: GameObject, seconds: f64, call: Function, repeats: bool) -> Outcome<Task> {
        let task = self.task_of(object);
        self.schedule(seconds, task.clone(), Work::Call(call, repeats.then_some(seconds))).map(|()| task)
    }

    /// Returns the running task, or else a new task of the running script.
    pub fn running_task(&self) -> Outcome<Task> {
        let (running, id) = (lock(&self.tasks).running.last().cloned(), self.current());
        let of_test = || self.testing.is_on().then_some(GameObject::NONE);
        let current = || lock(&self.instances).get(id).map(|instance| instance.object).or_else(of_test);
        Ok(running
            .or_else(|| Some(self.task_of(current()?)))
            .ok_or("only an object's script can wait, tween or listen")?)
    }

    /// Schedules the running coroutine, which is about to yield, to resume after `seconds`.
    pub fn sleep(&self, seconds: f64) -> Outcome {
        if self.sleep_in_test(seconds) {
            return Ok(());
        }
        let (task, thread) = (self.running_task()?, self.lua.current_thread());
        lock(&self.tasks).sleeper = thread.to_pointer().addr();
        self.schedule(seconds, task, Work::Resume(thread))
    }

    /// Runs a function as a coroutine of an object, until it first waits.
    pub fn run_coroutine(
        &self,
        object: GameObject,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Outcome<Task> {
        let task = self.task_of(object);
        self.begin(&task, function, arguments).map(|()| task)
    }

    pub(super) fn begin(&self, task: &Task, function: &Function, arguments: impl IntoLuaMulti) -> Outcome {
        let bound = self.bound();
        self.resume(task, self.lua.create_thread(bound.xpcall.clone())?, (function, &bound.locate, arguments))
    }

    fn resume(&self, task: &Task, thread: Thread, arguments: impl IntoLuaMulti) -> Outcome {
        let mut tasks = lock(&self.tasks);
        tasks.running.push(task.clone());
        tasks.sleeper = 0;
        drop(tasks);
        let resumed = thread.resume::<(Value, Value)>(arguments);
        lock(&self.tasks).running.pop();
        if let Some(problem) = lock(&self.caught).take() {
            return Err(problem.into());
        }
        unhandled(&resumed?.1).map_or(Ok(()), Err)?;
        task.has_ended.store(!thread.is_resumable(), Relaxed);
        // A plain `coroutine.yield()` waits for a frame.
        if thread.is_resumable() && lock(&self.tasks).sleeper != thread.to_pointer().addr() {
            self.schedule(0.0, task.clone(), Work::Resume(thread))?;
        }
        Ok(())
    }

    /// Runs the tasks that are due. Any task that they schedule runs in a later frame, however short its wait.
    pub(super) fn run_tasks(&self) {
        let (now, queued) = (self.lent().time.uptime(), lock(&self.tasks).queued);
        let next = || {
            let mut tasks = lock(&self.tasks);
            let first =
                tasks.queue.first_entry().filter(|first| first.key().0 <= now.to_bits() && first.key().1 <= queued);
            first.map(|first| first.remove_entry())
        };
        for ((due, _), (task, work)) in std::iter::from_fn(next) {
            let instance = lock(&self.instances).get(task.script);
            if task.is_cancelled.load(Relaxed) || !task.is_in(&self.lent()) {
                task.cancel();
                continue;
            } else if instance.as_ref().is_some_and(|it| it.is_stopped())
                || (task.object != GameObject::NONE && !is_running(&self.lent(), task.object))
            {
                lock(&self.tasks).push(now, task, work);
                continue;
            }
            let run = || match work {
                Work::Resume(thread) if thread.is_resumable() => self.resume(&task, thread, ()),
                Work::Resume(_) => Ok(()),
                Work::Call(function, period) => {
                    self.begin(&task, &function, ())?;
                    if let Some(period) = period {
                        task.has_ended.store(false, Relaxed);
                        let due = (f64::from_bits(due) + period).max(now);
                        lock(&self.tasks).push(due, task.clone(), Work::Call(function, Some(period)));
                    }
                    Ok(())
                }
            };
            self.run_for(&task, run);
        }
    }

    /// Whether the script and the object that a task belongs to are still there, and it has not been cancelled.
    pub(super) fn is_alive(&self, task: &Task) -> bool {
        !task.is_cancelled.load(Relaxed)
            && task.is_in(&self.lent())
            && (!task.is_scripts_own || lock(&self.instances).get(task.script).is_some())
    }

    /// Runs `work` as the script that a task belongs to, unless an error has stopped that script.
    pub(super) fn run_for(&self, task: &Task, work: impl FnOnce() -> Outcome) {
        let instance = lock(&self.instances).get(task.script);
        match instance {
            Some(instance) => drop((!instance.is_stopped()).then(|| self.run_as(&instance, work))),
            // The task's script was removed from its object, which ends the task.
            None if task.is_scripts_own => task.cancel(),
            None => self.outermost(work).unwrap_or_else(|problem| self.report(problem, task.object)),
        }
    }

    pub(super) fn hash_tasks(&self, exists: impl Fn(GameObject) -> bool, hash: &mut dyn Hasher) {
        for ((due, _), (task, _)) in &lock(&self.tasks).queue {
            if exists(task.object) && !task.is_cancelled.load(Relaxed) {
                hash.write_u64(*due);
            }
        }
    }
}
