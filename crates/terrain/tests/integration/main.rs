//! Heightmaps, ground queries and detail, with no GPU.

mod detail;
mod erosion;
mod formats;
mod gdal;
mod georeferencing;
mod geotiff;
mod ground;
mod layers;
mod mosaic;
mod paged_edits;
mod public_data;
mod reading;
mod refinement;
mod scatter;
mod sculpting;
mod splines;
mod tools;

use glam::Vec2;
use orogen_core::World;
use orogen_terrain::{Heightmap, Terrain};

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// A world whose scene files can hold terrain, with this one as `ground`.
fn world_of(terrain: impl Into<Option<Terrain>>) -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_terrain::register(&mut world);
    if let Some(terrain) = terrain.into() {
        world.spawn("ground").with(terrain);
    }
    world
}

fn terrain_of(world: &mut World) -> &mut Terrain {
    world.get_mut(world.find("ground").unwrap()).unwrap()
}

/// Hills with noise on them.
fn rough(width: u32, height: u32, cell_size: [f32; 2], top: f32) -> Terrain {
    let level = |column: u32, row: u32| {
        let noise = (column.wrapping_mul(7919) ^ row.wrapping_mul(104_729)) % 100;
        0.45 + 0.4 * (column as f32 * 0.11).sin() * (row as f32 * 0.07).cos() + noise as f32 * 0.001
    };
    let terrain = Terrain::new(Heightmap::from_fn(width, height, level).unwrap());
    Terrain { cell_size: Some(Vec2::from(cell_size)), height_range: Some([0.0, top]), ..terrain }
}
