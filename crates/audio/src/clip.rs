//! Sound as an asset.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use kira::Frame;
use orogen_core::{Asset, AssetFile, Error, Reader, Result, files};

use crate::decode::{Decoder, Encoded, Stream, sane};

/// A sound or a piece of music: a WAV, Ogg Vorbis, MP3 or FLAC file, or samples made by code.
///
/// A file of up to 10 seconds is decoded when it is loaded. A longer one is streamed: it stays compressed,
/// and is decoded as it plays.
#[derive(Clone)]
pub struct AudioClip {
    rate: u32,
    frames: u64,
    data: Data,
}

#[derive(Clone)]
enum Data {
    Decoded(Arc<Vec<Frame>>),
    Streamed(Encoded, String),
}

/// An iterator over a clip's sample frames, from some point on.
pub(crate) enum Frames {
    Decoded(Arc<Vec<Frame>>, usize),
    Streamed(Option<Box<Stream>>),
}

impl Iterator for Frames {
    type Item = Frame;

    #[inline]
    fn next(&mut self) -> Option<Frame> {
        match self {
            Self::Decoded(frames, next) => frames.get(*next).copied().inspect(|_| *next += 1),
            Self::Streamed(stream) => stream.as_mut()?.next(),
        }
    }
}

impl AudioClip {
    /// The extensions of sound files.
    pub const EXTENSIONS: [&str; 4] = ["wav", "ogg", "mp3", "flac"];
    /// The sample rates that a clip may have.
    pub const RATES: RangeInclusive<u32> = 1000..=384_000;
    const LONGEST_DECODED: u64 = 10;

    /// A clip of `seconds` (up to 600) at 48,000 samples a second. `wave` gives the level, from −1 to 1, at each time.
    pub fn from_fn(seconds: f32, mut wave: impl FnMut(f32) -> f32) -> Result<Self> {
        const RATE: u32 = 48_000;
        if !(seconds > 0.0 && seconds <= 600.0) {
            return Err(Error::new(format!("a sound made by a function lasts up to 600 seconds, not {seconds}")));
        }
        let count = (f64::from(seconds) * f64::from(RATE)).round().max(1.0) as u32;
        Self::mono(RATE, (0..count).map(|index| wave((f64::from(index) / f64::from(RATE)) as f32)))
    }

    /// A clip of samples from −1 to 1, at `rate` of them a second.
    pub fn mono(rate: u32, samples: impl IntoIterator<Item = f32>) -> Result<Self> {
        Self::stereo(rate, samples.into_iter().map(|sample| [sample; 2]))
    }

    /// A clip of left and right samples from −1 to 1, at `rate` pairs a second. One that is not finite becomes 0.
    pub fn stereo(rate: u32, samples: impl IntoIterator<Item = [f32; 2]>) -> Result<Self> {
        check_rate(rate).map_err(Error::new)?;
        let frames: Vec<_> = samples.into_iter().map(|[left, right]| Frame::new(sane(left), sane(right))).collect();
        if frames.is_empty() {
            return Err(Error::new("a sound needs at least one sample"));
        }
        Ok(Self { rate, frames: frames.len() as u64, data: Data::Decoded(frames.into()) })
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// Its sample rate in hertz.
    pub fn sample_rate(&self) -> u32 {
        self.rate
    }

    /// Whether it is decoded as it plays.
    pub fn is_streamed(&self) -> bool {
        matches!(self.data, Data::Streamed(..))
    }

    /// Its samples, left and right. In a mono clip the two are equal.
    pub fn samples(&self) -> impl Iterator<Item = [f32; 2]> + use<> {
        self.frames_from(0.0).map(|frame| [frame.left, frame.right])
    }

    /// The root mean square of the left samples and of the right: 0 for silence, 0.707 for a full sine.
    pub fn loudness(&self) -> [f32; 2] {
        let square = |sum: f64, sample: f32| sum + f64::from(sample).powi(2);
        let sums = self.samples().fold([0.0; 2], |sums, [left, right]| [square(sums[0], left), square(sums[1], right)]);
        sums.map(|sum| (sum / self.frames as f64).sqrt() as f32)
    }

    /// Writes it as a WAV file of 32-bit floats.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        let bytes = self.to_wav().filter(|_| files::extension(path) == "wav");
        files::write_atomic(
            path,
            &bytes.ok_or_else(|| Error::in_file(path, "a sound is saved as a .wav of up to 2 GiB"))?,
        )
    }

