//! The shadows of distant foliage, at a quarter of a cascade's resolution.
//!
//! Under a low sun, a near cascade looks through hundreds of metres of forest, and would draw dozens of layers of
//! leaves at a centimetre per texel. But the sun is half a degree wide, so the shadow of a leaf a few metres away is
//! blurred over several texels anyway. Scatter that is this far from all of a cascade's receivers is drawn into a small
//! map. That map is then upscaled into the cascade instead of clearing it.

use glam::UVec2;

use super::map::{Area, Map};
use crate::cull::{Casters, CullOptions};
use crate::draw::{Drawer, Target};
use crate::gpu::{FULLSCREEN, Gpu, Recorder, SimplePipeline, Wgsl, depth_attachment};
use crate::scene::TerrainView;
use crate::view::View;

pub(crate) static ENLARGE: Wgsl = Wgsl { name: "distant shadows", parts: &[FULLSCREEN, include_str!("distant.wgsl")] };

/// The ratio of the cascade's resolution to the small map's, as in `distant.wgsl`.
pub(super) const COARSENESS: u32 = 4;
/// The distance, in texels, at which the sun's penumbra is one and a half coarse texels wide.
pub(super) const DISTANCE: f32 = 1.5 * COARSENESS as f32 / 0.0093;

#[derive(Default)]
pub(super) struct DistantFoliage {
    texture: Option<wgpu::TextureView>,
    /// Whether `texture` holds anything for the current cascade.
    is_drawn: bool,
}

impl DistantFoliage {
    /// Draws the small map. `view` is the view of the whole cascade.
    pub fn draw(&mut self, recorder: &mut Recorder, drawer: &mut Drawer, map: &Map, view: &View, detail: TerrainView) {
        let view = View { size: view.size / COARSENESS as f32, ..*view };
        let options = CullOptions { casters: Casters::Distant(map.distant_plane(view.eye)), ..CullOptions::DEPTH };
        let list = (!drawer.scene().scatters.is_empty()).then(|| drawer.cull(recorder, &view, detail, options));
        self.is_drawn = list.as_ref().is_some_and(|list| !list.opaque.is_empty());
        let Some(list) = list.filter(|_| self.is_drawn) else { return };

        let side = view.size.x as u32;
        self.texture.take_if(|texture| texture.texture().width() != side);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let descriptor = Gpu::describe("distant shadows", UVec2::splat(side).extend(1), Target::SHADOW_FORMAT, usage);
        let texture = self.texture.get_or_insert_with(|| recorder.gpu.texture(&descriptor));
        let pass = &mut recorder.render_pass("distant foliage", None, Some(depth_attachment(texture, true)));
        drawer.draw(recorder, pass, &list.opaque, &view, Target::Shadow);
    }

    pub fn is_drawn(&self) -> bool {
        self.is_drawn
    }

    /// Upscales the small map into an area of the cascade, and leaves the scissor rectangle set to that area.
    pub fn enlarge(&self, recorder: &mut Recorder, pass: &mut wgpu::RenderPass, [low, high]: Area) {
        let depth = Some((Target::SHADOW_FORMAT, wgpu::CompareFunction::Always));
        let pipeline = SimplePipeline::fullscreen(&ENLARGE, "enlarge", Target::SHADOW_FORMAT);
        pass.set_scissor_rect(low.x, low.y, high.x - low.x, high.y - low.y);
        if let Some(texture) = &self.texture {
            let pipeline = SimplePipeline { format: None, depth, writes_depth: true, ..pipeline };
            recorder.draw_simple(pass, pipeline, bindings![0 => texture], 3);
        }
    }
}
