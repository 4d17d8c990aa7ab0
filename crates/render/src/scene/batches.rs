//! Batches. A batch is one indirect draw call for all the objects with one mesh and one GPU state. Materials that
//! differ only in their values share a batch.

use std::collections::BTreeMap;
use std::sync::Arc;

use orogen_core::Error;
use orogen_scene::Fill;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use super::MeshRange;
use crate::gpu::{Gpu, Ids, Recorder, Table};
use crate::surface::PassState;

const INSTANCE_BYTES: u64 = 8;

/// Batches are drawn in the order of their keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchKey {
    order: i32,
    pub pass: usize,
    pub state: Arc<PassState>,
    pub mirrored: bool,
    pub mesh: MeshRange,
}

impl BatchKey {
    pub fn new(state: Arc<PassState>, pass: usize, mirrored: bool, mesh: MeshRange) -> Self {
        Self { order: state.order, pass, state, mirrored, mesh }
    }

    /// Whether one multi-draw can cover both.
    fn shares_bindings_with(&self, other: &Self) -> bool {
        (self.pass, self.mirrored, self.mesh.page, self.mesh.elements, &self.state)
            == (other.pass, other.mirrored, other.mesh.page, other.mesh.elements, &other.state)
    }
}

struct Batch {
    key: BatchKey,
    groups: u32,
    instances: usize,
    /// Its capacity in the instance list. There is slack, so most spawns do not force a new layout.
    capacity: usize,
}

/// Commands that follow each other and need no change of state in between.
pub(crate) struct Run {
    pub key: BatchKey,
    pub byte_offset: u64,
    pub count: u32,
}

pub(crate) struct Batches {
    /// `Batch` in `cull.wgsl`.
    pub table: Table<[u32; 4]>,
    pub commands: wgpu::Buffer,
    pub visible: wgpu::Buffer,
    pub runs: Vec<Run>,
    /// The total triangles of all instances, summed over all LODs.
    pub triangles: u64,
    batches: FxHashMap<u32, Batch>,
    by_key: BTreeMap<BatchKey, u32>,
    ids: Ids,
    /// Whether the commands are laid out for everything as wireframe; `None` if they are out of date.
    laid_out: Option<bool>,
}

impl Batches {
    const UNUSED: [u32; 4] = [u32::MAX, 0, 0, 0];

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            table: Table::new(gpu, "batches"),
            commands: gpu.buffer("draw commands", 256, Usage::STORAGE | Usage::INDIRECT),
            visible: gpu.buffer("visible instances", 256, Usage::STORAGE | Usage::VERTEX),
            runs: Vec::new(),
            triangles: 0,
            batches: FxHashMap::default(),
            by_key: BTreeMap::new(),
            ids: Ids::default(),
            laid_out: None,
        }
    }

    pub fn acquire(&mut self, key: BatchKey, instances: usize) -> u32 {
        let id = *self.by_key.entry(key.clone()).or_insert_with(|| {
            self.laid_out = None;
            self.ids.take()
        });
        self.batches.entry(id).or_insert(Batch { key, groups: 0, instances: 0, capacity: 0 }).groups += 1;
        self.add_instances(id, instances as isize);
        id
    }

    pub fn release(&mut self, id: u32, instances: usize) {
        self.add_instances(id, -(instances as isize));
        let Some(batch) = self.batches.get_mut(&id) else { return };
        batch.groups -= 1;
        if batch.groups == 0 {
            self.by_key.remove(&batch.key);
            self.batches.remove(&id);
            self.ids.give_back(id);
            self.table.set(id, Self::UNUSED);
            self.laid_out = None;
        }
    }

    pub fn add_instances(&mut self, id: u32, count: isize) {
        if let Some(batch) = self.batches.get_mut(&id) {
            batch.instances = batch.instances.saturating_add_signed(count);
            self.triangles = self.triangles.saturating_add_signed(count as i64 * i64::from(batch.key.mesh.triangles()));
            if batch.instances > batch.capacity {
                self.laid_out = None;
            }
        }
    }

    pub fn upload(&mut self, recorder: &mut Recorder, all_wireframe: bool) {
        if self.laid_out.replace(all_wireframe) != Some(all_wireframe) {
            self.lay_out(recorder, all_wireframe);
        }
        self.table.upload(recorder);
    }

    fn lay_out(&mut self, recorder: &mut Recorder, all_wireframe: bool) {
        self.runs.clear();
        let (mut words, mut first_instance) = (Vec::<u32>::new(), 0);
        for (key, &id) in &self.by_key {
            let Some(batch) = self.batches.get_mut(&id) else { continue };
            batch.capacity = batch.instances + batch.instances / 4 + 8;
            if (first_instance + batch.capacity) as u64 * INSTANCE_BYTES > Gpu::MAX_BINDING {
                recorder.report(&Error::new(
                    "objects times their material passes come to more than the limit of 13 million",
                ));
                self.table.set(id, Self::UNUSED);
                continue;
            }
            match self.runs.last_mut().filter(|run| run.key.shares_bindings_with(key)) {
                Some(run) => run.count += 1,
                None => self.runs.push(Run { key: key.clone(), byte_offset: 4 * words.len() as u64, count: 1 }),
            }
            let casts = key.pass == 0 && key.state.casts_shadows;
            self.table.update(id, [words.len() as u32 + 1, first_instance as u32, key.mesh.triangles(), casts.into()]);
            words.extend(
                key.mesh.command(all_wireframe || key.state.pipeline.fill == Fill::Wireframe, first_instance as u32),
            );
            first_instance += batch.capacity;
        }
        recorder.gpu.reserve("visible instances", &mut self.visible, first_instance as u64 * INSTANCE_BYTES);
        recorder.gpu.reserve("draw commands", &mut self.commands, size_of_val(&words[..]) as u64);
        recorder.write(&self.commands, 0, &words);
    }
}
