//! The shadows of distant foliage, at a quarter of a cascade's resolution.
//!
//! Under a low sun, a near cascade looks through hundreds of metres of forest, and would draw dozens of layers of
//! leaves at a centimetre per texel. But the sun is half a degree wide, so the shadow of a leaf a few metres away is
//! blurred over several texels anyway. Scatter that is this far from all of a cascade's receivers is drawn into a small
//! map. That map is then upscaled into the cascade instead of clearing it.

use super::fill_area;
use super::map::Map;
use crate::cull::{Casters, CullOptions};
use crate::draw::{Drawer, Target};
use crate::gpu::{FULLSCREEN, Recorder, Wgsl, depth_attachment};
use crate::scene::TerrainView;
use crate::view::View;

pub(crate) static ENLARGE: Wgsl = Wgsl { name: "distant shadows", parts: &[FULLSCREEN, include_str!("distant.wgsl")] };

/// The ratio of the cascade's resolution to the small map's, as in `distant.wgsl`.
pub(super) const COARSENESS: u32 = 4;
/// The distance, in texels, at which the sun's penumbra is one and a half coarse texels wide.
pub(super) const DISTANCE: f32 = 1.5 * COARSENESS as f32 / 0.0093;

/// Draws the small map, unless there is no distant foliage. `view` is the view of the whole cascade.
pub(super) fn draw(
    recorder: &mut Recorder,
    drawer: &mut Drawer,
    map: &Map,
    view: &View,
    detail: TerrainView,
) -> Option<wgpu::TextureView> {
    let view = View { size: view.size / COARSENESS as f32, ..*view };
    let options = CullOptions { casters: Casters::Distant(map.distant_plane(view.eye)), ..CullOptions::DEPTH };
    let list = drawer.cull(recorder, &view, detail, options);
    (!list.opaque.is_empty()).then(|| {
        let small = recorder.target("distant shadows", view.size.as_uvec2(), Target::SHADOW_FORMAT, 1);
        let pass = &mut recorder.render_pass("distant foliage", None, Some(depth_attachment(&small, true)));
        drawer.draw(recorder, pass, &list.opaque, &view, Target::Shadow);
        small
    })
}

/// Fills the cascade with its `small` map.
pub(super) fn enlarge(recorder: &mut Recorder, pass: &mut wgpu::RenderPass, map: &Map, small: &wgpu::TextureView) {
    fill_area(recorder, pass, map.whole(), (&ENLARGE, "enlarge"), bindings![0 => small]);
}
