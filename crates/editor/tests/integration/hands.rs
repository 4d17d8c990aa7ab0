//! Working an editor as a user does, with widgets found by what a screen reader would call them.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, pos2};
use orogen_editor::Editor;

use crate::Project;

const PATIENCE: u64 = 120;

pub type Widgets = Vec<(String, Rect)>;

pub fn widgets_in(output: &egui::FullOutput) -> Widgets {
    let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
    let found = nodes.filter(|(_, node)| node.role() != egui::Role::TextRun).filter_map(|(_, node)| {
        let (name, area) = (node.label().or(node.value())?, node.bounds()?);
        let is_text = node.role() == egui::Role::Label;
        let corners = [(area.x0, area.y0), (area.x1, area.y1)].map(|(x, y)| pos2(x as f32, y as f32));
        Some((format!("{}{name}", if is_text { "text " } else { "" }), Rect::from_two_pos(corners[0], corners[1])))
    });
    let mut found: Widgets = found.collect();
    found.sort_by_key(|(name, area)| (area.top() as i32, area.left() as i32, name.clone()));
    found
}

/// Each method returns once the editor has taken the event in.
pub trait Hands {
    fn widgets(&mut self) -> Widgets;
    fn point_at(&mut self, at: Pos2);
    fn button(&mut self, is_down: bool);
    /// In xdotool's words, such as `ctrl+s`.
    fn key(&mut self, keys: &str);
    fn write(&mut self, text: &str);

    /// Waits for the topmost with this name, or for a text that holds what follows `text `. The deadline only ends a test that has already failed.
    #[track_caller]
    fn find(&mut self, name: &str) -> Rect {
        let is_it = |known: &str| {
            name.strip_prefix("text ").map_or(known == name, |part| known.starts_with("text ") && known.contains(part))
        };
        let (deadline, mut last) = (Instant::now() + Duration::from_secs(PATIENCE), None);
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

    /// Replaces what a field holds.
    #[track_caller]
    fn enter(&mut self, name: &str, text: &str) {
        self.click(name);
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
        let (editor, context) =
            (Editor::open(project.path("main.json"), project.options()).unwrap(), egui::Context::default());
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

    fn frame(&mut self, events: Vec<Event>) {
        self.time += 0.1;
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 1400.0)));
        let input = egui::RawInput { screen_rect, events, time: Some(self.time), focused: true, ..Default::default() };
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

    fn key(&mut self, keys: &str) {
        let modifiers = if keys.starts_with("ctrl+") { Modifiers::COMMAND | Modifiers::CTRL } else { Modifiers::NONE };
        let key = Key::from_name(keys.trim_start_matches("ctrl+")).unwrap();
        self.send([true, false].map(|pressed| key_event(key, pressed, modifiers)));
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|letter| self.send([Event::Text(letter.into())]));
    }
}
