//! How far the player has got, which is also the saved game.

use orogen::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{BEACONS, trail};

const SLOT: &str = "progress";

/// The world's one record of the walk so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Which beacons burn, in their order along the trail.
    pub lit: [bool; BEACONS],
    /// The X and Z at which the walker last stood on dry ground.
    pub position: Vec2,
    /// The camera's heading, in degrees about Y.
    pub heading: f32,
    /// The time spent on the walk, in seconds.
    pub seconds: f32,
}

impl Default for Progress {
    fn default() -> Self {
        let (position, heading) = trail::START;
        Self { lit: [false; BEACONS], position, heading, seconds: 0.0 }
    }
}

impl Progress {
    /// Returns a copy of the world's current progress.
    pub fn of(world: &World) -> Self {
        world.global().cloned().unwrap_or_default()
    }

    /// How many beacons burn.
    pub fn count(&self) -> usize {
        self.lit.iter().filter(|is_lit| **is_lit).count()
    }

    /// Returns the first unlit beacon.
    pub fn next(&self) -> Option<usize> {
        self.lit.iter().position(|is_lit| !is_lit)
    }

    /// Saves the progress. A finished walk deletes the save instead, as there is nothing to continue.
    pub(crate) fn save(world: &mut World) -> Result {
        let progress = Self::of(world);
        if progress.next().is_some() { world.saves.save(SLOT, &progress) } else { world.saves.delete(SLOT).map(drop) }
    }

    pub(crate) fn saved(world: &World) -> Result<Option<Self>> {
        world.saves.load(SLOT)
    }
}
