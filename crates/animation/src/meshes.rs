//! Computes a rig's skinning matrices and morph weights for the renderer, if a camera or a shadow may show it.
//!
//! Nothing here is simulation state. It writes [`Deformed`], and reports moved deferred meshes to the journal.

use glam::{Affine3A, DAffine3, DVec3};
use orogen_core::{GameObject, Transform, World};
use orogen_scene::{Deformed, MeshRenderer, ModelObjects, PoseFields};

use crate::bounds::{Extent, PoseLimits, Sphere, most_stretch};
use crate::pose::FlatPose;
use crate::rig::Rig;
use crate::skeleton::Skeleton;

/// A renderer's culling test, for [`Animation::pose_visible_meshes`](crate::prelude::Animation::pose_visible_meshes).
pub trait Visibility: Sync {
    /// Whether anything in a world-space sphere may be visible, or may cast a visible shadow.
    fn may_show(&self, center: DVec3, radius: f32) -> bool;

    /// How far a material may move a vertex, in its mesh's space.
    fn margin(&self) -> f32;
}

/// A rig's mesh objects, and the state that the renderer last received for them.
#[derive(Default)]
pub(crate) struct Meshes {
    /// The skinned or morphed meshes. Empty while the model is at rest with no animator, and so is drawn as static.
    bent: Vec<DeformedMesh>,
    /// The objects that have a mesh and a deferred pose. Only this module reports their moves to the journal.
    deferred: Vec<DeferredMesh>,
    /// Whether the renderer has the current pose.
    has_pose: bool,
    /// The model's world matrix, if the renderer is up to date with it.
    shown_at: Option<DAffine3>,
    /// A sphere around every position of the model since the renderer was last updated. It therefore contains the
    /// renderer's outdated meshes. `None` if that is unknown.
    trail: Option<Sphere>,
    /// The extent of the pose that the renderer last received.
    shown_extent: Extent,
    /// The extent of the current pose, if the game has overridden a part of the pose.
    own_extent: Option<Extent>,
    is_unwritten: bool,
}

/// A back buffer for one [`Deformed`], which swaps its lists with these.
struct DeformedMesh {
    object: GameObject,
    node: usize,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
    differs: bool,
}

struct DeferredMesh {
    object: GameObject,
    node: usize,
    /// The matrix from the node's space to the model's, in the pose that the renderer last received.
    matrix: Affine3A,
    has_moved: bool,
}

impl Meshes {
    pub fn is_bending(&self) -> bool {
        !self.bent.is_empty()
    }

    pub fn start_bending(&mut self, world: &mut World, objects: &ModelObjects) {
        let model = objects.model();
        for (object, node, primitive) in objects.bent() {
            let (Some(mut part), Some(mesh)) = (world.object_mut(object), model.nodes[node].mesh) else { continue };
            ModelObjects::drive(&mut part, PoseFields::default());
            let (joints, weights) = Default::default();
            part.add(Deformed { model: model.clone(), primitive: (mesh, primitive), joints, weights });
            self.bent.push(DeformedMesh { object, node, joints: Vec::new(), weights: Vec::new(), differs: false });
        }
        self.trail = None;
        self.invalidate();
    }

    pub fn find_deferred(&mut self, world: &World, objects: &ModelObjects) {
        let mesh = |(part, &id): (usize, &GameObject)| {
            world.object(id).filter(|object| object.has_deferred_pose() && object.has::<MeshRenderer>())?;
            let node = if part < objects.nodes().len() { part } else { objects.parent(part)? };
            Some(DeferredMesh { object: id, node, matrix: Affine3A::IDENTITY, has_moved: false })
        };
        self.deferred = objects.all().iter().enumerate().filter_map(mesh).collect();
    }

    /// Notes that the pose changed, or that someone else wrote to the objects.
    pub fn invalidate(&mut self) {
        (self.has_pose, self.own_extent) = (false, None);
    }

