//! The shadows of point and spot lights: tiles of one atlas, each kept until something in its view changes.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};
use orogen_core::Error;
use orogen_scene::{Aabb, Quality};

use super::atlas::Atlas;
use super::map::{Area, around_both};
use super::{DepthLayers, clear_area, lag_to_redraw, light_axes, swayed};
use crate::cull::CullOptions;
use crate::draw::{Drawer, Target};
use crate::gpu::{Gpu, Recorder, depth_attachment};
use crate::scene::{Lamp, Lights};
use crate::view::{Lens, View};

const SMALLEST_ATLAS: u32 = 1024;
/// The range of tile sizes that a lamp may request. It gets less only when the largest atlas is full.
const WISHES: [f32; 2] = [128.0, 1024.0];
/// The largest tile of a moving lamp, which redraws all six faces in every frame. Its texels slide over the scene, so
/// antialiasing smooths their edges and this size is enough. A lamp counts as moving for `MOVING_FRAMES` after it
/// stops.
const MOVING_SIDE: u32 = 512;
const MOVING_FRAMES: u32 = 30;
const SMALLEST_TILE: u32 = 32;
/// `SHADOW_BORDER` in `sample.wgsl`.
const BORDER: f32 = 6.0;

/// The properties of a lamp that its shadow depends on: position, direction, range and cone.
type Placement = (Vec3, Vec3, f32, f32);

#[derive(Default)]
struct Entry {
    placement: Placement,
    /// The tile size that the lamp's size on screen calls for. It is 0 while no camera sees its light.
    wish: u32,
    /// Counts down from [`MOVING_FRAMES`].
    moving: u32,
    side: u32,
    tiles: Vec<UVec2>,
    /// One bit for each face that has to be drawn whole.
    stale: u8,
    /// For each other face, the texels under the casters that changed.
    patches: [Option<Area>; 6],
    /// The scene's `swayed` when each face was drawn.
    swayed: [f64; 6],
}

impl Entry {
    fn is_used(&self) -> bool {
        self.wish > 0 && !self.tiles.is_empty()
    }

    fn largest_side(&self) -> u32 {
        if self.moving > 0 { MOVING_SIDE } else { u32::MAX }
    }
}

pub(crate) struct LampShadows {
    texture: DepthLayers,
    atlas: Atlas,
    /// By row of the lamp table.
    entries: BTreeMap<u32, Entry>,
    /// The number of times that every requested size is halved so that all tiles fit.
    halvings: u32,
    layers: u32,
}

fn face_count(lamp: &Lamp) -> usize {
    if lamp.cos_outer > 0.5 { 1 } else { 6 }
}

/// The tangent of half a face's angle.
fn spread(lamp: &Lamp) -> f32 {
    if face_count(lamp) == 1 { (lamp.cos_outer.powi(-2) - 1.0).max(1e-6).sqrt() } else { 1.0 }
}

/// `lamp_shadow` in `sample.wgsl` reads what this draws.
fn face_view(lamp: &Lamp, face: usize, side: u32) -> View {
    let ahead = if face_count(lamp) == 1 { lamp.direction } else { Vec3::AXES[face / 2] * [1.0, -1.0][face % 2] };
    let half_size = Vec2::splat(spread(lamp) * side as f32 / (side as f32 - 2.0 * BORDER));
    let lens = Lens { half_size, orthographic: false, near: (0.01 * lamp.range).min(0.02), far: f32::INFINITY };
    let mut view = View::new(lamp.position, light_axes(ahead), lens, UVec2::splat(side));
    view.planes[5] = (-ahead).extend(lamp.range);
    view
}

