//! Files of GPU textures, DDS and KTX2, decoded to plain pixels. Only the largest level is read.

use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::{ColorFormat, DataRegion, Format, Size};
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use ktx2::SupercompressionScheme;

use super::{check_size, damaged};

/// `None` if the bytes are of another kind.
pub(super) fn decode(bytes: &[u8], max_side: u32) -> Option<Result<DynamicImage, String>> {
    if bytes.starts_with(b"DDS ") {
        return Some(direct_draw(bytes, max_side));
    }
    bytes.starts_with(b"\xabKTX 20\xbb").then(|| khronos(bytes, max_side))
}

fn direct_draw(bytes: &[u8], max_side: u32) -> Result<DynamicImage, String> {
    let decoder = dds::Decoder::new(bytes).map_err(damaged)?;
    let (size, format, length) = (decoder.main_size(), decoder.format(), decoder.layout().data_len());
    check_size((size.width, size.height), max_side)?;
    let data = decoder.into_reader();
    if length > data.len() as u64 {
        return Err(damaged("its end is missing"));
    }
    texels(data, size, format)
}

fn khronos(bytes: &[u8], max_side: u32) -> Result<DynamicImage, String> {
    // Not `ktx2::Reader`, which overflows on a damaged format descriptor.
    let short = || damaged("its end is missing");
    let (header, rest) = bytes.split_first_chunk().ok_or_else(short)?;
    let header = ktx2::Header::from_bytes(header).map_err(damaged)?;
    let level = ktx2::LevelIndex::from_bytes(rest.first_chunk().ok_or_else(short)?);
    let data = bytes.get(level.byte_offset as usize..).and_then(|rest| rest.get(..level.byte_length as usize));
    let data = data.ok_or_else(short)?;
    let (width, height) = (header.pixel_width, header.pixel_height);
    check_size((width, height), max_side)?;
    let Some(format) = header.format else {
        let pixels =
            Transcoder::new(bytes).and_then(|basis| basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
        let pixels = pixels.map_err(|error| damaged(format_args!("Basis Universal: {error:?}")))?;
        return RgbaImage::from_raw(width, height, pixels).map(Into::into).ok_or_else(|| damaged("its size is wrong"));
    };
    // By Vulkan's numbers. Whether bytes are sRGB is for the texture to say.
    let format = match format.value() {
        9 | 15 => Format::R8_UNORM,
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
    };
    let size = Size::new(width, height);
    match header.supercompression_scheme {
        None => texels(data, size, format),
        Some(SupercompressionScheme::Zstandard) => {
            texels(ruzstd::StreamingDecoder::new(data).map_err(damaged)?, size, format)
        }
        Some(other) => Err(format!("its supercompression {other:?} cannot be read; use Zstandard or none")),
    }
}

fn texels(mut data: impl Read, size: Size, format: Format) -> Result<DynamicImage, String> {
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
        // These hold normal maps, less the part that follows from the other two.
        for pixel in image.pixels_mut() {
            let [x, y] = [pixel[0], pixel[1]].map(|level| f32::from(level) / 127.5 - 1.0);
            pixel[2] = (127.5 * (1.0 + (1.0 - x * x - y * y).max(0.0).sqrt())).round() as u8;
        }
    }
    Ok(image.into())
}
