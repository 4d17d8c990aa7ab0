//! Where the sun, the moon and the stars are at a time of day. North is −Z and east is +X.

use std::f32::consts::TAU;

use glam::{Mat3, Vec3};

/// The directions in the sky at one moment. See [`Environment::heavens`](crate::Environment::heavens).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heavens {
    /// The unit vector towards the sun. Its Y is negative at night.
    pub to_sun: Vec3,
    /// The unit vector towards the moon.
    pub to_moon: Vec3,
    /// The fraction of the moon's face that is lit.
    pub moon_lit: f32,
    /// The rotation from the celestial frame, whose Y is the north pole, to world space.
    pub stars: Mat3,
}

impl Heavens {
    /// The Earth's orbit is taken as a circle, and the moon's as lying in the same plane. `hours` are solar time.
    pub(crate) fn at(hours: f32, latitude: f32, day_of_year: f32, moon_phase: f32) -> Self {
        const TILT: f32 = 23.44 * TAU / 360.0;
        const SPRING_EQUINOX: f32 = 80.0;

        let on_ecliptic = |turns: f32| Mat3::from_rotation_z(TILT) * Mat3::from_rotation_y(turns * TAU) * Vec3::Z;
        let year = (day_of_year - SPRING_EQUINOX) / 365.25;
        let (sun, moon) = (on_ecliptic(year), on_ecliptic(year + moon_phase));
        // At noon the sky is turned so that the sun is due south, or due north.
        let turn = -sun.x.atan2(sun.z) - (hours - 12.0) / 24.0 * TAU;
        let stars = Mat3::from_rotation_x((latitude - 90.0).to_radians()) * Mat3::from_rotation_y(turn);
        Self { to_sun: stars * sun, to_moon: stars * moon, moon_lit: 0.5 - 0.5 * sun.dot(moon), stars }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_is_as_high_as_the_textbook_formula_has_it_and_rises_in_the_east() {
        for (latitude, day, declination) in [(45.0, 172.0, 23.44), (-33.0, 355.0, -23.44), (70.0, 80.0, 0.0f32)] {
            for hours in [0.0, 5.5, 9.0, 12.0, 19.0f32] {
                let [up, tilt, angle] = [latitude, declination, 15.0 * (hours - 12.0)].map(f32::to_radians);
                let sun = Heavens::at(hours, latitude, day, 0.0).to_sun;
                assert!((sun.y - (up.sin() * tilt.sin() + up.cos() * tilt.cos() * angle.cos())).abs() < 2e-3);
                assert!((sun.x + tilt.cos() * angle.sin()).abs() < 2e-3);
            }
        }
        assert!(Heavens::at(12.0, 45.0, 80.0, 0.0).to_sun.z > 0.7);
    }

    #[test]
    fn a_full_moon_is_opposite_the_sun_and_a_first_quarter_is_highest_at_sunset() {
        let full = Heavens::at(1.0, 45.0, 150.0, 0.5);
        assert!(full.to_moon.abs_diff_eq(-full.to_sun, 1e-5) && full.moon_lit > 0.999);
        let quarter = Heavens::at(18.0, 45.0, 80.0, 0.25);
        assert!(quarter.to_moon.x.abs() < 1e-3 && quarter.to_moon.y > 0.7 && (quarter.moon_lit - 0.5).abs() < 1e-5);
    }
}
