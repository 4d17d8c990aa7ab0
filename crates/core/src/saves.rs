//! Saved games: named slots that each hold one value.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::{Document, Shape};
use crate::{Error, Result, files};

/// The text of each slot by name; `None` for one that cannot be read.
pub type SlotTexts = BTreeMap<String, Option<String>>;

/// A game's saved games, as [`World::saves`](crate::World::saves).
///
/// They are in memory, start out empty and end with the world, so no test or replay can touch a player's. Only
/// running in a window moves them to the user's data folder.
///
/// A slot's name is any text of up to 80 bytes, and is never a path.
///
/// ```
/// let mut world = orogen_core::World::new();
/// world.saves.save("slot 1", &(3, String::from("lake")))?;
/// assert_eq!(world.saves.load("slot 1")?, Some((3, String::from("lake"))));
/// assert_eq!(world.saves.load::<u32>("slot 2")?, None);
/// # Ok::<(), orogen_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Saves {
    game: Option<String>,
    /// The folder that holds a folder for each game.
    home: Option<PathBuf>,
    memory: SlotTexts,
    /// What each slot that has been written held at first; `None` if it was not there.
    replaced: BTreeMap<String, Option<Option<String>>>,
    was_used: AtomicBool,
}

impl Saves {
    /// The longest name of a slot or a game, in bytes of UTF-8.
    pub const MAX_NAME_BYTES: usize = 80;

