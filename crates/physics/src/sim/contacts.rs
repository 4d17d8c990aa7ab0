//! Changes to rapier's contacts before they are solved: for seams, characters and turning platforms.

use glam::Vec3;
use rapier3d::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ContactModificationContext, PairFilterContext, PhysicsHooks,
    QueryFilter, RigidBodyHandle, SolverFlags,
};
use rayon::prelude::*;

use super::{Body, FEWEST_PER_TASK, Hull, Kind, Simulation, Table, Track};
use crate::land::MERGED;
use crate::query::HIDDEN_FROM_QUERIES;

/// The hook of a collider whose contacts are corrected for seams and turning. It stops rapier from reusing contacts
/// between steps, so a dynamic collider has the hook only while it may need it.
const CORRECTED: ActiveHooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;

/// The search radius for seams around a dynamic collider, in metres. The search is repeated after it moves this far.
const SEAM_RANGE: f32 = 1.0;

/// The hooks that a new collider has on a body of this kind, or on none.
pub(crate) fn hooks_for(kind: Option<Kind>) -> ActiveHooks {
    match kind {
        None => ActiveHooks::empty(),
        Some(Kind::Dynamic | Kind::Kinematic) => CORRECTED,
        Some(Kind::Character) => ActiveHooks::FILTER_CONTACT_PAIRS | CORRECTED,
    }
}

/// Why a dynamic collider may need its contacts corrected.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Corrections {
    is_riding: bool,
    /// Where it was when seams were last looked for.
    pub looked_from: Option<Vec3>,
    is_far_from_seams: bool,
}

impl Corrections {
    fn hooks(self) -> ActiveHooks {
        if self.is_riding || !self.is_far_from_seams { CORRECTED } else { ActiveHooks::empty() }
    }
}

pub(super) struct ContactHooks<'a> {
    pub bodies: &'a Table<Body>,
    pub tracks: &'a Table<Track>,
    pub delta: f32,
}

impl PhysicsHooks for ContactHooks<'_> {
    /// A character has no contact with the body that it stands on, as it would push that body with unlimited force.
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let is_riding = pair.rigid_body1.zip(pair.rigid_body2).is_some_and(|(a, b)| self.bodies.carry_each_other(a, b));
        (!is_riding).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let mut bodies = [pair.rigid_body1, pair.rigid_body2].into_iter().flatten();
        let has_character = bodies.any(|body| self.bodies[body].kind == Kind::Character);
        let seam = if has_character { None } else { self.seam(pair, false).or_else(|| Some(-self.seam(pair, true)?)) };
        let curve = self.curve(pair);
        let Some(manifold) = pair.rigid_mut() else { return };
        match seam {
            // A normal that is only a little off belongs to a contact that bears weight.
            Some(face) if face.dot(*manifold.normal) > 0.999 => *manifold.normal = face,
            Some(_) => manifold.solver_contacts.clear(),
            None => {}
        }
        for contact in manifold.solver_contacts.iter_mut() {
            contact.tangent_velocity = curve;
            // The solver stops a body from going deeper into a character, and leaves pushing it out to `push_force`.
            contact.dist = if has_character { contact.dist.max(0.0) } else { contact.dist };
        }
    }
}

