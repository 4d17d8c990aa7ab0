//! Shadow maps: cascaded shadow maps for directional lights, and an atlas for point and spot lights.
//!
//! Each camera has its [`Cascades`], and cameras that see the same layers share a [`LampShadows`]. Both cache their
//! maps between frames, and redraw only what is out of date. `sample.wgsl` filters the maps.

mod atlas;
mod cascades;
mod distant;
mod fit;
mod lamps;
mod land;
mod map;
mod stale;

use glam::{Mat3, UVec2, Vec3};
use orogen_core::{Error, Result};

pub(crate) use cascades::{CascadeRow, Cascades, SunRow};
#[cfg(test)]
pub(crate) use distant::ENLARGE;
pub(crate) use fit::MOST_CASCADES;
pub(crate) use lamps::LampShadows;
#[cfg(test)]
pub(crate) use land::RESTORE;

use crate::draw::{Drawer, Target};
use crate::gpu::{Bindings, FULLSCREEN, Gpu, Recorder, SimplePipeline, Wgsl};
use crate::settings::FrameInfo;

pub(crate) static CLEAR: Wgsl = Wgsl { name: "clear tile", parts: &[FULLSCREEN] };

/// The texels by which a shadow can be out of date before that shows through the filter.
const VISIBLE_LAG: f32 = 1.5;

/// Limits the number of directional lights with shadows, as each has up to 256 MB of cascades.
pub(crate) fn check_sun_count(shadowed: usize) -> Result {
    const MOST: usize = 8;
    if shadowed > MOST {
        return Err(Error::new(format!(
            "{shadowed} directional lights cast shadows, and the limit is {MOST}; set `shadows` to false on the others"
        )));
    }
    Ok(())
}

/// The distance, in metres, that casters have swayed in the wind. Live frames with effects off ignore sway.
fn swayed(drawer: &Drawer) -> f64 {
    let FrameInfo { settings, is_live, .. } = drawer.frame;
    if settings.effects || !is_live { drawer.scene().disturbances.swayed } else { 0.0 }
}

/// Returns the staleness, in texels, at which a shadow map is redrawn. `lags` are how far each map is behind the wind or
/// a turning sun. A running game redraws only the stalest, once that could show through the filter.
fn lag_to_redraw(frame: &FrameInfo, lags: impl Iterator<Item = f32>) -> f32 {
    if frame.is_live { lags.fold(VISIBLE_LAG, f32::max) } else { f32::MIN_POSITIVE }
}

/// The suns and shadows of one camera, as `sample.wgsl` reads them.
pub(crate) struct ShadowMaps {
    pub suns: Vec<SunRow>,
    pub cascades: Vec<CascadeRow>,
    pub cascade_maps: wgpu::TextureView,
    pub atlas: wgpu::TextureView,
}

/// A depth texture of square layers.
struct DepthLayers {
    /// A view of all layers, for sampling.
    array: wgpu::TextureView,
    /// A view of each layer, for drawing into.
    layers: Vec<wgpu::TextureView>,
}

impl DepthLayers {
    fn new(gpu: &Gpu, label: &str, side: u32, count: u32) -> Self {
        let descriptor = Gpu::describe(
            label,
            UVec2::splat(side).extend(count),
            Target::SHADOW_FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        );
        let texture = gpu.device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        Self {
            array: view(wgpu::TextureViewDimension::D2Array, 0, None),
            layers: (0..count).map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1))).collect(),
        }
    }

    /// Something to bind while there are no shadows.
    fn none(gpu: &Gpu) -> Self {
        Self::new(gpu, "no shadows", 1, 1)
    }

    fn side(&self) -> u32 {
        self.array.texture().width()
    }
}

/// Sets the depths of an area of a shadow map with a fragment entry point, and leaves the scissor rectangle set to it.
fn fill_area(
    recorder: &mut Recorder,
    pass: &mut wgpu::RenderPass,
    [low, high]: map::Area,
    (wgsl, entry): (&'static Wgsl, &'static str),
    bindings: &Bindings,
) {
    let depth = Some((Target::SHADOW_FORMAT, wgpu::CompareFunction::Always));
    let fill = SimplePipeline::fullscreen(wgsl, entry, Target::SHADOW_FORMAT);
    pass.set_scissor_rect(low.x, low.y, high.x - low.x, high.y - low.y);
    recorder.draw_simple(pass, SimplePipeline { format: None, depth, writes_depth: true, ..fill }, bindings, 3);
}

fn clear_area(recorder: &mut Recorder, pass: &mut wgpu::RenderPass, area: map::Area) {
    fill_area(recorder, pass, area, (&CLEAR, ""), &[]);
}

/// Right, up and back for a light that looks along `ahead`, as `lamp_shadow` has them.
fn light_axes(ahead: Vec3) -> Mat3 {
    let right = ahead.cross(if ahead.y.abs() > 0.75 { Vec3::Z } else { Vec3::Y }).normalize();
    Mat3::from_cols(right, right.cross(ahead), -ahead)
}
