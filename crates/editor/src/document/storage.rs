//! Opening and saving, and detecting changes that other programs make to the scene's file.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use orogen::{Error, Game, Project, Result, Scenes, Setup, World, files, tell_warning};
use orogen_scene::editing::{self, forget_outside_paths, save_with_ids};

use super::Document;
use super::node_ids::NodeIds;
use crate::project::{FileEvent, files_below};

const NEW_SCENE: &str = r#"{"version": 1, "objects": [
    {"id": "camera", "position": [0, 3, 10], "rotation": [-10, 0, 0], "components": {"camera": {}, "fly_camera": {}}},
    {"id": "sun", "position": [-7, 6, 3], "rotation": [-40, -50, 0], "components": {"light": {"intensity": 4}}}
]}"#;

/// What is known of the scene's file.
#[derive(Default)]
pub(super) struct Disk {
    /// The id of the history state that the file holds.
    pub saved: Option<u64>,
    /// Whether the file has been written since this document last replaced another document.
    pub has_saved: bool,
    /// A hash of the file's bytes when this document last read or wrote them. `None` if there was no file.
    pub contents: Option<u64>,
    /// The file's modification time at the last check that found those bytes.
    stamp: Option<SystemTime>,
    /// The side files that an editor wrote, which may be deleted once nothing refers to them.
    side_files: BTreeSet<PathBuf>,
    node_ids: NodeIds,
}

fn contents_of(file: &Path) -> Option<u64> {
    files::read(file).ok().map(|bytes| BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes))
}

fn side_files(scene: &Path) -> BTreeSet<PathBuf> {
    std::fs::read_dir(scene.with_extension("assets")).into_iter().flatten().flatten().map(|it| it.path()).collect()
}

/// Returns the side files that an earlier save wrote and that the scene no longer refers to. They are recognised by the
/// hash at the end of their names.
fn stale_side_files(scene: &Path) -> BTreeSet<PathBuf> {
    let (mut files, Ok(text)) = (side_files(scene), files::read_text(scene)) else { return BTreeSet::new() };
    files.retain(|file| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let is_hash = |hash: &str| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok();
        stem.rsplit_once('-').is_some_and(|(_, hash)| is_hash(hash)) && !text.contains(&*stem)
    });
    files
}

/// Deletes a scene's side files for which `may_go` is true and that no file in `users` refers to.
fn remove_side_files(scene: &Path, users: &[PathBuf], may_go: impl Fn(&Path) -> bool) {
    let mut unused: Vec<_> = side_files(scene).into_iter().filter(|file| may_go(file)).collect();
    for user in users {
        if unused.is_empty() {
            return;
        }
        let Ok(text) = files::read_text(user) else { return };
        unused.retain(|file| !text.contains(&*file.file_name().unwrap_or_default().to_string_lossy()));
    }
    unused.into_iter().for_each(|file| drop(std::fs::remove_file(file)));
}

/// Returns the canonical absolute path of a scene's file, which need not exist.
fn absolute(path: &Path) -> Result<PathBuf> {
    if files::extension(path) != "json" {
        return Err(Error::in_file(path, "a scene's name ends in .json"));
    }
    let in_folder =
        || files::canonical(files::folder_of(path)).map(|folder| folder.join(path.file_name().unwrap_or_default()));
    let found = files::locate(path).and_then(|path| files::canonical(&path));
    found.or_else(|_| in_folder()).map_err(|_| Error::in_file(path, "its folder does not exist"))
}

pub(super) fn game_for(path: &Path, setup: Setup) -> Result<Game> {
    let mut game = Game::new();
    game.world.assets.set_root(files::folder_of(path));
    setup(&mut game.world).map(|()| game)
}

impl Document {
    /// Opens a scene file. If the file does not exist, this makes a new scene with a camera and a sun.
    ///
    /// Any scene that is valid JSON opens. The parts that do not load are listed in [`problems`](Self::problems), and
    /// are kept on saving.
    pub fn open(path: impl AsRef<Path>, setup: Setup) -> Result<Self> {
        Self::open_with(path.as_ref(), setup, |_| Ok(()))
    }

    /// Opens a scene file, and lets `add` spawn extra objects that are not saved.
    pub(super) fn open_with(path: &Path, setup: Setup, add: impl FnOnce(&mut World) -> Result) -> Result<Self> {
        let path = absolute(path)?;
        let (mut game, contents) = (game_for(&path, setup)?, contents_of(&path));
        let changes = if path.exists() {
            editing::open(&mut game.world, &path)?
        } else {
            editing::begin(&mut game.world);
            game.world.add_scene_text(NEW_SCENE).map(|_| Vec::new())?
        };
        changes.iter().take(100).for_each(tell_warning);
        let (saved, node_ids) = (changes.is_empty().then_some(0), NodeIds::of(&game.world));
        let side_files = stale_side_files(&path);
        add(&mut game.world)?;
        Ok(Self {
            disk: Disk { saved, contents, side_files, node_ids, stamp: None, has_saved: false },
            ..Self::of(game, path, setup, true)
        })
    }

