//! The clock of one state.

use serde::{Deserialize, Serialize};

/// A state that is playing or fading.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Track<State = usize> {
    /// One of its layer's. With none, nothing plays.
    pub state: Option<State>,
    /// The share of its length that it is at, 0 to 1. All clips of a blend are at the same.
    pub phase: f64,
    /// How many lengths it has gone, either way.
    pub played: f64,
    /// How far it has replaced the tracks before it, 0 to 1.
    pub presence: f32,
    /// The seconds in which that goes from 0 to 1.
    pub fade: f32,
    /// It has not moved yet, so an event at its very start is still to come.
    pub is_new: bool,
    /// It does not loop, and is at its end.
    pub is_finished: bool,
}

/// The way that a track went in one frame.
pub(crate) struct Stride {
    pub from: f64,
    /// How many times it passed its end, or below 0 its start.
    pub laps: i64,
    pub to: f64,
    is_first: bool,
    looping: bool,
}

impl<State> Track<State> {
    pub fn with_state<Other>(&self, state: Option<Other>) -> Track<Other> {
        let &Self { phase, played, presence, fade, is_new, is_finished, .. } = self;
        Track { state, phase, played, presence, fade, is_new, is_finished }
    }

    /// Whether each number is in its range.
    pub fn is_sound(&self) -> bool {
        [self.phase, self.presence.into()].iter().all(|share| (0.0..=1.0).contains(share))
            && [self.played, self.fade.into()].iter().all(|amount| (0.0..f64::INFINITY).contains(amount))
    }
}

impl Track {
    /// In more than this in one frame, the phase would be lost in rounding.
    const MOST_LAPS: f64 = 1e6;

    pub fn new(state: Option<usize>, fade: f32) -> Self {
        let presence = if fade > 0.0 { 0.0 } else { 1.0 };
        Self { state, phase: 0.0, played: 0.0, presence, fade, is_new: true, is_finished: false }
    }

    /// Jumps to `seconds`, in a state of this length.
    pub fn seek(&mut self, seconds: f32, length: f64, looping: bool) {
        let phase = if length > 0.0 && !seconds.is_nan() { f64::from(seconds) / length } else { 0.0 };
        let phase = phase.clamp(-Self::MOST_LAPS, Self::MOST_LAPS);
        self.phase = if looping { phase - phase.floor() } else { phase.clamp(0.0, 1.0) };
        (self.played, self.is_new, self.is_finished) = (self.phase, true, false);
    }

    /// Goes on by `seconds`, in a state of this length. One with no length is over at once.
    pub fn advance(&mut self, seconds: f64, length: f64, looping: bool) -> Option<Stride> {
        if seconds == 0.0 {
            return None;
        }
        let looping = looping && length > 0.0;
        let step = if length > 0.0 { seconds / length } else { 1.0 }.clamp(-Self::MOST_LAPS, Self::MOST_LAPS);
        let (from, reached) = (self.phase, self.phase + step);
        let laps = if looping { reached.floor() } else { 0.0 };
        self.phase = (reached - laps).clamp(0.0, 1.0);
        self.played += step.abs();
        self.is_finished = !looping && self.phase == f64::from(step > 0.0);
        Some(Stride { from, laps: laps as i64, to: self.phase, is_first: std::mem::take(&mut self.is_new), looping })
    }
}

impl Stride {
    /// How far along it first came to this phase, if it did. Its start counts only for a new track.
    pub fn reaches(&self, phase: f64) -> Option<f64> {
        if self.is_first && phase == self.from {
            return Some(0.0);
        }
        // In a loop the end is the next start. Laps and phases are compared as they are stored, with no
        // arithmetic, so that two frames neither miss nor share a moment.
        let phase = if self.looping && phase == 1.0 { 0.0 } else { phase };
        let sign = if (self.laps, self.to) > (0, self.from) { 1.0 } else { -1.0 };
        let [from, to, phase] = [self.from, self.to, phase].map(|phase| phase * sign);
        let lap = i64::from(phase <= from);
        ((lap, phase) <= (self.laps.abs(), to)).then_some(lap as f64 + phase - from)
    }
}
