//! Which saved games a game sees: the player's own, or a copy in memory.

use std::path::Path;

use orogen_core::{Error, Result, SlotTexts};

use crate::Game;
use crate::host::name_by_path;

impl Game {
    /// Moves [`World::saves`](orogen_core::World::saves) from memory to the user's data folder, unless an input
    /// file is being played. Running in a window does this, so call it only to use them before that.
    pub fn use_player_saves(&mut self) -> Result {
        let saves = &mut self.world.saves;
        if self.is_replay || saves.is_kept() {
            return Ok(());
        }
        // The game has seen no saves, so it would treat the player as new and overwrite their progress.
        if saves.was_used() {
            return Err(Error::new(
                "saved games were used before the window opened, when they were not yet the player's; call \
                 `game.use_player_saves()` before that, or use them in a behaviour's `start`",
            ));
        }
        if saves.game().is_none() {
            let program = std::env::current_exe().map_err(|error| Error::new(format!("name the game: {error}")))?;
            saves.set_game(&name_by_path(&program))?;
        }
        crate::host::system::keep_saves(saves)
    }

    /// A replay sees the slots that its file holds, and writes only to memory.
    pub(crate) fn replay_saves(&mut self, file: &Path, slots: Option<SlotTexts>) -> Result {
        let saves = &mut self.world.saves;
        self.is_replay = true;
        if slots.is_none() && !saves.is_kept() {
            return Ok(());
        }
        if saves.was_used() {
            let message =
                "saved games were used before it began, so it would not repeat the run; call `play_input` first";
            return Err(Error::in_file(file, message));
        }
        saves.keep_in_memory(slots.unwrap_or_default());
        Ok(())
    }
}
