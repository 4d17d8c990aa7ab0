//! The water component.

use glam::Vec2;
use orogen_core::{Component, Reflect};
use orogen_scene::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Level water at its object's height. It follows the object's scale and its turn about Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Water {
    /// Metres along X and Z, centred on its object. Default: as far as the horizon.
    #[schemars(with = "Option<[f32; 2]>")]
    pub size: Option<Vec2>,
    /// Metres from its surface down to where it ends, so that what lies under a pool is dry. Default:
    /// its shorter side.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub depth: Option<f32>,
    /// What it looks like where it is too deep to see the bottom. Default: a dark blue-green.
    pub color: Color,
    /// The metres of it that let 1/e of green light through. Red gets a third as far, and blue
    /// three quarters. Default: 6.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub clarity: f32,
    /// How rough the wind makes it, from 0 for a mirror. Default: 0.3.
    #[schemars(range(min = 0, max = 1))]
    pub ripples: f32,
    /// Whether it mirrors terrain and objects as well as the sky. That draws the scene again at a
    /// third of the size, for the nearest such water in view. Default: true.
    pub mirrors_scene: bool,
}

impl Default for Water {
    fn default() -> Self {
        Self {
            size: None,
            depth: None,
            color: Color::rgb(0.008, 0.045, 0.06),
            clarity: 6.0,
            ripples: 0.3,
            mirrors_scene: true,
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
        Ok(())
    }
}
