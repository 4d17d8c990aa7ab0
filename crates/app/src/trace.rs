//! Writing frames' profiles in the Trace Event format, which Perfetto and Chrome open.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use orogen_core::{Error, Result, files};
use orogen_render::FrameProfile;
use serde_json::json;
use web_time::Instant;

pub(crate) struct Trace {
    path: PathBuf,
    file: File,
    began: Instant,
    /// The start of the last frame that was written.
    last: Option<Instant>,
}

impl Trace {
    const TRACKS: [&str; 2] = ["CPU", "GPU"];

    pub fn create(path: &Path) -> Result<Self> {
        let mut start = [0; 6];
        // Scenes are `.json` too, and a typo on the command line must not overwrite one.
        if File::open(path).and_then(|mut old| old.read_exact(&mut start)).is_ok() && start != *b"[{\"ph\"" {
            return Err(Error::in_file(path, "it exists and is not a trace; give the trace another name"));
        }
        let file = File::create(path).map_err(|error| files::unwritable(path, error))?;
        let mut trace = Self { path: path.to_owned(), file, began: Instant::now(), last: None };
        let [cpu, gpu] = [0, 1].map(
            |track| json!({"ph": "M", "name": "thread_name", "pid": 0, "tid": track, "args": {"name": Self::TRACKS[track]}}),
        );
        trace.write(&format!("[{cpu},\n{gpu}")).map(|()| trace)
    }

    /// Adds a frame, unless it is the one that was added last.
    pub fn add(&mut self, profile: &FrameProfile) -> Result {
        let start = profile.cpu.first().map(|span| span.start);
        if std::mem::replace(&mut self.last, start) == start {
            return Ok(());
        }
        let tracks = [&profile.cpu, &profile.gpu].into_iter().enumerate();
        let events =
            tracks.flat_map(|(track, spans)| spans.iter().map(move |span| (track, span))).map(|(track, span)| {
                let [start, duration] =
                    [span.start - self.began, span.duration].map(|time| time.as_nanos() as f64 / 1e3);
                format!(
                    ",\n{}",
                    json!({"ph": "X", "name": span.name, "pid": 0, "tid": track, "ts": start, "dur": duration})
                )
            });
        self.write(&events.collect::<String>())
    }

    fn write(&mut self, text: &str) -> Result {
        self.file.write_all(text.as_bytes()).map_err(|error| files::unwritable(&self.path, error))
    }
}

/// Writes the closing bracket. The format makes it optional, so the trace of a game that crashed opens too.
impl Drop for Trace {
    fn drop(&mut self) {
        drop(self.write("]\n"));
    }
}
