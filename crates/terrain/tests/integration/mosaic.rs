//! Folders of tiles.

use std::fs;

use glam::{DVec2, DVec3, Vec3Swizzles, vec2};
use orogen_core::{Assets, Component, Result};
use orogen_terrain::{Ground, Heightmap, LatLon, ReadOptions, Sculpt, Stroke, Terrain};

use crate::{terrain_of, world_of};

pub struct Tiles(pub tempfile::TempDir);

/// Smooth mountains, with slopes of up to 0.3.
pub fn hills(latitude: f64, longitude: f64) -> f64 {
    1500.0 + 700.0 * (21.0 * latitude).sin() * (17.0 * longitude).cos() + 100.0 * (90.0 * (latitude + longitude)).sin()
}

impl Tiles {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("산 tiles").tempdir().unwrap())
    }

    pub fn hgt(&self, south: i32, west: i32, side: u32, height: impl Fn(f64, f64) -> f64) {
        let step = 1.0 / f64::from(side - 1);
        let sample = |index: u32| {
            height(
                f64::from(south + 1) - f64::from(index / side) * step,
                f64::from(west) + f64::from(index % side) * step,
            )
        };
        let bytes: Vec<_> = (0..side * side).flat_map(|index| (sample(index).round() as i16).to_be_bytes()).collect();
        let name = format!(
            "{}{:02}{}{:03}.hgt",
            if south < 0 { 'S' } else { 'N' },
            south.abs(),
            if west < 0 { 'W' } else { 'E' },
            west.abs()
        );
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    /// An ESRI grid of 60 × 60, with its south-west sample at `corner`.
    fn asc(&self, name: &str, corner: DVec2, cell: f64, height: impl Fn(DVec2) -> f64) {
        let row = |y: i32| {
            Vec::from_iter((0..60).map(|x| height(corner + DVec2::new(x.into(), (59 - y).into()) * cell).to_string()))
                .join(" ")
        };
        let header = format!(
            "ncols 60\nnrows 60\nxllcenter {}\nyllcenter {}\ncellsize {cell}\nnodata_value -9999\n",
            corner.x, corner.y
        );
        fs::write(self.0.path().join(name), header + &Vec::from_iter((0..60).map(row)).join("\n")).unwrap();
    }

    fn load(&self, name: &str) -> Result<Terrain> {
        Terrain::load(&Assets::default(), &self.0.path().join(name), ReadOptions::default())
    }

    pub fn terrain(&self, name: &str) -> Terrain {
        self.load(name).unwrap()
    }
}

fn at(latitude: f64, longitude: f64) -> LatLon {
    LatLon { latitude, longitude }
}

#[test]
fn tiles_of_mixed_resolution_meet_on_the_ground_that_they_were_cut_from() {
    let tiles = Tiles::new();
    for (south, west, side) in [(42, 0, 601), (42, 1, 601), (43, 0, 601), (43, 1, 901)] {
        tiles.hgt(south, west, side, hills);
    }
    let world = world_of(tiles.terrain(""));
    let middle = world.lat_lon_at(DVec3::ZERO).unwrap();
    assert!((middle.latitude - 43.0).abs() < 1e-9 && (middle.longitude - 1.0).abs() < 1e-9);
    assert!(world.point_at(at(43.5, 1.0)).unwrap().z < -55e3 && world.point_at(at(43.0, 1.5)).unwrap().x > 40e3);
    for step in -400..400 {
        let (along, across) = (0.0022 * f64::from(step), 0.0004 * f64::from(step % 11));
        for place in [at(43.0 + along, 1.0 + across), at(43.0 + across, 1.0 + along)] {
            let point = world.point_at(place).unwrap();
            assert!((point.y - hills(place.latitude, place.longitude)).abs() < 2.0, "{place:?} is at {point}");
            assert!((world.lat_lon_at(point).unwrap().longitude - place.longitude).abs() < 1e-8);
        }
    }
}

