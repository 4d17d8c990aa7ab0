//! Shapes at their objects' scales. Those made from meshes are shared.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use orogen_core::{Asset, AssetId, AssetWatcher, Handle, ObjectRef};
use orogen_scene::{Forward, Mesh, MeshRenderer, Model, ModelInstance};
use rapier3d::prelude::{SharedShape, TriMeshFlags};
use rustc_hash::FxHashMap;

use super::hull::{Hull, THINNEST, hull};
use crate::is_near;
use crate::prelude::*;

/// Where a `convex` or `mesh` collider's triangles come from.
pub(super) enum Geometry {
    Mesh(Handle<Mesh>),
    Model(Handle<Model>, Forward),
}

impl Geometry {
    pub fn of(object: ObjectRef, collider: &Collider) -> Result<Self, String> {
        let mesh = collider.mesh.as_ref().or_else(|| object.get::<MeshRenderer>().map(|renderer| &renderer.mesh));
        let model = || object.get::<ModelInstance>().map(|model| Self::Model(model.file.clone(), model.forward));
        let missing =
            || "its shape needs a mesh; name one as `mesh`, or give the object a `mesh_renderer` or a `model`";
        mesh.cloned().map(Self::Mesh).or_else(model).ok_or_else(|| missing().into())
    }

    pub fn id(&self) -> (AssetId, Forward) {
        match self {
            Self::Mesh(mesh) => (mesh.id(), Forward::default()),
            Self::Model(model, forward) => (model.id(), *forward),
        }
    }

    /// The corners of its triangles, leaving out those that have no area.
    fn triangles(&self, scale: Vec3) -> Result<Vec<[Vec3; 3]>, String> {
        let mut all = Vec::new();
        let mut add = |mesh: &Mesh, matrix: Affine3A| {
            let placed =
                mesh.triangles().map(|corners| corners.map(|at| matrix.transform_point3(mesh.positions[at]) * scale));
            all.extend(placed.filter(|[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO));
        };
        match self {
            Self::Mesh(mesh) => mesh.get().check().map(|()| add(&mesh.get(), Affine3A::IDENTITY))?,
            Self::Model(model, forward) => {
                let model = model.get();
                model.check()?;
                model.each_mesh_at_rest(|mesh, matrix, _| add(mesh, Affine3A::from_quat(forward.turn()) * matrix));
            }
        }
        crate::require([
            (!all.is_empty(), "its mesh has no triangles"),
            (all.as_flattened().iter().all(|corner| is_near(*corner)), "its mesh reaches past 10,000,000 metres"),
        ])?;
        Ok(all)
    }
}

/// A cached shape's asset, its convexity and the bits of its scale.
type ShapeKey = ((AssetId, Forward), bool, [u32; 3]);

#[derive(Default)]
pub(super) struct Shapes {
    made: FxHashMap<ShapeKey, SharedShape>,
    /// The size of the cache after unused shapes were last dropped.
    kept: usize,
    watcher: AssetWatcher,
}

/// The radius of a scaled capsule, and half the distance between the middles of its caps.
pub(crate) fn capsule_size(radius: f32, height: f32, scale: Vec3) -> (f32, f32) {
    let radius = (radius * scale.x.abs().max(scale.z.abs())).max(THINNEST);
    (radius, (0.5 * height * scale.y.abs() - radius).max(THINNEST))
}

impl Shapes {
    pub fn make(
        &mut self,
        collider: &Collider,
        geometry: Option<&Geometry>,
        scale: Vec3,
        is_dynamic: bool,
    ) -> Result<SharedShape, String> {
        let shape = match (geometry, collider.shape) {
            (Some(geometry), shape) => {
                // Rounded, as turning an object changes the last bits of its scale.
                let rounded =
                    |scale: f32| f32::from_bits((scale.abs().max(THINNEST).to_bits() + 32) & !63).copysign(scale);
                self.of_mesh(geometry, is_dynamic || shape == ColliderShape::Convex, scale.map(rounded))?
            }
            (None, ColliderShape::Sphere) => {
                SharedShape::ball((collider.radius * scale.abs().max_element()).max(THINNEST))
            }
            (None, ColliderShape::Capsule) => {
                let (radius, half) = capsule_size(collider.radius, collider.height, scale);
                SharedShape::capsule_y(half, radius)
            }
            (None, _) => {
                let half = (0.5 * collider.size * scale.abs()).max(Vec3::splat(THINNEST));
                SharedShape::cuboid(half.x, half.y, half.z)
            }
        };
        crate::require([(
            is_near(shape.compute_local_aabb().extents()),
            "at its scale it is over 10,000,000 metres wide",
        )])?;
        Ok(shape)
    }

    fn of_mesh(&mut self, geometry: &Geometry, is_convex: bool, scale: Vec3) -> Result<SharedShape, String> {
        let key = (geometry.id(), is_convex, scale.to_array().map(f32::to_bits));
        if let Some(shape) = self.made.get(&key) {
            return Ok(shape.clone());
        }
        match geometry {
            Geometry::Mesh(mesh) => self.watcher.watch(mesh),
            Geometry::Model(model, _) => self.watcher.watch(model),
        }
        let shape = if !is_convex {
            let corners = geometry.triangles(scale)?.into_flattened();
            let indices = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            SharedShape::trimesh_with_flags(corners, indices, flags).map_err(|error| error.to_string())?
        } else if scale == Vec3::ONE {
            hull(geometry.triangles(scale)?.into_flattened())
        } else {
            let unscaled = self.of_mesh(geometry, true, Vec3::ONE)?;
            let corners = unscaled.as_shape::<Hull>().into_iter().flat_map(Hull::points);
            hull(corners.map(|point| point * scale).collect())
        };
        if self.made.len() > 2 * self.kept + 16 {
            self.drop_unused();
        }
        self.made.insert(key, shape.clone());
        Ok(shape)
    }

    pub fn drop_unused(&mut self) {
        self.made.retain(|_, shape| Arc::strong_count(&shape.0) > 1);
        self.kept = self.made.len();
    }

    /// Returns the meshes and models that were edited or freed, and drops their cached shapes.
    pub fn take_edited(&mut self) -> BTreeSet<AssetId> {
        let edited = self.watcher.take();
        if !edited.is_empty() {
            self.made.retain(|((asset, _), ..), _| !edited.contains(asset));
        }
        edited
    }
}
