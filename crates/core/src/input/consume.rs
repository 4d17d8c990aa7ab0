//! Consuming input, so that the rest of the game does not see it.

use glam::Vec2;

use super::timeline::Switch;
use super::{Analog, Button, ButtonOrName, Control, Input};

impl Input {
    /// Hides one of this frame's presses, and every action that it triggered, from later code until it is released. The
    /// HUD does this, so that a click on a button does not also fire a gun.
    pub fn consume(&mut self, what: impl ButtonOrName) {
        let is_new = |switch: &Switch| self.timelines[0].shown.contains(&(*switch, true));
        let controls_of = |place: usize| {
            let bindings = self.tables.merged[place].iter().flatten();
            bindings.flat_map(|binding| binding.controls()).map(|(control, _)| control)
        };
        let named = self.switch(what).filter(is_new);
        let mut controls: Vec<Control> = match named {
            Some(Switch::Control(control)) => vec![control],
            Some(Switch::Action(place)) => controls_of(place).collect(),
            _ => return,
        };
        controls.retain(|&control| is_new(&Switch::Control(control)));
        let is_caused = |switch: &Switch| match *switch {
            _ if Some(*switch) == named => true,
            Switch::Control(control) => controls.contains(&control),
            Switch::OnPad(_, button) => controls.contains(&Control::Button(Button::Pad(button))),
            Switch::Action(place) => controls_of(place).any(|control| controls.contains(&control)),
        };
        let presses = self.timelines[0].shown.iter().filter(|(_, down)| *down).map(|&(switch, _)| switch);
        for switch in presses.filter(is_caused).collect::<Vec<_>>() {
            let is_over = !self.held.contains(&switch);
            for down in [true].into_iter().chain(is_over.then_some(false)) {
                self.timelines[0].shown.retain(|&edge| edge != (switch, down));
                self.timelines[1].take_back(switch, down);
            }
            self.consumed.extend((!is_over).then_some(switch));
        }
    }

    /// Hides this frame's wheel movement from later code. The HUD does this when it scrolls.
    pub fn consume_wheel(&mut self) {
        Analog::Wheel.parts().iter().for_each(|&part| self.consume(Control::Analog(Analog::Wheel, part)));
        let is_pressed = |switch: Switch| self.held.contains(&switch);
        let is_turned = |control: Control| matches!(control, Control::Analog(Analog::Wheel, _));
        let is_caused = |switch: Switch| match switch {
            Switch::Control(control) => is_turned(control),
            Switch::Action(place) if !is_pressed(switch) => {
                let bindings = self.tables.merged[place].iter().flatten();
                bindings.flat_map(|binding| binding.controls()).any(|(control, _)| is_turned(control))
            }
            _ => false,
        };
        // A turn of several lines is several presses, of which a frame shows only the first.
        for timeline in &mut self.timelines {
            timeline.forget(is_caused);
        }
        (self.timelines[0].wheel, self.timelines[1].waiting_wheel) = (Vec2::ZERO, Vec2::ZERO);
    }

    /// Whether a press that was [consumed](Self::consume) is still down.
    pub fn is_consumed(&self, what: impl ButtonOrName) -> bool {
        self.switch(what).is_some_and(|switch| self.consumed.contains(&switch))
    }
}
