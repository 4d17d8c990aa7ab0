//! Brushing the terrain.

use glam::Vec2;
use orogen::{Paint, Result, Sculpt, Stroke};

use super::Document;

/// What a [`Brush`] does.
#[derive(Clone, Debug, PartialEq)]
pub enum BrushAction {
    /// Raises the ground; inverted, it lowers it.
    Raise,
    /// Evens out bumps.
    Smooth,
    /// Levels it at this height.
    Flatten(f32),
    /// Paints the layer of this name; inverted, it takes all paint away.
    Paint(String),
    /// Cuts holes; inverted, it fills them.
    Holes,
    /// Paints this entry of the terrain's `scatter`; inverted, it erases it.
    Scatter(usize),
}

/// A round brush for terrains.
#[derive(Clone, Debug, PartialEq)]
pub struct Brush {
    /// What it does.
    pub action: BrushAction,
    /// In metres.
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    /// Whether it does the opposite.
    pub is_inverted: bool,
}

impl Document {
    /// Holds a brush on a world X and Z for so many seconds. [`hold`](Self::hold) makes a stroke of many such dabs.
    pub fn apply_brush(&mut self, brush: &Brush, center: Vec2, seconds: f32) -> Result {
        /// At full strength, the share of the way that is gone in a second is 1 − e^−this.
        const RATE: f32 = 14.0;

        let Brush { ref action, radius, strength, is_inverted } = *brush;
        let share = 1.0 - (-RATE * strength * seconds).exp();
        let label = match action {
            BrushAction::Raise | BrushAction::Smooth | BrushAction::Flatten(_) => "Sculpt",
            BrushAction::Paint(_) => "Paint",
            BrushAction::Holes => "Cut holes",
            BrushAction::Scatter(_) => "Paint scatter",
        };
        self.step(label, |document| {
            let world = &mut document.game.world;
            let open = document.history.as_mut().and_then(|history| history.open.as_mut());
            open.into_iter().for_each(|open| open.ground.cover(world, center, radius));
            match (action, is_inverted) {
                (BrushAction::Raise, false) => world.sculpt(center, radius, Stroke::Raise(radius * strength * seconds)),
                (BrushAction::Raise, true) => world.sculpt(center, radius, Stroke::Lower(radius * strength * seconds)),
                // One pass reaches only a sample's neighbours.
                (BrushAction::Smooth, _) => {
                    (0..4).try_for_each(|_| world.sculpt(center, radius, Stroke::Smooth((4.0 * share).min(1.0))))
                }
                (&BrushAction::Flatten(height), _) => {
                    world.sculpt(center, radius, Stroke::Flatten { height, strength: share })
                }
                (BrushAction::Paint(layer), false) => world.paint(center, radius, layer, share),
                (BrushAction::Paint(_), true) => world.erase_paint(center, radius, share),
                (BrushAction::Holes, false) => world.cut_hole(center, radius),
                (BrushAction::Holes, true) => world.fill_hole(center, radius),
                (&BrushAction::Scatter(kind), false) => world.paint_scatter(center, radius, kind, share),
                (&BrushAction::Scatter(kind), true) => world.erase_scatter(center, radius, kind, share),
            }
        })
    }
}
