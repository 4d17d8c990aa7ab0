//! Ground size, height units and voids, from coordinate systems and sidecar files.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::{DVec2, Vec2};
use image::{DynamicImage, ImageBuffer, Luma, Rgb};
use orogen_scene::Scenes;
use orogen_terrain::{HeightScale, Heightmap, LatLon, Terrain};
use proptest::prelude::*;

use crate::formats::{Read, assert_refused, grid, hills, read, read_among};
use crate::{seeded, world_of};

/// The files there were written by GDAL 3.10. Each has 90 × 70 samples with stored values from 1,000 to 1,583.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// 4 × 3 levels that rise by `step` from each to the next.
fn ramp(step: u16) -> Vec<u8> {
    png(ImageBuffer::from_fn(4, 3, |column, row| Luma([(column + 4 * row) as u16 * step])))
}

const WORLD_FILE: &str = "10\n0\n0\n-10\n500005\n4999995\n";

fn ramp_with(sidecars: &[(&str, &str)]) -> Result<Read, String> {
    let ramp = ramp(100);
    let files =
        [("높이 A.png", &ramp[..])].into_iter().chain(sidecars.iter().map(|(name, text)| (*name, text.as_bytes())));
    read_among(&files.collect::<Vec<_>>(), None, None)
}

fn top(terrain: &Terrain) -> f32 {
    terrain.surface().bounds().max.y
}

#[test]
fn files_from_gdal_have_their_true_size_heights_and_voids() {
    for (name, cell, [lowest, highest], voids) in [
        ("heights-in-feet.tif", [10.0; 2], [304.8, 482.5], 0),
        ("esri-mercator.tif", [10.0; 2], [1000.0, 1583.0], 0),
        ("mars.tif", [463.0, 457.6], [1000.0, 1583.0], 0),
        ("mask.tif", [10.0; 2], [1040.0, 1583.0], 400),
        ("scaled.tif", [10.0; 2], [50.0, 108.3], 0),
        ("centimetres.tif", [10.0; 2], [10.0, 15.83], 0),
        ("world-file.tif", [10.0; 2], [1000.0, 1583.0], 0),
        ("zstd.tif", [10.0; 2], [1000.0, 1583.0], 0),
        ("lerc.tif", [10.0; 2], [1000.0, 1583.0], 0),
    ] {
        let mut world = world_of(None);
        let map = Heightmap::load_with(&world.assets, &fixture(name), Default::default()).unwrap();
        let bounds = Terrain::new(&map).surface().bounds();
        let found = DVec2::new((2.0 * bounds.max.x / 89.0).into(), (2.0 * bounds.max.z / 69.0).into());
        assert!((found / DVec2::from(cell)).abs_diff_eq(DVec2::ONE, 2e-4), "{name}: {found}");
        assert!(
            Vec2::new(bounds.min.y, bounds.max.y).abs_diff_eq(Vec2::new(lowest, highest), 0.005),
            "{name}: {bounds:?}"
        );
        assert_eq!((map.get().void_count(), world.take_warnings().len()), (voids, usize::from(voids > 0)), "{name}");
    }
}

#[test]
fn a_georeference_goes_between_samples_and_the_globe() {
    let map = read("a.tif", std::fs::read(fixture("zstd.tif")).unwrap()).unwrap().map;
    // The grid's corner is at 500,000 E, 5,000,000 N in UTM zone 33, which PROJ puts here.
    let (corner, georeference) = (LatLon { latitude: 45.153_477_18, longitude: 15.0 }, map.georeference().unwrap());
    assert!(georeference.sample_at(corner).unwrap().abs_diff_eq(DVec2::splat(-0.5), 1e-3));
    assert!((georeference.lat_lon_at(DVec2::splat(-0.5)).unwrap().latitude - corner.latitude).abs() < 1e-7);

    let tile = read("S09W078.hgt", [0; 2 * 11 * 11]).unwrap().map;
    let south_west = tile.georeference().unwrap().sample_at(LatLon { latitude: -9.0, longitude: -78.0 });
    assert!(south_west.unwrap().abs_diff_eq(DVec2::new(0.0, 10.0), 1e-9));
}

