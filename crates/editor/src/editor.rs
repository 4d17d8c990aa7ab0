//! The editor's top level: the desk, its extensions, and the order of work in a frame.

use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Event, Ui};
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};
use orogen::{FileKind, Result, capture_told, files, progress};

use crate::console::report;
use crate::desk::Desk;
use crate::document::Document;
use crate::extensions::{Extensions, Place};
use crate::panels::statistics::Statistics;
use crate::scenes::{EditorOptions, Scenes};
use crate::{bars, commands, inspectors, panels, sections, staging, theme, tools};

/// The editor: the open scenes, with the panels, tools and commands that work on them.
pub struct Editor {
    pub(crate) desk: Desk,
    /// The layout of the panels, which are identified by name. `None` until the first frame.
    dock: Option<DockState<&'static str>>,
    next_poll: Instant,
    /// The text field that had the keyboard focus in the last frame.
    typing_in: Option<egui::Id>,
}

impl Editor {
    const POLL: Duration = Duration::from_millis(400);

    /// Opens a scene, which need not exist yet. If `path` is a model or a heightmap, it is placed in a new scene in the
    /// same folder.
    pub fn open(path: impl AsRef<Path>, options: EditorOptions) -> Result<Self> {
        let (opened, lines) = capture_told(|| Self::open_quietly(path.as_ref(), options));
        let mut editor = opened?;
        lines.into_iter().for_each(|line| editor.desk.console.add(line));
        Ok(editor.with(|extensions| {
            commands::register(extensions);
            tools::register(extensions);
            panels::register(extensions);
            inspectors::register(extensions);
        }))
    }

    fn open_quietly(path: &Path, options: EditorOptions) -> Result<Self> {
        let _unheard = progress::listen(|_, _| {});
        let is_scene = FileKind::of(path)? == FileKind::Scene;
        let content = (!is_scene).then(|| files::locate(path).and_then(|it| files::canonical(&it))).transpose()?;
        let scene = content.as_ref().map_or(path.to_owned(), |file| file.with_extension("json"));
        let document = Document::open(scene, options.setup)?;
        let content = content.filter(|_| !document.path().exists());
        let mut desk = Desk::new(Scenes::new(document, options)?);
        desk.show_any_problems();
        if let Some(file) = content {
            desk.later(|desk| commands::place::place(desk, file, Some((glam::DVec3::ZERO, None))));
        }
        Ok(Self { desk, dock: None, next_poll: Instant::now(), typing_in: None })
    }

    /// Adds a game's own panels, tools and commands.
    pub fn with(mut self, add: impl FnOnce(&mut Extensions)) -> Self {
        add(Rc::get_mut(self.desk.state()).expect("extensions are shared only during a frame"));
        Self { dock: None, ..self }
    }

    /// Returns the document that the panels show: the current scene, or its copy in play mode.
    pub fn document(&self) -> &Document {
        self.desk.document()
    }

    /// Returns the document that the panels show, for editing.
    pub fn document_mut(&mut self) -> &mut Document {
        self.desk.document_mut()
    }

    /// The lines of the console, the oldest first.
    pub fn console(&self) -> impl Iterator<Item = &str> {
        self.desk.console.lines.iter().map(|(line, _)| line.as_str())
    }

    /// Whether the editor has background work in progress, such as reading a file.
    pub fn is_busy(&self) -> bool {
        self.desk.is_busy()
    }

    /// Requests that the editor close. It first asks the user about unsaved work.
    pub fn close(&mut self) {
        self.desk.close_dialogs();
        self.desk.later(commands::file::quit);
    }

    /// Whether the editor has closed.
    pub fn is_closed(&self) -> bool {
        self.desk.is_closed
    }

    /// Projects a world position to the viewport, in egui points. Returns `None` if it is behind the editor's camera.
    pub fn on_screen(&self, point: impl Into<glam::DVec3>) -> Option<egui::Pos2> {
        self.desk.lens().project(point.into())
    }

    /// Runs one frame, which fills `ui`. This needs no GPU, because the window renders the scene separately.
    pub fn ui(&mut self, ui: &mut Ui) {
        let (began, _unheard) = (Instant::now(), progress::listen(|_, _| {}));
        let (game_time, lines) = capture_told(|| self.frame(ui));
        if !lines.is_empty() || self.desk.has_requests() || !self.desk.to_show.is_empty() {
            ui.ctx().request_repaint();
        }
        lines.into_iter().for_each(|line| self.desk.console.add(line));
        self.desk.state::<Statistics>().own_time = began.elapsed() - game_time;
    }

