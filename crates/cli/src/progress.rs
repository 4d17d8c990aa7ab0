//! Prints the progress of long jobs.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use orogen::progress::{Listening, listen};
use orogen::tell;

/// The time between lines. Whole lines at this pace suit a log as well as a terminal, and a quick job prints none.
const INTERVAL: Duration = Duration::from_secs(1);

pub fn show() -> Listening {
    let last_line = Mutex::new(Instant::now());
    listen(move |job, share| {
        if let Some(mut last_line) = last_line.lock().ok().filter(|last| last.elapsed() >= INTERVAL && share < 1.0) {
            *last_line = Instant::now();
            tell(format_args!("{job}: {:.0}%", share * 100.0));
        }
    })
}
