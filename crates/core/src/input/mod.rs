//! Keys, mouse, gamepads and named actions.
//!
//! A window, a recording or a test sends [`InputEvent`]s to the world's [`Input`]. After each event, the [`Binding`]s
//! of the [`Actions`] decide which actions are down. Presses and releases are queued separately for frames and for
//! fixed steps, so that each sees every press once.

mod actions;
mod binding;
mod consume;
mod control;
mod events;
mod keys;
mod rebind;
mod text;
mod timeline;
mod values;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{UVec2, Vec2};

pub use actions::Actions;
pub use binding::Binding;
pub use control::{Analog, AnalogPart, Control};
pub use events::{InputEvent, PadEvent};
pub use keys::{Button, Key, MouseButton, PadAxis, PadButton};
pub use text::{TextEvent, Typed};

use actions::Tables;
use control::{NAMED, suggest_among};
use events::Pad;
use rebind::Listening;
use text::Typing;
use timeline::{Switch, Timeline};

use crate::error::push_report;
use crate::{Error, Problem, Result, Time, suggest};

/// An argument of an input query: a [`Key`], a [`MouseButton`], a [`PadButton`], a [`Control`], or the name of an
/// action or a control.
pub trait ButtonOrName {
    #[doc(hidden)]
    fn ask<R>(self, control: impl FnOnce(Control) -> R, name: impl FnOnce(&str) -> R) -> R;
}

impl<T: Into<Control>> ButtonOrName for T {
    fn ask<R>(self, control: impl FnOnce(Control) -> R, _: impl FnOnce(&str) -> R) -> R {
        control(self.into())
    }
}

impl ButtonOrName for &str {
    fn ask<R>(self, _: impl FnOnce(Control) -> R, name: impl FnOnce(&str) -> R) -> R {
        name(self)
    }
}

impl ButtonOrName for &String {
    fn ask<R>(self, _: impl FnOnce(Control) -> R, name: impl FnOnce(&str) -> R) -> R {
        name(self)
    }
}

/// The player's input, as of this frame or, inside `fixed_update`, this fixed step.
///
/// A name that is neither an action's nor a control's reads as untouched, and fails the frame as
/// [`World::fail`](crate::World::fail) does.
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: BTreeSet<Switch>,
    /// The switches in `held` that are hidden until they are released.
    consumed: BTreeSet<Switch>,
    screen: Option<UVec2>,
    /// For frames, then for fixed steps.
    timelines: [Timeline; 2],
    in_fixed_step: bool,
    cursor: Vec2,
    /// The cursor's position at the last mouse button release, and at the last press.
    cursor_at_edge: [Vec2; 2],
    /// The part of a line that the wheel has turned since it last counted as a press.
    wheel_rest: Vec2,
    pads: [Pad; Self::MAX_PADS as usize],
    used_pad_last: bool,
    unfocused: bool,
    cursor_locked: bool,
    tables: Tables,
    listening: Listening,
    typing: Typing,
    problems: Arc<Mutex<Vec<Problem>>>,
}

impl Input {
    /// Gamepads are numbered from 0 to one below this.
    pub const MAX_PADS: u8 = 16;

    fn now(&self) -> &Timeline {
        &self.timelines[usize::from(self.in_fixed_step)]
    }

    fn named(&self, name: &str) -> Option<Switch> {
        let action = self.tables.get(name).map(|(place, _)| Switch::Action(place));
        action.or_else(|| NAMED.get(name).copied().map(Switch::Control))
    }

    fn switch(&self, what: impl ButtonOrName) -> Option<Switch> {
        let by_name = |name: &str| {
            self.named(name).or_else(|| {
                self.report(self.unknown(name));
                None
            })
        };
        what.ask(|control| Some(Switch::Control(control)), by_name)
    }

    fn unknown(&self, name: &str) -> Error {
        let hint = Some(suggest_among(name, self.actions().chain(NAMED.keys().map(String::as_str))));
        let hint = hint.filter(|hint| !hint.is_empty()).unwrap_or_else(|| suggest(name, self.actions()));
        Error::new(format!("there is no action or key named `{name:.80}`{hint}"))
    }

    /// Fails, with a suggestion, unless this is the name of an action or a control.
    pub fn check_name(&self, name: &str) -> Result {
        self.named(name).map(drop).ok_or_else(|| self.unknown(name))
    }

