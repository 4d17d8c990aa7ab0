//! Lights particles in compute, and draws them as quads. They sample the camera's depth instead of using the depth
//! test, which gives them soft edges.

use glam::Vec2;

use super::specks::{self, SPECKS};
use super::{ActiveSystem, PARTICLE};
use crate::gpu::{HDR, Recorder, SimplePipeline, Slice, Wgsl};
use crate::lighting::CameraLighting;
use crate::settings::FrameInfo;
use crate::surface::{LAMP, SHADING, SURROUNDINGS, TYPES};
use crate::targets::{Reactive, SceneTargets};
use crate::view::{VIEW, View};

pub(super) const DIAGNOSTICS: &str = "diagnostic(off, derivative_uniformity);\n";
pub(super) const QUAD: &str = include_str!("quad.wgsl");
pub(crate) static SHADE: Wgsl = Wgsl {
    name: "particle lighting",
    parts: &[VIEW, TYPES, SURROUNDINGS, LAMP, SHADING, PARTICLE, QUAD, include_str!("shade.wgsl")],
};
pub(crate) static DRAW: Wgsl =
    Wgsl { name: "particles", parts: &[DIAGNOSTICS, VIEW, PARTICLE, QUAD, include_str!("draw.wgsl")] };

/// As in `particle.wgsl`.
const QUADS: u16 = 64;
/// The size of `Quad` in `quad.wgsl`.
pub(super) const QUAD_BYTES: u64 = 64;

pub(super) fn quad_indices(recorder: &mut Recorder) -> wgpu::Buffer {
    let corners: Vec<u16> = (0..QUADS).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|at| 4 * quad + at)).collect();
    let indices = recorder.gpu.buffer("particle indices", 2 * corners.len() as u64, wgpu::BufferUsages::INDEX);
    recorder.write(&indices, 0, &corners);
    indices
}

impl ActiveSystem {
    /// The sorted list. An unsorted system returns a placeholder that no shader reads.
    fn list(&self) -> &wgpu::Buffer {
        self.order.as_ref().map_or(&self.particles, |order| &order.list)
    }
}

/// Fills the quads of each system for one camera.
pub(super) fn shade(
    recorder: &mut Recorder,
    frame: &FrameInfo,
    systems: &[&ActiveSystem],
    view: &Slice,
    lighting: &CameraLighting,
) {
    let kernel = lighting.kernel(recorder, frame, &SHADE, "shade_particles", 0);
    let pass = &mut recorder.compute_pass("particle lighting");
    for system in systems {
        let bindings =
            bindings![0 => view, 1 => system.row, 2 => system.particles, 3 => system.list(), 4 => system.quads];
        recorder.set_kernel_with(pass, kernel, &[bindings, &lighting.bindings]);
        pass.dispatch_workgroups(system.count.div_ceil(64), 1, 1);
    }
}

/// Draws the particles of each system whose depths are within its range, and whose heights are within the view's.
pub(super) fn draw<'a>(
    recorder: &mut Recorder,
    indices: &wgpu::Buffer,
    slices: impl Iterator<Item = (&'a ActiveSystem, Vec2)>,
    view: &View,
    (targets, mut reactive): (&mut SceneTargets, Option<&mut Reactive>),
) {
    let has_samples = targets.depth.has_samples();
    let greatest = wgpu::BlendComponent {
        operation: wgpu::BlendOperation::Max,
        dst_factor: wgpu::BlendFactor::One,
        ..wgpu::BlendComponent::REPLACE
    };
    // Colour is premultiplied, so one pipeline serves both alpha and additive blending.
    let pipeline = SimplePipeline {
        vertex: "place_corner",
        blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        second_target: reactive
            .is_some()
            .then_some((Reactive::FORMAT, wgpu::BlendState { color: greatest, alpha: greatest })),
        samples: targets.color.sample_count(),
        ..SimplePipeline::fullscreen(&DRAW, if has_samples { "over_samples" } else { "over_pixels" }, HDR)
    };
    let (uniform, depth) = (recorder.push(*view), targets.depth.texture.clone());
    let mut open = None;
    for (system, depths) in slices {
        let bindings = bindings![
            0 => uniform, 1 => system.row, 3 => system.list(), 4 => system.quads, 5 => system.texture.0,
            6 => system.texture.1, 7 + u32::from(has_samples) => depth, 9 => recorder.push([depths, view.heights]),
        ];
        let specks = system.tile_order.as_ref().filter(|_| !has_samples).and_then(|_| {
            open = None;
            specks::paint(recorder, (system, depths), view, bindings)
        });
        let pass = open.get_or_insert_with(|| {
            let colors = [targets.color.attach()].into_iter().chain(reactive.as_mut().map(|it| it.0.attach()));
            let mut pass = recorder.render_pass("particles", colors, None);
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
            pass
        });
        if let Some(specks) = specks {
            let SimplePipeline { wgsl, vertex, fragment, .. } =
                SimplePipeline::fullscreen(&SPECKS, "merge_specks", HDR);
            recorder.draw_simple(
                pass,
                SimplePipeline { wgsl, vertex, fragment, ..pipeline },
                bindings![14 => specks],
                3,
            );
        }
        recorder.set_simple(pass, pipeline, bindings);
        match &system.order {
            Some(order) => pass.draw_indexed_indirect(&order.list, 0),
            None => pass.draw_indexed(0..6 * u32::from(QUADS), 0, 0..system.count.div_ceil(QUADS.into())),
        }
        recorder.stats.draws += 1;
    }
}