impl ContactHooks<'_> {
    /// Returns the tangent velocity that keeps a rider moving in a circle on a rotating platform. Either body may be
    /// the platform. The solver keeps lever arms fixed for a step, so the rider would otherwise drift off along the
    /// tangent.
    fn curve(&self, pair: &ContactModificationContext) -> Vec3 {
        let Some((first, second)) = pair.rigid_body1.zip(pair.rigid_body2) else { return Vec3::ZERO };
        let [first, second] = [first, second].map(|body| &pair.bodies[body]);
        let is_first_platform = !first.is_dynamic() || (second.is_dynamic() && first.mass() > second.mass());
        let spin = if is_first_platform { first.angvel() } else { second.angvel() };
        0.5 * self.delta * spin.cross(spin.cross(second.center_of_mass() - first.center_of_mass()))
    }

    /// Detects a ghost collision, as when a body slides from one floor tile to the next: it hits an edge, though it
    /// lies wholly above one of the faces that meet there. Returns that face's normal. The edge is on the first
    /// collider, or on the second if `flipped`.
    fn seam(&self, pair: &ContactModificationContext, flipped: bool) -> Option<Vec3> {
        let contacts = pair.rigid()?;
        let first = contacts.solver_contacts.first()?;
        let (tile, slider, point, normal, triangle) = match flipped {
            false => (pair.collider1, pair.collider2, first.anchor1, *contacts.normal, contacts.manifold.subshape1),
            true => (pair.collider2, pair.collider1, first.anchor2, -*contacts.normal, contacts.manifold.subshape2),
        };
        let track = Some(&self.tracks[slider]).filter(|track| track.is_dynamic)?;
        let is_loose = self.tracks[tile].is_dynamic;
        let [tile, slider] = [tile, slider].map(|handle| &pair.colliders[handle]);
        // Merged contacts with the ground have no edges.
        // Separate dynamic bodies are never flush, but the parts of one can be.
        if triangle == MERGED
            || (is_loose && tile.parent().is_some_and(|body| pair.bodies[body].colliders().len() == 1))
        {
            return None;
        }
        // A rolling ball's surface is at rest where it touches, so it is the centre's velocity that counts.
        let center = slider.position() * track.path.center;
        let [own, other] = [slider, tile]
            .map(|part| part.parent().map_or(Vec3::ZERO, |body| pair.bodies[body].velocity_at_point(center)));

        // The rest is in the tile's own space.
        let (to_tile, lip) = (tile.position().inverse(), track.lip());
        let [normal, velocity] = [normal, own - other].map(|vector| to_tile.rotation * vector);
        if velocity.dot(normal) > -1e-3 {
            return None;
        }
        let (shape, pose) = (slider.shape().as_support_map()?, tile.position().inv_mul(slider.position()));
        let corners = tile.shape().as_trimesh().map(|mesh| mesh.triangle(triangle));
        let face = face_near(tile, to_tile * point, 2.0 * lip, |up, height| {
            // The body must be sliding over the face into the edge, faster than it is coming down on the face.
            velocity.reject_from_normalized(up).dot(normal) < velocity.dot(up).min(-1e-3)
                && shape.support_point(&pose, -up).dot(up) > height - lip
                && corners.iter().flat_map(|triangle| triangle.vertices()).all(|corner| corner.dot(up) < height + lip)
        });
        face.map(|up| tile.rotation() * up)
    }
}

/// Returns the normal of a face that is within `margin` of a point and passes `test`, which receives the face's normal
/// and plane offset.
fn face_near(collider: &Collider, point: Vec3, margin: f32, test: impl Fn(Vec3, f32) -> bool) -> Option<Vec3> {
    let is_wanted = |(normal, offset): (Vec3, f32)| {
        ((point.dot(normal) - offset).abs() <= margin && test(normal, offset)).then_some(normal)
    };
    let shape = collider.shape();
    if let Some(cuboid) = shape.as_cuboid() {
        let mut faces = (0..3).map(|axis| (Vec3::AXES[axis] * point[axis].signum(), cuboid.half_extents[axis]));
        faces.find_map(is_wanted)
    } else if let Some(mesh) = shape.as_trimesh() {
        let around = Aabb::from_half_extents(point, Vec3::splat(margin));
        let triangles = mesh.bvh().intersect_aabb(&around).map(|index| mesh.triangle(index));
        let planes = triangles.filter_map(|triangle| triangle.normal().map(|normal| (normal, normal.dot(triangle.a))));
        planes.flat_map(|(normal, offset)| [(normal, offset), (-normal, -offset)]).find_map(is_wanted)
    } else {
        shape.as_shape::<Hull>()?.planes().find_map(is_wanted)
    }
}

