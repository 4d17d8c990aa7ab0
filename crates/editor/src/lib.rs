//! Orogen's level editor. `orogen edit` runs it with the engine's built-in components. A Rust game can open it
//! with the game's own components too:
//!
//! ```no_run
//! use orogen::prelude::*;
//!
//! #[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
//! #[serde(default)]
//! struct Door {
//!     /// How long the door stays open, in seconds.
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
//! A [`Document`] is a scene with its undo history, and needs no window. An [`Editor`] is the UI for
//! the open documents, and needs no GPU until it is [run](Editor::run). Its panels, tools and commands are
//! [`Extensions`], which work on a [`Desk`]. A game can add its own.

mod bars;
mod commands;
mod console;
mod desk;
mod dialogs;
mod display;
mod document;
mod editor;
mod extensions;
mod form;
mod icons;
mod inspectors;
mod naming;
mod panels;
mod picture;
mod project;
mod scenes;
mod sections;
mod staging;
mod theme;
mod thumbnails;
mod tools;
mod view;
mod widgets;
mod window;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/editor-extensions.md")]
struct Manual;

pub use desk::Desk;
pub use document::{Brush, BrushAction, Document, PaintedObjects, SceneProblem, Selection, Target, Template, Tree};
pub use editor::Editor;
pub use egui;
pub use extensions::{Command, Extensions, Panel, Place, Tool};
pub use orogen::Setup;
pub use orogen_scene::editing::{Overridden, Override};
pub use scenes::EditorOptions;
pub use view::Pointer;

/// Opens a scene in the editor's window, and returns when the window is closed. `setup` prepares each world before a
/// scene is loaded into it. It should register components and insert assets, but spawn nothing.
pub fn edit(path: impl AsRef<std::path::Path>, setup: Setup) -> orogen::Result {
    Editor::open(path, EditorOptions { setup, ..EditorOptions::default() })?.run()
}