    /// Runs one frame, and returns the time spent on the game in play mode.
    fn frame(&mut self, ui: &mut Ui) -> Duration {
        let (context, desk) = (ui.ctx().clone(), &mut self.desk);
        if std::mem::replace(&mut desk.context, context.clone()) != context {
            theme::apply(&context);
            ui.set_style(context.global_style());
        }
        context.request_repaint_after(Self::POLL);
        let is_pressed = context.input(|input| input.pointer.any_down());
        if !desk.is_blocked() && !desk.has_requests() {
            commands::file::offer_recovery(desk);
        }
        if !desk.is_blocked() {
            if Instant::now() >= self.next_poll && !is_pressed {
                self.next_poll = Instant::now() + Self::POLL;
                commands::file::notice_changes_on_disk(desk);
            }
            read_keys(desk, is_pressed);
        }
        let began = Instant::now();
        commands::play::run_game(desk);
        let game_time = began.elapsed();

        // A drag, a brush stroke or the typing in one field is one undo step.
        let state = desk.document().state();
        desk.document_mut().hold(true);
        self.show_panels(ui);
        let desk = &mut self.desk;
        let typing_in = context.memory(|memory| memory.focused()).filter(|_| context.text_edit_focused());
        let is_same_field = std::mem::replace(&mut self.typing_in, typing_in) == typing_in;
        if !(is_pressed || (typing_in.is_some() && is_same_field)) || desk.has_requests() {
            sections::catch_up(desk);
            desk.document_mut().hold(false);
        }
        desk.finish_frame();
        desk.scenes.share_file_changes();
        if desk.document().state() != state {
            // Clear the status bar's message, as this change may have fixed the error that it shows.
            desk.console.last_at = None;
            context.request_repaint();
        }
        for scene in desk.scenes.all.iter_mut().filter(|scene| !scene.awaits_recovery && !desk.is_closed) {
            report(scene.recovery.follow(&scene.stage.document));
        }
        game_time
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let (extensions, desk) = (Extensions::of(&mut self.desk), &mut self.desk);
        desk.scenes.stage_mut().catch_up();
        desk.view.screen = desk.view.size.take().unwrap_or(desk.view.screen);
        extensions.panels.iter().for_each(|panel| panel.2.borrow_mut().update(desk));
        self.dock.take_if(|_| std::mem::take(&mut desk.view.resets_layout));
        let dock = self.dock.get_or_insert_with(|| layout(&extensions));
        for name in desk.to_show.drain(..) {
            dock.find_tab(&name).map(|path| dock.set_active_tab(path));
        }
        bars::show(ui, desk);
        let area = DockArea::new(dock).style(theme::dock(ui.style())).tab_context_menus(false);
        let area = area.show_leaf_close_all_buttons(false).show_leaf_collapse_buttons(false);
        area.show_inside(ui, &mut Tabs(&extensions, desk));
        staging::advance(desk);
    }

    /// Autosaves any unsaved work at once, because the editor is ending or may be about to.
    pub(crate) fn autosave_now(&mut self) -> Result {
        let open = self.desk.scenes.all.iter_mut().filter(|_| !self.desk.is_closed);
        open.map(|scene| scene.autosave_now()).fold(Ok(()), Result::and)
    }
}

fn read_keys(desk: &mut Desk, is_pressed: bool) {
    let context = desk.context.clone();
    let is_taken = context.text_edit_focused() || desk.scenes.play.as_ref().is_some_and(|play| play.has_input);
    let is_free = !is_taken && !is_pressed;
    context.input_mut(|input| {
        Extensions::read_keys(desk, input, is_free);
        // egui has events of its own for the clipboard's keys.
        for event in input.events.iter().filter(|_| is_free) {
            match event {
                Event::Cut => Extensions::request(desk, "Cut"),
                Event::Copy => Extensions::request(desk, "Copy"),
                Event::Paste(_) => Extensions::request(desk, "Paste"),
                _ => {}
            }
        }
    });
    commands::place::take_dropped_files(desk);
}

fn layout(extensions: &Extensions) -> DockState<&'static str> {
    let at = |place| Vec::from_iter(extensions.panels.iter().filter(|panel| panel.1 == place).map(|panel| panel.0));
    let mut dock = DockState::new(at(Place::Middle));
    let tree = dock.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.745, at(Place::Right));
    let [top, _] = tree.split_below(rest, 0.76, at(Place::Bottom));
    tree.split_left(top, 0.22, at(Place::Left));
    dock
}

struct Tabs<'a>(&'a Extensions, &'a mut Desk);

impl TabViewer for Tabs<'_> {
    type Tab = &'static str;

    fn id(&mut self, name: &mut Self::Tab) -> egui::Id {
        egui::Id::unique(*name)
    }

    fn title(&mut self, name: &mut Self::Tab) -> egui::WidgetText {
        (*name).into()
    }

    fn on_tab_button(&mut self, name: &mut Self::Tab, response: &egui::Response) {
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tab, true, format!("{name} tab")));
    }

    fn is_closeable(&self, _: &Self::Tab) -> bool {
        false
    }

    fn scroll_bars(&self, name: &Self::Tab) -> [bool; 2] {
        [false, self.0.panels.iter().any(|panel| (panel.0, panel.1) == (name, Place::Right))]
    }

    fn ui(&mut self, ui: &mut Ui, name: &mut Self::Tab) {
        let Some((_, place, panel)) = self.0.panels.iter().find(|panel| panel.0 == *name) else { return };
        if self.1.document().is_played() && *place == Place::Right {
            ui.colored_label(ui.visuals().warn_fg_color, "The game is running. Changes end with it.");
        }
        panel.borrow_mut().show(ui, self.1);
    }
}