#[test]
fn distances_over_300_km_are_those_on_the_ellipsoid_even_across_the_antimeridian() {
    let tiles = Tiles::new();
    [(-44, 177), (-41, -179)].into_iter().for_each(|(south, west)| tiles.hgt(south, west, 61, hills));
    let surface = tiles.terrain("").surface();
    let geocentric = |LatLon { latitude, longitude }| {
        let (sin, cos) = latitude.to_radians().sin_cos();
        let normal = 6_378_137.0 / (1.0 - 0.006_694_38 * sin * sin).sqrt();
        (DVec2::from_angle(longitude.to_radians()) * cos).extend(0.993_305_62 * sin) * normal
    };
    for (a, b) in [
        (at(-44.0, 177.0), at(-41.3, 177.0)),
        (at(-44.0, 177.5), at(-44.0, -178.7)),
        (at(-42.0, 179.0), at(-40.0, -178.5)),
    ] {
        let chord = geocentric(a).distance(geocentric(b));
        let geodesic = 2.0 * 6.37e6 * (chord / 2.0 / 6.37e6).asin();
        let on_map = surface.place_at(a).unwrap().distance(surface.place_at(b).unwrap());
        assert!(geodesic > 299e3 && (on_map / geodesic - 1.0).abs() < 5e-4, "{on_map} {geodesic}");
    }
    let far = surface.place_at(at(-40.5, -178.5)).unwrap();
    assert!((surface.height_below(far).unwrap() - hills(-40.5, -178.5)).abs() < 150.0);
}

#[test]
fn missing_tiles_and_voids_are_covered_with_no_cliff() {
    let tiles = Tiles::new();
    tiles.hgt(42, 0, 601, |lat, lon| if (lat - 42.5).hypot(lon - 0.9) < 0.01 { -32768.0 } else { hills(lat, lon) });
    tiles.hgt(42, 2, 601, hills);
    let world = world_of(tiles.terrain(""));
    let line: Vec<_> =
        (0..3000).map(|step| world.point_at(at(42.5, 0.8 + 0.0005 * f64::from(step))).unwrap()).collect();
    for (step, pair) in line.windows(2).enumerate() {
        assert!((pair[1].y - pair[0].y).abs() < pair[1].xz().distance(pair[0].xz()), "{step}");
    }
    assert!(line.iter().all(|point| (650.0..2350.0).contains(&point.y)));
    assert!((line[200].y - hills(42.5, 0.9)).abs() < 60.0);
}

#[test]
fn fine_data_lies_over_coarse_and_blends_into_it() {
    let tiles = Tiles::new();
    let corner = DVec2::new(500_000.0, 4_000_000.0);
    tiles.asc("coarse.asc", corner - 885.0, 30.0, |_| 100.0);
    tiles.asc("lidar.ASC", corner - 29.5, 1.0, |at| 106.0 + 0.2 * (at.x - corner.x).sin());
    let world = world_of(tiles.terrain(""));
    let height = |x: f32| world.height_at(x, 0.0).unwrap();
    assert!((height(2.0) - 106.0 - 0.2 * 2f32.sin()).abs() < 0.02 && (height(300.0) - 100.0).abs() < 0.01);
    let line: Vec<_> = (0..300).map(|x| height(x as f32)).collect();
    assert!(line.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 1.0), "{:.1?}", &line[..70]);
    assert_eq!(world.lat_lon_at(DVec3::ZERO), None);
    assert!(
        Terrain { origin: Some([1.0, 2.0]), ..tiles.terrain("") }.check().unwrap_err().contains("no coordinate system")
    );
}

#[test]
fn with_an_origin_adding_a_tile_moves_neither_ground_nor_trees_nor_edits() {
    let tiles = Tiles::new();
    tiles.hgt(42, 1, 601, hills);
    let swapped = Terrain { origin: Some([1.6, 42.4]), ..tiles.terrain("") }.check().unwrap_err();
    assert!(swapped.contains("[latitude, longitude], and their middle is [42."), "{swapped}");
    let mut world = world_of(Terrain { origin: Some([42.4, 1.6]), ..tiles.terrain("").refined() });
    assert!(world.point_at(at(42.4, 1.6)).unwrap().xz().length() < 1e-3);
    world.sculpt(vec2(3.0, 4.0), 5.0, Stroke::Raise(2.0)).unwrap();
    let look = |world: &orogen_core::World| {
        let trees = world
            .scattered_near(vec2(0.0, 0.0), 40.0)
            .into_iter()
            .filter(|it| it.collider.is_some())
            .map(|it| it.position);
        (world.height_at(3.0, 4.0).unwrap(), Vec::from_iter(trees))
    };
    let before = look(&world);
    tiles.hgt(44, -2, 61, hills);
    terrain_of(&mut world).heightmap = tiles.terrain("").heightmap;
    let after = look(&world);
    assert!(terrain_of(&mut world).check().is_ok() && before.1.len() > 10 && before.1.len() == after.1.len());
    assert!((before.0 - after.0).abs() < 1e-3 && before.1.iter().zip(&after.1).all(|(a, b)| a.abs_diff_eq(*b, 1e-3)));
}

