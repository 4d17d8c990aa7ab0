//! The final passes, which write a camera's result into its viewport of the output.

use glam::{UVec4, Vec3, Vec4Swizzles};
use orogen_scene::{Antialiasing, Camera, Grading, ToneMapping};
use wgpu::TextureView;

use super::effects::{self, ReadyEffect};
use super::taa::History;
use super::{IMAGE, bloom, capture, filter, lens};
use crate::gpu::{Bindings, FULLSCREEN, Recorder, SimplePipeline, Slice, Wgsl, color_attachment, size_of_texture};
use crate::shadows::ShadowMaps;
use crate::targets::Depth;
use crate::view::View;

pub(crate) static OUTPUT: Wgsl = Wgsl { name: "output", parts: &[FULLSCREEN, IMAGE, include_str!("output.wgsl")] };
pub(crate) static FXAA: Wgsl = Wgsl { name: "FXAA", parts: &[IMAGE, include_str!("fxaa.wgsl")] };

gpu_struct! {
    "Grade" in OUTPUT.parts.concat();
    struct Grade {
        unread: [u32; 4],
        balance: Vec3,
        bloom: f32,
        tone_mapping: u32,
        overlay: u32,
        contrast: f32,
        saturation: f32,
        lut_side: f32,
        padding: [u32; 3],
    }
}

fn grade(recorder: &mut Recorder, camera: &Camera, lut: Option<&TextureView>) -> Slice {
    let tone_mapping = match camera.tone_mapping {
        ToneMapping::None => 0,
        ToneMapping::Neutral => 1,
        ToneMapping::Agx => 2,
        ToneMapping::Natural => 3,
    };
    let Grading { contrast, saturation, temperature, tint, .. } = camera.grading;
    // In stops for each channel, and scaled so that grey keeps its luminance.
    let balance = (Vec3::new(0.55, 0.0, -0.85) * temperature + Vec3::new(0.25, -0.35, 0.25) * tint).exp2();
    recorder.push(Grade {
        unread: [0; 4],
        balance: balance / balance.dot(Vec3::new(0.2126, 0.7152, 0.0722)),
        bloom: camera.bloom,
        tone_mapping,
        overlay: camera.overlay.into(),
        contrast,
        saturation,
        lut_side: lut.map_or(0.0, |lut| lut.texture().height() as f32),
        padding: [0; 3],
    })
}

/// The inputs of a camera's final passes.
pub(crate) struct OutputInputs<'a> {
    pub depth: &'a Depth,
    pub history: &'a History,
    pub motion: Option<&'a TextureView>,
    pub effects: &'a [ReadyEffect],
    pub lut: Option<&'a TextureView>,
}

/// A rectangle of a texture that a camera fills.
pub(crate) struct Destination {
    pub texture: TextureView,
    /// Left, top, width and height.
    pub area: UVec4,
    /// Whether this is the first camera to draw to the texture in this frame, and so has to clear it.
    pub is_first: bool,
    /// Whether it receives linear light, without exposure or effects.
    pub is_linear: bool,
}

impl Destination {
    fn fill(&self, recorder: &mut Recorder, entry: &'static str, blend: bool, bindings: &Bindings) {
        let covers_all = !blend && self.area.zw() == size_of_texture(&self.texture) && entry != "copy_data";
        let load =
            if self.is_first && !covers_all { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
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

    /// Copies a data view (albedo, normals or depth) to the destination.
    pub fn copy_data(&self, recorder: &mut Recorder, camera: &Camera, data: &TextureView) {
        let bindings = bindings![0 => grade(recorder, camera, None), 8 => data];
        self.fill(recorder, "copy_data", false, bindings);
    }

    pub fn show_shadow_maps(&self, recorder: &mut Recorder, shadows: &ShadowMaps) {
        self.fill(recorder, "show_shadow_maps", false, bindings![4 => shadows.cascade_maps, 5 => shadows.atlas]);
    }

    /// Runs the final passes in order: lens blurs, post effects on linear light, bloom, tone mapping, FXAA, and the
    /// remaining post effects.
    pub fn finish(
        &self,
        recorder: &mut Recorder,
        (camera, view): (&Camera, &View),
        mut light: TextureView,
        OutputInputs { depth, history, motion, effects, lut }: OutputInputs,
    ) {
        let is_blurred = camera.depth_of_field.is_some() || camera.motion_blur > 0.0;
        let metres = (is_blurred || !effects.is_empty()).then(|| capture::steady_depth(recorder, view, depth, history));
        if let Some(metres) = metres.as_ref().filter(|_| is_blurred) {
            light = lens::blur(recorder, (camera, view), light, (metres, motion));
        }
        let run_effects = |recorder: &mut Recorder, picture: TextureView, before_tone_mapping: bool| {
            let Some(metres) = &metres else { return picture };
            let effects = effects.iter().filter(|effect| effect.before_tone_mapping == before_tone_mapping);
            effects::run(recorder, effects, (camera, view), (picture, metres))
        };
        let light = run_effects(recorder, light, true);
        let glow = if camera.bloom > 0.0 { bloom::compute(recorder, &light) } else { light.clone() };
        let (grading, linear) = (
            bindings![0 => grade(recorder, camera, lut), 2 => glow, 3 => lut.unwrap_or(&glow)],
            recorder.linear.clone(),
        );
        let has_fxaa = camera.antialiasing == Antialiasing::Fxaa;
        if !has_fxaa && effects.iter().all(|effect| effect.before_tone_mapping) {
            let bindings = [grading, &bindings![8 => light, 9 => linear][..]].concat();
            return self.fill(recorder, "tone_map", camera.overlay, &bindings);
        }
        let size = if has_fxaa { size_of_texture(&light) } else { self.area.zw() };
        let mut picture = filter(recorder, (&OUTPUT, "tone_map_texels"), &light, grading, size);
        if has_fxaa {
            picture = filter(recorder, (&FXAA, "fxaa"), &picture, &[], self.area.zw());
        }
        let picture = run_effects(recorder, picture, false);
        self.fill(recorder, "copy", camera.overlay, bindings![8 => picture, 9 => linear]);
    }
}
