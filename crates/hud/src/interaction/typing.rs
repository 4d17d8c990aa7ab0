//! Editing the text of a text input.

use std::ops::Range;

use glam::Vec2;
use orogen_core::{GameObject, Key, Typed, World};
use unicode_segmentation::UnicodeSegmentation;

use super::{HudEvent, InputContext, Interaction};
use crate::fields::HudTextInput;
use crate::tree::Tree;

/// The editing state of the text input that has keyboard focus.
pub(super) struct Editing {
    object: GameObject,
    /// A copy of the text, used to detect changes that the game makes.
    text: String,
    /// A byte offset. The selection lies between `caret` and `anchor`.
    caret: usize,
    anchor: usize,
    /// Points by which the text is moved left, to keep the caret in its box.
    shift: f32,
    /// Seconds since the last edit, for blinking.
    rest: f32,
}

/// What is drawn for the text input that has keyboard focus. Positions count the characters of `text`.
#[derive(Clone, PartialEq)]
pub(crate) struct Caret {
    /// The text, with the input method's pre-edit text in place of the selection.
    pub text: String,
    pub place: usize,
    pub selection: Range<usize>,
    pub preedit: Range<usize>,
    pub shift: f32,
    pub is_lit: bool,
}

/// The text with a space for each line break or other control character.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Editing {
    fn new(object: GameObject, text: &str) -> Self {
        Self { object, text: text.into(), caret: text.len(), anchor: text.len(), shift: 0.0, rest: 0.0 }
    }

    fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    pub fn caret(&self, tree: &Tree, preedit: &str) -> Option<(usize, Caret)> {
        let (count, range) = (|end: usize| self.text[..end].chars().count(), self.selection());
        let (mut text, mut place) = (self.text.clone(), count(self.caret));
        let mut selection = count(range.start)..count(range.end);
        let composed = selection.start..selection.start + preedit.chars().count();
        if !composed.is_empty() {
            text.replace_range(range, preedit);
            (place, selection) = (composed.end, 0..0);
        }
        let (text, is_lit) = (one_line(&text), self.rest % 1.0 < 0.6);
        Some((
            tree.place_of(self.object)?,
            Caret { text, place, selection, preedit: composed, shift: self.shift, is_lit },
        ))
    }

    fn move_to(&mut self, place: usize, selects: bool) {
        (self.caret, self.anchor, self.rest) = (place, if selects { self.anchor } else { place }, 0.0);
    }

    fn replace_selection(&mut self, with: &str) {
        let range = self.selection();
        self.move_to(range.start + with.len(), false);
        self.text.replace_range(range, with);
    }

    fn insert(&mut self, letter: char, limit: u32) {
        if self.text.chars().count() - self.text[self.selection()].chars().count() < limit as usize {
            self.replace_selection(letter.encode_utf8(&mut [0; 4]));
        }
    }

    /// Returns the byte offset one grapheme cluster or one word before or after the caret.
    fn neighbour(&self, is_forward: bool, by_word: bool) -> usize {
        let (before, after) = self.text.split_at(self.caret);
        let end = |(start, piece): (usize, &str)| self.caret + start + piece.len();
        match (is_forward, by_word) {
            (true, true) => after.unicode_word_indices().next().map_or(self.text.len(), end),
            (true, false) => after.grapheme_indices(true).next().map_or(self.text.len(), end),
            (false, true) => before.unicode_word_indices().next_back().map_or(0, |(start, _)| start),
            (false, false) => before.grapheme_indices(true).next_back().map_or(0, |(start, _)| start),
        }
    }

    fn press(&mut self, key: Key, shift: bool, command: bool) {
        let (selection, is_forward) = (self.selection(), matches!(key, Key::ArrowRight | Key::Delete));
        match key {
            Key::ArrowLeft | Key::ArrowRight if !shift && !selection.is_empty() => {
                self.move_to(if is_forward { selection.end } else { selection.start }, false);
            }
            Key::ArrowLeft | Key::ArrowRight => self.move_to(self.neighbour(is_forward, command), shift),
            Key::Home => self.move_to(0, shift),
            Key::End => self.move_to(self.text.len(), shift),
            Key::KeyA if command => (self.anchor, self.caret) = (0, self.text.len()),
            Key::Backspace | Key::Delete => {
                if selection.is_empty() {
                    self.caret = self.neighbour(is_forward, command);
                }
                self.replace_selection("");
            }
            _ => {}
        }
    }

    /// Writes the text to the component.
    fn store(&self, context: &mut InputContext) {
        if let Some(input) = context.world.get_mut::<HudTextInput>(self.object).filter(|input| input.text != self.text)
        {
            input.text.clone_from(&self.text);
            context.events.push(HudEvent::Changed(self.object));
        }
    }

    fn limit(&self, world: &World) -> u32 {
        world.get::<HudTextInput>(self.object).map_or(0, |input| input.limit)
    }
}

fn set_editing(world: &mut World, object: GameObject, is_editing: bool) {
    world.get_mut::<HudTextInput>(object).into_iter().for_each(|input| input.editing = is_editing);
}

impl Interaction {
    pub fn typing_in(&self) -> Option<GameObject> {
        self.editing.as_ref().map(|editing| editing.object)
    }

