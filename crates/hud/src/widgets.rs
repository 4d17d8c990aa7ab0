//! The elements that only show something, and the style that they share.

use glam::Vec2;
use orogen_core::{Component, Handle, Reflect};
use orogen_scene::{Color, Texture};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::align::Align;
use crate::font::Font;
use crate::{FAR, finite, finite_colors, within};

/// Sets the style of an element and its descendants. Fields that it leaves unset are inherited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudStyle {
    /// Default: `sans`.
    pub font: Option<Handle<Font>>,
    /// In points, from 1 to 1,000. Default: 22.
    #[schemars(range(min = 1, max = 1000))]
    pub text_size: Option<f32>,
    /// Default: white.
    pub text_color: Option<Color>,
    /// The colour of bars, and of the control that has the focus. Default: amber.
    pub accent: Option<Color>,
    /// The colour of buttons, toggles and sliders at rest. Default: slate.
    pub control_color: Option<Color>,
    /// The screen's height in points, from 16 to 10,000. Only an element with no parent element can set it.
    /// Default: 720.
    #[schemars(range(min = 16, max = 10000))]
    pub reference_height: Option<f32>,
}

impl Component for HudStyle {
    fn check(&self) -> Result<(), String> {
        within("text_size", self.text_size, 1.0, 1000.0)?;
        within("reference_height", self.reference_height, 16.0, 10_000.0)?;
        finite_colors([self.text_color, self.accent, self.control_color].into_iter().flatten())
    }
}

/// Text on the HUD. On a button, toggle or slider it takes the place of the label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudText {
    /// Up to 65,536 bytes. Default: none.
    pub text: String,
    /// Whether `[b]`, `[i]`, `[u]` and `[color=#rrggbb]` in the text are tags, each closed as by `[/b]`.
    /// Default: false.
    pub markup: bool,
    /// Default: the style's.
    pub font: Option<Handle<Font>>,
    /// In points, from 1 to 1,000. Default: the style's.
    #[schemars(range(min = 1, max = 1000))]
    pub size: Option<f32>,
    /// Default: the style's.
    pub color: Option<Color>,
    /// Thickens the letters. A bold font of its own looks better. Default: false.
    pub bold: bool,
    /// The horizontal alignment of lines. Default: towards its anchor, or that of its stack.
    pub align: Option<Align>,
    /// Where the text goes in an element that is taller than it. Default: `center`.
    pub vertical_align: Align,
    /// Whether a line that is too long for the element breaks. Default: true.
    pub wrap: bool,
    /// The distance between lines, as a multiple of the size, from 0.5 to 10. Default: 1.25.
    #[schemars(range(min = 0.5, max = 10))]
    pub line_spacing: f32,
    /// The width in points of an outline around the letters, from 0 to 8.
    /// Default: one that suits the size, and none on a panel or a control.
    #[schemars(range(min = 0, max = 8))]
    pub outline: Option<f32>,
    /// The colour of the outline and the shadow. Default: dark around light letters, and light around dark ones.
    pub outline_color: Option<Color>,
    /// The shadow's offset in points, +X right and +Y down. Default: 0, for none.
    #[schemars(with = "[f32; 2]")]
    pub shadow: Vec2,
}

impl Default for HudText {
    fn default() -> Self {
        Self {
            text: String::new(),
            markup: false,
            font: None,
            size: None,
            color: None,
            bold: false,
            align: None,
            vertical_align: Align::Center,
            wrap: true,
            line_spacing: 1.25,
            outline: None,
            outline_color: None,
            shadow: Vec2::ZERO,
        }
    }
}

impl HudText {
    /// The longest text, in bytes.
    pub const MAX_BYTES: usize = 65_536;

    /// Text in the style's font, size and colour.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Text with [`markup`](Self::markup).
    pub fn rich(text: impl Into<String>) -> Self {
        Self { markup: true, ..Self::new(text) }
    }

    /// Escapes text so that it shows literally within [`markup`](Self::markup).
    pub fn escape(text: &str) -> String {
        text.replace('[', "[[")
    }

    /// Returns this text with a size in points.
    pub fn sized(self, size: f32) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The fields that decide how much room it takes.
    pub(crate) fn metrics(&self) -> impl PartialEq {
        (&self.text, &self.font, self.size, self.line_spacing)
    }

    pub(crate) fn check_length(field: &str, text: &str) -> Result<(), String> {
        let fits = text.len() <= Self::MAX_BYTES;
        fits.then_some(()).ok_or_else(|| format!("`{field}` has {} bytes, and the limit is 65,536", text.len()))
    }
}

impl Component for HudText {
    fn check(&self) -> Result<(), String> {
        Self::check_length("text", &self.text)?;
        within("size", self.size, 1.0, 1000.0)?;
        within("line_spacing", [self.line_spacing], 0.5, 10.0)?;
        within("outline", self.outline, 0.0, 8.0)?;
        within("shadow", self.shadow.to_array(), -FAR, FAR)?;
        finite_colors([self.color, self.outline_color].into_iter().flatten())
    }
}

