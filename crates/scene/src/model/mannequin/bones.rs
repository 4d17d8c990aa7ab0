//! The mannequin's bones, and where they rest.

use glam::Vec3;

pub(super) const HIPS: usize = 0;
pub(super) const SPINE: usize = 1;
pub(super) const CHEST: usize = 2;
pub(super) const NECK: usize = 3;
pub(super) const HEAD: usize = 4;

/// The first of each limb's three bones, on the left and on the right.
pub(super) const ARMS: [usize; 2] = [5, 8];
pub(super) const LEGS: [usize; 2] = [11, 14];

/// The sign of X on the left and on the right.
pub(super) const SIDES: [f32; 2] = [-1.0, 1.0];

/// Each bone's name, parent and rest position in model space. No bone is rotated at rest.
pub(super) const BONES: [(&str, Option<usize>, [f32; 3]); 17] = [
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

pub(super) fn rest(bone: usize) -> Vec3 {
    BONES[bone].2.into()
}
