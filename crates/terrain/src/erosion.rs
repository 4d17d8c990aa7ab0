//! Hydraulic and thermal erosion: rivers cut their beds, and ground that is too steep slides.
//!
//! Rivers follow the stream power law, solved implicitly as by Braun and Willett (2013). A round is therefore stable at
//! any strength, and takes time linear in the number of samples.

use glam::{IVec2, Vec2};
use orogen_core::progress::Task;
use orogen_core::{Error, Result};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::noise::hash;

/// How a terrain is [eroded](crate::Terrain::erode).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Erosion {
    /// The number of iterations, up to 1,000. Default: 30.
    pub rounds: u32,
    /// How fast running water cuts; 0 disables it. The eroded material is carried off the map. Default: 1.
    pub water: f32,
    /// Ground steeper than this many degrees along X or Z slides downhill; 90 for none. Default: 48.
    pub talus_angle: f32,
    /// Decides how streams wander. Default: 0.
    pub seed: u32,
}

impl Default for Erosion {
    fn default() -> Self {
        Self { rounds: 30, water: 1.0, talus_angle: 48.0, seed: 0 }
    }
}

impl Erosion {
    pub(crate) fn check(self) -> Result {
        let Self { rounds, water, talus_angle, .. } = self;
        if !(rounds <= 1000 && (0.0..=1000.0).contains(&water) && (0.0..=90.0).contains(&talus_angle)) {
            return Err(Error::new(format!(
                "cannot erode with {self:?}: `rounds` and `water` must be 0 to 1,000, and `talus_angle` 0 to 90"
            )));
        }
        Ok(())
    }

    /// Erodes a grid of heights, which are in metres and row by row.
    pub(crate) fn eroded(self, size: IVec2, cell: Vec2, heights: Vec<f32>) -> Vec<f32> {
        let mut land = Land { size, cell, heights };
        let task = Task::new("eroding terrain", self.rounds.into());
        for round in 0..self.rounds {
            land.cut_rivers(0.03 * self.water, hash(IVec2::splat(round as i32), self.seed));
            land.slide(f64::from(self.talus_angle).to_radians().tan() as f32);
            task.advance(1);
        }
        land.heights
    }
}

/// Applies one strong round of erosion to a patch of heights, which are row by row. This is for the erosion brush.
pub(crate) fn eroded_patch(size: IVec2, cell: Vec2, heights: Vec<f32>) -> Vec<f32> {
    let mut land = Land { size, cell, heights };
    land.cut_rivers(0.1, 0);
    land.slide(1.0);
    land.heights
}

struct Land {
    size: IVec2,
    cell: Vec2,
    heights: Vec<f32>,
}

impl Land {
    /// The directions to a sample's neighbours. The four along X and Z come first.
    const WAYS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

    fn place(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    /// A sample's neighbours in the first `ways` directions, each with its distance in metres.
    fn neighbours(&self, index: usize, ways: usize) -> impl Iterator<Item = (usize, f32)> {
        let at = self.place(index);
        Self::WAYS[..ways].iter().filter_map(move |&way| {
            let (way, next) = (IVec2::from(way), at + IVec2::from(way));
            (next.cmpge(IVec2::ZERO) & next.cmplt(self.size))
                .all()
                .then(|| ((next.y * self.size.x + next.x) as usize, (way.as_vec2() * self.cell).length()))
        })
    }

    /// Returns the neighbour that a sample drains to, and the distance to it. A pit drains to itself. The choice is
    /// random but favours the steepest direction, because always taking the steepest would align streams with the grid.
    fn outlet(&self, index: usize, seed: u32) -> (u32, f32) {
        let bits = hash(self.place(index), seed);
        let mut best = (0.0, (index as u32, 1.0));
        for (way, (next, distance)) in self.neighbours(index, 8).enumerate() {
            let luck = (12 + (bits >> (4 * way) & 15)) as f32;
            let pull = luck * (self.heights[index] - self.heights[next]) / distance;
            if pull > best.0 {
                best = (pull, (next as u32, distance));
            }
        }
        best.1
    }

    fn cut_rivers(&mut self, strength: f32, seed: u32) {
        let count = self.heights.len();
        let outlets: Vec<_> = (0..count).into_par_iter().map(|index| self.outlet(index, seed)).collect();
        let mut inflows = vec![0u8; count];
        outlets.iter().for_each(|(outlet, _)| inflows[*outlet as usize] += 1);

        // Topological sort: walk downstream from each spring for as long as every tributary has been counted. A pit
        // drains to itself, so it is never reached.
        let (mut basin, mut order) = (vec![1u32; count], Vec::with_capacity(count));
        for mut index in 0..count {
            while inflows[index] == 0 {
                let outlet = outlets[index].0 as usize;
                order.push(index as u32);
                inflows[index] = u8::MAX;
                inflows[outlet] -= 1;
                basin[outlet] += basin[index];
                index = outlet;
            }
        }
        for index in order.into_iter().rev().map(|index| index as usize) {
            let (outlet, distance) = outlets[index];
            let power = strength * (basin[index] as f32 * self.cell.element_product()).sqrt() / distance;
            self.heights[index] += (self.heights[outlet as usize] - self.heights[index]) * power / (1.0 + power);
        }
    }

    /// Applies thermal erosion. Both neighbours compute the same exchange, so material is conserved.
    fn slide(&mut self, steepest: f32) {
        let settled = |index: usize| {
            let gained = self.neighbours(index, 4).map(|(next, distance)| {
                let above = self.heights[next] - self.heights[index];
                0.2 * (above.abs() - steepest * distance).max(0.0).copysign(above)
            });
            self.heights[index] + gained.sum::<f32>()
        };
        self.heights = (0..self.heights.len()).into_par_iter().map(settled).collect();
    }
}
