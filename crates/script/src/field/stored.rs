//! Fields in the form that scene files and saved games hold.
//!
//! A value whose type follows from the field's kind is written as plain JSON. Otherwise, a type that JSON lacks is
//! written as an object with one tag key, such as `{"$vector": [0, 1, 0]}`.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use orogen_core::links::Reference;
use orogen_core::reflect::{Value, shortest};
use orogen_scene::Color;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use super::{FieldKind, FieldValue};

fn parsed<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| error.to_string())
}

/// The start of a value, for a message.
fn shown(value: &Value) -> String {
    match value {
        Value::Reference(reference) => reference.to_string(),
        other => format!("{:.40}", other.to_json().unwrap_or_default().to_string()),
    }
}

impl FieldKind {
    pub(crate) fn schema(&self) -> serde_json::Value {
        match self {
            Self::Any => json!({}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Number => json!({"type": "number"}),
            Self::String => json!({"type": "string"}),
            Self::Vector => schemars::schema_for!([f32; 3]).into(),
            Self::Color => schemars::schema_for!(Color).into(),
            Self::Object => schemars::schema_for!(GameObject).into(),
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            Self::Table(kinds) => {
                let properties: Map<_, _> = kinds.iter().map(|(key, kind)| (key.clone(), kind.schema())).collect();
                json!({"type": "object", "properties": properties})
            }
        }
    }
}

impl FieldValue {
    /// Converts one of the engine's settings, such as the player's bindings, to data that a script can put in a saved
    /// game.
    pub(crate) fn of_setting(setting: &impl Serialize) -> Self {
        Self::from_stored(&Value::of(setting).unwrap_or_default(), &FieldKind::Any, &Self::Nil).unwrap_or_default()
    }

    /// The inverse of `of_setting`. Luau cannot tell an empty map from an empty list, so both are read as an empty map,
    /// as is `nil`.
    pub(crate) fn to_setting<T: DeserializeOwned>(&self) -> Result<T, String> {
        let is_empty = self.is_nil() || *self == Self::List(Vec::new());
        parsed(&if is_empty { Value::Table(Vec::new()) } else { self.to_stored(&FieldKind::Any) })
    }

    pub(crate) fn to_stored(&self, kind: &FieldKind) -> Value {
        let tag = |tag: &'static str, value: Value| Value::Table(vec![(tag.into(), value)]);
        let tagged = |name, value: Value| if *kind == FieldKind::Any { tag(name, value) } else { value };
        let number =
            |it: f64| if it.is_finite() { Value::of_number(it) } else { tag("$number", it.to_string().into()) };
        let numbers = |all: &[f32]| Value::List(all.iter().map(|&it| number(shortest(it))).collect());
        let any = |value: &Self| value.to_stored(&FieldKind::Any);
        let pairs = |all: Vec<[Value; 2]>| {
            tag("$pairs", Value::List(all.into_iter().map(|it| Value::List(it.into())).collect()))
        };
        match (self, kind) {
            (Self::Nil, _) => Value::Nil,
            (Self::Boolean(truth), _) => Value::Bool(*truth),
            (Self::Number(it), _) => number(*it),
            (Self::String(text), _) => text.clone().into(),
            (Self::Vector(vector), _) => tagged("$vector", numbers(&vector.to_array())),
            (Self::Rotation(turn), _) => tagged("$rotation", numbers(&turn.to_array())),
            (Self::Color(color), _) => tagged("$color", Value::of(color).unwrap_or_default()),
            (Self::Object(object), _) => tagged("$object", Reference::Object(*object).into()),
            (Self::List(_), FieldKind::Table(_)) => Self::Table(Default::default()).to_stored(kind),
            (Self::List(all), FieldKind::List(kind)) => Value::List(all.iter().map(|it| it.to_stored(kind)).collect()),
            (Self::List(all), _) => Value::List(all.iter().map(any).collect()),
            (Self::Table(all), FieldKind::Table(kinds)) => {
                // Write a missing key as nil. If it were left out, it would load with its default.
                let listed =
                    kinds.iter().map(|(key, kind)| (key, all.get(key).map_or(Value::Nil, |it| it.to_stored(kind))));
                let others = all.iter().filter(|(key, _)| !kinds.contains_key(*key)).map(|(key, it)| (key, any(it)));
                Value::Table(listed.chain(others).map(|(key, value)| (key.clone().into(), value)).collect())
            }
            (Self::Table(all), _) if all.keys().any(|key| key.starts_with('$')) => {
                pairs(all.iter().map(|(key, value)| [key.clone().into(), any(value)]).collect())
            }
            (Self::Table(all), _) => Value::Table(all.iter().map(|(key, it)| (key.clone().into(), any(it))).collect()),
            (Self::Pairs(all), _) => pairs(all.iter().map(|(key, value)| [any(key), any(value)]).collect()),
        }
    }

