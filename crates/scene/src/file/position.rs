//! Conversion between double-precision positions and the decimal numbers in a file.
//!
//! A position that was set from a `Vec3` should be written as 0.1, not as 0.10000000149011612, and should load as the
//! same bits. So near the origin, where `f32` is precise enough, the shortest decimal form of an `f32` is read as that
//! `f32`. Every other decimal is read as the nearest `f64`.

use glam::DVec3;
use orogen_core::reflect::shortest;

/// The most, in metres, that a decimal may differ from the `f32` it is read as. Every `f32` below 256 qualifies.
const TOLERANCE: f64 = 1e-5;

/// Rounds a coordinate to `f32`. Returns that and its shortest decimal, if the two are within the tolerance.
fn single_and_decimal(coordinate: f64) -> Option<(f64, f64)> {
    let single = coordinate as f32;
    // Whole numbers are common, and are their own decimal.
    let decimal = if single.fract() == 0.0 { single.into() } else { shortest(single) };
    Some((f64::from(single), decimal)).filter(|(single, decimal)| (single - decimal).abs() < TOLERANCE)
}

/// Returns the position that these numbers in a file represent.
pub fn position_from_decimals(decimals: DVec3) -> DVec3 {
    decimals.map(|it| single_and_decimal(it).filter(|&(_, decimal)| decimal == it).map_or(it, |(single, _)| single))
}

/// Returns the numbers to write for a position.
pub fn position_to_decimals(position: DVec3) -> DVec3 {
    position.map(|it| single_and_decimal(it).filter(|&(single, _)| single == it).map_or(it, |(_, decimal)| decimal))
}
