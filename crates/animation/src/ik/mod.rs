//! Inverse kinematics: components that adjust a pose after its clips have played.
//!
//! A rig's adjustments are a pure function of its clips' pose, these components and their targets. State that eases
//! from frame to frame is kept in the components, and so is saved with them.

mod feet;
mod look;
mod two_bone;

use glam::{DAffine3, Vec3};
use orogen_core::{Component, Cursor, Error, GameObject, World};

pub use feet::FootIk;
pub use look::LookAtIk;
pub use two_bone::TwoBoneIk;

use crate::fault::{Checked, Fault, FaultPath, require};
use crate::posing::PoseEditor;
use crate::rigs::Rigs;
use crate::skeleton::Skeleton;

/// The pose that a solver adjusts, and its context.
struct IkContext<'a> {
    /// The rigs' journal cursor. Solvers write as this reader, so that the rigs are not notified of those writes.
    cursor: &'a Cursor,
    root: GameObject,
    to_world: DAffine3,
    skeleton: &'a Skeleton,
    pose: PoseEditor<'a>,
    /// The frame's length in seconds, if time is passing.
    delta: Option<f32>,
}

impl IkContext<'_> {
    /// Converts a point to the model's space, from the space of `target`, or from world space if there is no target.
    fn locate(&self, world: &World, target: GameObject, point: Option<Vec3>) -> Option<Vec3> {
        let point = match world.object(target) {
            Some(target) => target.precise_matrix().transform_point3(point.unwrap_or_default().as_dvec3()),
            None => point.filter(|_| target == GameObject::NONE)?.as_dvec3(),
        };
        Some((self.to_world.matrix3.inverse() * (point - self.to_world.translation)).as_vec3())
            .filter(|it| it.is_finite())
    }
}

trait Solver: Component + PartialEq {
    const NAME: &'static str;

    /// Adjusts the pose, and advances the solver's state.
    fn solve(&mut self, world: &mut World, context: &mut IkContext) -> Checked;
}

fn check_share(share: f32, name: &str) -> Checked {
    require((0.0..=1.0).contains(&share), "it must be from 0 to 1").at(name)
}

fn check_point(point: Option<Vec3>) -> Checked {
    require(point.is_none_or(Vec3::is_finite), "its numbers must be finite").at("point")
}

/// One component of one rig.
struct Job {
    place: usize,
    object: GameObject,
    name: &'static str,
    run: fn(&mut World, GameObject, &mut IkContext) -> Result<(), String>,
}

fn run<T: Solver>(world: &mut World, object: GameObject, context: &mut IkContext) -> Result<(), String> {
    let Some(mut solver) = world.get::<T>(object).cloned() else { return Ok(()) };
    solver.check().map_err(|message| format!(".{message}"))?;
    solver.solve(world, context).map_err(|fault| fault.after_name())?;
    if context.delta.is_some() && world.get(object) != Some(&solver) {
        world.write_as(context.cursor, |world| {
            world.get_mut(object).into_iter().for_each(|own: &mut T| own.clone_from(&solver))
        });
    }
    Ok(())
}

impl Rigs {
    /// Lists the active components of a type, each for the nearest rig on or above its object.
    fn list<T: Solver>(&self, world: &World, jobs: &mut Vec<Job>, faults: &mut Vec<(GameObject, String)>) {
        for (object, _) in world.each::<T>().filter(|(id, _)| world.object(*id).is_some_and(|it| it.is_active())) {
            let mut upwards = std::iter::successors(Some(object), |object| world.object(*object)?.parent());
            match upwards.find_map(|root| self.place_of(root)) {
                Some(place) => jobs.push(Job { place, object, name: T::NAME, run: run::<T> }),
                None => {
                    let fault =
                        Fault::new("it needs a `model` with a skin or an `animator`, on its object or above it");
                    faults.push((object, format!("{}{fault}", T::NAME)));
                }
            }
        }
    }

    /// Applies IK and imposed poses on top of each rig's animated pose. It costs nothing for a rig with neither.
    pub fn adjust(&mut self, world: &mut World, delta: Option<f32>) {
        let (mut jobs, mut faults) = (Vec::new(), Vec::new());
        self.list::<FootIk>(world, &mut jobs, &mut faults);
        self.list::<LookAtIk>(world, &mut jobs, &mut faults);
        self.list::<TwoBoneIk>(world, &mut jobs, &mut faults);
        jobs.sort_by_key(|job| job.place);
        let before = std::mem::take(&mut self.adjusted);
        let mut places: Vec<_> = before.iter().filter_map(|root| self.place_of(*root)).collect();
        places.extend(jobs.iter().map(|job| job.place));
        places.sort_unstable();
        places.dedup();
        let mut left = &jobs[..];
        for place in places {
            let (rig, own) = (&mut self.all[place], left.iter().take_while(|job| job.place == place).count());
            let own = left.split_off(..own).unwrap_or_default();
            self.adjusted.extend((!own.is_empty() || rig.imposed.is_some()).then_some(rig.root));
            // Two-bone IK also runs when no time passes, so that a hand stays on a target that `late_update` has moved
            // or that is interpolated between fixed steps.
            let is_due = delta.is_some() || own.last().is_none_or(|job| job.name == TwoBoneIk::NAME);
            let Some(root) = world.object(rig.root).filter(|_| std::mem::take(&mut rig.is_unadjusted) || is_due) else {
                continue;
            };
            let skeleton = rig.skeleton.clone();
            let pose = PoseEditor { parents: &skeleton.parents, transforms: rig.pose.unadjusted() };
            let mut context = IkContext {
                cursor: &self.cursor,
                root: rig.root,
                to_world: root.precise_matrix(),
                skeleton: &skeleton,
                pose,
                delta,
            };
            for job in own.iter().filter(|_| !rig.is_limp()) {
                let outcome = (job.run)(world, job.object, &mut context);
                faults.extend(outcome.err().map(|message| (job.object, format!("{}{message}", job.name))));
            }
            if let Some((imposed, humanoid)) = rig.imposed.as_ref().and_then(|it| Some((it, skeleton.humanoid()?))) {
                humanoid.impose(&mut context.pose, imposed);
            }
            world.write_as(&self.cursor, |world| rig.set_adjusted(world, context.pose.transforms));
        }
        for fault in faults {
            if let Some(name) =
                world.object(fault.0).filter(|_| !self.ik_faults.contains(&fault)).map(|it| it.describe())
            {
                world.fail(Error::new(format!("{name}: {}", fault.1)));
                self.ik_faults.insert(fault);
            }
        }
    }
}
