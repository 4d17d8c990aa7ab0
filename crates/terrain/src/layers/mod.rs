//! What covers the ground: layers of texture, placed by rules and by painting.

mod cover;
mod standard;

use orogen_core::{Handle, Reflect};
use orogen_scene::{Color, Image, NormalGreen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use cover::Rule;
pub(crate) use cover::{Cover, Siting, Spot};
pub(crate) use standard::standard_layers;

use crate::{Look, Mask};

/// One kind of ground. The first layer lies everywhere, and each later one covers those before it
/// where its rule holds: within its heights and slopes, and in its patches. One with no rule shows
/// only where its `map` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct TerrainLayer {
    /// What painting, scatter and queries call it.
    pub name: String,
    /// Generated textures, for the maps that are not given.
    pub look: Option<Look>,
    /// Multiplies the colour map. Default: white.
    pub color: Color,
    /// An image that tiles.
    pub color_map: Option<Handle<Image>>,
    /// Normals in tangent space.
    pub normal_map: Option<Handle<Image>>,
    /// Which way the normal map's green points on the image. Default: `up`.
    pub normal_map_green: NormalGreen,
    /// Multiplies the roughness map. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub roughness: f32,
    /// Grey, or with roughness in its green as in glTF.
    pub roughness_map: Option<Handle<Image>>,
    /// Grey. Where layers meet, the higher parts of each show. Default: the colour map's brightness.
    pub height_map: Option<Handle<Image>>,
    /// From 0, which fades evenly into other layers, to 1, which goes wholly by the height map. Default: 0.7.
    #[schemars(range(min = 0, max = 1))]
    pub height_blend: f32,
    /// Metres from one repeat of the maps to the next. Default: 4, or what suits the `look`.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub tile_size: Option<f32>,
    /// The same for a second, much larger copy of the maps, which gives far ground its detail.
    /// Default: none, but for the `rock` look.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub far_tile_size: Option<f32>,
    /// Shifts the maps at random from place to place, so that their repeats don't line up. Turn it
    /// off for a regular pattern such as paving. Default: true.
    pub hide_tiling: bool,
    /// How much its brightness varies over the land, from 0 to 1. Default: 0, or what suits the `look`.
    #[schemars(range(min = 0, max = 1))]
    pub variation: Option<f32>,

    /// Metres, in the terrain's own space.
    pub min_height: Option<f32>,
    /// Metres, in the terrain's own space.
    pub max_height: Option<f32>,
    /// Metres over which it fades at those heights; its border wanders by about as much. Default: 5.
    #[schemars(range(min = 0))]
    pub height_fade: f32,
    /// Degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub min_slope: Option<f32>,
    /// Degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub max_slope: Option<f32>,
    /// The same for slopes, in degrees. Default: 6.
    #[schemars(range(min = 0))]
    pub slope_fade: f32,
    /// About what share of the ground it takes, in patches of all sizes. Default: all that the rest allows.
    #[schemars(range(min = 0, max = 1))]
    pub patches: Option<f32>,
    /// Where it is painted, whatever the rules say: a grey image, or a channel such as `splat.png#g`.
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
            map: None,
        }
    }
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

    /// The colour, height, normal and roughness maps: its own, or else its look's.
    pub fn maps(&self) -> [Option<Handle<Image>>; 4] {
        let own = [&self.color_map, &self.height_map, &self.normal_map, &self.roughness_map];
        std::array::from_fn(|map| own[map].clone().or_else(|| Some(self.look?.maps()[map].clone())))
    }

    /// `tile_size`, `far_tile_size` and `variation` with their defaults, on a terrain with cells of this size.
    pub fn scales(&self, cell_size: f32) -> (f32, Option<f32>, f32) {
        let tile_size = self.tile_size.unwrap_or(if self.look == Some(Look::Rock) { 9.0 } else { 4.0 });
        let for_rock = (self.look == Some(Look::Rock)).then(|| (40.0 * cell_size).max(11.0 * tile_size));
        let variation = self.look.map_or(0.0, |look| if look == Look::Snow { 0.05 } else { 0.5 });
        (tile_size, self.far_tile_size.or(for_rock), self.variation.unwrap_or(variation))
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
        check_limits([self.min_height, self.max_height], [self.min_slope, self.max_slope])
    }
}

/// The lowest and highest heights and slopes of a layer or a scatter.
pub(crate) fn check_limits(height: [Option<f32>; 2], slope: [Option<f32>; 2]) -> Result<(), String> {
    for ([low, high], name) in [(height, "height"), (slope, "slope")] {
        if !(f32::MIN..=high.unwrap_or(f32::MAX)).contains(&low.unwrap_or(f32::MIN)) {
            return Err(format!("`min_{name}` must be a number no greater than `max_{name}`"));
        }
    }
    Ok(())
}
