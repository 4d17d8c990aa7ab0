//! Poses of a model, and the shape that its meshes have in one.

use glam::Affine3A;
use orogen_core::Transform;

use super::Model;
use crate::Mesh;

/// The state of every node of a [`Model`], in the order of its nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Each node's transform, relative to its parent.
    pub transforms: Vec<Transform>,
    /// The weights of each node's morph targets.
    pub weights: Vec<Vec<f32>>,
}

/// These expect a model that has passed its [`check`](orogen_core::Asset::check), as an imported one has.
impl Model {
    /// Its pose while no clip plays.
    pub fn rest_pose(&self) -> Pose {
        let (transforms, weights) = self.nodes.iter().map(|node| (node.transform, node.weights.clone())).unzip();
        Pose { transforms, weights }
    }

    /// For each node, the matrix from its space to the model's.
    pub fn matrices(&self, pose: &Pose) -> Vec<Affine3A> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, transform) in self.nodes.iter().zip(&pose.transforms) {
            matrices.push(node.parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent]) * transform.matrix());
        }
        matrices
    }

    /// For each joint of a node's skin, the matrix that moves the mesh within the node's own space.
    /// It undoes the node's matrix, so that the joints alone decide where the mesh is.
    pub fn joint_matrices(&self, node: usize, matrices: &[Affine3A]) -> Vec<Affine3A> {
        let Some(skin) = self.nodes[node].skin.map(|skin| &self.skins[skin]) else { return Vec::new() };
        let to_node = Some(matrices[node].inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, bind)| to_node * matrices[joint] * *bind).collect()
    }

    /// Calls `each` for every mesh that is drawn in the rest pose, with its matrix to model space and its index in
    /// [`materials`](Self::materials).
    pub fn each_mesh_at_rest(&self, mut each: impl FnMut(&Mesh, Affine3A, Option<usize>)) {
        let pose = self.rest_pose();
        let (matrices, mut hidden) = (self.matrices(&pose), Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            hidden.push(node.hidden || node.parent.is_some_and(|parent| hidden[parent]));
            let places = if node.instances.is_empty() { &[Transform::IDENTITY] } else { &node.instances[..] };
            let meshes = if hidden[index] { Vec::new() } else { self.posed_meshes(index, &pose, &matrices) };
            for (mesh, primitive) in meshes.iter().zip(self.primitives(node)) {
                places.iter().for_each(|place| each(mesh, matrices[index] * place.matrix(), primitive.material));
            }
        }
    }

    /// A node's primitives as they are in a pose with these [`matrices`](Self::matrices), in the
    /// node's own space.
    pub fn posed_meshes(&self, node: usize, pose: &Pose, matrices: &[Affine3A]) -> Vec<Mesh> {
        let joints = self.joint_matrices(node, matrices);
        let primitives = self.primitives(&self.nodes[node]).iter();
        primitives.map(|primitive| primitive.deformed(&pose.weights[node], &joints)).collect()
    }
}
