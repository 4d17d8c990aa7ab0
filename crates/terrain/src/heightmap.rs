//! A grid of heights, and reading one from an image.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma};
use orogen_core::{Asset, Assets, Error, Result};
use orogen_scene::decode_image;
use rayon::prelude::*;

use crate::quadtree::Quadtree;

/// A grid of height levels, exactly as an 8- or 16-bit grey image stores them. A
/// [`Terrain`](crate::Terrain) gives them a size in metres.
#[derive(Clone)]
pub struct Heightmap {
    size: UVec2,
    levels: Vec<u16>,
    full_scale: u16,
    pub(crate) quadtree: Quadtree,
}

impl Heightmap {
    /// The longest side, in samples.
    pub const MAX_SIDE: u32 = 16_385;

    /// A heightmap of 16-bit levels, row by row from the north-west corner.
    pub fn new(width: u32, height: u32, levels: Vec<u16>) -> Result<Self> {
        Self::with_full_scale(UVec2::new(width, height), levels, u16::MAX)
    }

    /// A heightmap whose level at each column and row is what `level` gives, from 0 to 1.
    pub fn from_fn(width: u32, height: u32, level: impl Fn(u32, u32) -> f32 + Sync) -> Result<Self> {
        check_size(UVec2::new(width, height))?;
        let levels =
            (0..width * height).into_par_iter().map(|i| (level(i % width, i / width) * 65535.0).round() as u16);
        Self::new(width, height, levels.collect())
    }

    fn with_full_scale(size: UVec2, levels: Vec<u16>, full_scale: u16) -> Result<Self> {
        check_size(size)?;
        if levels.len() != size.element_product() as usize {
            return Err(Error::new(format!(
                "a heightmap of {} × {} cannot have {} samples",
                size.x,
                size.y,
                levels.len()
            )));
        }
        Ok(Self { quadtree: Quadtree::new(size, &levels), size, levels, full_scale })
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The level that stands for the top of a terrain's `height_range`: 255 or 65,535.
    pub fn full_scale(&self) -> u16 {
        self.full_scale
    }

    /// The level at a column and row. Beyond the last, it is the last one's.
    #[inline]
    pub fn level(&self, column: u32, row: u32) -> u16 {
        self.levels[(row.min(self.size.y - 1) * self.size.x + column.min(self.size.x - 1)) as usize]
    }

    /// The lowest and the highest level in it.
    pub fn level_range(&self) -> [u16; 2] {
        self.quadtree.range(self.quadtree.root())
    }

    fn read(path: &Path, _: &Assets) -> Result<Self> {
        let (image, _) = decode_image(path, Self::MAX_SIDE)?;
        let size = UVec2::new(image.width(), image.height());
        let channels = usize::from(image.color().channel_count());
        // JPEG's colour conversion leaves grey a few levels off.
        let is_jpeg = ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Jpeg);
        let levels = match image {
            DynamicImage::ImageLuma16(grey) => Ok((grey.into_raw(), u16::MAX)),
            image => match (image.as_flat_samples_u8(), image.as_flat_samples_u16()) {
                (Some(bytes), _) => {
                    grey_levels(bytes.samples, channels, size, if is_jpeg { 4 } else { 0 }).map(|grey| (grey, 255))
                }
                (_, Some(words)) => grey_levels(words.samples, channels, size, 0).map(|grey| (grey, u16::MAX)),
                _ => Err(Error::new("its samples are floating-point; save it as a 16-bit grey PNG")),
            },
        };
        levels
            .and_then(|(levels, full_scale)| Self::with_full_scale(size, levels, full_scale))
            .map_err(|error| Error::in_file(path, error))
    }
}

fn check_size(size: UVec2) -> Result {
    if size.min_element() < 2 || size.max_element() > Heightmap::MAX_SIDE {
        let limit = Heightmap::MAX_SIDE;
        return Err(Error::new(format!(
            "the heightmap is {} × {} samples, and a side must be 2 to {limit}",
            size.x, size.y
        )));
    }
    Ok(())
}

/// The first channel of each pixel, provided that the others say the same.
fn grey_levels<T: Copy + Into<u16>>(samples: &[T], channels: usize, size: UVec2, tolerance: u16) -> Result<Vec<u16>> {
    let colors = if channels < 3 { 1 } else { 3 };
    let is_grey =
        |pixel: &[T]| pixel[1..colors].iter().all(|&other| other.into().abs_diff(pixel[0].into()) <= tolerance);
    if let Some(index) = samples.chunks(channels).position(|pixel| !is_grey(pixel)) {
        let (column, row) = (index as u32 % size.x, index as u32 / size.x);
        return Err(Error::new(format!(
            "the pixel at column {column}, row {row} is coloured, so its height is unclear; save the heights as a grey image"
        )));
    }
    Ok(samples.chunks(channels).map(|pixel| pixel[0].into()).collect())
}

impl Asset for Heightmap {
    const KIND: &'static str = "heightmap";
    const READ: Option<fn(&Path, &Assets) -> Result<Self>> = Some(Self::read);

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        let widened: Vec<u16> = self.levels.iter().map(|level| level * (u16::MAX / self.full_scale)).collect();
        let mut bytes = Cursor::new(Vec::new());
        ImageBuffer::<Luma<u16>, _>::from_raw(self.size.x, self.size.y, widened)?
            .write_to(&mut bytes, ImageFormat::Png)
            .ok()?;
        Some(("png", bytes.into_inner()))
    }
}
