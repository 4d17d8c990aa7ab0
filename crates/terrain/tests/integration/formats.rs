//! Files written here byte by byte, from each format's description.

use std::io::Cursor;
use std::sync::Arc;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage, f16};
use glam::DVec2;
use orogen_core::{Asset, World};
use orogen_scene::Scenes;
use orogen_terrain::{Encoding, Ground, HeightScale, Heightmap, ReadOptions, Terrain};
use proptest::prelude::*;

use crate::seeded;

pub struct Read {
    pub map: Arc<Heightmap>,
    pub notes: String,
}

impl Read {
    pub fn cell_size(&self) -> DVec2 {
        let HeightScale::Elevation { cell_size, .. } = self.map.scale() else { panic!("it was read as an image") };
        cell_size.unwrap()
    }

    pub fn values(&self) -> Vec<f32> {
        grid(self.map.size().x, self.map.size().y, |column, row| self.map.level(column, row))
    }
}

/// Reads the first of some files.
pub fn read_among(
    files: &[(&str, &[u8])],
    encoding: Option<Encoding>,
    samples: Option<[u32; 2]>,
) -> Result<Read, String> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let map = Heightmap::load_with(&world.assets, &folder.path().join(files[0].0), ReadOptions { encoding, samples });
    let notes: Vec<_> = world.take_warnings().into_iter().map(|warning| warning.message).collect();
    let error = |error: orogen_core::Error| {
        error.to_string().split_once(files[0].0).expect("the error names the file").1.to_owned()
    };
    map.map(|map| Read { map: map.get(), notes: notes.join("\n") }).map_err(error)
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Read, String> {
    read_among(&[(name, bytes.as_ref())], None, None)
}

#[track_caller]
pub fn assert_refused(outcome: Result<Read, String>, message: &str) {
    let error = outcome.err().expect("it should have been refused");
    assert!(error.contains(message), "{error}");
}

pub fn grid<T>(width: u32, height: u32, value: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|index| value(index % width, index / width)).collect()
}

/// From 0 to 1.
pub fn hills(column: u32, row: u32) -> f32 {
    0.5 + 0.3 * (column as f32 * 0.13).sin() * (row as f32 * 0.17).cos() + 0.1 * (row as f32 * 0.05).sin()
}

#[test]
fn a_headerless_files_type_and_byte_order_are_found_and_reported() {
    type Pack = fn(f32) -> Vec<u8>;
    let cases: [(&str, f32, Pack, &str); 7] = [
        ("a.raw", 65535.0, |value| (value as u16).to_le_bytes().into(), "16-bit little-endian"),
        ("a.RAW", 65535.0, |value| (value as u16).to_be_bytes().into(), "16-bit big-endian"),
        ("a.r16", 3000.0, |value| (value as u16).to_be_bytes().into(), "16-bit big-endian"),
        ("a.raw", 255.0, |value| vec![value as u8], "8-bit"),
        ("a.raw", 3000.0, |value| value.to_le_bytes().into(), "float little-endian"),
        ("a.r32", 3000.0, |value| value.to_le_bytes().into(), ""),
        ("a.r32", 3000.0, |value| value.to_be_bytes().into(), "float big-endian"),
    ];
    for (side, (name, top, pack, reported)) in [33, 64].into_iter().flat_map(|side| cases.map(|case| (side, case))) {
        let values = grid(side, side, |column, row| (hills(column, row) * top).round());
        let found = read(name, values.iter().flat_map(|&value| pack(value)).collect::<Vec<_>>()).unwrap();
        assert!(found.values() == values && found.notes.contains(reported), "{side}, {reported}: {}", found.notes);
    }
}

#[test]
fn a_headerless_file_loads_or_says_how_to_give_its_shape() {
    assert_eq!(read("a.raw", [0, 1, 2, 3, 4, 5, 6, 7, 8]).unwrap().map.level(2, 1), 5.0);
    let oblong: Vec<u8> = (0..15u16).flat_map(|level| (level * 1000).to_le_bytes()).collect();
    assert_refused(
        read("a.raw", &oblong),
        "it has 30 bytes, which is no square of samples; give its shape with `samples` (--samples WxH)",
    );
    assert_eq!(read_among(&[("a.raw", &oblong)], None, Some([5, 3])).unwrap().map.level(1, 2), 11_000.0);
    assert_eq!(
        read_among(&[("a.bin", &oblong)], Some(Encoding::U16be), Some([5, 3])).unwrap().map.level(1, 0),
        f32::from(1000u16.swap_bytes())
    );
    assert_refused(read_among(&[("a.raw", &oblong)], None, Some([4, 3])), "`samples` of 4 × 3");
    assert_refused(read_among(&[("a.raw", &oblong)], None, Some([u32::MAX; 2])), "a side must be 2 to 16385");
    assert_refused(read("a.raw", []), "it has 0 bytes");

    // 128 × 32 has as many samples as 64 × 64.
    let disguised = grid(128, 32, |column, row| ((hills(column, row) * 65535.0) as u16).to_le_bytes()).concat();
    assert_refused(read("a.r16", disguised), "the rows don't line up");
}

