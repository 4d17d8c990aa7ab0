//! A game's texts in several languages.

use std::collections::BTreeMap;
use std::sync::Arc;

use orogen_core::json::{Document, Shape, to_canonical_text};
use orogen_core::{Asset, AssetFile, AssetWatcher, Assets, Component, Handle, Reader, Reflect, Result, suggest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::widgets::HudText;

/// The texts of one language, by key. Its file is a JSON object of strings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Translation(pub BTreeMap<String, String>);

impl Translation {
    fn read(file: &AssetFile, _: &Assets, _: &str) -> Result<Self> {
        let document = Document::read(file)?;
        let texts = document.root()?.read_checked(&Shape::of::<Self>(), Self::check);
        document.finish().map(|()| texts.unwrap_or_default())
    }
}

impl Asset for Translation {
    const KIND: &'static str = "translation";
    const READ: Option<Reader<Self>> = Some(Self::read);

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        Some(("json", to_canonical_text(&Shape::default().write(self).ok()?).into_bytes()))
    }

    fn check(&self) -> Result<(), String> {
        self.0.iter().try_for_each(|(key, text)| HudText::check_length(key, text))
    }
}

impl<K: Into<String>, T: Into<String>> FromIterator<(K, T)> for Translation {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(texts: I) -> Self {
        Self(texts.into_iter().map(|(key, text)| (key.into(), text.into())).collect())
    }
}

/// Gives the whole HUD translations, for as long as it is active. A text, label, tooltip, option or placeholder that
/// is `@` and a key then shows that key's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudTranslations {
    /// The file of each language, by a name such as `en`. Default: none.
    pub languages: BTreeMap<String, Handle<Translation>>,
    /// The language until another is chosen, and for the keys that another lacks. Default: `en`.
    pub fallback: String,
}

impl Default for HudTranslations {
    fn default() -> Self {
        Self { languages: BTreeMap::new(), fallback: "en".into() }
    }
}

impl Component for HudTranslations {
    fn check(&self) -> Result<(), String> {
        if self.languages.is_empty() || self.languages.contains_key(&self.fallback) {
            return Ok(());
        }
        let hint = suggest(&self.fallback, self.languages.keys().map(String::as_str));
        Err(format!("`fallback` is `{:.40}`, which is not among the `languages`{hint}", self.fallback))
    }
}

/// The language that was chosen. It outlasts scenes.
#[derive(Default)]
pub(crate) struct Language(pub Option<String>);

/// The active translations, for one choice of language.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub chosen: Option<String>,
    /// The fallback language of the first `hud_translations`.
    pub fallback: Option<String>,
    /// The available languages, sorted.
    pub languages: Vec<String>,
    /// The translations in lookup order: the chosen language first, and then the fallbacks.
    tables: Vec<Arc<Translation>>,
    pub watcher: AssetWatcher,
}

impl Dictionary {
    pub fn new(sources: &[&HudTranslations], chosen: Option<String>) -> Self {
        let watcher = AssetWatcher::default();
        let own = sources.iter().filter_map(|source| source.languages.get(chosen.as_ref()?));
        let fallbacks = sources.iter().filter_map(|source| source.languages.get(&source.fallback));
        let tables = own.chain(fallbacks).inspect(|&table| watcher.watch(table)).map(Handle::get).collect();
        let mut languages: Vec<_> = sources.iter().flat_map(|source| source.languages.keys().cloned()).collect();
        languages.sort();
        languages.dedup();
        Self { chosen, fallback: sources.first().map(|source| source.fallback.clone()), languages, tables, watcher }
    }

    /// Replaces `@key` with its text. Anything else stays as it is.
    pub fn apply(&self, text: &mut String) {
        let find = |key: &str| self.tables.iter().find_map(|table| table.0.get(key));
        if let Some(found) = text.strip_prefix('@').and_then(find) {
            found[..found.floor_char_boundary(HudText::MAX_BYTES)].clone_into(text);
        }
    }

    /// See [`Hud::translate`](crate::prelude::Hud::translate).
    pub fn translate(&self, key: &str, values: &[(&str, &str)]) -> String {
        let value_of = |name: &str| values.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
        let bare = key.strip_prefix('@').unwrap_or(key);
        let counted = value_of("count").map(|count| format!("{bare}.{count}"));
        let found = self.tables.iter().find_map(|it| counted.as_ref().and_then(|key| it.0.get(key)).or(it.0.get(bare)));
        let mut pieces = found.map_or(key, String::as_str).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let filled = piece.split_once('}').and_then(|(name, rest)| Some([value_of(name)?, rest]));
            text.extend(filled.unwrap_or(["{", piece]));
        }
        text
    }
}
