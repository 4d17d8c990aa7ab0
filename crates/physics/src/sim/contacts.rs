//! Changes to rapier's contacts before they are solved: for seams, characters and turning platforms.

use glam::Vec3;
use rapier3d::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ContactModificationContext, PairFilterContext, PhysicsHooks,
    RigidBodyHandle, SolverFlags,
};

use super::{Body, Hull, Kind, Simulation, Table, Track};

/// The flag of a collider that others may slide across or ride on, whose contacts are corrected for seams and turning.
/// Rapier finds the contacts of a collider that has a hook anew in each step.
pub(crate) const CORRECTED: ActiveHooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;

/// The hooks of a collider on a body of this kind, or on none.
pub(crate) fn hooks_for(kind: Option<Kind>) -> ActiveHooks {
    match kind {
        Some(Kind::Dynamic) => ActiveHooks::empty(),
        Some(Kind::Character) => ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS,
        Some(Kind::Kinematic) | None => CORRECTED,
    }
}

pub(super) struct ContactHooks<'a> {
    pub bodies: &'a Table<Body>,
    pub tracks: &'a Table<Track>,
    pub delta: f32,
}

impl PhysicsHooks for ContactHooks<'_> {
    /// A character has no contact with what it stands on, which could only push that with unlimited force.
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
    /// The velocity that friction must add for the second body to follow a turning first one in a circle, or the
    /// reverse. The solver keeps lever arms fixed for a step, so a rider would go off along the tangent.
    fn curve(&self, pair: &ContactModificationContext) -> Vec3 {
        let Some((first, second)) = pair.rigid_body1.zip(pair.rigid_body2) else { return Vec3::ZERO };
        let [first, second] = [first, second].map(|body| &pair.bodies[body]);
        let is_first_platform = !first.is_dynamic() || (second.is_dynamic() && first.mass() > second.mass());
        let spin = if is_first_platform { first.angvel() } else { second.angvel() };
        0.5 * self.delta * spin.cross(spin.cross(second.center_of_mass() - first.center_of_mass()))
    }

    /// Finds a ghost collision: a body slides towards an edge of the first collider, or the second if `flipped`, but
    /// lies wholly above one of the faces that meet there, as when it crosses from tile to tile. Returns that face's
    /// normal.
    fn seam(&self, pair: &ContactModificationContext, flipped: bool) -> Option<Vec3> {
        let contacts = pair.rigid()?;
        let first = contacts.solver_contacts.first()?;
        let (tile, slider, point, normal, triangle) = match flipped {
            false => (pair.collider1, pair.collider2, first.anchor1, *contacts.normal, contacts.manifold.subshape1),
            true => (pair.collider2, pair.collider1, first.anchor2, -*contacts.normal, contacts.manifold.subshape2),
        };
        let track = Some(&self.tracks[slider]).filter(|track| track.is_dynamic)?;
        let [tile, slider] = [tile, slider].map(|handle| &pair.colliders[handle]);
        if !tile.active_hooks().contains(CORRECTED) {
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
            // It must be sliding over the face into the edge, faster than it is coming down on the face.
            velocity.reject_from_normalized(up).dot(normal) < velocity.dot(up).min(-1e-3)
                && shape.support_point(&pose, -up).dot(up) > height - lip
                && corners.iter().flat_map(|triangle| triangle.vertices()).all(|corner| corner.dot(up) < height + lip)
        });
        face.map(|up| tile.rotation() * up)
    }
}

/// The normal of a face within `margin` of a point for which `test` holds. That gets the face's normal and its offset.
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
    /// Has the contacts corrected for bodies that turn together, such as a crate on a turntable.
    ///
    /// Rapier reuses a contact, with its lever arms in world space, until the bodies have turned by 11°. Friction then
    /// acts at the wrong place, and the crate creeps outwards by a tenth of its distance for each radian.
    pub(super) fn watch_turning(&mut self, awake: &[RigidBodyHandle]) {
        /// Each body is looked at once in this many steps.
        const PERIOD: u32 = 8;

        let turn = self.steps as u32 % PERIOD;
        for &body in awake.iter().filter(|body| body.into_raw_parts().0 % PERIOD == turn) {
            let theirs = &self.rapier.bodies[body];
            let spin = theirs.angvel();
            let turns_along = |other: RigidBodyHandle| {
                let other = &self.rapier.bodies[other];
                other.is_dynamic() && other.angvel().distance(spin) < 0.2 * spin.length()
            };
            // A compound body has the flag for good, as others can slide from one of its parts to the next.
            if let (true, &[handle]) = (theirs.is_dynamic(), theirs.colliders()) {
                let is_riding = spin.length() > 2e-3 && self.neighbours(handle).any(turns_along);
                self.set_corrected(handle, is_riding);
            }
        }
    }

    /// Sets or clears a dynamic collider's [`CORRECTED`] flag. Rapier is told of a change only if there is one.
    pub(super) fn set_corrected(&mut self, handle: ColliderHandle, on: bool) {
        let hooks = if on { CORRECTED } else { ActiveHooks::empty() };
        if self.rapier.colliders[handle].active_hooks() != hooks {
            self.rapier.colliders[handle].set_active_hooks(hooks);
        }
    }
}
