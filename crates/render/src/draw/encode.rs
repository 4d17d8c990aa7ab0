//! Recording draw calls in a pass.

use orogen_scene::{Fill, Rect};

use super::list::Commands;
use super::pipelines::PipelineKey;
use super::{DrawCall, Drawer, Target};
use crate::gpu::{Gpu, Recorder};
use crate::surface::PassState;
use crate::view::View;

impl Drawer<'_> {
    /// Records draw calls in a pass. For a forward target, the caller must have set the lighting's bind group. For a
    /// shadow map, calls that cast no shadow are skipped.
    pub fn draw<'c>(
        &mut self,
        recorder: &mut Recorder,
        pass: &mut wgpu::RenderPass,
        calls: impl IntoIterator<Item = &'c DrawCall>,
        view: &View,
        target: Target,
    ) {
        let is_shadow = target == Target::Shadow;
        let casts = |call: &DrawCall| call.pass_index == 0 && call.state.casts_shadows && call.elements.are_triangles();
        let (is_wireframe, has_stencil) = (self.frame.is_wireframe(), recorder.has_stencil);
        let keyed = calls.into_iter().filter(|call| !is_shadow || casts(call)).map(|call| {
            let is_wire =
                (is_wireframe || call.state.pipeline.fill == Fill::Wireframe) && call.elements.are_triangles();
            (call, is_wire, PipelineKey::new(call, is_wire, target, has_stencil))
        });
        let keyed: Vec<_> = keyed.collect();
        // Start compiling every missing pipeline before waiting for the first.
        let pipelines = &mut self.resources.pipelines;
        keyed.iter().for_each(|(call, _, key)| pipelines.announce(recorder, &self.frame, *key, call));

        let (uniform, materials) = (recorder.push(*view), &self.scene.resources.materials);
        let layout = &self.resources.layouts.view;
        pass.set_bind_group(0, &recorder.bind(layout, bindings![0 => uniform, 1 => materials.rows]), &[]);
        for (call, is_wire, key) in keyed {
            pass.set_pipeline(&pipelines.get(recorder, &self.frame, key, &call.state.program));
            pass.set_bind_group(1, &call.vertices, &[]);
            pass.set_bind_group(2, &*call.state.textures, &[]);
            let shadow_indices = call.shadow_indices.as_ref().filter(|_| is_shadow);
            let (index_buffer, skipped) = match shadow_indices {
                _ if is_wire => (self.resources.wire_indices.for_page(&recorder.gpu, &call.indices), 0),
                Some(shadow) => (&shadow.indices, shadow.first),
                None => (&call.indices, 0),
            };
            pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_vertex_buffer(0, call.instances.as_wgpu());
            if !is_shadow {
                set_dynamic_state(pass, &call.state, view);
            }

            match &call.commands {
                Commands::Indirect { buffer, offset, count } => {
                    recorder.stats.draws += u64::from(*count);
                    pass.multi_draw_indexed_indirect(buffer, *offset, *count);
                }
                Commands::Direct { indices, instances } => {
                    recorder.stats.draws += 1;
                    recorder.stats.triangles +=
                        indices.len() as u64 / 3 * instances.len() as u64 * u64::from(call.elements.are_triangles());
                    let [start, end] =
                        [indices.start, indices.end].map(|at| if is_wire { 2 * at } else { at - skipped });
                    pass.draw_indexed(start..end, 0, instances.clone());
                }
            }
        }
        if !is_shadow {
            pass.set_scissor_rect(0, 0, view.size.x as u32, view.size.y as u32);
        }
    }
}

/// The index buffer for wireframe, which holds 0, 1, 2 and so on. A non-indexed draw would be enough, except that in an
/// indirect draw Direct3D's `vertex_index` leaves out the first vertex.
#[derive(Default)]
pub(super) struct WireIndices(Option<wgpu::Buffer>);

impl WireIndices {
    /// A buffer with two entries for each of a page's indices.
    fn for_page(&mut self, gpu: &Gpu, indices: &wgpu::Buffer) -> &wgpu::Buffer {
        let size = 2 * indices.size();
        self.0.take_if(|buffer| buffer.size() < size);
        self.0.get_or_insert_with(|| {
            let buffer = gpu.buffer("wireframe indices", size, wgpu::BufferUsages::INDEX);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&Vec::from_iter(0..(size / 4) as u32)));
            buffer
        })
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
