//! Display settings: what a running game tells its window and the renderer, apart from its scene.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A preset that trades image quality for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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

/// The display settings, from [`Scenes::graphics_mut`](crate::Scenes::graphics_mut). They outlive scenes. A window
/// applies them, and saves any that change while it is open for the next run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Graphics {
    /// The game's choice of preset. With none, the renderer keeps its own: high, or low in a window on the software driver.
    pub quality: Option<Quality>,
    /// Multiplies the render scale of the preset and the camera, from 0.25 to 1. The image is then upscaled.
    /// Default: 1.
    pub render_scale: f32,
    /// Whether the game fills the screen. It changes when the player presses F11. Default: false.
    pub fullscreen: bool,
    /// The width and height that the window is given, in points. Dragging its border does not change this. Default: 1280 × 720.
    pub window_size: [u32; 2],
    /// Whether frames wait for the screen's refresh. Default: true.
    pub vsync: bool,
    /// The most frames in a second, from 10 to 1000, or 0 for no limit. Default: 0.
    pub frame_limit: u32,
    cuts: u64,
}

impl Default for Graphics {
    fn default() -> Self {
        Self {
            quality: None,
            render_scale: 1.0,
            fullscreen: false,
            window_size: [1280, 720],
            vsync: true,
            frame_limit: 0,
            cuts: 0,
        }
    }
}

impl Graphics {
    /// Says which setting is out of range, if any is. A window and the renderer use the nearest value that is in range.
    pub fn check(&self) -> Result<(), String> {
        let clamped = self.clamped();
        if self.render_scale != clamped.render_scale {
            Err(format!("`render_scale` must be from 0.25 to 1, not {}", self.render_scale))
        } else if self.window_size != clamped.window_size {
            Err("each side of `window_size` must be from 1 to 8192".into())
        } else if self.frame_limit != clamped.frame_limit {
            Err(format!("`frame_limit` must be from 10 to 1000, or 0 for none, not {}", self.frame_limit))
        } else {
            Ok(())
        }
    }

    /// Returns these settings, each clamped to its range.
    pub fn clamped(self) -> Self {
        Self {
            render_scale: if self.render_scale < 1.0 { self.render_scale.max(0.25) } else { 1.0 },
            window_size: self.window_size.map(|side| side.clamp(1, 8192)),
            frame_limit: if self.frame_limit == 0 { 0 } else { self.frame_limit.clamp(10, 1000) },
            ..self
        }
    }

    /// Marks a camera cut, so that the next frame discards the TAA history. A camera that jumps, and a switch to
    /// another camera, count as cuts automatically.
    pub fn cut(&mut self) {
        self.cuts += 1;
    }

    /// How often [`cut`](Self::cut) was called.
    pub fn cuts(&self) -> u64 {
        self.cuts
    }
}

/// Values for some of the [`Graphics`] settings: a project's defaults, what a player chose, or a command line's options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GraphicsChoices {
    /// See [`Graphics::quality`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<Quality>,
    /// See [`Graphics::render_scale`].
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.25, max = 1))]
    pub render_scale: Option<f32>,
    /// See [`Graphics::fullscreen`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fullscreen: Option<bool>,
    /// See [`Graphics::window_size`].
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = 1, max = 8192)))]
    pub window_size: Option<[u32; 2]>,
    /// See [`Graphics::vsync`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vsync: Option<bool>,
    /// See [`Graphics::frame_limit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 1000))]
    pub frame_limit: Option<u32>,
}

impl GraphicsChoices {
    /// Whether it has no values.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Sets the settings that it has values for.
    pub fn apply(&self, graphics: &mut Graphics) {
        let chosen = Graphics {
            quality: self.quality.or(graphics.quality),
            render_scale: self.render_scale.unwrap_or(graphics.render_scale),
            fullscreen: self.fullscreen.unwrap_or(graphics.fullscreen),
            window_size: self.window_size.unwrap_or(graphics.window_size),
            vsync: self.vsync.unwrap_or(graphics.vsync),
            frame_limit: self.frame_limit.unwrap_or(graphics.frame_limit),
            cuts: graphics.cuts,
        };
        *graphics = chosen.clamped();
    }

    /// Returns these choices, updated with each setting that differs between `old` and `new`.
    pub fn with_changes(self, old: Graphics, new: Graphics) -> Self {
        fn changed<T: PartialEq>(old: T, new: T) -> Option<T> {
            (old != new).then_some(new)
        }

        let (old, new) = (old.clamped(), new.clamped());
        Self {
            quality: changed(old.quality, new.quality).unwrap_or(self.quality),
            render_scale: changed(old.render_scale, new.render_scale).or(self.render_scale),
            fullscreen: changed(old.fullscreen, new.fullscreen).or(self.fullscreen),
            window_size: changed(old.window_size, new.window_size).or(self.window_size),
            vsync: changed(old.vsync, new.vsync).or(self.vsync),
            frame_limit: changed(old.frame_limit, new.frame_limit).or(self.frame_limit),
        }
    }
}
