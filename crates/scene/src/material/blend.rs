//! How a surface is combined with what lies behind it.

use orogen_core::{Asset, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StateKind;
use crate::Color;

/// How a surface is combined with what lies behind it, in linear light. A material whose formula
/// reads what lies behind is blended: it is drawn after the opaque ones, farthest first, and casts
/// no shadow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct BlendState {
    /// For red, green and blue. Default: the surface replaces what is there.
    pub color: BlendFormula,
    /// For opacity, which matters to an overlay camera. Default: the same.
    pub alpha: BlendFormula,
    /// The colour of the `constant` factors. Default: white.
    pub constant: Color,
    /// Whether red, green, blue and opacity are written. Default: all are.
    pub write: [bool; 4],
    /// Whether pixels less opaque than the material's `alpha_cutoff` are discarded. Default: false.
    pub mask: bool,
    /// Whether opacity decides how many of a pixel's MSAA samples are covered. Default: false.
    pub alpha_to_coverage: bool,
}

impl BlendState {
    /// The default: the surface hides what is behind it.
    pub const OPAQUE: Self = Self {
        color: BlendFormula::REPLACE,
        alpha: BlendFormula::REPLACE,
        constant: Color::WHITE,
        write: [true; 4],
        mask: false,
        alpha_to_coverage: false,
    };
    /// Alpha-tested: opaque with holes, for leaves and fences.
    pub const MASK: Self = Self { mask: true, ..Self::OPAQUE };
    /// See-through by its opacity.
    pub const ALPHA: Self = Self {
        color: BlendFormula::add(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha),
        alpha: BlendFormula::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha),
        ..Self::OPAQUE
    };
    /// Adds its light, times its opacity, to what is behind it.
    pub const ADDITIVE: Self = Self {
        color: BlendFormula::add(BlendFactor::SourceAlpha, BlendFactor::One),
        alpha: BlendFormula::add(BlendFactor::Zero, BlendFactor::One),
        ..Self::OPAQUE
    };

    /// Whether the result depends on what is behind the surface.
    pub fn is_blended(&self) -> bool {
        self.color != BlendFormula::REPLACE
    }
}

impl Default for BlendState {
    fn default() -> Self {
        Self::OPAQUE
    }
}

impl Asset for BlendState {
    const KIND: &'static str = "blend state";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[
        ("opaque", || Self::OPAQUE),
        ("mask", || Self::MASK),
        ("alpha", || Self::ALPHA),
        ("additive", || Self::ADDITIVE),
    ];
}

impl StateKind for BlendState {}

/// A blend equation. `operation` combines the surface × `source` with the existing colour × `destination`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct BlendFormula {
    /// Multiplies the surface. Default: `one`.
    pub source: BlendFactor,
    /// Multiplies the existing colour. Default: `zero`.
    pub destination: BlendFactor,
    /// Combines the two products; `min` and `max` ignore the factors. Default: `add`.
    pub operation: BlendOperation,
}

impl BlendFormula {
    /// The surface replaces what is there.
    pub const REPLACE: Self = Self::add(BlendFactor::One, BlendFactor::Zero);

    /// The sum with these factors.
    pub const fn add(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, operation: BlendOperation::Add }
    }
}

impl Default for BlendFormula {
    fn default() -> Self {
        Self::REPLACE
    }
}

/// What one side of a blend is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum BlendFactor {
    Zero,
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    SourceAlphaSaturated,
    Constant,
    OneMinusConstant,
}

/// How the two sides of a blend are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum BlendOperation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}
