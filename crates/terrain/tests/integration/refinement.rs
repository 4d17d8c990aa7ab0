//! Ground between the samples.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles, vec2};
use orogen_terrain::{Biome, Ground, Landscape, Placer, Plot, Refine, Region, Terrain, TerrainSurface};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::mosaic::{Tiles, hills};
use crate::{seeded, world_of};

/// Steep eroded mountains with SRTM's cells.
pub fn mountains() -> Terrain {
    let map = Landscape { side: 65, seed: 2, ..Landscape::default() }.heightmap().unwrap();
    Terrain { cell_size: Some(vec2(68.0, 92.0)), height_range: Some([400.0, 2100.0]), ..Terrain::new(map) }.refined()
}

/// Evenly spread over the data.
fn points(surface: &TerrainSurface, count: u32) -> Vec<DVec2> {
    let bounds = surface.data_bounds();
    let share = |index: u32| (DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(index + 1)).fract();
    (0..count)
        .map(|index| bounds.min.xz().as_dvec2() + share(index) * (bounds.max - bounds.min).xz().as_dvec2())
        .collect()
}

/// The mean distance from the data's own triangles, and the mean difference.
pub fn error_and_bias(terrain: &Terrain, count: u32) -> (f64, f64) {
    let (refined, plain) = (terrain.surface(), terrain.whole_surface());
    let errors: Vec<_> = points(&plain, count)
        .par_iter()
        .map(|at| refined.height_below(*at).unwrap() - plain.height_below(*at).unwrap())
        .collect();
    (errors.iter().map(|it| it.abs()).sum::<f64>() / f64::from(count), errors.iter().sum::<f64>() / f64::from(count))
}

#[test]
fn it_has_cells_of_a_metre_and_stays_true_to_the_data() {
    let surface = mountains().surface();
    assert!(surface.step.xz().max_element() <= 1.0 && surface.step.xz().min_element() > 0.99);
    assert_eq!(surface.bounds().min.xz(), mountains().whole_surface().bounds().min.xz());
    // Between its samples this land is so rough that even smooth ground is 7 m from its flat triangles.
    let plain = mountains().whole_surface();
    let samples = Region::of_size(plain.size()).samples().step_by(3).map(|at| plain.vertex(at));
    let errors: Vec<_> = samples.filter_map(|at| Some((surface.height_below(at.xz())? - at.y).abs())).collect();
    let (error, bias) = (errors.iter().sum::<f64>() / errors.len() as f64, error_and_bias(&mountains(), 1500).1);
    assert!(errors.len() > 1300 && (0.5..4.0).contains(&error) && bias.abs() < 0.3, "{error} {bias}");
}

#[test]
fn data_with_cells_of_a_degree_keeps_its_heights() {
    let height = |x: f32, z: f32| 3000.0 * (x / 4e5).sin() * (z / 3e5).cos();
    let surface = Terrain::from_fn(65, 33, 111e3, height).unwrap().refined().surface();
    for at in points(&surface, 12) {
        assert!(
            (surface.height_below(at).unwrap() - f64::from(height(at.x as f32, at.y as f32))).abs() < 150.0,
            "{at}"
        );
    }
}

fn fingerprint(heights: impl IntoIterator<Item = f64>) -> u64 {
    heights
        .into_iter()
        .fold(0, |hash: u64, height| (hash ^ height.to_bits()).wrapping_mul(0x100_0000_01b3).rotate_left(17))
}

#[test]
fn it_is_the_same_in_any_order_on_any_threads_and_within_any_budget() {
    let places = points(&mountains().surface(), 400);
    let (first, second) = (mountains().surface(), Terrain { memory_budget: Some(16), ..mountains() }.surface());
    let in_order: Vec<_> = places.iter().map(|at| first.height_below(*at).unwrap()).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let mut reversed: Vec<_> =
        pool.install(|| places.par_iter().rev().map(|at| second.height_below(*at).unwrap()).collect());
    reversed.reverse();
    assert_eq!(in_order, reversed);
    assert!(
        first.paged_bytes() > 24 << 20 && second.paged_bytes() <= 16 << 20,
        "{} {}",
        first.paged_bytes(),
        second.paged_bytes()
    );

    let other = Terrain { refine: Some(Refine { seed: 1, ..Refine::default() }), ..mountains() }.surface();
    assert_ne!(other.height_below(places[0]), Some(in_order[0]));
    // Saved scenes stand on this ground, so once released it must never change.
    assert_eq!(fingerprint(in_order), 8_426_692_484_855_449_692);
}

