//! Opens a scene, a model or a heightmap as a game.

use std::path::Path;

use orogen_core::{Component, Error, Result, files};
use orogen_scene::{FileId, Light, ModelInstance, Scenes};
use orogen_terrain::Terrain;

use crate::framing::FallbackCamera;
use crate::{FileKind, Game, Project, TerrainOptions};

/// The radius, in metres, of the largest map that is shown with full haze.
const CLEAR_VIEW: f32 = 4000.0;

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
        game.world.saves.set_game(&crate::host::name_by_path(&path))?;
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
                game.fallback_camera = FallbackCamera::for_model(world);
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
        self.fallback_camera.update(world);
        world
            .object_mut(self.fallback_camera.object())
            .into_iter()
            .for_each(|mut camera| camera.add(FileId::new("camera")));
    }
}
