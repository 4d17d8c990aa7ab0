//! The component that bends a mesh on the GPU.

use std::sync::Arc;

use glam::Affine3A;
use orogen_core::Component;

use crate::{Model, Primitive};

/// Beside a [`MeshRenderer`](crate::MeshRenderer), draws one of a model's primitives skinned and
/// morphed in place of that renderer's mesh. An animator adds it, and updates it before a frame
/// that may show it. Call `Animation::pose_meshes` before reading an animator's.
///
/// The result is that of [`Primitive::deformed`], in the object's own space.
#[derive(Clone, Debug)]
pub struct Deformed {
    /// One that has passed its [`check`](orogen_core::Asset::check).
    pub model: Arc<Model>,
    /// One of [`Model::meshes`], and one of its primitives.
    pub primitive: (usize, usize),
    /// As [`Model::joint_matrices`] gives them. With none, it is not skinned.
    pub joints: Vec<Affine3A>,
    /// One for each morph target; those that are missing are 0.
    pub weights: Vec<f32>,
}

impl Deformed {
    /// What it bends, unless the model has no such primitive.
    pub fn source(&self) -> Option<&Primitive> {
        self.model.meshes.get(self.primitive.0)?.get(self.primitive.1)
    }
}

impl Component for Deformed {
    const SAVED: bool = false;
}
