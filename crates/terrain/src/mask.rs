//! Greyscale masks that span a whole terrain. They say where a layer is painted, where holes are and where scatter
//! grows.

use std::io::Cursor;
use std::path::Path;

use glam::{UVec2, Vec2};
use image::codecs::png::PngEncoder;
use image::{DynamicImage, GrayImage};
use orogen_core::{Asset, AssetFile, Assets, Error, Handle, Problem, Result};
use orogen_scene::{Image, decode_image};
use rayon::prelude::*;

use crate::dab::Dab;
use crate::edits::{EditHistory, Region, Revision};
use crate::noise::{Random, hash};

/// One channel of a colour image. In a scene file it follows the file's name, as in `splat.png#g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorChannel {
    /// `#r`.
    Red,
    /// `#g`.
    Green,
    /// `#b`.
    Blue,
    /// `#a`.
    Alpha,
}

const SUFFIXES: [&str; 4] = ["#r", "#g", "#b", "#a"];

/// Values from 0 to 1 on a grid of any size, which is stretched over a terrain with its top to the north. A file is
/// read without sRGB decoding. In a grey file, transparent pixels are 0.
#[derive(Clone)]
pub struct Mask {
    size: UVec2,
    values: Vec<u8>,
    /// The index in `SUFFIXES` of the channel that was read.
    channel: Option<usize>,
    edits: EditHistory,
    /// The number of changes so far, which seeds the stochastic rounding.
    changes: u32,
}

impl Mask {
    /// A mask whose value at each column and row is what `value` gives, from 0 to 1.
    pub fn from_fn(width: u32, height: u32, value: impl Fn(u32, u32) -> f32 + Sync) -> Result<Self> {
        if width.min(height) == 0 || width.max(height) > Self::MAX_SIDE {
            let limit = Self::MAX_SIDE;
            return Err(Error::new(format!("a mask cannot be {width} × {height}: a side must be 1 to {limit}")));
        }
        let values = (0..width * height).into_par_iter().map(|i| to_byte(value(i % width, i / width)));
        Ok(Self::of(UVec2::new(width, height), values.collect()))
    }

    /// The longest side, in pixels.
    pub const MAX_SIDE: u32 = Image::MAX_SIDE + 1;

    /// Loads one channel of a colour image. Use [`Assets::load_file`] for a grey image.
    pub fn load_channel(assets: &Assets, path: &Path, channel: ColorChannel) -> Result<Handle<Self>> {
        assets.load_file_with(path, SUFFIXES[channel as usize])
    }

    fn of(size: UVec2, values: Vec<u8>) -> Self {
        Self { size, values, channel: None, edits: EditHistory::default(), changes: 0 }
    }

    pub(crate) fn filled(size: UVec2, value: f32) -> Self {
        Self::of(size, vec![to_byte(value); size.element_product() as usize])
    }

    /// Returns a copy at another size. `value` samples this mask at a UV coordinate.
    pub(crate) fn resampled(&self, size: UVec2, value: fn(&Self, Vec2) -> f32) -> Self {
        let byte = |i: u32| to_byte(value(self, Self::middle_of(UVec2::new(i % size.x, i / size.x), size)));
        Self::of(size, (0..size.element_product()).into_par_iter().map(byte).collect())
    }

    fn read(path: &AssetFile, assets: &Assets, suffix: &str) -> Result<Self> {
        /// The tolerance for grey, since JPEG and colour profiles leave the channels slightly unequal.
        const GREY_WITHIN: u8 = 8;

        let channel = SUFFIXES.iter().position(|known| *known == suffix);
        let (mut image, orientation) = decode_image(path, Self::MAX_SIDE)?;
        image.apply_orientation(orientation);
        let size = UVec2::new(image.width(), image.height());
        if channel == Some(ColorChannel::Alpha as usize) && !image.color().has_alpha() {
            return Err(Error::in_file(path, "it has no alpha channel for `#a` to read"));
        }
        let is_shape_in_alpha = channel.is_none() && image.color().has_alpha();
        let values: Vec<u8> = match (image, channel) {
            (image @ (DynamicImage::ImageLuma8(_) | DynamicImage::ImageLuma16(_)), _) => image.into_luma8().into_raw(),
            (image, Some(channel)) => image.into_rgba8().pixels().map(|pixel| pixel[channel]).collect(),
            (image, None) => {
                let grey = |&image::Rgba([r, g, b, a]): &image::Rgba<u8>| {
                    (a == 0 || r.abs_diff(g).max(b.abs_diff(g)) <= GREY_WITHIN)
                        .then(|| (u16::from(g) * u16::from(a) / 255) as u8)
                };
                image.into_rgba8().pixels().map(grey).collect::<Option<_>>().ok_or_else(|| {
                    Error::in_file(
                        path,
                        "a mask must be grey; to use one channel, write #r, #g, #b or #a after its name",
                    )
                })?
            }
        };
        if is_shape_in_alpha && values.iter().all(|value| *value == 0) {
            let message = "as a mask it is black all over; if its shape is in its opacity, write #a after its name";
            assets.warn(Problem { file: Some(path.to_path_buf()), ..Problem::new(message) });
        }
        Ok(Self { channel, ..Self::of(size, values) })
    }

