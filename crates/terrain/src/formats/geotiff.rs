//! TIFF and GeoTIFF: the first band of the first image, read a strip or a tile at a time.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use orogen_core::progress::Task;
use orogen_core::{Error, Result};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::geokeys::Georeferencing;
use super::{Raster, colored, damaged, lzw};
use crate::HeightScale;
use crate::heightmap::check_size;
use crate::samples::Samples;

pub(super) type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => Error::new(format!(
            "this kind of TIFF cannot be read ({cause}); save it uncompressed, or with LZW or deflate"
        )),
        error => damaged(error),
    }
}

pub(super) fn read(bytes: &[u8], path: &Path, notes: &mut Vec<String>) -> Result<Raster> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(failed)?;
    let size = UVec2::from(tiff.dimensions().map_err(failed)?);
    check_size(size)?;
    // One strip may be the whole image, in up to four bands of doubles.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits.decoding_buffer_size.max(size.element_product() as usize * 32);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let most_bytes = limits.decoding_buffer_size;
    let mut tiff = tiff.with_limits(limits);

    let (bits, is_color) = match tiff.colortype().map_err(failed)? {
        ColorType::Gray(bits) | ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, .. } => (bits, false),
        ColorType::RGB(bits) | ColorType::RGBA(bits) => (bits, true),
        other => return Err(Error::new(format!("its pixels are {other:?}, not heights; save it as grey"))),
    };
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(Error::new(format!("its samples have {bits} bits; save it with 8, 16 or 32")));
    }
    let mut tag = |tag| {
        Ok::<_, Error>(
            tiff.find_tag_unsigned_vec::<u16>(tag).map_err(failed)?.and_then(|values| values.first().copied()),
        )
    };
    let (format, is_planar) = (tag(Tag::SampleFormat)?.unwrap_or(1), tag(Tag::PlanarConfiguration)? == Some(2));
    let (is_unsigned, is_float) = (format == 1, format == 3);
    let lzw = match tag(Tag::Compression)? {
        Some(5) => Some(lzw::Layout {
            samples_per_pixel: if is_planar { 1 } else { tag(Tag::SamplesPerPixel)?.unwrap_or(1).into() },
            sample_bytes: usize::from(bits / 8),
            sample_format: format,
            predictor: tag(Tag::Predictor)?.unwrap_or(1),
            is_big_endian: bytes.starts_with(b"MM"),
            white_is_zero: tag(Tag::PhotometricInterpretation)? == Some(0),
            width: tiff.chunk_dimensions().0 as usize,
        }),
        _ => None,
    };
    let nodata = tiff
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .and_then(|text| text.trim().parse::<f64>().ok())
        .map(|nodata| nodata as f32);
    let georeferencing = Georeferencing::read(&mut tiff, size, notes)?;

    let count = size.element_product() as usize;
    let mut samples = match bits {
        8 | 16 if is_unsigned => Samples::Unsigned(vec![0; count]),
        8 | 16 if !is_float => Samples::Signed(vec![0; count]),
        _ => Samples::Floats(vec![0.0; count]),
    };
    let chunks = Chunks { file: bytes, lzw, most_bytes, is_color, is_planar, empty: nodata.unwrap_or(0.0) };
    read_chunks(&mut tiff, size, &mut samples, &chunks, path)?;

    let (scale, may_be_image) = match &georeferencing {
        Some(georeferencing) => (georeferencing.scale, false),
        None if is_unsigned && bits <= 16 => (HeightScale::Image { full_scale: f64::from((1u32 << bits) - 1) }, false),
        None => (HeightScale::metres(None), is_float),
    };
    if georeferencing.is_some_and(|georeferencing| georeferencing.is_south_up) {
        samples.flip_rows(size.x as usize);
        notes.push("its rows run from the south, and were turned over so that row 0 is the north".into());
    }
    Ok(Raster { size, samples, scale, nodata, may_be_image })
}

/// How the strips or tiles are stored.
struct Chunks<'a> {
    file: &'a [u8],
    lzw: Option<lzw::Layout>,
    /// The most that one may unpack to.
    most_bytes: usize,
    /// The first three bands must be equal.
    is_color: bool,
    /// Each band has chunks of its own, after those of the one before.
    is_planar: bool,
    /// The value of one that is left out.
    empty: f32,
}

fn read_chunks(tiff: &mut Tiff, size: UVec2, samples: &mut Samples, stored: &Chunks, path: &Path) -> Result {
    let chunk_size = UVec2::from(tiff.chunk_dimensions()).max(UVec2::ONE);
    let chunks = UVec2::new(size.x.div_ceil(chunk_size.x), size.y.div_ceil(chunk_size.y));
    let tags = match tiff.get_chunk_type() {
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
    };
    let [offsets, lengths] = tags.map(|tag| tiff.get_tag_u64_vec(tag).map_err(failed));
    let (offsets, lengths) = (offsets?, lengths?);
    let packed = |index: usize| stored.file.get(*offsets.get(index)? as usize..)?.get(..*lengths.get(index)? as usize);

    let planes = if stored.is_color && stored.is_planar { 3 } else { 1 };
    let task = Task::reading(path, (chunks.element_product() * planes).into());
    for index in 0..chunks.element_product() * planes {
        task.advance(1);
        let (plane, chunk) = (index / chunks.element_product(), index % chunks.element_product());
        let corner = UVec2::new(chunk % chunks.x, chunk / chunks.x) * chunk_size;
        let extent = chunk_size.min(size - corner);
        let area = extent.element_product() as usize;
        // GDAL leaves out chunks that hold nothing but voids.
        let is_left_out = lengths.get(index as usize) == Some(&0);
        let values = if is_left_out {
            DecodingResult::F32(vec![stored.empty; area])
        } else if let Some(lzw) = &stored.lzw {
            let packed = packed(index as usize).ok_or_else(|| damaged("a strip or tile lies past its end"))?;
            DecodingResult::F32(lzw.decode(packed, extent, stored.most_bytes)?)
        } else {
            tiff.read_chunk(index).map_err(failed)?
        };
        let (length, value) = as_floats(&values);
        let stride = if stored.is_planar { 1 } else { length / area };
        if stride == 0 || length < area {
            return Err(damaged("a strip or tile is too short"));
        }
        for pixel in 0..area {
            let at = corner + UVec2::new(pixel as u32 % extent.x, pixel as u32 / extent.x);
            let (place, height) = ((at.y * size.x + at.x) as usize, value(pixel * stride));
            if plane == 0 {
                samples.set(place, height);
            }
            let differs = |other: f32| other.to_bits() != samples.get(place).to_bits();
            if stored.is_color && (0..stride.min(3)).any(|band| differs(value(pixel * stride + band))) {
                return Err(Error::new(format!("{}; save the heights as one band", colored(place, size))));
            }
        }
    }
    Ok(())
}

/// How many values there are, and a way to get each.
fn as_floats(values: &DecodingResult) -> (usize, Box<dyn Fn(usize) -> f32 + '_>) {
    macro_rules! by_cast {
        ($($variant:ident)*) => {
            match values {
                $(DecodingResult::$variant(list) => (list.len(), Box::new(|index| list[index] as f32)),)*
                DecodingResult::F16(list) => (list.len(), Box::new(|index| list[index].to_f32())),
            }
        };
    }
    by_cast!(U8 U16 U32 U64 I8 I16 I32 I64 F32 F64)
}
