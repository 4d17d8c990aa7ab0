//! Contacts between smooth ground and a box or hull, as one manifold.
//!
//! Parry makes a manifold for each triangle under a body, each by its own separating-axis test, and the solver then has
//! a dozen of them for one crate. Where the triangles all face nearly the same way, it is enough to clip the body's
//! lowest face against them and keep four points with their mean normal. Everything else is left to parry.

use glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    TrackedContact, Unsupported,
};
use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature};
use rapier3d::prelude::{Pose, Shape, TriMesh, TriMeshFlags, Triangle};

/// The mesh flags of a ground tile, which also distinguish it from a `mesh` collider.
pub(super) const GROUND: TriMeshFlags = TriMeshFlags::FIX_INTERNAL_EDGES;

/// The subshape id of a merged manifold, which covers all triangles.
pub(crate) const MERGED: u32 = u32::MAX;

/// The cosine of the largest angle between a triangle's normal and the mean normal: 10°.
const SMOOTH: f32 = 0.985;

/// The most triangles that are merged. Beyond this, clipping costs more than parry's own tests.
const MOST_TRIANGLES: usize = 64;

/// A point of the body, and its height above the ground.
type Candidate = (Vec3, f32);

/// The ground's normal and the body's contact points, one for each corner of the body's lowest face.
struct Patch {
    normal: Vec3,
    points: [Option<Candidate>; 4],
}

/// Computes the merged contact, in the tile's space. `None` if the ground is too rough, or the body has no flat faces.
fn patch(ground: &TriMesh, pose: &Pose, body: &dyn Shape, prediction: f32) -> Option<Patch> {
    let (faces, _) = body.as_polygonal_feature_map().filter(|(_, rounding)| *rounding == 0.0)?;
    let (mut triangles, mut count) = ([(Triangle::default(), Vec3::ZERO); MOST_TRIANGLES], 0);
    let bounds = body.compute_aabb(pose).loosened(prediction);
    for index in ground.bvh().intersect_aabb(&bounds) {
        let triangle = ground.triangle(index);
        *triangles.get_mut(count)? = (triangle, triangle.normal()?);
        count += 1;
    }
    let triangles = &triangles[..count];
    let normal = triangles.iter().map(|(_, normal)| *normal).sum::<Vec3>().normalize_or(Vec3::Y);
    // A body whose centre is under the ground is on its way out of a cave, or at the edge of a hole.
    let center = bounds.center();
    if triangles.iter().any(|(triangle, own)| own.dot(normal) < SMOOTH || own.dot(center - triangle.a) < 0.0) {
        return None;
    }
    let mut patch = Patch { normal, points: [None; 4] };
    if triangles.is_empty() {
        return Some(patch);
    }

    let mut face = PolygonalFeature::default();
    faces.local_support_feature(pose.rotation.inverse() * -normal, &mut face);
    let corners = face.vertices.map(|corner| pose * corner);
    let corners = &corners[..face.num_vertices];
    let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;

    // For each corner, find the point that would touch first if the body tipped slightly that way. The body rests on
    // those points. If two corners find the same point, one takes its outermost point instead.
    const TIP: f32 = 0.01;
    let ways: [Vec3; 4] = std::array::from_fn(|slot| {
        corners.get(slot).map_or(Vec3::ZERO, |corner| (corner - middle).normalize_or_zero())
    });
    let mut best = [[(f32::MIN, (Vec3::ZERO, 0.0)); 2]; 4];
    for (triangle, up) in triangles {
        clip(corners, triangle, normal, |point| {
            let height = up.dot(point - triangle.a) / up.dot(normal);
            for (way, best) in ways.iter().zip(&mut best).filter(|_| height < prediction) {
                let out = way.dot(point - middle);
                for (score, best) in [TIP * out - height, out].into_iter().zip(best) {
                    *best = if score > best.0 { (score, (point, height)) } else { *best };
                }
            }
        });
    }
    for choice in 0..2 {
        for (slot, best) in best.iter().enumerate().take(corners.len()) {
            let (score, candidate) = best[choice];
            let is_new = patch.points.iter().flatten().all(|(other, _)| other.distance_squared(candidate.0) > 1e-8);
            if score > f32::MIN && is_new && patch.points[slot].is_none() {
                patch.points[slot] = Some(candidate);
            }
        }
    }
    Some(patch)
}

