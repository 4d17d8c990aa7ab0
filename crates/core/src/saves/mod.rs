//! Saved games: named slots that each hold one value.

mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use store::FolderStore;
pub use store::SaveStore;

use crate::json::{Document, Shape};
use crate::{Error, Result, files};

const UNNAMED: &str = "game";

/// The text of each slot by name; `None` for one that cannot be read.
pub type SlotTexts = BTreeMap<String, Option<String>>;

/// A game's saved games, as [`World::saves`](crate::World::saves).
///
/// By default the slots are in memory, start out empty and end with the world, so no test or replay can touch a
/// player's saves. Only a game that runs in a window keeps them in the user's data folder, or in the browser's storage.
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
    /// `None` while the slots are in `memory`.
    store: Option<Box<dyn SaveStore>>,
    memory: SlotTexts,
    /// The original text of each slot that has been written. `None` means that the slot did not exist.
    replaced: BTreeMap<String, Option<Option<String>>>,
    was_used: AtomicBool,
}

impl Saves {
    /// The longest name of a slot or a game, in bytes of UTF-8.
    pub const MAX_NAME_BYTES: usize = 80;

    /// Replaces a slot's value. Whatever goes wrong, the slot holds either the old value or the new one. A value that
    /// would not load again, such as a number that is not finite, is an error.
    pub fn save<T: Serialize + DeserializeOwned>(&mut self, slot: &str, value: &T) -> Result {
        self.begin_use(slot)?;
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
        self.change(|store, game| store.write(game, slot, text))
    }

    /// Returns a slot's value, or `None` if there is no such slot. A slot that is damaged, or is not a `T`, is an error
    /// and is left unchanged.
    pub fn load<T: DeserializeOwned>(&self, slot: &str) -> Result<Option<T>> {
        let read = || {
            let Some(text) = self.text(slot)? else { return Ok(None) };
            let document =
                Document::in_file(&self.folder().map_or_else(|| slot.into(), |it| store::file_in(&it, slot)), text);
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
        self.begin_use(slot).is_ok() && self.store().exists(self.name(), slot)
    }

    /// Removes a slot, and says whether there was one.
    pub fn delete(&mut self, slot: &str) -> Result<bool> {
        self.begin_use(slot)?;
        self.remember(slot);
        self.change(|store, game| store.delete(game, slot))
    }

    /// The names of the slots, sorted.
    pub fn list(&self) -> Result<Vec<String>> {
        self.note_use();
        self.names()
    }

    fn note_use(&self) {
        if !self.was_used.swap(true, Ordering::Relaxed) {
            self.folder().inspect(|folder| store::clear_abandoned(folder));
        }
    }

    fn names(&self) -> Result<Vec<String>> {
        let mut names = self.store().names(self.name())?;
        names.sort();
        Ok(names)
    }

    /// The game's name, if it has one yet.
    pub fn game(&self) -> Option<&str> {
        self.game.as_deref()
    }

    /// Names the game, so that its slots stay with it wherever it is installed. Call it before any slot is used. A game
    /// with no name is identified by the path of its scene file or program.
    pub fn set_game(&mut self, name: &str) -> Result {
        Self::check_name("game", name)?;
        if self.is_kept() && self.was_used() && self.game() != Some(name) {
            return Err(Error::new("name the game before it uses any saved game"));
        }
        self.game = Some(name.to_owned());
        Ok(())
    }

    /// The folder that holds the slots, or `None` if they are not files.
    pub fn folder(&self) -> Option<PathBuf> {
        self.store().folder(self.name())
    }

    /// Whether the slots outlast the world, which they do unless they are in memory.
    pub fn is_kept(&self) -> bool {
        self.store.is_some()
    }

    /// Keeps the slots in `home/GAME/saves` from now on. A window does this with the user's data folder.
    pub fn keep_in(&mut self, home: &Path) {
        self.keep_in_store(FolderStore(home.to_owned()));
    }

    /// Keeps the slots in `store` from now on. A web page does this with the browser's storage.
    pub fn keep_in_store(&mut self, store: impl SaveStore) {
        *self = Self { game: self.game.take(), store: Some(Box::new(store)), ..Self::default() };
    }

    /// Keeps the slots in memory from now on, starting with these. A replay does this.
    pub fn keep_in_memory(&mut self, slots: SlotTexts) {
        *self = Self { game: self.game.take(), memory: slots, ..Self::default() };
    }

    /// Whether any slot has been accessed since the store was last changed.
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

    fn begin_use(&self, slot: &str) -> Result {
        Self::check_name("slot", slot).map(|()| self.note_use())
    }

    fn text(&self, slot: &str) -> Result<Option<String>> {
        self.begin_use(slot).and_then(|()| self.store().read(self.name(), slot))
    }

    fn name(&self) -> &str {
        self.game().unwrap_or(UNNAMED)
    }

    fn store(&self) -> &dyn SaveStore {
        self.store.as_deref().unwrap_or(&self.memory)
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut dyn SaveStore, &str) -> T) -> T {
        change(self.store.as_deref_mut().unwrap_or(&mut self.memory), self.game.as_deref().unwrap_or(UNNAMED))
    }

    fn check_name(kind: &str, name: &str) -> Result {
        if (1..=Self::MAX_NAME_BYTES).contains(&name.len()) {
            return Ok(());
        }
        Err(Error::new(format!("the name of a {kind} must be 1 to 80 bytes long, and `{name:.80}` has {}", name.len())))
    }
}
