//! Moving, deleting and writing the project's files, as undo steps.
//!
//! Objects refer to assets by the paths they were loaded from. So when a file that the scene uses is moved, the scene
//! is reloaded into a new document, and the old document is kept with its history. Undoing the move restores the old
//! document.

use std::path::{Path, PathBuf};

use orogen::links::Reference;
use orogen::{Error, GameObject, Origin, Prefabs, Result, files};

use super::Document;
use crate::project::{FileChange, FileEvent, Index, Relocation, file_name, normalized};

/// A file move, and the document that undoing or redoing the move switches to.
pub(super) struct Crossing {
    pub label: String,
    change: FileChange,
    other: Document,
}

impl Document {
    /// The maximum number of undoable moves of files that the scene uses.
    const MOST_CROSSINGS: usize = 8;

    /// Renames or moves a file or a folder of the project, and updates every reference in scenes, prefabs, materials,
    /// models and scripts. If this scene uses the file, the scene's objects get new ids.
    pub fn move_file(&mut self, from: &Path, to: &Path) -> Result {
        let (from, to) = (self.folder().join(from), self.folder().join(to));
        let (from, to) = (normalized(&from), normalized(&to));
        let verb = if from.parent() == to.parent() { "Rename" } else { "Move" };
        let label = format!("{verb} {}", file_name(&from));
        self.hold(false);
        let (relocation, is_in_step) = (Relocation::plan(&self.root(), &from, &to)?, !self.is_changed_on_disk());
        relocation.carry_out()?;
        let mut change = FileChange::Move(to, from);
        match self.reopened(&relocation, is_in_step).inspect_err(|_| drop(change.flip(&self.root())))? {
            Some(new) => {
                self.history.iter_mut().for_each(|history| history.forget_undone());
                let mut old = std::mem::replace(self, new);
                (self.file_events, old.after) = (std::mem::take(&mut old.file_events), None);
                old.disk.has_saved = false;
                self.before = Some(Crossing { label, change, other: old }.into());
                let mut last = &mut self.before;
                for _ in 0..Self::MOST_CROSSINGS {
                    let Some(crossing) = last else { break };
                    last = &mut crossing.other.before;
                }
                *last = None;
            }
            None => {
                self.note_rewritten(is_in_step);
                self.record(&label, change)?;
            }
        }
        self.file_events.push(FileEvent::Moved(relocation.into()));
        Ok(())
    }

    /// Moves a file or a folder to the project's `.trash`. Fails if this scene or any other file uses it.
    pub fn delete_file(&mut self, path: &Path) -> Result {
        let path = normalized(&self.folder().join(path));
        if self.path.starts_with(&path) || self.uses(&path)? {
            return Err(Error::in_file(&path, format!("it cannot be deleted while {} uses it", file_name(&self.path))));
        }
        self.change_file(&format!("Delete {}", file_name(&path)), FileChange::Delete(path))
    }

    /// Makes a folder in the project.
    pub fn create_folder(&mut self, path: &Path) -> Result {
        self.change_file("New folder", FileChange::CreateFolder(normalized(&self.folder().join(path))))
    }

    pub(crate) fn change_file(&mut self, label: &str, mut change: FileChange) -> Result {
        self.step(label, |document| {
            let event = change.flip(&document.root())?;
            document.record(label, change)?;
            document.notice(event)
        })
    }

    /// Adds `undo`, the inverse of a file change that was just made, to the current undo step.
    pub(super) fn record(&mut self, label: &str, undo: FileChange) -> Result {
        self.step(label, |document| {
            if let Some(open) = document.history.iter_mut().filter_map(|it| it.open.as_mut()).next() {
                open.files.push(undo);
            }
            Ok(())
        })
    }

    /// Handles a file change that this document made, and queues it for the other open documents.
    pub(super) fn notice(&mut self, event: Option<FileEvent>) -> Result {
        self.file_events.extend(event.clone());
        if let Some(FileEvent::Written(file)) = event { self.reload(&file) } else { Ok(()) }
    }

    fn reload(&mut self, file: &Path) -> Result {
        let model = file.with_extension("");
        let outcome = self.world().assets.reload(if files::extension(file) == "import" { &model } else { file });
        self.follow_prefabs();
        outcome
    }

    pub(crate) fn follow_prefabs(&mut self) {
        self.game.world.update_prefabs();
        self.settle();
    }

    pub(crate) fn take_file_events(&mut self) -> Vec<FileEvent> {
        std::mem::take(&mut self.file_events)
    }

