//! Tables of actions, and how they are merged.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Binding;
use super::binding::Written;
use super::control::NAMED;
use crate::json::{Document, Shape, to_canonical_text};
use crate::{Asset, AssetFile, Assets, Handle, Reader, Result};

/// Actions by name, each with its bindings. It is what an actions file holds, and also the form in which
/// a player's own bindings are saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "WrittenActions", into = "WrittenActions")]
#[schemars(with = "BTreeMap<String, Vec<Written>>")]
pub struct Actions(pub IndexMap<String, Vec<Binding>>);

type WrittenActions = IndexMap<String, Vec<Written>>;

impl From<WrittenActions> for Actions {
    fn from(written: WrittenActions) -> Self {
        Self(written.into_iter().map(|(name, list)| (name, list.into_iter().map(|it| it.0).collect())).collect())
    }
}

impl From<Actions> for WrittenActions {
    fn from(actions: Actions) -> Self {
        actions.0.into_iter().map(|(name, list)| (name, list.into_iter().map(Written).collect())).collect()
    }
}

static BUILT_IN: LazyLock<Actions> =
    LazyLock::new(|| serde_json::from_str(include_str!("built_in.json")).expect("the built-in actions are valid"));

impl Actions {
    /// The maximum number of actions in a table, and of bindings for an action.
    pub const LIMITS: (usize, usize) = (1024, 64);

    /// Adds an action to the table, replacing any of the same name.
    pub fn with(mut self, name: &str, bindings: impl IntoIterator<Item = Binding>) -> Self {
        self.0.insert(name.to_owned(), bindings.into_iter().collect());
        self
    }
}

impl Asset for Actions {
    const KIND: &'static str = "table of actions";
    const READ: Option<Reader<Self>> = Some(read);

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        Some(("json", to_canonical_text(&Shape::default().write(self).ok()?).into_bytes()))
    }

    fn check(&self) -> Result<(), String> {
        let (actions, bindings) = Self::LIMITS;
        if self.0.len() > actions || self.0.values().any(|list| list.len() > bindings) {
            return Err(format!("the limit is {actions} actions, each with {bindings} bindings"));
        }
        self.0.iter().try_for_each(|(name, list)| {
            if name.is_empty() || NAMED.contains_key(name) {
                return Err(format!("an action cannot be named `{name}`; give it a name that no key or control has"));
            }
            list.iter().try_for_each(Binding::check).map_err(|message| format!("action `{name:.80}`: {message}"))
        })
    }
}

fn read(file: &AssetFile, _: &Assets, _: &str) -> Result<Actions> {
    let document = Document::read(file)?;
    let actions = document.root()?.read_checked(&Shape::of::<Actions>(), Actions::check);
    document.finish().map(|()| actions.unwrap_or_default())
}

/// A table that may be edited or reloaded, with the version that was last seen.
#[derive(Clone, Debug)]
pub(super) struct WatchedActions(pub Handle<Actions>, Option<Arc<Actions>>);

impl WatchedActions {
    pub fn new(handle: Handle<Actions>) -> Self {
        Self(handle, None)
    }
}

/// The tables in use. The built-in table comes first, and each later table replaces whole actions of the earlier ones.
#[derive(Clone, Debug)]
pub(super) struct Tables {
    pub from_code: Vec<WatchedActions>,
    pub from_scene: Option<WatchedActions>,
    /// The player's rebindings. They define no actions: an entry takes effect only once another table has its action.
    pub from_player: Actions,
    /// The merged table. A removed action stays as `None`, so that an index always means the same action.
    pub merged: IndexMap<String, Option<Vec<Binding>>>,
}

impl Default for Tables {
    fn default() -> Self {
        let merged = BUILT_IN.0.iter().map(|(name, bindings)| (name.clone(), Some(bindings.clone()))).collect();
        Self { from_code: Vec::new(), from_scene: None, from_player: Actions::default(), merged }
    }
}

impl Tables {
    pub fn get(&self, name: &str) -> Option<(usize, &[Binding])> {
        let (place, _, bindings) = self.merged.get_full(name)?;
        Some((place, bindings.as_ref()?))
    }

    /// Fetches the latest version of each table, and returns whether any changed. An invalid table counts as empty.
    pub fn catch_up(&mut self, mut fault: impl FnMut(crate::Error)) -> bool {
        let mut changed = false;
        for WatchedActions(handle, seen) in self.from_code.iter_mut().chain(&mut self.from_scene) {
            let now = handle.get();
            if seen.as_ref().is_none_or(|seen| !Arc::ptr_eq(seen, &now)) {
                now.check().unwrap_or_else(|message| fault(handle.error(message)));
                (*seen, changed) = (Some(now), true);
            }
        }
        changed
    }

    pub fn merge(&mut self) {
        self.merged.values_mut().for_each(|bindings| *bindings = None);
        let tables = self.from_code.iter().chain(&self.from_scene).filter_map(|table| table.1.as_deref());
        for (name, bindings) in
            [&*BUILT_IN].into_iter().chain(tables).filter(|it| it.check().is_ok()).flat_map(|it| &it.0)
        {
            let bindings = self.from_player.0.get(name).unwrap_or(bindings);
            self.merged.insert(name.clone(), Some(bindings.clone()));
        }
    }
}
