//! Terrain for Orogen: heightmaps and their refinement, layers, scatter, water, splines, ground queries and LOD
//! selection.
//!
//! Add a [`Terrain`] to an object, query it through [`Ground`], and edit it with [`Sculpt`] and [`Paint`]. To draw it,
//! the renderer selects patches with [`Detail`] (CDLOD) and uploads their heights as [`Tile`]s. A plain terrain reads
//! its [`Heightmap`] directly. A [paged](TerrainSurface::is_paged) terrain generates its ground on demand, in pages.
//!
//! A heightmap's stored value is called a *level*. So is a step of the LOD pyramid, in which level 0 is the finest.
//!
//! Games depend on the `orogen` crate, which re-exports this one.

mod appearance;
mod backup;
mod biome;
mod brush;
mod component;
mod crop;
mod dab;
mod detail;
mod edits;
mod erosion;
mod formats;
mod generate;
mod generated;
mod geo;
mod grid;
mod ground;
mod height_scale;
mod heightmap;
mod hit;
mod layers;
mod lru;
mod map_size;
mod mask;
mod mosaic;
mod noise;
mod notes;
mod on_ground;
mod overview;
mod paged;
mod paint;
mod patch;
mod prop;
mod quadtree;
mod raycast;
mod reach;
mod rect;
mod resample;
mod samples;
mod sampling;
mod scatter;
mod sculpt;
mod splines;
mod surface;
mod tile;
mod voids;
mod water;
mod written;

pub use backup::GroundBackup;
pub use biome::Biome;
pub use brush::{BrushFalloff, BrushShape};
pub use component::Terrain;
pub use detail::{Detail, Viewer};
pub use edits::{Region, Revision};
pub use erosion::Erosion;
pub use formats::{Encoding, ReadOptions};
pub use generate::Landscape;
pub use generated::{Look, Prop};
pub use geo::{Georeference, LatLon};
pub use ground::Ground;
pub use height_scale::HeightScale;
pub use heightmap::Heightmap;
pub use hit::{GroundHit, PreciseGroundHit};
pub use layers::{LayerScales, Pattern, Rule, TerrainLayer};
pub use mask::{ColorChannel, Mask};
pub use on_ground::OnGround;
pub use overview::{CoverState, Overview};
pub use paged::{GroundEdits, GroundState, Refine};
pub use paint::Paint;
pub use patch::{PATCH_CELLS, Patch};
pub use prop::PropInstance;
pub use reach::DetailCache;
pub use scatter::{
    Instance, Placer, Plot, PlotTree, Scatter, ScatterLod, ScatterPart, Scattered, Solid, Sources, Treads, parts_of,
    upright_turn,
};
pub use sculpt::{Sculpt, Stroke};
pub use splines::{Curve, Foundation, Repeater, River, Road, Spline, Splines};
pub use surface::TerrainSurface;
pub use tile::{TILE_CELLS, TILE_SAMPLES, Tile, TileId};
pub use water::{DryShape, DryVolume, Water, WaterBody, WaterHit, Wave, Waves};

/// Registers this crate's components, so that the world's scene files can hold them.
pub fn register(world: &mut orogen_core::World) {
    world.register::<Terrain>("terrain");
    world.register::<Water>("water");
    world.register::<DryVolume>("dry_volume");
    world.register::<PropInstance>("prop");
    world.register::<OnGround>("on_ground");
    world.add_system(orogen_core::Stage::Sync, "on ground", on_ground::place_all);
    splines::register(world);
    world.add_system(orogen_core::Stage::Sync, "props", prop::update);
    world.add_system(orogen_core::Stage::Sync, "terrain", paged::report_failures);
}
