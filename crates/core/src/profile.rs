//! A CPU profiler, which times named spans of a frame.
//!
//! Spans are recorded for the thread that runs the game, and only while profiling is enabled. A renderer enables it
//! while its `profile` setting is on.
//!
//! ```
//! fn find_paths() {
//!     let _span = orogen_core::profile::span("path finding");
//!     // The time from here to the end of the function is in the overlay and the trace.
//! }
//! ```

use std::cell::RefCell;
use std::time::Duration;

use web_time::Instant;

/// A named stretch of time. One that lies within another is a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// What was being done.
    pub name: &'static str,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}

/// The maximum number of spans that are kept until they are taken.
const MOST_SPANS: usize = 4096;

thread_local!(static SPANS: RefCell<Option<Vec<Span>>> = const { RefCell::new(None) });

/// Ends its span when it is dropped.
#[must_use = "the span ends when this is dropped"]
pub struct Timing(Option<(&'static str, Instant)>);

/// Starts a span. While profiling is disabled, this costs a few instructions.
#[inline]
pub fn span(name: &'static str) -> Timing {
    Timing(is_enabled().then(|| (name, Instant::now())))
}

impl Drop for Timing {
    #[inline]
    fn drop(&mut self) {
        if let Some((name, start)) = self.0 {
            add(Span { name, start, duration: start.elapsed() });
        }
    }
}

/// Keeps a span that was measured in another way, such as the sum of many short stretches.
pub fn add(span: Span) {
    SPANS
        .with_borrow_mut(|spans| spans.as_mut().filter(|spans| spans.len() < MOST_SPANS).map(|spans| spans.push(span)));
}

/// Whether this thread's spans are being kept.
#[inline]
pub fn is_enabled() -> bool {
    SPANS.with_borrow(Option::is_some)
}

/// Starts or stops keeping this thread's spans.
pub fn set_enabled(enabled: bool) {
    SPANS.with_borrow_mut(|spans| *spans = enabled.then(|| spans.take().unwrap_or_default()));
}

/// Takes the spans that have ended on this thread, in the order in which they began.
pub fn take() -> Vec<Span> {
    let mut spans = SPANS.with_borrow_mut(|spans| spans.as_mut().map(std::mem::take).unwrap_or_default());
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.duration)));
    spans
}
