//! Block-compressed pixels, which the GPU reads without decompressing them first.

use dds::{Format, Size};
use orogen_core::derived::{Cacheable, Decoder, Encoder};

/// A way of packing 4 × 4 pixels into 8 or 16 bytes, by Direct3D's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    /// Colour with one-bit alpha.
    Bc1,
    /// Colour, and 16 levels of alpha.
    Bc2,
    /// Colour and alpha.
    Bc3,
    /// The red and green of a normal map.
    Bc5,
    /// Colour and alpha, at the best quality.
    Bc7,
}

/// A compressed image with its mipmaps. Its sides are multiples of 4.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocks {
    /// The compression format.
    pub format: BlockFormat,
    /// The mip levels, largest first. Each holds its blocks row by row.
    pub levels: Vec<Vec<u8>>,
}

impl BlockFormat {
    const ALL: [(Self, Format); 5] = [
        (Self::Bc1, Format::BC1_UNORM),
        (Self::Bc2, Format::BC2_UNORM),
        (Self::Bc3, Format::BC3_UNORM),
        (Self::Bc5, Format::BC5_UNORM),
        (Self::Bc7, Format::BC7_UNORM),
    ];

    pub(super) fn of(format: Format) -> Option<Self> {
        Self::ALL.into_iter().find(|(_, known)| *known == format).map(|(own, _)| own)
    }

    pub(super) fn for_decoder(self) -> Format {
        Self::ALL[self as usize].1
    }

    /// Returns the length in bytes of one mip level of an image.
    pub(super) fn level_length(self, size: Size, level: usize) -> usize {
        let blocks = |side: u32| (side >> level).max(1).div_ceil(4) as usize;
        blocks(size.width) * blocks(size.height) * if self == Self::Bc1 { 8 } else { 16 }
    }
}

impl Blocks {
    /// Whether an image of this size can be stored as blocks with this many mip levels.
    pub(super) fn suit(size: Size, levels: usize) -> bool {
        (size.width | size.height).is_multiple_of(4)
            && (1..=size.width.max(size.height).max(1).ilog2() as usize + 1).contains(&levels)
    }

    pub(super) fn fit(&self, size: Size) -> bool {
        Self::suit(size, self.levels.len())
            && self.levels.iter().enumerate().all(|(level, bytes)| bytes.len() == self.format.level_length(size, level))
    }
}

impl Cacheable for Blocks {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.value([self.format as u8, self.levels.len() as u8]);
        self.levels.iter().for_each(|level| encoder.list(level));
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        let [format, count]: [u8; 2] = decoder.value()?;
        let levels = (0..count).map(|_| decoder.list()).collect::<Option<_>>()?;
        Some(Self { format: BlockFormat::ALL.get(usize::from(format))?.0, levels })
    }
}
