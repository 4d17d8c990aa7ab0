//! The faulty JSON of one part of a scene file, and putting it back together with what did load.

use std::path::{Path, PathBuf};

use orogen_core::json::Shape;
use orogen_core::{Problem, World, files};
use serde_json::Value;

use crate::loaded::definitions;

/// The keys and list indices that lead to a value. The empty path is the whole value.
pub(super) type JsonPath = Vec<String>;

/// A part of a scene file that did not load as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread {
    written: Value,
    /// The folder that the paths in `written` start from.
    folder: PathBuf,
    /// The values that were taken out to make it load, in that order. Empty if placeholders were enough.
    removed: Vec<JsonPath>,
    problems: Vec<Problem>,
    /// For a field of an object's entry: what the object got instead.
    pub(super) live_field: String,
}

impl Unread {
    pub(super) fn new(written: Value, folder: &Path, removed: Vec<JsonPath>, all: Vec<Problem>) -> Self {
        let mut problems = Vec::new();
        for problem in all {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        Self { written, folder: folder.to_owned(), removed, problems, live_field: String::new() }
    }

    /// Keeps a value that did not load at all, with the reason.
    pub(crate) fn whole(written: Value, folder: &Path, reason: impl ToString) -> Self {
        Self::new(written, folder, vec![JsonPath::new()], vec![Problem::new(reason.to_string())])
    }

    /// What is wrong with the part. Each problem's `place` is relative to the part.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether none of the part was loaded.
    pub fn is_whole(&self) -> bool {
        self.removed.iter().any(Vec::is_empty)
    }

    /// Whether any value was left out. Otherwise placeholders were enough to load the part.
    pub fn holds_values(&self) -> bool {
        !self.removed.is_empty()
    }

    pub(crate) fn written(&self) -> &Value {
        &self.written
    }

    /// The files that it names. It may load once one of them changes.
    pub fn files(&self, shape: &Shape) -> Vec<PathBuf> {
        let mut named = Vec::new();
        each_asset_name(shape, &mut self.written.clone(), |name| named.push(self.folder.join(name.replace('\\', "/"))));
        named
    }

    /// Returns the original JSON, with its paths made relative to `folder`.
    fn written_for(&self, shape: &Shape, world: &World, folder: &Path) -> Value {
        let mut written = self.written.clone();
        each_asset_name(shape, &mut written, |name| {
            if definitions(world).iter().all(|(defined, _)| defined != name) {
                *name = files::rebase(name, &self.folder, folder);
            }
        });
        written
    }

    /// The values that were left out, in the order of their removal, and what remained.
    fn split(&self, mut written: Value) -> (Vec<Value>, Value) {
        (self.removed.iter().map(|path| take(&mut written, path)).collect(), written)
    }

    /// The values that were left out.
    pub fn removed_values(&self) -> Vec<Value> {
        self.split(self.written.clone()).0
    }

    /// Puts the values that were left out back into `live`. That is the loaded part, as `shape` writes it for a file in
    /// `folder`. A field that has been set since loading keeps its value.
    pub fn restore(&self, mut live: Value, shape: &Shape, world: &World, folder: &Path) -> Value {
        let (values, mut source) = self.split(self.written_for(shape, world, folder));
        for (path, value) in self.removed.iter().zip(values).rev() {
            put(&mut source, path, value);
            graft(&mut live, &source, path, shape.omits_default_at(path));
        }
        live
    }

    /// For an override: the fields that were left out, with paths that start at `folder`.
    pub(crate) fn unapplied(&self, shape: &Shape, world: &World, folder: &Path) -> Value {
        let mut written = self.written_for(shape, world, folder);
        if let Some(fields) = written.as_object_mut().filter(|_| !self.is_whole()) {
            fields.retain(|key, _| self.removed.iter().any(|path| path.first() == Some(key)));
        }
        written
    }

    /// For an override: returns a copy without the fields that `is_replaced` accepts, or `None` if nothing is left.
    pub fn without_fields(&self, is_replaced: impl Fn(&str) -> bool) -> Option<Self> {
        let mut rest = self.clone();
        rest.removed.retain(|path| path.first().is_none_or(|key| !is_replaced(key)));
        rest.problems.retain(|problem| !is_replaced(problem.place.split(['.', '[']).next().unwrap_or_default()));
        rest.holds_values().then_some(rest)
    }
}

fn each_asset_name(shape: &Shape, value: &mut Value, mut visit: impl FnMut(&mut String)) {
    shape.each_reference(value, &mut |kind, name| {
        if !["object", "layer", "layers"].contains(&kind) {
            visit(name);
        }
    });
}

fn child<'a>(value: &'a mut Value, step: &str) -> Option<&'a mut Value> {
    match value {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        other => other.get_mut(step),
    }
}

fn holder<'a>(value: &'a mut Value, above: &[String]) -> Option<&'a mut Value> {
    above.iter().try_fold(value, |value, step| child(value, step))
}

/// Removes the value at `path`, and returns it.
pub(super) fn take(value: &mut Value, path: &[String]) -> Value {
    let Some((last, above)) = path.split_last() else { return value.take() };
    match (holder(value, above), last.parse::<usize>()) {
        (Some(Value::Object(fields)), _) => fields.shift_remove(last).unwrap_or_default(),
        (Some(Value::Array(items)), Ok(index)) if index < items.len() => items.remove(index),
        _ => Value::Null,
    }
}

/// Undoes [`take`].
fn put(value: &mut Value, path: &[String], part: Value) {
    let Some((last, above)) = path.split_last() else { return *value = part };
    match (holder(value, above), last.parse::<usize>()) {
        (Some(Value::Object(fields)), _) => drop(fields.insert(last.clone(), part)),
        (Some(Value::Array(items)), Ok(index)) if index <= items.len() => items.insert(index, part),
        _ => {}
    }
}

/// Copies the value at `path` from `source` to `live`. The two can differ in structure along the path, because a
/// default was omitted or a value has two spellings. All of `source` below that point is then copied.
fn graft(live: &mut Value, source: &Value, path: &[String], live_wins: bool) {
    let index = path.first().and_then(|step| step.parse::<usize>().ok());
    match (live, source, path, index) {
        (Value::Object(fields), Value::Object(_), [key], _) if live_wins && fields.contains_key(key) => {}
        (Value::Object(fields), Value::Object(_), [key, rest @ ..], _) => {
            graft(fields.entry(key).or_insert(Value::Null), &source[key], rest, live_wins);
        }
        (Value::Array(items), Value::Array(all), [_], Some(index)) if items.len() + 1 >= all.len() => {
            items.insert(index, source[index].clone());
        }
        (Value::Array(items), Value::Array(_), [_, rest @ ..], Some(index))
            if !rest.is_empty() && index < items.len() =>
        {
            graft(&mut items[index], &source[index], rest, live_wins);
        }
        (live, ..) => live.clone_from(source),
    }
}
