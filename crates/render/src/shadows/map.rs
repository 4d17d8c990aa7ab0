//! The placement of one cascade's shadow map, and the rules for how long it stays valid.
//!
//! A map covers more than its slab needs, and its texels lie on a grid that is fixed in the world. So while the camera
//! moves within that margin, redrawing would give the same texels. Only the texels under a changed caster are out of
//! date.

use glam::{DMat3, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use orogen_scene::Aabb;

use super::distant;
use super::fit::{CascadeSplit, rounded_up};
use super::{VISIBLE_LAG, light_axes};
use crate::view::{Lens, View};

/// Texels around the sphere, for the snapping, the normal offset and the filter.
const BORDER: f64 = 8.0;
/// The margin by which casters are drawn beyond what the slab needs, as a fraction of its radius.
const SLACK: f64 = 0.08;
/// Terrain LODs follow the camera. A move by this fraction of the distance at which morphing starts changes the terrain
/// by far less than a texel. In live frames, a map may wait for its turn until the camera has moved `MOST_DRIFTS` times
/// as far.
const TERRAIN_DRIFT: f32 = 0.025;
const MOST_DRIFTS: f32 = 5.0;

/// If the sun turns by more than this many radians, a map is redrawn without waiting for its turn.
const SUN_JUMP: f32 = 0.01;

/// The minimum distance from a caster to its shadow, in metres, that is assumed when estimating how far a turning sun
/// moves shadows.
const SHADOW_LENGTH: f32 = 100.0;

/// The parameters that a map was drawn with. It can be reused only while they match.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MapParameters {
    pub to_light: Vec3,
    pub radius: f32,
    pub side: u32,
    pub layers: u32,
    pub mesh_detail: f32,
    /// The inputs of terrain LOD selection other than the eye, if there is terrain. The last is the nearest distance at
    /// which LODs change as the camera moves.
    pub terrain_detail: Option<[f32; 4]>,
}

pub(super) struct Map {
    setting: MapParameters,
    to_light_space: DMat3,
    /// In the light's space.
    center: DVec3,
    /// The size of a texel in metres. `half` is half the map's side, and `range` is its depth range.
    pub texel: f32,
    half: f32,
    pub range: f32,
    /// Planes in render space around the casters that it holds.
    planes: [DVec4; 6],
    /// The camera's position when the map was drawn. `room` is [`room_for`](Self::room_for) at that time.
    eye: Vec3,
    room: f64,
    /// The version of the casters that it holds.
    pub casters: u64,
    /// How far the casters had swayed when the map was drawn.
    pub swayed: f64,
    /// The frames for which it has lacked casters that were streamed in late.
    pub overdue: u32,
    /// The frames since it was drawn.
    pub age: u32,
    /// Whether no ground was near enough to be drawn into it.
    pub is_empty: bool,
    /// Whether any terrain or scatter was drawn into it.
    pub has_land: bool,
    /// Stale areas whose redraw was postponed: that of casters in or beyond its range, and that of much nearer ones.
    pub waiting: [Option<Area>; 2],
}

/// A rectangle of texels, from the first corner up to but excluding the second.
pub(super) type Area = [UVec2; 2];

pub(super) fn around_both([a, b]: Area, [c, d]: Area) -> Area {
    [a.min(c), b.max(d)]
}

impl Map {
    /// `anchor` is a point on the texel grid, which stays put in the world when the origin moves.
    pub fn new(setting: MapParameters, camera: &View, slab: &CascadeSplit, scene: Aabb, anchor: DVec3) -> Self {
        let texel = 2.0 * setting.radius / (setting.side as f32 - 2.0 * BORDER as f32);
        let half = texel * setting.side as f32 / 2.0;
        let to_light_space = light_axes(-setting.to_light).as_dmat3().transpose();
        // Snap to the coarse texels of distant foliage, so that those stay put too.
        let step = f64::from(texel) * f64::from(distant::COARSENESS);
        let center = to_light_space * anchor + (to_light_space * (slab.center - anchor) / step).round() * step;
        let margin = 2.0 * BORDER * f64::from(texel) + SLACK * f64::from(setting.radius);
        let planes = slab.caster_planes(camera, setting.to_light, margin);
        let map = Self {
            setting,
            to_light_space,
            center,
            texel,
            half,
            range: 0.0,
            planes,
            eye: camera.eye,
            room: 0.0,
            casters: 0,
            swayed: 0.0,
            overdue: 0,
            age: 0,
            is_empty: false,
            has_land: false,
            waiting: [None; 2],
        };
        Self { range: rounded_up(1.01 * map.range_for(scene), 1.0), room: map.room_for(camera, slab), ..map }
    }

    fn place_of(&self, point: DVec3) -> DVec3 {
        self.to_light_space * point - self.center
    }

    /// Returns the depth range that includes all casters between the sphere and the light. Depth is reversed, so the
    /// receivers get the best precision however long the range is.
    fn range_for(&self, scene: Aabb) -> f32 {
        let highest = scene.corners().map(|corner| self.place_of(corner.as_dvec3()).z).into_iter().fold(0.0, f64::max);
        self.half + self.half.max((highest as f32).min(self.half * 1e6))
    }

