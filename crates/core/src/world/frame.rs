//! The order of a frame, and the deferred work between its phases.

use super::World;
use crate::behaviour::Phase;
use crate::{Changed, Collision, CollisionKind, GameObject, Result, profile};

/// The places in a frame at which work can be given to run.
#[derive(Clone, Copy)]
enum Hook {
    BeforeFrame,
    BeforeFixedUpdate,
    AfterFixedUpdate,
    AfterUpdate,
    BeforeDestruction,
}

#[derive(Default)]
struct Hooks([Vec<fn(&mut World)>; 5]);

#[derive(Default)]
struct InEachPhase(Vec<fn(&mut World, Phase)>);

impl World {
    /// Runs one frame of `delta` real seconds: input, each fixed step that is due (`fixed_update`,
    /// then physics), `update`, what was given to [`after_update`](Self::after_update), then
    /// `late_update`. Destruction and `start` happen before and after each of these.
    ///
    /// # Panics
    /// If a behaviour calls it.
    pub fn step(&mut self, delta: f64) {
        assert!(!self.dispatching, "World::step was called from a behaviour, inside another step");
        let _span = profile::span("step");
        self.restore_true_poses();
        let fixed_steps = self.time.begin_frame(delta);
        self.input.begin_frame(&self.time);
        self.start();
        self.run_hook(Hook::BeforeFrame);
        for _ in 0..fixed_steps {
            self.interpolation.begin_fixed_step();
            self.run_hook(Hook::BeforeFixedUpdate);
            self.input.begin_fixed_step();
            self.time.in_fixed_step = true;
            self.run(Phase::FixedUpdate);
            self.time.in_fixed_step = false;
            self.input.end_fixed_step();
            self.time.fixed_steps += 1;
            self.start();
            self.run_hook(Hook::AfterFixedUpdate);
        }
        self.run(Phase::Update);
        self.start();
        self.run_hook(Hook::AfterUpdate);
        self.blend_poses();
        self.run(Phase::LateUpdate);
        self.start();
        self.flush();
        self.assets.maintain_cache();
        self.time.end_frame();
    }

    /// Runs `work` in every frame from now on, between `update` and `late_update`, after any that
    /// was given earlier. Animation runs here.
    pub fn after_update(&mut self, work: fn(&mut World)) {
        self.global_mut::<Hooks>().0[Hook::AfterUpdate as usize].push(work);
    }

    /// Runs `work` in every fixed step from now on, before any `fixed_update`.
    pub fn before_fixed_update(&mut self, work: fn(&mut World)) {
        self.global_mut::<Hooks>().0[Hook::BeforeFixedUpdate as usize].push(work);
    }

    /// Runs `work` in every fixed step from now on, after every `fixed_update`. Physics runs here.
    pub fn after_fixed_update(&mut self, work: fn(&mut World)) {
        self.global_mut::<Hooks>().0[Hook::AfterFixedUpdate as usize].push(work);
    }

    fn run_hook(&mut self, hook: Hook) {
        let mut next = 0;
        while let Some(&work) = self.global::<Hooks>().and_then(|all| all.0[hook as usize].get(next)) {
            next += 1;
            let outer = self.time.in_fixed_step;
            self.time.in_fixed_step |= matches!(hook, Hook::AfterFixedUpdate);
            work(self);
            self.time.in_fixed_step = outer;
            self.start();
        }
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

    /// Runs `work` in every frame from now on, once its length is known and before any `fixed_update`.
    /// Sounds move on here.
    pub fn before_frame(&mut self, work: fn(&mut World)) {
        self.global_mut::<Hooks>().0[Hook::BeforeFrame as usize].push(work);
    }

    /// Runs `work` in every phase from now on, after the behaviours and as one of them. Scripts run here.
    pub fn in_each_phase(&mut self, work: fn(&mut World, Phase)) {
        self.global_mut::<InEachPhase>().0.push(work);
    }

    /// Runs `work` from now on whenever objects are about to be destroyed, while they can still be read.
    pub fn before_destruction(&mut self, work: fn(&mut World)) {
        self.global_mut::<Hooks>().0[Hook::BeforeDestruction as usize].push(work);
    }

    /// Runs `work` when the current phase of the frame is over, with every behaviour back in its
    /// place. That is how a behaviour saves the scene, or clones its object, with itself in it. An
    /// error goes to [`fail`](Self::fail).
    pub fn defer(&mut self, work: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.deferred.push(Box::new(work));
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

    /// Runs `calls` unless a behaviour is running already, whose object must not vanish under it.
    fn dispatch(&mut self, calls: impl FnOnce(&mut Self)) {
        if !std::mem::replace(&mut self.dispatching, true) {
            calls(self);
            self.dispatching = false;
        }
    }

    /// Runs `calls` with destruction held off, whether or not it already is.
    pub(super) fn shielded(&mut self, calls: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.dispatching, true);
        calls(self);
        self.dispatching = outer;
    }

    fn run(&mut self, phase: Phase) {
        self.dispatch(|world| {
            for index in 0..world.columns.all.len() {
                let column = &world.columns.all[index];
                if let Some(runner) = column.runner.filter(|_| !column.unused_phases.contains(&phase)) {
                    let _span = (!column.rows.owners.is_empty()).then(|| profile::span(column.type_name));
                    (runner.run)(world, index, phase);
                }
            }
            for index in 0..world.global::<InEachPhase>().map_or(0, |all| all.0.len()) {
                world.global_mut::<InEachPhase>().0[index](world, phase);
            }
        });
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

    /// Destroys the doomed. Every `on_destroy` runs first, and may doom more.
    fn reap(&mut self) {
        if self.doomed.is_empty() {
            return;
        }
        self.run_hook(Hook::BeforeDestruction);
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
