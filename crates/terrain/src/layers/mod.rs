//! Terrain layers (texture splatting), which are placed by rules and by painting.

mod cover;
mod standard;

use glam::Vec3;
use orogen_core::{Handle, Reflect};
use orogen_scene::{Color, Image, NormalGreen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use cover::{Cover, GroundPoint, Siting};
pub use cover::{Pattern, Rule};
pub(crate) use standard::standard_layers;

use crate::{Look, Mask};

/// One kind of ground. The first layer lies everywhere. Each later layer covers the earlier ones where its rule holds:
/// within its heights and slopes, and in its patches. A layer with no rule shows only where its `map` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct TerrainLayer {
    /// The name that painting, scatter and queries use for the layer.
    pub name: String,
    /// Generated textures, for the maps that are not given.
    pub look: Option<Look>,
    /// Multiplies the colour map. Default: white.
    pub color: Color,
    /// A tiling colour texture.
    pub color_map: Option<Handle<Image>>,
    /// Normals in tangent space.
    pub normal_map: Option<Handle<Image>>,
    /// Which way the normal map's green points on the image. Default: `up`.
    pub normal_map_green: NormalGreen,
    /// Multiplies the roughness map. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub roughness: f32,
    /// A grey image, or one with roughness in its green channel as in glTF.
    pub roughness_map: Option<Handle<Image>>,
    /// A grey image. Where layers meet, the higher parts of each show. Default: the colour map's brightness.
    pub height_map: Option<Handle<Image>>,
    /// How much the height map decides the blend with other layers, from 0 for an even fade to 1. Default: 0.7.
    #[schemars(range(min = 0, max = 1))]
    pub height_blend: f32,
    /// Metres from one repeat of the maps to the next. Default: 4, or what suits the `look`.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub tile_size: Option<f32>,
    /// The tile size of a second, much larger copy of the maps, which gives far ground its detail. Default: 16 times
    /// `tile_size` for your own `color_map` with `hide_tiling`, or what suits the `look`.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub far_tile_size: Option<f32>,
    /// Shifts the maps at random from place to place, so that their repeats don't line up. Turn it
    /// off for a regular pattern such as paving. Default: true.
    pub hide_tiling: bool,
    /// How much its brightness varies over the land, from 0 to 1. Default: 0.5 for your own `color_map` with
    /// `hide_tiling`, or what suits the `look`, and otherwise 0.
    #[schemars(range(min = 0, max = 1))]
    pub variation: Option<f32>,

    /// The lowest height of the layer, in metres in the terrain's local space.
    pub min_height: Option<f32>,
    /// The greatest height of the layer, in metres in the terrain's local space.
    pub max_height: Option<f32>,
    /// Metres over which the layer fades at its height limits. Its border wanders by about as much. Default: 5.
    #[schemars(range(min = 0))]
    pub height_fade: f32,
    /// The gentlest slope of the layer, in degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub min_slope: Option<f32>,
    /// The steepest slope of the layer, in degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub max_slope: Option<f32>,
    /// Degrees over which the layer fades at its slope limits. Default: 6.
    #[schemars(range(min = 0))]
    pub slope_fade: f32,
    /// Roughly the fraction of the ground that the layer covers, in patches of all sizes. Default: all that the rest
    /// allows.
    #[schemars(range(min = 0, max = 1))]
    pub patches: Option<f32>,
    /// Metres by which the height limits rise on a steep slope that faces south, +Z, and fall on one that faces north.
    /// Default: 0.
    pub aspect_shift: f32,
    /// How much its patches prefer slopes that face north, from −1 to 1. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub prefers_shade: f32,
    /// How much its patches prefer the hollows of refined ground, where water gathers, from −1 for ridges to 1.
    /// Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub prefers_wet: f32,
    /// Whether the layer lies only on lakes, which are the exactly level areas of refined elevation data. Default:
    /// false.
    pub lakes: bool,
    /// Where the layer is painted, whatever the rules say: a grey image, or a channel such as `splat.png#g`.
    pub map: Option<Handle<Mask>>,
}

impl Default for TerrainLayer {
    fn default() -> Self {
        Self {
            name: String::new(),
            look: None,
            color: Color::WHITE,
            color_map: None,
            normal_map: None,
            normal_map_green: NormalGreen::Up,
            roughness: 1.0,
            roughness_map: None,
            height_map: None,
            height_blend: 0.7,
            tile_size: None,
            far_tile_size: None,
            hide_tiling: true,
            variation: None,
            min_height: None,
            max_height: None,
            height_fade: 5.0,
            min_slope: None,
            max_slope: None,
            slope_fade: 6.0,
            patches: None,
            aspect_shift: 0.0,
            prefers_shade: 0.0,
            prefers_wet: 0.0,
            lakes: false,
            map: None,
        }
    }
}