    /// Handles a file change that another document made. If a file that this document uses was moved, its undo history
    /// is cleared.
    pub(crate) fn follow(&mut self, event: &FileEvent) -> Result {
        match event {
            FileEvent::Written(file) if *file == self.path && !self.is_modified() && self.is_changed_on_disk() => {
                *self = Self::open(file, self.setup)?;
            }
            FileEvent::Written(file) => self.reload(file)?,
            FileEvent::Moved(relocation) => match self.reopened(relocation, true)? {
                Some(new) => *self = new,
                None => self.note_rewritten(relocation.changes(&self.path)),
            },
        }
        Ok(())
    }

    fn with_text<R>(&self, work: impl FnOnce(&Path, String) -> Result<R>) -> Result<R> {
        let folder = tempfile::tempdir().map_err(|error| files::unwritable(&std::env::temp_dir(), error))?;
        let copy = files::canonical(folder.path())?.join("copy.json");
        self.save_copy(&copy)?;
        work(&copy, files::read_text(&copy)?)
    }

    /// Reloads the scene after a file move. Returns `None` if the move affects neither the scene nor its history.
    fn reopened(&self, relocation: &Relocation, is_in_step: bool) -> Result<Option<Self>> {
        let is_affected =
            relocation.moves(&self.path) || self.world().assets.files().iter().any(|it| relocation.changes(it));
        let path = relocation.new_path(&self.path);
        let new = self.with_text(|copy, text| match relocation.rewritten(copy, &text) {
            None if !is_affected => Ok(None),
            _ if is_in_step && !self.is_modified() && path.exists() => Self::open(&path, self.setup).map(Some),
            new => {
                files::write_atomic(copy, new.unwrap_or(text).as_bytes())?;
                Self::from_copy(&path, copy, self.setup, true).map(Some)
            }
        })?;
        Ok(new.map(|mut new| {
            new.select_as_in(self);
            new.disk.contents.take_if(|_| !is_in_step);
            new
        }))
    }

    /// Undoes or redoes the file move at either end of this document's history.
    pub(super) fn cross(&mut self, is_undo: bool) -> Result<bool> {
        let (root, is_in_step) = (self.root(), !self.is_changed_on_disk());
        let side = if is_undo { &mut self.before } else { &mut self.after };
        let Some(event) = side.as_mut().map(|it| it.change.flip(&root)).transpose()?.flatten() else {
            return Ok(false);
        };
        let (Some(mut crossing), FileEvent::Moved(relocation)) = (side.take(), &event) else { return Ok(false) };
        std::mem::swap(self, &mut crossing.other);
        let left = &mut crossing.other;
        self.set_path(relocation.new_path(&left.path));
        // If the other document has been saved, the file no longer holds what this one saved.
        if std::mem::take(&mut left.disk.has_saved) {
            (self.disk.saved, self.disk.has_saved) = (None, true);
        }
        self.note_rewritten(is_in_step);
        self.file_events = std::mem::take(&mut left.file_events);
        self.file_events.push(event);
        *(if is_undo { &mut self.after } else { &mut self.before }) = Some(crossing);
        self.settle();
        Ok(true)
    }

    /// Whether the scene, including its unsaved changes, refers to something at or below `path`.
    pub(crate) fn uses(&self, path: &Path) -> Result<bool> {
        self.with_text(|copy, text| Ok(Index::of(&self.root()).refers_to(copy, &text, path)))
    }

    /// Returns the project files that, as saved on disk, refer to a file or to anything in a folder.
    pub fn users_of(&self, path: &Path) -> Vec<PathBuf> {
        Index::of(&self.root()).users_of(&normalized(&self.folder().join(path)))
    }

    /// Returns the objects with a component that uses a file, directly or through a material or another asset.
    pub(crate) fn objects_using(&self, path: &Path) -> Vec<GameObject> {
        let (world, mut known) = (self.world(), rustc_hash::FxHashMap::default());
        let mut needs = |reference: &Reference| {
            let Reference::Asset(asset) = reference else { return false };
            *known.entry(asset.id()).or_insert_with(|| {
                let (mut left, mut seen) = (vec![asset.clone()], Vec::new());
                while let Some(next) = left.pop().filter(|_| seen.len() < 10_000) {
                    if matches!(next.origin(), Origin::File(file) if file.starts_with(path)) {
                        return true;
                    }
                    left.extend(next.references().into_iter().filter(|it| !seen.contains(&it.id())));
                    seen.push(next.id());
                }
                false
            })
        };
        let kinds = Vec::from_iter(world.registry().components().filter(|kind| kind.is_in(world)));
        let own = world.objects().filter(|it| !orogen_scene::editing::looks_made(*it)).map(|it| it.id());
        let values = |object| kinds.iter().filter_map(move |kind| kind.value(world, object).ok().flatten());
        own.filter(|&object| values(object).any(|value| value.references().any(&mut needs))).collect()
    }
}
