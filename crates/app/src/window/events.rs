//! Converts winit's events to the engine's.

use glam::Vec2;
use orogen_core::{InputEvent, Key, MouseButton};
use winit::event::{Ime, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// The pixels of touchpad scrolling that count as one line of a wheel.
const PIXELS_PER_LINE: f64 = 40.0;

pub(super) fn translate(event: &WindowEvent) -> Option<InputEvent> {
    Some(match event {
        // A synthetic press is of a key that was already down when the window got the focus.
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
            let PhysicalKey::Code(code) = event.physical_key else { return None };
            InputEvent::Button(key(code)?.into(), event.state.is_pressed())
        }
        WindowEvent::MouseInput { state, button, .. } => {
            InputEvent::Button(MouseButton::from_name(&format!("{button:?}"))?.into(), state.is_pressed())
        }
        WindowEvent::CursorMoved { position, .. } => InputEvent::Cursor(glam::dvec2(position.x, position.y).as_vec2()),
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(x, y), .. } => {
            InputEvent::Wheel(Vec2::new(*x, *y))
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
            InputEvent::Wheel((glam::dvec2(by.x, by.y) / PIXELS_PER_LINE).as_vec2())
        }
        WindowEvent::Focused(focused) => InputEvent::Focus(*focused),
        _ => return None,
    })
}

/// Returns the events that are sent in addition to [`translate`]'s during text input: letters, pre-edit text and key
/// repeats.
pub(super) fn typing(event: &WindowEvent) -> Vec<InputEvent> {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
            let repeat = match event.physical_key {
                PhysicalKey::Code(code) if event.repeat => key(code).map(|key| InputEvent::Button(key.into(), true)),
                _ => None,
            };
            let text = event.text.as_deref().filter(|text| !text.contains(char::is_control));
            repeat.into_iter().chain(InputEvent::text(text.unwrap_or_default())).collect()
        }
        WindowEvent::Ime(Ime::Preedit(text, _)) => InputEvent::preedit(text).collect(),
        WindowEvent::Ime(Ime::Commit(text)) => InputEvent::preedit("").chain(InputEvent::text(text)).collect(),
        WindowEvent::Ime(Ime::Disabled) => InputEvent::preedit("").collect(),
        _ => Vec::new(),
    }
}

/// Converts a key by its name. Both winit and the engine use the W3C's names, except for two keys.
fn key(code: KeyCode) -> Option<Key> {
    match code {
        KeyCode::SuperLeft => Some(Key::MetaLeft),
        KeyCode::SuperRight => Some(Key::MetaRight),
        _ => Key::from_name(&format!("{code:?}")),
    }
}
