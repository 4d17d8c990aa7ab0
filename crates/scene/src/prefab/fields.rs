//! Overrides of a component's single fields: finding them, and laying them over the rest.

use std::rc::Rc;

use orogen_core::json::{Document, Kind, Node, Shape};
use orogen_core::links::{self, Links};
use orogen_core::{ComponentType, Error, Object, ObjectRef, Result, suggest};
use serde_json::{Map, Value};

use super::PrefabPart;
use super::tokens::Tokens;

/// The object's component with every field, even those at their default.
pub(super) fn all(kind: &ComponentType, object: ObjectRef) -> Result<Option<Value>> {
    let text = kind.to_text(object.world, object.id())?;
    text.map(|text| serde_json::from_str(&text).map_err(|error| Error::new(error.to_string()))).transpose()
}

/// The fields in which `now` differs from `base`, with `null` for those that it lacks. `None` if
/// the two are not made of fields.
pub(super) fn differing(base: &Value, now: &Value) -> Option<Map<String, Value>> {
    let (base, now) = base.as_object().zip(now.as_object())?;
    let changed = now.iter().filter(|(key, value)| base.get(*key) != Some(value));
    let gone = base.keys().filter(|key| !now.contains_key(*key)).map(|key| (key, &Value::Null));
    Some(changed.chain(gone).map(|(key, value)| (key.clone(), value.clone())).collect())
}

/// Attaches `base` with `fields` in place of its own, checked as any component of a file is.
pub(super) fn attach(kind: &ComponentType, object: &mut Object, base: &Value, fields: Map<String, Value>) -> Result {
    let mut merged = base.as_object().cloned().unwrap_or_default();
    for (key, value) in fields {
        if !value.is_null() || kind.field_may_be_null(&key) || merged.shift_remove(&key).is_none() {
            merged.insert(key, value);
        }
    }
    let document = Document::new(Value::from(merged).to_string());
    kind.read(&document.root()?, object);
    document.finish()
}

/// Why an override of the component `name` has no target on an object with this `part`, if it has none.
pub(crate) fn missing_component(part: Option<&PrefabPart>, name: &str) -> Option<String> {
    let Some(piece) = part.map(PrefabPart::piece) else { return Some(format!("no prefab gives this node a `{name}`")) };
    (!piece.components.contains_key(name)).then(|| {
        let hint = suggest(name, piece.components.keys().map(String::as_str));
        format!("node `{}` of the prefab has no `{name}`{hint} (one to add goes under `components`)", piece.key)
    })
}

/// Applies one entry of a scene object's `overrides`, whose names `file` knows, or reports why not.
pub(crate) fn read_override(kind: &ComponentType, node: &Node, object: &mut Object, file: Rc<dyn Links>) {
    if node.kind() == Kind::Null {
        return kind.remove(object);
    }
    let given = node.fields();
    let fields = given.iter().filter_map(|field| Some((field.key().to_owned(), field.read(&Shape::default())?)));
    let outcome = links::scope(Rc::new(Tokens::naming(object.world, []).inside(Some(file))), || {
        let base = object.world.object(object.id()).map(|object| all(kind, object)).transpose()?.flatten();
        attach(kind, object, &base.unwrap_or_default(), fields.collect())
    });
    for problem in outcome.err().iter().flat_map(Error::problems) {
        let field = problem.place.split(['.', '[']).next().unwrap_or_default();
        let inner = if problem.place == field { String::new() } else { format!("{}: ", problem.place) };
        node.report_at(field, format!("{inner}{}", problem.message));
    }
}
