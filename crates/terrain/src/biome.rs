//! Ready-made layers and scatter, fitted to a terrain's heights and latitude.

use orogen_core::Reflect;
use orogen_scene::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{HeightScale, Look, Prop, Scatter, TerrainLayer, TerrainSurface};

/// What covers a terrain that has no `layers` or no `scatter` of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Biome {
    /// Conifers and meadows, and above the tree line pasture, scree, rock and snow.
    Alpine,
    /// Leafy woods and fields.
    Temperate,
    /// Sand, gravel, red rock and a little scrub.
    Desert,
    /// The standard layers, and nothing that grows.
    None,
}

impl Biome {
    /// Every biome, with its name in scene files and on the command line.
    pub const ALL: [(&str, Self); 4] =
        [("alpine", Self::Alpine), ("temperate", Self::Temperate), ("desert", Self::Desert), ("none", Self::None)];
}

/// The heights at which the cover changes, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Climate {
    tree_line: f32,
    snow_line: f32,
    highest: f32,
    /// The vertical extent of one vegetation belt. Fades and shifts are proportional to it.
    belt: f32,
    /// Scales the effect of a south-facing slope: 1 in northern latitudes, and −1 in southern ones.
    sun: f32,
    sea_level: Option<f32>,
}

impl Climate {
    /// `whole` is the terrain's surface without pages.
    pub fn of(whole: &TerrainSurface, scale: HeightScale, latitude: Option<f64>, sea_level: Option<f32>) -> Self {
        let bounds = whole.bounds();
        let (lowest, highest, latitude) = (bounds.min.y, bounds.max.y, latitude.unwrap_or(45.0) as f32);
        let (tree_line, belt) = if scale.is_elevation() {
            // The tree line is constant through the tropics, and falls to sea level near 72°. It is higher inside a
            // large massif.
            let by_latitude =
                3900.0 - 112.0 * (latitude.abs() - 28.0).clamp(0.0, 17.0) - 72.0 * (latitude.abs() - 45.0).max(0.0);
            (by_latitude.max(lowest.max(0.0) + 0.45 * (highest - lowest.max(0.0))), 650.0)
        } else {
            let span = whole.relief() as f32;
            (lowest + 0.48 * span, 0.27 * span)
        };
        Self {
            tree_line,
            snow_line: tree_line + 0.85 * belt,
            highest,
            belt,
            sun: (latitude / 25.0).clamp(-1.0, 1.0),
            sea_level,
        }
    }

    pub fn usual_biome(&self) -> Biome {
        if self.highest > self.tree_line - self.belt { Biome::Alpine } else { Biome::Temperate }
    }
}

fn tinted(name: &str, look: Look, [r, g, b]: [f32; 3]) -> TerrainLayer {
    let height_blend = if look == Look::Grass { 0.3 } else { 0.6 };
    TerrainLayer { color: Color::rgb(r, g, b), height_blend, ..TerrainLayer::generated(name, look) }
}

