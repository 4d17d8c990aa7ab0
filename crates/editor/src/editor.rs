//! The editor's state, and the order of its frame.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Align2, Event, Ui, vec2};
use egui_dock::{DockArea, DockState, TabViewer};
use glam::UVec2;
use orogen::prelude::*;
use orogen::{Aabb, Change, CopiedObjects, FileKind, LiveReload, ObjectRef, capture_told, tell};

use crate::commands::{Command, KEYS};
use crate::dialogs::Dialog;
use crate::form::{DraggedFile, DraggedObjects};
use crate::icons::Icon;
use crate::job::Job;
use crate::panels::assets::Assets;
use crate::panels::console::Console;
use crate::panels::hierarchy::Hierarchy;
use crate::panels::inspector::Inspector;
use crate::panels::sections::Sections;
use crate::panels::{self, Desk, Tab};
use crate::play::Play;
use crate::project::{Project, file_name};
use crate::recovery::Recovery;
use crate::viewport::nearest::Nearest;
use crate::viewport::{Marked, Viewport, caption};
use crate::{Document, Setup, Target, report, theme};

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
    pub(crate) project: Project,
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
    pub(crate) is_styled: bool,
    pub(crate) is_closed: bool,
}

impl Editor {
    const POLL: Duration = Duration::from_millis(400);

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
            project: Project::new(document.folder()),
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
        editor.offer_recovery();
        editor.commands.extend(content.map(|file| Command::Place(file, Some((glam::Vec3::ZERO, None)))));
        Ok(editor)
    }

    /// Makes another file's document the scene.
    pub(crate) fn take_up(&mut self, document: Document) -> Result {
        if self.recovery.scene() != document.path() {
            self.recovery = Recovery::open(&self.options, document.path())?;
        }
        if !document.path().starts_with(&self.project.root) {
            (self.project, self.assets) = (Project::new(document.folder()), Assets::default());
        }
        self.set_scene(document);
        self.offer_recovery();
        Ok(())
    }

    pub(crate) fn set_scene(&mut self, document: Document) {
        (self.scene, self.play, self.reload) = (Stage::new(document), None, LiveReload::default());
        self.sections.drop_drafts(|_| false);
        self.look_over();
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
                let at = player.position();
                let at = at.with_y(world.height_at(at.x, at.z).unwrap_or(at.y).max(at.y));
                self.viewport.eye.frame(Aabb::new(at - 3.0, at + 3.0));
            }
            None => self.focus(),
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
    pub fn on_screen(&self, point: glam::Vec3) -> Option<egui::Pos2> {
        self.viewport.eye.lens(self.viewport.rect).project(point)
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

    /// Runs one frame, which fills `ui`. It needs no GPU; the scene's picture is the window's to draw.
    pub fn ui(&mut self, ui: &mut Ui) {
        let began = Instant::now();
        let (game_time, lines) = capture_told(|| self.frame(ui));
        if !lines.is_empty() || !self.commands.is_empty() {
            ui.ctx().request_repaint();
        }
        lines.into_iter().for_each(|line| self.console.add(line));
        self.own_time = began.elapsed() - game_time;
    }

    /// Returns the time that a game took.
    fn frame(&mut self, ui: &mut Ui) -> Duration {
        let context = ui.ctx().clone();
        if !std::mem::replace(&mut self.is_styled, true) {
            theme::apply(&context);
            ui.set_style(context.global_style());
        }
        let is_blocked = self.dialog.is_some() || self.job.is_some();
        self.poll_files(&context, is_blocked);
        if !is_blocked {
            self.read_keys(&context);
        }
        let began = Instant::now();
        self.run_game(&context, is_blocked);
        let game_time = began.elapsed();

        // A drag, a stroke or the typing in one field is one step.
        self.document_mut().hold(true);
        self.stage_mut().catch_up();
        self.panels(ui);
        let typing_in = context.memory(|memory| memory.focused()).filter(|_| context.text_edit_focused());
        let is_same_field = std::mem::replace(&mut self.typing_in, typing_in) == typing_in;
        let is_held = context.input(|input| input.pointer.any_down()) || (typing_in.is_some() && is_same_field);
        if !is_held || !self.commands.is_empty() {
            self.sections.catch_up(&mut self.play.as_mut().map_or(&mut self.scene, |play| &mut play.stage).document);
            self.document_mut().hold(false);
        }

        let revision = self.document().revision();
        report(self.converse(&context));
        if let Some(job) = self.job.take_if(|job| job.is_done()) {
            report(job.finish(self));
        } else {
            self.job.take_if(|job| job.show(&context));
        }
        let commands = std::mem::take(&mut self.commands);
        if !commands.is_empty()
            || is_blocked != (self.dialog.is_some() || self.job.is_some())
            || revision != self.document().revision()
        {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| _ = report(self.perform(&context, command)));

        let primary = self.document().selection.primary();
        self.sections.drop_drafts(|target| !matches!(target, Target::Component(object, _) if Some(*object) != primary));
        self.autosave();
        game_time
    }

    pub(crate) fn autosave(&mut self) {
        if !matches!(self.dialog, Some(Dialog::Recover)) && !self.is_closed {
            report(self.recovery.follow(&self.scene.document));
        }
    }

    fn poll_files(&mut self, context: &egui::Context, is_blocked: bool) {
        context.request_repaint_after(Self::POLL);
        if Instant::now() < self.next_poll || is_blocked || context.input(|input| input.pointer.any_down()) {
            return;
        }
        self.next_poll = Instant::now() + Self::POLL;
        let played = self.play.as_mut().map(|play| (&mut play.reload, &mut play.stage.document));
        for (reload, document) in [(&mut self.reload, &mut self.scene.document)].into_iter().chain(played) {
            for (file, outcome) in reload.poll_assets(&mut document.game.world) {
                report(outcome).inspect(|()| tell(format_args!("Reloaded {}", file.display())));
                document.settle();
            }
        }
        let scene = &mut self.scene.document;
        match scene.is_changed_on_disk() {
            true if scene.path().exists() => self.dialog = Some(Dialog::ChangedOnDisk),
            true => {
                tell(format_args!("warning: {} is gone from the disk; save to write it again", scene.path().display()));
                scene.keep_over_disk();
            }
            false => {}
        }
    }

    fn read_keys(&mut self, context: &egui::Context) {
        let is_taken = context.text_edit_focused() || self.play.as_ref().is_some_and(|play| play.has_input);
        let is_free = !is_taken && !context.input(|input| input.pointer.any_down());
        let spot = context.pointer_latest_pos().filter(|at| self.viewport.rect.contains(*at));
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.commands.push(Command::Place(
                file.path().to_owned(),
                spot.map(|at| self.viewport.spot(self.document().world(), at)),
            ));
        }
        context.input_mut(|input| {
            let keys = KEYS.into_iter().filter(|(_, _, command)| is_free || command.is_global());
            self.commands.extend(
                keys.filter(|(modifiers, key, _)| input.consume_key(*modifiers, *key)).map(|(_, _, command)| command),
            );
            self.commands.extend(input.events.iter().filter(|_| is_free).filter_map(|event| match event {
                Event::Cut => Some(Command::Cut),
                Event::Copy => Some(Command::Copy),
                Event::Paste(_) => Some(Command::Paste),
                _ => None,
            }));
        });
    }

    fn run_game(&mut self, context: &egui::Context, is_blocked: bool) {
        let Some(play) = &mut self.play else { return };
        let rect = self.viewport.rect;
        let is_locked = play.stage.document.world().input.cursor_locked();
        let clicks_outside = context
            .input(|it| it.pointer.any_pressed() && it.pointer.interact_pos().is_some_and(|at| !rect.contains(at)));
        if is_blocked || (clicks_outside && !is_locked) {
            play.set_input(false);
        }
        if play.has_input {
            context.input(|input| play.hear(input, rect.min));
        }
        let world = &mut play.stage.document.game.world;
        world.show_colliders(self.viewport.tools.shows_colliders);
        if !play.is_paused && !is_blocked {
            report(play.advance(Some(context.input(|input| input.unstable_dt)), self.screen));
            context.request_repaint();
        }
        // The game has seen it, and may have opened a menu, which frees the pointer as it is.
        let world = play.stage.document.world();
        if world.input.cursor_locked() && is_locked && context.input(|input| input.key_pressed(egui::Key::Escape)) {
            play.set_input(false);
        }
        if play.stage.document.world().is_quitting() {
            tell("The game quit.");
            self.play = None;
        }
    }

    fn panels(&mut self, ui: &mut Ui) {
        let bar = egui::Frame::new()
            .fill(if self.play.is_some() { theme::PLAYING } else { theme::BAR })
            .inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| self.top_bar(ui));
        egui::Panel::bottom("status")
            .frame(bar)
            .show_separator_line(false)
            .exact_size(26.0)
            .show(ui, |ui| self.status_bar(ui));
        let statistics = self.statistics.take().unwrap_or_default();
        self.viewport.size = None;
        let mut dock = std::mem::replace(&mut self.dock, DockState::new(Vec::new()));
        let area = DockArea::new(&mut dock).style(theme::dock(ui.style())).tab_context_menus(false);
        area.show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut Tabs(self, statistics));
        self.dock = dock;
        self.screen = self.viewport.size.unwrap_or(self.screen);

        let file = egui::DragAndDrop::payload::<DraggedFile>(ui.ctx()).map(|file| file_name(&file.0));
        let object = egui::DragAndDrop::payload::<DraggedObjects>(ui.ctx())
            .and_then(|it| Some(self.document().world().object(it.0)?.name().to_owned()));
        if let Some((name, at)) = file.or(object).zip(ui.ctx().pointer_interact_pos()) {
            let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dragged")));
            caption(&painter, at + vec2(20.0, 12.0), Align2::LEFT_CENTER, &name);
        }
    }

    /// The game's own picture, in place of the editor's.
    fn game_view(&mut self, ui: &mut Ui) {
        let response = self.viewport.picture(ui);
        let Some(play) = &mut self.play else { return };
        if response.is_pointer_button_down_on() || response.clicked() {
            play.set_input(!play.is_paused);
        }
        if play.has_input {
            // Tab and Space would otherwise work the editor's buttons.
            response.request_focus();
            let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        }
        let text = match (play.is_paused, play.has_input) {
            (true, _) => format!("Paused after frame {}", play.stage.document.world().time.frame_count()),
            (_, false) => "Click to take the controls".into(),
            (_, true) => String::new(),
        };
        caption(ui.painter(), response.rect.center_bottom() - vec2(0.0, 16.0), Align2::CENTER_BOTTOM, &text);
    }
}