/// A layer's tiling settings, with the defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerScales {
    /// Metres from one repeat of the maps to the next.
    pub tile_size: f32,
    /// The tile size in metres of the larger copy of the maps that far ground shows, if there is one.
    pub far_tile_size: Option<f32>,
    /// The weight of the far copy near the camera. It rises to 1 with distance.
    pub far_share: f32,
    /// Multiplies the colour of the far copy.
    pub far_tint: Vec3,
    /// How much the brightness varies over the land, from 0 to 1.
    pub variation: f32,
}

impl TerrainLayer {
    /// The most layers on one terrain.
    pub const MAX: usize = 32;

    /// A layer of one colour, with no rule.
    pub fn plain(name: &str, color: impl Into<Color>) -> Self {
        Self { name: name.to_owned(), color: color.into(), ..Self::default() }
    }

    /// A layer of generated textures, with no rule.
    pub fn generated(name: &str, look: Look) -> Self {
        Self { name: name.to_owned(), look: Some(look), ..Self::default() }
    }

    /// Returns the colour, height, normal and roughness maps. Any that is not set comes from the `look`.
    pub fn maps(&self) -> [Option<Handle<Image>>; 4] {
        let own = [&self.color_map, &self.height_map, &self.normal_map, &self.roughness_map];
        std::array::from_fn(|map| own[map].clone().or_else(|| Some(self.look?.maps()[map].clone())))
    }

    /// Returns the layer's tiling settings on a terrain whose [pattern](Pattern) has cells of `cell_size` metres.
    pub fn scales(&self, cell_size: f32) -> LayerScales {
        let tile_size = self.tile_size.unwrap_or(if self.look == Some(Look::Rock) { 9.0 } else { 4.0 });
        let is_natural = self.look.is_some() || (self.color_map.is_some() && self.hide_tiling);
        let (far_tile_size, far_share) = match self.look {
            _ if self.far_tile_size.is_some() => (self.far_tile_size, 0.4),
            Some(Look::Rock) => (Some((40.0 * cell_size).max(11.0 * tile_size)), 0.4),
            Some(Look::Forest) => (Some(192.0), 0.0),
            Some(_) if self.color_map.is_none() => (None, 0.0),
            _ => (is_natural.then_some(16.0 * tile_size), 0.0),
        };
        let variation = if self.look == Some(Look::Snow) { 0.05 } else { 0.5 * f32::from(is_natural) };
        // A forest's floor is brown, and its crowns are green.
        let is_forest = self.look == Some(Look::Forest) && self.color_map.is_none() && self.far_tile_size.is_none();
        let far_tint = if is_forest { Vec3::new(0.4, 0.72, 0.6) } else { Vec3::ONE };
        LayerScales { tile_size, far_tile_size, far_share, far_tint, variation: self.variation.unwrap_or(variation) }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let sizes = [self.tile_size, self.far_tile_size].into_iter().flatten();
        let shares =
            [Some(self.roughness), Some(self.height_blend), self.variation, self.patches].into_iter().flatten();
        if !sizes.into_iter().all(|metres| (1e-4..=1e6).contains(&metres)) {
            return Err("`tile_size` and `far_tile_size` must be from 0.0001 to 1,000,000 metres".into());
        }
        if !shares.into_iter().all(|share| (0.0..=1.0).contains(&share)) {
            return Err("`roughness`, `height_blend`, `variation` and `patches` must be from 0 to 1".into());
        }
        if ![self.height_fade, self.slope_fade].iter().all(|fade| (0.0..=1e9).contains(fade)) {
            return Err("`height_fade` and `slope_fade` must be finite and not negative".into());
        }
        if !(self.aspect_shift.abs() <= 1e6 && self.prefers_shade.abs() <= 1.0 && self.prefers_wet.abs() <= 1.0) {
            return Err(
                "`prefers_shade` and `prefers_wet` must be from -1 to 1, and `aspect_shift` within ±1,000,000".into()
            );
        }
        check_limits([self.min_height, self.max_height], [self.min_slope, self.max_slope])
    }
}

/// Checks the height and slope limits of a layer or a kind of scatter.
pub(crate) fn check_limits(height: [Option<f32>; 2], slope: [Option<f32>; 2]) -> Result<(), String> {
    for ([low, high], name) in [(height, "height"), (slope, "slope")] {
        if !(f32::MIN..=high.unwrap_or(f32::MAX)).contains(&low.unwrap_or(f32::MIN)) {
            return Err(format!("`min_{name}` must be a number no greater than `max_{name}`"));
        }
    }
    Ok(())
}