    /// Reads a stored value. A table takes the keys that `value` lacks from `default`.
    pub(crate) fn from_stored(value: &Value, kind: &FieldKind, default: &Self) -> Result<Self, String> {
        let items = |all: &[Value], kind| -> Result<Vec<_>, String> {
            let item =
                |(at, item)| Self::from_stored(item, kind, &Self::Nil).map_err(|why| format!("item {at}: {why}"));
            (1..).zip(all).map(item).collect()
        };
        let numbers = |all: &[Value]| -> Result<Vec<f32>, String> {
            Ok(items(all, &FieldKind::Number)?.iter().filter_map(Self::as_number).map(|it| it as f32).collect())
        };
        let tag = if let [(tag, inner)] = value.entries() { tag.as_str().zip(Some(inner)) } else { None };
        Ok(match (kind, value, tag) {
            (FieldKind::Any, Value::Nil, _) => Self::Nil,
            (FieldKind::Any | FieldKind::Boolean, Value::Bool(truth), _) => (*truth).into(),
            (FieldKind::Any | FieldKind::Number, _, _) if let Some(number) = value.as_number() => number.into(),
            (FieldKind::Any | FieldKind::Number, _, Some(("$number", Value::Text(text)))) => {
                text.parse::<f64>().map_err(|_| "`$number` is `inf`, `-inf` or `NaN`")?.into()
            }
            (FieldKind::Any | FieldKind::String, Value::Text(text), _) => text.as_ref().into(),
            (FieldKind::Vector, Value::List(all), _) if all.len() == 3 => Vec3::from_slice(&numbers(all)?).into(),
            (FieldKind::Color, Value::List(_) | Value::Text(_), _) => parsed::<Color>(value)?.into(),
            (FieldKind::Object, Value::Nil | Value::Text(_), _) => parsed::<GameObject>(value)?.into(),
            (FieldKind::Any | FieldKind::Object, Value::Reference(Reference::Object(object)), _) => (*object).into(),
            (FieldKind::List(kind), Value::List(all), _) => Self::List(items(all, kind)?),
            (FieldKind::Any, Value::List(all), _) => Self::List(items(all, kind)?),
            (FieldKind::Any, _, Some(("$vector", inner))) => Self::from_stored(inner, &FieldKind::Vector, default)?,
            (FieldKind::Any, _, Some(("$color", inner))) => Self::from_stored(inner, &FieldKind::Color, default)?,
            (FieldKind::Any, _, Some(("$object", inner))) => Self::from_stored(inner, &FieldKind::Object, default)?,
            (FieldKind::Any, _, Some(("$rotation", Value::List(all)))) if all.len() == 4 => {
                let turn = Quat::from_slice(&numbers(all)?);
                turn.is_normalized().then_some(turn).ok_or("a `$rotation` has a length of 1")?.into()
            }
            (FieldKind::Any, _, Some(("$pairs", inner))) => {
                let pair = |pair: &[Value; 2]| match <[Self; 2]>::try_from(items(pair, kind)?) {
                    Ok([key, value]) if key != Self::Nil => Ok((key, value)),
                    _ => Err("a key cannot be null".to_owned()),
                };
                Self::Pairs(parsed::<Vec<_>>(inner)?.iter().map(pair).collect::<Result<_, _>>()?)
            }
            (FieldKind::Any | FieldKind::Table(_), Value::Table(given), _) => {
                let (kinds, mut all) = match (kind, default) {
                    (FieldKind::Table(kinds), Self::Table(defaults)) => (Some(kinds), defaults.clone()),
                    (FieldKind::Table(kinds), _) => (Some(kinds), BTreeMap::new()),
                    _ => (None, BTreeMap::new()),
                };
                for (key, inner) in given {
                    let key = key.as_str().unwrap_or_default();
                    let default = all.remove(key).unwrap_or_default();
                    if *inner != Value::Nil {
                        let kind = kinds.and_then(|kinds| kinds.get(key)).unwrap_or(&FieldKind::Any);
                        let field =
                            Self::from_stored(inner, kind, &default).map_err(|why| format!("`{key}`: {why}"))?;
                        all.insert(key.to_owned(), field);
                    }
                }
                Self::Table(all)
            }
            (FieldKind::Vector, ..) => return Err(format!("expected three numbers, found {}", shown(value))),
            (FieldKind::Object, ..) => return Err(format!("expected an object's id, found {}", shown(value))),
            _ => return Err(format!("expected {kind}, found {}", shown(value))),
        })
    }
}
