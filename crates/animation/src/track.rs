//! The clock of one state.

use serde::{Deserialize, Serialize};

/// A state that is playing or fading.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Track<State = usize> {
    /// The index of a state in the track's layer, or `None` if nothing plays.
    pub state: Option<State>,
    /// The normalised time, from 0 to 1. All clips of a blend share it.
    pub phase: f64,
    /// How many lengths of the state have been played, in either direction.
    pub played: f64,
    /// The track's weight over the earlier tracks, from 0 to 1.
    pub presence: f32,
    /// The seconds in which `presence` goes from 0 to 1.
    pub fade: f32,
    /// Whether the track has yet to advance, so that an event at its very start has yet to fire.
    pub is_new: bool,
    /// Whether the track does not loop and has reached its end.
    pub is_finished: bool,
}

/// The interval that a track covered in one frame.
pub(crate) struct Stride {
    pub from: f64,
    /// How many times the track wrapped around its end. It is negative for wraps around its start.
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
    /// The limit on laps in one frame. With more, the phase would be lost in rounding.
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

    /// Advances by `seconds`, in a state that is `length` seconds long. A state with no length finishes at once.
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
    /// Returns how far into the interval the track first reached `phase`, if it did. The interval's start counts only
    /// for a new track.
    pub fn reaches(&self, phase: f64) -> Option<f64> {
        if self.is_first && phase == self.from {
            return Some(0.0);
        }
        // In a loop, the end is the next start. Laps and phases are compared as stored, with no arithmetic, so that
        // consecutive frames neither miss an event nor both fire it.
        let phase = if self.looping && phase == 1.0 { 0.0 } else { phase };
        let sign = if (self.laps, self.to) > (0, self.from) { 1.0 } else { -1.0 };
        let [from, to, phase] = [self.from, self.to, phase].map(|phase| phase * sign);
        let lap = i64::from(phase <= from);
        ((lap, phase) <= (self.laps.abs(), to)).then_some(lap as f64 + phase - from)
    }
}
