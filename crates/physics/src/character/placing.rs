//! The first phase of a character's step: its platform carries it, moving solids push it, and overlaps are resolved.

use glam::{DVec3, Vec3};
use orogen_core::GameObject;
use rapier3d::prelude::Aabb;

use super::fit::{Room, Size, TOLERANCE, way_off};
use crate::query::{Collide, MOST_LEVERAGE, Obstacles, Piece, Pusher, QueryFilter, Space, SweptBox};
use crate::sim::{Kind, PathTree, Simulation, Source};

/// The inputs for placing a character. Positions are relative to `origin`, where its feet start.
pub(super) struct PlacementInput<'a> {
    pub space: &'a Space<'a>,
    pub filter: QueryFilter,
    /// In simulation space.
    pub origin: DVec3,
    pub size: Size,
    pub wanted: Size,
    /// The body that the character stands on, and how far that body has carried it.
    pub carrier: (GameObject, Vec3),
    /// Whether the character has just been teleported here, so that it has no known side of any solid.
    pub is_new: bool,
    /// The normal's Y on the steepest walkable ground.
    pub steepest: f32,
    /// How far the character may move by itself in this step, sideways and vertically.
    pub margin: Vec3,
}

pub(super) struct Placement {
    pub at: Vec3,
    pub size: Size,
    /// The colliders that left the character no room at all. It ignores them until it is clear of them.
    pub crushed_by: Vec<GameObject>,
    /// Whether the character was ejected from a solid to beyond the gathered pieces, and so can't walk in this step.
    pub is_ejected: bool,
}

impl Simulation {
    /// The paths of the solid colliders that code has moved in this step.
    pub(super) fn pusher_paths(&self) -> PathTree {
        let is_pusher = |collider: &rapier3d::prelude::Collider| {
            !collider.is_sensor() && matches!(self.kind_of(collider), None | Some(Kind::Kinematic))
        };
        let moved = self.moved_colliders().filter(|(_, collider, track)| is_pusher(collider) && !track.path.is_still());
        self.path_tree(moved.map(|(handle, ..)| handle).collect())
    }

    /// Whether something gives way to a character: a dynamic body, or another character.
    pub(crate) fn gives_way(&self, source: Source) -> bool {
        self.body_on(source.body).is_some_and(|body| self.bodies[body].kind != Kind::Kinematic)
    }

    /// Finds the character's position and size, and leaves the surrounding geometry in `pieces`.
    pub(super) fn place(
        &self,
        now: &PlacementInput,
        paths: &PathTree,
        crushed_by: &[GameObject],
        pieces: &mut Vec<Piece>,
    ) -> Placement {
        let PlacementInput { size, wanted, steepest, .. } = *now;
        let (middle, half) = (
            now.origin.as_vec3() + Vec3::Y * 0.5 * size.height,
            Vec3::new(size.radius, 0.5 * size.height, size.radius),
        );
        let near = paths.within(Aabb::from_half_extents(middle, half + now.carrier.1.abs()));
        let pushers =
            near.map(|handle| (self.touches.source(handle).collider, self.motion.tracks[handle].path.carry(middle)));
        let mut pushers: Vec<Pusher> = pushers.filter(|(collider, _)| !crushed_by.contains(collider)).collect();
        let pushed = pushers.iter().map(|(_, by)| by.length()).sum::<f32>() + now.carrier.1.length();

        let mut placed = Placement { at: Vec3::ZERO, size, crushed_by: crushed_by.to_vec(), is_ejected: false };
        if let Some(lift) = now.is_new.then(|| self.lift_onto_floor(now)).flatten() {
            pieces.clear();
            return Placement { at: Vec3::Y * lift, is_ejected: true, ..placed };
        }
        // Nearly always a small correction is enough, and only the nearest pieces are needed.
        let mut is_clear = false;
        if size == wanted {
            let reach = pushed + 0.3 * size.radius;
            let solids = self.gather(now, reach, &mut placed.crushed_by, pieces);
            let room = Room { pieces: &pieces[..solids], pushers: &pushers, steepest, reach };
            placed.at = now.carry(size, Vec3::ZERO, pieces);
            is_clear =
                room.push(size, &mut placed.at).is_ok() && room.depenetrate(size, &mut placed.at, 0.25 * size.radius);
        }
        if !is_clear {
            let reach = MOST_LEVERAGE * pushed + wanted.height + 2.0 * wanted.radius;
            placed.crushed_by = crushed_by.to_vec();
            let solids = self.gather(now, reach, &mut placed.crushed_by, pieces);
            self.squeeze(now, reach, &mut pushers, pieces, solids, &mut placed);
        }
        // Dynamic bodies and other characters only nudge the character.
        let (probe, solids) = (&placed.size.probe(), pieces.partition_point(|piece| !self.gives_way(piece.source)));
        let deepest = Obstacles { probe, pieces: &pieces[solids..] }.deepest(placed.at, -3e-4);
        if let Some((gap, contact)) = deepest.filter(|_| !placed.is_ejected) {
            let away = (way_off(contact.normal, steepest) * -gap).clamp_length_max(0.25 * placed.size.radius);
            Obstacles { probe, pieces }.glide_among(
                &|source| source != contact.source,
                &mut placed.at,
                away,
                |_, _| false,
            );
        }
        placed
    }

