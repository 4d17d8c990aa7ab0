//! Decompressing one strip or tile of a TIFF.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use image::codecs::jpeg::JpegDecoder;
use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat};
use lerc::SampleData;
use orogen_core::{Error, Result};
use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};

use super::tags::{Tags, unsupported};
use crate::formats::parsing::damaged;

const LERC_PARAMETERS: u16 = 50674;

pub(super) enum Codec {
    None,
    Lzw,
    PackBits,
    Stream(Stream),
    /// Esri's Limited Error Raster Compression, which may be compressed once more.
    Lerc(Option<Stream>),
    /// The tables are the start of a JPEG file that all chunks share.
    Jpeg {
        tables: Vec<u8>,
    },
    WebP,
}

/// A general-purpose compression format.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Deflate,
    Zstandard,
    Xz,
}

/// The size of a chunk in pixels, with any overhang.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: usize,
    pub height: usize,
    /// How many of its rows are in the image.
    pub rows: usize,
    pub bands: usize,
    /// The bits in one sample.
    pub bits: usize,
}

impl Shape {
    pub fn row_bytes(self) -> usize {
        (self.width * self.bands * self.bits).div_ceil(8)
    }

    /// Checks the size that a chunk states for itself, before memory is allocated for it.
    fn check(self, width: u32, height: u32) -> Result {
        let fits = width as usize == self.width && (self.rows..=self.height).contains(&(height as usize));
        if fits { Ok(()) } else { Err(wrong_size()) }
    }
}

fn wrong_size() -> Error {
    damaged("a strip or tile has the wrong size")
}

impl Codec {
    pub fn of(tags: &mut Tags) -> Result<Self> {
        Ok(match tags.integer(Tag::Compression)?.unwrap_or(1) {
            1 => Self::None,
            5 => Self::Lzw,
            7 => Self::Jpeg { tables: tags.bytes(Tag::JPEGTables)? },
            8 | 32946 => Self::Stream(Stream::Deflate),
            32773 => Self::PackBits,
            34887 => Self::Lerc(match tags.integers(Tag::from_u16_exhaustive(LERC_PARAMETERS))?.get(1) {
                Some(1) => Some(Stream::Deflate),
                Some(2) => Some(Stream::Zstandard),
                _ => None,
            }),
            34925 => Self::Stream(Stream::Xz),
            34926 | 50000 => Self::Stream(Stream::Zstandard),
            50001 => Self::WebP,
            other => return Err(unsupported(format_args!("its compression is number {other}"))),
        })
    }

    /// Whether the predictor tag applies. With the other codecs, libtiff ignores it.
    pub fn has_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Stream(_))
    }

    /// The bytes of the chunk's rows that are in the image, and perhaps more.
    pub fn unpack<'a>(&self, packed: &'a [u8], shape: Shape) -> Result<Cow<'a, [u8]>> {
        let length = shape.row_bytes() * shape.rows;
        let bytes: Cow<[u8]> = match self {
            Self::None => packed.into(),
            Self::Lzw => lzw(packed, length)?.into(),
            Self::PackBits => pack_bits(packed, length).into(),
            Self::Stream(stream) => stream.unpack(packed, length)?.into(),
            Self::Lerc(None) => lerc(packed, shape)?.into(),
            // At worst, LERC stores the samples as they are, with a mask and a header for each band.
            Self::Lerc(Some(stream)) => {
                lerc(&stream.unpack(packed, 2 * shape.row_bytes() * shape.height + 1024 * shape.bands)?, shape)?.into()
            }
            Self::Jpeg { tables } => {
                // The tables' end marker and the chunk's start marker are dropped where the two meet.
                let parts = tables.strip_suffix(b"\xff\xd9").zip(packed.get(2..));
                let file = parts.map_or(packed.to_vec(), |(tables, rest)| [tables, rest].concat());
                picture(&file, ImageFormat::Jpeg, shape)?.into()
            }
            Self::WebP => picture(packed, ImageFormat::WebP, shape)?.into(),
        };
        if bytes.len() < length { Err(damaged("a strip or tile is too short")) } else { Ok(bytes) }
    }
}

impl Stream {
    /// Unpacks at most `limit` bytes.
    fn unpack(self, packed: &[u8], limit: usize) -> Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            Self::Zstandard => Box::new(ruzstd::StreamingDecoder::new(packed).map_err(damaged)?),
            Self::Xz => {
                let decoder = xz4rust::XzDecoder::in_heap_with_alloc_dict_size(0, xz4rust::DICT_SIZE_PROFILE_9);
                let buffer = const { std::num::NonZero::new(8192).unwrap() };
                Box::new(xz4rust::XzReader::new_with_buffer_size_and_decoder(
                    Cursor::new(packed.to_vec()),
                    buffer,
                    decoder,
                ))
            }
        };
        let mut bytes = Vec::with_capacity(limit);
        reader.take(limit as u64).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}