    /// Gives keyboard focus to the input whose `editing` was set last, if the player can reach it.
    pub(super) fn settle_editing(&mut self, world: &mut World, tree: &Tree) {
        let old = self.typing_in();
        let inputs = tree.editing.iter().filter(|&&place| self.focus.can_reach(tree, place));
        let mut inputs: Vec<_> = inputs.map(|&place| &tree.nodes[place]).collect();
        inputs.sort_by(|a, b| world.hierarchy_order(b.object, a.object));
        inputs.sort_by_key(|node| Some(node.object) != old);
        let new = inputs.pop().and_then(|node| Some((node.object, &node.parts.text_input.as_ref()?.text)));
        inputs.iter().for_each(|node| set_editing(world, node.object, false));
        if new != self.editing.as_ref().map(|editing| (editing.object, &editing.text)) {
            self.editing = new.map(|(object, text)| Editing::new(object, text));
        }
        if self.typing_in() != old {
            world.input.set_typing(false);
            world.input.set_typing(new.is_some());
            new.and_then(|(object, _)| tree.place_of(object)).map(|place| self.focus.choose(tree, place));
        }
    }

    pub(super) fn start_editing(&mut self, context: &mut InputContext, place: usize) {
        let object = context.tree.nodes[place].object;
        if let Some(input) = context.world.get::<HudTextInput>(object).filter(|_| self.typing_in() != Some(object)) {
            self.editing = Some(Editing::new(object, &input.text));
            set_editing(context.world, object, true);
            context.world.input.set_typing(true);
        }
    }

    /// Ends editing, and keeps any text that an input method was still composing.
    pub(super) fn stop_editing(&mut self, context: &mut InputContext) {
        let Some(mut editing) = self.editing.take() else { return };
        let limit = editing.limit(context.world);
        context.world.input.preedit().chars().for_each(|letter| editing.insert(letter, limit));
        editing.store(context);
        set_editing(context.world, editing.object, false);
        context.world.input.set_typing(false);
    }

    fn submit(&mut self, context: &mut InputContext) {
        let object = self.typing_in();
        self.stop_editing(context);
        context.events.extend(object.map(HudEvent::Submitted));
    }

    pub(super) fn follow_typing(&mut self, context: &mut InputContext) {
        self.editing.iter_mut().for_each(|editing| editing.rest += context.world.time.unscaled_delta());
        if self.editing.is_none() || context.world.input.typed().is_empty() {
            return;
        }
        for typed in context.world.input.typed().to_vec() {
            let Some(editing) = &mut self.editing else { return };
            match typed {
                Typed::Letter(letter) => editing.insert(letter, editing.limit(context.world)),
                Typed::Key { key: Key::Enter | Key::NumpadEnter, .. } => self.submit(context),
                Typed::Key { key: Key::Escape, .. } => self.stop_editing(context),
                Typed::Key { key: Key::Tab, shift, .. } => self.tab(context, shift),
                Typed::Key { key, shift, command } => editing.press(key, shift, command),
            }
        }
        self.editing.iter().for_each(|editing| editing.store(context));
    }

    /// Handles Tab. In a menu it moves to the control below or above, and starts editing if that is a text input.
    fn tab(&mut self, context: &mut InputContext, is_backwards: bool) {
        let is_in_menu = self.focus.control.map(|place| context.tree.nodes[place].object) == self.typing_in();
        self.stop_editing(context);
        if is_in_menu {
            self.focus.step(context.view(), if is_backwards { Vec2::NEG_Y } else { Vec2::Y });
            self.reveals_focus = true;
            self.focus.control.into_iter().for_each(|place| self.start_editing(context, place));
        }
    }

    pub(super) fn follow_pad_while_typing(&mut self, context: &mut InputContext) {
        if context.take("menu_accept") {
            self.submit(context);
        } else if context.take("menu_back") {
            self.stop_editing(context);
        }
    }

    /// Puts the caret between the letters that are nearest to a pixel.
    pub(super) fn point_at_letter(&mut self, context: &mut InputContext, pixel: Vec2, selects: bool) {
        let Some(editing) = &mut self.editing else { return };
        let Some(place) = context.tree.place_of(editing.object) else { return };
        let (node, placed) = (&context.tree.nodes[place], context.placed(place));
        let x = pixel.x / placed.scale - placed.field(node).corner.x + editing.shift;
        let edges = context.layout.typesetter.edges(&one_line(&editing.text), &node.look);
        let mut letters = 0;
        let stops = editing.text.grapheme_indices(true).chain([(editing.text.len(), "")]).map(|(start, piece)| {
            let edge = edges[letters.min(edges.len() - 1)];
            letters += piece.chars().count();
            (start, (edge - x).abs())
        });
        editing.move_to(stops.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(start, _)| start), selects);
    }

    pub(super) fn keep_caret_in_view(&mut self, context: &mut InputContext) {
        let Some(editing) = &mut self.editing else { return };
        let Some((place, caret)) = editing.caret(context.tree, context.world.input.preedit()) else { return };
        let node = &context.tree.nodes[place];
        let width = context.placed(place).field(node).size.x;
        let edges = context.layout.typesetter.edges(&caret.text, &node.look);
        let [at, end] = [caret.place, usize::MAX].map(|letter| edges[letter.min(edges.len() - 1)]);
        editing.shift = editing.shift.min(end - width).min(at).max(at - width).max(0.0);
    }
}
