//! Procedural textures and models, so that a landscape needs no files. Each is generated once, on first use.

mod canvas;
mod conifers;
mod ground;
mod mesh_builder;
mod props;
mod rock;
mod trees;
mod tufts;

use std::sync::OnceLock;

use orogen_core::{Handle, Reflect};
use orogen_scene::Image;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use props::Prop;

/// Like `OnceLock::get_or_init`, but calls `make` outside the lock. A thread that waits for rayon runs other jobs
/// meanwhile, and one of those may need this same value, which would deadlock.
fn once<T>(kept: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    kept.get().unwrap_or_else(|| {
        let made = make();
        kept.get_or_init(|| made)
    })
}

/// A generated set of ground textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    /// Short and green.
    Grass,
    /// Grey and cracked.
    Rock,
    /// Pale and rippled.
    Sand,
    /// Drifted.
    Snow,
    /// Brown earth with pebbles.
    Soil,
    /// Grey stones.
    Gravel,
    /// Needles and moss. From afar it looks like the crowns of trees.
    Forest,
}

impl Look {
    /// The colour, height, normal and roughness maps.
    pub fn maps(self) -> &'static [Handle<Image>; 4] {
        static MADE: [OnceLock<[Handle<Image>; 4]>; 7] = [const { OnceLock::new() }; 7];
        once(&MADE[self as usize], || match self {
            Self::Grass => ground::grass().into_maps(4.0, 0.95),
            Self::Rock => ground::rock().into_maps(42.0, 0.85),
            Self::Sand => ground::sand().into_maps(5.0, 0.9),
            Self::Snow => ground::snow().into_maps(9.0, 0.6),
            Self::Soil => ground::soil().into_maps(8.0, 0.95),
            Self::Gravel => ground::gravel().into_maps(9.0, 0.9),
            Self::Forest => ground::forest().into_maps(9.0, 1.0),
        })
    }
}
