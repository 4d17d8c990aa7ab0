//! Reports an exported game's failure when no terminal shows it: in a log file, and on Windows in a message box.

use std::fs::File;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};
use orogen_core::{Result, StandardErrorLog, files};

/// A logger that passes lines to standard error, and also writes the engine's messages and its libraries' warnings to a
/// file.
struct FileLog {
    /// The file, and how many more bytes it may take. The limit stops a script that prints in every frame from filling
    /// the disk.
    file: Mutex<(File, usize)>,
}

impl FileLog {
    const MOST_BYTES: usize = 8 << 20;
    /// The bytes that are reserved for errors, once other lines are no longer written.
    const RESERVE: usize = 1 << 20;
}

impl Log for FileLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn || metadata.target().starts_with("orogen")
    }

    fn log(&self, record: &Record) {
        StandardErrorLog.log(record);
        if self.enabled(record.metadata()) {
            let line = format!("{:<5} {}\n", record.level(), record.args());
            let (file, room) = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
            if line.len() + if record.level() == Level::Error { 0 } else { Self::RESERVE } <= *room {
                *room -= line.len();
                file.write_all(line.as_bytes()).ok();
            }
        }
    }

    fn flush(&self) {}
}

/// Starts the log of the game in `folder`, and returns its path. There is none if the program has a logger of its own.
fn start_log(folder: &Path) -> Option<PathBuf> {
    let path = super::data_folder().ok()?.join("logs").join(crate::host::name_by_path(folder) + ".txt");
    files::make_room_for(&path).ok()?;
    // Players often start the game again before they look for the log.
    std::fs::rename(&path, path.with_extension("previous.txt")).ok();
    let log = FileLog { file: Mutex::new((File::create(&path).ok()?, FileLog::MOST_BYTES)) };
    log::set_logger(Box::leak(Box::new(log))).ok()?;
    log::set_max_level(LevelFilter::Info);
    log::info!("Orogen {} on {}, in {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, folder.display());
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        log::error!("{info}");
        previous(info);
    }));
    Some(path)
}

/// Runs the exported game in `folder` with a log. If it fails or panics, the player is told why and where the log is.
pub(crate) fn report_failures(folder: &Path, game: impl FnOnce() -> Result) -> ExitCode {
    let log = start_log(folder).map_or_else(String::new, |path| format!("\n\nThe log is in {}", path.display()));
    match panic::catch_unwind(AssertUnwindSafe(game)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            let code = error.exit();
            show_message(&format!("The game has stopped.\n\n{:.1500}{log}", error.to_string()));
            code
        }
        Err(payload) => {
            show_message(&format!("The game has crashed.\n\n{:.1500}{log}", orogen_core::panic_message(&*payload)));
            panic::resume_unwind(payload)
        }
    }
}

#[cfg(not(windows))]
fn show_message(_text: &str) {}

#[cfg(windows)]
#[expect(unsafe_code, reason = "a message box is one call to the system")]
fn show_message(text: &str) {
    use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW};

    let text: Vec<u16> = text.encode_utf16().chain([0]).collect();
    // SAFETY: the text ends in a zero, and the owner and the caption may be null.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), std::ptr::null(), MB_ICONERROR | MB_SETFOREGROUND) };
}

/// On Windows an exported game has no console. If it was started from one, it prints there.
pub(crate) fn attach_console() {
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library has no call for this")]
    // SAFETY: neither call takes a pointer.
    unsafe {
        use windows_sys::Win32::System::Console::{
            ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE,
        };

        if GetStdHandle(STD_ERROR_HANDLE).is_null() {
            AttachConsole(ATTACH_PARENT_PROCESS);
        }
    }
}
