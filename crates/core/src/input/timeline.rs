//! The queues of presses and releases, one for frames and one for fixed steps.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{Control, PadButton};

/// Whatever is either down or up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Switch {
    /// A control. A gamepad control is down if it is down on any pad.
    Control(Control),
    OnPad(u8, PadButton),
    /// An action, by its index in the merged table.
    Action(usize),
}

/// The input since the last frame, or since the last fixed step. Frames and fixed steps have a timeline each, so both
/// see every press once, whatever their rates.
#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    /// The number of queued edges for each switch and direction. A step shows at most one of each.
    waiting: BTreeMap<(Switch, bool), u8>,
    pub shown: Vec<(Switch, bool)>,
    pub waiting_motion: Vec2,
    pub waiting_wheel: Vec2,
    pub motion: Vec2,
    pub wheel: Vec2,
    /// The length of a step, in real seconds.
    pub seconds: f32,
}

impl Timeline {
    /// The limit on queued presses of one switch. Any more, piled up during a stall, would only be felt as lag.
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

    /// Drops all queued input except releases.
    pub fn skip(&mut self) {
        self.waiting.retain(|&(_, down), _| !down);
        (self.waiting_motion, self.waiting_wheel) = (Vec2::ZERO, Vec2::ZERO);
    }
}
