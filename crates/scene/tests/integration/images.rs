//! WebP, DDS and KTX2, from files that are put together here as their specifications say.

use std::path::Path;

use orogen_scene::{Image, Pixels};

/// A BC1 block from red to blue, each of whose rows has the four colours of its palette in turn.
const BLOCK: [u8; 8] = [0x00, 0xf8, 0x1f, 0x00, 0xe4, 0xe4, 0xe4, 0xe4];
const ROW: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 0, 255, 255], [170, 0, 85, 255], [85, 0, 170, 255]];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dds(side: u32, code: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut header = [0; 31];
    header[..4].copy_from_slice(&[124, 0x1007, side, side]);
    header[18..21].copy_from_slice(&[32, 4, u32::from_le_bytes(*code)]);
    header[26] = 0x1000;
    [b"DDS ", &words(&header)[..], data].concat()
}

fn ktx2(format: u32, supercompression: u32, data: &[u8]) -> Vec<u8> {
    let header = [format, 1, 4, 4, 0, 0, 1, 1, supercompression, 104, 28, 0, 0, 0, 0, 0, 0];
    let (level, descriptor) = ([132, 0, data.len() as u32, 0, 8, 0], [28, 0, 2 | 24 << 16, 0, 0, 0, 0]);
    [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &words(&header), &words(&level), &words(&descriptor), data].concat()
}

fn decode(bytes: &[u8]) -> Result<Pixels, String> {
    Image::decode(bytes, Path::new("image")).map(|image| image.pixels).map_err(|error| error.to_string())
}

#[test]
fn each_container_gives_the_pixels_of_its_block_and_is_refused_when_cut_short() {
    let pixels = ROW.repeat(4);
    // A Zstandard frame of one block that is stored as it is.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0, 8 << 3 | 1, 0, 0][..], &BLOCK].concat();
    let mut webp = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(4, 4, pixels.concat()).unwrap().write_to(&mut webp, image::ImageFormat::WebP).unwrap();

    for file in [dds(4, b"DXT1", &BLOCK), ktx2(131, 0, &BLOCK), ktx2(131, 2, &frame), ktx2(43, 0, &pixels.concat())] {
        assert_eq!(decode(&file), Ok(Pixels::Bytes(pixels.clone())));
        (0..file.len()).for_each(|length| assert!(decode(&file[..length]).is_err(), "{length} of {}", file.len()));
    }
    assert_eq!(decode(webp.get_ref()), Ok(Pixels::Bytes(pixels)));
}

#[test]
fn no_damaged_byte_panics() {
    for file in [dds(4, b"DXT1", &BLOCK), ktx2(131, 0, &BLOCK), ktx2(0, 0, &BLOCK.repeat(2))] {
        let damage = |at: usize, byte| [&file[..at], &[byte], &file[at + 1..]].concat();
        let outcomes = (0..file.len()).flat_map(|at| [0, 1, 255].map(|byte| decode(&damage(at, byte))));
        assert!(outcomes.filter(Result::is_err).count() > 20);
    }
}

#[test]
fn a_two_channel_normal_map_gets_its_blue() {
    // x = 0.6 and y = 0, so z = 0.8.
    let block = [[204, 204, 0, 0, 0, 0, 0, 0], [128, 128, 0, 0, 0, 0, 0, 0]].concat();
    assert_eq!(decode(&dds(4, b"ATI2", &block)), Ok(Pixels::Bytes(vec![[204, 128, 229, 255]; 16])));
}

#[test]
fn what_cannot_be_read_is_named() {
    assert!(decode(&dds(20_000, b"DXT1", &BLOCK)).unwrap_err().contains("the limit is 16384"));
    assert!(decode(&dds(16_000, b"DXT1", &BLOCK)).unwrap_err().contains("truncated"));
    assert!(decode(&ktx2(147, 0, &BLOCK)).unwrap_err().contains("ETC2_R8G8B8_UNORM_BLOCK"));
}

/// Adds key-value data at the end of a KTX2 file.
fn with_keys(mut file: Vec<u8>, pairs: &[(&str, &str)]) -> Vec<u8> {
    let start = file.len();
    for (key, value) in pairs {
        let entry = format!("{key}\0{value}\0");
        file.extend(
            [&words(&[entry.len() as u32]), entry.as_bytes(), &[0; 3][..entry.len().wrapping_neg() % 4]].concat(),
        );
    }
    let index = words(&[start as u32, (file.len() - start) as u32]);
    file[56..64].copy_from_slice(&index);
    file
}

#[test]
fn a_ktx2_is_turned_and_swizzled_as_its_keys_say() {
    let image = |pixel: fn(u8, u8) -> [u8; 4]| (0..16).map(|index| pixel(index % 4, index / 4)).collect::<Vec<_>>();
    let stored = ktx2(43, 0, &image(|x, y| [x, y, 7, 9]).concat());
    for (orientation, swizzle, expected) in [
        ("rd", "rgba", image(|x, y| [x, y, 7, 9])),
        ("ru", "rgba", image(|x, y| [x, 3 - y, 7, 9])),
        ("ld", "bgra", image(|x, y| [7, y, 3 - x, 9])),
        ("lu", "ar01", image(|x, _| [9, 3 - x, 0, 255])),
    ] {
        let file = with_keys(stored.clone(), &[("KTXorientation", orientation), ("KTXswizzle", swizzle)]);
        assert_eq!(decode(&file), Ok(Pixels::Bytes(expected)), "{orientation} {swizzle}");
    }
    assert!(decode(&with_keys(stored, &[("KTXswizzle", "xyz")])).unwrap_err().contains("`KTXswizzle` must be"));

    let floats: Vec<u8> = [0.5f32, 2.0, 3.0, 0.0].repeat(16).into_iter().flat_map(f32::to_le_bytes).collect();
    let file = with_keys(ktx2(109, 0, &floats), &[("KTXswizzle", "gr01")]);
    assert_eq!(decode(&file), Ok(Pixels::Floats(vec![[2.0, 0.5, 0.0, 1.0]; 16])));
}

#[test]
fn blocks_with_mipmaps_are_decoded_if_they_must_be_turned() {
    let header = words(&[131, 1, 4, 4, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    let file = [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &header, &words(&[128, 0, 8, 0, 8, 0].repeat(2)), &BLOCK].concat();
    assert!(matches!(decode(&with_keys(file.clone(), &[("KTXorientation", "rd")])), Ok(Pixels::Blocks(_))));
    let mirrored = ROW.repeat(4).into_iter().rev().collect();
    assert_eq!(decode(&with_keys(file, &[("KTXorientation", "ld")])), Ok(Pixels::Bytes(mirrored)));
}
