//! Skins and morph targets, and moving vertices by them on the CPU.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use orogen_core::Handle;
use orogen_core::derived::{Cacheable, Decoder, Encoder};

use crate::{Mesh, require};

/// The triangles of a model's mesh that share a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    /// The mesh before skinning and morphing.
    pub mesh: Handle<Mesh>,
    /// An index into [`Model::materials`](super::Model::materials). Default: plain white.
    pub material: Option<usize>,
    /// How its vertices follow a skin.
    pub influences: Influences,
    /// Its morph targets, also called blend shapes.
    pub targets: Vec<MorphTarget>,
}

/// The nodes that a mesh's vertices follow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// Indices into [`Model::nodes`](super::Model::nodes).
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each joint, which goes from the mesh's space to the joint's in the bind pose.
    pub inverse_binds: Vec<Affine3A>,
}

/// The joints that move each vertex, and by how much. Empty for a mesh that follows no skin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    per_vertex: usize,
    joints: Vec<u16>,
    weights: Vec<f32>,
}

/// What a morph target adds to each vertex at a weight of 1. A list that adds nothing may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// The target's name, which may be empty.
    pub name: String,
    /// Position offsets, in metres.
    pub positions: Vec<Vec3>,
    /// Normal offsets. The morphed normal is normalised.
    pub normals: Vec<Vec3>,
    /// Tangent offsets. The morphed tangent is normalised.
    pub tangents: Vec<Vec3>,
}

impl Influences {
    /// The most joints that move one vertex. If a vertex has more, the strongest are kept.
    pub const MAX_PER_VERTEX: usize = 16;

    /// Takes each vertex's indices into [`Skin::joints`], with their weights. Weights above 0 are kept, strongest
    /// first, and scaled to sum to 1. A vertex with no such weight moves with its node.
    pub fn new<V: IntoIterator<Item = (u16, f32)>>(vertices: impl Iterator<Item = V> + Clone) -> Self {
        let counts = |(_, weight): &(u16, f32)| *weight > 0.0 && weight.is_normal();
        let most = vertices.clone().map(|vertex| vertex.into_iter().filter(counts).count()).max().unwrap_or(0);
        let per_vertex = most.next_multiple_of(4).min(Self::MAX_PER_VERTEX);
        let (mut all, mut pairs) = (Self { per_vertex, ..Self::default() }, Vec::new());
        for vertex in vertices {
            pairs.clear();
            pairs.extend(vertex.into_iter().filter(counts));
            pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
            pairs.resize(per_vertex, (0, 0.0));
            let sum = pairs.iter().map(|(_, weight)| f64::from(*weight)).sum::<f64>().max(f64::MIN_POSITIVE);
            all.joints.extend(pairs.iter().map(|(joint, _)| joint));
            all.weights.extend(pairs.iter().map(|(_, weight)| (f64::from(*weight) / sum) as f32));
        }
        all
    }

    /// Whether no vertex follows a joint.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// How many entries each vertex has: a multiple of 4, padded with joint 0 at weight 0.
    pub fn per_vertex(&self) -> usize {
        self.per_vertex
    }

    /// How many vertices it has entries for.
    pub fn vertex_count(&self) -> usize {
        self.weights.len().checked_div(self.per_vertex).unwrap_or(0)
    }

    /// A vertex's joints and weights, padding included.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> + Clone {
        (vertex * self.per_vertex..(vertex + 1) * self.per_vertex).map(|at| (self.joints[at], self.weights[at]))
    }

    pub(super) fn joints_needed(&self) -> usize {
        self.joints.iter().max().map_or(0, |last| usize::from(*last) + 1)
    }
}

impl Cacheable for Influences {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.value(self.per_vertex as u8);
        encoder.list(&self.joints);
        encoder.list(&self.weights);
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        Some(Self { per_vertex: decoder.value::<u8>()?.into(), joints: decoder.list()?, weights: decoder.list()? })
    }
}

impl Primitive {
    /// Returns the mesh morphed by `weights` and then skinned by `joints`, with linear blend skinning. If `joints` is
    /// empty, the mesh is not skinned.
    pub fn deformed(&self, weights: &[f32], joints: &[Affine3A]) -> Mesh {
        let mut mesh = Mesh::clone(&self.mesh.get());
        for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            mesh.positions.iter_mut().zip(&target.positions).for_each(|(value, by)| *value += by * weight);
            mesh.normals.iter_mut().zip(&target.normals).for_each(|(value, by)| *value += by * weight);
            mesh.tangents.iter_mut().zip(&target.tangents).for_each(|(value, by)| *value += by.extend(0.0) * weight);
        }
        for (vertex, position) in mesh.positions.iter_mut().enumerate() {
            let pulls = self.influences.of(vertex).filter(|(_, weight)| *weight > 0.0 && !joints.is_empty());
            let (linear, offset) = pulls
                .map(|(joint, weight)| (joints[usize::from(joint)], weight))
                .map(|(joint, weight)| (joint.matrix3 * weight, joint.translation * weight))
                .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
                .unwrap_or((Mat3A::IDENTITY, Vec3A::ZERO));
            *position = linear * *position + Vec3::from(offset);
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = (linear.inverse().transpose() * *normal).normalize_or(*normal);
            }
            if let Some(tangent) = mesh.tangents.get_mut(vertex) {
                *tangent = (linear * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w);
            }
        }
        mesh
    }

    /// The bytes of its weights and morph targets.
    pub(super) fn memory_size(&self) -> usize {
        let offsets = |target: &MorphTarget| target.positions.len() + target.normals.len() + target.tangents.len();
        let Influences { joints, weights, .. } = &self.influences;
        size_of_val(&joints[..])
            + size_of_val(&weights[..])
            + size_of::<Vec3>() * self.targets.iter().map(offsets).sum::<usize>()
    }

    pub(super) fn check(&self, materials: usize) -> Result<(), String> {
        let count = self.mesh.get().positions.len();
        require(self.material.is_none_or(|material| material < materials), "its material does not exist")?;
        require(self.influences.weights.len() == count * self.influences.per_vertex, "each vertex needs weights")?;
        let mut lists = self.targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        require(
            lists.all(|list| (list.is_empty() || list.len() == count) && list.iter().all(|by| by.is_finite())),
            "a morph target needs a finite offset for each vertex",
        )
    }
}

impl Skin {
    pub(super) fn check(&self, nodes: usize) -> Result<(), String> {
        require(self.joints.len() <= 1 << 16, "it has more than the limit of 65,536 joints")?;
        require(self.joints.iter().all(|joint| *joint < nodes), "a joint's node does not exist")?;
        require(
            self.inverse_binds.len() == self.joints.len() && self.inverse_binds.iter().all(Affine3A::is_finite),
            "it needs a finite inverse bind matrix for each joint",
        )
    }
}
