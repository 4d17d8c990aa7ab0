//! Heightmap files.
//!
//! Each format's reader gives a [`Raster`] with the metadata that the file states. The sidecar files add
//! theirs, and [`metadata`] then works out the ground size and the height unit, the same way for every format.

mod asc;
mod exr;
mod gdal_xml;
mod headed;
mod hgt;
mod metadata;
mod picture;
mod raster;
mod raw;
mod sample_type;
mod sidecars;
mod tiff;
mod write;

use glam::UVec2;
use orogen_core::{AssetFile, Error, Reflect, Result, files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use raster::Raster;
pub(crate) use sidecars::Sidecars;
pub(crate) use write::write_whole;

use crate::notes::Notes;
use crate::{HeightScale, Heightmap};

const HEADERLESS: [&str; 3] = ["raw", "r16", "r32"];

/// How a file's bytes or colours hold its heights, where the file can't say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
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

/// Options for reading files that don't fully describe themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// How the file encodes heights. A colour image needs this. A headerless file otherwise gets the encoding that
    /// gives smooth ground.
    pub encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    pub samples: Option<[u32; 2]>,
}

impl ReadOptions {
    /// Returns the options as the text that the asset store takes. It is empty for the defaults.
    pub(crate) fn to_text(self) -> String {
        serde_json::to_string(&self).ok().filter(|_| self != Self::default()).unwrap_or_default()
    }

    pub(crate) fn from_text(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}

/// Reads a file and its sidecars. It also returns the scale that the file has without its metadata.
pub(crate) fn read(
    path: &AssetFile,
    options: ReadOptions,
    sidecars: &Sidecars,
    notes: &Notes,
) -> Result<(Raster, HeightScale)> {
    let mut raster = read_grid(path, options, sidecars, notes)?;
    sidecars.add_to(&mut raster, notes)?;
    if options.encoding.is_some_and(Encoding::is_color) {
        // The other metadata describes the red band's bytes, not the decoded heights.
        let metadata::Metadata { placement, system, .. } = raster.metadata;
        raster.metadata = metadata::Metadata { placement, system, ..Default::default() };
    }
    let own_scale = raster.scale;
    raster.apply_metadata(notes)?;
    Ok((raster, own_scale))
}

fn read_grid(path: &AssetFile, options: ReadOptions, sidecars: &Sidecars, notes: &Notes) -> Result<Raster> {
    let extension = files::extension(path);
    let is_headerless = HEADERLESS.contains(&extension.as_str());
    let needs_header = headed::EXTENSIONS.contains(&extension.as_str());
    let is_known = Heightmap::EXTENSIONS.contains(&extension.as_str()) && !needs_header;
    let is_picture = ["png", "jpg", "jpeg", "bmp", "tga"].contains(&extension.as_str());
    match options.encoding {
        // If its encoding is given, a headerless file may have any extension.
        Some(encoding) if !encoding.is_color() && !is_known => {
            return raw::read(&path.read()?, "raw", options, notes);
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
        _ if let Some(header) = sidecars.header.as_ref().filter(|_| options == ReadOptions::default()) => {
            headed::read(&path.read()?, &extension, header)
        }
        _ if needs_header => path.read().and(Err(Error::new(
            "its header is missing; put the .hdr file of the same name beside it, or set `encoding` and `samples`",
        ))),
        _ if is_headerless => raw::read(&path.read()?, &extension, options, notes),
        "exr" => exr::read(&path.read()?, path),
        "tif" | "tiff" => tiff::read(&path.read()?, path),
        "hgt" => hgt::read(&path.read()?, path, notes),
        "asc" => asc::read(&path.read_text()?, path),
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

/// How many levels the channels of a grey pixel may differ by. Dithering and colour profiles leave grey
/// a level or two off in 8 bits, and JPEG's colour conversion a few more.
fn grey_tolerance(full_scale: f64, is_jpeg: bool) -> f64 {
    full_scale * if is_jpeg { 4.0 } else { 2.0 } / 255.0
}

/// Parses a number. Programs set to a European language write a decimal comma.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok()
}
