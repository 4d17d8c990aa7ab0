//! Heightmap files. Each format's reader gives a [`Raster`], and notes whatever it had to decide.

mod asc;
mod exr;
mod geokeys;
mod geotiff;
mod hgt;
mod lzw;
mod picture;
mod raw;
mod write;

use std::path::Path;

use glam::{DVec2, UVec2};
use orogen_core::{Error, Result, files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use write::write_whole;

use crate::samples::Samples;
use crate::{HeightScale, Heightmap};

/// How a file's bytes or colours hold its heights, where the file can't say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// A colour image: R × 256 + G + B / 256 − 32,768 metres.
    Terrarium,
    /// A colour image: (R × 65,536 + G × 256 + B) / 10 − 10,000 metres.
    TerrainRgb,
    /// A headerless file of bytes.
    U8,
    /// A headerless file of 16-bit levels, low byte first.
    U16le,
    /// A headerless file of 16-bit levels, high byte first.
    U16be,
    /// A headerless file of 32-bit floats, low byte first.
    F32le,
}

impl Encoding {
    /// Every encoding, under its name in scene files and on the command line.
    pub const ALL: [(&str, Self); 6] = [
        ("terrarium", Self::Terrarium),
        ("terrain-rgb", Self::TerrainRgb),
        ("u8", Self::U8),
        ("u16le", Self::U16le),
        ("u16be", Self::U16be),
        ("f32le", Self::F32le),
    ];

    fn is_color(self) -> bool {
        matches!(self, Self::Terrarium | Self::TerrainRgb)
    }
}

/// What some files need to be told about themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// Needed for a colour image. A headerless file's is otherwise the one that gives smooth ground.
    pub encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    pub samples: Option<[u32; 2]>,
}

impl ReadOptions {
    /// The asset store's form of them, which is empty for the defaults.
    pub(crate) fn to_text(self) -> String {
        serde_json::to_string(&self).ok().filter(|_| self != Self::default()).unwrap_or_default()
    }

    pub(crate) fn from_text(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}

/// A file's grid, voids and all.
pub(crate) struct Raster {
    pub size: UVec2,
    pub samples: Samples,
    pub scale: HeightScale,
    /// The value that the file declares for voids.
    pub nodata: Option<f32>,
    /// Floats that say nothing of their unit: an image if they lie in about 0 to 1.
    pub may_be_image: bool,
}

impl Raster {
    pub fn new(size: UVec2, samples: Samples, scale: HeightScale) -> Self {
        Self { size, samples, scale, nodata: None, may_be_image: false }
    }

    fn of_bare_floats(size: UVec2, values: Vec<f32>) -> Self {
        Self { may_be_image: true, ..Self::new(size, Samples::Floats(values), HeightScale::metres(None)) }
    }
}

pub(crate) fn read(path: &Path, options: ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let extension = files::extension(path);
    let is_headerless = ["raw", "r16", "r32"].contains(&extension.as_str());
    let is_known = Heightmap::EXTENSIONS.contains(&extension.as_str());
    let is_picture = ["png", "jpg", "jpeg", "bmp", "tga"].contains(&extension.as_str());
    match options.encoding {
        // With its encoding given, a headerless file may be called anything.
        Some(encoding) if !encoding.is_color() && !is_known => {
            return raw::read(&files::read(path)?, "raw", options, notes);
        }
        Some(encoding) if encoding.is_color() && !is_picture => {
            return Err(Error::new("that `encoding` is for a colour image such as a PNG"));
        }
        Some(encoding) if !encoding.is_color() && !is_headerless => {
            return Err(Error::new("that `encoding` is for a headerless file; leave it out"));
        }
        _ if options.samples.is_some() && !is_headerless => {
            return Err(Error::new("`samples` is for a headerless file; leave it out"));
        }
        _ => {}
    }
    match extension.as_str() {
        _ if is_picture => picture::read(path, options.encoding),
        _ if is_headerless => raw::read(&files::read(path)?, &extension, options, notes),
        "exr" => exr::read(&files::read(path)?, path),
        "tif" | "tiff" => geotiff::read(&files::read(path)?, path, notes),
        "hgt" => hgt::read(&files::read(path)?, path, notes),
        "asc" => asc::read(&files::read_text(path)?, path, notes),
        _ => Err(Error::new(format!(
            "not a heightmap that can be read; those end in .{}",
            Heightmap::EXTENSIONS.join(", .")
        ))),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is truncated or damaged ({cause}); copy or export it again"))
}

fn colored(index: usize, size: UVec2) -> String {
    format!(
        "the pixel at column {}, row {} is coloured, so its height is unclear",
        index as u32 % size.x,
        index as u32 / size.x
    )
}

/// The metres that steps in longitude and latitude cover at a latitude, on the WGS 84 ellipsoid.
fn degrees_to_metres(step: DVec2, latitude: f64) -> DVec2 {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

    let (sin, cos) = latitude.to_radians().sin_cos();
    let squeeze = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let radii = DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / squeeze) * EQUATORIAL_RADIUS / squeeze.sqrt();
    step.map(f64::to_radians) * radii
}

/// A cell size that a terrain can have.
fn sound_cell_size(metres: DVec2) -> Result<DVec2> {
    if metres.cmpge(DVec2::splat(1e-4)).all() && metres.cmple(DVec2::splat(1e6)).all() {
        return Ok(metres);
    }
    Err(Error::new(format!(
        "its georeferencing gives cells of {:.3e} × {:.3e} m, and they must be 0.0001 to 1,000,000",
        metres.x, metres.y
    )))
}
