//! Input events, and how they update the state of controls and actions.

use glam::{UVec2, Vec2};

use super::timeline::{Switch, Timeline};
use super::{Analog, AnalogPart, Binding, Button, Control, Input, PadAxis, PadButton, TextEvent};

/// Something that the player did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    /// A key or button went down (`true`) or up.
    Button(Button, bool),
    /// The cursor's new position, in pixels from the window's top left.
    Cursor(Vec2),
    /// The mouse itself moved by this much, +X right and +Y down.
    Motion(Vec2),
    /// The wheel turned by this many lines, +Y away from the player.
    Wheel(Vec2),
    /// The window gained (`true`) or lost keyboard focus.
    Focus(bool),
    /// The window's new size, in pixels. A size of zero is ignored.
    Screen(UVec2),
    /// Something happened to the gamepad of this number.
    Pad(u8, PadEvent),
    /// Text was typed or composed. See [`InputEvent::text`] and [`InputEvent::preedit`].
    Text(TextEvent),
}

/// Something that happened to a gamepad. A pad that is used counts as plugged in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PadEvent {
    /// The pad was plugged in (`true`) or unplugged. Unplugging releases all of its controls.
    Connected(bool),
    /// A button went down (`true`) or up.
    Button(PadButton, bool),
    /// An axis's new position, before any dead zone.
    Axis(PadAxis, f32),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pad {
    pub connected: bool,
    /// In the order of [`Analog::ON_PADS`].
    analogs: [Vec2; 4],
    /// The analogs that were pushed to answer [`Input::listen`]. They read as zero until they return to rest.
    swallowed: [bool; 4],
}

impl Pad {
    pub fn position(&self, analog: Analog) -> Vec2 {
        let place = Analog::ON_PADS.iter().position(|&known| known == analog);
        place.filter(|&place| !self.swallowed[place]).map_or(Vec2::ZERO, |place| self.analogs[place])
    }
}

impl Input {
    /// The strengths at which an analog control counts as pressed and as released. The hysteresis keeps a trembling
    /// thumb from pressing it repeatedly.
    const THRESHOLDS: (f32, f32) = (0.5, 0.35);

    /// Presses a key or button, as a test or a bot would. The next frame sees it.
    pub fn press(&mut self, button: impl Into<Button>) {
        self.send(InputEvent::Button(button.into(), true));
    }

    /// Releases a key or button. The next frame sees it.
    pub fn release(&mut self, button: impl Into<Button>) {
        self.send(InputEvent::Button(button.into(), false));
    }

    /// Processes an event. Key repeats, releases of what is not held, and numbers that are not finite are dropped.
    /// While the game [is typing](Self::is_typing), keys and their repeats go to [`typed`](Self::typed) instead.
    pub fn send(&mut self, event: InputEvent) {
        if let InputEvent::Button(Button::Mouse(_), down) = event {
            self.cursor_at_edge[usize::from(down)] = self.cursor;
        }
        match event {
            InputEvent::Cursor(pair) | InputEvent::Motion(pair) | InputEvent::Wheel(pair) if !pair.is_finite() => {}
            InputEvent::Button(Button::Pad(button), down) => self.on_pad(0, PadEvent::Button(button, down)),
            InputEvent::Button(Button::Key(key), down) if self.typing.takes_key(key, down) => {}
            InputEvent::Text(event) => self.typing.take(event),
            InputEvent::Button(button, down) => self.on_button(Switch::Control(button.into()), button.into(), down),
            InputEvent::Cursor(position) => self.cursor = position,
            InputEvent::Motion(by) => self.timelines.iter_mut().for_each(|t| t.waiting_motion += by),
            InputEvent::Screen(size) => self.screen = Some(size).filter(|size| size.min_element() > 0).or(self.screen),
            InputEvent::Wheel(by) => self.on_wheel(by),
            InputEvent::Focus(focused) => {
                self.unfocused = !focused;
                self.typing.release_modifiers();
                // The real release events will go to another window, so release everything here.
                while !focused && let Some(&switch) = self.held.first() {
                    self.set(switch, false);
                }
                self.derive_from_pads();
            }
            InputEvent::Pad(number, event) if number < Self::MAX_PADS => self.on_pad(number, event),
            InputEvent::Pad(..) => {}
        }
    }