/// An image on the HUD. It takes one point for each pixel, unless its [`HudRect`](crate::prelude::HudRect) gives a
/// size. On a button it replaces the background.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudImage {
    /// An image, or the target of a camera. Of its settings only `filter`, `mipmaps` and `srgb` apply. Default: none.
    pub texture: Option<Handle<Texture>>,
    /// Multiplies the image's colour. Default: white.
    pub color: Color,
    /// The left, top, width and height in pixels of the part to show. Default: all of it.
    pub region: Option<[u32; 4]>,
    /// The nine-slice border in pixels: the edges keep their size while the middle stretches. Default: 0.
    #[schemars(range(max = 8192))]
    pub slice: u32,
    /// Whether the image keeps its aspect ratio rather than fill the element. A sliced image always fills.
    /// Default: true.
    pub keep_aspect: bool,
}

impl Default for HudImage {
    fn default() -> Self {
        Self { texture: None, color: Color::WHITE, region: None, slice: 0, keep_aspect: true }
    }
}

impl HudImage {
    /// All of a texture.
    pub fn new(texture: impl Into<Handle<Texture>>) -> Self {
        Self { texture: Some(texture.into()), ..Self::default() }
    }
}

impl Component for HudImage {
    fn check(&self) -> Result<(), String> {
        if self.region.is_some_and(|[_, _, width, height]| width == 0 || height == 0) {
            return Err("the width and height of `region` must be at least 1".into());
        }
        finite_colors([self.color])
    }
}

/// A rounded rectangle behind whatever else the element holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudPanel {
    /// Default: nearly black, and a little see-through.
    pub color: Color,
    /// The radius of the corners, in points. Default: 12.
    #[schemars(range(min = 0, max = 100000))]
    pub radius: f32,
    /// Points between its edge and what it holds. Default: 20.
    #[schemars(range(min = 0, max = 100000))]
    pub padding: f32,
    /// The width in points of a line inside its edge. Default: 0.
    #[schemars(range(min = 0, max = 100000))]
    pub border: f32,
    /// Default: the style's accent.
    pub border_color: Option<Color>,
    /// Whether it keeps clicks from the game and from the elements behind it. Default: true.
    pub blocks_clicks: bool,
}

impl Default for HudPanel {
    fn default() -> Self {
        Self::new(Color::from_srgb_bytes([0x10, 0x14, 0x1c, 0xf7]))
    }
}

impl HudPanel {
    /// A panel of this colour.
    pub fn new(color: impl Into<Color>) -> Self {
        Self { color: color.into(), radius: 12.0, padding: 20.0, border: 0.0, border_color: None, blocks_clicks: true }
    }
}

impl Component for HudPanel {
    fn check(&self) -> Result<(), String> {
        within("radius", [self.radius], 0.0, FAR)?;
        within("padding", [self.padding], 0.0, FAR)?;
        within("border", [self.border], 0.0, FAR)?;
        finite_colors(self.border_color.into_iter().chain([self.color]))
    }
}

/// A bar that fills, as for health or progress. It is 220 × 16 points unless given a size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudBar {
    /// The bar is empty at 0 or less, and full at `max` or more. Default: 1.
    pub value: f32,
    /// The value of a full bar, at least 0. Default: 1.
    #[schemars(range(min = 0))]
    pub max: f32,
    /// The direction in which the bar fills. Default: `right`.
    pub direction: BarDirection,
    /// The colour of the filled part. Default: the style's accent.
    pub color: Option<Color>,
    /// Default: that of a panel.
    pub background: Color,
    /// The radius of the corners, in points. Default: 8.
    #[schemars(range(min = 0, max = 100000))]
    pub radius: f32,
}

impl Default for HudBar {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}

impl HudBar {
    /// A bar that shows `value` out of `max`.
    pub fn new(value: f32, max: f32) -> Self {
        let background = HudPanel::default().color;
        Self { value, max, direction: BarDirection::Right, color: None, background, radius: 8.0 }
    }

    /// How full it is, from 0 to 1.
    pub fn share(&self) -> f32 {
        if self.max > 0.0 { (self.value / self.max).clamp(0.0, 1.0) } else { 0.0 }
    }

    pub(crate) fn axis(&self) -> usize {
        matches!(self.direction, BarDirection::Up | BarDirection::Down).into()
    }
}

impl Component for HudBar {
    fn check(&self) -> Result<(), String> {
        finite("value", [self.value])?;
        within("max", [self.max], 0.0, 1e30)?;
        within("radius", [self.radius], 0.0, FAR)?;
        finite_colors(self.color.into_iter().chain([self.background]))
    }
}

/// The direction in which a [`HudBar`] fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum BarDirection {
    Right,
    Left,
    Up,
    Down,
}
