//! The time spent in each script file, for the frame's profile.
//!
//! A world may have many thousands of scripts, so each file's calls are summed. The sums become consecutive spans,
//! starting when the scripts were entered. Time in a call to another script counts for the script that is called.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use orogen_core::profile::{self, Span};
use web_time::Instant;

use crate::lock::lock;

#[derive(Default)]
pub(crate) struct Profiler {
    is_on: AtomicBool,
    sums: Mutex<Sums>,
}

#[derive(Default)]
struct Sums {
    running: Option<(&'static str, Instant)>,
    /// Each file's total, in the order in which the files first ran.
    all: Vec<(&'static str, Duration)>,
}

impl Profiler {
    /// Interns a file's name as a span label. Labels are never freed.
    pub fn label(name: String) -> &'static str {
        static LABELS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

        let mut labels = lock(&LABELS);
        let label = labels.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        labels.insert(label);
        label
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// Charges the time from now on to the file `to`, or to none. Returns the file that was being timed.
    #[cold]
    pub fn switch(&self, to: Option<&'static str>) -> Option<&'static str> {
        let (mut sums, now) = (lock(&self.sums), Instant::now());
        let (label, since) = std::mem::replace(&mut sums.running, to.map(|label| (label, now)))?;
        match sums.all.iter_mut().find(|(known, _)| std::ptr::eq(*known, label)) {
            Some((_, sum)) => *sum += now - since,
            None => sums.all.push((label, now - since)),
        }
        Some(label)
    }

    /// Times the scripts that `work` runs, if the profile is on.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> R {
        let began = profile::is_enabled().then(Instant::now);
        self.is_on.store(began.is_some(), Relaxed);
        let result = work();
        if let Some(mut start) = began {
            for (name, duration) in lock(&self.sums).all.drain(..) {
                profile::add(Span { name, start, duration });
                start += duration;
            }
        }
        result
    }
}