    /// Returns the height of a floor that passes through a capsule with no ground below it. Depenetration would fail
    /// here, as each of a mesh's triangles only pushes the capsule aside.
    fn lift_onto_floor(&self, now: &PlacementInput) -> Option<f32> {
        let (Size { radius, height }, is_solid) = (now.size, |source| !self.gives_way(source));
        let drop_from = |above: f32, reach: f32| {
            let from = now.origin + DVec3::Y * f64::from(above);
            now.space.first_solid(from, Vec3::NEG_Y, reach, now.filter, &is_solid).map(|(drop, _)| drop)
        };
        let drop = drop_from(height - radius, height - 1.9 * radius)?;
        drop_from(0.9 * radius, 2.0 * radius).is_none().then_some(height - radius - drop)
    }

    /// The slow path of placement, for a capsule that is deep in a solid, has no room, or isn't at its full size.
    fn squeeze(
        &self,
        now: &PlacementInput,
        reach: f32,
        pushers: &mut Vec<Pusher>,
        pieces: &mut Vec<Piece>,
        mut solids: usize,
        placed: &mut Placement,
    ) {
        let PlacementInput { size, wanted, steepest, .. } = *now;
        let room = Room { pieces: &pieces[..solids], pushers, steepest, reach };
        // Once a surface has reached the capsule's axis, the shortest way out may be the wrong side.
        let deepest = if now.is_new { reach } else { 0.9 * size.radius };
        (placed.at, placed.size) = (now.carry(size, Vec3::ZERO, pieces), size);
        if room.push(size, &mut placed.at).is_ok() && room.depenetrate(size, &mut placed.at, deepest) {
            return room.grow(&mut placed.size, wanted, &mut placed.at, f32::INFINITY);
        }

        let seed = wanted.seed().min(size);
        let from = Vec3::Y * (size.radius - seed.radius);
        placed.size = seed;
        loop {
            let room = Room { pieces: &pieces[..solids], pushers, steepest, reach };
            placed.at = now.carry(seed, from, pieces);
            // Each pusher's sweep starts from the seed's own place.
            let shifted: Vec<_> = pushers.iter().map(|&(collider, by)| (collider, from + by)).collect();
            let culprit = match (Room { pushers: &shifted, ..room }).push(seed, &mut placed.at) {
                Err(pusher) => pusher,
                Ok(()) if room.depenetrate(seed, &mut placed.at, seed.radius) => {
                    return room.grow(&mut placed.size, wanted, &mut placed.at, now.carrier.1.y.min(0.0));
                }
                Ok(()) => {
                    let Some(source) = room.deepest(seed, placed.at) else { return };
                    let center = now.origin + (placed.at + Vec3::Y * seed.radius).as_dvec3();
                    let exit = self.way_out(now, source, center).filter(|_| pushers.is_empty());
                    if let Some(exit) = exit {
                        (placed.at, placed.is_ejected) = (placed.at + exit, true);
                        return;
                    }
                    pushers.first().map_or(source.collider, |(pusher, _)| *pusher)
                }
            };
            // There is no room at all, so the culprit passes through the character.
            pushers.retain(|(pusher, _)| *pusher != culprit);
            placed.crushed_by.push(culprit);
            solids -= pieces[..solids].iter().filter(|piece| piece.source.collider == culprit).count();
            pieces.retain(|piece| piece.source.collider != culprit);
        }
    }

