//! Rewinding fast bodies to their first time of impact.

use glam::{BVec3, Vec3};
use orogen_core::World;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Cast, SLOW, is_under_ground, safe_travel};
use crate::land::Land;
use crate::query::{Convex, Piece, SweptBox};
use crate::sim::{FEWEST_PER_TASK, Kind, Path, PathTree, Simulation, Track};

/// A dynamic collider and what it may hit: another collider, or `None` for the terrain and its scatter.
type Pair = (ColliderHandle, Option<ColliderHandle>);

/// How firmly a body resists being moved by a correction. In a pair, the less firmly held side gives way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Anchor {
    Free,
    /// It has a joint or a locked axis.
    Constrained,
    /// Code moves it, or it has been stopped by something that code moves.
    Driven,
    /// It is static, or it has been stopped by something static.
    Fixed,
}

impl Simulation {
    /// Rewinds bodies to their first impacts, and adds them to `corrected`. The colliders that may still be too deep
    /// in something are added to `suspects`. Returns a tree of the fast colliders' paths.
    pub(super) fn rewind_impacts(
        &mut self,
        world: &World,
        lands: &[Land],
        mut queue: Vec<ColliderHandle>,
        suspects: &mut Vec<ColliderHandle>,
        corrected: &mut Vec<RigidBodyHandle>,
    ) -> PathTree {
        /// A correction can cause another impact, as when a bat sweeps a ball towards a wall.
        const ROUNDS: usize = 4;

        let mut swept = self.path_tree(queue.clone());
        let mut anchors = FxHashMap::default();
        for _ in 0..ROUNDS {
            let pairs = self.pairs_of(&std::mem::take(&mut queue), &swept, !lands.is_empty());
            let found =
                pairs.into_iter().filter_map(|pair| Some((self.first_impact(world, lands, pair, suspects)?, pair)));
            let mut impacts: Vec<_> = found.collect();
            impacts.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, pair) in impacts {
                // An earlier impact may have changed either path.
                let Some(time) = self.first_impact(world, lands, pair, suspects) else { continue };
                for body in self.rewind(pair, time, &mut anchors).into_iter().flatten() {
                    corrected.push(body);
                    let colliders = self.rapier.bodies[body].colliders().iter();
                    queue.extend(colliders.filter(|&&handle| !self.rapier.colliders[handle].is_sensor()));
                }
            }
            queue.sort_unstable_by_key(|handle| handle.into_raw_parts());
            queue.dedup();
            queue.iter().for_each(|&handle| swept.add(handle, self.swept_bounds(handle)));
            suspects.extend(&queue);
        }
        swept
    }

    /// Returns the solid colliders that may come near `own` during the step. `swept` holds the paths of the fast
    /// colliders.
    pub(super) fn colliders_along(&self, own: ColliderHandle, swept: &PathTree) -> Vec<ColliderHandle> {
        let path = &self.motion.tracks[own].path;
        let half = Vec3::splat(path.radius + SLOW);
        let Some(reach) = SweptBox::between(path.start_center(), path.end_center(), half) else { return Vec::new() };
        let fast = swept.tree.leaves(|node| reach.meets_in_world(node.aabb())).map(|leaf| swept.handles[leaf as usize]);
        let mut others: Vec<_> = fast.chain(self.colliders_in(&reach)).filter(|&other| other != own).collect();
        others.sort_unstable_by_key(|handle| handle.into_raw_parts());
        others.dedup();
        others
    }

    /// Returns the pairs that include one of `colliders` and whose relative motion is too fast for the solver.
    fn pairs_of(&self, colliders: &[ColliderHandle], swept: &PathTree, has_terrain: bool) -> Vec<Pair> {
        let is_dynamic = |handle: ColliderHandle| self.motion.tracks[handle].is_dynamic;
        let pairs_with = |&first: &ColliderHandle| {
            let others = self.colliders_along(first, swept).into_iter().filter_map(move |second| {
                // The thinner dynamic collider is the one that is cast.
                let order = |handle: &ColliderHandle| (self.motion.tracks[*handle].thickness, handle.into_raw_parts());
                let dynamic = [first, second].into_iter().filter(|&handle| is_dynamic(handle));
                let own = dynamic.reduce(|a, b| if order(&a) < order(&b) { a } else { b })?;
                let other = if own == first { second } else { first };
                (self.is_fast_against(own, other) && self.can_collide(own, other)).then_some((own, Some(other)))
            });
            others.chain((has_terrain && is_dynamic(first)).then_some((first, None)))
        };
        let mut pairs: Vec<_> = colliders.par_iter().with_min_len(FEWEST_PER_TASK).flat_map_iter(pairs_with).collect();
        pairs.sort_unstable_by_key(|(own, other)| (own.into_raw_parts(), other.map(ColliderHandle::into_raw_parts)));
        pairs.dedup();
        pairs
    }

    fn is_fast_against(&self, own: ColliderHandle, other: ColliderHandle) -> bool {
        let (track, theirs) = (&self.motion.tracks[own], &self.motion.tracks[other].path);
        let (path, safe) = (&track.path, safe_travel(track.thickness));
        let shift = path.end_center() - path.start_center() - theirs.carry(path.start_center());
        // A character must not sweep bodies along, as that would be a push with no limit to its force.
        let is_character = self.kind_of(&self.rapier.colliders[other]) == Some(Kind::Character);
        shift.length() + (path.turn() + theirs.turn()) * path.radius > safe && (!is_character || path.travel() > safe)
    }

    /// The fraction of the step after which a pair first touches, if it would otherwise go on to overlap. A pair that
    /// touches from the start can't be rewound, and goes into `suspects`.
    fn first_impact(
        &self,
        world: &World,
        lands: &[Land],
        pair: Pair,
        suspects: &mut Vec<ColliderHandle>,
    ) -> Option<f32> {
        let (own, other) = pair;
        let (track, mut first) = (&self.motion.tracks[own], None::<f32>);
        let theirs = other.map_or(&Path::STILL, |other| &self.motion.tracks[other].path);
        let cast = Cast::new(self.rapier.colliders[own].shape(), track.thickness, &track.path, theirs)?;
        // If the other collider is dynamic it may be the one that slides, so its lip counts too.
        let their_lip =
            other.map(|other| &self.motion.tracks[other]).filter(|it| it.is_dynamic).map_or(0.0, Track::lip);
        let their_lip = their_lip.min(0.25 * track.thickness);
        let is_ball = self.rapier.colliders[own].shape().as_ball().is_some();
        self.visit_pieces(world, lands, own, other, &cast.reach, &mut |piece: Piece| {
            // A shrunken shape decides whether there is an impact, so that sliding over seams and creases does not
            // count as one.
            let margin = match &piece.shape {
                Convex::Triangle(_) if other.is_none() && is_under_ground(&piece, cast.start()) => return true,
                Convex::Triangle(_) => track.lip().max(0.25 * track.thickness),
                shape if is_ball && shape.as_shape().as_ball().is_some() => 0.0,
                _ => track.lip().max(their_lip),
            };
            let piece = piece.clipped(&cast.reach);
            match cast.time_of_impact(margin, &piece).and_then(|_| cast.time_of_impact(0.0, &piece)) {
                Some(time) if time > 0.0 => first = Some(first.map_or(time, |first| first.min(time))),
                Some(_) => suspects.extend([Some(own), other].into_iter().flatten()),
                None => {}
            }
            true
        });
        // Skip a pair that was already rewound, which touches at the very end of the step.
        first.filter(|time| (1.0 - time) * (track.path.travel() + theirs.travel()) > 0.1 * track.thickness.min(0.02))
    }

    fn anchor_of(&self, collider: Option<ColliderHandle>, anchors: &FxHashMap<RigidBodyHandle, Anchor>) -> Anchor {
        let Some(collider) = collider else { return Anchor::Fixed };
        let Some(body) = self.dynamic_body_of(collider) else {
            return if self.motion.tracks[collider].path.is_still() { Anchor::Fixed } else { Anchor::Driven };
        };
        let is_constrained = self.bodies[body].settings.lock_position.contains(&true)
            || self.rapier.impulse_joints.attached_joints(body).next().is_some();
        anchors.get(&body).copied().unwrap_or(if is_constrained { Anchor::Constrained } else { Anchor::Free })
    }

    /// Moves a pair as one from `time` to the end of the step, and returns the bodies that were moved.
    ///
    /// Two free bodies continue at the velocity of their common centre of mass. Otherwise the less firmly held body
    /// follows the other.
    fn rewind(
        &mut self,
        (own, other): Pair,
        time: f32,
        anchors: &mut FxHashMap<RigidBodyHandle, Anchor>,
    ) -> [Option<RigidBodyHandle>; 2] {
        let mut sides = [Some(own), other].map(|collider| {
            let body = collider.and_then(|collider| self.dynamic_body_of(collider));
            let mass = body.map_or(f32::INFINITY, |body| self.bodies[body].settings.mass);
            let rest = collider.map_or(Path::STILL, |collider| self.motion.tracks[collider].path.after(time));
            ((self.anchor_of(collider, anchors), mass), body.zip(collider), rest)
        });
        if sides[0].0 > sides[1].0 {
            sides.swap(0, 1);
        }
        // Something static has stopped the body, so a platform can't take it along.
        let [((_, mass), Some((body, collider)), rest), ((anchor, leader_mass), leader, leader_rest)] = sides else {
            return [None; 2];
        };
        let carried = leader_rest.carry(rest.start_center());
        let share = if anchor == Anchor::Free { mass / (mass + leader_mass) } else { 0.0 };
        let recoil = (rest.end_center() - rest.start_center() - carried) * share;
        if anchor >= Anchor::Driven {
            anchors.insert(body, anchor);
        }

        // A character jumps to its next position before rapier finds contacts, so the body needs a longer prediction
        // distance.
        if let Some(character) =
            other.filter(|&other| self.kind_of(&self.rapier.colliders[other]) == Some(Kind::Character))
        {
            self.rapier.bodies[body].set_soft_ccd_prediction(2.0 * self.motion.tracks[character].path.travel());
            self.forced.push(body);
        }

        let within = self.rapier.colliders[collider].position_wrt_parent().copied().unwrap_or_default();
        self.correct(body, (rest.start * within.inverse()).append_translation(carried + recoil));
        let leader = leader.map(|(body, _)| body).filter(|_| recoil != Vec3::ZERO);
        leader.inspect(|&body| self.correct(body, self.rapier.bodies[body].position().append_translation(recoil)));
        [Some(body), leader]
    }

    /// Changes where a dynamic body ends the step, except along its locked axes.
    pub fn correct(&mut self, body: RigidBodyHandle, mut pose: rapier3d::prelude::Pose) {
        let (locked, theirs) = (BVec3::from(self.bodies[body].settings.lock_position), &mut self.rapier.bodies[body]);
        let center = theirs.local_center_of_mass();
        pose.translation += Vec3::select(locked, theirs.position() * center - pose * center, Vec3::ZERO);
        theirs.set_position(pose, true);
        self.bodies[body].follow_rapier(theirs);
        self.moved(body);
    }
}
