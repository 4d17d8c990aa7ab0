//! The editor's state, and opening and leaving scenes.

mod frame;
mod layout;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui_dock::DockState;
use glam::UVec2;
use orogen::prelude::*;
use orogen::{Aabb, Change, CopiedObjects, FileKind, LiveReload, ObjectRef, capture_told};

use crate::commands::Command;
use crate::dialogs::Dialog;
use crate::icons::Icon;
use crate::job::Job;
use crate::panels::Tab;
use crate::panels::assets::Assets;
use crate::panels::console::Console;
use crate::panels::hierarchy::Hierarchy;
use crate::panels::inspector::Inspector;
use crate::panels::sections::Sections;
use crate::play::Play;
use crate::project::{ProjectFiles, file_name};
use crate::recovery::Recovery;
use crate::viewport::nearest::Nearest;
use crate::viewport::{Marked, Viewport};
use crate::{Document, Setup};

/// How an [`Editor`] is set up.
#[derive(Clone, Debug)]
pub struct EditorOptions {
    /// Prepares each world before a scene is read into it. Default: nothing.
    pub setup: Setup,
    /// Where autosaves go. Default: `orogen/autosaves` in the user's data folder.
    pub autosave_folder: Option<PathBuf>,
    /// How long a change may go without an autosave. A scene that is slow to save waits longer. Default: 5 s.
    pub autosave_after: Duration,
    /// The window's width and height in points. Default: 1440 × 880.
    pub size: [u32; 2],
}

impl Default for EditorOptions {
    fn default() -> Self {
        Self { setup: |_| Ok(()), autosave_folder: None, autosave_after: Duration::from_secs(5), size: [1440, 880] }
    }
}

/// A document, and what the panels keep of it.
pub(crate) struct Stage {
    pub document: Document,
    pub hierarchy: Hierarchy,
    pub marked: Marked,
    changes: Vec<Change>,
}

impl Stage {
    pub fn new(document: Document) -> Self {
        let icons = Nearest::new(|object| Icon::of_unseen(object).is_some());
        let colliders = Nearest::new(|object| object.has::<Collider>() || object.has::<CharacterController>());
        Self {
            document,
            hierarchy: Hierarchy::default(),
            marked: Marked { icons, colliders, pivot: (u64::MAX, None) },
            changes: Vec::new(),
        }
    }

    fn catch_up(&mut self) {
        self.document.take_changes(&mut self.changes);
        self.hierarchy.notice(&self.changes);
        self.marked.icons.notice(self.document.world(), &self.changes);
        self.marked.colliders.notice(self.document.world(), &self.changes);
    }
}

/// The editor: a [`Document`] with its panels, its dialogs and its autosave.
pub struct Editor {
    pub(crate) options: EditorOptions,
    pub(crate) scene: Stage,
    /// Whether the user has said where the scene's file goes.
    pub(crate) is_named: bool,
    pub(crate) play: Option<Play>,
    pub(crate) recovery: Recovery,
    reload: LiveReload,
    next_poll: Instant,
    pub(crate) project: ProjectFiles,
    pub(crate) clipboard: Option<CopiedObjects>,

    pub(crate) dock: DockState<Tab>,
    pub(crate) viewport: Viewport,
    /// The viewport's pixels when it last showed.
    pub(crate) screen: UVec2,
    pub(crate) sections: Sections,
    inspector: Inspector,
    assets: Assets,
    pub(crate) console: Console,
    /// The display's counters. `None` while nobody looks at them.
    pub(crate) statistics: Option<String>,
    own_time: Duration,

    pub(crate) commands: Vec<Command>,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) job: Option<Job>,
    /// The text field that had the keyboard in the last frame.
    typing_in: Option<egui::Id>,
    is_styled: bool,
    pub(crate) is_closed: bool,
}

impl Editor {
    /// Opens a scene, which need not exist yet. A model or a heightmap is put in a new scene beside it.
    pub fn open(path: impl AsRef<Path>, options: EditorOptions) -> Result<Self> {
        let (opened, lines) = capture_told(|| Self::open_quietly(path.as_ref(), options));
        let mut editor = opened?;
        lines.into_iter().for_each(|line| editor.console.add(line));
        Ok(editor)
    }

