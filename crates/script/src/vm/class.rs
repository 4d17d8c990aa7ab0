//! What the instances of one script share: its table, and the defaults in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use mlua::{Table, Value};
use orogen_core::{Handle, Problem, Result};

use super::Vm;
use super::phases::meant_callback;
use crate::fault::{Outcome, at};
use crate::field::{Declared, FieldValue, MAX_DEPTH, ScriptField};
use crate::lock::lock;
use crate::module::Module;
use crate::values::{held, kind_of};

type Defaults = BTreeMap<String, Value>;

pub(crate) struct Class {
    pub file: PathBuf,
    /// Its name in the profile.
    pub label: &'static str,
    /// The metatable of every instance, so that a reload changes them all at once.
    pub metatable: Table,
    /// Copies of the defaults, made before any instance could change them.
    pub defaults: Mutex<Defaults>,
    /// Whether one instance exceeded a limit. That stops all instances, as they would do the same.
    pub is_stopped: AtomicBool,
    /// The names that `send` found no method for, and that have already been checked for typos.
    pub missed: Mutex<BTreeSet<String>>,
}

/// A class, with the table and the defaults of its reloaded file.
pub(super) type ReloadedClass = (Arc<Class>, Table, Defaults);

impl Vm {
    pub(super) fn class(&self, source: &Handle<Module>) -> Outcome<Arc<Class>> {
        let file = &source.get().file;
        if let Some(class) = lock(&self.instances).classes.get(file) {
            return Ok(class.clone());
        }
        let (table, defaults) = self.defaults(file, self.load(source)?)?;
        let metatable = self.lua.create_table_from([("__index", table)])?;
        let (is_stopped, missed) = Default::default();
        let label = crate::debug::Profiler::label(self.chunks.name(file));
        let class =
            Arc::new(Class { file: file.clone(), label, metatable, defaults: defaults.into(), is_stopped, missed });
        lock(&self.instances).classes.insert(file.clone(), class.clone());
        Ok(class)
    }

    /// Returns a script's fields, and every file that its top level loads.
    pub fn describe(&self, source: &Handle<Module>) -> Result<(Vec<ScriptField>, Vec<Handle<Module>>)> {
        let file = &source.get().file;
        let table = self.outermost(|| script_table(file, self.load(source)?))?;
        let (mut fields, members) = (Vec::new(), members(&table));
        for (name, value) in members.clone() {
            if let Some(meant) = value.as_function().and_then(|_| meant_callback(&name, |it| members.contains_key(it)))
            {
                let message = format!("the engine never calls `{name}`; did you mean `{meant}`?");
                let line = value.as_function().and_then(|function| function.info().line_defined);
                self.assets.warn(at(Problem::new(message), Some((file.clone(), line.unwrap_or(1)))));
            }
            if let (Ok(default), false) = (FieldValue::read(&value), name.starts_with('_') || self.is_shared(&value)) {
                let kind = held(&value).map_or_else(|| default.kind(), Declared::kind);
                fields.push(ScriptField { name, kind, default });
            }
        }
        Ok((fields, lock(&self.modules).loaded.values().map(|loaded| loaded.source.clone()).collect()))
    }

    fn defaults(&self, file: &Path, returned: Value) -> Outcome<(Table, Defaults)> {
        let table = script_table(file, returned)?;
        let mut defaults = Defaults::new();
        for (name, value) in members(&table).into_iter().filter(|(_, value)| !value.is_function()) {
            defaults.insert(name.clone(), self.copy(&value)?);
            // Remove the `field.object()` marker. An instance whose field is nil would otherwise inherit it.
            for owner in lineage(&table).filter(|_| held(&value) == Some(Declared::Object)) {
                let was_frozen = owner.is_readonly();
                owner.set_readonly(false);
                owner.raw_set(name.as_str(), Value::Nil)?;
                owner.set_readonly(was_frozen);
            }
        }
        Ok((table, defaults))
    }

    /// Whether instances share a table instead of copying it: it is frozen, or is the value of a module.
    fn is_shared(&self, value: &Value) -> bool {
        let is_module = || lock(&self.modules).loaded.values().any(|loaded| loaded.value == *value);
        value.as_table().is_some_and(|table| table.is_readonly() || is_module())
    }

    /// Returns a deep copy of a default, for one instance.
    pub(super) fn copy(&self, value: &Value) -> Outcome<Value> {
        self.copy_below(value, 0, &mut BTreeMap::new())
    }

