//! The console: a line of Luau that is typed over the running game.

use std::borrow::Cow;
use std::collections::VecDeque;

use orogen_core::{World, capture_told, tell};
use orogen_script::prelude::ScriptTools;
use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{Key, NamedKey};

#[derive(Default)]
pub(super) struct Console {
    is_open: bool,
    line: String,
    /// The caret's byte offset in `line`.
    caret: usize,
    history: Vec<String>,
    /// How many entries back in `history` the current `line` came from.
    recalled: usize,
    /// The lines that were entered and have not run yet.
    entered: Vec<String>,
    output: VecDeque<String>,
}

impl Console {
    const MOST_LINES: usize = 16;

    /// Returns whether the console consumed the event. Key releases go to the game, or a key that was down would stay
    /// down.
    pub fn take(&mut self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return false };
        if !event.state.is_pressed() {
            return false;
        } else if event.logical_key == NamedKey::F1 || (self.is_open && event.logical_key == NamedKey::Escape) {
            self.is_open ^= !event.repeat;
            return true;
        } else if self.is_open {
            self.edit(event);
        }
        self.is_open
    }

    fn edit(&mut self, event: &KeyEvent) {
        let before = self.line.floor_char_boundary(self.caret.saturating_sub(1));
        let after = self.line.ceil_char_boundary((self.caret + 1).min(self.line.len()));
        match event.logical_key {
            Key::Named(NamedKey::ArrowLeft) => self.caret = before,
            Key::Named(NamedKey::ArrowRight) => self.caret = after,
            Key::Named(NamedKey::Home) => self.caret = 0,
            Key::Named(NamedKey::End) => self.caret = self.line.len(),
            Key::Named(NamedKey::ArrowUp) => self.recall(self.recalled + 1),
            Key::Named(NamedKey::ArrowDown) => self.recall(self.recalled.saturating_sub(1)),
            Key::Named(NamedKey::Delete) => self.line.replace_range(self.caret..after, ""),
            Key::Named(NamedKey::Backspace) => {
                self.line.replace_range(before..self.caret, "");
                self.caret = before;
            }
            Key::Named(NamedKey::Enter) if !self.line.trim().is_empty() => {
                self.entered.push(self.line.clone());
                self.history.push(self.line.clone());
                self.history.dedup();
                self.recall(0);
            }
            _ => {
                let text = event.text.as_deref().filter(|text| !text.contains(char::is_control)).unwrap_or_default();
                self.line.insert_str(self.caret, text);
                self.caret += text.len();
            }
        }
    }

    fn recall(&mut self, back: usize) {
        self.recalled = back.min(self.history.len());
        self.line = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
        self.caret = self.line.len();
    }

    /// Runs the entered lines, between frames. The terminal gets the whole output, and the window its last lines.
    pub fn run(&mut self, world: &mut World, is_recording: bool) {
        for code in std::mem::take(&mut self.entered) {
            let (outcome, mut lines) = capture_told(|| world.evaluate_luau(&code));
            lines.insert(0, format!("> {code}"));
            lines.extend(Some(outcome.unwrap_or_else(|error| format!("error: {error}"))).filter(|it| !it.is_empty()));
            lines.extend(is_recording.then(|| "warning: the recording leaves out what the console does".into()));
            lines.iter().for_each(tell);
            self.output.extend(lines.iter().flat_map(|text| text.lines()).map(|line| format!("{line:.200}")));
            self.output.drain(..self.output.len().saturating_sub(Self::MOST_LINES));
        }
    }

    /// The window's other text, with the console above it while that is open.
    pub fn above<'a>(&self, other: &'a str) -> Cow<'a, str> {
        if !self.is_open {
            return other.into();
        }
        let (before, after) = self.line.split_at(self.caret);
        let output: String = self.output.iter().flat_map(|line| [line, "\n"]).collect();
        format!("Luau console. Enter runs, F1 closes.\n{output}> {before}|{after}\n{other}")
            .trim_end()
            .to_owned()
            .into()
    }
}
