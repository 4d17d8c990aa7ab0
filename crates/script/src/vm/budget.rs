//! The execution budget, which stops a call that would never return.
//!
//! Luau raises an interrupt at each call, return, loop iteration and step of a pattern match. These are counted as
//! steps, so a script is stopped at the same place on any machine. The length of one step cannot be counted: a
//! `table.sort` or a `..` may take any time. A wall clock covers that case. It ignores isolated long gaps, which on a
//! busy machine are other programs running, unless they add up to several times the limit.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use mlua::Lua;
use orogen_core::Problem;
use web_time::Instant;

use super::Vm;
use crate::call_stack::{caller, cause_of, with_call_stack};
use crate::fault::{Fault, NO_MEMORY, Outcome, at};
use crate::lock::lock;

/// The limits past which a script is stopped with an error, on every object that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScriptLimits {
    /// The most calls, returns and loop iterations in one callback, or between two `wait`s. A call to the engine counts
    /// as several. Default: 100,000,000.
    pub steps: u64,
    /// The most real time for one callback or between two `wait`s, to catch loops of slow steps. Default: 10 s.
    pub time: Duration,
    /// The bytes of all scripts together, garbage included. Default: 512 MiB.
    pub memory: usize,
    /// The objects that scripts may make in one frame. Default: 250,000.
    pub objects_per_frame: usize,
    /// The objects in the world beyond which scripts may make no more. Default: 4,000,000.
    pub objects: usize,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        let time = Duration::from_secs(10);
        Self { steps: 100_000_000, time, memory: 512 << 20, objects_per_frame: 250_000, objects: 4_000_000 }
    }
}

/// The step count and limits of the current call. The counters are atomic only so that the type is `Sync`: one thread
/// uses them.
#[derive(Default)]
pub(crate) struct Budget {
    steps: AtomicU64,
    /// The step count at which the limits are next checked.
    next_check: AtomicU64,
    /// The position in the loop over a phase's scripts that `steps` belongs to.
    turn: AtomicUsize,
    seldom: Mutex<ColdState>,
}

#[derive(Default)]
struct ColdState {
    limits: Option<ScriptLimits>,
    /// The current memory limit in bytes.
    memory: usize,
    clock: Option<Clock>,
    ignores_clock: bool,
    /// Once a limit is exceeded, every step fails with this error, so that no `pcall` can carry on.
    exceeded: Option<Problem>,
}

/// The real time of a call, sampled at each check.
#[derive(Clone, Copy)]
struct Clock {
    looked: Instant,
    last_gap: Duration,
    /// `steady` sums the gaps between checks, each capped at the length of the one before. `whole` sums them uncapped.
    steady: Duration,
    whole: Duration,
}

impl Clock {
    /// The cap on one gap. A single long step, such as loading a scene or being suspended, is not an endless loop.
    const LONGEST_GAP: Duration = Duration::from_secs(2);
    const GRACE: u32 = 6;

    fn after(last: Option<Self>) -> Self {
        let (looked, zero) = (Instant::now(), Duration::ZERO);
        let Some(last) = last else { return Self { looked, last_gap: zero, steady: zero, whole: zero } };
        let gap = (looked - last.looked).min(Self::LONGEST_GAP);
        Self { looked, last_gap: gap, steady: last.steady + gap.min(last.last_gap), whole: last.whole + gap }
    }

    fn spent(self) -> Duration {
        self.steady.max(self.whole / Self::GRACE)
    }
}

impl Budget {
    const CHECK_EVERY: u64 = 64;

    pub fn limits(&self) -> ScriptLimits {
        lock(&self.seldom).limits.unwrap_or_default()
    }

    pub fn set_limits(&self, lua: &Lua, limits: ScriptLimits) {
        if lock(&self.seldom).limits.replace(limits) != Some(limits) {
            self.allow(lua, limits.memory.max(1 << 20));
        }
    }

    /// Sets the memory limit. The allocator's hard limit is a quarter higher, so most scripts are stopped at a check,
    /// while there is still memory to find their line.
    fn allow(&self, lua: &Lua, memory: usize) {
        lock(&self.seldom).memory = memory;
        drop(lua.set_memory_limit(memory.saturating_add(memory / 4)));
    }

    /// Turns the time limit off. Under a debugger, scripts are slow and may be stopped for any length of time.
    pub fn ignore_clock(&self) {
        lock(&self.seldom).ignores_clock = true;
    }

