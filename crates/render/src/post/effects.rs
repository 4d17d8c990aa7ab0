//! Users' post effects: each is a WGSL function, run in compute for every pixel.

use std::fmt::Write;
use std::sync::Arc;

use orogen_core::{AssetId, Handle, Result};
use orogen_scene::{Camera, PostEffect, Shader};
use wgpu::TextureView;

use crate::gpu::{Compiled, HDR, Module, Recent, Recorder, Resource, size_of_texture};
use crate::scene::Resources;
use crate::surface::{UserWgsl, parameter_declarations, parameter_values};
use crate::view::{VIEW, View};

/// The first binding of an effect's textures and samplers.
const FIRST_TEXTURE: u32 = 7;

type Pipeline = Arc<Compiled<wgpu::ComputePipeline>>;

fn declarations(effect: &PostEffect) -> String {
    let mut text = parameter_declarations(&effect.parameters);
    for (slot, name) in (FIRST_TEXTURE..).step_by(2).zip(effect.textures.keys()) {
        let _ = writeln!(
            text,
            "@group(0) @binding({slot}) var engine_map_{slot}: texture_2d<f32>;\n\
             @group(0) @binding({}) var engine_sampler_{slot}: sampler;\n\
             fn sample_{name}(uv: vec2f) -> vec4f {{ return textureSampleLevel(engine_map_{slot}, engine_sampler_{slot}, uv, 0.0); }}",
            slot + 1
        );
    }
    text
}

/// The whole shader of an effect, if it is valid.
pub(crate) fn checked_source(effect: &PostEffect, shader: &Handle<Shader>) -> Result<String> {
    let (declarations, source) = (&declarations(effect), &shader.get().source);
    let text = [VIEW, include_str!("effect.wgsl"), declarations, source].concat();
    let functions = &[("effect", "fn effect(uv: vec2f) -> vec3f")];
    UserWgsl { shader, source, declarations, owner: "post effect", functions }.validate(&text)?;
    Ok(text)
}

/// An effect that is ready to run in this frame.
pub(crate) struct ReadyEffect {
    pub before_tone_mapping: bool,
    pipeline: Pipeline,
    bindings: Vec<(u32, Resource)>,
}

/// A shader with one set of declarations.
#[derive(Default)]
struct Entry {
    /// The version that was last compiled, whether or not that worked.
    tried: Option<Arc<Shader>>,
    /// The last version that worked.
    pipeline: Option<Pipeline>,
}

#[derive(Default)]
pub(crate) struct PostEffects(Recent<(AssetId, String), Entry>);

impl PostEffects {
    /// Compiles the effects that are new or edited. An effect with an error is reported once, and keeps its last
    /// working version.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        effects: &[PostEffect],
    ) -> Vec<ReadyEffect> {
        let ready = |effect: &PostEffect| {
            let shader = effect.shader.as_ref()?;
            let entry = self.0.get((shader.id(), declarations(effect)), Entry::default);
            if !effect.enabled {
                return None;
            }
            if entry.tried.replace(shader.get()).is_none_or(|tried| !Arc::ptr_eq(&tried, &shader.get())) {
                match checked_source(effect, shader) {
                    Ok(source) => {
                        let module = Module::new(recorder.gpu.shader("post effect", &source), &source);
                        entry.pipeline = Some(Arc::new(module.compute(&recorder.gpu, "post_effect", None)));
                        recorder.stats.pipelines_created += 1;
                    }
                    Err(error) => recorder.report(&error),
                }
            }
            let mut bindings = bindings![1 => recorder.push(parameter_values(&effect.parameters))].to_vec();
            for (slot, texture) in (FIRST_TEXTURE..).step_by(2).zip(effect.textures.values()) {
                let (view, sampler) = resources.texture(recorder, texture).map_err(|it| recorder.report(&it)).ok()?;
                bindings.extend_from_slice(bindings![slot => view, slot + 1 => sampler]);
            }
            Some(ReadyEffect {
                before_tone_mapping: effect.before_tone_mapping,
                pipeline: entry.pipeline.clone()?,
                bindings,
            })
        };
        effects.iter().filter_map(ready).collect()
    }

    pub fn end_frame(&mut self) {
        self.0.end_frame();
    }
}

/// Runs effects one after another, and returns the last one's output. `depth` is in metres.
pub(super) fn run<'a>(
    recorder: &mut Recorder,
    effects: impl Iterator<Item = &'a ReadyEffect>,
    (camera, view): (&Camera, &View),
    (picture, depth): (TextureView, &TextureView),
) -> TextureView {
    effects.fold(picture, |source, effect| {
        let size = size_of_texture(&source);
        let mut output = recorder.target("post effect", size, HDR, 1);
        if output == source {
            output = recorder.target("next post effect", size, HDR, 1);
        }
        let is_overlay = recorder.push(u32::from(camera.overlay));
        let own = bindings![
            0 => recorder.push(*view), 2 => source, 3 => recorder.linear, 4 => depth, 5 => output, 6 => is_overlay,
        ];
        let pass = &mut recorder.compute_pass("post effect");
        recorder.set_compiled(pass, &effect.pipeline, &[&[own, &effect.bindings[..]].concat()]);
        pass.dispatch_workgroups(size.x.div_ceil(8), size.y.div_ceil(8), 1);
        output
    })
}
