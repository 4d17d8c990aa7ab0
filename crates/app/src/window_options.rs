//! The options of a game's window.

use std::path::PathBuf;

use orogen_core::{Key, Result};
use orogen_scene::{Graphics, GraphicsChoices, Image};

/// How a game's window looks and behaves.
///
/// `size`, `fullscreen` and `vsync` are defaults for the game's [`Graphics`]. The player's choices from an earlier run
/// override them.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The window's title. Default: "Orogen".
    pub title: String,
    /// The window's icon. Default: none.
    pub icon: Option<Image>,
    /// Width and height in points, which a high-DPI screen multiplies. Default: 1280 × 720.
    pub size: [u32; 2],
    /// Whether it starts out filling the screen. F11 switches. Default: false.
    pub fullscreen: bool,
    /// Whether frames wait for the screen. Default: true.
    pub vsync: bool,
    /// Display settings for this run only, such as a command line's. They override the player's. Default: none.
    pub overrides: GraphicsChoices,
    /// Whether the debug keys work: F1 for the Luau console, F2 for wireframe, F3 for the counters, F4 for the debug
    /// views and F5 for the colliders. Default: true.
    pub debug_keys: bool,
    /// Whether files in use are loaded again when they change. Default: true.
    pub live_reload: bool,
    /// A key that ends the game, unless the game consumes the press, a menu is open, or the key opens one.
    /// Default: none.
    pub quit_key: Option<Key>,
    /// A file to record the input in, for [`Game::play_input`](crate::Game::play_input). Default: none.
    pub record: Option<PathBuf>,
}

impl Default for WindowOptions {
    fn default() -> Self {
        let Graphics { window_size: size, fullscreen, vsync, .. } = Graphics::default();
        Self {
            title: "Orogen".into(),
            icon: None,
            size,
            fullscreen,
            vsync,
            overrides: GraphicsChoices::default(),
            debug_keys: true,
            live_reload: true,
            quit_key: None,
            record: None,
        }
    }
}

impl WindowOptions {
    /// Reads a window's or a picture's size as a command line gives it: `1280x720`.
    pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
        let most = orogen_render::Gpu::MAX_TEXTURE_SIDE;
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=most).contains(side));
        let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
        size.ok_or_else(|| format!("expected a size such as 1280x720, each side from 1 to {most}"))
    }

    /// The display settings in which these options differ from the default ones.
    pub(crate) fn choices(&self) -> GraphicsChoices {
        let mut own = Graphics::default();
        (own.window_size, own.fullscreen, own.vsync) = (self.size, self.fullscreen, self.vsync);
        GraphicsChoices::default().with_changes(Graphics::default(), own)
    }
}