/// Returns the rectangle of a face's texels that a box may cover.
fn area_of(view: &View, bounds: &Aabb) -> Area {
    let corners = bounds.corners().map(|corner| view.to_clip * (corner - view.eye).extend(1.0));
    if !corners.iter().all(|corner| corner.w > view.near) {
        return [UVec2::ZERO, view.size.as_uvec2()];
    }
    let texels = corners.map(|corner| (Vec2::new(corner.x, -corner.y) / corner.w + 1.0) * view.size / 2.0);
    let [low, high] =
        [texels.into_iter().fold(Vec2::MAX, Vec2::min) - 2.0, texels.into_iter().fold(Vec2::MIN, Vec2::max) + 2.0];
    [low, high].map(|corner| corner.clamp(Vec2::ZERO, view.size).as_uvec2())
}

/// Returns the tile size that gives about one texel per pixel, or 0 if the camera does not see the lamp's light.
fn wish(lamp: &Lamp, camera: &View) -> u32 {
    let (center, radius) = lamp.reach();
    if !camera.sees_sphere(center, radius) {
        return 0;
    }
    let distance = (center.distance(camera.eye) - 0.5 * radius).max(1e-3);
    let pixels = 1.25 * lamp.range * spread(lamp) * camera.pixels_per_metre(distance);
    (pixels.clamp(WISHES[0], WISHES[1]) as u32).next_power_of_two()
}

impl LampShadows {
    /// Creates the lamp shadows for cameras that see `layers`. Only objects on those layers cast shadows.
    pub fn new(gpu: &Gpu, layers: u32) -> Self {
        Self { texture: DepthLayers::none(gpu), atlas: Atlas::default(), entries: BTreeMap::new(), halvings: 0, layers }
    }

    /// Gives each shadowed lamp that a camera sees its tiles, and draws those that are out of date.
    pub fn draw(&mut self, recorder: &mut Recorder, drawer: &mut Drawer, cameras: &[View]) {
        if !drawer.scene().lights.any_lamp_has_shadows() && self.entries.is_empty() {
            return;
        }
        self.track(drawer, cameras);
        if self.entries.is_empty() {
            *self = Self::new(&recorder.gpu, self.layers);
        } else if !self.adjust(drawer) {
            self.repack(recorder, drawer);
        }
        self.follow_wind(drawer);
        for (&row, entry) in self
            .entries
            .iter_mut()
            .filter(|(_, entry)| entry.is_used() && (entry.stale != 0 || entry.patches != [None; 6]))
        {
            let lamp = drawer.scene().lights.lamps[row as usize];
            draw_faces(recorder, drawer, &self.texture.layers[0], &lamp, entry, self.layers);
            for face in (0..entry.tiles.len()).filter(|face| entry.stale >> face & 1 == 1) {
                entry.swayed[face] = swayed(drawer);
            }
            (entry.stale, entry.patches) = (0, [None; 6]);
        }
    }

    /// Marks as stale the faces that have fallen too far behind casters that sway in the wind.
    fn follow_wind(&mut self, drawer: &Drawer) {
        let (lamps, disturbed) = (&drawer.scene().lights.lamps, &drawer.scene().disturbances);
        if disturbed.swaying.is_empty() {
            return;
        }
        let mut faces = Vec::new();
        for (&row, entry) in self.entries.iter().filter(|(_, entry)| entry.is_used()) {
            let lamp = &lamps[row as usize];
            let lag = |face: usize| (swayed(drawer) - entry.swayed[face]) as f32 * entry.side as f32 / lamp.range;
            let is_in_wind = disturbed.swaying.distance_to(lamp.position) < lamp.range;
            let kept = (0..entry.tiles.len()).filter(|face| is_in_wind && entry.stale >> face & 1 == 0);
            // Break ties by face, or faces that were drawn together would always be redrawn together.
            faces.extend(kept.map(|face| (row, face, lag(face) * (1.0 + 0.001 * face as f32))));
        }
        let limit = lag_to_redraw(&drawer.frame, faces.iter().map(|(_, _, lag)| *lag));
        for (row, face, _) in faces.into_iter().filter(|(_, _, lag)| *lag >= limit) {
            self.entries.entry(row).and_modify(|entry| entry.stale |= 1 << face);
        }
    }

