//! Typing text, with or without an input method.

use super::timeline::Switch;
use super::{Button, Control, Input, InputEvent, Key};

/// A letter from the keyboard's layout or from an input method. It counts only while the game
/// [is typing](Input::is_typing).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextEvent {
    /// A letter was typed, or committed by an input method.
    Letter(char),
    /// The pre-edit text, which an input method shows while it composes, is now empty.
    ClearPreedit,
    /// The pre-edit text has one more letter.
    PreeditLetter(char),
}

/// One thing that was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    /// A letter to insert.
    Letter(char),
    /// A key went down, or repeats.
    Key {
        /// The key.
        key: Key,
        /// Whether Shift is held.
        shift: bool,
        /// Whether Ctrl or Command is held.
        command: bool,
    },
}

impl InputEvent {
    /// The events of typing this text.
    pub fn text(text: &str) -> impl Iterator<Item = Self> {
        text.chars().map(|letter| Self::Text(TextEvent::Letter(letter)))
    }

    /// The events that make this the pre-edit text.
    pub fn preedit(text: &str) -> impl Iterator<Item = Self> {
        [TextEvent::ClearPreedit].into_iter().chain(text.chars().map(TextEvent::PreeditLetter)).map(Self::Text)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Typing {
    is_on: bool,
    /// Which of [`Self::MODIFIERS`] are down, whether or not the game sees them.
    modifiers: [bool; 8],
    waiting: Vec<Typed>,
    shown: Vec<Typed>,
    preedit: String,
}

impl Typing {
    const MODIFIERS: [Key; 8] = [
        Key::ShiftLeft,
        Key::ShiftRight,
        Key::ControlLeft,
        Key::ControlRight,
        Key::MetaLeft,
        Key::MetaRight,
        Key::AltLeft,
        Key::AltRight,
    ];
    /// The maximum number of entries typed in one frame, and of bytes of pre-edit text.
    const MOST: usize = 4096;

    pub fn advance(&mut self) {
        self.shown = std::mem::take(&mut self.waiting);
    }

    pub fn release_modifiers(&mut self) {
        self.modifiers = Default::default();
    }

    /// Whether Ctrl or Command is held without Alt. Some systems report AltGr, which types letters, as Ctrl with Alt.
    fn has_command(&self) -> bool {
        self.modifiers[2..6].contains(&true) && !self.modifiers[6..].contains(&true)
    }

    fn add(&mut self, typed: Typed) {
        self.waiting.extend((self.waiting.len() < Self::MOST).then_some(typed));
    }

    /// Records a key event. Returns whether to hide the key from the game.
    pub fn takes_key(&mut self, key: Key, down: bool) -> bool {
        match Self::MODIFIERS.iter().position(|&known| known == key) {
            Some(place) => self.modifiers[place] = down,
            None if self.is_on && down => {
                self.add(Typed::Key { key, shift: self.modifiers[..2].contains(&true), command: self.has_command() });
            }
            None => {}
        }
        self.is_on
    }

    pub fn take(&mut self, event: TextEvent) {
        match event {
            _ if !self.is_on => {}
            TextEvent::Letter(letter) | TextEvent::PreeditLetter(letter) if letter.is_control() => {}
            TextEvent::Letter(_) if self.has_command() => {}
            TextEvent::Letter(letter) => self.add(Typed::Letter(letter)),
            TextEvent::ClearPreedit => self.preedit.clear(),
            TextEvent::PreeditLetter(letter) => {
                self.preedit.extend((self.preedit.len() < Self::MOST).then_some(letter))
            }
        }
    }
}

impl Input {
    /// Whether the keyboard is in text entry mode. No key then counts as pressed or held, or triggers an action.
    pub fn is_typing(&self) -> bool {
        self.typing.is_on
    }

    /// Starts or stops [typing](Self::is_typing). The HUD does this for a text input. Starting releases every key.
    pub fn set_typing(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.typing.is_on, is_on) == is_on {
            return;
        }
        self.typing.preedit.clear();
        if is_on {
            let is_key = |switch: &Switch| matches!(switch, Switch::Control(Control::Button(Button::Key(_))));
            let keys: Vec<_> = self.held.iter().copied().filter(is_key).collect();
            keys.into_iter().for_each(|key| self.set(key, false));
            self.derive_actions();
        }
    }

    /// What was typed for this frame, in order.
    pub fn typed(&self) -> &[Typed] {
        &self.typing.shown
    }

    /// The text that an input method is composing, and has not committed yet.
    pub fn preedit(&self) -> &str {
        &self.typing.preedit
    }
}
