//! A made-up mountain landscape.

use glam::{IVec2, Mat2, Vec2};
use orogen_core::Result;

use crate::Heightmap;

impl Heightmap {
    /// Mountains around a winding valley that runs from south to north, `side` samples square. The
    /// same seed always gives the same land. It suits a height range of about a fifth of its width.
    pub fn generate(side: u32, seed: u32) -> Result<Self> {
        let octaves = side.max(16).ilog2() - 2;
        Self::from_fn(side, side, |column, row| {
            let at = Vec2::new(column as f32, row as f32) / (side - 1) as f32 - 0.5;
            let course = 0.22 * noise(Vec2::new(0.37, at.y * 3.1), seed ^ 0x51ed).0 * (1.0 - 2.0 * at.y).min(1.0);
            let from_valley = ((at.x - course).abs() / 0.26).min(1.0);
            let flank = from_valley * from_valley * (3.0 - 2.0 * from_valley);
            let upstream = 0.5 - at.y;
            let relief = (0.07 + 0.8 * flank + 0.75 * upstream.powi(5) * (1.0 - flank)) * (0.65 + 0.35 * upstream);
            0.02 + 0.05 * upstream + relief * ridges(at * 4.2, octaves, seed)
        })
    }
}

/// From about 0 to 1. Creases in the noise make the ridges, and each octave is damped where those
/// before it are steep or low, which leaves smooth slopes and valleys between rough crests.
fn ridges(mut at: Vec2, octaves: u32, seed: u32) -> f32 {
    const NEXT_OCTAVE: Mat2 = Mat2::from_cols_array(&[1.6, 1.2, -1.2, 1.6]);

    let (mut height, mut slope, mut amplitude, mut weight) = (0.0, Vec2::ZERO, 0.62, 1.0);
    let mut turn = Mat2::IDENTITY;
    for octave in 0..octaves {
        let (value, gradient) = noise(at + turn * slope * 0.12, seed.wrapping_add(octave));
        let crease = (value * value + 0.0004).sqrt();
        let ridge = (1.0 - 1.5 * crease).max(0.0).powi(2);
        height += amplitude * weight * ridge;
        slope -= turn.transpose() * gradient * (value / crease) * amplitude * weight;
        weight = (0.35 + 1.1 * height).min(1.0) / (1.0 + 0.35 * slope.length_squared());
        amplitude *= 0.47;
        at = NEXT_OCTAVE * at + 17.3;
        turn = NEXT_OCTAVE * turn * 0.5;
    }
    height
}

/// Gradient noise from about −0.7 to 0.7, and its slope.
fn noise(at: Vec2, seed: u32) -> (f32, Vec2) {
    let (cell, t) = (at.floor().as_ivec2(), at - at.floor());
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let fade_slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    let (mut value, mut slope) = (0.0, Vec2::ZERO);
    for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        let gradient = random_direction(cell + corner, seed);
        let (side, ramp) = (corner.as_vec2() * 2.0 - 1.0, gradient.dot(t - corner.as_vec2()));
        let share = (fade - 0.5) * side + 0.5;
        value += ramp * share.x * share.y;
        slope += gradient * share.x * share.y + ramp * fade_slope * side * Vec2::new(share.y, share.x);
    }
    (value, slope)
}

pub(crate) fn hash(cell: IVec2, seed: u32) -> u32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x8da6_b343)
        ^ (cell.y as u32).wrapping_mul(0xd816_3841)
        ^ seed.wrapping_mul(0xcb1a_b31f);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    bits
}

fn random_direction(cell: IVec2, seed: u32) -> Vec2 {
    let bits = hash(cell, seed);
    Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)).normalize_or(Vec2::X)
}
