//! Ordinary images: grey levels, or elevations packed into colours.

use glam::UVec2;
use image::{DynamicImage, GenericImageView, ImageFormat};
use orogen_core::{AssetFile, Error, Result};
use orogen_scene::decode_image;

use super::parsing::{colored, grey_tolerance};
use super::{Encoding, Raster};
use crate::HeightScale;
use crate::map_size::MAX_SIDE;
use crate::samples::Samples;
use crate::voids::Voids;

pub(super) fn read(path: &AssetFile, encoding: Option<Encoding>) -> Result<Raster> {
    let (image, _) = decode_image(path, MAX_SIDE)?;
    let size = UVec2::new(image.width(), image.height());
    let is_jpeg = ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Jpeg);
    if let Some(encoding) = encoding {
        if is_jpeg {
            return Err(Error::new(
                "JPEG changes colours slightly, which makes packed heights jump by hundreds of metres; use the PNG",
            ));
        }
        let heights = image.into_rgba8().pixels().map(|pixel| unpack(pixel.0, encoding)).collect();
        return Ok(Raster::new(size, Samples::Floats(heights), HeightScale::metres(None)));
    }

    let channels = usize::from(image.color().channel_count());
    let is_transparent = |index: usize| image.get_pixel(index as u32 % size.x, index as u32 / size.x)[3] == 0;
    let transparent = match image.color().has_alpha() {
        true => Voids::find(size.element_product() as usize, is_transparent),
        false => Voids::default(),
    };
    let tolerance = |full_scale| grey_tolerance(full_scale, is_jpeg) as u16;
    let (levels, full_scale) = match image {
        DynamicImage::ImageLuma16(grey) => (grey.into_raw(), 65535.0),
        image => match (image.as_flat_samples_u8(), image.as_flat_samples_u16()) {
            (Some(bytes), _) => (grey_levels(bytes.samples, channels, size, tolerance(255.0))?, 255.0),
            (_, Some(words)) => (grey_levels(words.samples, channels, size, tolerance(65535.0))?, 65535.0),
            _ => {
                return Err(Error::new(
                    "its samples are floating-point, which its name doesn't say; if it is EXR, end the name in .exr",
                ));
            }
        },
    };
    Ok(Raster { transparent, ..Raster::new(size, Samples::Unsigned(levels), HeightScale::Image { full_scale }) })
}

/// Decodes a colour to metres. Black and transparent pixels are voids, since tile sets mark missing data that way.
fn unpack([red, green, blue, alpha]: [u8; 4], encoding: Encoding) -> f32 {
    match f64::from(u32::from_be_bytes([0, red, green, blue])) {
        packed if packed == 0.0 || alpha == 0 => f32::NAN,
        packed if encoding == Encoding::Terrarium => (packed / 256.0 - 32768.0) as f32,
        packed => (packed / 10.0 - 10000.0) as f32,
    }
}

/// Returns the first channel of each pixel, or an error if a pixel is not grey.
fn grey_levels<T: Copy + Into<u16>>(samples: &[T], channels: usize, size: UVec2, tolerance: u16) -> Result<Vec<u16>> {
    let colors = if channels < 3 { 1 } else { 3 };
    let is_grey =
        |pixel: &[T]| pixel[1..colors].iter().all(|&other| other.into().abs_diff(pixel[0].into()) <= tolerance);
    let Some(index) = samples.chunks(channels).position(|pixel| !is_grey(pixel)) else {
        return Ok(samples.chunks(channels).map(|pixel| pixel[0].into()).collect());
    };
    // Guess the encoding from the range of red that each has between the deepest sea and the highest peak.
    let all_red_within =
        |reds: std::ops::RangeInclusive<u16>| samples.chunks(channels).all(|pixel| reds.contains(&pixel[0].into()));
    let likely = match (all_red_within(85..=162), all_red_within(0..=2)) {
        (true, _) => " (it looks like `terrarium`)",
        (_, true) => " (it looks like `terrain-rgb`)",
        _ => "",
    };
    Err(Error::new(format!(
        "{}; if it is a map tile, set `encoding` (--encoding) to `terrarium` or `terrain-rgb`{likely}, and otherwise save it as grey",
        colored(index, size)
    )))
}
