//! The opaque stage: culling, depth, the G-buffer, ambient occlusion, lighting and decals.
//!
//! Materials are drawn by their `order`. Most are *standard*: they only replace what is behind them, so their lighting
//! can be deferred. The run of standard materials around order 0 goes through the G-buffer, or with MSAA through a
//! depth prepass. Materials before or after that run are forward shaded. So a stencil mask or a wireframe keeps its
//! place in the order, and costs the rest of the scene nothing.

use std::ops::Range;

use orogen_scene::Camera;

use crate::cull::{CullOptions, HiZ, Phase};
use crate::deferred::{Deferred, DeferredInputs, draw_decals};
use crate::draw::{DrawCall, DrawList, Drawer, Forward, Target};
use crate::environment::EnvironmentMaps;
use crate::gpu::Recorder;
use crate::indirect::IndirectLight;
use crate::lighting::{CameraLighting, occlusion};
use crate::scene::TerrainView;
use crate::settings::FrameInfo;
use crate::targets::{GBuffer, SceneTargets};
use crate::view::View;

/// What shows where nothing is drawn.
#[derive(Clone, Copy)]
pub(super) enum Background<'a> {
    /// Whatever the colour target is cleared to.
    Clear,
    Drawn(&'a EnvironmentMaps),
}

/// What the opaque stage of one view reads.
pub(super) struct Opaque<'a> {
    pub view: &'a View,
    pub detail: TerrainView<'a>,
    /// `None` for data views.
    pub lighting: Option<&'a CameraLighting>,
    pub background: Background<'a>,
    /// `None` for no occlusion culling.
    pub hi_z: Option<&'a HiZ>,
    /// The camera whose ambient occlusion to add, if any.
    pub occlusion: Option<&'a Camera>,
    /// The indirect light, with the index of this jittered frame and the number of them.
    pub indirect: Option<(&'a IndirectLight, [u32; 2])>,
    /// The options for the final cull. This stage sets their phase.
    pub options: CullOptions<'a>,
}

/// What later stages need from the opaque stage.
pub(super) struct OpaqueResult {
    /// The draw list, including the transparent things that are still to draw.
    pub list: DrawList,
    /// The lighting, with ambient occlusion and indirect light bound.
    pub lighting: Option<CameraLighting>,
}

/// The pipeline target for forward passes that draw into `targets`.
pub(super) fn forward_target(lighting: Option<&CameraLighting>, targets: &SceneTargets, follows_depth: bool) -> Target {
    let (samples, has_motion) = (targets.color.sample_count(), targets.motion.is_some());
    lighting.map_or(Target::Data, |it| {
        Target::Forward(Forward { samples, features: it.features, has_motion, follows_depth })
    })
}

/// Begins a pass for a [`forward_target`].
pub(super) fn begin_forward(
    recorder: &mut Recorder,
    drawer: &Drawer,
    label: &'static str,
    lighting: Option<&CameraLighting>,
    targets: &mut SceneTargets,
) -> wgpu::RenderPass<'static> {
    let mut pass = targets.begin_pass(recorder, label);
    if let Some(lighting) = lighting {
        pass.set_bind_group(3, &recorder.bind(&drawer.layouts().lighting, &lighting.bindings), &[]);
    }
    pass
}

/// Splits calls that are sorted by order into three parts: before the run of standard materials, that run, and after
/// it.
fn standard_run(
    calls: &[DrawCall],
    is_standard: impl Fn(&DrawCall) -> bool,
) -> (Range<usize>, Vec<&DrawCall>, Vec<&DrawCall>) {
    let last_before = calls.iter().rev().find(|call| call.state.order < 0 && !is_standard(call));
    let start = last_before.map_or(0, |last| calls.partition_point(|call| call.state.order <= last.state.order));
    let first_after = calls[start..].iter().find(|call| !is_standard(call)).map_or(i32::MAX, |call| call.state.order);
    let (run, after) = calls[start..].iter().partition(|call| call.state.order <= first_after && is_standard(call));
    (0..start, run, after)
}

