//! Picking objects with a ray.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3, Vec3A, Vec3Swizzles};
use orogen::{Aabb, Deformed, GameObject, Ground, Mesh, MeshRenderer, ObjectRef, River, Road, Splines, Terrain, World};
use rustc_hash::FxHashMap;

/// Returns an object's mesh as it is drawn, with any skinning and morph targets applied.
pub(crate) fn mesh_of(object: ObjectRef) -> Option<Arc<Mesh>> {
    let bent = object.get::<Deformed>().and_then(|it| Some(it.source()?.deformed(&it.weights, &it.joints)));
    let renderer = object.get::<MeshRenderer>().filter(|_| object.is_active())?;
    Some(bent.map_or_else(|| renderer.mesh.get(), Arc::new))
}

/// The distance at which the ray enters the box.
fn enters(bounds: Aabb, from: Vec3A, way: Vec3A) -> Option<f32> {
    let [a, b] = [bounds.min, bounds.max].map(|side| (side - from) / way);
    let (entry, exit) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (entry <= exit * 1.0001).then_some(entry)
}

/// Returns the distance to a triangle, by the two-sided Möller–Trumbore intersection test.
fn meets([a, b, c]: [Vec3A; 3], from: Vec3A, way: Vec3A) -> Option<f32> {
    let (across, offset) = (way.cross(c - a), from - a);
    let (scale, turned) = ((b - a).dot(across).recip(), offset.cross(b - a));
    let [u, v, distance] = [offset.dot(across), way.dot(turned), (c - a).dot(turned)].map(|part| part * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

/// Returns the nearest terrain along a ray, and the hit point. With `fills_holes`, a hole counts as ground.
pub(crate) fn ground(world: &World, from: DVec3, way: Vec3, fills_holes: bool) -> Option<(GameObject, DVec3)> {
    ground_among(world, from, way, fills_holes, |_| true)
}

fn ground_among(
    world: &World,
    from: DVec3,
    way: Vec3,
    fills_holes: bool,
    counts: impl Fn(ObjectRef) -> bool,
) -> Option<(GameObject, DVec3)> {
    let hits = world.each::<Terrain>().filter_map(|(id, terrain)| {
        let to_world = world.object(id).filter(|it| it.is_active() && counts(*it))?.precise_matrix();
        let to_local = Some(to_world.inverse()).filter(DAffine3::is_finite)?;
        let surface = if fills_holes { terrain.surface().without_holes() } else { terrain.surface() };
        let hit =
            surface.precise_raycast(to_local.transform_point3(from), to_local.transform_vector3(way.as_dvec3()))?;
        Some((id, to_world.transform_point3(hit.point)))
    });
    hits.min_by(|a, b| a.1.distance(from).total_cmp(&b.1.distance(from)))
}

/// The point of a terrain that is below or above a point. A hole counts as ground.
pub(crate) fn ground_under(world: &World, point: DVec3) -> Option<DVec3> {
    let direct = world.precise_height_at(point.x, point.z).map(|height| point.with_y(height));
    direct.or_else(|| Some(ground(world, point + DVec3::Y * 1e4, Vec3::NEG_Y, true)?.1))
}

/// The road or river that lies on a point of the ground.
pub(crate) fn earthwork_at(world: &World, point: DVec3) -> Option<GameObject> {
    let widths =
        world.each::<Road>().map(|(id, it)| (id, it.width)).chain(world.each::<River>().map(|(id, it)| (id, it.width)));
    let covers = |&(id, width): &(GameObject, f32)| {
        world
            .curve(id)
            .is_some_and(|it| (it.point_at(it.distance_along(point)) - point).xz().length() < f64::from(width) / 2.0)
    };
    widths.filter(covers).map(|(id, _)| id).last()
}

/// Returns the nearest terrain or mesh that `counts` along a ray, and the hit point. `way` must be a unit vector.
pub(crate) fn anything(
    world: &World,
    from: DVec3,
    way: Vec3,
    counts: impl Fn(ObjectRef) -> bool,
) -> Option<(GameObject, DVec3)> {
    let mut nearest =
        ground_among(world, from, way, false, &counts).map(|(object, point)| (object, point.distance(from) as f32));
    let mut boxes = FxHashMap::default();
    for (id, MeshRenderer { mesh, .. }) in world.each() {
        let Some(object) = world.object(id).filter(|object| counts(*object)) else { continue };
        let (to_local, limit) =
            (object.matrix_from(from).inverse(), nearest.map_or(f32::INFINITY, |(_, distance)| distance));
        let (from, way) = (to_local.translation, to_local.transform_vector3a(way.into()));
        let bounds = *boxes.entry(mesh.id()).or_insert_with(|| mesh.get().bounds());
        // A pose can move a mesh well outside its rest bounds.
        let bounds = bounds.grown(bounds.half_size().length() * if object.has::<Deformed>() { 2.0 } else { 1e-4 });
        let Some(mesh) = enters(bounds, from, way).filter(|&entry| entry < limit).and_then(|_| mesh_of(object)) else {
            continue;
        };
        let corners = |triangle: [usize; 3]| {
            triangle.map(|vertex| mesh.positions.get(vertex).map_or(Vec3A::NAN, |&it| it.into()))
        };
        let distance =
            mesh.triangles().filter_map(|triangle| meets(corners(triangle), from, way)).fold(limit, f32::min);
        nearest = if distance < limit { Some((id, distance)) } else { nearest };
    }
    nearest.map(|(object, distance)| (object, from + (way * distance).as_dvec3()))
}
