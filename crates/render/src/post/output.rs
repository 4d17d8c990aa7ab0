//! Putting what a camera drew in its place in the picture.

use glam::UVec4;
use orogen_scene::{Antialiasing, ToneMapping};
use wgpu::TextureView;

use super::bloom;
use crate::ViewMode;
use crate::cameras::Shot;
use crate::gpu::{Bindings, FULLSCREEN, Recorder, SimplePipeline, Wgsl, color_attachment};
use crate::shadows::ShadowMaps;

pub(crate) static OUTPUT: Wgsl = Wgsl { name: "output", parts: &[FULLSCREEN, include_str!("output.wgsl")] };

/// A rectangle of a texture that a camera fills.
pub(crate) struct Destination {
    pub texture: TextureView,
    /// Left, top, width and height.
    pub area: UVec4,
    /// Whether this is the first camera to draw there in this frame, and so has to clear it.
    pub is_first: bool,
    /// Whether it gets light as it is, before exposure and every effect.
    pub is_linear: bool,
}

impl Destination {
    fn fill(&self, recorder: &mut Recorder, entry: &'static str, blend: bool, bindings: &Bindings) {
        let load = if self.is_first { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
        let pass = &mut recorder.render_pass(entry, Some(color_attachment(&self.texture, load)), None);
        let area = self.area.as_vec4();
        pass.set_viewport(area.x, area.y, area.z, area.w, 0.0, 1.0);
        let blend = blend.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        recorder.draw_simple(
            pass,
            SimplePipeline { blend, ..SimplePipeline::fullscreen(&OUTPUT, entry, self.texture.texture().format()) },
            bindings,
            3,
        );
    }
}

/// `shadows` is `None` in the views of measurements.
pub(crate) fn draw(recorder: &mut Recorder, drawn: &TextureView, shot: &Shot, shadows: Option<&ShadowMaps>) {
    let Shot { camera, destination, mode, .. } = shot;
    let (size, linear) = (shot.view.size.as_uvec2(), recorder.linear.clone());
    let is_graded = !destination.is_linear && shadows.is_some();
    let strength = if is_graded { camera.bloom } else { 0.0 };
    let tone_mapping = match camera.tone_mapping {
        ToneMapping::Neutral if is_graded => 1,
        ToneMapping::Agx if is_graded => 2,
        _ => 0,
    };
    let grade = recorder.push([strength.to_bits(), tone_mapping, camera.overlay.into()]);

    let Some(shadows) = shadows else {
        return destination.fill(recorder, "copy_data", false, bindings![0 => grade, 1 => drawn]);
    };
    if *mode == ViewMode::ShadowMaps {
        return destination.fill(
            recorder,
            "show_shadow_maps",
            false,
            bindings![4 => shadows.cascade_maps, 5 => shadows.atlas],
        );
    }
    let glow = if strength > 0.0 { bloom::draw(recorder, drawn, size) } else { drawn.clone() };
    let bindings = bindings![0 => grade, 1 => drawn, 2 => glow, 3 => linear];
    if camera.antialiasing == Antialiasing::Fxaa && is_graded {
        let developed = recorder.target("before FXAA", size, destination.texture.texture().format(), 1);
        recorder.filter(&OUTPUT, "develop", bindings, &developed);
        destination.fill(recorder, "fxaa", camera.overlay, bindings![1 => developed, 3 => linear]);
    } else {
        destination.fill(recorder, "develop", camera.overlay, bindings);
    }
}
