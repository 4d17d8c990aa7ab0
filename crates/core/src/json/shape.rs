//! The part of a JSON Schema that loading and saving act on.

use std::any::TypeId;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::Value;

use super::Kind;
use crate::reflect::{self, Key};
use crate::{Error, Result, links};

/// A validator for a type's JSON, made from its schema. The default shape accepts anything.
#[derive(Default)]
pub struct Shape {
    /// Empty if any kind will do.
    pub(super) kinds: Vec<Kind>,
    pub(super) alternatives: Vec<Shape>,
    pub(super) choices: Vec<String>,

    pub(super) integer: bool,
    pub(super) single_precision: bool,
    pub(super) at_least: Option<f64>,
    pub(super) above: Option<f64>,
    pub(super) at_most: Option<f64>,

    pub(super) item: Option<Box<Shape>>,
    pub(super) min_items: Option<u64>,
    pub(super) max_items: Option<u64>,

    pub(super) fields: Vec<Field>,
    /// The shape of fields that are not listed, or `None` if there may be none.
    pub(super) other_fields: Option<Box<Shape>>,
    pub(super) closed: bool,

    refers_to: Option<String>,
}

pub(super) struct Field {
    pub name: String,
    /// See [`start_of`].
    start: (usize, u8),
    pub shape: Shape,
    pub required: bool,
    default: Option<Value>,
    /// `default` as a reflected value, or `Nil` if there is none.
    default_value: reflect::Value,
}

