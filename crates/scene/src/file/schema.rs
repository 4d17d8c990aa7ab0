//! The scene file's JSON Schema.

use orogen_core::World;
use orogen_core::json::tidy_schema;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::{FORMAT_VERSION, WrittenObject};
use crate::Environment;

/// The JSON Schema of the scene files that `world` can load, with its own registered types.
pub fn scene_schema(world: &World) -> Value {
    let generator = &mut SchemaGenerator::default();
    let registry = world.registry();

    let mut properties = Map::new();
    let mut add = |key: &str, schema: Value| properties.insert(key.to_owned(), schema);
    add("$schema", json!({"type": "string", "description": "Where an editor finds this schema."}));
    add("version", json!({"const": FORMAT_VERSION, "description": "The version of the file format."}));
    add("environment", generator.subschema_for::<Environment>().into());
    add("input", super::input::schema(generator));
    add(
        "layers",
        json!({
            "type": "array", "items": {"type": "string"}, "maxItems": 32, "uniqueItems": true,
            "description": "The layers that the file uses. `default` always exists."
        }),
    );
    for section in registry.sections() {
        add(section.name(), json!({"type": "object", "additionalProperties": section.schema(generator)}));
    }
    add("objects", json!({"type": "array", "items": generator.subschema_for::<WrittenObject>()}));

    let components: Map<_, _> =
        registry.components().map(|kind| (kind.name().to_owned(), kind.schema(generator).into())).collect();
    let mut definitions = generator.take_definitions(true);
    definitions["Object"]["not"] = json!({"required": ["rotation", "look_at"]});
    definitions["Object"]["properties"]["components"] = json!({
        "type": "object", "properties": components, "additionalProperties": true,
        "description": "Its components, by type. One of an unknown type is kept, with a warning."
    });
    let overrides = &mut definitions["Object"]["properties"]["overrides"];
    overrides["type"] = "object".into();
    overrides["additionalProperties"] = json!({"type": ["object", "null"], "additionalProperties": true});

    let mut schema: Schema = json_schema!({
        "$schema": schemars::consts::meta_schemas::DRAFT2020_12,
        "title": "Orogen scene",
        "type": "object",
        "properties": properties,
        "required": ["version", "objects"],
        "$defs": definitions
    });
    tidy_schema(&mut schema);
    schema.into()
}
