//! Writing pictures as an animated GIF.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::Path;

use color_quant::NeuQuant;
use glam::Vec3;
use orogen_core::{Error, Result, files};
use orogen_render::Picture;

/// The transparent palette index, for pixels that are unchanged from the previous frame.
const KEPT: u8 = 255;
/// The shortest frame delay, in hundredths of a second. Viewers slow any shorter frame down to a tenth.
const SHORTEST_DELAY: u64 = 2;

/// Writes a GIF that loops, from pictures of one size, each with the seconds that it shows for. The write is
/// atomic, and only one picture is held at a time.
///
/// A GIF counts time in hundredths of a second, and shows at most 50 pictures a second. Rounding errors do not
/// accumulate, and pictures that come too soon are dropped, so it plays at the right speed.
pub fn save_gif(path: impl AsRef<Path>, pictures: impl IntoIterator<Item = Result<(Picture, f64)>>) -> Result {
    let (path, mut pictures) = (path.as_ref(), pictures.into_iter());
    let failed = |error: &dyn std::fmt::Display| Error::in_file(path, format!("cannot be written: {error}"));
    files::write_atomic_with(path, |file| {
        let first = pictures.next().ok_or_else(|| failed(&"there are no pictures"))??;
        let size = [first.0.width(), first.0.height()];
        let [width, height] = size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(BufWriter::new(file), width, height, &[]).map_err(|it| failed(&it))?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(|it| failed(&it))?;

        let (mut shown, mut waiting) = (Vec::new(), None);
        let (mut clock, mut written) = (0.0, 0);
        let mut pictures = std::iter::once(Ok(first)).chain(pictures).peekable();
        while let Some((picture, seconds)) = pictures.next().transpose()? {
            if [picture.width(), picture.height()] != size {
                return Err(failed(&"its pictures differ in size"));
            }
            waiting.get_or_insert_with(|| picture.to_bytes());
            drop(picture);
            clock += seconds.clamp(0.0, 600.0) * 100.0;
            let delay = (clock.round() as u64).saturating_sub(written);
            if let Some(pixels) = waiting.take_if(|_| delay >= SHORTEST_DELAY || pictures.peek().is_none()) {
                let frame = gif::Frame {
                    width,
                    height,
                    delay: delay.max(SHORTEST_DELAY) as u16,
                    ..frame(&pixels, &shown, width)
                };
                encoder.write_frame(&frame).map_err(|it| failed(&it))?;
                (shown, written) = (pixels, written + delay);
            }
        }
        encoder.into_inner().map_err(|it| failed(&it))?.flush().map_err(|it| failed(&it))
    })
}

/// Encodes only the pixels that changed. The whole palette then goes to those, and still areas do not shimmer.
fn frame(pixels: &[[u8; 3]], before: &[[u8; 3]], width: u16) -> gif::Frame<'static> {
    let changed = || pixels.iter().enumerate().filter(|&(at, pixel)| before.get(at) != Some(pixel));
    let mut few = BTreeSet::new();
    let are_few = changed().all(|(_, &pixel)| {
        few.insert(pixel);
        few.len() <= KEPT.into()
    });
    let mut indices = vec![KEPT; pixels.len()];
    let mut palette = if are_few {
        let colors = Vec::from_iter(few);
        changed().for_each(|(at, pixel)| indices[at] = colors.partition_point(|color| color < pixel) as u8);
        colors.concat()
    } else {
        dither(changed(), width.into(), &mut indices)
    };
    palette.resize(256 * 3, 0);
    gif::Frame {
        dispose: gif::DisposalMethod::Keep,
        transparent: Some(KEPT),
        palette: Some(palette),
        buffer: Cow::Owned(indices),
        ..gif::Frame::default()
    }
}

/// Chooses a palette, and applies Floyd-Steinberg dithering, without which a sky would band.
fn dither<'a>(pixels: impl Iterator<Item = (usize, &'a [u8; 3])> + Clone, width: usize, indices: &mut [u8]) -> Vec<u8> {
    /// NeuQuant trains on about this many pixels. Smaller inputs are repeated.
    const LESSONS: usize = 100_000;
    /// Limits the diffused error. A colour that the palette lacks would otherwise smear across its neighbours.
    const LARGEST_ERROR: Vec3 = Vec3::splat(12.0);

    let samples: Vec<_> = pixels.clone().map(|(_, &[r, g, b])| [r, g, b, 255]).collect();
    let samples = samples.repeat(LESSONS.div_ceil(samples.len()));
    let learnt = NeuQuant::new((samples.len() / LESSONS).clamp(1, 30) as i32, KEPT.into(), samples.as_flattened());
    let palette = learnt.color_map_rgb();
    let mut errors = vec![Vec3::ZERO; indices.len() + width + 1];
    for (at, pixel) in pixels {
        let wanted = (Vec3::from(pixel.map(f32::from)) + errors[at]).clamp(Vec3::ZERO, Vec3::splat(255.0));
        let index = learnt.index_of(&wanted.round().extend(255.0).to_array().map(|channel| channel as u8));
        indices[at] = index as u8;
        let error =
            (wanted - Vec3::from(palette.as_chunks().0[index].map(f32::from))).clamp(-LARGEST_ERROR, LARGEST_ERROR);
        for (ahead, share) in [(1, 7.0), (width - 1, 3.0), (width, 5.0), (width + 1, 1.0)] {
            errors[at + ahead] += error * share / 16.0;
        }
    }
    palette
}