#[test]
fn a_bad_tile_is_an_error_that_names_it() {
    let cases: [(&str, &[u8], &str); 4] = [
        ("N43E001.hgt", &[0; 1001], "truncated"),
        ("N43E001.SRTMGL3.hgt.zip", b"PK", "unpack"),
        ("nameless.hgt", &[0; 200], "does not say where it lies"),
        ("local.asc", b"ncols 2 nrows 2 xllcorner 5000 yllcorner 5000 cellsize 10 1 2 3 4", ".prj"),
    ];
    for (name, bytes, cause) in cases {
        let tiles = Tiles::new();
        tiles.hgt(42, 1, 61, hills);
        fs::write(tiles.0.path().join(name), bytes).unwrap();
        let message = tiles.load("").unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    assert!(Tiles::new().load("").unwrap_err().to_string().contains("has no tiles"));
}

/// A folder with only the prepared copy of one tile, and that file.
fn prepared(height: impl Fn(f64, f64) -> f64) -> (Terrain, Tiles, std::path::PathBuf) {
    let (tiles, copies) = (Tiles::new(), Tiles::new());
    tiles.hgt(42, 1, 1201, height);
    let terrain = tiles.terrain("");
    let (_, name, file) = terrain.heightmap.get().prepared_tiles().pop().unwrap();
    let path = copies.0.path().join(name);
    fs::write(&path, file.read().unwrap()).unwrap();
    (terrain, copies, path)
}

#[test]
fn a_prepared_tile_is_a_geotiff_of_the_same_heights_in_the_same_place() {
    let (terrain, copies, path) = prepared(hills);
    let map = Assets::default().load_file::<Heightmap>(&path).unwrap().get();
    assert_eq!((map.size().x, map.level(600, 300)), (1201, hills(42.75, 1.5).round() as f32));
    assert!(map.georeference().unwrap().sample_at(at(42.75, 1.5)).unwrap().distance(DVec2::new(600.0, 300.0)) < 1e-6);
    let again = copies.terrain("");
    assert!(again.heightmap.get().prepared_tiles().is_empty());
    assert_eq!(again.refined().surface().height_at(70.0, 80.0), terrain.refined().surface().height_at(70.0, 80.0));
}

#[test]
fn a_tile_that_is_damaged_while_the_game_runs_fails_the_frame() {
    let (_, copies, path) = prepared(hills);
    let mut world = world_of(copies.terrain(""));
    let mut bytes = fs::read(&path).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].iter_mut().step_by(50).for_each(|byte| *byte ^= 4);
    fs::write(&path, bytes).unwrap();
    assert!(world.point_at(at(42.1, 1.9)).is_some());
    world.step(0.01);
    assert!(world.take_failures().unwrap_err().to_string().contains("N42E001.hgt.cog.tif: is damaged"));
}

#[test]
fn no_change_to_a_prepared_tiles_header_panics() {
    let (tiles, copies) = (Tiles::new(), Tiles::new());
    tiles.hgt(42, 1, 9, hills);
    let bytes = tiles.terrain("").heightmap.get().prepared_tiles()[0].2.read().unwrap();
    let mut loaded = 0;
    for index in (0..900).step_by(3) {
        let mut changed = bytes.clone();
        changed[index] ^= 1 << (index % 7);
        fs::write(copies.0.path().join("tile.tif"), changed).unwrap();
        loaded += usize::from(copies.load("").is_ok_and(|terrain| terrain.surface().height_at(0.0, 0.0).is_some()));
    }
    assert!((1..300).contains(&loaded), "{loaded}");
}
