//! Turning the scene into draw commands for one view.

use std::ops::Range;
use std::sync::Arc;

use orogen_scene::{Fill, Rect};
use orogen_terrain::PATCH_CELLS;

use super::pipelines::{PipelineKey, Pipelines};
use super::{Geometry, Layouts, PassState, Target};
use crate::cull::{Culler, Uses};
use crate::gpu::{Recorder, Slice};
use crate::scene::{GpuScene, MeshRange, TerrainView};
use crate::view::View;

const PATCH_INDICES: u32 = PATCH_CELLS * PATCH_CELLS * 6;

enum Commands {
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

struct Call {
    state: Arc<PassState>,
    pass_index: usize,
    mirrored: bool,
    geometry: Geometry,
    vertices: wgpu::BindGroup,
    indices: wgpu::Buffer,
    instances: Slice,
    commands: Commands,
}

/// What to draw for a view, in order. It is good until the next view is culled.
pub(crate) struct DrawList(Vec<Call>);

impl DrawList {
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

pub(crate) struct Surfaces {
    pub layouts: Layouts,
    pub all_wireframe: bool,
    /// Whether frames follow each other in real time, rather than being read back.
    pub is_live: bool,
    pipelines: Pipelines,
    culler: Culler,
    patch_indices: wgpu::Buffer,
}

impl Surfaces {
    pub fn new(recorder: &mut Recorder, counters: wgpu::Buffer) -> Self {
        let layouts = Layouts::new(&recorder.gpu);
        // As `corner_vertex` in `terrain.wgsl` has them.
        let side = PATCH_CELLS + 1;
        let cells = (0..PATCH_CELLS * PATCH_CELLS).map(|cell| cell / PATCH_CELLS * side + cell % PATCH_CELLS);
        let indices: Vec<u32> =
            cells.flat_map(|first| [0, side, 1, 1, side, side + 1].map(|corner| first + corner)).collect();
        let patch_indices =
            recorder.gpu.buffer("terrain patch", size_of_val(&indices[..]) as u64, wgpu::BufferUsages::INDEX);
        recorder.write(&patch_indices, 0, &indices);
        let (pipelines, culler) = (Pipelines::new(layouts.clone()), Culler::new(&recorder.gpu, counters));
        Self { layouts, all_wireframe: false, is_live: false, pipelines, culler, patch_indices }
    }

    pub fn end_frame(&mut self) {
        self.pipelines.end_frame();
    }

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
            let (vertices, indices) = self.mesh_page(recorder, scene, key.mesh);
            let (state, instances) = (key.state.clone(), Slice::whole(&batches.visible));
            calls.push(Call {
                state,
                pass_index: key.pass,
                mirrored: key.mirrored,
                geometry: Geometry::Mesh,
                vertices,
                indices,
                instances,
                commands,
            });
        }
        for draw in scene.terrains.select(recorder, view, terrain) {
            calls.push(Call {
                state: draw.pass.state,
                pass_index: draw.pass_index,
                mirrored: draw.mirrored,
                geometry: Geometry::Terrain,
                vertices: recorder.bind(&self.layouts.terrain, &draw.bindings),
                indices: self.patch_indices.clone(),
                instances: draw.patches,
                commands: Commands::Direct { indices: 0..PATCH_INDICES, instances: 0..draw.count },
            });
        }
        calls.sort_by_key(|call| (call.state.blended, call.state.order, call.pass_index));
        if uses.color > 0 {
            self.add_sorted(recorder, scene, view, &mut calls);
        }
        DrawList(calls)
    }

