//! Waves on deep water, as a sum of wave trains with sharp crests. They move the surface only up and down, so its
//! height at a point has a closed form. `water.wgsl` in the renderer has the same sum.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::Water;

const GRAVITY: f64 = 9.81;
/// The mean and the standard deviation of e^(sin θ − 1).
const MEAN: f64 = 0.465_76;
const DEVIATION: f64 = 0.302_62;
/// Each train's wavelength and height relative to the first train's, and its angle from the first's direction in
/// degrees.
const TRAINS: [[f64; 3]; Waves::COUNT] = [
    [1.0, 1.0, 0.0],
    [1.37, 0.6, -17.0],
    [0.79, 0.75, 23.0],
    [0.61, 0.55, -38.0],
    [0.43, 0.38, 47.0],
    [0.29, 0.25, -12.0],
    [0.19, 0.15, 69.0],
    [0.12, 0.09, -63.0],
];

/// One wave train, in its water's own space.
#[derive(Clone, Copy)]
pub struct Wave {
    /// The wave vector: radians of phase per metre along X and Z.
    pub number: DVec2,
    /// Scales the wave's profile, e^(sin θ − 1).
    pub amplitude: f64,
}

impl Wave {
    /// Returns the angular frequency, in radians a second.
    fn frequency(&self) -> f64 {
        (GRAVITY * self.number.length()).sqrt()
    }

    /// Returns the phase, from 0 to 2π, at a point and a game time.
    pub fn phase(&self, at: DVec2, seconds: f64) -> f64 {
        (self.number.dot(at) - self.frequency() * (seconds + 100.0)).rem_euclid(TAU)
    }
}

/// The waves of one water.
#[derive(Clone, Copy)]
pub struct Waves {
    /// The wave trains, highest first.
    pub trains: [Wave; Self::COUNT],
    /// The first train's wavelength, in metres.
    pub length: f32,
}

impl Waves {
    /// How many trains are summed.
    pub const COUNT: usize = 8;

    /// Returns a water's waves, or `None` if it has none.
    pub fn of(water: &Water) -> Option<Self> {
        (water.wave_height > 0.0).then(|| {
            let length = water.wave_length.unwrap_or((20.0 * water.wave_height).max(2.0));
            // The significant wave height is four standard deviations of the surface.
            let deviation = DEVIATION * TRAINS.iter().map(|train| train[1] * train[1]).sum::<f64>().sqrt();
            let train = |[share, height, degrees]: [f64; 3]| Wave {
                number: DVec2::from_angle((degrees - 90.0).to_radians()) * TAU / (share * f64::from(length)),
                amplitude: height * f64::from(water.wave_height) / (4.0 * deviation),
            };
            Self { trains: TRAINS.map(train), length }
        })
    }

    /// The lowest and the highest that the surface can be.
    pub fn extremes(&self) -> [f32; 2] {
        let sum: f64 = self.trains.iter().map(|wave| wave.amplitude).sum();
        [(-2f64).exp(), 1.0].map(|shape| (sum * (shape - MEAN)) as f32)
    }

    /// The height of the surface, its slopes along X and Z, and the velocity of the water in it.
    pub fn at(&self, at: DVec2, seconds: f64) -> (f64, DVec2, DVec3) {
        self.trains.iter().fold(Default::default(), |(height, slope, velocity): (f64, DVec2, DVec3), wave| {
            let (sin, cos) = wave.phase(at, seconds).sin_cos();
            let crest = wave.amplitude * (sin - 1.0).exp();
            let own = crest - wave.amplitude * MEAN;
            let along = wave.number.normalize() * own;
            let moving = DVec3::new(along.x, -crest * cos, along.y) * wave.frequency();
            (height + own, slope + wave.number * crest * cos, velocity + moving)
        })
    }
}