/// Calls `each` with the corners of the part of a polygon that is over a triangle, as seen along `normal`.
fn clip(polygon: &[Vec3], triangle: &Triangle, normal: Vec3, each: impl FnMut(Vec3)) {
    let (mut points, mut count) = ([Vec3::ZERO; 8], polygon.len());
    points[..count].copy_from_slice(polygon);
    for (from, to) in [(triangle.a, triangle.b), (triangle.b, triangle.c), (triangle.c, triangle.a)] {
        let (inward, input) = (normal.cross(to - from), points);
        let Some(&last) = input[..count].last() else { return };
        let (input, mut previous) = (&input[..std::mem::take(&mut count)], (last, inward.dot(last - from)));
        for &point in input {
            let side = inward.dot(point - from);
            if (side >= 0.0) != (previous.1 >= 0.0) && count < points.len() {
                (points[count], count) = (previous.0.lerp(point, previous.1 / (previous.1 - side)), count + 1);
            }
            if side >= 0.0 && count < points.len() {
                (points[count], count) = (point, count + 1);
            }
            previous = (point, side);
        }
    }
    points[..count].iter().copied().for_each(each);
}

/// Parry's dispatcher, with merged contacts on smooth ground.
pub(crate) struct GroundDispatcher;

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for GroundDispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        fn ground(shape: &dyn Shape) -> Option<&TriMesh> {
            shape.as_trimesh().filter(|mesh| mesh.flags() == GROUND)
        }

        let tile = ground(first)
            .map(|tile| (tile, *pos12, second, false))
            .or_else(|| Some((ground(second)?, pos12.inverse(), first, true)));
        let was_merged = manifolds.first().is_some_and(|manifold| manifold.subshape1 == MERGED);
        // Rapier rebuilds its solver's graph for a pair that has a workspace, as it must when manifolds come and go.
        // So parry's workspace is kept for the step in which its manifolds are dropped.
        if was_merged {
            *workspace = None;
        }
        let found = tile
            .and_then(|(tile, pose, body, is_flipped)| Some((patch(tile, &pose, body, prediction)?, pose, is_flipped)));
        let Some((Patch { normal, points }, pose, is_flipped)) = found else {
            manifolds.retain(|_| !was_merged);
            return DefaultQueryDispatcher.contact_manifolds(pos12, first, second, prediction, manifolds, workspace);
        };
        if !was_merged {
            *manifolds = vec![ContactManifold::with_data(MERGED, MERGED, Default::default())];
        }
        let manifold = &mut manifolds[0];
        let own_normal = pose.rotation.inverse() * -normal;
        (manifold.local_n1, manifold.local_n2) = if is_flipped { (own_normal, normal) } else { (normal, own_normal) };
        // Warm-start the solver: each point keeps the impulse of the previous point for the same corner.
        let old_count = manifold.points.len();
        for (slot, (point, height)) in (0..).zip(points).filter_map(|(slot, point)| Some((slot, point?))) {
            let (on_ground, on_body, id) =
                (point - normal * height, pose.inverse_transform_point(point), PackedFeatureId::vertex(slot));
            let mut contact = TrackedContact::flipped(on_ground, on_body, id, id, height, is_flipped);
            contact.data =
                manifold.points[..old_count].iter().find(|old| old.fid1 == id).map(|old| old.data).unwrap_or_default();
            manifold.points.push(contact);
        }
        manifold.points.drain(..old_count);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12,
            first,
            second,
            first_normals,
            second_normals,
            prediction,
            manifold,
        )
    }
}

/// Implements methods by calling parry's own dispatcher.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for GroundDispatcher {
    forward! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, prediction: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, most: f32) -> ClosestPoints;
        cast_shapes(pose: &Pose, velocity: Vec3, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            first: &NonlinearRigidMotion, a: &dyn Shape, second: &NonlinearRigidMotion, b: &dyn Shape, start: f32, end: f32, stops: bool
        ) -> Option<ShapeCastHit>;
    }
}
