//! One sound in the mixer. All but its making runs on the audio thread.

use std::convert::Infallible;

use kira::command::{CommandReader, CommandWriter, command_writer_and_reader};
use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};

use crate::clip::{AudioClip, Frames};

/// How the game wants a voice to sound.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Controls {
    pub gains: Frame,
    /// Seconds of the clip in a second.
    pub speed: f64,
    /// Whether the clip's channels are joined first.
    pub mono: bool,
    pub looping: bool,
    pub stopped: bool,
}

pub(super) struct Voice {
    clip: AudioClip,
    frames: Frames,
    /// The frames around the point that is being played, which is `fraction` past the second.
    window: [Frame; 4],
    fraction: f64,
    /// How many frames of silence have been read since the clip's end.
    past_end: usize,
    controls: Controls,
    gains: Frame,
    /// The seconds in which `gains` is to reach those of `controls`.
    ramp_left: f32,
}

impl Voice {
    /// A jump in gain would click.
    const RAMP: f32 = 0.01;

    /// From a clip's beginning it comes in at once, which keeps a sharp attack.
    pub fn new(clip: &AudioClip, position: f64, controls: Controls) -> Self {
        let (gains, ramp_left) = if position == 0.0 { (controls.gains, 0.0) } else { (Frame::ZERO, Self::RAMP) };
        let (frames, window) = (clip.frames_from(position), [Frame::ZERO; 4]);
        let mut voice =
            Self { clip: clip.clone(), frames, window, fraction: 0.0, past_end: 0, controls, gains, ramp_left };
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
            let gains = if controls.stopped { Frame::ZERO } else { controls.gains };
            (self.0.controls, self.0.ramp_left) = (Controls { gains, ..controls }, Voice::RAMP);
        }
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let voice = &mut self.0;
        let step = voice.controls.speed * f64::from(voice.clip.sample_rate()) * dt;
        for frame in out {
            if voice.is_over() {
                *frame = Frame::ZERO;
                continue;
            }
            if voice.ramp_left > 0.0 {
                voice.gains += (voice.controls.gains - voice.gains) * (dt as f32 / voice.ramp_left).min(1.0);
                voice.ramp_left -= dt as f32;
            }
            let [a, b, c, d] = voice.window;
            let sample = interpolate_frame(a, b, c, d, voice.fraction as f32);
            let sample = if voice.controls.mono { sample.as_mono() } else { sample };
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
