//! Lines for the user: warnings, notes, and what scripts print.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;

thread_local! {
    static CAPTURED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Prints a line on standard error. Unlike `eprintln!`, it doesn't panic if nobody is listening.
pub fn tell(message: impl Display) {
    let line = message.to_string();
    CAPTURED.with_borrow_mut(|captured| match captured {
        Some(lines) => lines.push(line),
        None => drop(writeln!(std::io::stderr(), "{line}")),
    });
}

/// Runs `work`, and returns the lines that it would have printed from this thread with [`tell`].
pub fn capture_told<R>(work: impl FnOnce() -> R) -> (R, Vec<String>) {
    let outer = CAPTURED.replace(Some(Vec::new()));
    let result = work();
    (result, CAPTURED.replace(outer).unwrap_or_default())
}
