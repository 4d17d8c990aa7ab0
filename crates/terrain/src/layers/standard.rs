//! The default layers, for a terrain that has none and no biome.

use glam::DVec2;
use orogen_scene::Color;

use crate::{HeightScale, Look, TerrainLayer, TerrainSurface};

/// Real ground has no snow below this many metres.
const LOWEST_SNOW: f32 = 2300.0;

/// Estimates the 90th percentile of the ground's height.
fn highest_tenth(surface: &TerrainSurface) -> f32 {
    let step = (surface.heightmap.size() - 1).as_dvec2() / 10.0;
    let height = |index: usize| {
        surface.at_sample((DVec2::new((index % 10) as f64, (index / 10) as f64) + 0.5) * step, 0).0.y as f32
    };
    *std::array::from_fn::<_, 100, _>(height).select_nth_unstable_by(90, f32::total_cmp).1
}

pub(crate) fn standard_layers(surface: &TerrainSurface, scale: HeightScale) -> Vec<TerrainLayer> {
    let bounds = surface.bounds();
    let (lowest, relief) = (bounds.min.y, bounds.max.y - bounds.min.y);
    // `relief` has a lower bound, so that the highest few metres of a plain don't get the layers of a summit.
    let span = surface.relief() as f32;
    let at = |share: f32| Some(lowest + share * span);
    let is_real = scale.is_elevation();
    let least = if is_real { LOWEST_SNOW.max(lowest + 600.0) } else { f32::MIN };
    let snow_line = (lowest + 0.55 * span).max(highest_tenth(surface) - 0.02 * span).max(least);

    let layer = |name, look| TerrainLayer { height_fade: 0.07 * span, ..TerrainLayer::generated(name, look) };
    let tinted = |name, look, [r, g, b]: [f32; 3]| TerrainLayer {
        color: Color::rgb(r, g, b),
        height_blend: 0.3,
        ..layer(name, look)
    };
    vec![
        TerrainLayer::generated("grass", Look::Grass),
        TerrainLayer { patches: Some(0.35), ..tinted("meadow", Look::Grass, [1.45, 1.15, 1.05]) },
        TerrainLayer { patches: Some(0.45), max_height: at(0.36), ..tinted("scrub", Look::Grass, [0.45, 0.58, 0.62]) },
        TerrainLayer { min_height: at(0.46), height_fade: 0.2 * span, ..tinted("heath", Look::Grass, [1.7, 1.0, 1.7]) },
        TerrainLayer {
            max_height: Some(lowest + 0.012 * relief),
            height_fade: 0.008 * relief,
            max_slope: Some(14.0),
            patches: Some(0.8 * relief / span),
            ..layer("sand", Look::Sand)
        },
        TerrainLayer {
            min_height: at(0.52),
            height_fade: 0.16 * span,
            min_slope: Some(21.0),
            slope_fade: 10.0,
            ..layer("crag", Look::Rock)
        },
        TerrainLayer { min_slope: Some(37.0), slope_fade: 8.0, ..layer("rock", Look::Rock) },
        TerrainLayer {
            min_height: Some(snow_line),
            max_slope: Some(44.0),
            slope_fade: 9.0,
            ..layer("snow", Look::Snow)
        },
    ]
}