#[test]
fn sidecars_are_found_in_any_case_and_are_files_of_the_asset() {
    let saved_on_windows = format!("\u{feff}{}", WORLD_FILE.replace("10", "10,0").replace('\n', "\r\n"));
    for name in ["높이 A.pgw", "높이 a.PGW", "높이 A.pngw", "높이 A.wld"] {
        let found = ramp_with(&[(name, &saved_on_windows)]).unwrap();
        assert_eq!((found.cell_size(), &*found.notes), (DVec2::splat(10.0), ""), "{name}");
    }
    let world = world_of(None);
    let _kept = world.assets.load_file::<Heightmap>(&fixture("world-file.tif")).unwrap();
    let sidecar = fixture("world-file.tfw").canonicalize().unwrap();
    assert!(world.assets.files().contains(&sidecar));
    assert_eq!(Heightmap::sidecar_files(&fixture("world-file.tif")), [sidecar]);
}

#[test]
fn a_sidecar_that_cannot_be_understood_is_named() {
    for name in ["높이 A.pgw", "높이 A.prj", "높이 A.png.aux.xml"] {
        let found = ramp_with(&[(name, &"A[".repeat(100_000))]).unwrap();
        assert!(found.notes.contains(&format!("`{name}` beside it was ignored")), "{}", found.notes);
    }
    assert_refused(ramp_with(&[("높이 A.png.msk", "II*")]), ".msk: the file is truncated or damaged");
    assert_refused(read("a.bil", [0; 8]), "its header is missing");
    let short = read_among(&[("a.bil", &[0; 8]), ("a.hdr", b"NROWS 3\nNCOLS 3\n")], None, None);
    assert_refused(short, "its header needs 9 bytes, and it has 8");
    let huge = read_among(&[("a.bil", &[0; 8]), ("a.bil.hdr", b"NROWS 3\nNCOLS 16386\n")], None, None);
    assert_refused(huge, "a side must be 2 to 16385");
}