    /// Finds the deferred meshes that moved, and computes each deformed mesh's joint matrices as
    /// `Model::joint_matrices` does.
    fn bend(&mut self, world: &World, skeleton: &Skeleton, pose: &FlatPose, matrices: &mut Vec<Affine3A>) {
        let model = &*skeleton.model;
        pose.matrices(skeleton, matrices);
        for mesh in &mut self.deferred {
            mesh.has_moved = std::mem::replace(&mut mesh.matrix, matrices[mesh.node]) != mesh.matrix;
        }
        for index in 0..self.bent.len() {
            let (done, [bent, ..]) = self.bent.split_at_mut(index) else { continue };
            bent.joints.clear();
            if let Some(skin) = model.nodes[bent.node].skin {
                let node = matrices[bent.node];
                match done
                    .last()
                    .filter(|last| model.nodes[last.node].skin == Some(skin) && matrices[last.node] == node)
                {
                    Some(same) => bent.joints.extend(&same.joints),
                    None => {
                        let joints = model.skins[skin].joints.iter().zip(&model.skins[skin].inverse_binds);
                        bent.joints.extend(joints.map(|(joint, bind)| matrices[*joint] * *bind));
                        let to_node = (node != Affine3A::IDENTITY).then(|| node.inverse());
                        if let Some(to_node) = to_node.filter(Affine3A::is_finite) {
                            bent.joints.iter_mut().for_each(|joint| *joint = to_node * *joint);
                        }
                    }
                }
            }
            bent.weights.clear();
            bent.weights.extend(&pose.weights[skeleton.weights[bent.node].clone()]);
            let now = world.get::<Deformed>(bent.object);
            bent.differs = now.is_some_and(|now| now.joints != bent.joints || now.weights != bent.weights);
        }
    }

    /// Writes the results of [`Rig::pose_meshes`] to the world.
    pub fn write(&mut self, world: &mut World) {
        if !std::mem::take(&mut self.is_unwritten) {
            return;
        }
        for bent in &mut self.bent {
            if let Some(deformed) =
                std::mem::take(&mut bent.differs).then(|| world.get_mut::<Deformed>(bent.object)).flatten()
            {
                std::mem::swap(&mut deformed.joints, &mut bent.joints);
                std::mem::swap(&mut deformed.weights, &mut bent.weights);
            }
        }
        for mesh in &mut self.deferred {
            if std::mem::take(&mut mesh.has_moved) {
                world.object_mut(mesh.object).into_iter().for_each(|mut object| object.report_move());
            }
        }
    }
}

impl Rig {
    /// Computes what the renderer needs, unless the renderer is up to date or cannot see the model. `matrices` is
    /// scratch space.
    pub fn pose_meshes(&mut self, world: &World, visibility: Option<&dyn Visibility>, matrices: &mut Vec<Affine3A>) {
        let has_meshes = self.meshes.is_bending() || !self.meshes.deferred.is_empty();
        let Some(root) = world.object(self.root).filter(|_| has_meshes) else { return };
        let matrix = root.precise_matrix();
        let has_moved = self.meshes.shown_at != Some(matrix);
        if self.meshes.has_pose && !has_moved {
            return;
        }
        self.meshes.shown_at = None;
        if let Some(visibility) = visibility {
            let extent = self.extent(world);
            let (meshes, stretch) = (&mut self.meshes, most_stretch(matrix.matrix3.as_mat3().into()));
            let around = |Extent { radius, scale }| Sphere {
                center: matrix.translation,
                radius: (radius + visibility.margin() * scale) * stretch,
            };
            meshes.trail = meshes.trail.map(|trail| trail.union(around(extent.max(meshes.shown_extent))));
            let trail = meshes.trail.filter(|trail| trail.radius.is_finite() && trail.center.is_finite());
            if trail.is_some_and(|trail| !root.is_active() || !visibility.may_show(trail.center, trail.radius)) {
                return;
            }
            (meshes.trail, meshes.shown_extent) = (Some(around(extent)), extent);
        } else {
            self.meshes.trail = None;
        }
        if !std::mem::replace(&mut self.meshes.has_pose, true) {
            self.pose.with(|pose| self.meshes.bend(world, &self.skeleton, pose, matrices));
        }
        self.meshes.deferred.iter_mut().for_each(|mesh| mesh.has_moved |= has_moved);
        (self.meshes.shown_at, self.meshes.is_unwritten) = (Some(matrix), true);
    }

    fn extent(&mut self, world: &World) -> Extent {
        // A primitive's own object can shift a skinned mesh away from its joints.
        let is_shifted = |bent: &DeformedMesh| {
            bent.object != self.objects.nodes()[bent.node]
                && world.object(bent.object).is_some_and(|object| object.local() != Transform::IDENTITY)
        };
        if self.skeleton.geometry().is_outdated() || self.meshes.bent.iter().any(is_shifted) {
            return Extent::UNBOUNDED;
        }
        match self.playing.as_ref().filter(|_| !self.has_overrides()).and_then(|it| it.program.extent()) {
            Some(extent) => extent,
            None => {
                *self.meshes.own_extent.get_or_insert_with(|| self.pose.with(PoseLimits::of).extent(&self.skeleton))
            }
        }
    }
}