    /// Points the lamp table at these shadows for the passes that follow, and returns the atlas.
    pub fn apply(&self, recorder: &mut Recorder, lights: &mut Lights) -> wgpu::TextureView {
        let lamps = &mut lights.lamps;
        for (&row, entry) in &self.entries {
            let mut lamp = lamps[row as usize];
            lamp.shadow_size = if entry.is_used() { entry.side } else { 0 };
            lamp.shadow_tiles.iter_mut().zip(&entry.tiles).for_each(|(packed, tile)| *packed = tile.x | tile.y << 16);
            lamps.update(row, lamp);
        }
        lamps.upload(recorder);
        self.texture.array.clone()
    }

    /// Updates the entries to match the lamps, and marks the faces in whose view something changed.
    fn track(&mut self, drawer: &Drawer, cameras: &[View]) {
        let (lights, disturbed) = (&drawer.scene().lights, &drawer.scene().disturbances);
        for (_, entry) in self.entries.extract_if(.., |row, _| !lights.shadowed.contains(row)) {
            entry.tiles.into_iter().for_each(|tile| self.atlas.give_back(tile, entry.side));
        }
        for &row in &lights.shadowed {
            let (lamp, entry) = (&lights.lamps[row as usize], self.entries.entry(row).or_default());
            entry.wish = cameras
                .iter()
                .filter(|_| drawer.frame.draws_shadows())
                .map(|camera| wish(lamp, camera))
                .max()
                .unwrap_or(0);
            let placement = (lamp.position, lamp.direction, lamp.range, lamp.cos_outer);
            let has_moved = std::mem::replace(&mut entry.placement, placement) != placement;
            if has_moved || !drawer.frame.settings.shadow_caching {
                entry.stale = u8::MAX;
            }
            let may_shrink =
                drawer.frame.is_live && drawer.frame.settings.quality < Quality::Ultra && entry.tiles.len() > 1;
            entry.moving =
                if has_moved { MOVING_FRAMES } else { entry.moving.saturating_sub(1) } * u32::from(may_shrink);
            entry.wish = entry.wish.min(entry.largest_side());
            let in_range: Vec<&Aabb> =
                disturbed.boxes().filter(|bounds| bounds.distance_to(lamp.position) < lamp.range).collect();
            for face in (0..entry.tiles.len()).filter(|_| !in_range.is_empty()) {
                let view = face_view(lamp, face, entry.side);
                let areas = in_range.iter().filter(|bounds| view.sees(bounds)).map(|bounds| area_of(&view, bounds));
                entry.patches[face] = areas.chain(entry.patches[face]).reduce(around_both);
            }
        }
    }

    fn side_for(wish: u32, halvings: u32) -> u32 {
        (wish >> halvings).max(SMALLEST_TILE)
    }

    /// The texels that all visible lamps need.
    fn demand(&self, drawer: &Drawer, halvings: u32) -> u64 {
        let texels = |(&row, entry): (&u32, &Entry)| {
            face_count(&drawer.scene().lights.lamps[row as usize]) as u64
                * u64::from(Self::side_for(entry.wish, halvings)).pow(2)
        };
        self.entries.iter().filter(|(_, entry)| entry.wish > 0).map(texels).sum()
    }

    /// Resizes only the tiles that need it, and returns false if the atlas must be repacked. A tile shrinks only once
    /// it is far too large, so a lamp at a threshold does not flip between two sizes.
    fn adjust(&mut self, drawer: &Drawer) -> bool {
        if self.halvings > 0 && 2 * self.demand(drawer, self.halvings - 1) <= u64::from(Gpu::MAX_TEXTURE_SIDE).pow(2) {
            return false;
        }
        self.entries.iter_mut().filter(|(_, entry)| entry.wish > 0).all(|(&row, entry)| {
            let (side, faces) =
                (Self::side_for(entry.wish, self.halvings), face_count(&drawer.scene().lights.lamps[row as usize]));
            (entry.tiles.len() == faces && (side..=entry.largest_side().min(2 * side)).contains(&entry.side))
                || resize(&mut self.atlas, entry, side, faces)
        })
    }

