//! The depth and stencil tests.

use orogen_core::{Asset, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StateKind;

/// The depth and stencil tests. Depth is compared as distance: `less` means nearer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct DepthState {
    /// How a pixel's depth must compare with what is there; `always` turns the test off.
    /// Default: `less_equal`.
    pub compare: Compare,
    /// Whether pixels that pass the test write their depth. Default: unless the material is blended.
    pub write: Option<bool>,
    /// Default: no stencil test.
    pub stencil: Option<Stencil>,
}

impl Default for DepthState {
    fn default() -> Self {
        Self { compare: Compare::LessEqual, write: None, stencil: None }
    }
}

impl Asset for DepthState {
    const KIND: &'static str = "depth state";
}

impl StateKind for DepthState {}

/// The stencil test. The stencil buffer is 0 when a camera starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Stencil {
    /// The value that is compared, and that `replace` writes. Default: 0.
    pub reference: u8,
    /// The bits that are compared. Default: 255.
    pub read_mask: u8,
    /// The bits that can change. Default: 255.
    pub write_mask: u8,
    /// For front faces, and for wireframe lines.
    pub front: StencilFace,
    /// For back faces. Default: as `front`.
    pub back: Option<StencilFace>,
}

impl Default for Stencil {
    fn default() -> Self {
        Self { reference: 0, read_mask: 255, write_mask: 255, front: StencilFace::default(), back: None }
    }
}

/// The stencil test of one side of a triangle.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect,
)]
#[serde(default)]
pub struct StencilFace {
    /// How the reference must compare with the stored value. Default: `always`.
    pub compare: Compare,
    /// Done when the stencil test fails. Default: `keep`.
    pub fail: StencilOperation,
    /// Done when it passes and the depth test fails. Default: `keep`.
    pub depth_fail: StencilOperation,
    /// Done when both pass. Default: `keep`.
    pub pass: StencilOperation,
}

/// The comparison that a new value must pass against the stored one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect,
)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    #[default]
    Always,
}

/// What happens to a stored stencil value.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect,
)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum StencilOperation {
    #[default]
    Keep,
    Zero,
    Replace,
    Invert,
    IncrementClamp,
    DecrementClamp,
    IncrementWrap,
    DecrementWrap,
}
