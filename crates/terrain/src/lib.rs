//! Terrain for Orogen: heightmaps, layers, scatter, water, queries on the ground, and the choice of detail for drawing.
//!
//! Games name the `orogen` crate, which re-exports this one.

mod backup;
mod brush;
mod component;
mod dab;
mod detail;
mod edits;
mod erosion;
mod formats;
mod generate;
mod generated;
mod geo;
mod ground;
mod heightmap;
mod layers;
mod mask;
mod noise;
mod notes;
mod paint;
mod quadtree;
mod raycast;
mod reach;
mod samples;
mod scatter;
mod sculpt;
mod surface;
mod tile;
mod voids;
mod water;
mod written;

pub use backup::GroundBackup;
pub use component::Terrain;
pub use detail::{Detail, PATCH_CELLS, Patch, Viewer};
pub use edits::{Region, Revision};
pub use erosion::Erosion;
pub use formats::{Encoding, ReadOptions};
pub use generate::Landscape;
pub use generated::{Look, Prop};
pub use geo::{Georeference, LatLon};
pub use ground::{Ground, GroundHit, PreciseGroundHit};
pub use heightmap::{HeightScale, Heightmap};
pub use layers::{Rule, TerrainLayer};
pub use mask::{ColorChannel, Mask};
pub use paint::Paint;
pub use reach::DetailCache;
pub use scatter::{
    Instance, Placer, Plot, Scatter, ScatterLod, ScatterPart, Scattered, Solid, Sources, parts_of, upright_turn,
};
pub use sculpt::{Sculpt, Stroke};
pub use surface::TerrainSurface;
pub use tile::{TILE_CELLS, TILE_SAMPLES, Tile, TileId};
pub use water::Water;

/// Registers this crate's components, so that the world's scene files can hold them.
pub fn register(world: &mut orogen_core::World) {
    world.register::<Terrain>("terrain");
    world.register::<Water>("water");
}
