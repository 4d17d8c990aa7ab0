//! Combining an action's bindings into an analog value.

use glam::Vec2;

use super::timeline::Switch;
use super::{Analog, Binding, Button, ButtonOrName, Control, Input};

impl Input {
    /// The value of an action or a control, times the binding's `scale`: 0 or 1 for a button, 0 to 1 for a trigger, and
    /// −1 to 1 for an axis. For a vector, this is its X.
    pub fn value(&self, what: impl ButtonOrName) -> f32 {
        self.vector(what).x
    }

    /// The 2D value of an action or a control, with +X right and +Y up. The sum of keys and sticks is clamped to their
    /// largest `scale`, so a diagonal is no faster. The mouse and `per_second` bindings are added after the clamp.
    pub fn vector(&self, what: impl ButtonOrName) -> Vec2 {
        match self.switch(what) {
            Some(Switch::Action(place)) => self.sum(self.tables.merged[place].iter().flatten()),
            Some(Switch::Control(control)) => self.sum([&Binding::new(control)]),
            _ => Vec2::ZERO,
        }
    }

    fn sum<'a>(&self, bindings: impl IntoIterator<Item = &'a Binding>) -> Vec2 {
        let (mut steady, mut longest, mut moved) = (Vec2::ZERO, 0.0f32, Vec2::ZERO);
        for binding in bindings {
            let (mut held, mut relative) = (Vec2::ZERO, Vec2::ZERO);
            for (control, way) in binding.controls() {
                let value = match control {
                    Control::Button(button) => Vec2::X * f32::from(self.counts_as_held(switch_of(button, binding))),
                    Control::Analog(Analog::MouseMotion, part) => part.of(self.motion() * Vec2::new(1.0, -1.0)),
                    Control::Analog(Analog::Wheel, part) => part.of(self.wheel()),
                    Control::Analog(analog, part) => part.of(self.tilt(analog, binding)),
                };
                *(if control.is_relative() { &mut relative } else { &mut held }) += way.rotate(value);
            }
            let scale = Vec2::new(1.0, if binding.invert_y { -1.0 } else { 1.0 }) * binding.scale;
            moved += relative * scale;
            if binding.per_second {
                moved += held.clamp_length_max(1.0) * scale * self.now().seconds;
            } else if held != Vec2::ZERO {
                steady += held * scale;
                longest = longest.max(binding.scale.abs());
            }
        }
        steady.clamp_length_max(longest) + moved
    }

    /// The position of a stick or trigger, on the pad where it is pushed farthest. The dead zone is radial, so it
    /// preserves the direction.
    fn tilt(&self, analog: Analog, binding: &Binding) -> Vec2 {
        let pads = self.pads().filter(|&number| self.focused() && binding.pad.is_none_or(|only| only == number));
        let positions = pads.map(|number| self.pads[usize::from(number)].position(analog));
        let position = positions.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        let length = (position.length() - binding.dead_zone) / (1.0 - binding.dead_zone);
        position.normalize_or_zero() * length.clamp(0.0, 1.0)
    }

    /// The current strength of the binding's most strongly pressed control, from 0 to 1.
    pub(super) fn strength(&self, binding: &Binding) -> f32 {
        let strengths = binding.controls().map(|(control, _)| match control {
            Control::Button(button) => self.held.contains(&switch_of(button, binding)).into(),
            _ if control.is_relative() => self.held.contains(&Switch::Control(control)).into(),
            Control::Analog(analog, part) => part.of(self.tilt(analog, binding)).length(),
        });
        strengths.fold(0.0, f32::max)
    }
}

fn switch_of(button: Button, binding: &Binding) -> Switch {
    match (button, binding.pad) {
        (Button::Pad(button), Some(number)) => Switch::OnPad(number, button),
        _ => Switch::Control(button.into()),
    }
}
