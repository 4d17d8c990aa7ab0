use std::f64::consts::TAU;
use std::path::Path;

use orogen_audio::prelude::*;
use orogen_core::{Assets, Handle, Result};

use crate::{amplitude, assert_near, fixture, listen, world};

pub fn load(path: &Path) -> Result<Handle<AudioClip>> {
    Assets::default().load_file(path)
}

pub fn load_bytes(bytes: &[u8]) -> Result<Handle<AudioClip>> {
    let file = tempfile::Builder::new().suffix(" 소리.wav").tempfile().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    load(file.path())
}

/// A WAV file of `bits` a sample, which are floats from 32 on. `wave` is given the channel and the time.
pub fn wav(rate: u32, channels: u32, bits: u32, frames: u32, wave: impl Fn(u32, f64) -> f64) -> Vec<u8> {
    let (block, kind) = (channels * bits / 8, if bits >= 32 { 3 } else { 1 });
    let format = [16, kind | channels << 16, rate, rate * block, block | bits << 16].map(u32::to_le_bytes);
    let sizes = [36 + frames * block, frames * block].map(u32::to_le_bytes);
    let mut bytes = [b"RIFF", &sizes[0][..], b"WAVEfmt ", format.as_flattened(), b"data", &sizes[1]].concat();
    for sample in (0..frames * channels).map(|at| wave(at % channels, f64::from(at / channels) / f64::from(rate))) {
        match bits {
            8 => bytes.push((sample * 128.0 + 128.0).round() as u8),
            32 => bytes.extend((sample as f32).to_le_bytes()),
            64 => bytes.extend(sample.to_le_bytes()),
            _ => bytes.extend(&((sample * 2f64.powi(31)) as i32).to_le_bytes()[4 - bits as usize / 8..]),
        }
    }
    bytes
}

fn two_tones(channel: u32, time: f64) -> f64 {
    0.5 * (TAU * (440.0 + 220.0 * f64::from(channel)) * time).sin()
}

/// What `long.*` hold.
fn sweep(time: f64) -> f64 {
    0.5 * (TAU * (100.0 * time + 5.0 * time * time)).sin()
}

/// The root mean square of the difference between what was heard and a formula of the time.
fn error(clip: &AudioClip, wave: impl Fn(u32, f64) -> f64) -> f64 {
    let errors = clip.samples().enumerate().flat_map(|(at, pair)| {
        [0, 1].map(|side| f64::from(pair[side as usize]) - wave(side, at as f64 / f64::from(clip.sample_rate())))
    });
    (errors.map(|error| error * error).sum::<f64>() / (2 * clip.samples().count()) as f64).sqrt()
}

#[test]
fn every_format_gives_the_wave_that_it_was_made_from() {
    let compressed = [("short.flac", 1e-3), ("short.ogg", 0.03), ("short.mp3", 0.03)];
    let compressed = compressed.map(|(name, tolerance)| (load(&fixture(name)), tolerance));
    let plain = [(8, 11_025, 5e-3), (16, 44_100, 1e-4), (24, 96_000, 1e-6), (32, 12_345, 1e-6), (64, 192_000, 1e-6)];
    let plain = plain.map(|(bits, rate, tolerance)| (load_bytes(&wav(rate, 2, bits, rate / 4, two_tones)), tolerance));
    for (clip, tolerance) in compressed.into_iter().chain(plain) {
        let (clip, mut world) = (clip.unwrap(), world());
        let found = error(&clip.get(), two_tones);
        assert!(
            found < tolerance && (clip.get().duration() - 0.25).abs() < 1e-4,
            "{clip:?}, {:?}: {found}",
            clip.get()
        );
        world.play_sound(&clip);
        assert!(!clip.get().is_streamed() && error(&listen(&mut world, 14), two_tones) < tolerance + 2e-3, "{clip:?}");
    }
}

