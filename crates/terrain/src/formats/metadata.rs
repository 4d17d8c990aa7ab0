//! The metadata that a file and its sidecars state about a grid.

use glam::{DAffine2, DVec2, UVec2};

use crate::geo::{CoordinateSystem, Horizontal, units};
use crate::notes::{Notes, Setting};

/// Each field is `None` if its source does not state it.
#[derive(Default)]
pub(crate) struct Metadata {
    pub placement: Option<Placement>,
    pub system: Option<CoordinateSystem>,
    /// The stored value that marks a void.
    pub nodata: Option<f64>,
    /// A height is `offset` + stored value × `scale`, in the height unit.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// The name of the height unit. It overrides the coordinate system's, as it does in GDAL.
    pub unit: Option<String>,
}

/// Where a grid is in map coordinates, as its file states it.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// From a column and row to the map.
    pub transform: DAffine2,
    /// Where the first sample is among those columns and rows: 0.5 if they count from the corner of its
    /// cell, and 0 if they count from the sample itself.
    pub first_sample: DVec2,
    /// Whether the format can name a coordinate system. If it can and names none, the unit is less likely to be
    /// degrees.
    pub could_name_system: bool,
}

impl Placement {
    /// A transform that counts from the outer corner of the first cell, as GDAL's does.
    pub fn from_corner(transform: DAffine2) -> Self {
        Self { transform, first_sample: DVec2::splat(0.5), could_name_system: false }
    }

    /// A transform that counts from the first sample.
    pub fn from_sample(transform: DAffine2) -> Self {
        Self { first_sample: DVec2::ZERO, ..Self::from_corner(transform) }
    }

    /// The transform of a grid whose columns run east and whose rows run south.
    pub fn north_up(origin: DVec2, step: DVec2) -> DAffine2 {
        DAffine2::from_cols(DVec2::X * step.x, DVec2::NEG_Y * step.y, origin)
    }

    /// Reads the header keys of an ESRI grid, which locate its lower left corner or sample.
    pub fn from_esri_header(value: impl Fn(&str) -> Option<f64>, size: UVec2) -> Option<Self> {
        let either = |first, second| value(first).or_else(|| value(second));
        let step = DVec2::new(either("dx", "cellsize")?, either("dy", "cellsize")?);
        let lower_left = either("xllcorner", "xllcenter").zip(either("yllcorner", "yllcenter")).unwrap_or_default();
        let origin = DVec2::from(lower_left) + DVec2::Y * step.y * f64::from(size.y);
        let first_sample = if value("xllcenter").is_some() { DVec2::Y } else { DVec2::splat(0.5) };
        Some(Self { first_sample, ..Self::from_corner(Self::north_up(origin, step)) })
    }

    /// Whether a grid with no coordinate system has tiny cells at coordinates that could be a longitude and a latitude.
    pub(super) fn looks_like_degrees(&self, size: UVec2) -> bool {
        let corners =
            [UVec2::ZERO, size.with_x(0), size].map(|corner| self.transform.transform_point2(corner.as_dvec2()));
        let is_on_globe = corners.iter().all(|at| at.x.abs() <= 361.0 && at.y.abs() <= 91.0);
        let is_placed = corners.iter().all(|at| at.length() > 1e-9);
        let step = self.transform.x_axis.length().max(self.transform.y_axis.length());
        is_on_globe
            && if self.could_name_system { step < 0.01 && is_placed } else { step < 0.01 || (step <= 0.1 && is_placed) }
    }
}

impl Metadata {
    /// Fills the missing fields from `other`.
    pub fn or(self, other: Self) -> Self {
        let system = match (self.system, other.system) {
            (Some(first), Some(second)) => {
                let vertical_unit = first.vertical_unit.or(second.vertical_unit);
                let known = if matches!(first.horizontal, Horizontal::Unknown) { second } else { first };
                Some(CoordinateSystem { vertical_unit, ..known })
            }
            (first, second) => first.or(second),
        };
        Self {
            placement: self.placement.or(other.placement),
            system,
            nodata: self.nodata.or(other.nodata),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
        }
    }

    /// The metres of height in one unit, if that is stated.
    pub(super) fn height_unit(&self, notes: &Notes) -> Option<f64> {
        let name = self.unit.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let of_system = self.system.as_ref().and_then(|system| system.vertical_unit);
        let unit =
            name.and_then(units::length_named).map(|metres| metres.copysign(of_system.unwrap_or(1.0))).or(of_system);
        let linear = self.system.as_ref().and_then(CoordinateSystem::linear_unit);
        match (unit, name) {
            (Some(..0.0), _) => notes.push("its coordinate system counts depths, so its values were negated"),
            (None, Some(name)) => notes.push_unless(
                Setting::HeightRange,
                format!("its heights' unit `{name:.40}` is unknown and was taken to be metres; if it isn't, set `height_range`"),
            ),
            (None, None) if linear.is_some_and(|metres| (metres - units::FOOT).abs() < 1e-3) => notes.push_unless(
                Setting::HeightRange,
                "its cells are in feet and it doesn't name its heights' unit, which was taken to be metres; if it is feet, set `height_range`",
            ),
            _ => {}
        }
        unit
    }
}
