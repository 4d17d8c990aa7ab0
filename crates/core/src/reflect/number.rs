//! Converting an `f32` to its shortest decimal.

/// The `f64` with the fewest digits that rounds to this `f32`: 0.1, not 0.10000000149011612.
#[inline]
pub fn shortest(number: f32) -> f64 {
    // Powers of ten are exact up to 1e22, so dividing by one gives the same result as parsing the decimal.
    const POWERS: [f64; 17] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16];
    const LARGEST_EXACT_INTEGER: f32 = 16_777_216.0;

    let (wide, size) = (f64::from(number), number.abs());
    if size > LARGEST_EXACT_INTEGER || (size < 1e-7 && size != 0.0) || size.is_nan() {
        return number.to_string().parse().unwrap_or(wide);
    } else if number as i32 as f32 == number {
        return wide;
    }
    // At most one decimal of six digits rounds to an `f32`, so the search can start there. 1233 / 4096 is log10(2).
    let exponent = (size.to_bits() >> 23) as i32 - 127;
    let fewest_decimals = (4 - ((exponent * 1233) >> 12)).max(1) as usize;
    let mut rounded = POWERS[fewest_decimals..].iter().map(|power| (wide.abs() * power + 0.5) as i64 as f64 / power);
    rounded.find(|&decimal| decimal as f32 == size).map_or(wide, |decimal| decimal.copysign(wide))
}
