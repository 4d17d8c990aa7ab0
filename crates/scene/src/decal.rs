//! Decals.

use glam::Vec3;
use orogen_core::{Component, Handle, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Material, require};

/// Projects a material down its object's Y onto the terrain and the opaque meshes in a box. The top of its textures
/// lies towards −Z. It follows the object's scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Decal {
    /// A name from `materials`, or a material file. The alpha of its colour and colour map is the decal's coverage.
    /// Default: plain white.
    pub material: Option<Handle<Material>>,
    /// The box's size in metres along X, Y and Z, centred on its object. Default: 1 each.
    #[schemars(with = "[f32; 3]")]
    pub size: Vec3,
    /// Multiplies the material's alpha. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: f32,
    /// The decal fades out on surfaces that are turned this many degrees from its Y. Default: 75.
    #[schemars(range(min = 1, max = 180))]
    pub max_angle: f32,
    /// Where decals overlap, the highest is on top. Default: 0.
    pub order: i32,
}

impl Decal {
    /// Makes a decal from a material or a handle to one. Decals that share a material are drawn together.
    pub fn new(material: impl Into<Handle<Material>>, size: impl Into<Vec3>) -> Self {
        Self { material: Some(material.into()), size: size.into(), ..Self::default() }
    }
}

impl Default for Decal {
    fn default() -> Self {
        Self { material: None, size: Vec3::ONE, opacity: 1.0, max_angle: 75.0, order: 0 }
    }
}

impl Component for Decal {
    fn check(&self) -> Result<(), String> {
        let is_size = |metres: &f32| (1e-4..=1e6).contains(metres);
        require(self.size.to_array().iter().all(is_size), "`size` must be from 0.0001 to 1e6 metres")?;
        require((0.0..=1.0).contains(&self.opacity), "`opacity` must be from 0 to 1")?;
        require((1.0..=180.0).contains(&self.max_angle), "`max_angle` must be from 1 to 180 degrees")
    }
}
