//! A TIFF's LZW strips and tiles. `tiff` 0.11 refuses some sound ones that overhang the image's edge
//! (image-rs/image-tiff#395), and GDAL writes those by default for Cloud Optimized GeoTIFFs.

use glam::UVec2;
use orogen_core::{Error, Result};
use weezl::decode::Decoder;
use weezl::{BitOrder, LzwStatus};

use super::damaged;

/// How the samples of a strip or tile are stored, by the numbers of the TIFF tags.
pub(super) struct Layout {
    /// In pixels, with any overhang.
    pub width: usize,
    pub samples_per_pixel: usize,
    pub sample_bytes: usize,
    pub sample_format: u16,
    pub predictor: u16,
    pub is_big_endian: bool,
    pub white_is_zero: bool,
}

impl Layout {
    /// The samples of the first `extent` pixels, row by row, if that takes at most `most_bytes`.
    pub fn decode(&self, packed: &[u8], extent: UVec2, most_bytes: usize) -> Result<Vec<f32>> {
        if !matches!(self.predictor, 1..=3) {
            return Err(Error::new(format!("its predictor {} is unknown; save it with 1, 2 or 3", self.predictor)));
        }
        let row_bytes = self.width * self.samples_per_pixel * self.sample_bytes;
        let length = row_bytes.saturating_mul(extent.y as usize);
        if !(1..=most_bytes).contains(&length) {
            return Err(damaged("a strip or tile has an impossible size"));
        }
        let mut values = Vec::new();
        for row in unpack(packed, length)?.chunks_exact_mut(row_bytes) {
            let words = self.words(row).into_iter().take(extent.x as usize * self.samples_per_pixel);
            values.extend(words.map(|word| self.value(word)));
        }
        Ok(values)
    }

    /// A row's samples, with the predictor undone. Bits above a sample's own are junk.
    fn words(&self, row: &mut [u8]) -> Vec<u64> {
        let (pixel, count) = (self.samples_per_pixel, row.len() / self.sample_bytes);
        let join = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        if self.predictor == 3 {
            // Bytes are differences, and every sample's highest byte comes before any one's second.
            (pixel..row.len()).for_each(|index| row[index] = row[index].wrapping_add(row[index - pixel]));
            return (0..count).map(|index| row[index..].iter().step_by(count).fold(0, join)).collect();
        }
        let word = |bytes: &[u8]| match self.is_big_endian {
            true => bytes.iter().fold(0, join),
            false => bytes.iter().rev().fold(0, join),
        };
        let mut words: Vec<u64> = row.chunks_exact(self.sample_bytes).map(word).collect();
        if self.predictor == 2 {
            (pixel..count).for_each(|index| words[index] = words[index].wrapping_add(words[index - pixel]));
        }
        words
    }

    fn value(&self, word: u64) -> f32 {
        let spare = 64 - 8 * self.sample_bytes;
        match (self.sample_format, self.sample_bytes) {
            (3, 2) => half::f16::from_bits(word as u16).to_f32(),
            (3, 4) => f32::from_bits(word as u32),
            (3, _) => f64::from_bits(word) as f32,
            (2, _) => ((word << spare) as i64 >> spare) as f32,
            _ => (if self.white_is_zero { !word } else { word } << spare >> spare) as f32,
        }
    }
}

/// The first `length` bytes. What follows is not looked at, as many writers leave out the end code.
fn unpack(mut packed: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut decoder = Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
    let (mut bytes, mut filled) = (vec![0; length], 0);
    loop {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        (packed, filled) = (&packed[step.consumed_in..], filled + step.consumed_out);
        if filled == length {
            return Ok(bytes);
        }
        if !matches!(step.status.map_err(damaged)?, LzwStatus::Ok) {
            return Err(damaged("a strip or tile is too short"));
        }
    }
}
