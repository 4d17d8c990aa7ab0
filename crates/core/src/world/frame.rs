//! Calling behaviours, and the deferred work between the stages of a frame.

use super::{Stage, World};
use crate::behaviour::Phase;
use crate::{Changed, Collision, CollisionKind, GameObject, Result, profile};

impl World {
    /// Advances the clock and the input to a new frame, and returns how many fixed steps are due in it.
    pub(super) fn begin_frame(&mut self, delta: f64) -> u32 {
        self.restore_true_poses();
        let fixed_steps = self.time.begin_frame(delta);
        self.input.begin_frame(&self.time);
        self.start();
        fixed_steps
    }

    /// Calls one collision method of each behaviour on an active object, as physics does.
    pub fn tell_collision(&mut self, object: GameObject, kind: CollisionKind, collision: &Collision) {
        self.shielded(|world| {
            for column in 0..world.columns.all.len() {
                if let Some(runner) = world.columns.all[column].runner.filter(|_| world.is_running(object)) {
                    (runner.collide)(world, column, object, kind, collision);
                }
            }
        });
    }

    /// Runs `work` when the current phase of the frame is over, and no behaviour is taken out of the world. This is how
    /// a behaviour saves the scene, or clones its object, with itself included. An error goes to [`fail`](Self::fail).
    pub fn defer(&mut self, work: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.deferred.push(Box::new(work));
    }

    /// Like [`defer`](Self::defer), but in a later round of deferred work. Newly added behaviours start after each
    /// round.
    pub fn defer_by(&mut self, rounds: u32, work: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.defer(move |world| {
            if rounds <= 1 {
                return work(world);
            }
            world.defer_by(rounds - 1, work);
            Ok(())
        });
    }

    /// Carries out pending destruction and deferred work, and calls every pending `start`, with no time passing.
    /// Inside a behaviour it does nothing.
    pub fn start(&mut self) {
        self.dispatch(|world| {
            world.reap();
            while !world.unstarted.is_empty() || !world.deferred.is_empty() {
                for work in std::mem::take(&mut world.deferred) {
                    work(world).unwrap_or_else(|error| world.fail(error));
                }
                for (object, column) in std::mem::take(&mut world.unstarted) {
                    if world.is_running(object)
                        && let Some(runner) = world.columns.all[column].runner
                    {
                        (runner.start)(world, column, object);
                    }
                }
                world.reap();
            }
        });
    }

    /// Carries out pending destruction, unless called by a behaviour, and stores every changed
    /// world pose. Stepping and drawing do this themselves.
    pub fn flush(&mut self) {
        self.dispatch(Self::reap);
        self.journal.drop_abandoned_readers();
        self.hierarchy.flush(|slot| self.journal.record(slot, Changed::TRANSFORM));
    }

    /// Destroys every object, calling `on_destroy` as at the end of a game.
    pub fn clear(&mut self) {
        for root in self.roots().collect::<Vec<_>>() {
            self.destroy(root);
        }
        self.flush();
    }

    /// Call this after catching a panic from [`step`](Self::step), so that [`clear`](Self::clear) still calls
    /// `on_destroy`. The behaviour that panicked is gone, and gets no call.
    pub fn abandon_step(&mut self) {
        (self.dispatching, self.time.in_fixed_step) = (false, false);
        self.input.end_fixed_step();
    }

    /// Runs `work` as if it were a behaviour's method. Destruction and `start` calls wait for the end of the current
    /// phase or, between phases, the next one.
    pub fn as_behaviour<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let was_dispatching = std::mem::replace(&mut self.dispatching, true);
        let outcome = work(self);
        self.dispatching = was_dispatching;
        outcome
    }

    /// Runs `calls` with destruction postponed. Does nothing inside a behaviour, whose object must not vanish during
    /// its call.
    pub(super) fn dispatch(&mut self, calls: impl FnOnce(&mut Self)) {
        if !std::mem::replace(&mut self.dispatching, true) {
            calls(self);
            self.dispatching = false;
        }
    }

    /// Runs `calls` with destruction postponed, even inside a behaviour.
    pub(super) fn shielded(&mut self, calls: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.dispatching, true);
        calls(self);
        self.dispatching = outer;
    }

    pub(super) fn run_behaviours(&mut self, phase: Phase) {
        for index in 0..self.columns.all.len() {
            let column = &self.columns.all[index];
            if let Some(runner) = column.runner.filter(|_| !column.unused_phases.contains(&phase)) {
                let _span = (!column.rows.owners.is_empty()).then(|| profile::span(column.type_name));
                (runner.run)(self, index, phase);
            }
        }
    }

    /// Queues `start` for the behaviours in `slot` that have not had it.
    pub(super) fn queue_starts(&mut self, slot: u32) {
        let Some(object) = self.objects.at(slot) else { return };
        for (index, column) in self.columns.all.iter().enumerate() {
            if column.runner.is_some() && column.rows.of(object).is_some_and(|row| !column.rows.started[row]) {
                self.unstarted.push((object, index));
            }
        }
    }

    /// Destroys the objects that are queued for destruction. Every `on_destroy` runs first, and may queue more.
    fn reap(&mut self) {
        if self.doomed.is_empty() {
            return;
        }
        self.run_systems(Stage::Destruction);
        let mut next = 0;
        while let Some(&object) = self.doomed.get(next) {
            next += 1;
            for column in 0..self.columns.all.len() {
                if let Some(runner) = self.columns.all[column].runner {
                    (runner.stop)(self, column, object);
                }
            }
        }
        // All of them leave the hierarchy before any slot can be reused, so order doesn't matter.
        for object in self.doomed.drain(..) {
            self.columns.all.iter_mut().for_each(|column| column.discard(object));
            self.hierarchy.remove(object.slot);
            self.objects.release(object.slot);
            self.journal.record(object.slot, Changed::DESTROYED);
        }
    }
}
