//! Repairing the structure of a scene file: its top level, its layers and the plain fields of its objects.
//!
//! After this, only components, overrides, definitions, parents, the environment and the input can be faulty.

use std::path::Path;
use std::rc::Rc;

use orogen_core::json::Document;
use orogen_core::links::{self, Links};
use orogen_core::{Error, Layer, Layers, Problem, Result, World, suggest};
use rustc_hash::FxHashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Part, Unread, UnreadParts, faults};
use crate::file::{TOP_LEVEL, check_entry};
use crate::{FORMAT_VERSION, UniqueNames};

pub(crate) struct Repaired {
    pub document: Document,
    pub of_scene: UnreadParts,
    /// By the index of each entry in the repaired `objects`.
    pub of_objects: FxHashMap<usize, UnreadParts>,
    /// The permanent changes, which were needed because JSON or the world cannot hold the original.
    pub changes: Vec<Problem>,
}

/// Fails only if the text is not JSON, or is plainly no scene.
pub(crate) fn repair(original: &Document, world: &World, folder: &Path) -> Result<Repaired> {
    let (path, mut changes) = (original.file().unwrap_or(folder), Vec::new());
    let sections: Vec<_> = world.registry().sections().map(|section| section.name()).collect();
    let known = || TOP_LEVEL.into_iter().chain(sections.iter().copied());
    let mut file = match lossless_value(original.root()?.text(), 0, &mut changes) {
        Value::Object(file) if file.is_empty() || known().any(|key| key != "$schema" && file.contains_key(key)) => file,
        _ => return Err(Error::in_file(path, "is not a scene, which is a JSON object with `version` and `objects`")),
    };
    for key in ["version", "objects"].into_iter().filter(|key| !file.contains_key(*key)) {
        changes.push(format!("the missing field `{key}` was added"));
    }

    let mut of_scene = UnreadParts::default();
    set_aside(&mut file, &mut of_scene, folder, |key, value| match key {
        "version" if value.as_f64() != Some(FORMAT_VERSION as f64) => Some(format!(
            "this program reads format version {FORMAT_VERSION}, and the file has {:.20}",
            value.to_string()
        )),
        "version" | "environment" | "input" => None,
        "$schema" => (!value.is_string()).then(|| "expected a string".into()),
        "layers" | "objects" => (!value.is_array()).then(|| "expected a list".into()),
        _ if sections.contains(&key) => (!value.is_object()).then(|| "expected an object".into()),
        _ => Some(format!("unknown field `{key:.80}`{}", suggest(key, known()))),
    });
    file.insert("version".into(), FORMAT_VERSION.into());

    let (mut layers, mut listed) = (world.layers.clone(), UniqueNames::default());
    let mut sound_items = |list: &'static str, fault: &mut dyn FnMut(&Value) -> Option<String>| {
        let Some(Value::Array(items)) = file.shift_remove(list) else { return Vec::new() };
        let sound = items.into_iter().enumerate().filter_map(|(index, item)| match fault(&item) {
            Some(fault) => {
                of_scene.set(Part::Item(list, index), Some(Unread::whole(item, folder, fault)));
                None
            }
            None => Some(item),
        });
        sound.collect()
    };
    let names = sound_items("layers", &mut |item| match item.as_str() {
        Some(name) if !listed.claim(name) => Some(format!("layer `{name}` is listed twice")),
        Some(name) => layers.define_for_scene(name).err().map(|error| error.to_string()),
        None => Some("expected a layer's name".into()),
    });
    let mut entries = sound_items("objects", &mut |item| (!item.is_object()).then(|| "expected an object".into()));

    rename_duplicate_ids(&mut entries, &mut changes);
    let faulty = entries.iter_mut().filter_map(Value::as_object_mut).map(|entry| repair_entry(entry, folder));
    let of_objects = links::scope(Rc::new(LayerNames(layers)), || {
        faulty.enumerate().filter(|(_, parts)| !parts.0.is_empty()).collect()
    });
    file.extend([("layers".into(), names.into()), ("objects".into(), entries.into())]);

    let change = |message| Problem { file: Some(path.to_owned()), ..Problem::new(message) };
    let document = Document::in_file(path, Value::from(file).to_string());
    Ok(Repaired { document, of_scene, of_objects, changes: changes.into_iter().map(change).collect() })
}

