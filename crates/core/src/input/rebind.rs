//! Defining actions, and letting the player rebind them.

use super::actions::WatchedActions;
use super::{Actions, AnalogPart, Binding, Control, Input, Key};
use crate::{Asset, Error, Handle, Result, suggest};

/// What the next press will be used for.
#[derive(Clone, Debug, Default)]
enum NextPress {
    #[default]
    Nothing,
    ToKnow,
    ToBind(String, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Listening {
    wish: NextPress,
    waiting: Option<Control>,
    heard: Option<Control>,
}

impl Listening {
    pub fn advance(&mut self) {
        self.heard = self.waiting.take();
    }
}

impl Input {
    /// Adds a table's actions, replacing any of the same names. Later edits to the table or its file take effect.
    pub fn add_actions(&mut self, actions: impl Into<Handle<Actions>>) -> Result {
        let actions = actions.into();
        actions.get().check().map_err(|message| actions.error(message))?;
        // Code that runs at the start of every level must not pile up tables.
        self.tables.from_code.retain(|known| known.0 != actions && known.0.get() != actions.get());
        self.tables.from_code.push(WatchedActions::new(actions));
        self.follow_tables(true);
        Ok(())
    }

    /// Sets the table of a scene's `input`, which overrides the tables from code. Loading a scene does this.
    pub fn set_scene_actions(&mut self, actions: Option<Handle<Actions>>) {
        self.tables.from_scene = actions.map(WatchedActions::new);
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

    /// An action's current bindings.
    pub fn bindings(&self, action: &str) -> Result<&[Binding]> {
        let unknown = || format!("there is no action named `{action:.80}`{}", suggest(action, self.actions()));
        self.tables.get(action).map(|(_, bindings)| bindings).ok_or_else(|| Error::new(unknown()))
    }

    /// The controls of all of an action's bindings, in order. Within a binding the order is `negative`, `positive`,
    /// `up`, `down`, `left`, `right`. [`rebind`](Self::rebind) takes an index into this list.
    pub fn controls(&self, action: &str) -> Result<Vec<Control>> {
        Ok(self.bindings(action)?.iter().flat_map(Binding::controls).map(|(control, _)| control).collect())
    }

    /// The actions that a control is bound to, for a menu that warns of a conflict.
    pub fn actions_of(&self, control: impl Into<Control>) -> impl Iterator<Item = &str> {
        let control = control.into();
        self.actions().filter(move |action| self.controls(action).is_ok_and(|all| all.contains(&control)))
    }

    /// Replaces all of an action's bindings, as the player's own choice.
    pub fn set_bindings(&mut self, action: &str, bindings: impl IntoIterator<Item = Binding>) -> Result {
        self.bindings(action)?;
        self.set_player_bindings(self.tables.from_player.clone().with(action, bindings))
    }

    /// Replaces the control at index `place` of an action's [`controls`](Self::controls), or appends one if `place` is
    /// the length of that list. If the action already has the control at another index, the two are swapped.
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

    /// Captures the player's next press for [`heard`](Self::heard), and hides it from the game. A press is a key, a
    /// button, a line of the wheel, or a stick or trigger pushed half way. Escape cancels.
    pub fn listen(&mut self) {
        self.listening.wish = NextPress::ToKnow;
    }

    /// [Listens](Self::listen) for a press, and then [rebinds](Self::rebind) to it. A whole stick or an axis is only
    /// replaced by another control of the same kind.
    pub fn rebind_to_next_press(&mut self, action: &str, place: usize) -> Result {
        self.control_at(action, place)?;
        self.listening.wish = NextPress::ToBind(action.to_owned(), place);
        Ok(())
    }

    /// Whether the input is waiting to capture a press.
    pub fn is_listening(&self) -> bool {
        !matches!(self.listening.wish, NextPress::Nothing)
    }

    /// Stops waiting for a press.
    pub fn stop_listening(&mut self) {
        self.listening.wish = NextPress::Nothing;
    }

    /// The captured press. It is available in `update` and `late_update` of the frame after the press.
    pub fn heard(&self) -> Option<Control> {
        self.listening.heard.filter(|_| !self.in_fixed_step)
    }

    /// Captures a press if the input is listening. Returns whether to hide the press from the game.
    pub(super) fn hear(&mut self, control: Control) -> bool {
        match std::mem::take(&mut self.listening.wish) {
            NextPress::Nothing => return false,
            _ if control == Key::Escape.into() => {}
            NextPress::ToKnow => self.listening.waiting = Some(control),
            NextPress::ToBind(action, place) => {
                // A reload may have removed the action meanwhile.
                let Ok(old) = self.control_at(&action, place) else { return true };
                match in_place_of(old, control).filter(|&control| self.rebind(&action, place, control).is_ok()) {
                    Some(control) => self.listening.waiting = Some(control),
                    None => self.listening.wish = NextPress::ToBind(action, place),
                }
            }
        }
        true
    }

    /// The actions that the player has rebound, to keep in a saved game.
    pub fn player_bindings(&self) -> &Actions {
        &self.tables.from_player
    }

    /// Restores [`player_bindings`](Self::player_bindings). An empty table resets them all. Bindings for an action that
    /// the game has not defined are kept, but do nothing.
    pub fn set_player_bindings(&mut self, bindings: Actions) -> Result {
        bindings.check().map_err(Error::new)?;
        self.tables.from_player = bindings;
        self.follow_tables(true);
        Ok(())
    }

    /// Discards the player's bindings for an action, restoring the game's.
    pub fn reset_bindings(&mut self, action: &str) -> Result {
        self.bindings(action)?;
        self.tables.from_player.0.shift_remove(action);
        self.follow_tables(true);
        Ok(())
    }
}

/// Returns the control that replaces `old` for a press, or `None` if the press is unsuitable. For example, pushing a
/// stick up selects the whole stick if `old` is a whole stick.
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
