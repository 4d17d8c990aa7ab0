//! How a binary file stores one number.

use orogen_core::{Error, Result};

use crate::samples::Samples;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberKind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct SampleType {
    pub kind: NumberKind,
    pub bits: usize,
    pub is_big_endian: bool,
}

impl SampleType {
    pub fn new(kind: NumberKind, bits: usize, is_big_endian: bool) -> Result<Self> {
        if matches!((kind, bits), (_, 16 | 32 | 64) | (NumberKind::Unsigned | NumberKind::Signed, 1..=32)) {
            return Ok(Self { kind, bits, is_big_endian });
        }
        Err(Error::new(format!("its samples have {bits} bits; save it with 8, 16 or 32")))
    }

    /// The highest level, if an image could have samples of this type.
    pub fn full_scale(self) -> Option<f64> {
        (self.kind == NumberKind::Unsigned && self.bits <= 16).then(|| f64::from((1u32 << self.bits) - 1))
    }

    /// Allocates zeroed samples of the smallest type that can hold this one.
    pub fn allocate(self, count: usize) -> Samples {
        match self.kind {
            NumberKind::Unsigned if self.bits <= 16 => Samples::Unsigned(vec![0; count]),
            NumberKind::Signed if self.bits <= 16 => Samples::Signed(vec![0; count]),
            _ => Samples::Floats(vec![0.0; count]),
        }
    }

    /// The bits of the sample with this index.
    #[inline]
    pub fn word(self, bytes: &[u8], index: usize) -> u64 {
        let word = match self.bits {
            8 => return bytes[index].into(),
            16 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            32 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
            64 => u64::from_le_bytes(bytes.as_chunks().0[index]),
            // Other sizes are packed with no gaps, highest bit first.
            _ => {
                let bit = |at: usize| u64::from(bytes[at / 8] >> (7 - at % 8) & 1);
                return (index * self.bits..(index + 1) * self.bits).fold(0, |word, at| word << 1 | bit(at));
            }
        };
        if self.is_big_endian { word.swap_bytes() >> (64 - self.bits) } else { word }
    }

    /// The number in a sample's bits. Any higher bits are ignored.
    #[inline]
    pub fn value(self, word: u64) -> f32 {
        let spare = 64 - self.bits;
        match (self.kind, self.bits) {
            (NumberKind::Float, 16) => half::f16::from_bits(word as u16).to_f32(),
            (NumberKind::Float, 32) => f32::from_bits(word as u32),
            (NumberKind::Float, _) => f64::from_bits(word) as f32,
            (NumberKind::Signed, _) => ((word << spare) as i64 >> spare) as f32,
            (NumberKind::Unsigned, _) => (word << spare >> spare) as f32,
        }
    }
}
