//! Lights.

use orogen_core::{Component, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Color, require};

/// Shines from its object, along its −Z where it has a direction. The object's scale is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Light {
    /// Default: `directional`.
    pub kind: LightKind,
    /// Multiplies the intensity. Default: white.
    pub color: Color,
    /// Lux for a directional light, where a sun of 3 suits the default exposure; candela for the
    /// others. Default: 1.
    #[schemars(range(min = 0))]
    pub intensity: f32,
    /// Whether it casts shadows. Default: only if it is directional.
    pub shadows: Option<bool>,
    /// How many metres from the camera a directional light's shadows reach. Default: as far as
    /// the scene does.
    #[schemars(extend("exclusiveMinimum" = 0))]
    #[schemars(extend("x-when" = {"kind": ["directional"]}))]
    pub shadow_distance: Option<f32>,
    /// Texels along each side of a directional light's cascades: 512, 1024, 2048 or 4096. With several lights, the
    /// largest value is used. Default: 2048.
    #[schemars(range(min = 512, max = 4096))]
    #[schemars(extend("x-when" = {"kind": ["directional"]}))]
    pub shadow_resolution: Option<u32>,
    /// How many metres a point or spot light reaches. Default: 10.
    #[schemars(extend("exclusiveMinimum" = 0))]
    #[schemars(extend("x-when" = {"kind": ["point", "spot"]}))]
    pub range: f32,
    /// How a point or spot light weakens with distance. Default: `inverse_square`.
    #[schemars(extend("x-when" = {"kind": ["point", "spot"]}))]
    pub falloff: Falloff,
    /// Degrees from a spot light's axis within which it has its full strength. Default: 0.
    #[schemars(range(min = 0, max = 90))]
    #[schemars(extend("x-when" = {"kind": ["spot"]}))]
    pub inner_angle: f32,
    /// Degrees from a spot light's axis at which it ends. Default: 45.
    #[schemars(extend("exclusiveMinimum" = 0), range(max = 90))]
    #[schemars(extend("x-when" = {"kind": ["spot"]}))]
    pub outer_angle: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::Directional,
            color: Color::WHITE,
            intensity: 1.0,
            shadows: None,
            shadow_distance: None,
            shadow_resolution: None,
            range: 10.0,
            falloff: Falloff::InverseSquare,
            inner_angle: 0.0,
            outer_angle: 45.0,
        }
    }
}

impl Light {
    /// A sun of this many lux. About 3 suits the default exposure.
    pub fn directional(lux: f32) -> Self {
        Self { intensity: lux, ..Self::default() }
    }

    /// A lamp of this many candela that reaches `range` metres.
    pub fn point(candela: f32, range: f32) -> Self {
        Self { kind: LightKind::Point, intensity: candela, range, ..Self::default() }
    }

    /// A cone of this many candela that reaches `range` metres, and `outer_angle` degrees from its axis.
    pub fn spot(candela: f32, range: f32, outer_angle: f32) -> Self {
        Self { kind: LightKind::Spot, outer_angle, ..Self::point(candela, range) }
    }

    /// The same light in this colour.
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// The same light with shadows on or off.
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows: Some(shadows), ..self }
    }

    /// Whether it casts shadows, with the default for its kind applied.
    pub fn casts_shadows(&self) -> bool {
        self.shadows.unwrap_or(self.kind == LightKind::Directional)
    }
}

impl Component for Light {
    fn check(&self) -> Result<(), String> {
        let light = self.color.to_vec3() * self.intensity;
        require(
            light.is_finite() && light.min_element() >= 0.0,
            "`intensity` and `color` must be finite and not negative",
        )?;
        require(
            self.shadow_resolution.is_none_or(|side| [512, 1024, 2048, 4096].contains(&side)),
            "`shadow_resolution` must be 512, 1024, 2048 or 4096",
        )?;
        let distances = [self.range, self.shadow_distance.unwrap_or(1.0)];
        require(
            distances.iter().all(|metres| *metres > 0.0 && metres.is_finite()),
            "`range` and `shadow_distance` must be more than 0",
        )?;
        require(
            self.outer_angle > 0.0 && self.outer_angle <= 90.0,
            "`outer_angle` must be more than 0 and at most 90",
        )?;
        require(self.inner_angle <= self.outer_angle, "`inner_angle` must not be more than `outer_angle`")
    }
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum LightKind {
    /// Parallel rays from far away. The brightest is the sun of the sky.
    Directional,
    /// From a point in all directions.
    Point,
    /// From a point, in a cone.
    Spot,
}

/// The illuminance at distance *d* from a light of intensity *I*. It is never below 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Falloff {
    /// I / d² × (1 − (d / range)⁴), as in glTF.
    InverseSquare,
    /// I × (1 − (d / range)²).
    Classic,
}
