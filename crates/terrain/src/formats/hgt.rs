//! SRTM tiles: one degree square of big-endian 16-bit metres, placed by the file's name.

use std::path::Path;

use glam::{DVec2, UVec2};
use orogen_core::{Error, Result};

use super::Raster;
use super::metadata::{Metadata, Placement};
use crate::HeightScale;
use crate::geo::{CoordinateSystem, Ellipsoid, Horizontal};
use crate::map_size::check_size;
use crate::notes::{Notes, Setting};
use crate::samples::Samples;

pub(super) fn read(bytes: &[u8], path: &Path, notes: &Notes) -> Result<Raster> {
    // Near the poles, some sets have half as many columns.
    let shapes = [UVec2::splat((bytes.len() / 2).isqrt() as u32), UVec2::new(1801, 3601), UVec2::new(601, 1201)];
    let size = shapes.into_iter().find(|size| 2 * size.x as usize * size.y as usize == bytes.len()).ok_or_else(|| {
        Error::new(format!(
            "it has {} bytes, where an SRTM tile has 2,884,802 (1201²) or 25,934,402 (3601²); it is truncated, or still zipped",
            bytes.len()
        ))
    })?;
    check_size(size)?;

    let step = (size - 1).as_dvec2().recip();
    let heights = Samples::Signed(bytes.as_chunks().0.iter().map(|&pair| i16::from_be_bytes(pair)).collect());
    let Some(corner) = south_west_corner(&path.file_name().unwrap_or_default().to_string_lossy()) else {
        let message = "its name has no latitude, as N42E001.hgt does, so its cells are as wide as at the equator; set `cell_size`";
        notes.push_unless(Setting::CellSize, message);
        return Ok(Raster::new(
            size,
            heights,
            HeightScale::metres(Some(step * Ellipsoid::WGS84.metres_per_degree(0.0))),
        ));
    };
    // The outer samples lie on the tile's edges, so their cells overhang it.
    let origin = corner + DVec2::new(-step.x / 2.0, 1.0 + step.y / 2.0);
    let metadata = Metadata {
        placement: Some(Placement::from_corner(Placement::north_up(origin, step))),
        system: Some(CoordinateSystem::new(Horizontal::Geographic { degrees: 1.0 })),
        nodata: Some(i16::MIN.into()),
        ..Metadata::default()
    };
    Ok(Raster { metadata, ..Raster::new(size, heights, HeightScale::metres(None)) })
}

/// The longitude and latitude in `N42E001` or `s09w078`, anywhere in the name.
fn south_west_corner(name: &str) -> Option<DVec2> {
    let name = name.to_ascii_uppercase().into_bytes();
    let degrees = |digits: &[u8], is_negative: bool| {
        let digits = digits.iter().take(3).take_while(|digit| digit.is_ascii_digit());
        digits.fold(0.0, |sum, digit| 10.0 * sum + f64::from(digit - b'0')) * if is_negative { -1.0 } else { 1.0 }
    };
    (0..name.len()).find_map(|at| match name[at..] {
        [north @ (b'N' | b'S'), b'0'..=b'9', b'0'..=b'9', east @ (b'E' | b'W'), b'0'..=b'9', ..] => {
            let corner = DVec2::new(degrees(&name[at + 4..], east == b'W'), degrees(&name[at + 1..], north == b'S'));
            (-90.0..90.0).contains(&corner.y).then_some(corner)
        }
        _ => None,
    })
}
