//! Deciding where scripts stop: at breakpoints, after steps, on request and at errors.
//!
//! Under a debugger, Luau calls a hook at every instruction. A script stops by blocking in that hook, so it can stop
//! anywhere, and the rest of the game stops with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use mlua::chunk::ChunkMode;
use mlua::{Lua, Table, Thread, Value};
use orogen_core::{AssetFile, Error, Problem, Result, files};
use rustc_hash::FxHashMap;

use super::ScriptInspector;
use super::raw::{self, Place};
use crate::call_stack::cause_of;
use crate::fault::Fault;
use crate::lock::lock;
use crate::module::Module;
use crate::vm::Vm;

/// Why scripts have stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum StopReason {
    /// At a breakpoint whose condition, if it has one, holds or fails with an error.
    Breakpoint,
    /// After a step.
    Step,
    /// After [`ScriptDebugger::pause`].
    Pause,
    /// At this error, which no `pcall` will catch.
    Error(String),
}

/// How scripts resume after a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResumeMode {
    /// Run to the next breakpoint.
    Continue,
    /// Stop at the next line, including one in a function that this one calls.
    StepIn,
    /// Stop at the next line of this function, or of whatever runs after it returns.
    StepOver,
    /// Stop when this function has returned.
    StepOut,
}

type OnStop = dyn Fn(StopReason, &mut ScriptInspector) -> ResumeMode + Send + Sync;

/// A set of breakpoints and a stop handler. Clones share their state, and any thread may use one while the game runs.
#[derive(Clone)]
pub struct ScriptDebugger(Arc<Shared>);

struct Shared {
    /// The condition of each breakpoint, by line and then by the file's canonical path.
    breakpoints: Mutex<BTreeMap<usize, BTreeMap<PathBuf, Option<String>>>>,
    is_pause_due: AtomicBool,
    stops_at_errors: AtomicBool,
    on_stop: Box<OnStop>,
}

impl ScriptDebugger {
    /// Creates a debugger. `on_stop` is called on the game's thread, and blocks the game until it returns.
    pub fn new(on_stop: impl Fn(StopReason, &mut ScriptInspector) -> ResumeMode + Send + Sync + 'static) -> Self {
        let (breakpoints, is_pause_due) = Default::default();
        Self(Arc::new(Shared { breakpoints, is_pause_due, stops_at_errors: true.into(), on_stop: Box::new(on_stop) }))
    }

    /// Replaces a file's breakpoints with these lines, each with an optional condition. Returns the line that each is
    /// bound to, which is the first from there on that has code.
    pub fn set_breakpoints(&self, file: &Path, lines: &[(usize, Option<String>)]) -> Vec<Result<usize>> {
        let (real, lua) = (files::canonical(file).unwrap_or_else(|_| file.to_owned()), Lua::new());
        let compiled = Module::compile_for_debugger(&AssetFile::on_disk(&real));
        let place = |line: usize| {
            let chunk = lua.load(&compiled.as_ref().map_err(Error::clone)?.bytecode).set_mode(ChunkMode::Binary);
            let found = chunk.into_function().ok().and_then(|chunk| raw::line_with_code(&lua, chunk, line));
            found.ok_or_else(|| Error::new("there is no code from this line on"))
        };
        let placed: Vec<_> = lines.iter().map(|(line, _)| place(*line)).collect();
        let mut all = lock(&self.0.breakpoints);
        all.retain(|_, files| {
            files.remove(&real);
            !files.is_empty()
        });
        for (line, (_, condition)) in placed.iter().zip(lines) {
            line.iter().for_each(|line| _ = all.entry(*line).or_default().insert(real.clone(), condition.clone()));
        }
        placed
    }

    /// Whether scripts stop at an error that no `pcall` catches. Default: true.
    pub fn stop_at_errors(&self, stops: bool) {
        self.0.stops_at_errors.store(stops, Relaxed);
    }

    /// Requests or cancels a stop in the next script that runs. Returns whether a request was pending.
    pub fn pause(&self, is_due: bool) -> bool {
        self.0.is_pause_due.swap(is_due, Relaxed)
    }

    /// Whether a pause is waiting for a script to run.
    pub fn is_pause_due(&self) -> bool {
        self.0.is_pause_due.load(Relaxed)
    }
}

/// The debugger and console state of one Luau state.
#[derive(Default)]
pub(crate) struct Debugging {
    debugger: OnceLock<ScriptDebugger>,
    /// Whether stops are suppressed, as they are while console code or a condition runs.
    pub(super) is_muted: AtomicBool,
    pub(super) console: OnceLock<Table>,
    trail: Mutex<StepTracker>,
}

#[derive(Default)]
struct StepTracker {
    last: Place,
    /// Whether `last` began a line, as opposed to returning to one from a call or a yield.
    is_new_line: bool,
    /// For each coroutine, the current line of each of its frames.
    lines: FxHashMap<usize, Vec<usize>>,
    step: Option<Step>,
    /// Whether the current error has caused a stop. An error passes through several handlers on its way out.
    has_shown_error: bool,
}

/// A step that is under way, and where it began.
struct Step {
    mode: ResumeMode,
    thread: Thread,
    depth: usize,
}

