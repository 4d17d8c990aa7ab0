//! Rosters: the lists of instances that have each per-frame callback, and the loop that calls them.
//!
//! The loop is in Luau, which is cheaper than a protected call for each instance. It asks Rust for a run of consecutive
//! instances to call, and writes its position to a shared buffer. Anything that may stop a script ends the run.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua::Table;
use orogen_core::{Phase, World};

use super::instances::Stage;
use super::phases::is_running;
use super::{Host, Instance, Vm};
use crate::fault::Outcome;
use crate::lock::lock;

/// How many rosters there are.
pub(super) const CALLED_EVERY_FRAME: usize = 3;

/// The instances that have one callback. No script starts during the loop, so the list does not change while it runs.
#[derive(Default)]
pub(super) struct Roster {
    instances: Vec<Arc<Instance>>,
    /// Their `self`s, in the same order.
    tables: Option<Table>,
    /// How many removed instances the loop has skipped.
    gone: usize,
    /// The first and last index of the latest run, from 1.
    run: (usize, usize),
}

/// The sentinel id for whichever instance this roster's loop is calling.
const fn walking(roster: usize) -> u64 {
    NO_INSTANCE - 1 - roster as u64
}

/// The sentinel id for Luau that belongs to no instance.
pub(super) const NO_INSTANCE: u64 = u64::MAX;

impl Roster {
    pub fn push(&mut self, vm: &Vm, instance: Arc<Instance>) -> Outcome {
        let tables = self.tables.take().map_or_else(|| vm.lua.create_table(), Ok)?;
        self.tables.insert(tables).raw_seti(self.instances.len() + 1, &instance.table)?;
        self.instances.push(instance);
        Ok(())
    }

    /// Prepares for the next loop. Removed instances are dropped once they are over an eighth of the list.
    fn rewind(&mut self) {
        if let Some(tables) = self.tables.as_ref().filter(|_| self.gone * 8 > self.instances.len()) {
            let count = self.instances.len();
            self.instances.retain(|instance| !instance.is(Stage::Removed));
            // These indices already exist, so this allocates nothing and cannot fail.
            (0..count).for_each(|at| drop(tables.raw_seti(at + 1, self.instances.get(at).map(|it| &it.table))));
        }
        (self.run, self.gone) = ((0, 0), 0);
    }

    fn at(&self, place: usize) -> Option<&Arc<Instance>> {
        self.instances.get(place.checked_sub(1)?)
    }

    /// Finds the next run after the index `passed`. Runs double in length, and start small again after one that was cut
    /// short. This keeps the cost of looking ahead in proportion.
    fn next_run(&mut self, world: &World, passed: usize) -> Option<(usize, usize)> {
        const LONGEST: usize = 256;

        let is_called = |instance: &Arc<Instance>| instance.is_updated() && is_running(world, instance.object);
        let left = self.instances.get(passed..)?;
        let skipped = left.iter().take_while(|instance| !is_called(instance)).count();
        self.gone += left[..skipped].iter().filter(|instance| instance.is(Stage::Removed)).count();
        let most = if passed == self.run.1 { (2 * (self.run.1 + 1 - self.run.0)).min(LONGEST) } else { 1 };
        let length = left[skipped..].iter().take(most).take_while(|instance| is_called(instance)).count();
        self.run = (passed + skipped + 1, passed + skipped + length);
        (length > 0).then_some(self.run)
    }

    /// Ends the run before its first instance of another file. Returns the run's profiler label and its last index.
    #[cold]
    fn keep_run_to_one_file(&mut self) -> (&'static str, usize) {
        let run = &self.instances[self.run.0 - 1..self.run.1];
        self.run.1 = self.run.0 - 1 + run.iter().take_while(|it| Arc::ptr_eq(&it.class, &run[0].class)).count();
        (run[0].class.label, self.run.1)
    }
}

impl Host {
    /// The iterator of the loop in Luau. It writes the run's first index to the buffer, and returns its last.
    pub fn next_run(&self, roster: usize) -> Option<usize> {
        let (first, mut last) = lock(&self.instances).rosters[roster].next_run(&self.lent(), self.turn.place())?;
        if self.profiler.is_on() {
            let (label, end) = lock(&self.instances).rosters[roster].keep_run_to_one_file();
            self.profiler.switch(Some(label));
            last = end;
        }
        self.turn.set_place(first);
        self.turn.set_interrupted(false);
        self.current.store(walking(roster), Relaxed);
        Some(last)
    }

    /// The id of the instance that is being called; 0 for none. The instances must not be locked.
    pub(super) fn current(&self) -> u64 {
        let current = self.current.load(Relaxed);
        let Some(roster) = (0..CALLED_EVERY_FRAME).find(|&roster| walking(roster) == current) else { return current };
        lock(&self.instances).rosters[roster].at(self.turn.place()).map_or(NO_INSTANCE, |instance| instance.id)
    }
}

impl Vm {
    pub(super) fn call_each(&self, phase: Phase) {
        let roster = phase as usize;
        let Some(tables) = lock(&self.instances).rosters[roster].tables.clone() else { return };
        let (call, delta, mut failed) = (&self.bound().phases[roster], self.lent().time.delta(), 0);
        self.turn.set_place(0);
        // After an error, the loop resumes at the next instance.
        while let Err(failure) = self.call_as(NO_INSTANCE, || self.protected(call, (&tables, roster, delta))) {
            let last = lock(&self.instances).rosters[roster].at(self.turn.place()).cloned();
            let Some(instance) = last.filter(|instance| instance.id != failed) else { break };
            failed = instance.id;
            self.fail(&instance, failure);
        }
        lock(&self.instances).rosters[roster].rewind();
    }
}
