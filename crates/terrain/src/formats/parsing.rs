//! The messages, tolerances and text parsing that the readers share.

use glam::UVec2;
use orogen_core::{AssetFile, Error, Result};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is truncated or damaged ({cause}); copy or export it again"))
}

pub(super) fn colored(index: usize, size: UVec2) -> String {
    format!(
        "the pixel at column {}, row {} is coloured, so its height is unclear",
        index as u32 % size.x,
        index as u32 / size.x
    )
}

/// How many levels the channels of a grey pixel may differ by. Dithering and colour profiles leave grey
/// a level or two off in 8 bits, and JPEG's colour conversion a few more.
pub(super) fn grey_tolerance(full_scale: f64, is_jpeg: bool) -> f64 {
    full_scale * if is_jpeg { 4.0 } else { 2.0 } / 255.0
}

/// Parses a number. Programs set to a European language write a decimal comma.
pub(super) fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok()
}

/// Reads a sidecar as text, lossily if need be. Its names may be in a local encoding, which must not stop its numbers
/// from being read.
pub(super) fn read_text(file: &AssetFile) -> Result<String> {
    file.read_text().or_else(|_| Ok(String::from_utf8_lossy(&file.read()?).into_owned()))
}
