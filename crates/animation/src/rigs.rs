//! A world's rigs, which are created and dropped by following the journal.

use std::sync::{Arc, Weak};

use orogen_core::{AssetWatcher, Change, Changed, Cursor, GameObject, Result, World};
use orogen_scene::{ModelInstance, ModelObjects};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::animator::Animator;
use crate::fault::{Checked, Fault, FaultPath};
use crate::playing::Playing;
use crate::program::Program;
use crate::rig::Rig;
use crate::skeleton::Skeleton;

pub(crate) struct Rigs {
    pub cursor: Cursor,
    changes: Vec<Change>,
    pub all: Vec<Rig>,
    /// The roots of the rigs that fired events in the last frame.
    pub with_events: Vec<GameObject>,
    /// The roots of the rigs that have IK or an imposed pose, or had when IK last ran.
    pub adjusted: Vec<GameObject>,
    /// The IK errors that have been reported, so that they are not repeated in every frame.
    pub ik_faults: FxHashSet<(GameObject, String)>,
    /// For each object slot, the index in `all` of the rig whose root is in that slot.
    roots: Vec<Option<u32>>,
    /// For each object slot, the root of the rig that the object last belonged to, and its part index there.
    parts: Vec<(GameObject, u32)>,
    /// The objects whose rigs need checking, each with whether its rig must be rebuilt.
    to_visit: Vec<(GameObject, bool)>,
    /// The last fault reported for each animator, by object slot, so that it is not repeated in every frame.
    faults: FxHashMap<usize, Fault>,
    shared: Shared,
}

/// What rigs have in common, kept for as long as one of them uses it.
#[derive(Default)]
struct Shared {
    skeletons: Vec<Weak<Skeleton>>,
    programs: Vec<Weak<Program>>,
    /// Watches the files that clips are borrowed from.
    watcher: AssetWatcher,
}

/// Returns the newest entry of `known` that `fits`, or else makes one and adds it.
fn share<T, E>(
    known: &mut Vec<Weak<T>>,
    fits: impl Fn(&T) -> bool,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    /// Limits the search, so that a crowd in which every entry differs is still created in linear time.
    const MOST: usize = 256;

    if let Some(found) = known.iter().rev().filter_map(Weak::upgrade).find(|known| fits(known)) {
        return Ok(found);
    }
    let made = Arc::new(make()?);
    known.retain(|known| known.strong_count() > 0);
    known.drain(..known.len().saturating_sub(MOST));
    known.push(Arc::downgrade(&made));
    Ok(made)
}

impl Shared {
    fn skeleton(&mut self, objects: &ModelObjects) -> Arc<Skeleton> {
        let fits = |known: &Skeleton| Arc::ptr_eq(&known.model, objects.model());
        let Ok(skeleton) =
            share::<_, std::convert::Infallible>(&mut self.skeletons, fits, || Ok(Skeleton::new(objects)));
        skeleton
    }

    fn program(&mut self, animator: &Animator, skeleton: &Arc<Skeleton>) -> Checked<Arc<Program>> {
        share(
            &mut self.programs,
            |known| known.fits(animator, skeleton),
            || {
                animator.clips.values().for_each(|clip| self.watcher.watch(&clip.file));
                Program::new(animator, skeleton.clone())
            },
        )
    }
}

fn entry<T: Default>(table: &mut Vec<T>, slot: usize) -> &mut T {
    table.resize_with(table.len().max(slot + 1), T::default);
    &mut table[slot]
}

impl Rigs {
    pub fn new(world: &mut World) -> Self {
        let (changes, all, with_events, adjusted, ik_faults, roots, parts, to_visit, faults, shared) =
            Default::default();
        Self {
            cursor: world.watch(None),
            changes,
            all,
            with_events,
            adjusted,
            ik_faults,
            roots,
            parts,
            to_visit,
            faults,
            shared,
        }
    }

