//! Keeping the centre of a collider on its own side of a surface, however hard it is pressed against it.
//!
//! Contacts are soft, so a crusher, a great weight or a speed of hundreds of metres a second can force a body into a
//! wall. Once its centre has passed the surface, the solver would push it out on the far side. Here a small sphere
//! around the centre slides along the body's path, and the body is put where that sphere ends up.

use glam::Vec3;
use orogen_core::World;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use super::is_under_ground;
use crate::land::Land;
use crate::query::{Collide, Contact, Piece, Probe, SourceFilter, SweptBox, Volume};
use crate::sim::{Kind, PathTree, Simulation, Source};

/// The radius of the sphere, as a share of the collider's thickness.
const CORE: f32 = 0.25;

/// The small sphere at a collider's centre, and its surroundings. Positions are relative to where the centre started
/// the step.
struct Core<'a> {
    simulation: &'a Simulation,
    world: &'a World,
    lands: &'a [Land<'a>],
    own: ColliderHandle,
    start: Vec3,
    radius: f32,
    /// The other colliders that moved nearby during the step.
    movers: &'a [ColliderHandle],
}

impl Core<'_> {
    /// Calls `each` with the pieces that the sphere may touch on a move. Their poses are relative to the start of the
    /// move.
    fn visit(&self, among: SourceFilter, from: Vec3, by: Vec3, each: &mut dyn FnMut(&Piece)) {
        let (all, origin) = (self.simulation, self.start.as_dvec3() + from.as_dvec3());
        let Some(reach) = SweptBox::between(origin, origin + by.as_dvec3(), Vec3::splat(self.radius)) else { return };
        let others =
            all.colliders_in(&reach).filter(|other| !self.movers.contains(other)).chain(self.movers.iter().copied());
        let others = others.filter(|&other| among(all.touches.source(other)) && all.can_collide(self.own, other));
        for other in others.map(Some).chain([None]) {
            all.visit_pieces(self.world, self.lands, self.own, other, &reach, &mut |piece: Piece| {
                if other.is_some() || (among(piece.source) && !is_under_ground(&piece, Vec3::ZERO)) {
                    each(&piece.clipped(&reach));
                }
                true
            });
        }
    }
}

impl Collide for Core<'_> {
    fn advance_among(&self, among: SourceFilter, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)> {
        let ((direction, mut free), mut first) = (by.normalize_and_length(), None);
        // A sweep allows a tenth of a millimetre of penetration, which adds up under a lasting squeeze. So a sphere
        // that has sunk into a surface stops there, however short the move is.
        let probe = Probe::of(Volume::Sphere(self.radius));
        self.visit(among, *at, by, &mut |piece| {
            let is_sunk =
                |met: &crate::query::Separation| met.gap < -0.5 * self.radius && met.normal.dot(direction) < -1e-3;
            let found = probe.sweep(Vec3::ZERO, direction, free, piece);
            let found = found.or_else(|| probe.separation(Vec3::ZERO, piece).filter(is_sunk).map(|met| (0.0, met)));
            if let Some((along, met)) = found.filter(|_| by != Vec3::ZERO) {
                (free, first) = (along, Some(Contact::new(piece, met)));
            }
            // A small sphere's normal is rough, so a long slide can dip into a surface. A ray's normal is exact.
            if let Some((along, normal)) = piece.cast_ray(Vec3::ZERO, direction, free).filter(|_| by != Vec3::ZERO) {
                let normal = normal * -normal.dot(direction).signum();
                let contact = Contact { source: piece.source, point: direction * along, normal };
                (free, first) = ((along + self.radius / normal.dot(direction)).max(0.0), Some(contact));
            }
        });
        *at += if first.is_some() { direction * free } else { by };
        first.map(|contact| (contact, by - direction * free))
    }
}

