//! Saved games and display settings in the browser's `localStorage`.
//!
//! It is the only synchronous store, so `save` can report whether it worked.

use std::path::PathBuf;

use orogen_core::{Error, Result, SaveStore, Saves};
use serde_json::json;
use wasm_bindgen::JsValue;

/// Calls the storage. It fails if the player has blocked it, or it is full.
fn with_storage<T>(call: impl FnOnce(web_sys::Storage) -> Result<T, JsValue>) -> Result<T> {
    let storage = || web_sys::window().ok_or(JsValue::NULL)?.local_storage()?.ok_or(JsValue::NULL);
    storage().and_then(call).map_err(|thrown| {
        let cause = js_sys::Error::from(thrown);
        let cause = if cause.is_object() { cause.message().as_string() } else { None };
        Error::new(format!("the browser's storage is full or blocked: {}", cause.unwrap_or_default()))
    })
}

/// Returns the prefix of a game's keys. The name is quoted, so that no name can reach another game's keys.
fn prefix(game: &str, kind: &str) -> String {
    format!("orogen/{}/{kind}", json!(game))
}

#[derive(Debug)]
struct LocalStorage;

impl SaveStore for LocalStorage {
    fn names(&self, game: &str) -> Result<Vec<String>> {
        let keys =
            with_storage(|storage| (0..storage.length()?).map(|at| storage.key(at)).collect::<Result<Vec<_>, _>>())?;
        let prefix = prefix(game, "saves/");
        Ok(keys.iter().flatten().filter_map(|key| key.strip_prefix(&prefix)).map(str::to_owned).collect())
    }

    fn read(&self, game: &str, slot: &str) -> Result<Option<String>> {
        with_storage(|storage| storage.get_item(&(prefix(game, "saves/") + slot)))
    }

    fn write(&mut self, game: &str, slot: &str, text: String) -> Result {
        with_storage(|storage| storage.set_item(&(prefix(game, "saves/") + slot), &text))
    }

    fn delete(&mut self, game: &str, slot: &str) -> Result<bool> {
        let existed = self.read(game, slot)?.is_some();
        with_storage(|storage| storage.remove_item(&(prefix(game, "saves/") + slot))).map(|()| existed)
    }
}

/// Where the storage is blocked, the game is played with its saved games in memory.
pub(crate) fn keep_saves(saves: &mut Saves) -> Result {
    match with_storage(|storage| storage.length()) {
        Ok(_) => saves.keep_in_store(LocalStorage),
        Err(_) => {
            super::page::notify("This browser blocks storage here, so saved games last only until the page is closed.")
        }
    }
    Ok(())
}

fn settings_key(saves: &Saves) -> Option<String> {
    saves.game().filter(|_| saves.is_kept()).map(|game| prefix(game, "graphics"))
}

pub(crate) fn read_settings(saves: &Saves) -> Result<Option<(PathBuf, String)>> {
    let Some(key) = settings_key(saves) else { return Ok(None) };
    Ok(with_storage(|storage| storage.get_item(&key))?.map(|text| (key.into(), text)))
}

pub(crate) fn write_settings(saves: &Saves, text: &str) -> Result {
    settings_key(saves).iter().try_for_each(|key| with_storage(|storage| storage.set_item(key, text)))
}
