//! The window and the event loop, for a program that shows a game in its own window, as the editor does.
//!
//! Implement [`Program`] and pass it to [`run`]. That opens a [`Screen`], paces the frames, replaces a lost GPU, and
//! calls [`Program::end`] however the program ends.

mod counters;
mod cursor;
mod game_name;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod native;
mod pacing;
#[cfg(feature = "gamepad")]
mod pads;
mod recovery;
mod runner;
mod screen;
mod shutdown;
#[cfg(target_family = "wasm")]
pub(crate) mod web;

use orogen_core::{Error, InputEvent, Result, World};
use winit::event_loop::EventLoop;

pub use counters::counters;
pub use game_name::name_by_path;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native as system;
pub(crate) use pacing::FrameLimiter;
pub use runner::{Program, run};
pub use screen::{Screen, free_cursor};
pub use system::{create_file, data_folder};
#[cfg(target_family = "wasm")]
pub(crate) use web as system;
#[cfg(target_family = "wasm")]
pub use web::start;

/// Whether there is a screen to open a window on.
pub fn has_display() -> bool {
    let is_set = |variable: &str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos", target_family = "wasm"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

/// The error for a window that cannot be opened.
pub fn no_window(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot open a window: {cause}"))
}

/// The program's one event loop. Call it from the main thread.
pub fn event_loop() -> Result<EventLoop<()>> {
    if !has_display() {
        return Err(no_window(
            "there is no display. A game's `-o`, `orogen render` and `Game::picture` draw without one",
        ));
    }
    EventLoop::new().map_err(no_window)
}

/// The sound card and the gamepads, as far as the build has them.
pub struct Devices {
    #[cfg(feature = "audio")]
    speaker: Option<orogen_audio::Speaker>,
    #[cfg(feature = "gamepad")]
    pads: pads::Pads,
}

#[cfg_attr(not(all(feature = "audio", feature = "gamepad")), allow(unused_variables, clippy::ptr_arg))]
impl Devices {
    /// Opens the devices, and adds an event for each gamepad that is already connected.
    pub fn open(events: &mut Vec<InputEvent>) -> Self {
        Self {
            #[cfg(feature = "audio")]
            speaker: may_sound().then(orogen_audio::Speaker::open),
            #[cfg(feature = "gamepad")]
            pads: pads::Pads::open(events),
        }
    }

    /// Adds what the gamepads did since the last call.
    pub fn poll(&mut self, events: &mut Vec<InputEvent>) {
        #[cfg(feature = "gamepad")]
        self.pads.poll(events);
    }

    /// Updates the audio output to match what the world is playing.
    pub fn sound(&mut self, world: &mut World) {
        #[cfg(feature = "audio")]
        if may_sound() {
            self.speaker
                .get_or_insert_with(orogen_audio::Speaker::open)
                .follow(world)
                .into_iter()
                .for_each(orogen_core::tell);
        }
    }
}

/// Whether audio may start. A browser is silent until the player has clicked, and sounds that were queued before that
/// would all play at once.
#[cfg(feature = "audio")]
fn may_sound() -> bool {
    cfg_select! {
        target_family = "wasm" => web::page::may_sound(),
        _ => true,
    }
}
