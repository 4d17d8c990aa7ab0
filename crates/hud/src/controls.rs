//! Buttons, toggles, sliders and menus.

use orogen_core::{Component, Reflect};
use orogen_scene::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::widgets::HudText;
use crate::{finite, finite_colors, within};

/// Something to click, or in a menu to choose with the keys or a gamepad. See
/// [`Hud::clicked`](crate::prelude::Hud::clicked).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudButton {
    /// Default: none.
    pub label: String,
    /// Whether the button responds to input. A disabled one is dimmed. Default: true.
    pub enabled: bool,
}

impl Default for HudButton {
    fn default() -> Self {
        Self::new("")
    }
}

impl HudButton {
    /// A button with this label.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), enabled: true }
    }
}

impl Component for HudButton {
    fn check(&self) -> Result<(), String> {
        HudText::check_length("label", &self.label)
    }
}

/// A switch with a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudToggle {
    /// Default: none.
    pub label: String,
    /// Whether the switch is on. The player changes this. Default: false.
    pub on: bool,
    /// Whether the toggle responds to input. A disabled one is dimmed. Default: true.
    pub enabled: bool,
}

impl Default for HudToggle {
    fn default() -> Self {
        Self::new("", false)
    }
}

impl HudToggle {
    /// A switch that starts out on or off.
    pub fn new(label: impl Into<String>, on: bool) -> Self {
        Self { label: label.into(), on, enabled: true }
    }
}

impl Component for HudToggle {
    fn check(&self) -> Result<(), String> {
        HudText::check_length("label", &self.label)
    }
}

/// A number to drag, or to step with left and right, with a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudSlider {
    /// Default: none.
    pub label: String,
    /// The current value. The player changes this. Default: 0.
    pub value: f32,
    /// The value at the left end. Default: 0.
    pub min: f32,
    /// The value at the right end, above `min`. Default: 1.
    pub max: f32,
    /// The value moves by whole steps from `min`. With 0 it is dragged freely, and a key moves it by a
    /// twentieth. Default: 0.
    #[schemars(range(min = 0))]
    pub step: f32,
    /// Whether the slider responds to input. A disabled one is dimmed. Default: true.
    pub enabled: bool,
}

impl Default for HudSlider {
    fn default() -> Self {
        Self::new("", 0.0)
    }
}

impl HudSlider {
    /// A slider from 0 to 1.
    pub fn new(label: impl Into<String>, value: f32) -> Self {
        Self { label: label.into(), value, min: 0.0, max: 1.0, step: 0.0, enabled: true }
    }

    /// Returns the knob's position, from 0 at the left to 1 at the right.
    pub fn share(&self) -> f32 {
        ((self.value - self.min) / (self.max - self.min)).clamp(0.0, 1.0)
    }

    /// Returns the value at a position from 0 to 1. Both ends can be reached, whatever the step.
    pub(crate) fn value_at(&self, share: f32) -> f32 {
        let [min, max, step] = [self.min, self.max, self.step].map(f64::from);
        let way = f64::from(share) * (max - min);
        let way = if step > 0.0 && share < 1.0 { (way / step).round() * step } else { way };
        (min + way).clamp(min, max) as f32
    }

    /// The value after one press of left (−1) or right (1).
    pub(crate) fn nudged(&self, way: f32) -> f32 {
        let range = self.max - self.min;
        let stepped =
            Self { label: String::new(), step: if self.step > 0.0 { self.step } else { range / 20.0 }, ..*self };
        stepped.value_at(self.share() + way * (stepped.step / range).min(1.0))
    }
}

impl Component for HudSlider {
    fn check(&self) -> Result<(), String> {
        HudText::check_length("label", &self.label)?;
        finite("value", [self.value])?;
        within("step", [self.step], 0.0, 1e30)?;
        let range = self.max - self.min;
        (range.is_normal() && range > 0.0)
            .then_some(())
            .ok_or_else(|| "`max` must be above `min`, and both finite".into())
    }
}

/// A menu: the keys and gamepads navigate the controls among its descendants, while it is active and no other menu is
/// in front of it. Without a [`HudStack`](crate::prelude::HudStack) it is a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudMenu {
    /// Whether it frees the cursor, and keeps every click from the game and from the elements behind it. Default: true.
    pub modal: bool,
    /// Whether the time scale is 0 while it is active. Default: false.
    pub pause: bool,
    /// A colour drawn over everything behind the menu. Default: none.
    pub backdrop: Option<Color>,
}

impl Default for HudMenu {
    fn default() -> Self {
        Self { modal: true, pause: false, backdrop: None }
    }
}

impl HudMenu {
    /// A menu that pauses the game and dims the screen.
    pub fn pausing() -> Self {
        Self { modal: true, pause: true, backdrop: Some(Color::BLACK.with_alpha(0.6)) }
    }
}

impl Component for HudMenu {
    fn check(&self) -> Result<(), String> {
        finite_colors(self.backdrop)
    }
}
