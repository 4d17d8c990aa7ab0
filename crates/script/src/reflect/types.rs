//! A JSON Schema as Luau types.

use std::collections::BTreeMap;

use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Any,
    Nil,
    Boolean,
    Number,
    String,
    /// One value of an enum.
    Word(String),
    /// A vector, and how many of its three components are used.
    Vector(usize),
    Color,
    Object,
    /// An asset, and the name of its kind.
    Asset(String),
    List(Box<Type>),
    Map(Box<Type>),
    Record(Vec<Member>),
    /// One of [`TypeSet::named`].
    Named(String),
    Union(Vec<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub kind: Type,
    pub about: String,
    pub default: Option<Value>,
}

/// Some root types, and the named types that they refer to.
pub(crate) struct TypeSet {
    pub roots: Vec<Type>,
    pub named: BTreeMap<String, Type>,
}

impl TypeSet {
    pub fn of(schemas: impl FnOnce(&mut SchemaGenerator) -> Vec<Schema>) -> Self {
        let mut generator = SchemaGenerator::default();
        let roots = schemas(&mut generator).iter().map(|schema| Type::of(schema.as_value())).collect();
        let named = generator.definitions().iter().map(|(name, schema)| (name.clone(), Type::of(schema))).collect();
        Self { roots, named }
    }

    /// Returns the alternatives that a type allows, with named types resolved and unions flattened.
    pub fn options<'a>(&'a self, kind: &'a Type) -> Vec<&'a Type> {
        let (mut left, mut seen, mut options) = (vec![kind], Vec::new(), Vec::new());
        while let Some(kind) = left.pop() {
            match kind {
                Type::Named(name) if seen.contains(&name) => {}
                Type::Named(name) => {
                    seen.push(name);
                    left.extend(self.named.get(name));
                }
                Type::Union(all) => left.extend(all.iter().rev()),
                plain => options.push(plain),
            }
        }
        options
    }

    pub fn members<'a>(&'a self, kind: &'a Type) -> impl Iterator<Item = &'a Member> {
        self.options(kind).into_iter().flat_map(|option| if let Type::Record(all) = option { &all[..] } else { &[] })
    }

    /// The type under a key, or `None` if there can be no such key.
    pub fn field<'a>(&'a self, kind: &'a Type, key: &str) -> Option<&'a Type> {
        let listed = self.members(kind).find(|member| member.name == key).map(|member| &member.kind);
        listed.or_else(|| {
            self.options(kind).into_iter().find_map(|option| match option {
                Type::Map(value) => Some(&**value),
                Type::Any => Some(option),
                _ => None,
            })
        })
    }

    pub fn item<'a>(&'a self, kind: &'a Type) -> &'a Type {
        let item = |option: &'a Type| if let Type::List(item) = option { Some(&**item) } else { None };
        self.options(kind).into_iter().find_map(item).unwrap_or(&Type::Any)
    }
}

impl Type {
    fn of(schema: &Value) -> Self {
        let list = |key: &str| match &schema[key] {
            Value::Array(all) => all.iter().collect(),
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let mut options = Vec::new();
        let words: Vec<_> = list("enum").into_iter().chain(list("const")).filter_map(Value::as_str).collect();
        let refers_to = schema["x-refers-to"].as_str().filter(|kind| !kind.starts_with("layer"));
        match schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            Some("Color") => options.push(Self::Color),
            Some(name) => options.push(Self::Named(name.to_owned())),
            None => options.extend(words.iter().map(|word| Self::Word((*word).to_owned()))),
        }
        for name in list("type").into_iter().filter_map(Value::as_str) {
            options.push(match (name, refers_to) {
                ("null", _) => Self::Nil,
                ("boolean", _) => Self::Boolean,
                ("number" | "integer", _) => Self::Number,
                ("string", Some("object")) => Self::Object,
                ("string", Some(kind)) => Self::Asset(kind.to_owned()),
                ("string", None) if words.is_empty() => Self::String,
                ("array", _) => Self::of_list(schema),
                ("object", _) => Self::of_table(schema),
                _ => continue,
            });
        }
        options.extend(["anyOf", "oneOf", "allOf"].into_iter().flat_map(list).map(Self::of));
        match options.len() {
            0 => Self::Any,
            1 => options.remove(0),
            _ => Self::Union(options),
        }
    }

    fn of_list(schema: &Value) -> Self {
        let list = Self::List(Box::new(Self::of(&schema["items"])));
        match (schema["items"]["type"] == "number", schema["minItems"].as_u64(), schema["maxItems"].as_u64()) {
            (true, Some(low @ 2..=3), Some(high)) if low == high => Self::Vector(low as usize),
            (true, Some(2..=3), Some(3..=4)) => Self::Union(vec![Self::Vector(3), list]),
            _ => list,
        }
    }

    fn of_table(schema: &Value) -> Self {
        let Some(properties) = schema["properties"].as_object() else {
            let is_map = schema.get("additionalProperties").is_some_and(|others| others != false);
            let map = Self::Map(Box::new(Self::of(&schema["additionalProperties"])));
            return if is_map || schema.get("patternProperties").is_some() { map } else { Self::Record(Vec::new()) };
        };
        let member = |(name, field): (&String, &Value)| Member {
            name: name.clone(),
            kind: Self::of(field),
            about: field["description"].as_str().unwrap_or_default().to_owned(),
            default: field.get("default").cloned(),
        };
        Self::Record(properties.iter().map(member).collect())
    }
}
