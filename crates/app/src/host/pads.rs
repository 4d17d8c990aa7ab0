//! Converts gilrs's gamepad events to the engine's.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use orogen_core::{Input, InputEvent, PadAxis, PadButton, PadEvent};

/// The connected gamepads. There are none if the system can't list them.
pub(super) struct Pads {
    gilrs: Option<Gilrs>,
    /// The gilrs id for each of the engine's pad numbers. A newly connected pad takes the lowest free number.
    plugged: [Option<usize>; Input::MAX_PADS as usize],
}

impl Pads {
    /// Opens gilrs, and adds an event for each pad that is already connected.
    pub fn open(events: &mut Vec<InputEvent>) -> Self {
        // The default filters have a dead zone of their own, which would come on top of a binding's.
        let gilrs = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false).set_update_state(false);
        let mut pads = Self { gilrs: gilrs.build().ok(), plugged: Default::default() };
        for (id, _) in pads.gilrs.iter().flat_map(Gilrs::gamepads) {
            events.extend(numbered(&mut pads.plugged, id.into(), PadEvent::Connected(true)));
        }
        pads
    }

    pub fn poll(&mut self, events: &mut Vec<InputEvent>) {
        let Some(gilrs) = &mut self.gilrs else { return };
        while let Some(raw) = gilrs.next_event() {
            let Some(event) = Some(raw).filter_ev(&axis_dpad_to_button, gilrs) else { continue };
            gilrs.update(&event);
            events.extend(translate(event.event).and_then(|what| numbered(&mut self.plugged, event.id.into(), what)));
        }
    }
}

fn numbered(plugged: &mut [Option<usize>], id: usize, event: PadEvent) -> Option<InputEvent> {
    let stays = event != PadEvent::Connected(false);
    let free = || plugged.iter().position(Option::is_none).filter(|_| event == PadEvent::Connected(true));
    let number = plugged.iter().position(|&known| known == Some(id)).or_else(free)?;
    plugged[number] = stays.then_some(id);
    Some(InputEvent::Pad(number as u8, event))
}

fn translate(event: EventType) -> Option<PadEvent> {
    Some(match event {
        EventType::Connected => PadEvent::Connected(true),
        EventType::Disconnected => PadEvent::Connected(false),
        EventType::ButtonPressed(which, _) => PadEvent::Button(button(which)?, true),
        EventType::ButtonReleased(which, _) => PadEvent::Button(button(which)?, false),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => PadEvent::Axis(PadAxis::LeftTrigger, value),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => PadEvent::Axis(PadAxis::RightTrigger, value),
        EventType::AxisChanged(which, value, _) if value.is_finite() => PadEvent::Axis(axis(which)?, value),
        _ => return None,
    })
}

fn axis(axis: Axis) -> Option<PadAxis> {
    Some(match axis {
        Axis::LeftStickX => PadAxis::LeftStickX,
        Axis::LeftStickY => PadAxis::LeftStickY,
        Axis::RightStickX => PadAxis::RightStickX,
        Axis::RightStickY => PadAxis::RightStickY,
        _ => return None,
    })
}

fn button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::North => PadButton::North,
        Button::West => PadButton::West,
        Button::LeftTrigger => PadButton::LeftBumper,
        Button::RightTrigger => PadButton::RightBumper,
        Button::Select => PadButton::Select,
        Button::Start => PadButton::Start,
        Button::Mode => PadButton::Mode,
        Button::LeftThumb => PadButton::LeftThumb,
        Button::RightThumb => PadButton::RightThumb,
        Button::DPadUp => PadButton::Up,
        Button::DPadDown => PadButton::Down,
        Button::DPadLeft => PadButton::Left,
        Button::DPadRight => PadButton::Right,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_pad_takes_the_lowest_free_number_and_the_others_keep_theirs() {
        let mut plugged = [None; 2];
        let mut number = |id, event| match numbered(&mut plugged, id, event) {
            Some(InputEvent::Pad(number, _)) => Some(number),
            _ => None,
        };
        let (plug, unplug, press) =
            (PadEvent::Connected(true), PadEvent::Connected(false), PadEvent::Button(PadButton::South, true));
        assert_eq!([number(7, plug), number(3, plug), number(9, plug)], [Some(0), Some(1), None]);
        assert_eq!([number(7, unplug), number(7, press), number(3, press)], [Some(0), None, Some(1)]);
        assert_eq!(number(4, plug), Some(0));
    }
}