    /// Loads the scene at `path` from a [copy](Self::save_copy). The copy's files are not needed afterwards.
    pub(crate) fn from_copy(path: &Path, copy: &Path, setup: Setup, has_history: bool) -> Result<Self> {
        let mut game = game_for(path, setup)?;
        // A copy for play mode must load in the same way as in a game.
        if has_history {
            editing::open(&mut game.world, copy).map(drop)
        } else {
            game.world.switch_scene(copy).map(drop)
        }?;
        game.world.assets.adopt_from(&files::canonical(files::folder_of(copy))?);
        forget_outside_paths(&mut game.world);
        if !has_history {
            Project::prepare_assets(path, &game.world.assets);
        }
        Ok(Self {
            disk: Disk { contents: contents_of(path), node_ids: NodeIds::of(&game.world), ..Disk::default() },
            ..Self::of(game, path.to_owned(), setup, has_history)
        })
    }

    /// Whether the scene has changed since it was last opened or saved.
    pub fn is_modified(&self) -> bool {
        self.state().is_none() || self.state() != self.disk.saved
    }

    /// Records that the file holds the scene's current state.
    pub(super) fn mark_saved(&mut self) {
        self.disk.saved = self.state();
    }

    /// Whether something else has written the scene's file since it was opened or saved.
    pub fn is_changed_on_disk(&mut self) -> bool {
        let stamp = std::fs::metadata(&self.path).and_then(|file| file.modified()).ok();
        let is_same = (stamp.is_some() && stamp == self.disk.stamp) || contents_of(&self.path) == self.disk.contents;
        self.disk.stamp = stamp.filter(|_| is_same);
        !is_same
    }

    /// Keeps this version of the scene, and allows the next save to overwrite what the file now holds.
    pub fn keep_over_disk(&mut self) {
        (self.disk.contents, self.disk.saved) = (contents_of(&self.path), None);
    }

    /// Saves the scene. Terrain edits go to new files in `NAME.assets` first, and the scene file is then replaced
    /// atomically, so either the old scene or the new one is complete at every moment.
    pub fn save(&mut self) -> Result {
        self.save_as(self.path.clone())
    }

    /// Saves the scene to `path`, which becomes the document's file.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result {
        let path = absolute(path.as_ref())?;
        self.hold(false);
        let before = side_files(&path);
        self.disk.node_ids.forget_uses();
        let ids = self.disk.node_ids.to_save(self.world(), &path);
        save_with_ids(self.world(), &path, &ids)?;
        self.disk.node_ids.note_saved(&self.game.world, &ids);
        self.problems.check_all();
        let written = &mut self.disk.side_files;
        written.extend(side_files(&path).difference(&before).cloned());
        let (in_use, mut users) = (self.game.world.assets.files(), files_below(&Project::root_for(&path)));
        users.retain(|file| ["json", "luau"].contains(&files::extension(file).as_str()) && *file != path);
        users.insert(0, path.clone());
        remove_side_files(&path, &users, |file| written.contains(file) && !in_use.contains(file));

        (self.disk.saved, self.disk.contents, self.disk.stamp) = (self.state(), contents_of(&path), None);
        self.disk.has_saved = true;
        self.file_events.push(FileEvent::Written(path.clone()));
        self.set_path(path);
        Ok(())
    }

    pub(super) fn set_path(&mut self, path: PathBuf) {
        self.world().assets.set_root(files::folder_of(&path));
        self.path = path;
    }

    /// Records that a file move rewrote the paths in the scene's file. If the file's contents were known before
    /// (`was_known`), this does not count as an outside change.
    pub(super) fn note_rewritten(&mut self, was_known: bool) {
        if was_known {
            (self.disk.contents, self.disk.stamp) = (contents_of(&self.path), None);
        }
    }

    /// Writes the scene to a private file of the editor, and deletes that copy's unused side files.
    pub(crate) fn save_copy(&self, copy: &Path) -> Result {
        save_with_ids(self.world(), copy, &self.disk.node_ids.to_save(self.world(), &self.path))?;
        remove_side_files(copy, &[copy.to_owned()], |_| true);
        Ok(())
    }
}
