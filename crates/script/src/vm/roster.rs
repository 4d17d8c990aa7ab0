//! The instances that have one of the callbacks of every frame, and walking them.
//!
//! The loop is in Luau, which asks Rust whose turn it is. That is cheaper than a protected call for each.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua::Table;
use orogen_core::Phase;

use super::instances::Stage;
use super::phases::is_running;
use super::{Host, Instance, Vm, lock};
use crate::fault::Outcome;

/// Nothing starts during a walk, so it does not change in one.
#[derive(Default)]
pub(super) struct Roster {
    instances: Vec<Arc<Instance>>,
    /// Their `self`s, in the same order.
    tables: Option<Table>,
    /// How many the walk has passed, and how many of those were gone.
    passed: usize,
    gone: usize,
}

impl Roster {
    pub fn push(&mut self, vm: &Vm, instance: Arc<Instance>) -> Outcome {
        let tables = self.tables.take().map_or_else(|| vm.lua.create_table(), Ok)?;
        self.tables.insert(tables).raw_seti(self.instances.len() + 1, &instance.table)?;
        self.instances.push(instance);
        Ok(())
    }

    /// Gets ready for another walk. Those that are gone are taken out once they are a fair share.
    fn rewind(&mut self) {
        if let Some(tables) = self.tables.as_ref().filter(|_| self.gone * 8 > self.instances.len()) {
            let count = self.instances.len();
            self.instances.retain(|instance| !instance.is(Stage::Removed));
            // These places are all there already, so this takes no memory and cannot fail.
            (0..count).for_each(|at| drop(tables.raw_seti(at + 1, self.instances.get(at).map(|it| &it.table))));
        }
        (self.passed, self.gone) = (0, 0);
    }

    fn last_passed(&self) -> Option<Arc<Instance>> {
        self.instances.get(self.passed.checked_sub(1)?).cloned()
    }
}

impl Host {
    /// Goes on to the next that is to be called, and gives its place from 1 and its id.
    #[inline]
    fn pass(&self, roster: usize) -> Option<(usize, u64)> {
        let (world, mut instances) = (self.lent(), lock(&self.instances));
        let roster = &mut instances.rosters[roster];
        while let Some(instance) = roster.instances.get(roster.passed) {
            roster.passed += 1;
            if instance.is_updated() && is_running(&world, instance.object) {
                return Some((roster.passed, instance.id));
            }
            roster.gone += usize::from(instance.is(Stage::Removed));
        }
        None
    }

    /// The iterator of the loop in Luau. Each turn has a budget of its own.
    #[inline]
    pub fn next_turn(&self, roster: usize) -> Option<usize> {
        let (place, id) = self.pass(roster)?;
        self.budget.begin();
        self.current.store(id, Relaxed);
        Some(place)
    }
}

impl Vm {
    pub(super) fn call_each(&self, phase: Phase) {
        let roster = phase as usize;
        let Some(tables) = lock(&self.instances).rosters[roster].tables.clone() else { return };
        let (call, delta, mut failed) = (&self.bound().phases[roster], self.lent().time.delta(), 0);
        // After an error the loop is taken up again at the next.
        while let Err(failure) = self.call_as(u64::MAX, || self.protected(call, (&tables, roster, delta))) {
            let last = lock(&self.instances).rosters[roster].last_passed();
            let Some(instance) = last.filter(|instance| instance.id != failed) else { break };
            failed = instance.id;
            self.fail(&instance, failure);
        }
        lock(&self.instances).rosters[roster].rewind();
    }

    pub(super) fn walk(&self, roster: usize, work: impl Fn(&Instance)) {
        let next = || self.pass(roster).and_then(|_| lock(&self.instances).rosters[roster].last_passed());
        std::iter::from_fn(next).for_each(|instance| work(&instance));
        lock(&self.instances).rosters[roster].rewind();
    }
}
