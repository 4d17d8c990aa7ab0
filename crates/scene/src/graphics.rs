//! What a running game tells the renderer, apart from its scene.

use serde::{Deserialize, Serialize};

/// A preset that trades the picture's quality for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// At most 1280 × 720 pixels, coarse terrain and shadows, and no antialiasing or other effects.
    Low,
    /// Three quarters of the width and height, with less detail and smaller shadow maps.
    Medium,
    /// Everything as the scene asks for it.
    #[default]
    High,
    /// More detail in terrain, scatter and meshes, and shadow maps twice as wide.
    Ultra,
}

impl Quality {
    /// Every preset under its name, the fastest first.
    pub const ALL: [(&str, Self); 4] =
        [("low", Self::Low), ("medium", Self::Medium), ("high", Self::High), ("ultra", Self::Ultra)];
}

/// From [`Scenes::graphics_mut`](crate::Scenes::graphics_mut). It outlives scenes, and never changes the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Graphics {
    /// The game's choice of preset. With none, the renderer keeps its own: high, or low in a window on the software driver.
    pub quality: Option<Quality>,
    cuts: u64,
}

impl Graphics {
    /// Says that the next frame does not continue the last one, so temporal antialiasing starts afresh. A camera that
    /// jumps, and a switch to another camera, count as cuts by themselves.
    pub fn cut(&mut self) {
        self.cuts += 1;
    }

    /// How often [`cut`](Self::cut) was called.
    pub fn cuts(&self) -> u64 {
        self.cuts
    }
}
