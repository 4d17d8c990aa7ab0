//! Turning the scene into a list of draws for one view.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use orogen_terrain::PATCH_CELLS;

use super::{Geometry, PassState, Surfaces};
use crate::cull::{Phase, Uses};
use crate::gpu::{Bindable, Recorder, Slice};
use crate::scatter::ScatterDraw;
use crate::scene::{Elements, GpuScene, MaterialPass, MatrixRow, MeshRange, Outline, TerrainView};
use crate::view::View;

const PATCH_INDICES: u32 = PATCH_CELLS * PATCH_CELLS * 6;

#[derive(Clone)]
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

#[derive(Clone)]
pub(super) struct Call {
    pub state: Arc<PassState>,
    pub pass_index: usize,
    pub mirrored: bool,
    pub geometry: Geometry,
    pub elements: Elements,
    /// Which half of [`PipelineKey::split`](super::pipelines::PipelineKey::split) it is in a lit pass. Any
    /// other pass draws the second as a whole.
    pub half: Option<usize>,
    pub vertices: wgpu::BindGroup,
    pub indices: wgpu::Buffer,
    /// For passes that need only positions.
    pub outline: Option<Outline>,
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

/// What objects must have in common to be drawn by one command that the CPU writes.
#[derive(Clone, PartialEq)]
struct Alike {
    range: MeshRange,
    state: Arc<PassState>,
    pass_index: usize,
    mirrored: bool,
    /// For those that are skinned or morphed.
    rig: Option<wgpu::Buffer>,
}

/// Its depth, what decides between equal depths, its instance, and how it is drawn.
type Blended = (f32, u32, [u32; 2], Alike);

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
        let lod_error = if self.all_wireframe { 0.0 } else { view.lod_error(self.mesh_detail) };
        self.culler.cull(recorder, scene, &uniform, uses, lod_error);

