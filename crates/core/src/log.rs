//! Logging for the user: notes, warnings, errors, and what scripts print.
//!
//! They go through the [`log`] crate with the target `orogen`. If the program has set no logger by the time of the
//! first line, the engine sets one that prints its lines on standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;
use std::sync::Once;

use log::{Level, LevelFilter, Log, Metadata, Record};

const TARGET: &str = "orogen";

thread_local! {
    static CAPTURED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

fn prefix(level: Level) -> &'static str {
    match level {
        Level::Error => "error: ",
        Level::Warn => "warning: ",
        _ => "",
    }
}

/// The logger that the engine sets if the program has none. It prints only the engine's lines for the user.
pub struct StandardErrorLog;

impl Log for StandardErrorLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == TARGET
    }

    /// Unlike `eprintln!`, this doesn't panic if standard error is closed.
    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            writeln!(std::io::stderr(), "{}{}", prefix(record.level()), record.args()).ok();
        }
    }

    fn flush(&self) {}
}

fn emit(level: Level, message: impl Display) {
    static DEFAULT_LOGGER: Once = Once::new();

    let message = message.to_string();
    if CAPTURED
        .with_borrow_mut(|lines| lines.as_mut().map(|lines| lines.push([prefix(level), &message].concat())))
        .is_none()
    {
        DEFAULT_LOGGER
            .call_once(|| _ = log::set_logger(&StandardErrorLog).map(|()| log::set_max_level(LevelFilter::Info)));
        log::log!(target: TARGET, level, "{message}");
    }
}

/// Logs a note.
pub fn tell(message: impl Display) {
    emit(Level::Info, message);
}

/// Logs a warning.
pub fn tell_warning(message: impl Display) {
    emit(Level::Warn, message);
}

/// Logs an error.
pub fn tell_error(message: impl Display) {
    emit(Level::Error, message);
}

/// Runs `work`, and returns the lines that it would have logged from this thread, as they are printed.
pub fn capture_told<R>(work: impl FnOnce() -> R) -> (R, Vec<String>) {
    let outer = CAPTURED.replace(Some(Vec::new()));
    let result = work();
    (result, CAPTURED.replace(outer).unwrap_or_default())
}
