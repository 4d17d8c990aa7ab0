//! Sound as a game uses it. Whatever is heard is heard in the mix that kira renders.

mod acoustics;
mod bad_input;
mod files;
mod mix;
mod music;
mod sources;
mod voices;

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::path::{Path, PathBuf};

use orogen_audio::prelude::*;
use orogen_core::{Handle, Time, World};

const RATE: u32 = 48_000;
/// The loudness of a [`sine`].
const SINE: f32 = 0.25 * FRAC_1_SQRT_2;

fn world() -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_audio::register(&mut world);
    world.record_sound(RATE).unwrap();
    world
}

fn sine(hertz: f32, seconds: f32) -> Handle<AudioClip> {
    AudioClip::from_fn(seconds, |time| 0.25 * (TAU * hertz * time).sin()).unwrap().into()
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sounds").join(name)
}

/// Runs frames, and returns what they sound like.
fn listen(world: &mut World, frames: u32) -> AudioClip {
    (0..frames).for_each(|_| world.step(Time::FRAME));
    world.take_failures().unwrap();
    world.take_recorded_sound().unwrap()
}

/// A tenth of a second, after a frame in which any change has settled.
fn settled(world: &mut World) -> AudioClip {
    listen(world, 1);
    listen(world, 6)
}

/// The amplitude of one frequency on the left and on the right: a term of the Fourier transform.
fn amplitude(clip: &AudioClip, hertz: f64) -> [f32; 2] {
    let step = std::f64::consts::TAU * hertz / f64::from(clip.sample_rate());
    [0, 1].map(|side| {
        let terms = clip
            .samples()
            .enumerate()
            .map(|(at, pair)| glam::DVec2::from_angle(step * at as f64) * f64::from(pair[side]));
        (2.0 * terms.sum::<glam::DVec2>().length() / clip.samples().count() as f64) as f32
    })
}

#[track_caller]
fn assert_near(found: [f32; 2], expected: [f32; 2], tolerance: f32) {
    assert!((0..2).all(|side| (found[side] - expected[side]).abs() <= tolerance), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_at(world: &World, sound: impl Into<Sound>, seconds: f64) {
    let found = world.sound_position(sound);
    assert!(found.is_some_and(|found| (found - seconds).abs() < 1e-5), "it is at {found:?}, not {seconds}");
}

/// Property tests are seeded, so a failure repeats.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