impl Simulation {
    /// Returns the contact planes between a dynamic collider and non-dynamic ones. Each is a normal, the distance from
    /// the plane to the collider's centre, and the gap at the start of the step.
    #[inline]
    fn contact_planes(&self, handle: ColliderHandle) -> impl Iterator<Item = (Vec3, f32, f32)> {
        let pairs = self.rapier.narrow_phase.contact_pairs_with(handle).filter_map(move |pair| {
            let is_first = pair.collider1 == handle;
            let other = self.motion.tracks.get(if is_first { pair.collider2 } else { pair.collider1 })?;
            (!other.is_dynamic).then_some((pair, is_first, other.path.end))
        });
        pairs.flat_map(move |(pair, is_first, pose)| {
            pair.manifolds().iter().filter_map(move |manifold| {
                let contact = manifold.points.first()?;
                let (part, point, normal) = match is_first {
                    true => (manifold.subshape_pos2(), contact.local_p2, manifold.local_n2),
                    false => (manifold.subshape_pos1(), contact.local_p1, manifold.local_n1),
                };
                let pose = part.map_or(pose, |part| pose * part);
                let center = pose.inverse_transform_point(self.motion.tracks[handle].path.end_center());
                Some((pose.rotation * normal, (center - point).dot(normal), contact.dist))
            })
        })
    }

    /// Returns the normals of the non-dynamic surfaces that a dynamic collider touches.
    pub fn surfaces_touched(&self, handle: ColliderHandle) -> impl Iterator<Item = Vec3> {
        self.contact_planes(handle).filter(|(.., gap)| *gap < 5e-3).map(|(normal, ..)| normal)
    }

    /// Whether a dynamic collider has sunk deep into a non-dynamic surface.
    #[inline]
    pub(super) fn is_pressed_in(&self, handle: ColliderHandle) -> bool {
        let least = 2.0 * CORE * self.motion.tracks[handle].thickness;
        self.contact_planes(handle).any(|(_, distance, _)| distance < least)
    }

    /// Moves a collider's body back if the collider's centre has gone into something. Returns the body if it did.
    pub(super) fn contain(
        &mut self,
        world: &World,
        lands: &[Land],
        swept: &PathTree,
        own: ColliderHandle,
    ) -> Option<RigidBodyHandle> {
        let body = self.dynamic_body_of(own)?;
        let (track, tracks) = (&self.motion.tracks[own], &self.motion.tracks);
        let (start, end, radius) = (track.path.start_center(), track.path.end_center(), CORE * track.thickness);
        // Of two dynamic colliders, the smaller is the one that is held back.
        let size = |handle: ColliderHandle| (tracks[handle].path.radius, handle.into_raw_parts());
        let is_mover = |other: &ColliderHandle| match self.kind_of(&self.rapier.colliders[*other]) {
            Some(Kind::Dynamic) => size(*other) > size(own),
            Some(Kind::Character) => false,
            Some(Kind::Kinematic) | None => !tracks[*other].path.is_still(),
        };
        let mut movers = self.colliders_along(own, swept);
        movers.retain(|other| is_mover(other) && self.can_collide(own, *other));
        movers.sort_by(|a, b| size(*a).0.total_cmp(&size(*b).0));
        let core = Core { simulation: self, world, lands, own, start, radius, movers: &movers };

        // Sweep against stationary solids first. Moving colliders then push the sphere as far as solids allow, the
        // largest last.
        let (mut at, mut velocity, mut is_held) = (Vec3::ZERO, self.rapier.bodies[body].linvel(), false);
        let mut hold = |normal: Vec3, drift: Vec3| {
            velocity -= normal * (velocity - drift).dot(normal).min(0.0);
            is_held = true;
        };
        let is_solid = |source: Source| !self.gives_way(source);
        let is_still = |source| is_solid(source) && movers.iter().all(|&other| self.touches.source(other) != source);
        core.glide_among(&is_still, &mut at, end - start, |_, contact| {
            hold(contact.normal, Vec3::ZERO);
            false
        });
        for are_dynamic in [true, false] {
            let group = movers.iter().filter(|&&other| tracks[other].is_dynamic == are_dynamic);
            let pushers: Vec<_> =
                group.map(|&other| (self.touches.source(other).collider, tracks[other].path.carry(start))).collect();
            // If there is no room, the pusher passes through the body, which must not cross the solid behind it.
            _ = core.yield_to(&pushers, &is_solid, &mut at, 0.2 * radius, |pusher, normal| {
                let parent = self.body_above(world, pusher);
                hold(normal, parent.map_or(Vec3::ZERO, |parent| self.rapier.bodies[parent].velocity_at_point(end)));
            });
        }

        is_held.then(|| {
            self.rapier.bodies[body].set_linvel(velocity, true);
            self.correct(body, self.rapier.bodies[body].position().append_translation(at - (end - start)));
            body
        })
    }
}
