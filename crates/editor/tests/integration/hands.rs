//! Driving an editor as a user does. Widgets are found by their accessible names.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, pos2};
use orogen::prelude::Vec3;
use orogen_editor::{Document, Editor};

use crate::{Project, object};

pub type Widgets = Vec<(String, Rect)>;

pub fn widgets_in(output: &egui::FullOutput) -> Widgets {
    let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
    let found = nodes.filter(|(_, node)| node.role() != egui::Role::TextRun).filter_map(|(_, node)| {
        let (name, area) = (node.label().or(node.placeholder()).or(node.value())?, node.bounds()?);
        let is_text = node.role() == egui::Role::Label;
        let corners = [(area.x0, area.y0), (area.x1, area.y1)].map(|(x, y)| pos2(x as f32, y as f32));
        Some((format!("{}{name}", if is_text { "text " } else { "" }), Rect::from_two_pos(corners[0], corners[1])))
    });
    let mut found: Widgets = found.collect();
    found.sort_by_key(|(name, area)| (area.top() as i32, area.left() as i32, name.clone()));
    found
}

/// Simulated user input. Each method returns once the editor has handled the event.
pub trait Hands {
    /// How long to wait for a widget to appear, in seconds.
    const PATIENCE: u64;

    fn widgets(&mut self) -> Widgets;
    fn point_at(&mut self, at: Pos2);
    fn button(&mut self, is_down: bool);
    fn right_click(&mut self);
    /// Presses keys given in xdotool's syntax, such as `ctrl+s`.
    fn key(&mut self, keys: &str);
    fn write(&mut self, text: &str);

    /// Waits for the topmost widget with this name. A name of the form `text X` matches any text that contains X. The
    /// deadline only ends a test that has already failed.
    #[track_caller]
    fn find(&mut self, name: &str) -> Rect {
        let is_it = |known: &str| {
            name.strip_prefix("text ").map_or(known == name, |part| known.starts_with("text ") && known.contains(part))
        };
        let (deadline, mut last) = (Instant::now() + Duration::from_secs(Self::PATIENCE), None);
        loop {
            let all = self.widgets();
            let found = all.iter().find(|(known, _)| is_it(known)).map(|(_, area)| *area);
            // A menu is laid out once before it shows.
            if let Some(area) = found.filter(|_| std::mem::replace(&mut last, found) == found) {
                return area;
            }
            assert!(
                Instant::now() < deadline,
                "there is no `{name}` among {:?}",
                all.iter().map(|it| &it.0).collect::<Vec<_>>()
            );
        }
    }

    fn has(&mut self, name: &str) -> bool {
        self.widgets().iter().any(|(known, _)| known == name)
    }

    fn click_at(&mut self, at: Pos2) {
        self.drag(&[at]);
    }

    #[track_caller]
    fn click(&mut self, name: &str) {
        let middle = self.find(name).center();
        self.click_at(middle);
    }

    fn drag(&mut self, path: &[Pos2]) {
        self.point_at(path[0]);
        self.button(true);
        path[1..].iter().for_each(|at| self.point_at(*at));
        self.button(false);
    }

    #[track_caller]
    fn drag_to(&mut self, name: &str, to: Pos2) {
        let from = self.find(name).center();
        self.drag(&[from, from.lerp(to, 0.5), to - egui::vec2(1.0, 0.0), to]);
    }

    /// Clicks one widget after another, as through a menu.
    #[track_caller]
    fn choose(&mut self, names: &[&str]) {
        names.iter().for_each(|name| self.click(name));
    }

    /// Chooses an entry of a widget's context menu.
    #[track_caller]
    fn ask(&mut self, name: &str, entry: &str) {
        let middle = self.find(name).center();
        self.point_at(middle);
        self.right_click();
        self.click(entry);
    }

    /// Replaces the text of a field.
    #[track_caller]
    fn enter(&mut self, name: &str, text: &str) {
        self.click(name);
        self.retype(text);
    }

    /// Replaces the number beside a slider.
    #[track_caller]
    fn slide(&mut self, name: &str, text: &str) {
        let end = self.find(name).right_center();
        self.click_at(end + egui::vec2(25.0, 0.0));
        self.retype(text);
    }

    fn retype(&mut self, text: &str) {
        self.key("ctrl+a");
        self.write(text);
        self.key("Return");
    }
}

