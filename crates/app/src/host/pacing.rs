//! Deciding when a window's next frame runs, and whether it may be presented.

use std::time::Duration;

use web_time::Instant;

/// Paces frames around Wayland's frame callbacks. A hidden window gets no callbacks, and presenting with vsync blocks
/// until one comes. So a frame that is drawn before the previous frame's callback is held back, and presented when the
/// callback arrives. Once the callback is overdue, further frames run without being drawn.
pub(super) struct Pacer {
    has_frame_callbacks: bool,
    vsync: bool,
    /// The time of the oldest present that has had no frame callback.
    unanswered: Option<Instant>,
    is_holding: bool,
    /// When the last frame began, if it drew nothing.
    undrawn: Option<Instant>,
}

impl Pacer {
    /// The length of a frame that is not drawn. Nothing else would keep such frames from spinning a core.
    const UNDRAWN_FRAME: Duration = Duration::from_millis(16);
    /// A window counts as hidden once its frame callback is this late.
    const OVERDUE: Duration = Duration::from_millis(100);

    pub fn new(has_frame_callbacks: bool, vsync: bool) -> Self {
        Self { has_frame_callbacks, vsync, unanswered: None, is_holding: false, undrawn: None }
    }

    /// Returns when a frame that the program wants at `wanted` should run.
    pub fn due(&self, wanted: Instant) -> Instant {
        let callback = self.unanswered.filter(|_| self.is_holding).map(|since| since + Self::OVERDUE);
        let undrawn = self.undrawn.map(|began| began + Self::UNDRAWN_FRAME);
        callback.into_iter().chain(undrawn).fold(wanted, Instant::max)
    }

    pub fn set_vsync(&mut self, vsync: bool) {
        self.vsync = vsync;
    }

    pub fn awaits_callback(&self) -> bool {
        self.unanswered.is_some()
    }

    pub fn on_frame(&mut self, now: Instant) {
        self.undrawn = Some(now);
    }

    /// Returns whether a drawn frame may be presented now. If not, the caller must hold it and draw no other.
    pub fn try_present(&mut self, now: Instant) -> bool {
        self.is_holding = self.unanswered.is_some_and(|since| self.vsync || now >= since + Self::OVERDUE);
        self.unanswered = self.unanswered.or(self.has_frame_callbacks.then_some(now));
        self.undrawn = None;
        !self.is_holding
    }

    /// Call this for a frame callback, and for a new swapchain, which does not wait for the old one's.
    pub fn on_ready(&mut self) {
        (self.unanswered, self.is_holding) = (None, false);
    }
}

/// Limits the frame rate.
#[derive(Default)]
pub(crate) struct FrameLimiter {
    due: Option<Instant>,
}

impl FrameLimiter {
    /// Call this when a frame that began at `began` ends. Returns how long the next frame must wait. A `limit` of 0
    /// means no limit.
    pub fn delay(&mut self, limit: u32, began: Instant, now: Instant) -> Duration {
        // Frames keep to a schedule, so waking late does not lower the rate. After a stall they do not catch up.
        let next = |period: Duration| self.due.map_or(began + period, |due| (due + period).max(began));
        self.due = Duration::from_secs(1).checked_div(limit).map(next);
        self.due.map_or(Duration::ZERO, |due| due.saturating_duration_since(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_met_although_every_wake_is_late_and_a_stall_is_not_made_up() {
        let (mut limiter, start) = (FrameLimiter::default(), Instant::now());
        let (mut now, millisecond) = (start, Duration::from_millis(1));
        let mut run = |frames: u32, work: Duration| {
            let before = now;
            for _ in 0..frames {
                now += work + limiter.delay(50, now, now + work) + millisecond;
            }
            (now - before).as_millis()
        };
        assert_eq!(run(100, 3 * millisecond), 2001);
        run(1, 500 * millisecond);
        assert!((160..=200).contains(&run(10, millisecond)));
        assert_eq!(limiter.delay(0, now, now), Duration::ZERO);
    }

    /// Runs a second of frames that each take 2 ms, and returns how many ran and how many were presented.
    fn run_a_second(pacer: &mut Pacer, now: &mut Instant, is_visible: bool) -> (u32, u32) {
        let (end, mut frames, mut presented) = (*now + Duration::from_secs(1), 0, 0);
        while *now < end {
            if is_visible {
                pacer.on_ready();
            }
            *now = pacer.due(*now);
            pacer.on_frame(*now);
            frames += 1;
            presented += u32::from(!pacer.is_holding && pacer.try_present(*now));
            *now += Duration::from_millis(2);
        }
        (frames, presented)
    }

    #[test]
    fn a_hidden_wayland_window_keeps_running_and_never_presents_into_a_blocked_swapchain() {
        let (mut pacer, mut now) = (Pacer::new(true, true), Instant::now());
        let (frames, presented) = run_a_second(&mut pacer, &mut now, false);
        assert!((55..62).contains(&frames) && presented == 1, "{presented} of {frames}");
        let (frames, presented) = run_a_second(&mut pacer, &mut now, true);
        assert!(frames > 490 && presented == frames, "{presented} of {frames}");
    }

    #[test]
    fn the_next_frame_is_drawn_while_the_compositor_shows_the_last() {
        let (mut pacer, now) = (Pacer::new(true, true), Instant::now());
        assert!(pacer.try_present(now) && pacer.due(now) == now);
        assert!(!pacer.try_present(now) && pacer.due(now) > now);
        pacer.on_ready();
        assert!(pacer.try_present(now) && pacer.due(now) == now);
    }

    #[test]
    fn without_vsync_or_frame_callbacks_frames_do_not_wait() {
        let mut now = Instant::now();
        assert_eq!(run_a_second(&mut Pacer::new(false, true), &mut now, false), (500, 500));
        assert_eq!(run_a_second(&mut Pacer::new(true, false), &mut now, false).1, 50, "until the callback is overdue");
    }
}
