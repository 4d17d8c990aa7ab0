//! Signals, and Xlib's fatal I/O errors.

#![expect(unsafe_code, reason = "the standard library and winit have no calls for these")]

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering};

use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

use super::{IS_DISPLAY_LOST, IS_REQUESTED};

thread_local! {
    static ON_DISPLAY_LOST: RefCell<Option<Box<dyn Fn()>>> = const { RefCell::new(None) };
}

/// Handles SIGINT, SIGTERM, SIGHUP and the loss of the X server until it is dropped.
pub(crate) struct Watch {
    /// The signals that it took over, with their earlier dispositions.
    replaced: Vec<(c_int, libc::sighandler_t)>,
}

impl Watch {
    /// `on_display_lost` runs inside the Xlib call that finds the connection broken. It should end the process if it
    /// can, because most later Xlib requests crash.
    pub fn new(event_loop: &EventLoop<()>, on_display_lost: impl Fn() + 'static) -> Self {
        ON_DISPLAY_LOST.set(Some(Box::new(on_display_lost)));
        if let Ok(RawDisplayHandle::Xlib(handle)) = event_loop.display_handle().map(|handle| handle.as_raw())
            && let Some(display) = handle.display
        {
            // SAFETY: the event loop keeps this display open.
            unsafe { handle_io_errors(display.as_ptr()) };
        }
        let take_over = |signal: c_int| {
            // SAFETY: zeros are a valid `sigaction`, a null action only reads the present one, and `on_signal` is
            // async-signal-safe.
            unsafe {
                let mut present: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut present);
                // A handler that the game installed stays, and so does the effect of `nohup`.
                let is_ignored = present.sa_sigaction == libc::SIG_IGN;
                (present.sa_sigaction == libc::SIG_DFL || is_ignored && signal != libc::SIGHUP)
                    .then(|| (signal, libc::signal(signal, on_signal as *const () as libc::sighandler_t)))
            }
        };
        Self { replaced: [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter_map(take_over).collect() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        ON_DISPLAY_LOST.set(None);
        for &(signal, disposition) in &self.replaced {
            // SAFETY: the disposition is `SIG_DFL` or `SIG_IGN`.
            unsafe { libc::signal(signal, disposition) };
        }
    }
}

/// Requests a shutdown. A second signal kills a game that hangs, but only after a grace period: a closing terminal,
/// systemd and `timeout` each send two signals at once.
extern "C" fn on_signal(signal: c_int) {
    const GRACE_SECONDS: u64 = 3;
    static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);

    // SAFETY: `time` is async-signal-safe, and accepts a null pointer.
    let now = unsafe { libc::time(std::ptr::null_mut()) } as u64;
    IS_REQUESTED.store(true, Ordering::Relaxed);
    if now.saturating_sub(FIRST.fetch_min(now, Ordering::Relaxed)) >= GRACE_SECONDS {
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

/// Replaces Xlib's two handlers for a broken connection, which call `exit`. Before version 1.7 Xlib has only the I/O
/// error handler, and exits when that returns.
///
/// # Safety
/// `display` must be an open Xlib `Display`.
unsafe fn handle_io_errors(display: *mut c_void) {
    type OnError = extern "C" fn(*mut c_void) -> c_int;
    type OnExit = extern "C" fn(*mut c_void, *mut c_void);

    extern "C" fn on_error(_: *mut c_void) -> c_int {
        IS_DISPLAY_LOST.store(true, Ordering::Relaxed);
        ON_DISPLAY_LOST.take().inspect(|handle| handle());
        0
    }
    extern "C" fn on_exit(_: *mut c_void, _: *mut c_void) {}

    // SAFETY: winit has loaded this library, the handle is never closed, and the types are those of `Xlib.h`.
    unsafe {
        let xlib = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if xlib.is_null() {
            return;
        }
        let set_on_error: Option<unsafe extern "C" fn(OnError) -> *mut c_void> =
            std::mem::transmute(libc::dlsym(xlib, c"XSetIOErrorHandler".as_ptr()));
        let set_on_exit: Option<unsafe extern "C" fn(*mut c_void, OnExit, *mut c_void)> =
            std::mem::transmute(libc::dlsym(xlib, c"XSetIOErrorExitHandler".as_ptr()));
        if let Some(set_on_error) = set_on_error {
            set_on_error(on_error);
        }
        if let Some(set_on_exit) = set_on_exit {
            set_on_exit(display, on_exit, std::ptr::null_mut());
        }
    }
}