    /// The shortest move, up or sideways, that takes a point out of the solid around it without meeting another.
    fn way_out(&self, now: &PlacementInput, source: Source, point: DVec3) -> Option<Vec3> {
        let mut around = Vec::new();
        now.space.visit(&SweptBox::around(point, Vec3::ZERO)?, now.filter, &mut |piece| {
            around.extend((piece.source == source).then_some(piece));
            true
        });
        let exit = |direction: Vec3| {
            let depths = around.iter().filter_map(|piece| {
                let far = 4.0 * piece.shape.as_shape().compute_local_bounding_sphere().radius;
                piece.cast_ray(direction * far, -direction, far).map(|(along, _)| far - along)
            });
            let distance = depths.reduce(f32::max)? + 2.0 * now.wanted.seed().radius;
            let blocker = now.space.first_solid(point, direction, distance, now.filter, &|other| {
                other != source && !self.gives_way(other)
            });
            blocker.is_none().then_some(direction * distance)
        };
        let exits = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().filter_map(exit);
        exits.min_by(|a, b| a.length().total_cmp(&b.length()))
    }

    /// Fills `pieces` with everything within `reach` of the character's possible moves. Solids come first, and their
    /// count is returned. A collider in `crushed_by` is left out while the character is still inside it, and is
    /// otherwise removed from that list.
    fn gather(
        &self,
        now: &PlacementInput,
        reach: f32,
        crushed_by: &mut Vec<GameObject>,
        pieces: &mut Vec<Piece>,
    ) -> usize {
        let PlacementInput { origin, wanted: Size { radius, height }, .. } = *now;
        let (middle, half) = (Vec3::Y * 0.5 * height, Vec3::new(radius, 0.5 * height, radius) + now.margin + reach);
        pieces.clear();
        if let Some(around) = SweptBox::around(origin + middle.as_dvec3(), half) {
            now.space.visit(&around, now.filter, &mut |piece| {
                let piece = piece.clipped(&around);
                pieces.push(Piece { pose: piece.pose.append_translation(middle), ..piece });
                true
            });
        }
        let probe = now.size.probe();
        crushed_by.retain(|&crusher| {
            let is_inside = |piece: &mut Piece| {
                piece.source.collider == crusher
                    && probe.separation(Vec3::ZERO, piece).is_some_and(|met| met.gap < -TOLERANCE * now.size.radius)
            };
            pieces.extract_if(.., is_inside).count() > 0
        });
        pieces.sort_by_key(|piece| self.gives_way(piece.source));
        pieces.partition_point(|piece| !self.gives_way(piece.source))
    }
}

impl PlacementInput<'_> {
    /// Returns where the platform carries a capsule, as far as other colliders allow.
    fn carry(&self, size: Size, mut at: Vec3, pieces: &[Piece]) -> Vec3 {
        let (carrier, by) = self.carrier;
        Obstacles { probe: &size.probe(), pieces }.glide_among(
            &|source| source.body != carrier,
            &mut at,
            by,
            |_, _| false,
        );
        at
    }
}
