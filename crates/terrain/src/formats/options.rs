//! The options with which a heightmap file is read.

use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const HEADERLESS: [&str; 3] = ["raw", "r16", "r32"];

/// How a file's bytes or colours hold its heights, where the file can't say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// A colour image: R × 256 + G + B / 256 − 32,768 metres.
    Terrarium,
    /// A colour image: (R × 65,536 + G × 256 + B) / 10 − 10,000 metres.
    TerrainRgb,
    /// A headerless file of bytes.
    U8,
    /// A headerless file of 16-bit levels, low byte first.
    U16le,
    /// A headerless file of 16-bit levels, high byte first.
    U16be,
    /// A headerless file of 32-bit floats, low byte first.
    F32le,
}

impl Encoding {
    /// Every encoding, under its name in scene files and on the command line.
    pub const ALL: [(&str, Self); 6] = [
        ("terrarium", Self::Terrarium),
        ("terrain-rgb", Self::TerrainRgb),
        ("u8", Self::U8),
        ("u16le", Self::U16le),
        ("u16be", Self::U16be),
        ("f32le", Self::F32le),
    ];

    pub(super) fn is_color(self) -> bool {
        matches!(self, Self::Terrarium | Self::TerrainRgb)
    }
}

/// Options for reading files that don't fully describe themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// How the file encodes heights. A colour image needs this. A headerless file otherwise gets the encoding that
    /// gives smooth ground.
    pub encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    pub samples: Option<[u32; 2]>,
}

impl ReadOptions {
    /// Returns the options as the text that the asset store takes. It is empty for the defaults.
    pub(crate) fn to_text(self) -> String {
        serde_json::to_string(&self).ok().filter(|_| self != Self::default()).unwrap_or_default()
    }

    pub(crate) fn from_text(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}
