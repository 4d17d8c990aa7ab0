//! Deciding when to open a new device after one was lost, and when to give up.

use std::time::Duration;

use web_time::Instant;

#[derive(Default)]
pub(super) struct DeviceRecovery {
    recent_losses: Vec<Instant>,
    /// While there is no device: when to try next, and how many attempts have failed.
    attempt: Option<(Instant, u32)>,
}

impl DeviceRecovery {
    /// The most device losses in a minute before giving up. A game that hangs the GPU does so on every device, and
    /// Windows crashes after five resets in a minute.
    const LOSSES_A_MINUTE: usize = 3;
    /// The attempts to open a device. A driver takes a few seconds to come back after a reset.
    const ATTEMPTS: u32 = 10;
    const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(500);

    pub fn is_recovering(&self) -> bool {
        self.attempt.is_some()
    }

    /// Returns whether to look for another device.
    pub fn on_loss(&mut self, now: Instant) -> bool {
        self.recent_losses.retain(|&loss| now - loss < Duration::from_secs(60));
        self.recent_losses.push(now);
        self.attempt = Some((now, 0));
        self.recent_losses.len() <= Self::LOSSES_A_MINUTE
    }

    pub fn is_attempt_due(&self, now: Instant) -> bool {
        self.attempt.is_some_and(|(due, _)| now >= due)
    }

    pub fn is_last_attempt(&self) -> bool {
        self.attempt.is_some_and(|(_, failed)| failed + 1 >= Self::ATTEMPTS)
    }

    pub fn on_attempt(&mut self, now: Instant, has_succeeded: bool) {
        let failed = self.attempt.filter(|_| !has_succeeded);
        self.attempt = failed.map(|(_, failed)| (now + Self::BETWEEN_ATTEMPTS, failed + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_losses_are_always_survived_and_a_run_of_them_is_not() {
        let start = Instant::now();
        let survived = |seconds_apart: u64| {
            let mut recovery = DeviceRecovery::default();
            (0..20).take_while(|loss| recovery.on_loss(start + Duration::from_secs(loss * seconds_apart))).count()
        };
        assert_eq!([survived(3), survived(30)], [3, 20]);
    }

    #[test]
    fn a_driver_gets_some_seconds_to_come_back() {
        let (mut recovery, start) = (DeviceRecovery::default(), Instant::now());
        recovery.on_loss(start);
        let mut now = start;
        while !(recovery.is_attempt_due(now) && recovery.is_last_attempt()) {
            if recovery.is_attempt_due(now) {
                recovery.on_attempt(now, false);
            }
            now += Duration::from_millis(10);
        }
        assert_eq!((now - start).as_millis(), 4500);
        recovery.on_attempt(now, true);
        assert!(!recovery.is_recovering());
    }
}
