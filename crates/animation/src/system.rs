//! The animation systems of a frame, and the [`Animation`] queries on a world.

use std::cell::RefCell;
use std::hash::Hasher;

use glam::Affine3A;
use orogen_core::{Error, GameObject, Result, Stage, World, profile};
use orogen_scene::{ModelObjects, Models};
use rayon::prelude::*;
use serde_json::Value;

use crate::animator::Animator;
use crate::fault::{Fault, FaultPath};
use crate::ik::{FootIk, LookAtIk, TwoBoneIk};
use crate::lazy_pose::PoseInputs;
use crate::meshes::Visibility;
use crate::playing::Playing;
use crate::preview::followed;
use crate::rig::Rig;
use crate::rigs::Rigs;
use crate::skeleton::Skeleton;

/// Registers the `animator` and IK components, and the systems that run them. A `Game` does this.
pub fn register(world: &mut World) {
    world.register::<Animator>("animator");
    world.register::<FootIk>("foot_ik");
    world.register::<LookAtIk>("look_at_ik");
    world.register::<TwoBoneIk>("two_bone_ik");
    world.add_system(Stage::Sync, "animation", Animation::update_poses);
    if world.add_system(Stage::Animation, "animation", |world| run(world, Some(world.time.delta()))) {
        world.also_hash(hash);
    }
}

/// Saves the playback state of the [`Animator`] on `object`: its states, clocks, fades and parameters, with pending
/// requests applied. Returns `None` if the object has no animator, or one that has not started.
pub fn save_playback(world: &World, object: GameObject) -> Option<Value> {
    followed(rig_of(world, object)?.playing.as_ref()?, world.get(object)?).save()
}

/// Restores a state from [`save_playback`] to the [`Animator`] on `object`, which must be like the saved one. An error
/// changes nothing.
pub fn restore_playback(world: &mut World, object: GameObject, saved: &Value) -> Result {
    let name = world.object(object).ok_or_else(|| Error::new("the animator's object was destroyed"))?.describe();
    let fits = |world: &World| {
        let (rig, animator) = rig_of(world, object).zip(world.get::<Animator>(object))?;
        rig.playing.as_ref().filter(|playing| playing.program.fits(animator, &rig.skeleton)).map(drop)
    };
    if fits(world).is_none() {
        world.update_poses();
    }
    let (playing, animator) = (rig_of(world, object).and_then(|rig| rig.playing.as_ref()).zip(world.get(object)))
        .ok_or_else(|| Error::new(format!("{name}: it has no working `animator` to restore")))?;
    let restored = playing.restored(Animator::clone(animator), saved).at("saved playback");
    let (playing, animator) = restored.map_err(|fault| Error::new(format!("{name}: {fault}")))?;
    world.get_mut(object).into_iter().for_each(|own: &mut Animator| own.clone_from(&animator));
    let Some(mut rigs) = world.global_mut::<Slot>().0.take() else { return Ok(()) };
    if let Some(rig) = rigs.place_of(object).map(|place| &mut rigs.all[place]) {
        (rig.playing, rig.is_stale) = (Some(playing), true);
        rig.evaluate(world, None, &mut PoseInputs::default());
        world.write_as(&rigs.cursor, |world| rig.write(world));
    }
    world.global_mut::<Slot>().0 = Some(rigs);
    Ok(())
}

/// Animation queries and updates on a [`World`].
pub trait Animation {
    /// Returns the playback state of the [`Animator`] on `object`. It is `None` until a frame or
    /// [`update_poses`](Self::update_poses) has seen the animator.
    fn playing(&self, object: GameObject) -> Option<&Playing>;

    /// The objects whose animators had [`events`](Playing::events) in the last frame.
    fn animators_with_events(&self) -> &[GameObject];

    /// The matrix from a node of the model on `object` to the world, in the current pose.
    fn bone(&self, object: GameObject, node: &str) -> Result<Affine3A>;

    /// Applies pending changes to models and their poses, with no time passing. A `Game` does this after loading, after
    /// every frame and before drawing.
    fn update_poses(&mut self);

    /// Updates the [`Deformed`](orogen_scene::Deformed) of every animated mesh from its pose, and reports the meshes
    /// that move with a bone to the journal. It changes nothing in the simulation.
    fn pose_meshes(&mut self);

    /// Like [`pose_meshes`](Self::pose_meshes), but only for the models that may be visible. A renderer calls this
    /// before each frame. `visibility` is not called if nothing is animated.
    fn pose_visible_meshes<V: Visibility>(&mut self, visibility: impl FnOnce(&World) -> V);
}

impl Animation for World {
    fn playing(&self, object: GameObject) -> Option<&Playing> {
        let rig = rig_of(self, object)?;
        let playing = rig.playing.as_ref()?;
        Some(self.get::<Animator>(object).map_or(playing, |animator| rig.previews.of(playing, animator)))
    }

