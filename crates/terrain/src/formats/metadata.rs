//! The metadata that a file and its sidecars state about a grid. [`Raster::apply_metadata`] derives the cell size, the
//! height unit and the orientation from it, for every format.

use glam::{BVec2, DAffine2, DMat2, DVec2, UVec2};
use orogen_core::{Error, Result};

use super::Raster;
use crate::HeightScale;
use crate::geo::{CoordinateSystem, Georeference, Horizontal, units};
use crate::notes::{Notes, Setting};
use crate::voids::Voids;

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
    fn looks_like_degrees(&self, size: UVec2) -> bool {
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
    fn height_unit(&self, notes: &Notes) -> Option<f64> {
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

impl Raster {
    /// Sets the raster's scale and georeference from its metadata, and turns it north up.
    pub(super) fn apply_metadata(&mut self, notes: &Notes) -> Result {
        /// No planet has ground this many metres high, so higher levels must have been stretched to fill 16 bits.
        const STRETCHED: f32 = 30_000.0;

        let metadata = &self.metadata;
        let unit = metadata.height_unit(notes);
        let scale = metadata.scale.filter(|scale| (1e-12..1e6).contains(&scale.abs()) && *scale != 1.0);
        let offset = metadata.offset.filter(|offset| offset.abs() < 1e9 && *offset != 0.0);
        let states_heights = unit.is_some() || scale.is_some() || offset.is_some();
        if let Some(placement) = metadata.placement {
            let system = metadata.system.clone().unwrap_or(CoordinateSystem::new(Horizontal::Unknown));
            let georeference = self.measure(placement, system, notes)?;
            self.georeference = Some(self.turn_north_up(georeference, notes));
        } else if !states_heights {
            return Ok(());
        }

        let is_stretched =
            || (0..self.samples.len()).any(|index| self.samples.get(index) > STRETCHED && !self.is_masked(index));
        let own_cell_size = match self.scale {
            HeightScale::Image { .. } if !states_heights && is_stretched() => {
                let message = "its levels are too high to be metres, so it was read as an image; set `height_range`";
                notes.push_unless(Setting::HeightRange, message);
                return Ok(());
            }
            HeightScale::Image { .. } => None,
            HeightScale::Elevation { cell_size, .. } => cell_size,
        };
        let unit = unit.unwrap_or(1.0);
        self.is_elevation = true;
        self.scale = HeightScale::Elevation {
            cell_size: self.georeference.as_ref().map(Georeference::cell_size).or(own_cell_size),
            unit: scale.unwrap_or(1.0) * unit,
            offset: offset.unwrap_or(0.0) * unit,
        };
        Ok(())
    }

    fn measure(&self, placement: Placement, mut system: CoordinateSystem, notes: &Notes) -> Result<Georeference> {
        let steps = placement.transform.matrix2;
        if matches!(system.horizontal, Horizontal::Unknown) && placement.looks_like_degrees(self.size) {
            system.horizontal = Horizontal::Geographic { degrees: 1.0 };
            let step = steps.x_axis.length();
            notes.push_unless(
                Setting::CellSize,
                format!("with no coordinate system, its cell size of {step} was taken to be degrees; if it is metres, set `cell_size`"),
            );
        }
        let middle = placement.transform.transform_point2(self.size.as_dvec2() / 2.0);
        let cell_size = system.ground_lengths(steps, middle).unwrap_or_else(|| {
            let doubt = match system.horizontal {
                Horizontal::Unknown if !placement.could_name_system => None,
                Horizontal::Unknown => Some("it doesn't name the unit of its cell size, which was taken to be metres"),
                Horizontal::Geographic { .. } => {
                    Some("its coordinates cannot be the degrees that it says, and were taken to be metres")
                }
                _ => {
                    Some("its projection is unsupported or doesn't cover it, so its map was taken to be at true scale")
                }
            };
            if let Some(doubt) = doubt {
                notes.push_unless(Setting::CellSize, format!("{doubt}; if that is wrong, set `cell_size`"));
            }
            DVec2::new(steps.x_axis.length(), steps.y_axis.length()) * system.linear_unit().unwrap_or(1.0)
        });
        if !(cell_size.cmpge(DVec2::splat(1e-4)) & cell_size.cmple(DVec2::splat(1e6))).all() {
            return Err(Error::new(format!(
                "its georeferencing gives cells of {:.3e} × {:.3e} m, and they must be 0.0001 to 1,000,000",
                cell_size.x, cell_size.y
            )));
        }
        let to_map = placement.transform * DAffine2::from_translation(placement.first_sample);
        Ok(Georeference { to_map, middle, system, cell_size })
    }

    /// Reverses columns that run west, and rows that would show the ground mirrored.
    fn turn_north_up(&mut self, georeference: Georeference, notes: &Notes) -> Georeference {
        let steps = georeference.to_map.matrix2;
        let runs_west = steps.x_axis.x < 0.0 && steps.x_axis.y.abs() < 1e-9 * steps.x_axis.x.abs();
        let reversed = BVec2::new(runs_west, (steps.determinant() > 0.0) != runs_west);
        let degrees = steps.x_axis.to_angle().to_degrees();
        if !runs_west && degrees.abs() >= 1.0 {
            notes.push(format!("its grid is rotated; turn its object by {degrees:.1}° about Y to put north at −Z"));
        }
        if !reversed.any() {
            return georeference;
        }
        notes.push(match reversed.x {
            true => "its columns run from the east, and were reordered so that the first sample is the north-west one",
            false => "its rows run from the south, and were turned over so that row 0 is the north",
        });
        let (size, last) = (self.size, self.size - 1);
        self.samples.reverse(size.x as usize, reversed);
        let stored = |index: usize| {
            let at = UVec2::new(index as u32 % size.x, index as u32 / size.x);
            UVec2::select(reversed, last - at, at).dot(UVec2::new(1, size.x)) as usize
        };
        for mask in [&mut self.masked, &mut self.transparent].into_iter().filter(|mask| mask.count > 0) {
            *mask = Voids::find(self.samples.len(), |index| mask.contains(stored(index)));
        }
        let to_stored = DAffine2::from_mat2_translation(
            DMat2::from_diagonal(DVec2::select(reversed, DVec2::NEG_ONE, DVec2::ONE)),
            DVec2::select(reversed, last.as_dvec2(), DVec2::ZERO),
        );
        Georeference { to_map: georeference.to_map * to_stored, ..georeference }
    }
}
