//! What is in each trigger, and what has passed through one during the step.
//!
//! Rapier's sensors aren't used. They test poses from before the step, sweep only dynamic bodies, and take every mesh
//! as hollow. Here a pair is tested only in a step in which one side has moved.

use std::collections::BTreeMap;

use orogen_core::{GameObject, World};
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::query::intersection_test;
use rapier3d::parry::query::sweep_toi::{SimplexCache, proxy_distance};
use rapier3d::prelude::{ColliderHandle, Pose, Shape};
use rustc_hash::FxHashMap;

use super::touches::Audience;
use super::{Path, Simulation, Source};
use crate::ccd::Cast;
use crate::land::Land;
use crate::query::{HIDDEN_FROM_QUERIES, Piece, SweptBox, encloses, point_cloud};

/// A trigger and what overlaps it: a collider, or else a terrain or one kind of its scatter.
type Key = (ColliderHandle, Option<ColliderHandle>, Source);

/// The two sides of an overlap, with the trigger first.
#[derive(Clone, Copy)]
struct Overlap {
    sources: [Source; 2],
    are_both_triggers: bool,
    /// The last step in which it was found.
    found_in: u64,
}

/// Identifies a trigger event: the listener, the other body, the trigger, and the kind of scatter.
type Notice = (GameObject, GameObject, GameObject, Option<u8>);

#[derive(Default)]
pub(crate) struct Triggers {
    /// Each trigger's box, which covers its path if it has moved.
    tree: Bvh,
    overlaps: FxHashMap<Key, Overlap>,
    /// How many overlaps there are for each notice. A body of several colliders enters once and leaves once.
    counts: BTreeMap<Notice, u32>,
}

impl Triggers {
    pub fn remove(&mut self, trigger: ColliderHandle) {
        self.tree.remove(trigger.into_raw_parts().0);
    }

    /// Returns the objects that share a trigger overlap with `object`, whichever side has the trigger.
    pub fn touching(&self, object: GameObject) -> impl Iterator<Item = GameObject> {
        let least = GameObject::from_bits(0);
        let from_first = self.counts.range((object, least, least, None)..);
        from_first.take_while(move |((listener, ..), _)| *listener == object).map(|((_, other, ..), _)| *other)
    }

    /// Updates the counts for an overlap that begins or ends. Returns the listeners for which it is the first or the
    /// last.
    fn count(&mut self, overlap: &Overlap, is_exit: bool) -> Audience {
        [0, 1].map(|side| {
            let (own, other) = (overlap.sources[side], overlap.sources[1 - side]);
            let trigger = if side == 0 || overlap.are_both_triggers { own.collider } else { other.collider };
            [Some(own.collider), Some(own.body).filter(|body| *body != own.collider)].map(|listener| {
                let Some(listener) = listener else { return false };
                let notice = (listener, other.body, trigger, own.scatter.or(other.scatter));
                let count = self.counts.entry(notice).or_default();
                *count = if is_exit { *count - 1 } else { *count + 1 };
                let is_news = *count == u32::from(!is_exit);
                if *count == 0 {
                    self.counts.remove(&notice);
                }
                is_news
            })
        })
    }
}

impl Simulation {
    /// Rebuilds the tree after the origin has moved.
    pub(super) fn shift_triggers(&mut self) {
        self.triggers.tree = Bvh::new();
        for (handle, _) in self.rapier.colliders.iter().filter(|(_, collider)| collider.is_sensor()) {
            self.triggers.tree.insert(self.swept_bounds(handle), handle.into_raw_parts().0);
        }
    }

