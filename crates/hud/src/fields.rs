//! The controls that show a value in a box: dropdowns and text inputs.

use orogen_core::{Component, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::widgets::HudText;
use crate::within;

/// A choice from a list that opens, with a label. In a menu, left and right also step through it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudDropdown {
    /// Default: none.
    pub label: String,
    /// Up to 10,000. Default: none.
    pub options: Vec<String>,
    /// The chosen option, as `options` spells it. The player changes this. Default: none.
    pub value: String,
    /// Whether the dropdown responds to input. A disabled one is dimmed. Default: true.
    pub enabled: bool,
}

impl Default for HudDropdown {
    fn default() -> Self {
        Self::new("", [""; 0])
    }
}

impl HudDropdown {
    /// A dropdown with its first option chosen.
    pub fn new(label: impl Into<String>, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let options: Vec<String> = options.into_iter().map(Into::into).collect();
        Self { label: label.into(), value: options.first().cloned().unwrap_or_default(), options, enabled: true }
    }

    /// Returns the index of `value` in `options`.
    pub fn index(&self) -> Option<usize> {
        self.options.iter().position(|option| *option == self.value)
    }
}

impl Component for HudDropdown {
    fn check(&self) -> Result<(), String> {
        if self.options.len() > 10_000 {
            return Err(format!("there are {} `options`, and the limit is 10,000", self.options.len()));
        }
        HudText::check_length("label", &self.label)?;
        HudText::check_length("value", &self.value)?;
        self.options.iter().try_for_each(|option| HudText::check_length("options", option))
    }
}

/// One line of text that the player types, with a label. See [`Hud::submitted`](crate::prelude::Hud::submitted).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudTextInput {
    /// Default: none.
    pub label: String,
    /// The current text, which the player changes. It is never read as markup, or translated. Default: none.
    pub text: String,
    /// Shown, dimmed, while there is no text. Default: none.
    pub placeholder: String,
    /// The most characters that the player can enter, from 1 to 4,096. Default: 256.
    #[schemars(range(min = 1, max = 4096))]
    pub limit: u32,
    /// Whether it has keyboard focus. A click or `menu_accept` sets this, and so can the game. Default: false.
    pub editing: bool,
    /// Whether the input responds to the player. A disabled one is dimmed. Default: true.
    pub enabled: bool,
}

impl Default for HudTextInput {
    fn default() -> Self {
        Self::new("")
    }
}

impl HudTextInput {
    /// An empty input with this label.
    pub fn new(label: impl Into<String>) -> Self {
        let (text, placeholder) = Default::default();
        Self { label: label.into(), text, placeholder, limit: 256, editing: false, enabled: true }
    }
}

impl Component for HudTextInput {
    fn check(&self) -> Result<(), String> {
        within("limit", [self.limit as f32], 1.0, 4096.0)?;
        HudText::check_length("label", &self.label)?;
        HudText::check_length("text", &self.text)?;
        HudText::check_length("placeholder", &self.placeholder)
    }
}