/// With the display's last counters.
struct Tabs<'a>(&'a mut Editor, String);

impl TabViewer for Tabs<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> egui::Id {
        egui::Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> egui::WidgetText {
        format!("{tab:?}").into()
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &egui::Response) {
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tab, true, format!("{tab:?} tab")));
    }

    fn is_closeable(&self, _: &Tab) -> bool {
        false
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, matches!(tab, Tab::Inspector | Tab::Terrain | Tab::Scene | Tab::Statistics)]
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let editor = &mut *self.0;
        if *tab == Tab::Viewport && editor.play.as_ref().is_some_and(|play| !play.is_outside) {
            return editor.game_view(ui);
        }
        let stage = editor.play.as_mut().map_or(&mut editor.scene, |play| &mut play.stage);
        let desk =
            &mut Desk { document: &mut stage.document, project: &mut editor.project, commands: &mut editor.commands };
        if desk.document.is_played() && matches!(tab, Tab::Inspector | Tab::Terrain | Tab::Scene) {
            ui.colored_label(ui.visuals().warn_fg_color, "The game is running. Changes end with it.");
        }
        match tab {
            Tab::Viewport => editor.viewport.show(ui, desk, &mut stage.marked),
            Tab::Hierarchy => stage.hierarchy.show(ui, desk),
            Tab::Inspector => editor.inspector.show(ui, desk, &mut editor.sections),
            Tab::Terrain => panels::terrain::show(ui, desk, &mut editor.viewport.tools),
            Tab::Scene => panels::scene::show(ui, desk, &mut editor.sections),
            Tab::Assets => editor.assets.show(ui, desk),
            Tab::Console => editor.console.show(ui),
            Tab::Statistics => {
                let own = format!("editor      CPU {:.2} ms", editor.own_time.as_secs_f64() * 1e3);
                let lines: Vec<_> = [own.as_str()].into_iter().chain(self.1.lines()).collect();
                ui.columns(3, |columns| {
                    columns
                        .iter_mut()
                        .zip(lines.chunks(lines.len().div_ceil(3)))
                        .for_each(|(ui, lines)| _ = ui.monospace(lines.join("\n")));
                });
                editor.statistics = Some(std::mem::take(&mut self.1));
            }
        }
    }
}