    /// Reports what has entered and left triggers. Expects the step's paths to be final.
    pub(super) fn update_triggers(&mut self, world: &World) {
        let moved = self.moved_colliders().filter(|(_, collider, _)| collider.is_sensor());
        let moved: Vec<_> = moved.map(|(handle, ..)| (handle, self.swept_bounds(handle))).collect();
        for &(handle, bounds) in &moved {
            self.triggers.tree.reinsert_or_update_with_change_detection(bounds, handle.into_raw_parts().0, 0.0);
        }
        if self.triggers.tree.is_empty() && self.triggers.overlaps.is_empty() {
            return;
        }
        let carries_trigger = moved.iter().any(|&(handle, _)| self.rapier.colliders[handle].parent().is_some());
        let lands: Vec<_> = if carries_trigger { self.lands(world) } else { Vec::new() };

        let mut found = Vec::new();
        for (trigger, other) in self.trigger_pairs(!lands.is_empty()) {
            self.test_trigger(world, &lands, trigger, other, &mut |source, stays| {
                found.push(((trigger, other, source), stays))
            });
        }
        // Entries are counted first, so that an overlap that passes from one collider of a body to another continues.
        let mut ended = Vec::new();
        for (key @ (trigger, other, source), stays) in found {
            let are_both_triggers = other.is_some_and(|other| self.rapier.colliders[other].is_sensor());
            let overlap =
                Overlap { sources: [self.touches.source(trigger), source], are_both_triggers, found_in: self.steps };
            let old = if stays {
                self.triggers.overlaps.insert(key, overlap)
            } else {
                self.triggers.overlaps.get(&key).copied()
            };
            if old.is_none() {
                self.touches.report_trigger(overlap.sources, false, self.triggers.count(&overlap, false));
                ended.extend((!stays).then_some(overlap));
            }
        }
        let has_changed = |handle| !self.rapier.colliders.contains(handle) || self.motion.tracks[handle].has_moved;
        let is_over = |(trigger, other, _): &Key, overlap: &mut Overlap| {
            overlap.found_in != self.steps && (has_changed(*trigger) || other.is_some_and(has_changed))
        };
        ended.extend(self.triggers.overlaps.extract_if(is_over).map(|(_, overlap)| overlap));
        ended.sort_by_key(|overlap| overlap.sources);
        for overlap in ended {
            self.touches.report_trigger(overlap.sources, true, self.triggers.count(&overlap, true));
        }
    }

    /// Each trigger with what may have come near it in this step: a collider, or `None` for the terrain.
    fn trigger_pairs(&self, has_terrain: bool) -> Vec<(ColliderHandle, Option<ColliderHandle>)> {
        let (colliders, mut pairs) = (&self.rapier.colliders, Vec::new());
        for (handle, collider, _) in self.moved_colliders() {
            let bounds = self.swept_bounds(handle);
            let handle_of = |leaf| Some(colliders.get_unknown_gen(leaf)?.1);
            for trigger in self.triggers.tree.intersect_aabb(&bounds).filter_map(handle_of) {
                let comes_first = collider.is_sensor() && handle.into_raw_parts() < trigger.into_raw_parts();
                pairs.push(if comes_first { (handle, Some(trigger)) } else { (trigger, Some(handle)) });
            }
            if collider.is_sensor() {
                let others = self.rapier.query_pipeline().bvh.intersect_aabb(&bounds).filter_map(handle_of);
                pairs.extend(others.filter(|&other| !colliders[other].is_sensor()).map(|other| (handle, Some(other))));
                pairs.extend((has_terrain && collider.parent().is_some()).then_some((handle, None)));
            }
        }
        // Skip two colliders of one body, and two static ones. In both cases the parents are equal.
        pairs.retain(|&(trigger, other)| {
            other.is_none_or(|other| {
                colliders[trigger].parent() != colliders[other].parent()
                    && colliders[other].user_data != HIDDEN_FROM_QUERIES
                    && self.motion.tracks[trigger].groups.test(self.motion.tracks[other].groups)
            })
        });
        pairs.sort_unstable_by_key(|(trigger, other)| {
            (trigger.into_raw_parts(), other.map(ColliderHandle::into_raw_parts))
        });
        pairs.dedup();
        pairs
    }

    /// Calls `found` with what overlapped the trigger at any time in the step, and whether it still does at the end.
    fn test_trigger(
        &self,
        world: &World,
        lands: &[Land],
        trigger: ColliderHandle,
        other: Option<ColliderHandle>,
        found: &mut dyn FnMut(Source, bool),
    ) {
        let Some(other) = other else { return self.test_trigger_on_terrain(world, lands, trigger, found) };
        if self.overlap_at_end(trigger, other) {
            return found(self.touches.source(other), true);
        }
        let (own, theirs) = match self.motion.tracks[trigger].thickness > self.motion.tracks[other].thickness {
            true => (trigger, other),
            false => (other, trigger),
        };
        let mut has_crossed = false;
        self.each_cast(own, &self.motion.tracks[theirs].path, &mut |cast, depth| {
            self.visit_pieces(world, lands, own, Some(theirs), &cast.reach, &mut |piece: Piece| {
                has_crossed = has_crossed || cast.time_of_impact(depth, &piece.clipped(&cast.reach)).is_some();
                !has_crossed
            });
        });
        if has_crossed {
            found(self.touches.source(other), false);
        }
    }