#[test]
fn pages_meet_with_no_step_or_crease() {
    let surface = mountains().surface();
    let bend = |column: u32| {
        let rows = (2000..2600)
            .map(|row| [column - 1, column, column + 1].map(|column| surface.level(UVec2::new(column, row))));
        rows.map(|[a, b, c]| (a + c - 2.0 * b).abs()).sum::<f32>()
    };
    let [at_edges, inside] = [0, 24].map(|offset| (20..36).map(|page| bend(64 * page + offset)).sum::<f32>());
    assert!((0.85..1.15).contains(&(at_edges / inside)), "{at_edges} {inside}");
}

#[test]
fn gullies_run_downhill_and_gentle_ground_stays_smooth() {
    let roughness = |grade: f32| {
        let plane = Terrain::from_fn(33, 33, 90.0, |x, z| grade * (0.6 * x + 0.8 * z)).unwrap().refined().surface();
        let detail = |at: Vec2| plane.height_at(at.x, at.y).unwrap() - grade * at.dot(vec2(0.6, 0.8));
        let places = || Region::of_size(UVec2::splat(30)).samples().map(|at| at.as_vec2() * 23.0 - 345.0);
        [vec2(0.6, 0.8), vec2(0.8, -0.6)]
            .map(|way| places().map(|at| (detail(at + 10.0 * way) - detail(at)).abs()).sum::<f32>() / 900.0)
    };
    let ([down, across], [_, gentle]) = (roughness(0.5), roughness(0.03));
    assert!(across > 1.8 * down && across > 0.8 && gentle < 0.15, "{down} {across} {gentle}");
}

#[test]
fn lakes_and_the_sea_stay_exactly_level_and_are_covered_as_such() {
    let tiles = Tiles::new();
    tiles.hgt(42, 1, 601, |lat, lon| {
        if lon < 1.3 {
            0.0
        } else if (lat - 42.5).hypot(lon - 1.7) < 0.02 {
            700.0
        } else {
            hills(lat, lon)
        }
    });
    let terrain = tiles.terrain("N42E001.hgt").refined();
    assert_eq!((terrain.sea_level().is_some(), terrain.biome_in_use()), (true, Biome::Alpine));
    let world = world_of(terrain);
    for step in 0..40 {
        let offset = 0.0003 * f64::from(step);
        for (latitude, longitude, level) in [(42.5 + offset, 1.7, 700.0), (42.3 + offset, 1.297 - offset, 0.0)] {
            let point = world.point_at(orogen_terrain::LatLon { latitude, longitude }).unwrap();
            assert_eq!(point.y, level, "{latitude} {longitude}");
            assert!(level == 0.0 || world.layer_at(point.x as f32, point.z as f32).as_deref() == Some("lake"));
        }
    }
    assert_eq!(mountains().sea_level(), None);
}

#[test]
fn the_surroundings_go_on_from_the_edge_and_leave_the_data_alone() {
    let (alone, surrounded) = (mountains().surface(), Terrain { surroundings: Some(true), ..mountains() }.surface());
    let edge = f64::from(alone.bounds().max.x);
    assert!(
        alone.height_below(DVec2::X * (edge + 1.0)).is_none() && surrounded.height_below(DVec2::X * 250e3).is_some()
    );
    for z in (-2000..2000).step_by(200).map(f64::from) {
        let height = |x: f64| surrounded.height_below(DVec2::new(x, z)).unwrap();
        assert!(
            (-100..400).all(|x| (height(edge + f64::from(x + 1)) - height(edge + f64::from(x))).abs() < 5.0),
            "a cliff at {z}"
        );
        assert!((height(0.0) - alone.height_below(DVec2::new(0.0, z)).unwrap()).abs() < 0.5);
    }
}

