//! The system's requests to end the program, and the loss of the display server.
//!
//! By default each of these kills the process at once. While a [`Watch`] exists they set a flag instead, which the
//! event loop reads in each frame. Neither happens in a browser.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(unix)]
pub(super) use unix::Watch;
#[cfg(windows)]
pub(super) use windows::Watch;

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
static IS_DISPLAY_LOST: AtomicBool = AtomicBool::new(false);

/// Whether a signal, the console or the end of the user's session has asked the program to end.
pub(super) fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

/// Whether the connection to the X server has broken. winit itself ends its loop when Wayland's does.
pub(super) fn is_display_lost() -> bool {
    IS_DISPLAY_LOST.load(Ordering::Relaxed)
}
