//! A Debug Adapter Protocol (DAP) server, for debugging a game's scripts from an editor. `orogen debug` calls
//! [`serve`].
//!
//! One thread reads the editor's requests. It answers the requests that need no game, and passes the others to the
//! game's thread, which handles them between frames and while a script is stopped.

mod launch;
mod requests;
mod session;
mod wire;

use std::io::{BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, mpsc};

use log::{Level, LevelFilter, Log, Metadata, Record};
use serde_json::json;

use session::Session;
use wire::Output;

use crate::{Error, Result, Setup, StandardErrorLog, tell_error};

/// Serves one editor, until its game ends or it disconnects. Without a `port` it uses standard input and output.
/// Otherwise it listens on that port of 127.0.0.1, where 0 picks a free one. `program` is the project or scene to run
/// if the editor names none.
///
/// Call it once, from the main thread. It sets the logger, so that the game's output goes to the editor.
pub fn serve(program: &Path, port: Option<u16>, setup: Setup) -> Result {
    let Some(port) = port else { return serve_on(std::io::stdin(), std::io::stdout(), program, setup) };
    let accept = || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        writeln!(std::io::stderr(), "Waiting for an editor on {}", listener.local_addr()?).ok();
        let (stream, _) = listener.accept()?;
        stream.set_nodelay(true)?;
        stream.try_clone().map(|input| (input, stream))
    };
    let (input, output) = accept().map_err(|error| Error::new(format!("cannot listen on port {port}: {error}")))?;
    serve_on(input, output, program, setup)
}

fn serve_on(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    program: &Path,
    setup: Setup,
) -> Result {
    let (sender, receiver) = mpsc::channel();
    let session = Session::new(Output::new(output), receiver);
    if log::set_logger(Box::leak(Box::new(EditorLog(session.clone())))).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    let listener = session.clone();
    std::thread::spawn(move || listener.listen(BufReader::new(input), &sender));
    if let Some(launch) = session.wait_for_launch(program) {
        let has_passed = launch.run(&session, setup).unwrap_or_else(|error| {
            error.problems().iter().for_each(tell_error);
            false
        });
        session.output.event("exited", json!({"exitCode": i32::from(!has_passed)}));
        session.output.event("terminated", json!({}));
    }
    session.finish()
}

/// Sends log messages to the editor's console, or to standard error once the editor has disconnected.
struct EditorLog(Arc<Session>);

impl Log for EditorLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        StandardErrorLog.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        let (category, prefix) = match record.level() {
            _ if !self.enabled(record.metadata()) || self.0.is_gone() => return StandardErrorLog.log(record),
            Level::Error => ("stderr", "error: "),
            Level::Warn => ("stderr", "warning: "),
            _ => ("stdout", ""),
        };
        self.0.output.event("output", json!({"category": category, "output": format!("{prefix}{}\n", record.args())}));
    }

    fn flush(&self) {}
}
