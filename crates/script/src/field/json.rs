//! Fields to and from JSON, under the current [`links`](orogen_core::links).
//!
//! Where a field's kind tells what a value is, it is written plainly. Elsewhere, what JSON has no type
//! for is an object with one key, such as `{"$vector": [0, 1, 0]}`.

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use orogen_scene::Color;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{FieldKind, FieldValue};

/// With the shortest digits that give the same `f32`: 0.1, not 0.10000000149011612.
pub(crate) fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}

/// A whole number is written without a point, as fields that count need it. `None` if it is not finite.
pub(crate) fn number_json(number: f64) -> Option<Value> {
    let is_whole = number.fract() == 0.0 && number.abs() < 9e15;
    number.is_finite().then(|| if is_whole { (number as i64).into() } else { number.into() })
}

fn parsed<T: DeserializeOwned>(json: &Value) -> Result<T, String> {
    T::deserialize(json).map_err(|error| error.to_string())
}

impl FieldKind {
    pub(crate) fn schema(&self) -> Value {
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
    /// A map of the engine's, such as the player's bindings, for a script to put in a saved game.
    pub(crate) fn of_setting(setting: &impl Serialize) -> Self {
        let json = serde_json::to_value(setting).unwrap_or_default();
        Self::from_json(&json, &FieldKind::Any, &Self::Nil).unwrap_or_default()
    }

    /// The inverse. Luau cannot tell an empty map from an empty list, and `nil` is empty too.
    pub(crate) fn to_setting<T: DeserializeOwned>(&self) -> Result<T, String> {
        let is_empty = self.is_nil() || *self == Self::List(Vec::new());
        parsed(&if is_empty { json!({}) } else { self.to_json(&FieldKind::Any).map_err(|error| error.to_string())? })
    }

    pub(crate) fn to_json(&self, kind: &FieldKind) -> serde_json::Result<Value> {
        let tagged = |tag: &str, json: Value| if *kind == FieldKind::Any { json!({tag: json}) } else { json };
        let number = |number: f64| number_json(number).unwrap_or_else(|| json!({"$number": number.to_string()}));
        let numbers = |all: &[f32]| all.iter().map(|&it| number(short(it))).collect();
        let any = |value: &Self| value.to_json(&FieldKind::Any);
        let pairs = |all: serde_json::Result<Vec<[Value; 2]>>| Ok(json!({"$pairs": all?}));
        Ok(match (self, kind) {
            (Self::Nil, _) => Value::Null,
            (Self::Boolean(truth), _) => (*truth).into(),
            (Self::Number(it), _) => number(*it),
            (Self::String(text), _) => text.as_str().into(),
            (Self::Vector(vector), _) => tagged("$vector", numbers(&vector.to_array())),
            (Self::Rotation(turn), _) => tagged("$rotation", numbers(&turn.to_array())),
            (Self::Color(color), _) => tagged("$color", serde_json::from_str(&serde_json::to_string(color)?)?),
            (Self::Object(object), _) => tagged("$object", serde_json::to_value(object)?),
            (Self::List(_), FieldKind::Table(_)) => Self::Table(Default::default()).to_json(kind)?,
            (Self::List(all), FieldKind::List(kind)) => {
                all.iter().map(|it| it.to_json(kind)).collect::<Result<_, _>>()?
            }
            (Self::List(all), _) => all.iter().map(any).collect::<Result<_, _>>()?,
            (Self::Table(all), FieldKind::Table(kinds)) => {
                // A key that is left out would come back with its default.
                let mut map: Map<_, _> = kinds.keys().map(|key| (key.clone(), Value::Null)).collect();
                for (key, value) in all {
                    map.insert(key.clone(), value.to_json(kinds.get(key).unwrap_or(&FieldKind::Any))?);
                }
                map.into()
            }
            (Self::Table(all), _) if all.keys().any(|key| key.starts_with('$')) => {
                pairs(all.iter().map(|(key, value)| Ok([key.as_str().into(), any(value)?])).collect())?
            }
            (Self::Table(all), _) => {
                all.iter().map(|(key, value)| Ok((key.clone(), any(value)?))).collect::<serde_json::Result<_>>()?
            }
            (Self::Pairs(all), _) => pairs(all.iter().map(|(key, value)| Ok([any(key)?, any(value)?])).collect())?,
        })
    }

    /// A table takes the keys that `json` lacks from `default`.
    pub(crate) fn from_json(json: &Value, kind: &FieldKind, default: &Self) -> Result<Self, String> {
        let items = |all: &[Value], kind| -> Result<Vec<_>, String> {
            let item = |(at, item)| Self::from_json(item, kind, &Self::Nil).map_err(|why| format!("item {at}: {why}"));
            (1..).zip(all).map(item).collect()
        };
        let numbers = |all: &[Value]| -> Result<Vec<f32>, String> {
            Ok(items(all, &FieldKind::Number)?.iter().filter_map(Self::as_number).map(|it| it as f32).collect())
        };
        let tag = json.as_object().filter(|map| map.len() == 1).and_then(|map| map.iter().next());
        Ok(match (kind, json, tag.map(|(tag, json)| (tag.as_str(), json))) {
            (FieldKind::Any, Value::Null, _) => Self::Nil,
            (FieldKind::Any | FieldKind::Boolean, Value::Bool(truth), _) => (*truth).into(),
            (FieldKind::Any | FieldKind::Number, Value::Number(_), _) => parsed::<f64>(json)?.into(),
            (FieldKind::Any | FieldKind::Number, _, Some(("$number", Value::String(text)))) => {
                text.parse::<f64>().map_err(|_| "`$number` is `inf`, `-inf` or `NaN`")?.into()
            }
            (FieldKind::Any | FieldKind::String, Value::String(text), _) => text.as_str().into(),
            (FieldKind::Vector, Value::Array(all), _) if all.len() == 3 => Vec3::from_slice(&numbers(all)?).into(),
            (FieldKind::Color, Value::Array(_) | Value::String(_), _) => parsed::<Color>(json)?.into(),
            (FieldKind::Object, Value::Null | Value::String(_), _) => parsed::<GameObject>(json)?.into(),
            (FieldKind::List(kind), Value::Array(all), _) => Self::List(items(all, kind)?),
            (FieldKind::Any, Value::Array(all), _) => Self::List(items(all, kind)?),
            (FieldKind::Any, _, Some(("$vector", json))) => Self::from_json(json, &FieldKind::Vector, default)?,
            (FieldKind::Any, _, Some(("$color", json))) => Self::from_json(json, &FieldKind::Color, default)?,
            (FieldKind::Any, _, Some(("$object", json))) => Self::from_json(json, &FieldKind::Object, default)?,
            (FieldKind::Any, _, Some(("$rotation", Value::Array(all)))) if all.len() == 4 => {
                let turn = Quat::from_slice(&numbers(all)?);
                turn.is_normalized().then_some(turn).ok_or("a `$rotation` has a length of 1")?.into()
            }
            (FieldKind::Any, _, Some(("$pairs", json))) => {
                let pair = |pair: &[Value; 2]| match <[Self; 2]>::try_from(items(pair, kind)?) {
                    Ok([key, value]) if key != Self::Nil => Ok((key, value)),
                    _ => Err("a key cannot be null".to_owned()),
                };
                Self::Pairs(parsed::<Vec<_>>(json)?.iter().map(pair).collect::<Result<_, _>>()?)
            }
            (FieldKind::Any | FieldKind::Table(_), Value::Object(given), _) => {
                let (kinds, mut all) = match (kind, default) {
                    (FieldKind::Table(kinds), Self::Table(defaults)) => (Some(kinds), defaults.clone()),
                    (FieldKind::Table(kinds), _) => (Some(kinds), Default::default()),
                    _ => Default::default(),
                };
                for (key, json) in given {
                    let default = all.remove(key).unwrap_or_default();
                    if !json.is_null() {
                        let kind = kinds.and_then(|kinds| kinds.get(key)).unwrap_or(&FieldKind::Any);
                        let value = Self::from_json(json, kind, &default).map_err(|why| format!("`{key}`: {why}"))?;
                        all.insert(key.clone(), value);
                    }
                }
                Self::Table(all)
            }
            (FieldKind::Vector, ..) => return Err(format!("expected three numbers, found {:.40}", json.to_string())),
            (FieldKind::Object, ..) => return Err(format!("expected an object's id, found {:.40}", json.to_string())),
            _ => return Err(format!("expected {kind}, found {:.40}", json.to_string())),
        })
    }
}