    /// Returns how many metres a slab's receivers can move before the map misses one of them, or one of their casters.
    fn room_for(&self, camera: &View, slab: &CascadeSplit) -> f64 {
        let room = |point: DVec3| {
            let to_planes = self.planes.iter().map(|plane| plane.dot(point.extend(1.0)));
            to_planes.fold(f64::from(self.half) - self.place_of(point).abs().max_element(), f64::min)
        };
        let least = slab.receivers.iter().map(|point| room(*point + camera.eye.as_dvec3())).fold(f64::MAX, f64::min);
        least - (BORDER - 1.0) * f64::from(self.texel)
    }

    /// Returns the map's staleness in texels: how far the turning sun and the wind have moved shadows since it was
    /// drawn. Changes in terrain LOD and late casters are converted to texels too, so that they also lead to a redraw.
    pub fn lag(&self, camera: &View, to_light: Vec3, swayed: f64) -> f32 {
        let turned = to_light.distance(self.setting.to_light) * self.setting.radius.max(SHADOW_LENGTH);
        let drift = Some(self.drift(camera)).filter(|drift| *drift >= 1.0).unwrap_or(0.0);
        (turned.max((swayed - self.swayed) as f32) / self.texel)
            .max(VISIBLE_LAG * drift)
            .max(0.25 * self.overdue as f32)
    }

    /// How far the camera has moved, in units of the distance that changes no terrain visibly.
    fn drift(&self, camera: &View) -> f32 {
        self.setting.terrain_detail.map_or(0.0, |[.., from]| camera.eye.distance(self.eye) / (TERRAIN_DRIFT * from))
    }

    /// Returns the fraction of the map's margin that the camera has used up. Above 1, the map must be redrawn.
    pub fn wear(&self, setting: MapParameters, camera: &View, slab: &CascadeSplit, scene: Aabb) -> f32 {
        let is_alike = MapParameters { to_light: self.setting.to_light, ..setting } == self.setting;
        if !is_alike
            || setting.to_light.distance(self.setting.to_light) > SUN_JUMP
            || self.range_for(scene) > self.range
        {
            return f32::INFINITY;
        }
        let used = (self.room - self.room_for(camera, slab)) / self.room.max(1e-30);
        (used as f32).max(self.drift(camera) / MOST_DRIFTS)
    }

    /// The plane, measured from `eye`, beyond which foliage is [distant].
    pub fn distant_plane(&self, eye: Vec3) -> Vec4 {
        self.setting
            .to_light
            .extend(self.place_of(eye.as_dvec3()).z as f32 - self.half - distant::DISTANCE * self.texel)
    }

    pub fn whole(&self) -> Area {
        [UVec2::ZERO, UVec2::splat(self.setting.side)]
    }

    /// Returns the rectangle of texels that casters in these boxes may cover.
    pub fn area_under(&self, boxes: &[Aabb]) -> Option<Area> {
        let (side, reach) = (f64::from(self.setting.side), self.to_light_space.abs());
        let area_of = |bounds: &Aabb| {
            let (center, half) = (bounds.center().as_dvec3(), bounds.half_size().as_dvec3());
            let is_outside = |plane: &DVec4| plane.dot(center.extend(1.0)) + plane.xyz().abs().dot(half) < 0.0;
            let middle = self.place_of(center).xy() * DVec2::new(1.0, -1.0) / f64::from(self.texel) + side / 2.0;
            let radius = (reach * half).xy() / f64::from(self.texel) + 2.0;
            let [low, high] =
                [middle - radius, middle + radius].map(|at| at.clamp(DVec2::ZERO, DVec2::splat(side)).as_uvec2());
            (low.cmplt(high).all() && !self.planes.iter().any(is_outside)).then_some([low, high])
        };
        boxes.iter().filter_map(area_of).reduce(around_both)
    }

    /// The matrix rows from a position relative to `eye` to map coordinates: X and Y from −1 to 1, and depth.
    pub fn rows(&self, eye: Vec3) -> [Vec4; 3] {
        let (axes, offset) = (light_axes(-self.setting.to_light), self.place_of(eye.as_dvec3()).as_vec3());
        let [x, y] = [0, 1].map(|axis| axes.col(axis).extend(offset[axis]) / self.half);
        [x, y, axes.z_axis.extend(offset.z + self.half) / self.range]
    }

    /// Returns the view that draws the map, with culling planes around the casters of `area`.
    pub fn view(&self, eye: Vec3, area: Area) -> View {
        let MapParameters { to_light, side, layers, .. } = self.setting;
        let lens = Lens { half_size: Vec2::splat(self.half), orthographic: true, near: 0.0, far: self.range };
        let mut view = View { layers, ..View::new(eye, light_axes(-to_light), lens, UVec2::splat(side)) };
        let [x, y, z] = self.rows(eye);
        view.set_matrix([x, y, z, Vec4::W]);
        if area == self.whole() {
            view.planes = self.planes.map(|plane| plane.with_w(plane.dot(eye.as_dvec3().extend(1.0))).as_vec4());
        } else {
            let [low, high] = area.map(|corner| corner.as_vec2() * 2.0 / side as f32 - 1.0);
            let sides = [x - Vec4::W * low.x, Vec4::W * high.x - x, -y - Vec4::W * low.y, Vec4::W * high.y + y];
            view.planes[..4].copy_from_slice(&sides.map(|plane| plane * self.half));
        }
        view
    }
}
