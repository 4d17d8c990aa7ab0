//! The game's clock.

use std::fmt::Debug;

use crate::Problem;
use crate::error::push_report;

/// The clock of a [`World`](crate::World). All times are in seconds.
#[derive(Clone, Debug)]
pub struct Time {
    delta: f64,
    unscaled_delta: f64,
    elapsed: f64,
    uptime: f64,
    scale: f64,
    fixed_step: f64,
    unstepped: f64,
    frames: u64,
    pub(crate) fixed_steps: u64,
    smoothed_delta: f64,
    pub(crate) in_fixed_step: bool,
    /// Errors about invalid values, kept until the world collects them.
    pub(crate) refusals: Vec<Problem>,
}

impl Default for Time {
    fn default() -> Self {
        Self {
            delta: 0.0,
            unscaled_delta: 0.0,
            elapsed: 0.0,
            uptime: 0.0,
            scale: 1.0,
            fixed_step: Self::FRAME,
            unstepped: 0.0,
            frames: 0,
            fixed_steps: 0,
            smoothed_delta: 0.0,
            in_fixed_step: false,
            refusals: Vec::new(),
        }
    }
}

impl Time {
    /// The length of a frame without a window, and the default fixed step.
    pub const FRAME: f64 = 1.0 / 60.0;
    /// A longer frame counts as this long, so a stall or a jump of the clock only slows the game.
    pub const MAX_DELTA: f64 = 0.25;
    /// The most fixed steps in one frame. Time that would need more is dropped.
    pub const MAX_FIXED_STEPS: u32 = 100;

    /// The scaled length of this frame or, inside `fixed_update`, of the fixed step.
    #[inline]
    pub fn delta(&self) -> f32 {
        (if self.in_fixed_step { self.fixed_step } else { self.delta }) as f32
    }

    /// The length of this frame whatever the time scale: for menus and cameras.
    pub fn unscaled_delta(&self) -> f32 {
        self.unscaled_delta as f32
    }

    /// Scaled time since the game began, this frame included.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// Sets [`elapsed`](Self::elapsed), as restoring a saved world does. A value that is negative or not finite changes
    /// nothing, and is reported to [`World::fail`](crate::World::fail).
    pub fn set_elapsed(&mut self, seconds: f64) {
        if (0.0..=f64::MAX).contains(&seconds) {
            self.elapsed = seconds;
        } else {
            self.refuse("the elapsed time must be 0 or more seconds", seconds);
        }
    }

    /// Like [`elapsed`](Self::elapsed), but it is never set, so it never goes back.
    pub fn uptime(&self) -> f64 {
        self.uptime
    }

    /// How fast game time runs: 1 by default, 0 when paused.
    pub fn scale(&self) -> f32 {
        self.scale as f32
    }

    /// Sets the time scale from the next frame on. A value outside 0 to 100 changes nothing, and is reported to
    /// [`World::fail`](crate::World::fail).
    pub fn set_scale(&mut self, scale: f32) {
        if (0.0..=100.0).contains(&scale) {
            self.scale = scale.into();
        } else {
            self.refuse("the time scale must be from 0 to 100", scale);
        }
    }

    /// The time between calls of `fixed_update`: 1/60 by default.
    pub fn fixed_step(&self) -> f64 {
        self.fixed_step
    }

    /// Sets the fixed step. A value outside 0.0001 to 10 changes nothing, and is reported to
    /// [`World::fail`](crate::World::fail).
    pub fn set_fixed_step(&mut self, step: f64) {
        if (1e-4..=10.0).contains(&step) {
            self.fixed_step = step;
        } else {
            self.refuse("the fixed step must be from 0.0001 to 10 seconds", step);
        }
    }

    fn refuse(&mut self, rule: &str, value: impl Debug) {
        push_report(&mut self.refusals, Problem::new(format!("{rule}, not {value:?}")));
    }

    /// How many frames are complete: 0 during the first.
    pub fn frame_count(&self) -> u64 {
        self.frames
    }

    /// How many fixed steps have completed their `fixed_update`: 0 during the first.
    pub fn fixed_step_count(&self) -> u64 {
        self.fixed_steps
    }

    /// Whether a fixed step is running.
    pub fn is_in_fixed_step(&self) -> bool {
        self.in_fixed_step
    }

    /// Frames a second, averaged over about half a second; 0 before the first frame.
    pub fn fps(&self) -> f32 {
        if self.smoothed_delta > 0.0 { self.smoothed_delta.recip() as f32 } else { 0.0 }
    }

    /// Starts a frame, and returns how many fixed steps fall in it.
    pub(crate) fn begin_frame(&mut self, real_delta: f64) -> u32 {
        let real_delta = if real_delta >= 0.0 {
            real_delta.min(10.0)
        } else {
            self.refuse("the length of a frame must be 0 or more seconds", real_delta);
            0.0
        };
        let weight = if self.smoothed_delta > 0.0 { (real_delta.max(self.smoothed_delta) / 0.5).min(1.0) } else { 1.0 };
        self.smoothed_delta += (real_delta - self.smoothed_delta) * weight;

        self.unscaled_delta = real_delta.min(Self::MAX_DELTA);
        self.delta = self.unscaled_delta * self.scale;
        self.elapsed += self.delta;
        self.uptime += self.delta;
        self.unstepped += self.delta;
        // The margin keeps rounding from moving a step into the next frame.
        let steps = (self.unstepped / self.fixed_step + 1e-6).floor();
        self.unstepped -= steps * self.fixed_step;
        (steps as u32).min(Self::MAX_FIXED_STEPS)
    }

    /// The interpolation factor between the last fixed step and the next. It is `None` while frames coincide with fixed
    /// steps, as there is nothing to smooth.
    pub(crate) fn blend(&self) -> Option<f32> {
        let (left, steps) = (self.unstepped / self.fixed_step, self.delta / self.fixed_step);
        (left.abs().max((steps - steps.round()).abs()) > 1e-5).then_some(left.clamp(0.0, 1.0) as f32)
    }

    pub(crate) fn end_frame(&mut self) {
        self.frames += 1;
    }
}
