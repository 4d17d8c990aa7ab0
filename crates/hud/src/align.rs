//! Alignment, for stacks and text.

use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An alignment along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    /// The left, or the top.
    Start,
    /// The middle.
    Center,
    /// The right, or the bottom.
    End,
}

impl Align {
    pub(crate) fn share(self) -> f32 {
        f32::from(self as u8) / 2.0
    }
}
