//! Pixels, and reading them from files.

mod blocks;
mod compressed;
mod cube;
mod ktx_metadata;

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use glam::Vec4;
use image::codecs::openexr::OpenExrEncoder;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader};
use orogen_core::progress::Reading;
use orogen_core::{Asset, AssetFile, Assets, Error, Result};
use rayon::prelude::*;

pub use blocks::{BlockFormat, Blocks};

use crate::Color;

/// The pixels of an [`Image`]: red, green, blue and opacity, row by row from the top left.
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Eight bits a channel. They are sRGB when used as colour, and unconverted when used as data.
    Bytes(Vec<[u8; 4]>),
    /// Linear, as in `.hdr` and `.exr`.
    Floats(Vec<[f32; 4]>),
    /// Block-compressed, from a DDS or KTX2 file with mipmaps. [`Image::unpacked`] decodes them to bytes.
    Blocks(Blocks),
}

/// A grid of pixels: PNG, JPEG, WebP, BMP, TGA, TIFF, HDR, EXR, DDS or KTX2. A [`Texture`](crate::Texture) says how to sample one.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The `width` × `height` pixels.
    pub pixels: Pixels,
}

impl Image {
    /// The file extensions of images.
    pub const EXTENSIONS: [&str; 13] =
        ["png", "jpg", "jpeg", "bmp", "tga", "tif", "tiff", "webp", "hdr", "exr", "ktx2", "dds", "cube"];
    /// The longest side of an image, in pixels.
    pub const MAX_SIDE: u32 = 16_384;

    /// An sRGB image whose colour at each column and row is what `paint` gives.
    pub fn from_fn(width: u32, height: u32, paint: impl Fn(u32, u32) -> Color + Sync) -> Self {
        Self::from_bytes_fn(width, height, |x, y| paint(x, y).to_srgb_bytes())
    }

    /// An image of exactly the bytes that `paint` returns, for a normal map or other data.
    pub fn from_bytes_fn(width: u32, height: u32, paint: impl Fn(u32, u32) -> [u8; 4] + Sync) -> Self {
        Self { width, height, pixels: Pixels::Bytes(fill(width, height, paint)) }
    }

    /// A floating-point image, which keeps light brighter than 1.
    pub fn hdr_from_fn(width: u32, height: u32, paint: impl Fn(u32, u32) -> Color + Sync) -> Self {
        Self { width, height, pixels: Pixels::Floats(fill(width, height, |x, y| paint(x, y).to_vec4().to_array())) }
    }

    /// The option for [`Assets::load_file_with`] that ignores a photograph's EXIF orientation. A model's texture
    /// coordinates expect the image as it is stored.
    pub const AS_STORED: &str = "as stored";

    /// Decodes the bytes of an image file, ignoring any EXIF orientation. `name` is used in errors.
    pub fn decode(bytes: &[u8], name: &Path) -> Result<Self> {
        Self::from_bytes(bytes, name, false)
    }

    /// Returns the image with its [`Blocks`] decoded, if it has them. Invalid blocks give an image with no pixels.
    pub fn unpacked(&self) -> Cow<'_, Self> {
        let Pixels::Blocks(Blocks { format, levels }) = &self.pixels else { return Cow::Borrowed(self) };
        let first = levels.first().filter(|_| self.check().is_ok());
        let plain = first.and_then(|bytes| compressed::texels(&bytes[..], self.size(), format.for_decoder()).ok());
        Cow::Owned(plain.map_or(Self { pixels: Pixels::Bytes(Vec::new()), ..*self }, Self::from_decoded))
    }

    /// Estimates the image's mean colour in linear light, weighting each pixel by its opacity.
    pub fn mean_color(&self) -> Color {
        const SAMPLES: u32 = 1024;

        let small = self.smallest_level();
        let image = small.as_ref().unwrap_or(self).unpacked();
        let count = u64::from(image.width) * u64::from(image.height);
        // Golden-ratio steps do not alias with patterns in the image.
        let pixel = |sample: u32| {
            let index = ((u64::from(sample.wrapping_mul(0x9e37_79b9)) * count) >> 32) as usize;
            match &image.pixels {
                Pixels::Bytes(pixels) => pixels.get(index).map(|pixel| Color::from_srgb_bytes(*pixel).to_vec4()),
                Pixels::Floats(pixels) => pixels.get(index).map(|pixel| Vec4::from(*pixel)).filter(|it| it.is_finite()),
                Pixels::Blocks(_) => None,
            }
        };
        let sum: Vec4 = (0..SAMPLES).filter_map(pixel).map(|pixel| pixel.with_w(1.0) * pixel.w).sum();
        Color::from((sum / sum.w.max(1e-6)).with_w(sum.w / SAMPLES as f32).to_array())
    }

    /// The smallest mipmap of [`Blocks`] that is still whole blocks.
    fn smallest_level(&self) -> Option<Self> {
        let Pixels::Blocks(Blocks { format, levels }) = &self.pixels else { return None };
        let level =
            ((self.width | self.height).trailing_zeros().saturating_sub(2) as usize).min(levels.len().checked_sub(1)?);
        let pixels = Pixels::Blocks(Blocks { format: *format, levels: levels[level..].to_vec() });
        Some(Self { width: self.width >> level, height: self.height >> level, pixels })
    }

    fn size(&self) -> dds::Size {
        dds::Size::new(self.width, self.height)
    }

    fn read(file: &AssetFile, _: &Assets, options: &str) -> Result<Self> {
        if orogen_core::files::extension(file) == "cube" {
            return cube::read(&file.read_text()?, file);
        }
        Self::from_bytes(&file.read()?, file, options != Self::AS_STORED)
    }

    fn from_bytes(bytes: &[u8], name: &Path, is_turned: bool) -> Result<Self> {
        if let Some(image) = compressed::keep(bytes) {
            return Ok(image);
        }
        let (mut image, orientation) = decode_bytes(bytes, name, Self::MAX_SIDE)?;
        if is_turned {
            image.apply_orientation(orientation);
        }
        Ok(Self::from_decoded(image))
    }

    fn from_decoded(image: DynamicImage) -> Self {
        let (width, height) = (image.width(), image.height());
        let pixels = match image {
            DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) => {
                Pixels::Floats(image.into_rgba32f().as_chunks().0.to_vec())
            }
            _ => Pixels::Bytes(image.into_rgba8().as_chunks().0.to_vec()),
        };
        Self { width, height, pixels }
    }
}

