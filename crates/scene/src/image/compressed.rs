//! DDS and KTX2 files. They stay block-compressed where possible. Otherwise their largest mip level is decoded.

use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::{ColorFormat, DataRegion, Format, Size};
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use ktx2::SupercompressionScheme;
use orogen_core::derived::{DerivedCache, Key, revision_of};

use super::ktx_metadata::Metadata;
use super::{BlockFormat, Blocks, Image, Pixels, check_size, damaged};

/// Decodes a DDS or KTX2 file. Returns `None` for any other format.
pub(super) fn decode(bytes: &[u8], max_side: u32) -> Option<Result<DynamicImage, String>> {
    if bytes.starts_with(b"DDS ") {
        return Some(decode_dds(bytes, max_side));
    }
    bytes.starts_with(b"\xabKTX 20\xbb").then(|| decode_ktx2(bytes, max_side))
}

fn decode_dds(bytes: &[u8], max_side: u32) -> Result<DynamicImage, String> {
    let decoder = dds::Decoder::new(bytes).map_err(damaged)?;
    let (size, format, length) = (decoder.main_size(), decoder.format(), decoder.layout().data_len());
    check_size((size.width, size.height), max_side)?;
    let data = decoder.into_reader();
    if length > data.len() as u64 {
        return Err(cut_short());
    }
    texels(data, size, format)
}

/// A KTX2 file's header, and the bytes of each level as they are stored.
fn ktx2_levels(bytes: &[u8]) -> Result<(ktx2::Header, impl Iterator<Item = Option<&[u8]>>), String> {
    // Not `ktx2::Reader`, which overflows on a damaged format descriptor.
    let (header, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
    let header = ktx2::Header::from_bytes(header).map_err(damaged)?;
    let level = |entry| {
        let level = ktx2::LevelIndex::from_bytes(entry);
        bytes.get(level.byte_offset as usize..)?.get(..level.byte_length as usize)
    };
    Ok((header, rest.as_chunks().0.iter().take(header.level_count.max(1) as usize).map(level)))
}

fn cut_short() -> String {
    damaged("its end is missing")
}

fn ktx2_format(format: ktx2::Format) -> Result<Format, String> {
    // These are `VkFormat` numbers. The texture decides whether the bytes are sRGB.
    Ok(match format.value() {
        9 | 15 => Format::R8_UNORM,
        16 | 22 => Format::R8G8_UNORM,
        23 | 29 => Format::R8G8B8_UNORM,
        37 | 43 => Format::R8G8B8A8_UNORM,
        44 | 50 => Format::B8G8R8A8_UNORM,
        97 => Format::R16G16B16A16_FLOAT,
        109 => Format::R32G32B32A32_FLOAT,
        131..=134 => Format::BC1_UNORM,
        135 | 136 => Format::BC2_UNORM,
        137 | 138 => Format::BC3_UNORM,
        139 => Format::BC4_UNORM,
        141 => Format::BC5_UNORM,
        143 => Format::BC6H_UF16,
        145 | 146 => Format::BC7_UNORM,
        157 | 158 => Format::ASTC_4X4_UNORM,
        _ => return Err(format!("its format {format:?} cannot be read; encode it as Basis Universal, BC or RGBA8")),
    })
}

fn expanded<'a>(header: &ktx2::Header, data: &'a [u8]) -> Result<Box<dyn Read + 'a>, String> {
    match header.supercompression_scheme {
        None => Ok(Box::new(data)),
        Some(SupercompressionScheme::Zstandard) => Ok(Box::new(ruzstd::StreamingDecoder::new(data).map_err(damaged)?)),
        Some(other) => Err(format!("its supercompression {other:?} cannot be read; use Zstandard or none")),
    }
}

