//! Overrides of a component's single fields: finding them, and applying them.

use std::rc::Rc;

use orogen_core::json::{Kind, Node, Shape};
use orogen_core::links::{self, Links, Reference};
use orogen_core::reflect::Value;
use orogen_core::{ComponentType, Error, Object, Origin, Result, suggest};

use super::{Plan, PrefabPart};

/// Some of a component's fields, each with its name. `Nil` marks a field that is left out.
pub(super) type Fields = Vec<(Value, Value)>;

impl Plan {
    /// Whether the value `now` still equals `base`, which this plan gave.
    pub(super) fn is_unchanged(&self, base: &Value, now: &Value) -> bool {
        match (base, now) {
            (Value::Reference(Reference::Asset(base)), Value::Reference(Reference::Asset(now))) => {
                // The same file read with other options counts as unchanged. The override is in the fields that set
                // those options.
                let is_same_file = matches!(now.origin(), Origin::File(_))
                    && (base.origin(), base.name_suffix()) == (now.origin(), now.name_suffix());
                // An asset that code has edited no longer matches the prefab's file.
                (base == now || is_same_file) && !now.is_edited_among(|named| self.definitions.contains(&named))
            }
            (Value::List(base), Value::List(now)) => {
                base.len() == now.len() && base.iter().zip(now).all(|(base, now)| self.is_unchanged(base, now))
            }
            (Value::Table(all), Value::Table(fields)) => {
                all.len() == fields.len() && fields.iter().enumerate().all(|(at, field)| self.has_field(all, at, field))
            }
            _ => base == now,
        }
    }

    /// Whether `base` has this field with an unchanged value. `likely` is the index to try first.
    fn has_field(&self, base: &[(Value, Value)], likely: usize, (name, now): &(Value, Value)) -> bool {
        let found = base.get(likely).into_iter().chain(base).find(|(key, _)| key == name);
        found.is_some_and(|(_, base)| self.is_unchanged(base, now))
    }

    /// The fields in which `now` differs from `base`. `None` if the two are not made of fields.
    pub(super) fn differing(&self, base: &Value, now: &Value) -> Option<Fields> {
        let (Value::Table(base), Value::Table(now)) = (base, now) else { return None };
        let changed = now.iter().enumerate().filter(|(at, field)| !self.has_field(base, *at, field));
        let gone = base.iter().filter(|(name, _)| now.iter().all(|(key, _)| key != name));
        Some(changed.map(|(_, field)| field.clone()).chain(gone.map(|(name, _)| (name.clone(), Value::Nil))).collect())
    }
}

/// Attaches `base` with `fields` in place of its own, checked as any component of a file is.
pub(super) fn attach(kind: &ComponentType, object: &mut Object, base: &Value, fields: Fields) -> Result {
    let mut merged = base.entries().to_vec();
    for (name, value) in fields {
        let is_left_out = value == Value::Nil && !kind.field_may_be_null(name.as_str().unwrap_or_default());
        match merged.iter().position(|(key, _)| *key == name) {
            Some(at) if is_left_out => drop(merged.remove(at)),
            Some(at) => merged[at].1 = value,
            None => merged.push((name, value)),
        }
    }
    kind.attach(object, &Value::Table(merged))
}

/// Writes fields as they appear under `overrides`. A field is written even if it has its default value, but defaults
/// nested inside it are omitted.
pub(super) fn written(kind: &ComponentType, fields: Fields) -> Result<serde_json::Value> {
    let mut all = Value::Table(fields).to_json()?;
    let mut brief = all.clone();
    kind.shape().drop_defaults(&mut brief);
    for (name, value) in all.as_object_mut().into_iter().flatten() {
        brief.get_mut(name).into_iter().for_each(|brief| *value = brief.take());
    }
    Ok(all)
}

/// Explains why an override of the component `name` has no target. Returns `None` if the prefab gives `part` that
/// component.
pub(crate) fn missing_component(part: Option<&PrefabPart>, name: &str) -> Option<String> {
    let Some(piece) = part.map(PrefabPart::piece) else { return Some(format!("no prefab gives this node a `{name}`")) };
    (!piece.components.contains_key(name)).then(|| {
        let hint = suggest(name, piece.components.keys().map(String::as_str));
        format!("node `{}` of the prefab has no `{name}`{hint} (one to add goes under `components`)", piece.key)
    })
}

/// Applies one entry of a scene object's `overrides`, or reports why it cannot. `file` resolves the names in the entry.
pub(crate) fn read_override(kind: &ComponentType, node: &Node, object: &mut Object, file: Rc<dyn Links>) {
    if node.kind() == Kind::Null {
        return kind.remove(object);
    }
    let given = node.fields();
    let fields = given.iter().filter_map(|it| Some((it.key().to_owned().into(), it.read(&Shape::default())?)));
    let base = kind.value(object.world, object.id());
    let outcome = links::scope(file, || attach(kind, object, &base?.unwrap_or_default(), fields.collect()));
    for problem in outcome.err().iter().flat_map(Error::problems) {
        let field = problem.place.split(['.', '[']).next().unwrap_or_default();
        let inner = if problem.place == field { String::new() } else { format!("{}: ", problem.place) };
        node.report_at(field, format!("{inner}{}", problem.message));
    }
}
