//! `docs/scene-reference.md` is made from the schema. `OROGEN_BLESS=1` writes it anew.

use std::fmt::Write;

use serde_json::Value;

use crate::Folder;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scene-reference.md");

const OPENING: &str = "# Scene reference

Every field of a [scene file](scenes.md), made from `orogen schema`.
";

#[test]
fn the_scene_reference_follows_the_schema() {
    let schema = Folder::new().run("schema").json();
    let components = &schema["$defs"]["Object"]["properties"]["components"];
    let mut page =
        format!("{OPENING}\n## The file\n{}\n## Components\n{}\n## Types\n", table(&schema), table(components));
    let mut types: Vec<_> = schema["$defs"].as_object().unwrap().iter().collect();
    types.sort_by_key(|(name, _)| name.to_lowercase());
    for (name, definition) in types {
        let about = if definition["properties"].is_object() { table(definition) } else { choices(definition) };
        write!(page, "\n### {name}\n\n{}\n{about}", text_of(definition)).unwrap();
    }
    if std::env::var_os("OROGEN_BLESS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "run this test with OROGEN_BLESS=1, and commit the page");
}

/// Its description on one line, without rustdoc's links.
fn text_of(schema: &Value) -> String {
    let text = schema["description"].as_str().unwrap_or_default().split("```").next().unwrap_or_default();
    let mut parts = text.split("](");
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| text + "\0" + part.split_once(')').map_or("", |(_, after)| after));
    let mut plain = text.replace("[`", "`").replace("`]", "`").replace("`\0", "`");
    while let Some(end) = plain.find('\0') {
        plain.remove(end);
        plain[..end].rfind('[').map(|start| plain.remove(start));
    }
    plain.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn table(schema: &Value) -> String {
    let mut rows = String::from("\n| Field | Type | |\n|---|---|---|\n");
    for (name, field) in schema["properties"].as_object().unwrap() {
        let mut text = text_of(field);
        if let Some(default) = field.get("default").filter(|it| !it.is_null() && !text.contains("Default")) {
            write!(text, " Default: `{default}`.").unwrap();
        }
        writeln!(rows, "| `{name}` | {} | {} |", type_of(field), text.trim()).unwrap();
    }
    rows
}

fn options_of(schema: &Value) -> Option<&Vec<Value>> {
    schema["oneOf"].as_array().or(schema["anyOf"].as_array())
}

fn choices(schema: &Value) -> String {
    let Some(options) = options_of(schema) else { return format!("\nWritten as {}.\n", type_of(schema)) };
    let rows = options.iter().map(|option| format!("| {} | {} |\n", type_of(option), text_of(option)));
    format!("\n| One of | |\n|---|---|\n{}", rows.collect::<String>())
}

fn type_of(schema: &Value) -> String {
    let either = |all: &mut dyn Iterator<Item = String>| all.filter(|it| it != "null").collect::<Vec<_>>().join(" or ");
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return format!("[{name}](#{})", name.to_lowercase());
    } else if let Some(value) = schema.get("const") {
        return format!("`{value}`");
    } else if let Some(values) = schema["enum"].as_array() {
        return either(&mut values.iter().map(|value| format!("`{value}`")));
    } else if let Some(options) = options_of(schema) {
        return either(&mut options.iter().map(type_of));
    }
    let named = |kind: &Value| match kind.as_str().unwrap_or("anything") {
        "array" if schema["minItems"].is_number() && schema["minItems"] == schema["maxItems"] => {
            let items =
                schema["prefixItems"].as_array().map(|all| all.iter().map(type_of).collect::<Vec<_>>().join(", "));
            items.map_or_else(
                || format!("{} × {}", schema["minItems"], type_of(&schema["items"])),
                |it| format!("a list: {it}"),
            )
        }
        "array" => format!("list of {}", type_of(&schema["items"])),
        "object" if schema["additionalProperties"].is_object() => {
            format!("{} by name", type_of(&schema["additionalProperties"]))
        }
        "object" if schema["properties"].as_object().is_some_and(|fields| fields.len() < 9) => {
            let fields = schema["properties"].as_object().unwrap().keys();
            format!("object with {}", fields.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "))
        }
        kind @ ("number" | "integer") => {
            let bounds = [("minimum", "≥"), ("exclusiveMinimum", ">"), ("maximum", "≤"), ("exclusiveMaximum", "<")];
            let bounds =
                bounds.iter().filter_map(|(key, sign)| Some(format!(" {sign} {}", schema[key].as_f64()? as f32)));
            format!("{kind}{}", bounds.collect::<Vec<_>>().join(","))
        }
        kind => kind.to_owned(),
    };
    schema["type"].as_array().map_or_else(|| named(&schema["type"]), |kinds| either(&mut kinds.iter().map(named)))
}