#[test]
fn units_come_from_the_structure_of_a_prj_and_not_from_its_names() {
    let utm = r#"PROJCS["Feet River (ftUS) GEOGCS",GEOGCS["G",DATUM["D",SPHEROID["S",6378137,298.257]],UNIT["Degree",0.0174532925199433]],
        PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1]]"#;
    let in_feet = format!(r#"{utm},VERTCS["NAVD_1988",VDATUM["N"],PARAMETER["Direction",1.0],UNIT["Foot",0.3048]]"#);
    for (prj, cell, highest) in [
        (utm, 10.0, 1100.0),
        (&in_feet, 10.0, 335.28),
        ("Projection UTM\r\nZone 33\r\nZunits FEET\r\nUnits METERS\r\nParameters\r\n", 10.0, 335.28),
        ("Projection STATEPLANE\nFipszone 403\nZunits METERS\nUnits FEET\n", 3.048, 1100.0),
        ("EPSG:32633+8228", 10.0, 335.28),
        ("+proj=tmerc +x_0=500000 +k=0.5 +ellps=GRS80 +vunits=cm", 20.0, 11.0),
        (r#"LOCAL_CS["Site",UNIT["centimetre",0.01]]"#, 0.1, 1100.0),
    ] {
        let world_file = WORLD_FILE.replace("4999995", "1000");
        let found = ramp_with(&[("높이 A.pgw", &world_file), ("높이 A.prj", prj)]).unwrap();
        let height = top(&Terrain::new(Heightmap::clone(&found.map)));
        assert!(found.cell_size().abs_diff_eq(DVec2::splat(cell), 1e-4), "{prj}: {}", found.cell_size());
        assert!((height - highest).abs() < 1e-3 && found.notes.is_empty(), "{prj}: {height}, {}", found.notes);
    }
    let unknown =
        ramp_with(&[("높이 A.pgw", WORLD_FILE), ("높이 A.prj", &utm.replace("Transverse_Mercator", "Fuller"))]);
    assert!(unknown.unwrap().notes.contains("its projection is unsupported"));
}

#[test]
fn a_height_range_means_the_same_for_an_image_with_or_without_sidecars() {
    let terrains = [&[][..], &[("높이 A.pgw", WORLD_FILE)]].map(|sidecars| {
        let map = Heightmap::clone(&ramp_with(sidecars).unwrap().map);
        Terrain { cell_size: Some(Vec2::splat(10.0)), height_range: Some([0.0, 655.35]), ..Terrain::new(map) }
    });
    assert_eq!(terrains.each_ref().map(top), [11.0; 2]);
    assert_eq!(terrains[0].layers_in_use(), terrains[1].layers_in_use());
}

#[test]
fn levels_that_were_stretched_to_16_bits_stay_an_image_with_the_true_cell_size() {
    let found = read_among(&[("a.png", &ramp(5957)), ("a.pgw", WORLD_FILE.as_bytes())], None, None).unwrap();
    let bounds = Terrain::new(Heightmap::clone(&found.map)).surface().bounds();
    assert!(bounds.max.abs_diff_eq([15.0, 3.0, 10.0].into(), 1e-3) && found.notes.contains("too high to be metres"));
}

#[test]
fn an_esri_float_grid_is_read_by_its_header() {
    let header =
        "ncols 3\nnrows 2\nxllcorner 5000\nyllcorner 7000\ncellsize 2.5\nNODATA_value -1\nbyteorder MSBFIRST\n";
    let bytes = [1.0f32, 2.0, 3.0, 4.0, -1.0, 6.0].map(f32::to_be_bytes).concat();
    let found = read_among(&[("a.flt", &bytes), ("A.HDR", header.as_bytes())], None, None).unwrap();
    assert_eq!((found.cell_size(), found.map.level(2, 1), found.map.void_count()), (DVec2::splat(2.5), 6.0, 1));
    // A panorama of the same name is not a header.
    assert!(read_among(&[("a.r16", &[0; 8]), ("a.hdr", b"#?RADIANCE\n")], None, None).is_ok());
}

#[test]
fn a_customary_void_value_is_ground_where_the_sea_is_that_deep() {
    let trench = read("a.asc", "ncols 3\nnrows 2\ncellsize 400\n-9950 -9999 -10040\n-9900 -32768 -10100").unwrap();
    assert_eq!((trench.map.void_count(), trench.map.level(1, 0)), (1, -9999.0));
}

#[test]
fn a_guess_is_only_warned_of_where_the_terrain_does_not_override_it() {
    let folder = tempfile::tempdir().unwrap();
    let metres = grid(9, 9, |column, row| (900.0 * hills(column, row)).to_le_bytes()).concat();
    std::fs::write(folder.path().join("a.r32"), metres).unwrap();
    std::fs::write(folder.path().join("alps.hgt"), [0; 18]).unwrap();
    for (file, warning) in [("a.r32", "gives no cell size"), ("alps.hgt", "has no latitude")] {
        let mut world = world_of(None);
        world.assets.set_root(folder.path());
        let mut warnings_of = |fields: &str| {
            let terrain = format!(r#"{{"terrain": {{"heightmap": "{file}"{fields}}}}}"#);
            world.add_scene_text(&format!(r#"{{"version": 1, "objects": [{{"components": {terrain}}}]}}"#)).unwrap();
            world.take_warnings()
        };
        assert_eq!(warnings_of(r#", "cell_size": [3, 3]"#), []);
        assert!(matches!(&warnings_of("")[..], [only] if only.message.contains(warning)));
    }
}

#[test]
fn a_picture_that_is_grey_to_within_a_level_or_two_loads() {
    let tinted = DynamicImage::from(ImageBuffer::from_fn(4, 4, |column, _| Rgb([10, 11, 8 + column as u8])));
    let mut tiff = Cursor::new(Vec::new());
    tinted.write_to(&mut tiff, image::ImageFormat::Tiff).unwrap();
    for (name, bytes, full_scale) in
        [("a.png", png(tinted.to_rgb16()), 65535.0), ("a.png", png(tinted), 255.0), ("a.tif", tiff.into_inner(), 255.0)]
    {
        let map = read(name, bytes).unwrap().map;
        assert_eq!(
            (map.scale(), map.level_range()),
            (HeightScale::Image { full_scale }, [full_scale as f32 / 25.5; 2])
        );
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    /// Each is an error that names the file, or a terrain with finite bounds.
    #[test]
    fn mutated_codecs_keys_and_masks_never_panic(
        name in prop::sample::select(&["zstd.tif", "lerc.tif", "mask.tif", "esri-mercator.tif", "mars.tif"][..]),
        mutations in proptest::collection::vec((0..1300usize, any::<bool>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        for (distance, is_from_end, byte) in mutations {
            let at = if is_from_end { bytes.len() - 1 - distance } else { distance };
            bytes[at] = byte;
        }
        if let Ok(found) = read("a.tif", bytes) {
            let bounds = Terrain::new(Heightmap::clone(&found.map)).surface().bounds();
            prop_assert!(bounds.min.is_finite() && bounds.max.is_finite());
        }
    }
}
