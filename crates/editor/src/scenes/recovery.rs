//! Autosaves, and finding one that a crash left behind.
//!
//! Each open scene has a folder of its own outside the project, and holds a lock on a file in it. If a folder's lock is
//! free, its editor is no longer running.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use orogen::{Result, Setup, files, host};

use super::options::EditorOptions;
use crate::document::Document;
use crate::view::Eye;

const AUTOSAVE: &str = "autosave.json";

pub(crate) struct Recovery {
    scene: PathBuf,
    folder: PathBuf,
    _lock: File,
    /// The state of the document that the autosave holds.
    saved: Option<u64>,
    /// When the next autosave is due, if there is anything to save.
    due: Option<Instant>,
    wait: Duration,
    shortest_wait: Duration,
}

impl Recovery {
    /// Takes over the folder of an editor that crashed with this scene open, or else uses an empty folder.
    pub fn open(options: &EditorOptions, scene: &Path) -> Result<Self> {
        let all =
            options.autosave_folder.clone().map_or_else(|| host::data_folder().map(|it| it.join("autosaves")), Ok)?;
        let (scene, wait) = (scene.to_owned(), options.autosave_after);
        let of_scene = all.join(host::name_by_path(&scene));
        let left = fs::read_dir(&of_scene).into_iter().flatten().flatten().map(|entry| entry.path());
        let left = left.filter(|folder| folder.join(AUTOSAVE).is_file());
        for folder in left.chain((0u32..).map(|number| of_scene.join(number.to_string()))) {
            let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
            let lock = lock.map_err(|error| files::unwritable(&folder, error))?;
            if !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
                return Ok(Self { scene, folder, _lock: lock, saved: None, due: None, wait, shortest_wait: wait });
            }
        }
        unreachable!("four billion editors have the scene open")
    }

    /// Returns the age of the autosave, if there is one.
    pub fn age(&self) -> Option<Duration> {
        Some(fs::metadata(self.folder.join(AUTOSAVE)).ok()?.modified().ok()?.elapsed().unwrap_or_default())
    }

    /// Whether the scene's file was written after the autosave, so that each may hold work that the other lacks.
    pub fn is_older_than_scene(&self) -> bool {
        let written = |file: &Path| fs::metadata(file).and_then(|file| file.modified()).ok();
        written(&self.scene) > written(&self.folder.join(AUTOSAVE))
    }

    pub fn scene(&self) -> &Path {
        &self.scene
    }

    fn view_file(&self) -> PathBuf {
        files::folder_of(&self.folder).with_added_extension("view")
    }

    /// Where the editor's camera was when the scene was last closed.
    pub fn last_view(&self) -> Option<Eye> {
        serde_json::from_slice(&fs::read(self.view_file()).ok()?).ok().filter(|_| self.scene.exists())
    }

    pub fn keep_view(&self, eye: &Eye) {
        drop(files::write_atomic(&self.view_file(), &serde_json::to_vec(eye).unwrap_or_default()));
    }

    /// Moves an autosave that does not load to another folder, so that it is not overwritten, and logs where it is.
    pub fn set_aside(&self) {
        let aside = self.folder.with_extension(format!("kept-{}", std::process::id()));
        let moved =
            |name: &str| fs::rename(self.folder.join(name), aside.join(name.replace("autosave.json", "scene.json")));
        if fs::create_dir_all(&aside).and_then(|()| moved(AUTOSAVE)).is_ok() {
            drop(moved("autosave.assets"));
            orogen::tell_warning(format_args!("the autosave could not be loaded; it is kept in {}", aside.display()));
        }
    }

    pub fn recover(&mut self, setup: Setup) -> Result<Document> {
        let document = Document::from_copy(&self.scene, &self.folder.join(AUTOSAVE), setup, true)?;
        self.saved = document.state();
        Ok(document)
    }

    /// Autosaves if it is time to, and deletes an autosave that is no longer needed.
    pub fn follow(&mut self, document: &Document) -> Result {
        /// Autosaving takes at most 1/SHARE of the time, however large the scene is.
        const SHARE: u32 = 30;

        if !document.is_modified() && self.saved.is_some() {
            self.discard();
        }
        if !document.is_modified() || document.state() == self.saved {
            self.due = self.due.filter(|_| document.is_modified());
            return Ok(());
        }
        let now = Instant::now();
        if *self.due.get_or_insert(now + self.wait) > now || document.state().is_none() {
            return Ok(());
        }
        let outcome = self.save_now(document);
        self.wait = (now.elapsed() * SHARE).max(self.shortest_wait);
        outcome
    }

    pub fn save_now(&mut self, document: &Document) -> Result {
        (self.saved, self.due) = (document.state(), None);
        document.save_copy(&self.folder.join(AUTOSAVE))
    }

    pub fn discard(&mut self) {
        self.saved = None;
        drop(fs::remove_file(self.folder.join(AUTOSAVE)));
    }

    /// Returns a copy of the scene for play mode. It is loaded from a file, as it would be in the game.
    pub fn copy_to_play(&self, document: &Document, setup: Setup) -> Result<Document> {
        let copy = self.folder.join("play.json");
        document.save_copy(&copy)?;
        Document::from_copy(document.path(), &copy, setup, false)
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if self.age().is_none() {
            drop(fs::remove_dir_all(&self.folder).and_then(|()| fs::remove_dir(files::folder_of(&self.folder))));
        }
    }
}
