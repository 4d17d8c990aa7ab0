//! Turning the scene into a list of draws for one view.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use orogen_terrain::PATCH_CELLS;

use super::{Geometry, PassState, Surfaces};
use crate::cull::Uses;
use crate::gpu::{Bindable, Recorder, Slice};
use crate::scatter::ScatterDraw;
use crate::scene::{GpuScene, MaterialPass, MatrixRow, MeshRange, TerrainView};
use crate::view::View;

const PATCH_INDICES: u32 = PATCH_CELLS * PATCH_CELLS * 6;

pub(super) enum Commands {
    /// Written by the culling shader.
    Indirect {
        buffer: wgpu::Buffer,
        offset: u64,
        count: u32,
    },
    Direct {
        indices: Range<u32>,
        instances: Range<u32>,
    },
}

pub(super) struct Call {
    pub state: Arc<PassState>,
    pub pass_index: usize,
    pub mirrored: bool,
    pub geometry: Geometry,
    pub vertices: wgpu::BindGroup,
    pub indices: wgpu::Buffer,
    pub instances: Slice,
    pub commands: Commands,
}

/// What to draw for a view, in order. It is good until the next view is culled.
pub(crate) struct DrawList(pub(super) Vec<Call>);

impl DrawList {
    /// Puts others after what is opaque and before what is blended.
    pub fn insert_before_blended(&mut self, others: Self) {
        let at = self.0.partition_point(|call| !call.state.blended);
        self.0.splice(at..at, others.0);
    }

    pub fn terrain_patches(&self) -> u64 {
        let patches = |call: &Call| match &call.commands {
            Commands::Direct { instances, .. } if call.geometry == Geometry::Terrain && call.pass_index == 0 => {
                instances.len() as u64
            }
            _ => 0,
        };
        self.0.iter().map(patches).sum()
    }
}

/// Copies of a mesh that are no objects of the scene.
pub(crate) struct Lone {
    pub range: MeshRange,
    pub pass: MaterialPass,
    pub matrices: Vec<Affine3A>,
}

impl Commands {
    fn direct(mesh: MeshRange, instances: Range<u32>) -> Self {
        Self::Direct { indices: mesh.first_index..mesh.first_index + mesh.index_count, instances }
    }
}

