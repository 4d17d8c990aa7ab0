//! TIFF and GeoTIFF: the first band of the first image, with its mask or alpha band.
//!
//! The `tiff` crate reads the tags. The pixels are decoded here, because that crate lacks several of GDAL's codecs and
//! rejects some LZW tiles that overhang the image's edge.

mod chunks;
mod codecs;
pub(super) mod geokeys;

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use orogen_core::progress::Task;
use orogen_core::{Error, Result};
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::metadata::Metadata;
use super::sample_type::NumberKind;
use super::{Raster, colored, damaged, gdal_xml, grey_tolerance, number};
use crate::HeightScale;
use crate::samples::Samples;
use crate::voids::Voids;
use chunks::Chunks;

const GDAL_METADATA: u16 = 42112;

/// The tags of one image in a TIFF file.
struct Tags<'a> {
    file: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
}

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        error => damaged(error),
    }
}

fn unsupported(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("this kind of TIFF cannot be read ({cause}); save it uncompressed, or with LZW or deflate"))
}

impl<'a> Tags<'a> {
    fn open(file: &'a [u8]) -> Result<Self> {
        Ok(Self { file, decoder: Decoder::new(Cursor::new(file)).map_err(failed)? })
    }

    fn integers(&mut self, tag: Tag) -> Result<Vec<u64>> {
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(failed)?.unwrap_or_default())
    }

    fn integer(&mut self, tag: Tag) -> Result<Option<u64>> {
        Ok(self.integers(tag)?.first().copied())
    }

    fn floats(&mut self, tag: Tag) -> Result<Vec<f64>> {
        let value = self.decoder.find_tag(tag).map_err(failed)?;
        Ok(value.and_then(|value| value.into_f64_vec().ok()).unwrap_or_default())
    }

    fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let mut directory = self.decoder.image_ifd();
        let length = directory.find_entry(tag).map_or(0, |entry| entry.count().min(self.file.len() as u64));
        let mut bytes = vec![0; length as usize];
        directory.find_tag_bytes(tag, &mut bytes, 0).map(|_| bytes).map_err(failed)
    }

    /// Names may be in a local encoding, which must not stop the numbers beside them from being read.
    fn text(&mut self, tag: Tag) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).trim_end_matches('\0').to_owned())
    }

    /// Seeks to the first image's transparency mask, skipping any overviews. Returns whether there is one.
    fn seek_mask(&mut self) -> Result<bool> {
        const FULL_SIZE_MASK: u64 = 4;
        const MOST_IMAGES: usize = 64;

        for _ in 0..MOST_IMAGES {
            // Later images are optional, so one that the `tiff` crate cannot parse ends the search.
            if !self.decoder.more_images() || self.decoder.next_image().is_err() {
                break;
            }
            if self.integer(Tag::NewSubfileType)? == Some(FULL_SIZE_MASK) {
                return Ok(true);
            }
        }
        Ok(false)
    }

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
