//! Continuous collision detection (CCD), which runs after rapier's step.
//!
//! The solver only sees contacts within 2 cm, so anything faster can end a step deep inside or beyond something else.
//! Two passes correct that:
//!
//! 1. [`impacts`] sweeps each fast collider against everything else, with both sides moving, and takes bodies back to
//!    where they first touched. Their velocities stay, so the solver handles the collision in the next step.
//! 2. [`containment`] deals with bodies that touch already, and that the solver can't hold because they are squeezed,
//!    resized or very fast. It keeps the centre of each collider on the side of a surface where it started.
//!
//! Rapier's own CCD is off. It treats what it sweeps against as stationary, never sweeps two fast bodies against each
//! other, and stops a sliding body at each seam of a tiled floor.

mod cast;
mod containment;
mod impacts;
mod straddling;

use glam::Vec3;
use orogen_core::World;
use rapier3d::prelude::{Collider, ColliderHandle, RigidBodyHandle};
use rayon::prelude::*;

pub(crate) use cast::Cast;

use crate::land::Land;
use crate::query::{Convex, HIDDEN_FROM_QUERIES, Piece, Space, SweptBox, Visitor, visit_collider};
use crate::sim::{FEWEST_PER_TASK, Kind, Simulation};

/// A collider that moves fewer metres than this in a step needs no CCD, unless its thickness is under twice this.
const SLOW: f32 = 0.25;

/// Returns the distance per step that the solver can handle without CCD, for a collider of this thickness.
fn safe_travel(thickness: f32) -> f32 {
    (0.5 * thickness).min(SLOW)
}

/// Whether a point is behind a triangle of terrain, which stops bodies from above only.
fn is_under_ground(piece: &Piece, point: Vec3) -> bool {
    matches!(&piece.shape, Convex::Triangle(triangle) if triangle.scaled_normal().dot(point - triangle.a) < 0.0)
}

impl Simulation {
    /// Corrects the poses that rapier's step gave. Returns the bodies that it moved, which may have been asleep.
    pub fn prevent_tunnelling(&mut self, world: &World) -> Vec<RigidBodyHandle> {
        let (mut fast, mut suspects, mut corrected) = (Vec::new(), std::mem::take(&mut self.resized), Vec::new());
        if self.dynamic_bodies() == 0 {
            return corrected;
        }
        let mut to_test = Vec::new();
        for (handle, collider, track) in self.moved_colliders().filter(|(_, collider, _)| !collider.is_sensor()) {
            let kind = if track.is_dynamic { Some(Kind::Dynamic) } else { self.kind_of(collider) };
            let safe = match kind {
                Some(Kind::Dynamic) => safe_travel(track.thickness),
                Some(Kind::Character) => SLOW,
                Some(Kind::Kinematic) | None => safe_travel(self.thinnest),
            };
            fast.extend((track.path.travel() > safe).then_some(handle));
            // A body can only have been pressed into something if one of the two has moved.
            if track.is_dynamic {
                let has_gone = |from: Vec3| from.distance(track.path.end_center()) > 0.2 * track.thickness;
                to_test.extend(track.unpressed_at.is_none_or(has_gone).then_some(handle));
            } else if kind != Some(Kind::Character) && !track.path.is_still() {
                let pairs = self.rapier.narrow_phase.contact_pairs_with(handle);
                let others = pairs.map(|pair| if pair.collider1 == handle { pair.collider2 } else { pair.collider1 });
                to_test.extend(others.filter(|&other| self.motion.tracks.get(other).is_some_and(|it| it.is_dynamic)));
            }
        }
        let test = |handle| (handle, self.is_pressed_in(handle));
        for (handle, is_pressed) in to_test.into_par_iter().with_min_len(FEWEST_PER_TASK).map(test).collect::<Vec<_>>()
        {
            let track = &mut self.motion.tracks[handle];
            track.unpressed_at = (!is_pressed).then(|| track.path.end_center());
            suspects.extend(is_pressed.then_some(handle));
        }
        if fast.is_empty() && suspects.is_empty() {
            return corrected;
        }
        let lands = self.lands(world);
        let swept = self.rewind_impacts(world, &lands, fast, &mut suspects, &mut corrected);
        suspects.sort_unstable_by_key(|handle| handle.into_raw_parts());
        suspects.dedup();
        for handle in suspects {
            corrected.extend(self.contain(world, &lands, &swept, handle));
        }
        corrected
    }

    /// The kind of a collider's body, or `None` if the collider is static.
    #[inline]
    pub fn kind_of(&self, collider: &Collider) -> Option<Kind> {
        collider.parent().map(|body| self.bodies[body].kind)
    }

    /// Returns the colliders whose broad-phase boxes, as of rapier's last step, intersect `reach`.
    fn colliders_in(&self, reach: &SweptBox) -> impl Iterator<Item = ColliderHandle> {
        let leaves = self.rapier.query_pipeline().bvh.leaves(|node| reach.meets_in_world(node.aabb()));
        leaves.filter_map(|leaf| Some(self.rapier.colliders.get_unknown_gen(leaf)?.1))
    }

    /// Visits the pieces of `other` that are within `reach`, posed at the end of its path. If `other` is `None`, visits
    /// the terrains that `own` collides with, and their scatter.
    pub fn visit_pieces(
        &self,
        world: &World,
        lands: &[Land],
        own: ColliderHandle,
        other: Option<ColliderHandle>,
        reach: &SweptBox,
        visit: Visitor,
    ) {
        if let Some(other) = other {
            let pose = self.motion.tracks[other].pose_from(reach.origin);
            visit_collider(reach, &self.rapier.colliders[other], pose, self.touches.source(other), visit);
        } else if let Some(me) = world.object(self.touches.source(own).collider) {
            Space::new(world, None, lands).visit(reach, self.settings.collides_with(me.layer()).into(), visit);
        }
    }

    /// Whether the solver would keep two colliders apart. Terrain tiles are excluded, as sweeps read the terrain
    /// directly.
    fn can_collide(&self, own: ColliderHandle, other: ColliderHandle) -> bool {
        let [own, other] = [own, other].map(|handle| &self.rapier.colliders[handle]);
        let are_exempt = |(a, b): (RigidBodyHandle, RigidBodyHandle)| {
            let mut joints = self.rapier.impulse_joints.joints_between(a, b);
            a == b || self.bodies.carry_each_other(a, b) || joints.any(|(_, joint)| !joint.data.contacts_enabled)
        };
        other.user_data != HIDDEN_FROM_QUERIES
            && own.collision_groups().test(other.collision_groups())
            && !own.parent().zip(other.parent()).is_some_and(are_exempt)
    }
}
