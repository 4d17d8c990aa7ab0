//! A bounding sphere that holds a model in every pose of its clips, so that it can be culled without being posed.
//!
//! Rotations cannot take a node farther from the model's origin than the sum of the offsets above it. A skinned
//! vertex is a weighted mean of points that are each fixed to one joint, and so is no farther than the farthest.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DVec3, Mat3A, Vec3};
use orogen_core::{AssetWatcher, Transform};
use orogen_scene::Model;

use crate::pose::FlatPose;
use crate::skeleton::Skeleton;

/// Upper bounds on the values in a set of poses.
pub(crate) struct PoseLimits {
    /// For each node, the largest length of its position.
    pub offsets: Vec<f32>,
    /// For each node, the largest magnitude of its scale on any axis.
    pub scales: Vec<f32>,
    /// The largest magnitude of any morph weight.
    pub weight: f32,
}

impl PoseLimits {
    pub fn of(pose: &FlatPose) -> Self {
        let limits = |it: &Transform| (it.position.length(), it.scale.abs().max_element());
        let (offsets, scales) = pose.transforms.iter().map(limits).unzip();
        Self { offsets, scales, weight: pose.weights.iter().fold(0.0, |most, weight| weight.abs().max(most)) }
    }

    pub fn extent(mut self, skeleton: &Skeleton) -> Extent {
        let (geometry, mut extent) = (skeleton.geometry(), Extent::default());
        for (node, parent) in skeleton.parents.iter().enumerate() {
            // From here on, this node's limits are relative to the model and not to its parent.
            if let Some(parent) = parent.map(|parent| parent as usize) {
                self.offsets[node] = self.offsets[parent] + self.scales[parent] * self.offsets[node];
                self.scales[node] *= self.scales[parent];
            }
            if let Some(Attached { radius, morph, scale }) = geometry.nodes[node] {
                let radius = self.offsets[node] + self.scales[node] * (radius + morph * self.weight);
                extent = extent.max(Extent { radius, scale: self.scales[node] * scale });
            }
        }
        extent
    }
}

/// The size of a model's meshes, in its own space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// The distance of the farthest vertex from the origin.
    pub radius: f32,
    /// The most that a mesh is scaled.
    pub scale: f32,
}

impl Extent {
    pub const UNBOUNDED: Self = Self { radius: f32::INFINITY, scale: 1.0 };

    pub fn max(self, other: Self) -> Self {
        Self { radius: self.radius.max(other.radius), scale: self.scale.max(other.scale) }
    }
}

/// The vertices that move with one node, in that node's space.
#[derive(Clone, Copy, Default)]
struct Attached {
    radius: f32,
    /// How far morph targets move a vertex, with every weight at 1.
    morph: f32,
    /// The largest scale of an instance.
    scale: f32,
}

/// The bounds of a model's vertices, for each node.
pub(crate) struct Geometry {
    nodes: Vec<Option<Attached>>,
    watcher: AssetWatcher,
    is_outdated: AtomicBool,
}

impl Geometry {
    pub fn new(model: &Model) -> Self {
        let (mut nodes, watcher) = (vec![None; model.nodes.len()], AssetWatcher::default());
        let mut attach = |node: usize, radius: f32, morph: f32, scale: f32| {
            let old: &mut Attached = nodes[node].get_or_insert_default();
            *old =
                Attached { radius: old.radius.max(radius), morph: old.morph.max(morph), scale: old.scale.max(scale) };
        };
        let longest = |vectors: &[Vec3]| vectors.iter().map(|it| it.length_squared()).fold(0.0, f32::max).sqrt();
        for (index, node) in model.nodes.iter().enumerate() {
            let places = if node.instances.is_empty() { &[Transform::IDENTITY] } else { &node.instances[..] };
            for primitive in model.primitives(node) {
                watcher.watch(&primitive.mesh);
                let mesh = primitive.mesh.get();
                let morph = primitive.targets.iter().map(|target| longest(&target.positions)).sum::<f32>();
                let radius = longest(&mesh.positions);
                for place in places {
                    let scale = place.scale.abs().max_element();
                    attach(index, place.position.length() + scale * radius, scale * morph, scale);
                }
                let Some(skin) = node.skin.map(|skin| &model.skins[skin]) else { continue };
                let stretches: Vec<_> = skin.inverse_binds.iter().map(|bind| most_stretch(bind.matrix3)).collect();
                let count = primitive.influences.vertex_count();
                for (vertex, &position) in mesh.positions.iter().enumerate().take(count) {
                    for (joint, _) in primitive.influences.of(vertex).filter(|(_, weight)| *weight > 0.0) {
                        let joint = usize::from(joint);
                        let radius = skin.inverse_binds[joint].transform_point3(position).length();
                        attach(skin.joints[joint], radius, morph * stretches[joint], 0.0);
                    }
                }
            }
        }
        Self { nodes, watcher, is_outdated: AtomicBool::new(false) }
    }

    /// Checks for edits to the meshes.
    pub fn catch_up(&self) {
        self.is_outdated.fetch_or(!self.watcher.take().is_empty(), Ordering::Relaxed);
    }

    /// Whether a mesh has been edited. Its bounds are not recomputed, since it may be edited in every frame.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }
}

/// An upper bound on how much a matrix lengthens any vector, by Gershgorin's theorem. It is exact without shear.
pub(crate) fn most_stretch(matrix: Mat3A) -> f32 {
    ((matrix.transpose() * matrix).abs() * Vec3::ONE).max_element().sqrt()
}

#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f32,
}

impl Sphere {
    /// The smallest sphere around both.
    pub fn union(self, other: Self) -> Self {
        let distance = self.center.distance(other.center) as f32;
        let (larger, smaller) = if self.radius >= other.radius { (self, other) } else { (other, self) };
        if distance + smaller.radius <= larger.radius {
            return larger;
        }
        let radius = (distance + larger.radius + smaller.radius) / 2.0;
        Self { center: larger.center.lerp(smaller.center, f64::from((radius - larger.radius) / distance)), radius }
    }
}
