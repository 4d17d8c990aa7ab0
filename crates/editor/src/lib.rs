//! Orogen's level editor. `orogen edit` is this with the engine's own components; a Rust game opens it
//! with its own too:
//!
//! ```no_run
//! use orogen::prelude::*;
//!
//! #[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
//! #[serde(default)]
//! struct Door {
//!     /// Seconds that it stays open.
//!     #[schemars(range(min = 0, max = 60))]
//!     delay: f32,
//! }
//! impl Component for Door {}
//!
//! fn main() -> Result {
//!     orogen_editor::edit("main.json", |world| {
//!         world.register::<Door>("door");
//!         Ok(())
//!     })
//! }
//! ```
//!
//! A [`Document`] is a scene with its undo history, and needs no window. An [`Editor`] is the panels around
//! one, and needs no GPU until it is [run](Editor::run).

mod commands;
mod dialogs;
mod display;
mod document;
mod editor;
mod form;
mod icons;
mod job;
mod menus;
mod panels;
mod play;
mod project;
mod recovery;
mod theme;
mod viewport;
mod window;

pub use document::{Brush, BrushAction, Document, SceneProblem, Selection, Target, Template};
pub use editor::{Editor, EditorOptions};
pub use orogen::Setup;

/// Opens a scene in the editor's window, until that is closed. `setup` prepares each world before a scene is
/// read into it: it registers components and inserts assets, and spawns nothing.
pub fn edit(path: impl AsRef<std::path::Path>, setup: Setup) -> orogen::Result {
    Editor::open(path, EditorOptions { setup, ..EditorOptions::default() })?.run()
}

/// Puts what went wrong in the console.
fn report<T>(outcome: orogen::Result<T>) -> Option<T> {
    let tell = |error: &orogen::Error| error.problems().iter().for_each(orogen::tell_error);
    outcome.inspect_err(tell).ok()
}
