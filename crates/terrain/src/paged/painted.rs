//! The paint and the hole of one sample, packed into 32 bits. The renderer's `pages.wgsl` reads the same format.

/// Each 16-bit half has a layer's share in its low byte, and above that a 7-bit index into a palette of layer names.
/// The top bit of the low half cuts a hole in the cell to the south-east. The top bit of the high half fills one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Painted(pub u32);

impl Painted {
    /// The most names in a palette.
    pub const MOST_LAYERS: usize = 128;
    pub const HOLE: u32 = 1 << 15;
    const FILLED: u32 = 1 << 31;

    /// Both layers, each with its share from 0 to 1.
    #[inline]
    pub fn layers(self) -> [(u8, f32); 2] {
        [self.0, self.0 >> 16].map(|half| ((half >> 8) as u8 & 127, f32::from(half as u8) / 255.0))
    }

    /// Replaces both layers. `dither`, from 0 up to 1, is added before the shares are rounded down. A random dither
    /// lets many faint strokes add up.
    pub fn with_layers(self, layers: [(u8, f32); 2], dither: f32) -> Self {
        let half = |(layer, share): (u8, f32)| match (share * 255.0 + dither) as u8 {
            0 => 0,
            byte => u32::from(layer) << 8 | u32::from(byte),
        };
        Self(self.0 & (Self::HOLE | Self::FILLED) | half(layers[0]) | half(layers[1]) << 16)
    }

    /// Adds to a layer's share. The other layers shrink in proportion, and the smallest of three is dropped.
    pub fn with_more(self, layer: u8, added: f32, dither: f32) -> Self {
        let layers = self.layers();
        let before: f32 = layers.iter().filter(|it| it.0 == layer).map(|it| it.1).sum();
        let after = (before + added).min(1.0);
        let kept = (1.0 - after) / (1.0 - before).max(1e-6);
        let [a, b] = layers.map(|(other, share)| (other, if other == layer { 0.0 } else { share * kept }));
        let (larger, smaller) = if a.1 >= b.1 { (a, b) } else { (b, a) };
        // The painted layer always gets a slot, or a faint one could never grow. The other two merge into the larger.
        self.with_layers([(layer, after), (larger.0, larger.1 + smaller.1)], dither)
    }

    /// Returns `Some(true)` if a brush has cut a hole here, and `Some(false)` if it has filled one.
    #[inline]
    pub fn hole(self) -> Option<bool> {
        (self.0 & (Self::HOLE | Self::FILLED) != 0).then_some(self.0 & Self::HOLE != 0)
    }

    pub fn with_hole(self, is_hole: bool) -> Self {
        Self(self.0 & !(Self::HOLE | Self::FILLED) | if is_hole { Self::HOLE } else { Self::FILLED })
    }
}
