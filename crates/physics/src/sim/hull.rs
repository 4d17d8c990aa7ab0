//! Convex hulls that can stand on a face of many corners.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{
    ConvexPolyhedron, FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, Shape, ShapeType, SharedShape,
    SupportMap, TypedShape,
};
use rapier3d::parry::transformation::try_convex_hull;

/// The least thickness of a shape in metres, so that an object can be scaled to 0.
pub(super) const THINNEST: f32 = 1e-4;

/// The convex hull. Points that lie in a plane are given some thickness, to have a volume.
pub(super) fn hull(points: Vec<Vec3>) -> SharedShape {
    let bounds = orogen_scene::Aabb::around(points.iter().copied());
    let margin = (1e-3 * bounds.half_size().max_element()).max(THINNEST);
    let solid = |points: &[Vec3]| {
        // Parry takes a wide, thin slab for a plane, so the points are stretched to fill a cube first.
        let bounds = orogen_scene::Aabb::around(points.iter().copied());
        let (center, half) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()).max(Vec3::splat(THINNEST)));
        let stretched: Vec<_> = points.iter().map(|point| (point - center) / half).collect();
        let (corners, triangles) = try_convex_hull(&stretched).ok()?;
        let hull = ConvexPolyhedron::from_convex_mesh(
            corners.iter().map(|corner| corner * half + center).collect(),
            &triangles,
        );
        hull.filter(|hull| hull.mass_properties(1.0).mass() > margin.powi(3))
    };
    let thickened = || {
        let around = |point: &Vec3| orogen_scene::Aabb::new(*point, *point).grown(margin).corners();
        solid(&points.iter().flat_map(around).collect::<Vec<_>>())
    };
    let boxed = || ConvexPolyhedron::from_convex_hull(&bounds.grown(margin).corners());
    let found = solid(&points).or_else(thickened).or_else(boxed);
    found.map_or_else(|| SharedShape::ball(margin), |hull| SharedShape::new(Hull::new(hull)))
}

/// A convex polyhedron with better contact faces. Contacts use four corners of a face. Parry's polyhedron takes the
/// first four, which all lie on one side of a barrel's base, so the barrel falls over. This takes four from all around.
#[derive(Clone)]
pub(crate) struct Hull(ConvexPolyhedron, (Vec3, f32));

impl Hull {
    fn new(polyhedron: ConvexPolyhedron) -> Self {
        let center = polyhedron.mass_properties(1.0).local_com;
        let hull = Self(polyhedron, (center, 0.0));
        let radius = hull.planes().map(|(normal, offset)| offset - normal.dot(center)).fold(f32::MAX, f32::min);
        Self(hull.0, (center, radius.max(THINNEST)))
    }

    pub fn points(&self) -> &[Vec3] {
        self.0.points()
    }

    pub fn triangles(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        self.0.to_trimesh()
    }

    /// Returns each face's outward normal and plane offset.
    pub fn planes(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.0.faces().iter().map(|face| {
            let corner = self.0.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            (face.normal, face.normal.dot(self.points()[corner as usize]))
        })
    }

    /// The centroid, and the radius of the largest sphere around it that fits inside.
    pub fn inner_sphere(&self) -> (Vec3, f32) {
        self.1
    }
}

impl PolygonalFeatureMap for Hull {
    fn local_support_feature(&self, direction: Vec3, feature: &mut PolygonalFeature) {
        self.local_support_feature_toward(direction, self.local_support_point(direction), feature);
    }

    fn local_support_feature_toward(&self, direction: Vec3, contact: Vec3, feature: &mut PolygonalFeature) {
        self.0.local_support_feature(direction, feature);
        let FeatureId::Face(face) = feature.fid.unpack() else { return };
        let face = self.0.faces()[face as usize];
        let (first, count) = (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
        if count <= 4 {
            return;
        }
        let point = |corner: usize| self.0.points()[self.0.vertices_adj_to_face()[first + corner] as usize];
        let most = |score: &dyn Fn(Vec3) -> f32| {
            (0..count).max_by(|&a, &b| score(point(a)).total_cmp(&score(point(b)))).unwrap_or(0)
        };
        let near = most(&|at| -at.distance_squared(contact));
        let far = most(&|at| at.distance_squared(point(near)));
        let across = (point(far) - point(near)).cross(face.normal);
        let mut corners = vec![near, far, most(&|at| at.dot(across)), most(&|at| -at.dot(across))];
        corners.sort_unstable();
        corners.dedup();
        feature.num_vertices = corners.len();
        for (place, corner) in corners.into_iter().enumerate() {
            feature.vertices[place] = point(corner);
            feature.vids[place] = PackedFeatureId::vertex(self.0.vertices_adj_to_face()[first + corner]);
            feature.eids[place] = PackedFeatureId::edge(self.0.edges_adj_to_face()[first + corner]);
        }
    }

    fn is_convex_polyhedron(&self) -> bool {
        true
    }
}

impl SupportMap for Hull {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.local_support_point(direction)
    }
}

impl PointQuery for Hull {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl RayCast for Hull {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, most: f32, solid: bool) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, most, solid)
    }
}

impl Shape for Hull {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_aabb(&self, pose: &rapier3d::prelude::Pose) -> Aabb {
        self.0.compute_aabb(pose)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self::new(self.0.clone().scaled(scale)?)))
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        self.0.as_typed_shape()
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}
