//! The kinds of file that can be opened as a game, and the options for opening a heightmap.

use std::path::Path;

use glam::Vec2;
use orogen_core::{Error, Result, files};
use orogen_import::MODEL_EXTENSIONS;
use orogen_terrain::{Biome, Heightmap, LatLon, ReadOptions, Refine};

/// What a file holds, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.json`.
    Scene,
    /// One of [`MODEL_EXTENSIONS`].
    Model,
    /// One of [`Heightmap::EXTENSIONS`], or a folder of tiles.
    Heightmap,
}

impl FileKind {
    /// The kind of a file, or an error that lists the kinds there are.
    pub fn of(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            _ if Heightmap::is_folder_of_tiles(path) => Ok(Self::Heightmap),
            "json" => Ok(Self::Scene),
            extension if MODEL_EXTENSIONS.contains(&extension) => Ok(Self::Model),
            extension if Heightmap::EXTENSIONS.contains(&extension) => Ok(Self::Heightmap),
            _ => Err(Error::in_file(
                path,
                format!(
                    "not a scene (.json), a model (.{}) or a heightmap (.{})",
                    MODEL_EXTENSIONS.join(", ."),
                    Heightmap::EXTENSIONS.join(", .")
                ),
            )),
        }
    }
}

/// The fields of [`Terrain`](orogen_terrain::Terrain) for a heightmap that is opened on its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainOptions {
    /// See [`Terrain::cell_size`](orogen_terrain::Terrain::cell_size).
    pub cell_size: Option<Vec2>,
    /// See [`Terrain::height_range`](orogen_terrain::Terrain::height_range).
    pub height_range: Option<[f32; 2]>,
    /// The options for a file that doesn't fully describe itself.
    pub read: ReadOptions,
    /// See [`Terrain::refine`](orogen_terrain::Terrain::refine). Default: to cells of 1 m.
    pub refine: Option<Refine>,
    /// See [`Terrain::biome`](orogen_terrain::Terrain::biome).
    pub biome: Option<Biome>,
    /// Starts on foot. This needs the `physics` feature. Default: a camera that sees all of it, and can be flown.
    pub walk: Option<Walk>,
}

impl Default for TerrainOptions {
    fn default() -> Self {
        let (cell_size, height_range, read, biome, walk) = Default::default();
        Self { cell_size, height_range, read, refine: Some(Refine::default()), biome, walk }
    }
}

/// Where to start on foot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walk {
    /// As near the middle as one can stand.
    Middle,
    /// At a latitude and longitude, which needs georeferenced data.
    At(LatLon),
}

impl TerrainOptions {
    /// Returns the kind of a file. If its encoding is given, a headerless heightmap may have any extension.
    pub fn kind_of(&self, path: &Path) -> Result<FileKind> {
        FileKind::of(path).or_else(|error| self.read.encoding.map(|_| FileKind::Heightmap).ok_or(error))
    }
}
