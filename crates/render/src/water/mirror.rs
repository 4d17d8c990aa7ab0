//! The scene as water mirrors it.
//!
//! The eye stays where it is and the scene is turned over, so the camera's own cascades and haze
//! serve this picture too.

use glam::{Mat4, Vec3, Vec4};
use wgpu::{LoadOp, TextureView};

use crate::cull::Uses;
use crate::frame::Frame;
use crate::gpu::{HDR, color_attachment, depth_and_stencil};
use crate::scene::TerrainView;
use crate::surface::Target;
use crate::view::View;

/// How many of the camera's pixels each of its own is wide.
const COARSENESS: f32 = 3.0;

pub(crate) struct Mirror {
    /// The height of the water that it is for.
    pub level: f32,
    /// Left for right, which keeps front faces in front. Where there is only sky it is transparent.
    pub picture: TextureView,
}

/// The height of the nearest water in view that mirrors the scene, if the camera looks down on it.
pub(crate) fn level(frame: &Frame, camera: &View) -> Option<f32> {
    let waters = frame.scene.waters.in_view(camera);
    let mut levels = waters.iter().filter(|water| water.water.mirrors_scene).map(|water| water.matrix.translation.y);
    levels.find(|level| *level < camera.eye.y && frame.settings.effects && !camera.is_orthographic())
}

pub(crate) fn draw(frame: &mut Frame, camera: &View, level: f32, lighting: &wgpu::BindGroup, target: Target) -> Mirror {
    let below = level - camera.eye.y;
    let turned_over = Mat4::from_translation(Vec3::Y * 2.0 * below) * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let [x, y, _, w] = [0, 1, 2, 3].map(|row| (camera.to_clip * turned_over).row(row));
    // The near plane lies in the water, so that what is under it is cut off (Lengyel, "Oblique View
    // Frustum Depth Projection and Clipping", 2005). This scale leaves the far plane out of sight.
    let scale = 0.5 / Vec3::new(camera.half_width, camera.half_height, 1.0).length();
    let mut view = View { size: (camera.size / COARSENESS).ceil(), ..*camera };
    // It is a few pixels deep, or filtering would find a gap of sky along the shore.
    let above_water = Vec4::new(0.0, 1.0, 0.0, -below) + w * 2.5 / view.pixels_per_metre(1.0);
    view.set_matrix([-x, y, w - above_water * scale, w]);

    let detail = frame.terrain_view(camera, 0.0);
    let detail = TerrainView { detail: detail.detail / COARSENESS, ..detail };
    let list = frame.surfaces.prepare(frame.recorder, frame.scene, &view, detail, Uses { samples: 0, ..Uses::DEPTH });
    let (recorder, size) = (&mut *frame.recorder, view.size.as_uvec2());
    let picture = recorder.target("mirror", size, HDR, 1);
    let depth = recorder.target("mirror depth", size, recorder.depth_format(), 1);
    let depth = depth_and_stencil(&depth, [false; 2]);
    let color = color_attachment(&picture, LoadOp::Clear(wgpu::Color::TRANSPARENT));
    let mut pass = recorder.render_pass("mirror", Some(color), Some(depth));
    pass.set_bind_group(3, lighting, &[]);
    frame.draw(&mut pass, &list, &view, target);
    drop(pass);
    Mirror { level, picture }
}
