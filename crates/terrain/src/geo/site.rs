//! A georeference in a form that can be serialised.

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::{CoordinateSystem, Ellipsoid, Georeference, Horizontal, Projection};

/// A coordinate system in degrees or in metres.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredSystem {
    /// A PROJ string, or `None` for a flat grid that is not georeferenced.
    proj: Option<String>,
    radius: f64,
    flattening: f64,
    prime_meridian: f64,
}

impl StoredSystem {
    /// Returns the system as a PROJ string for a `.prj` file, or `None` if it is not georeferenced.
    pub fn to_proj(&self) -> Option<String> {
        let Self { proj, radius, flattening, prime_meridian } = self;
        Some(format!("{} +a={radius} +b={} +pm={prime_meridian}", proj.as_ref()?, radius * (1.0 - flattening)))
    }
}

const DEGREES: &str = "+proj=longlat";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredGeoreference {
    pub system: StoredSystem,
    /// The columns of the matrix from a column and row to map coordinates.
    to_map: [f64; 6],
    /// The size of a cell on the ground, in metres.
    pub cell_size: [f64; 2],
}

impl StoredGeoreference {
    pub fn new(georeference: &Georeference) -> Self {
        let CoordinateSystem { horizontal, ellipsoid, prime_meridian, .. } = &georeference.system;
        let (proj, unit) = match horizontal {
            Horizontal::Geographic { degrees } => (Some(DEGREES.to_owned()), *degrees),
            Horizontal::Projected { metres, projection } => (projection.as_ref().map(Projection::definition), *metres),
            Horizontal::Local { metres } => (None, *metres),
            Horizontal::Unknown => (None, 1.0),
        };
        // Tiles in degrees fit together whichever of the Earth's ellipsoids each names.
        let is_plain = proj.as_deref().is_none_or(|proj| proj == DEGREES) && ellipsoid.is_earth();
        let Ellipsoid { radius, flattening } = if is_plain { Ellipsoid::WGS84 } else { *ellipsoid };
        Self {
            system: StoredSystem { proj, radius, flattening, prime_meridian: *prime_meridian },
            to_map: georeference.to_map.to_cols_array().map(|part| part * unit),
            cell_size: georeference.cell_size.into(),
        }
    }

    pub fn to_map(&self) -> DAffine2 {
        DAffine2::from_cols_array(&self.to_map)
    }

    pub fn is_earth_degrees(&self) -> bool {
        let StoredSystem { proj, radius, prime_meridian, .. } = &self.system;
        proj.as_deref() == Some(DEGREES) && *radius == Ellipsoid::WGS84.radius && *prime_meridian == 0.0
    }

    /// Restores the georeference, for a grid of this size. Returns `None` if the stored numbers are invalid.
    pub fn georeference(&self, size: UVec2) -> Option<Georeference> {
        let StoredSystem { proj, radius, flattening, prime_meridian } = self.system.clone();
        let ellipsoid = Ellipsoid::new(radius, flattening)?;
        let horizontal = match proj.as_deref() {
            None => Horizontal::Local { metres: 1.0 },
            Some(DEGREES) => Horizontal::Geographic { degrees: 1.0 },
            Some(terms) => {
                Horizontal::Projected { metres: 1.0, projection: Some(Projection::from_terms(terms, ellipsoid)?) }
            }
        };
        let system = CoordinateSystem { horizontal, ellipsoid, prime_meridian, vertical_unit: None };
        let (to_map, cell_size) = (self.to_map(), DVec2::from(self.cell_size));
        let middle = to_map.transform_point2((size - 1).as_dvec2() / 2.0);
        let is_sound =
            to_map.inverse().is_finite() && self.cell_size.iter().all(|metres| (1e-4..=1e6).contains(metres));
        is_sound.then_some(Georeference { to_map, middle, system, cell_size })
    }
}
