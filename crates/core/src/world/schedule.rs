//! The stages of a frame, and the systems that run in them.
//!
//! [`World::step`] is the whole schedule. The engine's crates and a game add their work to it in the same way, with
//! [`World::add_system`].

use std::sync::Arc;

use super::World;
use crate::behaviour::Phase;
use crate::profile;

/// A place in the frame at which systems run. They are listed here in the order of [`World::step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The frame's length and input are known. Sounds advance, and the HUD handles clicks.
    FrameStart,
    /// A fixed step is about to run. Physics picks up the objects that were moved since the last one.
    FixedStart,
    /// The behaviours' `fixed_update` has run. The scripts' `fixed_update` runs here.
    FixedUpdate,
    /// Characters and bodies move, and collisions are reported. This ends a fixed step.
    Physics,
    /// The behaviours' `update` has run. The scripts' `update` runs here.
    Update,
    /// Animators advance and pose their models.
    Animation,
    /// Bodies have their interpolated poses, and the behaviours' `late_update` has run. The scripts' `late_update` runs
    /// here.
    LateUpdate,
    /// Models, sounds and the HUD catch up with what has changed, with no time passing. This ends a frame, and
    /// [`World::sync`] runs it alone.
    Sync,
    /// Objects are about to be destroyed, and can still be read. This runs after any stage that destroyed an object.
    Destruction,
}

struct System {
    name: &'static str,
    run: Arc<dyn Fn(&mut World) + Send + Sync>,
}

/// The systems of each stage, in the order in which they were added.
#[derive(Default)]
pub(super) struct Schedule([Vec<System>; Stage::Destruction as usize + 1]);

impl World {
    /// Runs one frame of `delta` real seconds: each [`Stage`] in turn, repeating the fixed stages for every fixed step
    /// that is due. Pending destruction and `start` happen after each stage.
    ///
    /// # Panics
    /// If a behaviour calls it.
    pub fn step(&mut self, delta: f64) {
        assert!(!self.dispatching, "World::step was called from a behaviour, inside another step");
        let _span = profile::span("step");
        let fixed_steps = self.begin_frame(delta);
        self.run_stage(Stage::FrameStart);
        for _ in 0..fixed_steps {
            self.interpolation.begin_fixed_step();
            self.run_stage(Stage::FixedStart);
            self.input.begin_fixed_step();
            self.in_fixed_step(|world| world.run_phase(Phase::FixedUpdate, Stage::FixedUpdate));
            self.input.end_fixed_step();
            self.time.fixed_steps += 1;
            self.start();
            self.in_fixed_step(|world| world.run_systems(Stage::Physics));
            self.start();
        }
        self.run_phase(Phase::Update, Stage::Update);
        self.start();
        self.run_stage(Stage::Animation);
        self.blend_poses();
        self.run_phase(Phase::LateUpdate, Stage::LateUpdate);
        self.start();
        self.flush();
        self.assets.maintain_cache();
        self.time.end_frame();
        self.sync();
    }

    /// Runs [`Stage::Sync`], which brings models, sounds and the HUD up to date with no time passing and no `start` called.
    pub fn sync(&mut self) {
        self.run_systems(Stage::Sync);
    }

    /// Adds a system to the end of a stage. If the stage has a system of this name, `run` replaces it instead. Returns
    /// whether the name is new.
    ///
    /// ```
    /// # use orogen_core::{Stage, World};
    /// #[derive(Default)]
    /// struct Ticks(u32);
    ///
    /// let mut world = World::new();
    /// world.add_system(Stage::Physics, "count ticks", |world| world.global_mut::<Ticks>().0 += 1);
    /// world.step(3.0 / 60.0);
    /// assert_eq!(world.global::<Ticks>().unwrap().0, 3);
    /// ```
    pub fn add_system(
        &mut self,
        stage: Stage,
        name: &'static str,
        run: impl Fn(&mut World) + Send + Sync + 'static,
    ) -> bool {
        let (systems, system) = (&mut self.schedule.0[stage as usize], System { name, run: Arc::new(run) });
        let known = systems.iter().position(|known| known.name == name);
        match known {
            Some(place) => systems[place] = system,
            None => systems.push(system),
        }
        known.is_none()
    }

    /// Takes a system out of a stage, and returns whether it was there.
    pub fn remove_system(&mut self, stage: Stage, name: &str) -> bool {
        self.schedule.0[stage as usize].extract_if(.., |system| system.name == name).count() > 0
    }

    /// The names of a stage's systems, in the order in which they run.
    pub fn systems(&self, stage: Stage) -> impl Iterator<Item = &'static str> + use<'_> {
        self.schedule.0[stage as usize].iter().map(|system| system.name)
    }

    fn in_fixed_step(&mut self, work: impl FnOnce(&mut Self)) {
        self.time.in_fixed_step = true;
        work(self);
        self.time.in_fixed_step = false;
    }

    fn run_stage(&mut self, stage: Stage) {
        self.run_systems(stage);
        self.start();
    }

    /// Runs the behaviours of a phase and then the stage's systems, with destruction held off until all have run.
    fn run_phase(&mut self, phase: Phase, stage: Stage) {
        self.dispatch(|world| {
            world.run_behaviours(phase);
            world.run_systems(stage);
        });
    }

    pub(super) fn run_systems(&mut self, stage: Stage) {
        let mut next = 0;
        while let Some(System { name, run }) = self.schedule.0[stage as usize].get(next) {
            let (name, run) = (*name, run.clone());
            run(self);
            // The system may have added or removed others, or itself.
            next = self.systems(stage).position(|known| known == name).map_or(next, |place| place + 1);
        }
    }
}
