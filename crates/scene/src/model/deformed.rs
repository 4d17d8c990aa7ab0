//! The component that skins and morphs a mesh on the GPU.

use std::sync::Arc;

use glam::Affine3A;
use orogen_core::Component;

use crate::{Model, Primitive};

/// Makes the object's [`MeshRenderer`](crate::MeshRenderer) draw a skinned and morphed primitive of a model instead of
/// its own mesh. An animator adds this component, and updates it before any frame that may show it. Call
/// `Animation::pose_meshes` before reading one that an animator added.
///
/// The result is that of [`Primitive::deformed`], in the object's own space.
#[derive(Clone, Debug)]
pub struct Deformed {
    /// The model, which must have passed its [`check`](orogen_core::Asset::check).
    pub model: Arc<Model>,
    /// The index of a mesh in [`Model::meshes`], and of a primitive in that mesh.
    pub primitive: (usize, usize),
    /// The skinning matrices, from [`Model::joint_matrices`]. If empty, the primitive is not skinned.
    pub joints: Vec<Affine3A>,
    /// The weight of each morph target. Missing weights are 0.
    pub weights: Vec<f32>,
}

impl Deformed {
    /// Returns the undeformed primitive, or `None` if the model has no such primitive.
    pub fn source(&self) -> Option<&Primitive> {
        self.model.meshes.get(self.primitive.0)?.get(self.primitive.1)
    }
}

impl Component for Deformed {
    const SAVED: bool = false;
}
