use std::collections::BTreeSet;
use std::path::Path;

use image::{DynamicImage, ImageBuffer, Luma, Rgb};
use orogen_core::{Assets, Handle, Result};
use orogen_terrain::{HeightScale, Heightmap, Terrain};

fn read(path: &Path) -> Result<Handle<Heightmap>> {
    Assets::default().load_file(path)
}

fn through_file(image: impl Into<DynamicImage>, name: &str) -> Result<Handle<Heightmap>> {
    let folder = tempfile::tempdir().unwrap();
    image.into().save(folder.path().join(name)).unwrap();
    read(&folder.path().join(name))
}

/// A row length that differs from the image's shears it, and RGBA read a byte a pixel scrambles it.
#[test]
fn every_sample_of_an_oblong_image_lands_in_its_place() {
    let level = |column: u32, row: u32| (column * 7 + row * 31) as u8;
    let grey = DynamicImage::from(ImageBuffer::from_fn(13, 5, |column, row| Luma([level(column, row)])));
    let forms: [(DynamicImage, &str, u16); 8] = [
        (grey.clone(), "a.png", 1),
        (grey.to_luma_alpha8().into(), "a.png", 1),
        (grey.to_rgb8().into(), "a.bmp", 1),
        (grey.to_rgba8().into(), "a.PNG", 1),
        (grey.to_rgba8().into(), "a.tga", 1),
        (grey.to_luma16().into(), "a.png", 257),
        (grey.to_rgb16().into(), "a.png", 257),
        (grey.to_rgba16().into(), "a.png", 257),
    ];
    for (image, name, factor) in forms {
        let color = image.color();
        let map = through_file(image, name).unwrap().get();
        assert_eq!(
            (map.size().to_array(), map.scale()),
            ([13, 5], HeightScale::Image { full_scale: f64::from(255 * factor) })
        );
        assert!(
            (0..65).all(|i| map.level(i % 13, i / 13) == f32::from(u16::from(level(i % 13, i / 13)) * factor)),
            "{color:?} {name}"
        );
    }
}

/// Heights rounded to whole numbers make terraces.
#[test]
fn every_level_of_a_16_bit_ramp_is_a_height_of_its_own() {
    let ramp =
        through_file(ImageBuffer::from_fn(256, 256, |column, row| Luma([(row * 256 + column) as u16])), "ramp.png")
            .unwrap();
    let surface = Terrain { height_range: Some([0.0, 320.574]), ..Terrain::new(ramp) }.surface();
    let heights = (0..65_536).map(|i| surface.height_at((i % 256) as f32 - 127.5, (i / 256) as f32 - 127.5).unwrap());
    let distinct: BTreeSet<u32> = heights.map(f32::to_bits).collect();
    assert_eq!((distinct.len(), distinct.last()), (65_536, Some(&320.574f32.to_bits())));
}

#[test]
fn by_default_the_full_scale_is_a_tenth_of_the_width() {
    let map =
        through_file(ImageBuffer::from_fn(101, 21, |column, _| Luma([if column == 0 { 0u8 } else { 255 }])), "a.png")
            .unwrap();
    let bounds = Terrain::new(map).surface().bounds();
    assert_eq!([bounds.min.to_array(), bounds.max.to_array()], [[-50.0, 0.0, -10.0], [50.0, 10.0, 10.0]]);
}

#[test]
fn what_is_no_heightmap_is_refused_with_the_reason() {
    let colored = ImageBuffer::from_fn(4, 4, |column, row| Rgb([9, 9, if (column, row) == (2, 1) { 80u8 } else { 9 }]));
    assert!(
        through_file(colored, "a.png")
            .unwrap_err()
            .to_string()
            .contains("a.png: the pixel at column 2, row 1 is coloured")
    );
    assert!(
        through_file(image::GrayImage::new(1, 9), "a.png")
            .unwrap_err()
            .to_string()
            .contains("a side must be 2 to 16385")
    );
    assert!(
        through_file(image::GrayImage::new(16_386, 2), "a.png").unwrap_err().to_string().contains("the limit is 16385")
    );
    assert!(Heightmap::new(3, 3, vec![0; 8]).is_err() && Heightmap::from_fn(u32::MAX, 2, |_, _| 0.0).is_err());
}
