//! Play mode. It runs a copy of the scene, so stopping has nothing to restore.

use egui::{Event, MouseWheelUnit, PointerButton};
use glam::{UVec2, Vec2};
use orogen::{InputEvent, Key, LiveReload, MouseButton, Result, Time};

use super::stage::Stage;
use crate::document::Document;

pub(crate) struct Play {
    pub stage: Stage,
    pub reload: LiveReload,
    pub is_paused: bool,
    /// Whether the viewport uses the editor's camera and tools instead of the game's camera.
    pub is_outside: bool,
    /// Whether the keys and the mouse go to the game.
    pub has_input: bool,
    /// The input events since the last frame.
    pub events: Vec<InputEvent>,
}

impl Play {
    pub fn new(mut copy: Document, original: &Document) -> Self {
        copy.select_as_in(original);
        let (stage, reload) = (Stage::new(copy), LiveReload::default());
        Self { stage, reload, is_paused: false, is_outside: false, has_input: true, events: Vec::new() }
    }

    pub fn set_input(&mut self, has_input: bool) {
        if std::mem::replace(&mut self.has_input, has_input) != has_input {
            self.events.push(InputEvent::Focus(has_input));
        }
    }

    /// Runs one frame on a screen of this size. With no `delta`, the frame lasts 1/60 s.
    pub fn advance(&mut self, delta: Option<f32>, screen: UVec2) -> Result {
        let game = &mut self.stage.document.game;
        if screen != game.world.input.screen() {
            game.world.input.send(InputEvent::Screen(screen));
        }
        let is_first = game.world.time.frame_count() == 0;
        let started = if is_first { game.run_frames(0) } else { Ok(()) };
        self.events.drain(..).for_each(|event| game.world.input.send(event));
        let stepped = game.step_by(delta.filter(|_| !is_first).map_or(Time::FRAME, f64::from));
        self.stage.document.settle();
        started.and(stepped)
    }

    /// Forwards egui's input to the game. `corner` is the top left of the viewport.
    pub fn hear(&mut self, input: &egui::InputState, corner: egui::Pos2) {
        const POINTS_PER_LINE: f32 = 40.0;

        let pixels = |at: egui::Pos2| Vec2::new(at.x - corner.x, at.y - corner.y) * input.pixels_per_point;
        self.events.extend(input.events.iter().filter_map(|event| {
            Some(match *event {
                Event::Key { key, physical_key, pressed, repeat: false, .. } => {
                    InputEvent::Button(game_key(physical_key.unwrap_or(key))?.into(), pressed)
                }
                Event::PointerButton { button, pressed, .. } => InputEvent::Button(game_button(button).into(), pressed),
                Event::PointerMoved(at) => InputEvent::Cursor(pixels(at)),
                Event::MouseMoved(by) => InputEvent::Motion(Vec2::new(by.x, by.y)),
                Event::MouseWheel { unit, delta, .. } => {
                    let lines = if unit == MouseWheelUnit::Point { delta / POINTS_PER_LINE } else { delta };
                    InputEvent::Wheel(Vec2::new(lines.x, lines.y))
                }
                Event::WindowFocused(focused) => InputEvent::Focus(focused),
                _ => return None,
            })
        }));
        let texts =
            input.events.iter().filter_map(|event| if let Event::Text(text) = event { Some(text) } else { None });
        self.events.extend(texts.flat_map(|text| InputEvent::text(text)));
    }
}

fn game_button(button: PointerButton) -> MouseButton {
    match button {
        PointerButton::Primary => MouseButton::Left,
        PointerButton::Secondary => MouseButton::Right,
        PointerButton::Middle => MouseButton::Middle,
        PointerButton::Extra1 => MouseButton::Back,
        PointerButton::Extra2 => MouseButton::Forward,
    }
}

fn game_key(key: egui::Key) -> Option<Key> {
    use egui::Key::{Backtick, CloseBracket, Equals, Menu, OpenBracket, SuperLeft, SuperRight};

    let name = format!("{key:?}");
    match key {
        Backtick => Some(Key::Backquote),
        OpenBracket => Some(Key::BracketLeft),
        CloseBracket => Some(Key::BracketRight),
        Equals => Some(Key::Equal),
        Menu => Some(Key::ContextMenu),
        SuperLeft => Some(Key::MetaLeft),
        SuperRight => Some(Key::MetaRight),
        _ => [format!("Key{name}"), name.replace("Num", "Digit"), name].iter().find_map(|name| Key::from_name(name)),
    }
}