    pub fn place_of(&self, root: GameObject) -> Option<usize> {
        let place = (*self.roots.get(root.slot())?)? as usize;
        (self.all[place].root == root).then_some(place)
    }

    /// Returns the rig that an object belongs to, and its part index there.
    fn part_of(&mut self, object: GameObject) -> Option<(&mut Rig, usize)> {
        let (root, part) = *self.parts.get(object.slot())?;
        let (place, part) = (self.place_of(root)?, part as usize);
        Some((&mut self.all[place], part)).filter(|(rig, _)| rig.objects.all().get(part) == Some(&object))
    }

    /// Checks for edits to the meshes whose bounds have been computed.
    pub fn check_geometry(&self) {
        for skeleton in self.all.chunk_by(|a, b| Arc::ptr_eq(&a.skeleton, &b.skeleton)).map(|rigs| &rigs[0].skeleton) {
            skeleton.geometry.get().inspect(|geometry| geometry.catch_up());
        }
    }

    fn remove(&mut self, slot: usize) -> Option<Rig> {
        let place = self.roots.get_mut(slot)?.take()?;
        let rig = self.all.swap_remove(place as usize);
        if let Some(moved) = self.all.get(place as usize) {
            self.roots[moved.root.slot()] = Some(place);
        }
        Some(rig)
    }

    /// Applies the journal's changes, and returns whether a pose may have changed.
    pub fn catch_up(&mut self, world: &mut World) -> bool {
        let (mut changes, mut any) = (std::mem::take(&mut self.changes), false);
        world.read_changes(&self.cursor, &mut changes);
        for Change { slot, object, what, .. } in changes.drain(..) {
            if what.any(Changed::DESTROYED) {
                self.faults.remove(&slot);
                self.remove(slot).inspect(|rig| release(world, Some(&rig.objects), None));
            }
            any |= object.is_some_and(|object| self.notice(world, object, what));
        }
        self.changes = changes;
        if !self.shared.watcher.take().is_empty() {
            let borrowers = world.each::<Animator>().filter(|(_, animator)| !animator.clips.is_empty());
            self.to_visit.extend(borrowers.map(|(object, _)| (object, false)));
        }
        let mut to_visit = std::mem::take(&mut self.to_visit);
        to_visit.sort_unstable_by_key(|&(root, anew)| (root, !anew));
        to_visit.dedup_by_key(|(root, _)| *root);
        any |= !to_visit.is_empty();
        to_visit.drain(..).for_each(|(root, anew)| self.visit(world, root, anew));
        self.to_visit = to_visit;
        any
    }

    fn notice(&mut self, world: &mut World, object: GameObject, what: Changed) -> bool {
        let mut any = false;
        let owner = self.part_of(object).map(|(rig, part)| {
            rig.notice(world, part, what);
            any |= rig.is_stale;
            rig.root
        });
        if what.any(Changed::PARENT | Changed::SPAWNED) {
            self.to_visit.extend(owner.map(|root| (root, true)));
            let parent = world.object(object).and_then(|object| object.parent());
            if let Some((rig, part)) = parent.filter(|_| owner.is_none()).and_then(|parent| self.part_of(parent)) {
                rig.follow_deferred(world, part);
                any |= rig.is_stale;
            }
        }
        if what.any(Changed::COMPONENT | Changed::SPAWNED)
            && (self.place_of(object).is_some()
                || world.get::<Animator>(object).is_some()
                || (world.get::<ModelInstance>(object).is_some()
                    && (what.any(Changed::SPAWNED) || ModelObjects::can_bend(world, object))))
        {
            self.to_visit.push((object, false));
        }
        any
    }

