//! The skinning weights and morph targets of one primitive, in the layout that `pose.wgsl` reads.

use std::sync::{Arc, Weak};

use glam::{Affine3A, Vec3, Vec4};
use orogen_core::Handle;
use orogen_scene::{Aabb, Deformed, Mesh, Model, Primitive};
use rustc_hash::FxHashMap;

use super::MatrixRow;
use super::meshes::GpuMesh;
use crate::gpu::{Gpu, Recorder};

/// A mesh's indices for shadow passes, with vertices that always coincide welded into one. Seams and hard edges give a
/// mesh up to six times the vertices that its shadow needs.
#[derive(Clone)]
pub(crate) struct ShadowIndices {
    pub indices: wgpu::Buffer,
    /// The position in the page's index buffer that corresponds to the start of `indices`.
    pub first: u32,
}

pub(super) struct Rig {
    /// Held so that no other model gets its address.
    _model: Arc<Model>,
    /// For each vertex, the first vertex that is deformed in the same way.
    twins: Vec<u32>,
    /// The mesh upload that `shadow_indices` and the first of `words` refer to.
    placed: Weak<GpuMesh>,
    pub shadow_indices: Option<ShadowIndices>,
    pub mesh: Handle<Mesh>,
    pub vertex_count: usize,
    /// Three header words: the mesh's first vertex on its page, the vertex count, and the joints per vertex. Then come
    /// each vertex's joints with their weights, and then the morph lists, which hold an offset for each vertex.
    pub words: wgpu::Buffer,
    /// For each morph target, the indices of its lists of positions, normals and tangents, or −1 for none.
    lists: Vec<Vec3>,
    /// How far each morph target moves a vertex at a weight of 1.
    reaches: Vec<f32>,
    /// For each joint, a box around the vertices that it influences.
    boxes: Vec<Aabb>,
    /// A box around the vertices that no joint influences. `whole` is around all vertices.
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
        let mut twins = first_alike((0..count).map(|vertex| &words[3 + vertex * per_vertex..][..per_vertex]));
        for target in primitive.targets.iter().filter(|target| !target.positions.is_empty()) {
            twins = first_alike(twins.iter().zip(target.positions.iter().map(bits)));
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

        // Generate smooth normals, because flat shading would split the vertices that the weights refer to.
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
            twins,
            placed: Weak::new(),
            shadow_indices: None,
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

    /// Updates the rig for its mesh's current location on the GPU.
    pub fn place(&mut self, recorder: &mut Recorder, placed: &Arc<GpuMesh>) {
        if std::mem::replace(&mut self.placed, Arc::downgrade(placed)).as_ptr() == Arc::as_ptr(placed) {
            return;
        }
        recorder.write(&self.words, 0, &[placed.vertices.start]);
        let mesh = self.mesh.get();
        let twins = first_alike(self.twins.iter().zip(mesh.positions.iter().map(bits)));
        let simpler = mesh.lods().iter().take(placed.levels.len() - 1).flat_map(|lod| lod.indices.iter().copied());
        let corners: Vec<u32> =
            mesh.corners().chain(simpler).map(|vertex| placed.vertices.start + twins[vertex as usize]).collect();
        let indices =
            recorder.gpu.buffer("shadow indices", size_of_val(&corners[..]) as u64, wgpu::BufferUsages::INDEX);
        recorder.write(&indices, 0, &corners);
        self.shadow_indices = Some(ShadowIndices { indices, first: placed.range().first_index });
    }

    /// How many joints its vertices need.
    pub fn joint_count(&self) -> usize {
        self.boxes.len()
    }

    /// How many rows [`write`](Self::write) needs.
    pub fn row_count(&self, deformed: &Deformed) -> u32 {
        (2 + deformed.joints.len().min(self.joint_count()) + self.lists.len().div_ceil(3)) as u32
    }

    /// Fails if a pose has too few joints for this rig.
    pub fn check(&self, deformed: &Deformed) -> Result<(), String> {
        let (has, needs) = (deformed.joints.len(), self.joint_count());
        if has > 0 && has < needs { Err(format!("it has {has} joints, and its mesh needs {needs}")) } else { Ok(()) }
    }

    /// Writes an object's rows: its matrix, the counts of joints and morph targets, the joints, and then the morph
    /// targets, three to a row.
    pub fn write(&self, rows: &mut [MatrixRow], matrix: &Affine3A, deformed: &Deformed) {
        let (joints, targets) = rows[2..].split_at_mut(deformed.joints.len().min(self.joint_count()));
        joints.iter_mut().zip(&deformed.joints).for_each(|(row, joint)| *row = MatrixRow::new(joint));
        let active = self.lists.iter().zip(&deformed.weights).filter(|(_, weight)| **weight != 0.0);
        let lanes = targets.iter_mut().flat_map(|row| &mut row.0);
        let target_count = lanes.zip(active).fold(0.0, |count, (lane, (lists, weight))| {
            *lane = lists.extend(*weight);
            count + 1.0
        });
        let counts = Vec4::new(joints.len() as f32, target_count, 0.0, 0.0);
        (rows[0], rows[1]) = (MatrixRow::new(matrix), MatrixRow([counts; 3]));
    }

    /// Returns a box around the posed mesh. A skinned vertex is a weighted mean of its positions under each joint, so
    /// it lies within the union of the joints' boxes.
    pub fn bounds(&self, Deformed { joints, weights, .. }: &Deformed) -> Aabb {
        let margin = self.reaches.iter().zip(weights).map(|(reach, weight)| reach * weight.abs()).sum();
        if joints.is_empty() {
            return self.whole.grown(margin);
        }
        let moved = |(bounds, joint): (&Aabb, &Affine3A)| bounds.grown(margin).transformed(joint);
        self.boxes.iter().zip(joints).map(moved).chain([self.unskinned.grown(margin)]).collect()
    }
}

fn bits(vector: &Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}

/// For each item, returns the index of the first equal item.
fn first_alike<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<u32> {
    let mut first = FxHashMap::default();
    items.zip(0..).map(|(item, place)| *first.entry(item).or_insert(place)).collect()
}
