//! Drawing the cascades of directional lights.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use orogen_scene::Aabb;

use super::fit::{Slab, slabs};
use super::map::{Map, Setting};
use super::{DepthLayers, check_sun_count, clear_area};
use crate::cull::Uses;
use crate::frame::Frame;
use crate::gpu::{Gpu, Slice, depth_attachment};
use crate::lighting::SunRow;
use crate::scene::Sun;
use crate::surface::Target;
use crate::view::{Lens, View};

/// Texels along each side at full resolution, and at the lowest.
const SIDES: [f32; 2] = [2048.0, 512.0];
/// See [`Map::wear`].
const NEARLY_WORN: f32 = 0.8;

/// `Cascade` in `sample.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CascadeRow {
    to_map: [Vec4; 3],
    end: f32,
    fade: f32,
    texel_metres: f32,
    slope_scale: f32,
}

pub(crate) struct Cascades {
    maps: DepthLayers,
    /// What each layer holds.
    contents: Vec<Option<Map>>,
}

impl Cascades {
    pub fn new(gpu: &Gpu) -> Self {
        Self { maps: DepthLayers::none(gpu), contents: Vec::new() }
    }

    pub fn maps(&self) -> wgpu::TextureView {
        self.maps.array.clone()
    }

    /// Draws whichever of a camera's cascades are out of date. Returns the suns and the cascades as
    /// the shader reads them.
    pub fn draw(&mut self, frame: &mut Frame, camera: &View, lens: &Lens, suns: &[Sun]) -> (Vec<SunRow>, Slice) {
        let scene = frame.scene.bounds();
        let enabled = frame.draws_shadows() && !scene.is_empty();
        let has_shadow = |sun: &Sun| enabled && sun.casts_shadows && sun.color.max_element() > 0.0;
        check_sun_count(suns.iter().filter(|sun| has_shadow(sun)).count())
            .unwrap_or_else(|error| frame.recorder.report(&error));
        let (mut rows, mut wanted, mut shadowed) = (Vec::new(), Vec::new(), 0);
        for sun in suns {
            let first_cascade = wanted.len() as u32;
            if has_shadow(sun) && check_sun_count(shadowed + 1).is_ok() {
                shadowed += 1;
                wanted.extend(
                    slabs(camera, lens, scene, sun.shadow_distance).into_iter().map(|slab| (sun.to_light, slab)),
                );
            }
            rows.push(SunRow {
                to_light: sun.to_light,
                color: sun.color,
                first_cascade,
                cascade_count: wanted.len() as u32 - first_cascade,
            });
        }
        let side =
            (SIDES[0] * frame.settings.resolution.powi(2)).clamp(SIDES[1], SIDES[0]).log2().round().exp2() as u32;
        if wanted.len() > self.contents.len() || (!wanted.is_empty() && side != self.maps.side()) {
            self.maps = DepthLayers::new(&frame.recorder.gpu, "cascades", side, wanted.len() as u32);
            self.contents = wanted.iter().map(|_| None).collect();
        }

        let (settings, has_terrain) = (frame.settings, !frame.scene.terrains.is_empty());
        let setting_of = |(to_light, slab): &(Vec3, Slab)| Setting {
            to_light: *to_light,
            radius: slab.radius,
            side,
            layers: camera.layers,
            mesh_detail: settings.mesh_detail,
            terrain_detail: has_terrain.then_some([
                settings.terrain_detail,
                camera.half_height,
                camera.size.y,
                slab.start,
            ]),
        };
        let wear_of = |(wanted, map): (&(Vec3, Slab), &Option<Map>)| {
            let map = map.as_ref().filter(|_| settings.shadow_caching);
            map.map_or(f32::INFINITY, |map| {
                let lag =
                    map.lag(wanted.0, frame.scene.disturbances.swayed) / frame.shadow_lag().max(f32::MIN_POSITIVE);
                map.wear(setting_of(wanted), camera, &wanted.1, scene).max(lag)
            })
        };
        let wear: Vec<f32> = wanted.iter().zip(&self.contents).map(wear_of).collect();
        // In a frame with none to draw, the next to run out goes early. So two seldom fall in one frame.
        let limit = wear.iter().copied().fold(0.0, f32::max).clamp(NEARLY_WORN, 1.0);

        let cascades = wanted.iter().zip(wear).enumerate().map(|(layer, (wanted, wear))| {
            self.contents[layer].take_if(|_| wear >= limit);
            self.draw_one(frame, layer, camera, setting_of(wanted), &wanted.1, scene)
        });
        let cascades: Vec<_> = cascades.collect();
        (rows, frame.recorder.push_all(&cascades))
    }

    fn draw_one(
        &mut self,
        frame: &mut Frame,
        layer: usize,
        camera: &View,
        setting: Setting,
        slab: &Slab,
        scene: Aabb,
    ) -> CascadeRow {
        let (side, disturbances) = (setting.side, &frame.scene.disturbances);
        let kept = self.contents[layer].take().and_then(|map| {
            let stale = map.area_under(disturbances.since(map.casters)?);
            // For much more, it may as well move to where the camera is now.
            let is_small = |[low, high]: [UVec2; 2]| (high - low).element_product() < side * side / 8;
            stale.is_none_or(is_small).then_some((map, stale))
        });
        let (mut map, stale) = kept.unwrap_or_else(|| {
            let mut map = Map::new(setting, camera, slab, scene);
            map.swayed = disturbances.swayed;
            let whole = map.whole();
            (map, Some(whole))
        });
        map.casters = disturbances.version;

        if let Some(area) = stale {
            let (view, is_whole) = (frame.for_shadows(map.view(camera.eye, area)), area == map.whole());
            let list = frame.prepare(&view, (camera, slab.start), Uses::DEPTH);
            let depth = depth_attachment(&self.maps.layers[layer], is_whole);
            let pass = &mut frame.recorder.render_pass("cascade", None, Some(depth));
            if !is_whole {
                clear_area(frame.recorder, pass, area);
            }
            frame.draw(pass, &list, &view, Target::Shadow);
            frame.recorder.stats.shadow_views_drawn += 1;
        }
        let ([x, y, z], half) = (map.rows(camera.eye), side as f32 / 2.0);
        let row = CascadeRow {
            to_map: [(Vec4::W + x) * half, (Vec4::W - y) * half, z],
            end: slab.end,
            fade: slab.fade,
            texel_metres: map.texel,
            slope_scale: map.texel * map.texel / map.range,
        };
        self.contents[layer] = Some(map);
        row
    }
}
