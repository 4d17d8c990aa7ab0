//! Prepared tiles: cloud-optimised GeoTIFFs, which can be read one block at a time at any of their overviews.
//!
//! They hold heights in metres, as 16-bit integers where that loses nothing and otherwise as floats. The blocks are
//! deflated, with horizontal differencing. The engine's metadata is JSON in the `ImageDescription` tag.

use std::io::{Cursor, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use glam::{DAffine2, DVec2, UVec2};
use orogen_core::{AssetFile, Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::Region;
use crate::geo::StoredGeoreference;
use crate::rect::CORNERS;

pub(super) const BLOCK: u32 = 256;
/// The tags of every overview lie within this many bytes.
const HEADER_BYTES: u64 = 128 << 10;
const VOID: i16 = i16::MIN;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Description {
    /// The version of this format.
    pub orogen: u32,
    pub site: StoredGeoreference,
    /// The lowest and highest height, in metres.
    pub range: [f32; 2],
    pub is_whole_metres: bool,
}

impl Description {
    pub const VERSION: u32 = 1;
}

pub(super) struct Overview {
    pub size: UVec2,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
}

pub(super) struct Cog {
    pub file: AssetFile,
    pub description: Description,
    /// From the full resolution down to a single sample.
    pub overviews: Vec<Overview>,
}

/// The samples of a block, without the padding past the tile's edge.
fn region_of(block: UVec2, size: UVec2) -> Region {
    Region { first: block * BLOCK, last: (block * BLOCK + BLOCK).min(size) - 1 }
}

fn blocks_of(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(BLOCK))
}

impl Cog {
    /// Returns `None` if the file is not a prepared tile, or is incomplete. These reads bypass the file tracing of
    /// exports.
    pub fn open(file: &AssetFile) -> Option<Self> {
        let length = file.source().metadata(file).ok()?.length;
        let mut decoder = Decoder::new(Cursor::new(file.source().read_range(file, 0..HEADER_BYTES).ok()?)).ok()?;
        let description: Description =
            serde_json::from_str(&decoder.get_tag_ascii_string(Tag::ImageDescription).ok()?).ok()?;
        let mut size = UVec2::from(decoder.dimensions().ok()?);
        crate::map_size::check_size(size).ok()?;
        let mut overviews = Vec::new();
        loop {
            let [offsets, lengths] =
                [Tag::TileOffsets, Tag::TileByteCounts].map(|tag| decoder.get_tag_u64_vec(tag).ok());
            let (offsets, lengths, count) = (offsets?, lengths?, blocks_of(size).element_product() as usize);
            let is_within = |(offset, bytes): (&u64, &u64)| *bytes < 1 << 20 && offset.saturating_add(*bytes) <= length;
            ([offsets.len(), lengths.len()] == [count; 2] && offsets.iter().zip(&lengths).all(is_within))
                .then_some(())?;
            overviews.push(Overview { size, offsets, lengths });
            if size == UVec2::ONE {
                let is_sound = description.orogen == Description::VERSION && description.range.is_sorted();
                return is_sound.then(|| Self { file: file.clone(), description, overviews });
            }
            size = (size + 1) / 2;
            decoder.next_image().ok()?;
        }
    }

    /// Reads a block's heights in metres, row by row, with NaN for voids.
    pub fn block(&self, overview: u32, block: UVec2) -> Result<Vec<f32>> {
        let Overview { size, offsets, lengths } = &self.overviews[overview as usize];
        let index = (block.y * blocks_of(*size).x + block.x) as usize;
        let packed = self.file.source().read_range(&self.file, offsets[index]..offsets[index] + lengths[index]);
        let packed = packed.map_err(|error| Error::in_file(&self.file, format!("cannot be read: {error}")))?;

        let width = if self.description.is_whole_metres { 2 } else { 4 };
        let (row_bytes, mut bytes) = (BLOCK as usize * width, Vec::new());
        let expected = BLOCK as usize * row_bytes;
        if ZlibDecoder::new(&packed[..]).take(expected as u64 + 1).read_to_end(&mut bytes).ok() != Some(expected) {
            return Err(Error::in_file(&self.file, "is damaged"));
        }
        let size = region_of(block, *size).size();
        let mut metres = Vec::with_capacity(size.element_product() as usize);
        for row in bytes.chunks(row_bytes).take(size.y as usize) {
            let mut word = 0u32;
            metres.extend(row.chunks(width).take(size.x as usize).map(|bytes| {
                word = word.wrapping_add(bytes.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte)));
                match word as i16 {
                    _ if width == 4 => f32::from_bits(word),
                    VOID => f32::NAN,
                    whole => whole.into(),
                }
            }));
        }
        Ok(metres)
    }
}

