//! A game's folder: starting it, and making of it one that runs alone.

mod export;
mod launch;
mod literals;
mod loading;
mod uses;

use std::path::{Path, PathBuf};

use orogen_core::json::{Document, Shape};
use orogen_core::{Error, Result, World, files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use launch::launch;

use crate::{Game, TerrainOptions};

/// Prepares a world before a scene is read into it: it registers a game's components and inserts its assets, and
/// spawns nothing.
pub type Setup = fn(&mut World) -> Result;

/// A folder whose first scene is `main.json`, with what its optional `project.json` says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Project {
    /// Where it is.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The window's title. Default: the folder's name.
    pub title: String,
    /// The name under which its saved games are kept. Default: one made from the path of `main.json`.
    pub saves: String,
    /// Files to export although nothing names them, from the folder. `*` stands for any text. Default: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
}

impl Project {
    /// The name of the scene that a game starts with.
    pub const SCENE: &str = "main.json";
    /// The name of the file that holds this.
    pub const FILE: &str = "project.json";

    /// Reads a project's folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = files::locate(folder.as_ref())?;
        if !files::resolve(&folder, Self::SCENE).is_ok_and(|scene| scene.is_file()) {
            return Err(Error::in_file(&folder, "is not a project: that is a folder with a `main.json` in it"));
        }
        let mut written = Self::default();
        if let Ok(file) = files::resolve(&folder, Self::FILE) {
            let document = Document::open(&file)?;
            let read = document.root()?.read(&Shape::of::<Self>());
            written = document.finish().map(|()| read.unwrap_or_default())?;
        }
        Self { folder, ..written }.with_defaults()
    }

    /// Where the paths in a scene's scripts start: the nearest folder above it that has both of a project's files, or else its own.
    pub fn root_for(scene: &Path) -> PathBuf {
        let own = files::folder_of(scene);
        let is_project = |folder: &&Path| [Self::FILE, Self::SCENE].iter().all(|name| folder.join(name).is_file());
        let real = files::canonical(own).unwrap_or_default();
        real.ancestors().find(is_project).filter(|found| *found != real).unwrap_or(own).to_owned()
    }

    /// Fills in a title and a name for the saved games where they are empty. The folder must exist.
    pub fn with_defaults(mut self) -> Result<Self> {
        let folder = files::canonical(&self.folder)?;
        if self.title.is_empty() {
            self.title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        if self.saves.is_empty() {
            self.saves = crate::saves::name_by_path(&folder.join(Self::SCENE));
        }
        Ok(self)
    }

    /// The game at its start. `prepare` is as for [`Game::open_after`].
    pub fn game(&self, prepare: impl FnOnce(&mut Game) -> Result) -> Result<Game> {
        Game::open_after(self.folder.join(Self::SCENE), TerrainOptions::default(), |game| {
            let named = game.world.saves.set_game(&self.saves);
            named.map_err(|error| Error::in_file(&self.folder.join(Self::FILE), format!("saves: {error}")))?;
            prepare(game)
        })
    }

    /// The text of its `project.json`.
    pub fn to_text(&self) -> String {
        orogen_core::json::to_canonical_text(&serde_json::json!(self))
    }
}
