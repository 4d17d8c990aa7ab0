//! Where a ray crosses a mesh, and whether a mesh encloses a point.

use glam::Vec3;
use rapier3d::prelude::{Ray, TriMesh};

use super::probe::cast_at_triangle;

/// Each place where a ray crosses the surface, nearest first: the distance, and whether the ray leaves through the back
/// of a triangle there. Everything is in the mesh's own space.
pub(crate) fn mesh_crossings(mesh: &TriMesh, from: Vec3, direction: Vec3) -> Vec<(f32, bool)> {
    let (ray, margin) = (Ray::new(from, direction), Vec3::splat(1e-6 * mesh.local_aabb().extents().max_element()));
    let is_met = |node: &rapier3d::parry::partitioning::BvhNode| {
        let (near, far) =
            ((node.mins() - margin - ray.origin) / ray.dir, (node.maxs() + margin - ray.origin) / ray.dir);
        near.min(far).max_element().max(0.0) <= near.max(far).min_element()
    };
    let hits = mesh.bvh().leaves(is_met).filter_map(|index| cast_at_triangle(&mesh.triangle(index), from, direction));
    let mut crossings: Vec<_> = hits.map(|(along, normal)| (along, normal.dot(direction) > 0.0)).collect();
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A ray through an edge meets both of its triangles.
    crossings.dedup_by(|a, b| a.1 == b.1 && a.0 - b.0 <= 1e-5 * (1.0 + a.0));
    crossings
}

/// Whether a point in a mesh's own space is inside it.
///
/// It is if rays in six directions each leave the mesh more or less often than they enter it. That needs no test of the
/// mesh's topology, and holds for meshes with split vertices and for several closed parts that overlap.
pub(crate) fn encloses(mesh: &TriMesh, point: Vec3) -> bool {
    /// The directions are slightly skewed, so that rays don't run along the edges of grid-aligned geometry.
    const DIRECTIONS: [Vec3; 3] =
        [Vec3::new(0.0137, 1.0, 0.0291), Vec3::new(1.0, 0.0173, 0.0319), Vec3::new(0.0233, 0.0119, 1.0)];

    let is_wound = |direction: Vec3| {
        let crossings = mesh_crossings(mesh, point, direction);
        2 * crossings.iter().filter(|(_, is_exit)| *is_exit).count() != crossings.len()
    };
    mesh.local_aabb().contains_local_point(point) && DIRECTIONS.into_iter().all(|way| is_wound(way) && is_wound(-way))
}