impl Surfaces {
    /// Culls the scene for a view, and lists what is left.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        scene: &mut GpuScene,
        view: &View,
        terrain: TerrainView,
        uses: Uses,
    ) -> DrawList {
        let uniform = recorder.push(*view);
        self.culler.cull(recorder, scene, &uniform, uses);

        let mut calls = Vec::new();
        let batches = &scene.groups.batches;
        for run in &batches.runs {
            let commands =
                Commands::Indirect { buffer: batches.commands.clone(), offset: run.byte_offset, count: run.count };
            let key = &run.key;
            let instances = (&scene.chunks.matrices, Slice::whole(&batches.visible));
            let call = self.mesh_call(recorder, scene, (key.mesh, &key.state), instances, commands);
            calls.push(Call { pass_index: key.pass, mirrored: key.mirrored, ..call });
        }
        // What is near comes before the terrain that it hides, and impostors after the hills that hide them.
        let scatter = scene.scatters.select(recorder, view, terrain, uses, &self.culler.counters, self.all_wireframe);
        let (far, near): (Vec<_>, Vec<_>) = scatter.into_iter().partition(|draw| draw.is_impostor);
        calls.extend(near.into_iter().map(|draw| self.scatter_call(recorder, scene, draw)));
        for draw in scene.terrains.select(recorder, view, terrain) {
            calls.push(Call {
                state: draw.state,
                pass_index: draw.pass_index,
                mirrored: draw.mirrored,
                geometry: Geometry::Terrain,
                vertices: recorder.bind(&self.layouts.terrain, &draw.bindings),
                indices: self.patch_indices.clone(),
                instances: draw.patches,
                commands: Commands::Direct { indices: 0..PATCH_INDICES, instances: 0..draw.count },
            });
        }
        calls.extend(far.into_iter().map(|draw| self.scatter_call(recorder, scene, draw)));
        calls.sort_by_key(|call| (call.state.blended, call.state.order, call.pass_index));
        if uses.color > 0 {
            self.add_sorted(recorder, scene, view, &mut calls);
        }
        DrawList(calls)
    }

    /// A first pass that is not mirrored. `instances` name rows of the matrices before them.
    fn mesh_call(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        (mesh, state): (MeshRange, &Arc<PassState>),
        (matrices, instances): (&impl Bindable, Slice),
        commands: Commands,
    ) -> Call {
        let page = scene.resources.meshes.page(mesh.page);
        let bindings = bindings![0 => matrices, 1 => page.places, 2 => page.attributes, 3 => page.indices];
        Call {
            state: state.clone(),
            pass_index: 0,
            mirrored: false,
            geometry: Geometry::Mesh,
            vertices: recorder.bind(&self.layouts.mesh, bindings),
            indices: page.indices.clone(),
            instances,
            commands,
        }
    }

    fn scatter_call(&self, recorder: &mut Recorder, scene: &GpuScene, draw: ScatterDraw) -> Call {
        let commands = Commands::Indirect { buffer: draw.commands, offset: draw.offset, count: 1 };
        let instances = (&draw.matrices, Slice::whole(&draw.visible));
        Call {
            pass_index: draw.pass_index,
            ..self.mesh_call(recorder, scene, (draw.range, &draw.pass.state), instances, commands)
        }
    }

    /// A list of just these.
    pub fn list_of(&self, recorder: &mut Recorder, scene: &GpuScene, lones: Vec<Lone>) -> DrawList {
        let call = |Lone { range, pass, matrices }| {
            let rows = 0..matrices.len() as u32;
            let matrices = recorder.push_all(&matrices.iter().map(MatrixRow::new).collect::<Vec<_>>());
            let instances = recorder.push_all(&rows.clone().map(|row| [row, pass.row]).collect::<Vec<_>>());
            self.mesh_call(recorder, scene, (range, &pass.state), (&matrices, instances), Commands::direct(range, rows))
        };
        DrawList(lones.into_iter().map(call).collect())
    }

    /// Blended objects, farthest first. Neighbours in that order are still drawn as instances.
    fn add_sorted(&self, recorder: &mut Recorder, scene: &GpuScene, view: &View, calls: &mut Vec<Call>) {
        let mut items = Vec::new();
        for group in scene.groups.sorted() {
            let passes = || group.passes.iter().enumerate().filter(|(_, pass)| pass.batch.is_none());
            for (slot, (row, matrix, instance)) in
                group.members.iter().filter_map(|&slot| Some((slot, scene.chunks.get(slot)?)))
            {
                let bounds = group.bounds.transformed(&matrix.affine());
                if view.sees_layer(instance.layer()) && view.sees(&bounds) {
                    let depth = view.depth_of(bounds.center().into());
                    items.extend(passes().map(|(index, pass)| (depth, (slot, index), row, group, pass)));
                }
            }
        }
        if items.is_empty() {
            return;
        }
        items.sort_unstable_by(|a, b| {
            a.4.state.order.cmp(&b.4.state.order).then(b.0.total_cmp(&a.0)).then(a.1.cmp(&b.1))
        });
        recorder.stats.objects_visible += items.len() as u64;

        let instances =
            recorder.push_all(&items.iter().map(|&(_, _, row, _, pass)| [row, pass.material]).collect::<Vec<_>>());
        let mut first = 0;
        for alike in items
            .chunk_by(|a, b| (a.3.range, a.3.is_mirrored(), &a.4.state) == (b.3.range, b.3.is_mirrored(), &b.4.state))
        {
            let (_, (_, pass_index), _, group, pass) = alike[0];
            let end = first + alike.len() as u32;
            let (instances, commands) =
                ((&scene.chunks.matrices, instances.clone()), Commands::direct(group.range, first..end));
            let call = self.mesh_call(recorder, scene, (group.range, &pass.state), instances, commands);
            calls.push(Call { pass_index, mirrored: group.is_mirrored(), ..call });
            first = end;
        }
    }
}
