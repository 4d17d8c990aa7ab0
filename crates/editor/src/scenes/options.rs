//! The editor's options.

use std::path::PathBuf;
use std::time::Duration;

use orogen::Setup;

/// The options for opening an [`Editor`](crate::Editor).
#[derive(Clone, Debug)]
pub struct EditorOptions {
    /// Prepares each world before a scene is read into it. Default: nothing.
    pub setup: Setup,
    /// Where autosaves go. Default: `orogen/autosaves` in the user's data folder.
    pub autosave_folder: Option<PathBuf>,
    /// How long a change may go without an autosave. A scene that is slow to save waits longer. Default: 5 s.
    pub autosave_after: Duration,
    /// The window's width and height in points. Default: 1440 × 880.
    pub size: [u32; 2],
}

impl Default for EditorOptions {
    fn default() -> Self {
        Self { setup: |_| Ok(()), autosave_folder: None, autosave_after: Duration::from_secs(5), size: [1440, 880] }
    }
}
