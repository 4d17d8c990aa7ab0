//! A place on a planet.

/// A place on a planet, in degrees. It is in the file's own datum, which for an old survey of the
/// Earth can be a few hundred metres from WGS 84.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatLon {
    /// North of the equator.
    pub latitude: f64,
    /// East of Greenwich, or of another body's reference meridian.
    pub longitude: f64,
}