    /// Replaces a slot's value. Whatever goes wrong, the slot holds the old value or the new one: one that would
    /// not load again, such as a number that is not finite, is refused.
    pub fn save<T: Serialize + DeserializeOwned>(&mut self, slot: &str, value: &T) -> Result {
        let file = self.file(slot)?;
        let refuse = |cause: &dyn std::fmt::Display| Error::new(format!("slot `{slot}` was not saved: {cause}"));
        let text = serde_json::to_string_pretty(value).map_err(|error| refuse(&error))?;
        if text.len() as u64 > files::MAX_FILE_BYTES {
            return Err(refuse(&"it is larger than 2 GiB"));
        }
        serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(&text)).map_err(|error| {
            let cause = error.to_string().replace("invalid type: null", "a number that is not finite");
            refuse(&format_args!("it would not load again: {cause}"))
        })?;
        self.remember(slot);
        let Some(file) = file else {
            self.memory.insert(slot.to_owned(), Some(text));
            return Ok(());
        };
        let folder = files::folder_of(&file);
        fs::create_dir_all(folder).map_err(|error| Error::in_file(folder, format!("cannot be made: {error}")))?;
        files::write_atomic(&file, text.as_bytes())
    }

    /// A slot's value, or `None` if there is no such slot. One that is damaged, or is not a `T`, is an error and
    /// is left as it is.
    pub fn load<T: DeserializeOwned>(&self, slot: &str) -> Result<Option<T>> {
        let read = || {
            let Some(text) = self.text(slot)? else { return Ok(None) };
            let document = Document::in_file(&self.file(slot)?.unwrap_or_else(|| slot.into()), text);
            let value = document.root()?.read(&Shape::default());
            document.finish().map(|()| value)
        };
        read().map_err(|error: Error| {
            let mut problem = error.problems()[0].clone();
            problem.message = format!("slot `{slot:.80}` cannot be loaded: {}", problem.message);
            problem.into()
        })
    }

    /// Whether there is such a slot, damaged or not.
    pub fn exists(&self, slot: &str) -> bool {
        self.file(slot).is_ok_and(|file| file.map_or(self.memory.contains_key(slot), |file| file.exists()))
    }

    /// Removes a slot, and says whether there was one.
    pub fn delete(&mut self, slot: &str) -> Result<bool> {
        let file = self.file(slot)?;
        self.remember(slot);
        let Some(file) = file else { return Ok(self.memory.remove(slot).is_some()) };
        match fs::remove_file(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            outcome => {
                outcome.map(|()| true).map_err(|error| Error::in_file(&file, format!("cannot be deleted: {error}")))
            }
        }
    }

    /// The names of the slots, sorted.
    pub fn list(&self) -> Result<Vec<String>> {
        self.note_use();
        self.names()
    }

    /// The first use deletes the temporary files of copies of the game that were killed while they saved.
    fn note_use(&self) {
        /// Orogen 0.1 did not lock its temporary files, so only their age shows that they are abandoned.
        const ABANDONED_AFTER: Duration = Duration::from_secs(60);

        if !self.was_used.swap(true, Ordering::Relaxed)
            && let Some(folder) = self.folder()
        {
            files::clear_abandoned(&folder);
            let age = |file: &Path| file.metadata().ok()?.modified().ok()?.elapsed().ok();
            let unlocked = files::names_in(&folder).into_iter().filter(|name| name.starts_with(".tmp"));
            for file in unlocked.map(|name| folder.join(name)).filter(|file| age(file) > Some(ABANDONED_AFTER)) {
                fs::remove_file(file).ok();
            }
        }
    }

    fn names(&self) -> Result<Vec<String>> {
        let Some(folder) = self.folder() else { return Ok(self.memory.keys().cloned().collect()) };
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| Error::in_file(&folder, format!("cannot be read: {error}")))?,
        };
        let slot_in = |file: &str| {
            let stem = file.strip_suffix(".json")?;
            let name = percent_encoding::percent_decode_str(stem).decode_utf8().ok()?;
            (check_name("slot", &name).is_ok() && escaped(&name, false) == stem).then(|| name.into_owned())
        };
        let mut names: Vec<_> = entries.flatten().filter_map(|entry| slot_in(entry.file_name().to_str()?)).collect();
        names.sort();
        Ok(names)
    }

    /// The game's name, if it has one yet.
    pub fn game(&self) -> Option<&str> {
        self.game.as_deref()
    }

    /// Names the game, so that its slots stay with it wherever it is installed. Call it before any slot is used.
    /// A game that has none is known by the path of its scene file or program.
    pub fn set_game(&mut self, name: &str) -> Result {
        check_name("game", name)?;
        if self.home.is_some() && self.was_used() && self.game() != Some(name) {
            return Err(Error::new("name the game before it uses any saved game"));
        }
        self.game = Some(name.to_owned());
        Ok(())
    }

    /// The folder that holds the slots, or `None` while they are in memory.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(escaped(self.game().unwrap_or("game"), true)).join("saves"))
    }

    /// Keeps the slots in `home/GAME/saves` from now on. A window does this with the user's data folder.
    pub fn keep_in(&mut self, home: &Path) {
        *self = Self { game: self.game.take(), home: Some(home.to_owned()), ..Self::default() };
    }

    /// Keeps the slots in memory from now on, starting with these. A replay does this.
    pub fn keep_in_memory(&mut self, slots: SlotTexts) {
        *self = Self { game: self.game.take(), memory: slots, ..Self::default() };
    }

    /// Whether any slot has been looked for since they were last moved.
    pub fn was_used(&self) -> bool {
        self.was_used.load(Ordering::Relaxed)
    }

    /// Every slot as it was before this world wrote to any. A recording starts with this.
    pub fn as_found(&self) -> Result<SlotTexts> {
        let was_used = self.was_used();
        let untouched = self.names()?.into_iter().filter(|slot| !self.replaced.contains_key(slot));
        let mut slots: SlotTexts = untouched.map(|slot| (slot.clone(), self.text(&slot).ok().flatten())).collect();
        slots.extend(self.replaced.iter().filter_map(|(slot, text)| Some((slot.clone(), text.clone()?))));
        self.was_used.store(was_used, Ordering::Relaxed);
        Ok(slots)
    }

    fn remember(&mut self, slot: &str) {
        if !self.replaced.contains_key(slot) {
            self.replaced.insert(slot.to_owned(), self.text(slot).transpose().map(Result::ok));
        }
    }

    /// `None` while the slots are in memory.
    fn file(&self, slot: &str) -> Result<Option<PathBuf>> {
        check_name("slot", slot)?;
        self.note_use();
        Ok(self.folder().map(|folder| folder.join(escaped(slot, false) + ".json")))
    }

    fn text(&self, slot: &str) -> Result<Option<String>> {
        match self.file(slot)? {
            // Where it can't be told, reading gives the cause.
            Some(file) => file.try_exists().unwrap_or(true).then(|| files::read_text(&file)).transpose(),
            None => {
                self.memory.get(slot).map(|text| text.clone().ok_or_else(|| Error::new("it is damaged"))).transpose()
            }
        }
    }
}

fn check_name(kind: &str, name: &str) -> Result {
    if (1..=Saves::MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    Err(Error::new(format!("the name of a {kind} must be 1 to 80 bytes long, and `{name:.80}` has {}", name.len())))
}

/// A name as one part of a path that every system takes literally. All else is percent-encoded: separators, dots,
/// what macOS would respell and, unless it `keeps_case`, the capitals that Windows would not tell apart.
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
