//! Persists the display settings that change while a window is open, for the next run.

use std::time::Duration;

use orogen_core::json::{Document, Shape, to_canonical_text};
use orogen_core::{Result, Saves, World, tell_warning};
use orogen_scene::{Graphics, GraphicsChoices, Scenes};
use web_time::Instant;

use crate::host::system;

/// The player's display settings. Only the changed ones are stored, so the others follow a later version's defaults.
pub(super) struct KeptSettings {
    choices: GraphicsChoices,
    /// The settings when they were last looked at.
    last: Graphics,
    /// When `choices` last changed, if they have not been written since.
    changed: Option<Instant>,
}

impl KeptSettings {
    /// How long after a change the settings are written, since a slider changes a setting in every frame.
    const DELAY: Duration = Duration::from_millis(500);

    /// Applies what the player chose in earlier runs, and then `overrides`, which are not kept.
    pub fn restore(world: &mut World, overrides: GraphicsChoices) -> Self {
        let choices = read(&world.saves).unwrap_or_else(|error| {
            tell_warning(format_args!("the display settings are not used: {error}"));
            GraphicsChoices::default()
        });
        [choices, overrides].iter().for_each(|choices| choices.apply(world.graphics_mut()));
        Self { choices, last: world.graphics(), changed: None }
    }

    /// Call it after every frame, and with `is_ending` before the game ends.
    pub fn follow(&mut self, world: &World, is_ending: bool) {
        let choices = self.choices.with_changes(self.last, world.graphics());
        self.last = world.graphics();
        if std::mem::replace(&mut self.choices, choices) != choices {
            self.changed = Some(Instant::now());
        }
        if self.changed.take_if(|when| is_ending || when.elapsed() >= Self::DELAY).is_some()
            && let Err(error) = system::write_settings(&world.saves, &to_canonical_text(&serde_json::json!(choices)))
        {
            tell_warning(format_args!("the display settings were not kept: {error}"));
        }
    }
}

fn read(saves: &Saves) -> Result<GraphicsChoices> {
    let Some((place, text)) = system::read_settings(saves)? else { return Ok(GraphicsChoices::default()) };
    let document = Document::in_file(&place, text);
    let choices = document.root()?.read(&Shape::of::<GraphicsChoices>());
    document.finish().map(|()| choices.unwrap_or_default())
}
