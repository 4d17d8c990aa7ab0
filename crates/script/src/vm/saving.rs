//! The script state that a saved world holds besides fields: the other plain data in each `self`, and in `shared`.

use std::collections::BTreeMap;

use mlua::{IntoLua, Table, Value as Luau};
use orogen_core::reflect::Value;
use orogen_core::{Error, GameObject, Result, World};
use orogen_scene::SavedWorlds;
use serde::{Deserialize, Serialize};

use super::Vm;
use crate::component::{Script, ScriptEntry};
use crate::fault::Outcome;
use crate::field::{FieldKind, FieldValue};

type Data = BTreeMap<String, Value>;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedScripts {
    shared: Data,
    /// Each object, with the data of each of its scripts in order.
    objects: Vec<(GameObject, Vec<Data>)>,
}

/// Removes references to unsaved objects from a value, as they would load as `nil`. Returns whether to keep the value.
fn prune(value: &mut FieldValue, is_saved: &dyn Fn(GameObject) -> bool) -> bool {
    match value {
        FieldValue::Object(object) => return is_saved(*object),
        FieldValue::List(items) => items.iter_mut().for_each(|item| _ = prune(item, is_saved)),
        FieldValue::Table(all) => all.retain(|_, it| prune(it, is_saved)),
        FieldValue::Pairs(all) => all.retain_mut(|(key, it)| prune(key, is_saved) && prune(it, is_saved)),
        _ => {}
    }
    if *value == FieldValue::Table(BTreeMap::new()) || *value == FieldValue::Pairs(Vec::new()) {
        *value = FieldValue::List(Vec::new());
    }
    true
}

/// Returns a table's entries that have a string key and some plain data in their value.
fn plain_entries(table: &Table) -> impl Iterator<Item = (String, FieldValue)> {
    table.pairs::<Luau, Luau>().flatten().filter_map(|(key, value)| {
        let is_constant = value.as_table().is_some_and(Table::is_readonly);
        Some((
            key.as_string()?.to_str().ok()?.to_owned(),
            FieldValue::read_plain_part(&value).filter(|_| !is_constant)?,
        ))
    })
}

/// Stores a restored value. An existing table is refilled in place, so that every reference to it sees the saved data.
/// It keeps its metatable, and any entries that are not plain data.
fn put(table: &Table, key: Luau, new: Luau) -> mlua::Result<()> {
    let (old, new) = match (table.raw_get(&key)?, new) {
        (Luau::Table(old), Luau::Table(new)) if !old.is_readonly() && old != *table => (old, new),
        (_, new) => return table.raw_set(key, new),
    };
    if FieldValue::read(&Luau::Table(old.clone())).is_ok() {
        old.clear()?;
        return new.for_each(|key: Luau, value: Luau| old.raw_set(key, value));
    }
    for (key, value) in Vec::from_iter(old.pairs::<Luau, Luau>().flatten()) {
        if FieldValue::read(&value).is_ok() && new.raw_get::<Luau>(&key)?.is_nil() {
            old.raw_set(key, Luau::Nil)?;
        }
    }
    new.for_each(|key: Luau, value: Luau| put(&old, key, value))
}

fn is_beside_fields(entry: &ScriptEntry, key: &str) -> bool {
    key != "object" && entry.file().get().field(key).is_err()
}

impl Vm {
    pub fn save(&self, world: &World) -> SavedScripts {
        let objects = world.saved_objects();
        let saved = rustc_hash::FxHashSet::from_iter(objects.iter().copied());
        let data_of = |table: &Table, is_wanted: &dyn Fn(&str) -> bool| {
            let entries = plain_entries(table).filter(|(key, _)| is_wanted(key));
            let kept = entries.filter_map(|(key, mut value)| {
                prune(&mut value, &|object| saved.contains(&object)).then(|| (key, value.to_stored(&FieldKind::Any)))
            });
            Data::from_iter(kept)
        };
        let of_entry = |entry: &ScriptEntry| {
            entry.live.get().map(|live| data_of(live.table(), &|key| is_beside_fields(entry, key))).unwrap_or_default()
        };
        let scripts = objects.iter().filter_map(|&object| Some((object, world.get::<Script>(object)?)));
        let objects = scripts.map(|(object, script)| (object, script.entries.iter().map(of_entry).collect())).collect();
        SavedScripts { shared: data_of(&self.bound().shared, &|_| true), objects }
    }

    /// Restores the saved data of scripts, which have already run `start` again.
    pub fn restore(&self, saved: &SavedScripts) -> Result {
        let put_back = || -> Outcome {
            self.fill(&self.bound().shared, &saved.shared, |_| true)?;
            for (object, all) in &saved.objects {
                // Running `start` again may have added a script that the object already has.
                self.lent().get_mut::<Script>(*object).into_iter().for_each(|it| it.entries.truncate(all.len().max(1)));
                for (place, data) in all.iter().enumerate() {
                    let Some(instance) = self.instance_at(*object, place) else { continue };
                    let world = self.lent();
                    let Some(entry) = world.get::<Script>(*object).and_then(|it| it.entries.get(place)) else {
                        continue;
                    };
                    self.fill(&instance.table, data, |key| is_beside_fields(entry, key))?;
                    for field in entry.file().get().fields() {
                        let value = entry.given.get(&field.name).unwrap_or(&field.default);
                        if FieldValue::read(&instance.table.raw_get(field.name.as_str())?).as_ref() != Ok(value) {
                            put(&instance.table, field.name.as_str().into_lua(&self.lua)?, value.to_luau(&self.lua)?)?;
                        }
                    }
                }
            }
            Ok(())
        };
        self.outermost(put_back).map_err(Error::from)
    }

    fn fill(&self, table: &Table, data: &Data, is_data: impl Fn(&str) -> bool) -> Outcome {
        let now = BTreeMap::from_iter(plain_entries(table).filter(|(key, _)| is_data(key)));
        now.keys().filter(|key| !data.contains_key(*key)).try_for_each(|key| table.raw_remove(key.as_str()))?;
        for (key, stored) in data {
            let value = FieldValue::from_stored(stored, &FieldKind::Any, &FieldValue::Nil)?;
            if now.get(key) != Some(&value) {
                put(table, key.as_str().into_lua(&self.lua)?, value.to_luau(&self.lua)?)?;
            }
        }
        Ok(())
    }
}

impl SavedScripts {
    pub fn objects(&self) -> impl Iterator<Item = GameObject> {
        self.objects.iter().map(|(object, _)| *object)
    }
}