#[test]
fn floats_within_about_0_to_1_are_an_image_and_others_metres() {
    let floats = |top: f32| grid(21, 21, |column, _| (top * column as f32 / 20.0).to_le_bytes()).concat();
    let size_of = |found: &Read| Terrain::new(Heightmap::clone(&found.map)).surface().bounds().max.to_array();
    assert_eq!(size_of(&read("a.r32", floats(1.05)).unwrap()), [10.0, 2.1, 10.0]);
    let metres = read("a.r32", floats(400.0)).unwrap();
    assert_eq!(size_of(&metres), [2000.0, 400.0, 2000.0]);
    assert!(metres.notes.contains("no cell size; without `cell_size` it is 200.0000 m"), "{}", metres.notes);
}

fn png(pixels: Vec<[u8; 4]>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_raw(2, 2, pixels.concat()).unwrap().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn colour_tiles_need_their_encoding_and_then_give_metres() {
    let cases = [
        (
            Encoding::Terrarium,
            [[128, 0, 0, 255], [137, 219, 68, 255], [127, 255, 128, 255], [130, 0, 0, 0]],
            [0.0, 2_523.265_6, -0.5],
            "`terrarium`)",
        ),
        (
            Encoding::TerrainRgb,
            [[1, 134, 160, 255], [2, 224, 64, 255], [1, 134, 155, 255], [0, 0, 0, 255]],
            [0.0, 8848.0, -0.5],
            "`terrain-rgb`)",
        ),
    ];
    for (encoding, pixels, metres, hint) in cases {
        assert_refused(read("tile.png", png(pixels.into())), "set `encoding` (--encoding)");
        assert_refused(read("tile.png", png(pixels.into())), hint);
        let found = read_among(&[("tile.png", &png(pixels.into()))], Some(encoding), None).unwrap();
        assert_eq!((&found.values()[..3], found.map.is_void(1, 1)), (&metres[..], true));
    }
}

/// A name, and what it makes of the heights.
type Channel = (&'static str, fn(f32) -> f32);

fn exr(channels: &[Channel], is_half: bool) -> Vec<u8> {
    let channel = |(name, change): &Channel| {
        let values = grid(5, 3, |column, row| change((column + 5 * row) as f32 / 16.0));
        AnyChannel::new(
            *name,
            if is_half {
                FlatSamples::F16(values.into_iter().map(f16::from_f32).collect())
            } else {
                FlatSamples::F32(values)
            },
        )
    };
    let mut bytes = Cursor::new(Vec::new());
    exr::prelude::Image::from_channels((5, 3), AnyChannels::sort(channels.iter().map(channel).collect()))
        .write()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}

#[test]
fn an_exr_has_its_heights_in_its_one_channel_or_its_grey() {
    let [same, zero, other]: [fn(f32) -> f32; 3] = [|value| value, |_| 0.0, |value| 1.0 - value];
    let forms: [&[_]; 6] = [
        &[("Y", same)],
        &[("anything", same), ("A", other)],
        &[("R", same), ("G", same), ("B", same), ("A", other)],
        &[("R", same), ("G", zero), ("B", zero)],
        &[("terrain.R", same), ("terrain.G", same), ("terrain.B", same)],
        &[("height", same), ("flow", other), ("R", other)],
    ];
    for (channels, is_half) in forms.into_iter().flat_map(|channels| [(channels, false), (channels, true)]) {
        let found = read("a.exr", exr(channels, is_half)).unwrap();
        assert_eq!(
            (found.values(), found.map.scale()),
            (grid(15, 1, |index, _| index as f32 / 16.0), HeightScale::Image { full_scale: 1.0 })
        );
    }
    assert_refused(read("a.exr", exr(&[("R", same), ("G", other), ("B", same)], false)), "is coloured");
    assert_refused(read("a.exr", exr(&[("flow", same), ("wear", other)], false)), "its channels (flow, wear)");
}

fn hgt(side: u32, height: impl Fn(u32, u32) -> i16) -> Vec<u8> {
    grid(side, side, |column, row| height(column, row).to_be_bytes()).concat()
}

#[test]
fn an_srtm_tile_is_placed_by_its_name() {
    let tile = hgt(101, |column, row| column as i16 - 3 * row as i16);
    // The published lengths of a degree of longitude and of latitude at 60.5° and at 0.5°.
    for (name, degree) in [
        ("N60E005.hgt", [54_955.0, 111_421.0]),
        ("copy of s61w070.SRTMGL3.HGT", [54_955.0, 111_421.0]),
        ("S01E030.hgt", [111_315.0, 110_574.0]),
    ] {
        let found = read(name, &tile).unwrap();
        assert!(
            (found.cell_size() * 100.0).abs_diff_eq(degree.into(), 3.0) && found.notes.is_empty(),
            "{name}: {}",
            found.cell_size()
        );
        assert_eq!(found.map.level(10, 50), -140.0);
    }
    assert!(read("alps.hgt", &tile).unwrap().notes.contains("no latitude"));
    assert_refused(read("N60E005.hgt", &tile[..9000]), "it is truncated");
}

const ASC: &str =
    "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 2.5\nNODATA_value -1\n10.5 11 12\n13 -1 1.5e1\n";

#[test]
fn an_ascii_grid_reads_the_same_however_it_was_saved() {
    let forms = [
        ASC.to_owned(),
        format!("\u{feff}{}\r\n\r\n", ASC.to_uppercase().replace('\n', "\r\n").replace(' ', "\t  ")),
        ASC.replace('.', ","),
        ASC.replace("corner", "center").replace("cellsize 2.5", "dx 2.5\ndy 2.5").replace("11 12\n", "11\n12 "),
        ASC.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
        ASC.replace("-1", "nan"),
    ];
    for text in forms {
        let found = read("a.ASC", &text).unwrap();
        assert_eq!(
            (found.cell_size(), &found.values()[..4], found.values()[5]),
            (DVec2::splat(2.5), &[10.5, 11.0, 12.0, 13.0][..], 15.0),
            "{text}"
        );
        assert!(found.map.is_void(1, 1) && found.notes.contains("1 of 6 samples"));
    }
    for (from, to, message) in [
        ("11 12", "11 l2", ":7:9: `l2` is not a number"),
        ("11 12", "11,12,13", ":7:6: `11,12,13` is not a number"),
        ("cellsize", "celsize", ":5:1: `celsize` is not a key of an ESRI ASCII grid; did you mean `cellsize`?"),
        ("nrows 2", "nrows 3", "it is truncated: 3 × 3 needs 9 values, and there are 6"),
        ("ncols 3", "ncols 2", ":8:4: there are more values"),
        ("ncols 3\n", "", "its header has no `ncols`"),
        ("ncols 3", "ncols 3e9", "a side must be 2 to 16385"),
        ("cellsize 2.5", "cellsize 0", "they must be 0.0001 to 1,000,000"),
    ] {
        assert_refused(read("a.asc", ASC.replace(from, to)), message);
    }
}

#[test]
fn an_ascii_grids_unit_comes_from_its_prj_or_is_a_reported_guess() {
    let with_prj = |grid: &str, prj: &str| {
        read_among(&[("a.asc", grid.as_bytes()), ("a.PRJ", prj.as_bytes())], None, None).unwrap()
    };
    let feet = r#"PROJCS["NAD83_StatePlane",GEOGCS["GCS",UNIT["Degree",0.0174532925199433]],PROJECTION["Lambert"],UNIT["Foot_US",0.3048006096]]"#;
    assert!(with_prj(ASC, feet).cell_size().abs_diff_eq(DVec2::splat(0.762), 1e-5));

    let degrees = ASC.replace("500000", "5").replace("4000000", "60.499").replace("2.5", "0.001");
    let (told, guessed) =
        (with_prj(&degrees, r#"GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]]"#), read("a.asc", &degrees).unwrap());
    assert!(
        told.cell_size().abs_diff_eq(DVec2::new(54.955, 111.421), 0.003) && guessed.cell_size() == told.cell_size()
    );
    assert!(guessed.notes.contains("taken to be degrees") && !told.notes.contains("degrees"));
}

#[test]
fn voids_are_filled_with_no_pit_or_spike() {
    let slope = |column: u32, row: u32| 500 + 6 * column as i16 - 2 * row as i16;
    for (marker, radius) in [(-32768, 0), (-9999, 2), (-32768, 25)] {
        let is_void = |column: u32, row: u32| column.abs_diff(50).max(row.abs_diff(44)) <= radius;
        let found =
            read("N00E000.hgt", hgt(101, |column, row| if is_void(column, row) { marker } else { slope(column, row) }))
                .unwrap();
        // Only a large share of voids is worth a note.
        let note = format!("filled from the ground around them: {} of", (2 * radius + 1).pow(2));
        assert_eq!(found.notes.contains(&note), radius == 25);
        // The smoothest sheet over a hole in a plane is that plane, here in whole metres.
        let errors = grid(101, 101, |column, row| (found.map.level(column, row) - f32::from(slope(column, row))).abs());
        assert!(
            errors.iter().all(|error| *error <= (radius as f32 * 0.4).ceil()),
            "radius {radius}: {}",
            errors.iter().fold(0.0f32, |a, b| a.max(*b))
        );
    }
    let one_real =
        read("N00E000.hgt", hgt(40, |column, row| if (column, row) == (39, 0) { 7 } else { -32768 })).unwrap();
    assert_eq!(one_real.map.level_range(), [7.0; 2]);
    assert_refused(read("N00E000.hgt", hgt(9, |_, _| -32768)), "every sample is a void");
}

#[test]
fn exports_and_saved_scenes_read_back_as_the_same_ground() {
    let folder = tempfile::tempdir().unwrap();
    let new_world = || {
        let mut world = World::new();
        orogen_scene::register(&mut world);
        orogen_terrain::register(&mut world);
        world.assets.set_root(folder.path());
        world
    };
    std::fs::write(
        folder.path().join("a.raw"),
        grid(9, 5, |column, row| (900.0 * hills(9 * column, 7 * row)).to_le_bytes()).concat(),
    )
    .unwrap();
    let scene = |fields: &str| {
        format!(r#"{{"version": 1, "objects": [{{"components": {{"terrain": {{"cell_size": [3, 3], {fields}}}}}}}]}}"#)
    };
    let heights = |world: &World| {
        grid(9, 5, |column, row| world.height_at(column as f32 * 3.0 - 12.0, row as f32 * 3.0 - 6.0).unwrap())
    };
    let mut world = new_world();
    world.add_scene_text(&scene(r#""heightmap": "a.raw", "encoding": "f32le", "samples": [9, 5]"#)).unwrap();
    let (expected, handle) = (heights(&world), world.each::<Terrain>().next().unwrap().1.heightmap.clone());

    for (name, options) in [("b.png", ""), ("b.exr", ""), ("b.r16", r#", "samples": [9, 5]"#)] {
        let range = serde_json::json!(handle.get().export(folder.path().join(name)).unwrap());
        let mut copy = new_world();
        copy.add_scene_text(&scene(&format!(r#""heightmap": "{name}", "height_range": {range}{options}"#))).unwrap();
        assert!(heights(&copy).iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.005), "{name}");
    }
    for saved_as in ["a.raw", ".tif"] {
        world.save_scene("scene.json").unwrap();
        let mut copy = new_world();
        copy.switch_scene("scene.json").unwrap();
        assert!(
            heights(&copy) == expected
                && std::fs::read_to_string(folder.path().join("scene.json")).unwrap().contains(saved_as)
        );
        handle.edit(|_| {});
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    /// Each is an error that names the file, or a terrain with finite bounds.
    #[test]
    fn truncated_and_mutated_files_never_panic(
        which in 0..7usize,
        cut in proptest::option::weighted(0.3, any::<prop::sample::Index>()),
        mutations in proptest::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0), Just(255), b'0'..=b'9']), 0..4),
    ) {
        let (name, mut bytes) = match which {
            0 => ("a.asc", ASC.into()),
            1 => ("N42E001.hgt", hgt(6, |column, row| (column * row) as i16)),
            2 => ("a.raw", grid(6, 6, |column, row| hills(column, row).to_le_bytes()).concat()),
            3 => ("a.exr", exr(&[("Y", |value| value)], true)),
            4 => ("a.tif", read("a.asc", ASC).unwrap().map.to_file().unwrap().1),
            5 => ("a.tif", crate::geotiff::Tiff::packed().bytes()),
            _ => ("a.tif", crate::geotiff::Tiff::utm().bytes()),
        };
        mutations.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        if let Ok(found) = read(name, bytes) {
            let bounds = Terrain::new(Heightmap::clone(&found.map)).surface().bounds();
            prop_assert!(bounds.min.is_finite() && bounds.max.is_finite());
        }
    }
}
