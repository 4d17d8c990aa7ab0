//! A scene that is being edited, and the operations on it.

pub(crate) mod effects;
mod fields;
mod files;
mod fitting;
mod ground;
mod history;
mod in_effect;
mod names;
mod node_ids;
mod objects;
mod placing;
mod prefabs;
mod problems;
mod scatter;
mod selection;
mod splines;
mod storage;
mod templates;
mod unread;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use orogen::{Animation, Change, Cursor, Environment, Game, Project, Result, Setup, World};

pub use fields::Target;
use files::Crossing;
pub use ground::{Brush, BrushAction, PaintedObjects};
use history::History;
use names::Names;
pub(crate) use names::{name_of_object, object_named};
pub(crate) use placing::{FileUse, aligned, bounds_of, to_millimetres};
use problems::Problems;
pub use problems::SceneProblem;
pub use scatter::Tree;
pub(crate) use scatter::collider_of;
pub use selection::Selection;
pub(crate) use splines::spline_points;
use storage::Disk;
pub use templates::Template;

use crate::console::report;
use crate::project::FileEvent;

/// A scene with its file, its selection and its undo history. Its world never runs, so no behaviour starts.
///
/// Each method that changes the scene is one undo step. A method that fails changes nothing.
pub struct Document {
    /// The objects that commands act on.
    pub selection: Selection,
    pub(crate) game: Game,
    /// The absolute path of the scene file, which need not exist yet.
    path: PathBuf,
    /// `None` in play mode, where changes are not kept.
    history: Option<History>,
    setup: Setup,
    disk: Disk,
    problems: Problems,
    names: Rc<Names>,
    cursor: Cursor,
    revision: u64,
    identity: u64,
    is_held: bool,
    /// The file moves that come before and after this document's history.
    before: Option<Box<Crossing>>,
    after: Option<Box<Crossing>>,
    /// File changes that this document made, and that the other documents have not been told about yet.
    file_events: Vec<FileEvent>,
    /// For a prefab that was opened in place, the environment of the surrounding scene.
    backdrop_light: Option<Environment>,
}

impl Document {
    fn of(mut game: Game, path: PathBuf, setup: Setup, has_history: bool) -> Self {
        let mut problems = Problems::default();
        report(game.report());
        problems.check_all();
        game.world.pose_meshes();
        let history = has_history.then(|| History::new(&mut game.world));
        let (cursor, names) = (game.world.watch(None), Rc::new(Names::new(&game.world)));
        let (selection, disk, before, after, file_events, backdrop_light) = Default::default();
        Self {
            selection,
            game,
            path,
            history,
            setup,
            disk,
            problems,
            names,
            cursor,
            revision: next_revision(),
            identity: next_revision(),
            is_held: false,
            before,
            after,
            file_events,
            backdrop_light,
        }
    }

    /// The scene's objects.
    pub fn world(&self) -> &World {
        &self.game.world
    }

