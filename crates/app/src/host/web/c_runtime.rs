//! Rust's side of the C runtime that `orogen export` links into a game for the browser.

#![expect(unsafe_code, reason = "C calls these functions by name")]

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::{CStr, c_char};
use std::sync::Once;

/// Runs the static constructors of C++. If this were not called here, the linker would call them before each of the
/// program's exported functions.
pub(super) fn run_constructors() {
    static ONCE: Once = Once::new();

    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    // SAFETY: the linker defines it, and it runs once, before any C++.
    ONCE.call_once(|| unsafe { __wasm_call_ctors() });
}

/// # Safety
/// `size` is not 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn orogen_allocate(size: usize, alignment: usize) -> *mut u8 {
    // SAFETY: the caller promises a size.
    Layout::from_size_align(size, alignment).map_or(std::ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

/// # Safety
/// `block` came from [`orogen_allocate`] with these arguments, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn orogen_free(block: *mut u8, size: usize, alignment: usize) {
    // SAFETY: the caller promises it.
    unsafe { dealloc(block, Layout::from_size_align_unchecked(size, alignment)) }
}

/// # Safety
/// `cause` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn orogen_abort(cause: *const c_char) -> ! {
    // SAFETY: the caller promises it.
    panic!("{}", unsafe { CStr::from_ptr(cause) }.to_string_lossy())
}
