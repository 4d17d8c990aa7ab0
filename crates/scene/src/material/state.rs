//! A piece of GPU state that is a material's own, or shared by name.

use std::borrow::Cow;

use orogen_core::reflect::{Field, Form, Key, Reflect, Value};
use orogen_core::{Asset, Handle};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A rasterizer, depth or blend state.
pub trait StateKind: Asset + Copy + Default + PartialEq + Serialize + DeserializeOwned + JsonSchema {}

/// A material's own state, or one that it shares. Both a state and a handle to one convert to it.
#[derive(Clone, Debug, PartialEq)]
pub enum State<T: StateKind> {
    /// Written out in the material.
    Own(T),
    /// Written as a name. Editing it changes every material that has it.
    Shared(Handle<T>),
}

impl<T: StateKind> State<T> {
    /// The state as it is now.
    pub fn get(&self) -> T {
        match self {
            Self::Own(state) => *state,
            Self::Shared(handle) => *handle.get(),
        }
    }

    /// Changes the state, for all its users if it is shared.
    pub fn edit(&mut self, change: impl FnOnce(&mut T)) {
        match self {
            Self::Own(state) => change(state),
            Self::Shared(handle) => handle.edit(change),
        }
    }

    /// The handle, if it is shared.
    pub fn shared(&self) -> Option<&Handle<T>> {
        if let Self::Shared(handle) = self { Some(handle) } else { None }
    }
}

impl<T: StateKind> Default for State<T> {
    fn default() -> Self {
        Self::Own(T::default())
    }
}

impl<T: StateKind> From<T> for State<T> {
    fn from(state: T) -> Self {
        Self::Own(state)
    }
}

impl<T: StateKind> From<Handle<T>> for State<T> {
    fn from(handle: Handle<T>) -> Self {
        Self::Shared(handle)
    }
}

impl<T: StateKind> From<&Handle<T>> for State<T> {
    fn from(handle: &Handle<T>) -> Self {
        Self::Shared(handle.clone())
    }
}

impl<T: StateKind> Serialize for State<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Shared(handle) => handle.serialize(serializer),
            Self::Own(state) => match T::BUILT_IN.iter().find(|(_, make)| make() == *state) {
                Some((name, _)) => serializer.serialize_str(name),
                None => state.serialize(serializer),
            },
        }
    }
}

impl<'de, T: StateKind> Deserialize<'de> for State<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        // A built-in name is short for its value, so editing the state changes this material alone.
        let state = match T::BUILT_IN.iter().find(|(name, _)| value.as_str() == Some(*name)) {
            Some((_, make)) => Ok(Self::Own(make())),
            None if !value.has_parts() => Handle::deserialize(&value).map(Self::Shared),
            None => T::deserialize(&value).map(Self::Own),
        };
        state.map_err(de::Error::custom)
    }
}

impl<T: StateKind + Reflect> Reflect for State<T> {
    fn form(&self) -> Form<'_> {
        match self {
            Self::Own(state) if T::BUILT_IN.iter().all(|(_, make)| make() != *state) => Form::Record,
            _ => Form::Whole,
        }
    }

    fn field(&self, key: Key) -> Option<&dyn Field> {
        if let Self::Own(inner) = self { inner.field(key) } else { None }
    }

    fn field_mut(&mut self, key: Key) -> Option<&mut dyn Field> {
        if let Self::Own(inner) = self { inner.field_mut(key) } else { None }
    }
}

impl<T: StateKind> JsonSchema for State<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}OrName", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut name = generator.subschema_for::<Handle<T>>();
        if !T::BUILT_IN.is_empty() {
            name.insert("examples".into(), T::BUILT_IN.iter().map(|(name, _)| *name).collect());
        }
        json_schema!({"anyOf": [name, generator.subschema_for::<T>()]})
    }
}
