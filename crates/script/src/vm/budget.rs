//! Stopping a call that would never return.
//!
//! Luau interrupts at each call, return, turn of a loop and step of a pattern, and those are counted, so
//! the same script is stopped at the same place on any machine. Only a step's own length cannot be counted:
//! one `table.sort` or `..` may take any time. A clock backs the count up for that. It leaves out lone
//! long gaps, which on a busy machine are other programs' turns, unless they add up to several times the limit.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use mlua::Lua;
use orogen_core::Problem;
use web_time::Instant;

use super::{Vm, lock};
use crate::chunks::{caller, cause_of, with_call_stack};
use crate::fault::{Fault, NO_MEMORY, Outcome, at};

/// The limits past which a script is stopped with an error, on every object that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScriptLimits {
    /// The calls, returns and turns of loops in one callback, or between two `wait`s. A call to the engine
    /// counts as several. Default: 100,000,000.
    pub steps: u64,
    /// The real time of the same, for a loop whose every step is slow. Default: 10 s.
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

/// The counters are atomic only to be shared: one thread loads and stores them.
#[derive(Default)]
pub(crate) struct Budget {
    steps: AtomicU64,
    /// The count at which the limits are next looked at.
    next_look: AtomicU64,
    /// The turn in the loop over a phase's scripts that the count is of.
    turn: AtomicUsize,
    seldom: Mutex<Seldom>,
}

#[derive(Default)]
struct Seldom {
    limits: Option<ScriptLimits>,
    /// The bytes allowed just now.
    memory: usize,
    clock: Option<Clock>,
    ignores_clock: bool,
    /// Once a limit is passed every step fails with this, so that no `pcall` can carry on.
    exceeded: Option<Problem>,
}

/// The real time of a call, taken at each look.
#[derive(Clone, Copy)]
struct Clock {
    looked: Instant,
    last_gap: Duration,
    /// Without the gaps that were longer than the one before, and with them.
    steady: Duration,
    whole: Duration,
}

impl Clock {
    /// One long step, such as loading a scene or being suspended, is not a loop.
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
    const LOOK_EVERY: u64 = 64;

    pub fn limits(&self) -> ScriptLimits {
        lock(&self.seldom).limits.unwrap_or_default()
    }

    pub fn set_limits(&self, lua: &Lua, limits: ScriptLimits) {
        if lock(&self.seldom).limits.replace(limits) != Some(limits) {
            self.allow(lua, limits.memory.max(1 << 20));
        }
    }

    /// The allocator refuses only at a quarter more. So most scripts are stopped at a look, while there is
    /// still room to find their line.
    fn allow(&self, lua: &Lua, memory: usize) {
        lock(&self.seldom).memory = memory;
        drop(lua.set_memory_limit(memory.saturating_add(memory / 4)));
    }

    /// Under a debugger scripts are slow, and stand still for as long as the developer likes.
    pub fn ignore_clock(&self) {
        lock(&self.seldom).ignores_clock = true;
    }

    /// Gives `work` a budget of its own, and leaves that of the call that it interrupts as it was.
    pub fn aside<R>(&self, lua: &Lua, turn: usize, work: impl FnOnce() -> R) -> R {
        let counts = (self.steps.load(Relaxed), self.next_look.load(Relaxed), self.turn.load(Relaxed));
        let mut seldom = lock(&self.seldom);
        let before = (seldom.exceeded.take(), std::mem::take(&mut seldom.ignores_clock));
        drop(seldom);
        self.begin(turn);
        let result = work();
        self.take_exceeded(lua);
        let seldom = &mut *lock(&self.seldom);
        (seldom.exceeded, seldom.ignores_clock) = before;
        self.steps.store(counts.0, Relaxed);
        self.next_look.store(counts.1, Relaxed);
        self.turn.store(counts.2, Relaxed);
        result
    }

    /// Starts a call from outside Luau.
    #[inline]
    pub fn begin(&self, turn: usize) {
        self.turn.store(turn, Relaxed);
        self.steps.store(0, Relaxed);
        self.next_look.store(Self::LOOK_EVERY, Relaxed);
    }

    /// Counts work that the engine does for a script.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.steps.store(self.steps.load(Relaxed) + steps as u64, Relaxed);
    }

    /// Whether a [`look`](Self::look) is due. Each turn has a budget of its own, which starts where it is first noticed.
    #[inline]
    pub fn is_look_due(&self, turn: impl FnOnce() -> usize) -> bool {
        if self.steps.load(Relaxed) < self.next_look.load(Relaxed) {
            return false;
        }
        let turn = turn();
        let is_same_call = turn == self.turn.load(Relaxed) || self.is_exceeded();
        if !is_same_call {
            self.begin(turn);
        }
        is_same_call
    }

    /// Fails if a limit is passed.
    #[cold]
    pub fn look(&self, lua: &Lua) -> Outcome {
        let (mut seldom, steps) = (lock(&self.seldom), self.steps.load(Relaxed));
        if let Some(problem) = &seldom.exceeded {
            return Err(problem.clone().into());
        }
        let is_first = self.next_look.load(Relaxed) == Self::LOOK_EVERY;
        self.next_look.store(steps + Self::LOOK_EVERY, Relaxed);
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

    /// Ends the call from outside that is running, at the script's current line.
    pub fn exceed(&self, lua: &Lua, cause: String) -> Fault {
        self.exceed_at(with_call_stack(lua, at(Problem::new(cause), caller(lua))))
    }

    fn exceed_at(&self, mut problem: Problem) -> Fault {
        problem.message.insert_str(0, "the script was stopped: ");
        self.next_look.store(0, Relaxed);
        lock(&self.seldom).exceeded.get_or_insert(problem).clone().into()
    }

    /// Makes running out of memory as final as the other limits.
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
        self.next_look.load(Relaxed) == 0
    }

    /// Ends a call from outside, and gives the limit that it passed.
    pub fn take_exceeded(&self, lua: &Lua) -> Option<Problem> {
        let problem = lock(&self.seldom).exceeded.take()?;
        self.begin(self.turn.load(Relaxed));
        // A stopped script may still hold what it took, and the others need room to go on.
        Vm::of(lua).collect_garbage(lua);
        let memory = self.limits().memory;
        self.allow(lua, memory.max(lua.used_memory() + memory / 4));
        Some(problem)
    }
}