fn decode_ktx2(bytes: &[u8], max_side: u32) -> Result<DynamicImage, String> {
    let (header, mut levels) = ktx2_levels(bytes)?;
    let (data, (width, height)) =
        (levels.next().flatten().ok_or_else(cut_short)?, (header.pixel_width, header.pixel_height));
    check_size((width, height), max_side)?;
    let metadata = Metadata::read(&header, bytes)?;
    let image = match header.format {
        Some(format) => texels(expanded(&header, data)?, Size::new(width, height), ktx2_format(format)?)?,
        None => {
            let pixels =
                Transcoder::new(bytes).and_then(|basis| basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
            let pixels = pixels.map_err(|error| damaged(format_args!("Basis Universal: {error:?}")))?;
            RgbaImage::from_raw(width, height, pixels).ok_or_else(|| damaged("its size is wrong"))?.into()
        }
    };
    Ok(metadata.apply(image))
}

/// Returns the image still compressed, if the file is valid and has both blocks and mipmaps. Basis Universal is
/// transcoded to BC7. Mipmaps are required because they cannot be generated from blocks, and a texture shimmers without
/// them.
pub(super) fn keep(bytes: &[u8]) -> Option<Image> {
    let image = |size: Size, blocks| Image { width: size.width, height: size.height, pixels: Pixels::Blocks(blocks) };
    if bytes.starts_with(b"DDS ") {
        let decoder = dds::Decoder::new(bytes).ok()?;
        let (size, format, count) =
            (decoder.main_size(), BlockFormat::of(decoder.format())?, decoder.header().mipmap_count());
        let mut data = decoder.header().depth().is_none().then(|| decoder.into_reader())?;
        let level = |_, length| Some(data.split_off(..length)?.to_vec());
        return Some(image(size, gather_levels(size, format, count.get(), level)?));
    }
    let (header, mut levels) = ktx2_levels(bytes).ok()?;
    // Blocks cannot be flipped or swizzled without decoding them.
    Metadata::read(&header, bytes).ok().filter(Metadata::changes_nothing)?;
    let size = Size::new(header.pixel_width, header.pixel_height);
    let Some(format) = header.format else { return Some(image(size, transcode(bytes, size, header.level_count)?)) };
    let level = |_, length| {
        let mut level = Vec::new();
        expanded(&header, levels.next()??).ok()?.take(length as u64).read_to_end(&mut level).ok().map(|_| level)
    };
    Some(image(size, gather_levels(size, BlockFormat::of(ktx2_format(format).ok()?)?, header.level_count, level)?))
}

/// Collects `count` mip levels. `level` is given each one's index and the bytes that it should have.
fn gather_levels(
    size: Size,
    format: BlockFormat,
    count: u32,
    mut level: impl FnMut(u32, usize) -> Option<Vec<u8>>,
) -> Option<Blocks> {
    check_size((size.width, size.height), Image::MAX_SIDE)
        .ok()
        .filter(|()| count > 1 && Blocks::suit(size, count as usize))?;
    let levels =
        (0..count).map(|index| level(index, format.level_length(size, index as usize))).collect::<Option<_>>()?;
    Some(Blocks { format, levels }).filter(|blocks| blocks.fit(size))
}

/// Transcodes a Basis Universal file to BC7. A large result is kept in the cache of derived data.
fn transcode(bytes: &[u8], size: Size, level_count: u32) -> Option<Blocks> {
    const FEWEST_CACHED_PIXELS: u64 = 512 * 512;
    const REVISION: u64 = revision_of(&[include_str!("compressed.rs"), include_str!("blocks.rs")]);

    let make = || {
        let basis = Transcoder::new(bytes).ok()?;
        let level = |index, _| basis.transcode(index, TargetFormat::Bc7Rgba, DecodeFlags::NONE).ok();
        gather_levels(size, BlockFormat::Bc7, level_count, level)
    };
    if size.pixels() < FEWEST_CACHED_PIXELS {
        return make();
    }
    let key = Key::new("transcoded texture", REVISION, |inputs| inputs.list(bytes));
    DerivedCache::shared().get_or_make(key, || make().ok_or(())).ok()
}

pub(super) fn texels(mut data: impl Read, size: Size, format: Format) -> Result<DynamicImage, String> {
    let mut read = |pixels: &mut [u8], color| {
        let view = dds::ImageViewMut::new(pixels, size, color).ok_or_else(|| damaged("its size is wrong"))?;
        dds::decode(&mut data, view, format, &dds::DecodeOptions::default()).map_err(damaged)
    };
    if format.precision() == dds::Precision::F32 {
        let mut image = Rgba32FImage::new(size.width, size.height);
        return read(bytemuck::cast_slice_mut(&mut image), ColorFormat::RGBA_F32).map(|()| image.into());
    }
    let mut image = RgbaImage::new(size.width, size.height);
    read(&mut image, ColorFormat::RGBA_U8)?;
    if matches!(format, Format::BC5_UNORM | Format::BC5_SNORM) {
        // BC5 holds only the X and Y of a normal map, so Z is reconstructed.
        for pixel in image.pixels_mut() {
            let [x, y] = [pixel[0], pixel[1]].map(|level| f32::from(level) / 127.5 - 1.0);
            pixel[2] = (127.5 * (1.0 + (1.0 - x * x - y * y).max(0.0).sqrt())).round() as u8;
        }
    }
    Ok(image.into())
}
