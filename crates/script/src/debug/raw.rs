//! The parts of Luau's debug interface that mlua does not wrap.

#![expect(unsafe_code, reason = "mlua has no safe wrappers for these")]

use std::ffi::CStr;

use mlua::{Thread, ffi};

/// A call that has not returned.
pub(crate) struct Frame {
    pub chunk: String,
    pub line: usize,
}

/// The frames of a coroutine that are in Luau, innermost first.
pub(crate) fn frames(thread: &Thread) -> Vec<Frame> {
    // A coroutine's pointer is its state.
    let state = thread.to_pointer().cast_mut().cast::<ffi::lua_State>();
    let mut frames = Vec::new();
    // SAFETY: `thread` keeps the state alive, these options push nothing, and the strings are copied at once.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        for level in 0.. {
            if ffi::lua_getinfo(state, level, c"sl".as_ptr(), &mut info) == 0 {
                break;
            } else if let Ok(line) = info.currentline.try_into() {
                let chunk = CStr::from_ptr(info.source).to_string_lossy().trim_start_matches('=').to_owned();
                frames.push(Frame { chunk, line });
            }
        }
    }
    frames
}