impl Biome {
    /// Returns the biome's layers, which are empty for [`Biome::None`].
    pub(crate) fn layers(self, climate: &Climate) -> Vec<TerrainLayer> {
        let Climate { tree_line, snow_line, belt, sun, sea_level, .. } = *climate;
        let rock = |tint| TerrainLayer {
            min_slope: Some(45.0),
            slope_fade: 7.0,
            tile_size: Some(6.0),
            far_tile_size: Some(48.0),
            ..tinted("rock", Look::Rock, tint)
        };
        let forest = |patches| TerrainLayer {
            patches: Some(patches),
            max_height: Some(tree_line),
            height_fade: 0.22 * belt,
            aspect_shift: 0.15 * belt * sun,
            prefers_shade: 0.35 * sun,
            prefers_wet: 0.12,
            max_slope: Some(46.0),
            ..tinted("forest", Look::Forest, [1.0; 3])
        };
        // People clear the gentle ground first.
        let wooded_slope = |patches| TerrainLayer {
            name: "wooded slope".into(),
            min_slope: Some(12.0),
            slope_fade: 8.0,
            ..forest(patches)
        };
        let mut layers = match self {
            Self::None => return Vec::new(),
            Self::Alpine => vec![
                tinted("grass", Look::Grass, [0.95, 0.84, 1.25]),
                TerrainLayer {
                    patches: Some(0.42),
                    prefers_wet: -0.45,
                    prefers_shade: -0.3 * sun,
                    ..tinted("meadow", Look::Grass, [1.28, 0.95, 1.6])
                },
                TerrainLayer {
                    min_height: Some(tree_line + 0.1 * belt),
                    height_fade: 0.45 * belt,
                    patches: Some(0.7),
                    prefers_wet: -0.5,
                    ..tinted("heath", Look::Grass, [1.16, 0.76, 1.75])
                },
                forest(0.45),
                wooded_slope(0.93),
                TerrainLayer {
                    min_height: Some(tree_line + 0.12 * belt),
                    height_fade: 0.4 * belt,
                    aspect_shift: 0.3 * belt * sun,
                    min_slope: Some(27.0),
                    patches: Some(0.42),
                    prefers_wet: 0.55,
                    ..tinted("scree", Look::Gravel, [1.0; 3])
                },
                TerrainLayer {
                    min_height: Some(tree_line + 0.45 * belt),
                    height_fade: 0.45 * belt,
                    min_slope: Some(30.0),
                    slope_fade: 9.0,
                    patches: Some(0.7),
                    prefers_wet: -0.5,
                    name: "crag".into(),
                    ..rock([1.05; 3])
                },
                rock([1.0; 3]),
                TerrainLayer {
                    min_height: Some(snow_line),
                    height_fade: 0.22 * belt,
                    aspect_shift: 0.7 * belt * sun,
                    max_slope: Some(44.0),
                    slope_fade: 8.0,
                    patches: Some(0.93),
                    prefers_wet: 0.7,
                    ..tinted("snow", Look::Snow, [1.0; 3])
                },
            ],
            Self::Temperate => vec![
                tinted("grass", Look::Grass, [0.92, 0.88, 1.15]),
                TerrainLayer {
                    patches: Some(0.4),
                    prefers_wet: -0.4,
                    ..tinted("meadow", Look::Grass, [1.3, 1.02, 1.45])
                },
                forest(0.55),
                wooded_slope(0.95),
                rock([1.0; 3]),
            ],
            Self::Desert => vec![
                TerrainLayer { tile_size: Some(3.0), ..tinted("gravel", Look::Gravel, [1.5, 1.08, 0.72]) },
                TerrainLayer {
                    max_slope: Some(19.0),
                    slope_fade: 9.0,
                    patches: Some(0.65),
                    prefers_wet: 0.4,
                    ..tinted("sand", Look::Sand, [1.08, 0.88, 0.72])
                },
                TerrainLayer {
                    patches: Some(0.1),
                    prefers_wet: 0.7,
                    max_slope: Some(30.0),
                    ..tinted("scrub", Look::Grass, [2.3, 1.2, 2.4])
                },
                TerrainLayer { min_slope: Some(34.0), ..rock([1.6, 0.98, 0.7]) },
            ],
        };
        layers.extend(sea_level.map(|level| TerrainLayer {
            max_height: Some(level + 1.8),
            height_fade: 0.8,
            max_slope: Some(25.0),
            ..tinted("beach", Look::Sand, [1.0; 3])
        }));
        let lake = TerrainLayer::plain("lake", Color::rgb(0.008, 0.03, 0.04));
        layers.push(TerrainLayer { lakes: true, roughness: 0.14, height_blend: 0.0, ..lake });
        layers
    }