    fn mesh_page(&self, recorder: &mut Recorder, scene: &GpuScene, mesh: MeshRange) -> (wgpu::BindGroup, wgpu::Buffer) {
        let page = scene.resources.meshes.page(mesh.page);
        let bindings = bindings![0 => scene.chunks.matrices, 1 => page.places, 2 => page.attributes, 3 => page.indices];
        (recorder.bind(&self.layouts.mesh, bindings), page.indices.clone())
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
            let (vertices, indices) = self.mesh_page(recorder, scene, group.range);
            let MeshRange { first_index, index_count, .. } = group.range;
            let end = first + alike.len() as u32;
            let commands = Commands::Direct { indices: first_index..first_index + index_count, instances: first..end };
            let (state, instances) = (pass.state.clone(), instances.clone());
            calls.push(Call {
                state,
                pass_index,
                mirrored: group.is_mirrored(),
                geometry: Geometry::Mesh,
                vertices,
                indices,
                instances,
                commands,
            });
            first = end;
        }
    }

    /// Records a list in a pass. For a lit target, the caller has set the lighting bind group.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        pass: &mut wgpu::RenderPass,
        scene: &GpuScene,
        list: &DrawList,
        view: &View,
        target: Target,
    ) {
        let (uniform, materials) = (recorder.push(*view), &scene.resources.materials);
        pass.set_bind_group(0, &recorder.bind(&self.layouts.view, bindings![0 => uniform, 1 => materials.rows]), &[]);

        for call in
            list.0.iter().filter(|call| target.has_color() || (call.pass_index == 0 && call.state.casts_shadows))
        {
            let state = &*call.state;
            let key = |fill| PipelineKey::new(state.pipeline, fill, call.mirrored, call.geometry, target);
            let is_wire = self.all_wireframe || state.pipeline.fill == Fill::Wireframe;
            let [fill, other_fill] =
                if is_wire { [Fill::Wireframe, Fill::Solid] } else { [Fill::Solid, Fill::Wireframe] };
            pass.set_bind_group(1, &call.vertices, &[]);
            pass.set_bind_group(2, &*state.textures, &[]);
            pass.set_index_buffer(call.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_vertex_buffer(0, call.instances.as_wgpu());

            if matches!(target, Target::Lit(..)) {
                // Built now, so that switching later doesn't stall. A driver may put off part of
                // the work until the first draw, so in a window there is one, of no pixels.
                let built_before = recorder.stats.pipelines_created;
                let other = self.pipelines.get(recorder, key(other_fill), state);
                if self.is_live && recorder.stats.pipelines_created > built_before {
                    pass.set_pipeline(other);
                    set_dynamic_state(pass, state, view);
                    pass.set_scissor_rect(0, 0, 0, 0);
                    pass.draw(0..6, 0..1);
                }
                if state.pipeline.depth_write && call.pass_index == 0 {
                    let caster = PipelineKey::new(state.pipeline, Fill::Solid, false, call.geometry, Target::Shadow);
                    self.pipelines.get(recorder, caster, state);
                }
            }
            pass.set_pipeline(self.pipelines.get(recorder, key(fill), state));
            if target.has_color() {
                set_dynamic_state(pass, state, view);
            }

            match &call.commands {
                Commands::Indirect { buffer, offset, count } => {
                    recorder.stats.draws += u64::from(*count);
                    if is_wire {
                        pass.multi_draw_indirect(buffer, *offset, *count);
                    } else {
                        pass.multi_draw_indexed_indirect(buffer, *offset, *count);
                    }
                }
                Commands::Direct { indices, instances } => {
                    recorder.stats.draws += 1;
                    recorder.stats.triangles += indices.len() as u64 / 3 * instances.len() as u64;
                    if is_wire {
                        pass.draw(2 * indices.start..2 * indices.end, instances.clone());
                    } else {
                        pass.draw_indexed(indices.clone(), 0, instances.clone());
                    }
                }
            }
        }
        if target.has_color() {
            pass.set_scissor_rect(0, 0, view.size.x as u32, view.size.y as u32);
        }
    }
}

fn set_dynamic_state(pass: &mut wgpu::RenderPass, state: &PassState, view: &View) {
    let scissor =
        state.scissor.map_or(Rect::FULL, |bits| Rect(bits.map(f32::from_bits))).in_pixels(view.size.as_uvec2());
    pass.set_scissor_rect(scissor.x, scissor.y, scissor.z, scissor.w);
    pass.set_stencil_reference(state.stencil_reference.into());
    let [r, g, b, a] = state.blend_constant.map(|bits| f32::from_bits(bits).into());
    pass.set_blend_constant(wgpu::Color { r, g, b, a });
}
