//! Deriving a grid's cell size, height unit and orientation from its metadata, in the same way for every format.

use glam::{BVec2, DAffine2, DMat2, DVec2, UVec2};
use orogen_core::{Error, Result};

use super::Raster;
use super::metadata::Placement;
use crate::HeightScale;
use crate::geo::{CoordinateSystem, Georeference, Horizontal};
use crate::notes::{Notes, Setting};
use crate::voids::Voids;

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