impl Debugging {
    pub fn is_attached(&self) -> bool {
        self.debugger.get().is_some()
    }

    /// Records an instruction, and returns whether it might be a place to stop. This is the fast check.
    pub(super) fn may_stop(&self, place: Place) -> bool {
        let Some(debugger) = self.debugger.get().filter(|_| !self.is_muted.load(Relaxed)) else { return false };
        let trail = &mut *lock(&self.trail);
        if std::mem::replace(&mut trail.last, Place { is_first: false, ..place }) == place {
            trail.is_new_line = false;
            return debugger.is_pause_due();
        }
        let lines = trail.lines.entry(place.thread).or_default();
        if place.is_first {
            lines.clear();
        }
        lines.resize(place.depth + 1, 0);
        trail.is_new_line = std::mem::replace(&mut lines[place.depth], place.line) != place.line;
        trail.has_shown_error = false;
        debugger.is_pause_due()
            || trail.step.is_some()
            || (trail.is_new_line && lock(&debugger.0.breakpoints).contains_key(&place.line))
    }
}

impl StepTracker {
    /// Whether the current step ends at the instruction `last`, provided that it is in a script.
    fn ends_step(&mut self) -> bool {
        let Some(step) = &mut self.step else { return false };
        if step.thread.to_pointer().addr() != self.last.thread {
            // While the stepped coroutine waits, other scripts run without stopping.
            let is_over = step.thread.is_finished() || step.thread.is_error();
            return self.is_new_line && (is_over || (step.mode == ResumeMode::StepIn && !step.thread.is_resumable()));
        } else if self.last.depth < step.depth {
            // The function has returned. If it returned to the engine, stop in whichever script runs next.
            return std::mem::replace(&mut step.mode, ResumeMode::StepIn) == ResumeMode::StepOut || self.is_new_line;
        }
        self.is_new_line
            && (step.mode == ResumeMode::StepIn || (step.mode == ResumeMode::StepOver && self.last.depth == step.depth))
    }
}

impl Vm {
    const DEEPEST_STACK: i32 = 1000;

    pub(super) fn attach(&self, debugger: &ScriptDebugger) -> Result {
        if self.has_run_files() || self.debugging.debugger.set(debugger.clone()).is_err() {
            return Err(Error::new("a world takes one debugger, before any of its scripts has started"));
        }
        self.budget.ignore_clock();
        let on_step = self.lua.create_function(|lua, ()| {
            Vm::of(lua).on_step();
            Ok(())
        });
        Ok(on_step.and_then(|it| raw::follow_steps(&self.lua, it)).map_err(|error| Fault::from(error).problem())?)
    }

    fn on_step(&self) {
        let Some(debugger) = self.debugging.debugger.get() else { return };
        let mut trail = lock(&self.debugging.trail);
        let (ends_step, is_new_line, line) = (trail.ends_step(), trail.is_new_line, trail.last.line);
        drop(trail);
        // This function is the first stack level, and the script's function is the second.
        let thread = self.lua.current_thread();
        let Some(file) = raw::frames(&thread, 2).first().and_then(|frame| self.chunks.file(&frame.chunk)) else {
            return;
        };
        let breakpoint = lock(&debugger.0.breakpoints).get(&line).and_then(|files| files.get(&file).cloned());
        let inspector = || ScriptInspector::new(self, raw::frames(&thread, Self::DEEPEST_STACK));
        let holds = |condition: String| {
            let results = inspector().results(Some(0), &condition).inspect_err(|error| {
                orogen_core::tell_error(format_args!("the breakpoint's condition `{condition}` failed: {error}"));
            });
            !results.is_ok_and(|it| matches!(it.front(), None | Some(Value::Nil | Value::Boolean(false))))
        };
        let reason = if is_new_line && breakpoint.is_some_and(|condition| condition.is_none_or(holds)) {
            StopReason::Breakpoint
        } else if ends_step {
            StopReason::Step
        } else if debugger.is_pause_due() {
            StopReason::Pause
        } else {
            return;
        };
        self.stop_for(debugger, reason);
    }

    /// Stops at an error. Call this from the error handler, while the error's stack still exists.
    pub fn show_error(&self, problem: &Problem) {
        if let Some(debugger) = self.debugging.debugger.get()
            && debugger.0.stops_at_errors.load(Relaxed)
            && !self.debugging.is_muted.load(Relaxed)
            && !std::mem::replace(&mut lock(&self.debugging.trail).has_shown_error, true)
        {
            self.stop_for(debugger, StopReason::Error(cause_of(problem).to_owned()));
        }
    }

    fn stop_for(&self, debugger: &ScriptDebugger, reason: StopReason) {
        debugger.pause(false);
        let thread = self.lua.current_thread();
        let is_error = matches!(reason, StopReason::Error(_));
        let mode =
            (debugger.0.on_stop)(reason, &mut ScriptInspector::new(self, raw::frames(&thread, Self::DEEPEST_STACK)));
        let mut trail = lock(&self.debugging.trail);
        // After an error the function has ended, so any step becomes a step into the next script.
        let (depth, step) = (trail.last.depth, if is_error { ResumeMode::StepIn } else { mode });
        trail.step = (mode != ResumeMode::Continue).then_some(Step { mode: step, thread, depth });
    }
}
