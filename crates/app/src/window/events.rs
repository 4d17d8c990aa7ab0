//! From winit's events to ours.

use glam::Vec2;
use orogen_core::{InputEvent, Key, MouseButton};
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// What touchpads count as one line of a wheel.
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

/// winit has the W3C's names too, but for two.
fn key(code: KeyCode) -> Option<Key> {
    match code {
        KeyCode::SuperLeft => Some(Key::MetaLeft),
        KeyCode::SuperRight => Some(Key::MetaRight),
        _ => Key::from_name(&format!("{code:?}")),
    }
}
