//! Water: the [`Water`] and [`DryVolume`] components, their waves, and queries on the water's surface.

mod body;
mod waves;

use glam::{Vec2, Vec3};
use orogen_core::{Component, Reflect};
use orogen_scene::{Color, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use body::surface_at;
pub use body::{WaterBody, WaterHit};
pub use waves::{Wave, Waves};

/// Water at its object's height. It follows the object's scale and its turn about Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Water {
    /// Metres along X and Z, centred on its object. Default: as far as the horizon.
    #[schemars(with = "Option<[f32; 2]>")]
    pub size: Option<Vec2>,
    /// Metres from the surface down to where the water ends, so that what lies under a pool is dry. Default: its
    /// shorter side.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub depth: Option<f32>,
    /// The water's colour where it is too deep to see the bottom. Default: a dark blue-green.
    pub color: Color,
    /// The metres of water that let 1/e of green light through. Red gets a third as far, and blue three quarters.
    /// Default: 6.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub clarity: f32,
    /// The strength of the wind's ripples, where 0 is a mirror. Default: 0.3.
    #[schemars(range(min = 0, max = 1))]
    pub ripples: f32,
    /// Metres from trough to crest of its larger waves, which travel along its object's −Z. Default: 0.
    #[schemars(range(min = 0, max = 30))]
    pub wave_height: f32,
    /// Metres between the crests of the larger waves. Default: 20 times their height, and at least 2.
    #[schemars(range(min = 0.5, max = 1000))]
    pub wave_length: Option<f32>,
    /// Whether the water reflects terrain and objects as well as the sky. This draws the scene again at half
    /// resolution, for the nearest such water in view. Default: true.
    pub mirrors_scene: bool,
    /// Whether bodies float in it and characters swim. Its density is 1,000 kg/m³. Default: true.
    pub buoyancy: bool,
}

impl Default for Water {
    fn default() -> Self {
        Self {
            size: None,
            depth: None,
            color: Color::rgb(0.008, 0.045, 0.06),
            clarity: 6.0,
            ripples: 0.3,
            wave_height: 0.0,
            wave_length: None,
            mirrors_scene: true,
            buoyancy: true,
        }
    }
}

impl Component for Water {
    fn check(&self) -> Result<(), String> {
        let size = self.size.unwrap_or(Vec2::ONE);
        if ![size.x, size.y, self.depth.unwrap_or(1.0), self.clarity].iter().all(|metres| (1e-4..=1e9).contains(metres))
        {
            return Err("`size`, `depth` and `clarity` must be from 0.0001 to 1e9 metres".into());
        }
        if !(0.0..=1.0).contains(&self.ripples) {
            return Err("`ripples` must be from 0 to 1".into());
        }
        require((0.0..=30.0).contains(&self.wave_height), "`wave_height` must be from 0 to 30 metres")?;
        let is_length = |metres: f32| (0.5..=1000.0).contains(&metres);
        require(self.wave_length.is_none_or(is_length), "`wave_length` must be from 0.5 to 1000 metres")
    }
}

/// A space around its object in which no water is drawn, such as the inside of a boat. It follows the object's scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct DryVolume {
    /// Default: `box`.
    pub shape: DryShape,
    /// Metres along X, Y and Z. Default: 1 each.
    #[schemars(with = "[f32; 3]")]
    pub size: Vec3,
}

/// The shape of a [`DryVolume`]. Each fills its `size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum DryShape {
    /// With six flat sides.
    Box,
    /// Upright, and oval if its X and Z differ.
    Cylinder,
    /// Round in all directions.
    Ellipsoid,
}

impl Default for DryVolume {
    fn default() -> Self {
        Self { shape: DryShape::Box, size: Vec3::ONE }
    }
}

impl Component for DryVolume {
    fn check(&self) -> Result<(), String> {
        let is_size = |metres: &f32| (1e-4..=1e9).contains(metres);
        require(self.size.to_array().iter().all(is_size), "`size` must be from 0.0001 to 1e9 metres")
    }
}
