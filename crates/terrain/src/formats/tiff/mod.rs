//! TIFF and GeoTIFF: the first band of the first image, with its mask or alpha band.
//!
//! The `tiff` crate reads the tags. The pixels are decoded here, because that crate lacks several of GDAL's codecs and
//! rejects some LZW tiles that overhang the image's edge.

mod chunks;
mod codecs;
pub(super) mod geokeys;
mod tags;

use std::path::Path;

use glam::UVec2;
use orogen_core::progress::Task;
use orogen_core::{Error, Result};
use tiff::tags::Tag;

use super::metadata::Metadata;
use super::parsing::{colored, grey_tolerance, number};
use super::sample_type::NumberKind;
use super::{Raster, gdal_xml};
use crate::HeightScale;
use crate::samples::Samples;
use crate::voids::Voids;
use chunks::Chunks;
use tags::Tags;

const GDAL_METADATA: u16 = 42112;

/// Reads GDAL's `.msk` file for a grid of this size.
pub(super) fn read_mask(file: &[u8], size: UVec2) -> Result<Voids> {
    Tags::open(file)?.mask(size)
}

pub(super) fn read(file: &[u8], path: &Path) -> Result<Raster> {
    let mut tags = Tags::open(file)?;
    let of_keys = geokeys::read(&mut tags)?;
    let is_georeferenced = of_keys.is_some();
    let of_band = gdal_xml::parse_tag(&tags.text(Tag::from_u16_exhaustive(GDAL_METADATA))?).unwrap_or_default();
    let nodata = number(tags.text(Tag::GdalNodata)?.trim());
    let metadata = Metadata { nodata, ..of_band }.or(of_keys.unwrap_or_default());

    let chunks = Chunks::new(&mut tags, nodata.unwrap_or(0.0) as f32)?;
    let (size, full_scale) = (chunks.size, chunks.sample.full_scale());
    let (colors, is_inverted) = match tags.integer(Tag::PhotometricInterpretation)? {
        // Elevations are the stored values, however a viewer is told to colour them.
        Some(0 | 3) if is_georeferenced => (1, false),
        Some(0) => (1, true),
        Some(1) => (1, false),
        Some(2) => (3, false),
        Some(6) if chunks.is_jpeg() => (3, false),
        _ => return Err(Error::new("its pixels are colours, not heights; save it as grey")),
    };
    let task = Task::reading(path, u64::from(size.y) * colors as u64);
    let mut samples = chunks.samples(0, &task)?;
    for band in 1..colors {
        check_grey(&samples, &chunks.samples(band, &task)?, &chunks)?;
    }
    if let Some(white) = full_scale.filter(|_| is_inverted) {
        (0..samples.len()).for_each(|index| samples.set(index, white as f32 - samples.get(index)));
    }

    let extra = tags.integers(Tag::ExtraSamples)?;
    let alpha =
        extra.iter().position(|kind| matches!(kind, 1 | 2)).map(|at| chunks.bands.saturating_sub(extra.len()) + at);
    let transparent = alpha.filter(|band| *band > 0).map(|band| chunks.zeros(band)).transpose()?.unwrap_or_default();
    let masked = if tags.seek_mask()? { tags.mask(size)? } else { Voids::default() };

    let image = full_scale.filter(|_| !is_georeferenced).map(|full_scale| HeightScale::Image { full_scale });
    let may_be_image = !is_georeferenced && chunks.sample.kind == NumberKind::Float;
    let raster = Raster::new(size, samples, image.unwrap_or(HeightScale::metres(None)));
    Ok(Raster { metadata, masked, transparent, may_be_image, ..raster })
}

fn check_grey(red: &Samples, other: &Samples, chunks: &Chunks) -> Result {
    let tolerance = chunks.sample.full_scale().map_or(0.0, |full_scale| grey_tolerance(full_scale, chunks.is_jpeg()));
    match (0..red.len()).find(|&index| (red.get(index) - other.get(index)).abs() > tolerance as f32) {
        Some(index) => Err(Error::new(format!("{}; save the heights as one band", colored(index, chunks.size)))),
        None => Ok(()),
    }
}

impl Tags<'_> {
    /// Reads the current image as a mask for an image of `size`. Pixels that are 0 are voids.
    fn mask(&mut self, size: UVec2) -> Result<Voids> {
        let chunks = Chunks::new(self, 0.0)?;
        if chunks.size != size {
            let UVec2 { x, y } = chunks.size;
            return Err(Error::new(format!(
                "the mask has {x} × {y} pixels, and its heightmap has {} × {}",
                size.x, size.y
            )));
        }
        chunks.zeros(0)
    }
}