    /// `copies` is an ordered map, because the order in which mlua's references are dropped affects the garbage
    /// collector.
    fn copy_below(&self, value: &Value, depth: usize, copies: &mut BTreeMap<usize, Table>) -> Outcome<Value> {
        let table = match (value, held(value)) {
            (_, Some(Declared::Object)) => return Ok(Value::Nil),
            (_, Some(Declared::Objects)) => return Ok(Value::Table(self.lua.create_table()?)),
            (Value::Buffer(buffer), _) => return Ok(Value::Buffer(self.lua.create_buffer(buffer.to_vec())?)),
            (Value::Table(table), _) if !self.is_shared(value) => table,
            _ => return Ok(value.clone()),
        };
        if let Some(copy) = copies.get(&table.to_pointer().addr()) {
            return Ok(Value::Table(copy.clone()));
        } else if depth > MAX_DEPTH {
            return Err(format!("a default has tables more than {MAX_DEPTH} deep").into());
        }
        let copy = self.lua.create_table_with_capacity(table.raw_len(), 0)?;
        copies.insert(table.to_pointer().addr(), copy.clone());
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair?;
            copy.raw_set(key, self.copy_below(&value, depth + 1, copies)?)?;
        }
        copy.set_metatable(table.metatable())?;
        Ok(Value::Table(copy))
    }

    pub(super) fn remake_classes(&self, files: &BTreeSet<PathBuf>) -> Outcome<Vec<ReloadedClass>> {
        let classes: Vec<_> =
            files.iter().filter_map(|file| lock(&self.instances).classes.get(file).cloned()).collect();
        let remake = |class: Arc<Class>| {
            let returned = lock(&self.modules).loaded[&class.file].value.clone();
            self.defaults(&class.file, returned).map(|(table, defaults)| (class, table, defaults))
        };
        classes.into_iter().map(remake).collect()
    }

    /// Switches instances to their reloaded code. A field that is still at its default, and was not set by the scene,
    /// takes the new default. Other fields are kept.
    pub(super) fn adopt(&self, classes: Vec<ReloadedClass>) {
        let (instances, mut reloaded) = (lock(&self.instances).all(), Vec::new());
        for (class, table, defaults) in classes {
            lock(&class.missed).clear();
            let old = std::mem::replace(&mut *lock(&class.defaults), defaults.clone());
            let outcome = self.outermost(|| {
                class.metatable.raw_set("__index", table)?;
                for instance in instances.iter().filter(|instance| Arc::ptr_eq(&instance.class, &class)) {
                    for (name, default) in defaults.iter().filter(|(name, _)| !instance.given.contains(name)) {
                        let now: Value = instance.table.raw_get(name.as_str())?;
                        let is_unchanged = old.get(name).map_or(now.is_nil(), |old| is_same(old, &now));
                        // Don't replace a table with an equal one, as other code may hold a reference to it.
                        if is_unchanged && !is_same(&now, default) {
                            instance.table.raw_set(name.as_str(), self.copy(default)?)?;
                        }
                    }
                    reloaded.push(instance.clone());
                }
                Ok(())
            });
            outcome.unwrap_or_else(|problem| self.lent().fail(problem.into()));
        }
        // Restart every class, as the error that stopped a script may have been in any file that it called.
        lock(&self.instances).classes.values().for_each(|class| class.is_stopped.store(false, Relaxed));
        self.resume_all(&reloaded);
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    a == b || FieldValue::read(a).is_ok_and(|a| Ok(a) == FieldValue::read(b))
}

fn script_table(file: &Path, returned: Value) -> Outcome<Table> {
    let message = format!("a script ends by returning its table, and this one returns {}", kind_of(&returned));
    Ok(returned.as_table().cloned().ok_or_else(|| at(Problem::new(message), Some((file.to_owned(), 1))))?)
}

/// A table, and those that it inherits from.
fn lineage(table: &Table) -> impl Iterator<Item = Table> {
    let base = |table: &Table| table.metatable()?.raw_get::<Table>("__index").ok();
    std::iter::successors(Some(table.clone()), base).take(MAX_DEPTH)
}

pub(super) fn members(table: &Table) -> BTreeMap<String, Value> {
    let mut members = BTreeMap::new();
    for owner in lineage(table) {
        for (key, value) in owner.pairs::<Value, Value>().flatten() {
            let name = key.as_string().map(|key| key.to_string_lossy());
            if let Some(name) = name.filter(|name| !name.starts_with("__") && name != "object") {
                members.entry(name).or_insert(value);
            }
        }
    }
    members
}
