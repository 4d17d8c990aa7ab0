//! How a heightmap's values map to heights.

use glam::DVec2;

/// How a heightmap's values map to heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightScale {
    /// The levels of an image, from 0 to its full scale: 255, 65,535, or 1 for floats. A terrain's `height_range` maps
    /// them to metres.
    Image {
        /// The level that maps to the top of the range.
        full_scale: f64,
    },
    /// Real elevations: a value is `offset` + value × `unit` metres.
    Elevation {
        /// Metres between samples from west to east and from north to south, if the file says.
        cell_size: Option<DVec2>,
        /// Metres per unit of value: usually 1, or 0.3048 for feet.
        unit: f64,
        /// The height in metres of the value 0, which is usually 0.
        offset: f64,
    },
}

impl HeightScale {
    pub(crate) const WORDS: Self = Self::Image { full_scale: 65535.0 };

    pub(crate) fn metres(cell_size: Option<DVec2>) -> Self {
        Self::Elevation { cell_size, unit: 1.0, offset: 0.0 }
    }

    /// Whether the values are real elevations, and not the levels of an image.
    pub fn is_elevation(self) -> bool {
        matches!(self, Self::Elevation { .. })
    }
}
