//! How triangles become pixels: Direct3D 11's rasterizer state.

use orogen_core::{Asset, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StateKind;
use crate::{Rect, require};

/// How triangles become pixels. Multisampling and antialiased lines follow the camera's `antialiasing`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct RasterState {
    /// Default: `solid`.
    pub fill: Fill,
    /// Which faces are culled, in wireframe too. A back face that is drawn is lit as a front face would be on that
    /// side. Default: `back`.
    pub cull: Cull,
    /// The winding order of a front face. Default: `ccw`.
    pub front: Winding,
    /// Pushes the surface away from the camera by this many of the depth buffer's smallest steps,
    /// each about 10⁻⁷ of the distance. Negative pulls it nearer. Default: 0.
    pub depth_bias: i32,
    /// Pushes it away by this many times its change in depth across a pixel. Default: 0.
    pub depth_bias_slope: f32,
    /// The largest size of the whole bias, in depth-buffer units of 0 to 1; 0 is no limit. Default: 0.
    pub depth_bias_clamp: f32,
    /// Whether parts beyond the near and far planes are cut off, or else flattened onto them. Default: true.
    pub depth_clip: bool,
    /// Only this part of the camera's viewport is drawn to. Default: all of it.
    pub scissor: Option<Rect>,
}

impl RasterState {
    /// The default: filled triangles, seen from the front.
    pub const SOLID: Self = Self {
        fill: Fill::Solid,
        cull: Cull::Back,
        front: Winding::Ccw,
        depth_bias: 0,
        depth_bias_slope: 0.0,
        depth_bias_clamp: 0.0,
        depth_clip: true,
        scissor: None,
    };
    /// The edges of front faces.
    pub const WIREFRAME: Self = Self { fill: Fill::Wireframe, ..Self::SOLID };
    /// Filled triangles, seen and lit from both sides.
    pub const DOUBLE_SIDED: Self = Self { cull: Cull::None, ..Self::SOLID };
}

impl Default for RasterState {
    fn default() -> Self {
        Self::SOLID
    }
}

impl Asset for RasterState {
    const KIND: &'static str = "raster state";

    fn check(&self) -> Result<(), String> {
        require(
            self.depth_bias_slope.is_finite() && self.depth_bias_clamp.is_finite(),
            "the depth bias must be finite",
        )?;
        self.scissor.map_or(Ok(()), |scissor| scissor.check("scissor"))
    }
}

impl StateKind for RasterState {}

/// What is drawn of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    /// All of it.
    Solid,
    /// Its edges, one pixel wide, lifted just enough to show over the same triangle drawn solid.
    Wireframe,
}

/// Which faces are culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Cull {
    /// None.
    None,
    /// Those that face the camera.
    Front,
    /// Those that face away.
    Back,
}

/// The order in which a triangle's corners go round on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Winding {
    /// Counter-clockwise, as in glTF.
    Ccw,
    /// Clockwise, as in Direct3D.
    Cw,
}
