//! Running an Orogen game: in a window, or frame by frame without one.
//!
//! Games name the `orogen` crate, which re-exports this one.

mod framing;
mod game;
mod gif;
mod open;
mod reload;
mod replay;
mod saves;
mod trace;
mod window;

pub use game::{Game, run};
pub use gif::save_gif;
pub use open::{FileKind, TerrainOptions};
pub use reload::LiveReload;
pub use window::{WindowOptions, has_display};

/// Prints a line on standard error. Unlike `eprintln!`, it doesn't panic if nobody is listening.
pub fn tell(message: impl std::fmt::Display) {
    use std::io::Write;
    drop(writeln!(std::io::stderr(), "{message}"));
}
