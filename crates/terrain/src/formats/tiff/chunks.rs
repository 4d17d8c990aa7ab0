//! Reading one band of a TIFF image from its strips or tiles, on all cores.

use glam::UVec2;
use orogen_core::Result;
use orogen_core::progress::Task;
use rayon::prelude::*;
use tiff::tags::Tag;

use super::codecs::{Codec, Shape};
use super::tags::{Tags, failed, unsupported};
use crate::formats::parsing::damaged;
use crate::formats::sample_type::{NumberKind, SampleType};
use crate::map_size::check_size;
use crate::samples::Samples;
use crate::voids::Voids;

/// The strips or tiles of one image.
pub(super) struct Chunks<'a> {
    file: &'a [u8],
    pub size: UVec2,
    pub bands: usize,
    pub sample: SampleType,
    chunk_size: UVec2,
    /// Each band has chunks of its own, after those of the band before.
    is_planar: bool,
    codec: Codec,
    /// The TIFF predictor: 1 is none, 2 is horizontal differencing, and 3 is floating point.
    predictor: u64,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    /// The first band's value in a chunk that is left out of the file.
    empty: f32,
}

impl<'a> Chunks<'a> {
    pub fn new(tags: &mut Tags<'a>, empty: f32) -> Result<Self> {
        let size = UVec2::from(tags.decoder.dimensions().map_err(failed)?);
        check_size(size)?;
        let kind = match tags.integer(Tag::SampleFormat)?.unwrap_or(1) {
            1 | 4 => NumberKind::Unsigned,
            2 => NumberKind::Signed,
            3 => NumberKind::Float,
            _ => return Err(unsupported("its samples are complex numbers")),
        };
        let bits = tags.integer(Tag::BitsPerSample)?.unwrap_or(1) as usize;
        let is_tiled = tags.integer(Tag::TileWidth)?.is_some() && tags.integer(Tag::StripOffsets)?.is_none();
        let (codec, predictor) = (Codec::of(tags)?, tags.integer(Tag::Predictor)?.unwrap_or(1));
        let predictor = if codec.has_predictor() { predictor } else { 1 };
        if predictor != 1 && ![8, 16, 32, 64].contains(&bits) {
            return Err(unsupported(format_args!("it has a predictor for samples of {bits} bits")));
        }
        let chunk_size = UVec2::from(tags.decoder.chunk_dimensions()).max(UVec2::ONE);
        Ok(Self {
            file: tags.file,
            size,
            bands: tags.integer(Tag::SamplesPerPixel)?.unwrap_or(1) as usize,
            sample: SampleType::new(kind, bits, tags.file.starts_with(b"MM"))?,
            chunk_size: if is_tiled { chunk_size } else { chunk_size.min(size) },
            is_planar: tags.integer(Tag::PlanarConfiguration)? == Some(2),
            codec,
            predictor,
            offsets: tags.integers(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets })?,
            lengths: tags.integers(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts })?,
            empty,
        })
    }

    pub fn is_jpeg(&self) -> bool {
        matches!(self.codec, Codec::Jpeg { .. })
    }

    /// A band's values. `task` advances by one for each row.
    pub fn samples(&self, band: usize, task: &Task) -> Result<Samples> {
        let mut samples = self.sample.allocate(self.size.element_product() as usize);
        match &mut samples {
            Samples::Unsigned(values) => self.read_band(band, values, task, |value| value as u16),
            Samples::Signed(values) => self.read_band(band, values, task, |value| value as i16),
            Samples::Floats(values) => self.read_band(band, values, task, |value| value),
        }?;
        Ok(samples)
    }

    /// The pixels where a band is 0.
    pub fn zeros(&self, band: usize) -> Result<Voids> {
        let mut is_zero = vec![false; self.size.element_product() as usize];
        self.read_band(band, &mut is_zero, &Task::silent(), |value| value == 0.0)?;
        Ok(Voids::find(is_zero.len(), |index| is_zero[index]))
    }

    fn read_band<T: Copy + Send + Sync>(
        &self,
        band: usize,
        out: &mut [T],
        task: &Task,
        convert: impl Fn(f32) -> T + Sync,
    ) -> Result {
        if band >= self.bands {
            return Err(damaged("a band is missing"));
        }
        let (width, chunk_width) = (self.size.x as usize, self.chunk_size.x as usize);
        let (across, down) = (width.div_ceil(chunk_width), self.size.y.div_ceil(self.chunk_size.y) as usize);
        let (first_chunk, place) = if self.is_planar { (band * across * down, 0) } else { (0, band) };
        let empty = convert(if band == 0 || self.bands > 2 { self.empty } else { 0.0 });

        let rows_of_chunks = out.par_chunks_mut(width * self.chunk_size.y.min(self.size.y) as usize).enumerate();
        let outcome = rows_of_chunks.map(|(chunk_row, out)| {
            let shape = self.shape(out.len() / width)?;
            for chunk_column in 0..across {
                let columns = chunk_column * chunk_width..width.min((chunk_column + 1) * chunk_width);
                let rows = out.chunks_exact_mut(width).map(|row| &mut row[columns.clone()]);
                match self.packed(first_chunk + chunk_row * across + chunk_column)? {
                    // GDAL leaves out chunks that hold nothing but voids.
                    [] => rows.for_each(|row| row.fill(empty)),
                    packed => {
                        let bytes = self.codec.unpack(packed, shape)?;
                        for (row, stored) in rows.zip(bytes.chunks_exact(shape.row_bytes())) {
                            self.read_row(stored, shape.bands, place, row, &convert);
                        }
                    }
                }
            }
            task.advance(shape.rows as u64);
            Ok(())
        });
        // Return the first error in file order, so that the message does not depend on thread timing.
        outcome.find_first(Result::is_err).unwrap_or(Ok(()))
    }

    /// Returns the shape of a chunk that has `rows` rows inside the image.
    fn shape(&self, rows: usize) -> Result<Shape> {
        let bands = if self.is_planar { 1 } else { self.bands };
        // One strip may be the whole image, in up to four bands of doubles.
        let most_bytes = (256 << 20).max(u128::from(self.size.element_product()) * 32);
        let bits =
            self.chunk_size.to_array().map(u128::from).iter().product::<u128>() * (bands * self.sample.bits) as u128;
        if bits / 8 > most_bytes {
            return Err(damaged("a strip or tile has an impossible size"));
        }
        let [width, height] = self.chunk_size.to_array().map(|side| side as usize);
        Ok(Shape { width, height, rows, bands, bits: self.sample.bits })
    }

    fn packed(&self, index: usize) -> Result<&[u8]> {
        let within = || self.file.get(*self.offsets.get(index)? as usize..)?.get(..*self.lengths.get(index)? as usize);
        within().ok_or_else(|| damaged("a strip or tile lies past its end"))
    }

    /// Decodes one band of a stored row, undoing the predictor. The band has the index `place` among each pixel's
    /// `bands`.
    fn read_row<T>(&self, stored: &[u8], bands: usize, place: usize, out: &mut [T], convert: impl Fn(f32) -> T) {
        let (sample, out) = (self.sample, out.iter_mut().zip((place..).step_by(bands)));
        if self.predictor == 3 {
            // Bytes are differences, and every sample's highest byte comes before any sample's second.
            let (mut bytes, count) = (stored.to_vec(), stored.len() * 8 / sample.bits);
            (bands..bytes.len()).for_each(|index| bytes[index] = bytes[index].wrapping_add(bytes[index - bands]));
            for (out, index) in out {
                let word = bytes[index..].iter().step_by(count).fold(0, |word, byte| word << 8 | u64::from(*byte));
                *out = convert(sample.value(word));
            }
            return;
        }
        let mut word = 0u64;
        for (out, index) in out {
            word = sample.word(stored, index).wrapping_add(if self.predictor == 2 { word } else { 0 });
            *out = convert(sample.value(word));
        }
    }
}
