//! Playing on the machine's sound device, which may be missing, or come and go.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use kira::backend::cpal::cpal::{self, ErrorKind, FromSample, SampleFormat, SizedSample};
use kira::backend::{Backend, Renderer};
use orogen_core::World;
use web_time::Instant;

use crate::output::Output;
use crate::system::{catch_up, state};

/// A kira backend for the default device. kira's own backend panics if a lost device cannot be reopened, and supports
/// only float samples.
struct Device {
    device: cpal::Device,
    config: cpal::SupportedStreamConfig,
    stream: Option<cpal::Stream>,
    lost: Arc<AtomicBool>,
}

/// Stops ALSA from printing a page of errors about a missing device. The handler is per thread.
fn silence_alsa_errors() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

impl Backend for Device {
    type Settings = ();
    type Error = cpal::Error;

    fn setup((): (), _: usize) -> Result<(Self, u32), cpal::Error> {
        silence_alsa_errors();
        let device = cpal::default_host().default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
        let config = device.default_output_config()?;
        let rate = config.sample_rate();
        Ok((Self { device, config, stream: None, lost: Arc::default() }, rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), cpal::Error> {
        let stream = match self.config.sample_format() {
            SampleFormat::I16 => self.stream_of::<i16>(renderer),
            SampleFormat::I32 => self.stream_of::<i32>(renderer),
            _ => self.stream_of::<f32>(renderer),
        };
        self.stream.insert(stream?).play()
    }
}

impl Device {
    fn stream_of<T: SizedSample + FromSample<f32>>(&self, mut renderer: Renderer) -> Result<cpal::Stream, cpal::Error> {
        let (channels, lost) = (self.config.channels(), self.lost.clone());
        let (mut mixed, mut is_hushed) = (vec![0.0; 1024 * usize::from(channels)], false);
        let fill = move |out: &mut [T], _: &_| {
            if !std::mem::replace(&mut is_hushed, true) {
                silence_alsa_errors();
            }
            for out in out.chunks_mut(mixed.len()) {
                renderer.on_start_processing();
                renderer.process(&mut mixed[..out.len()], channels);
                out.iter_mut().zip(&mixed).for_each(|(out, &sample)| *out = T::from_sample(sample));
            }
        };
        let on_error = move |error: cpal::Error| {
            let passes = matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied);
            lost.fetch_or(!passes, Ordering::Relaxed);
        };
        self.device.build_output_stream(self.config.config(), fill, on_error, None)
    }
}

/// Plays a world on the default sound device. A game's window has one, and nothing else opens a device.
///
/// With no device the game is silent. If a device appears later, it is used from then on.
pub struct Speaker {
    output: Option<Output<Device>>,
    /// The thread that is opening a device, which can take longer than a frame.
    opening: Option<JoinHandle<Option<Output<Device>>>>,
    next_try: Instant,
    has_told: bool,
}

impl Speaker {
    const RETRY: Duration = Duration::from_secs(2);

    /// Opens the default device, if there is one.
    pub fn open() -> Self {
        Self { output: Output::new(()).ok(), opening: None, next_try: Instant::now() + Self::RETRY, has_told: false }
    }

    /// Syncs the device with the sounds that the world is playing. Call this after each frame. It returns a message for
    /// the log, once only, the first time that a sound plays with no device.
    pub fn follow(&mut self, world: &mut World) -> Option<&'static str> {
        catch_up(world);
        let sounds = &state(world)?.sounds;
        self.output.take_if(|output| output.manager.backend_mut().lost.load(Ordering::Relaxed));
        if let Some(opening) = self.opening.take_if(|opening| opening.is_finished()) {
            self.output = opening.join().ok().flatten();
        }
        if let Some(output) = &mut self.output {
            output.follow(world, sounds);
            return None;
        }
        if self.opening.is_none() && Instant::now() >= self.next_try {
            self.next_try = Instant::now() + Self::RETRY;
            self.opening = std::thread::Builder::new().spawn(|| Output::new(()).ok()).ok();
        }
        let tells = !sounds.playing.is_empty() && !std::mem::replace(&mut self.has_told, true);
        tells.then_some("There is no sound device, so the game is silent until there is one.")
    }
}
