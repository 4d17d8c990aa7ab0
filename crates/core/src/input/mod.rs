//! Keyboard and mouse state, built from events that a window, a file or a test sends.

mod keys;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

pub use keys::{Button, Key, MouseButton};

/// Something that the player did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    /// A key or mouse button went down (`true`) or up.
    Button(Button, bool),
    /// The cursor is now here, in pixels from the window's top left.
    Cursor(Vec2),
    /// The mouse itself moved by this much, +X right and +Y down.
    Motion(Vec2),
    /// The wheel turned by this many lines, +Y away from the player.
    Wheel(Vec2),
    /// The window gained (`true`) or lost the keyboard.
    Focus(bool),
}

/// What happened since a kind of step last ran. Frames and fixed steps each have their own, so
/// each sees every press once, however many of the other fall in between.
#[derive(Clone, Debug, Default)]
struct Timeline {
    /// Edges not shown yet, by button and direction. A step shows one of each.
    waiting: BTreeMap<(Button, bool), u8>,
    shown: Vec<(Button, bool)>,
    waiting_motion: Vec2,
    waiting_wheel: Vec2,
    motion: Vec2,
    wheel: Vec2,
}

impl Timeline {
    /// Presses beyond this many, piled up during a stall, would only be felt as lag.
    const MAX_WAITING: u8 = 8;

    fn advance(&mut self) {
        self.shown.clear();
        self.waiting.retain(|&edge, count| {
            self.shown.push(edge);
            *count -= 1;
            *count > 0
        });
        self.motion = std::mem::take(&mut self.waiting_motion);
        self.wheel = std::mem::take(&mut self.waiting_wheel);
    }
}

/// The keyboard and mouse, as of this frame or, inside `fixed_update`, this fixed step.
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: BTreeSet<Button>,
    /// For frames, then for fixed steps.
    timelines: [Timeline; 2],
    in_fixed_step: bool,
    cursor: Vec2,
    unfocused: bool,
    cursor_locked: bool,
}

impl Input {
    fn now(&self) -> &Timeline {
        &self.timelines[usize::from(self.in_fixed_step)]
    }

    /// Whether it went down since the last step. True once for each press.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.now().shown.contains(&(button.into(), true))
    }

    /// Whether it is down. A tap shorter than a step counts as held for that step.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.held.contains(&button) || self.pressed(button)
    }

    /// Whether it came up since the last step. True once for each release.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.now().shown.contains(&(button.into(), false))
    }

    /// −1 while `negative` is held, 1 while `positive` is, and 0 for both or neither.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// Where the cursor is, in pixels from the window's top left.
    pub fn cursor(&self) -> Vec2 {
        self.cursor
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

    /// Whether the window has the keyboard. Without a window it has.
    pub fn focused(&self) -> bool {
        !self.unfocused
    }

    /// Whether the game asked for the cursor to be locked.
    pub fn cursor_locked(&self) -> bool {
        self.cursor_locked
    }

    /// Hides the cursor and holds it in the window, for mouse look. The window lets go of it
    /// whenever it loses focus, and takes it again afterwards.
    pub fn set_cursor_locked(&mut self, locked: bool) {
        self.cursor_locked = locked;
    }

    /// Presses a key or button, as a test or a bot would. The next frame sees it.
    pub fn press(&mut self, button: impl Into<Button>) {
        self.send(InputEvent::Button(button.into(), true));
    }

    /// Releases a key or button. The next frame sees it.
    pub fn release(&mut self, button: impl Into<Button>) {
        self.send(InputEvent::Button(button.into(), false));
    }

    /// Takes in an event. Key repeats, and releases of what is not held, are dropped.
    pub fn send(&mut self, event: InputEvent) {
        match event {
            InputEvent::Button(button, down) => {
                if if down { self.held.insert(button) } else { self.held.remove(&button) } {
                    for timeline in &mut self.timelines {
                        let count = timeline.waiting.entry((button, down)).or_default();
                        *count = (*count + 1).min(Timeline::MAX_WAITING);
                    }
                }
            }
            InputEvent::Cursor(position) => self.cursor = position,
            InputEvent::Motion(by) => self.timelines.iter_mut().for_each(|t| t.waiting_motion += by),
            InputEvent::Wheel(by) => self.timelines.iter_mut().for_each(|t| t.waiting_wheel += by),
            InputEvent::Focus(focused) => {
                self.unfocused = !focused;
                // The releases will go to another window, so they are made here.
                while !focused && let Some(&button) = self.held.first() {
                    self.release(button);
                }
            }
        }
    }

    pub(crate) fn begin_frame(&mut self, paused: bool) {
        self.timelines[0].advance();
        // What is pressed in a pause menu must not reach `fixed_update` when the game resumes.
        if paused {
            let fixed = &mut self.timelines[1];
            fixed.waiting.retain(|&(_, down), _| !down);
            (fixed.waiting_motion, fixed.waiting_wheel) = (Vec2::ZERO, Vec2::ZERO);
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