    fn animators_with_events(&self) -> &[GameObject] {
        self.global::<Slot>().and_then(|slot| slot.0.as_ref()).map_or(&[], |rigs| &rigs.with_events)
    }

    fn bone(&self, object: GameObject, node: &str) -> Result<Affine3A> {
        let root = self.object(object).ok_or_else(|| Error::new("the object whose bone is wanted was destroyed"))?;
        let about = |fault: Fault| Error::new(format!("{}{fault}", root.describe()));
        if let Some(rig) = rig_of(self, object).filter(|rig| rig.playing.is_some()) {
            let node = rig.skeleton.bone(node).map_err(about)?;
            return Ok(root.matrix() * rig.pose.with(|pose| pose.matrix(&rig.skeleton, node)));
        }
        let objects = ModelObjects::of(self, object).ok_or_else(|| about(Fault::new("it has no `model`")))?;
        let index = objects.keys().position(|key| key == node);
        let index = index.map_or_else(|| Skeleton::new(&objects).bone(node), Ok).map_err(about)?;
        let found = self.object(objects.nodes()[index]).map(|node| node.matrix());
        found.ok_or_else(|| about(Fault::new(format!("node `{node}` is no longer a part of its model"))))
    }

    fn update_poses(&mut self) {
        run(self, None);
    }

    fn pose_meshes(&mut self) {
        pose_meshes(self, None);
    }

    fn pose_visible_meshes<V: Visibility>(&mut self, visibility: impl FnOnce(&World) -> V) {
        if self.global::<Slot>().and_then(|slot| slot.0.as_ref()).is_some_and(|rigs| !rigs.all.is_empty()) {
            let visibility = visibility(self);
            pose_meshes(self, Some(&visibility));
        }
    }
}

/// The world's rigs. It stays empty until there is something to animate, so a world without animation pays nothing.
#[derive(Default)]
struct Slot(Option<Box<Rigs>>);

pub(crate) fn rig_of(world: &World, object: GameObject) -> Option<&Rig> {
    let rigs = world.global::<Slot>()?.0.as_ref()?;
    rigs.place_of(object).map(|place| &rigs.all[place])
}

/// Returns an object's rig, together with the [`Rigs::adjusted`] list.
pub(crate) fn rig_of_mut(world: &mut World, object: GameObject) -> Option<(&mut Rig, &mut Vec<GameObject>)> {
    let rigs = world.global_mut::<Slot>().0.as_deref_mut()?;
    rigs.place_of(object).map(|place| (&mut rigs.all[place], &mut rigs.adjusted))
}

fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    rig_of(world, object).and_then(|rig| rig.playing.as_ref()).inspect(|playing| playing.hash(hash));
}

/// The smallest batch of rigs for a thread. Posing this many takes about 50 µs, which is worth waking a thread for.
const FEWEST_PER_TASK: usize = 32;

fn pose_meshes(world: &mut World, visibility: Option<&dyn Visibility>) {
    thread_local!(static MATRICES: RefCell<Vec<Affine3A>> = RefCell::default());

    let Some(mut rigs) = world.global_mut::<Slot>().0.take() else { return };
    let _span = profile::span("pose meshes");
    rigs.check_geometry();
    let seen = &*world;
    rigs.all.par_chunks_mut(FEWEST_PER_TASK).for_each(|rigs| {
        MATRICES
            .with_borrow_mut(|matrices| rigs.iter_mut().for_each(|rig| rig.pose_meshes(seen, visibility, matrices)));
    });
    world.write_as(&rigs.cursor, |world| rigs.all.iter_mut().for_each(|rig| rig.meshes.write(world)));
    world.global_mut::<Slot>().0 = Some(rigs);
}

fn run(world: &mut World, delta: Option<f32>) {
    thread_local!(static SCRATCH: RefCell<PoseInputs> = RefCell::default());

    world.update_models();
    // Any `on_destroy` runs now, while it can still ask what is playing.
    world.flush();
    let mut rigs = match world.global_mut::<Slot>().0.take() {
        Some(rigs) => rigs,
        None if world.find_with::<Animator>().is_some() || ModelObjects::any_bend(world) => Box::new(Rigs::new(world)),
        None => return,
    };
    let _span = profile::span("animation");
    if rigs.catch_up(world) || delta.is_some() {
        let seen = &*world;
        rigs.all.par_chunks_mut(FEWEST_PER_TASK).for_each(|rigs| {
            SCRATCH.with_borrow_mut(|scratch| rigs.iter_mut().for_each(|rig| rig.evaluate(seen, delta, scratch)));
        });
        rigs.with_events.clear();
        world.write_as(&rigs.cursor, |world| {
            for rig in &mut rigs.all {
                if rig.has_events {
                    rigs.with_events.push(rig.root);
                }
                rig.travel(world);
                rig.write(world);
            }
        });
    }
    rigs.adjust(world, delta);
    world.global_mut::<Slot>().0 = Some(rigs);
}