    fn to_wav(&self) -> Option<Vec<u8>> {
        const FLOAT_IN_STEREO: u32 = 3 | 2 << 16;
        const FRAME_BYTES_AND_BITS: u32 = 8 | 32 << 16;

        let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
        let size = Some(self.frames * 8).filter(|size| size + 44 <= files::MAX_FILE_BYTES)? as u32;
        let format = [tag(b"fmt "), 16, FLOAT_IN_STEREO, self.rate, self.rate * 8, FRAME_BYTES_AND_BITS];
        let header = [tag(b"RIFF"), size + 36, tag(b"WAVE")].into_iter().chain(format).chain([tag(b"data"), size]);
        let samples = self.samples().chain(std::iter::repeat([0.0; 2])).take(self.frames as usize);
        Some(header.chain(samples.flatten().map(f32::to_bits)).flat_map(u32::to_le_bytes).collect())
    }

    pub(crate) fn frames_from(&self, seconds: f64) -> Frames {
        let start = (seconds * f64::from(self.rate)).round() as u64;
        match &self.data {
            Data::Decoded(frames) => Frames::Decoded(frames.clone(), start as usize),
            Data::Streamed(file, _) => Frames::Streamed(Stream::open(file, start).map(Box::new)),
        }
    }

    /// Decodes a whole sound file, to find any damage. Loading one decodes only its first 10 seconds.
    pub fn check_file(path: &Path) -> Result {
        read(&AssetFile::on_disk(path), true).map(drop)
    }

    /// Reads a file's packets to the end, to find its true length and any damage. Only the beginning is decoded, unless
    /// `verify` is set.
    fn decode(file: Encoded, extension: String, verify: bool) -> Result<Self, String> {
        const FIX: &str = "export it again as WAV (PCM or float), Ogg Vorbis, MP3 or FLAC";

        if file.0.is_empty() {
            return Err(format!("the file is empty; {FIX}"));
        }
        let mut decoder = Decoder::open(&file).map_err(|error| {
            format!("it is cut short, damaged, or not a kind of sound that can be read ({error}); {FIX}")
        })?;
        let rate = decoder.rate;
        check_rate(rate)?;
        let (seconds, most) = (|frames: u64| frames as f64 / f64::from(rate), Self::LONGEST_DECODED * u64::from(rate));
        let (mut decoded, mut frames) = (Vec::new(), 0);
        let damaged = |at: u64, error| format!("it is damaged at {:.2} s ({error}); {FIX}", seconds(at));
        while let Some(packet) = decoder.next_packet().map_err(|error| damaged(frames, error))? {
            if frames <= most {
                decoder.decode(&packet, &mut decoded).map_err(|error| damaged(frames, error))?;
                frames = decoded.len() as u64;
            } else {
                if verify {
                    decoded.clear();
                    decoder.decode(&packet, &mut decoded).map_err(|error| damaged(frames, error))?;
                }
                frames += decoder.frames_in(&packet);
            }
        }
        // Encoders disagree about the last packet, so a little may be missing.
        if let Some(promised) = decoder.promised.filter(|&promised| promised - (promised / 50).min(2304) > frames) {
            let (found, promised) = (seconds(frames), seconds(promised));
            return Err(format!("it is cut short or damaged: it has {found:.2} s of its {promised:.2} s; {FIX}"));
        } else if frames == 0 {
            return Err(format!("it holds no sound; {FIX}"));
        }
        decoded.shrink_to_fit();
        let data = if frames <= most { Data::Decoded(decoded.into()) } else { Data::Streamed(file, extension) };
        Ok(Self { rate, frames, data })
    }
}

pub(crate) fn check_rate(rate: u32) -> Result<(), String> {
    let (lowest, highest) = AudioClip::RATES.into_inner();
    let message = || format!("a sound has {lowest} to {highest} samples a second, not {rate}");
    AudioClip::RATES.contains(&rate).then_some(()).ok_or_else(message)
}

impl Asset for AudioClip {
    const KIND: &'static str = "sound";
    const READ: Option<Reader<Self>> = Some(|file, _, _| read(file, false));

    fn memory_size(&self) -> Option<usize> {
        Some(match &self.data {
            Data::Decoded(frames) => size_of_val(&frames[..]),
            Data::Streamed(file, _) => file.0.len(),
        })
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        let Data::Streamed(file, extension) = &self.data else { return Some(("wav", self.to_wav()?)) };
        // The format is detected from the content, so the extension only has to help people.
        Some((Self::EXTENSIONS.into_iter().find(|known| known == extension).unwrap_or("wav"), file.0.to_vec()))
    }
}

fn read(path: &AssetFile, verify: bool) -> Result<AudioClip> {
    let file = Encoded(path.read()?.into());
    AudioClip::decode(file, files::extension(path), verify).map_err(|message| Error::in_file(path, message))
}

impl fmt::Debug for AudioClip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.3} s of sound at {} Hz", self.duration(), self.rate)
    }
}
