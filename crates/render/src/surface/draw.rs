//! Recording a list of draws in a pass.

use orogen_scene::{Fill, Rect};
use orogen_terrain::PATCH_CELLS;

use super::list::Commands;
use super::pipelines::{PipelineKey, Pipelines};
use super::{DrawList, Layouts, PassState, Target};
use crate::cull::Culler;
use crate::gpu::Recorder;
use crate::scene::GpuScene;
use crate::view::View;

pub(crate) struct Surfaces {
    pub layouts: Layouts,
    pub all_wireframe: bool,
    /// See [`RenderSettings::mesh_detail`](crate::RenderSettings::mesh_detail).
    pub mesh_detail: f32,
    pipelines: Pipelines,
    pub(super) culler: Culler,
    pub(super) patch_indices: wgpu::Buffer,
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
        Self { layouts, all_wireframe: false, mesh_detail: 1.0, pipelines, culler, patch_indices }
    }

    /// Says whether frames follow each other in real time, rather than being read back.
    pub fn set_live(&mut self, is_live: bool) {
        self.pipelines.is_live = is_live;
    }

    pub fn is_live(&self) -> bool {
        self.pipelines.is_live
    }

    pub fn wait_for_pipelines(&mut self) {
        self.pipelines.workshop.finish();
    }

    pub fn end_frame(&mut self) {
        self.pipelines.end_frame();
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

        let kind = (target, recorder.has_stencil);
        for call in list.0.iter().filter(|call| {
            target.has_color() || (call.pass_index == 0 && call.state.casts_shadows && call.elements.are_triangles())
        }) {
            let state = &*call.state;
            let key =
                |fill| PipelineKey::new(state.pipeline, fill, call.mirrored, (call.geometry, call.elements), kind);
            let is_wire =
                (self.all_wireframe || state.pipeline.fill == Fill::Wireframe) && call.elements.are_triangles();
            let half = call.half.filter(|_| matches!(target, Target::Lit(..)) && !is_wire);
            if call.half == Some(0) && half.is_none() {
                continue;
            }
            let [fill, other_fill] =
                if is_wire { [Fill::Wireframe, Fill::Solid] } else { [Fill::Solid, Fill::Wireframe] };
            pass.set_bind_group(1, &call.vertices, &[]);
            pass.set_bind_group(2, &*state.textures, &[]);
            let outline = call.outline.as_ref().filter(|_| !target.has_color() && !is_wire);
            let (index_buffer, skipped) =
                outline.map_or((&call.indices, 0), |outline| (&outline.indices, outline.first));
            pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_vertex_buffer(0, call.instances.as_wgpu());

            if matches!(target, Target::Lit(..)) && call.elements.are_triangles() {
                // Built now, so that switching later doesn't stall. A driver may put off part of
                // the work until the first draw, so in a window there is one, of no pixels.
                let built_before = recorder.stats.pipelines_created;
                let other = self.pipelines.general(recorder, key(other_fill), state);
                if self.pipelines.is_live && recorder.stats.pipelines_created > built_before {
                    pass.set_pipeline(&other);
                    set_dynamic_state(pass, state, view);
                    pass.set_scissor_rect(0, 0, 0, 0);
                    pass.draw(0..6, 0..1);
                }
                if state.pipeline.depth_write && call.pass_index == 0 {
                    let caster = PipelineKey::new(
                        state.pipeline,
                        Fill::Solid,
                        false,
                        (call.geometry, call.elements),
                        (Target::Shadow, false),
                    );
                    self.pipelines.get(recorder, caster, state);
                }
            }
            pass.set_pipeline(&self.pipelines.get(
                recorder,
                half.map_or(key(fill), |half| key(fill).split()[half]),
                state,
            ));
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
                    recorder.stats.triangles +=
                        indices.len() as u64 / 3 * instances.len() as u64 * u64::from(call.elements.are_triangles());
                    if is_wire {
                        pass.draw(2 * indices.start..2 * indices.end, instances.clone());
                    } else {
                        pass.draw_indexed(indices.start - skipped..indices.end - skipped, 0, instances.clone());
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
