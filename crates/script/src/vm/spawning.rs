//! Limits on spawning, which stop scripts that create objects without end.

use orogen_core::{GameObject, World};

use super::Vm;
use super::instances::MAX_INSTANCES;
use crate::fault::Outcome;
use crate::lock::lock;

/// The longest chain of `start` callbacks in which each spawns the next script.
const MAX_GENERATIONS: usize = 1000;

/// What scripts have spawned in this frame.
#[derive(Default)]
pub(super) struct Spawns {
    frame: u64,
    count: usize,
    /// Each spawned object, with the address of the class of the script that spawned it.
    made: Vec<(GameObject, usize)>,
    generations: usize,
    is_in_round: bool,
    has_round_made: bool,
}

impl Vm {
    /// Runs `work`, which may spawn objects or add scripts, within the limits. `work` returns the new object, if any.
    pub fn spawning(
        &self,
        work: impl FnOnce(&mut World) -> Outcome<Option<GameObject>>,
    ) -> Outcome<Option<GameObject>> {
        let (limits, mut world) = (self.budget.limits(), self.world()?);
        let (current, mut instances) = (self.current(), lock(&self.instances));
        let maker = instances.get(current).map_or(0, |it| std::sync::Arc::as_ptr(&it.class).addr());
        let is_full = instances.is_full(world.time.frame_count());
        drop(instances);

        let mut spawns = lock(&self.spawns);
        if spawns.frame != world.time.frame_count() {
            (spawns.frame, spawns.count, spawns.generations) = (world.time.frame_count(), 0, 0);
            spawns.made.clear();
        }
        let excess = if spawns.count >= limits.objects_per_frame {
            format!("scripts spawned over {} objects in one frame", limits.objects_per_frame)
        } else if spawns.generations >= MAX_GENERATIONS {
            format!("{MAX_GENERATIONS} scripts in a row each spawned or loaded the next in its `start`")
        } else if world.object_count() >= limits.objects {
            format!("it cannot spawn in a world of {} objects", limits.objects)
        } else if is_full {
            format!("it cannot spawn in a world of {MAX_INSTANCES} scripts")
        } else {
            spawns.has_round_made |= spawns.is_in_round;
            let before = world.object_count();
            let made = work(&mut world)?;
            // A loaded scene is not counted, as its size is its author's choice.
            let count = made.map_or(0, |_| world.object_count().saturating_sub(before));
            self.budget.charge(100 + 10 * count);
            spawns.count += count;
            spawns.made.extend(made.map(|object| (object, maker)));
            return Ok(made);
        };
        // Destroy what this script spawned in the frame, which would otherwise slow every later frame.
        spawns.made.drain(..).filter(|(_, by)| *by == maker).for_each(|(object, _)| world.destroy(object));
        (spawns.count, spawns.generations) = (0, 0);
        Err(self.budget.exceed(&self.lua, excess))
    }

    pub fn is_starting(&self) -> bool {
        lock(&self.spawns).is_in_round
    }

    /// Runs one batch of `start` callbacks, and counts it as a generation if it spawned anything.
    pub(super) fn start_round(&self, work: impl FnOnce()) {
        lock(&self.spawns).is_in_round = true;
        work();
        let mut spawns = lock(&self.spawns);
        spawns.is_in_round = false;
        spawns.generations = if std::mem::take(&mut spawns.has_round_made) { spawns.generations + 1 } else { 0 };
    }
}
