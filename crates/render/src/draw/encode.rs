//! Recording draw calls in a pass.

use orogen_scene::{Fill, Rect};

use super::list::Commands;
use super::pipelines::PipelineKey;
use super::{DrawCall, Drawer, Target};
use crate::gpu::Recorder;
use crate::surface::PassState;
use crate::view::View;

impl Drawer<'_> {
    /// Records calls in a pass. For a forward target, the caller has set the lighting's bind group. A shadow map gets
    /// only those that cast shadows.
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
        // All that are missing start building before the first is waited for.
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
            let (index_buffer, skipped) = shadow_indices.map_or((&call.indices, 0), |it| (&it.indices, it.first));
            pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_vertex_buffer(0, call.instances.as_wgpu());
            if !is_shadow {
                set_dynamic_state(pass, &call.state, view);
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
        if !is_shadow {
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