/// The bytes of a prepared tile. `metres` gives NaN for a void.
pub(super) fn write(description: &Description, size: UVec2, metres: impl Fn(UVec2) -> f32 + Sync) -> Vec<u8> {
    let is_whole = description.is_whole_metres;
    let mut images = vec![(size, compress(size, is_whole, &metres))];
    let (mut size, mut heights) = halve(size, &metres);
    loop {
        let at = |at: UVec2| heights[(at.y * size.x + at.x) as usize];
        images.push((size, compress(size, is_whole, &at)));
        if size == UVec2::ONE {
            break;
        }
        (size, heights) = halve(size, &at);
    }

    // The tags come first, and then the blocks from the smallest overview up. The tags' length doesn't depend on the
    // offsets.
    let start = header(description, &images, 0).len();
    let mut bytes = header(description, &images, start as u32);
    images.iter().rev().flat_map(|(_, blocks)| blocks).for_each(|block| bytes.extend(block));
    bytes
}

/// Downsamples by 2 with a box filter that ignores voids.
fn halve(size: UVec2, metres: &(impl Fn(UVec2) -> f32 + Sync)) -> (UVec2, Vec<f32>) {
    let half = (size + 1) / 2;
    let mean = |at: UVec2| {
        let four = CORNERS.map(|corner| metres((at * 2 + corner).min(size - 1))).into_iter().filter(|it| !it.is_nan());
        let (sum, count) = four.fold((0.0, 0.0), |(sum, count), height| (sum + f64::from(height), count + 1.0));
        (sum / count) as f32
    };
    let row = |y: u32| (0..half.x).map(move |x| mean(UVec2::new(x, y)));
    (half, (0..half.y).into_par_iter().flat_map_iter(row).collect())
}

fn compress(size: UVec2, is_whole: bool, metres: &(impl Fn(UVec2) -> f32 + Sync)) -> Vec<Vec<u8>> {
    let width = if is_whole { 2 } else { 4 };
    let block = |block: UVec2| {
        let (region, mut bytes) = (region_of(block, size), vec![0; (BLOCK * BLOCK) as usize * width]);
        for (y, row) in (region.first.y..=region.last.y).zip(bytes.chunks_mut(BLOCK as usize * width)) {
            let mut before = 0u32;
            for (x, out) in (region.first.x..=region.last.x).zip(row.chunks_mut(width)) {
                let word = match metres(UVec2::new(x, y)) {
                    height if height.is_nan() => {
                        if is_whole {
                            VOID as u32
                        } else {
                            f32::NAN.to_bits()
                        }
                    }
                    height if is_whole => (height + 0.5f32.copysign(height)) as i16 as u32,
                    height => height.to_bits(),
                };
                out.copy_from_slice(&word.wrapping_sub(std::mem::replace(&mut before, word)).to_le_bytes()[..width]);
            }
        }
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
    };
    Vec::from_iter(Region::of_size(blocks_of(size)).samples()).into_par_iter().map(block).collect()
}

/// A tag's number, TIFF's number for its type, its count, and its bytes.
type Entry = (u16, u16, usize, Vec<u8>);

