//! The built-in model `mannequin`: a skinned humanoid with clips, for games that have no art yet.

mod body;
mod bones;
mod clips;

use glam::{Affine3A, Vec3};
use orogen_core::Transform;

use bones::{BONES, rest};

use super::{Model, ModelNode, Skin};

/// A person 1.8 m tall who stands at the origin and faces −Z. Scene files know it as `mannequin`.
///
/// Its materials are `skin`, `shirt` and `trousers`, and its clips `idle`, `walk`, `run`, `attack`, `swim`, `sit` and `die`.
pub fn mannequin() -> Model {
    let bones = BONES.iter().enumerate().map(|(bone, &(name, parent, _))| ModelNode {
        name: name.into(),
        parent,
        transform: Transform { position: rest(bone) - parent.map_or(Vec3::ZERO, rest), ..Transform::IDENTITY },
        ..ModelNode::default()
    });
    let body = ModelNode { name: "Body".into(), mesh: Some(0), skin: Some(0), ..ModelNode::default() };
    let inverse_binds = (0..BONES.len()).map(|bone| Affine3A::from_translation(-rest(bone))).collect();
    Model {
        nodes: bones.chain([body]).collect(),
        meshes: vec![body::primitives()],
        materials: body::materials(),
        skins: vec![Skin { joints: (0..BONES.len()).collect(), inverse_binds }],
        clips: clips::all(),
        ..Model::default()
    }
}
