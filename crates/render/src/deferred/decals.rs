//! Screen-space decals, drawn over the lit opaque surfaces.
//!
//! Each decal reconstructs its surface from the depth buffer, and lights its material there. So decals work with MSAA
//! as well as with the G-buffer, their textures need no atlas, and a frame without decals pays nothing.

use wgpu::{BlendState, PrimitiveTopology, TextureView};

use super::CONTACT_SHADOW;
use crate::gpu::{HDR, Recorder, SimplePipeline, Wgsl};
use crate::lighting::CameraLighting;
use crate::scene::GpuScene;
use crate::settings::FrameInfo;
use crate::surface::{FROM_DEPTH, GBUFFER, LAMP, SHADING, SURROUNDINGS, TEXTURES, TYPES};
use crate::targets::{GBuffer, SceneTargets};
use crate::view::{VIEW, View};

pub(crate) static DECALS: Wgsl = Wgsl {
    name: "decals",
    parts: &[
        "diagnostic(off, derivative_uniformity);\nconst LIGHTING_GROUP = 1;\n",
        VIEW,
        TYPES,
        GBUFFER,
        FROM_DEPTH,
        TEXTURES,
        SURROUNDINGS,
        LAMP,
        SHADING,
        CONTACT_SHADOW,
        include_str!("decals.wgsl"),
    ],
};

/// `surfaces` are the G-buffer and the terrains' blended layers, if the view has them.
pub(crate) fn draw_decals(
    recorder: &mut Recorder,
    (frame, scene, view, lighting): (&FrameInfo, &GpuScene, &View, &CameraLighting),
    surfaces: Option<[TextureView; 2]>,
    targets: &mut SceneTargets,
) {
    let (rows, runs) = scene.decals.in_view(view, frame.settings.smallest_decal());
    if rows.is_empty() {
        return;
    }
    let none = || [(); 2].map(|()| GBuffer::none(recorder));
    let [gbuffer, ground] = surfaces.unwrap_or_else(none);
    let bindings = bindings![
        0 => recorder.push(*view), 1 => scene.resources.materials.rows, 2 => gbuffer,
        3 => targets.depth.copied(recorder), 4 => ground, 5 => recorder.push_all(&rows),
    ];
    let pipeline = SimplePipeline {
        vertex: "cover_box",
        blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        samples: targets.color.sample_count(),
        topology: PrimitiveTopology::TriangleStrip,
        ..SimplePipeline::fullscreen(&DECALS, "shade_decal", HDR)
    };
    let pipeline = lighting.pipeline(recorder, frame, pipeline);
    let pass = &mut recorder.render_pass("decals", [targets.color.attach()], None);
    for (instances, textures) in runs {
        recorder.set_simple_with(pass, pipeline, &[bindings, &lighting.bindings, textures]);
        pass.draw(0..4, instances);
    }
}