#[test]
fn mono_goes_to_both_sides_and_surround_is_mixed_down() {
    let mono = load_bytes(&wav(8000, 1, 16, 800, two_tones)).unwrap().get();
    assert_near(amplitude(&mono, 440.0), [0.5; 2], 1e-3);
    let (surround, side) = (load_bytes(&wav(8000, 6, 16, 800, two_tones)).unwrap().get(), 0.5 * 0.5f32.sqrt());
    for (channel, expected) in
        [[0.5, 0.0], [0.0, 0.5], [side; 2], [0.0; 2], [side, 0.0], [0.0, side]].into_iter().enumerate()
    {
        assert_near(amplitude(&surround, 440.0 + 220.0 * channel as f64), expected, 1e-3);
    }
}

#[test]
fn a_long_file_is_streamed_from_any_point_and_loops_with_no_gap() {
    let files = ["long.flac", "long.ogg", "long.mp3"].map(|name| load(&fixture(name)));
    for clip in files.into_iter().chain([load_bytes(&wav(8000, 1, 16, 96_000, |_, time| sweep(time)))]) {
        let (clip, mut world) = (clip.unwrap(), world());
        assert!(clip.get().is_streamed() && clip.get().duration() == 12.0, "{clip:?}: {:?}", clip.get());
        let music = world.play_music(Music { fade: 0.0, ..Music::new(&clip) });
        for start in [0.0, 0.5, 2.3, 7.25, 3.0, 11.8] {
            world.seek_sound(music, start);
            listen(&mut world, 1);
            let found = error(&listen(&mut world, 20), |_, time| sweep((start + 1.0 / 60.0 + time) % 12.0));
            assert!(found < 0.025, "{clip:?} from {start}: {found}");
        }
    }
}

#[test]
fn streamed_music_renders_the_same_every_time_and_can_be_saved() {
    let clip = load(&fixture("long.ogg")).unwrap();
    let copy = load_bytes(&orogen_core::Asset::to_file(&*clip.get()).unwrap().1).unwrap();
    let [first, second] = [clip, copy].map(|clip| {
        let mut world = world();
        world.play_music(clip);
        listen(&mut world, 120)
    });
    assert!(first.samples().eq(second.samples()) && first.loudness()[0] > 0.25);
}

#[test]
fn files_that_do_not_say_how_long_they_are_play_in_full() {
    let untagged = load(&fixture("untagged.mp3")).unwrap().get().duration();
    assert!((4.0..4.3).contains(&untagged), "{untagged}");
    let mut piped = wav(8000, 2, 16, 2000, two_tones);
    [4, 40].into_iter().for_each(|at| piped[at..at + 4].fill(0xff));
    assert_eq!(load_bytes(&piped).unwrap().get().duration(), 0.25);
}

#[test]
fn what_looks_like_sound_in_an_mp3s_tags_is_not_played() {
    let [sound, other] = ["short.mp3", "untagged.mp3"].map(|name| std::fs::read(fixture(name)).unwrap());
    let (untitled, picture) = (&sound[10 + usize::from(sound[8]) * 128 + usize::from(sound[9])..], &other[..4096]);
    let clip = load_bytes(&[b"ID3\x03\0\0\0\0\x20\0", picture, untitled, b"APETAGEX", picture].concat()).unwrap().get();
    assert!(error(&clip, two_tones) < 0.03 && (clip.duration() - 0.25).abs() < 1e-4, "{clip:?}");
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn public_sounds_agree_with_sox() {
    let folder = Path::new(&std::env::var_os("OROGEN_TEST_DATA").unwrap()).join("sounds");
    // From `sox FILE -n stat`: the length, and the RMS amplitude over all channels.
    for (name, seconds, expected) in [
        ("coin.ogg", 0.286689, 0.040814),
        ("jump.ogg", 0.167868, 0.118618),
        ("spring.wav", 0.707891, 0.114213),
        ("walking.ogg", 0.900896, 0.005612),
    ] {
        let (clip, mut world) = (load(&folder.join(name)).unwrap(), world());
        let both = |[left, right]: [f32; 2]| left.hypot(right) / 2f32.sqrt();
        assert!((clip.get().duration() - seconds).abs() < 1e-3, "{name}: {:?}", clip.get());
        world.play_sound(&clip);
        let heard = listen(&mut world, (seconds * 60.0).ceil() as u32);
        let in_the_mix = both(heard.loudness()) * (heard.duration() / seconds).sqrt() as f32;
        assert_near([both(clip.get().loudness()), in_the_mix], [expected; 2], expected * 0.03);
    }
}