#[test]
fn a_biome_follows_height_and_aspect_and_its_trees_stand_on_the_ground() {
    let tiles = Tiles::new();
    // A ridge from west to east, 3,300 m high.
    tiles.hgt(42, 1, 601, |lat, lon| {
        (3300.0 - 0.4 * 111e3 * (lat - 42.5).abs()).max(300.0 + 40.0 * (900.0 * lon).sin())
    });
    let world = world_of(tiles.terrain("N42E001.hgt").refined());
    let share = |layer: &str, height: f32, side: f32| {
        let has =
            |step: &i32| world.layer_at(*step as f32 * 61.0, side * (3300.0 - height) / 0.4).as_deref() == Some(layer);
        (-50..50).filter(has).count()
    };
    assert!(share("wooded slope", 1300.0, -1.0) > 60 && share("wooded slope", 2800.0, -1.0) == 0);
    assert!(share("snow", 2850.0, -1.0) > share("snow", 2850.0, 1.0) + 30 && share("snow", 2000.0, -1.0) == 0);

    let things = world.scattered_near(vec2(0.0, -5000.0), 60.0);
    assert!(things.iter().filter(|thing| thing.kind == 0).count() > 30);
    assert!(
        things.iter().all(|it| (world.height_at(it.position.x, it.position.z).unwrap() - it.position.y).abs() < 2e-3)
    );
    let bare = Terrain { biome: Some(Biome::None), ..tiles.terrain("N42E001.hgt").refined() };
    assert!(bare.scatter_in_use().is_empty() && tiles.terrain("N42E001.hgt").scatter_in_use().is_empty());
}

#[test]
fn far_plots_have_the_same_trees_and_need_no_fine_pages() {
    let terrain = Terrain { biome: Some(Biome::Temperate), ..mountains() };
    let placer = Placer::new(&terrain, 0, &glam::DAffine3::IDENTITY);
    let all = |ground_level| {
        Vec::from_iter((6..10).flat_map(|at| placer.instances(Plot { level: 0, at: [at, 9], ground_level })))
    };
    let (far, coarse_bytes) = (all(4), terrain.surface().paged_bytes());
    let near = all(0);
    assert!(far.len() > 500 && far.len() == near.len() && terrain.surface().paged_bytes() > 3 * coarse_bytes);
    for (far, near) in far.iter().zip(&near) {
        // Within one of that level's cells.
        let (far, near) = (far.position, near.position);
        assert!(far.xz() == near.xz() && (far.y - near.y).abs() < 16.0, "{far} {near}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_ray_stops_where_marching_along_it_first_goes_under_the_ground(numbers in proptest::array::uniform4(-1.0f64..1.0)) {
        let surface = mountains().surface();
        let start = DVec2::new(numbers[0], numbers[1]) * 900.0;
        let from = DVec3::new(start.x, surface.height_below(start).unwrap() + 25.0, start.y);
        let way = DVec2::from_angle(std::f64::consts::PI * numbers[2]);
        let direction = DVec3::new(way.x, 0.15 * numbers[3] - 0.1, way.y).normalize();
        let is_under = |metres: &f64| {
            let point = from + direction * *metres;
            surface.height_below(point.xz()).is_some_and(|ground| point.y < ground)
        };
        let marched = (0..24_000).map(|step| f64::from(step) * 0.05).find(is_under);
        let cast = surface.cast_up_to(from, direction, 1200.0).map(|(metres, _)| metres);
        prop_assert!(marched.zip(cast).map_or(marched == cast, |(a, b)| (a - b).abs() < 0.051), "{marched:?} {cast:?}");
    }

    #[test]
    fn no_sample_lies_outside_the_bounds_of_a_coarser_patch(corner in [0u32..4000, 0u32..5500], level in 1u32..5) {
        let surface = Terrain { refine: Some(Refine { roughness: 2.0, ..Refine::default() }), ..mountains() }.surface();
        let patch = orogen_terrain::Patch { level, at: UVec2::from(corner) / (16 << level) };
        let (bounds, first) = (surface.bounds_of(patch), patch.first_sample());
        let samples = Region { first, last: first + patch.cells() }.samples();
        prop_assert!(samples.map(|at| surface.level(at)).all(|height| (bounds.min.y..=bounds.max.y).contains(&height)));
    }
}
