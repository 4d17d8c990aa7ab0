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
