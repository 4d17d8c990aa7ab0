//! What bends one primitive: its vertices' joints and its morph targets, as `mesh.wgsl` reads them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use orogen_core::Handle;
use orogen_scene::{Aabb, Deformed, Mesh, Model, Primitive};

use crate::gpu::{Gpu, Recorder};

pub(super) struct Rig {
    /// Held so that no other model gets its address.
    _model: Arc<Model>,
    pub mesh: Handle<Mesh>,
    pub vertex_count: usize,
    /// The mesh's first vertex on its page, the vertices, and the joints of each; then those joints,
    /// each with its weight; then lists of an offset for each vertex.
    pub words: wgpu::Buffer,
    pub first_vertex: Option<u32>,
    /// For each morph target, its lists for positions, normals and tangents; −1 for none.
    pub lists: Vec<Vec3>,
    /// How far each morph target moves a vertex at a weight of 1.
    reaches: Vec<f32>,
    /// Around the vertices that follow each joint.
    boxes: Vec<Aabb>,
    /// Around those that follow none, and around all.
    unskinned: Aabb,
    whole: Aabb,
}

impl Rig {
    /// The model must have passed its check.
    pub fn new(recorder: &mut Recorder, model: &Arc<Model>, primitive: &Primitive) -> Result<Self, String> {
        let (mesh, influences) = (primitive.mesh.get(), &primitive.influences);
        let (count, per_vertex) = (mesh.positions.len(), influences.per_vertex());
        let all_lists =
            || primitive.targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let length = 3 + count * per_vertex + 3 * all_lists().map(Vec::len).sum::<usize>();
        if 4 * length as u64 > Gpu::MAX_BINDING {
            return Err("its weights and morph targets take more than the limit of 128 MiB; split it".into());
        }

        let (mut words, mut boxes, mut unskinned) = (vec![0, count as u32, per_vertex as u32], Vec::new(), Aabb::EMPTY);
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            let (pulls, point) = (influences.of(vertex), Aabb::new(position, position));
            words.extend(
                pulls.clone().map(|(joint, weight)| u32::from(joint) | ((weight * 65535.0).round() as u32) << 16),
            );
            if pulls.clone().all(|(_, weight)| weight == 0.0) {
                unskinned = unskinned.union(point);
            }
            for joint in pulls.filter(|(_, weight)| *weight > 0.0).map(|(joint, _)| usize::from(joint)) {
                boxes.resize(boxes.len().max(joint + 1), Aabb::EMPTY);
                boxes[joint] = boxes[joint].union(point);
            }
        }
        let mut lists_so_far = -1.0;
        let number = |list: &Vec<Vec3>| {
            words.extend(bytemuck::cast_slice(list));
            lists_so_far += f32::from(!list.is_empty());
            if list.is_empty() { -1.0 } else { lists_so_far }
        };
        let numbers: Vec<f32> = all_lists().map(number).collect();
        let buffer = recorder.gpu.buffer("rig", size_of_val(&words[..]) as u64, wgpu::BufferUsages::STORAGE);
        recorder.write(&buffer, 0, &words);

        // Flat shading would give it other vertices than the weights are for.
        let smooth = || {
            let mut smooth = Mesh::clone(&mesh);
            smooth.smooth_normals();
            smooth.into()
        };
        Ok(Self {
            _model: model.clone(),
            mesh: if mesh.normals.is_empty() && mesh.triangle_count() > 0 { smooth() } else { primitive.mesh.clone() },
            vertex_count: count,
            words: buffer,
            first_vertex: None,
            lists: numbers.chunks(3).map(Vec3::from_slice).collect(),
            reaches: primitive
                .targets
                .iter()
                .map(|target| target.positions.iter().map(|by| by.length()).fold(0.0, f32::max))
                .collect(),
            boxes,
            unskinned,
            whole: mesh.bounds(),
        })
    }

    /// How many joints its vertices need.
    pub fn joint_count(&self) -> usize {
        self.boxes.len()
    }

    /// Around it in a pose. A skinned vertex is a mean of where its joints would each take it.
    pub fn bounds(&self, Deformed { joints, weights, .. }: &Deformed) -> Aabb {
        let margin = self.reaches.iter().zip(weights).map(|(reach, weight)| reach * weight.abs()).sum();
        if joints.is_empty() {
            return self.whole.grown(margin);
        }
        let moved = |(bounds, joint): (&Aabb, &Affine3A)| bounds.grown(margin).transformed(joint);
        self.boxes.iter().zip(joints).map(moved).chain([self.unskinned.grown(margin)]).collect()
    }
}