    fn test_trigger_on_terrain(
        &self,
        world: &World,
        lands: &[Land],
        trigger: ColliderHandle,
        found: &mut dyn FnMut(Source, bool),
    ) {
        let (shape, end) = (self.rapier.colliders[trigger].shape(), self.motion.tracks[trigger].path.end);
        let (bounds, mut met) = (shape.compute_aabb(&end), BTreeMap::new());
        let Some(around) = SweptBox::around(bounds.center(), bounds.half_extents()) else { return };
        self.visit_pieces(world, lands, trigger, None, &around, &mut |piece: Piece| {
            let overlaps = intersect(
                &self.motion.tracks[trigger].pose_from(around.origin),
                shape,
                &piece.pose,
                piece.shape.as_shape(),
            );
            met.extend(overlaps.then_some((piece.source, true)));
            !overlaps
        });
        self.each_cast(trigger, &Path::STILL, &mut |cast, depth| {
            self.visit_pieces(world, lands, trigger, None, &cast.reach, &mut |piece: Piece| {
                if !met.contains_key(&piece.source) && cast.time_of_impact(depth, &piece).is_some() {
                    met.insert(piece.source, false);
                }
                !met.contains_key(&piece.source)
            });
        });
        met.into_iter().for_each(|(source, stays)| found(source, stays));
    }

    fn overlap_at_end(&self, trigger: ColliderHandle, other: ColliderHandle) -> bool {
        let [shape, other_shape] = [trigger, other].map(|handle| self.rapier.colliders[handle].shape());
        let [pose, other_pose] = [trigger, other].map(|handle| &self.motion.tracks[handle].path.end);
        self.is_within(other, trigger)
            || self.is_within(trigger, other)
            || intersect(pose, shape, other_pose, other_shape)
    }

    /// Whether `outer` is a trigger made of a closed mesh, and a point of `inner` is inside it.
    fn is_within(&self, inner: ColliderHandle, outer: ColliderHandle) -> bool {
        let (collider, path) = (&self.rapier.colliders[outer], &self.motion.tracks[inner].path);
        collider.shape().as_trimesh().filter(|_| collider.is_sensor()).is_some_and(|mesh| {
            let point =
                self.rapier.colliders[inner].shape().as_trimesh().map_or(path.center, |mesh| mesh.vertices()[0]);
            encloses(mesh, self.motion.tracks[outer].path.end.inverse_transform_point(path.end * point))
        })
    }

    /// Calls `each` with a cast for each convex part of a collider, against something on the path `other`. `each` also
    /// receives the least depth that counts as an overlap, which keeps a near miss from being reported before the real
    /// entry.
    fn each_cast(&self, handle: ColliderHandle, other: &Path, each: &mut dyn FnMut(&Cast, f32)) {
        let (shape, track) = (self.rapier.colliders[handle].shape(), &self.motion.tracks[handle]);
        let shift = track.path.end_center() - track.path.start_center() - other.carry(track.path.start_center());
        let travel = shift.length() + (track.path.turn() + other.turn()) * track.path.radius;
        match shape.as_trimesh() {
            None if travel > 0.1 * track.thickness.min(0.1) => {
                let depth = (0.25 * track.thickness).min(0.003);
                Cast::new(shape, track.thickness, &track.path, other).inspect(|cast| each(cast, depth));
            }
            Some(mesh) if travel > 0.05 => {
                for triangle in mesh.triangles() {
                    let sphere = triangle.local_bounding_sphere();
                    let path = Path { center: sphere.center, radius: sphere.radius, ..track.path };
                    Cast::new(&triangle, 0.0, &path, other).inspect(|cast| each(cast, 0.0));
                }
            }
            _ => {}
        }
    }
}

fn intersect(pose: &Pose, shape: &dyn Shape, other_pose: &Pose, other: &dyn Shape) -> bool {
    if let Some((own, theirs)) = point_cloud(shape).zip(point_cloud(other)) {
        let apart = proxy_distance(&pose.inv_mul(other_pose), &own, &theirs, false, &mut SimplexCache::default());
        return apart.distance <= own.radius + theirs.radius;
    }
    let origin = pose.translation;
    let [pose, other_pose] = [pose, other_pose].map(|pose| pose.append_translation(-origin));
    intersection_test(&pose, shape, &other_pose, other).is_ok_and(|found| found.intersecting)
}