    /// Returns the number of columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns the UV coordinate of a pixel's middle in a grid of `size`, from (0, 0) in the north-west to (1, 1).
    pub fn middle_of(pixel: UVec2, size: UVec2) -> Vec2 {
        (pixel.as_vec2() + 0.5) / size.as_vec2()
    }

    /// Returns the value of a pixel. `at` is clamped to the grid.
    #[inline]
    pub fn pixel(&self, at: UVec2) -> f32 {
        let at = at.min(self.size - 1);
        from_byte(self.values[(at.y * self.size.x + at.x) as usize])
    }

    /// The values of `length` pixels of a row, starting at `first`.
    pub(crate) fn run(&self, first: UVec2, length: usize) -> impl Iterator<Item = f32> {
        self.values[(first.y * self.size.x + first.x) as usize..][..length].iter().copied().map(from_byte)
    }

    /// Samples the mask bilinearly at a UV coordinate, from (0, 0) in the north-west to (1, 1).
    #[inline]
    pub fn at(&self, place: Vec2) -> f32 {
        let at = (place * self.size.as_vec2() - 0.5).max(Vec2::ZERO);
        crate::noise::bilinear(at, |corner| self.pixel(corner.as_uvec2()))
    }

    /// Returns the value of the pixel that contains a UV coordinate.
    #[inline]
    pub(crate) fn nearest(&self, place: Vec2) -> f32 {
        self.pixel((place * self.size.as_vec2()).as_uvec2())
    }

    /// Returns a dab that covers the whole region of `dab`. Each of its values is `value(pixel, the dab's value)`.
    pub(crate) fn combined(&self, dab: &Dab, value: impl Fn(f32, f32) -> f32) -> Dab {
        let (mut combined, mut runs) = (Dab::empty(dab.size, dab.region), dab.runs().peekable());
        let mut row = vec![0.0; dab.region.size().x as usize];
        for y in dab.region.first.y..=dab.region.last.y {
            row.fill(0.0);
            if let Some((first, run)) = runs.next_if(|(first, _)| first.y == y) {
                row[(first.x - dab.region.first.x) as usize..][..run.len()].copy_from_slice(run);
            }
            let first = dab.region.first.with_y(y);
            combined.push(first, self.run(first, row.len()).zip(&row).map(|(pixel, own)| value(pixel, *own)));
        }
        combined
    }

    /// Sets each pixel of a dab to `value(old value, the dab's value)`.
    pub(crate) fn change(&mut self, dab: &Dab, value: impl Fn(f32, f32) -> f32) {
        /// The pixels that are rounded together with SIMD, or skipped together if none of them changes.
        const BLOCK: usize = 32;

        self.changes = self.changes.wrapping_add(1);
        let (seed, mut wanted) = (self.changes, [0.0; BLOCK]);
        for (first, numbers) in dab.runs() {
            let run = &mut self.values[(first.y * self.size.x + first.x) as usize..][..numbers.len()];
            for ((bytes, numbers), start) in run.chunks_mut(BLOCK).zip(numbers.chunks(BLOCK)).zip((0..).step_by(BLOCK))
            {
                let mut differs = false;
                for ((wanted, byte), number) in wanted.iter_mut().zip(&*bytes).zip(numbers) {
                    *wanted = value(from_byte(*byte), *number);
                    differs |= *wanted != from_byte(*byte);
                }
                if !differs {
                    continue;
                }
                // Stochastic rounding lets many strokes add up although each is less than a level.
                let rounded: [u8; BLOCK] = std::array::from_fn(|index| {
                    let at = first.with_x(first.x + start + index as u32);
                    (wanted[index] * 255.0 + Random(hash(at.as_ivec2(), seed)).within(0.001, 0.999)) as u8
                });
                bytes.copy_from_slice(&rounded[..bytes.len()]);
            }
        }
        self.edits.record(dab.region);
    }

    /// Overwrites a region. `values` are row by row, as [`pixel`](Self::pixel) returned them.
    pub(crate) fn set_pixels(&mut self, region: Region, values: &[f32]) {
        for (at, &value) in region.samples().zip(values) {
            self.values[(at.y * self.size.x + at.x) as usize] = to_byte(value);
        }
        self.edits.record(region);
    }

    /// Returns the current revision, to pass to [`changed_since`](Self::changed_since) later.
    pub fn revision(&self) -> Revision {
        self.edits.revision
    }

    /// Returns the regions that were painted since `revision`, or `None` if anything may have changed.
    pub fn changed_since(&self, revision: Revision) -> Option<Vec<Region>> {
        self.edits.since(revision)
    }
}

#[inline]
fn from_byte(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

impl Asset for Mask {
    const KIND: &'static str = "mask";
    const READ: Option<orogen_core::Reader<Self>> = Some(Self::read);
    const NAME_SUFFIXES: &'static [&'static str] = &SUFFIXES;

    fn name_suffix(&self) -> &'static str {
        self.channel.map_or("", |channel| SUFFIXES[channel])
    }

    fn memory_size(&self) -> Option<usize> {
        Some(self.values.len())
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        let mut bytes = Cursor::new(Vec::new());
        GrayImage::from_raw(self.size.x, self.size.y, self.values.clone())?
            .write_with_encoder(PngEncoder::new(&mut bytes))
            .ok()?;
        Some(("png", bytes.into_inner()))
    }
}
