//! A copy of a field or a component, of any type.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Key;
use super::to_value::ToValue;
use crate::links::Reference;
use crate::{GameObject, Result};

/// A dynamically typed value, structured as in a scene file. A reference holds its target and not a name.
///
/// `T::deserialize(&value)` turns it back into data. That also accepts a name in place of a reference, as in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing, or no object.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number. An `f32` has its [`shortest`](super::shortest) digits.
    Number(f64),
    /// Text, or the name of an enum's variant.
    Text(Cow<'static, str>),
    /// An asset, an object or layers.
    Reference(Reference),
    /// A list, a tuple or a vector.
    List(Vec<Value>),
    /// The fields of a struct or the entries of a map, in order.
    Table(Vec<(Value, Value)>),
}

impl Value {
    /// A copy of `data`.
    #[inline]
    pub fn of<T: Serialize + ?Sized>(data: &T) -> Result<Self> {
        data.serialize(ToValue::DATA)
    }

    /// Makes a number, which is an [`Integer`](Self::Integer) if it is whole. This is for scripts, which have one type
    /// for both.
    #[inline]
    pub fn of_number(number: f64) -> Self {
        let whole = number as i64;
        if whole as f64 == number && number.abs() < 9e15 { Self::Integer(whole.into()) } else { Self::Number(number) }
    }

    /// The number, whole or not.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(i64::try_from(whole).map_or_else(|_| whole as f64, |whole| whole as f64)),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The string, if the value is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether it is a list or a table.
    pub fn has_parts(&self) -> bool {
        matches!(self, Self::List(_) | Self::Table(_))
    }

    /// The items of a list. Anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The keys and values of a table. Anything else has none.
    pub fn entries(&self) -> &[(Self, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// The number of values in the tree, including this one.
    pub fn count(&self) -> usize {
        1 + self.items().iter().chain(self.entries().iter().map(|(_, part)| part)).map(Self::count).sum::<usize>()
    }

    /// The part with this key.
    pub fn get(&self, key: Key) -> Option<&Self> {
        match key {
            Key::Index(index) => self.items().get(index),
            Key::Name(name) => self.entries().iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, part)| part),
        }
    }

    /// The part with this key, mutably.
    pub fn get_mut(&mut self, key: Key) -> Option<&mut Self> {
        match (self, key) {
            (Self::List(items), Key::Index(index)) => items.get_mut(index),
            (Self::Table(entries), Key::Name(name)) => {
                entries.iter_mut().find(|(key, _)| key.as_str() == Some(name)).map(|(_, part)| part)
            }
            _ => None,
        }
    }

    pub(super) fn into_part(mut self, path: &[Key]) -> Option<Self> {
        path.iter().try_fold(&mut self, |outer, key| outer.get_mut(*key)).map(std::mem::take)
    }

    /// Every reference in the value, including those in keys.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let mut left = vec![self];
        std::iter::from_fn(move || {
            loop {
                match left.pop()? {
                    Self::Reference(reference) => return Some(reference),
                    other => {
                        left.extend(other.entries().iter().flat_map(|(key, part)| [key, part]).chain(other.items()))
                    }
                }
            }
        })
    }

    /// Replaces each reference, including those in keys, for which `change` returns a value. Returns whether any was
    /// replaced.
    pub fn replace_references(&mut self, change: &mut impl FnMut(&Reference) -> Option<Self>) -> bool {
        let inside = |any: bool, part: &mut Self| part.replace_references(change) || any;
        match self {
            Self::List(items) => items.iter_mut().fold(false, inside),
            Self::Table(entries) => entries.iter_mut().flat_map(|(key, part)| [key, part]).fold(false, inside),
            Self::Reference(reference) => change(reference).map(|new| *self = new).is_some(),
            _ => false,
        }
    }

    /// Converts the value to JSON. References get their names from the current [`links`](crate::links).
    pub fn to_json(&self) -> Result<serde_json::Value> {
        serde_json::to_value(self).map_err(de::Error::custom)
    }
}

impl From<Reference> for Value {
    fn from(reference: Reference) -> Self {
        if matches!(reference, Reference::Object(GameObject::NONE)) { Self::Nil } else { Self::Reference(reference) }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<&'static str> for Value {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nil => serializer.serialize_none(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Integer(whole) => serializer.serialize_i128(*whole),
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Reference(reference) => reference.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Table(entries) => serializer.collect_map(entries.iter().map(|(key, part)| (key, part))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit {
    ($($method:ident($($name:ident: $type:ty)?) => $value:expr,)*) => {$(
        fn $method<E: de::Error>(self $(, $name: $type)?) -> Result<Value, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_unit() => Value::Nil,
        visit_none() => Value::Nil,
        visit_bool(truth: bool) => Value::Bool(truth),
        visit_i64(whole: i64) => Value::Integer(whole.into()),
        visit_u64(whole: u64) => Value::Integer(whole.into()),
        visit_i128(whole: i128) => Value::Integer(whole),
        visit_f64(number: f64) => Value::Number(number),
        visit_str(text: &str) => text.to_owned().into(),
        visit_string(text: String) => text.into(),
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Value, E> {
        Reference::from_bytes(bytes).map(Value::from).map_err(E::custom)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        Value::deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Table)
    }
}
