//! The shape of a planet.

use glam::{DVec2, DVec3};

use super::LatLon;

/// An ellipsoid of revolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ellipsoid {
    /// The equatorial radius in metres.
    pub radius: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS84: Self = Self { radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

    /// `None` unless a planet could have this shape.
    pub fn new(radius: f64, flattening: f64) -> Option<Self> {
        ((1.0..1e9).contains(&radius) && (0.0..0.9).contains(&flattening)).then_some(Self { radius, flattening })
    }

    pub fn from_radii(equatorial: f64, polar: f64) -> Option<Self> {
        Self::new(equatorial, 1.0 - polar / equatorial)
    }

    /// By convention, an inverse flattening of 0 is a sphere.
    pub fn from_inverse_flattening(radius: f64, inverse: f64) -> Option<Self> {
        Self::new(radius, if inverse == 0.0 { 0.0 } else { inverse.recip() })
    }

    pub fn polar_radius(self) -> f64 {
        self.radius * (1.0 - self.flattening)
    }

    /// Whether this is one of the many ellipsoids and spheres that model the Earth. Venus is 5% smaller.
    pub fn is_earth(self) -> bool {
        (self.radius / Self::WGS84.radius - 1.0).abs() < 0.002
    }

    fn eccentricity_squared(self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    /// The length in metres of a degree of longitude and of a degree of latitude.
    pub fn metres_per_degree(self, latitude: f64) -> DVec2 {
        let (sin, cos) = latitude.to_radians().sin_cos();
        let squeeze = 1.0 - self.eccentricity_squared() * sin * sin;
        DVec2::new(cos, (1.0 - self.eccentricity_squared()) / squeeze) * self.radius.to_radians() / squeeze.sqrt()
    }

    /// The geocentric coordinates of a place on the surface, in metres.
    pub fn geocentric(self, place: LatLon) -> DVec3 {
        let (sin, cos) = place.latitude.to_radians().sin_cos();
        let normal = self.radius / (1.0 - self.eccentricity_squared() * sin * sin).sqrt();
        let around = DVec2::from_angle(place.longitude.to_radians()) * cos;
        around.extend((1.0 - self.eccentricity_squared()) * sin) * normal
    }
}
