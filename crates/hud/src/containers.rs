//! Grids, and elements that scroll.

use glam::Vec2;
use orogen_core::{Component, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FAR, within};

/// Lays the element's children out in equal cells, row by row. A child whose size is `auto` fills its cell, and any
/// other is centred in it. It takes the place of a [`HudStack`](crate::prelude::HudStack).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudGrid {
    /// The number of columns, up to 10,000. With 0 there are as many as fit, which needs a `cell_size`. Default: 4.
    #[schemars(range(max = 10000))]
    pub columns: u32,
    /// The gap between cells, in points. Default: 10.
    #[schemars(range(min = 0, max = 100000))]
    pub gap: f32,
    /// A cell's width and height in points.
    /// Default: the columns share the width, and a row is as high as the highest child.
    #[schemars(with = "Option<[f32; 2]>")]
    pub cell_size: Option<Vec2>,
}

impl Default for HudGrid {
    fn default() -> Self {
        Self::new(4)
    }
}

impl HudGrid {
    /// A grid of this many columns.
    pub fn new(columns: u32) -> Self {
        Self { columns, gap: 10.0, cell_size: None }
    }

    /// Returns this grid with cells of this size in points.
    pub fn with_cells(self, width: f32, height: f32) -> Self {
        Self { cell_size: Some(Vec2::new(width, height)), ..self }
    }

    pub(crate) fn columns_in(&self, width: f32) -> usize {
        match (self.columns, self.cell_size) {
            (0, Some(cell)) => (((width + self.gap + 0.01) / (cell.x + self.gap)) as usize).max(1),
            (columns, _) => columns as usize,
        }
    }
}

impl Component for HudGrid {
    fn check(&self) -> Result<(), String> {
        within("columns", [self.columns as f32], 0.0, 10_000.0)?;
        within("gap", [self.gap], 0.0, FAR)?;
        within("cell_size", self.cell_size.iter().flat_map(Vec2::to_array), 1.0, FAR)?;
        let is_known = self.columns > 0 || self.cell_size.is_some();
        is_known.then_some(()).ok_or_else(|| "with 0 `columns`, give a `cell_size` first".into())
    }
}

/// A scroll view, which shows part of the element's content. The wheel, the scroll bar and a menu's focus scroll it.
/// Without a `hud_stack` or a `hud_grid` it is a column. Unless it is given a size, it grows to at most 320 points in
/// the direction that it scrolls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudScroll {
    /// The scroll offset in points, right and down. The player changes this. An offset past the end shows the end, even
    /// as more content is added. Default: 0.
    #[schemars(with = "[f32; 2]")]
    pub position: Vec2,
    /// Whether it scrolls up and down. Default: true.
    pub vertical: bool,
    /// Whether it scrolls sideways. If only this is set, it is a row. Default: false.
    pub horizontal: bool,
}

impl Default for HudScroll {
    fn default() -> Self {
        Self { position: Vec2::ZERO, vertical: true, horizontal: false }
    }
}

impl HudScroll {
    pub(crate) fn runs_along(&self, axis: usize) -> bool {
        [self.horizontal, self.vertical][axis]
    }
}

impl Component for HudScroll {
    fn check(&self) -> Result<(), String> {
        within("position", self.position.to_array(), 0.0, 1e9)
    }
}
