//! Opens a scene, a model or a heightmap as a game.

use std::path::Path;

use glam::Vec2;
use orogen_core::{Component, Error, Result, files};
use orogen_import::MODEL_EXTENSIONS;
use orogen_scene::{FileId, Light, ModelInstance, Scenes};
use orogen_terrain::{Biome, Heightmap, LatLon, ReadOptions, Refine, Terrain};

use crate::framing::StandInCamera;
use crate::{Game, Project};

/// The radius, in metres, of the largest map that is shown with full haze.
const CLEAR_VIEW: f32 = 4000.0;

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

/// The fields of [`Terrain`] for a heightmap that is opened on its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainOptions {
    /// See [`Terrain::cell_size`].
    pub cell_size: Option<Vec2>,
    /// See [`Terrain::height_range`].
    pub height_range: Option<[f32; 2]>,
    /// The options for a file that doesn't fully describe itself.
    pub read: ReadOptions,
    /// See [`Terrain::refine`]. Default: to cells of 1 m.
    pub refine: Option<Refine>,
    /// See [`Terrain::biome`].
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

impl Game {
    /// Opens a scene file, or a model or a heightmap under a sky and a sun. The assets' root becomes [the project's
    /// folder](Project::root_for), or else the file's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, TerrainOptions::default())
    }

    /// Like [`open`](Self::open), with a size for a heightmap.
    pub fn open_with(path: impl AsRef<Path>, options: TerrainOptions) -> Result<Self> {
        Self::open_after(path, options, |_| Ok(()))
    }

    /// Like [`open_with`](Self::open_with). `prepare` runs before the file is read: to register components, to
    /// [play an input file](Self::play_input), or to [use the player's saved games](Self::use_player_saves).
    pub fn open_after(
        path: impl AsRef<Path>,
        options: TerrainOptions,
        prepare: impl FnOnce(&mut Self) -> Result,
    ) -> Result<Self> {
        let path = files::locate(path.as_ref())?;
        let mut game = Self::new();
        game.world.saves.set_game(&crate::saves::name_by_path(&path))?;
        let kind = options.kind_of(&path)?;
        // A damaged `project.json` is reported by the commands that need it.
        if let (FileKind::Scene, Ok(Some(project))) = (kind, Project::of_scene(&path)) {
            project.graphics.apply(game.world.graphics_mut());
        }
        prepare(&mut game)?;
        let world = &mut game.world;
        let root = Project::root_for(&path);
        match kind {
            FileKind::Scene => {
                // Set the root before loading, since the scene's scripts use it to find their project.
                Project::prepare_assets(&path, &world.assets);
                let is_in_root = root == files::folder_of(&path);
                world.switch_scene(if is_in_root {
                    path.file_name().unwrap_or_default().into()
                } else {
                    files::canonical(&path)?
                })?;
            }
            FileKind::Model => {
                let model = ModelInstance::new(world.assets.load_file(&path)?);
                world.spawn("model").with(model).with(FileId::new("model"));
                // A model's units are unknown, so distance haze would be meaningless.
                world.environment_mut().haze = 0.0;
                game.stand_in = StandInCamera::for_model(world);
                // The sun is over the camera's left shoulder, so that the three visible sides differ in brightness.
                game.present([0.3, -0.75, -0.6], 3.0);
            }
            FileKind::Heightmap => {
                let TerrainOptions { cell_size, height_range, read, refine, biome, walk } = options;
                let loaded = Terrain::load(&world.assets, &path, read)?;
                let terrain =
                    Terrain { cell_size, height_range, refine, biome, surroundings: walk.map(|_| true), ..loaded };
                terrain.check().map_err(|message| Error::in_file(&path, message))?;
                let radius = terrain.surface().data_bounds().half_size().length();
                world.spawn("terrain").with(terrain).with(FileId::new("terrain"));
                match walk {
                    #[cfg(feature = "physics")]
                    Some(walk) => crate::walk::add_walker(world, walk).map_err(|error| Error::in_file(&path, error))?,
                    // A large map is seen whole here, through far more air than on a real walk, so thin the haze.
                    _ => world.environment_mut().haze = (CLEAR_VIEW / radius).min(1.0),
                }
                // A low sun in the west brings out the relief. On foot it is higher, so that less of the land is in
                // shade.
                game.present([1.0, if walk.is_some() { -0.85 } else { -0.55 }, -0.35], 4.5);
            }
        }
        game.world.assets.set_root(root);
        game.finish_opening()
    }

    /// Brings a world that has just been read up to date, and fails with its problems.
    pub(crate) fn finish_opening(mut self) -> Result<Self> {
        // Roads must have cut the ground before bodies are lifted out of it.
        self.world.sync();
        #[cfg(feature = "physics")]
        orogen_physics::prelude::Physics::update_physics(&mut self.world);
        self.report().map(|()| self)
    }

    /// Adds a sun that shines along `direction`, and unless there is a camera, one that frames the world.
    fn present(&mut self, direction: [f32; 3], lux: f32) {
        let world = &mut self.world;
        world.spawn("sun").looking_at(direction).with(Light::directional(lux)).with(FileId::new("sun"));
        self.stand_in.update(world);
        world.object_mut(self.stand_in.object()).into_iter().for_each(|mut camera| camera.add(FileId::new("camera")));
    }
}