    fn visit(&mut self, world: &mut World, root: GameObject, anew: bool) {
        let outcome = self.renew(world, root, anew).and_then(|()| self.follow(world, root));
        if world.get(root).is_some_and(Animator::has_requests) {
            world.get_mut(root).into_iter().for_each(Animator::forget_requests);
        }
        match (outcome, world.object(root)) {
            (Err(fault), Some(object)) if self.faults.get(&root.slot()) != Some(&fault) => {
                // Finding the line number reads the file, so only the first few faults get one.
                let problem = fault.on(object, self.faults.len() < 20);
                world.fail(problem.into());
                self.faults.insert(root.slot(), fault);
            }
            (Err(_), _) => {}
            (Ok(()), _) => drop(self.faults.remove(&root.slot())),
        }
    }

    /// Creates or rebuilds the rig of `root` to match its model and animator, unless it already matches.
    fn renew(&mut self, world: &mut World, root: GameObject, anew: bool) -> Checked {
        let animator = world.get::<Animator>(root);
        let rig = self.place_of(root).map(|place| &self.all[place]);
        if let Some(rig) = rig.filter(|rig| !anew && rig.objects.is_current(world, root)) {
            match (animator, &rig.playing) {
                (None, None) => return Ok(()),
                (Some(animator), Some(playing)) if playing.program.fits(animator, &rig.skeleton) => return Ok(()),
                // A faulty edit leaves the last good version playing.
                (Some(animator), _) => drop(self.shared.program(animator, &rig.skeleton)?),
                (None, Some(_)) => {}
            }
        }
        let (has_animator, old) = (animator.is_some(), self.remove(root.slot()));
        let objects = ModelObjects::of(world, root);
        release(world, old.as_ref().map(|old| &old.objects), objects.as_ref());
        let objects = match objects {
            Some(objects) if has_animator || objects.bent().next().is_some() => objects,
            None if has_animator => return Err(Fault::new("it needs a `model` on the same object")),
            _ => return Ok(()),
        };
        let skeleton = self.shared.skeleton(&objects);
        let program = world.get(root).map(|animator| self.shared.program(animator, &skeleton)).transpose();
        let mut playing = program.clone().ok().flatten().map(Playing::new);
        if let Some((playing, old)) = playing.as_mut().zip(old.and_then(|old| old.playing)) {
            playing.take_over(old);
        }
        for (part, index) in objects.all().iter().zip(0..).filter(|(part, _)| **part != GameObject::NONE) {
            *entry(&mut self.parts, part.slot()) = (root, index);
        }
        let own: FxHashSet<_> = objects.all().iter().copied().collect();
        *entry(&mut self.roots, root.slot()) = Some(self.all.len() as u32);
        self.all.push(Rig::new(world, root, (objects, skeleton), playing, |child| own.contains(&child)));
        program.map(drop)
    }

    /// Hands the values and requests of the animator on `root` to its rig.
    fn follow(&mut self, world: &World, root: GameObject) -> Checked {
        let Some((place, animator)) = self.place_of(root).zip(world.get::<Animator>(root)) else { return Ok(()) };
        let Rig { playing: Some(playing), held, skeleton, is_stale, .. } = &mut self.all[place] else {
            return Ok(());
        };
        animator.check_values()?;
        *is_stale = true;
        held.clear();
        let outcome = playing.follow(animator);
        for (target, weight) in &animator.weights {
            held.extend(skeleton.targets(target).at(target).at("weights")?.iter().map(|place| (*place, *weight)));
        }
        outcome
    }
}

/// Releases the objects of a model's `old` and `new` versions from animation. The `new` objects return to their rest
/// pose.
fn release(world: &mut World, old: Option<&ModelObjects>, new: Option<&ModelObjects>) {
    for part in old.iter().flat_map(|objects| objects.all()) {
        world.object_mut(*part).into_iter().for_each(|mut part| part.resolve_pose());
    }
    for (objects, to_rest) in [(new, true), (old, false)] {
        for part in objects.iter().flat_map(|objects| objects.all()) {
            if let Some(mut part) = world.object_mut(*part) {
                ModelObjects::release(&mut part, to_rest);
            }
        }
    }
}
