//! Where saved games are kept.

use std::fmt::Debug;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Saves, SlotTexts};
use crate::{Error, Result, files};

/// A storage backend for the text of each game's slots. [`Saves::keep_in_store`] chooses one. The names that it is
/// given are already validated.
pub trait SaveStore: Debug + Send + Sync + 'static {
    /// The names of a game's slots, in any order.
    fn names(&self, game: &str) -> Result<Vec<String>>;

    /// A slot's text, or `None` if there is no such slot.
    fn read(&self, game: &str, slot: &str) -> Result<Option<String>>;

    /// Replaces a slot's text. If that fails, the slot must be as it was.
    fn write(&mut self, game: &str, slot: &str, text: String) -> Result;

    /// Removes a slot, and says whether there was one.
    fn delete(&mut self, game: &str, slot: &str) -> Result<bool>;

    /// Whether there is such a slot, damaged or not.
    fn exists(&self, game: &str, slot: &str) -> bool {
        !matches!(self.read(game, slot), Ok(None))
    }

    /// The folder that holds a game's slots, if they are files.
    fn folder(&self, _game: &str) -> Option<PathBuf> {
        None
    }
}

impl SaveStore for SlotTexts {
    fn names(&self, _: &str) -> Result<Vec<String>> {
        Ok(self.keys().cloned().collect())
    }

    fn read(&self, _: &str, slot: &str) -> Result<Option<String>> {
        self.get(slot).map(|text| text.clone().ok_or_else(|| Error::new("it is damaged"))).transpose()
    }

    fn write(&mut self, _: &str, slot: &str, text: String) -> Result {
        self.insert(slot.to_owned(), Some(text));
        Ok(())
    }

    fn delete(&mut self, _: &str, slot: &str) -> Result<bool> {
        Ok(self.remove(slot).is_some())
    }
}

/// Keeps each slot in `HOME/GAME/saves/SLOT.json`.
#[derive(Debug)]
pub(super) struct FolderStore(pub PathBuf);

impl FolderStore {
    fn folder_of(&self, game: &str) -> PathBuf {
        self.0.join(escaped(game, true)).join("saves")
    }
}

/// The file of a slot in a game's folder.
pub(super) fn file_in(folder: &Path, slot: &str) -> PathBuf {
    folder.join(escaped(slot, false) + ".json")
}

/// Deletes the temporary files of copies of the game that were killed while they saved.
pub(super) fn clear_abandoned(folder: &Path) {
    /// Orogen 0.1 did not lock its temporary files, so only their age shows that they are abandoned.
    const ABANDONED_AFTER: Duration = Duration::from_secs(60);

    files::clear_abandoned(folder);
    let age = |file: &Path| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    let unlocked = files::names_in(folder).into_iter().filter(|name| name.starts_with(".tmp"));
    for file in unlocked.map(|name| folder.join(name)).filter(|file| age(file) > Some(ABANDONED_AFTER)) {
        fs::remove_file(file).ok();
    }
}

impl SaveStore for FolderStore {
    fn names(&self, game: &str) -> Result<Vec<String>> {
        let folder = self.folder_of(game);
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| Error::in_file(&folder, format!("cannot be read: {error}")))?,
        };
        let slot_in = |file: &str| {
            let stem = file.strip_suffix(".json")?;
            let name = percent_encoding::percent_decode_str(stem).decode_utf8().ok()?;
            (Saves::check_name("slot", &name).is_ok() && escaped(&name, false) == stem).then(|| name.into_owned())
        };
        Ok(entries.flatten().filter_map(|entry| slot_in(entry.file_name().to_str()?)).collect())
    }

    fn read(&self, game: &str, slot: &str) -> Result<Option<String>> {
        let file = file_in(&self.folder_of(game), slot);
        // If it is unclear whether the file exists, read it, so that the error gives the cause.
        file.try_exists().unwrap_or(true).then(|| files::read_text(&file)).transpose()
    }

    fn write(&mut self, game: &str, slot: &str, text: String) -> Result {
        let folder = self.folder_of(game);
        fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, format!("cannot be made: {error}")))?;
        files::write_atomic(&file_in(&folder, slot), text.as_bytes())
    }

    fn delete(&mut self, game: &str, slot: &str) -> Result<bool> {
        let file = file_in(&self.folder_of(game), slot);
        match fs::remove_file(&file) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(Error::in_file(&file, format!("cannot be deleted: {error}"))),
        }
    }

    fn exists(&self, game: &str, slot: &str) -> bool {
        file_in(&self.folder_of(game), slot).exists()
    }

    fn folder(&self, game: &str) -> Option<PathBuf> {
        Some(self.folder_of(game))
    }
}

/// Escapes a name as a path component that every system takes literally. It percent-encodes separators, dots, and
/// letters that macOS would normalise. Unless `keeps_case` is set it also encodes capitals, as Windows ignores case.
fn escaped(name: &str, keeps_case: bool) -> String {
    let lower = name.to_ascii_lowercase();
    let is_port = lower.len() == 4 && ["com", "lpt"].iter().any(|port| lower.starts_with(port));
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&lower.as_str());
    let mut text = String::new();
    for (at, letter) in name.char_indices() {
        let is_plain = match letter {
            _ if at == 0 && is_device => false,
            'a'..='z' | '0'..='9' | '-' | '_' | '가'..='힣' => true,
            'A'..='Z' => keeps_case,
            ' ' => at > 0 && at + 1 < name.len(),
            _ => false,
        };
        if is_plain {
            text.push(letter);
        } else {
            text.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(percent_encoding::percent_encode_byte));
        }
    }
    text
}