    /// Reallocates all tiles, in the smallest atlas that leaves room to grow.
    fn repack(&mut self, recorder: &mut Recorder, drawer: &Drawer) {
        let fits = |halvings: u32, side: u32| self.demand(drawer, halvings) * 8 <= u64::from(side).pow(2) * 7;
        let most_halvings = (WISHES[1] as u32 / SMALLEST_TILE).ilog2();
        let halvings =
            (0..most_halvings).find(|&halvings| fits(halvings, Gpu::MAX_TEXTURE_SIDE)).unwrap_or(most_halvings);
        let mut sides = (0..3).map(|doublings| SMALLEST_ATLAS << doublings);
        let side = sides.find(|&side| fits(halvings, side)).unwrap_or(Gpu::MAX_TEXTURE_SIDE);
        if side != self.texture.side() {
            self.texture = DepthLayers::new(&recorder.gpu, "shadow atlas", side, 1);
        }
        (self.atlas, self.halvings) = (Atlas::new(side), halvings);

        let mut entries: Vec<_> = self.entries.iter_mut().collect();
        entries.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.wish));
        for (&row, entry) in entries {
            entry.tiles.clear();
            let faces = face_count(&drawer.scene().lights.lamps[row as usize]);
            if entry.wish > 0 && !resize(&mut self.atlas, entry, Self::side_for(entry.wish, halvings), faces) {
                recorder
                    .report(&Error::new("more than 10,900 shadowed point lights are in view, so some have no shadow"));
            }
        }
    }
}

/// Gives an entry new tiles, or none if there is no room for all.
fn resize(atlas: &mut Atlas, entry: &mut Entry, side: u32, faces: usize) -> bool {
    entry.tiles.drain(..).for_each(|tile| atlas.give_back(tile, entry.side));
    entry.tiles = (0..faces).map(|_| atlas.take(side)).collect::<Option<_>>().unwrap_or_default();
    (entry.side, entry.stale) = (side, u8::MAX);
    !entry.tiles.is_empty()
}

/// Draws a lamp's stale faces. All faces share one cull of everything in range.
fn draw_faces(
    recorder: &mut Recorder,
    drawer: &mut Drawer,
    atlas: &wgpu::TextureView,
    lamp: &Lamp,
    entry: &Entry,
    layers: u32,
) {
    let area = |face: usize| {
        if entry.stale >> face & 1 == 1 { Some([UVec2::ZERO, UVec2::splat(entry.side)]) } else { entry.patches[face] }
    };
    let stale = |(face, &tile)| Some((tile, area(face)?, View { layers, ..face_view(lamp, face, entry.side) }));
    let faces: Vec<_> = entry.tiles.iter().enumerate().filter_map(stale).collect();
    let Some(&(_, _, mut around)) = faces.first() else { return };
    if faces.len() > 1 {
        around.planes = std::array::from_fn(|side| (Vec3::AXES[side / 2] * [1.0, -1.0][side % 2]).extend(lamp.range));
    }
    let around = drawer.shadow_view(around);
    let options = CullOptions { depth: faces.len() as u32, samples: 0, ..CullOptions::DEPTH };
    let list = drawer.cull(recorder, &around, drawer.detail_of(&around, 0.0), options);

    let pass = &mut recorder.render_pass("lamp shadow", None, Some(depth_attachment(atlas, false)));
    for (tile, area, view) in faces {
        pass.set_viewport(tile.x as f32, tile.y as f32, entry.side as f32, entry.side as f32, 0.0, 1.0);
        clear_area(recorder, pass, area.map(|corner| tile + corner));
        drawer.draw(recorder, pass, &list.opaque, &drawer.shadow_view(view), Target::Shadow);
        recorder.stats.shadow_views_drawn += 1;
    }
}