    fn open_quietly(path: &Path, options: EditorOptions) -> Result<Self> {
        let is_scene = FileKind::of(path)? == FileKind::Scene;
        let content = (!is_scene)
            .then(|| orogen::files::locate(path).and_then(|it| orogen::files::canonical(&it)))
            .transpose()?;
        let document = Document::open(
            content.as_ref().map_or(path.to_owned(), |file| file.with_extension("json")),
            options.setup,
        )?;
        let content = content.filter(|_| !document.path().exists());
        let mut editor = Self {
            recovery: Recovery::open(&options, document.path())?,
            project: ProjectFiles::new(document.folder()),
            scene: Stage::new(document),
            options,
            is_named: true,
            play: None,
            reload: LiveReload::default(),
            next_poll: Instant::now(),
            clipboard: None,
            dock: Tab::layout(),
            viewport: Viewport::default(),
            screen: UVec2::new(1280, 720),
            sections: Sections::default(),
            inspector: Inspector::default(),
            assets: Assets::default(),
            console: Console::default(),
            statistics: None,
            own_time: Duration::ZERO,
            commands: Vec::new(),
            dialog: None,
            job: None,
            typing_in: None,
            is_styled: false,
            is_closed: false,
        };
        editor.look_over();
        editor.show_any_problems();
        editor.offer_recovery();
        editor.commands.extend(content.map(|file| Command::Place(file, Some((glam::DVec3::ZERO, None)))));
        Ok(editor)
    }

    /// Makes another file's document the scene.
    pub(crate) fn take_up(&mut self, document: Document) -> Result {
        if self.recovery.scene() != document.path() {
            self.recovery = Recovery::open(&self.options, document.path())?;
        }
        if !document.path().starts_with(&self.project.root) {
            (self.project, self.assets) = (ProjectFiles::new(document.folder()), Assets::default());
        }
        self.set_scene(document);
        self.offer_recovery();
        Ok(())
    }

    pub(crate) fn set_scene(&mut self, document: Document) {
        (self.scene, self.play, self.reload) = (Stage::new(document), None, LiveReload::default());
        self.sections.drop_drafts(|_| false);
        self.look_over();
        self.show_any_problems();
    }

    /// Brings the list of problems to the front if it has anything but unknown components, which are no mistake.
    pub(crate) fn show_any_problems(&mut self) {
        if self.scene.document.problems().iter().any(|problem| !problem.is_unknown_component) {
            self.show(Tab::Problems);
        }
    }

    /// Starts the view at the character that the camera follows, or else outside it all.
    fn look_over(&mut self) {
        let world = self.scene.document.world();
        let has_content = world.find_with::<MeshRenderer>().or(world.find_with::<Terrain>()).is_some();
        let follows = |it: &ObjectRef| it.has::<ThirdPersonCamera>() || it.has::<FirstPersonCamera>();
        let camera = world.find_with::<Camera>().and_then(|camera| world.object(camera));
        let player =
            camera.filter(follows).and(world.find_with::<Player>().or(world.find_with::<CharacterController>()));
        self.viewport.eye = Default::default();
        match player.and_then(|player| world.object(player)) {
            _ if !has_content => {}
            Some(player) => {
                let at = player.precise_position();
                let at = at.with_y(world.precise_height_at(at.x, at.z).unwrap_or(at.y).max(at.y));
                self.viewport.eye.frame(at, Aabb::new([-3.0; 3], [3.0; 3]));
            }
            None => self.survey(),
        }
    }

    fn offer_recovery(&mut self) {
        self.dialog = self.recovery.age().map(|_| Dialog::Recover);
    }

    /// What the panels show: the scene, or the copy of it that is being played.
    pub fn document(&self) -> &Document {
        &self.play.as_ref().map_or(&self.scene, |play| &play.stage).document
    }

    /// The same, to change.
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.stage_mut().document
    }

    pub(crate) fn stage_mut(&mut self) -> &mut Stage {
        self.play.as_mut().map_or(&mut self.scene, |play| &mut play.stage)
    }

    /// The lines of the console, the oldest first.
    pub fn console(&self) -> impl Iterator<Item = &str> {
        self.console.lines()
    }

    /// Whether a file is being read, or a terrain generated, in the background.
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || !self.commands.is_empty()
    }

    /// Asks it to close, which it does once unsaved work has been asked about.
    pub fn close(&mut self) {
        // Its answer says what becomes of an autosave.
        if matches!(self.dialog, Some(Dialog::Recover)) {
            self.is_closed = true;
        } else {
            (self.dialog, self.job) = (None, None);
            self.commands.push(Command::Quit);
        }
    }

    /// Whether it has closed.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Where a point of the world is in the viewport, in egui's points. `None` if it is behind the editor's camera.
    pub fn on_screen(&self, point: impl Into<glam::DVec3>) -> Option<egui::Pos2> {
        self.viewport.eye.lens(self.viewport.rect).project(point.into())
    }

    pub(crate) fn title_of_scene(&self) -> String {
        format!(
            "{}{}",
            file_name(self.scene.document.path()),
            if self.scene.document.is_modified() { " *" } else { "" }
        )
    }

    pub(crate) fn show(&mut self, tab: Tab) {
        self.dock.find_tab(&tab).map(|path| self.dock.set_active_tab(path));
    }
}
