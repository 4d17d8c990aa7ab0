//! An exported game, as its player reads it from the pack.

use std::path::Path;
use std::sync::Arc;

use orogen_core::derived::DerivedCache;
use orogen_core::{AssetFile, PackSource, Result};
use orogen_scene::{Image, Scenes};

use super::Project;
use crate::{Game, host};

/// A game's [pack](Project::PACK), opened.
pub struct ExportedGame {
    /// The game's settings. Their `folder` is the pack's path, below which the game sees its files.
    pub project: Project,
    /// The game's files.
    pub pack: PackSource,
}

impl ExportedGame {
    /// Opens a pack. A damaged pack is an error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let pack = PackSource::open(&host::system::find_file(path.as_ref())?)?;
        let folder = pack.root().to_owned();
        let settings = Project::read_settings(&AssetFile::new(Arc::new(pack.clone()), folder.join(Project::FILE)))?;
        Ok(Self { project: Project { folder, ..settings }, pack })
    }

    /// The game at its start. `prepare` is as for [`Game::open_after`].
    pub fn game(&self, prepare: impl FnOnce(&mut Game) -> Result) -> Result<Game> {
        DerivedCache::shared().use_pack(self.pack.clone());
        let mut game = Game::new();
        game.world.assets.set_source(self.pack.clone());
        game.world.assets.set_root(self.pack.root());
        self.project.prepare_world(&mut game.world)?;
        prepare(&mut game)?;
        game.world.switch_scene(Project::SCENE)?;
        game.finish_opening()
    }

    /// Reads the game's icon, if it has one.
    pub fn icon(&self) -> Result<Option<Image>> {
        self.project.read_icon(Arc::new(self.pack.clone()))
    }
}
