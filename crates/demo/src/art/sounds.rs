//! Sounds from noise and sine waves.

use std::f32::consts::TAU;

use orogen::prelude::*;

const RATE: u32 = 24_000;

/// A source of white noise and of low-pass filtered noise.
struct Noise {
    state: u32,
    smooth: f32,
}

impl Noise {
    fn new(seed: u32) -> Self {
        Self { state: seed, smooth: 0.0 }
    }

    /// Returns a sample of white noise, from −1 to 1.
    fn white(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.state >> 8) as f32 / (1 << 23) as f32 - 1.0
    }

    /// Returns a sample of low-pass filtered noise. Its loudness is about the same at any cutoff.
    fn below(&mut self, hertz: f32) -> f32 {
        let share = (TAU * hertz / RATE as f32).min(1.0);
        self.smooth += share * (self.white() - self.smooth);
        self.smooth / share.sqrt()
    }
}

fn tone(hertz: f32, seconds: f32) -> f32 {
    (TAU * (hertz * seconds).fract()).sin()
}

/// A bell that is struck at time 0. It decays by a factor of e every `1 / decay` seconds.
fn bell(hertz: f32, seconds: f32, decay: f32) -> f32 {
    let partials = tone(hertz, seconds)
        + 0.35 * tone(2.0 * hertz, seconds) * (-3.0 * seconds).exp()
        + 0.12 * tone(3.01 * hertz, seconds) * (-6.0 * seconds).exp();
    partials * (-decay * seconds).exp() * (200.0 * seconds).clamp(0.0, 1.0)
}

fn clip(seconds: f32, mut wave: impl FnMut(f32) -> f32) -> Result<AudioClip> {
    AudioClip::mono(RATE, (0..(seconds * RATE as f32) as u32).map(|sample| wave(sample as f32 / RATE as f32)))
}

/// Four slow chords under plucked notes of a pentatonic scale. Notes that ring past the end wrap around to the start.
fn music() -> Result<AudioClip> {
    const BEAT: f32 = 0.75;
    const CHORDS: [[i8; 3]; 4] = [[-12, -5, 4], [-15, -8, 0], [-19, -12, -3], [-17, -10, 2]];
    const MELODY: [(u8, i8); 17] = [
        (0, 7),
        (2, 12),
        (3, 14),
        (4, 16),
        (8, 9),
        (10, 12),
        (11, 9),
        (12, 4),
        (16, 9),
        (18, 12),
        (19, 16),
        (20, 14),
        (24, 7),
        (26, 9),
        (27, 7),
        (28, 2),
        (30, 4),
    ];

    let (mut samples, hertz) =
        (vec![0.0; (32.0 * BEAT * RATE as f32) as usize], |note: i8| 293.66 * (f32::from(note) / 12.0).exp2());
    let mut add = |beat: u8, seconds: f32, wave: &dyn Fn(f32) -> f32| {
        let (first, length) = ((f32::from(beat) * BEAT * RATE as f32) as usize, samples.len());
        (0..(seconds * RATE as f32) as usize)
            .for_each(|at| samples[(first + at) % length] += wave(at as f32 / RATE as f32));
    };
    for (bar, chord) in (0..).zip(CHORDS) {
        for hertz in chord.map(hertz) {
            add(8 * bar, 9.0, &|t| {
                0.04 * tone(1.0 / 18.0, t).powi(2) * (tone(hertz, t) + 0.6 * tone(1.003 * hertz, t))
            });
        }
    }
    for (beat, hertz) in MELODY.map(|(beat, note)| (beat, hertz(note))) {
        add(beat, 4.0, &|t| 0.11 * bell(hertz, t, 1.6));
        add(beat + 1, 4.0, &|t| 0.025 * bell(hertz, t, 1.6));
    }
    AudioClip::mono(RATE, samples)
}

/// A few phrases of quick, falling notes.
fn birds(t: f32) -> f32 {
    let phrase = |(start, notes, hertz, gap): (f32, f32, f32, f32)| {
        let (note, within) = (((t - start) / gap).floor(), ((t - start) / gap).fract());
        let pitch = hertz * (1.0 + 0.08 * (2.4 * note).sin() - 0.15 * within);
        if (0.0..notes).contains(&note) {
            0.12 * tone(0.5, (1.6 * within).min(1.0)).powi(2) * tone(pitch, within * gap)
        } else {
            0.0
        }
    };
    [(0.7, 4.0, 3400.0, 0.14), (3.9, 2.0, 2300.0, 0.3), (6.1, 7.0, 4100.0, 0.08), (10.4, 3.0, 2900.0, 0.2)]
        .map(phrase)
        .iter()
        .sum()
}

pub fn all() -> Result<[(&'static str, AudioClip); 10]> {
    let [mut wind, mut roar, mut pops, mut gravel, mut water, mut rush, mut patter] =
        [1, 2, 3, 4, 5, 6, 7].map(Noise::new);
    let mut pop = 0.0f32;
    let crackle = |_| {
        pop = if pops.white() > 0.9988 { pops.white().abs() } else { 0.99 * pop };
        0.1 * roar.below(160.0) + 0.45 * pop * pop * pops.white()
    };
    let gust = |t| 0.55 + 0.3 * tone(1.0 / 12.0, t) + 0.15 * tone(1.0 / 4.0, t);
    let chirp =
        |t: f32, pace: f32, hertz| tone(hertz, t) * tone(30.0, t).max(0.0) * (2.0 * tone(pace, t) - 1.0).max(0.0);
    Ok([
        ("wind", clip(12.0, |t| 0.09 * gust(t) * wind.below(120.0 + 380.0 * gust(t)))?),
        ("running water", clip(3.0, |_| 0.1 * patter.below(2600.0) * (0.6 + patter.white().abs()))?),
        ("birds", clip(14.0, birds)?),
        ("crickets", clip(4.0, |t| 0.08 * chirp(t, 2.0, 4300.0) + 0.04 * chirp(t + 0.2, 1.25, 3850.0))?),
        ("crackle", clip(5.0, crackle)?),
        (
            "step",
            clip(0.2, |t| {
                (0.3 * gravel.below(1500.0) + 0.4 * tone(75.0, t)) * (-30.0 * t).exp() * (300.0 * t).min(1.0)
            })?,
        ),
        ("splash", clip(0.45, |t| 0.35 * water.below(3200.0 - 5000.0 * t) * (-11.0 * t).exp() * (40.0 * t).min(1.0))?),
        (
            "kindle",
            clip(4.0, |t| {
                2.2 * t * (-3.5 * t).exp() * rush.below(250.0 + 900.0 * t)
                    + 0.25 * bell(587.33, (t - 0.3).max(0.0), 1.5)
            })?,
        ),
        ("click", clip(0.3, |t| 0.25 * bell(880.0, t, 22.0))?),
        ("music", music()?),
    ])
}
