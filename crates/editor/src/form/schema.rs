//! Converting a JSON Schema to a [`Form`].

use orogen::{json, links};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::units::unit_in;
use super::{Form, Kind, Number};

impl Form {
    /// The form of the schema that `describe` makes.
    pub fn of(describe: impl FnOnce(&mut SchemaGenerator) -> Schema) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let mut schema = describe(&mut settings.into_generator());
        json::tidy_schema(&mut schema);
        Self::from_schema(schema.as_value(), "")
    }

    /// Builds the form for a schema. `unit` is inherited from the enclosing value, unless the schema gives its own.
    pub fn from_schema(schema: &Value, unit: &str) -> Self {
        let doc = schema["description"]
            .as_str()
            .unwrap_or_default()
            .replace("\n\n", "\0")
            .replace('\n', " ")
            .replace('\0', "\n");
        let unit = schema["x-unit"].as_str().or(unit_in(&doc)).unwrap_or(unit);
        let kind = kind_of(schema, unit);
        let is_null = |option: &Value| option.is_null() || option == "null" || option["type"] == "null";
        let may_be_null = ["type", "anyOf", "oneOf", "enum"].iter().any(|key| list(schema, key).iter().any(is_null));
        let null = || Self::of_kind(Kind::Constant(Value::Null));
        let kind = match kind {
            kind if !may_be_null => kind,
            Kind::Flag => Kind::Either(
                [Value::Null, true.into(), false.into()].map(|it| Self::of_kind(Kind::Constant(it))).into(),
            ),
            Kind::Either(forms) => Kind::Either([null()].into_iter().chain(forms).collect()),
            kind @ (Kind::Any | Kind::Optional(_) | Kind::Constant(Value::Null)) => kind,
            kind => Kind::Optional(Self::of_kind(kind).into()),
        };
        let when = schema["x-when"].as_object().cloned().unwrap_or_default();
        let mut form = Self { doc, default: schema.get("default").cloned(), when, kind, ..Self::default() };
        schema["x-names"].as_str().inspect(|of| form.offer_names(of));
        form
    }
}

fn list<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    match schema.get(key) {
        Some(Value::Array(values)) => values,
        Some(single) => std::slice::from_ref(single),
        None => &[],
    }
}

/// Returns the kind of value that a schema describes, ignoring whether it may be `null`.
fn kind_of(schema: &Value, unit: &str) -> Kind {
    let part = |schema: &Value| Form::from_schema(schema, unit);
    if let Some(target) = schema[links::KEYWORD].as_str() {
        let built_in = list(schema, "examples").iter().filter_map(Value::as_str).map(str::to_owned);
        return Kind::Reference(target.to_owned(), built_in.collect());
    } else if schema["format"] == "color" {
        return Kind::Color;
    }
    let constants = list(schema, "enum").iter().chain(schema.get("const")).filter(|value| !value.is_null());
    let others = list(schema, "anyOf").iter().chain(list(schema, "oneOf")).filter(|option| option["type"] != "null");
    let mut options: Vec<_> = constants.map(|value| Form::of_kind(Kind::Constant(value.clone()))).collect();
    for option in others.map(part) {
        if let Kind::Either(inner) = option.kind { options.extend(inner) } else { options.push(option) }
    }
    match options.len() {
        // An enum that is flattened into a struct.
        1.. if schema.get("properties").is_some() => return Kind::Any,
        1 => return options.remove(0).kind,
        2.. => return Kind::Either(options),
        0 => {}
    }
    let types: Vec<_> = list(schema, "type").iter().filter_map(Value::as_str).filter(|name| *name != "null").collect();
    match types[..] {
        ["boolean"] => Kind::Flag,
        ["string"] => Kind::Text,
        [name @ ("number" | "integer")] => Kind::Number(Number {
            is_whole: name == "integer",
            least: schema["minimum"].as_f64().or(schema["exclusiveMinimum"].as_f64().map(|below| below + 1e-3)),
            most: schema["maximum"].as_f64(),
            unit: unit.to_owned(),
        }),
        ["array"] if schema.get("prefixItems").is_some() => {
            Kind::Tuple(list(schema, "prefixItems").iter().map(|item| Form::from_schema(item, "")).collect())
        }
        ["array"] => match (
            part(&schema["items"]),
            schema["maxItems"].as_u64().filter(|_| schema["minItems"] == schema["maxItems"]),
        ) {
            (Form { kind: Kind::Number(number), .. }, Some(count @ 1..=4)) => Kind::Numbers(count as usize, number),
            (item, Some(count @ 1..=16)) => Kind::Tuple(vec![item; count as usize]),
            (item, _) => Kind::List(item.into()),
        },
        ["object"] if schema.get("properties").is_none() && schema["additionalProperties"] != false => {
            Kind::Map(part(&schema["additionalProperties"]).into())
        }
        ["object"] => {
            let field = |(name, field): (&String, &Value)| {
                let is_required = list(schema, "required").iter().any(|required| required == name);
                (name.clone(), Form { is_required, ..Form::from_schema(field, "") })
            };
            Kind::Record(schema["properties"].as_object().into_iter().flatten().map(field).collect())
        }
        _ => Kind::Any,
    }
}
