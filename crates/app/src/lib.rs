//! Running an Orogen game: in a window, or frame by frame without one.
//!
//! A [`Game`] is a world with the engine's systems registered, and a renderer that is created on demand. [`run`] and
//! [`launch`] are the usual entry points. [`Project`] opens, checks and exports a game's folder, and [`host`] has the
//! window and the event loop that games share with the editor.
//!
//! Games depend on the `orogen` crate, which re-exports this one.

mod file_watcher;
mod framing;
mod game;
mod gif;
pub mod host;
mod open;
mod open_options;
mod project;
mod reload;
mod replay;
mod saved_states;
mod saves;
mod textures;
mod trace;
#[cfg(feature = "physics")]
mod walk;
mod window;
mod window_options;

pub use game::Game;
pub use gif::save_gif;
pub use host::has_display;
pub use open_options::{FileKind, TerrainOptions, Walk};
pub use project::{ExportedGame, Project, Setup, launch, launch_exported};
pub use reload::LiveReload;
pub use textures::check_textures;
pub use window::run;
pub use window_options::WindowOptions;