    pub(crate) fn scatter(self, climate: &Climate) -> Vec<Scatter> {
        /// The trees' draw distance, in metres. Beyond it, only the forest layer shows.
        const TREES: Option<f32> = Some(3500.0);
        const WOODS: &[&str] = &["forest", "wooded slope"];

        let Climate { tree_line, belt, sea_level, .. } = *climate;
        let kind = |name: &str, prop, density, layers: &[&str]| Scatter {
            name: name.into(),
            min_height: sea_level.map(|level| level + 1.0),
            ..Scatter::of_prop(prop, density).on(layers.iter().copied())
        };
        let tree =
            |name, prop, density, layers: &[&str]| Scatter { distance: TREES, ..kind(name, prop, density, layers) };
        let small = |name, prop, density, layers: &[&str]| Scatter {
            distance: Some(420.0),
            ..kind(name, prop, density, layers)
        };
        let stones = |density, layers: &[&str]| Scatter {
            scale: [0.12, 0.42],
            distance: Some(110.0),
            max_slope: Some(42.0),
            patches: 0.55,
            solid: false,
            ..kind("stones", Prop::Rock, density, layers)
        };
        let boulders = |density, layers: &[&str]| Scatter {
            scale: [0.5, 1.9],
            patches: 0.45,
            max_slope: Some(38.0),
            ..small("boulders", Prop::Rock, density, layers)
        };
        let outcrops = |name: &str, prop, density, layers: &[&str]| Scatter {
            name: name.into(),
            prop: Some(prop),
            scale: [0.5, 1.5],
            ..boulders(density, layers)
        };
        let ferns = Scatter { scale: [0.6, 1.25], patches: 0.45, ..kind("ferns", Prop::Fern, 0.45, WOODS) };
        let turf = [
            kind("grass", Prop::Grass, 5.0, &["grass", "meadow"]),
            Scatter { patches: 0.4, ..kind("flowers", Prop::Flowers, 0.6, &["grass", "meadow"]) },
        ];
        match self {
            Self::None => Vec::new(),
            Self::Alpine => [
                Scatter { scale: [0.6, 1.4], ..tree("pines", Prop::Pine, 0.017, WOODS) },
                Scatter { scale: [0.65, 1.3], patches: 0.4, ..tree("larches", Prop::Larch, 0.008, WOODS) },
                small("dead trees", Prop::DeadTree, 0.0007, WOODS),
                ferns,
                Scatter {
                    max_height: Some(tree_line - 0.7 * belt),
                    height_fade: 0.8 * belt,
                    patches: 0.5,
                    ..tree("birches", Prop::Birch, 0.008, WOODS)
                },
                Scatter {
                    max_height: Some(tree_line + 0.35 * belt),
                    height_fade: 0.4 * belt,
                    patches: 0.35,
                    scale: [0.4, 1.1],
                    ..small("bushes", Prop::Bush, 0.012, &["forest", "wooded slope", "grass", "heath"])
                },
                boulders(0.003, &["heath", "scree", "crag", "meadow", "wooded slope"]),
                outcrops("slabs", Prop::Slab, 0.002, &["heath", "scree", "crag", "wooded slope"]),
                stones(0.12, &["heath", "scree", "crag"]),
                Scatter {
                    scale: [0.4, 0.8],
                    patches: 0.75,
                    ..kind("tussocks", Prop::Grass, 2.5, &["heath", "forest", "wooded slope"])
                },
            ]
            .into_iter()
            .chain(turf)
            .collect(),
            Self::Temperate => [
                Scatter { scale: [0.9, 1.7], patches: 0.7, ..tree("birches", Prop::Birch, 0.01, WOODS) },
                Scatter { scale: [0.8, 1.45], ..tree("oaks", Prop::Oak, 0.005, WOODS) },
                ferns,
                Scatter { patches: 0.35, ..tree("pines", Prop::Pine, 0.008, WOODS) },
                Scatter { patches: 0.4, ..small("bushes", Prop::Bush, 0.015, &["forest", "wooded slope", "grass"]) },
                boulders(0.002, &["wooded slope", "rock"]),
                Scatter { scale: [0.5, 1.0], patches: 0.75, ..kind("tussocks", Prop::Grass, 2.5, WOODS) },
            ]
            .into_iter()
            .chain(turf)
            .collect(),
            Self::Desert => vec![
                Scatter { scale: [0.3, 0.75], patches: 0.7, ..small("bushes", Prop::Bush, 0.015, &["scrub"]) },
                boulders(0.002, &["gravel", "rock"]),
                outcrops("slabs", Prop::Slab, 0.001, &["gravel", "rock"]),
                outcrops("crags", Prop::Crag, 0.0007, &["gravel", "rock"]),
                stones(0.08, &["gravel"]),
            ],
        }
    }
}
