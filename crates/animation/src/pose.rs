//! A pose as two flat arrays, and the blending of poses.

use glam::{Affine3A, Quat};
use orogen_core::Transform;

use crate::skeleton::Skeleton;

#[derive(Default)]
pub(crate) struct FlatPose {
    /// Each node's transform, relative to its parent.
    pub transforms: Vec<Transform>,
    /// The morph weights of all nodes. See [`Skeleton::weights`].
    pub weights: Vec<f32>,
}

/// One clip at one time, and its share of its layer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sample {
    pub layer: usize,
    /// An index into the program's `clips`, or `None` for the pose of the layers below.
    pub clip: Option<usize>,
    pub time: f32,
    /// The sample's weight within its layer, above 0.
    pub share: f32,
    /// The weight of the whole layer, above 0.
    pub layer_weight: f32,
}

impl FlatPose {
    pub fn copy(&mut self, other: &Self) {
        self.transforms.clone_from(&other.transforms);
        self.weights.clone_from(&other.weights);
    }

    /// Blends `nodes` towards `other` by `share`.
    pub fn approach(&mut self, other: &Self, share: f32, skeleton: &Skeleton, nodes: impl Iterator<Item = usize>) {
        for node in nodes {
            let (own, other_transform) = (&mut self.transforms[node], &other.transforms[node]);
            if share >= 1.0 {
                *own = *other_transform;
            } else {
                // This form of lerp keeps a value bit-exact if it is the same in both poses.
                own.position += (other_transform.position - own.position) * share;
                own.scale += (other_transform.scale - own.scale) * share;
                if own.rotation != other_transform.rotation {
                    own.rotation = own.rotation.slerp(other_transform.rotation, share).normalize();
                }
            }
            for place in skeleton.weights[node].clone() {
                self.weights[place] += (other.weights[place] - self.weights[place]) * share;
            }
        }
    }

    /// Additive blending: adds `share` of the difference between two poses to `nodes`. Rotations are applied about each
    /// node's local axes.
    pub fn add(&mut self, [from, to]: [&Self; 2], share: f32, skeleton: &Skeleton, nodes: &[usize]) {
        for &node in nodes {
            let (own, start, end) = (&mut self.transforms[node], &from.transforms[node], &to.transforms[node]);
            own.position += (end.position - start.position) * share;
            own.scale += (end.scale - start.scale) * share;
            if start.rotation != end.rotation {
                let turn = Quat::IDENTITY.slerp(start.rotation.inverse() * end.rotation, share);
                own.rotation = (own.rotation * turn).normalize();
            }
            for place in skeleton.weights[node].clone() {
                self.weights[place] += (to.weights[place] - from.weights[place]) * share;
            }
        }
    }

    /// For each node, the matrix from its space to the model's.
    pub fn matrices(&self, skeleton: &Skeleton, matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        for (transform, parent) in self.transforms.iter().zip(&skeleton.parents) {
            let local = transform.matrix();
            matrices.push(parent.map_or(local, |parent| matrices[parent as usize] * local));
        }
    }

    /// Returns the matrix from one node's space to the model's.
    pub fn matrix(&self, skeleton: &Skeleton, node: usize) -> Affine3A {
        let upwards = std::iter::successors(Some(node as u32), |node| skeleton.parents[*node as usize]);
        upwards.fold(Affine3A::IDENTITY, |below, node| self.transforms[node as usize].matrix() * below)
    }
}
