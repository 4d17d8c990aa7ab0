//! GeoTIFFs put together here from the TIFF 6 and GeoTIFF specifications.

use glam::DVec2;
use orogen_terrain::{HeightScale, Heightmap, Terrain};

use crate::formats::{assert_refused, grid, read};

const SIZE: [u32; 2] = [20, 18];

fn height(column: u32, row: u32) -> i16 {
    100 + 3 * column as i16 - 11 * row as i16
}

#[derive(Clone)]
enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(&'static str),
}

/// Signed 16-bit heights, in tiles of 16 × 16 that overhang the edges.
#[derive(Clone)]
pub struct Tiff {
    is_big_endian: bool,
    is_big_tiff: bool,
    /// The predictor, 1 or 2, if it is packed with LZW.
    lzw: Option<u16>,
    /// A tile that is left out of the file.
    missing_tile: Option<usize>,
    tags: Vec<(u16, Field)>,
}

impl Tiff {
    /// With these GeoTIFF keys and their values.
    fn with_keys(keys: &[[u16; 2]], top_left: [f64; 2], step: [f64; 2]) -> Self {
        let directory =
            [[1, 1, 0, keys.len() as u16]].into_iter().chain(keys.iter().map(|&[key, value]| [key, 0, 1, value]));
        let tags = vec![
            (33550, Field::Doubles(vec![step[0], step[1], 0.0])),
            (33922, Field::Doubles(vec![0.0, 0.0, 0.0, top_left[0], top_left[1], 0.0])),
            (34735, Field::Shorts(directory.flatten().collect())),
        ];
        Self { is_big_endian: false, is_big_tiff: false, lzw: None, missing_tile: None, tags }
    }

    pub fn packed() -> Self {
        Self { lzw: Some(2), ..Self::utm() }
    }

    pub fn utm() -> Self {
        Self::with_keys(&[[1024, 1], [3072, 32631]], [400_000.0, 4_700_000.0], [30.0, 20.0])
    }

    fn plain() -> Self {
        Self { tags: Vec::new(), ..Self::utm() }
    }

    fn with(mut self, tag: u16, field: Field) -> Self {
        self.tags.retain(|(known, _)| *known != tag);
        self.tags.push((tag, field));
        self
    }

    fn number(&self, value: u64, bytes: usize) -> Vec<u8> {
        if self.is_big_endian { value.to_be_bytes()[8 - bytes..].into() } else { value.to_le_bytes()[..bytes].into() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let word = if self.is_big_tiff { 8 } else { 4 };
        let mut file = if self.is_big_endian { b"MM".to_vec() } else { b"II".to_vec() };
        let magic: &[u64] = if self.is_big_tiff { &[43, 8, 0] } else { &[42] };
        file.extend(magic.iter().flat_map(|&part| self.number(part, 2)).chain(vec![0; word]));

        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for (index, [x, y]) in [[0, 0], [16, 0], [0, 16], [16, 16]].into_iter().enumerate() {
            let is_there = self.missing_tile != Some(index);
            offsets.push(if is_there { file.len() as u32 } else { 0 });
            let stored = |column: u32, row: u32| {
                let predicted = if self.lzw == Some(2) && column > 0 { height(x + column - 1, y + row) } else { 0 };
                self.number(u64::from((height(x + column, y + row) - predicted) as u16), 2)
            };
            let mut tile = grid(16, 16, stored).concat();
            if self.lzw.is_some() {
                tile = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&tile).unwrap();
            }
            lengths.push(if is_there { tile.len() as u32 } else { 0 });
            file.extend(tile);
        }
        let plain = [
            (256, SIZE[0] as u16),
            (257, SIZE[1] as u16),
            (258, 16),
            (259, if self.lzw.is_some() { 5 } else { 1 }),
            (317, self.lzw.unwrap_or(1)),
            (262, 1),
            (277, 1),
            (322, 16),
            (323, 16),
            (339, 2),
        ];
        let mut tags: std::collections::BTreeMap<_, _> =
            plain.map(|(tag, value)| (tag, Field::Shorts(vec![value]))).into();
        tags.extend([(324, Field::Longs(offsets)), (325, Field::Longs(lengths))].into_iter().chain(self.tags.clone()));

        let mut directory = self.number(tags.len() as u64, if self.is_big_tiff { 8 } else { 2 });
        for (tag, field) in tags {
            let (kind, width, values): (u64, usize, Vec<u64>) = match field {
                Field::Shorts(values) => (3, 2, values.into_iter().map(u64::from).collect()),
                Field::Longs(values) => (4, 4, values.into_iter().map(u64::from).collect()),
                Field::Doubles(values) => (12, 8, values.into_iter().map(f64::to_bits).collect()),
                Field::Text(text) => (2, 1, text.bytes().chain([0]).map(u64::from).collect()),
            };
            let mut data: Vec<u8> = values.iter().flat_map(|&value| self.number(value, width)).collect();
            if data.len() > word {
                let offset = self.number(file.len() as u64, word);
                file.extend(std::mem::replace(&mut data, offset));
            }
            data.resize(word, 0);
            directory.extend(
                [self.number(tag.into(), 2), self.number(kind, 2), self.number(values.len() as u64, word), data]
                    .concat(),
            );
        }
        let start = self.number(file.len() as u64, word);
        file[word..2 * word].copy_from_slice(&start);
        [file, directory, vec![0; word]].concat()
    }
}

