//! Terrain for Orogen: heightmaps, queries on the ground, and the choice of detail for drawing.
//!
//! Games name the `orogen` crate, which re-exports this one.

mod component;
mod detail;
mod edits;
mod erosion;
mod formats;
mod generate;
mod ground;
mod heightmap;
mod quadtree;
mod reach;
mod samples;
mod sculpt;
mod surface;
mod tile;
mod voids;

pub use component::Terrain;
pub use detail::{Detail, PATCH_CELLS, Patch, Viewer};
pub use edits::{Region, Revision};
pub use erosion::Erosion;
pub use formats::{Encoding, ReadOptions};
pub use ground::{Ground, GroundHit};
pub use heightmap::{HeightScale, Heightmap};
pub use reach::DetailCache;
pub use sculpt::{Sculpt, Stroke};
pub use surface::TerrainSurface;
pub use tile::{TILE_CELLS, TILE_SAMPLES, Tile, TileId};

/// Registers this crate's components, so that the world's scene files can hold them.
pub fn register(world: &mut orogen_core::World) {
    world.register::<Terrain>("terrain");
}