fn shorts(tag: u16, values: &[u16]) -> Entry {
    (tag, 3, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

fn longs(tag: u16, values: &[u32]) -> Entry {
    (tag, 4, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

fn text(tag: u16, text: &str) -> Entry {
    (tag, 2, text.len() + 1, text.bytes().chain([0]).collect())
}

/// The `tiff` crate writes no tiled images, so the tags are laid out here. `start` is the offset of the first block.
fn header(description: &Description, images: &[(UVec2, Vec<Vec<u8>>)], start: u32) -> Vec<u8> {
    let mut bytes = b"II*\0\x08\0\0\0".to_vec();
    for (level, (size, blocks)) in images.iter().enumerate() {
        let lengths: Vec<_> = blocks.iter().map(|block| block.len() as u32).collect();
        let smaller = images[level + 1..].iter().flat_map(|(_, blocks)| blocks).map(|block| block.len() as u32);
        let next = |offset: &mut u32, length: &u32| Some(std::mem::replace(offset, *offset + length));
        let offsets: Vec<_> = lengths.iter().scan(start + smaller.sum::<u32>(), next).collect();
        let (bits, format, void) = if description.is_whole_metres { (16, 2, "-32768") } else { (32, 3, "nan") };
        let mut entries = vec![
            longs(Tag::NewSubfileType.to_u16(), &[(level > 0).into()]),
            longs(Tag::ImageWidth.to_u16(), &[size.x]),
            longs(Tag::ImageLength.to_u16(), &[size.y]),
            shorts(Tag::BitsPerSample.to_u16(), &[bits]),
            shorts(Tag::Compression.to_u16(), &[8]),
            shorts(Tag::PhotometricInterpretation.to_u16(), &[1]),
            shorts(Tag::SamplesPerPixel.to_u16(), &[1]),
            shorts(Tag::Predictor.to_u16(), &[2]),
            longs(Tag::TileWidth.to_u16(), &[BLOCK]),
            longs(Tag::TileLength.to_u16(), &[BLOCK]),
            longs(Tag::TileOffsets.to_u16(), &offsets),
            longs(Tag::TileByteCounts.to_u16(), &lengths),
            shorts(Tag::SampleFormat.to_u16(), &[format]),
            text(Tag::GdalNodata.to_u16(), void),
        ];
        if level == 0 {
            entries.extend(georeferencing(description));
        }
        entries.sort_by_key(|entry| entry.0);

        let (first_value, mut values) = (bytes.len() + 6 + 12 * entries.len(), Vec::new());
        bytes.extend((entries.len() as u16).to_le_bytes());
        for (tag, kind, count, mut value) in entries {
            if value.len() > 4 {
                let offset = (first_value + values.len()) as u32;
                values.append(&mut value);
                values.resize(values.len().next_multiple_of(2), 0);
                value.extend(offset.to_le_bytes());
            }
            value.resize(4, 0);
            bytes.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &value].concat());
        }
        let next = if level + 1 < images.len() { first_value + values.len() } else { 0 };
        bytes.extend((next as u32).to_le_bytes().into_iter().chain(values));
    }
    bytes
}

/// Returns the georeferencing tags. The GeoTIFF keys name the system only if it is longitude and latitude on the Earth.
/// Any other system is recorded only in the description.
fn georeferencing(description: &Description) -> [Entry; 3] {
    let [a, d, b, e, c, f] =
        (description.site.to_map() * DAffine2::from_translation(DVec2::splat(-0.5))).to_cols_array();
    let matrix = [a, b, 0.0, c, d, e, 0.0, f, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let keys: &[u16] = match description.site.is_earth_degrees() {
        true => &[1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326],
        false => &[1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3076, 0, 1, 9001],
    };
    [
        text(Tag::ImageDescription.to_u16(), &serde_json::json!(description).to_string()),
        (Tag::ModelTransformationTag.to_u16(), 12, 16, matrix.into_iter().flat_map(f64::to_le_bytes).collect()),
        shorts(Tag::GeoKeyDirectoryTag.to_u16(), keys),
    ]
}
