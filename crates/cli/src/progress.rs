//! Prints the progress of long jobs.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use orogen::progress::{Listening, listen};
use orogen::tell;

/// The time between lines. Whole lines at this pace suit a log as well as a terminal, and a quick job prints none.
const INTERVAL: Duration = Duration::from_secs(1);

pub fn show() -> Listening {
    // When the last line was printed, or else when the job first reported. `None` between jobs.
    let since = Mutex::new(None::<Instant>);
    listen(move |job, share| {
        let Ok(mut since) = since.lock() else { return };
        if share >= 1.0 {
            *since = None;
        } else if since.get_or_insert_with(Instant::now).elapsed() >= INTERVAL {
            *since = Some(Instant::now());
            tell(format_args!("{job}: {:.0}%", share * 100.0));
        }
    })
}
