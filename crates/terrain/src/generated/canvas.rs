//! A square canvas of colours and heights, on which textures are drawn.

use glam::{IVec2, Vec2, Vec3};
use orogen_core::Handle;
use orogen_scene::{Color, Image};
use rayon::prelude::*;

/// A texture that is being drawn. Its coordinates go from 0 to 1, and wrap around.
pub(super) struct Canvas {
    side: i32,
    /// Linear colour, and height from 0 to 1. The height is negative where nothing is drawn.
    texels: Vec<(Vec3, f32)>,
}

impl Canvas {
    /// `side` is a power of two.
    pub fn from_fn(side: i32, texel: impl Fn(Vec2) -> (Vec3, f32) + Sync) -> Self {
        let at = |index: i32| (IVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
        Self { side, texels: (0..side * side).into_par_iter().map(|index| texel(at(index))).collect() }
    }

    /// Returns a transparent canvas. `color` is what texture filtering blends in at the edges of the drawn shapes.
    pub fn empty(side: i32, color: Vec3) -> Self {
        Self::from_fn(side, |_| (color, -1.0))
    }

    fn index(&self, at: IVec2) -> usize {
        (at & (self.side - 1)).dot(IVec2::new(1, self.side)) as usize
    }

    /// Draws a leaf or a blade, pointed at both ends, wherever it is higher than what is there.
    pub fn leaf(&mut self, [from, to]: [Vec2; 2], half_width: f32, color: Vec3, height: f32) {
        self.stroke([from, to], |along| half_width * (4.0 * along * (1.0 - along)).sqrt(), color, height);
    }

    /// Draws a line. `half_width` gives its half width at each fraction of its length.
    pub fn stroke(&mut self, ends: [Vec2; 2], half_width: impl Fn(f32) -> f32, color: Vec3, height: f32) {
        let side = self.side as f32;
        let [from, to] = ends.map(|end| end * side);
        let (way, reach) = (to - from, half_width(0.0).max(half_width(0.5)) * side + 1.0);
        let (first, last) = ((from.min(to) - reach).as_ivec2() - 1, (from.max(to) + reach).as_ivec2());
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let offset = at.as_vec2() + 0.5 - from;
            let (along, across) = (offset.dot(way) / way.length_squared(), offset.perp_dot(way) / way.length());
            if (0.0..=1.0).contains(&along) && across.abs() < half_width(along) * side {
                let (index, off_middle) = (self.index(at), across.abs() / (reach - 1.0));
                let height = height - 0.1 * off_middle * off_middle;
                if height > self.texels[index].1 {
                    self.texels[index] = (color * (0.8 + 0.4 * along), height);
                }
            }
        }
    }

    fn image(&self, bytes: impl Fn(IVec2, (Vec3, f32)) -> [u8; 4] + Sync) -> Handle<Image> {
        let texel = |at: IVec2| bytes(at, self.texels[self.index(at)]);
        Image::from_bytes_fn(self.side as u32, self.side as u32, |x, y| texel(IVec2::new(x as i32, y as i32))).into()
    }

    /// Returns the colour map, which is transparent where nothing is drawn.
    pub fn colors(&self) -> Handle<Image> {
        self.image(|_, (color, height)| Color::from(color).with_alpha(f32::from(height > -0.5)).to_srgb_bytes())
    }

    /// Colour, height, normal and roughness maps. `depth` is how many texels high a height of 1 is.
    pub fn into_maps(self, depth: f32, roughness: f32) -> [Handle<Image>; 4] {
        let bytes = |value: Vec3| (value.extend(1.0) * 255.0).round().to_array().map(|part| part as u8);
        let normal = |at: IVec2, _| {
            let slope = |way: IVec2| (self.texels[self.index(at + way)].1 - self.texels[self.index(at - way)].1) / 2.0;
            bytes(Vec3::new(-depth * slope(IVec2::X), depth * slope(IVec2::Y), 1.0).normalize() * 0.5 + 0.5)
        };
        let roughness = Image::from_bytes_fn(1, 1, |_, _| bytes(Vec3::splat(roughness))).into();
        [self.colors(), self.image(|_, (_, height)| bytes(Vec3::splat(height))), self.image(normal), roughness]
    }
}
