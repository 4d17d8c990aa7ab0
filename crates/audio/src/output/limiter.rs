//! Keeping a loud mix from clipping.

use kira::Frame;
use kira::effect::Effect;
use kira::info::Info;

/// A peak limiter with instant attack and slow release. Unlike a compressor, it leaves a mix that does not clip exactly
/// as it is.
pub(super) struct Limiter {
    peak: f32,
}

impl Limiter {
    /// The release time: the seconds in which the tracked peak falls to 1/e.
    const RELEASE: f64 = 0.3;

    pub fn new() -> Self {
        Self { peak: 1.0 }
    }
}

impl Effect for Limiter {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        let decay = (-dt / Self::RELEASE).exp() as f32;
        for frame in frames {
            self.peak = (self.peak * decay).max(frame.left.abs()).max(frame.right.abs()).max(1.0);
            *frame /= self.peak;
        }
    }
}