impl Simulation {
    /// Gives the [`CORRECTED`] hook to the awake colliders that need it in the next step, and removes it from the
    /// others.
    pub(super) fn update_hooks(&mut self, awake: &[RigidBodyHandle]) {
        let look = |&body: &RigidBodyHandle| self.new_corrections(body);
        let changed: Vec<_> = awake.par_iter().with_min_len(FEWEST_PER_TASK).filter_map(look).collect();
        for (handle, now) in changed {
            let before = std::mem::replace(&mut self.motion.tracks[handle].corrections, now);
            if now.hooks() != before.hooks() {
                self.rapier.colliders[handle].set_active_hooks(now.hooks());
            }
        }
    }

    /// A body's collider and its corrections, if those have changed.
    fn new_corrections(&self, body: RigidBodyHandle) -> Option<(ColliderHandle, Corrections)> {
        /// Whether a body rides on another is worked out once in this many steps.
        const PERIOD: u32 = 8;

        let theirs = &self.rapier.bodies[body];
        // A compound body keeps the hook, as others can slide from one of its parts to the next.
        let (true, &[handle]) = (theirs.is_dynamic(), theirs.colliders()) else { return None };
        let (track, ahead) =
            (&self.motion.tracks[handle], theirs.linvel().length() * self.rapier.integration_parameters.dt);
        let (center, mut now) = (track.path.end_center(), track.corrections);
        if now.looked_from.is_none_or(|from| from.distance(center) + ahead > SEAM_RANGE) {
            // In the air the hook costs nothing, so there is no need to look.
            let is_touching =
                self.rapier.narrow_phase.contact_pairs_with(handle).any(|pair| pair.has_any_active_contact());
            now.looked_from = is_touching.then_some(center);
            now.is_far_from_seams = is_touching && !self.may_have_seams(center, track.path.radius + ahead + SEAM_RANGE);
        }
        if body.into_raw_parts().0 % PERIOD == self.steps as u32 % PERIOD {
            now.is_riding = self.is_riding(body, handle);
        }
        (now != track.corrections).then_some((handle, now))
    }

    /// Restores the hook on all of a body's colliders, after the body has gained or lost a collider.
    pub(super) fn reset_hooks(&mut self, body: RigidBodyHandle) {
        for &handle in self.rapier.bodies[body].colliders() {
            if std::mem::take(&mut self.motion.tracks[handle].corrections).is_far_from_seams {
                self.rapier.colliders[handle].set_active_hooks(CORRECTED);
            }
        }
    }

    /// Whether there is a mesh near a point, or more than one non-dynamic collider.
    fn may_have_seams(&self, center: Vec3, reach: f32) -> bool {
        let (bounds, mut only) = (Aabb::from_half_extents(center, Vec3::splat(reach)), None);
        self.rapier.intersect_aabb_conservative(bounds, QueryFilter::exclude_dynamic().exclude_sensors()).any(
            |(handle, collider)| {
                // A terrain's tiles overlap, so they have no seams with each other.
                let source = self.touches.source(handle).collider;
                *only.get_or_insert(source) != source
                    || (collider.user_data != HIDDEN_FROM_QUERIES && !collider.shape().is_convex())
            },
        )
    }

    /// Whether a body turns together with a dynamic one that it touches, as a crate on a turntable does.
    ///
    /// Rapier reuses a contact, with its lever arms in world space, until the bodies have turned by 11°. Friction then
    /// acts at the wrong place, and the crate creeps outwards by a tenth of its distance for each radian.
    fn is_riding(&self, body: RigidBodyHandle, collider: ColliderHandle) -> bool {
        let spin = self.rapier.bodies[body].angvel();
        let turns_along = |other: RigidBodyHandle| {
            let other = &self.rapier.bodies[other];
            other.is_dynamic() && other.angvel().distance(spin) < 0.2 * spin.length()
        };
        spin.length() > 2e-3 && self.neighbours(collider).any(turns_along)
    }
}