    /// Runs `work` with a separate budget, and then restores the budget of the interrupted call.
    pub fn aside<R>(&self, lua: &Lua, turn: usize, work: impl FnOnce() -> R) -> R {
        let counts = (self.steps.load(Relaxed), self.next_check.load(Relaxed), self.turn.load(Relaxed));
        let mut seldom = lock(&self.seldom);
        let before = (seldom.exceeded.take(), std::mem::take(&mut seldom.ignores_clock));
        drop(seldom);
        self.begin(turn);
        let result = work();
        self.take_exceeded(lua);
        let seldom = &mut *lock(&self.seldom);
        (seldom.exceeded, seldom.ignores_clock) = before;
        self.steps.store(counts.0, Relaxed);
        self.next_check.store(counts.1, Relaxed);
        self.turn.store(counts.2, Relaxed);
        result
    }

    /// Starts a call from outside Luau.
    #[inline]
    pub fn begin(&self, turn: usize) {
        self.turn.store(turn, Relaxed);
        self.steps.store(0, Relaxed);
        self.next_check.store(Self::CHECK_EVERY, Relaxed);
    }

    /// Counts work that the engine does for a script.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.steps.store(self.steps.load(Relaxed) + steps as u64, Relaxed);
    }

    /// Whether a [`check`](Self::check) is due. Each script in a phase's loop has its own budget, which starts when
    /// this first sees the loop's new position.
    #[inline]
    pub fn is_check_due(&self, turn: impl FnOnce() -> usize) -> bool {
        if self.steps.load(Relaxed) < self.next_check.load(Relaxed) {
            return false;
        }
        let turn = turn();
        let is_same_call = turn == self.turn.load(Relaxed) || self.is_exceeded();
        if !is_same_call {
            self.begin(turn);
        }
        is_same_call
    }

    /// Checks the limits, and returns an error if one is exceeded.
    #[cold]
    pub fn check(&self, lua: &Lua) -> Outcome {
        let (mut seldom, steps) = (lock(&self.seldom), self.steps.load(Relaxed));
        if let Some(problem) = &seldom.exceeded {
            return Err(problem.clone().into());
        }
        let is_first = self.next_check.load(Relaxed) == Self::CHECK_EVERY;
        self.next_check.store(steps + Self::CHECK_EVERY, Relaxed);
        let clock = Clock::after(seldom.clock.filter(|_| !is_first));
        seldom.clock = Some(clock);
        let (limits, spent) = (seldom.limits.unwrap_or_default(), clock.spent());
        let is_full = lua.used_memory() > seldom.memory;
        drop(seldom);
        if is_full {
            return Err(self.exceed(lua, self.out_of_memory()));
        }
        let passed = if steps > limits.steps {
            format!("{} steps", limits.steps)
        } else if spent > limits.time && !lock(&self.seldom).ignores_clock {
            format!("{} s", limits.time.as_secs_f32())
        } else {
            return Ok(());
        };
        Err(self.exceed(
            lua,
            format!("it ran for over {passed}; is this an endless loop? Long work can `wait()` now and then"),
        ))
    }

    /// Marks a limit as exceeded at the script's current line, which ends the outermost call.
    pub fn exceed(&self, lua: &Lua, cause: String) -> Fault {
        self.exceed_at(with_call_stack(lua, at(Problem::new(cause), caller(lua))))
    }

    fn exceed_at(&self, mut problem: Problem) -> Fault {
        problem.message.insert_str(0, "the script was stopped: ");
        self.next_check.store(0, Relaxed);
        lock(&self.seldom).exceeded.get_or_insert(problem).clone().into()
    }

    /// Treats running out of memory as an exceeded limit, so that no `pcall` can recover from it.
    pub fn notice(&self, problem: &Problem) {
        if cause_of(problem) == NO_MEMORY {
            self.exceed_at(Problem { message: self.out_of_memory(), ..problem.clone() });
        }
    }

    fn out_of_memory(&self) -> String {
        format!("scripts ran out of memory, of which they may use {} MiB", self.limits().memory >> 20)
    }

    #[inline]
    pub fn is_exceeded(&self) -> bool {
        self.next_check.load(Relaxed) == 0
    }

    /// Ends the outermost call, and returns the error of the limit that it exceeded, if any.
    pub fn take_exceeded(&self, lua: &Lua) -> Option<Problem> {
        let problem = lock(&self.seldom).exceeded.take()?;
        self.begin(self.turn.load(Relaxed));
        // A stopped script may still hold its memory, so raise the limit to leave room for the others.
        Vm::of(lua).collect_garbage(lua);
        let memory = self.limits().memory;
        self.allow(lua, memory.max(lua.used_memory() + memory / 4));
        Some(problem)
    }
}
