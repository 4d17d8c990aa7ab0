//! One sound in the mixer. Everything but its construction runs on the audio thread.

use std::convert::Infallible;

use kira::command::{CommandReader, CommandWriter, command_writer_and_reader};
use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};

use super::reverb::ReverbInput;
use crate::clip::{AudioClip, Frames};

/// The parameters that the game sends to a voice.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Controls {
    pub gains: Frame,
    /// The gain of its reverb send.
    pub to_reverb: f32,
    /// The amount of low-pass filtering, from 0 to 1.
    pub muffling: f32,
    /// The playback speed, in seconds of the clip per second.
    pub speed: f64,
    /// Whether the clip is first mixed down to mono.
    pub mono: bool,
    pub looping: bool,
    pub stopped: bool,
}

pub(super) struct Voice {
    clip: AudioClip,
    frames: Frames,
    /// The four sample frames for interpolation. The playback position is `fraction` past the second.
    window: [Frame; 4],
    fraction: f64,
    /// How many frames of silence have been read since the clip's end.
    past_end: usize,
    controls: Controls,
    gains: Frame,
    to_reverb: f32,
    /// The seconds left for `gains` and `to_reverb` to ramp to the values in `controls`.
    ramp_left: f32,
    /// The states of two low-pass filters, one after the other.
    lows: [Frame; 2],
    reverb: ReverbInput,
}

impl Voice {
    /// The seconds over which a gain changes. A jump in gain would click.
    const RAMP: f32 = 0.01;
    /// The filters' cutoff frequency in hertz, with almost no muffling and with full muffling.
    const CORNERS: [f32; 2] = [20_000.0, 800.0];

    /// Creates a voice at `position` seconds. It fades in, except at the clip's beginning, where that would blunt the
    /// attack.
    pub fn new(clip: &AudioClip, position: f64, controls: Controls, reverb: ReverbInput) -> Self {
        let (share, ramp_left) = if position == 0.0 { (1.0, 0.0) } else { (0.0, Self::RAMP) };
        let (gains, to_reverb) = (controls.gains * share, controls.to_reverb * share);
        let (frames, window, lows) = (clip.frames_from(position), [Frame::ZERO; 4], [Frame::ZERO; 2]);
        let mut voice = Self {
            clip: clip.clone(),
            frames,
            window,
            fraction: 0.0,
            past_end: 0,
            controls,
            gains,
            to_reverb,
            ramp_left,
            lows,
            reverb,
        };
        (0..3).for_each(|_| voice.shift());
        voice
    }

    fn shift(&mut self) {
        let next = self.frames.next().or_else(|| {
            if self.controls.looping && self.past_end == 0 {
                self.frames = self.clip.frames_from(0.0);
            }
            self.frames.next()
        });
        self.past_end += usize::from(next.is_none());
        self.window = [self.window[1], self.window[2], self.window[3], next.unwrap_or(Frame::ZERO)];
    }

    fn is_over(&self) -> bool {
        self.past_end >= self.window.len() || (self.controls.stopped && self.ramp_left <= 0.0)
    }
}

struct Controlled(Voice, CommandReader<Controls>);

impl SoundData for Voice {
    type Error = Infallible;
    type Handle = CommandWriter<Controls>;

    fn into_sound(self) -> Result<(Box<dyn Sound>, Self::Handle), Infallible> {
        let (writer, reader) = command_writer_and_reader();
        Ok((Box::new(Controlled(self, reader)), writer))
    }
}

impl Sound for Controlled {
    fn on_start_processing(&mut self) {
        if let Some(controls) = self.1.read() {
            let (gains, to_reverb) =
                if controls.stopped { (Frame::ZERO, 0.0) } else { (controls.gains, controls.to_reverb) };
            (self.0.controls, self.0.ramp_left) = (Controls { gains, to_reverb, ..controls }, Voice::RAMP);
        }
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let voice = &mut self.0;
        let step = voice.controls.speed * f64::from(voice.clip.sample_rate()) * dt;
        let ([clear, dull], muffling) = (Voice::CORNERS, voice.controls.muffling);
        let passed = 1.0 - (-std::f32::consts::TAU * clear * (dull / clear).powf(muffling) * dt as f32).exp();
        let reverb = (voice.to_reverb > 0.0 || voice.controls.to_reverb > 0.0).then(|| voice.reverb.clone());
        let mut reverb = reverb.as_ref().map(ReverbInput::lock);
        for (at, frame) in out.iter_mut().enumerate() {
            if voice.is_over() {
                *frame = Frame::ZERO;
                continue;
            }
            if voice.ramp_left > 0.0 {
                let share = (dt as f32 / voice.ramp_left).min(1.0);
                voice.gains += (voice.controls.gains - voice.gains) * share;
                voice.to_reverb += (voice.controls.to_reverb - voice.to_reverb) * share;
                voice.ramp_left -= dt as f32;
            }
            let [a, b, c, d] = voice.window;
            let sample = interpolate_frame(a, b, c, d, voice.fraction as f32);
            let mut sample = if voice.controls.mono { sample.as_mono() } else { sample };
            for low in &mut voice.lows {
                // The tiny offset avoids denormal numbers in silence, which are slow.
                *low = if muffling > 0.0 { *low + (sample - *low) * passed + Frame::from_mono(1e-20) } else { sample };
                sample = *low;
            }
            if let Some(reverb) = &mut reverb {
                reverb[at] += sample.left * voice.to_reverb;
            }
            *frame = Frame::new(sample.left * voice.gains.left, sample.right * voice.gains.right);
            voice.fraction += step;
            while voice.fraction >= 1.0 {
                voice.fraction -= 1.0;
                voice.shift();
            }
        }
    }

    fn finished(&self) -> bool {
        self.0.is_over()
    }
}