    pub(super) fn set(&mut self, switch: Switch, down: bool) {
        if if down { self.held.insert(switch) } else { self.held.remove(&switch) && !self.consumed.remove(&switch) } {
            self.timelines.iter_mut().for_each(|timeline| timeline.add(switch, down));
            if let (Switch::Control(control), true) = (switch, down) {
                self.used_pad_last = control.is_on_pad();
            }
        }
    }

    fn set_by_strength(&mut self, switch: Switch, strength: f32) {
        let (press, release) = Self::THRESHOLDS;
        self.set(switch, strength >= if self.held.contains(&switch) { release } else { press });
    }

    fn on_button(&mut self, switch: Switch, control: Control, down: bool) {
        if !(down && !self.held.contains(&switch) && self.hear(control)) {
            self.set(switch, down);
            self.derive_actions();
        }
    }

    /// As a button, the wheel is tapped once for each whole line.
    fn on_wheel(&mut self, by: Vec2) {
        let turned = Vec2::select((self.wheel_rest * by).cmplt(Vec2::ZERO), by, self.wheel_rest + by);
        let lines = turned.trunc();
        self.wheel_rest = turned - lines;
        if lines != Vec2::ZERO && self.hear(Control::Analog(Analog::Wheel, AnalogPart::toward(lines))) {
            return;
        }
        self.timelines.iter_mut().for_each(|timeline| timeline.waiting_wheel += by);
        for line in 0..(lines.abs().max_element() as u8).min(Timeline::MAX_WAITING) {
            for down in [true, false] {
                for &part in Analog::Wheel.parts() {
                    let turns = part.of(lines).abs().max_element() > line.into();
                    self.set(Switch::Control(Control::Analog(Analog::Wheel, part)), down && turns);
                }
                self.derive_actions();
            }
        }
    }

    fn on_pad(&mut self, number: u8, event: PadEvent) {
        let pad = &mut self.pads[usize::from(number)];
        pad.connected = true;
        match event {
            PadEvent::Connected(true) => {}
            PadEvent::Connected(false) => {
                *pad = Pad::default();
                PadButton::ALL.iter().for_each(|&button| self.set(Switch::OnPad(number, button), false));
            }
            // Unlike keys, a pad's events come to every window.
            PadEvent::Button(button, down) => {
                self.on_button(Switch::OnPad(number, button), button.into(), down && self.focused());
            }
            PadEvent::Axis(axis, value) if value.is_finite() => self.on_axis(number.into(), axis, value),
            PadEvent::Axis(..) => {}
        }
        self.derive_from_pads();
    }

    fn on_axis(&mut self, number: usize, axis: PadAxis, value: f32) {
        let (place, coordinate, lowest) = match axis {
            PadAxis::LeftStickX => (0, 0, -1.0),
            PadAxis::LeftStickY => (0, 1, -1.0),
            PadAxis::RightStickX => (1, 0, -1.0),
            PadAxis::RightStickY => (1, 1, -1.0),
            PadAxis::LeftTrigger => (2, 0, 0.0),
            PadAxis::RightTrigger => (3, 0, 0.0),
        };
        let (press, release) = Self::THRESHOLDS;
        let position = &mut self.pads[number].analogs[place];
        let before = position.length();
        position[coordinate] = value.clamp(lowest, 1.0);
        let (position, analog) = (*position, Analog::ON_PADS[place]);
        let part = if analog.parts().len() > 1 { AnalogPart::toward(position) } else { AnalogPart::Whole };
        if position.length() < release {
            self.pads[number].swallowed[place] = false;
        } else if before < press && position.length() >= press && self.focused() {
            self.pads[number].swallowed[place] |= self.hear(Control::Analog(analog, part));
        }
    }

    /// Recomputes which controls are down on any pad.
    fn derive_from_pads(&mut self) {
        for &button in PadButton::ALL {
            let down = self.pads().any(|number| self.held.contains(&Switch::OnPad(number, button)));
            self.set(Switch::Control(button.into()), down);
        }
        for analog in Analog::ON_PADS {
            for control in analog.parts().iter().map(|&part| Control::Analog(analog, part)) {
                self.set_by_strength(Switch::Control(control), self.strength(&Binding::new(control)));
            }
        }
        self.derive_actions();
    }

    /// Recomputes which actions are down. This runs after each event, not once a frame, so that no press is lost.
    pub(super) fn derive_actions(&mut self) {
        for place in 0..self.tables.merged.len() {
            let strengths = self.tables.merged[place].iter().flatten().map(|binding| self.strength(binding));
            self.set_by_strength(Switch::Action(place), strengths.fold(0.0, f32::max));
        }
    }
}
