//! Heightmap files.
//!
//! Each format's reader gives a [`Raster`] with the metadata that the file states. The sidecar files add
//! theirs, and [`measure`] then works out the ground size and the height unit, the same way for every format.

mod asc;
mod exr;
mod gdal_xml;
mod headed;
mod hgt;
mod measure;
mod metadata;
mod options;
mod parsing;
mod picture;
mod raster;
mod raw;
mod sample_type;
mod sidecars;
mod tiff;
mod write;

use std::path::{Path, PathBuf};

use orogen_core::{AssetFile, Error, Result, files};

use options::HEADERLESS;
pub use options::{Encoding, ReadOptions};
pub(crate) use raster::Raster;
pub(crate) use sidecars::Sidecars;
pub(crate) use write::write_whole;

use crate::notes::Notes;
use crate::{HeightScale, Heightmap};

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

impl Heightmap {
    /// The files beside a heightmap file that are read with it, such as its world file. They must be copied with it.
    pub fn sidecar_files(path: &Path) -> Vec<PathBuf> {
        let is_heightmap = Self::EXTENSIONS.contains(&files::extension(path).as_str());
        let sidecars = is_heightmap.then(|| Sidecars::beside(&AssetFile::on_disk(path)));
        sidecars.iter().flat_map(Sidecars::paths).map(|file| file.to_path_buf()).collect()
    }
}