        let mut calls = Vec::new();
        let batches = &scene.groups.batches;
        for run in &batches.runs {
            let commands =
                Commands::Indirect { buffer: batches.commands.clone(), offset: run.byte_offset, count: run.count };
            let key = &run.key;
            let instances = (&scene.chunks.matrices, Slice::whole(&batches.visible));
            let call = self.mesh_call(recorder, scene, (key.mesh, &key.state, None), instances, commands);
            calls.push(Call { pass_index: key.pass, mirrored: key.mirrored, ..call });
        }
        if let Phase::Occluders(_) = uses.phase {
            self.add_terrain(recorder, scene, view, terrain, &mut calls);
            calls.retain(|call| call.state.occludes());
            return DrawList(calls);
        }
        let mut sorted = Vec::new();
        for draw in scene.poses.select(view, lod_error) {
            recorder.stats.objects_visible += u64::from(uses.color) * (draw.members.len() * draw.passes.len()) as u64;
            let opaque = draw.passes.iter().take_while(|pass| !pass.state.blended).count();
            for (pass_index, pass) in draw.passes.iter().enumerate() {
                let what = Alike {
                    range: draw.range,
                    state: pass.state.clone(),
                    pass_index,
                    mirrored: draw.mirrored,
                    rig: Some(draw.rig.clone()),
                };
                if pass_index < opaque {
                    let instances: Vec<_> = draw.members.iter().map(|(row, _)| [*row, pass.row]).collect();
                    let slice = recorder.push_all(&instances);
                    let call = self.direct_call(recorder, scene, &what, slice, 0..instances.len() as u32);
                    let outline = draw.outline.filter(|_| !pass.state.shadow_depends_on_material()).cloned();
                    calls.push(Call { outline, ..call });
                } else {
                    sorted.extend(draw.members.iter().map(|&(row, depth)| (depth, row, [row, pass.row], what.clone())));
                }
            }
        }
        // Leaves lie many deep and hide much of the ground, so their depth comes before all that is lit.
        let scatter = scene.scatters.select(recorder, view, terrain, uses, &self.culler.counters, self.all_wireframe);
        let scatter: Vec<_> = scatter.into_iter().map(|draw| self.scatter_call(recorder, scene, draw)).collect();
        calls.extend(
            scatter.iter().filter(|call| call.half.is_some()).map(|call| Call { half: Some(0), ..call.clone() }),
        );
        calls.extend(scatter);
        self.add_terrain(recorder, scene, view, terrain, &mut calls);
        // In a shadow nothing is lit, and a hill may as well hide the leaves behind it.
        let is_leaf = |call: &Call| view.casters_only == 1 && call.state.pipeline.masked;
        calls.sort_by_key(|call| (call.state.blended, call.state.order, call.pass_index, is_leaf(call)));
        if uses.color > 0 {
            self.add_sorted(recorder, scene, view, sorted, &mut calls);
        }
        DrawList(calls)
    }

    fn add_terrain(
        &self,
        recorder: &mut Recorder,
        scene: &mut GpuScene,
        view: &View,
        terrain: TerrainView,
        calls: &mut Vec<Call>,
    ) {
        for draw in scene.terrains.select(recorder, view, terrain) {
            calls.push(Call {
                state: draw.state,
                pass_index: draw.pass_index,
                mirrored: draw.mirrored,
                geometry: Geometry::Terrain,
                elements: Elements::default(),
                half: None,
                outline: None,
                vertices: recorder.bind(&self.layouts.terrain, &draw.bindings),
                indices: self.patch_indices.clone(),
                instances: draw.patches,
                commands: Commands::Direct { indices: 0..PATCH_INDICES, instances: 0..draw.count },
            });
        }
    }

    /// A first pass that is not mirrored. `instances` name rows of the matrices before them.
    fn mesh_call(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        (mesh, state, rig): (MeshRange, &Arc<PassState>, Option<&wgpu::Buffer>),
        (matrices, instances): (&impl Bindable, Slice),
        commands: Commands,
    ) -> Call {
        let page = scene.resources.meshes.page(mesh.page);
        let words = rig.unwrap_or(&page.indices);
        let bindings = bindings![0 => matrices, 1 => page.places, 2 => page.attributes, 3 => page.indices, 4 => words];
        Call {
            state: state.clone(),
            pass_index: 0,
            mirrored: false,
            geometry: if rig.is_some() { Geometry::Posed } else { Geometry::Mesh },
            elements: mesh.elements,
            half: None,
            vertices: recorder.bind(&self.layouts.mesh, bindings),
            indices: page.indices.clone(),
            outline: None,
            instances,
            commands,
        }
    }

    /// Some of the objects that the CPU has listed in `instances`.
    fn direct_call(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        what: &Alike,
        instances: Slice,
        which: Range<u32>,
    ) -> Call {
        let Alike { range, pass_index, mirrored, .. } = *what;
        let matrices = if what.rig.is_some() { &scene.poses.rows } else { &scene.chunks.matrices };
        let call = self.mesh_call(
            recorder,
            scene,
            (range, &what.state, what.rig.as_ref()),
            (matrices, instances),
            Commands::direct(range, which),
        );
        Call { pass_index, mirrored, ..call }
    }

    fn scatter_call(&self, recorder: &mut Recorder, scene: &GpuScene, draw: ScatterDraw) -> Call {
        let commands = Commands::Indirect { buffer: draw.commands, offset: draw.offset, count: 1 };
        let instances = (&draw.matrices, Slice::whole(&draw.visible));
        Call {
            pass_index: draw.pass_index,
            half: draw.is_split.then_some(1),
            ..self.mesh_call(recorder, scene, (draw.range, &draw.pass.state, None), instances, commands)
        }
    }

    /// A list of just these.
    pub fn list_of(&self, recorder: &mut Recorder, scene: &GpuScene, lones: Vec<Lone>) -> DrawList {
        let call = |Lone { range, pass, matrices }| {
            let rows = 0..matrices.len() as u32;
            let matrices = recorder.push_all(&matrices.iter().map(MatrixRow::new).collect::<Vec<_>>());
            let instances = recorder.push_all(&rows.clone().map(|row| [row, pass.row]).collect::<Vec<_>>());
            self.mesh_call(
                recorder,
                scene,
                (range, &pass.state, None),
                (&matrices, instances),
                Commands::direct(range, rows),
            )
        };
        DrawList(lones.into_iter().map(call).collect())
    }

    /// Blended objects, farthest first. Neighbours in that order are still drawn as instances.
    fn add_sorted(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        view: &View,
        mut items: Vec<Blended>,
        calls: &mut Vec<Call>,
    ) {
        let posed = items.len();
        for group in scene.groups.sorted() {
            let passes = || group.passes.iter().enumerate().filter(|(_, pass)| pass.batches.is_empty());
            for (slot, (row, matrix, instance)) in
                group.members.iter().filter_map(|&slot| Some((slot, scene.chunks.get(slot)?)))
            {
                let bounds = group.bounds.transformed(&matrix.affine());
                if view.sees_layer(instance.layer()) && view.sees(&bounds) {
                    let (depth, range, mirrored) =
                        (view.depth_of(bounds.center().into()), group.range, group.is_mirrored());
                    items.extend(passes().map(|(pass_index, pass)| {
                        (
                            depth,
                            slot,
                            [row, pass.material],
                            Alike { range, state: pass.state.clone(), pass_index, mirrored, rig: None },
                        )
                    }));
                }
            }
        }
        if items.is_empty() {
            return;
        }
        items.sort_unstable_by(|a, b| {
            a.3.state
                .order
                .cmp(&b.3.state.order)
                .then(b.0.total_cmp(&a.0))
                .then((a.1, a.3.pass_index).cmp(&(b.1, b.3.pass_index)))
        });
        recorder.stats.objects_visible += (items.len() - posed) as u64;

        let instances = recorder.push_all(&items.iter().map(|item| item.2).collect::<Vec<_>>());
        let mut first = 0;
        for alike in items.chunk_by(|a, b| a.3 == b.3) {
            let end = first + alike.len() as u32;
            calls.push(self.direct_call(recorder, scene, &alike[0].3, instances.clone(), first..end));
            first = end;
        }
    }
}
