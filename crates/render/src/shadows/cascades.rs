//! Drawing the cascades of directional lights.

use glam::{Vec3, Vec4};
use orogen_scene::Aabb;

use super::fit::{CascadeSplit, slabs};
use super::land::Land;
use super::map::{Area, Map, MapParameters};
use super::stale::stale_area;
use super::{DepthLayers, check_sun_count, clear_area, distant, lag_to_redraw, swayed};
use crate::cull::{Casters, CullOptions};
use crate::draw::{DrawCall, Drawer, Target};
use crate::gpu::{Gpu, Recorder, depth_attachment};
use crate::scene::{RenderOrigin, Sun, TerrainView};
use crate::view::{Lens, View};

/// A cascade's default resolution. `LEAST_SIDE` is the lowest.
const USUAL_SIDE: u32 = 2048;
const LEAST_SIDE: f32 = 512.0;
/// The [`Map::wear`] from which a cascade may be redrawn early.
const NEARLY_WORN: f32 = 0.8;

/// A map that lacks streamed casters is redrawn after this many frames, even if another map is redrawn in the same
/// frame.
const LONGEST_OVERDUE: u32 = 30;

gpu_struct! {
    "Cascade" in crate::surface::whole_source();
    pub(crate) struct CascadeRow {
        to_map: [Vec4; 3],
        pub end: f32,
        fade: f32,
        texel_metres: f32,
        slope_scale: f32,
    }
}

gpu_struct! {
    "EngineSun" in crate::surface::whole_source();
    pub(crate) struct SunRow {
        pub to_light: Vec3,
        pub first_cascade: u32,
        pub color: Vec3,
        pub cascade_count: u32,
    }
}

pub(crate) struct Cascades {
    maps: DepthLayers,
    /// What each layer holds.
    contents: Vec<Option<Map>>,
    /// The land of each layer in which an object has moved.
    lands: Vec<Option<Land>>,
    /// The render origin that `contents` are relative to.
    origin: RenderOrigin,
    frames: usize,
}

