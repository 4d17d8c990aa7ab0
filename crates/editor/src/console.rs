//! The errors, warnings and other lines that the editor and a running game have printed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Logs an error to the console, and converts the result to an `Option`.
pub(crate) fn report<T>(outcome: orogen::Result<T>) -> Option<T> {
    let tell = |error: &orogen::Error| error.problems().iter().for_each(orogen::tell_error);
    outcome.inspect_err(tell).ok()
}

#[derive(Default)]
pub(crate) struct Console {
    /// Each line with its repeat count.
    pub lines: VecDeque<(String, u32)>,
    /// When the last line arrived. `None` if that line is out of date.
    pub last_at: Option<Instant>,
}

impl Console {
    const MOST_LINES: usize = 300;
    /// A line that matches one of this many recent lines is counted instead of repeated. This collapses messages that
    /// are printed in every frame.
    const RECENT: usize = 8;

    pub fn add(&mut self, mut line: String) {
        line.truncate(line.floor_char_boundary(2000));
        let known = self.lines.iter().rev().take(Self::RECENT).position(|(known, _)| *known == line);
        let count = known.and_then(|back| self.lines.remove(self.lines.len() - 1 - back)).map_or(0, |(_, count)| count);
        self.lines.push_back((line, count + 1));
        self.lines.drain(..self.lines.len().saturating_sub(Self::MOST_LINES));
        self.last_at = Some(Instant::now());
    }

    /// Returns the last line, if it is recent.
    pub fn news(&self) -> Option<&str> {
        let is_new = self.last_at.is_some_and(|at| at.elapsed() < Duration::from_secs(15));
        self.lines.back().filter(|_| is_new).map(|(line, _)| line.as_str())
    }
}
