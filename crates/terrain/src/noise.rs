//! Seeded randomness: hashes, and smooth noise that can repeat.

use std::ops::{Add, Mul};

use glam::{IVec2, Vec2};

#[inline]
pub(crate) fn hash(cell: IVec2, seed: u32) -> u32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x8da6_b343)
        ^ (cell.y as u32).wrapping_mul(0xd816_3841)
        ^ seed.wrapping_mul(0xcb1a_b31f);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    bits
}

/// A stream of random numbers: PCG's 32-bit RXS-M-XS.
pub(crate) struct Random(pub u32);

impl Random {
    /// Returns a number from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let bits = (self.0 >> ((self.0 >> 28) + 4) ^ self.0).wrapping_mul(277_803_737);
        ((bits >> 22 ^ bits) >> 8) as f32 / (1 << 24) as f32
    }

    #[inline]
    pub fn within(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    #[inline]
    pub fn point(&mut self) -> Vec2 {
        Vec2::new(self.unit(), self.unit())
    }

    pub fn direction(&mut self) -> Vec2 {
        Vec2::from_angle(self.unit() * std::f32::consts::TAU)
    }
}

/// 0 up to `low`, 1 from `high` on, and smooth in between.
#[inline]
pub(crate) fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Interpolates bilinearly in the grid whose points `value` gives.
#[inline]
pub(crate) fn bilinear<T: Add<Output = T> + Mul<f32, Output = T>>(at: Vec2, value: impl Fn(IVec2) -> T) -> T {
    let (corner, t) = (at.floor().as_ivec2(), at - at.floor());
    let row = |first: IVec2| value(first) * (1.0 - t.x) + value(first + IVec2::X) * t.x;
    row(corner) * (1.0 - t.y) + row(corner + IVec2::Y) * t.y
}

/// Gradient noise from about −0.7 to 0.7, and its slope.
pub(crate) fn noise(at: Vec2, seed: u32) -> (f32, Vec2) {
    gradient_noise(at, |corner| hash(corner, seed))
}

#[inline]
fn gradient_noise(at: Vec2, bits_at: impl Fn(IVec2) -> u32) -> (f32, Vec2) {
    let (cell, t) = (at.floor().as_ivec2(), at - at.floor());
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let fade_slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    let (mut value, mut slope) = (0.0, Vec2::ZERO);
    for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        let bits = bits_at(cell + corner);
        let gradient = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)).normalize_or(Vec2::X);
        let (side, ramp) = (corner.as_vec2() * 2.0 - 1.0, gradient.dot(t - corner.as_vec2()));
        let share = (fade - 0.5) * side + 0.5;
        value += ramp * share.x * share.y;
        slope += gradient * share.x * share.y + ramp * fade_slope * side * Vec2::new(share.y, share.x);
    }
    (value, slope)
}

/// Tiling fractal noise (fBm), with a period of 1 along both axes. The first octave has `cells` along each axis, which
/// must be a power of two. Each octave is `gain` times as strong as the one before.
pub(crate) fn tiling(at: Vec2, cells: i32, octaves: u32, gain: f32, seed: u32) -> f32 {
    let octave = |octave: u32| {
        let cells = cells << octave;
        // Each octave is shifted, so that the grids don't line up.
        let at = at * cells as f32 + Vec2::new(0.37, 0.61) * octave as f32;
        gradient_noise(at, |corner| hash(corner & (cells - 1), seed + octave)).0 * gain.powi(octave as i32)
    };
    (0..octaves).map(octave).sum()
}

/// Tiling Worley noise: the nearest of a set of random points, one in each cell. The period is 1 along both axes.
pub(crate) struct Worley {
    /// The offset from the nearest point, in cells.
    pub offset: Vec2,
    /// How much farther away the second nearest point is (F2 − F1).
    pub margin: f32,
    /// A random stream that is unique to the nearest point.
    pub random: Random,
}

impl Worley {
    pub fn at(at: Vec2, cells: IVec2, seed: u32) -> Self {
        let at = at * cells.as_vec2();
        let (mut nearest, mut distances) = ((Vec2::ZERO, Random(0)), [9.0f32; 2]);
        for around in 0..9 {
            let cell = at.floor().as_ivec2() + IVec2::new(around % 3, around / 3) - 1;
            let mut random = Random(hash(cell.rem_euclid(cells), seed));
            let offset = at - cell.as_vec2() - random.point();
            let distance = offset.length();
            if distance < distances[0] {
                nearest = (offset, random);
            }
            distances = [distances[0].min(distance), distances[1].min(distances[0].max(distance))];
        }
        Self { offset: nearest.0, margin: distances[1] - distances[0], random: nearest.1 }
    }
}
