//! Making a game of any file that Orogen can show.

use std::path::Path;

use glam::Vec2;
use orogen_core::{Component, Error, Result, files};
use orogen_scene::{FileId, Light, Scenes};
use orogen_terrain::Terrain;

use crate::Game;

/// The metres from middle to corner of the largest map that is shown with all of its haze.
const CLEAR_VIEW: f32 = 4000.0;

/// What a file holds, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.json`.
    Scene,
    /// `.png`, `.jpg`, `.jpeg`, `.bmp` or `.tga`.
    Heightmap,
}

impl FileKind {
    /// The kind of a file, or an error that lists the kinds there are.
    pub fn of(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "json" => Ok(Self::Scene),
            "png" | "jpg" | "jpeg" | "bmp" | "tga" => Ok(Self::Heightmap),
            _ => Err(Error::in_file(path, "not a scene (.json) or a heightmap image (.png, .jpg, .bmp, .tga)")),
        }
    }
}

/// The fields of [`Terrain`] for a heightmap that is opened on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TerrainOptions {
    /// See [`Terrain::cell_size`].
    pub cell_size: Option<Vec2>,
    /// See [`Terrain::height_range`].
    pub height_range: Option<[f32; 2]>,
}

impl Game {
    /// A game of a scene file, or of a heightmap under a sky and a sun. The file's folder becomes
    /// the assets' root.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, TerrainOptions::default())
    }

    /// Like [`open`](Self::open), with a size for a heightmap.
    pub fn open_with(path: impl AsRef<Path>, options: TerrainOptions) -> Result<Self> {
        let path = files::locate(path.as_ref())?;
        let mut game = Self::new();
        let world = &mut game.world;
        match FileKind::of(&path)? {
            FileKind::Scene => drop(world.switch_scene(&path)?),
            FileKind::Heightmap => {
                let TerrainOptions { cell_size, height_range } = options;
                let terrain = Terrain { cell_size, height_range, ..Terrain::new(world.assets.load_file(&path)?) };
                terrain.check().map_err(|message| Error::in_file(&path, message))?;
                // All of a large map is seen at once here, through far more air than on any real walk.
                world.environment_mut().haze = (CLEAR_VIEW / terrain.surface().bounds().half_size().length()).min(1.0);
                world.spawn("terrain").with(terrain).with(FileId::new("terrain"));
                // Low in the west, which brings out the relief.
                world
                    .spawn("sun")
                    .looking_at([1.0, -0.55, -0.35])
                    .with(Light::directional(4.5))
                    .with(FileId::new("sun"));
                game.stand_in.update(world);
                world
                    .object_mut(game.stand_in.object())
                    .into_iter()
                    .for_each(|mut camera| camera.add(FileId::new("camera")));
            }
        }
        world.assets.set_root(files::folder_of(&path));
        game.report().map(|()| game)
    }
}
