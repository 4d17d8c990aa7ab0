//! Writing a heightmap to a file.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use image::codecs::png::PngEncoder;
use image::{ImageBuffer, Luma};
use orogen_core::{Error, Result, files};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::tiff::geokeys::{LINEAR_UNIT, MODEL_TYPE};
use crate::samples::Samples;
use crate::{HeightScale, Heightmap};

impl Heightmap {
    /// Writes a 16-bit `.png`, a little-endian 16-bit `.raw` or `.r16`, or a float `.exr`, atomically.
    ///
    /// An image's levels keep their fraction of the full scale. Elevations are written to an `.exr` as metres. In the
    /// 16-bit formats they are scaled from their lowest to their highest, and that range is returned for use as the
    /// `height_range`.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Option<[f32; 2]>> {
        let path = path.as_ref();
        let [a, b] = self.level_range().map(|level| self.natural(level));
        let range = self.scale().is_elevation().then_some([a.min(b), a.max(b)]);
        let words = || self.words(range.unwrap_or([0.0, 1.0]));
        let (bytes, range) = match files::extension(path).as_str() {
            "png" => (self.png(words()), range),
            "raw" | "r16" => (Some(words().into_iter().flat_map(u16::to_le_bytes).collect()), range),
            "exr" => (self.exr(), None),
            _ => return Err(Error::in_file(path, "a heightmap's name must end in .png, .raw, .r16 or .exr")),
        };
        files::write_atomic(path, &bytes.ok_or_else(|| Error::in_file(path, "the heightmap could not be encoded"))?)?;
        Ok(range)
    }

    /// Converts a level to metres, or for an image to a fraction of the full scale.
    fn natural(&self, level: f32) -> f32 {
        match self.scale() {
            HeightScale::Image { full_scale } => (f64::from(level) / full_scale) as f32,
            HeightScale::Elevation { unit, offset, .. } => (offset + f64::from(level) * unit) as f32,
        }
    }

    fn floats(&self) -> impl Iterator<Item = f32> {
        (0..self.samples.len()).map(|index| self.natural(self.samples.get(index)))
    }

    fn words(&self, [low, high]: [f32; 2]) -> Vec<u16> {
        self.floats().map(|value| ((value - low) / (high - low) * 65535.0).round() as u16).collect()
    }

    fn png(&self, words: Vec<u16>) -> Option<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        ImageBuffer::<Luma<u16>, _>::from_raw(self.size().x, self.size().y, words)?
            .write_with_encoder(PngEncoder::new(&mut bytes))
            .ok()?;
        Some(bytes.into_inner())
    }

    fn exr(&self) -> Option<Vec<u8>> {
        let channels = AnyChannels::sort(vec![AnyChannel::new("Y", FlatSamples::F32(self.floats().collect()))].into());
        let mut bytes = Cursor::new(Vec::new());
        Image::from_channels((self.size().x as usize, self.size().y as usize), channels)
            .write()
            .to_buffered(&mut bytes)
            .ok()?;
        Some(bytes.into_inner())
    }

    fn geotiff(&self) -> tiff::TiffResult<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut bytes)?;
        let mut image = encoder.new_image::<colortype::Gray32Float>(self.size().x, self.size().y)?;
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &self.natural_cell_size().extend(0.0).to_array()[..])?;
        image
            .encoder()
            .write_tag(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 2, MODEL_TYPE, 0, 1, 1, LINEAR_UNIT, 0, 1, 9001][..])?;
        image.write_data(&self.floats().collect::<Vec<_>>())?;
        Ok(bytes.into_inner())
    }
}

/// The extension and bytes of a file that reads back as the same terrain, with no options.
pub(crate) fn write_whole(heightmap: &Heightmap) -> Option<(&'static str, Vec<u8>)> {
    match (heightmap.scale(), &heightmap.samples) {
        (HeightScale::Elevation { .. }, _) => Some(("tif", heightmap.geotiff().ok()?)),
        (_, Samples::Floats(_)) => Some(("exr", heightmap.exr()?)),
        _ => Some(("png", heightmap.png(heightmap.words([0.0, 1.0]))?)),
    }
}
