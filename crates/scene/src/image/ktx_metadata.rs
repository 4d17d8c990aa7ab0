//! The keys of a KTX2 file that change how its pixels are shown: `KTXorientation` and `KTXswizzle`.

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Pixel};

const IDENTITY: [u8; 4] = *b"rgba";

pub(super) struct Metadata {
    orientation: Orientation,
    /// Where red, green, blue and alpha come from: each is one of `rgba01`.
    swizzle: [u8; 4],
}

impl Metadata {
    pub fn read(header: &ktx2::Header, file: &[u8]) -> Result<Self, String> {
        let orientation = match value(header, file, "KTXorientation") {
            Some([b'l', b'u', ..]) => Orientation::Rotate180,
            Some([_, b'u', ..]) => Orientation::FlipVertical,
            Some([b'l', ..]) => Orientation::FlipHorizontal,
            _ => Orientation::NoTransforms,
        };
        let swizzle = match value(header, file, "KTXswizzle").unwrap_or(&IDENTITY) {
            // This only says that BC5 has two channels. It is a normal map, whose blue is computed.
            b"rg01" | b"rgb1" if header.format == Some(ktx2::Format::BC5_UNORM_BLOCK) => Some(IDENTITY),
            letters => letters.try_into().ok().filter(|_| letters.iter().all(|letter| b"rgba01".contains(letter))),
        };
        let swizzle = swizzle.ok_or("its `KTXswizzle` must be four of the characters r, g, b, a, 0 and 1")?;
        Ok(Self { orientation, swizzle })
    }

    pub fn changes_nothing(&self) -> bool {
        self.orientation == Orientation::NoTransforms && self.swizzle == IDENTITY
    }

    pub fn apply(&self, mut image: DynamicImage) -> DynamicImage {
        image.apply_orientation(self.orientation);
        match &mut image {
            _ if self.swizzle == IDENTITY => {}
            DynamicImage::ImageRgba8(bytes) => self.swizzle(bytes, [0, 255]),
            DynamicImage::ImageRgba32F(floats) => self.swizzle(floats, [0.0, 1.0]),
            _ => unreachable!("a KTX2 file is decoded to four bytes or four floats a pixel"),
        }
        image
    }

    fn swizzle<P: Pixel>(&self, image: &mut ImageBuffer<P, Vec<P::Subpixel>>, [zero, one]: [P::Subpixel; 2]) {
        let sources = self.swizzle.map(|letter| b"rgba01".iter().position(|known| *known == letter).unwrap_or(0));
        for pixel in image.as_chunks_mut().0 {
            let [red, green, blue, alpha] = *pixel;
            *pixel = sources.map(|source| [red, green, blue, alpha, zero, one][source]);
        }
    }
}

/// The value of a key, without its closing NUL.
fn value<'a>(header: &ktx2::Header, file: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let mut rest = file.get(header.index.kvd_byte_offset as usize..)?.get(..header.index.kvd_byte_length as usize)?;
    loop {
        // Each entry is its length, the key, a NUL, the value, and padding to a multiple of 4 bytes.
        let (length, after) = rest.split_first_chunk()?;
        let entry = after.get(..u32::from_le_bytes(*length) as usize)?;
        let mut parts = entry.split(|byte| *byte == 0);
        if parts.next() == Some(key.as_bytes()) {
            return parts.next();
        }
        rest = after.get(entry.len().next_multiple_of(4)..)?;
    }
}
