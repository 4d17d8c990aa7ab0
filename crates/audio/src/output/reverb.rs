//! Reverberation, from a feedback delay network (Jot and Chaigne, 1991). kira's reverb has no setting for decay time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kira::Frame;
use kira::command::CommandReader;
use kira::effect::Effect;
use kira::info::Info;

use crate::zone::Reverberation;

/// The sample frames that the mixer processes at once.
pub(super) const BLOCK: usize = 128;
const LINES: usize = 8;

/// The reverb send: the sum of the voices' input for this block. Only the audio thread locks it.
#[derive(Clone)]
pub(super) struct ReverbInput(Arc<Mutex<[f32; BLOCK]>>);

impl ReverbInput {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new([0.0; BLOCK])))
    }

    pub fn lock(&self) -> MutexGuard<'_, [f32; BLOCK]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
struct Delay {
    samples: Vec<f32>,
    at: usize,
}

impl Delay {
    fn new(milliseconds: f32, rate: u32) -> Self {
        Self { samples: vec![0.0; (milliseconds * 1e-3 * rate as f32) as usize | 1], at: 0 }
    }

    fn read(&self) -> f32 {
        self.samples[self.at]
    }

    fn write(&mut self, sample: f32) {
        self.samples[self.at] = sample;
        self.at = if self.at + 1 == self.samples.len() { 0 } else { self.at + 1 };
    }
}

pub(super) struct Reverb {
    input: ReverbInput,
    settings: CommandReader<Reverberation>,
    now: Reverberation,
    /// All-pass filters, which smear a click before it enters the feedback loop.
    diffusers: [Delay; 4],
    lines: [Delay; LINES],
    /// The state of each line's low-pass filter.
    lows: [f32; LINES],
    /// The seconds left of the tail. After that the reverb does no work.
    ringing: f32,
}

impl Reverb {
    /// The delay lengths in milliseconds, with no common factors.
    const DIFFUSERS: [f32; 4] = [4.77, 3.59, 12.73, 9.31];
    const LENGTHS: [f32; LINES] = [29.7, 37.1, 41.1, 43.7, 53.3, 59.9, 67.1, 73.3];

    pub fn new(input: ReverbInput, settings: CommandReader<Reverberation>) -> Self {
        let (now, diffusers, lines, lows, ringing) = Default::default();
        Self { input, settings, now, diffusers, lines, lows, ringing }
    }
}

/// The feedback matrix: a Hadamard transform, which mixes each line into all the others and preserves energy.
fn hadamard(mut lines: [f32; LINES]) -> [f32; LINES] {
    for half in [1, 2, 4] {
        for at in (0..LINES).filter(|at| at & half == 0) {
            (lines[at], lines[at + half]) = (lines[at] + lines[at + half], lines[at] - lines[at + half]);
        }
    }
    lines.map(|line| line / (LINES as f32).sqrt())
}

impl Effect for Reverb {
    fn init(&mut self, rate: u32, _: usize) {
        self.diffusers = Self::DIFFUSERS.map(|length| Delay::new(length, rate));
        self.lines = Self::LENGTHS.map(|length| Delay::new(length, rate));
    }

    fn on_change_sample_rate(&mut self, rate: u32) {
        self.init(rate, BLOCK);
    }

    /// Outside every zone, the last settings are kept, so that the tail dies away naturally.
    fn on_start_processing(&mut self) {
        self.now = self.settings.read().filter(|settings| settings.wet > 0.0).unwrap_or(self.now);
    }

    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        const DIFFUSION: f32 = 0.6;
        const SIGNS: [f32; LINES] = [1.0, 1.0, 1.0, -1.0, 1.0, -1.0, -1.0, -1.0];

        let (input, dt) = (std::mem::replace(&mut *self.input.lock(), [0.0; BLOCK]), dt as f32);
        if input.iter().any(|sample| *sample != 0.0) {
            self.ringing = 2.0 * self.now.decay + 0.2;
        }
        if self.ringing <= 0.0 {
            return;
        }
        self.ringing -= frames.len() as f32 * dt;
        let gains = self.lines.each_ref().map(|line| 1e-3_f32.powf(line.samples.len() as f32 * dt / self.now.decay));
        // A longer decay recirculates the sound more often. This input level gives the tail as much energy as went in.
        let level = (1.0 - gains.iter().map(|gain| gain * gain).sum::<f32>() / LINES as f32).sqrt();
        let held = (-std::f32::consts::TAU * 1500.0 * dt / self.now.damping.powi(2)).exp();
        for (frame, mut sample) in frames.iter_mut().zip(input) {
            for diffuser in &mut self.diffusers {
                // The tiny offset avoids denormal numbers, which are slow.
                let (old, new) = (diffuser.read(), sample + DIFFUSION * diffuser.read() + 1e-20);
                diffuser.write(new);
                sample = old - DIFFUSION * new;
            }
            let read = self.lines.each_ref().map(Delay::read);
            let heard = hadamard(read);
            *frame += Frame::new(heard[1], heard[2]);
            for (at, low) in self.lows.iter_mut().enumerate() {
                *low = read[at] * gains[at] * (1.0 - held) + *low * held;
            }
            for ((line, fed_back), sign) in self.lines.iter_mut().zip(hadamard(self.lows)).zip(SIGNS) {
                line.write(fed_back + sign * level * sample);
            }
        }
        if self.ringing <= 0.0 {
            self.diffusers.iter_mut().chain(&mut self.lines).for_each(|delay| delay.samples.fill(0.0));
            self.lows = [0.0; LINES];
        }
    }
}
