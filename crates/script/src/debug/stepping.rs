//! Deciding where scripts stop: at breakpoints, after steps, on request and at errors.
//!
//! Under a debugger Luau reports every instruction. A script stops by not returning from that report, so it can stop
//! anywhere, and the rest of the game stands still with it.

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
use crate::chunks::cause_of;
use crate::fault::Fault;
use crate::file::Module;
use crate::vm::{Vm, lock};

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

/// How scripts go on after a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResumeMode {
    /// To the next breakpoint.
    Continue,
    /// To the next line, in a function that this one calls too.
    StepIn,
    /// To the next line of this function, or of what runs after it.
    StepOver,
    /// Until this function has returned.
    StepOut,
}

type OnStop = dyn Fn(StopReason, &mut ScriptInspector) -> ResumeMode + Send + Sync;

/// Breakpoints, and what to do at them. Its clones are the same debugger, and any thread may use one while the game runs.
#[derive(Clone)]
pub struct ScriptDebugger(Arc<Shared>);

struct Shared {
    /// By line and by the file's real path, each with its condition.
    breakpoints: Mutex<BTreeMap<usize, BTreeMap<PathBuf, Option<String>>>>,
    is_pause_due: AtomicBool,
    stops_at_errors: AtomicBool,
    on_stop: Box<OnStop>,
}

impl ScriptDebugger {
    /// `on_stop` is called on the game's thread, and the game stands still until it returns.
    pub fn new(on_stop: impl Fn(StopReason, &mut ScriptInspector) -> ResumeMode + Send + Sync + 'static) -> Self {
        let (breakpoints, is_pause_due) = Default::default();
        Self(Arc::new(Shared { breakpoints, is_pause_due, stops_at_errors: true.into(), on_stop: Box::new(on_stop) }))
    }

    /// Replaces a file's breakpoints with these lines, each with its condition. Gives the line at which each is set,
    /// which is the first from there on that has code.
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

    /// Has the next script that runs stop, or takes that back. Returns whether a pause was still due.
    pub fn pause(&self, is_due: bool) -> bool {
        self.0.is_pause_due.swap(is_due, Relaxed)
    }

    /// Whether a pause is waiting for a script to run.
    pub fn is_pause_due(&self) -> bool {
        self.0.is_pause_due.load(Relaxed)
    }
}

/// A state's side of its debugger and its console.
#[derive(Default)]
pub(crate) struct Debugging {
    debugger: OnceLock<ScriptDebugger>,
    /// While a developer's own code runs.
    pub(super) is_muted: AtomicBool,
    pub(super) console: OnceLock<Table>,
    trail: Mutex<Trail>,
}

#[derive(Default)]
struct Trail {
    last: Place,
    /// Whether `last` began a line, and did not come back to one from a call or a yield.
    is_new_line: bool,
    /// For each coroutine, the line that each of its calls is at.
    lines: FxHashMap<usize, Vec<usize>>,
    step: Option<Step>,
    /// An error passes several handlers on its way out.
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

    /// Takes note of an instruction, and says whether it deserves a closer look.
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

impl Trail {
    /// Whether the step ends at the last instruction, if that is a script's.
    fn ends_step(&mut self) -> bool {
        let Some(step) = &mut self.step else { return false };
        if step.thread.to_pointer().addr() != self.last.thread {
            // While its coroutine waits, the other scripts run undisturbed.
            let is_over = step.thread.is_finished() || step.thread.is_error();
            return self.is_new_line && (is_over || (step.mode == ResumeMode::StepIn && !step.thread.is_resumable()));
        } else if self.last.depth < step.depth {
            // The function has returned. If that was to the engine, whichever script comes next is the place to stop.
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
        // This function is the first level, and the instruction's the second.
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

    /// For the handler of an error, whose stack is still there.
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
        // After an error the function is over.
        let (depth, step) = (trail.last.depth, if is_error { ResumeMode::StepIn } else { mode });
        trail.step = (mode != ResumeMode::Continue).then_some(Step { mode: step, thread, depth });
    }
}
