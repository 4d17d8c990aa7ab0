//! Rectangles for viewports and scissor tests.

use glam::{UVec2, UVec4, Vec2};
use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of a render target, as fractions of its size from the top left: `[x, y, width, height]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Rect(pub [f32; 4]);

impl Rect {
    /// The whole render target.
    pub const FULL: Self = Self([0.0, 0.0, 1.0, 1.0]);

    /// Returns the left, top, width and height in a target of `size` pixels. Adjacent rectangles never overlap or leave
    /// a gap.
    pub fn in_pixels(self, size: UVec2) -> UVec4 {
        let [x, y, width, height] = self.0;
        let corner = |x, y| (Vec2::new(x, y) * size.as_vec2()).round().as_uvec2().min(size);
        let (start, end) = (corner(x, y), corner(x + width, y + height));
        (start, end.saturating_sub(start)).into()
    }

    pub(crate) fn check(self, field: &str) -> Result<(), String> {
        let [x, y, width, height] = self.0;
        let inside = self.0.iter().all(|part| *part >= 0.0) && x + width <= 1.001 && y + height <= 1.001;
        if inside {
            Ok(())
        } else {
            Err(format!("`{field}` is [x, y, width, height] in fractions, and must lie within 0 to 1"))
        }
    }
}
