//! Planar reflections for water.
//!
//! The eye stays where it is and the scene is flipped, so the camera's cascades and haze serve the reflection too.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::opaque::{Background, Opaque};
use crate::cull::CullOptions;
use crate::deferred::Deferred;
use crate::draw::Drawer;
use crate::environment::EnvironmentMaps;
use crate::gpu::{HDR, Recorder};
use crate::lighting::CameraLighting;
use crate::scene::{Mirror, TerrainView};
use crate::targets::{Depth, SceneColor, SceneTargets};
use crate::view::View;
use crate::weather::Weather;

/// The width of a reflection pixel, in camera pixels.
const COARSENESS: f32 = 2.0;
/// The reflection's terrain and scatter detail, as a fraction of the camera's.
const DETAIL: f32 = 1.0 / 3.0;

/// `level` is the water's height.
pub(super) fn draw(
    recorder: &mut Recorder,
    drawer: &mut Drawer,
    (deferred, weather): (&mut Deferred, &mut Weather),
    (camera, lighting, maps): (&View, &CameraLighting, &EnvironmentMaps),
    level: f32,
) -> Mirror {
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
    let color = SceneColor::new(recorder, "mirror", size, HDR, 1);
    let mut targets = SceneTargets { color, depth: Depth::new(recorder, "mirror", size, 1), motion: None };
    opaque.draw(recorder, drawer, deferred, &mut targets);
    weather.draw_volumes(recorder, (&drawer.frame, view, Some(below)), (lighting, maps), &mut targets);
    Mirror { level, picture: targets.color.resolved(recorder) }
}
