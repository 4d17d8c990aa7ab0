//! What the lighting needs of clouds, rain and snow.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use half::f16;
use orogen_scene::{Aabb, Environment};
use orogen_terrain::Rule;

use crate::view::View;

/// As in `lighting/weather.wgsl`.
pub(crate) const CLOUD_MAP_SIDE: u32 = 256;
pub(crate) const SHELTER_SIDE: u32 = 512;
const CLOUD_PERIOD: f64 = 24_000.0;
const SHELTER_CELL: f64 = 0.25;

gpu_struct! {
    "EngineWeather" in crate::surface::whole_source();
    pub(crate) struct WeatherRow {
        among_clouds: Vec2,
        pub cloud_base: f32,
        cloud_thickness: f32,
        pub coverage: f32,
        pub wetness: f32,
        pub snow_cover: f32,
        pub is_fog_lit: u32,
        on_ground: Vec2,
        pub in_shelter: Vec2,
        pub rain: f32,
        pub snow: f32,
        wind: Vec2,
    }
}

pub(super) fn share(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// The share of the sky that clouds cover.
pub(super) fn coverage(environment: &Environment) -> f32 {
    environment.clouds_in_use().map_or(0.0, |clouds| share(clouds.coverage))
}

impl WeatherRow {
    /// `eye` is measured from the anchor, and `land` is a box around the terrains in render space.
    pub fn new(environment: &Environment, view: &View, eye: DVec3, land: Aabb) -> Self {
        const LOWEST_BASE: f32 = 1200.0;

        let clouds = environment.clouds_in_use().unwrap_or_default();
        let peaks = if land.is_empty() { 0.0 } else { land.max.y + view.origin.y };
        let wind = Some(environment.wind).filter(|wind| wind.is_finite()).unwrap_or_default();
        // The wind is stronger aloft.
        let drifted = eye.xz() - wind.as_dvec2() * 4.0 * f64::from(view.time);
        let wrapped = |at: DVec2| at.rem_euclid(DVec2::splat(CLOUD_PERIOD)).as_vec2();
        Self {
            among_clouds: wrapped(drifted),
            cloud_base: clouds.altitude.unwrap_or((peaks - 300.0).max(LOWEST_BASE)) - view.altitude(),
            cloud_thickness: clouds.thickness.max(10.0),
            coverage: coverage(environment),
            wetness: share(environment.wetness.unwrap_or(2.0 * environment.rain)),
            snow_cover: share(environment.snow_cover.unwrap_or(2.0 * environment.snow)),
            is_fog_lit: environment.fog.is_some_and(|fog| fog.volumetric).into(),
            on_ground: wrapped(eye.xz()),
            in_shelter: (eye.xz() / SHELTER_CELL).fract_gl().as_vec2() + SHELTER_SIDE as f32 / 2.0,
            rain: share(environment.rain),
            snow: share(environment.snow),
            wind,
        }
    }

    /// Whether the frame needs the shelter map, which says what is under a roof.
    pub fn needs_shelter(&self) -> bool {
        self.wetness + self.snow_cover + self.rain + self.snow > 0.0 || self.is_fog_lit == 1
    }

    pub fn is_fair(&self) -> bool {
        self.coverage == 0.0 && !self.needs_shelter()
    }
}

/// Generates the cloud map: where clouds are, and how tall. Its last column and row repeat its first, so that it can be
/// filtered inside an atlas.
///
/// The red channel is uniformly distributed, so a threshold on it covers exactly that fraction of the sky.
pub(crate) fn cloud_map() -> Vec<[f16; 4]> {
    let period = CLOUD_MAP_SIDE - 1;
    let place = |index: u32| {
        Vec2::new((index % CLOUD_MAP_SIDE % period) as f32, (index / CLOUD_MAP_SIDE % period) as f32) / period as f32
    };
    let noise = |index: u32| Rule::noise(place(index), 8, 4, 1) + 0.4 * Rule::noise(place(index), 2, 2, 2);
    let values = Vec::from_iter((0..CLOUD_MAP_SIDE * CLOUD_MAP_SIDE).map(noise));
    let mut sorted = values.clone();
    sorted.sort_by(f32::total_cmp);
    let texel = |(index, value): (u32, f32)| {
        let rank = sorted.partition_point(|other| *other < value) as f32 / sorted.len() as f32;
        [rank, 0.5 + Rule::noise(place(index), 4, 3, 3), 0.0, 0.0].map(f16::from_f32)
    };
    (0..).zip(values).map(texel).collect()
}
