//! Defining actions, and letting the player bind them anew.

use super::actions::Followed;
use super::{Actions, AnalogPart, Binding, Control, Input, Key};
use crate::{Asset, Error, Handle, Result, suggest};

/// What the next press is wanted for.
#[derive(Clone, Debug, Default)]
enum Wish {
    #[default]
    Nothing,
    ToKnow,
    ToBind(String, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Listening {
    wish: Wish,
    waiting: Option<Control>,
    heard: Option<Control>,
}

impl Listening {
    pub fn advance(&mut self) {
        self.heard = self.waiting.take();
    }
}

impl Input {
    /// Adds a table's actions, in place of any of the same names. Edits to it, and to its file, are followed.
    pub fn add_actions(&mut self, actions: impl Into<Handle<Actions>>) -> Result {
        let actions = actions.into();
        actions.get().check().map_err(|message| actions.error(message))?;
        // Code that runs at the start of every level must not pile up tables.
        self.tables.from_code.retain(|known| known.0 != actions && known.0.get() != actions.get());
        self.tables.from_code.push(Followed::new(actions));
        self.follow_tables(true);
        Ok(())
    }

    /// Sets the table that a scene's `input` gives, which goes over those from code. Loading a scene does this.
    pub fn set_scene_actions(&mut self, actions: Option<Handle<Actions>>) {
        self.tables.from_scene = actions.map(Followed::new);
        self.follow_tables(true);
    }

    pub(super) fn follow_tables(&mut self, changed: bool) {
        let mut faults = Vec::new();
        if self.tables.catch_up(|error| faults.push(error)) || changed {
            faults.into_iter().for_each(|error| self.report(error));
            self.tables.merge();
            self.derive_actions();
        }
    }

    /// The names of the actions, the built-in ones first.
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.tables.merged.iter().filter(|(_, bindings)| bindings.is_some()).map(|(name, _)| name.as_str())
    }

    /// An action's bindings as they now are.
    pub fn bindings(&self, action: &str) -> Result<&[Binding]> {
        let unknown = || format!("there is no action named `{action:.80}`{}", suggest(action, self.actions()));
        self.tables.get(action).map(|(_, bindings)| bindings).ok_or_else(|| Error::new(unknown()))
    }

    /// The controls of all of an action's bindings, in order. Within a binding that is `negative`,
    /// `positive`, `up`, `down`, `left`, `right`. [`rebind`](Self::rebind) counts places in this list.
    pub fn controls(&self, action: &str) -> Result<Vec<Control>> {
        Ok(self.bindings(action)?.iter().flat_map(Binding::controls).map(|(control, _)| control).collect())
    }

    /// The actions that a control works, for a menu that warns of a clash.
    pub fn actions_of(&self, control: impl Into<Control>) -> impl Iterator<Item = &str> {
        let control = control.into();
        self.actions().filter(move |action| self.controls(action).is_ok_and(|all| all.contains(&control)))
    }

    /// Replaces all of an action's bindings, as the player's own choice.
    pub fn set_bindings(&mut self, action: &str, bindings: impl IntoIterator<Item = Binding>) -> Result {
        self.bindings(action)?;
        self.set_player_bindings(self.tables.from_player.clone().with(action, bindings))
    }

    /// Puts a control at a place among an action's [`controls`](Self::controls), or adds it if that is their
    /// number. If the action has the control elsewhere, the two change places.
    pub fn rebind(&mut self, action: &str, place: usize, control: impl Into<Control>) -> Result {
        let (control, old) = (control.into(), self.control_at(action, place)?);
        let mut bindings = self.bindings(action)?.to_vec();
        let mut known = false;
        for (index, slot) in bindings.iter_mut().flat_map(Binding::controls_mut).enumerate() {
            known |= *slot == control;
            if index == place {
                *slot = control;
            } else if *slot == control {
                *slot = old.unwrap_or(control);
            }
        }
        bindings.extend((old.is_none() && !known).then(|| Binding::new(control)));
        self.set_bindings(action, bindings)
    }

    fn control_at(&self, action: &str, place: usize) -> Result<Option<Control>> {
        let controls = self.controls(action)?;
        if place > controls.len() {
            let count = controls.len();
            return Err(Error::new(format!("action `{action}` has {count} controls, so it has no place {place}")));
        }
        Ok(controls.get(place).copied())
    }

    /// Takes the next thing that the player presses for [`heard`](Self::heard), and keeps it from the game.
    /// That is a key, a button, a line of the wheel, or a stick or trigger pushed half way. Escape calls it off.
    pub fn listen(&mut self) {
        self.listening.wish = Wish::ToKnow;
    }

    /// [Listens](Self::listen), and then [rebinds](Self::rebind). The place of a whole stick, or of an axis,
    /// waits for another of its kind.
    pub fn rebind_to_next_press(&mut self, action: &str, place: usize) -> Result {
        self.control_at(action, place)?;
        self.listening.wish = Wish::ToBind(action.to_owned(), place);
        Ok(())
    }

    /// Whether it is waiting for a press.
    pub fn is_listening(&self) -> bool {
        !matches!(self.listening.wish, Wish::Nothing)
    }

    /// Stops waiting for a press.
    pub fn stop_listening(&mut self) {
        self.listening.wish = Wish::Nothing;
    }

    /// The press that was listened for, in the `update` and `late_update` of the frame after it.
    pub fn heard(&self) -> Option<Control> {
        self.listening.heard.filter(|_| !self.in_fixed_step)
    }

    /// Offers a press to whoever listens, and says whether the game is not to see it.
    pub(super) fn hear(&mut self, control: Control) -> bool {
        match std::mem::take(&mut self.listening.wish) {
            Wish::Nothing => return false,
            _ if control == Key::Escape.into() => {}
            Wish::ToKnow => self.listening.waiting = Some(control),
            Wish::ToBind(action, place) => {
                // The action may have been reloaded away meanwhile.
                let Ok(old) = self.control_at(&action, place) else { return true };
                match in_place_of(old, control).filter(|&control| self.rebind(&action, place, control).is_ok()) {
                    Some(control) => self.listening.waiting = Some(control),
                    None => self.listening.wish = Wish::ToBind(action, place),
                }
            }
        }
        true
    }

    /// The actions that the player has bound anew, to keep in a saved game.
    pub fn player_bindings(&self) -> &Actions {
        &self.tables.from_player
    }

    /// Restores [`player_bindings`](Self::player_bindings); an empty table resets them all. Those of an action
    /// that the game does not have, or not yet, are kept and do nothing.
    pub fn set_player_bindings(&mut self, bindings: Actions) -> Result {
        bindings.check().map_err(Error::new)?;
        self.tables.from_player = bindings;
        self.follow_tables(true);
        Ok(())
    }

    /// Gives an action the game's own bindings again.
    pub fn reset_bindings(&mut self, action: &str) -> Result {
        self.bindings(action)?;
        self.tables.from_player.0.shift_remove(action);
        self.follow_tables(true);
        Ok(())
    }
}

/// What a press means in the place of `old`: a stick pushed up is the whole stick where a whole stick was.
fn in_place_of(old: Option<Control>, pressed: Control) -> Option<Control> {
    let Some(old @ Control::Analog(_, wanted)) = old else { return Some(pressed) };
    if !old.has_two_axes() && !matches!(wanted, AnalogPart::X | AnalogPart::Y) {
        return Some(pressed);
    }
    let Control::Analog(analog, direction) = pressed else { return None };
    let part = match (wanted, direction) {
        (_, AnalogPart::Whole) => return None,
        (AnalogPart::Whole, _) => AnalogPart::Whole,
        (_, AnalogPart::Left | AnalogPart::Right) => AnalogPart::X,
        _ => AnalogPart::Y,
    };
    // The binding's `scale` was chosen for pixels or for a tilt, and would be far off for the other.
    Some(Control::Analog(analog, part)).filter(|new| new.is_relative() == old.is_relative())
}
