//! SRTM tiles: one degree square of big-endian 16-bit metres, placed by the file's name.

use std::path::Path;

use glam::UVec2;
use orogen_core::{Error, Result};

use super::{Raster, degrees_to_metres};
use crate::HeightScale;
use crate::heightmap::check_size;
use crate::samples::Samples;

pub(super) fn read(bytes: &[u8], path: &Path, notes: &mut Vec<String>) -> Result<Raster> {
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
    let south_edge = south_edge(&path.file_name().unwrap_or_default().to_string_lossy());
    let cell_size = degrees_to_metres(step, south_edge.map_or(0.0, |latitude| latitude + 0.5));
    if south_edge.is_none() {
        notes.push("its name has no latitude, as N42E001.hgt does, so its cells are as wide as at the equator; set `cell_size`".into());
    }
    let heights = bytes.as_chunks().0.iter().map(|&pair| i16::from_be_bytes(pair)).collect();
    Ok(Raster::new(size, Samples::Signed(heights), HeightScale::metres(Some(cell_size))))
}

/// From `N42E001` or `s09w078`, anywhere in the name.
fn south_edge(name: &str) -> Option<f64> {
    name.to_ascii_uppercase().as_bytes().windows(5).find_map(|letters| match *letters {
        [side @ (b'N' | b'S'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'E' | b'W', b'0'..=b'9'] => {
            let degrees = f64::from((tens - b'0') * 10 + (ones - b'0'));
            Some(if side == b'N' { degrees } else { -degrees }).filter(|latitude| (-90.0..90.0).contains(latitude))
        }
        _ => None,
    })
}
