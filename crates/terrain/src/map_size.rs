//! The limits on a heightmap's size.

use glam::UVec2;
use orogen_core::{Error, Result};

/// The longest side, in samples.
pub(crate) const MAX_SIDE: u32 = 16_385;

pub(crate) fn check_size(size: UVec2) -> Result {
    if size.min_element() < 2 || size.max_element() > MAX_SIDE {
        return Err(Error::new(format!(
            "the heightmap is {} × {} samples, and a side must be 2 to {MAX_SIDE}",
            size.x, size.y
        )));
    }
    Ok(())
}