/// An editor with no window and no GPU.
pub struct Unseen {
    pub editor: Editor,
    context: egui::Context,
    pointer: Pos2,
    widgets: Widgets,
    time: f64,
}

impl Unseen {
    pub fn open(project: &Project) -> Self {
        Self::of(Editor::open(project.path("main.json"), project.options()).unwrap())
    }

    pub fn of(editor: Editor) -> Self {
        let context = egui::Context::default();
        context.enable_accesskit();
        let mut unseen = Self { editor, context, pointer: Pos2::ZERO, widgets: Vec::new(), time: 0.0 };
        unseen.send([]);
        unseen
    }

    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.frame(events.into_iter().collect());
        self.frame(Vec::new());
        while self.editor.is_busy() {
            self.frame(Vec::new());
        }
    }

    /// Drops a file on the window, as if dragged from the desktop.
    pub fn drop_file(&mut self, file: PathBuf) {
        #[derive(Debug)]
        struct Dropped(PathBuf);

        impl egui::DroppedFile for Dropped {
            fn path(&self) -> &std::path::Path {
                &self.0
            }

            fn bytes(&self) -> Result<Vec<u8>, String> {
                Err("the editor reads it by its path".into())
            }
        }

        self.run(egui::RawInput { dropped_files: vec![std::sync::Arc::new(Dropped(file))], ..Default::default() });
        self.send([]);
    }

    fn frame(&mut self, events: Vec<Event>) {
        self.run(egui::RawInput { events, ..Default::default() });
    }

    fn run(&mut self, input: egui::RawInput) {
        self.time += 0.1;
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 1400.0)));
        let input = egui::RawInput { screen_rect, time: Some(self.time), focused: true, ..input };
        let mut output = self.context.run_ui(input, |ui| self.editor.ui(ui));
        output.textures_delta.clear();
        self.widgets = widgets_in(&output);
    }

    pub fn holding(&mut self, modifiers: Modifiers, work: impl FnOnce(&mut Self)) {
        self.send([Event::ModifiersChanged(modifiers)]);
        work(self);
        self.send([Event::ModifiersChanged(Modifiers::NONE)]);
    }

    pub fn press(&mut self, button: PointerButton, pressed: bool) {
        let modifiers = self.context.input(|input| input.modifiers);
        self.send([Event::PointerButton { pos: self.pointer, button, pressed, modifiers }]);
    }
}

pub fn key_event(key: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers }
}

impl Hands for Unseen {
    const PATIENCE: u64 = 15;

    fn widgets(&mut self) -> Widgets {
        self.frame(Vec::new());
        self.widgets.clone()
    }

    fn point_at(&mut self, at: Pos2) {
        self.pointer = at;
        self.send([Event::PointerMoved(at)]);
    }

    fn button(&mut self, is_down: bool) {
        self.press(PointerButton::Primary, is_down);
    }

    fn right_click(&mut self) {
        [true, false].into_iter().for_each(|is_down| self.press(PointerButton::Secondary, is_down));
    }

    fn key(&mut self, keys: &str) {
        let modifiers = if keys.starts_with("ctrl+") { Modifiers::COMMAND | Modifiers::CTRL } else { Modifiers::NONE };
        let key = Key::from_name(keys.trim_start_matches("ctrl+")).unwrap();
        self.send([true, false].map(|pressed| key_event(key, pressed, modifiers)));
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|letter| self.send([Event::Text(letter.into())]));
    }
}

impl Unseen {
    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    pub fn position(&self, name: &str) -> Vec3 {
        object(self.document(), name).position()
    }

    pub fn on_screen(&self, point: impl Into<orogen::glam::DVec3>) -> egui::Pos2 {
        self.editor.on_screen(point).unwrap()
    }

    pub fn selected(&self) -> Vec<&str> {
        let names =
            self.editor.document().selection.objects().iter().map(|&id| self.document().world().object(id).unwrap());
        names
            .map(|object| {
                ["gate", "lever", "hut", "roof", "walls", "sun"]
                    .into_iter()
                    .find(|it| *it == object.name())
                    .unwrap_or("other")
            })
            .collect()
    }

    pub fn steps(&mut self) -> usize {
        std::iter::from_fn(|| self.editor.document_mut().undo().then_some(())).count()
    }
}

pub fn opened() -> (Project, Unseen) {
    let project = Project::with_scene();
    let user = Unseen::open(&project);
    (project, user)
}
