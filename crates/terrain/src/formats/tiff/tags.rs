//! Reading the tags of a TIFF file's images.

use std::io::Cursor;

use orogen_core::{Error, Result};
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::formats::parsing::damaged;

/// The tags of one image in a TIFF file.
pub(super) struct Tags<'a> {
    pub file: &'a [u8],
    pub decoder: Decoder<Cursor<&'a [u8]>>,
}

pub(super) fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        error => damaged(error),
    }
}

pub(super) fn unsupported(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("this kind of TIFF cannot be read ({cause}); save it uncompressed, or with LZW or deflate"))
}

impl<'a> Tags<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        Ok(Self { file, decoder: Decoder::new(Cursor::new(file)).map_err(failed)? })
    }

    pub fn integers(&mut self, tag: Tag) -> Result<Vec<u64>> {
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(failed)?.unwrap_or_default())
    }

    pub fn integer(&mut self, tag: Tag) -> Result<Option<u64>> {
        Ok(self.integers(tag)?.first().copied())
    }

    pub fn floats(&mut self, tag: Tag) -> Result<Vec<f64>> {
        let value = self.decoder.find_tag(tag).map_err(failed)?;
        Ok(value.and_then(|value| value.into_f64_vec().ok()).unwrap_or_default())
    }

    pub fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let mut directory = self.decoder.image_ifd();
        let length = directory.find_entry(tag).map_or(0, |entry| entry.count().min(self.file.len() as u64));
        let mut bytes = vec![0; length as usize];
        directory.find_tag_bytes(tag, &mut bytes, 0).map(|_| bytes).map_err(failed)
    }

    /// Names may be in a local encoding, which must not stop the numbers beside them from being read.
    pub fn text(&mut self, tag: Tag) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).trim_end_matches('\0').to_owned())
    }

    /// Seeks to the first image's transparency mask, skipping any overviews. Returns whether there is one.
    pub fn seek_mask(&mut self) -> Result<bool> {
        const FULL_SIZE_MASK: u64 = 4;
        const MOST_IMAGES: usize = 64;

        for _ in 0..MOST_IMAGES {
            // Later images are optional, so one that the `tiff` crate cannot parse ends the search.
            if !self.decoder.more_images() || self.decoder.next_image().is_err() {
                break;
            }
            if self.integer(Tag::NewSubfileType)? == Some(FULL_SIZE_MASK) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
