//! What each kind of step has yet to see.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{Control, PadButton};

/// Whatever is either down or up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Switch {
    /// Where it is a gamepad's, on any pad.
    Control(Control),
    OnPad(u8, PadButton),
    /// By its place in the table.
    Action(usize),
}

/// What happened since a kind of step last ran. Frames and fixed steps each have their own, so
/// each sees every press once, however many of the other fall in between.
#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    /// Edges not shown yet, by switch and direction. A step shows one of each.
    waiting: BTreeMap<(Switch, bool), u8>,
    pub shown: Vec<(Switch, bool)>,
    pub waiting_motion: Vec2,
    pub waiting_wheel: Vec2,
    pub motion: Vec2,
    pub wheel: Vec2,
    /// The real seconds that a step stands for.
    pub seconds: f32,
}

impl Timeline {
    /// Presses beyond this many, piled up during a stall, would only be felt as lag.
    pub const MAX_WAITING: u8 = 8;

    pub fn add(&mut self, switch: Switch, down: bool) {
        let count = self.waiting.entry((switch, down)).or_default();
        *count = (*count + 1).min(Self::MAX_WAITING);
    }

    /// Undoes an [`add`](Self::add) that has not been shown yet.
    pub fn take_back(&mut self, switch: Switch, down: bool) {
        if let Some(count @ 2..) = self.waiting.remove(&(switch, down)) {
            self.waiting.insert((switch, down), count - 1);
        }
    }

    /// Drops the edges of these switches that have not been shown yet.
    pub fn forget(&mut self, is_unwanted: impl Fn(Switch) -> bool) {
        self.waiting.retain(|&(switch, _), _| !is_unwanted(switch));
    }

    pub fn advance(&mut self) {
        self.shown.clear();
        self.waiting.retain(|&edge, count| {
            self.shown.push(edge);
            *count -= 1;
            *count > 0
        });
        self.motion = std::mem::take(&mut self.waiting_motion);
        self.wheel = std::mem::take(&mut self.waiting_wheel);
    }

    /// Forgets all that is waiting but the releases.
    pub fn skip(&mut self) {
        self.waiting.retain(|&(_, down), _| !down);
        (self.waiting_motion, self.waiting_wheel) = (Vec2::ZERO, Vec2::ZERO);
    }
}
