//! The built-in model `mannequin`: a skinned humanoid with clips, for games that have no art yet.

mod body;
mod clips;

use glam::{Affine3A, Vec3};
use orogen_core::Transform;

use super::{Model, ModelNode, Skin};

const HIPS: usize = 0;
const SPINE: usize = 1;
const CHEST: usize = 2;
const NECK: usize = 3;
const HEAD: usize = 4;
/// The first of each limb's three bones, on the left and on the right.
const ARMS: [usize; 2] = [5, 8];
const LEGS: [usize; 2] = [11, 14];
/// The sign of X on the left and on the right.
const SIDES: [f32; 2] = [-1.0, 1.0];

/// Each bone's name, parent and rest position in model space. No bone is rotated at rest.
const BONES: [(&str, Option<usize>, [f32; 3]); 17] = [
    ("Hips", None, [0.0, 0.98, 0.0]),
    ("Spine", Some(HIPS), [0.0, 1.08, 0.0]),
    ("Chest", Some(SPINE), [0.0, 1.25, 0.0]),
    ("Neck", Some(CHEST), [0.0, 1.5, 0.0]),
    ("Head", Some(NECK), [0.0, 1.58, 0.0]),
    ("LeftUpperArm", Some(CHEST), [-0.21, 1.43, 0.0]),
    ("LeftLowerArm", Some(5), [-0.21, 1.14, 0.0]),
    ("LeftHand", Some(6), [-0.21, 0.88, 0.0]),
    ("RightUpperArm", Some(CHEST), [0.21, 1.43, 0.0]),
    ("RightLowerArm", Some(8), [0.21, 1.14, 0.0]),
    ("RightHand", Some(9), [0.21, 0.88, 0.0]),
    ("LeftUpperLeg", Some(HIPS), [-0.09, 0.93, 0.0]),
    ("LeftLowerLeg", Some(11), [-0.09, 0.51, 0.0]),
    ("LeftFoot", Some(12), [-0.09, 0.09, 0.0]),
    ("RightUpperLeg", Some(HIPS), [0.09, 0.93, 0.0]),
    ("RightLowerLeg", Some(14), [0.09, 0.51, 0.0]),
    ("RightFoot", Some(15), [0.09, 0.09, 0.0]),
];

fn rest(bone: usize) -> Vec3 {
    BONES[bone].2.into()
}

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
