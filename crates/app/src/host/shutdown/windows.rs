//! Console events, and the end of the user's session.
//!
//! Windows kills the process as soon as the handler of a closing console or an ending session returns. Both handlers
//! run on their own threads here, so they can wait while the main thread ends the game.

#![expect(unsafe_code, reason = "the standard library and winit have no calls for these")]

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WM_ENDSESSION, WNDCLASSW,
};
use winit::event_loop::EventLoop;

use super::IS_REQUESTED;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// Handles console events and `WM_ENDSESSION` until it is dropped.
pub(crate) struct Watch;

impl Watch {
    pub fn new(_: &EventLoop<()>, _on_display_lost: impl Fn()) -> Self {
        IS_WATCHING.store(true, Ordering::Relaxed);
        // SAFETY: the handler is a function, which lives as long as the process.
        unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) };
        std::thread::spawn(run_hidden_window);
        Self
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        IS_WATCHING.store(false, Ordering::Relaxed);
    }
}

fn request_and_wait() {
    IS_REQUESTED.store(true, Ordering::Relaxed);
    while IS_WATCHING.load(Ordering::Relaxed) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Returning 0 passes the event on to the default handler, which kills the process. A second Ctrl+C does that.
extern "system" fn on_console_event(event: u32) -> i32 {
    if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        return (IS_WATCHING.load(Ordering::Relaxed) && !IS_REQUESTED.swap(true, Ordering::Relaxed)).into();
    }
    request_and_wait();
    0
}

/// Runs a hidden window to receive `WM_ENDSESSION`. A GUI program learns of a log-off or shutdown only through its
/// windows, and winit does not pass that message on.
fn run_hidden_window() {
    let name = windows_sys::w!("OrogenSessionEnd");
    let class = WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..Default::default() };
    let mut message = MSG::default();
    // SAFETY: the name is a static wide string, the structs outlive the calls, and the other pointers may be null.
    unsafe {
        RegisterClassW(&class);
        CreateWindowExW(0, name, null(), 0, 0, 0, 0, 0, null_mut(), null_mut(), null_mut(), null());
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn on_message(window: HWND, message: u32, is_ending: WPARAM, detail: LPARAM) -> LRESULT {
    if message == WM_ENDSESSION && is_ending != 0 {
        request_and_wait();
    }
    // SAFETY: these are the arguments that Windows passed in.
    unsafe { DefWindowProcW(window, message, is_ending, detail) }
}