impl Shape {
    /// The shape of `T`.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let mut schema = settings.into_generator().into_root_schema_for::<T>();
        tidy_schema(&mut schema);
        Self::from_schema(schema.as_value())
    }

    /// The shape of `T`, made once for the whole program.
    pub fn shared<T: JsonSchema + 'static>() -> &'static Self {
        static SHAPES: LazyLock<Mutex<FxHashMap<TypeId, &Shape>>> = LazyLock::new(Mutex::default);
        let mut shapes = SHAPES.lock().unwrap_or_else(PoisonError::into_inner);
        shapes.entry(TypeId::of::<T>()).or_insert_with(|| Box::leak(Box::new(Self::of::<T>())))
    }

    fn from_schema(schema: &Value) -> Self {
        let list = |key: &str| match &schema[key] {
            Value::Array(values) => values.iter().collect(),
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let nested = |key: &str| schema[key].is_object().then(|| Box::new(Self::from_schema(&schema[key])));
        let choices = list("enum").into_iter().chain(list("const")).filter_map(Value::as_str);
        let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| Field {
            name: name.clone(),
            start: start_of(name),
            shape: Self::from_schema(field),
            required: list("required").iter().any(|required| *required == name),
            default: field.get("default").cloned(),
            default_value: reflect::Value::of(&field["default"]).unwrap_or_default(),
        });
        let mut shape = Self {
            kinds: list("type").into_iter().filter_map(|name| kind_named(name.as_str()?)).collect(),
            alternatives: list("anyOf").into_iter().chain(list("oneOf")).map(Self::from_schema).collect(),
            choices: choices.map(str::to_owned).collect(),
            integer: list("type").iter().any(|name| *name == "integer"),
            single_precision: schema["format"] == "float",
            at_least: schema["minimum"].as_f64(),
            above: schema["exclusiveMinimum"].as_f64(),
            at_most: schema["maximum"].as_f64(),
            item: nested("items"),
            min_items: schema["minItems"].as_u64(),
            max_items: schema["maxItems"].as_u64(),
            fields: fields.collect(),
            other_fields: nested("additionalProperties"),
            closed: schema["additionalProperties"] == false && schema.get("patternProperties").is_none(),
            refers_to: schema[links::KEYWORD].as_str().map(str::to_owned),
        };
        if shape.kinds.is_empty() && !shape.choices.is_empty() {
            shape.kinds.push(Kind::String);
        }
        shape.flatten_alternatives();
        shape
    }

    /// Flattens nested alternatives, and merges those that are plain strings into one list of choices.
    fn flatten_alternatives(&mut self) {
        let mut strings = Self { kinds: vec![Kind::String], ..Self::default() };
        let mut flat = Vec::new();
        for alternative in std::mem::take(&mut self.alternatives) {
            let is_group = alternative.kinds.is_empty() && !alternative.alternatives.is_empty();
            for shape in if is_group { alternative.alternatives } else { vec![alternative] } {
                if shape.kinds == [Kind::String] && !shape.choices.is_empty() {
                    strings.choices.extend(shape.choices);
                } else {
                    flat.push(shape);
                }
            }
        }
        flat.extend((!strings.choices.is_empty()).then_some(strings));
        self.alternatives = flat;
    }

    #[inline]
    pub(super) fn accepts(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    /// Returns the alternative that accepts this kind, if exactly one does. Only serde can choose among several.
    #[inline]
    pub(super) fn only_alternative(&self, kind: Kind) -> Option<&Shape> {
        let mut fitting = self.alternatives.iter().filter(|shape| shape.accepts(kind));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    pub(crate) fn field_may_be_null(&self, name: &str) -> bool {
        let fits = |shape: &Self| {
            let mut alternatives = shape.alternatives.iter();
            shape.accepts(Kind::Null) && (alternatives.len() == 0 || alternatives.any(|it| it.accepts(Kind::Null)))
        };
        self.fields.iter().any(|field| field.name == name && fits(&field.shape))
    }

    pub(crate) fn refers_to(&self, kinds: &[&str]) -> bool {
        let fields = self.fields.iter().map(|field| &field.shape);
        let mut inner =
            fields.chain(&self.alternatives).chain(self.item.as_deref()).chain(self.other_fields.as_deref());
        self.refers_to.as_deref().is_some_and(|kind| kinds.contains(&kind)) || inner.any(|shape| shape.refers_to(kinds))
    }

    /// Calls `visit` with each string in `value` that names something, and with what it names: `object`, `layer`,
    /// `layers` or an asset's kind. Parts of `value` that do not fit the shape are skipped.
    pub fn each_reference(&self, value: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
        Self::references(&[self], value, visit);
    }

    fn references(shapes: &[&Self], value: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
        let shapes = || shapes.iter().flat_map(|&shape| shape.alternatives.iter().chain([shape]));
        match value {
            Value::String(name) => {
                shapes().find_map(|shape| shape.refers_to.as_deref()).into_iter().for_each(|kind| visit(kind, name));
            }
            Value::Array(items) => {
                let inner: Vec<_> = shapes().filter_map(|shape| shape.item.as_deref()).collect();
                items.iter_mut().for_each(|item| Self::references(&inner, item, visit));
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let inner = shapes()
                        .filter_map(|shape| shape.field(key).map(|it| &it.shape).or(shape.other_fields.as_deref()));
                    Self::references(&inner.collect::<Vec<_>>(), field, visit);
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        let start = start_of(name);
        self.fields.iter().find(|field| field.start == start && field.name == name)
    }

    /// The shape of the part at the end of `path`, if the schema has just one for it.
    #[inline]
    pub(crate) fn at(&self, path: &[Key]) -> Option<&Self> {
        path.iter().try_fold(self, |outer, key| match key {
            Key::Name(name) => {
                let record = outer.only_alternative(Kind::Object).unwrap_or(outer);
                record.field(name).map(|field| &field.shape).or(record.other_fields.as_deref())
            }
            Key::Index(_) => outer.only_alternative(Kind::Array).unwrap_or(outer).item.as_deref(),
        })
    }

    /// Whether [`write`](Self::write) omits the field at `path` when it has its default value. The path is a list of
    /// keys, in which any string selects a list's item.
    pub fn omits_default_at(&self, path: &[String]) -> bool {
        let Some((step, rest)) = path.split_first() else { return false };
        let record = self.only_alternative(Kind::Object).unwrap_or(self);
        let item = self.only_alternative(Kind::Array).unwrap_or(self).item.as_deref();
        match record.field(step) {
            Some(field) if rest.is_empty() => {
                !field.required && (field.default.is_some() || record.field_may_be_null(step))
            }
            field => field.map(|field| &field.shape).or(item).is_some_and(|shape| shape.omits_default_at(rest)),
        }
    }

    /// Serialises `value` for a file, omitting fields that have their default. Fails if the result could not be loaded
    /// again.
    pub fn write<T: Serialize>(&self, value: &T) -> Result<Value> {
        self.write_checked(value, |_| Ok(()))
    }

    pub(crate) fn write_checked<T: Serialize>(&self, value: &T, check: fn(&T) -> Result<(), String>) -> Result<Value> {
        check(value).map_err(Error::new)?;
        let mut value = reflect::Value::of(value)?;
        if let Some(problem) = self.problems(&value).into_iter().next() {
            return Err(problem.into());
        }
        // Most fields are at their default, and are cheaper to drop before they are JSON.
        if let reflect::Value::Table(fields) = &mut value {
            let field = |name: &reflect::Value| self.field(name.as_str()?).filter(|field| !field.required);
            fields.retain(|(name, value)| field(name).is_none_or(|field| field.default_value != *value));
        }
        let mut json = value.to_json()?;
        self.drop_defaults(&mut json);
        Ok(json)
    }

    /// Takes the fields that are at their default out of a value, at every depth.
    pub fn drop_defaults(&self, value: &mut Value) {
        if let (Value::Array(items), Some(item)) =
            (&mut *value, &self.only_alternative(Kind::Array).unwrap_or(self).item)
        {
            items.iter_mut().for_each(|value| item.drop_defaults(value));
        }
        let Value::Object(map) = value else { return };
        let shape = self.only_alternative(Kind::Object).unwrap_or(self);
        for field in &shape.fields {
            let Some(value) = map.get_mut(&field.name) else { continue };
            if !field.required && *value == *field.default.as_ref().unwrap_or(&Value::Null) {
                map.shift_remove(&field.name);
            } else {
                field.shape.drop_defaults(value);
            }
        }
    }
}

/// A name's length and first byte, which tell most names apart without a call to compare them.
#[inline]
fn start_of(name: &str) -> (usize, u8) {
    (name.len(), name.bytes().next().unwrap_or(0))
}

fn kind_named(name: &str) -> Option<Kind> {
    Some(match name {
        "null" => Kind::Null,
        "boolean" => Kind::Boolean,
        "number" | "integer" => Kind::Number,
        "string" => Kind::String,
        "array" => Kind::Array,
        "object" => Kind::Object,
        _ => return None,
    })
}

/// Adjusts a derived schema to match what loading accepts, by forbidding unknown fields in structs. Also rewrites `f32`
/// defaults with their shortest digits.
pub fn tidy_schema(schema: &mut Schema) {
    fn shorten(value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => {
                let exact = number.as_f64().filter(|&wide| f64::from(wide as f32) == wide);
                if let Some(short) = exact.and_then(|wide| (wide as f32).to_string().parse::<f64>().ok()) {
                    *value = short.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(shorten),
            Value::Object(fields) => fields.values_mut().for_each(shorten),
            _ => {}
        }
    }

    let has = |key: &str| schema.get(key).is_some();
    // An enum flattened into a struct spreads the fields over several schemas.
    if has("properties") && ["anyOf", "oneOf", "allOf"].into_iter().any(has) {
        return;
    }
    let is_struct = schema.get("type").is_some_and(|kind| kind == "object") || has("properties");
    if is_struct && !has("additionalProperties") && !has("patternProperties") {
        schema.insert("additionalProperties".into(), false.into());
    }
    if let Some(default) = schema.get_mut("default") {
        shorten(default);
    }
    schemars::transform::transform_subschemas(&mut tidy_schema, schema);
}
