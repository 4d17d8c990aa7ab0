//! Headerless files. Whatever the options leave out is inferred from the file's length, and from which layout gives the
//! smoothest ground.

use glam::{DVec2, UVec2};
use orogen_core::{Error, Result};

use super::{Encoding, Raster, ReadOptions};
use crate::HeightScale;
use crate::map_size::check_size;
use crate::notes::Notes;
use crate::samples::Samples;

/// The possible sample formats, in order of preference for a file that is equally smooth in several.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    U16le,
    U16be,
    U8,
    F32le,
    F32be,
}

impl Layout {
    fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16le | Self::U16be => 2,
            Self::F32le | Self::F32be => 4,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::U8 => "8-bit",
            Self::U16le => "16-bit little-endian",
            Self::U16be => "16-bit big-endian",
            Self::F32le => "32-bit float little-endian",
            Self::F32be => "32-bit float big-endian",
        }
    }

    #[inline]
    fn value(self, bytes: &[u8], index: usize) -> f32 {
        match self {
            Self::U8 => bytes[index].into(),
            Self::U16le => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            Self::U16be => u16::from_be_bytes(bytes.as_chunks().0[index]).into(),
            Self::F32le => f32::from_le_bytes(bytes.as_chunks().0[index]),
            Self::F32be => f32::from_be_bytes(bytes.as_chunks().0[index]),
        }
    }

    /// Returns the mean difference between neighbours along X and along Z, divided by the values' mean absolute
    /// deviation. That is near 0 for ground, and above 1 for noise. Floats that cannot be heights count as noise.
    fn roughness(self, bytes: &[u8], size: UVec2) -> DVec2 {
        const MOST_PROBES: usize = 200_000;

        let (width, cells) = (size.x as usize, size - 1);
        let probes =
            (0..cells.element_product() as usize).step_by((cells.element_product() as usize / MOST_PROBES) | 1);
        let triples = probes.map(|probe| probe / (width - 1) * width + probe % (width - 1));
        let triples: Vec<_> = triples
            .map(|index| [index, index + 1, index + width].map(|index| f64::from(self.value(bytes, index))))
            .collect();
        let is_void = |value: &f64| value.is_nan() || [-9999.0, -32768.0, f32::MIN.into()].contains(value);
        let is_height = |value: &f64| *value == 0.0 || (1e-12..1e6).contains(&value.abs());
        let real: Vec<_> = triples.iter().filter(|triple| !triple.iter().any(is_void)).collect();
        let sound: Vec<_> = real.iter().filter(|triple| triple.iter().all(is_height)).collect();

        let mean = sound.iter().map(|triple| triple[0]).sum::<f64>() / sound.len() as f64;
        let spread: f64 = sound.iter().flat_map(|triple| triple.iter()).map(|value| (value - mean).abs() / 3.0).sum();
        let steps: DVec2 = sound.iter().map(|[here, east, south]| DVec2::new(east - here, south - here).abs()).sum();
        let unsound_share = if real.is_empty() { 1.0 } else { 1.0 - sound.len() as f64 / real.len() as f64 };
        steps / spread.max(f64::MIN_POSITIVE) + 3.0 * unsound_share
    }
}

pub(super) fn read(bytes: &[u8], extension: &str, options: ReadOptions, notes: &Notes) -> Result<Raster> {
    let layouts: &[Layout] = match (options.encoding, extension) {
        (Some(Encoding::U8), _) => &[Layout::U8],
        (Some(Encoding::U16le), _) => &[Layout::U16le],
        (Some(Encoding::U16be), _) => &[Layout::U16be],
        (Some(Encoding::F32le), _) => &[Layout::F32le],
        (_, "r16") => &[Layout::U16le, Layout::U16be],
        (_, "r32") => &[Layout::F32le, Layout::F32be],
        _ => &[Layout::U16le, Layout::U16be, Layout::U8, Layout::F32le, Layout::F32be],
    };
    let given = options.samples.map(UVec2::from);
    given.map(check_size).transpose()?;
    let size_as = |layout: &Layout| {
        let size = given.unwrap_or(UVec2::splat((bytes.len() / layout.bytes()).isqrt() as u32));
        (size.min_element() >= 2 && size.x as usize * size.y as usize * layout.bytes() == bytes.len())
            .then_some((*layout, size))
    };
    let candidates =
        layouts.iter().filter_map(size_as).map(|(layout, size)| (layout, size, layout.roughness(bytes, size)));
    // A later layout has to be clearly better, since levels under 256 are equally smooth in either byte order.
    let best =
        candidates.reduce(|best, next| if next.2.element_sum() < 0.9 * best.2.element_sum() { next } else { best });

    let length = bytes.len();
    let (layout, size, roughness) = best.ok_or_else(|| match given {
        Some(UVec2 { x, y }) => Error::new(format!(
            "it has {length} bytes, which `samples` of {x} × {y} and its `encoding` don't account for: that is {} bytes at 8 bits, \
             and twice and four times as many at 16 and 32",
            x * y
        )),
        None => Error::new(format!("it has {length} bytes, which is no square of samples; give its shape with `samples` (--samples WxH)")),
    })?;
    check_size(size)?;
    // A rectangle can have a square number of samples. If it is read as a square, its rows don't line up.
    if given.is_none() && size.x >= 16 && roughness.y > 0.25 && roughness.y > 5.0 * roughness.x {
        return Err(Error::new(format!(
            "its {length} bytes would make {0} × {0} samples, but then the rows don't line up; give its shape with `samples` (--samples WxH)",
            size.x
        )));
    }
    // An `.r16` or `.r32` is little-endian by convention, so reading it that way is no guess.
    if layouts.len() > 1 && (extension == "raw" || layout != layouts[0]) {
        notes.push(format!(
            "read as {} × {} {} samples, which gives the smoothest ground; `encoding` overrides that",
            size.x,
            size.y,
            layout.name()
        ));
    }

    let values = (0..length / layout.bytes()).map(|index| layout.value(bytes, index));
    let full_scale = match layout {
        Layout::F32le | Layout::F32be => return Ok(Raster::of_bare_floats(size, values.collect())),
        Layout::U8 => 255.0,
        Layout::U16le | Layout::U16be => 65535.0,
    };
    Ok(Raster::new(
        size,
        Samples::Unsigned(values.map(|level| level as u16).collect()),
        HeightScale::Image { full_scale },
    ))
}
