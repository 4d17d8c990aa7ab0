//! Mipmaps of small images, made on the CPU.
//!
//! On the GPU each level takes a render pass, a view and a bind group, which cost far more time and memory than a small
//! image's pixels do.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use orogen_scene::Color;

/// Whether [`mip_chain`] is the cheaper way for an image of this size.
pub(super) fn is_small(size: UVec2) -> bool {
    size.element_product() <= 64 * 64
}

/// The pixels of every level, largest first. Each pixel is the mean, in linear light, of the area that it covers.
pub(super) fn mip_chain(mut size: UVec2, pixels: &[[u8; 4]], srgb: bool) -> Vec<[u8; 4]> {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb_bytes([byte as u8; 4]).r));

    let decode = |pixel: &[u8; 4]| {
        let plain = Vec4::from(pixel.map(f32::from)) / 255.0;
        if srgb { Vec4::from(pixel.map(|byte| LINEAR[usize::from(byte)])).with_w(plain.w) } else { plain }
    };
    let encode = |pixel: &Vec4| match srgb {
        true => Color::from(pixel.to_array()).to_srgb_bytes(),
        false => (*pixel * 255.0).round().to_array().map(|channel| channel as u8),
    };
    let (mut chain, mut level) = (pixels.to_vec(), pixels.iter().map(decode).collect::<Vec<_>>());
    while size != UVec2::ONE {
        let half = (size / 2).max(UVec2::ONE);
        let mean = |index: u32| {
            let row = |y: u32| {
                let columns = footprint(index % half.x, half.x, size.x);
                columns.map(|(x, weight)| level[(y * size.x + x) as usize] * weight).sum::<Vec4>()
            };
            footprint(index / half.x, half.y, size.y).map(|(y, weight)| row(y) * weight).sum::<Vec4>()
        };
        (level, size) = ((0..half.element_product()).map(mean).collect(), half);
        chain.extend(level.iter().map(encode));
    }
    chain
}

/// Returns the source pixels under pixel `index`, with their weights, when a row of `from` pixels shrinks to `to`.
fn footprint(index: u32, to: u32, from: u32) -> impl Iterator<Item = (u32, f32)> {
    // In units of 1 / `to` of a source pixel.
    let (start, end) = (index * from, (index + 1) * from);
    (start / to..end.div_ceil(to))
        .map(move |at| (at, (end.min((at + 1) * to) - start.max(at * to)) as f32 / from as f32))
}