impl Cascades {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            maps: DepthLayers::none(gpu),
            contents: Vec::new(),
            lands: Vec::new(),
            origin: RenderOrigin::default(),
            frames: 0,
        }
    }

    pub fn maps(&self) -> wgpu::TextureView {
        self.maps.array.clone()
    }

    /// Draws whichever of a camera's cascades are out of date. Returns the suns and the cascades as
    /// the shader reads them.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        camera: &View,
        lens: &Lens,
        suns: &[Sun],
    ) -> (Vec<SunRow>, Vec<CascadeRow>) {
        let scene = drawer.scene().bounds();
        let enabled = drawer.frame.draws_shadows() && !scene.is_empty();
        let has_shadow = |sun: &Sun| enabled && sun.casts_shadows && sun.color.max_element() > 0.0;
        check_sun_count(suns.iter().filter(|sun| has_shadow(sun)).count())
            .unwrap_or_else(|error| recorder.report(&error));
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
        let asked =
            suns.iter().filter(|sun| has_shadow(sun)).map(|sun| sun.shadow_resolution.unwrap_or(USUAL_SIDE)).max();
        let side = asked.unwrap_or(USUAL_SIDE).min(4096) as f32 * drawer.frame.settings.shadow_scale();
        let side = side.clamp(LEAST_SIDE, 4096.0).log2().round().exp2() as u32;
        self.frames += 1;
        if std::mem::replace(&mut self.origin, drawer.scene().origin) != self.origin {
            self.contents.fill_with(|| None);
        }
        if wanted.len() > self.contents.len() || (!wanted.is_empty() && side != self.maps.side()) {
            self.maps = DepthLayers::new(&recorder.gpu, "cascades", side, wanted.len() as u32);
            self.contents = wanted.iter().map(|_| None).collect();
            self.lands = wanted.iter().map(|_| None).collect();
        }

        let (settings, has_terrain) = (drawer.frame.settings, !drawer.scene().terrains.is_empty());
        let morphs_from = drawer.scene().terrains.morphs_from(drawer.detail_of(camera, 0.0));
        let setting_of = |(to_light, slab): &(Vec3, CascadeSplit)| MapParameters {
            to_light: *to_light,
            radius: slab.radius,
            side,
            layers: camera.layers,
            mesh_detail: settings.mesh_detail,
            terrain_detail: has_terrain.then_some([
                settings.terrain_detail,
                camera.half_height,
                camera.size.y,
                slab.start.abs().max(morphs_from),
            ]),
        };
        let wear_of = |(wanted, map): (&(Vec3, CascadeSplit), &Option<Map>)| {
            let map = map.as_ref().filter(|_| settings.shadow_caching);
            map.map_or(f32::INFINITY, |map| map.wear(setting_of(wanted), camera, &wanted.1, scene))
        };
        let wear: Vec<f32> = wanted.iter().zip(&self.contents).map(wear_of).collect();
        for map in self.contents.iter_mut().flatten() {
            let is_overdue = map.overdue > 0 || map.area_under(&drawer.scene().disturbances.arrivals).is_some();
            (map.overdue, map.age) = (map.overdue + u32::from(is_overdue), map.age.saturating_add(1));
        }
        // If no cascade is due in this frame, redraw the most worn one early, so that two are seldom due in one frame.
        // Ignore a cascade that a fast camera wears out every frame or two, or the others would never get a turn.
        let costly = |least_age: u32| {
            let is_costly = move |map: &Map| !map.is_empty && map.age >= least_age;
            wear.iter().zip(&self.contents).filter(move |(_, map)| map.as_ref().is_none_or(is_costly)).map(|it| *it.0)
        };
        let least_age = if drawer.frame.is_live { 3 } else { 0 };
        let limit = costly(least_age).fold(0.0, f32::max).clamp(NEARLY_WORN, 1.0);
        let swayed = swayed(drawer);
        let lag_of = |((to_light, _), map): (&(Vec3, CascadeSplit), &Option<Map>)| {
            map.as_ref().map_or(0.0, |map| map.lag(camera, *to_light, swayed))
        };
        let lags: Vec<f32> = wanted.iter().zip(&self.contents).map(lag_of).collect();
        // A fast camera wears out a cascade in every frame, and overdue maps must not wait for ever.
        let is_starved = self.contents.iter().flatten().any(|map| map.overdue > LONGEST_OVERDUE);
        let is_turn_taken = (costly(0).any(|wear| wear >= limit) && !is_starved).then_some(f32::INFINITY);
        let mut lag_limit = lag_to_redraw(&drawer.frame, lags.iter().copied().chain(is_turn_taken));

        let cascades = wanted.iter().zip(wear).enumerate().map(|(layer, (wanted, wear))| {
            let is_late = lags[layer] >= lag_limit;
            // Far cascades lag equally behind a turning sun. In a running game they take turns, to avoid a slow frame.
            if is_late && drawer.frame.is_live {
                lag_limit = f32::INFINITY;
            }
            self.contents[layer].take_if(|_| wear >= limit || is_late);
            self.draw_one((recorder, drawer), layer, camera, setting_of(wanted), &wanted.1, scene)
        });
        (rows, cascades.collect())
    }

    fn draw_one(
        &mut self,
        (recorder, drawer): (&mut Recorder, &mut Drawer),
        layer: usize,
        camera: &View,
        setting: MapParameters,
        slab: &CascadeSplit,
        scene: Aabb,
    ) -> CascadeRow {
        let (side, disturbances) = (setting.side, &drawer.scene().disturbances);
        let turn = drawer.frame.is_live.then_some(self.frames + layer);
        let land = &mut self.lands[layer];
        let kept = self.contents[layer].take().and_then(|mut map| {
            let boxes = disturbances.since(map.casters).filter(|_| map.area_under(&disturbances.land).is_none())?;
            let Some(area @ [low, high]) = stale_area(&mut map, boxes, (camera.eye, slab.start), turn) else {
                return Some((map, None));
            };
            if map.has_land && land.is_none() {
                *land = Some(Land::new(&recorder.gpu, side));
                return None;
            }
            // If a large area is stale and there is no land to keep, centre a new map on the camera instead.
            (map.has_land || (high - low).element_product() < side * side / 8).then_some((map, Some(area)))
        });
        let (version, detail) = (disturbances.version, drawer.detail_of(camera, slab.start));
        let (mut map, is_drawn) = match kept {
            Some((map, stale)) => {
                if let Some(area) = stale {
                    recorder.in_lane("moved casters", |it| self.draw_objects(it, drawer, (layer, &map), area, detail));
                }
                (map, stale.is_some())
            }
            None => {
                let mut map = Map::new(setting, camera, slab, scene, self.origin.anchor());
                recorder.in_lane("cascades", |it| self.draw_whole(it, drawer, (layer, &mut map), detail));
                (map, true)
            }
        };
        map.casters = version;
        recorder.stats.shadow_views_drawn += u64::from(is_drawn);
        recorder.stats.cascades_drawn |= u64::from(is_drawn).unbounded_shl(layer as u32);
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

    fn draw_whole(
        &self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        (layer, map): (usize, &mut Map),
        detail: TerrainView,
    ) {
        let view = drawer.shadow_view(map.view(detail.detail_of.eye, map.whole()));
        let distant = distant::draw(recorder, drawer, map, &view, detail);
        let options = CullOptions { casters: Casters::Near(map.distant_plane(view.eye)), ..CullOptions::DEPTH };
        let list = drawer.cull(recorder, &view, detail, options);
        map.swayed = swayed(drawer);
        map.is_empty = !drawer.scene().terrains.is_empty() && list.terrain_patches == 0;
        map.has_land = distant.is_some() || list.opaque.iter().any(DrawCall::is_land);

        let land = self.lands[layer].as_ref().filter(|_| map.has_land);
        let (first, second): (Vec<_>, Vec<_>) = list.opaque.iter().partition(|call| land.is_none() || call.is_land());
        let mut pass = self.begin_pass(recorder, layer, distant.is_none());
        distant.inspect(|small| distant::enlarge(recorder, &mut pass, map, small));
        drawer.draw(recorder, &mut pass, first, &view, Target::Shadow);
        drop(pass);
        if let Some(land) = land {
            land.save(recorder, &self.maps.layers[layer]);
            let pass = &mut self.begin_pass(recorder, layer, false);
            drawer.draw(recorder, pass, second, &view, Target::Shadow);
        }
    }

    /// Redraws the objects in an area, over the land as it was saved.
    fn draw_objects(
        &self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        (layer, map): (usize, &Map),
        area: Area,
        detail: TerrainView,
    ) {
        let view = drawer.shadow_view(map.view(detail.detail_of.eye, area));
        let options = CullOptions { casters: Casters::Objects, ..CullOptions::DEPTH };
        let list = drawer.cull(recorder, &view, detail, options);
        let pass = &mut self.begin_pass(recorder, layer, false);
        match self.lands[layer].as_ref().filter(|_| map.has_land) {
            Some(land) => land.restore(recorder, pass, area),
            None => clear_area(recorder, pass, area),
        }
        drawer.draw(recorder, pass, &list.opaque, &view, Target::Shadow);
    }

    fn begin_pass(&self, recorder: &mut Recorder, layer: usize, clears: bool) -> wgpu::RenderPass<'static> {
        recorder.render_pass("cascade", None, Some(depth_attachment(&self.maps.layers[layer], clears)))
    }
}
