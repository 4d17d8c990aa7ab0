//! Decoding a sound file's bytes to stereo, a packet at a time.
//!
//! This uses symphonia directly. kira uses it too, but its loader rejects more than two channels. Its streams are also
//! decoded by a thread each, so they could not be rendered deterministically.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use kira::Frame;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

/// A sound file as it is on disk.
#[derive(Clone)]
pub(crate) struct Encoded(pub Arc<Vec<u8>>);

/// The bytes after any ID3v2 tag. A search for the first MP3 frame could find a false one in the tag's cover art.
impl AsRef<[u8]> for Encoded {
    fn as_ref(&self) -> &[u8] {
        let [b'I', b'D', b'3', _, _, _, a, b, c, d, ref rest @ ..] = self.0[..] else { return &self.0 };
        rest.get([a, b, c, d].iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f))..).unwrap_or_default()
    }
}

pub(crate) struct Decoder {
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    pub rate: u32,
    /// The length in frames that the header states, unless that is only an estimate.
    pub promised: Option<u64>,
    /// Whether packets are cut to the length in the header.
    trims: bool,
    is_mp3: bool,
    interleaved: Vec<f32>,
}

/// Runs a call into symphonia, which panics on some damaged files, and turns a panic into an error.
fn guarded<T>(step: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or(Err(Error::DecodeError("its data makes no sense")))
}

impl Decoder {
    pub fn open(file: &Encoded) -> Result<Self, Error> {
        guarded(|| {
            let source = MediaSourceStream::new(Box::new(Cursor::new(file.clone())), Default::default());
            let probe = symphonia::default::get_probe();
            let format = probe.probe(&Default::default(), source, Default::default(), Default::default())?;
            let missing = || Error::Unsupported("no known kind of sound in it");
            let track = format.default_track(TrackType::Audio).ok_or_else(missing)?;
            let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(missing)?;
            let is_mp3 = parameters.codec == CODEC_ID_MP3;
            // Without an encoder's tag, an MP3's length is estimated from its first frames, and must not be used to
            // trim it.
            let trims = !is_mp3 || track.delay.is_some();
            let options = AudioDecoderOptions::default().gapless(trims);
            let codec = symphonia::default::get_codecs().make_audio_decoder(parameters, &options)?;
            let (rate, promised) = (parameters.sample_rate.unwrap_or(0), track.num_frames.filter(|_| trims));
            Ok(Self { track: track.id, format, codec, rate, promised, trims, is_mp3, interleaved: Vec::new() })
        })
    }

    pub fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match guarded(|| self.format.next_packet()) {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                // A tag may follow an MP3's last frame, and may contain false frames.
                Ok(Some(packet)) if self.is_mp3 && self.promised.is_some_and(|end| packet.pts.get() >= end as i64) => {
                    return Ok(None);
                }
                Err(Error::ResetRequired) => return Err(Error::Unsupported("several streams one after another")),
                // Many WAV files do not say where they end. A truncated file is detected through `promised`.
                Err(Error::IoError(_)) => return Ok(None),
                outcome => return outcome,
            }
        }
    }

    /// How many frames a packet holds.
    pub fn frames_in(&self, packet: &Packet) -> u64 {
        if !self.is_mp3 {
            return packet.dur.get();
        }
        // symphonia 0.6.1 leaves what is to be trimmed in an MP3 packet's `dur`.
        let trimmed = if self.trims { packet.trim_start.get() + packet.trim_end.get() } else { 0 };
        u64::saturating_sub(if self.rate < 32_000 { 576 } else { 1152 }, trimmed)
    }

    /// Adds a packet's frames to `out`.
    pub fn decode(&mut self, packet: &Packet, out: &mut Vec<Frame>) -> Result<(), Error> {
        guarded(|| {
            let buffer = self.codec.decode(packet)?;
            buffer.copy_to_vec_interleaved(&mut self.interleaved);
            let (count, channels) = (buffer.num_planes().max(1), buffer.spec().channels());
            out.extend(self.interleaved.chunks_exact(count).map(|samples| stereo(samples, channels)));
            Ok(())
        })
    }

    /// Seeks to shortly before a frame, and returns the number of the next frame that will be decoded.
    fn jump_before(&mut self, frame: u64, out: &mut Vec<Frame>) -> Option<u64> {
        /// The pre-roll in frames. It is more than any packet needs of the packets before it.
        const RUN_UP: u64 = 16_384;

        let first = self.next_packet().ok()??;
        let origin = first.pts.get().saturating_add_unsigned(first.trim_start.get()).max(0);
        let ts = Timestamp::new(origin.saturating_add_unsigned(frame.checked_sub(RUN_UP)?));
        guarded(|| self.format.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track })).ok()?;
        self.codec.reset();
        // The first packet after a seek decodes incompletely, but its end position is known.
        let packet = self.next_packet().ok()??;
        drop(self.decode(&packet, out));
        let end = packet.pts.get().saturating_add_unsigned(packet.trim_start.get() + self.frames_in(&packet));
        u64::try_from(end.saturating_sub(origin)).ok().filter(|&next| next <= frame)
    }
}

