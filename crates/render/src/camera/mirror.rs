//! Planar reflections for water.
//!
//! The eye stays where it is and the scene is flipped, so the camera's cascades and haze serve the reflection too.
//! Water looks its reflection up by direction, so the reflection of far water is reused for a few live frames.

use glam::{Mat4, Vec2, Vec3, Vec4};
use orogen_scene::Quality;
use wgpu::TextureUsages;

use super::opaque::{Background, Opaque};
use crate::cull::CullOptions;
use crate::deferred::Deferred;
use crate::draw::Drawer;
use crate::environment::EnvironmentMaps;
use crate::gpu::{Gpu, HDR, Recorder, size_of_texture};
use crate::lighting::CameraLighting;
use crate::scene::{Mirror, TerrainView};
use crate::settings::FrameInfo;
use crate::targets::{Depth, SceneColor, SceneTargets};
use crate::view::View;
use crate::weather::Weather;

/// The width of a reflection pixel, in camera pixels.
const COARSENESS: f32 = 2.0;
/// The reflection's terrain and scatter detail, as a fraction of the camera's.
const DETAIL: f32 = 1.0 / 3.0;

/// The radians by which a reused reflection may be out of place, and by which the camera may have turned.
const MOST_ERROR: f32 = 0.02;
/// The metres that reflected things are assumed to move in a frame.
const STRIDE: f32 = 0.08;
const MOST_REUSES: u32 = 3;

/// A camera's latest reflection.
pub(crate) struct Reflection {
    pub mirror: Mirror,
    camera: View,
    reuses: u32,
}

impl Reflection {
    /// Returns whether it can serve this frame too, and counts that use. Nothing that it shows is nearer than the water,
    /// which is `distance` away.
    pub fn reuse(&mut self, frame: &FrameInfo, camera: &View, (level, distance): (f32, f32)) -> bool {
        self.reuses += 1;
        let before = &self.camera;
        let moved = camera.eye.distance(before.eye).max(STRIDE * self.reuses as f32);
        let turned = camera.forward.distance(before.forward).max(camera.up.distance(before.up));
        let lens = |view: &View| (view.size, view.half_height, view.exposure, view.layers, view.mode);
        frame.is_live
            && frame.settings.quality < Quality::Ultra
            && self.reuses <= MOST_REUSES
            && (level, lens(camera)) == (self.mirror.level, lens(before))
            && turned.max(moved / distance) <= MOST_ERROR
    }
}

/// `level` is the water's height. The texture of the `old` reflection is drawn over.
pub(super) fn draw(
    recorder: &mut Recorder,
    drawer: &mut Drawer,
    (deferred, weather): (&mut Deferred, &mut Weather),
    (camera, lighting, maps): (&View, &CameraLighting, &EnvironmentMaps),
    (level, old): (f32, Option<Reflection>),
) -> Reflection {
    let below = level - camera.eye.y;
    let turned_over = Mat4::from_translation(Vec3::Y * 2.0 * below) * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let [x, y, _, w] = [0, 1, 2, 3].map(|row| (camera.to_clip * turned_over).row(row));
    // The near plane lies in the water, so that what is under it is cut off (Lengyel, "Oblique View
    // Frustum Depth Projection and Clipping", 2005). This scale leaves the far plane out of sight.
    let scale = 0.5 / Vec3::new(camera.half_width, camera.half_height, 1.0).length();
    let mut view = View { size: (camera.size / COARSENESS).ceil(), ..*camera };
    // The plane lies a few pixels below the surface, or filtering would find a gap of sky along the shore.
    let above_water = Vec4::new(0.0, 1.0, 0.0, -below) + w * 2.5 / view.pixels_per_metre(1.0);
    view.set_matrix([-x, y, w - above_water * scale, w]);

    let (view, size) = (&View { mip_bias: 0.0, ..view.jittered(Vec2::ZERO) }, view.size.as_uvec2());
    let detail = drawer.detail_of(camera, 0.0);
    let opaque = Opaque {
        view,
        detail: TerrainView { detail: detail.detail * DETAIL, ..detail },
        lighting: Some(lighting),
        background: Background::Clear,
        hi_z: None,
        occlusion: None,
        indirect: None,
        options: CullOptions { samples: 0, ..CullOptions::DEPTH },
    };
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING;
    let texture = old.map(|old| old.mirror.picture).filter(|picture| size_of_texture(picture) == size);
    let color = SceneColor::in_texture(
        texture.unwrap_or_else(|| recorder.gpu.texture(&Gpu::describe("mirror", size.extend(1), HDR, usage))),
    );
    let mut targets = SceneTargets { color, depth: Depth::new(recorder, "mirror", size, 1), motion: None };
    opaque.draw(recorder, drawer, deferred, &mut targets);
    weather.draw_volumes(recorder, (&drawer.frame, view, Some(below)), (lighting, maps), &mut targets);
    let mirror = Mirror { level, picture: targets.color.resolved(recorder), to_clip: camera.to_clip };
    // A live frame that follows a still picture must not depend on it.
    Reflection { mirror, camera: *camera, reuses: if drawer.frame.is_live { 0 } else { MOST_REUSES } }
}