/// Calls `paint` for each pixel, in parallel. An image that is too large gets no pixels, and its `check` says why.
fn fill<T: Send>(width: u32, height: u32, paint: impl Fn(u32, u32) -> T + Sync) -> Vec<T> {
    let count = if width.max(height) <= Image::MAX_SIDE { width * height } else { 0 };
    (0..count).into_par_iter().map(|index| paint(index % width, index / width)).collect()
}

impl Asset for Image {
    const KIND: &'static str = "image";
    const READ: Option<orogen_core::Reader<Self>> = Some(Self::read);

    fn memory_size(&self) -> Option<usize> {
        Some(match &self.pixels {
            Pixels::Bytes(pixels) => size_of_val(&pixels[..]),
            Pixels::Floats(pixels) => size_of_val(&pixels[..]),
            Pixels::Blocks(blocks) => blocks.levels.iter().map(Vec::len).sum(),
        })
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        self.check().ok()?;
        // Each encoder is named, as choosing one by its format would link all of them into every game.
        let (mut bytes, width, height) = (Cursor::new(Vec::new()), self.width, self.height);
        let (extension, written) = match &self.pixels {
            Pixels::Bytes(pixels) => (
                "png",
                PngEncoder::new(&mut bytes).write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8),
            ),
            Pixels::Floats(pixels) => {
                let encoder = OpenExrEncoder::new(&mut bytes);
                ("exr", encoder.write_image(bytemuck::cast_slice(pixels), width, height, ExtendedColorType::Rgba32F))
            }
            Pixels::Blocks(_) => return self.unpacked().to_file(),
        };
        written.ok().map(|()| (extension, bytes.into_inner()))
    }

    fn check(&self) -> Result<(), String> {
        let Self { width, height, .. } = *self;
        let count = match &self.pixels {
            Pixels::Bytes(pixels) => pixels.len(),
            Pixels::Floats(pixels) => pixels.len(),
            Pixels::Blocks(blocks) if blocks.fit(self.size()) => width as usize * height as usize,
            Pixels::Blocks(_) => {
                return Err(format!("its blocks are not those of {width} × {height} pixels, in multiples of 4"));
            }
        };
        if width.min(height) == 0 || width.max(height) > Self::MAX_SIDE {
            return Err(format!("it is {width} × {height} pixels, and a side must be 1 to {}", Self::MAX_SIDE));
        }
        if count != (width * height) as usize {
            return Err(format!("it is {width} × {height} but has {count} pixels"));
        }
        Ok(())
    }
}

/// Decodes an image file at its own bit depth, and returns it with its EXIF orientation. The format is detected from
/// the content. A side longer than `max_side` is an error, which is found before decoding.
pub fn decode_image(file: &AssetFile, max_side: u32) -> Result<(DynamicImage, Orientation)> {
    decode_bytes(&file.read()?, file, max_side)
}

fn decode_bytes(bytes: &[u8], path: &Path, max_side: u32) -> Result<(DynamicImage, Orientation)> {
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(cause) => Error::in_file(
            path,
            format!(
                "not an image that can be read ({cause}); use PNG, JPEG, WebP, BMP, TGA, TIFF, HDR, EXR, DDS or KTX2"
            ),
        ),
        error => Error::in_file(path, damaged(error)),
    };

    if let Some(outcome) = compressed::decode(bytes, max_side) {
        return outcome
            .map(|image| (image, Orientation::NoTransforms))
            .map_err(|message| Error::in_file(path, message));
    }
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path)).map_err(failed)?;
    let mut reader = ImageReader::with_format(Reading::new(path, bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(u64::from(max_side).pow(2) * 16);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    check_size(decoder.dimensions(), max_side).map_err(|message| Error::in_file(path, message))?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(Error::in_file(path, damaged("its end is missing")));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder).map_err(failed)?, orientation))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the image is truncated or damaged ({cause}); copy or export it again")
}

fn check_size((width, height): (u32, u32), max_side: u32) -> Result<(), String> {
    if width.min(height) == 0 || width.max(height) > max_side {
        return Err(format!("it is {width} × {height} pixels, and the limit is {max_side} on a side"));
    }
    Ok(())
}

/// Whether a JPEG reaches its end marker. The decoder fills what is missing with grey and says nothing.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    while let Some(at) = bytes.iter().position(|&byte| byte == 0xff) {
        let skip = match bytes[at + 1..] {
            [0xd9, ..] => return true,
            // A segment with a length is skipped whole: it may hold a thumbnail with its own end.
            [0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
        bytes = bytes.get(at + skip..).unwrap_or_default();
    }
    false
}