    fn report(&self, error: Error) {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        error.problems().iter().for_each(|problem| push_report(&mut problems, problem.clone()));
    }

    /// Takes the reported problems. They are sorted, because threads may have reported them in any order.
    pub(crate) fn take_problems(&mut self) -> Vec<Problem> {
        let mut problems = std::mem::take(&mut *self.problems.lock().unwrap_or_else(PoisonError::into_inner));
        problems.sort_by(|a, b| a.message.cmp(&b.message));
        problems
    }

    fn counts_as_held(&self, switch: Switch) -> bool {
        (self.held.contains(&switch) && !self.consumed.contains(&switch)) || self.now().shown.contains(&(switch, true))
    }

    /// Whether the control or action went down since the last step. True once for each press. An action goes down with
    /// the first of its controls, and comes up with the last.
    pub fn pressed(&self, what: impl ButtonOrName) -> bool {
        self.switch(what).is_some_and(|switch| self.now().shown.contains(&(switch, true)))
    }

    /// Whether the control or action is down. A tap shorter than a step counts as held for that step.
    pub fn held(&self, what: impl ButtonOrName) -> bool {
        self.switch(what).is_some_and(|switch| self.counts_as_held(switch))
    }

    /// Whether the control or action came up since the last step. True once for each release.
    pub fn released(&self, what: impl ButtonOrName) -> bool {
        self.switch(what).is_some_and(|switch| self.now().shown.contains(&(switch, false)))
    }

    /// −1 while `negative` is held, 1 while `positive` is, and 0 for both or neither.
    pub fn axis(&self, negative: impl ButtonOrName, positive: impl ButtonOrName) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// Where the cursor is, in pixels from the window's top left.
    pub fn cursor(&self) -> Vec2 {
        self.cursor
    }

    /// Where the cursor was when a mouse button last went down (`true`) or came up. In a long frame it may have
    /// moved on since.
    pub fn cursor_at_click(&self, down: bool) -> Vec2 {
        self.cursor_at_edge[usize::from(down)]
    }

    /// The size of the screen in pixels: the window's size, or 1280 × 720 without a window. The size of the render
    /// target does not affect it.
    pub fn screen(&self) -> UVec2 {
        self.screen.unwrap_or(UVec2::new(1280, 720))
    }

    /// How far the mouse moved since the last step, +X right and +Y down. It goes on counting
    /// while the cursor is locked.
    pub fn motion(&self) -> Vec2 {
        self.now().motion
    }

    /// How many lines the wheel turned since the last step, +Y away from the player.
    pub fn wheel(&self) -> Vec2 {
        self.now().wheel
    }

    /// The numbers of the gamepads that are plugged in.
    pub fn pads(&self) -> impl Iterator<Item = u8> {
        (0..Self::MAX_PADS).filter(|&number| self.pads[usize::from(number)].connected)
    }

    /// Whether the last press was on a gamepad, so that a hint can name the right button.
    pub fn used_pad_last(&self) -> bool {
        self.used_pad_last
    }

    /// Whether the window has keyboard focus. Always true without a window.
    pub fn focused(&self) -> bool {
        !self.unfocused
    }

    /// Whether the game asked for the cursor to be locked.
    pub fn cursor_locked(&self) -> bool {
        self.cursor_locked
    }

    /// Hides the cursor and confines it to the window, for mouse look. The cursor is freed while the window lacks
    /// focus.
    pub fn set_cursor_locked(&mut self, locked: bool) {
        self.cursor_locked = locked;
    }

    pub(crate) fn begin_frame(&mut self, time: &Time) {
        self.follow_tables(false);
        self.listening.advance();
        self.typing.advance();
        let [frames, fixed] = &mut self.timelines;
        frames.advance();
        frames.seconds = time.unscaled_delta();
        // What is pressed in a pause menu must not reach `fixed_update` when the game resumes.
        if time.scale() == 0.0 {
            fixed.skip();
        } else {
            fixed.seconds = (time.fixed_step() / f64::from(time.scale())).min(10.0) as f32;
        }
    }

    pub(crate) fn begin_fixed_step(&mut self) {
        self.timelines[1].advance();
        self.in_fixed_step = true;
    }

    pub(crate) fn end_fixed_step(&mut self) {
        self.in_fixed_step = false;
    }
}
