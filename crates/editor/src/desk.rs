//! The editor state that panels, tools and commands work on.

use std::path::{Path, PathBuf};

use egui::Context;
use glam::DVec3;
use orogen::{GameObject, Result, World};

use crate::console::{Console, report};
use crate::document::Document;
use crate::project::ProjectFiles;
use crate::scenes::{Scenes, States};
use crate::view::{Eye, Lens, View};
use crate::widgets;

type Show = Box<dyn FnMut(&Context, &mut Desk) -> Result<bool>>;
type Request = Box<dyn FnOnce(&mut Desk) -> Result>;

struct Dialog {
    /// Shows the dialog, and returns whether it stays open.
    show: Show,
    /// Whether the dialog waits for a background job rather than for the user.
    is_job: bool,
}

/// The open scenes, the project's files and the view, which panels, tools and commands work on.
pub struct Desk {
    pub(crate) scenes: Scenes,
    pub(crate) project: ProjectFiles,
    pub(crate) view: View,
    pub(crate) context: Context,
    pub(crate) console: Console,
    states: States,
    requests: Vec<Request>,
    /// The open dialogs. The last one is in front.
    dialogs: Vec<Dialog>,
    /// The panels to bring to the front.
    pub(crate) to_show: Vec<&'static str>,
    pub(crate) is_closed: bool,
}

impl Desk {
    pub(crate) fn new(scenes: Scenes) -> Self {
        let project = ProjectFiles::new(&scenes.current().stage.document.root());
        let (view, console, context, states, requests, dialogs, to_show, is_closed) = Default::default();
        Self { scenes, project, view, console, context, states, requests, dialogs, to_show, is_closed }
    }

    /// Returns the document that the panels show: the current scene, or its copy in play mode.
    pub fn document(&self) -> &Document {
        &self.scenes.stage().document
    }

    /// Returns the document that the panels show, for editing.
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.scenes.stage_mut().document
    }

    /// Returns the world of the document that the panels show.
    pub fn world(&self) -> &World {
        self.document().world()
    }

    /// The object that the Inspector shows.
    pub fn selected(&self) -> Option<GameObject> {
        self.document().selection.primary()
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.project.root
    }

    /// Returns the editor-wide value of type `T`, such as settings that a panel and a tool share.
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        self.states.get()
    }

    /// Calls `work` with the editor-wide value of type `T` and with the desk.
    pub fn with_state<T: Default + 'static, R>(&mut self, work: impl FnOnce(&mut T, &mut Self) -> R) -> R {
        self.lend(Self::state, work)
    }

    /// Returns the current document's value of type `T`. It is reset when the document's world is replaced.
    pub fn scene_state<T: Default + 'static>(&mut self) -> &mut T {
        self.scenes.stage_mut().states.get()
    }

    /// Calls `work` with the current document's value of type `T` and with the desk.
    pub fn with_scene_state<T: Default + 'static, R>(&mut self, work: impl FnOnce(&mut T, &mut Self) -> R) -> R {
        self.lend(Self::scene_state, work)
    }

    fn lend<T: Default, R>(&mut self, home: fn(&mut Self) -> &mut T, work: impl FnOnce(&mut T, &mut Self) -> R) -> R {
        let mut state = std::mem::take(home(self));
        let outcome = work(&mut state, self);
        *home(self) = state;
        outcome
    }

    /// Runs `work` once the panels have been shown. An error goes to the console.
    pub fn later(&mut self, work: impl FnOnce(&mut Self) -> Result + 'static) {
        self.requests.push(Box::new(work));
    }

    /// Brings the panel of this name to the front.
    pub fn show_panel(&mut self, name: &'static str) {
        self.to_show.push(name);
    }

    /// Activates the tool of this name, so that it handles the left mouse button.
    pub fn use_tool(&mut self, name: &'static str) {
        self.view.tool = name;
    }

    /// Opens a modal dialog. It stays open while `show` returns true, and closes on an error.
    pub fn open_dialog(&mut self, show: impl FnMut(&Context, &mut Self) -> Result<bool> + 'static) {
        self.dialogs.push(Dialog { show: Box::new(show), is_job: false });
    }

    /// Opens a modal dialog that closes by itself when its job ends.
    pub(crate) fn open_job(&mut self, show: impl FnMut(&Context, &mut Self) -> Result<bool> + 'static) {
        self.dialogs.push(Dialog { show: Box::new(show), is_job: true });
    }

    /// Asks a question, and calls `then` with the label of the chosen button, unless it is "Cancel" or "Close".
    pub fn ask(
        &mut self,
        title: &'static str,
        text: String,
        labels: &'static [&'static str],
        mut then: impl FnMut(&mut Self, &str) -> Result + 'static,
    ) {
        self.open_dialog(move |context, desk| match widgets::ask(context, title, &text, labels) {
            None => Ok(true),
            Some("Cancel" | "Close") => Ok(false),
            Some(answer) => then(desk, answer).map(|()| false),
        });
    }

    /// Opens a scene in a new tab, or switches to it if it is open already.
    pub fn open_scene(&mut self, path: PathBuf) -> Result {
        match self.scenes.find(&orogen::files::canonical(&path).unwrap_or(path.clone())) {
            Some(place) => self.scenes.switch_to(place),
            None => _ = self.scenes.add(Document::open(path, self.scenes.options.setup)?)?,
        }
        self.show_any_problems();
        Ok(())
    }

    /// Brings the Problems panel to the front if there are problems. Unknown components do not count, as they are not
    /// mistakes.
    pub(crate) fn show_any_problems(&mut self) {
        if self.scenes.current_mut().stage.document.problems().iter().any(|problem| !problem.is_unknown_component) {
            self.show_panel("Problems");
        }
    }

    pub(crate) fn is_blocked(&self) -> bool {
        !self.dialogs.is_empty()
    }

    pub(crate) fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.has_requests() || self.dialogs.last().is_some_and(|dialog| dialog.is_job)
    }

    pub(crate) fn close_dialogs(&mut self) {
        self.dialogs.clear();
    }

    /// Shows the front dialog, and runs the work queued by [`later`](Self::later).
    pub(crate) fn finish_frame(&mut self) {
        let (context, depth) = (self.context.clone(), self.dialogs.len());
        if let Some(mut dialog) = self.dialogs.pop()
            && report((dialog.show)(&context, self)) == Some(true)
        {
            self.dialogs.insert((depth - 1).min(self.dialogs.len()), dialog);
        }
        let requests = std::mem::take(&mut self.requests);
        if !requests.is_empty() || self.dialogs.len() != depth {
            context.request_repaint();
        }
        for request in requests {
            report(request(self));
            self.scenes.share_file_changes();
        }
    }

    pub(crate) fn eye(&mut self) -> &mut Eye {
        &mut self.scenes.current_mut().eye
    }

    pub(crate) fn lens(&self) -> Lens {
        self.scenes.current().eye.lens(self.view.rect)
    }

    /// Returns the world position and the object under a viewport point. If the ray hits nothing, the position is on
    /// the ground plane, or else in the air.
    pub(crate) fn spot(&self, at: egui::Pos2) -> (DVec3, Option<GameObject>) {
        self.scenes.current().eye.spot(self.world(), self.view.rect, at)
    }

    /// The point of the world in the middle of the view.
    pub fn middle(&self) -> DVec3 {
        self.spot(self.view.rect.center()).0
    }
}
