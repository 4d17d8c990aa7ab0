//! A scene that is being edited, and all that can be done to it.

mod fields;
mod ground;
mod history;
mod names;
mod node_ids;
mod objects;
mod placing;
mod problems;
mod selection;
mod storage;
mod templates;
mod unread;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use orogen::{Animation, Change, Cursor, Game, Prefabs, Result, Setup, World, files};

pub use fields::Target;
pub use ground::{Brush, BrushAction};
use history::History;
use names::Names;
pub(crate) use names::{name_of_object, object_named};
pub(crate) use placing::{FileUse, bounds_of, to_millimetres};
use problems::Problems;
pub use problems::SceneProblem;
pub use selection::Selection;
use storage::Disk;
pub use templates::Template;

/// A scene with its file, its selection and its undo history. Its world never runs, so no behaviour starts.
///
/// Each method that changes the scene is one step to undo, or fails and changes nothing.
pub struct Document {
    /// The objects that commands act on.
    pub selection: Selection,
    pub(crate) game: Game,
    /// Absolute. The file need not exist yet.
    path: PathBuf,
    /// `None` for a game that is being played, whose changes are not kept.
    history: Option<History>,
    setup: Setup,
    disk: Disk,
    problems: Problems,
    names: Rc<Names>,
    cursor: Cursor,
    revision: u64,
    is_held: bool,
}

impl Document {
    fn of(mut game: Game, path: PathBuf, setup: Setup, has_history: bool) -> Self {
        let mut problems = Problems::default();
        crate::report(game.report());
        problems.check_all();
        game.world.pose_meshes();
        let history = has_history.then(|| History::new(&mut game.world));
        let (cursor, names) = (game.world.watch(None), Rc::new(Names::new(&game.world)));
        let (selection, disk) = Default::default();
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
            is_held: false,
        }
    }

    /// The scene's objects.
    pub fn world(&self) -> &World {
        &self.game.world
    }

    /// The file that it is saved to, which need not exist yet.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }

    pub(crate) fn is_played(&self) -> bool {
        self.history.is_none()
    }

    /// Makes any change to the objects, the environment or the layers as one step, which `label` names in the
    /// Edit menu. Edits to assets are undone only if they are made by [`set_fields`](Self::set_fields) or
    /// [`apply_brush`](Self::apply_brush).
    pub fn edit<R>(&mut self, label: &str, change: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        self.step(label, |document| change(&mut document.game.world))
    }

    /// Makes several changes as one step.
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

    /// While held, as during a drag or a stroke, changes with the same label are one step.
    pub fn hold(&mut self, is_held: bool) {
        self.is_held = is_held;
        if let Some(history) = self.history.as_mut().filter(|_| !is_held) {
            history.finish(&mut self.game.world);
        }
    }

    /// Takes back the step that is being held, as if it had never begun.
    pub fn cancel_step(&mut self) {
        self.travel(History::cancel);
    }

    /// Takes back the last step, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.travel(History::undo)
    }

    /// Makes the last step that was undone again, and says whether there was one.
    pub fn redo(&mut self) -> bool {
        self.travel(History::redo)
    }

    fn travel(&mut self, go: fn(&mut History, &mut World, &mut Selection) -> bool) -> bool {
        let went = self.history.as_mut().is_some_and(|history| go(history, &mut self.game.world, &mut self.selection));
        // Files may have been reloaded since then.
        self.game.world.update_prefabs();
        self.settle();
        went
    }

    /// The labels of the steps that [`undo`](Self::undo) and [`redo`](Self::redo) would take.
    pub fn step_labels(&self) -> [Option<&str>; 2] {
        self.history.as_ref().map(History::labels).unwrap_or_default()
    }

    /// Stands for one state of the history. `None` in the middle of a step.
    pub(crate) fn state(&self) -> Option<u64> {
        self.history.as_ref()?.state()
    }

    /// Brings all that follows from the components up to date.
    pub(crate) fn settle(&mut self) {
        self.problems.has_failures |= crate::report(self.game.report()).is_none();
        // Left to the renderer, this would count as a part of the next edit.
        self.game.world.pose_meshes();
        self.game.world.flush();
        self.selection.retain(|object| self.game.world.exists(object));
        self.revision = next_revision();
    }

    /// What happened to its objects since the last call.
    pub(crate) fn take_changes(&mut self, changes: &mut Vec<Change>) {
        self.game.world.read_changes(&self.cursor, changes);
    }

    /// Changes whenever the scene or the selection may have. No other document ever has the same.
    pub(crate) fn revision(&self) -> u64 {
        self.revision.max(self.selection.revision())
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
