//! Projects: starting, checking and exporting a game's folder.
//!
//! Checking and exporting share a `survey`, which finds every file that the game uses. An export then checks each file
//! against the `boundary`, copies the files as the `layout` says, and packs the copy.

mod boundary;
mod export;
mod exported;
mod launch;
mod layout;
mod listing;
mod literals;
mod loading;
mod options;
mod strings;
mod survey;
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::json::{Document, Shape};
use orogen_core::{AssetFile, AssetSource, Assets, Error, Result, World, files};
use orogen_scene::{Graphics, GraphicsChoices, Image, Pixels, Scenes};
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub use exported::ExportedGame;
pub use launch::{launch, launch_exported};

use crate::{Game, TerrainOptions};

/// Prepares a world before a scene is read into it: it registers a game's components and inserts its assets, and
/// spawns nothing.
pub type Setup = fn(&mut World) -> Result;

/// A game's folder, whose first scene is `main.json`, with the settings of its optional `project.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Project {
    /// The project's folder.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The window's title. Default: the folder's name.
    pub title: String,
    /// The name under which its saved games are kept. Default: one made from the path of `main.json`.
    pub saves: String,
    /// An image for the window, `game.exe` and the browser's tab, by its path from the folder. Default: the engine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    /// The display settings, until the game or the player changes them. Default: the engine's.
    #[serde(skip_serializing_if = "GraphicsChoices::is_empty")]
    pub graphics: GraphicsChoices,
    /// Files to export although nothing refers to them, relative to the folder. `*` matches any text. Default: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
    /// Files and folders outside the project that an export may take and scripts may load, by their paths from the
    /// folder. Default: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
}

impl Project {
    /// The name of the scene that a game starts with.
    pub const SCENE: &str = "main.json";
    /// The name of the project's settings file.
    pub const FILE: &str = "project.json";
    /// The name of the file that holds an exported game's files.
    pub const PACK: &str = "game.pack";

    /// Reads a project's folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let folder = if folder.as_os_str().is_empty() { PathBuf::new() } else { files::locate(folder)? };
        if !files::resolve(&folder, Self::SCENE).is_ok_and(|scene| scene.is_file()) {
            return Err(Error::in_file(&folder, "is not a project: that is a folder with a `main.json` in it"));
        }
        let file = files::resolve(&folder, Self::FILE).ok();
        let written = file.map(|file| Self::read_settings(&AssetFile::on_disk(file))).transpose()?;
        Self { folder, ..written.unwrap_or_default() }.with_defaults()
    }

    fn read_settings(file: &AssetFile) -> Result<Self> {
        let document = Document::read(file)?;
        // The schema checks the other ranges, but cannot express the gap in the range of `frame_limit`.
        let check = |project: &Self| {
            let mut graphics = Graphics::default();
            graphics.frame_limit = project.graphics.frame_limit.unwrap_or(0);
            graphics.check()
        };
        let read = document.root()?.read_checked(&Shape::of::<Self>(), check);
        document.finish().map(|()| read.unwrap_or_default())
    }

    /// Reads the project's icon, if it has one, from the `source` that holds its folder.
    pub fn read_icon(&self, source: Arc<dyn AssetSource>) -> Result<Option<Image>> {
        let settings = AssetFile::new(source, self.folder.join(Self::FILE));
        let read = |name: &String| {
            let file = settings.find(name)?;
            let image = Image::decode(&file.read()?, &file)?.unpacked().into_owned();
            let is_plain = matches!(image.pixels, Pixels::Bytes(_));
            is_plain.then_some(image).ok_or_else(|| Error::in_file(&file, "is not an 8-bit image; save it as a PNG"))
        };
        self.icon.as_ref().map(read).transpose().map_err(|error| Error::in_file(&settings, format!("icon: {error}")))
    }

    /// The project that a scene belongs to: the nearest folder above it that has both `project.json` and `main.json`.
    pub fn of_scene(scene: &Path) -> Result<Option<Self>> {
        Self::folder_for(scene).map(Self::open).transpose()
    }

    /// Returns the folder that paths in a scene's scripts are relative to: that of [its project](Self::of_scene), or
    /// else the scene's folder.
    pub fn root_for(scene: &Path) -> PathBuf {
        Self::folder_for(scene).unwrap_or_else(|| files::folder_of(scene).to_owned())
    }

    /// Sets the [root](Self::root_for) of a scene's assets, and lets its scripts load what its project lists in
    /// `outside`.
    pub fn prepare_assets(scene: &Path, assets: &Assets) {
        assets.set_root(Self::root_for(scene));
        assets.allow_outside(Self::outside_for(scene));
    }

    fn folder_for(scene: &Path) -> Option<PathBuf> {
        let own = files::folder_of(scene);
        let has = |folder: &Path, name| files::resolve(folder, name).is_ok_and(|file| file.is_file());
        let real = files::canonical(own).ok()?;
        let found = real.ancestors().find(|folder| has(folder, Self::FILE) && has(folder, Self::SCENE))?;
        Some(if found == real { own } else { found }.to_owned())
    }

    /// Returns what the scene's project lists in `outside`. A damaged `project.json` allows nothing, and is reported by
    /// the commands that need it.
    fn outside_for(scene: &Path) -> Vec<PathBuf> {
        Self::of_scene(scene).ok().flatten().map(|project| project.allowed_outside()).unwrap_or_default()
    }

    /// The real paths of the entries of `outside` that exist.
    fn allowed_outside(&self) -> Vec<PathBuf> {
        self.outside.iter().flat_map(|entry| files::canonical(&files::resolve(&self.folder, entry)?)).collect()
    }

    /// Whether a JSON file is a scene or a prefab, and not a material or other data. A scene that is too damaged to
    /// parse counts too, so that loading it reports the damage.
    pub fn is_scene(file: &Path) -> bool {
        #[derive(Deserialize)]
        struct Outline {
            version: Option<IgnoredAny>,
            objects: Option<Vec<IgnoredAny>>,
        }

        let Ok(text) = files::read_text(file) else { return false };
        match serde_json::from_str::<Outline>(&text) {
            Ok(outline) => outline.version.is_some() && outline.objects.is_some(),
            Err(error) => !error.is_data() && text.contains("\"objects\""),
        }
    }

    /// Fills in a title and a name for the saved games where they are empty. The folder must exist.
    pub fn with_defaults(mut self) -> Result<Self> {
        let folder = files::canonical(&self.folder)?;
        if self.title.is_empty() {
            self.title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        if self.saves.is_empty() {
            self.saves = crate::host::name_by_path(&folder.join(Self::SCENE));
        }
        Ok(self)
    }

    /// The game at its start. `prepare` is as for [`Game::open_after`].
    pub fn game(&self, prepare: impl FnOnce(&mut Game) -> Result) -> Result<Game> {
        Game::open_after(self.folder.join(Self::SCENE), TerrainOptions::default(), |game| {
            self.name_saves(&mut game.world)?;
            prepare(game)
        })
    }

    /// Gives a world the project's name for saved games, and its display settings.
    pub fn prepare_world(&self, world: &mut World) -> Result {
        self.graphics.apply(world.graphics_mut());
        self.name_saves(world)
    }

    fn name_saves(&self, world: &mut World) -> Result {
        let named = world.saves.set_game(&self.saves);
        named.map_err(|error| Error::in_file(&self.folder.join(Self::FILE), format!("saves: {error}")))
    }

    /// Returns the text of the project's `project.json`.
    pub fn to_text(&self) -> String {
        orogen_core::json::to_canonical_text(&serde_json::json!(self))
    }
}
