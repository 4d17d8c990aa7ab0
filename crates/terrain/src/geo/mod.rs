//! Where a grid of heights lies on a planet.
//!
//! A file's reader collects what the file and its sidecars state: a transform from the grid to map
//! coordinates, and a [`CoordinateSystem`]. The system is parsed from GeoTIFF keys, well-known text,
//! an EPSG code or a PROJ string. [`Georeference`] joins the two, and is the one place that turns them
//! into metres on the ground, latitudes and longitudes.

mod arcinfo;
mod ellipsoid;
mod epsg;
mod lat_lon;
mod projection;
mod site;
mod system;
pub(crate) mod units;
mod wkt;

use glam::{DAffine2, DVec2};

pub(crate) use ellipsoid::Ellipsoid;
pub(crate) use epsg::vertical_unit_of;
pub use lat_lon::LatLon;
pub(crate) use projection::{Method, Parameters, Projection};
pub(crate) use site::StoredGeoreference;
pub(crate) use system::{CoordinateSystem, Horizontal};

/// Where the samples of a [`Heightmap`](crate::Heightmap) are on the Earth or on another body.
///
/// A sample is addressed by its column and row in the heightmap. Fractions lie between samples.
#[derive(Clone, Debug)]
pub struct Georeference {
    /// From a column and row to map coordinates.
    pub(crate) to_map: DAffine2,
    /// The map coordinates of the grid's middle.
    pub(crate) middle: DVec2,
    pub(crate) system: CoordinateSystem,
    pub(crate) cell_size: DVec2,
}

impl Georeference {
    /// The metres on the ground from one column to the next and from one row to the next, at the grid's middle.
    pub fn cell_size(&self) -> DVec2 {
        self.cell_size
    }

    /// The latitude and longitude of a column and row. `None` if the file has only local coordinates,
    /// its projection is not supported, or the point is off the projection's map.
    pub fn lat_lon_at(&self, sample: DVec2) -> Option<LatLon> {
        self.system.to_lat_lon(self.to_map.transform_point2(sample))
    }

    /// The column and row of a place, which may be outside the grid. It is the inverse of
    /// [`lat_lon_at`](Self::lat_lon_at).
    pub fn sample_at(&self, place: LatLon) -> Option<DVec2> {
        Some(self.sample_of(self.system.to_map(place)?))
    }

    /// The column and row of map coordinates.
    pub(crate) fn sample_of(&self, mut point: DVec2) -> DVec2 {
        if let Horizontal::Geographic { degrees } = self.system.horizontal {
            // A grid may count longitudes from 0 to 360, or cross the antimeridian.
            let turn = 360.0 / degrees;
            point.x -= turn * ((point.x - self.middle.x) / turn).round();
        }
        self.to_map.inverse().transform_point2(point)
    }
}
