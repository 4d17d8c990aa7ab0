//! Forms: the widgets for any value, generated from its JSON Schema.

mod curves;
mod pickers;
mod rows;
mod schema;
mod units;
mod widgets;

use orogen::GameObject;
use serde_json::{Map, Value, json};

pub(crate) use pickers::{DraggedFile, DraggedObjects, dropped_on};
pub(crate) use rows::override_menu;
pub(crate) use widgets::numbers;

use crate::document::Document;
use crate::project::ProjectFiles;

/// How one value is shown.
#[derive(Clone, Debug, Default)]
pub(crate) struct Form {
    pub doc: String,
    pub default: Option<Value>,
    pub is_required: bool,
    pub starts_open: bool,
    /// The conditions under which the field applies. Each entry names another field, and gives either its allowed
    /// values or whether it must be set.
    pub when: Map<String, Value>,
    /// The kind of thing that the text, or each key of the map, names.
    pub names: Option<String>,
    /// For a list item: separate forms for the first few items, if they differ.
    pub variants: Vec<Form>,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Kind {
    Flag,
    Number(Number),
    /// A vector, or a range.
    Numbers(usize, Number),
    Text,
    Color,
    Constant(Value),
    /// A reference to an object, a layer, a set of layers or an asset. It holds the kind and the built-in names.
    Reference(String, Vec<String>),
    Tuple(Vec<Form>),
    List(Box<Form>),
    Record(Vec<(String, Form)>),
    Map(Box<Form>),
    Optional(Box<Form>),
    Either(Vec<Form>),
    /// Edited as JSON text.
    #[default]
    Any,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Number {
    pub is_whole: bool,
    pub least: Option<f64>,
    pub most: Option<f64>,
    pub unit: String,
}

/// What the widgets need in order to offer choices.
pub(crate) struct Filler<'a> {
    pub document: &'a Document,
    /// The object that owns the component, if any.
    pub object: GameObject,
    pub project: &'a mut ProjectFiles,
    pub notes: &'a Notes,
    /// Whether the fields that do not apply are shown too.
    pub shows_all: bool,
    /// The field whose override the user has chosen to apply or revert.
    pub verdict: Option<(String, Verdict)>,
}

/// What is known of a record's fields besides their values.
#[derive(Default)]
pub(crate) struct Notes {
    /// The effective value of each unset field.
    pub in_effect: Value,
    /// The fields that differ among the selected objects.
    pub mixed: Vec<String>,
    /// The fields that differ from the prefab.
    pub overridden: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Apply,
    Revert,
}

impl Form {
    fn of_kind(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Returns an initial value for this form.
    pub fn blank(&self) -> Value {
        let number = |Number { is_whole, least, most, .. }: &Number| {
            let number = 1f64.max(least.unwrap_or(f64::MIN)).min(most.unwrap_or(f64::MAX));
            if *is_whole { json!(number as i64) } else { json!(number) }
        };
        self.default.clone().filter(|default| !default.is_null()).unwrap_or_else(|| match &self.kind {
            Kind::Flag => false.into(),
            Kind::Number(limits) => number(limits),
            Kind::Numbers(count, limits) => vec![number(limits); *count].into(),
            Kind::Text => "".into(),
            Kind::Color => json!([1, 1, 1]),
            Kind::Constant(value) => value.clone(),
            Kind::Reference(kind, built_in) => match kind.as_str() {
                "object" => Value::Null,
                "layer" => "default".into(),
                "layers" => "all".into(),
                _ => built_in.first().map_or("", String::as_str).into(),
            },
            Kind::Tuple(items) => items.iter().map(Self::blank).collect(),
            Kind::List(_) => json!([]),
            Kind::Record(fields) => fields
                .iter()
                .filter(|(_, form)| form.is_required)
                .map(|(name, form)| (name.clone(), form.blank()))
                .collect(),
            Kind::Map(_) => Map::new().into(),
            Kind::Either(forms) => forms.first().map(Self::blank).unwrap_or_default(),
            Kind::Optional(_) | Kind::Any => Value::Null,
        })
    }

    /// Whether a value matches this form rather than another alternative of an [`Either`](Kind::Either).
    fn fits(&self, value: &Value) -> bool {
        match (&self.kind, value) {
            (Kind::Constant(constant), _) => constant == value,
            (Kind::Color, Value::String(text)) => text.starts_with('#'),
            (Kind::Numbers(count, _), Value::Array(items)) => items.len() == *count,
            (Kind::Record(fields), Value::Object(given)) => {
                fields.iter().all(|(name, form)| !form.is_required || given.contains_key(name))
            }
            (Kind::Flag, Value::Bool(_))
            | (Kind::Number(_), Value::Number(_))
            | (Kind::Text | Kind::Reference(..), Value::String(_))
            | (Kind::Color | Kind::Tuple(_) | Kind::List(_), Value::Array(_))
            | (Kind::Map(_), Value::Object(_))
            | (Kind::Any, _) => true,
            _ => false,
        }
    }

    /// Returns the form's label as an alternative of an [`Either`](Kind::Either).
    fn label(&self) -> String {
        match &self.kind {
            Kind::Constant(Value::Null) => "default".into(),
            Kind::Constant(Value::Bool(truth)) => if *truth { "on" } else { "off" }.into(),
            Kind::Constant(value) => value.as_str().map_or_else(|| value.to_string(), |text| text.replace('_', " ")),
            Kind::Flag => "on or off".into(),
            Kind::Number(_) => "number".into(),
            Kind::Numbers(count, _) => format!("{count} numbers"),
            Kind::Text => "text".into(),
            Kind::Color => "colour".into(),
            Kind::Reference(..) => "by name".into(),
            Kind::Record(fields) => {
                fields.iter().find(|(_, form)| form.is_required).map_or("custom", |(name, _)| name).into()
            }
            _ => "custom".into(),
        }
    }

    /// Returns the text after "Default: " in the description.
    fn default_in_words(&self) -> Option<&str> {
        let (_, rest) = self.doc.rsplit_once("Default: ")?;
        Some(rest.split(". ").next()?.trim_end_matches('.'))
    }

    /// Returns `Some(true)` for a list of colour keys, `Some(false)` for a list of number keys, and otherwise `None`.
    fn is_gradient(&self) -> Option<bool> {
        let Kind::List(key) = &self.kind else { return None };
        let Kind::Tuple(parts) = &key.kind else { return None };
        match &parts[..] {
            [Self { kind: Kind::Number(_), .. }, value] if matches!(value.kind, Kind::Number(_) | Kind::Color) => {
                Some(matches!(value.kind, Kind::Color))
            }
            _ => None,
        }
    }

    /// Makes the form's text fields offer a list of the names of kind `of`.
    fn offer_names(&mut self, of: &str) {
        self.names = Some(of.to_owned());
        match &mut self.kind {
            Kind::List(inner) | Kind::Optional(inner) => inner.offer_names(of),
            Kind::Either(forms) => forms.iter_mut().for_each(|form| form.offer_names(of)),
            _ => {}
        }
    }

    pub fn field_mut(&mut self, name: &str) -> Option<&mut Self> {
        let Kind::Record(fields) = &mut self.kind else { return None };
        fields.iter_mut().find(|(known, _)| known == name).map(|(_, form)| form)
    }
}