impl Opaque<'_> {
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        deferred: &mut Deferred,
        targets: &mut SceneTargets,
    ) -> OpaqueResult {
        let (view, samples, is_wireframe) = (self.view, targets.color.sample_count(), drawer.frame.is_wireframe());
        let is_deferred = self.lighting.is_some() && samples == 1 && !is_wireframe;
        let is_standard = |call: &DrawCall| !is_wireframe && call.can_wait_for_light(is_deferred, samples);
        let mut gbuffer = is_deferred.then(|| GBuffer::new(recorder, view.size.as_uvec2()));
        let (has_motion, has_emissive) = (targets.motion.is_some(), drawer.scene().resources.summary.has_emissive);
        let geometry_target =
            if is_deferred { Target::GBuffer { has_motion, has_emissive } } else { Target::Depth(samples) };
        drawer.expect_targets(
            is_deferred.then_some(geometry_target),
            Some(forward_target(self.lighting, targets, false)),
        );
        let mut draw_geometry = |recorder: &mut Recorder,
                                 drawer: &mut Drawer,
                                 targets: &mut SceneTargets,
                                 calls: Vec<&DrawCall>,
                                 is_first| {
            gbuffer.iter_mut().filter(|_| is_first && targets.depth.is_drawn()).for_each(GBuffer::clear);
            let leaves = calls.iter().copied().filter(|call| is_deferred && call.wants_depth_first());
            if leaves.clone().next().is_some() {
                let pass = &mut recorder.render_pass("depth of leaves", None, Some(targets.depth.attach()));
                drawer.draw(recorder, pass, leaves, view, Target::Depth(1));
            }
            let motion = targets.motion.as_mut().filter(|_| is_deferred).map(|motion| motion.0.attach());
            let colors = gbuffer.iter_mut().flat_map(GBuffer::attach).chain(motion);
            let label = match (is_deferred, is_first) {
                (true, true) => "G-buffer",
                (true, false) => "G-buffer, late",
                (false, _) => "depth prepass",
            };
            let pass = &mut recorder.render_pass(label, colors, Some(targets.depth.attach()));
            drawer.draw(recorder, pass, calls, view, geometry_target);
        };

        // The early phase draws the occluders, and the late one what they do not hide.
        let mut background = self.background;
        let early = self.hi_z.map(|hi_z| {
            let options = CullOptions { depth: 1, color: 0, phase: Phase::Early(hi_z), ..self.options };
            let list = drawer.cull(recorder, view, self.detail, options);
            let (before, run, _) = standard_run(&list.opaque, is_standard);
            self.draw_before(recorder, drawer, &list.opaque[before], &mut background, targets);
            draw_geometry(recorder, drawer, targets, run, true);
            hi_z.build(recorder, &targets.depth);
            list
        });
        let late = |hi_z| if is_deferred { Phase::Late(hi_z) } else { Phase::AllVisible(hi_z) };
        let has_prepass = !is_deferred && (self.occlusion.is_some() || self.indirect.is_some());
        let options = CullOptions {
            depth: self.options.depth + u32::from(has_prepass),
            phase: self.hi_z.map_or(Phase::Only, late),
            lists_cards: is_deferred && Deferred::can_draw_cards(view),
            ..self.options
        };
        let list = drawer.cull(recorder, view, self.detail, options);
        let (before, run, after) = standard_run(&list.opaque, is_standard);
        if early.is_none() {
            self.draw_before(recorder, drawer, &list.opaque[before], &mut background, targets);
        }
        let needs_depth = |call: &DrawCall| is_deferred || has_prepass || (call.is_masked() && self.lighting.is_some());
        let is_drawn = |call: &DrawCall| early.is_some() && call.state.is_first();
        let calls = run.iter().copied().filter(|it| needs_depth(it) && !is_drawn(it)).collect();
        draw_geometry(recorder, drawer, targets, calls, early.is_none());
        gbuffer.iter().for_each(|gbuffer| deferred.draw_cards(recorder, view, &list.cards, gbuffer, targets));
        let drawn_early = early.as_ref().filter(|_| is_deferred);
        let patches = list.terrain_patches + drawn_early.map_or(0, |early| early.terrain_patches);
        recorder.stats.terrain_patches += patches * u64::from(self.options.color);

        let occlusion = self.occlusion.map(|camera| occlusion::compute(recorder, view, camera, &targets.depth));
        let lighting =
            self.lighting.map(|it| occlusion.as_ref().map_or_else(|| it.clone(), |ao| it.with_occlusion(ao)));
        let lighting = lighting.map(|it| match self.indirect {
            Some((indirect, turn)) => {
                let surfaces = (&targets.depth, gbuffer.as_ref());
                it.with_indirect(&indirect.compute(recorder, (&drawer.frame, view, turn), surfaces, &it))
            }
            None => it,
        });
        let mut surfaces = None;
        match (&gbuffer, &lighting, background) {
            (Some(gbuffer), Some(lighting), _) => {
                let (background, output) = match background {
                    Background::Drawn(maps) => (Some(maps), targets.color.overwritten()),
                    Background::Clear => (None, targets.color.cleared(recorder)),
                };
                let terrains = drawn_early.into_iter().chain([&list]).flat_map(|list| &list.terrains).collect();
                let FrameInfo { settings, is_live, .. } = drawer.frame;
                let is_wanted = settings.terrain_caching.unwrap_or(!recorder.gpu.is_software());
                // The water's reflection is too small to gain from the cache.
                let caches_terrain = is_live && is_wanted && self.options.color > 0;
                let inputs = DeferredInputs {
                    view,
                    gbuffer,
                    depth: &targets.depth,
                    terrains,
                    caches_terrain,
                    lighting,
                    background,
                };
                let ground = deferred.light(recorder, &drawer.frame, drawer.scene(), &inputs, &output);
                surfaces = Some([gbuffer.surfaces.view.clone(), ground]);
                background.iter().filter(|_| is_live).for_each(|maps| maps.prefetch(recorder));
            }
            (_, Some(lighting), Background::Drawn(maps)) => maps.draw(recorder, view, &lighting.bindings, targets),
            _ => {}
        }

        let unlit: Vec<_> = run.into_iter().filter(|call| !is_deferred || call.state.pipeline.has_clearcoat).collect();
        if !unlit.is_empty() || !after.is_empty() {
            let pass = &mut begin_forward(recorder, drawer, "forward", lighting.as_ref(), targets);
            drawer.draw(recorder, pass, unlit, view, forward_target(lighting.as_ref(), targets, true));
            drawer.draw(recorder, pass, after, view, forward_target(lighting.as_ref(), targets, false));
        }
        if let Some(lighting) = lighting.as_ref().filter(|_| !is_wireframe) {
            draw_decals(recorder, (&drawer.frame, drawer.scene(), view, lighting), surfaces, targets);
        }
        OpaqueResult { list, lighting }
    }

    /// Draws the calls that come before the standard run, over the background.
    fn draw_before(
        &self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        calls: &[DrawCall],
        background: &mut Background,
        targets: &mut SceneTargets,
    ) {
        if calls.is_empty() {
            return;
        }
        if let (Background::Drawn(maps), Some(lighting)) =
            (std::mem::replace(background, Background::Clear), self.lighting)
        {
            maps.draw(recorder, self.view, &lighting.bindings, targets);
        }
        let pass = &mut begin_forward(recorder, drawer, "forward", self.lighting, targets);
        drawer.draw(recorder, pass, calls, self.view, forward_target(self.lighting, targets, false));
    }
}
