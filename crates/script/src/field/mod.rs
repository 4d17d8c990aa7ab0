//! A script's fields: the plain data that scene files, saved games and Rust can hold.

mod luau;
mod stored;

use std::collections::BTreeMap;
use std::fmt;

use glam::{Quat, Vec3};
use orogen_core::GameObject;
use orogen_scene::Color;

pub(crate) use luau::{Declared, MAX_DEPTH};

/// One of the fields that a script's table gives a default for.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptField {
    /// Its key in the table, and under `fields` in a scene file.
    pub name: String,
    /// The kind of value that it may hold, inferred from its default.
    pub kind: FieldKind,
    /// The value that it has when the scene file does not set it.
    pub default: FieldValue,
}

/// What a field may hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldKind {
    /// Any [`FieldValue`]. That is the kind of an empty table, and of the items of a mixed list.
    Any,
    /// `true` or `false`.
    Boolean,
    /// A number.
    Number,
    /// Text.
    String,
    /// Three numbers.
    Vector,
    /// A colour.
    Color,
    /// An object, or none.
    Object,
    /// Any number of values of one kind.
    List(Box<FieldKind>),
    /// A table with these keys, and any others.
    Table(BTreeMap<String, FieldKind>),
}

/// A Luau value that is plain data.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FieldValue {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// A number.
    Number(f64),
    /// Text.
    String(String),
    /// A `vector`.
    Vector(Vec3),
    /// A `Color`.
    Color(Color),
    /// A `Rotation`.
    Rotation(Quat),
    /// An object, which may have been destroyed.
    Object(GameObject),
    /// A table whose keys are 1, 2, 3 and so on, or an empty one.
    List(Vec<FieldValue>),
    /// A table whose keys are strings.
    Table(BTreeMap<String, FieldValue>),
    /// Any other table, as keys and values.
    Pairs(Vec<(FieldValue, FieldValue)>),
}

impl FieldValue {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Converts an index from 0 to a Luau index, from 1.
    pub(crate) fn place(index: Option<usize>) -> Self {
        index.map(|index| index as f64 + 1.0).into()
    }

    /// Returns the kind of a field that has this value as its default.
    pub(crate) fn kind(&self) -> FieldKind {
        match self {
            Self::Boolean(_) => FieldKind::Boolean,
            Self::Number(_) => FieldKind::Number,
            Self::String(_) => FieldKind::String,
            Self::Vector(_) => FieldKind::Vector,
            Self::Color(_) => FieldKind::Color,
            Self::Object(_) => FieldKind::Object,
            Self::List(items) if !items.is_empty() => {
                let first = items[0].kind();
                FieldKind::List(Box::new(if items.iter().all(|it| it.kind() == first) {
                    first
                } else {
                    FieldKind::Any
                }))
            }
            Self::Table(all) => FieldKind::Table(all.iter().map(|(key, value)| (key.clone(), value.kind())).collect()),
            _ => FieldKind::Any,
        }
    }
}

impl FieldKind {
    pub(crate) fn fits(&self, value: &FieldValue) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Object, FieldValue::Nil) => true,
            (Self::List(kind), FieldValue::List(items)) => items.iter().all(|item| kind.fits(item)),
            (Self::Table(_), FieldValue::List(items)) => items.is_empty(),
            (Self::Table(kinds), FieldValue::Table(all)) => {
                all.iter().all(|(key, value)| kinds.get(key).is_none_or(|kind| kind.fits(value)))
            }
            _ => *self == value.kind(),
        }
    }
}

impl fmt::Display for FieldKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any value",
            Self::Boolean => "true or false",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Vector => "a vector",
            Self::Color => "a colour",
            Self::Object => "an object",
            Self::List(item) => return write!(f, "a list, each item {item}"),
            Self::Table(_) => "a table like its default",
        })
    }
}

macro_rules! field_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for FieldValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

field_from!(Boolean(bool), Number(f64), Number(f32), Number(i32), String(&str), String(String));
field_from!(Vector(Vec3), Color(Color), Rotation(Quat), Object(GameObject));

impl<T: Into<FieldValue>> From<Vec<T>> for FieldValue {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<FieldValue>> From<Option<T>> for FieldValue {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

/// Builds a table for a script from keys and values.
pub(crate) fn record<const N: usize>(fields: [(&str, FieldValue); N]) -> FieldValue {
    FieldValue::Table(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}