fn heights() -> Vec<f32> {
    grid(SIZE[0], SIZE[1], |column, row| height(column, row).into())
}

#[test]
fn both_byte_orders_and_big_tiff_read_alike() {
    for (is_big_endian, is_big_tiff) in [(false, false), (true, false), (false, true), (true, true)] {
        let found = read("a.TIF", Tiff { is_big_endian, is_big_tiff, ..Tiff::utm() }.bytes()).unwrap();
        assert_eq!((found.values(), found.cell_size(), found.notes.as_str()), (heights(), DVec2::new(30.0, 20.0), ""));
    }
}

#[test]
fn lzw_tiles_that_overhang_the_edges_read_whole() {
    for (is_big_endian, predictor) in [(false, 1), (true, 1), (false, 2), (true, 2)] {
        let found = read("a.tif", Tiff { is_big_endian, lzw: Some(predictor), ..Tiff::utm() }.bytes()).unwrap();
        assert_eq!(found.values(), heights());
    }
}

#[test]
fn the_cell_size_is_in_metres_whatever_the_grid_is_in() {
    let turned =
        Field::Doubles([[24.0, 12.0, 0.0, 0.0], [18.0, -16.0, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat());
    let control_points = [[0.0, 0.0], [20.0, 0.0], [0.0, 18.0], [7.0, 9.0]]
        .map(|[column, row]| [column, row, 0.0, 4e5 + 30.0 * column, 47e5 - 20.0 * row, 0.0]);
    let control_points = Field::Doubles(control_points.concat());
    let cases = [
        // The published lengths of a degree at 60.5°.
        (Tiff::with_keys(&[[1024, 2]], [5.0, 60.509], [0.001, 0.001]), [54.955, 111.421]),
        (Tiff::with_keys(&[[1024, 1], [3076, 9002]], [0.0; 2], [10.0, 5.0]), [3.048, 1.524]),
        // California zone 3 is in US survey feet, which only its code says.
        (Tiff::with_keys(&[[1024, 1], [3072, 2227]], [6e6, 2e6], [3937.0; 2]), [1200.0; 2]),
        (Tiff { tags: vec![(33922, control_points)], ..Tiff::utm() }, [30.0, 20.0]),
        // At 60°, where Web Mercator's y is 8,399,738, it doubles lengths.
        (Tiff::with_keys(&[[1024, 1], [3072, 3857]], [0.0, 8_399_828.0], [10.0; 2]), [5.0; 2]),
        (Tiff::utm().with(34264, turned), [30.0, 20.0]),
    ];
    for (tiff, expected) in cases {
        let found = read("a.tif", tiff.bytes()).unwrap();
        assert!(
            found.cell_size().abs_diff_eq(expected.into(), 0.003) && found.values() == heights(),
            "{} against {expected:?}",
            found.cell_size()
        );
    }
}

#[test]
fn heights_in_feet_or_with_a_scale_become_metres() {
    let scaled = Field::Text(
        r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">1000</Item><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#,
    );
    let cases = [
        (Tiff::with_keys(&[[1024, 1], [3076, 9002], [4099, 9002]], [0.0; 2], [10.0; 2]), 157.0 * 0.3048),
        (Tiff::utm().with(42112, scaled), 1015.7),
    ];
    for (tiff, top) in cases {
        let found = read("a.tif", tiff.bytes()).unwrap();
        assert!(
            (Terrain::new(Heightmap::clone(&found.map)).surface().bounds().max.y - top).abs() < 1e-3
                && found.notes.is_empty()
        );
    }
    let unsaid = read("a.tif", Tiff::with_keys(&[[1024, 1], [3076, 9002]], [0.0; 2], [10.0; 2]).bytes()).unwrap();
    assert!(unsaid.notes.contains("doesn't name its heights' unit"));
}

#[test]
fn a_grid_stored_from_the_south_is_turned_north_up() {
    let found = read("a.tif", Tiff::with_keys(&[[1024, 1], [3076, 9001]], [0.0; 2], [30.0, -20.0]).bytes()).unwrap();
    assert_eq!((found.map.level(4, 0), found.cell_size()), (height(4, SIZE[1] - 1).into(), DVec2::new(30.0, 20.0)));
}

#[test]
fn declared_values_and_tiles_that_were_left_out_are_voids() {
    let found =
        read("a.tif", Tiff { missing_tile: Some(3), ..Tiff::utm() }.with(42113, Field::Text("157")).bytes()).unwrap();
    assert!(found.map.is_void(19, 0) && found.map.is_void(16, 16) && found.map.void_count() == 1 + 4 * 2);
}

#[test]
fn a_plain_tiff_of_levels_is_an_image_and_an_unreadable_one_says_why() {
    let plain = Tiff::plain().with(339, Field::Shorts(vec![1]));
    assert_eq!(read("a.tiff", plain.bytes()).unwrap().map.scale(), HeightScale::Image { full_scale: 65535.0 });
    assert_refused(
        read("a.tif", Tiff::utm().with(259, Field::Shorts(vec![34712])).bytes()),
        "save it uncompressed, or with LZW or deflate",
    );
    assert_refused(read("a.tif", &Tiff::utm().bytes()[..900]), "truncated or damaged");
}
