//! The `script` component.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use indexmap::IndexMap;
use orogen_core::reflect::Value;
use orogen_core::{Behaviour, Collision, Error, GameObject, Handle, Object, Reflect, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

use crate::field::{FieldValue, ScriptField, record};
use crate::file::ScriptFile;
use crate::system;
use crate::vm::InstanceHandle;

/// The Luau scripts of an object. They run after the Rust behaviours of each phase.
///
/// While a script runs, its fields live in its Luau table. Saving the scene or cloning the object takes their current
/// values.
#[derive(Clone, Deserialize, JsonSchema, Reflect)]
#[serde(try_from = "Written")]
#[schemars(with = "Written")]
pub struct Script {
    /// Never empty.
    pub(crate) entries: Vec<ScriptEntry>,
}

/// One of the scripts of a [`Script`] component, with its fields.
pub struct ScriptEntry {
    file: Handle<ScriptFile>,
    /// The fields that the scene file or Rust code has set.
    pub(crate) given: BTreeMap<String, FieldValue>,
    pub(crate) live: OnceLock<InstanceHandle>,
}

impl Script {
    /// The most scripts on one object.
    pub const MAX_SCRIPTS: usize = 32;

    /// One script, with its defaults.
    pub fn new(file: impl Into<Handle<ScriptFile>>) -> Self {
        Self { entries: vec![ScriptEntry { file: file.into(), given: BTreeMap::new(), live: OnceLock::new() }] }
    }

    /// [`set_field`](Self::set_field), for chaining.
    pub fn with(mut self, field: &str, value: impl Into<FieldValue>) -> Result<Self> {
        self.set_field(field, value).map(|()| self)
    }

    /// Returns this component with the scripts of `other` appended, so that they run after its own.
    pub fn and(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self
    }

    /// Its scripts, in order.
    pub fn entries(&self) -> &[ScriptEntry] {
        &self.entries
    }

    /// Its scripts, to set their fields.
    pub fn entries_mut(&mut self) -> &mut [ScriptEntry] {
        &mut self.entries
    }

    /// [`ScriptEntry::field`] of the first script that has such a field.
    pub fn field(&self, name: &str) -> Option<FieldValue> {
        self.entries.iter().find_map(|entry| entry.field(name))
    }

    /// [`ScriptEntry::set_field`] of the first script that has such a field.
    pub fn set_field(&mut self, name: &str, value: impl Into<FieldValue>) -> Result {
        let owner = self.entries.iter().position(|entry| entry.file.get().field(name).is_ok());
        self.entries[owner.unwrap_or(0)].set_field(name, value)
    }
}

impl ScriptEntry {
    /// The file, which lists the fields and their kinds.
    pub fn file(&self) -> &Handle<ScriptFile> {
        &self.file
    }

    /// Returns a field's current value, or any other plain data that the running script stores under this key.
    pub fn field(&self, name: &str) -> Option<FieldValue> {
        match self.live.get() {
            Some(live) => live.read(name).ok().filter(|it| !it.is_nil() || self.file.get().field(name).is_ok()),
            None => self.given.get(name).cloned().or_else(|| Some(self.file.get().field(name).ok()?.default.clone())),
        }
    }

    /// Sets a field. It is an error if the script has no field of this name and kind.
    pub fn set_field(&mut self, name: &str, value: impl Into<FieldValue>) -> Result {
        let (file, value) = (self.file.get(), value.into());
        let kind = &file.field(name).map_err(Error::new)?.kind;
        if !kind.fits(&value) {
            return Err(Error::new(format!("field `{name}` of script `{}` holds {kind}", file.name())));
        }
        self.live.get().map_or(Ok(()), |live| live.write(name, &value))?;
        self.given.insert(name.to_owned(), value);
        Ok(())
    }

    /// Returns the value that a saved scene should hold for a field, if any. The error says why it could not be loaded
    /// again.
    fn to_save(&self, field: &ScriptField) -> Result<Option<FieldValue>, String> {
        let Some(live) = self.live.get() else {
            return Ok(self.given.get(&field.name).filter(|value| field.kind.fits(value)).cloned());
        };
        let value = live.read(&field.name)?;
        if !field.kind.fits(&value) {
            return Err(format!("something other than {}", field.kind));
        }
        let is_default = value == field.default || (value.is_nil() && field.default.is_nil());
        Ok((!is_default || self.given.contains_key(&field.name)).then_some(value))
    }

    fn written(&self) -> WrittenEntry {
        let mut fields = IndexMap::new();
        for field in self.file.get().fields() {
            if let Ok(Some(value)) = self.to_save(field) {
                fields.insert(field.name.clone(), value.to_stored(&field.kind));
            }
        }
        WrittenEntry { file: self.file.clone(), fields }
    }

    fn read(WrittenEntry { file, fields }: WrittenEntry) -> Result<Self, String> {
        let (known, mut given, mut faults) = (file.get(), BTreeMap::new(), Vec::new());
        for (name, stored) in fields {
            let value = known.field(&name).and_then(|field| {
                FieldValue::from_stored(&stored, &field.kind, &field.default)
                    .map_err(|why| format!("field `{name}` of script `{}`: {why}", known.name()))
            });
            match value {
                Ok(value) => drop(given.insert(name, value)),
                Err(fault) => faults.push(fault),
            }
        }
        if faults.is_empty() { Ok(Self { file, given, live: OnceLock::new() }) } else { Err(faults.join(" Also, ")) }
    }
}

/// The clone has not started, and has the current values of the fields.
impl Clone for ScriptEntry {
    fn clone(&self) -> Self {
        let file = self.file.get();
        let given = file.fields().iter().filter_map(|field| Some((field.name.clone(), self.to_save(field).ok()??)));
        Self { file: self.file.clone(), given: given.collect(), live: OnceLock::new() }
    }
}

fn tell(me: &mut Object, callback: &'static str, collision: &Collision) {
    let Collision { other, other_collider, collider, scatter, point, normal, speed } = *collision;
    let collision = record([
        ("other", other.into()),
        ("other_collider", other_collider.into()),
        ("collider", collider.into()),
        ("scatter", FieldValue::place(scatter)),
        ("point", point.into()),
        ("normal", normal.into()),
        ("speed", speed.into()),
    ]);
    let object = me.id();
    system::send_later(me.world, object, callback, vec![other.into(), collision]);
}

impl Behaviour for Script {
    fn start(&mut self, me: &mut Object) {
        // Deferred: during this call the component is lifted out of the world, so its scripts could not find each
        // other.
        system::start_later(me);
    }

    fn on_collision_enter(&mut self, me: &mut Object, collision: &Collision) {
        tell(me, "on_collision_enter", collision);
    }

    fn on_collision_exit(&mut self, me: &mut Object, collision: &Collision) {
        tell(me, "on_collision_exit", collision);
    }

    fn on_trigger_enter(&mut self, me: &mut Object, collision: &Collision) {
        tell(me, "on_trigger_enter", collision);
    }

    fn on_trigger_exit(&mut self, me: &mut Object, collision: &Collision) {
        tell(me, "on_trigger_exit", collision);
    }

    fn on_destroy(&mut self, me: &mut Object) {
        system::stop(me.world, self.entries.iter_mut().filter_map(|entry| entry.live.get()));
    }

    fn check(&self) -> Result<(), String> {
        if self.entries.len() > Self::MAX_SCRIPTS {
            return Err(format!("an object has at most {} scripts", Self::MAX_SCRIPTS));
        }
        for entry in &self.entries {
            let file = entry.file.get();
            for field in file.fields() {
                entry.to_save(field).map_err(|found| {
                    format!(
                        "field `{}` of script `{}` holds {found}, which cannot be saved; to leave it out, begin its name with `_`",
                        field.name,
                        file.name()
                    )
                })?;
            }
        }
        Ok(())
    }
}

/// A Luau script, with any others that the object has.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Script")]
struct Written {
    /// A `.luau` file that returns a table.
    file: Handle<ScriptFile>,
    /// Values in place of the defaults in that table. An object is written as its id.
    #[serde(default)]
    #[schemars(schema_with = "fields_schema")]
    fields: IndexMap<String, Value>,
    /// More scripts, which run after it. Default: none.
    #[serde(default)]
    #[schemars(extend("default" = []))]
    also: Vec<WrittenEntry>,
}

/// One more script on an object.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OtherScript")]
struct WrittenEntry {
    /// A `.luau` file that returns a table.
    file: Handle<ScriptFile>,
    /// Values in place of the defaults in that table. An object is written as its id.
    #[serde(default)]
    #[schemars(schema_with = "fields_schema")]
    fields: IndexMap<String, Value>,
}

/// The schema of `fields`: any value. It mentions objects so that cloning remaps their references into the clone.
fn fields_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "additionalProperties": {"anyOf": [generator.subschema_for::<GameObject>(), true]},
        "default": {}
    })
}

impl TryFrom<Written> for Script {
    type Error = String;

    fn try_from(Written { file, fields, also }: Written) -> Result<Self, String> {
        let entries = [WrittenEntry { file, fields }].into_iter().chain(also).map(ScriptEntry::read);
        Ok(Self { entries: entries.collect::<Result<_, _>>()? })
    }
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut also: Vec<_> = self.entries.iter().map(ScriptEntry::written).collect();
        let WrittenEntry { file, fields } = also.remove(0);
        Written { file, fields, also }.serialize(serializer)
    }
}
