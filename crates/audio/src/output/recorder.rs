//! Mixing with no device, a frame of the game at a time.

use kira::backend::{Backend, Renderer};
use orogen_core::{Error, Result, World};

use super::Output;
use crate::clip::{AudioClip, check_rate};
use crate::sounds::Sounds;

/// A backend with no device. It only holds kira's renderer, which the recorder calls.
struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = u32;
    type Error = String;

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), String> {
        check_rate(rate).map(|()| (Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), String> {
        self.0 = Some(renderer);
        Ok(())
    }
}

pub(crate) struct Recorder {
    output: Output<Offline>,
    rate: u32,
    samples: Vec<[f32; 2]>,
    /// The fraction of a sample by which the recording is behind the clock.
    owed: f64,
}

impl Recorder {
    pub fn new(rate: u32) -> Result<Self, String> {
        Ok(Self { output: Output::new(rate)?, rate, samples: Vec::new(), owed: 0.0 })
    }

    /// Mixes the frame that is beginning, from the state that the last frame left.
    pub fn record(&mut self, world: &World, sounds: &Sounds) {
        self.output.follow(world, sounds);
        self.owed += f64::from(world.time.unscaled_delta()) * f64::from(self.rate);
        let (start, count) = (self.samples.len(), self.owed.round().max(0.0));
        self.owed -= count;
        self.samples.resize(start + count as usize, [0.0; 2]);
        if let Some(renderer) = &mut self.output.manager.backend_mut().0 {
            renderer.on_start_processing();
            renderer.process(self.samples[start..].as_flattened_mut(), 2);
        }
    }

    pub fn take(&mut self) -> Result<AudioClip> {
        if self.samples.is_empty() {
            return Err(Error::new("no sound has been recorded since the last call; step the game first"));
        }
        AudioClip::stereo(self.rate, self.samples.drain(..))
    }
}