/// An iterator over a file's sample frames from some point on, decoded on demand.
pub(crate) struct Stream {
    decoder: Decoder,
    chunk: Vec<Frame>,
    next: usize,
}

impl Stream {
    pub fn open(file: &Encoded, start: u64) -> Option<Self> {
        let mut stream = Self { decoder: Decoder::open(file).ok()?, chunk: Vec::new(), next: 0 };
        if start > 0 {
            let reached = stream.decoder.jump_before(start, &mut stream.chunk);
            if reached.is_none() {
                stream.decoder = Decoder::open(file).ok()?;
            }
            stream.chunk.clear();
            (reached.unwrap_or(0)..start).try_for_each(|_| stream.next().map(drop))?;
        }
        Some(stream)
    }
}

impl Iterator for Stream {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        while self.next == self.chunk.len() {
            let packet = self.decoder.next_packet().ok()??;
            self.chunk.clear();
            self.next = 0;
            if self.decoder.decode(&packet, &mut self.chunk).is_err() {
                self.chunk.resize(self.decoder.frames_in(&packet).min(u16::MAX.into()) as usize, Frame::ZERO);
            }
        }
        self.next += 1;
        Some(self.chunk[self.next - 1])
    }
}

/// Limits a sample to a finite range. One NaN would silence the whole mix, and a huge sample would hold the limiter
/// down for a long time.
pub(crate) fn sane(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-16.0, 16.0) } else { 0.0 }
}

/// Downmixes to stereo: the centre goes to both sides and each surround to its own side, at −3 dB, and the subwoofer is
/// dropped. Channels that have no position are averaged.
fn stereo(samples: &[f32], channels: &Channels) -> Frame {
    const LEFT: Position = Position::REAR_LEFT.union(Position::SIDE_LEFT).union(Position::FRONT_LEFT_CENTER);
    const RIGHT: Position = Position::REAR_RIGHT.union(Position::SIDE_RIGHT).union(Position::FRONT_RIGHT_CENTER);

    let samples = samples.iter().map(|&sample| sane(sample));
    match (samples.len(), channels) {
        (2, _) => samples.fold(Frame::ZERO, |frame, sample| Frame::new(frame.right, sample)),
        (3.., Channels::Positioned(places)) => places.iter().zip(samples).fold(Frame::ZERO, |sum, (place, sample)| {
            let (left, right) = match place {
                Position::FRONT_LEFT => (1.0, 0.0),
                Position::FRONT_RIGHT => (0.0, 1.0),
                Position::LFE1 | Position::LFE2 => (0.0, 0.0),
                _ if LEFT.contains(place) => (FRAC_1_SQRT_2, 0.0),
                _ if RIGHT.contains(place) => (0.0, FRAC_1_SQRT_2),
                _ => (FRAC_1_SQRT_2, FRAC_1_SQRT_2),
            };
            sum + Frame::new(left, right) * sample
        }),
        (count, _) => Frame::from_mono(samples.sum::<f32>() / count as f32),
    }
}