    /// The file that the scene is saved to, which need not exist yet.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn folder(&self) -> &Path {
        orogen::files::folder_of(&self.path)
    }

    /// The folder of the scene's project.
    pub(crate) fn root(&self) -> PathBuf {
        Project::root_for(&self.path)
    }

    pub(crate) fn is_played(&self) -> bool {
        self.history.is_none()
    }

    /// Makes any change to the objects, the environment or the layers as one undo step, which `label` names in the Edit
    /// menu. Edits to assets can be undone only if they are made by [`set_fields`](Self::set_fields) or
    /// [`apply_brush`](Self::apply_brush).
    pub fn edit<R>(&mut self, label: &str, change: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        self.step(label, |document| change(&mut document.game.world))
    }

    /// Makes several changes as one undo step.
    pub fn step<R>(&mut self, label: &str, change: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let Self { history, game, selection, .. } = self;
        let is_new = history.as_mut().is_some_and(|history| history.enter(label, &mut game.world, selection));
        let outcome = change(self);
        let is_outermost = self.history.as_mut().is_none_or(History::leave);
        if outcome.is_err() && is_new {
            self.cancel_step();
        }
        if is_outermost {
            self.settle();
            self.hold(self.is_held);
        }
        outcome
    }

    /// Holds the current undo step open, as during a drag or a brush stroke. While it is held, changes with the same
    /// label merge into one step.
    pub fn hold(&mut self, is_held: bool) {
        self.is_held = is_held;
        if let Some(history) = self.history.as_mut().filter(|_| !is_held) {
            if history.finish(&mut self.game.world) {
                self.after = None;
            }
            self.before.take_if(|_| !history.is_whole());
        }
    }

    /// Reverts the step that is being held, and leaves no trace of it in the history.
    pub fn cancel_step(&mut self) {
        if self.history.as_mut().is_some_and(|history| history.cancel(&mut self.game.world, &mut self.selection)) {
            self.follow_prefabs();
        }
    }

    /// Undoes the last step, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        report(self.travel(true)).unwrap_or_default()
    }

    /// Redoes the last undone step, and returns whether there was one.
    pub fn redo(&mut self) -> bool {
        report(self.travel(false)).unwrap_or_default()
    }

    fn travel(&mut self, is_undo: bool) -> Result<bool> {
        let (was_held, root, is_in_step) = (self.is_held, self.root(), !self.is_changed_on_disk());
        self.hold(false);
        self.is_held = was_held;
        let Some(history) = &mut self.history else { return Ok(false) };
        let Some(files) = history.next_files(is_undo) else { return self.cross(is_undo) };
        files.reverse();
        let events = files.iter_mut().map(|change| change.flip(&root)).collect::<Result<Vec<_>>>()?;
        history.travel(is_undo, &mut self.game.world, &mut self.selection);
        if events.iter().flatten().any(FileEvent::is_move) {
            self.note_rewritten(is_in_step);
        }
        events.into_iter().for_each(|event| _ = report(self.notice(event)));
        // Prefab files may have been reloaded since the step was recorded.
        self.follow_prefabs();
        Ok(true)
    }

    /// The labels of the steps that [`undo`](Self::undo) and [`redo`](Self::redo) would take.
    pub fn step_labels(&self) -> [Option<&str>; 2] {
        let [undo, redo] = self.history.as_ref().map(History::labels).unwrap_or_default();
        [undo.or(self.before.as_ref().map(|it| &*it.label)), redo.or(self.after.as_ref().map(|it| &*it.label))]
    }

    /// Returns the id of the current history state, or `None` in the middle of a step.
    pub(crate) fn state(&self) -> Option<u64> {
        self.history.as_ref()?.state()
    }

    /// Updates everything that is derived from the components.
    pub(crate) fn settle(&mut self) {
        self.problems.has_failures |= report(self.game.report()).is_none();
        // If this were left to the renderer, it would count as part of the next edit.
        self.game.world.pose_meshes();
        self.game.world.flush();
        self.selection.retain(|object| self.game.world.exists(object));
        self.revision = next_revision();
    }

    /// Reads the changes to the objects since the last call.
    pub(crate) fn take_changes(&mut self, changes: &mut Vec<Change>) {
        self.game.world.read_changes(&self.cursor, changes);
    }

    /// Makes the next [`take_changes`](Self::take_changes) list every object as new.
    pub(crate) fn watch_anew(&mut self) {
        self.cursor = self.game.world.watch(None);
    }

    /// Returns an id that changes when the document's world is replaced.
    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    /// Copies the selection from `original`, which this document is a copy of. Objects are matched by their order,
    /// which saving preserves.
    pub(crate) fn select_as_in(&mut self, original: &Self) {
        let saved = |document: &Self| orogen::SavedWorlds::saved_objects(document.world());
        if !original.selection.objects().is_empty() {
            let pairs = saved(original).into_iter().zip(saved(self));
            self.selection.set(pairs.filter(|(object, _)| original.selection.contains(*object)).map(|(_, copy)| copy));
        }
    }

    /// Returns a number that changes whenever the scene or the selection may have changed. It is unique across
    /// documents.
    pub(crate) fn revision(&self) -> u64 {
        self.revision.max(self.selection.revision())
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