/// Moves each field for which `fault` gives a reason from `fields` to `parts`.
fn set_aside(
    fields: &mut Map<String, Value>,
    parts: &mut UnreadParts,
    folder: &Path,
    fault: impl Fn(&str, &Value) -> Option<String>,
) {
    fields.retain(|key, value| {
        let unread = fault(key, value).map(|reason| Unread::whole(value.take(), folder, reason));
        let is_sound = unread.is_none();
        parts.set(Part::Field(key.clone()), unread);
        is_sound
    });
}

fn repair_entry(entry: &mut Map<String, Value>, folder: &Path) -> UnreadParts {
    let has = |key| entry.get(key).is_some_and(|value: &Value| !value.is_null());
    let (is_node, is_turned, mut parts) =
        (entry.get("node").is_some_and(Value::is_string), has("rotation"), UnreadParts::default());
    set_aside(entry, &mut parts, folder, |key, value| match key {
        "components" | "overrides" | "look_at" if value.is_null() => None,
        "overrides" if !is_node => Some("only an object with a `node` can have overrides".into()),
        "components" | "overrides" => (!value.is_object()).then(|| "expected an object".into()),
        "look_at" if is_turned => Some("give either `rotation` or `look_at`, not both".into()),
        _ => faults(&json!({key: value}), check_entry).0.pop().map(|problem| problem.message),
    });
    parts
}

/// Makes ids unique. The first object with an id keeps it. Each of the others gets a numbered id, and keeps the
/// original as its name.
fn rename_duplicate_ids(entries: &mut [Value], changes: &mut Vec<String>) {
    let mut ids = UniqueNames::default();
    let clashing = entries.iter_mut().filter_map(|entry| {
        let id = entry["id"].as_str().filter(|id| !ids.claim(id))?.to_owned();
        Some((entry, id))
    });
    for (entry, id) in clashing.collect::<Vec<_>>() {
        let new = ids.claim_like(&id);
        changes.push(format!("two objects had the id `{id:.80}`; the second is now `{new:.90}`"));
        entry["id"] = new.into();
        if entry.get("name").is_none() && entry.get("node").is_none() {
            entry["name"] = id.into();
        }
    }
}

struct LayerNames(Layers);

impl Links for LayerNames {
    fn layer(&self, name: &str) -> Result<Layer> {
        self.0.get(name)
    }
}

/// Parses valid JSON without dropping anything. A key that comes twice gets a number after it, and a value that
/// serde_json cannot hold, such as `1e999`, becomes a string of its text.
fn lossless_value(text: &str, depth: usize, changes: &mut Vec<String>) -> Value {
    /// Below serde_json's own limit of 128.
    const DEEPEST: usize = 100;

    let parsed = match text.as_bytes().first() {
        Some(b'{' | b'[') if depth >= DEEPEST => None,
        Some(b'{') => serde_json::Deserializer::from_str(text).deserialize_map(RawFields).ok().map(|fields| {
            let mut keys = UniqueNames::default();
            let is_first: Vec<_> = fields.iter().map(|(key, _)| keys.claim(key)).collect();
            let fields = fields.into_iter().zip(is_first).map(|((mut key, raw), is_first)| {
                if !is_first {
                    let new = keys.claim_like(&key);
                    changes.push(format!("`{key:.80}` was given twice; the second is now `{new:.90}`"));
                    key = new;
                }
                (key, lossless_value(raw.get(), depth + 1, changes))
            });
            fields.collect()
        }),
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(text)
            .ok()
            .map(|items| items.iter().map(|item| lossless_value(item.get(), depth + 1, changes)).collect()),
        _ => serde_json::from_str(text).ok(),
    };
    parsed.unwrap_or_else(|| {
        changes.push(format!("`{text:.40}` cannot be read, and is now a string"));
        text.into()
    })
}

/// Reads an object's fields in order, repeats included.
struct RawFields;

impl<'de> Visitor<'de> for RawFields {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