/// Unpacks at most `length` bytes. What follows is not looked at, because many writers leave out the end code.
fn lzw(mut packed: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
    let (mut bytes, mut filled) = (vec![0; length], 0);
    loop {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        (packed, filled) = (&packed[step.consumed_in..], filled + step.consumed_out);
        if filled == length || !matches!(step.status.map_err(damaged)?, LzwStatus::Ok) {
            bytes.truncate(filled);
            return Ok(bytes);
        }
    }
}

/// Each run starts with a signed byte n. Then come n + 1 literal bytes, or one byte to repeat 1 − n times.
fn pack_bits(mut packed: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length);
    while let ([header, rest @ ..], true) = (packed, bytes.len() < length) {
        let taken = match *header {
            0..128 => rest.len().min(usize::from(*header) + 1),
            128 => 0,
            _ => rest.len().min(1),
        };
        let repeats = if *header > 128 { 257 - usize::from(*header) } else { 1 };
        (0..repeats).for_each(|_| bytes.extend(&rest[..taken]));
        packed = &rest[taken..];
    }
    bytes
}

/// libtiff uses LERC's mask for the NaNs among floats, and for an alpha band of bytes.
fn lerc(blob: &[u8], shape: Shape) -> Result<Vec<u8>> {
    let info = lerc::decode_info(blob).map_err(damaged)?;
    shape.check(info.width, info.height)?;
    if !(1..=shape.bands as u64).contains(&(u64::from(info.depth) * u64::from(info.bands))) {
        return Err(wrong_size());
    }
    let image = lerc::decode(blob).map_err(damaged)?;
    macro_rules! interleaved {
        ($($variant:ident: $masked:expr),*) => {
            match &image.data {
                $(SampleData::$variant(values) => interleave(&image, shape, |index, is_valid| {
                    values.get(index).map(|value| if is_valid { *value } else { $masked }.to_le_bytes())
                }),)*
            }
        };
    }
    interleaved!(I8: 0, U8: 0, I16: 0, U16: 0, I32: 0, U32: 0, F32: f32::NAN, F64: f64::NAN).ok_or_else(wrong_size)
}

/// Lays a LERC image out as TIFF does. `sample` gives the bytes of a value by its index and its bit of the mask.
fn interleave<const N: usize>(
    image: &lerc::Image,
    shape: Shape,
    sample: impl Fn(usize, bool) -> Option<[u8; N]>,
) -> Option<Vec<u8>> {
    let (pixels, depth) = (shape.width * image.height as usize, image.depth as usize);
    let mut bytes = (8 * N == shape.bits).then(|| Vec::with_capacity(shape.row_bytes() * shape.rows))?;
    for (pixel, band) in (0..shape.width * shape.rows).flat_map(|pixel| (0..shape.bands).map(move |band| (pixel, band)))
    {
        let plane = band / depth;
        let is_valid =
            image.valid_masks.get(plane).or(image.valid_masks.last()).is_none_or(|mask| mask.is_valid(pixel));
        bytes.extend(match plane < image.bands as usize {
            true => sample((plane * pixels + pixel) * depth + band % depth, is_valid)?,
            false => [if is_valid { 255 } else { 0 }; N],
        });
    }
    Some(bytes)
}

fn picture(file: &[u8], format: ImageFormat, shape: Shape) -> Result<Vec<u8>> {
    // Not `ImageReader`, which would link a second copy of every other decoder.
    let decoder: Box<dyn ImageDecoder> = match format {
        ImageFormat::WebP => Box::new(WebPDecoder::new(Cursor::new(file)).map_err(damaged)?),
        _ => Box::new(JpegDecoder::new(Cursor::new(file)).map_err(damaged)?),
    };
    let (width, height) = decoder.dimensions();
    shape.check(width, height)?;
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    match (shape.bands, shape.bits) {
        (1, 8) => Ok(image.into_luma8().into_raw()),
        (3, 8) => Ok(image.into_rgb8().into_raw()),
        (4, 8) if format == ImageFormat::WebP => Ok(image.into_rgba8().into_raw()),
        (bands, bits) => Err(unsupported(format_args!("it is {format:?} with {bands} bands of {bits} bits"))),
    }
}
